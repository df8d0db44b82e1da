#include "doc/document.h"

#include "base/csv.h"
#include "base/memory.h"
#include "base/text.h"

#include <math.h>

#define COLUMN_GAP 2
#define LONG_CELL 48 /* bytes */

/* What stands around a line of text. */
struct wrapper {
    const char *before;
    const char *after;
};

/* CSV has none of these blocks. */
static const struct {
    struct wrapper title;
    struct wrapper heading;
    struct wrapper paragraph;
} wrappers[] = {
    [MARKUP_TEXT] = {.title = {"", ""}, .heading = {"== ", ""}, .paragraph = {"", ""}},
    [MARKUP_MARKDOWN] = {.title = {"# ", ""}, .heading = {"## ", ""}, .paragraph = {"", ""}},
    [MARKUP_TRAC] = {.title = {"= ", " ="}, .heading = {"== ", " =="}, .paragraph = {"", ""}},
    [MARKUP_HTML] = {.title = {"<h1>", "</h1>"},
                     .heading = {"<h2>", "</h2>"},
                     .paragraph = {"<p>", "</p>"}},
    [MARKUP_LATEX] = {.title = {"\\section*{", "}"},
                      .heading = {"\\subsection*{", "}"},
                      .paragraph = {"", ""}},
};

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
    static const char *const names[] = {"text", "markdown", "trac", "csv", "html", "latex"};
    int index = text_index(names, G_N_ELEMENTS(names), name ? name : "text");
    if (index < 0)
        return FAIL(err, "unknown format '%s'; choose text, markdown, latex, trac, csv or html",
                    name);
    *markup = (enum markup)index;
    return true;
}

char *markup_escape(const char *text)
{
    g_autofree char *printable = text_printable(text);
    return g_markup_escape_text(printable, -1);
}

static char *escape_markdown(const char *text)
{
    GString *out = g_string_new("");
    for (const char *p = text; *p; p++) {
        bool inside_word = *p == '_' && p > text && g_ascii_isalnum(p[-1]) && g_ascii_isalnum(p[1]);
        bool is_markup = strchr("\\`*_[]<>|&~$@#!", *p) && !inside_word;
        bool starts_link = *p == ':' && p[1] == '/';
        if (is_markup || starts_link)
            g_string_append_c(out, '\\');
        g_string_append_c(out, *p);
    }
    return g_string_free(out, false);
}

/* Harmless characters only, and no revision (r1), WikiName or doubled sign that Trac acts on. */
static bool is_plain_in_trac(const char *text)
{
    const char *pattern = "^(?!.*(\\br\\d|[A-Z][a-z]+[A-Z][a-z]|,,|//|--))[\\w ,.%()/+-]*$";
    return g_regex_match_simple(pattern, text, 0, 0) && !strstr(text, "__");
}

/* Trac has no escape for single characters; what could be markup goes into a literal span. */
static char *escape_trac(const char *text)
{
    if (!*text)
        return g_strdup(" ");
    if (is_plain_in_trac(text))
        return g_strdup(text);
    g_auto(GStrv) parts = g_strsplit(text, "`", -1);
    g_autofree char *joined = g_strjoinv("`{{{`}}}`", parts);
    GString *out = g_string_new("");
    g_string_printf(out, "`%s`", joined);
    g_string_replace(out, "||", "|``|", 0);
    return g_string_free(out, false);
}

/* A row that begins with [ or * would be an argument of the line break before it. */
static char *escape_latex(const char *text)
{
    static const char signs[] = "\\~^<>|[*";
    static const char *const spelt[] = {"\\textbackslash{}",
                                        "\\textasciitilde{}",
                                        "\\textasciicircum{}",
                                        "\\textless{}",
                                        "\\textgreater{}",
                                        "\\textbar{}",
                                        "{[}",
                                        "{*}"};
    GString *out = g_string_new("");
    for (const char *p = text; *p; p++) {
        const char *sign = strchr(signs, *p);
        if (sign)
            g_string_append(out, spelt[sign - signs]);
        else if (*p == '-' && p[1] == '-')
            g_string_append(out, "-{}");
        else
            g_string_append_printf(out, "%s%c", strchr("#$%&_{}", *p) ? "\\" : "", *p);
    }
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
    else if (markup == MARKUP_LATEX)
        text_replace(&line, escape_latex(line));
    return line;
}

static void write_aligned(const struct document *document)
{
    size_t columns = strlen(document->alignment);
    g_autofree long *widths = new_zeroed(columns, sizeof *widths);
    for (guint r = 0; r < document->rows->len; r++) {
        const GPtrArray *row = document->rows->pdata[r];
        for (guint c = 0; c < MIN(row->len, columns); c++)
            widths[c] = MAX(widths[c], g_utf8_strlen(row->pdata[c], -1));
    }
    for (guint r = 0; r < document->rows->len; r++) {
        const GPtrArray *row = document->rows->pdata[r];
        g_autoptr(GString) line = g_string_new("");
        for (guint c = 0; c < MIN(row->len, columns); c++) {
            const char *cell = row->pdata[c];
            int padding = (int)(widths[c] - g_utf8_strlen(cell, -1));
            int before = document->alignment[c] == '>' ? padding : 0;
            int after = padding - before + COLUMN_GAP;
            g_string_append_printf(line, "%*s%s%*s", before, "", cell, after, "");
        }
        g_string_append_printf(document->out, "%s\n", g_strchomp(line->str));
    }
}

/* Only a long cell wraps, so that short ones neither break nor squeeze it. */
static const char *html_class(char alignment, const char *cell)
{
    if (alignment == '>')
        return " class=\"n\"";
    bool is_link = *cell == '<';
    return !is_link && strlen(cell) > LONG_CELL ? " class=\"long\"" : "";
}

static void write_html_row(const struct document *document, const GPtrArray *row, bool header)
{
    const char *tag = header ? "th" : "td";
    g_string_append(document->out, "<tr>");
    for (guint c = 0; c < row->len; c++) {
        const char *cell = row->pdata[c];
        g_string_append_printf(document->out, "<%s%s>%s</%s>", tag,
                               html_class(document->alignment[c], cell), cell, tag);
    }
    g_string_append(document->out, "</tr>\n");
}

static void write_trac_row(const struct document *document, const GPtrArray *row, bool header)
{
    for (guint c = 0; c < row->len; c++)
        g_string_append_printf(document->out, header ? "||= %s =" : "|| %s ",
                               (char *)row->pdata[c]);
    g_string_append(document->out, "||\n");
}

static void write_markdown_row(const struct document *document, const GPtrArray *row, bool header)
{
    for (guint c = 0; c < row->len; c++)
        g_string_append_printf(document->out, "| %s ", (char *)row->pdata[c]);
    g_string_append(document->out, "|\n");
    if (!header)
        return;
    for (const char *side = document->alignment; *side; side++)
        g_string_append(document->out, *side == '>' ? "|--:" : "|---");
    g_string_append(document->out, "|\n");
}

static void write_rows(const struct document *document)
{
    for (guint r = 0; r < document->rows->len; r++) {
        const GPtrArray *row = document->rows->pdata[r];
        bool header = r == 0;
        if (document->markup == MARKUP_CSV)
            csv_append_row(document->out, row);
        else if (document->markup == MARKUP_HTML)
            write_html_row(document, row, header);
        else if (document->markup == MARKUP_TRAC)
            write_trac_row(document, row, header);
        else
            write_markdown_row(document, row, header);
    }
}

static void write_tabular(const struct document *document)
{
    g_autofree char *sides = g_strdup(document->alignment);
    g_strdelimit(g_strdelimit(sides, "<", 'l'), ">", 'r');
    g_string_append_printf(document->out, "\\begin{tabular}{%s}\n\\hline\n", sides);
    for (guint r = 0; r < document->rows->len; r++) {
        g_autofree char *cells = text_join(document->rows->pdata[r], " & ");
        g_string_append_printf(document->out, "%s \\\\\n%s", cells, r == 0 ? "\\hline\n" : "");
    }
    g_string_append(document->out, "\\hline\n\\end{tabular}\n");
}

/* Writes the rows of the open table, if any. */
static void flush_table(struct document *document)
{
    if (!document->rows->len)
        return;
    if (document->markup == MARKUP_TEXT) {
        write_aligned(document);
    } else if (document->markup == MARKUP_LATEX) {
        write_tabular(document);
    } else if (document->markup == MARKUP_HTML) {
        g_string_append(document->out, "<table>\n");
        write_rows(document);
        g_string_append(document->out, "</table>\n");
    } else {
        write_rows(document);
    }
    g_ptr_array_set_size(document->rows, 0);
}

static void start_block(struct document *document)
{
    flush_table(document);
    if (document->out->len && document->markup != MARKUP_HTML)
        g_string_append_c(document->out, '\n');
}

static void write_block(struct document *document, const char *text, struct wrapper wrapper)
{
    if (document->markup == MARKUP_CSV)
        return;
    start_block(document);
    g_autofree char *safe = escape(document->markup, text);
    g_string_append_printf(document->out, "%s%s%s\n", wrapper.before, safe, wrapper.after);
}

struct document *document_new(enum markup markup, const char *title)
{
    struct document *document = g_new0(struct document, 1);
    document->markup = markup;
    document->out = g_string_new("");
    document->rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    if (markup == MARKUP_HTML) {
        g_autofree char *safe = markup_escape(title);
        g_string_printf(document->out, "%s<title>%s</title>\n", html_head, safe);
    }
    if (title)
        write_block(document, title, wrappers[markup].title);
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
    write_block(document, text, wrappers[document->markup].heading);
}

void document_paragraph(struct document *document, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    write_block(document, text, wrappers[document->markup].paragraph);
}

void document_html(struct document *document, char *markup)
{
    if (markup && document->markup == MARKUP_HTML) {
        start_block(document);
        g_string_append(document->out, markup);
    }
    g_free(markup);
}

void document_table(struct document *document, const char *columns)
{
    start_block(document);
    g_auto(GStrv) names = g_strsplit(columns, "|", -1);
    text_replace(&document->alignment, g_strnfill(g_strv_length(names), '<'));
    document_row(document);
    for (size_t c = 0; names[c]; c++) {
        bool right = names[c][0] == '>';
        document->alignment[c] = right ? '>' : '<';
        document_cell(document, "%s", right ? names[c] + 1 : names[c]);
    }
}

void document_row(struct document *document)
{
    /* A row of CSV does not depend on the others, so a long table is never held as cells. */
    if (document->markup == MARKUP_CSV)
        flush_table(document);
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
    if (document->markup == MARKUP_HTML && id)
        add_cell(document, g_strdup_printf("<a href=\"#%s\">%s</a>", id, safe));
    else
        add_cell(document, g_steal_pointer(&safe));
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
    start_block(document);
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
    flush_table(document);
    if (document->markup == MARKUP_HTML)
        g_string_append(document->out, "</html>\n");
    char *text = g_string_free(document->out, false);
    document->out = g_string_new("");
    return text;
}
