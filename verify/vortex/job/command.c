#include "vortex/job/command.h"

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "vortex/log/log.h"

#include <stdio.h>

#define LAST_LINES 8
#define MAX_REASON 300 /* characters */

static char *find_script(const char *word, const char *const *folders)
{
    for (const char *const *folder = folders; *folder; folder++) {
        const char *rest = word;
        g_autofree char *typed = text_skip(&rest, "$HOME/") ? g_strconcat("~/", rest, NULL) : NULL;
        g_autofree char *path = file_expand(typed ? typed : word, *folder);
        if (!strchr(word, '/') && !g_file_test(path, G_FILE_TEST_EXISTS))
            text_replace(&path, g_find_program_in_path(word));
        g_autofree char *text =
            path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read_in(path, NULL) : NULL;
        /* A file that is no script may be the command's own output, such as a log. */
        if (text && (g_str_has_prefix(text, "#!") || g_str_has_suffix(word, ".sh") ||
                     g_file_test(path, G_FILE_TEST_IS_EXECUTABLE)))
            return g_steal_pointer(&path);
    }
    return NULL;
}

GPtrArray *command_scripts(const char *const *commands, const char *const *folders)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *command = commands; *command; command++) {
        g_autofree char *spaced = g_strdelimit(g_strdup(*command), ";&|()\n", ' ');
        g_auto(GStrv) words = NULL;
        g_shell_parse_argv(spaced, NULL, &words, NULL);
        for (char **word = words; word && *word; word++) {
            char *path = find_script(*word, folders);
            if (path)
                g_ptr_array_add(paths, path);
        }
    }
    return paths;
}

char *commands_digest(const char *const *commands, const char *const *folders)
{
    g_autoptr(json_t) parts = json_array();
    for (const char *const *command = commands; *command; command++) {
        json_array_append_new(parts, json_text(*command));
        g_autoptr(GPtrArray) paths = command_scripts(ARGV(*command), folders);
        for (guint i = 0; i < paths->len; i++) {
            g_autofree char *text = file_read_in(paths->pdata[i], NULL);
            json_array_append_new(parts, json_text(text));
        }
    }
    return json_digest(parts);
}

char *command_log(const char *log, GError **err)
{
    char *text;
    size_t size;
    if (!g_file_get_contents(log, &text, &size, err))
        return NULL;
    for (char *zero = text; (zero = memchr(zero, '\0', size - (size_t)(zero - text)));)
        *zero = ' ';
    return text;
}

static bool is_own_note(const char *line)
{
    return g_str_has_prefix(line, LOG_COMMAND_FAILED);
}

/* The first line that reports a fault, or else the last that the command printed. */
char *command_failure(const struct assignment *assignment, const char *log)
{
    g_autoptr(GPtrArray) runs = run_array_new();
    log_read(assignment, log, runs, NULL);
    const struct fault_line *first = NULL;
    for (guint i = 0; i < runs->len; i++) {
        const struct fault_line *faults = ((struct run *)runs->pdata[i])->faults;
        for (const struct fault_line *fault = faults; fault < faults + FAULT_COUNT; fault++)
            if (fault->text && !is_own_note(fault->text) && (!first || fault->line < first->line))
                first = fault;
    }
    const char *reason = first ? first->text : "";
    g_autofree char *text = first ? NULL : command_log(log, NULL);
    g_autoptr(GPtrArray) lines = text_lines(text ? text : "");
    for (guint i = 0; i < lines->len; i++)
        if (*g_strstrip(lines->pdata[i]) &&
            (!*reason || !g_str_has_prefix(lines->pdata[i], "vxstall:")))
            reason = lines->pdata[i];
    g_autofree char *printable = text_printable(reason);
    return text_shorten(printable, MAX_REASON);
}

bool command_note(const char *log, const char *note, GError **err)
{
    FILE *file = fopen(log, "ae");
    if (!file)
        return FAIL_ERRNO(err, log);
    (void)fprintf(file, "\n%s\n", note);
    if (fclose(file) != 0)
        return FAIL_ERRNO(err, log);
    return true;
}

char *command_last_lines(const char *text)
{
    g_autoptr(GPtrArray) lines = text_lines(text);
    GString *out = g_string_new("");
    for (guint i = lines->len - MIN(lines->len, LAST_LINES); i < lines->len; i++)
        if (*(char *)lines->pdata[i])
            g_string_append_printf(out, "\n%.300s", (char *)lines->pdata[i]);
    return g_string_free(out, false);
}
