#include "grade/roster/systems.h"

struct roster *roster_parse(const char *path, const char *text, const char *title, GError **err)
{
    static roster_reader *const readers[] = {canvas_read_roster, brightspace_read_roster,
                                             blackboard_read_roster, moodle_read_roster,
                                             plain_read_roster};
    for (size_t i = 0; i < G_N_ELEMENTS(readers) && !*err; i++) {
        g_autoptr(roster_t) roster = roster_new(g_strdup(text));
        if (readers[i](roster, path, title, err)) {
            roster_index(roster);
            return g_steal_pointer(&roster);
        }
    }
    return NULL;
}
