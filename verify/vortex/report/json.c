#include "base/json.h"
#include "vortex/log/table.h"
#include "vortex/report/report.h"

#define VERIFY_FORMAT 1

static json_t *breakdown_json(const struct section *section)
{
    json_t *lines = json_object();
    for (int form = 0; form < MAX_FORMS; form++) {
        const struct count_line *counts = section_line(section, form);
        if (!counts)
            continue;
        json_t *object = json_pack("{so}", "total", json_count(counts->total));
        for (int i = 0; i < line_forms[form].field_count; i++) {
            const struct figure *figure = &counts->figures[i];
            g_autofree char *key = g_strconcat(line_forms[form].fields[i],
                                               figure->kind == FIGURE_APART ? "_apart" : "", NULL);
            json_object_set_new(object, key,
                                figure->kind == FIGURE_NOT_COUNTED ? json_null()
                                                                   : json_count(figure->count));
        }
        json_object_set_new(lines, line_forms[form].key, object);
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

static json_t *cores_json(const struct report *report)
{
    json_t *cores = json_array();
    for (guint i = 0; report && i < report->cores->len; i++)
        json_array_append_new(cores, add_figures(json_object(), report_core(report, i)));
    return cores;
}

static json_t *earlier_reports_json(const struct run *run)
{
    json_t *reports = json_array();
    for (guint i = 0; i + 1 < run->reports->len; i++)
        json_array_append_new(reports, add_figures(json_object(), &run_report_at(run, i)->total));
    return reports;
}

static json_t *run_json(const struct verdict *verdict, const struct run *run)
{
    static const struct section no_figures;
    const struct report *report = run_report(run);
    const struct section *figures = run_figures(run);
    const char *top_unit = NULL;
    if (figures && figures->stalls)
        top_unit = unit_names[section_top_unit(figures)];
    json_t *object = json_object();
    json_object_set_new(object, "file", json_text(run->path));
    json_object_set_new(object, "line", json_integer(run->first_line));
    json_object_set_new(object, "driver", json_text(run->driver));
    json_object_set_new(object, "app", json_text(run->app));
    json_object_set_new(object, "cores", run->cores ? json_count(run->cores) : json_null());
    json_object_set_new(object, "settings", json_text(run->variant));
    json_object_set_new(object, "ok", json_boolean(!verdict_run_failed(verdict, run)));
    json_object_set_new(object, "top_unit", json_text(top_unit));
    add_figures(object, report ? &report->total : &no_figures);
    json_object_set_new(object, "per_core", cores_json(report));
    json_object_set_new(object, "earlier_reports", earlier_reports_json(run));
    return object;
}

static json_t *check_json(const struct check *check)
{
    g_autofree char *label = check->run ? run_label(check->run) : NULL;
    json_t *object = json_object();
    json_object_set_new(object, "rule", json_text(check->rule));
    json_object_set_new(object, "status", json_text(status_names[check->status]));
    json_object_set_new(object, "run", json_text(label));
    json_object_set_new(object, "file", json_text(check->run ? check->run->path : NULL));
    json_object_set_new(object, "line", json_integer(check->line));
    json_object_set_new(object, "message", json_text(check->message));
    json_object_set_new(object, "hint", json_text(check->hint));
    return object;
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
