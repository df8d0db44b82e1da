#include "doc/document.h"

#include "base/csv.h"
#include "base/text.h"
#include "doc/junit.h"

#include <math.h>

static const char html_head[] =
    "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n<style>\n"
    "body{font:15px/1.45 sans-serif;color:#1a1a1a;background:#fff;max-width:72em;margin:2em auto;"
    "padding:0 1em}\n"
    "table{border-collapse:collapse;margin:1em 0;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:.2em .7em;text-align:left;border-bottom:1px solid #ddd;vertical-align:top}\n"
    "th{border-color:#555}\n.n{text-align:right}\ntd{white-space:nowrap}\n"
    "td.long{white-space:normal;overflow-wrap:anywhere;min-width:18em}\n"
    "summary{cursor:pointer}\ndetails div{scroll-margin:3em}\n"
    "pre{white-space:pre-wrap;overflow-wrap:anywhere;background:#f5f5f5;padding:.7em}\n"
    "svg{display:block;max-width:100%;height:auto}\n</style>\n";

bool markup_find(const char *name, enum markup *markup, GError **err)
{
    static const char *const names[] = {"text", "markdown", "trac", "csv", "html"};
    for (*markup = 0; *markup < G_N_ELEMENTS(names); ++*markup)
        if (g_str_equal(name ? name : "text", names[*markup]))
            return true;
    return FAIL(err, "unknown format '%s'; choose text, markdown, trac, csv or html", name);
}

static char *escape_markdown(const char *text)
{
    GString *out = g_string_new("");
    for (const char *p = text; *p; p++) {
        bool inside_word = *p == '_' && p > text && g_ascii_isalnum(p[-1]) && g_ascii_isalnum(p[1]);
        if ((strchr("\\`*_[]<>|&~$@#!", *p) && !inside_word) || (*p == ':' && p[1] == '/'))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *p);
    }
    return g_string_free(out, false);
}

/* Trac has no escape for single characters; what could be markup goes into a literal span. */
static char *escape_trac(const char *text)
{
    if (!*text)
        return g_strdup(" ");
    if (g_regex_match_simple("^(?!.*(\\br\\d|[A-Z][a-z]+[A-Z][a-z]|,,|//|--))[\\w ,.%()/+-]*$",
                             text, 0, 0) &&
        !strstr(text, "__"))
        return g_strdup(text);
    g_auto(GStrv) parts = g_strsplit(text, "`", -1);
    g_autofree char *joined = g_strjoinv("`{{{`}}}`", parts);
    GString *out = g_string_new("");
    g_string_printf(out, "`%s`", joined);
    g_string_replace(out, "||", "|``|", 0);
    return g_string_free(out, false);
}

static char *escape(enum markup markup, const char *text)
{
    char *line = g_strdelimit(text_printable(text), "\n\t", ' ');
    if (markup == MARKUP_HTML)
        text_replace(&line, markup_escape(line));
    else if (markup == MARKUP_MARKDOWN)
        text_replace(&line, escape_markdown(line));
    else if (markup == MARKUP_TRAC)
        text_replace(&line, escape_trac(line));
    return line;
}

static void write_aligned(const struct document *document)
{
    size_t columns = strlen(document->alignment);
    g_autoptr(GArray) widths = g_array_new(false, true, sizeof(long));
    g_array_set_size(widths, (guint)columns);
    for (int writing = 0; writing < 2; writing++) {
        for (guint r = 0; r < document->rows->len; r++) {
            const GPtrArray *row = document->rows->pdata[r];
            g_autoptr(GString) line = g_string_new("");
            for (guint c = 0; c < MIN(row->len, columns); c++) {
                long *width = &g_array_index(widths, long, c);
                long length = g_utf8_strlen(row->pdata[c], -1);
                *width = MAX(*width, length);
                int pad = (int)(*width - length);
                bool right = document->alignment[c] == '>';
                g_string_append_printf(line, "%*s%s%*s", right ? pad : 0, "", (char *)row->pdata[c],
                                       2 + (right ? 0 : pad), "");
            }
            if (writing)
                g_string_append_printf(document->out, "%s\n", g_strchomp(line->str));
        }
    }
}

/* Only a long cell wraps, so that short ones neither break nor squeeze it. */
static bool is_long(const char *cell)
{
    return *cell != '<' && strlen(cell) > 48;
}

static void write_row(const struct document *document, const GPtrArray *row, bool header)
{
    GString *out = document->out;
    g_string_append(out, document->markup == MARKUP_HTML ? "<tr>" : "");
    for (guint c = 0; c < row->len; c++) {
        const char *cell = row->pdata[c];
        const char *tag = header ? "th" : "td";
        if (document->markup == MARKUP_HTML)
            g_string_append_printf(out, "<%s%s>%s</%s>", tag,
                                   document->alignment[c] == '>' ? " class=\"n\""
                                   : is_long(cell)               ? " class=\"long\""
                                                                 : "",
                                   cell, tag);
        else if (document->markup == MARKUP_TRAC)
            g_string_append_printf(out, header ? "||= %s =" : "|| %s ", cell);
        else
            g_string_append_printf(out, "| %s ", cell);
    }
    g_string_append(out, document->markup == MARKUP_HTML   ? "</tr>\n"
                         : document->markup == MARKUP_TRAC ? "||\n"
                                                           : "|\n");
    if (header && document->markup == MARKUP_MARKDOWN) {
        for (const char *side = document->alignment; *side; side++)
            g_string_append(out, *side == '>' ? "|--:" : "|---");
        g_string_append(out, "|\n");
    }
}

/* Writes the open table, if any, and starts the next block. */
static void next_block(struct document *document, bool more)
{
    bool html = document->markup == MARKUP_HTML;
    if (document->rows->len && document->markup == MARKUP_TEXT) {
        write_aligned(document);
    } else if (document->rows->len) {
        g_string_append(document->out, html ? "<table>\n" : "");
        for (guint r = 0; r < document->rows->len; r++)
            if (document->markup == MARKUP_CSV)
                csv_append_row(document->out, document->rows->pdata[r]);
            else
                write_row(document, document->rows->pdata[r], r == 0);
        g_string_append(document->out, html ? "</table>\n" : "");
    }
    g_ptr_array_set_size(document->rows, 0);
    if (more && document->out->len && !html)
        g_string_append_c(document->out, '\n');
}

static void write_block(struct document *document, const char *text,
                        const char *const wrappers[][2])
{
    if (document->markup == MARKUP_CSV)
        return;
    next_block(document, true);
    g_autofree char *safe = escape(document->markup, text);
    g_string_append_printf(document->out, "%s%s%s\n", wrappers[document->markup][0], safe,
                           wrappers[document->markup][1]);
}

struct document *document_new(enum markup markup, const char *title)
{
    static const char *const wrappers[][2] = {
        {"", ""}, {"# ", ""}, {"= ", " ="}, {"", ""}, {"<h1>", "</h1>"}};
    struct document *document = g_new0(struct document, 1);
    document->markup = markup;
    document->out = g_string_new("");
    document->rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    if (markup == MARKUP_HTML) {
        g_autofree char *safe = markup_escape(title);
        g_string_printf(document->out, "%s<title>%s</title>\n", html_head, safe);
    }
    if (title)
        write_block(document, title, wrappers);
    return document;
}

void document_free(struct document *document)
{
    g_string_free(document->out, true);
    g_ptr_array_unref(document->rows);
    g_free(document->alignment);
    g_free(document);
}

void document_heading(struct document *document, const char *text)
{
    static const char *const wrappers[][2] = {
        {"== ", ""}, {"## ", ""}, {"== ", " =="}, {"", ""}, {"<h2>", "</h2>"}};
    write_block(document, text, wrappers);
}

void document_paragraph(struct document *document, const char *format, ...)
{
    static const char *const wrappers[][2] = {
        {"", ""}, {"", ""}, {"", ""}, {"", ""}, {"<p>", "</p>"}};
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    write_block(document, text, wrappers);
}

void document_html(struct document *document, char *markup)
{
    if (markup && document->markup == MARKUP_HTML) {
        next_block(document, true);
        g_string_append(document->out, markup);
    }
    g_free(markup);
}

void document_table(struct document *document, const char *columns)
{
    next_block(document, true);
    g_auto(GStrv) names = g_strsplit(columns, "|", -1);
    text_replace(&document->alignment, g_strnfill(g_strv_length(names), '<'));
    document_row(document);
    for (size_t c = 0; names[c]; c++) {
        bool right = names[c][0] == '>';
        document->alignment[c] = right ? '>' : '<';
        document_cell(document, "%s", names[c] + right);
    }
}

void document_row(struct document *document)
{
    /* A row of CSV does not depend on the others, so a long table is never held as cells. */
    if (document->markup == MARKUP_CSV)
        next_block(document, false);
    g_ptr_array_add(document->rows, g_ptr_array_new_with_free_func(g_free));
}

static void add_cell(struct document *document, char *marked_up)
{
    g_ptr_array_add(document->rows->pdata[document->rows->len - 1], marked_up);
}

void document_cell(struct document *document, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    add_cell(document, escape(document->markup, text));
}

void document_number(struct document *document, double value, int decimals)
{
    if (isnan(value))
        document_cell(document, "%s", document->markup == MARKUP_CSV ? "" : "-");
    else
        document_cell(document, "%.*f", decimals, value);
}

void document_revision(struct document *document, const char *commit, const char *url_prefix)
{
    g_autofree char *prefix = g_uri_escape_string(url_prefix, ":/?=%+;,", false);
    if (!g_regex_match_simple("^[0-9a-f]{7,64}$", commit, G_REGEX_RAW, 0))
        document_cell(document, "%s", commit);
    else if (document->markup == MARKUP_TRAC)
        add_cell(document, g_strdup_printf("[changeset:%s %.9s]", commit, commit));
    else if (document->markup == MARKUP_MARKDOWN)
        add_cell(document, g_strdup_printf("[%.9s](%s%s)", commit, prefix, commit));
    else if (document->markup == MARKUP_HTML)
        add_cell(document, g_strdup_printf("<a href=\"%s%s\">%.9s</a>", prefix, commit, commit));
    else if (document->markup == MARKUP_CSV)
        document_cell(document, "%s%s", prefix, commit);
    else
        document_cell(document, "%.9s", commit);
}

void document_link(struct document *document, const char *text, const char *id)
{
    g_autofree char *safe = escape(document->markup, text);
    add_cell(document, document->markup == MARKUP_HTML && id
                           ? g_strdup_printf("<a href=\"#%s\">%s</a>", id, safe)
                           : g_steal_pointer(&safe));
}

void document_link_fold(struct document *document, const char *text, long fold)
{
    g_autofree char *id = fold < 0 ? NULL : g_strdup_printf("fold-%ld", fold);
    document_link(document, text, id);
}

/* A browser opens a fold for a link to something inside it, so that is where its number is. */
void document_fold(struct document *document, guint number, const char *title,
                   const char *const *blocks)
{
    if (document->markup != MARKUP_HTML)
        return;
    next_block(document, true);
    g_autofree char *summary = escape(MARKUP_HTML, title);
    g_string_append_printf(document->out, "<details><summary>%s</summary><div id=\"fold-%u\">",
                           summary, number);
    for (; *blocks; blocks++) {
        g_autofree char *safe = markup_escape(*blocks);
        g_string_append_printf(document->out, "<pre>%s</pre>", safe);
    }
    g_string_append(document->out, "</div></details>\n");
}

char *document_finish(struct document *document)
{
    next_block(document, false);
    GString *out = document->out;
    document->out = g_string_new("");
    return g_string_free(g_string_append(out, document->markup == MARKUP_HTML ? "</html>\n" : ""),
                         false);
}
