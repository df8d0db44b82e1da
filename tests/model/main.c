/*
 * model CONFIG FLAW...: answers the plan and the figures in the current folder, as the
 * microtests' host and printer would.
 */
#include "model.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/testbench/scenario.h"

#include <stdio.h>
#include <stdlib.h>

static void run_kernel(GString *out, char *const *words, const struct config *config,
                       uint64_t flaws)
{
    g_autofree char *name = g_strconcat(words[0], ".S", NULL);
    g_autofree char *source = file_read_in(".", name);
    struct toy_kernel *kernel = model_parse(source);
    uint64_t counts[MICRO_MAX_CORES][MODEL_COUNTERS];
    bool ran = model_run(kernel, config, (int)strtol(words[1], NULL, 10), flaws, counts);
    model_free(kernel);
    g_string_append_printf(out, "MICRO %s %s %s", words[0], words[1],
                           ran ? "ok 0" : "failed Aborted");
    for (int i = 0; ran && i < config->cores * MODEL_COUNTERS; i++)
        g_string_append_printf(out, "%c%" PRIu64, i % MODEL_COUNTERS ? ',' : ' ',
                               counts[i / MODEL_COUNTERS][i % MODEL_COUNTERS]);
    if (ran && g_str_equal(words[3], "2"))
        g_string_append_printf(out, "\nMICRO %s %s carry %d", words[0], words[1],
                               !(flaws & FLAW(WIDTH_32)));
    for (int core = 0; ran && core < config->cores && g_str_equal(words[3], "3"); core++) {
        g_autofree char *dump = model_dump(core, counts[core], flaws);
        g_string_append_printf(out, "\nCOUNTERS %s %s", words[0], dump);
    }
    g_string_append_c(out, '\n');
}

static void print_figures(GString *out, char *const *words, uint64_t flaws)
{
    uint64_t counts[SCENARIO_MAX_CORES][MODEL_COUNTERS];
    int cores = (int)strtol(words[5], NULL, 10);
    for (int i = 0; i < cores * MODEL_COUNTERS; i++)
        counts[i / MODEL_COUNTERS][i % MODEL_COUNTERS] = strtoull(words[6 + i], NULL, 10);
    g_string_append_printf(out, "\nREPORT %s\n", words[0]);
    bool printed =
        model_report(out, cores, counts, g_str_equal(words[1], "1") ? flaws : FLAW(NO_LINE));
    g_string_append_printf(out, "\nREPORT %s %s\n", words[0], printed ? "ok" : "failed");
}

int main(int argc, char **argv)
{
    uint64_t flaws = 0;
    for (int i = 2; i < argc; i++) {
        enum flaw flaw = 0;
        while (flaw < FLAW_COUNT && !g_str_equal(flaw_rows[flaw].name, argv[i]))
            flaw++;
        if (flaw == FLAW_COUNT)
            return 2;
        flaws |= (uint64_t)1 << flaw;
    }
    g_autoptr(GString) out = g_string_new("");
    for (int figures = 0; figures < 2; figures++) {
        g_autofree char *text = file_read_in(".", figures ? "figures" : "plan");
        g_autoptr(GPtrArray) lines = text_lines(text ? text : "");
        for (guint i = (guint)figures; i < lines->len; i++) {
            g_auto(GStrv) words = text_words(lines->pdata[i]);
            if (figures)
                print_figures(out, words, flaws);
            else
                run_kernel(out, words, config_find(argv[1]), flaws);
        }
    }
    return fputs(out->str, stdout) < 0;
}
