#include "vortex/job/checkout.h"

#include "base/file.h"
#include "base/text.h"
#include "vortex/job/command.h"
#include "vortex/source/types.h"

#define HANDOUT_BUILD "build32"
#define LINK_DEPTH 3 /* as in tools/llvm-vortex/bin/clang */

char *checkout_find(const char *folder)
{
    g_autofree char *path = file_real_path(folder);
    for (; !g_str_equal(path, "/"); text_replace(&path, g_path_get_dirname(path))) {
        if (file_exists_in(path, VORTEX_TYPES))
            return g_steal_pointer(&path);
        g_autoptr(build_t) build = build_open(path, NULL);
        if (build)
            return g_strdup(build->source);
    }
    return NULL;
}

char *checkout_find_build(const char *checkout)
{
    g_autoptr(GPtrArray) names = file_list(checkout, NULL);
    if (names)
        g_ptr_array_insert(names, 0, g_strdup(HANDOUT_BUILD));
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(checkout, names->pdata[i], NULL);
        if (file_exists_in(path, "config.mk"))
            return g_steal_pointer(&path);
    }
    return NULL;
}

struct build *checkout_open_build(const char *folder, GError **err)
{
    if (!folder)
        folder = ".";
    bool may_be_checkout = g_str_equal(folder, ".") || file_exists_in(folder, VORTEX_TYPES);
    if (!may_be_checkout || file_exists_in(folder, "config.mk"))
        return build_open(folder, err);
    g_autofree char *checkout = checkout_find(folder);
    g_autofree char *found = checkout ? checkout_find_build(checkout) : NULL;
    return build_open(found ? found : folder, err);
}

char *checkout_missing_libraries(const char *checkout)
{
    static const char *const libraries[] = {
        "third_party/softfloat/build/Linux-x86_64-GCC/softfloat.a",
        "third_party/ramulator/libramulator.so"};
    if (!file_exists_in(checkout, "third_party/Makefile"))
        return NULL;
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++)
        if (!file_exists_in(checkout, libraries[i]))
            g_ptr_array_add(missing, (void *)file_base_name(libraries[i]));
    if (!missing->len)
        return NULL;
    g_autofree char *names = text_join(missing, " and ");
    return g_strdup_printf(
        "third_party lacks %s, which Vortex's README has you build once, with the network", names);
}

/* The folder itself is not followed, since a build folder may be a link to another disk. */
static char *absolute_build(const char *folder)
{
    g_autofree char *named = g_canonicalize_filename(folder, NULL);
    g_autofree char *parent = g_path_get_dirname(named);
    g_autofree char *real = file_real_path(parent);
    return g_build_filename(real, file_base_name(named), NULL);
}

/* Both paths from the folder that holds them both. */
static void lay_out(struct mirror *mirror, const char *checkout, const char *folder)
{
    g_autofree char *source = file_real_path(checkout);
    g_autofree char *build = folder ? absolute_build(folder) : NULL;
    if (!build || file_below(source, build))
        text_replace(&build, g_build_filename(source, "build", NULL));
    g_autofree char *top = g_strdup(source);
    while (!file_below(build, top))
        text_replace(&top, g_path_get_dirname(top));
    mirror->layout.source = g_strdup(g_str_equal(source, top) ? "." : file_below(source, top));
    mirror->layout.build = g_strdup(file_below(build, top));
}

/* A program needs the folder above its bin, but a whole home is never shown for its sake. */
static void need(GPtrArray *needs, const char *path)
{
    g_autofree char *home = file_real_path(g_get_home_dir());
    g_autofree char *real = file_real_path(path);
    if (!g_path_is_absolute(path) || !file_exists_in(path, NULL) || file_below(home, real) ||
        text_in(needs, path))
        return;
    g_ptr_array_add(needs, g_strdup(path));
    g_autofree char *folder = g_path_get_dirname(real);
    g_autofree char *prefix = g_path_get_dirname(folder);
    if (g_str_has_suffix(folder, "/bin") && !file_is_folder(real))
        need(needs, prefix);
}

/* A toolchain is often a folder of links to where its parts are installed. */
static void need_links(GPtrArray *needs, const char *top, const char *folder, int depth)
{
    g_autoptr(GPtrArray) names = depth ? file_list(folder, NULL) : NULL;
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_autofree char *real =
            g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? file_real_path(path) : NULL;
        if (real && !file_below(real, top) && !file_below(real, "/usr"))
            need(needs, path);
        if (!real || !file_below(real, "/usr"))
            need_links(needs, top, path, depth - 1);
    }
}

static void need_toolchain(GPtrArray *needs, const char *folder)
{
    g_autofree char *top = file_real_path(folder);
    need(needs, folder);
    if (text_in(needs, folder))
        need_links(needs, top, folder, LINK_DEPTH);
}

/* As the shell would expand it, so that --tooldir=$HOME/tools is understood. */
static char *tooldir_in(const char *prepare)
{
    g_autoptr(GRegex) option = g_regex_new(
        "--tooldir=((?:\"[^\"`(]*\"|'[^']*'|[^\\s\"'`;&|<>()])+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!prepare || !g_regex_match(option, prepare, 0, &match))
        return NULL;
    g_autofree char *word = g_match_info_fetch(match, 1);
    g_autofree char *script = g_strconcat("printf %s ", word, NULL);
    return process_output(NULL, ARGV("sh", "-c", script), NULL);
}

static void list_needs(struct mirror *mirror, const struct build *build, const char *checkout)
{
    g_autofree char *usual = g_build_filename(g_get_home_dir(), "tools", NULL);
    g_autofree char *given = tooldir_in(mirror->layout.prepare);
    const char *const folders[] = {usual, given, mirror->layout.tooldir};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        if (folders[i])
            need_toolchain(mirror->needs, folders[i]);
    for (enum tool tool = 0; build && tool < TOOL_COUNT; tool++)
        need(mirror->needs, build->tools.of[tool]);
    g_autofree char *source = file_real_path(checkout);
    g_autoptr(GPtrArray) scripts = command_scripts(
        ARGV(mirror->layout.prepare, mirror->layout.launcher), ARGV("/nonexistent"));
    for (guint i = 0; i < scripts->len; i++)
        if (!file_below(scripts->pdata[i], source) && !text_in(mirror->needs, scripts->pdata[i]))
            g_ptr_array_add(mirror->needs, g_strdup(scripts->pdata[i]));
}

/* The call that configured the user's own build folder, by what that recorded. */
static char *repeat_configure(const struct build *build)
{
    g_autofree char *tooldir = g_shell_quote(build->tooldir);
    g_autofree char *system = g_shell_quote(build->system);
    return g_strdup_printf("\"$VXSTALL_SOURCE\"/configure --xlen=%d --tooldir=%s --osversion=%s",
                           build->xlen, tooldir, system);
}

static char *find_build_folder(struct mirror_request request)
{
    if (request.build)
        return g_strdup(request.build);
    char *inside = checkout_find_build(request.checkout);
    if (!inside && file_exists_in(request.checkout, "config.mk"))
        return g_strdup(request.checkout);
    return inside;
}

static const char *find_tooldir(const struct build *build)
{
    const char *own = g_getenv("TOOLDIR");
    if (own && *own)
        return own;
    return build ? build->tooldir : NULL;
}

bool mirror_init(struct mirror *mirror, struct mirror_request request, GError **err)
{
    g_autofree char *folder = find_build_folder(request);
    bool needed = request.build || !request.prepare;
    if (needed && !folder)
        return FAIL(err,
                    "%s has no build folder; name yours with --build, or give the command "
                    "that configures one with --prepare",
                    request.checkout);
    g_autoptr(build_t) build = NULL;
    if (folder)
        build = build_open(folder, needed ? err : NULL);
    if (needed && !build)
        return false;
    lay_out(mirror, request.checkout, folder);
    mirror->layout.prepare = request.prepare ? g_strdup(request.prepare) : repeat_configure(build);
    mirror->layout.launcher = g_strdup(request.launcher ? request.launcher : CHECKOUT_LAUNCHER);
    mirror->layout.tooldir = g_strdup(find_tooldir(build));
    mirror->needs = g_ptr_array_new_with_free_func(g_free);
    list_needs(mirror, build, request.checkout);
    return true;
}

void mirror_clear(struct mirror *mirror)
{
    record_clear(&workspace_schema, &mirror->layout);
    g_clear_pointer(&mirror->needs, g_ptr_array_unref);
}
