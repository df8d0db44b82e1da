#include "base/json.h"

#include "base/file.h"
#include "base/input.h"
#include "base/text.h"

json_t *stored_new(const char *format, int version)
{
    return json_pack("{ss si}", "format", format, "version", version);
}

json_t *stored_load(const char *path, const char *format, int version, GError **err)
{
    g_autofree char *text = input_read_all(path, err);
    if (!text)
        return NULL;
    json_error_t problem;
    g_autoptr(json_t) object = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
    int64_t found = json_get_int(object, "version");
    if (!object)
        error_set(err, ERROR_REFUSED, "%s:%d: %s", path, problem.line, problem.text);
    else if (!g_str_equal(json_get_text(object, "format"), format) || found < 1)
        error_set(err, ERROR_REFUSED, "%s: not a %s file", path, format);
    else if (found > version)
        error_set(err, ERROR_REFUSED, "%s: version %" PRId64 " needs a newer vxstall", path, found);
    else
        return g_steal_pointer(&object);
    return NULL;
}

char *stored_text(const json_t *object)
{
    g_autofree char *text = json_dumps(object, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    return g_strconcat(text, "\n", NULL);
}

bool stored_save(const char *path, json_t *object, GError **err)
{
    g_autofree char *text = stored_text(object);
    return file_write(path, text, err);
}

bool stored_save_compact(const char *path, const json_t *object, GError **err)
{
    g_autofree char *text = json_dumps(object, JSON_COMPACT);
    return file_write(path, text, err);
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *json_texts(const GPtrArray *texts)
{
    json_t *list = json_array();
    for (guint i = 0; i < texts->len; i++)
        json_array_append_new(list, json_text(texts->pdata[i]));
    return list;
}

void json_get_texts(const json_t *object, const char *key, GPtrArray *texts)
{
    const json_t *list = json_object_get(object, key);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_is_string(json_array_get(list, i)))
            g_ptr_array_add(texts, g_strdup(json_string_value(json_array_get(list, i))));
}

json_t *json_count(uint64_t value)
{
    if (value > INT64_MAX)
        return json_sprintf("%" PRIu64, value);
    return json_integer((json_int_t)value);
}

const char *json_get_text(const json_t *object, const char *key)
{
    return text_or_empty(json_string_value(json_object_get(object, key)));
}

int64_t json_get_int(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

char *json_digest(const json_t *value)
{
    g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    return text_digest(text);
}
