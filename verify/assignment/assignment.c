#include "assignment/assignment.h"

#include "base/data.h"
#include "base/input.h"
#include "base/memory.h"
#include "base/text.h"

#define SHIPPED "grading"

struct reader {
    const char *path;
    const GArray *settings;
    guint used;
    long line;
    GError **err;
};

/* After an error, each value is "". */
static const char *value_of(struct reader *reader, const char *section, const char *name)
{
    if (*reader->err)
        return "";
    const struct setting *setting = settings_find(reader->settings, section, name);
    if (!setting) {
        error_set(reader->err, ERROR_OTHER, "%s: [%s] lacks '%s'", reader->path, section, name);
        return "";
    }
    reader->used++;
    reader->line = setting->line;
    return setting->value;
}

static void expect(struct reader *reader, bool holds, const char *wanted)
{
    if (!holds && !*reader->err)
        error_set(reader->err, ERROR_OTHER, "%s:%ld: expected %s", reader->path, reader->line,
                  wanted);
}

/* False unless text names each operand once. */
static bool parse_operands(const char *text, enum operand operands[OPERAND_COUNT])
{
    g_auto(GStrv) words = text_words(text);
    if (g_strv_length(words) != OPERAND_COUNT)
        return false;
    bool seen[OPERAND_COUNT] = {0};
    for (int i = 0; i < OPERAND_COUNT; i++) {
        int operand = text_index(operand_names, OPERAND_COUNT, words[i]);
        if (operand < 0 || seen[operand])
            return false;
        seen[operand] = true;
        operands[i] = (enum operand)operand;
    }
    return true;
}

static void read_rule(struct reader *reader, struct assignment *assignment)
{
    const char *warp = value_of(reader, "rule", "warp");
    assignment->highest_warp = g_str_equal(warp, "highest");
    expect(reader, assignment->highest_warp || g_str_equal(warp, "lowest"), "lowest or highest");

    bool ordered = parse_operands(value_of(reader, "rule", "operands"), assignment->operands);
    expect(reader, ordered, "rd, rs1, rs2 and rs3, each once, in some order");

    /* Every test starts behind a wait for the FPU, which it must be able to count. */
    int remainder = text_index(unit_names, UNIT_COUNT, value_of(reader, "rule", "remainder"));
    expect(reader, remainder >= 0 && remainder != UNIT_FPU, "alu, lsu or sfu");
    assignment->remainder = (enum unit)MAX(remainder, 0);
}

static void read_counters(struct reader *reader, struct assignment *assignment)
{
    for (enum unit place = UNIT_FPU; place < UNIT_COUNT; place++) {
        const char *value = value_of(reader, "counters", unit_names[place_of(assignment, place)]);
        struct named_counter *counter = &assignment->counters[place];
        counter->name = text_capture("^([A-Z]\\w*)\\s+0x[Bb][01][0-9A-Fa-f]$", value);
        expect(reader, counter->name, "a name, and an address from 0xB00 to 0xB1F");
        if (!counter->name)
            return;
        counter->address = (int)g_ascii_strtoll(value + strlen(counter->name), NULL, 16);
        for (enum unit earlier = UNIT_FPU; earlier < place; earlier++) {
            const struct named_counter *other = &assignment->counters[earlier];
            bool distinct =
                other->address != counter->address && !g_str_equal(other->name, counter->name);
            expect(reader, distinct, "a name and an address that no other counter has");
        }
    }
}

void assignment_free(struct assignment *assignment)
{
    g_free(assignment->folder);
    g_free(assignment->id);
    for (enum unit place = 0; place < UNIT_COUNT; place++)
        g_free(assignment->counters[place].name);
    line_template_clear(&assignment->line);
    g_strfreev(assignment->files);
    g_strfreev(assignment->dictated);
    g_clear_pointer(&assignment->mistakes, g_array_unref);
    for (enum property property = 0; property < PROPERTY_COUNT; property++)
        g_clear_pointer(&assignment->matched[property], g_hash_table_unref);
    g_free(assignment);
}

struct assignment *assignment_parse(const char *path, const char *text, GError **err)
{
    g_autoptr(GArray) settings = settings_parse(path, text, ASSIGNMENT_VERSION, err);
    if (!settings)
        return NULL;
    g_autoptr(assignment_t) assignment = new_zeroed(1, sizeof *assignment);
    struct reader reader = {.path = path, .settings = settings, .err = err};
    read_rule(&reader, assignment);
    read_counters(&reader, assignment);
    const char *problem =
        line_template_parse(&assignment->line, value_of(&reader, "output", "line"));
    expect(&reader, !problem, problem);
    const char *top = value_of(&reader, "verify", "top_units");
    assignment->top_units = g_str_equal(top, "true");
    expect(&reader, assignment->top_units || g_str_equal(top, "false"), "true or false");
    assignment->files = text_words(value_of(&reader, "solution", "files"));
    assignment->dictated = text_words(value_of(&reader, "solution", "dictated"));
    if (*err)
        return NULL;
    if (reader.used != settings->len) {
        error_set(
            err, ERROR_OTHER,
            "%s has a setting that means nothing; is it misspelt, or the remainder's counter?",
            path);
        return NULL;
    }
    g_autofree char *all = assignment_fill(
        assignment,
        "{warp} {operands} {rest} {name1} {address1} {name2} {address2} {name3} {address3} {line}");
    assignment->id = text_digest(all);
    return g_steal_pointer(&assignment);
}

static char *read_in(const char *folder, const char *name, char **path, GError **err)
{
    g_autofree char *whole = g_build_filename(folder ? folder : SHIPPED, name, NULL);
    if (path)
        text_replace(path, g_strdup(whole));
    if (folder)
        return input_read_all(whole, err);
    return data_read(whole, err);
}

char *assignment_read(const struct assignment *assignment, const char *name, char **path,
                      GError **err)
{
    return read_in(assignment->folder, name, path, err);
}

GArray *assignment_read_sections(const struct assignment *assignment, const char *name, char **path,
                                 GError **err)
{
    g_autofree char *text = assignment_read(assignment, name, path, err);
    if (!text)
        return NULL;
    g_autofree char *filled = assignment_fill(assignment, text);
    return settings_parse(*path, filled, ASSIGNMENT_VERSION, err);
}

static struct assignment *load(const char *folder, GError **err)
{
    g_autofree char *path = NULL;
    g_autofree char *text = read_in(folder, ASSIGNMENT_FILE, &path, err);
    if (!text)
        return NULL;
    return assignment_parse(path, text, err);
}

struct assignment *assignment_load(const char *folder, GError **err)
{
    g_autoptr(assignment_t) shipped = load(NULL, err);
    if (!shipped)
        return NULL;
    struct assignment *loaded = load(folder, err);
    if (!loaded)
        return NULL;
    if (g_str_equal(loaded->id, shipped->id))
        *loaded->id = '\0';
    loaded->folder = folder ? g_canonicalize_filename(folder, NULL) : NULL;
    return loaded;
}

/* Replaces {word}, or with a number above 0, such as 2, {word2}. */
G_GNUC_PRINTF(4, 5)
static void fill(GString *text, const char *word, int number, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *value = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *mark = g_strdup_printf("{%s%.0d}", word, number);
    g_string_replace(text, mark, value, 0);
}

char *assignment_fill(const struct assignment *assignment, const char *text)
{
    GString *out = g_string_new(text);
    bool highest = assignment->highest_warp;
    fill(out, "operands", 0, "{op1}, {op2}, {op3}, {op4}");
    for (int i = 0; i < OPERAND_COUNT; i++)
        fill(out, "op", i + 1, "%s", operand_names[assignment->operands[i]]);
    fill(out, "warp", 0, "%s", highest ? "highest" : "lowest");
    fill(out, "wrong_warp", 0, "%s", highest ? "lowest" : "highest");
    fill(out, "later_warp", 0, "%s", highest ? "lower" : "higher");
    fill(out, "rest", 0, "%s", unit_names[assignment->remainder]);
    fill(out, "REST", 0, "%s", unit_labels[assignment->remainder]);
    for (enum unit place = UNIT_FPU; place < UNIT_COUNT; place++) {
        const struct named_counter *counter = &assignment->counters[place];
        fill(out, "unit", (int)place, "%s", unit_names[place_of(assignment, place)]);
        fill(out, "UNIT", (int)place, "%s", unit_labels[place_of(assignment, place)]);
        fill(out, "name", (int)place, "%s", counter->name);
        fill(out, "address", (int)place, "0x%X", (unsigned)counter->address);
        fill(out, "high", (int)place, "0x%X", (unsigned)counter->address + CSR_HIGH_HALF);
    }
    fill(out, "line", 0, "%s", assignment->line.shown);
    return g_string_free(out, false);
}
