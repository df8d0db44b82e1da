#include "grade/intake/ledger.h"

#include "base/record.h"
#include "base/text.h"

#define MAX_NAMES 24
#define MAX_NAME 300    /* bytes */
#define MAX_ENTRIES 100 /* for each status */
#define MAX_NOTES 40

const char *const file_status_names[FILE_STATUS_COUNT] = {"not understood", "used", "set aside"};

static const struct field entry_fields[] = {
    {"fate", FIELD_NAME, MEMBER(struct ledger_entry, status), NAMES(file_status_names)},
    {"refusal", FIELD_INTEGER, MEMBER(struct ledger_entry, refusal), .most = REFUSAL_COUNT - 1},
    {"reason", FIELD_TEXT, MEMBER(struct ledger_entry, reason), .required = true},
    {"names", FIELD_TEXTS, MEMBER(struct ledger_entry, names)},
    {"count", FIELD_INTEGER, MEMBER(struct ledger_entry, count), .most = G_MAXINT32},
};
static const struct schema entry_schema = {FIELDS(struct ledger_entry, entry_fields)};

static const struct field ledger_fields[] = {
    {"entries", FIELD_LIST, MEMBER(struct ledger, entries), .schema = &entry_schema},
    {"notes", FIELD_TEXTS, MEMBER(struct ledger, notes)},
};
static const struct schema ledger_schema = {FIELDS(struct ledger, ledger_fields)};

struct ledger *ledger_new(void)
{
    return record_new(&ledger_schema, NULL);
}

struct ledger *ledger_copy(const struct ledger *ledger)
{
    struct ledger *copy = g_new0(struct ledger, 1);
    record_copy(&ledger_schema, copy, ledger);
    return copy;
}

void ledger_free(struct ledger *ledger)
{
    record_free(&ledger_schema, ledger);
}

/* After MAX_ENTRIES reasons for one status, all further ones share an entry. */
static struct ledger_entry *entry_for(struct ledger *ledger, enum file_status status,
                                      enum refusal refusal, const char *reason)
{
    guint alike = 0;
    for (guint i = 0; i < ledger->entries->len; i++) {
        struct ledger_entry *entry = ledger->entries->pdata[i];
        if (entry->status != status || entry->refusal != refusal)
            continue;
        if (g_str_equal(entry->reason, reason) || alike == MAX_ENTRIES)
            return entry;
        alike++;
    }
    struct ledger_entry *entry = record_new(&entry_schema, NULL);
    entry->status = status;
    entry->refusal = refusal;
    text_replace(&entry->reason, g_strdup(alike == MAX_ENTRIES ? "for further reasons" : reason));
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
    if (entry->count < MAX_NAMES)
        g_ptr_array_add(entry->names, g_strndup(name, MIN(strlen(name), MAX_NAME)));
    entry->count++;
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
        if (refusal && !as_is)
            found = refusal;
    }
    return found;
}

char *ledger_describe(const struct ledger_entry *entry)
{
    g_autofree char *names = text_join(entry->names, ", ");
    if (entry->count <= entry->names->len)
        return g_strdup_printf("%s: %s", names, entry->reason);
    return g_strdup_printf("%s and %u more: %s", names, entry->count - entry->names->len,
                           entry->reason);
}

json_t *ledger_to_json(const struct ledger *ledger)
{
    return record_write(&ledger_schema, ledger);
}

struct ledger *ledger_from_json(const json_t *object)
{
    return record_new(&ledger_schema, object);
}
