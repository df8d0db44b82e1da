#include "doc/flame.h"

#include "base/text.h"
#include "doc/document.h"

/* Lengths are in pixels. */
#define WIDTH 1100
#define MARGIN 8
#define TOP 30
#define ROW 18
#define CHARACTER 6.7
#define LEAST_WIDTH 1.0
#define LEAST_CHARACTERS 5

struct flame *flame_new(const char *label)
{
    struct flame *flame = g_new0(struct flame, 1);
    flame->label = g_strdup(label);
    return flame;
}

void flame_free(struct flame *flame)
{
    g_clear_pointer(&flame->callees, g_hash_table_unref);
    g_free(flame->label);
    g_free(flame);
}

struct flame *flame_add(struct flame *caller, const char *label, double weight)
{
    if (!caller->callees)
        caller->callees =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)flame_free);
    struct flame *callee = g_hash_table_lookup(caller->callees, label);
    if (!callee) {
        callee = flame_new(label);
        g_hash_table_insert(caller->callees, callee->label, callee);
    }
    callee->weight += weight;
    return callee;
}

struct drawing {
    GString *svg;
    double whole;
    int rows;
};

static double width_of(const struct drawing *drawing, const struct flame *flame)
{
    return flame->weight / drawing->whole * (WIDTH - 2 * MARGIN);
}

static void draw_box(struct drawing *drawing, const struct flame *flame, double x, int row)
{
    static const char *const fills[] = {"#f0a830", "#f5c46e", "#f9dba3"};
    double width = width_of(drawing, flame);
    int y = TOP + row * ROW;
    g_autofree char *label = markup_escape(flame->label);
    g_string_append_printf(drawing->svg,
                           "<g><title>%s: %.0f, %.1f%%</title><rect x=\"%.1f\" y=\"%d\" "
                           "width=\"%.1f\" height=\"%d\" fill=\"%s\" stroke=\"#fff\"/>",
                           label, flame->weight, 100 * flame->weight / drawing->whole, x, y, width,
                           ROW, fills[g_str_hash(flame->label) % G_N_ELEMENTS(fills)]);
    long room = (long)(width / CHARACTER) - 1;
    if (room >= LEAST_CHARACTERS) {
        g_autofree char *shortened = text_shorten(flame->label, room);
        g_autofree char *text = markup_escape(shortened);
        g_string_append_printf(drawing->svg, "<text x=\"%.1f\" y=\"%d\">%s</text>", x + 3, y + 13,
                               text);
    }
    g_string_append(drawing->svg, "</g>\n");
    drawing->rows = MAX(drawing->rows, row + 1);
}

static void draw(struct drawing *drawing, const struct flame *flame, double x, int row)
{
    if (width_of(drawing, flame) < LEAST_WIDTH)
        return;
    draw_box(drawing, flame, x, row);
    g_autoptr(GPtrArray) labels = flame->callees ? text_table_keys(flame->callees) : NULL;
    for (guint i = 0; labels && i < labels->len; i++) {
        const struct flame *callee = g_hash_table_lookup(flame->callees, labels->pdata[i]);
        draw(drawing, callee, x, row + 1);
        x += width_of(drawing, callee);
    }
}

char *flame_draw(const struct flame *root, const char *title)
{
    g_autoptr(GString) boxes = g_string_new("");
    struct drawing drawing = {.svg = boxes, .whole = MAX(root->weight, 1)};
    draw(&drawing, root, MARGIN, 0);
    int height = TOP + drawing.rows * ROW + MARGIN;
    g_autofree char *safe = markup_escape(title);
    return g_strdup_printf(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" width=\"%d\" height=\"%d\" "
        "viewBox=\"0 0 %d %d\" font-family=\"monospace\" font-size=\"11\">\n<title>%s</title>"
        "<text x=\"%d\" y=\"20\" font-family=\"sans-serif\" font-size=\"14\" "
        "font-weight=\"bold\">%s</text>\n%s</svg>\n",
        WIDTH, height, WIDTH, height, safe, MARGIN, safe, boxes->str);
}
