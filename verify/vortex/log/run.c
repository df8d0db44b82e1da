#include "vortex/log/run.h"

#include "base/file.h"
#include "base/text.h"

#define MAX_FAULT_TEXT 240
#define MAX_SETTINGS_TEXT 4096 /* nothing is added to a longer one */

const char *const model_names[MODEL_COUNT] = {"simx", "rtlsim"};

const char *const handout_apps[] = {"demo", "vecadd", "sgemm", NULL};

bool app_is_of_handout(const char *app)
{
    return app && g_strv_contains(handout_apps, app);
}

enum unit unit_of_cause(const struct assignment *assignment, enum cause cause)
{
    return cause <= CAUSE_SFU ? (enum unit)cause : assignment->remainder;
}

enum model model_find(const char *driver)
{
    enum model model = 0;
    while (model < MODEL_COUNT && g_strcmp0(driver, model_names[model]) != 0)
        model++;
    return model;
}

static void report_clear(void *data)
{
    struct report *report = data;
    for (guint i = 0; i < report->cores->len; i++)
        g_free(report_core(report, i)->lines);
    g_free(report->total.lines);
    g_array_unref(report->cores);
    g_string_free(report->text, true);
}

struct run *run_new(const struct assignment *assignment, const char *path, long line)
{
    struct run *run = g_new0(struct run, 1);
    run->assignment = assignment;
    run->path = g_strdup(path);
    run->first_line = line;
    run->last_line = line;
    run->variant = g_strdup("");
    run->work = g_strdup("");
    run->reports = g_array_new(false, false, sizeof(struct report));
    g_array_set_clear_func(run->reports, report_clear);
    run->profiles = profiles_new();
    return run;
}

void run_free(struct run *run)
{
    g_free(run->path);
    g_free(run->source);
    g_free(run->driver);
    g_free(run->app);
    g_free(run->variant);
    g_free(run->work);
    for (int i = 0; i < FAULT_COUNT; i++)
        g_free(run->faults[i].text);
    g_array_unref(run->reports);
    g_ptr_array_unref(run->profiles);
    g_free(run->folder);
    g_free(run);
}

GPtrArray *run_array_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
}

struct report *run_add_report(struct run *run, long line)
{
    struct report report = {.first_line = line, .text = g_string_new("")};
    report.cores = g_array_new(false, true, sizeof(struct section));
    g_array_append_val(run->reports, report);
    return run_report(run);
}

const struct report *run_report_at(const struct run *run, guint index)
{
    return &g_array_index(run->reports, struct report, index);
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
        run->faults[fault] = (struct fault_line){
            .line = line, .text = g_strndup(text, MIN(strlen(text), MAX_FAULT_TEXT))};
}

static void accept_misworded(struct run *run, struct section *section)
{
    const struct misworded *misworded = &section->misworded;
    if (section->line || !misworded->line)
        return;
    section->line = misworded->line;
    section->stalls = misworded->stalls;
    memcpy(section->share, misworded->share, sizeof section->share);
    if (misworded->unrecognised)
        run_add_fault(run, FAULT_FORM, section->line, "a line that begins with other words");
    if (misworded->misplaced)
        run_add_fault(run, FAULT_MISPLACED, section->line, "it does not follow its stalls: line");
}

void run_accept_misworded(struct run *run)
{
    struct report *report = run_report(run);
    if (!report)
        return;
    for (guint i = 0; i < report->cores->len; i++)
        accept_misworded(run, report_core(report, i));
    accept_misworded(run, &report->total);
}

bool run_is_unchecked(const struct run *run)
{
    bool is_labelled = strstr(run->variant, "label=") != NULL;
    bool is_outside_vortex = run->folder && g_path_is_absolute(run->folder);
    bool is_users_own = !app_is_of_handout(run->app) || is_labelled || is_outside_vortex;
    return is_users_own && run->ended && !run->passed_line;
}

char *run_label(const struct run *run)
{
    const char *file = run->source ? run->source : run->path;
    GString *label = g_string_new(run->driver);
    g_string_append_printf(label, " %s", run->app ? run->app : file_base_name(file));
    if (run->cores)
        g_string_append_printf(label, " c%" PRIu64, run->cores);
    g_string_append_printf(label, " %s", run->variant);
    return g_strstrip(g_string_free(label, false));
}

enum model run_model(const struct run *run)
{
    return model_find(run->driver);
}

bool run_same_work(const struct run *a, const struct run *b)
{
    return a->app && !g_strcmp0(a->app, b->app) && a->cores == b->cores &&
           g_str_equal(a->variant, b->variant);
}

bool run_same(const struct run *a, const struct run *b)
{
    return run_same_work(a, b) && !g_strcmp0(a->driver, b->driver);
}

const struct run *runs_find(const GPtrArray *runs, const struct run *like, const char *driver)
{
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = runs->pdata[i];
        if (run_same_work(run, like) && !g_strcmp0(run->driver, driver))
            return run;
    }
    return NULL;
}

void run_add_variant(struct run *run, const char *text)
{
    if (strlen(run->variant) < MAX_SETTINGS_TEXT)
        text_replace(&run->variant,
                     g_strconcat(run->variant, *run->variant ? " " : "", text, NULL));
}

void run_add_work(struct run *run, const char *text)
{
    run_add_variant(run, text);
    if (strlen(run->work) < MAX_SETTINGS_TEXT)
        text_replace(&run->work, g_strconcat(run->work, " ", text, NULL));
}

void run_add_label(struct run *run, const char *label)
{
    g_autofree char *word = g_strdup_printf("label=%.80s", label);
    run_add_variant(run, word);
}

struct coverage run_coverage(const struct run *run, const struct report *report)
{
    uint64_t last = profiles_launches(run->profiles, report->first_line);
    uint64_t issued = 0;
    guint end = profiles_first_of(run->profiles, last + 1);
    for (guint i = profiles_first_of(run->profiles, last); i < end; i++)
        issued += profiles_at(run->profiles, i)->totals.issued;
    bool restarted = run_model(run) != MODEL_RTL && issued == report->total.instrs;
    return (struct coverage){.first = restarted ? last : MIN(last, 1), .last = last};
}

const struct count_line *section_line(const struct section *section, int form)
{
    return section->lines && section->lines[form].line ? &section->lines[form] : NULL;
}

struct section *report_core(const struct report *report, guint core)
{
    return &g_array_index(report->cores, struct section, core);
}

guint report_section_count(const struct report *report)
{
    return report->cores->len + 1;
}

const struct section *report_section(const struct report *report, guint index)
{
    return index < report->cores->len ? report_core(report, index) : &report->total;
}

enum unit section_top_unit(const struct section *section)
{
    enum unit top = UNIT_ALU;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        if (section->share[unit] > section->share[top])
            top = unit;
    return top;
}

bool section_is_uncounted(const struct assignment *assignment, const struct section *section)
{
    return !section->share[UNIT_FPU] && !section->share[unit_in(assignment, UNIT_LSU)];
}
