/* Grouped bars around a line at 1, as a PDF for a paper. It has only greys and hatchings. */
#ifndef VXSTALL_DOC_FIGURE_H
#define VXSTALL_DOC_FIGURE_H

#include <glib.h>

#define FIGURE_MAX_SERIES 12

struct figure_bar {
    double value;
    const char *absent; /* stands in the bar's place; NULL if there is a value */
};

/* Its texts are in ASCII. The last group is the mean, and is set apart. */
struct bar_figure {
    const char *axis;
    const GPtrArray *series;
    const GPtrArray *groups;
    const GArray *bars; /* group after group */
};

char *figure_draw(const struct bar_figure *figure);

#endif
