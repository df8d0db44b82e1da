#include "grade/download/gradescope.h"

#include "base/json.h"
#include "base/text.h"

#include <yaml.h>

/* How deep the reader is in the file, named by what is found there. */
enum {
    DEPTH_SUBMISSION = 1,  /* the key is "submission_" and a number */
    DEPTH_PROPERTY,        /* of a submission, such as its submitters or its time */
    DEPTH_WITHIN_PROPERTY, /* a submitter, or a part of a time */
    DEPTH_SUBMITTER_FIELD,
    MAX_DEPTH
};

/* The file also holds earlier submissions and the autograder's output, so it is read as events. */
struct reader {
    GHashTable *submissions;
    GHashTable *times;
    int depth;
    char *keys[MAX_DEPTH]; /* of the open mappings; NULL where a key comes next */
    bool is_mapping[MAX_DEPTH];
    char *name;
    char *sid;
    char *email;
};

static bool in_submitter(const struct reader *reader)
{
    return reader->depth == DEPTH_SUBMITTER_FIELD && reader->keys[DEPTH_SUBMISSION] &&
           !g_strcmp0(reader->keys[DEPTH_PROPERTY], ":submitters");
}

static void add_submitter(struct reader *reader)
{
    const char *number = reader->keys[DEPTH_SUBMISSION];
    text_skip(&number, "submission_");
    g_autofree char *label = g_strconcat(reader->name ? reader->name : "submission", "_",
                                         reader->sid ? reader->sid : number, NULL);
    struct identity *identity = identity_new(label);
    identity->name = g_steal_pointer(&reader->name);
    identity->sis_id = g_steal_pointer(&reader->sid);
    identity->email = g_steal_pointer(&reader->email);
    identity->group = g_strdup(number);
    if (!g_hash_table_contains(reader->submissions, number))
        g_hash_table_insert(reader->submissions, g_strdup(number),
                            g_ptr_array_new_with_free_func((GDestroyNotify)identity_free));
    g_ptr_array_add(g_hash_table_lookup(reader->submissions, number), identity);
}

static void end_value(struct reader *reader)
{
    if (reader->depth >= 0 && reader->depth < MAX_DEPTH)
        g_clear_pointer(&reader->keys[reader->depth], g_free);
}

/* Ruby writes a time as a scalar, or as an object with its zone. */
static bool is_at_time(const struct reader *reader)
{
    if (reader->depth < DEPTH_PROPERTY ||
        g_strcmp0(reader->keys[DEPTH_PROPERTY], ":created_at") != 0)
        return false;
    return reader->depth == DEPTH_PROPERTY ||
           !g_strcmp0(reader->keys[DEPTH_WITHIN_PROPERTY], "utc");
}

static void read_time(struct reader *reader, const char *value)
{
    const char *number = text_or_empty(reader->keys[DEPTH_SUBMISSION]);
    if (text_skip(&number, "submission_"))
        g_hash_table_insert(reader->times, g_strdup(number), g_strdup(value));
}

static void read_submitter_field(struct reader *reader, const char *value)
{
    const char *key = reader->keys[DEPTH_SUBMITTER_FIELD];
    if (!g_strcmp0(key, ":name"))
        text_replace(&reader->name, g_strdup(value));
    else if (!g_strcmp0(key, ":sid"))
        text_replace(&reader->sid, g_strdup(value));
    else if (!g_strcmp0(key, ":email"))
        text_replace(&reader->email, g_strdup(value));
}

static void read_scalar(struct reader *reader, const char *value)
{
    int depth = reader->depth;
    bool is_key = depth < MAX_DEPTH && reader->is_mapping[depth] && !reader->keys[depth];
    if (is_key) {
        reader->keys[depth] = g_strdup(value);
        return;
    }
    if (is_at_time(reader))
        read_time(reader, value);
    if (in_submitter(reader) && *value)
        read_submitter_field(reader, value);
    end_value(reader);
}

static void read_event(struct reader *reader, const yaml_event_t *event)
{
    if (event->type == YAML_MAPPING_START_EVENT || event->type == YAML_SEQUENCE_START_EVENT) {
        reader->depth++;
        if (reader->depth < MAX_DEPTH)
            reader->is_mapping[reader->depth] = event->type == YAML_MAPPING_START_EVENT;
    } else if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT) {
        if (in_submitter(reader))
            add_submitter(reader);
        reader->depth--;
        end_value(reader);
    } else if (event->type == YAML_SCALAR_EVENT) {
        read_scalar(reader, (const char *)event->data.scalar.value);
    } else if (event->type == YAML_ALIAS_EVENT) {
        end_value(reader);
    }
}

static bool read_events(struct reader *reader, yaml_parser_t *parser, GError **err)
{
    for (;;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event))
            return REFUSE(err, "submission_metadata.yml:%zu: %s", parser->problem_mark.line + 1,
                          parser->problem);
        bool ended = event.type == YAML_STREAM_END_EVENT;
        read_event(reader, &event);
        yaml_event_delete(&event);
        if (ended)
            return true;
    }
}

/* Students type their own ids, so one that several addresses share identifies nobody. */
static void add_keys(GHashTable *submissions)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_autoptr(GList) lists = g_hash_table_get_values(submissions);
    for (const GList *list = lists; list; list = list->next)
        g_ptr_array_extend(all, list->data, NULL, NULL);
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < all->len; i++) {
        struct identity *identity = all->pdata[i];
        if (!identity->sis_id)
            continue;
        bool shared = g_hash_table_contains(owners, identity->sis_id);
        g_hash_table_insert(owners, identity->sis_id, shared ? NULL : identity);
    }
    for (guint i = 0; i < all->len; i++) {
        struct identity *identity = all->pdata[i];
        g_autofree char *email = identity->email ? g_ascii_strdown(identity->email, -1) : NULL;
        identity_add_key(identity, "email", email);
        if (identity->sis_id && g_hash_table_lookup(owners, identity->sis_id))
            identity_add_key(identity, "sis", identity->sis_id);
        g_autofree char *last_resort = g_strconcat(identity->group, " ", identity->label, NULL);
        if (!identity->keys->len)
            identity_add_key(identity, "gradescope", last_resort);
    }
}

GHashTable *gradescope_read_submitters(const char *path, GHashTable *times, GError **err)
{
    FILE *file = fopen(path, "rbe");
    if (!file) {
        (void)FAIL_ERRNO(err, path);
        return NULL;
    }
    g_autoptr(GHashTable) submissions =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    struct reader reader = {.submissions = submissions, .times = times};
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_file(&parser, file);
    bool ended = read_events(&reader, &parser, err);
    yaml_parser_delete(&parser);
    (void)fclose(file);
    for (int depth = 0; depth < MAX_DEPTH; depth++)
        g_free(reader.keys[depth]);
    g_free(reader.name);
    g_free(reader.sid);
    g_free(reader.email);
    if (!ended)
        return NULL;
    add_keys(submissions);
    return g_steal_pointer(&submissions);
}

/*
 * The file quotes the output of earlier submissions, and with it whatever a student's program
 * printed. jansson refuses a zero and half of a surrogate pair, and neither is in what we need.
 */
static json_t *load_metadata(const char *path, GError **err)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, err))
        return NULL;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *plain =
        text_substitute("(?i)\\\\\\\\(*SKIP)(*FAIL)|\\\\u(0000|d[89a-f][0-9a-f]{2})", " ", valid);
    json_error_t problem;
    json_t *root = json_loads(plain, JSON_DECODE_INT_AS_REAL, &problem);
    if (!root)
        error_set(err, ERROR_OTHER, "%s: %s", path, problem.text);
    return root;
}

static const char *due_date_of(const json_t *owner)
{
    return json_get_text(json_object_get(owner, "assignment"), "due_date");
}

/* Whether text is a date, and is after the other, which may be NULL. */
static bool is_later_date(const char *text, const char *other)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(text, NULL);
    if (!date)
        return false;
    if (!other)
        return true;
    g_autoptr(GDateTime) other_date = g_date_time_new_from_iso8601(other, NULL);
    return g_date_time_compare(date, other_date) > 0;
}

/* A user's own due date has their extension. Of a group's, the latest counts. */
bool gradescope_read_metadata(const char *path, char **time, char **due, GError **err)
{
    g_autoptr(json_t) root = load_metadata(path, err);
    if (!root)
        return false;
    const json_t *users = json_object_get(root, "users");
    const char *latest = NULL;
    for (size_t i = 0; i < json_array_size(users); i++) {
        const char *own = due_date_of(json_array_get(users, i));
        if (is_later_date(own, latest))
            latest = own;
    }
    if (!latest && is_later_date(due_date_of(root), NULL))
        latest = due_date_of(root);
    if (latest)
        text_replace(due, g_strdup(latest));
    *time = g_strdup(json_string_value(json_object_get(root, "created_at")));
    return true;
}
