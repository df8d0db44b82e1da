/* Headings, paragraphs, tables and charts in any of several markups. All text is escaped. */
#ifndef VXSTALL_DOC_DOCUMENT_H
#define VXSTALL_DOC_DOCUMENT_H

#include "base/error.h"

enum markup { MARKUP_TEXT, MARKUP_MARKDOWN, MARKUP_TRAC, MARKUP_CSV, MARKUP_HTML, MARKUP_LATEX };

/* NULL is "text". */
bool markup_find(const char *name, enum markup *markup, GError **err);

/* Any bytes as XML or HTML text. */
char *markup_escape(const char *text);

typedef struct document {
    enum markup markup;
    GString *out;
    GPtrArray *rows; /* of the open table: arrays of cells, already marked up */
    char *alignment; /* '<' or '>' for each of its columns */
} document_t;

/* Outside HTML, title may be NULL. */
struct document *document_new(enum markup markup, const char *title);
void document_free(struct document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(document_t, document_free)

/* CSV holds the tables alone. */
void document_heading(struct document *document, const char *text);
void document_paragraph(struct document *document, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Takes over markup, such as a chart, which only HTML shows. May be NULL. */
void document_html(struct document *document, char *markup);

/* Opens a table. "|" separates the columns' names; one that starts with ">" is of numbers. */
void document_table(struct document *document, const char *columns);
void document_row(struct document *document);
void document_cell(struct document *document, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A number with so many decimals, or "-" for NaN. */
void document_number(struct document *document, double value, int decimals);

/* A commit, linked to url_prefix + commit where the markup has links. */
void document_revision(struct document *document, const char *commit, const char *url_prefix);

/* A cell, linked in HTML to the element of that id, unless it is NULL. */
void document_link(struct document *document, const char *text, const char *id);

/* The same for the fold of that number, unless it is negative. */
void document_link_fold(struct document *document, const char *text, long fold);

/* In HTML only: a title that opens onto blocks of preformatted text. NULL ends blocks. */
void document_fold(struct document *document, guint number, const char *title,
                   const char *const *blocks);

char *document_finish(struct document *document);

#endif
