#include "vortex/run/record.h"

static const struct field entry_fields[] = {
    {"name", FIELD_TEXT, MEMBER(struct log_entry, name)},
    {"exit", FIELD_INTEGER, MEMBER(struct log_entry, exit)},
    {"app", FIELD_TEXT, MEMBER(struct log_entry, app)},
    {"app_sources", FIELD_TEXT, MEMBER(struct log_entry, app_sources)},
    {"includes", FIELD_TEXTS, MEMBER(struct log_entry, includes), .optional = true},
};
const struct schema log_entry_schema = {FIELDS(struct log_entry, entry_fields)};

static const struct field record_fields[] = {
    {"provenance", FIELD_INLINE, MEMBER(struct run_record, provenance),
     .schema = &provenance_schema},
    {"maker", FIELD_TEXT, MEMBER(struct run_record, maker)},
    {"configs", FIELD_TEXT, MEMBER(struct run_record, configs)},
    {"args", FIELD_TEXT, MEMBER(struct run_record, args)},
    {"label", FIELD_TEXT, MEMBER(struct run_record, label)},
    {"window", FIELD_TEXT, MEMBER(struct run_record, window)},
    {"logs", FIELD_MAP, MEMBER(struct run_record, logs), .incidental = true,
     .schema = &log_entry_schema},
};
const struct schema run_record_schema = {FIELDS(struct run_record, record_fields),
                                         .format = "vxstall-run", .version = 1};

bool run_record_load(struct run_record *record, const char *folder, GError **err)
{
    g_autofree char *path = g_build_filename(folder, RUN_RECORD, NULL);
    return record_load(&run_record_schema, record, path, err);
}

bool run_record_save(const struct run_record *record, const char *folder, GError **err)
{
    g_autofree char *path = g_build_filename(folder, RUN_RECORD, NULL);
    return record_save(&run_record_schema, record, path, err);
}

void run_record_clear(struct run_record *record)
{
    record_clear(&run_record_schema, record);
}
