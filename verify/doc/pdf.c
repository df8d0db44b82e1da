#include "doc/pdf.h"

#include "base/text.h"

#define COLUMNS 108 /* of 8-point Courier on A4 */
#define ROWS 76
#define FIRST_PAGE 4 /* its object; a page's contents follow it */

/* Each as a string of PDF, in ASCII. */
static GPtrArray *fold(const char *text)
{
    g_autofree char *bytes =
        g_convert_with_fallback(text, -1, "ISO-8859-1", "UTF-8", "?", NULL, NULL, NULL);
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (const char *at = bytes ? bytes : ""; *at; at += *at == '\n') {
        GString *line = g_string_new("");
        for (int column = 0; *at && *at != '\n' && column < COLUMNS; column++, at++)
            g_string_append_printf(line,
                                   g_ascii_isprint(*at) && !strchr("()\\", *at) ? "%c" : "\\%03o",
                                   (unsigned char)*at);
        g_ptr_array_add(lines, g_string_free(line, false));
    }
    return lines;
}

static void start_object(GString *out, GString *places, guint number)
{
    g_string_append_printf(places, "%010zu 00000 n \n", out->len);
    g_string_append_printf(out, "%u 0 obj\n", number);
}

char *pdf_of_text(const char *text)
{
    g_autoptr(GPtrArray) lines = fold(text);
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
