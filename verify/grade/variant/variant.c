#include "grade/variant/variant.h"

#include "base/text.h"
#include "patch/resolve.h"
#include "vortex/source/series.h"

#define EDITS "variant.patch"
#define UNIT_NAME_LENGTH 3

/* GLib's generator gives the same numbers on every machine. */
static GRand *generator_of(const char *seed)
{
    g_autofree char *digest = text_digest(seed);
    guint64 number = g_ascii_strtoull(digest, NULL, 16);
    const guint32 halves[] = {(guint32)number, (guint32)(number >> 32)};
    return g_rand_new_with_seed_array(halves, G_N_ELEMENTS(halves));
}

/* Fills values with the numbers below count, in a random order. */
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
        rising = 0;
        for (int i = 1; i < OPERAND_COUNT; i++)
            if (ranks[i - 1] < ranks[i])
                rising++;
    } while (rising == 0 || rising == OPERAND_COUNT - 1);
    return g_strjoin(" ", operand_names[ranks[0]], operand_names[ranks[1]], operand_names[ranks[2]],
                     operand_names[ranks[3]], NULL);
}

static enum unit choose_remainder(GRand *random)
{
    static const enum unit units[] = {UNIT_ALU, UNIT_LSU, UNIT_SFU};
    return units[g_rand_int_range(random, 0, G_N_ELEMENTS(units))];
}

/* Whether a unit's name stands at that place in text, with no letter next to it. */
static bool is_word_at(const char *text, const char *at, const char *name)
{
    if (at > text && g_ascii_isalpha(at[-1]))
        return false;
    return g_str_has_prefix(at, name) && !g_ascii_isalpha(at[UNIT_NAME_LENGTH]);
}

/* text with the ALU and a unit in each other's place, in small letters and in capitals. */
static char *swap_with_alu(const char *text, enum unit unit)
{
    char *swapped = g_strdup(text);
    for (char *at = swapped; *at; at++) {
        const char *const *names = g_ascii_isupper(*at) ? unit_labels : unit_names;
        if (is_word_at(swapped, at, names[unit]))
            memcpy(at, names[UNIT_ALU], UNIT_NAME_LENGTH);
        else if (is_word_at(swapped, at, names[UNIT_ALU]))
            memcpy(at, names[unit], UNIT_NAME_LENGTH);
    }
    return swapped;
}

/* Chooses the rule, the addresses and the line, and returns them as the text of assignment.ini. */
static char *describe_variant(const struct assignment *handout,
                              const struct variant_choices *choices)
{
    /* Every choice is drawn, so that giving one leaves the others as they were. */
    g_autoptr(GRand) random = generator_of(choices->seed);
    const char *warp = g_rand_boolean(random) ? "highest" : "lowest";
    g_autofree char *operands = choose_operands(random);
    const char *rest = unit_names[choose_remainder(random)];
    int slots[UNIT_COUNT - 1] = {0};
    shuffle(random, slots, UNIT_COUNT - 1);
    if (choices->remainder)
        rest = choices->remainder;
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
    g_autofree char *exchanged = swap_with_alu(named->str, remainder);
    g_autofree char *line = swap_with_alu(handout->line.text, remainder);
    return g_strdup_printf(
        "format = %d\n\n[rule]\nwarp = %s\noperands = %s\nremainder = %s\n\n[output]\nline = %s\n\n"
        "[verify]\ntop_units = false\n\n%s",
        ASSIGNMENT_VERSION, choices->warp ? choices->warp : warp, order, rest,
        choices->line ? choices->line : line, exchanged);
}

/* The words in braces that only the edits have, for the operands and the line as code. */
static char *fill_code(const struct assignment *variant, const char *text)
{
    GString *out = g_string_new(text);
    for (int rank = 0; rank < OPERAND_COUNT; rank++) {
        enum operand operand = variant->operands[rank];
        g_autofree char *index_word = g_strdup_printf("{index%d}", rank + 1);
        g_autofree char *index = g_strdup_printf("%d", operand);
        g_autofree char *unit_word = g_strdup_printf("{count%d}", rank + 1);
        enum unit unit = variant->line.units[rank];
        g_autofree char *count =
            g_strconcat(unit == variant->remainder ? "" : "c.scrb_", unit_names[unit], NULL);
        g_string_replace(out, index_word, index, 0);
        g_string_replace(out, unit_word, count, 0);
    }
    g_autofree char *doubled = text_substitute("%", "%%", variant->line.text);
    g_autofree char *total = text_substitute("{stalls}", "%\" PRIu64 \"", doubled);
    g_autofree char *format = text_substitute("{[a-z]+}", "%d", total);
    g_string_replace(out, "{format}", format, 0);
    g_string_replace(out, "{reverse}", variant->highest_warp ? "1" : "0", 0);
    g_string_replace(out, "{first}", variant->highest_warp ? "last" : "first", 0);
    g_string_replace(out, "{settled}", variant->highest_warp ? "false" : "true", 0);
    g_autofree char *filled = g_string_free(out, false);
    return assignment_fill(variant, filled);
}

/* Replaces an address by a word in braces, such as {high1}. */
static void mark_address(GString *text, int address, const char *word, enum unit place)
{
    g_autofree char *old = g_strdup_printf("= 0x%X", (unsigned)address);
    g_autofree char *new = g_strdup_printf("= {%s%d}", word, place);
    g_string_replace(text, old, new, 0);
}

/* All that is a matter of words: the units' names, the addresses, and the rule in comments. */
static char *reword(const struct assignment *handout, const struct assignment *variant,
                    const char *text)
{
    g_autofree char *exchanged = swap_with_alu(text, variant->remainder);
    GString *out = g_string_new(exchanged);
    for (enum unit place = UNIT_FPU; place < UNIT_COUNT; place++) {
        mark_address(out, handout->counters[place].address, "address", place);
        mark_address(out, handout->counters[place].address + CSR_HIGH_HALF, "high", place);
    }
    g_string_replace(out, "rd, rs1, rs2 and rs3", "{op1}, {op2}, {op3} and {op4}", 0);
    g_string_replace(out, "lowest", "{warp}", 0);
    g_autofree char *marked = g_string_free(out, false);
    return assignment_fill(variant, marked);
}

/* The edits are an anchored patch whose files are the lines that the series adds to each file. */
static bool edit_hunks(const GPtrArray *patches, const struct patch *edits, GError **err)
{
    g_autoptr(tree_t) added = tree_new(NULL, NULL);
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint p = 0; p < patches->len; p++) {
        const GPtrArray *hunks = ((const struct patch *)patches->pdata[p])->hunks;
        for (guint h = 0; h < hunks->len; h++) {
            struct hunk *hunk = hunks->pdata[h];
            g_autofree char *lines = text_join(hunk->lines, "\n");
            if (g_hash_table_contains(owners, hunk->path))
                continue;
            g_hash_table_insert(owners, hunk->path, hunk);
            g_hash_table_insert(added->files, g_strdup(hunk->path), g_strconcat(lines, "\n", NULL));
        }
    }
    g_autofree char *diff = resolve_patch(edits, added, err);
    if (!diff)
        return false;
    for (guint i = 0; i < added->changed->len; i++) {
        struct hunk *hunk = g_hash_table_lookup(owners, added->changed->pdata[i]);
        g_ptr_array_unref(hunk->lines);
        hunk->lines = text_lines(tree_get(added, hunk->path));
    }
    return true;
}

/* Adds the handout's series to files, rewritten so that it solves the variant. */
static bool add_reference(const struct assignment *handout, const struct assignment *variant,
                          struct tree *files, GError **err)
{
    g_autoptr(series_t) series = series_load(handout, NULL, err);
    if (!series)
        return false;
    g_autofree char *text = assignment_read(handout, EDITS, NULL, err);
    if (!text)
        return false;
    g_autoptr(patch_t) edits = patch_parse(EDITS, text, err);
    if (!edits)
        return false;
    g_autoptr(GPtrArray) patches = series_select(series->patches, (struct selection){0});
    if (!edit_hunks(patches, edits, err))
        return false;
    GString *list = g_string_new("");
    for (guint p = 0; p < patches->len; p++) {
        const struct patch *patch = patches->pdata[p];
        g_autofree char *edited = patch_text(patch);
        g_autofree char *reworded = reword(handout, variant, edited);
        g_autofree char *path = g_build_filename(SERIES_PATCHES, patch->name, NULL);
        tree_set(files, path, fill_code(variant, reworded));
        g_string_append_printf(list, "%s # %s\n", patch->name, patch->later_part ? "b" : "a");
    }
    tree_set(files, SERIES_LIST, g_string_free(list, false));
    return true;
}

static int rank_of(const struct assignment *described, enum operand operand)
{
    int rank = 0;
    while (described->operands[rank] != operand)
        rank++;
    return rank;
}

/* The tests in which the handout's rule picks the other wait; "" if there are none. */
static char *contrary_tests(const struct assignment *handout, const struct assignment *variant)
{
    GString *globs =
        g_string_new(variant->highest_warp != handout->highest_warp ? " warps/first=*" : "");
    for (int first = 0; first < OPERAND_COUNT; first++)
        for (int second = first + 1; second < OPERAND_COUNT; second++)
            if (rank_of(handout, variant->operands[first]) >
                rank_of(handout, variant->operands[second]))
                g_string_append_printf(globs, " two/*/{op%d}=*,{op%d}=*", first + 1, second + 1);
    return g_string_free(globs, false);
}

/*
 * mistakes.ini with the mistake of following the published handout. That goes by behaviour, so no
 * renaming hides it. As the first signature, it wins over the others.
 */
static char *with_published(const char *mistakes, const char *contrary)
{
    const char *first = strstr(mistakes, "\n[");
    return g_strdup_printf(
        "%.*s\n[published-handout]\nsays = follows the published handout; this "
        "course's rule takes the {warp} blocked warp, and the first of {operands}\n"
        "explains = operands.* warp.*\n"
        "signature =%s is second-wins; one/* two/* warps/* is right\n%s",
        (int)(first - mistakes), mistakes, contrary, first);
}

/* Adds a file for the instructor, and the same for the students. */
static void add_for_both(struct tree *files, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(VARIANT_STUDENT, name, NULL);
    tree_set(files, path, g_strdup(text));
    tree_set(files, name, g_strdup(text));
}

static bool add_marking(const struct assignment *handout, const char *contrary, struct tree *files,
                        GError **err)
{
    static const char *const names[] = {"criteria.ini", "mistakes.ini", "rubric.ini"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *text = assignment_read(handout, names[i], NULL, err);
        if (!text)
            return false;
        if (g_str_equal(names[i], "mistakes.ini"))
            text_replace(&text, with_published(text, contrary));
        add_for_both(files, names[i], text);
    }
    return true;
}

struct tree *variant_make(const struct assignment *handout, const struct variant_choices *choices,
                          char **summary, GError **err)
{
    g_autofree char *description = describe_variant(handout, choices);
    g_autoptr(assignment_t) variant = assignment_parse("your choices", description, err);
    if (!variant)
        return NULL;
    g_autofree char *contrary = contrary_tests(handout, variant);
    if (!*contrary) {
        error_set(err, ERROR_OTHER,
                  "with the handout's warp and order of operands, its "
                  "solution would only need renaming");
        return NULL;
    }
    g_autoptr(tree_t) files = tree_new(NULL, NULL);
    add_for_both(files, ASSIGNMENT_FILE, description);
    if (!add_marking(handout, contrary, files, err))
        return NULL;
    g_autofree char *specification = assignment_read(handout, "specification.md", NULL, err);
    if (!specification)
        return NULL;
    char *second_reference = assignment_read(handout, "variant-handout.patch", NULL, err);
    if (!second_reference)
        return NULL;
    tree_set(files, "handout.patch", second_reference);
    if (!add_reference(handout, variant, files, err))
        return NULL;
    tree_set(files, VARIANT_STUDENT "/specification.md", assignment_fill(variant, specification));
    tree_set(files, "seed", g_strconcat(choices->seed, "\n", NULL));
    *summary = assignment_fill(variant, "The {warp} blocked warp decides, its operands go in the "
                                        "order {operands}, and the {REST} is the remainder.");
    return g_steal_pointer(&files);
}
