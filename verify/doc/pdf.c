#include "doc/pdf.h"

#include "base/text.h"

#define COLUMNS 108 /* of 8-point Courier on A4 */
#define ROWS 76

/* The numbers of the objects. Each page is followed by its contents. */
enum { CATALOG = 1, PAGE_TREE, FONT, FIRST_PAGE };

/* The standard fonts have Latin-1, and these from the byte 0x80 on. */
static const gunichar2 extras[] = {0x20ac, 0,      0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021,
                                   0x02c6, 0x2030, 0x0160, 0x2039, 0x0152, 0,      0x017d, 0,
                                   0,      0x2018, 0x2019, 0x201c, 0x201d, 0x2022, 0x2013, 0x2014,
                                   0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0,      0x017e, 0x0178};

/* A character's byte in those fonts, or 0. */
static guchar byte_of(gunichar c)
{
    if (c == '\t')
        return ' ';
    bool is_ascii = c >= ' ' && c <= '~';
    bool is_latin_1 = c >= 0xa0 && c <= 0xff;
    if (c == '\n' || is_ascii || is_latin_1)
        return (guchar)c;
    for (size_t i = 0; i < G_N_ELEMENTS(extras); i++)
        if (extras[i] == c)
            return (guchar)(0x80 + i);
    return 0;
}

static char *encode(const char *text)
{
    g_autofree char *composed = g_utf8_normalize(text, -1, G_NORMALIZE_NFC);
    if (!composed)
        return NULL;
    g_autoptr(GString) bytes = g_string_new("");
    for (const char *at = composed; *at; at = g_utf8_next_char(at)) {
        guchar byte = byte_of(g_utf8_get_char(at));
        if (!byte)
            return NULL;
        g_string_append_c(bytes, (char)byte);
    }
    return g_string_free(g_steal_pointer(&bytes), false);
}

/* How much of a text goes into its first row. A long line is folded after a word. */
static size_t row_length(const char *text)
{
    size_t length = strcspn(text, "\n");
    if (length <= COLUMNS)
        return length;
    const char *blank = memrchr(text, ' ', COLUMNS);
    return blank ? (size_t)(blank - text) + 1 : COLUMNS;
}

/* Each row as a string of PDF, in ASCII. */
static GPtrArray *fold(const char *bytes)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);
    const char *at = bytes;
    while (*at) {
        GString *row = g_string_new("");
        for (const char *end = at + row_length(at); at < end; at++) {
            if (g_ascii_isprint(*at) && !strchr("()\\", *at))
                g_string_append_c(row, *at);
            else
                g_string_append_printf(row, "\\%03o", (guchar)*at);
        }
        g_ptr_array_add(rows, g_string_free(row, false));
        if (*at == '\n')
            at++;
    }
    return rows;
}

/* Enters the object's offset in xref, the cross-reference table. */
static void start_object(GString *out, GString *xref, guint number)
{
    g_string_append_printf(xref, "%010zu 00000 n \n", out->len);
    g_string_append_printf(out, "%u 0 obj\n", number);
}

static guint page_object(guint page)
{
    return FIRST_PAGE + 2 * page;
}

static void write_head(GString *out, GString *xref, struct pdf_layout layout, guint pages)
{
    start_object(out, xref, CATALOG);
    g_string_append_printf(out, "<</Type/Catalog/Pages %d 0 R>>\nendobj\n", PAGE_TREE);
    start_object(out, xref, PAGE_TREE);
    g_string_append_printf(out, "<</Type/Pages/Count %u/Kids[", pages);
    for (guint page = 0; page < pages; page++)
        g_string_append_printf(out, "%u 0 R ", page_object(page));
    g_string_append_printf(out,
                           "]/MediaBox[0 0 %.0f %.0f]/Resources<</Font<</F %d 0 R>>>>>>\nendobj\n",
                           layout.width, layout.height, FONT);
    start_object(out, xref, FONT);
    g_string_append_printf(
        out, "<</Type/Font/Subtype/Type1/BaseFont/%s/Encoding/WinAnsiEncoding>>\nendobj\n",
        layout.font);
}

static void write_page(GString *out, GString *xref, const char *stream, guint page)
{
    guint contents = page_object(page) + 1;
    start_object(out, xref, page_object(page));
    g_string_append_printf(out, "<</Type/Page/Parent %d 0 R/Contents %u 0 R>>\nendobj\n", PAGE_TREE,
                           contents);
    start_object(out, xref, contents);
    g_string_append_printf(out, "<</Length %zu>>\nstream\n%s\nendstream\nendobj\n", strlen(stream),
                           stream);
}

char *pdf_of_pages(struct pdf_layout layout, const GPtrArray *pages)
{
    GString *out = g_string_new("%PDF-1.4\n");
    g_autoptr(GString) xref = g_string_new("0000000000 65535 f \n");
    write_head(out, xref, layout, pages->len);
    for (guint page = 0; page < pages->len; page++)
        write_page(out, xref, pages->pdata[page], page);
    guint objects = page_object(pages->len);
    size_t xref_offset = out->len;
    g_string_append_printf(
        out, "xref\n0 %u\n%strailer\n<</Size %u/Root %d 0 R>>\nstartxref\n%zu\n%%%%EOF\n", objects,
        xref->str, objects, CATALOG, xref_offset);
    return g_string_free(out, false);
}

char *pdf_of_text(const char *text)
{
    g_autofree char *bytes = encode(text);
    if (!bytes)
        return NULL;
    g_autoptr(GPtrArray) lines = fold(bytes);
    g_autoptr(GPtrArray) pages = g_ptr_array_new_with_free_func(g_free);
    for (guint first = 0; first < MAX(lines->len, 1); first += ROWS) {
        GString *page = g_string_new("BT /F 8 Tf 10 TL 38 806 Td\n");
        for (guint i = first; i < MIN(lines->len, first + ROWS); i++)
            g_string_append_printf(page, "(%s) '\n", (char *)lines->pdata[i]);
        g_ptr_array_add(pages, g_string_free(g_string_append(page, "ET"), false));
    }
    return pdf_of_pages((struct pdf_layout){.width = 595, .height = 842, .font = "Courier"}, pages);
}
