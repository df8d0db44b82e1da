#include "log/run.h"

#include "base/text.h"

const char *const unit_names[UNIT_COUNT] = {"alu", "fpu", "lsu", "sfu"};
const char *const unit_labels[UNIT_COUNT] = {"ALU", "FPU", "LSU", "SFU"};

static void report_clear(void *data)
{
    struct report *report = data;
    for (guint i = 0; i < report->cores->len; i++)
        g_free(report_core(report, i)->breakdown);
    g_free(report->total.breakdown);
    g_array_unref(report->cores);
}

struct run *run_new(const char *path, long line)
{
    struct run *run = g_new0(struct run, 1);
    run->path = g_strdup(path);
    run->first_line = run->last_line = line;
    run->variant = g_strdup("");
    run->reports = g_array_new(false, false, sizeof(struct report));
    g_array_set_clear_func(run->reports, report_clear);
    return run;
}

void run_free(struct run *run)
{
    g_free(run->path);
    g_free(run->source);
    g_free(run->driver);
    g_free(run->app);
    g_free(run->variant);
    for (int i = 0; i < FAULT_COUNT; i++)
        g_free(run->faults[i].text);
    g_array_unref(run->reports);
    g_free(run);
}

GPtrArray *run_array_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
}

struct report *run_add_report(struct run *run, long line)
{
    struct report report = {.first_line = line};
    report.cores = g_array_new(false, true, sizeof(struct section));
    g_array_append_val(run->reports, report);
    return run_report(run);
}

struct report *run_report(const struct run *run)
{
    guint count = run->reports->len;
    return count ? &g_array_index(run->reports, struct report, count - 1) : NULL;
}

const struct section *run_figures(const struct run *run)
{
    const struct report *report = run_report(run);
    return report && report->total.line ? &report->total : NULL;
}

void run_add_fault(struct run *run, enum fault fault, long line, const char *text)
{
    if (!run->faults[fault].text)
        run->faults[fault] = (struct evidence){line, g_strndup(text, MIN(strlen(text), 240))};
}

void run_accept_misworded(struct run *run)
{
    struct report *report = run_report(run);
    for (guint i = 0; report && i <= report->cores->len; i++) {
        struct section *section = i < report->cores->len ? report_core(report, i) : &report->total;
        const struct misworded *misworded = &section->misworded;
        if (section->line || !misworded->line)
            continue;
        section->line = misworded->line;
        section->stalls = misworded->stalls;
        memcpy(section->share, misworded->share, sizeof section->share);
        if (misworded->unrecognised)
            run_add_fault(run, FAULT_FORM, section->line, "a line that begins with other words");
        if (misworded->misplaced)
            run_add_fault(run, FAULT_MISPLACED, section->line,
                          "it does not follow its stalls: line");
    }
}

char *run_label(const struct run *run)
{
    char cores[24] = "c?";
    if (run->cores)
        g_snprintf(cores, sizeof cores, "c%" PRIu64, run->cores);
    return g_strjoin(" ", run->driver ? run->driver : "?", run->app ? run->app : "?", cores,
                     *run->variant ? run->variant : NULL, NULL);
}

struct section *report_core(const struct report *report, guint core)
{
    return &g_array_index(report->cores, struct section, core);
}

enum unit section_top_unit(const struct section *section)
{
    enum unit top = UNIT_ALU;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        top = section->share[unit] > section->share[top] ? unit : top;
    return top;
}
