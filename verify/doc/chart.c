#include "doc/chart.h"

#include "doc/document.h"

#include <math.h>

/* Lengths are in pixels. */
#define WIDTH 760
#define MARGIN 8
#define LEFT 250 /* where bars start, after their labels */
#define PLOT 450 /* the length of a full bar */
#define TOP 56   /* below the title and the legend */
#define LEGEND_STEP 100.0
#define GROUP_GAP 10
#define ROOM_FOR_SHARE 24 /* a narrower box gets no text */
#define ROOM_FOR_NAME 80
#define ROOM_FOR_SUM 100 /* beside the longest bar */

#define MOST_PERCENT 102 /* rounded shares can add up to this */
#define FEW_POINTS 9     /* a line chart with fewer has room for every label and value */

static const struct {
    const char *fill;
    const char *ink;
    const char *dashes;
} styles[CHART_MAX_SERIES] = {
    {"#0b4f8a", "#fff", "none"},    {"#f0a830", "#000", "7 4"}, {"#a8d8f0", "#000", "2 3"},
    {"#222222", "#fff", "9 3 2 3"}, {"#b06aa0", "#000", "4 4"}, {"#e4e4e4", "#000", "1 5"},
    {"#6b6b6b", "#fff", "12 4"},
};

static void row_clear(void *data)
{
    struct chart_row *row = data;
    g_free(row->group);
    g_free(row->label);
}

struct chart *chart_new(const char *title, const char *const *series, int series_count)
{
    struct chart *chart = g_new0(struct chart, 1);
    *chart = (struct chart){.title = markup_escape(title),
                            .series = series,
                            .series_count = series_count,
                            .rows = g_array_new(false, false, sizeof(struct chart_row))};
    g_array_set_clear_func(chart->rows, row_clear);
    return chart;
}

void chart_free(struct chart *chart)
{
    g_free(chart->title);
    g_array_unref(chart->rows);
    g_free(chart);
}

struct chart_row *chart_add(struct chart *chart, const char *group, const char *label,
                            const double *values)
{
    struct chart_row row = {.group = markup_escape(group),
                            .label = markup_escape(label),
                            .values = {0},
                            .apart = false};
    for (int s = 0; s < chart->series_count; s++)
        row.values[s] = values[s];
    g_array_append_val(chart->rows, row);
    return &g_array_index(chart->rows, struct chart_row, chart->rows->len - 1);
}

static const struct chart_row *row_at(const struct chart *chart, guint index)
{
    return &g_array_index(chart->rows, struct chart_row, index);
}

static void draw_text(GString *svg, double x, double y, const char *attributes, const char *text)
{
    g_string_append_printf(svg, "<text x=\"%.1f\" y=\"%.1f\" %s>%s</text>\n", x, y, attributes,
                           text);
}

static void draw_box(GString *svg, double x, double y, double width, double height, int series)
{
    g_string_append_printf(svg,
                           "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\" "
                           "stroke=\"#fff\"/>\n",
                           x, y, width, height, styles[series].fill);
}

/* About three significant digits. */
static int decimals_of(double value)
{
    if (value == round(value))
        return 0;
    if (value < 10)
        return 2;
    return value < 100 ? 1 : 0;
}

static void draw_value(GString *svg, double x, double y, const char *attributes, double value)
{
    g_autofree char *text = g_strdup_printf("%.*f", decimals_of(value), value);
    draw_text(svg, x, y, attributes, text);
}

/* Puts the title and the legend around a drawing, which it frees. */
static char *frame(const struct chart *chart, GString *drawing, double height)
{
    g_autoptr(GString) body = drawing;
    if (!chart->rows->len)
        return NULL;
    GString *svg = g_string_new("");
    g_string_printf(
        svg,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"%d\" height=\"%.0f\" "
        "viewBox=\"0 0 %d %.0f\" font-family=\"sans-serif\" font-size=\"12\">\n"
        "<title>%s</title><rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
        WIDTH, height, WIDTH, height, chart->title);
    draw_text(svg, MARGIN, 20, "font-size=\"14\" font-weight=\"bold\"", chart->title);
    for (int s = 0; s < chart->series_count; s++) {
        g_autofree char *name = markup_escape(chart->series[s]);
        double x = MARGIN + LEGEND_STEP * s;
        draw_box(svg, x, 30, 14, 14, s);
        draw_text(svg, x + 19, 41, "", name);
    }
    g_string_append_printf(svg, "%s</svg>\n", body->str);
    return g_string_free(svg, false);
}

/* Draws a row's labels, and returns where its bars start. */
static double start_row(GString *svg, const struct chart *chart, guint index, double y,
                        double height)
{
    const struct chart_row *row = row_at(chart, index);
    if (!index || !g_str_equal(row->group, row_at(chart, index - 1)->group)) {
        if (index)
            y += GROUP_GAP;
        draw_text(svg, MARGIN, y + height / 2 + 4, "font-weight=\"bold\"", row->group);
    }
    draw_text(svg, LEFT - MARGIN, y + height / 2 + 4, "text-anchor=\"end\"", row->label);
    return y;
}

char *chart_stacked_shares(const struct chart *chart)
{
    const double height = 20;
    GString *svg = g_string_new("");
    double y = TOP;
    for (guint r = 0; r < chart->rows->len; r++) {
        y = start_row(svg, chart, r, y, height);
        double used = 0;
        for (int s = 0; s < chart->series_count; s++) {
            double value = row_at(chart, r)->values[s];
            double width = fmin(value, MOST_PERCENT - used) * PLOT / 100;
            if (isnan(value) || value <= 0 || width <= 0)
                continue;
            double x = LEFT + used * PLOT / 100;
            draw_box(svg, x, y, width, height, s);
            g_autofree char *text =
                g_strdup_printf("%s %.0f%%", width > ROOM_FOR_NAME ? chart->series[s] : "", value);
            g_autofree char *ink =
                g_strdup_printf("text-anchor=\"middle\" fill=\"%s\"", styles[s].ink);
            if (width > ROOM_FOR_SHARE)
                draw_text(svg, x + width / 2, y + 14, ink, text);
            used += value;
        }
        y += height + 1;
    }
    return frame(chart, svg, y + MARGIN);
}

static double row_sum(const struct chart *chart, guint index)
{
    double sum = 0;
    for (int s = 0; s < chart->series_count; s++)
        sum += fmax(row_at(chart, index)->values[s], 0);
    return sum;
}

/* Labels stand above the bars, since a run's name may be as long as the chart is wide. */
char *chart_stacked_values(const struct chart *chart)
{
    const double height = 16;
    double most = 1;
    for (guint r = 0; r < chart->rows->len; r++)
        most = fmax(most, row_sum(chart, r));
    GString *svg = g_string_new("");
    double y = TOP;
    for (guint r = 0; r < chart->rows->len; r++) {
        const struct chart_row *row = row_at(chart, r);
        g_autofree char *label = g_strconcat(row->group, *row->group ? ": " : "", row->label, NULL);
        draw_text(svg, MARGIN, y + 12, "", label);
        double x = MARGIN;
        for (int s = 0; s < chart->series_count; s++) {
            double width = fmax(row->values[s], 0) * (WIDTH - ROOM_FOR_SUM) / most;
            if (width > 0)
                draw_box(svg, x, y + height, width, height, s);
            x += width;
        }
        draw_value(svg, x + 4, y + height + 12, "font-size=\"11\"", row_sum(chart, r));
        y += 2 * height + 6;
    }
    return frame(chart, svg, y + MARGIN);
}

static double greatest(const struct chart *chart)
{
    double most = 0;
    for (guint r = 0; r < chart->rows->len; r++)
        for (int s = 0; s < chart->series_count; s++)
            most = fmax(most, row_at(chart, r)->values[s]);
    return most > 0 ? most : 1;
}

char *chart_bars(const struct chart *chart)
{
    const double height = 12;
    double scale = PLOT / greatest(chart);
    GString *svg = g_string_new("");
    double y = TOP;
    for (guint r = 0; r < chart->rows->len; r++) {
        y = start_row(svg, chart, r, y, height * chart->series_count);
        for (int s = 0; s < chart->series_count; s++) {
            double value = row_at(chart, r)->values[s];
            if (value >= 0) {
                draw_box(svg, LEFT, y, value * scale, height, s);
                draw_value(svg, LEFT + value * scale + 4, y + 10, "font-size=\"11\"", value);
            }
            y += height;
        }
        y += 4;
    }
    return frame(chart, svg, y + MARGIN);
}

/* A later series has a smaller mark, with its value to the right, so that equal values both show.
 */
static void draw_point(GString *svg, const struct chart *chart, int series, double x, double y,
                       double value)
{
    double size = series == 0 ? 13 : 7;
    draw_box(svg, x - size / 2, y - size / 2, size, size, series);
    if (chart->rows->len >= FEW_POINTS)
        return;
    if (series == 0)
        draw_value(svg, x - 6, y - 11, "text-anchor=\"end\" font-size=\"11\"", value);
    else
        draw_value(svg, x + 10, y + 4, "font-size=\"11\"", value);
}

struct axes {
    double left;
    double bottom;
    double step;  /* from one row to the next */
    double scale; /* the height of the value 1 */
};

static void draw_series(GString *svg, const struct chart *chart, int series,
                        const struct axes *axes)
{
    g_autoptr(GString) points = g_string_new("");
    bool joined = false;
    for (guint r = 0; r < chart->rows->len; r++) {
        const struct chart_row *row = row_at(chart, r);
        double x = axes->left + axes->step * r;
        double y = axes->bottom - row->values[series] * axes->scale;
        if (row->apart)
            joined = false;
        if (isnan(y))
            continue;
        g_string_append_printf(points, "%c%.1f,%.1f", joined ? 'L' : 'M', x, y);
        joined = true;
        draw_point(svg, chart, series, x, y, row->values[series]);
    }
    g_string_append_printf(svg,
                           "<path d=\"%s\" fill=\"none\" stroke=\"%s\" "
                           "stroke-width=\"2\" stroke-dasharray=\"%s\"/>\n",
                           points->str, styles[series].fill, styles[series].dashes);
}

char *chart_lines(const struct chart *chart)
{
    const int intervals = 2; /* between the lines of the grid */
    double most = greatest(chart);
    struct axes axes = {.left = 90, .bottom = 220};
    axes.scale = (axes.bottom - TOP - 20) / most;
    axes.step = (WIDTH - axes.left - 70) / MAX(chart->rows->len - 1.0, 1);
    GString *svg = g_string_new("");
    for (int tick = 0; tick <= intervals; tick++) {
        double y = axes.bottom - most * axes.scale * tick / intervals;
        g_string_append_printf(svg, "<path d=\"M%.0f %.1fH%d\" stroke=\"#ccc\"/>\n", axes.left - 10,
                               y, WIDTH - 50);
        draw_value(svg, axes.left - 16, y + 4, "text-anchor=\"end\"", most * tick / intervals);
    }
    guint rows_per_label = 1 + chart->rows->len / FEW_POINTS;
    for (guint r = 0; r < chart->rows->len; r += rows_per_label)
        draw_text(svg, axes.left + axes.step * r, axes.bottom + 18, "text-anchor=\"middle\"",
                  row_at(chart, r)->label);
    for (int s = 0; s < chart->series_count; s++)
        draw_series(svg, chart, s, &axes);
    return frame(chart, svg, axes.bottom + 30);
}
