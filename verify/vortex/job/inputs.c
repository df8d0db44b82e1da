#include "vortex/job/inputs.h"

#include "base/file.h"
#include "base/text.h"

#include <stdio.h>
#include <sys/stat.h>

#define COMPILED "\\.(o|gch|elf|vxbin)$|/\\.depend$"
#define WRITTEN                                                                                  \
    "\\.(d|pyc|dump|stamp|vcd|fst|saif|log|launch|part|orig|rej|bak)$|\\.log\\.|~$|(^|/)(#|\\.|" \
    "nohup\\.out$)"
/* In a checkout, outside its tests: prose, synthesis, and the libraries of a build in place. */
#define IDLE                                                                                  \
    "^(docs|patches|miscs|hw/(syn|unittest))(/|$)|^(sw|sim)/.*\\.(so|a)$|obj_dir$|^(?!tests/" \
    ").*\\."                                                                                  \
    "(md|txt|html|pdf|svg|png|csv|patch|diff)$"
#define MAKEFILE "(^|/)(GNUm|M|m)akefile$|\\.mk$"
#define OUR_JSON "{\n  \"format\": \"vxstall-"
/* The toolchain's versions stand for these, or the launcher is given its own. */
#define IDLE_VARIABLES                                                                      \
    "^(PATH|LD_LIBRARY_PATH|HOME|PWD|SHELL|USER|MAKE.*|VX_SCRB_.*|CONFIGS|OPTS|DEBUG|PERF|" \
    "DESTDIR)$"
#define MAX_DEPTH 40

enum scope input_scope(const char *key)
{
    bool built = text_skip(&key, "@");
    if (*key == '/' || g_str_has_prefix(key, "tests/"))
        return SCOPE_APPS;
    return built ? SCOPE_BUILD : SCOPE_SOURCES;
}

char *input_path(const struct build *build, const char *key)
{
    bool built = text_skip(&key, "@");
    return g_canonicalize_filename(key, built ? build->folder : build->source);
}

bool input_is_source(const char *path)
{
    return text_matches(MAKEFILE "|\\.(c|cc|cpp|cxx|cl|hip|h|hh|hpp|inc|S|s|ld|v|vh|sv|svh|toml|py|"
                                 "sh|in)$",
                        path);
}

static bool starts_with(const char *path, const char *magic)
{
    char head[sizeof OUR_JSON] = "";
    FILE *file = fopen(path, "re");
    if (file) {
        (void)!fread(head, 1, sizeof head - 1, file);
        (void)fclose(file);
    }
    return g_str_has_prefix(head, magic);
}

bool input_is_compiled(const char *path)
{
    return text_matches(COMPILED, path) ||
           (!strchr(file_base_name(path), '.') && starts_with(path, "\177ELF"));
}

/* A file is read once, however often the inputs are listed, unless it changes. */
static const char *digest_of(const char *path, const struct stat *info)
{
    static GHashTable *known;
    if (!known)
        known = text_table_new();
    char *state = g_strdup_printf("%s %jd %jd.%ld", path, (intmax_t)info->st_size,
                                  (intmax_t)info->st_ctim.tv_sec, info->st_ctim.tv_nsec);
    const char *digest = g_hash_table_lookup(known, state);
    if (digest) {
        g_free(state);
        return digest;
    }
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    FILE *file = fopen(path, "re");
    guchar block[1 << 16];
    for (size_t got; file && (got = fread(block, 1, sizeof block, file)) > 0;)
        g_checksum_update(sum, block, (gssize)got);
    if (file)
        (void)fclose(file);
    g_hash_table_insert(known, state, g_strdup(g_checksum_get_string(sum)));
    return g_hash_table_lookup(known, state);
}

static bool add_file(GHashTable *inputs, const char *key, const char *path)
{
    struct stat info;
    if (g_hash_table_lookup(inputs, key) || stat(path, &info) != 0 || !S_ISREG(info.st_mode))
        return false;
    g_hash_table_insert(inputs, g_strdup(key), g_strdup(digest_of(path, &info)));
    return true;
}

void inputs_add_file(GHashTable *inputs, const char *path)
{
    add_file(inputs, path, path);
}

/* A link may lead to a folder that holds it. */
static bool is_loop(const char *folder, const char *child)
{
    if (!g_file_test(child, G_FILE_TEST_IS_SYMLINK))
        return false;
    g_autofree char *outer = file_real_path(folder);
    g_autofree char *target = file_real_path(child);
    return file_below(outer, target) != NULL;
}

static void add_folder(GHashTable *inputs, const char *prefix, const char *folder, int depth)
{
    g_autoptr(GPtrArray) names = depth < MAX_DEPTH ? file_list(folder, NULL) : NULL;
    for (guint i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *key = g_build_filename(prefix, name, NULL);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (text_matches(WRITTEN, name) || (*key != '/' && text_matches(IDLE, key)))
            continue;
        if (!file_is_folder(path)) {
            if (!input_is_compiled(path) &&
                !(g_str_has_suffix(name, ".json") && starts_with(path, OUR_JSON)))
                add_file(inputs, key, path);
        } else if (!file_exists_in(path, "course.json") && !is_loop(folder, path) &&
                   (strchr(key, '/') || !file_exists_in(path, "config.mk"))) {
            add_folder(inputs, key, path, depth + 1);
        }
    }
}

GHashTable *inputs_of_checkout(const char *source)
{
    GHashTable *inputs = text_table_new();
    add_folder(inputs, "", source, 0);
    return inputs;
}

char *input_origin(GHashTable *inputs, const char *key)
{
    g_autofree char *stem = text_capture("^@[sh]w/(\\w+)\\.v?h$", key);
    char *const candidates[] = {g_strconcat(key + 1, ".in", NULL), g_strdup(key + 1),
                                g_strconcat(stem ? stem : "/", ".toml", NULL)};
    char *origin = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        if (*key == '@' && !origin && g_hash_table_lookup(inputs, candidates[i]))
            origin = candidates[i];
        else
            g_free(candidates[i]);
    }
    return origin;
}

/* configure writes the two folders into such a file, and where they lie changes no result. */
static void add_configured(GHashTable *inputs, const char *key, const char *path,
                           const struct build *build)
{
    g_autofree char *written = file_read_in(path, NULL);
    if (!written)
        return;
    g_autoptr(GString) text = g_string_new(written);
    g_string_replace(text, build->folder, "@", 0);
    g_string_replace(text, build->source, "$", 0);
    g_hash_table_insert(inputs, g_strdup(key), text_digest(text->str));
}

GHashTable *inputs_of_build(const struct build *build)
{
    GHashTable *inputs = inputs_of_checkout(build->source);
    g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(made, g_strdup("@config.mk"));
    g_autoptr(GPtrArray) keys = text_table_keys(inputs);
    for (guint k = 0; k < keys->len; k++) {
        const char *key = keys->pdata[k];
        g_autofree char *stem = text_capture("^(\\w+)\\.toml$", key);
        bool template = g_str_has_suffix(key, ".in");
        if (template || !g_str_equal(build->folder, build->source))
            g_ptr_array_add(made, g_strdup_printf("@%.*s", (int)strlen(key) - 3 * template, key));
        for (int side = 0; stem && side < 2; side++)
            g_ptr_array_add(made, g_strdup_printf(side ? "@hw/%s.vh" : "@sw/%s.h", stem));
    }
    for (guint i = 0; i < made->len; i++) {
        g_autofree char *path = input_path(build, made->pdata[i]);
        g_autofree char *origin = input_origin(inputs, made->pdata[i]);
        if (origin && !g_str_has_suffix(origin, ".in"))
            add_file(inputs, made->pdata[i], path);
        else
            add_configured(inputs, made->pdata[i], path, build);
    }
    return inputs;
}

bool inputs_cover(const struct build *build, const char *path)
{
    return file_below(path, build->source) || file_below(path, build->folder) ||
           file_below(path, "/usr") || (*build->tooldir && file_below(path, build->tooldir));
}

/* Follows a file's includes, or the names in the list of dependencies that a compiler wrote. */
static void add_named(GHashTable *inputs, const struct build *build, const char *path)
{
    bool is_list = text_matches("\\.d$|/\\.depend$", path);
    g_autofree char *text = is_list || input_is_source(path) ? file_read_in(path, NULL) : NULL;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GPtrArray) names = text_captures(
        is_list ? "([^\\s:\\\\]+)"
                : "(?m)^[ \\t]*[-#]?[ \\t]*include[ \\t]+\"?(?:\\$\\(\\w+\\)/)?([^\"\\s]+)",
        text ? text : "");
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *named = g_canonicalize_filename(names->pdata[i], folder);
        if (!inputs_cover(build, named) && !input_is_compiled(named) &&
            add_file(inputs, named, named))
            add_named(inputs, build, named);
    }
}

void inputs_add_app(GHashTable *inputs, const struct build *build, const char *app,
                    const char *arguments)
{
    g_autoptr(GPtrArray) folders = build_app_folders(build, app);
    g_autoptr(GPtrArray) words =
        text_captures("(?:^|[ =,])(?:-\\w(?=\\S))?([^ =,]+)", arguments ? arguments : "");
    for (guint f = 0; f < folders->len; f++) {
        const char *folder = folders->pdata[f];
        add_folder(inputs, folder, folder, 0);
        g_autoptr(GPtrArray) names = file_walk_all(folder);
        for (guint i = 0; i < names->len; i++) {
            g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
            add_named(inputs, build, path);
        }
        for (guint i = 0; i < words->len; i++) {
            g_autofree char *path = g_canonicalize_filename(words->pdata[i], folder);
            if (!file_below(path, folder) || !input_is_compiled(path))
                add_file(inputs, path, path);
        }
    }
}

char *inputs_digest(GHashTable *inputs, unsigned scopes)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) keys = text_table_keys(inputs);
    for (guint k = 0; k < keys->len; k++) {
        const char *key = keys->pdata[k];
        if (input_scope(key) & scopes)
            g_ptr_array_add(lines, g_strjoin(" ", key, g_hash_table_lookup(inputs, key), NULL));
    }
    text_sort(lines);
    g_autofree char *text = text_join(lines, "\n");
    return text_digest(text);
}

char *inputs_environment(GHashTable *inputs, const struct build *build)
{
    g_autoptr(GPtrArray) settings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) keys = text_table_keys(inputs);
    for (guint k = 0; k < keys->len; k++) {
        const char *key = keys->pdata[k];
        bool makefile = text_matches(MAKEFILE, key);
        if (g_str_has_prefix(key, "third_party/") || !(makefile || input_is_source(key)))
            continue;
        g_autofree char *path = input_path(build, key);
        g_autofree char *text = file_read_in(path, NULL);
        g_autoptr(GPtrArray) names = text_captures(
            makefile ? "(?:\\$[({]|ifn?def +)(\\w+)" : "getenv\\(\"(\\w+)", text ? text : "");
        for (guint i = 0; i < names->len; i++)
            if (g_getenv(names->pdata[i]) && !text_matches(IDLE_VARIABLES, names->pdata[i]))
                text_add_once(settings, "%s=%s", (char *)names->pdata[i],
                              g_getenv(names->pdata[i]));
    }
    text_sort(settings);
    g_autofree char *text = text_join(settings, "\n");
    return text_digest(text);
}
