#include "base/file.h"
#include "base/text.h"
#include "cmd/cmd.h"
#include "grade/build/sandbox.h"
#include "patch/apply.h"
#include "process/process.h"
#include "vortex/job/checkout.h"
#include "vortex/source/series.h"
#include "vortex/source/types.h"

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
} uses[] = {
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

struct visit {
    GString *out;
    unsigned lacking;
};

static void found(struct visit *visit, const char *topic, const char *text)
{
    g_string_append_printf(visit->out, "ok       %-10s %s\n", topic, text);
}

G_GNUC_PRINTF(4, 5)
static void lacks(struct visit *visit, unsigned needs, const char *topic, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_string_append_printf(visit->out, "%-8s %-10s ", needs ? "MISSING" : "note", topic);
    g_string_append_vprintf(visit->out, format, args);
    g_string_append_c(visit->out, '\n');
    va_end(args);
    visit->lacking |= needs;
}

static void look_for(struct visit *visit, const char *program, unsigned needs, const char *advice)
{
    g_autofree char *path = g_find_program_in_path(program);
    if (path)
        found(visit, program, path);
    else
        lacks(visit, needs, program, "%s", advice);
}

static bool is_applied(const char *checkout, const struct series *series, bool part_a_only,
                       int depth)
{
    return series && series_has_depth(series, depth, NULL) &&
           apply_check(checkout, series,
                       (struct selection){.first_part_only = part_a_only, .depth = depth},
                       NULL) == 0;
}

static void look_at_series(const struct assignment *assignment, struct visit *visit,
                           const char *checkout)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *types = file_read_in(checkout, VORTEX_TYPES);
    g_autoptr(series_t) series = series_load(assignment, NULL, &error);
    int whole = series ? apply_check(checkout, series, (struct selection){0}, &error) : -1;
    if (is_applied(checkout, series, true, DEPTH_HANDOUT)) {
        g_autofree char *text = g_strconcat(
            whole ? "Part A is applied" : "applied",
            is_applied(checkout, series, true, DEPTH_PROFILE)    ? ", with the profile"
            : is_applied(checkout, series, true, DEPTH_EXTENDED) ? ", with the breakdown"
                                                                 : "",
            NULL);
        found(visit, "series", text);
    } else if (whole > 0) {
        lacks(visit, NEED_APPLIED, "series", "it fits, but is not applied: run 'vxstall apply'");
    }
    if (whole < 0)
        lacks(visit, NEED_SERIES | (vortex_has_counters(assignment, types) ? 0 : NEED_APPLIED),
              "series", "%s", g_strdelimit(error->message, "\n", '\0'));
}

static void look_at_build(struct visit *visit, const char *place, const char *checkout)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *inside = checkout_find_build(checkout);
    bool here = file_exists_in(place, "config.mk");
    g_autoptr(build_t) build = here || inside ? build_open(here ? place : inside, &error) : NULL;
    if (!build) {
        lacks(visit, NEED_BUILD, "build", "%s",
              error ? error->message
                    : "none in the checkout: configure one as Vortex's README says, or name yours");
        return;
    }
    g_auto(rebuild_t) rebuild;
    rebuild_init(&rebuild, build, NULL, NULL);
    if (!rebuild_check_configured(&rebuild, &error))
        lacks(visit, NEED_APPLIED, "build", "%s", error->message);
    else
        found(visit, "build", build->folder);
    for (enum tool tool = 0; tool < TOOL_COUNT; tool++) {
        const char *path = build->tools.of[tool];
        g_autofree char *program = g_find_program_in_path(path);
        if (program)
            found(visit, tool_name(tool), build->toolchain.of[tool]);
        else
            lacks(visit, tool == TOOL_VERILATOR ? NEED_VERILATOR : NEED_BUILD, tool_name(tool),
                  "no %s: install it, or configure with the right --tooldir", path);
    }
}

static void look_at_checkout(const struct assignment *assignment, struct visit *visit,
                             const char *place)
{
    g_autofree char *checkout = checkout_find(place);
    if (!checkout) {
        lacks(visit, NEED_CHECKOUT, "checkout", "%s is in no Vortex v3.0 checkout: name yours",
              place);
        return;
    }
    g_autofree char *revision = source_revision(checkout);
    g_autofree char *where = g_strdup_printf("%s, at revision %.9s", checkout, revision);
    g_autofree char *libraries = checkout_missing_libraries(checkout);
    found(visit, "checkout", where);
    look_at_series(assignment, visit, checkout);
    if (libraries)
        lacks(visit, NEED_BUILD, "libraries", "%s", libraries);
    look_at_build(visit, place, checkout);
}

static void look_at_sandbox(struct visit *visit)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) hidden = g_ptr_array_new();
    g_autoptr(sandbox_t) sandbox = sandbox_new(SANDBOX_BWRAP, 1024, false, hidden);
    if (sandbox_probe(sandbox, "/", &error))
        found(visit, "sandbox", "bubblewrap starts");
    else
        lacks(visit, NEED_SANDBOX, "sandbox", "%s", error->message);
}

static void list_uses(const struct visit *visit, const char *heading, bool ready)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(uses); i++)
        if (!(uses[i].needs & visit->lacking) == ready)
            g_ptr_array_add(names, (void *)uses[i].name);
    g_autofree char *list = text_join(names, ", ");
    if (names->len)
        g_string_append_printf(visit->out, "%s %s\n", heading, list);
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
    struct visit visit = {.out = out, .lacking = NEED_NOTHING};
    look_at_checkout(assignment, &visit, argc == 2 ? argv[1] : ".");
    look_for(&visit, "git", NEED_GIT, "install git");
    look_for(&visit, "ccache", NEED_NOTHING,
             "without ccache, grading source is several times slower");
    look_at_sandbox(&visit);
    g_string_append_c(out, '\n');
    list_uses(&visit, "Ready:    ", true);
    list_uses(&visit, "Not ready:", false);
    g_autofree char *text = text_printable(out->str);
    if (!cmd_output(NULL, text, err))
        return EXIT_TROUBLE;
    return visit.lacking ? EXIT_FINDING : EXIT_HOLDS;
}
