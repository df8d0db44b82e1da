#include "vortex/job/resume.h"

#include "base/file.h"
#include "base/text.h"
#include "process/process.h"
#include "vortex/job/build.h"

struct earlier resume_compare(const json_t *record, json_t *identity)
{
    struct earlier earlier = {.currency = RESUME_CURRENT};
    const char *name;
    json_t *value;
    json_object_foreach (identity, name, value) {
        const json_t *stored = json_object_get(record, name);
        if (!stored)
            return (struct earlier){RESUME_OTHER, NULL, NULL};
        if (!json_equal(stored, value) && earlier.currency == RESUME_CURRENT)
            earlier = (struct earlier){RESUME_OTHER, NULL, g_intern_string(name)};
    }
    return earlier;
}

/* A class has hundreds of records with the same tools, which are asked once. */
static bool has_same_toolchain(const json_t *record)
{
    static json_t *tools;
    static json_t *versions;
    if (!json_equal(tools, json_object_get(record, "tools"))) {
        json_decref(tools);
        json_decref(versions);
        tools = json_deep_copy(json_object_get(record, "tools"));
        versions = toolchain_versions(tools);
    }
    return json_equal(versions, json_object_get(record, "toolchain"));
}

bool resume_read(const char *path, struct stored_kind kind, json_t *identity,
                 struct earlier *earlier, GError **err)
{
    *earlier = (struct earlier){.currency = RESUME_NOTHING};
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    json_t *record = stored_load(path, kind.format, kind.version, err);
    if (!record)
        return false;
    *earlier = resume_compare(record, identity);
    if (earlier->currency != RESUME_OTHER && json_object_get(record, "tools") &&
        !has_same_toolchain(record))
        *earlier = (struct earlier){RESUME_OTHER, NULL, "toolchain"};
    earlier->record = record;
    return true;
}

void earlier_clear(struct earlier *earlier)
{
    json_decref(earlier->record);
}

bool resume_allow(const struct earlier *earlier, const char *place, GError **err)
{
    if (earlier->currency != RESUME_OTHER)
        return true;
    if (!earlier->difference)
        return FAIL(err,
                    "%s does not record all that it was measured on; name another folder, or "
                    "replace it with --fresh",
                    place);
    bool option =
        g_strv_contains(ARGV("configs", "args", "label", "window", "seed"), earlier->difference);
    return FAIL(err,
                "%s was measured with other %s%s; name another folder, or replace it with --fresh",
                place, option ? "--" : "", earlier->difference);
}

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

json_t *identity_of_commands(const char *const *commands, const char *const *folders)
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
    g_autofree char *digest = identity_digest(parts);
    return json_string(digest);
}

char *identity_digest(json_t *value)
{
    g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    return text_digest(text);
}
