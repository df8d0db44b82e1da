#include "vortex/job/rebuild.h"

#include "base/file.h"
#include "base/text.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define RECORD ".vxstall-built.json"
#define BACKDATED_NANOSECONDS 2000000000LL

static const struct field built_fields[] = {
    {"written", FIELD_TABLE, MEMBER(struct built, written)},
    {"newest", FIELD_INTEGER, MEMBER(struct built, newest)},
};
static const struct schema built_schema = {FIELDS(struct built, built_fields),
                                           .format = "vxstall-built", .version = 1};

/* How much must be built again. Each includes those before it. */
enum staleness {
    STALE_NOTHING,
    STALE_MODELS,   /* their libraries; the compilers' own lists tell which objects */
    STALE_SOFTWARE, /* the runtime, the kernel library and all programs */
    STALE_OBJECTS   /* a source came with an old date, which make would believe */
};

struct times {
    int64_t modified; /* in nanoseconds */
    int64_t changed;  /* which no program can set back */
};

static struct times times_of(const struct build *build, const char *key)
{
    g_autofree char *path = input_path(build, key);
    struct stat info = {0};
    (void)stat(path, &info);
    return (struct times){.modified = info.st_mtim.tv_sec * 1000000000LL + info.st_mtim.tv_nsec,
                          .changed = info.st_ctim.tv_sec * 1000000000LL + info.st_ctim.tv_nsec};
}

static GHashTable *list_inputs(const struct rebuild *rebuild)
{
    GHashTable *inputs = inputs_of_build(rebuild->build);
    if (rebuild->app)
        inputs_add_app(inputs, rebuild->build, rebuild->app, rebuild->arguments);
    g_autoptr(GPtrArray) keys = text_table_keys(rebuild->built.written);
    for (guint k = 0; k < keys->len; k++) {
        const char *key = keys->pdata[k];
        if (!g_strcmp0(g_hash_table_lookup(rebuild->built.written, key),
                       g_hash_table_lookup(inputs, key)))
            g_hash_table_remove(inputs, key);
    }
    return inputs;
}

void rebuild_init(struct rebuild *rebuild, const struct build *build, const char *app,
                  const char *arguments)
{
    *rebuild = (struct rebuild){.build = build, .app = app, .arguments = arguments};
    g_autofree char *path = g_build_filename(build->folder, RECORD, NULL);
    record_load(&built_schema, &rebuild->built, path, NULL);
    rebuild->inputs = list_inputs(rebuild);
}

void rebuild_clear(struct rebuild *rebuild)
{
    record_clear(&built_schema, &rebuild->built);
    g_hash_table_unref(rebuild->inputs);
}

static bool save(const struct rebuild *rebuild, GError **err)
{
    g_autofree char *path = g_build_filename(rebuild->build->folder, RECORD, NULL);
    return record_save(&built_schema, &rebuild->built, path, err);
}

bool rebuild_check_configured(const struct rebuild *rebuild, GError **err)
{
    const struct build *build = rebuild->build;
    g_autoptr(GPtrArray) keys = text_table_keys(rebuild->inputs);
    for (guint k = 0; k < keys->len; k++) {
        const char *key = keys->pdata[k];
        g_autofree char *origin = *key == '@' ? input_origin(rebuild->inputs, key) : NULL;
        if (origin &&
            !g_str_equal(g_hash_table_lookup(rebuild->inputs, key),
                         g_hash_table_lookup(rebuild->inputs, origin)) &&
            times_of(build, origin).modified > times_of(build, key).modified)
            return FAIL(err, "%s/%s is older than the checkout's %s; run configure in %s again",
                        build->folder, key + 1, origin, build->folder);
    }
    return true;
}

/* What an input calls for that has changed since the last launch, or before the first. */
static enum staleness staleness_from(const char *key, struct times times, bool first_launch)
{
    bool backdated = times.modified + BACKDATED_NANOSECONDS < times.changed;
    if (backdated && !first_launch && *key != '@')
        return STALE_OBJECTS;
    return text_matches("^@?(sim|hw)/", key) ? STALE_MODELS : STALE_SOFTWARE;
}

static enum staleness find_staleness(struct rebuild *rebuild)
{
    int64_t before = rebuild->built.newest;
    int64_t newest = before;
    enum staleness staleness = before ? STALE_NOTHING : STALE_SOFTWARE;
    g_autoptr(GPtrArray) keys = text_table_keys(rebuild->inputs);
    for (guint k = 0; k < keys->len; k++) {
        const char *key = keys->pdata[k];
        struct times times = times_of(rebuild->build, key);
        if (input_scope(key) == SCOPE_APPS || times.changed <= before)
            continue;
        newest = MAX(newest, times.changed);
        enum staleness own = staleness_from(key, times, !before);
        staleness = MAX(staleness, own);
    }
    rebuild->built.newest = newest;
    return staleness;
}

/* At which staleness a file of the build folder is built again; STALE_NOTHING if it is no product.
 */
static enum staleness staleness_of(const char *name, const char *path)
{
    if (g_str_has_prefix(name, "third_party/") || name[0] == '.')
        return STALE_NOTHING;
    if (text_matches("^s(w|im)/.*\\.so$", name))
        return g_str_has_suffix(name, "/libvortex.so") ? STALE_SOFTWARE : STALE_MODELS;
    if (!input_is_compiled(path))
        return STALE_NOTHING;
    return text_matches("/obj/|\\.obj_dir/", name) ? STALE_OBJECTS : STALE_SOFTWARE;
}

static bool date_back(const char *folder, enum staleness staleness, GError **err)
{
    static const struct timespec long_ago[] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = 86400}};
    g_autoptr(GPtrArray) names = file_walk_all(folder);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        enum staleness own = staleness_of(names->pdata[i], path);
        bool stale = own && own <= staleness;
        /* An app's Makefile only looks whether this library is there. */
        if (text_matches("^sw/kernel/[^/]+\\.a$", names->pdata[i]) && staleness >= STALE_SOFTWARE)
            unlink(path);
        else if ((stale || g_str_equal(names->pdata[i], ".depend")) &&
                 utimensat(AT_FDCWD, path, long_ago, AT_SYMLINK_NOFOLLOW) != 0)
            return FAIL_ERRNO(err, path);
    }
    return true;
}

/* An app takes seconds to build and may include anything, so it is built for every launch. */
bool rebuild_begin(struct rebuild *rebuild, GError **err)
{
    g_autoptr(GPtrArray) folders =
        rebuild->app ? build_app_folders(rebuild->build, rebuild->app) : NULL;
    for (guint i = 0; folders && i < folders->len; i++)
        if (!date_back(folders->pdata[i], STALE_OBJECTS, err))
            return false;
    enum staleness staleness = find_staleness(rebuild);
    if (!staleness)
        return true;
    if (!date_back(rebuild->build->folder, staleness, err))
        return false;
    return save(rebuild, err);
}

/* What a launch writes is no input for as long as it stays as the launch left it. */
bool rebuild_end(struct rebuild *rebuild, GError **err)
{
    g_autoptr(GHashTable) after = list_inputs(rebuild);
    g_autoptr(GPtrArray) folders =
        rebuild->app ? build_app_folders(rebuild->build, rebuild->app) : g_ptr_array_new();
    GHashTable *written = rebuild->built.written;
    g_autoptr(GPtrArray) keys = text_table_keys(after);
    for (guint k = 0; k < keys->len; k++) {
        const char *key = keys->pdata[k];
        const char *digest = g_hash_table_lookup(after, key);
        const char *before = g_hash_table_lookup(rebuild->inputs, key);
        bool outside = *key == '/';
        for (guint i = 0; i < folders->len; i++)
            if (file_below(key, folders->pdata[i]))
                outside = false;
        /* A header outside may only be known now that the compiler has named it. */
        if (!g_strcmp0(before, digest) || (!before && outside && input_is_source(key)))
            continue;
        if (before && input_is_source(key) && !g_hash_table_contains(written, key))
            return FAIL(err, "%s was changed during a run, whose figures are therefore dropped",
                        key + (*key == '@'));
        if (g_utf8_validate(key, -1, NULL))
            g_hash_table_insert(written, g_strdup(key), g_strdup(digest));
    }
    g_hash_table_unref(rebuild->inputs);
    rebuild->inputs = list_inputs(rebuild);
    return save(rebuild, err);
}
