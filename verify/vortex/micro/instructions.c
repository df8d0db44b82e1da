#include "vortex/micro/instructions.h"

#include "base/data.h"
#include "base/settings.h"
#include "base/text.h"

#include <stdlib.h>

#define TEMPLATE "microtests/instructions.ini"

static void instruction_free(void *data)
{
    struct instruction *instruction = data;
    g_free(instruction->name);
    g_free(instruction->before);
    g_free(instruction->code);
    g_free(instruction->after);
    g_free(instruction);
}

/* The settings under one heading. */
struct section {
    const struct setting *first;
    guint count;
};

static const char *value_of(struct section section, const char *name)
{
    for (guint i = 0; i < section.count; i++)
        if (g_str_equal(section.first[i].name, name))
            return section.first[i].value;
    return "";
}

static unsigned needs_of(const char *words)
{
    static const char *const names[] = {"F", "A", "64"}; /* in the order of the bits */
    unsigned needs = 0;
    for (unsigned i = 0; i < G_N_ELEMENTS(names); i++)
        if (strstr(words, names[i]))
            needs |= 1U << i;
    return needs;
}

static bool add_section(GPtrArray *instructions, struct section section, GError **err)
{
    int unit = text_index(unit_names, UNIT_COUNT, value_of(section, "unit"));
    if (unit < 0 || !*value_of(section, "code"))
        return FAIL(err, "%s:%ld: an instruction needs a unit and code", TEMPLATE,
                    section.first->line);
    g_auto(GStrv) names = text_words(section.first->section);
    for (char **name = names; *name; name++) {
        struct instruction instruction = {
            .name = g_strdup(*name),
            .unit = (enum unit)unit,
            .before = g_strdup(value_of(section, "before")),
            .code = g_strdup(value_of(section, "code")),
            .after = g_strdup(value_of(section, "after")),
            .needs = needs_of(value_of(section, "needs")),
            .weight = (int)strtol(value_of(section, "weight"), NULL, 10),
            .stops = g_str_equal(value_of(section, "stops"), "yes"),
            .differs = g_str_equal(value_of(section, "differs"), "yes")};
        g_ptr_array_add(instructions, g_memdup2(&instruction, sizeof instruction));
    }
    return true;
}

GPtrArray *instructions_load(GError **err)
{
    g_autofree char *text = data_read(TEMPLATE, err);
    if (!text)
        return NULL;
    g_autoptr(GArray) settings = settings_parse(TEMPLATE, text, 1, err);
    if (!settings)
        return NULL;
    g_autoptr(GPtrArray) instructions = g_ptr_array_new_with_free_func(instruction_free);
    for (guint start = 0; start < settings->len;) {
        struct section section = {.first = &g_array_index(settings, struct setting, start)};
        while (start + section.count < settings->len &&
               g_str_equal(section.first[section.count].section, section.first->section))
            section.count++;
        if (!add_section(instructions, section, err))
            return NULL;
        start += section.count;
    }
    return g_steal_pointer(&instructions);
}

bool instruction_runs_on(const struct instruction *instruction, const struct config *config)
{
    unsigned has = 0;
    if (config->units != UNITS_NO_FPU)
        has |= NEEDS_F;
    if (config->atomics)
        has |= NEEDS_A;
    if (config->xlen == 64)
        has |= NEEDS_64;
    return !(instruction->needs & ~has);
}

/* One instruction while its words in braces are filled in. */
struct filling {
    const struct instruction *instruction;
    const struct chooser *chooser;
    struct assembly *assembly; /* gains the operands; NULL in the lines before and after */
    int source;                /* {same} */
    int temporary;             /* {t} */
    int next_temporary;        /* becomes that at the end of the line */
};

static void fill_register(struct filling *filling, const char *word, GString *out)
{
    const struct chooser *chooser = filling->chooser;
    bool written = g_ascii_isupper(*word);
    struct reg reg = {.fp = g_ascii_tolower(*word) == 'f'};
    if (g_str_equal(word, "base"))
        reg.number = chooser->base;
    else if (g_str_equal(word, "same"))
        reg.number = filling->source;
    else if (g_str_equal(word, "t"))
        reg.number = filling->temporary;
    else
        reg.number = chooser->pick(chooser->data, reg.fp, written);
    if (g_str_equal(word, "x"))
        filling->source = reg.number;
    if (g_str_equal(word, "T"))
        filling->next_temporary = reg.number;
    g_string_append_printf(out, "%c%d", reg.fp ? 'f' : 'x', reg.number);
    struct assembly *assembly = filling->assembly;
    if (assembly && assembly->operand_count < OPERAND_COUNT) {
        assembly->operands[assembly->operand_count++] = reg;
        assembly->writes |= written;
    }
}

static void fill_word(struct filling *filling, const char *word, GString *out)
{
    const char *dots = strstr(word, "..");
    if (dots) {
        gint32 low = (gint32)strtol(word, NULL, 10);
        gint32 high = (gint32)strtol(dots + strlen(".."), NULL, 10);
        g_string_append_printf(out, "%d",
                               g_rand_int_range(filling->chooser->random, low, high + 1));
    } else if (g_str_equal(word, "name")) {
        g_string_append(out, filling->instruction->name);
    } else {
        fill_register(filling, word, out);
    }
}

static char *fill(struct filling *filling, const char *lines)
{
    GString *out = g_string_new("");
    while (*lines) {
        size_t plain = strcspn(lines, "{");
        if (memchr(lines, ';', plain))
            filling->temporary = filling->next_temporary;
        g_string_append_len(out, lines, (gssize)plain);
        lines += plain;
        if (!text_skip(&lines, "{"))
            break;
        g_autofree char *word = g_strndup(lines, strcspn(lines, "}"));
        lines += strlen(word);
        text_skip(&lines, "}");
        fill_word(filling, word, out);
    }
    filling->temporary = filling->next_temporary;
    return g_string_free(out, false);
}

struct assembly instruction_assemble(const struct instruction *instruction,
                                     const struct chooser *chooser)
{
    struct assembly assembly = {0};
    struct filling filling = {.instruction = instruction, .chooser = chooser};
    assembly.before = fill(&filling, instruction->before);
    filling.assembly = &assembly;
    assembly.code = fill(&filling, instruction->code);
    filling.assembly = NULL;
    assembly.after = fill(&filling, instruction->after);
    return assembly;
}

void assembly_clear(struct assembly *assembly)
{
    g_free(assembly->before);
    g_free(assembly->code);
    g_free(assembly->after);
}

void emit_lines(struct body *body, const char *lines)
{
    while (*lines) {
        int length = (int)strcspn(lines, ";");
        if (lines[length - 1] == ':')
            put(body->text, "%.*s", length, lines);
        else
            emit(body, "%.*s", length, lines);
        lines += length;
        lines += strspn(lines, "; ");
    }
}
