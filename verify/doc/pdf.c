#include "doc/pdf.h"

#include "base/text.h"

#define COLUMNS 108 /* of 8-point Courier on A4 */
#define ROWS 76
#define FIRST_PAGE 4 /* its object; a page's contents follow it */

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
    if (c == '\n' || (c >= 0x20 && c < 0x7f) || (c >= 0xa0 && c <= 0xff))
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
    for (const char *at = bytes; *at; at += *at == '\n') {
        GString *row = g_string_new("");
        for (const char *end = at + row_length(at); at < end; at++) {
            if (g_ascii_isprint(*at) && !strchr("()\\", *at))
                g_string_append_c(row, *at);
            else
                g_string_append_printf(row, "\\%03o", (guchar)*at);
        }
        g_ptr_array_add(rows, g_string_free(row, false));
    }
    return rows;
}

static void start_object(GString *out, GString *places, guint number)
{
    g_string_append_printf(places, "%010zu 00000 n \n", out->len);
    g_string_append_printf(out, "%u 0 obj\n", number);
}

char *pdf_of_text(const char *text)
{
    g_autofree char *bytes = encode(text);
    if (!bytes)
        return NULL;
    g_autoptr(GPtrArray) lines = fold(bytes);
    guint pages = MAX((lines->len + ROWS - 1) / ROWS, 1);
    GString *out = g_string_new("%PDF-1.4\n");
    g_autoptr(GString) places = g_string_new("0000000000 65535 f \n");
    start_object(out, places, 1);
    g_string_append(out, "<</Type/Catalog/Pages 2 0 R>>\nendobj\n");
    start_object(out, places, 2);
    g_string_append_printf(out, "<</Type/Pages/Count %u/Kids[", pages);
    for (guint page = 0; page < pages; page++)
        g_string_append_printf(out, "%u 0 R ", FIRST_PAGE + 2 * page);
    g_string_append(out, "]/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>>>\nendobj\n");
    start_object(out, places, 3);
    g_string_append(
        out, "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>\nendobj\n");
    for (guint page = 0; page < pages; page++) {
        g_autoptr(GString) stream = g_string_new("BT /F 8 Tf 10 TL 38 806 Td\n");
        for (guint i = page * ROWS; i < MIN(lines->len, (page + 1) * ROWS); i++)
            g_string_append_printf(stream, "(%s) '\n", (char *)lines->pdata[i]);
        g_string_append(stream, "ET");
        start_object(out, places, FIRST_PAGE + 2 * page);
        g_string_append_printf(out, "<</Type/Page/Parent 2 0 R/Contents %u 0 R>>\nendobj\n",
                               FIRST_PAGE + 2 * page + 1);
        start_object(out, places, FIRST_PAGE + 2 * page + 1);
        g_string_append_printf(out, "<</Length %zu>>\nstream\n%s\nendstream\nendobj\n", stream->len,
                               stream->str);
    }
    guint count = FIRST_PAGE + 2 * pages;
    size_t table = out->len;
    g_string_append_printf(
        out, "xref\n0 %u\n%strailer\n<</Size %u/Root 1 0 R>>\nstartxref\n%zu\n%%%%EOF\n", count,
        places->str, count, table);
    return g_string_free(out, false);
}
