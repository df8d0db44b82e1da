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

static int append_bytes(const char *bytes, size_t size, void *out)
{
    g_string_append_len(out, bytes, (gssize)size);
    return 0;
}

/*
 * Spreads the outer levels over lines, and keeps what lies deeper on one. jansson indents all
 * levels or none, and the names of released history files are digests of this very text.
 */
static void append_value(GString *out, json_t *value, int depth)
{
    bool object = json_is_object(value);
    size_t size = object ? json_object_size(value) : json_array_size(value);
    if (depth == 2 || !size) {
        json_dump_callback(value, append_bytes, out, JSON_ENCODE_ANY | JSON_REAL_PRECISION(10));
        return;
    }
    g_string_append_c(out, object ? '{' : '[');
    void *member = json_object_iter(value);
    for (size_t i = 0; i < size; i++, member = json_object_iter_next(value, member)) {
        g_string_append_printf(out, "%s\n%*s", i ? "," : "", 2 * depth + 2, "");
        if (object) {
            g_autoptr(json_t) key = json_string(json_object_iter_key(member));
            append_value(out, key, 2);
            g_string_append(out, ": ");
        }
        append_value(out, object ? json_object_iter_value(member) : json_array_get(value, i),
                     depth + 1);
    }
    g_string_append_printf(out, "\n%*s%c", 2 * depth, "", object ? '}' : ']');
}

char *stored_text(json_t *object)
{
    GString *out = g_string_new("");
    append_value(out, object, 0);
    return g_string_free(g_string_append_c(out, '\n'), false);
}

bool stored_save(const char *path, json_t *object, GError **err)
{
    g_autofree char *text = stored_text(object);
    return file_write(path, text, err);
}

json_t *json_text(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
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
    return value <= INT64_MAX ? json_integer((json_int_t)value) : json_sprintf("%" PRIu64, value);
}

const char *json_get_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

int64_t json_get_int(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}
