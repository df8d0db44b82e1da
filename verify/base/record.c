#include "base/record.h"

#include "base/text.h"

#define MEMBER_OF(type, record, field) G_STRUCT_MEMBER(type, record, (field)->offset)

static void read_fields(const struct schema *schema, void *record, const json_t *json);
static void write_fields(const struct schema *schema, const void *record, json_t *object);

static int64_t get_integer(const struct field *field, const void *record)
{
    if (field->size == sizeof(int64_t))
        return MEMBER_OF(const int64_t, record, field);
    if (field->most > G_MAXINT32)
        return MEMBER_OF(const uint32_t, record, field);
    return MEMBER_OF(const int32_t, record, field);
}

static void set_integer(const struct field *field, void *record, int64_t value)
{
    if (field->most > 0)
        value = CLAMP(value, 0, field->most);
    if (field->size == sizeof(int64_t))
        MEMBER_OF(int64_t, record, field) = value;
    else
        MEMBER_OF(uint32_t, record, field) = (uint32_t)value;
}

static GPtrArray *read_texts(const json_t *value)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_array_size(value); i++) {
        const char *text = json_string_value(json_array_get(value, i));
        if (text)
            g_ptr_array_add(texts, g_strdup(text));
    }
    return texts;
}

static GHashTable *read_table(const json_t *value)
{
    GHashTable *table = text_table_new();
    const char *key;
    json_t *text;
    json_object_foreach ((json_t *)value, key, text)
        if (json_is_string(text))
            g_hash_table_insert(table, g_strdup(key), g_strdup(json_string_value(text)));
    return table;
}

static GPtrArray *read_list(const struct schema *schema, const json_t *value)
{
    GPtrArray *list = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(value); i++)
        g_ptr_array_add(list, record_new(schema, json_array_get(value, i)));
    return list;
}

static GPtrArray *read_map(const struct schema *schema, const json_t *value)
{
    GPtrArray *map = g_ptr_array_new();
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)value, key, member) {
        void *element = record_new(schema, member);
        text_replace(&MEMBER_OF(char *, element, &schema->fields[0]), g_strdup(key));
        g_ptr_array_add(map, element);
    }
    return map;
}

/* object holds the record, and value is the field's own part of that. */
static void read_field(const struct field *field, void *record, const json_t *object,
                       const json_t *value)
{
    void *member = G_STRUCT_MEMBER_P(record, field->offset);
    const char *text = json_string_value(value);
    switch (field->type) {
    case FIELD_TEXT:
        *(char **)member = g_strdup(text || !field->required ? text : "");
        break;
    case FIELD_FLAG:
        *(bool *)member = json_is_true(value);
        break;
    case FIELD_INTEGER:
        set_integer(field, record, json_integer_value(value));
        break;
    case FIELD_NUMBER:
        *(double *)member = json_number_value(value);
        break;
    case FIELD_NAME:
        set_integer(field, record,
                    text_index(field->names, (int)field->most + 1, text ? text : ""));
        break;
    case FIELD_TEXTS:
        *(GPtrArray **)member = read_texts(value);
        break;
    case FIELD_TABLE:
        *(GHashTable **)member = read_table(value);
        break;
    case FIELD_RECORD:
        read_fields(field->schema, member, value);
        break;
    case FIELD_INLINE:
        read_fields(field->schema, member, object);
        break;
    case FIELD_LIST:
        *(GPtrArray **)member = read_list(field->schema, value);
        break;
    case FIELD_MAP:
        *(GPtrArray **)member = read_map(field->schema, value);
        break;
    case FIELD_CUSTOM:
        if (field->read)
            field->read(record, object);
        break;
    }
}

static void read_fields(const struct schema *schema, void *record, const json_t *json)
{
    for (size_t i = 0; i < schema->count; i++) {
        const struct field *field = &schema->fields[i];
        const json_t *value =
            schema->as_array ? json_array_get(json, i) : json_object_get(json, field->name);
        read_field(field, record, json, value);
    }
}

void record_read(const struct schema *schema, void *record, const json_t *json)
{
    read_fields(schema, record, json);
}

static json_t *write_table(GHashTable *table)
{
    json_t *object = json_object();
    g_autoptr(GPtrArray) keys = text_table_keys(table);
    for (guint i = 0; i < keys->len; i++)
        json_object_set_new(object, keys->pdata[i],
                            json_text(g_hash_table_lookup(table, keys->pdata[i])));
    return object;
}

static json_t *write_list(const struct schema *schema, const GPtrArray *list)
{
    json_t *array = json_array();
    for (guint i = 0; list && i < list->len; i++)
        json_array_append_new(array, record_write(schema, list->pdata[i]));
    return array;
}

static json_t *write_map(const struct schema *schema, const GPtrArray *map)
{
    const struct field *key = &schema->fields[0];
    json_t *object = json_object();
    for (guint i = 0; map && i < map->len; i++) {
        json_t *element = record_write(schema, map->pdata[i]);
        json_object_del(element, key->name);
        json_object_set_new(object, MEMBER_OF(const char *, map->pdata[i], key), element);
    }
    return object;
}

/* NULL for a field that has no one value of its own. */
static json_t *write_value(const struct field *field, const void *record)
{
    const void *member = G_STRUCT_MEMBER_P(record, field->offset);
    switch (field->type) {
    case FIELD_TEXT:
        return json_text(*(char *const *)member);
    case FIELD_FLAG:
        return json_boolean(*(const bool *)member);
    case FIELD_INTEGER:
        return json_integer(get_integer(field, record));
    case FIELD_NUMBER:
        return json_real(*(const double *)member);
    case FIELD_NAME:
        return json_string(field->names[get_integer(field, record)]);
    case FIELD_TEXTS:
        return *(GPtrArray *const *)member ? json_texts(*(GPtrArray *const *)member) : json_array();
    case FIELD_TABLE:
        return write_table(*(GHashTable *const *)member);
    case FIELD_RECORD:
        return record_write(field->schema, member);
    case FIELD_LIST:
        return write_list(field->schema, *(GPtrArray *const *)member);
    case FIELD_MAP:
        return write_map(field->schema, *(GPtrArray *const *)member);
    default:
        return NULL;
    }
}

static bool is_left_out(const struct field *field, const void *record, const json_t *value)
{
    if (json_is_null(value))
        return true;
    if (!field->optional)
        return false;
    if (field->type == FIELD_NAME)
        return get_integer(field, record) == 0;
    return !json_is_true(value) && json_number_value(value) == 0 && !json_string_length(value) &&
           !json_array_size(value) && !json_object_size(value);
}

static void write_field(const struct field *field, const void *record, json_t *object)
{
    if (field->type == FIELD_CUSTOM) {
        field->write(record, object);
    } else if (field->type == FIELD_INLINE) {
        write_fields(field->schema, G_STRUCT_MEMBER_P(record, field->offset), object);
    } else {
        g_autoptr(json_t) value = write_value(field, record);
        if (!is_left_out(field, record, value))
            json_object_set(object, field->name, value);
    }
}

static void write_fields(const struct schema *schema, const void *record, json_t *object)
{
    for (size_t i = 0; i < schema->count; i++)
        write_field(&schema->fields[i], record, object);
}

json_t *record_write(const struct schema *schema, const void *record)
{
    if (schema->as_array) {
        json_t *array = json_array();
        for (size_t i = 0; i < schema->count; i++)
            json_array_append_new(array, write_value(&schema->fields[i], record));
        return array;
    }
    json_t *object = schema->format ? stored_new(schema->format, schema->version) : json_object();
    write_fields(schema, record, object);
    return object;
}

static void clear_list(const struct schema *schema, GPtrArray **list)
{
    for (guint i = 0; *list && i < (*list)->len; i++)
        record_free(schema, (*list)->pdata[i]);
    g_clear_pointer(list, g_ptr_array_unref);
}

void record_clear(const struct schema *schema, void *record)
{
    for (size_t i = 0; i < schema->count; i++) {
        const struct field *field = &schema->fields[i];
        void *member = G_STRUCT_MEMBER_P(record, field->offset);
        if (field->type == FIELD_TEXT)
            g_clear_pointer((char **)member, g_free);
        else if (field->type == FIELD_TEXTS)
            g_clear_pointer((GPtrArray **)member, g_ptr_array_unref);
        else if (field->type == FIELD_TABLE)
            g_clear_pointer((GHashTable **)member, g_hash_table_unref);
        else if (field->type == FIELD_RECORD || field->type == FIELD_INLINE)
            record_clear(field->schema, member);
        else if (field->type == FIELD_LIST || field->type == FIELD_MAP)
            clear_list(field->schema, member);
    }
}

void *record_new(const struct schema *schema, const json_t *json)
{
    void *record = g_malloc0(schema->size);
    record_read(schema, record, json);
    return record;
}

void record_free(const struct schema *schema, void *record)
{
    if (record)
        record_clear(schema, record);
    g_free(record);
}

static GPtrArray *copy_texts(const GPtrArray *texts)
{
    GPtrArray *copy = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; texts && i < texts->len; i++)
        g_ptr_array_add(copy, g_strdup(texts->pdata[i]));
    return copy;
}

static GPtrArray *copy_list(const struct schema *schema, const GPtrArray *list)
{
    GPtrArray *copy = g_ptr_array_new();
    for (guint i = 0; list && i < list->len; i++) {
        g_ptr_array_add(copy, g_malloc0(schema->size));
        record_copy(schema, copy->pdata[i], list->pdata[i]);
    }
    return copy;
}

/* Texts are copied as bytes, since JSON would change those that are not UTF-8. */
void record_copy(const struct schema *schema, void *to, const void *from)
{
    for (size_t i = 0; i < schema->count; i++) {
        const struct field *field = &schema->fields[i];
        void *target = G_STRUCT_MEMBER_P(to, field->offset);
        const void *source = G_STRUCT_MEMBER_P(from, field->offset);
        if (field->type == FIELD_TEXT) {
            *(char **)target = g_strdup(*(char *const *)source);
        } else if (field->type == FIELD_TEXTS) {
            *(GPtrArray **)target = copy_texts(*(GPtrArray *const *)source);
        } else if (field->type == FIELD_RECORD || field->type == FIELD_INLINE) {
            record_copy(field->schema, target, source);
        } else if (field->type == FIELD_LIST || field->type == FIELD_MAP) {
            *(GPtrArray **)target = copy_list(field->schema, *(GPtrArray *const *)source);
        } else {
            g_autoptr(json_t) object = json_object();
            write_field(field, from, object);
            read_field(field, to, object, json_object_get(object, field->name));
        }
    }
}

bool record_load(const struct schema *schema, void *record, const char *path, GError **err)
{
    g_autoptr(json_t) json = stored_load(path, schema->format, schema->version, err);
    record_read(schema, record, json);
    return json != NULL;
}

bool record_save(const struct schema *schema, const void *record, const char *path, GError **err)
{
    g_autoptr(json_t) json = record_write(schema, record);
    return stored_save(path, json, err);
}

void *record_find(const GPtrArray *map, const char *key)
{
    for (guint i = 0; i < map->len; i++)
        if (g_str_equal(*(char **)map->pdata[i], key))
            return map->pdata[i];
    return NULL;
}

static struct difference field_difference(const struct field *field, const void *stored,
                                          const void *wanted)
{
    if (field->type == FIELD_INLINE)
        return record_difference(field->schema, G_STRUCT_MEMBER_P(stored, field->offset),
                                 G_STRUCT_MEMBER_P(wanted, field->offset));
    g_autoptr(json_t) had = json_object();
    g_autoptr(json_t) has = json_object();
    write_field(field, stored, had);
    write_field(field, wanted, has);
    if (!json_object_size(has) || json_equal(had, has))
        return (struct difference){0};
    return (struct difference){.field = field->name, .absent = !json_object_size(had)};
}

struct difference record_difference(const struct schema *schema, const void *stored,
                                    const void *wanted)
{
    struct difference first = {0};
    for (size_t i = 0; i < schema->count; i++) {
        if (schema->fields[i].incidental)
            continue;
        struct difference found = field_difference(&schema->fields[i], stored, wanted);
        if (found.absent)
            return found;
        if (!first.field)
            first = found;
    }
    return first;
}
