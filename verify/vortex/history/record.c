#include "vortex/history/record.h"

#include "base/text.h"

void recorded_test_add_figure(struct recorded_test *test, struct recorded_figure figure)
{
    figure.metric = g_intern_string(figure.metric);
    g_array_append_val(test->figures, figure);
}

const struct recorded_figure *recorded_test_figure(const struct recorded_test *test,
                                                   const char *metric)
{
    for (guint i = 0; i < test->figures->len; i++) {
        const struct recorded_figure *figure =
            &g_array_index(test->figures, struct recorded_figure, i);
        if (g_str_equal(figure->metric, metric))
            return figure;
    }
    return NULL;
}

/* Every number beside the digest is a figure, under its metric's name. */
static void read_figures(void *record, const json_t *object)
{
    struct recorded_test *test = record;
    test->figures = g_array_new(false, false, sizeof(struct recorded_figure));
    const char *metric;
    json_t *value;
    json_object_foreach ((json_t *)object, metric, value)
        if (json_is_number(value))
            recorded_test_add_figure(test,
                                     (struct recorded_figure){.metric = metric,
                                                              .value = json_number_value(value),
                                                              .whole = json_is_integer(value)});
}

static void write_figures(const void *record, json_t *object)
{
    const GArray *figures = ((const struct recorded_test *)record)->figures;
    for (guint i = 0; i < figures->len; i++) {
        const struct recorded_figure *figure = &g_array_index(figures, struct recorded_figure, i);
        bool whole = figure->whole && ABS(figure->value) < 0x1p63;
        json_object_set_new(object, figure->metric,
                            whole ? json_integer((json_int_t)figure->value)
                                  : json_real(figure->value));
    }
}

static const struct field test_fields[] = {
    {"name", FIELD_TEXT, MEMBER(struct recorded_test, name)},
    {"digest", FIELD_TEXT, MEMBER(struct recorded_test, digest), .required = true},
    {"figures", FIELD_CUSTOM, .read = read_figures, .write = write_figures},
};
static const struct schema test_schema = {FIELDS(struct recorded_test, test_fields)};

static const struct field record_fields[] = {
    {"revision", FIELD_TEXT, MEMBER(struct history_record, revision), .required = true},
    {"date", FIELD_INTEGER, MEMBER(struct history_record, date)},
    {"series", FIELD_TEXT, MEMBER(struct history_record, series)},
    {"toolchain", FIELD_RECORD, MEMBER(struct history_record, toolchain), .optional = true,
     .schema = &tools_schema},
    {"toolchain_id", FIELD_TEXT, MEMBER(struct history_record, toolchain_id), .required = true},
    {"driver", FIELD_TEXT, MEMBER(struct history_record, driver), .required = true},
    {"config", FIELD_TEXT, MEMBER(struct history_record, config), .required = true},
    {"tests", FIELD_MAP, MEMBER(struct history_record, tests), .schema = &test_schema},
};
static const struct schema record_schema = {FIELDS(struct history_record, record_fields),
                                            .format = "vxstall-history", .version = 2};

static char *toolchain_name(const struct tools *toolchain)
{
    json_t *versions = toolchain->of[TOOL_HOST] ? record_write(&tools_schema, toolchain) : NULL;
    g_autoptr(json_t) wrapped = json_pack("[o?]", versions);
    char *digest = json_digest(wrapped);
    digest[8] = '\0';
    return digest;
}

struct history_record *history_record_new(const struct provenance *provenance, const char *driver,
                                          const char *config)
{
    struct history_record *record = record_new(&record_schema, NULL);
    text_replace(&record->driver, g_strdup(driver));
    text_replace(&record->config, g_strdup(config));
    if (!provenance)
        return record;
    text_replace(&record->revision, g_strdup(text_or_empty(provenance->revision)));
    record->date = provenance->date;
    record->series = g_strdup(provenance->series);
    record_copy(&tools_schema, &record->toolchain, &provenance->toolchain);
    text_replace(&record->toolchain_id, toolchain_name(&record->toolchain));
    return record;
}

struct history_record *history_record_load(const char *path, GError **err)
{
    g_autoptr(json_t) json = stored_load(path, record_schema.format, record_schema.version, err);
    if (!json)
        return NULL;
    struct history_record *record = record_new(&record_schema, json);
    /* Version 1 named a toolchain by the layout of its text. */
    if (json_get_int(json, "version") == 1 && *record->toolchain_id)
        text_replace(&record->toolchain_id, toolchain_name(&record->toolchain));
    return record;
}

bool history_record_save(const struct history_record *record, const char *path, GError **err)
{
    return record_save(&record_schema, record, path, err);
}

void history_record_free(struct history_record *record)
{
    for (guint i = 0; i < record->tests->len; i++)
        g_array_unref(((struct recorded_test *)record->tests->pdata[i])->figures);
    record_free(&record_schema, record);
}

char *history_record_stem(const struct history_record *record)
{
    char *stem = g_strdup_printf("%.12s/%s-%.80s-%s", record->revision, record->driver,
                                 record->config, record->toolchain_id);
    g_strcanon(stem, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "=-_/", '_');
    g_strdelimit(strchr(stem, '/') + 1, "/", '_');
    return stem;
}

struct recorded_test *history_record_add_test(struct history_record *record, const char *name,
                                              const char *digest)
{
    struct recorded_test *test = record_find(record->tests, name);
    if (!test) {
        test = record_new(&test_schema, NULL);
        test->name = g_strdup(name);
        g_ptr_array_add(record->tests, test);
    }
    text_replace(&test->digest, g_strdup(digest));
    g_array_set_size(test->figures, 0);
    return test;
}
