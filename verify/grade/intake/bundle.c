#include "grade/intake/bundle.h"

#include "base/file.h"
#include "base/input.h"
#include "base/text.h"
#include "process/process.h"

#define MAX_DIFF "33554432"

/*
 * $1 is the checkout, whose objects are only read, and $2 the course's revision. A small pack can
 * hold a huge file, so git runs under limits. It prints a word for what is wrong with the bundle.
 */
static const char script[] =
    "unset GIT_DIR GIT_WORK_TREE; export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1\n"
    "objects=$(cd \"$1\" && cd \"$(git -c safe.directory='*' rev-parse --git-path objects)\" && "
    "pwd) || objects=\n"
    "git init -q --bare --template= git && cd git && echo \"$objects\" >objects/info/alternates || "
    "exit\n"
    "g() { prlimit --as=2147483648 --cpu=60 --fsize=" MAX_DIFF " git -c pack.threads=1 \"$@\"; }\n"
    "heads=$(g bundle unbundle ../bundle) || { echo damaged; exit; }\n"
    "head=$(echo \"$heads\" | sed -n 's/ HEAD$//p')\n"
    "[ -n \"$head\" ] || head=$(g merge-base --independent $(echo \"$heads\" | cut -d ' ' -f 1))\n"
    "[ \"$(echo $head | wc -w)\" = 1 ] || { echo several; exit; }\n"
    "from=$(g merge-base \"$head\" \"$2\") || from=$(git hash-object -t tree /dev/null)\n"
    "g diff --no-renames --no-ext-diff \"$from\" \"$head\" >../diff || echo damaged\n";

/* A later commit of the checkout may hold the solution, so only the course's history may be built
 * on. */
static bool builds_on_course(struct base *base, GBytes *bundle, GError **err)
{
    size_t size;
    const char *bytes = g_bytes_get_data(bundle, &size);
    const char *end = memmem(bytes, size, "\n\n", 2);
    g_autofree char *header = g_strndup(bytes, end ? (size_t)(end - bytes) : 0);
    /* The header has a line that starts with a minus for each commit that the bundle needs. */
    for (const char *at = strstr(header, "\n-"); at; at = strstr(at, "\n-")) {
        at += strlen("\n-");
        g_autofree char *commit = g_strndup(at, strspn(at, "0123456789abcdef"));
        if (!base_has_commit(base, commit))
            return REFUSE(err,
                          "it builds on commit %.9s, which the course's history lacks; bundle all "
                          "commits since the course's revision",
                          commit);
    }
    return true;
}

/* word is what the script has printed. */
static void explain_failure(const struct base *base, const char *word, GError **err)
{
    if (file_disk_is_full(base->scratch, 0)) {
        error_set(err, ERROR_OTHER, "the disk of %s is full", base->scratch);
        return;
    }
    const char *problem = g_str_has_prefix(word, "several")
                              ? "the bundle has several branches and no HEAD"
                              : "the bundle is damaged, cut short or too large";
    error_set(err, ERROR_REFUSED, "%s; hand in the output of git diff", problem);
}

char *bundle_to_diff(struct base *base, GBytes *bundle, GError **err)
{
    g_autofree char *path = g_build_filename(base->scratch, "bundle", NULL);
    file_remove_tree(base->scratch);
    if (!builds_on_course(base, bundle, err))
        return NULL;
    if (!file_make_folder(base->scratch, err))
        return NULL;
    if (!g_file_set_contents(path, g_bytes_get_data(bundle, NULL), (gssize)g_bytes_get_size(bundle),
                             err))
        return NULL;
    g_autofree char *problem = process_output(
        base->scratch, ARGV("sh", "-c", script, "sh", base->checkout, base->revision), err);
    if (!problem)
        return NULL;
    if (*problem) {
        explain_failure(base, problem, err);
        return NULL;
    }
    g_autofree char *diff = g_build_filename(base->scratch, "diff", NULL);
    return input_read_all(diff, err);
}
