/*
 * mutate SOLUTIONS CHECKOUT OUT: writes each mutant of the solution in SOLUTIONS as a diff against
 * CHECKOUT, and lists them in OUT/mutants.csv. A mutant differs in one place. They are numbered in
 * a shuffled order, so that the first N of a part are a fair sample, and the other kinds follow.
 * Number 0 is the solution itself.
 */
#include "base/csv.h"
#include "base/file.h"
#include "base/text.h"
#include "patch/resolve.h"

#include <stdio.h>

#define SEED 1

struct rule {
    const char *kind;
    const char *pattern;
    const char *replacement;
};

static const struct rule slips[] = {
    {"operator", "\\+\\+", "--"},
    {"operator", "\\+=", "="},
    {"operator", "\\+=", "-="},
    {"operator", " \\+ ", " - "},
    {"operator", " - ", " + "},
    {"operator", " == ", " != "},
    {"operator", " >= ", " > "},
    {"operator", " > ", " >= "},
    {"operator", " > ", " < "},
    {"operator", " < ", " <= "},
    {"operator", " < ", " > "},
    {"operator", " && ", " || "},
    {"operator", "~", ""},
    {"constant", "(?<![\\w:\\[])0\\b", "1"},
    {"constant", "(?<![\\w-])1\\b", "2"},
    {"constant", "-1(?=[,;])", "0"},
    {"constant", "0xB[19]\\K[89F]", "7"},
    {"constant", "ALU(?=[;)])", "LSU"},
    {"constant", "FPU(?! +=|_H)", "LSU"},
    {"constant", "LSU(?! +=|_H)", "SFU"},
    {"constant", "SFU(?! +=|_H)", "FPU"},
    {"constant", "fpu(?! = )", "lsu"},
    {"constant", "lsu(?! = )", "sfu"},
    {"constant", "sfu(?! = )", "fpu"},
    {"constant", "== FUType::\\K\\w+", "ALU"},
    {"constant", "\\btotal(?=\\)\\))", "total + 1"},
    {"constant", "core_perf\\.scrb_\\K\\w+", "stalls"},
    {"constant", "stalls=", "stalls: "},
    {"constant", "%%", ""},
    {"constant", "\\btotal(?=\\)\\))", "n.cycles"},
    {"constant", "stall_scrb", "stall_opds"},
    {"constant", "\\binuse_regs", "wb_inuse_regs"},
    {"index", "\\[0\\]", "[1]"},
    {"index", "busy\\[0\\]", "busy.back()"},
    {"index", "\\[[viw]\\]", "[0]"},
    {"index", "(?<=, )core_id(?=[,)])", "0"},
    {"index", "(?<=, )tot(?=\\))", "CoreCounters()"},
    {"index", "(?<=, )c(?=\\))", "tot"},
    {"index", "(?<== )w(?=;)", "-w"},
    {"index", "mpm_class", "0"},
    {"width", "uint64_t", "uint32_t"},
    {"width", "uint64_t", "uint16_t"},
    {"width", "int32_t", "uint32_t"},
    {"width", "\\(unsigned long long\\)", "(unsigned long long)(unsigned)"},
    {"width", "\\[EX_BITS-1:0\\]", "[0:0]"},
    {"width", "\\[NUM_REGS-1:0\\]", "[31:0]"},
    {"width", "(?<=<= )perf_stall_units\\[stall_unit\\]", "16'(\\0)"},
    {"width", "PERF_CTR_BITS(?=, )", "32"},
    {"condition", "if \\(\\K.*(?=\\) (\\{|begin))", "1 || (\\0)"},
    {"condition", "if \\(\\K.*(?=\\) (\\{|begin))", "0 && (\\0)"},
    {"condition", "if \\(\\K.*(?=\\) (\\{|begin))", "!(\\0)"},
    {"condition", "if \\(\\K\\S+ && ", ""},
    {"condition", " && \\S+(?=\\) begin)", ""},
    {"condition", "ifdef \\KVX_CFG_EXT_F_ENABLE", "PERF_ENABLE"},
    {"dropped line", "^.*(;|[0-9A-F]|\\),?)$", ""},
    {0},
};

/* These leave the three counts right in the handout's configuration. Noise is no fault at all. */
static const struct rule side_effects[] = {
    {"other figure", "perf_stats_\\.scrb_(...).*;", "\\0 ++perf_stats_.\\1_stalls;"},
    {"other figure", "lowest_blocked = w;", "\\0 ++perf_stats_.ibuf_stalls;"},
    {"other figure", "tot\\.scrb_(...) \\+= .*", "\\0 tot.stall_\\1 += c.scrb_\\1;"},
    {"other figure", "\\(stream, -1, tot\\);", "\\0 break;"},
    {"other figure", "\\(stream, core_id, c\\);", "\\0 c.loads = c.scrb_lsu;"},
    {"other figure", "core_perf\\.scrb_sfu\\);", "\\0 } break; switch (addr) {"},
    {"other figure", "core_perf\\.scrb_lsu\\);",
     "\\0\n#undef VX_CSR_MPM_DIVERGENCE\n#define VX_CSR_MPM_DIVERGENCE 0xB20"},
    {"other figure", "(`CSR_READ_64\\(`VX_CSR_MPM_)SCRB_([LS]..)(.*)", "\\0\n\\1INSTR_\\2\\3"},
    {"size", "lowest_blocked < 0", "\\0 && w < 8"},
    {"size", "lowest_blocked < 0", "\\0 && w < 16"},
    {"size", "lowest_blocked < 0", "\\0 && wid < 32"},
    {"size", "lowest_blocked < 0", "\\0 && iw < 2"},
    {"size", "core_id >= 0", "\\0 && core_id < 8"},
    {"size", "core%d", "core%x"},
    {"size", "integer v = \\K.* - 1", "(\\0) % 16"},
    {"size", "PERF_CTR_BITS, \\K`VX_CFG_ISSUE_WIDTH", "(\\0 > 2 ? 2 : \\0)"},
    {"build", "lowest_blocked = w;", "\\0 assert(w == 0);"},
    {"build", "lowest_blocked = w;", "\\0 DT(4, \"blocked: \" << lowest);"},
    {"build", "uint64_t alu = 0;", "\\0\n#ifndef NDEBUG\nif (!total) std::abort();\n#endif"},
    {"build", "lowest_blocked = \\Kw", "std::min(w, Word(-1))"},
    {"build", "^    uint64_t scrb_lsu = 0;", "#ifdef PERF_ENABLE\n\\0\n#endif"},
    {"build", "`ifdef PERF_ENABLE", "`ifndef SYNTHESIS"},
    {"build", "reg \\[EX_BITS-1:0\\] stall_unit;",
     "\\0\n`ifndef NDEBUG\nalways @(posedge clk) if (stall_units == 3) $stop;\n`endif"},
    {"noise", "lowest_blocked = w;",
     "\\0 std::printf(\"blocked: slice %u, warp %u, pc %lx\\\\n\", iw, w, (long)uop_trace->PC);"},
    {"noise", "lowest_blocked = w;", "\\0 std::cerr << w << ' ';"},
    {"noise", "uint64_t alu = 0;",
     "\\0 std::printf(\"%d: alu=? fpu=%d lsu=%d sfu=%d\\\\nPERF: scrb 1 alu=0 fpu=0 lsu=0 "
     "sfu=0\\\\n\", (int)total, (int)n.scrb_fpu, (int)n.scrb_lsu, (int)n.scrb_sfu);"},
    {"noise", "perf_stall_units\\[stall_unit\\] <= .*",
     "\\0 $display(\"%0t: a stall for unit %0d\", $time, stall_unit);"},
    {0},
};

/* These go wrong only for some instruction, thread mask or launch, or in some other report. */
static const struct rule special_cases[] = {
    {"instruction", "awaited = busy\\[0\\]\\.fu_type;",
     "\\0 if (auto op = std::get_if<MdvType>(&busy[0].op_type)) if (*op == MdvType::REM) "
     "awaited = FUType::SFU;"},
    {"instruction", "awaited = busy\\[0\\]\\.fu_type;",
     "\\0 if (std::holds_alternative<AmoType>(busy[0].op_type)) awaited = FUType::ALU;"},
    {"instruction", "busy\\.size\\(\\) > 0",
     "\\0 && !std::holds_alternative<WctlType>(uop_trace->op_type)"},
    {"instruction", "staging_if\\[w\\]\\.data\\.ex_type;",
     "(staging_if[w].data.ex_type == EX_ALU && staging_if[w].data.op_args.alu.xtype == "
     "ALU_TYPE_OTHER) ? EX_BITS'(EX_SFU) : \\0"},
    {"instruction", "get_uses\\(\\Kuop_trace", "trace"},
    {"thread mask", "busy\\.size\\(\\) > 0", "\\0 && uop_trace->tmask.test(0)"},
    {"thread mask", "stg_used_rs\\[i\\]", "\\0 && (& staging_if[w].data.tmask)"},
    {"launch", "lowest_blocked = w;",
     "\\0 static uint64_t last; if (perf_stats_.cycles < last) continue; last = "
     "perf_stats_.cycles;"},
    {"launch", "tot\\.scrb_lsu \\+= (.*);", "static uint64_t sum; tot.scrb_lsu = sum += \\1;"},
    {"stream", "fprintf\\(stream, \"PERF: \"\\);", "\\0 stream = stdout;"},
    {0},
};

struct mutant {
    struct hunk *hunk;
    guint line;
    const char *kind;
    char *text; /* in the place of that line; it may be several */
};

static void add_mutants(GArray *mutants, const struct rule *rules, struct hunk *hunk, guint index)
{
    const char *line = hunk->lines->pdata[index];
    for (const struct rule *rule = rules; rule->kind; rule++) {
        g_autoptr(GRegex) regex = g_regex_new(rule->pattern, 0, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(regex, line, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            int start;
            int end;
            g_match_info_fetch_pos(match, 0, &start, &end);
            g_autofree char *middle =
                g_match_info_expand_references(match, rule->replacement, NULL);
            struct mutant mutant = {hunk, index, rule->kind,
                                    g_strdup_printf("%.*s%s%s", start, line, middle, line + end)};
            g_array_append_val(mutants, mutant);
        }
    }
}

static void apply_rules(GArray *mutants, const struct rule *rules, const struct patch *patch)
{
    for (guint h = 0; h < patch->hunks->len; h++) {
        struct hunk *hunk = patch->hunks->pdata[h];
        for (guint l = 0; l < hunk->lines->len; l++)
            add_mutants(mutants, rules, hunk, l);
    }
}

static GArray *list_mutants(const struct patch *patch)
{
    GArray *mutants = g_array_new(false, false, sizeof(struct mutant));
    apply_rules(mutants, slips, patch);
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    struct mutant *all = (struct mutant *)(void *)mutants->data;
    for (int i = (int)mutants->len - 1; i > 0; i--) {
        int other = g_rand_int_range(random, 0, i + 1);
        struct mutant kept = all[i];
        all[i] = all[other];
        all[other] = kept;
    }
    apply_rules(mutants, side_effects, patch);
    apply_rules(mutants, special_cases, patch);
    return mutants;
}

/* The lines of the mutant's hunk, with the mutation in them. */
static GPtrArray *mutated_lines(const struct mutant *mutant)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (guint l = 0; l < mutant->hunk->lines->len; l++) {
        g_autofree char *text = g_strconcat(
            l == mutant->line ? mutant->text : mutant->hunk->lines->pdata[l], "\n", NULL);
        g_ptr_array_extend_and_steal(lines, text_lines(text));
    }
    return lines;
}

static bool write_diff(const GPtrArray *patches, const char *checkout, const char *out,
                       const char *name, GError **err)
{
    g_autoptr(tree_t) tree = tree_new(file_read_in, checkout);
    g_autoptr(GPtrArray) texts = resolve_series(patches, tree, err);
    g_autofree char *diff = texts ? text_join(texts, "") : NULL;
    g_autofree char *file = g_strconcat(name, ".diff", NULL);
    return diff && file_write_in(out, file, diff, err);
}

/* Mutates the last of patches. */
static bool write_part(const GPtrArray *patches, char part, const char *checkout, const char *out,
                       GString *table, GError **err)
{
    g_autoptr(GArray) mutants = list_mutants(patches->pdata[patches->len - 1]);
    bool written = write_diff(patches, checkout, out, part == 'a' ? "a-000" : "b-000", err);
    for (guint i = 0; i < mutants->len; i++) {
        const struct mutant *mutant = &g_array_index(mutants, struct mutant, i);
        g_autofree char *name = g_strdup_printf("%c-%03u", part, i + 1);
        g_autofree char *after = mutant->text;
        GPtrArray *original = mutant->hunk->lines;
        g_autoptr(GPtrArray) mutated = mutated_lines(mutant);
        mutant->hunk->lines = mutated;
        written = written && write_diff(patches, checkout, out, name, err);
        mutant->hunk->lines = original;
        const char *before = original->pdata[mutant->line];
        g_autofree char *file = g_path_get_basename(mutant->hunk->path);
        const char *const cells[] = {name, file, mutant->kind, before + strspn(before, " "),
                                     after + strspn(after, " ")};
        g_autoptr(GPtrArray) row = g_ptr_array_new();
        for (size_t c = 0; c < G_N_ELEMENTS(cells); c++)
            g_ptr_array_add(row, (void *)cells[c]);
        csv_append_row(table, row);
    }
    return written;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) patches = g_ptr_array_new_with_free_func((GDestroyNotify)patch_free);
    g_autoptr(GString) table = g_string_new("mutant,file,kind,before,after\n");
    if (argc != 4)
        error_set(&error, ERROR_OTHER, "usage: mutate SOLUTIONS CHECKOUT OUT");
    for (char part = 'a'; part <= 'b' && !error; part++) {
        g_autofree char *name = g_strdup_printf("%s/solution-%c.patch", argv[1], part);
        g_autofree char *text = NULL;
        struct patch *patch =
            g_file_get_contents(name, &text, NULL, &error) ? patch_parse(name, text, &error) : NULL;
        if (!patch)
            break;
        g_ptr_array_add(patches, patch);
        write_part(patches, part, argv[2], argv[3], table, &error);
    }
    if (!error && file_write_in(argv[3], "mutants.csv", table->str, &error))
        return 0;
    (void)fprintf(stderr, "mutate: %s\n", error->message);
    return 2;
}
