#include "grade/intake/ledger.h"

#include "base/text.h"

#define MAX_NAMES 24
#define MAX_NAME 300    /* bytes */
#define MAX_ENTRIES 100 /* for each status */
#define MAX_NOTES 40

const char *const file_status_names[FILE_STATUS_COUNT] = {"not understood", "used", "set aside"};

static void entry_free(void *data)
{
    struct ledger_entry *entry = data;
    g_free(entry->reason);
    g_ptr_array_unref(entry->names);
    g_free(entry);
}

struct ledger *ledger_new(void)
{
    struct ledger *ledger = g_new(struct ledger, 1);
    *ledger = (struct ledger){.entries = g_ptr_array_new_with_free_func(entry_free),
                              .notes = g_ptr_array_new_with_free_func(g_free)};
    return ledger;
}

void ledger_free(struct ledger *ledger)
{
    g_ptr_array_unref(ledger->entries);
    g_ptr_array_unref(ledger->notes);
    g_free(ledger);
}

static struct ledger_entry *entry_for(struct ledger *ledger, enum file_status status,
                                      enum refusal refusal, const char *reason)
{
    static const char others[] = "for further reasons";
    guint alike = 0;
    for (guint i = 0; i < ledger->entries->len; i++) {
        struct ledger_entry *entry = ledger->entries->pdata[i];
        if (entry->status != status || entry->refusal != refusal)
            continue;
        if (g_str_equal(entry->reason, reason) || ++alike > MAX_ENTRIES)
            return entry;
    }
    struct ledger_entry *entry = g_new(struct ledger_entry, 1);
    *entry = (struct ledger_entry){.status = status,
                                   .refusal = refusal,
                                   .reason = g_strdup(alike == MAX_ENTRIES ? others : reason),
                                   .names = g_ptr_array_new_with_free_func(g_free),
                                   .count = 0};
    g_ptr_array_add(ledger->entries, entry);
    return entry;
}

G_GNUC_PRINTF(5, 0)
static void add(struct ledger *ledger, enum file_status status, enum refusal refusal,
                const char *name, const char *format, va_list args)
{
    g_autofree char *reason = g_strdup_vprintf(format, args);
    struct ledger_entry *entry = entry_for(ledger, status, refusal, reason);
    if (text_in(entry->names, name))
        return;
    if (entry->count++ < MAX_NAMES)
        g_ptr_array_add(entry->names, g_strndup(name, MIN(strlen(name), MAX_NAME)));
}

void ledger_use(struct ledger *ledger, const char *name, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add(ledger, FILE_USED, REFUSAL_NONE, name, format, args);
    va_end(args);
}

void ledger_set_aside(struct ledger *ledger, const char *name, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add(ledger, FILE_SET_ASIDE, REFUSAL_NONE, name, format, args);
    va_end(args);
}

void ledger_hold(struct ledger *ledger, enum refusal refusal, const char *name, const char *format,
                 ...)
{
    va_list args;
    va_start(args, format);
    add(ledger, FILE_NOT_UNDERSTOOD, refusal, name, format, args);
    va_end(args);
}

void ledger_note(struct ledger *ledger, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *note = g_strdup_vprintf(format, args);
    va_end(args);
    if (ledger->notes->len < MAX_NOTES)
        text_add_once(ledger->notes, "%s", note);
}

enum refusal ledger_refusal(const struct ledger *ledger, bool as_is)
{
    enum refusal found = REFUSAL_NONE;
    for (guint i = 0; i < ledger->entries->len; i++) {
        enum refusal refusal = ((const struct ledger_entry *)ledger->entries->pdata[i])->refusal;
        if (refusal && refusal != REFUSAL_NOT_UNDERSTOOD)
            return refusal;
        found = refusal && !as_is ? refusal : found;
    }
    return found;
}

char *ledger_describe(const struct ledger_entry *entry)
{
    g_autofree char *names = text_join(entry->names, ", ");
    return entry->count > entry->names->len
               ? g_strdup_printf("%s and %u more: %s", names, entry->count - entry->names->len,
                                 entry->reason)
               : g_strdup_printf("%s: %s", names, entry->reason);
}

json_t *ledger_to_json(const struct ledger *ledger)
{
    json_t *entries = json_array();
    for (guint i = 0; i < ledger->entries->len; i++) {
        const struct ledger_entry *entry = ledger->entries->pdata[i];
        json_array_append_new(
            entries, json_pack("{ss si so so si}", "fate", file_status_names[entry->status],
                               "refusal", entry->refusal, "reason", json_text(entry->reason),
                               "names", json_texts(entry->names), "count", entry->count));
    }
    return json_pack("{so so}", "entries", entries, "notes", json_texts(ledger->notes));
}

void ledger_read_json(struct ledger *ledger, const json_t *object)
{
    const json_t *entries = json_object_get(object, "entries");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *given = json_array_get(entries, i);
        enum file_status status = FILE_STATUS_COUNT - 1;
        while (status && !g_str_equal(file_status_names[status], json_get_text(given, "fate")))
            status--;
        struct ledger_entry *entry =
            entry_for(ledger, status,
                      (enum refusal)CLAMP(json_get_int(given, "refusal"), 0, REFUSAL_COUNT - 1),
                      json_get_text(given, "reason"));
        json_get_texts(given, "names", entry->names);
        entry->count = (guint)json_get_int(given, "count");
    }
    json_get_texts(object, "notes", ledger->notes);
}
