#include "run/provenance.h"

#include "apply/apply.h"
#include "base/file.h"
#include "base/text.h"
#include "run/process.h"
#include "run/resume.h"

#include <stdlib.h>

json_t *toolchain_versions(json_t *tools)
{
    json_t *versions = json_object();
    const char *name;
    json_t *path;
    json_object_foreach (tools, name, path) {
        g_autofree char *text =
            process_output(NULL, ARGV(json_get_text(tools, name), "--version"), NULL);
        json_object_set_new(versions, name,
                            json_text(text ? g_strdelimit(text, "\n", '\0') : "absent"));
    }
    return versions;
}

static const char *const tool_names[] = {"host", "kernel", "riscv", "verilator"};

enum { VALUE_SOURCE, VALUE_XLEN, VALUE_TOOLDIR, VALUE_SYSTEM, VALUE_TOOLS };

/* Those values, which end with each tool's path. */
static GStrv read_config(const char *folder, GError **err)
{
    static const char query[] = "--eval=vxstall: ; @: $(info $(VORTEX_HOME))$(info $(XLEN))"
                                "$(info $(TOOLDIR))$(info $(OSVERSION))"
                                "$(info $(CXX))$(info $(LLVM_PATH)/bin/clang)"
                                "$(info $(RISCV_TOOLCHAIN_PATH)/bin/$(RISCV_PREFIX)-gcc)"
                                "$(info $(VERILATOR_PATH)/bin/verilator)";
    if (!file_exists_in(folder, "config.mk")) {
        error_set(err, ERROR_OTHER,
                  "%s: no config.mk; name the folder in which Vortex was configured", folder);
        return NULL;
    }
    g_autofree char *answer = process_output(
        folder,
        ARGV("env", "MAKEFLAGS=", "MAKELEVEL=", "make", "-s", "-f", "config.mk", query, "vxstall"),
        err);
    g_auto(GStrv) values = answer ? g_strsplit(answer, "\n", -1) : NULL;
    if (!values || g_strv_length(values) == VALUE_TOOLS + G_N_ELEMENTS(tool_names))
        return g_steal_pointer(&values);
    error_set(err, ERROR_OTHER, "%s/config.mk is not Vortex's", folder);
    return NULL;
}

static json_t *tools_of(char *const *values)
{
    json_t *tools = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(tool_names); i++)
        json_object_set_new(tools, tool_names[i], json_text(values[VALUE_TOOLS + i]));
    return tools;
}

json_t *build_tools(const char *folder, GError **err)
{
    g_auto(GStrv) values = read_config(folder, err);
    return values ? tools_of(values) : NULL;
}

struct build *build_open(const char *folder, GError **err)
{
    g_auto(GStrv) values = read_config(folder, err);
    if (!values)
        return NULL;
    if (!file_is_folder(values[VALUE_SOURCE])) {
        error_set(err, ERROR_OTHER, "%s/config.mk: VORTEX_HOME names no folder", folder);
        return NULL;
    }
    struct build *build = g_new0(struct build, 1);
    build->folder = realpath(folder, NULL);
    build->source = realpath(values[VALUE_SOURCE], NULL);
    build->xlen = g_str_has_prefix(values[VALUE_XLEN], "64") ? 64 : 32;
    build->tooldir = g_strdup(values[VALUE_TOOLDIR]);
    build->system = g_strdup(values[VALUE_SYSTEM]);
    build->tools = tools_of(values);
    build->toolchain = toolchain_versions(build->tools);
    return build;
}

void build_free(struct build *build)
{
    free(build->folder);
    free(build->source);
    g_free(build->tooldir);
    g_free(build->system);
    json_decref(build->tools);
    json_decref(build->toolchain);
    g_free(build);
}

char *source_revision(const char *source)
{
    char *commit = file_exists_in(source, ".git")
                       ? process_output(source, ARGV("git", "rev-parse", "HEAD"), NULL)
                       : NULL;
    return commit ? commit : g_strdup("unknown");
}

bool source_is_code(const char *path)
{
    return g_regex_match_simple("^(VX_types\\.toml|(sim|sw/(runtime|common)|hw/(rtl|dpi))/"
                                "[\\w/.+-]+\\.(c|cc|cpp|h|hh|hpp|inc|v|vh|sv|svh))$",
                                path, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0) &&
           !strstr(path, "..") && !strstr(path, "obj_dir/");
}

static void add_file(GChecksum *sum, const char *source, const char *path)
{
    g_autofree char *text = file_read_in(source, path);
    g_checksum_update(sum, (const guchar *)path, -1);
    g_checksum_update(sum, (const guchar *)(text ? text : ""), -1);
}

GPtrArray *source_code_paths(const char *source)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(paths, g_strdup("VX_types.toml"));
    for (const char *const *top = ARGV("sim", "sw/runtime", "sw/common", "hw/rtl"); *top; top++) {
        g_autofree char *folder = g_build_filename(source, *top, NULL);
        g_autoptr(GPtrArray) names = file_walk(folder, NULL);
        for (guint i = 0; names && i < names->len; i++) {
            g_autofree char *path = g_build_filename(*top, names->pdata[i], NULL);
            if (source_is_code(path))
                g_ptr_array_add(paths, g_steal_pointer(&path));
        }
    }
    return paths;
}

char *source_digest(const char *source)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GPtrArray) paths = source_code_paths(source);
    g_ptr_array_insert(paths, 1, g_strdup("VX_config.toml"));
    for (guint i = 0; i < paths->len; i++)
        add_file(sum, source, paths->pdata[i]);
    return g_strndup(g_checksum_get_string(sum), 16);
}

char *source_app_digest(const char *source, const char *app)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *folder = g_path_is_absolute(app)
                                  ? g_strdup(app)
                                  : g_build_filename(source, "tests/regression", app, NULL);
    g_autoptr(GPtrArray) names = file_list(folder, NULL);
    for (guint i = 0; names && i < names->len; i++)
        if (g_regex_match_simple("^Makefile$|\\.(c|cpp|h|S)$", names->pdata[i], G_REGEX_RAW, 0))
            add_file(sum, folder, names->pdata[i]);
    return g_strndup(g_checksum_get_string(sum), names ? 16 : 0);
}

static void add_inputs(GChecksum *sum, const char *top, const char *below, const char *name)
{
    g_autofree char *folder = g_build_filename(top, below, name, NULL);
    g_autoptr(GPtrArray) paths = file_walk(folder, NULL);
    for (guint i = 0; paths && i < paths->len; i++)
        if (g_regex_match_simple("(^|/)Makefile$|\\.(mk|c|cc|cpp|cl|hip|h|hh|hpp|inc|S|s|ld)$",
                                 paths->pdata[i], G_REGEX_RAW, 0))
            add_file(sum, folder, paths->pdata[i]);
}

char *source_app_inputs(const char *source, const char *build, const char *app)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *tests = g_build_filename(source, "tests", NULL);
    g_autoptr(GPtrArray) kinds = file_list(tests, NULL);
    add_inputs(sum, source, "sw", "kernel");
    add_inputs(sum, g_path_is_absolute(app) ? "/" : build, ".", app);
    /* A build folder holds its own copies of the Makefiles. */
    for (const char *const *top = ARGV(source, build); *top; top++) {
        add_inputs(sum, *top, "tests", app);
        for (guint i = 0; kinds && i < kinds->len; i++) {
            g_autofree char *kind = g_build_filename("tests", kinds->pdata[i], NULL);
            g_autofree char *shared = g_build_filename(kind, "common.mk", NULL);
            add_inputs(sum, *top, kind, app);
            add_file(sum, *top, shared);
        }
    }
    return g_strndup(g_checksum_get_string(sum), 16);
}

json_t *build_provenance(const struct build *build, const char *launcher)
{
    g_autofree char *revision = source_revision(build->source);
    g_autofree char *sources = source_digest(build->source);
    g_autofree char *series = apply_digest(build->source);
    g_autofree char *date = process_output(
        build->source, ARGV("git", "show", "-s", "--format=%ct", revision, "--"), NULL);
    return json_pack("{so sI so so sO so}", "revision", json_text(revision), "date",
                     (json_int_t)(date ? g_ascii_strtoll(date, NULL, 10) : 0), "series",
                     json_text(series ? series : "none"), "sources", json_text(sources),
                     "toolchain", build->toolchain, "commands",
                     identity_of_commands(ARGV(launcher), ARGV(build->folder)));
}
