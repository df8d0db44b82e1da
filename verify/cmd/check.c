#include "base/file.h"
#include "base/text.h"
#include "cmd/cmd.h"
#include "cmd/grade.h"
#include "grade/course/facts.h"
#include "grade/course/open.h"
#include "grade/course/rubric_file.h"
#include "grade/variant/keep.h"
#include "process/process.h"
#include "vortex/job/checkout.h"

/* Where the student's history leaves the handout's tag, or without that tag, their last commit. */
static char *starting_point(const char *checkout)
{
    char *commit = process_output(checkout, ARGV("git", "merge-base", "HEAD", "v3.0"), NULL);
    return commit ? commit : g_strdup("HEAD");
}

static int check(const struct assessor_request *request, GError **err)
{
    struct rules rules = {
        .assignment = request->assignment, .parts = request->parts, .basis = BASIS_SOURCE};
    if (!rubric_file_load(request->assignment, NULL, &rules.rubric, err))
        return EXIT_TROUBLE;
    if (file_exists_in(request->out, FACTS_FILE))
        return USAGE(err, "%s holds a course; give --out another folder", request->out);
    process_catch_signals();
    if (!folder_claim(request->out, err))
        return EXIT_TROUBLE;
    g_autoptr(assessor_t) assessor = assessor_open(request, err);
    if (!assessor)
        return EXIT_TROUBLE;
    const struct check_request own_work = {.path = request->checkout, .rules = &rules};
    return grade_and_print(assessor, &own_work, PASS_IF_FAULTLESS, err);
}

int cmd_check(int argc, char **argv, GError **err)
{
    g_autofree char *from = NULL;
    g_autofree char *part = NULL;
    g_autofree char *build = NULL;
    g_autofree char *prepare = NULL;
    g_autofree char *launcher = NULL;
    g_autofree char *out = NULL;
    g_autofree char *variant = NULL;
    const GOptionEntry options[] = {
        OPTION_TEXT("part", &part, "Check only SimX and the runtime", "a"),
        OPTION_TEXT("from", &from, "The commit that you started from (default: v3.0)", "REF"),
        OPTION_VARIANT(&variant),
        OPTION_BUILD(&build),
        OPTION_PREPARE(&prepare),
        OPTION_LAUNCHER(&launcher),
        OPTION_TEXT("out", &out, "Where the builds are kept (default: in ~/.cache/vxstall)", "DIR"),
        {0},
    };
    const struct usage usage = {
        .operands = "[CHECKOUT]",
        .summary = "Runs the grader's checks on your own work, in a copy of your checkout.\n"
                   "Exit code: 0 no mistake was found, 1 one was, 2 wrong usage or a fault.",
        .example = "vxstall check --part a"};
    if (!cmd_parse(&argc, &argv, usage, options, err))
        return EXIT_TROUBLE;
    if (part && !g_str_equal(part, "a"))
        return USAGE(err, "--part takes only 'a'");
    g_autofree char *checkout = NULL;
    if (argc <= 2)
        checkout = checkout_find(argc == 2 ? argv[1] : ".");
    if (!checkout)
        return USAGE(err, "run this in your Vortex checkout, or name it");
    g_autofree char *digest = text_digest(checkout);
    if (!out)
        out = g_build_filename(g_get_user_cache_dir(), "vxstall", digest, NULL);
    if (!from)
        from = starting_point(checkout);
    /* A build folder outside the checkout is known only when we are in it. */
    if (!build && argc == 1 && g_file_test("config.mk", G_FILE_TEST_EXISTS))
        build = g_get_current_dir();
    g_autofree char *folder = g_canonicalize_filename(out, NULL);
    g_autoptr(assignment_t) assignment = variant_load(variant, err);
    if (!assignment)
        return EXIT_TROUBLE;
    const struct assessor_request request = {.assignment = assignment,
                                             .out = folder,
                                             .checkout = checkout,
                                             .from = from,
                                             .build = build,
                                             .prepare = prepare,
                                             .launcher = launcher,
                                             .sandbox = SANDBOX_NONE,
                                             .parts = part ? 1 : PART_COUNT,
                                             .size = POOL_OF_ONE,
                                             .memory = DEFAULT_MEMORY_MB,
                                             .seed = 1};
    return check(&request, err);
}
