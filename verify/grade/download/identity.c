#include "grade/download/identity.h"

#include "base/record.h"
#include "base/text.h"

static const struct field identity_fields[] = {
    {"id", FIELD_TEXT, MEMBER(struct identity, label), .required = true},
    {"keys", FIELD_TEXTS, MEMBER(struct identity, keys)},
    {"anonymous", FIELD_FLAG, MEMBER(struct identity, anonymous)},
    {"name", FIELD_TEXT, MEMBER(struct identity, name)},
    {"canvas_id", FIELD_TEXT, MEMBER(struct identity, canvas_id)},
    {"sis_id", FIELD_TEXT, MEMBER(struct identity, sis_id)},
    {"email", FIELD_TEXT, MEMBER(struct identity, email)},
    {"group", FIELD_TEXT, MEMBER(struct identity, group)},
};
static const struct schema identity_schema = {FIELDS(struct identity, identity_fields)};

static char *printable_label(const char *text)
{
    char *label = g_strstrip(g_strdelimit(text_printable(text), "\n\t", ' '));
    if (!*label)
        text_replace(&label, g_strdup("submission"));
    return label;
}

struct identity *identity_new(const char *label)
{
    struct identity *identity = record_new(&identity_schema, NULL);
    text_replace(&identity->label, printable_label(label));
    return identity;
}

void identity_free(struct identity *identity)
{
    record_free(&identity_schema, identity);
}

/* Escaped, since two names may differ only in bytes that are no UTF-8. */
char *identity_key(const char *kind, const char *value)
{
    g_autofree char *escaped = g_uri_escape_string(value, "/@ ", true);
    return g_strconcat(kind, ":", escaped, NULL);
}

void identity_add_key(struct identity *identity, const char *kind, const char *value)
{
    if (!value || !*value)
        return;
    g_autofree char *key = identity_key(kind, value);
    text_add_once(identity->keys, "%s", key);
}

char *identity_value(const struct identity *identity, const char *kind)
{
    for (guint i = 0; i < identity->keys->len; i++) {
        const char *key = identity->keys->pdata[i];
        if (!text_skip(&key, kind))
            continue;
        if (text_skip(&key, ":"))
            return g_uri_unescape_string(key, NULL);
    }
    return NULL;
}

static void update_text(char **text, const char *newer)
{
    if (newer)
        text_replace(text, g_utf8_make_valid(newer, -1));
}

void identity_update(struct identity *identity, const struct identity *newer)
{
    for (guint i = 0; i < newer->keys->len; i++)
        text_add_once(identity->keys, "%s", (char *)newer->keys->pdata[i]);
    update_text(&identity->name, newer->name);
    update_text(&identity->canvas_id, newer->canvas_id);
    update_text(&identity->sis_id, newer->sis_id);
    update_text(&identity->email, newer->email);
    update_text(&identity->group, newer->group);
    identity->anonymous = (identity->anonymous || newer->anonymous) && !identity->canvas_id;
}

char *identity_to_text(const struct identity *identity)
{
    /* Every member is stored, with null for what is not known, which record_write() leaves out. */
    g_autoptr(json_t) object = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(identity_fields); i++)
        json_object_set_new(object, identity_fields[i].name, json_null());
    json_object_update_new(object, record_write(&identity_schema, identity));
    return json_dumps(object, JSON_COMPACT);
}

struct identity *identity_from_json(const json_t *object)
{
    struct identity *identity = record_new(&identity_schema, object);
    text_replace(&identity->label, printable_label(identity->label));
    return identity;
}

struct identity *identity_from_text(const char *text)
{
    g_autoptr(json_t) object = json_loads(text, 0, NULL);
    return identity_from_json(object);
}
