#include "vortex/micro/results.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "vortex/source/types.h"

#define MAX_MARGIN 1000
#define MAX_NUMBER 1000000000
#define MAX_COUNT 0x1p62 /* fits a JSON integer */

static const char *const length_names[LENGTH_COUNT] = {"short", "long"};

static const char *claim_list_name(bool each)
{
    return each ? "each" : "total";
}

/* The member of that name, which is made with fresh() if object lacks it. */
static json_t *member(json_t *object, const char *name, json_t *(*fresh)(void))
{
    if (!json_object_get(object, name))
        json_object_set_new(object, name, fresh());
    return json_object_get(object, name);
}

static json_t *counts_to_json(const struct test *test, const struct program *program,
                              enum length length)
{
    json_t *cores = json_array();
    for (int core = 0; core < program->cores; core++) {
        json_t *list = json_array();
        for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
            if (!(test->counters & counter_bit(counter)))
                continue;
            double count = CLAMP(program->counts[length][core][counter], -MAX_COUNT, MAX_COUNT);
            json_array_append_new(list, json_integer((json_int_t)count));
        }
        json_array_append_new(cores, list);
    }
    return cores;
}

static json_t *program_to_json(const struct test *test, const struct program *program)
{
    json_t *object =
        json_pack("{so si s[ii]}", "digest", json_text(program->digest), "iterations",
                  program->iterations, "instrs", program->instrs[0], program->instrs[1]);
    if (test->stepped)
        json_object_set_new(object, "cause", json_string(cause_names[program->cause]));
    if (program->outcome == OUTCOME_PASSED) {
        for (enum length length = test_first_length(test); length < LENGTH_COUNT; length++) {
            json_object_set_new(object, length_names[length],
                                counts_to_json(test, program, length));
            json_array_append_new(member(object, "memory", json_array),
                                  json_integer(program->memory[length]));
        }
    }
    if (program->carry != CARRY_UNKNOWN)
        json_object_set_new(object, "carry", json_boolean(program->carry == CARRY_KEPT));
    if (program->failure)
        json_object_update_new(object, json_pack("{so ss}", "failed", json_text(program->failure),
                                                 "outcome", outcome_names[program->outcome]));
    return object;
}

static void claims_to_json(const struct test *test, json_t *object)
{
    for (guint i = 0; i < test->claims->len; i++) {
        const struct claim *claim = &g_array_index(test->claims, struct claim, i);
        json_object_set_new(member(object, claim_list_name(claim->each), json_object),
                            counters[claim->counter].name,
                            json_pack("[ff]", claim->low, claim->high));
    }
    for (guint i = 0; i < test->terms->len; i++) {
        const struct term *term = &g_array_index(test->terms, struct term, i);
        json_t *terms =
            member(member(object, "answers", json_object), counters[term->answer].name, json_array);
        if (term->basis < COUNTER_COUNT)
            json_array_append_new(
                terms, json_pack("[sii]", counters[term->basis].name, term->from, term->to));
    }
}

static int small_number(const json_t *value)
{
    return (int)CLAMP(json_integer_value(value), 0, MAX_NUMBER);
}

/* False unless each core has a number for each column. */
static bool counts_from_json(struct program *program, enum length length, const json_t *cores,
                             const GArray *columns)
{
    program->cores = (int)MIN(json_array_size(cores), MICRO_MAX_CORES);
    for (int core = 0; core < program->cores; core++) {
        for (guint column = 0; column < columns->len; column++) {
            const json_t *count = json_array_get(json_array_get(cores, (size_t)core), column);
            enum counter counter = g_array_index(columns, enum counter, column);
            if (!json_is_number(count))
                return false;
            if (counter < COUNTER_COUNT)
                program->counts[length][core][counter] = json_number_value(count);
        }
    }
    return program->cores > 0 && json_array_size(cores) <= MICRO_MAX_CORES;
}

static void program_from_json(struct test *test, const json_t *object, const GArray *columns)
{
    struct program program = {.iterations = small_number(json_object_get(object, "iterations")),
                              .outcome = OUTCOME_PASSED};
    g_strlcpy(program.digest, json_get_text(object, "digest"), sizeof program.digest);
    for (size_t core = 0; core < MICRO_MAX_CORES; core++)
        program.instrs[core] =
            small_number(json_array_get(json_object_get(object, "instrs"), core));
    int cause = text_index(cause_names, CAUSE_COUNT, json_get_text(object, "cause"));
    if (cause >= 0)
        program.cause = (enum cause)cause;
    if (json_object_get(object, "cause"))
        test->stepped = true;
    for (enum length length = test_first_length(test); length < LENGTH_COUNT; length++) {
        if (!counts_from_json(&program, length, json_object_get(object, length_names[length]),
                              columns))
            program.outcome = OUTCOME_NOT_RUN;
        program.memory[length] = json_integer_value(
            json_array_get(json_object_get(object, "memory"), length - test_first_length(test)));
    }
    const json_t *carry = json_object_get(object, "carry");
    if (carry)
        program.carry = json_is_true(carry) ? CARRY_KEPT : CARRY_LOST;
    if (json_object_get(object, "failed")) {
        enum outcome outcome = outcome_find(json_get_text(object, "outcome"));
        program.outcome = outcome_is_breakdown(outcome) ? outcome : OUTCOME_CRASHED;
        program.failure = g_strdup(json_get_text(object, "failed"));
    }
    g_array_append_val(test->programs, program);
}

/* This and the next are false at a counter that we do not know. */
static bool claims_from_json(struct test *test, const json_t *object, bool each)
{
    const char *name;
    json_t *bounds;
    json_object_foreach (json_object_get(object, claim_list_name(each)), name, bounds) {
        struct claim claim = {.counter = counter_find(name),
                              .each = each,
                              .low = json_number_value(json_array_get(bounds, 0)),
                              .high = json_number_value(json_array_get(bounds, 1))};
        if (claim.counter == COUNTER_COUNT)
            return false;
        g_array_append_val(test->claims, claim);
    }
    return true;
}

static bool terms_from_json(struct test *test, const json_t *object)
{
    const char *name;
    json_t *list;
    json_object_foreach (json_object_get(object, "answers"), name, list) {
        enum counter answer = counter_find(name);
        if (answer == COUNTER_COUNT)
            return false;
        if (json_array_size(list) == 0) {
            struct term zero = {.answer = answer, .basis = COUNTER_COUNT};
            g_array_append_val(test->terms, zero);
        }
        for (size_t i = 0; i < json_array_size(list); i++) {
            const json_t *given = json_array_get(list, i);
            const char *basis = json_string_value(json_array_get(given, 0));
            struct term term = {.answer = answer,
                                .basis = counter_find(text_or_empty(basis)),
                                .from = small_number(json_array_get(given, 1)),
                                .to = small_number(json_array_get(given, 2))};
            if (term.basis == COUNTER_COUNT)
                return false;
            g_array_append_val(test->terms, term);
        }
    }
    return true;
}

static void write_programs(const void *record, json_t *object)
{
    const struct test *test = record;
    for (guint p = 0; p < test->programs->len; p++)
        json_array_append_new(member(object, "programs", json_array),
                              program_to_json(test, test_program(test, (int)p)));
    claims_to_json(test, object);
}

static void write_counters(const void *record, json_t *object)
{
    const struct test *test = record;
    g_autoptr(GString) names = g_string_new("");
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (test->counters & counter_bit(counter))
            g_string_append_printf(names, ",%s", counters[counter].name);
    if (names->len)
        json_object_set_new(object, "counters", json_string(names->str + 1));
}

/* The programs' counts are in the order of these names, and their lengths depend on the flags. */
static void read_counters_and_programs(void *record, const json_t *object)
{
    struct test *test = record;
    g_auto(GStrv) names = g_strsplit(json_get_text(object, "counters"), ",", -1);
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(enum counter));
    for (char **name = names; *name; name++) {
        enum counter counter = counter_find(*name);
        g_array_append_val(columns, counter);
        test->counters |= counter_bit(counter);
    }
    if (!claims_from_json(test, object, true))
        return;
    if (!claims_from_json(test, object, false))
        return;
    if (!terms_from_json(test, object))
        return;
    const json_t *programs = json_object_get(object, "programs");
    for (size_t p = 0; p < json_array_size(programs); p++)
        program_from_json(test, json_array_get(programs, p), columns);
}

static const struct field test_fields[] = {
    {"name", FIELD_TEXT, MEMBER(struct test, name), .required = true},
    {"config", FIELD_TEXT, MEMBER(struct test, config), .required = true},
    {"programs", FIELD_CUSTOM, .write = write_programs},
    {"metric", FIELD_NAME, MEMBER(struct test, metric), .optional = true, NAMES(metric_names)},
    {"work", FIELD_INTEGER, MEMBER(struct test, work), .optional = true, .most = MAX_NUMBER},
    {"must_stall", FIELD_INTEGER, MEMBER(struct test, must_stall), .optional = true,
     .most = MAX_NUMBER},
    {"oracle", FIELD_FLAG, MEMBER(struct test, oracle), .optional = true},
    {"probe", FIELD_FLAG, MEMBER(struct test, probe), .optional = true},
    {"dump", FIELD_FLAG, MEMBER(struct test, dump), .optional = true},
    {"relaunch", FIELD_FLAG, MEMBER(struct test, relaunch), .optional = true},
    {"no_stall", FIELD_FLAG, MEMBER(struct test, no_stall), .optional = true},
    {"shares_slice", FIELD_FLAG, MEMBER(struct test, shares_slice), .optional = true},
    {"report", FIELD_FLAG, MEMBER(struct test, report), .optional = true},
    {"counters", FIELD_CUSTOM, .read = read_counters_and_programs, .write = write_counters},
    {"printed", FIELD_TEXTS, MEMBER(struct test, printed), .optional = true},
    {"skipped", FIELD_TEXT, MEMBER(struct test, skipped)},
};
static const struct schema test_schema = {FIELDS(struct test, test_fields)};

static struct test *test_from_json(const struct assignment *assignment, const json_t *object)
{
    struct test *test = test_new(assignment, "", "");
    record_clear(&test_schema, test);
    record_read(&test_schema, test, object);
    return test;
}

static json_t *tests_to_json(const GPtrArray *tests)
{
    json_t *list = json_array();
    for (guint i = 0; i < tests->len; i++)
        json_array_append_new(list, record_write(&test_schema, tests->pdata[i]));
    return list;
}

char *tests_digest(const GPtrArray *tests)
{
    g_autoptr(json_t) list = tests_to_json(tests);
    return json_digest(list);
}

static void read_tests(void *record, const json_t *object)
{
    struct results *results = record;
    const json_t *tests = json_object_get(object, "tests");
    results->tests = tests_new();
    for (size_t i = 0; i < json_array_size(tests); i++)
        g_ptr_array_add(results->tests,
                        test_from_json(results->assignment, json_array_get(tests, i)));
}

static void write_tests(const void *record, json_t *object)
{
    json_object_set_new(object, "tests", tests_to_json(((const struct results *)record)->tests));
}

static const struct field results_fields[] = {
    {"provenance", FIELD_INLINE, MEMBER(struct results, provenance), .schema = &provenance_schema},
    {"driver", FIELD_TEXT, MEMBER(struct results, driver)},
    {"assignment", FIELD_TEXT, MEMBER(struct results, assignment_id)},
    {"seed", FIELD_INTEGER, MEMBER(struct results, seed), .most = G_MAXUINT32},
    {"margin", FIELD_INTEGER, MEMBER(struct results, margin), .incidental = true,
     .most = MAX_MARGIN},
    {"breakdown_class", FIELD_INTEGER, MEMBER(struct results, breakdown_class), .incidental = true,
     .most = MAX_NUMBER},
    {"tests", FIELD_CUSTOM, .incidental = true, .read = read_tests, .write = write_tests},
};
const struct schema results_schema = {FIELDS(struct results, results_fields),
                                      .format = "vxstall-micro", .version = 1};

struct results *results_from_json(const struct assignment *assignment, const json_t *record)
{
    struct results *results = g_new0(struct results, 1);
    results->assignment = assignment;
    record_read(&results_schema, results, record);
    return results;
}

struct results *results_new(const struct assignment *assignment, const char *driver, guint32 seed,
                            const char *source)
{
    g_autofree char *types = file_read_in(source, VORTEX_TYPES);
    int64_t breakdown = types ? vortex_lookup(types, NULL, VORTEX_BREAKDOWN_CLASS) : -1;
    struct results *results = results_from_json(assignment, NULL);
    results->driver = g_strdup(driver);
    results->assignment_id = *assignment->id ? g_strdup(assignment->id) : NULL;
    results->seed = seed;
    /* A SimX that frees a producer before its register gives a wait's last cycle to the ALU. */
    if (model_find(driver) == MODEL_SIMX && vortex_reads_freed_owner(source))
        results->margin = 1;
    results->breakdown_class = (int)MAX(breakdown, 0);
    return results;
}

void results_free(struct results *results)
{
    record_clear(&results_schema, results);
    g_ptr_array_unref(results->tests);
    g_free(results);
}

char *results_path(const char *folder, const char *driver)
{
    return g_strdup_printf("%s/micro-%s.json", folder, driver);
}

struct results *results_load(const struct assignment *assignment, const char *path, GError **err)
{
    g_autoptr(results_t) results = new_zeroed(1, sizeof *results);
    results->assignment = assignment;
    if (!record_load(&results_schema, results, path, err))
        return NULL;
    if (!g_str_equal(text_or_empty(results->assignment_id), assignment->id)) {
        error_set(err, ERROR_OTHER, "%s was measured under another assignment; see --variant",
                  path);
        return NULL;
    }
    return g_steal_pointer(&results);
}

bool results_save(const struct results *results, const char *path, GError **err)
{
    g_autoptr(json_t) record = record_write(&results_schema, results);
    return stored_save_compact(path, record, err);
}
