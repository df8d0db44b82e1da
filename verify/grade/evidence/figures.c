#include "grade/evidence/figures.h"

#include "base/text.h"

#define FIRST_SLOT 0xB03
#define CORE_CLASS 1
#define IDLE_SLOT 0xB03

/* The feature's own counters have other tests. The RTL counts as idle the time that reading takes.
 */
static bool is_exempt(const struct assignment *assignment, int address, enum part part)
{
    for (enum counter counter = COUNTER_STALLS; counter <= COUNTER_SFU; counter++)
        if (address == counter_address(assignment, counter))
            return true;
    return part == PART_B && address == IDLE_SLOT;
}

static const char *line_at(const struct printout *printout, guint index)
{
    return printout && index < printout->lines->len ? printout->lines->pdata[index] : "";
}

/* Moves past a separator and a number. */
static uint64_t next_number(const char **cursor)
{
    uint64_t value;
    *cursor += strspn(*cursor, " ,");
    return text_number(cursor, &value) ? value : UINT64_MAX;
}

char *figures_compare_counters(const struct assignment *assignment, const struct printout *own,
                               const struct printout *reference, const struct printout *unpatched,
                               enum part part)
{
    for (guint i = 0; i < reference->lines->len; i++) {
        const char *at[] = {line_at(own, i), line_at(reference, i), line_at(unpatched, i)};
        uint64_t place[2] = {0}; /* the core and the class */
        for (int column = 0; *at[1]; column++) {
            uint64_t got = next_number(&at[0]);
            uint64_t wanted = next_number(&at[1]);
            bool steady = next_number(&at[2]) == wanted;
            int address = FIRST_SLOT + column - 2;
            if (wanted == UINT64_MAX)
                break;
            /* Other classes have free slots, which a solution may use. */
            if (column < 2)
                place[column] = wanted;
            else if (got != wanted && steady &&
                     (place[1] == CORE_CLASS ? !is_exempt(assignment, address, part) : wanted != 0))
                return g_strdup_printf("core %" PRIu64 " reads %" PRIu64
                                       " at 0x%X of class %" PRIu64 "; expected %" PRIu64
                                       ", as without the change",
                                       place[0], got, (unsigned)address, place[1], wanted);
        }
    }
    return NULL;
}

/* An app's idle= on the RTL depends on how many counters the runtime reads. */
static const char *steady_part(const struct printout *printout, const char *line)
{
    const char *idle = app_is_of_handout(printout->name) ? strstr(line, " idle=") : NULL;
    return idle ? idle + strcspn(idle, ",") : line;
}

char *figures_compare_lines(const struct assignment *assignment, const struct printout *own,
                            const struct printout *reference)
{
    guint next = 0;
    for (guint i = 0; i < reference->lines->len; i++) {
        const char *line = line_at(reference, i);
        if (strstr(line, assignment->line.texts[0]))
            continue;
        while (next < own->lines->len &&
               !g_str_has_suffix(line_at(own, next), steady_part(reference, line)))
            next++;
        if (next++ >= own->lines->len)
            return g_strdup_printf("the report lacks '%s', which it has without the change", line);
    }
    return NULL;
}
