#include "base/json.h"
#include "vortex/log/table.h"
#include "vortex/report/report.h"

#define VERIFY_FORMAT 1

static json_t *breakdown_json(const struct section *section)
{
    json_t *lines = json_object();
    for (int form = 0; form < MAX_FORMS; form++) {
        const struct count_line *tally = section_line(section, form);
        if (!tally)
            continue;
        json_t *counts = json_pack("{so}", "total", json_count(tally->total));
        for (int i = 0; i < line_forms[form].field_count; i++) {
            const struct figure *figure = &tally->figures[i];
            g_autofree char *key =
                g_strconcat(line_forms[form].fields[i],
                            figure->standing == STANDING_APART ? "_apart" : "", NULL);
            json_object_set_new(
                counts, key,
                figure->standing == STANDING_NOT_COUNTED ? json_null() : json_count(figure->count));
        }
        json_object_set_new(lines, line_forms[form].key, counts);
    }
    return lines;
}

/* A figure whose line is absent is null, never 0. */
static json_t *add_figures(json_t *object, const struct section *section)
{
    for (enum cell cell = 0; cell < CELL_COUNT; cell++) {
        uint64_t value;
        bool known = table_cell(section, cell, &value);
        json_object_set_new(object, table_column(cell), known ? json_count(value) : json_null());
    }
    if (section->lines)
        json_object_set_new(object, "breakdown", breakdown_json(section));
    return object;
}

static json_t *run_json(const struct verdict *verdict, const struct run *run)
{
    const struct report *report = run_report(run);
    const struct section *figures = run_figures(run);
    json_t *object = json_pack(
        "{so sI so so so so sb ss?}", "file", json_text(run->path), "line",
        (json_int_t)run->first_line, "driver", json_text(run->driver), "app", json_text(run->app),
        "cores", run->cores ? json_count(run->cores) : json_null(), "settings",
        json_text(run->variant), "ok", !verdict_run_failed(verdict, run), "top_unit",
        figures && figures->stalls ? unit_names[section_top_unit(figures)] : NULL);
    add_figures(object, report ? &report->total : &(struct section){0});
    json_t *cores = json_array();
    for (guint i = 0; report && i < report->cores->len; i++)
        json_array_append_new(cores, add_figures(json_object(), report_core(report, i)));
    json_object_set_new(object, "per_core", cores);
    json_t *earlier = json_array();
    for (guint i = 0; i + 1 < run->reports->len; i++)
        json_array_append_new(
            earlier,
            add_figures(json_object(), &g_array_index(run->reports, struct report, i).total));
    json_object_set_new(object, "earlier_reports", earlier);
    return object;
}

static json_t *check_json(const struct check *check)
{
    g_autofree char *label = check->run ? run_label(check->run) : NULL;
    return json_pack("{ss ss so so sI so so}", "rule", check->rule, "status",
                     status_names[check->status], "run", json_text(label), "file",
                     json_text(check->run ? check->run->path : NULL), "line",
                     (json_int_t)check->line, "message", json_text(check->message), "hint",
                     json_text(check->hint));
}

char *report_json(const struct verdict *verdict)
{
    g_autoptr(json_t) root = stored_new("vxstall-verify", VERIFY_FORMAT);
    json_object_set_new(root, "ok", json_boolean(!verdict->counts[STATUS_FAILED]));
    for (enum status status = 0; status < STATUS_COUNT; status++)
        json_object_set_new(root, status_names[status], json_count(verdict->counts[status]));
    json_t *runs = json_array();
    for (guint i = 0; i < verdict->runs->len; i++)
        json_array_append_new(runs, run_json(verdict, verdict->runs->pdata[i]));
    json_object_set_new(root, "runs", runs);
    json_t *checks = json_array();
    for (guint i = 0; i < verdict->checks->len; i++)
        json_array_append_new(checks, check_json(verdict_check(verdict, i)));
    json_object_set_new(root, "checks", checks);
    return stored_text(root);
}
