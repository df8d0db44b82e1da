#include "vortex/job/build.h"

#include "base/file.h"
#include "base/text.h"
#include "process/process.h"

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

GPtrArray *build_app_folders(const struct build *build, const char *app)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *tests = g_build_filename(build->folder, "tests", NULL);
    g_autoptr(GPtrArray) kinds = file_list(tests, NULL);
    for (int i = -2; i < (kinds ? (int)kinds->len : 0); i++) {
        g_autofree char *parent =
            i == -2 ? g_strdup(build->folder)
                    : g_build_filename(tests, i < 0 ? NULL : kinds->pdata[i], NULL);
        g_autofree char *folder = g_canonicalize_filename(app, parent);
        if (file_exists_in(folder, "Makefile"))
            text_add_once(folders, "%s", folder);
    }
    return folders;
}
