#include "unit.h"

#include "base/record.h"
#include "base/text.h"

enum colour { COLOUR_NONE, COLOUR_RED, COLOUR_COUNT };
static const char *const colour_names[COLOUR_COUNT] = {"none", "red"};

struct point {
    char *name;
    int x;
};

struct sample {
    char *text;
    char *note;
    bool flag;
    guint32 seed;
    int64_t large;
    enum colour colour;
    GPtrArray *texts;
    GHashTable *table;
    struct point corner;
    GPtrArray *list;
    GPtrArray *map;
};

static const struct field point_fields[] = {
    {"name", FIELD_TEXT, MEMBER(struct point, name)},
    {"x", FIELD_INTEGER, MEMBER(struct point, x), .most = 100},
};
static const struct schema point_schema = {FIELDS(struct point, point_fields)};
static const struct schema pair_schema = {FIELDS(struct point, point_fields), .as_array = true};

static const struct field sample_fields[] = {
    {"text", FIELD_TEXT, MEMBER(struct sample, text)},
    {"note", FIELD_TEXT, MEMBER(struct sample, note), .incidental = true},
    {"flag", FIELD_FLAG, MEMBER(struct sample, flag), .optional = true},
    {"seed", FIELD_INTEGER, MEMBER(struct sample, seed), .most = G_MAXUINT32},
    {"large", FIELD_INTEGER, MEMBER(struct sample, large)},
    {"colour", FIELD_NAME, MEMBER(struct sample, colour), NAMES(colour_names)},
    {"texts", FIELD_TEXTS, MEMBER(struct sample, texts)},
    {"table", FIELD_TABLE, MEMBER(struct sample, table)},
    {"corner", FIELD_INLINE, MEMBER(struct sample, corner), .schema = &point_schema},
    {"list", FIELD_LIST, MEMBER(struct sample, list), .schema = &pair_schema},
    {"map", FIELD_MAP, MEMBER(struct sample, map), .schema = &point_schema},
};
static const struct schema sample_schema = {FIELDS(struct sample, sample_fields)};

#define WHOLE                                                                         \
    "{'text':'a','note':'b','flag':true,'seed':4294967295,'large':-9007199254740993," \
    "'colour':'red','texts':['c','d'],'table':{'e':'f','g':'h'},'name':'i','x':1,"    \
    "'list':[['j',2]],'map':{'l':{'x':3},'k':{'x':4}}}"

static json_t *parse(const char *quoted)
{
    g_autofree char *text = g_strdelimit(g_strdup(quoted), "'", '"');
    json_t *json = json_loads(text, JSON_DECODE_ANY, NULL);
    assert_non_null(json);
    return json;
}

static struct sample *read_sample(const char *quoted)
{
    g_autoptr(json_t) json = parse(quoted);
    return record_new(&sample_schema, json);
}

static void assert_written(const struct sample *sample, const char *quoted)
{
    g_autoptr(json_t) written = record_write(&sample_schema, sample);
    g_autofree char *text = json_dumps(written, JSON_COMPACT);
    assert_string_equal(g_strdelimit(text, "\"", '\''), quoted);
}

TEST(a_record_and_its_copy_are_written_as_they_were_read)
{
    struct sample *sample = read_sample(WHOLE);
    assert_int_equal(sample->seed, G_MAXUINT32);
    assert_int_equal(((struct point *)record_find(sample->map, "k"))->x, 4);
    struct sample copy = {0};
    record_copy(&sample_schema, &copy, sample);
    assert_written(sample, WHOLE);
    record_free(&sample_schema, sample);
    assert_written(&copy, WHOLE);
    record_clear(&sample_schema, &copy);
}

TEST(a_value_of_any_other_type_is_read_as_zero_or_kept_in_range)
{
    static const char *const values[] = {"null", "true", "-5", "1e300", "'?'", "[[]]", "{'a':[]}"};
    g_autoptr(json_t) whole = parse(WHOLE);
    const char *name;
    json_t *unused;
    json_object_foreach (whole, name, unused) {
        for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
            g_autofree char *text = g_strdup_printf("{'%s':%s}", name, values[i]);
            struct sample *sample = read_sample(text);
            assert_int_equal(sample->colour, COLOUR_NONE);
            assert_int_equal(sample->corner.x, 0);
            assert_int_equal(sample->texts->len + g_hash_table_size(sample->table), 0);
            json_decref(record_write(&sample_schema, sample));
            record_free(&sample_schema, sample);
        }
    }
}

static void assert_difference(const char *stored, const char *wanted, const char *field,
                              bool absent)
{
    struct sample *first = read_sample(stored);
    struct sample *second = read_sample(wanted);
    struct difference difference = record_difference(&sample_schema, first, second);
    assert_string_equal(text_or_empty(difference.field), field);
    assert_int_equal(difference.absent, absent);
    record_free(&sample_schema, first);
    record_free(&sample_schema, second);
}

TEST(a_difference_names_the_first_field_that_counts)
{
    assert_difference(WHOLE, WHOLE, "", false);
    assert_difference("{'note':'a','text':'more'}", "{'note':'b'}", "", false);
    assert_difference("{'text':'a','x':1}", "{'text':'b','x':2}", "text", false);
    assert_difference("{'text':'a'}", "{'text':'b','name':'c'}", "name", true);
    assert_difference("{'list':[['a',1]]}", "{'list':[['a',2]]}", "list", false);
}

RUN_TESTS(cmocka_unit_test(a_record_and_its_copy_are_written_as_they_were_read),
          cmocka_unit_test(a_value_of_any_other_type_is_read_as_zero_or_kept_in_range),
          cmocka_unit_test(a_difference_names_the_first_field_that_counts))
