#include "place/vortex.h"

#include "base/file.h"
#include "base/text.h"
#include "place/anchor.h"
#include "place/names.h"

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

static bool check_version(struct tree *tree, GError **err)
{
    if (!tree_get(tree, VORTEX_TYPES)) {
        if (tree_get(tree, "hw/rtl/VX_types.vh") || tree_get(tree, "hw/rtl/Vortex.sv"))
            return REFUSE(err, VORTEX_TYPES " is missing: this is "
                                            "Vortex 2.x or older, and the series needs v3.0");
        return REFUSE(err, VORTEX_TYPES " is missing: not a Vortex source tree (name the top of "
                                        "the checkout, not its build folder)");
    }
    if (!tree_get(tree, VORTEX_PRINTER))
        return REFUSE(err, VORTEX_PRINTER
                      " is missing: this looks like a stale v3.0 tag. Upstream moved the tag and a "
                      "plain fetch keeps the old one; run 'git fetch --tags --force', 'git "
                      "checkout v3.0' and 'git submodule update --init --recursive'");
    return true;
}

bool vortex_has_counters(const char *types)
{
    return types && vortex_lookup(types, NULL, handout_counters[0].name) >= 0;
}

bool vortex_reads_freed_owner(const char *source)
{
    g_autofree char *scoreboard = file_read_in(source, "sim/simx/scoreboard.cpp");
    g_autofree char *header = file_read_in(source, "sim/simx/scoreboard.h");
    return scoreboard && anchor_find_token(scoreboard, "pending_releases_") &&
           !(header && anchor_find_token(header, "note_writer"));
}

int vortex_free_class(const char *types)
{
    g_autoptr(GHashTable) values = read_section(types, NULL);
    bool taken[UINT8_MAX + 1] = {0};
    GHashTableIter iter;
    void *name;
    void *value;
    for (g_hash_table_iter_init(&iter, values); g_hash_table_iter_next(&iter, &name, &value);)
        if (g_str_has_prefix(name, "VX_DCR_MPM_CLASS_"))
            taken[*(int64_t *)value & UINT8_MAX] = true;
    int number = FIRST_OWN_CLASS;
    while (number < UINT8_MAX && taken[number])
        number++;
    return number;
}

char *vortex_slot_owner(const char *types, int64_t address)
{
    g_autoptr(GHashTable) values = read_section(types, "csr_mpm_core");
    GHashTableIter iter;
    void *name;
    void *value;
    for (g_hash_table_iter_init(&iter, values); g_hash_table_iter_next(&iter, &name, &value);)
        if (*(int64_t *)value == address)
            return g_strdup(name);
    return NULL;
}

static bool check_slots(const char *types, GError **err)
{
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(handout_counters); i++) {
        int64_t address = handout_counters[i / 2].address + (i % 2 ? CSR_HIGH_HALF : 0);
        g_autofree char *owner = vortex_slot_owner(types, address);
        if (owner)
            return REFUSE(err, VORTEX_TYPES ": CORE slot 0x%" PRIX64 " is already taken by %s",
                          (uint64_t)address, owner);
    }
    return true;
}

bool vortex_check_tree(struct tree *tree, const GPtrArray *patches, GError **err)
{
    return check_version(tree, err) && names_check_unused(patches, tree, err) &&
           check_slots(tree_get(tree, VORTEX_TYPES), err);
}
