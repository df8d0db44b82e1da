/* Variants and edited assignments, graded on the toy model. */
#include "toy_course.h"

#include "grade/variant/variant.h"

#define SEEDS 12

static const struct toy_rule handout = {
    .highest_warp = false, .operands = {0, 1, 2, 3}, .remainder = UNIT_ALU};

/* Takes over files. Returns the rule of the assignment, which is then in force. */
static struct toy_rule put_in_force(struct tree *files)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    assert_non_null(files);
    assert_true(tree_write(files, folder, NULL));
    use_assignment(folder);
    file_remove_tree(folder);
    tree_free(files);
    model_rule = (struct toy_rule){.highest_warp = assignment->highest_warp,
                                   .remainder = assignment->remainder};
    for (int i = 0; i < OPERAND_COUNT; i++)
        model_rule.operands[i] = (int)assignment->operands[i];
    measure_baseline();
    return model_rule;
}

static struct toy_rule use_variant(int seed)
{
    g_autofree char *text = g_strdup_printf("%d", seed);
    g_autofree char *summary = NULL;
    g_autoptr(GError) error = NULL;
    use_assignment(NULL);
    return put_in_force(
        variant_make(assignment, &(struct variant_choices){.seed = text}, &summary, &error));
}

/* Returns the names of its mistakes, and sets *lost to the points that it loses. */
static char *try_solution(struct toy_rule rule, enum part part, uint64_t flaws, double *lost)
{
    model_rule = rule;
    g_autoptr(evidence_t) evidence = grade(part, flaws);
    naming_add_findings(evidence);
    *lost = (part == PART_A ? 50 : 36) - points_of(evidence, part);
    return names_of(evidence);
}

TEST(a_variant_gives_full_marks_to_its_own_rule_alone_and_names_the_published_one)
{
    struct toy_rule other = use_variant(0);
    for (int seed = 1; seed <= SEEDS; seed++) {
        struct toy_rule own = use_variant(seed);
        struct toy_rule renamed = handout;
        renamed.remainder = own.remainder;
        for (enum part part = 0; part < PART_COUNT; part++) {
            double lost;
            g_autofree char *none = try_solution(own, part, 0, &lost);
            assert_string_equal(none, "");
            assert_float_equal(lost, 0, 1e-6);
            g_autofree char *alone = try_solution(renamed, part, 0, &lost);
            assert_string_equal(alone, "published-handout");
            assert_true(lost > 3);
            g_autofree char *among = try_solution(handout, part, 0, &lost);
            assert_non_null(strstr(among, "published-handout"));
            g_autofree char *others = try_solution(other, part, 0, &lost);
            assert_null(strstr(others, "published-handout"));
            assert_true(lost > 2);
        }
        other = own;
    }
}

TEST(in_a_variant_each_fault_loses_marks_and_none_is_taken_for_the_published_solution)
{
    /* Between them they have each remainder and each warp. */
    for (const int *seed = (const int[]){2, 3, 7, 0}; *seed; seed++) {
        struct toy_rule own = use_variant(*seed);
        for (enum flaw flaw = 0; flaw < FLAW_COUNT; flaw++) {
            double lost;
            g_autofree char *names = try_solution(own, PART_A, flaw_bit(flaw), &lost);
            if (lost < 0.1 || strstr(names, "published-handout"))
                fail_msg("%s loses %g under seed %d, as '%s'", flaw_rows[flaw].name, lost, *seed,
                         names);
        }
    }
}

TEST(a_new_criterion_and_a_new_mistake_need_only_the_folder)
{
    const char *const added[][2] = {
        {"assignment.ini", ""},
        {"criteria.ini", "[warp.far]\nweight = 2\ndemand = far warps count\nproperty = exact\n"
                         "tests = oracle/*/last-warps\nmistake = few-warps\n"},
        {"mistakes.ini", "[few-warps]\nsays = looks at too few warps\n"}};
    struct tree *files = tree_new(NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(added); i++) {
        g_autofree char *text = file_read_in("grading", added[i][0]);
        tree_set(files, added[i][0], g_strconcat(text, added[i][1], NULL));
    }
    put_in_force(files);
    double lost;
    g_autofree char *none = try_solution(handout, PART_A, 0, &lost);
    assert_string_equal(none, "");
    assert_float_equal(lost, 0, 1e-6);
    g_autofree char *names = try_solution(handout, PART_A, FLAW(FOUR_WARPS), &lost);
    assert_string_equal(names, "differs few-warps");
    /* Two sevenths of the producer's 7 points, and now two thirds of the warp's 6. */
    assert_float_equal(lost, 2 + 4, 1e-6);
}

RUN_TESTS(
    cmocka_unit_test(a_variant_gives_full_marks_to_its_own_rule_alone_and_names_the_published_one),
    cmocka_unit_test(
        in_a_variant_each_fault_loses_marks_and_none_is_taken_for_the_published_solution),
    cmocka_unit_test(a_new_criterion_and_a_new_mistake_need_only_the_folder))
