/* Tables as spreadsheets save them. */
#ifndef VXSTALL_BASE_CSV_H
#define VXSTALL_BASE_CSV_H

#include "base/error.h"

#include <stdint.h>

struct csv_row {
    long line;
    GPtrArray *cells;
};

typedef struct csv {
    char *path;
    char separator;
    GPtrArray *header; /* as written */
    GArray *rows;      /* of struct csv_row; none has more cells than the header */
} csv_t;

/*
 * The header is the first row that has all the required columns, with commas, semicolons or tabs.
 * Rows above it, empty rows and rows that start with "#" are passed over.
 */
struct csv *csv_parse(const char *path, const char *text, const char *const *required,
                      GError **err);

/* For a table whose headings are not known. The first row of three cells has them, and "#" opens no
 * comment. */
struct csv *csv_parse_export(const char *path, const char *text, GError **err);
void csv_free(struct csv *csv);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(csv_t, csv_free)

/* Column names match whatever their case, and with a space or hyphen for an underscore. */
int csv_column(const struct csv *csv, const char *name);

/* The cell, or "" if the row or the table lacks it. */
const char *csv_cell(const struct csv *csv, guint row, const char *column);
long csv_line(const struct csv *csv, guint row);

/* A whole number that may have thousands separators or a percent sign. */
bool csv_count(const struct csv *csv, guint row, const char *column, uint64_t *value, GError **err);

/* The text of a table. Refuses bytes that are not UTF-8, and says how to save the file. */
char *csv_read_text(const char *path, GError **err);

/* Whether a spreadsheet may take a text for a number, a date or a truth value, and so alter it. */
bool csv_may_convert(const char *text);

/* A text with an apostrophe before it, where it would not come back from a spreadsheet as it is. */
char *csv_guard(const char *text);
const char *csv_unguard(const char *cell);

/* A cell without the apostrophe that csv_append_row() may have put before it. */
const char *csv_plain(const char *cell);

/* Appends one row. A cell that a spreadsheet would run as a formula gets a leading apostrophe. */
void csv_append_row(GString *out, const GPtrArray *cells);
void csv_append_separated(GString *out, const GPtrArray *cells, char separator);

#endif
