#include "patch/capture.h"

#include "base/file.h"
#include "base/text.h"
#include "cmd/cmd.h"
#include "patch/place.h"
#include "process/process.h"
#include "vortex/source/series.h"

#define MAX_NAME_LENGTH 50 /* of the part of a patch's name that comes from its subject */

static char *name_of(guint number, const char *message)
{
    g_autofree char *subject =
        g_ascii_strdown(message, (gssize)MIN(strcspn(message, "\n"), MAX_NAME_LENGTH));
    g_autofree char *words = text_substitute("[^a-z0-9]+", " ", subject);
    return g_strdup_printf("%04u-%s.patch", number, g_strdelimit(g_strstrip(words), " ", '-'));
}

/* As git format-patch writes it: the author, the subject, and after an empty line the rest. */
static char *header_of(const char *checkout, const char *message)
{
    g_autofree char *ident = process_output(checkout, ARGV("git", "var", "GIT_AUTHOR_IDENT"), NULL);
    g_autofree char *author = ident ? text_capture("^(.*>)", ident) : NULL;
    const char *end = strchrnul(message, '\n');
    const char *body = end + strspn(end, "\n");
    return g_strdup_printf("From: %s\nSubject: %.*s\n\n%s%s---\n",
                           author ? author : PATCH_NO_AUTHOR, (int)(end - message), message, body,
                           *body ? "\n" : "");
}

/* The patch comes first, so that the list never names a file that is not there. */
static bool save(const char *folder, const struct patch *patch, GError **err)
{
    g_autofree char *path = g_build_filename(folder, SERIES_PATCHES, patch->name, NULL);
    g_autofree char *text = patch_text(patch);
    g_autofree char *before = file_read_in(folder, SERIES_LIST);
    g_autofree char *list =
        g_strconcat(before ? g_strchomp(before) : "", before ? "\n" : "", patch->name, "\n", NULL);
    if (file_exists_in(path, NULL))
        return FAIL(err, "%s is there already", path);
    if (!file_write(path, text, err))
        return false;
    return file_write_in(folder, SERIES_LIST, list, err);
}

static int act(const char *folder, const char *message, char **operands, GError **err)
{
    g_autoptr(series_t) earlier = NULL;
    if (file_exists_in(folder, SERIES_LIST)) {
        earlier = series_load_folder(folder, err);
        if (!earlier)
            return EXIT_TROUBLE;
    }
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    struct capture capture = {.checkout = operands[0],
                              .folder = folder,
                              .earlier = earlier ? earlier->patches : none,
                              .paths = operands + 1};
    g_autofree char *name = name_of(capture.earlier->len + 1, message);
    g_autofree char *header = header_of(operands[0], message);
    g_autoptr(patch_t) patch = capture_edits(&capture, name, header, err);
    if (!patch)
        return cmd_error_status(*err);
    if (!save(folder, patch, err))
        return EXIT_TROUBLE;
    g_autoptr(series_t) series = series_load_folder(folder, err);
    if (!series)
        return EXIT_TROUBLE;
    g_autofree char *tried = placing_summary(operands[0], series->patches, err);
    if (!tried)
        return EXIT_TROUBLE;
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    patch_add_paths(patch, paths);
    g_autofree char *files = text_join(paths, ", ");
    g_autofree char *text = g_strdup_printf("Wrote %s/" SERIES_PATCHES "/%s, which changes %s.\n%s",
                                            folder, name, files, tried);
    g_autofree char *printable = text_printable(text);
    return cmd_finish(printable, err);
}

int cmd_capture(int argc, char **argv, GError **err)
{
    g_autofree char *folder = NULL;
    g_autofree char *message = NULL;
    const GOptionEntry options[] = {
        OPTION_TEXT("series", &folder, "The series that gains the patch; it may be new", "DIR"),
        OPTION_TEXT("message", &message, "What the patch does, and why", "TEXT"),
        {0},
    };
    const struct usage usage = {
        .operands = "CHECKOUT [PATH...]",
        .summary =
            "Turns the uncommitted edits in a checkout into an anchored patch, and tries it on\n"
            "earlier commits. The checkout is not changed.\n"
            "Exit code: 0 done, 1 the edits were refused, 2 wrong usage or a fault.",
        .example = "vxstall capture --series barriers --message 'count barriers' ~/vortex"};
    if (!cmd_parse(&argc, &argv, usage, options, err))
        return EXIT_TROUBLE;
    bool has_options = folder && *folder && message;
    bool has_checkout = argc >= 2 && file_exists_in(argv[1], ".git");
    if (!has_options || !has_checkout)
        return USAGE(err, "capture needs --series, --message, and the top of a git checkout");
    if (strstr(message, "\n--- "))
        return USAGE(err, "no line of the message may begin with '--- '");
    return act(folder, message, argv + 1, err);
}
