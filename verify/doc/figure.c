#include "doc/figure.h"

#include "base/text.h"
#include "doc/pdf.h"

#include <math.h>

/* Lengths are in points. */
#define COLUMN 240 /* of a paper that has two */
#define LEFT 32
#define MARGIN 3
#define PLOT 95
#define LEAST_BAR 7
#define LEAST_GAP 6
#define TEXT 7.5
#define SMALL_TEXT 6
#define LEGEND_ROW 11
#define KEY 8
#define HATCH 3
#define ROOM_FOR_VALUE 16
#define MOST_TICKS 6

/* Helvetica's, from the blank to the tilde, in thousandths of its size. */
static const short widths[] = {
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333,  278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667,
    611, 778, 722, 278, 500, 667, 556, 833, 722, 778, 667, 778, 722, 667,  611, 722, 667, 944, 667,
    667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556, 556, 278,  556, 556, 222, 222, 500,
    222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500,  500, 334, 260, 334, 584};

static double width_of(const char *text, double size)
{
    double width = 0;
    for (; *text; text++)
        width += g_ascii_isprint(*text) ? widths[*text - ' '] : 0;
    return width * size / 1000;
}

struct label {
    double x;
    double y;
    double size;
    double degrees;
    double anchor; /* the part of the text that lies before the point */
};

static void draw_text(GString *page, struct label label, const char *text)
{
    double cosine = cos(label.degrees * G_PI / 180);
    double sine = sin(label.degrees * G_PI / 180);
    double before = label.anchor * width_of(text, label.size);
    g_autofree char *safe = text_substitute("[()\\\\]", "\\\\\\0", text);
    g_string_append_printf(page, "0 g BT /F %.1f Tf %.3f %.3f %.3f %.3f %.2f %.2f Tm (%s) Tj ET\n",
                           label.size, cosine, sine, -sine, cosine, label.x - before * cosine,
                           label.y - before * sine, safe);
}

struct box {
    double x;
    double y;
    double width;
    double height;
};

/* From the box's one corner to the other. style is PDF's operators. */
static void draw_line(GString *page, const char *style, struct box box)
{
    g_string_append_printf(page, "q %s %.2f %.2f m %.2f %.2f l S Q\n", style, box.x, box.y,
                           box.x + box.width, box.y + box.height);
}

/* Neighbours differ much in grey, and each further four series get another hatching. */
static void draw_bar(GString *page, struct box box, guint series)
{
    static const double greys[] = {0.85, 0.55, 0.2, 1};
    double grey = greys[series % G_N_ELEMENTS(greys)];
    guint hatching = series / G_N_ELEMENTS(greys);
    g_autofree char *path =
        g_strdup_printf("%.2f %.2f %.2f %.2f re", box.x, box.y, box.width, box.height);
    g_string_append_printf(page, "q %.2f g 0 G 0.4 w %s B %s W n\n", grey, path, path);
    for (int i = 0; hatching && i * HATCH < box.height + box.width; i++) {
        struct box line = {.x = box.x, .y = box.y - box.width + i * HATCH, .width = box.width};
        line.height = hatching == 1 ? box.width : 0;
        draw_line(page, grey < 0.5 ? "1 G" : "0 G", line);
    }
    g_string_append(page, "Q\n");
}

struct plot {
    struct box box;
    double group; /* the width of one */
    double tick;
    double most;
    bool slanted; /* the groups' names are too long to stand level */
};

static const struct figure_bar *bar_at(const struct bar_figure *figure, guint index)
{
    return &g_array_index(figure->bars, struct figure_bar, index);
}

static struct plot lay_out(const struct bar_figure *figure)
{
    double highest = 1;
    for (guint i = 0; i < figure->bars->len; i++)
        if (!bar_at(figure, i)->absent)
            highest = fmax(highest, bar_at(figure, i)->value);
    struct plot plot = {.most = highest * PLOT / (PLOT - ROOM_FOR_VALUE), .tick = 0.25};
    while (plot.most / plot.tick > MOST_TICKS)
        plot.tick *= 2;
    plot.group = fmax(figure->series->len * LEAST_BAR + LEAST_GAP,
                      (double)(COLUMN - LEFT - MARGIN) / figure->groups->len);
    double longest = 0;
    for (guint i = 0; i < figure->groups->len; i++)
        longest = fmax(longest, width_of(figure->groups->pdata[i], TEXT));
    plot.slanted = longest > plot.group - MARGIN;
    double overhang = width_of(figure->groups->pdata[0], TEXT) - plot.group / 2;
    plot.box = (struct box){.x = plot.slanted ? fmax(LEFT, overhang) : LEFT,
                            .y = TEXT + 2 * MARGIN + (plot.slanted ? longest / 2 : 0),
                            .width = plot.group * figure->groups->len,
                            .height = PLOT};
    return plot;
}

static void draw_axis(GString *page, const struct plot *plot, const char *name)
{
    const struct box *box = &plot->box;
    for (int i = 0; i * plot->tick <= plot->most; i++) {
        double y = box->y + i * plot->tick / plot->most * PLOT;
        g_autofree char *number = g_strdup_printf("%g", i * plot->tick);
        draw_line(page, "0.85 G 0.3 w", (struct box){.x = box->x, .y = y, .width = box->width});
        draw_text(
            page,
            (struct label){.x = box->x - MARGIN, .y = y - TEXT / 3, .size = TEXT, .anchor = 1},
            number);
    }
    double size = fmin(TEXT, TEXT * PLOT / width_of(name, TEXT));
    draw_text(page,
              (struct label){.x = box->x - LEFT + TEXT + 1,
                             .y = box->y + PLOT / 2.0,
                             .size = size,
                             .degrees = 90,
                             .anchor = 0.5},
              name);
    draw_line(page, "0.6 w [2 1.5] 0 d",
              (struct box){.x = box->x, .y = box->y + PLOT / plot->most, .width = box->width});
    draw_line(page, "0.4 w",
              (struct box){.x = box->x + box->width - plot->group, .y = box->y, .height = PLOT});
    g_string_append_printf(page, "0.5 w %.2f %.2f %.2f %d re S\n", box->x, box->y, box->width,
                           PLOT);
}

static void draw_group(GString *page, const struct bar_figure *figure, const struct plot *plot,
                       guint group)
{
    guint count = figure->series->len;
    double middle = plot->box.x + (group + 0.5) * plot->group;
    double width = fmin((plot->group - LEAST_GAP) / count, 2 * LEAST_BAR);
    for (guint series = 0; series < count; series++) {
        const struct figure_bar *bar = bar_at(figure, group * count + series);
        struct box box = {
            .x = middle + (series - count / 2.0) * width, .y = plot->box.y, .width = width};
        g_autofree char *value = g_strdup_printf("%.2f", bar->value);
        double top = 0;
        if (!bar->absent) {
            box.height = bar->value / plot->most * PLOT;
            draw_bar(page, box, series);
            /* The line at 1 would strike through the value of a slightly lower bar. */
            top = box.height < PLOT / plot->most - ROOM_FOR_VALUE
                      ? box.height
                      : fmax(box.height, PLOT / plot->most);
        }
        draw_text(page,
                  (struct label){.x = box.x + width / 2 + SMALL_TEXT / 3.0,
                                 .y = box.y + top + 1.5,
                                 .size = SMALL_TEXT,
                                 .degrees = 90},
                  bar->absent ? bar->absent : value);
    }
    struct label name = {.x = middle, .y = plot->box.y - TEXT - 1, .size = TEXT, .anchor = 0.5};
    if (plot->slanted)
        name = (struct label){
            .x = middle + 2 * MARGIN, .y = name.y + 1, .size = TEXT, .degrees = 30, .anchor = 1};
    draw_text(page, name, figure->groups->pdata[group]);
}

/* Its rows go upwards from the plot. Returns the height that it reaches. */
static double draw_legend(GString *page, const struct bar_figure *figure, const struct box *plot)
{
    struct box key = {.x = plot->x, .y = plot->y + PLOT + MARGIN, .width = KEY, .height = KEY - 1};
    for (guint series = 0; series < figure->series->len; series++) {
        const char *name = figure->series->pdata[series];
        double width = KEY + MARGIN + width_of(name, TEXT);
        if (key.x > plot->x && key.x + width > plot->x + plot->width) {
            key.x = plot->x;
            key.y += LEGEND_ROW;
        }
        draw_bar(page, key, series);
        draw_text(page, (struct label){.x = key.x + KEY + MARGIN, .y = key.y + 1, .size = TEXT},
                  name);
        key.x += width + KEY;
    }
    return key.y + LEGEND_ROW;
}

char *figure_draw(const struct bar_figure *figure)
{
    struct plot plot = lay_out(figure);
    g_autoptr(GString) page = g_string_new("");
    draw_axis(page, &plot, figure->axis);
    for (guint group = 0; group < figure->groups->len; group++)
        draw_group(page, figure, &plot, group);
    struct pdf_layout layout = {.width = ceil(plot.box.x + plot.box.width + MARGIN),
                                .height = draw_legend(page, figure, &plot.box),
                                .font = "Helvetica"};
    g_autoptr(GPtrArray) pages = g_ptr_array_new();
    g_ptr_array_add(pages, page->str);
    return pdf_of_pages(layout, pages);
}
