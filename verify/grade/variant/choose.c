#include "grade/variant/choose.h"

#include "base/text.h"

/* GLib's generator gives the same numbers on every machine. */
static GRand *generator_of(const char *seed)
{
    g_autofree char *digest = text_digest(seed);
    guint64 number = g_ascii_strtoull(digest, NULL, 16);
    return g_rand_new_with_seed_array((const guint32[]){(guint32)number, (guint32)(number >> 32)},
                                      2);
}

static void shuffle(GRand *random, int *values, int count)
{
    for (int i = 0; i < count; i++) {
        int other = g_rand_int_range(random, 0, i + 1);
        values[i] = values[other];
        values[other] = i;
    }
}

/* SimX lists the busy registers in the handout's order. That and its reverse would be easier than
 * the rest. */
static char *choose_operands(GRand *random)
{
    int ranks[OPERAND_COUNT] = {0};
    int rising;
    do {
        shuffle(random, ranks, OPERAND_COUNT);
        rising = (ranks[0] < ranks[1]) + (ranks[1] < ranks[2]) + (ranks[2] < ranks[3]);
    } while (rising == 0 || rising == OPERAND_COUNT - 1);
    return g_strjoin(" ", operand_names[ranks[0]], operand_names[ranks[1]], operand_names[ranks[2]],
                     operand_names[ranks[3]], NULL);
}

char *variant_exchange(const char *text, enum unit unit)
{
    char *exchanged = g_strdup(text);
    for (char *at = exchanged; *at; at++) {
        bool alone = (at == exchanged || !g_ascii_isalpha(at[-1])) && at[1] && at[2] &&
                     !g_ascii_isalpha(at[3]);
        const char *const *names = g_ascii_isupper(*at) ? unit_labels : unit_names;
        if (alone && (g_str_has_prefix(at, names[unit]) || g_str_has_prefix(at, names[UNIT_ALU])))
            memcpy(at, names[g_str_has_prefix(at, names[unit]) ? UNIT_ALU : unit],
                   strlen(names[unit]));
    }
    return exchanged;
}

char *variant_choose(const struct assignment *handout, const struct variant_choices *choices)
{
    /* Every choice is drawn, so that giving one leaves the others as they were. */
    g_autoptr(GRand) random = generator_of(choices->seed);
    const char *warp = g_rand_boolean(random) ? "highest" : "lowest";
    g_autofree char *operands = choose_operands(random);
    const char *rest = unit_names[(const enum unit[]){UNIT_ALU, UNIT_LSU,
                                                      UNIT_SFU}[g_rand_int_range(random, 0, 3)]];
    int slots[UNIT_COUNT - 1] = {0};
    shuffle(random, slots, UNIT_COUNT - 1);
    rest = choices->remainder ? choices->remainder : rest;
    enum unit remainder = (enum unit)MAX(text_index(unit_names, UNIT_COUNT, rest), 0);
    g_autofree char *order =
        g_strdelimit(g_strdup(choices->operands ? choices->operands : operands), ",", ' ');

    g_autoptr(GString) named = g_string_new("[counters]\n");
    for (enum unit place = UNIT_FPU; place < UNIT_COUNT; place++)
        g_string_append_printf(
            named, "%s = %s 0x%X\n", unit_names[place], handout->counters[place].name,
            (unsigned)handout->counters[UNIT_FPU + slots[place - UNIT_FPU]].address);
    g_autofree char *files = g_strjoinv(" ", handout->files);
    g_autofree char *dictated = g_strjoinv(" ", handout->dictated);
    g_string_append_printf(named, "\n[solution]\nfiles = %s\ndictated = %s\n", files, dictated);
    g_autofree char *exchanged = variant_exchange(named->str, remainder);
    g_autofree char *line = variant_exchange(handout->line.text, remainder);
    return g_strdup_printf(
        "format = %d\n\n[rule]\nwarp = %s\noperands = %s\nremainder = %s\n\n[output]\nline = %s\n\n"
        "[verify]\ntop_units = false\n\n%s",
        ASSIGNMENT_VERSION, choices->warp ? choices->warp : warp, order, rest,
        choices->line ? choices->line : line, exchanged);
}
