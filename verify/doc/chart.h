/* Charts as SVG. Series differ in lightness and carry labels, so no reading depends on hue. */
#ifndef VXSTALL_DOC_CHART_H
#define VXSTALL_DOC_CHART_H

#include <glib.h>
#include <stdbool.h>

#define CHART_MAX_SERIES 7

struct chart_row {
    char *group; /* rows of one group stand together; may be "" */
    char *label;
    double values[CHART_MAX_SERIES]; /* NaN where there is none */
    bool apart;                      /* no line joins it to the rows before it */
};

typedef struct chart {
    char *title;
    const char *const *series;
    int series_count;
    GArray *rows;
} chart_t;

struct chart *chart_new(const char *title, const char *const *series, int series_count);
void chart_free(struct chart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(chart_t, chart_free)

struct chart_row *chart_add(struct chart *chart, const char *group, const char *label,
                            const double *values);

/* Each returns NULL for a chart with no rows. */
char *chart_stacked_shares(const struct chart *chart); /* percentages, one bar a row */
char *chart_stacked_values(const struct chart *chart); /* absolute values, one bar a row */
char *chart_bars(const struct chart *chart);           /* a bar for each series of a row */
char *chart_lines(const struct chart *chart); /* rows from left to right, a line a series */

#endif
