#include "vortex/source/types.h"

#include "base/file.h"
#include "base/text.h"
#include "patch/anchor.h"

#define FIRST_OWN_CLASS 17

/* The whole-number settings of one section, as name -> value. */
static GHashTable *read_section(const char *types, const char *section)
{
    GHashTable *values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) lines = text_lines(types);
    g_autofree char *heading = g_strdup_printf("[%s]", section ? section : "");
    bool inside = false;
    for (guint i = 0; i < lines->len; i++) {
        char *line = g_strstrip(g_strdelimit(lines->pdata[i], "#", '\0'));
        char *equals = strchr(line, '=');
        if (line[0] == '[') {
            inside = !section || g_str_equal(line, heading);
        } else if (inside && equals) {
            char *end;
            int64_t value = g_ascii_strtoll(equals + 1, &end, 0);
            *equals = '\0';
            if (end != equals + 1)
                g_hash_table_insert(values, g_strdup(g_strstrip(line)),
                                    g_memdup2(&value, sizeof value));
        }
    }
    return values;
}

int64_t vortex_lookup(const char *types, const char *section, const char *name)
{
    g_autoptr(GHashTable) values = read_section(types, section);
    const int64_t *value = g_hash_table_lookup(values, name);
    return value ? *value : -1;
}

bool vortex_has_counters(const struct assignment *assignment, const char *types)
{
    return types && vortex_lookup(types, NULL, assignment->counters[UNIT_FPU].name) >= 0;
}

bool vortex_reads_freed_owner(const char *source)
{
    g_autofree char *scoreboard = file_read_in(source, "sim/simx/scoreboard.cpp");
    g_autofree char *header = file_read_in(source, "sim/simx/scoreboard.h");
    bool releases_late = scoreboard && anchor_find_token(scoreboard, "pending_releases_");
    bool records_writers = header && anchor_find_token(header, "note_writer");
    return releases_late && !records_writers;
}

int vortex_free_class(const char *types)
{
    g_autoptr(GHashTable) values = read_section(types, NULL);
    bool taken[UINT8_MAX + 1] = {0};
    GHashTableIter iter;
    void *name;
    void *value;
    g_hash_table_iter_init(&iter, values);
    while (g_hash_table_iter_next(&iter, &name, &value))
        if (g_str_has_prefix(name, "VX_DCR_MPM_CLASS_"))
            taken[*(int64_t *)value & UINT8_MAX] = true;
    int number = FIRST_OWN_CLASS;
    while (number < UINT8_MAX && taken[number])
        number++;
    return number;
}

char *vortex_slot_owner(const char *types, const char *section, int64_t address)
{
    g_autoptr(GHashTable) values = read_section(types, section);
    GHashTableIter iter;
    void *name;
    void *value;
    g_hash_table_iter_init(&iter, values);
    while (g_hash_table_iter_next(&iter, &name, &value))
        if (*(int64_t *)value == address)
            return g_strdup(name);
    return NULL;
}
