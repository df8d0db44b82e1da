#include "grade/evidence/figures.h"

#include "base/text.h"

#define FIRST_SLOT 0xB03
#define CORE_CLASS 1
#define IDLE_SLOT 0xB03
#define NO_NUMBER UINT64_MAX

/* A line of a dump has the core, the class, and then the counter in each slot. */
enum { COLUMN_CORE, COLUMN_CLASS, COLUMN_FIRST_SLOT };

/* The assignment's own counters have other tests. The RTL counts the time of reading as idle. */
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
    if (!text_number(cursor, &value))
        return NO_NUMBER;
    return value;
}

/* As figures_compare_counters(), for one line of each dump. */
static char *compare_dump_line(const struct assignment *assignment, const char *own,
                               const char *reference, const char *unpatched, enum part part)
{
    uint64_t core = 0;
    uint64_t counter_class = 0;
    for (int column = 0; *reference; column++) {
        uint64_t got = next_number(&own);
        uint64_t wanted = next_number(&reference);
        uint64_t before = next_number(&unpatched);
        if (wanted == NO_NUMBER)
            break;
        if (column == COLUMN_CORE)
            core = wanted;
        if (column == COLUMN_CLASS)
            counter_class = wanted;
        if (column < COLUMN_FIRST_SLOT || got == wanted || before != wanted)
            continue;
        int address = FIRST_SLOT + column - COLUMN_FIRST_SLOT;
        /* Other classes have free slots, which a solution may use. */
        bool may_differ =
            counter_class == CORE_CLASS ? is_exempt(assignment, address, part) : wanted == 0;
        if (!may_differ)
            return g_strdup_printf("core %" PRIu64 " reads %" PRIu64 " at 0x%X of class %" PRIu64
                                   "; expected %" PRIu64 ", as without the change",
                                   core, got, (unsigned)address, counter_class, wanted);
    }
    return NULL;
}

char *figures_compare_counters(const struct assignment *assignment, const struct printout *own,
                               const struct printout *reference, const struct printout *unpatched,
                               enum part part)
{
    for (guint i = 0; i < reference->lines->len; i++) {
        char *difference = compare_dump_line(assignment, line_at(own, i), line_at(reference, i),
                                             line_at(unpatched, i), part);
        if (difference)
            return difference;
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
        if (next == own->lines->len)
            return g_strdup_printf("the report lacks '%s', which it has without the change", line);
        next++;
    }
    return NULL;
}

char *figures_compare_reports(const struct assignment *assignment, const struct printout *own,
                              const struct printout *model, const char *where)
{
    if (!own || own->outcome != OUTCOME_PASSED)
        return g_strdup("the runtime did not finish its report");
    g_autoptr(GPtrArray) got = printout_report_lines(assignment, own);
    g_autoptr(GPtrArray) wanted = printout_report_lines(assignment, model);
    guint i = 0;
    while (i < MIN(got->len, wanted->len) && g_str_has_suffix(got->pdata[i], wanted->pdata[i]))
        i++;
    if (i < wanted->len && got->len <= wanted->len)
        return g_strdup_printf("the report lacks '%s', which it has %s", (char *)wanted->pdata[i],
                               where);
    if (i < got->len)
        return g_strdup_printf("the report has '%s', which it lacks %s", (char *)got->pdata[i],
                               where);
    return NULL;
}
