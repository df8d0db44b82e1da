#include "grade/download/identity.h"

#include "base/text.h"

#define FIELD(name)                            \
    {                                          \
#name, offsetof(struct identity, name) \
    }

static const struct {
    const char *name;
    size_t offset;
} fields[] = {FIELD(name), FIELD(canvas_id), FIELD(sis_id), FIELD(email), FIELD(group)};

static char **field(const struct identity *identity, size_t index)
{
    return &G_STRUCT_MEMBER(char *, (void *)identity, fields[index].offset);
}

struct identity *identity_new(const char *label)
{
    struct identity *identity = g_new0(struct identity, 1);
    identity->keys = g_ptr_array_new_with_free_func(g_free);
    identity->label = g_strstrip(g_strdelimit(text_printable(label), "\n\t", ' '));
    if (!*identity->label)
        text_replace(&identity->label, g_strdup("submission"));
    return identity;
}

void identity_free(struct identity *identity)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        g_free(*field(identity, i));
    g_ptr_array_unref(identity->keys);
    g_free(identity->label);
    g_free(identity);
}

/* Escaped, since two names may differ only in bytes that are no UTF-8. */
char *identity_key(const char *kind, const char *value)
{
    g_autofree char *escaped = g_uri_escape_string(value, "/@ ", true);
    return g_strconcat(kind, ":", escaped, NULL);
}

void identity_add_key(struct identity *identity, const char *kind, const char *value)
{
    g_autofree char *key = value && *value ? identity_key(kind, value) : NULL;
    if (key)
        text_add_once(identity->keys, "%s", key);
}

char *identity_value(const struct identity *identity, const char *kind)
{
    for (guint i = 0; i < identity->keys->len; i++) {
        const char *key = identity->keys->pdata[i];
        if (text_skip(&key, kind) && *key == ':')
            return g_uri_unescape_string(key + 1, NULL);
    }
    return NULL;
}

void identity_update(struct identity *identity, const struct identity *newer)
{
    for (guint i = 0; i < newer->keys->len; i++)
        text_add_once(identity->keys, "%s", (char *)newer->keys->pdata[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (*field(newer, i))
            text_replace(field(identity, i), g_utf8_make_valid(*field(newer, i), -1));
    identity->anonymous = (identity->anonymous || newer->anonymous) && !identity->canvas_id;
}

json_t *identity_to_json(const struct identity *identity)
{
    json_t *object = json_pack("{so so sb}", "id", json_text(identity->label), "keys",
                               json_texts(identity->keys), "anonymous", identity->anonymous);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        json_object_set_new(object, fields[i].name, json_text(*field(identity, i)));
    return object;
}

struct identity *identity_from_json(const json_t *object)
{
    struct identity *identity = identity_new(json_get_text(object, "id"));
    json_get_texts(object, "keys", identity->keys);
    identity->anonymous = json_is_true(json_object_get(object, "anonymous"));
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        *field(identity, i) = g_strdup(json_string_value(json_object_get(object, fields[i].name)));
    return identity;
}
