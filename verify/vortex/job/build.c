#include "vortex/job/build.h"

#include "base/file.h"
#include "base/text.h"
#include "process/process.h"

#include <stdlib.h>

static const struct field tool_fields[TOOL_COUNT] = {
    {"host", FIELD_TEXT, MEMBER(struct tools, of[TOOL_HOST])},
    {"kernel", FIELD_TEXT, MEMBER(struct tools, of[TOOL_KERNEL])},
    {"riscv", FIELD_TEXT, MEMBER(struct tools, of[TOOL_RISCV])},
    {"verilator", FIELD_TEXT, MEMBER(struct tools, of[TOOL_VERILATOR])},
};
const struct schema tools_schema = {FIELDS(struct tools, tool_fields)};

const char *tool_name(enum tool tool)
{
    return tool_fields[tool].name;
}

struct tools toolchain_versions(const struct tools *tools)
{
    struct tools versions = {0};
    for (enum tool tool = 0; tool < TOOL_COUNT; tool++) {
        if (!tools->of[tool])
            continue;
        g_autofree char *text = process_output(NULL, ARGV(tools->of[tool], "--version"), NULL);
        versions.of[tool] = text ? g_strndup(text, strcspn(text, "\n")) : g_strdup("absent");
    }
    return versions;
}

/* A class has hundreds of records with the same tools, which are asked once. */
bool toolchain_is_current(const struct tools *tools, const struct tools *recorded)
{
    static struct tools asked;
    static struct tools versions;
    if (!tools->of[TOOL_HOST])
        return true;
    if (record_difference(&tools_schema, &asked, tools).field) {
        record_clear(&tools_schema, &asked);
        record_clear(&tools_schema, &versions);
        record_copy(&tools_schema, &asked, tools);
        versions = toolchain_versions(tools);
    }
    return !record_difference(&tools_schema, recorded, &versions).field;
}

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
    if (!answer)
        return NULL;
    g_auto(GStrv) values = g_strsplit(answer, "\n", -1);
    if (g_strv_length(values) == VALUE_TOOLS + TOOL_COUNT)
        return g_steal_pointer(&values);
    error_set(err, ERROR_OTHER, "%s/config.mk is not Vortex's", folder);
    return NULL;
}

static struct tools tools_of(char *const *values)
{
    struct tools tools;
    for (enum tool tool = 0; tool < TOOL_COUNT; tool++)
        tools.of[tool] = g_strdup(values[VALUE_TOOLS + tool]);
    return tools;
}

bool build_tools(const char *folder, struct tools *tools, GError **err)
{
    g_auto(GStrv) values = read_config(folder, err);
    if (!values)
        return false;
    *tools = tools_of(values);
    return true;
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
    build->toolchain = toolchain_versions(&build->tools);
    return build;
}

void build_free(struct build *build)
{
    free(build->folder);
    free(build->source);
    g_free(build->tooldir);
    g_free(build->system);
    record_clear(&tools_schema, &build->tools);
    record_clear(&tools_schema, &build->toolchain);
    g_free(build);
}

static void add_app_folder(GPtrArray *folders, const char *parent, const char *app)
{
    g_autofree char *folder = g_canonicalize_filename(app, parent);
    if (file_exists_in(folder, "Makefile"))
        text_add_once(folders, "%s", folder);
}

GPtrArray *build_app_folders(const struct build *build, const char *app)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *tests = g_build_filename(build->folder, "tests", NULL);
    add_app_folder(folders, build->folder, app);
    add_app_folder(folders, tests, app);
    g_autoptr(GPtrArray) kinds = file_list(tests, NULL);
    for (guint i = 0; kinds && i < kinds->len; i++) {
        g_autofree char *kind = g_build_filename(tests, kinds->pdata[i], NULL);
        add_app_folder(folders, kind, app);
    }
    return folders;
}
