#include "base/file.h"
#include "base/text.h"
#include "cmd/cmd.h"
#include "grade/build/sandbox.h"
#include "patch/apply.h"
#include "process/process.h"
#include "vortex/job/checkout.h"
#include "vortex/source/series.h"
#include "vortex/source/types.h"

#define PROBE_MEMORY_MIB 1024

/* What a command may need. A set of these is a bit mask. */
enum need {
    NEED_NOTHING = 0,
    NEED_GIT = 1 << 0,
    NEED_CHECKOUT = 1 << 1,
    NEED_SERIES = 1 << 2,  /* this edition has it, and it fits the checkout */
    NEED_APPLIED = 1 << 3, /* the checkout has the change, and its build folder knows */
    NEED_BUILD = 1 << 4,   /* a build folder, the libraries and the toolchain */
    NEED_SANDBOX = 1 << 5,
    NEED_VERILATOR = 1 << 6
};

static const struct {
    const char *name;
    unsigned needs;
} commands[] = {
    {"verify", NEED_NOTHING},
    {"grade (logs)", NEED_NOTHING},
    {"apply", NEED_CHECKOUT | NEED_SERIES},
    {"run", NEED_CHECKOUT | NEED_APPLIED | NEED_BUILD},
    {"micro", NEED_CHECKOUT | NEED_APPLIED | NEED_BUILD},
    {"check", NEED_GIT | NEED_CHECKOUT | NEED_BUILD},
    {"grade (source)", NEED_GIT | NEED_CHECKOUT | NEED_SERIES | NEED_BUILD | NEED_SANDBOX},
    {"refresh", NEED_GIT | NEED_CHECKOUT | NEED_BUILD},
    {"rtlsim", NEED_CHECKOUT | NEED_BUILD | NEED_VERILATOR},
};

struct diagnosis {
    GString *out;
    unsigned lacking;
};

static void report_found(struct diagnosis *diagnosis, const char *topic, const char *text)
{
    g_string_append_printf(diagnosis->out, "ok       %-10s %s\n", topic, text);
}

G_GNUC_PRINTF(4, 5)
static void report_missing(struct diagnosis *diagnosis, unsigned needs, const char *topic,
                           const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_string_append_printf(diagnosis->out, "%-8s %-10s ", needs ? "MISSING" : "note", topic);
    g_string_append_vprintf(diagnosis->out, format, args);
    g_string_append_c(diagnosis->out, '\n');
    va_end(args);
    diagnosis->lacking |= needs;
}

static void check_program(struct diagnosis *diagnosis, const char *program, unsigned needs,
                          const char *advice)
{
    g_autofree char *path = g_find_program_in_path(program);
    if (path)
        report_found(diagnosis, program, path);
    else
        report_missing(diagnosis, needs, program, "%s", advice);
}

static bool has_part_a(const char *checkout, const struct series *series, int depth)
{
    if (!series_has_depth(series, depth, NULL))
        return false;
    const struct selection selection = {.first_part_only = true, .depth = depth};
    return apply_check(checkout, series, selection, NULL) == 0;
}

static const char *applied_extras(const char *checkout, const struct series *series)
{
    if (has_part_a(checkout, series, DEPTH_PROFILE))
        return ", with the profile";
    if (has_part_a(checkout, series, DEPTH_EXTENDED))
        return ", with the breakdown";
    return "";
}

/* A checkout that has the counters from elsewhere can still run. */
static void report_unusable_series(const struct assignment *assignment, struct diagnosis *diagnosis,
                                   const char *checkout, GError *error)
{
    g_autofree char *types = file_read_in(checkout, VORTEX_TYPES);
    unsigned needs = NEED_SERIES;
    if (!vortex_has_counters(assignment, types))
        needs |= NEED_APPLIED;
    report_missing(diagnosis, needs, "series", "%s", g_strdelimit(error->message, "\n", '\0'));
}

static void check_series(const struct assignment *assignment, struct diagnosis *diagnosis,
                         const char *checkout)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(series_t) series = series_load(assignment, NULL, &error);
    if (!series) {
        report_unusable_series(assignment, diagnosis, checkout, error);
        return;
    }
    int to_push = apply_check(checkout, series, (struct selection){.depth = DEPTH_HANDOUT}, &error);
    if (has_part_a(checkout, series, DEPTH_HANDOUT)) {
        const char *extent = to_push == 0 ? "applied" : "Part A is applied";
        g_autofree char *text = g_strconcat(extent, applied_extras(checkout, series), NULL);
        report_found(diagnosis, "series", text);
    } else if (to_push > 0) {
        report_missing(diagnosis, NEED_APPLIED, "series",
                       "it fits, but is not applied: run 'vxstall apply'");
    }
    if (to_push < 0)
        report_unusable_series(assignment, diagnosis, checkout, error);
}

static void check_build(struct diagnosis *diagnosis, const char *place, const char *checkout)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *inside = checkout_find_build(checkout);
    const char *folder = file_exists_in(place, "config.mk") ? place : inside;
    if (!folder) {
        report_missing(
            diagnosis, NEED_BUILD, "build",
            "none in the checkout: configure one as Vortex's README says, or name yours");
        return;
    }
    g_autoptr(build_t) build = build_open(folder, &error);
    if (!build) {
        report_missing(diagnosis, NEED_BUILD, "build", "%s", error->message);
        return;
    }
    g_auto(rebuild_t) rebuild = {0};
    rebuild_init(&rebuild, build, NULL, NULL);
    if (!rebuild_check_configured(&rebuild, &error))
        report_missing(diagnosis, NEED_APPLIED, "build", "%s", error->message);
    else
        report_found(diagnosis, "build", build->folder);
    for (enum tool tool = 0; tool < TOOL_COUNT; tool++) {
        const char *path = build->tools.of[tool];
        g_autofree char *program = g_find_program_in_path(path);
        if (program)
            report_found(diagnosis, tool_name(tool), build->toolchain.of[tool]);
        else
            report_missing(diagnosis, tool == TOOL_VERILATOR ? NEED_VERILATOR : NEED_BUILD,
                           tool_name(tool),
                           "no %s: install it, or configure with the right --tooldir", path);
    }
}

static void check_checkout(const struct assignment *assignment, struct diagnosis *diagnosis,
                           const char *place)
{
    g_autofree char *checkout = checkout_find(place);
    if (!checkout) {
        report_missing(diagnosis, NEED_CHECKOUT, "checkout",
                       "%s is in no Vortex v3.0 checkout: name yours", place);
        return;
    }
    g_autofree char *revision = source_revision(checkout);
    g_autofree char *where = g_strdup_printf("%s, at revision %.9s", checkout, revision);
    g_autofree char *libraries = checkout_missing_libraries(checkout);
    report_found(diagnosis, "checkout", where);
    check_series(assignment, diagnosis, checkout);
    if (libraries)
        report_missing(diagnosis, NEED_BUILD, "libraries", "%s", libraries);
    check_build(diagnosis, place, checkout);
}

static void check_sandbox(struct diagnosis *diagnosis)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) hidden = g_ptr_array_new();
    g_autoptr(sandbox_t) sandbox = sandbox_new(SANDBOX_BWRAP, PROBE_MEMORY_MIB, false, hidden);
    if (sandbox_probe(sandbox, "/", &error))
        report_found(diagnosis, "sandbox", "bubblewrap starts");
    else
        report_missing(diagnosis, NEED_SANDBOX, "sandbox", "%s", error->message);
}

static void list_commands(const struct diagnosis *diagnosis, const char *heading, bool ready)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        bool has_all = (commands[i].needs & diagnosis->lacking) == 0;
        if (has_all == ready)
            g_ptr_array_add(names, (void *)commands[i].name);
    }
    g_autofree char *list = text_join(names, ", ");
    if (names->len)
        g_string_append_printf(diagnosis->out, "%s %s\n", heading, list);
}

int cmd_doctor(int argc, char **argv, GError **err)
{
    g_autoptr(assignment_t) assignment = NULL;
    const struct usage usage = {
        .operands = "[CHECKOUT]",
        .summary = "Says what is there and what is missing for each command. CHECKOUT may\n"
                   "also be a build folder. Exit code: 0 all is there, 1 something is missing.",
        .example = "vxstall doctor ~/vortex",
        .assignment = &assignment};
    if (!cmd_parse(&argc, &argv, usage, (const GOptionEntry[]){{0}}, err))
        return EXIT_TROUBLE;
    if (argc > 2 || (argc == 2 && !file_is_folder(argv[1])))
        return USAGE(err, "doctor takes the folder of one checkout, or nothing");
    g_autoptr(GString) out = g_string_new("");
    struct diagnosis diagnosis = {.out = out, .lacking = NEED_NOTHING};
    check_checkout(assignment, &diagnosis, argc == 2 ? argv[1] : ".");
    check_program(&diagnosis, "git", NEED_GIT, "install git");
    check_program(&diagnosis, "ccache", NEED_NOTHING,
                  "without ccache, grading source is several times slower");
    check_sandbox(&diagnosis);
    g_string_append_c(out, '\n');
    list_commands(&diagnosis, "Ready:    ", true);
    list_commands(&diagnosis, "Not ready:", false);
    g_autofree char *text = text_printable(out->str);
    if (!cmd_output(NULL, text, err))
        return EXIT_TROUBLE;
    return diagnosis.lacking ? EXIT_FINDING : EXIT_HOLDS;
}
