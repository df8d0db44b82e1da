#include "base/csv.h"

#include "base/input.h"
#include "base/text.h"

#define SEPARATORS ",;\t"
#define MIN_EXPORT_COLUMNS 3

/* p follows the opening quote. Returns what follows the closing one, or NULL if there is none. */
static const char *read_quoted(const char *p, GString *cell, long *line)
{
    for (; *p; p++) {
        if (*p == '"') {
            if (p[1] != '"')
                return p + 1;
            p++;
        }
        if (*p == '\n')
            ++*line;
        g_string_append_c(cell, *p);
    }
    return NULL;
}

static const char *read_cell(const char *p, char separator, GString *cell, long *line)
{
    p += strspn(p, " ");
    if (*p == '"') {
        p = read_quoted(p + 1, cell, line);
        if (!p)
            return NULL;
    }
    for (; *p && *p != separator && *p != '\n'; p++)
        g_string_append_c(cell, *p);
    return p;
}

/* Reads one row, less its empty cells at the end. NULL if a quote is never closed. */
static GPtrArray *read_row(const char **cursor, char separator, long *line)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    guint used = 0;
    char end;
    do {
        GString *cell = g_string_new("");
        const char *p = read_cell(*cursor, separator, cell, line);
        char *text = g_strstrip(g_string_free(cell, false));
        g_ptr_array_add(cells, text);
        if (!p)
            return NULL;
        if (*text)
            used = cells->len;
        end = *p;
        *cursor = end ? p + 1 : p;
    } while (end == separator);
    ++*line;
    g_ptr_array_set_size(cells, (int)used);
    return g_steal_pointer(&cells);
}

/* A copy of the line at *cursor, which moves to the next one. */
static char *take_line(const char **cursor)
{
    const char *end = strchrnul(*cursor, '\n');
    char *line = g_strndup(*cursor, (size_t)(end - *cursor));
    *cursor = *end ? end + 1 : end;
    return line;
}

/* NULL if a quote is never closed. */
static GPtrArray *split_line(const char *text, char separator)
{
    long line = 0;
    return read_row(&text, separator, &line);
}

static bool heading_matches(const char *heading, const char *name)
{
    for (; *heading && *name; heading++, name++) {
        bool same_letter = g_ascii_tolower(*heading) == g_ascii_tolower(*name);
        bool same_gap = *name == '_' && strchr(" -", *heading);
        if (!same_letter && !same_gap)
            return false;
    }
    return !*heading && !*name;
}

static int find_column(const GPtrArray *header, const char *name)
{
    for (guint i = 0; i < header->len; i++)
        if (heading_matches(header->pdata[i], name))
            return (int)i;
    return -1;
}

/* The first required column that cells lack, or NULL. *found counts those that they have. */
static const char *find_missing(const GPtrArray *cells, const char *const *required, guint *found)
{
    const char *missing = NULL;
    *found = 0;
    for (const char *const *name = required; *name; name++) {
        if (find_column(cells, *name) >= 0)
            ++*found;
        else if (!missing)
            missing = *name;
    }
    return missing;
}

/* Moves past the header. Otherwise *missing is what the best candidate lacks first. */
static GPtrArray *find_header(const char **cursor, const char *const *required, char *separator,
                              long *line, const char **missing)
{
    guint most_found = 0;
    *missing = required[0];
    while (**cursor) {
        g_autofree char *text = take_line(cursor);
        ++*line;
        for (const char *candidate = SEPARATORS; *candidate; candidate++) {
            g_autoptr(GPtrArray) cells = split_line(text, *candidate);
            if (!cells)
                continue;
            guint found;
            const char *lacking = find_missing(cells, required, &found);
            if (!lacking) {
                *separator = *candidate;
                return g_steal_pointer(&cells);
            }
            if (found > most_found) {
                most_found = found;
                *missing = lacking;
            }
        }
    }
    return NULL;
}

static void row_clear(void *row)
{
    g_ptr_array_unref(((struct csv_row *)row)->cells);
}

/* A spreadsheet's error, such as #REF!, is a cell like any other. */
static bool is_comment(const char *line)
{
    if (*line != '#')
        return false;
    size_t length = strspn(line + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    char after = line[1 + length];
    bool is_error = length > 0 && (after == '!' || after == '?');
    return !is_error && !g_str_has_prefix(line, "#N/A");
}

static bool read_rows(struct csv *csv, const char *text, bool comments, long line, GError **err)
{
    while (*text) {
        struct csv_row row = {.line = line, .cells = NULL};
        if (comments && is_comment(text))
            text = strchrnul(text, '\n');
        row.cells = read_row(&text, csv->separator, &line);
        if (!row.cells)
            return REFUSE(err, "%s:%ld: a quote is never closed", csv->path, row.line);
        if (!row.cells->len) {
            row_clear(&row);
            continue;
        }
        g_array_append_val(csv->rows, row);
        if (row.cells->len > csv->header->len)
            return REFUSE(err,
                          "%s:%ld: %u cells under %u columns; a cell that holds a separator, "
                          "such as 291,525, needs quotes",
                          csv->path, row.line, row.cells->len, csv->header->len);
    }
    return true;
}

static bool check_unique(const struct csv *csv, const char *const *required, GError **err)
{
    g_autoptr(GPtrArray) rest = g_ptr_array_new();
    for (const char *const *name = required; *name; name++) {
        g_ptr_array_set_size(rest, 0);
        g_ptr_array_extend(rest, csv->header, NULL, NULL);
        g_ptr_array_remove_index(rest, (guint)find_column(rest, *name));
        if (find_column(rest, *name) >= 0)
            return REFUSE(err, "%s: two columns are named '%s'", csv->path, *name);
    }
    return true;
}

/* Takes over header. */
static struct csv *csv_new(const char *path, char separator, GPtrArray *header)
{
    struct csv csv = {.path = g_strdup(path),
                      .separator = separator,
                      .header = header,
                      .rows = g_array_new(false, false, sizeof(struct csv_row))};
    g_array_set_clear_func(csv.rows, row_clear);
    return g_memdup2(&csv, sizeof csv);
}

struct csv *csv_parse(const char *path, const char *text, const char *const *required, GError **err)
{
    char separator;
    long line = 1;
    const char *missing;
    GPtrArray *header = find_header(&text, required, &separator, &line, &missing);
    if (!header) {
        error_set(err, ERROR_REFUSED, "%s: no header row with a column '%s'", path, missing);
        return NULL;
    }
    g_autoptr(csv_t) csv = csv_new(path, separator, header);
    if (!check_unique(csv, required, err))
        return NULL;
    if (!read_rows(csv, text, true, line, err))
        return NULL;
    return g_steal_pointer(&csv);
}

struct csv *csv_parse_export(const char *path, const char *text, GError **err)
{
    g_autoptr(csv_t) csv = csv_new(path, ',', g_ptr_array_new());
    long line = 1;
    for (; *text && csv->header->len < MIN_EXPORT_COLUMNS; line++) {
        g_autofree char *first = take_line(&text);
        for (const char *candidate = SEPARATORS; *candidate; candidate++) {
            g_autoptr(GPtrArray) cells = split_line(first, *candidate);
            if (!cells || cells->len <= csv->header->len)
                continue;
            g_ptr_array_unref(csv->header);
            csv->header = g_steal_pointer(&cells);
            csv->separator = *candidate;
        }
    }
    if (!read_rows(csv, text, false, line, err))
        return NULL;
    return g_steal_pointer(&csv);
}

void csv_free(struct csv *csv)
{
    g_free(csv->path);
    g_ptr_array_unref(csv->header);
    g_array_unref(csv->rows);
    g_free(csv);
}

int csv_column(const struct csv *csv, const char *name)
{
    return find_column(csv->header, name);
}

const char *csv_cell(const struct csv *csv, guint row, const char *column)
{
    const GPtrArray *cells = g_array_index(csv->rows, struct csv_row, row).cells;
    int index = csv_column(csv, column);
    return index >= 0 && (guint)index < cells->len ? cells->pdata[index] : "";
}

long csv_line(const struct csv *csv, guint row)
{
    return g_array_index(csv->rows, struct csv_row, row).line;
}

bool csv_count(const struct csv *csv, guint row, const char *column, uint64_t *value, GError **err)
{
    /* Plain digits, or groups of three; then perhaps a zero fraction and a percent sign. */
    static const char pattern[] =
        "^'?\\+?([0-9]+|[1-9][0-9]{0,2}(?:(?:[,.' ]|\xc2\xa0|\xe2\x80\xaf)[0-9]{3})+)"
        "(?:[.,]00?)?(?:(?: |\xc2\xa0)?%)?$";
    const char *cell = csv_cell(csv, row, column);
    g_autofree char *grouped = text_capture(pattern, cell);
    const char *problem = "is not a whole number of zero or more";
    if (text_matches("^[0-9]{1,3}\\.000$", cell)) {
        problem = "is ambiguous: the dot may be a decimal point or a thousands separator";
    } else if (grouped) {
        g_autofree char *digits = text_substitute("[^0-9]", "", grouped);
        const char *cursor = digits;
        if (text_number(&cursor, value))
            return true;
        problem = "does not fit in 64 bits";
    }
    return REFUSE(err, "%s:%ld: %s '%.40s' %s", csv->path, csv_line(csv, row), column, cell,
                  problem);
}

char *csv_read_text(const char *path, GError **err)
{
    g_autofree char *text = input_read_all(path, err);
    const char *end;
    if (!text)
        return NULL;
    if (g_utf8_validate(text, -1, &end))
        return g_steal_pointer(&text);
    long line = 1;
    for (const char *at = text; at < end; at++)
        if (*at == '\n')
            line++;
    error_set(err, ERROR_REFUSED,
              "%s:%ld: this is not UTF-8. Save the file again: in Excel as \"CSV UTF-8\", and in "
              "LibreOffice with the character set \"Unicode (UTF-8)\"",
              path, line);
    return NULL;
}

/* A date may have one word in it, or one and "AM" or "PM", in any language. */
bool csv_may_convert(const char *text)
{
    return text_matches("(?i)^(?=.*\\d)[^a-z]*([a-z\\x80-\\xff]+[^a-z]*)?([ap]m)?$", text) ||
           text_matches("(?i)^(true|false|wahr|falsch|vrai|faux|verdadero|vero|verdadeiro|falso|"
                        "waar|onwaar)$",
                        text);
}

static bool needs_guard(const char *text)
{
    return *text && (strchr("'#=@+-", *text) || csv_may_convert(text));
}

char *csv_guard(const char *text)
{
    return g_strconcat(needs_guard(text) ? "'" : "", text, NULL);
}

const char *csv_unguard(const char *cell)
{
    bool guarded = *cell == '\'' && needs_guard(cell + 1);
    return guarded ? cell + 1 : cell;
}

const char *csv_plain(const char *cell)
{
    bool guarded = cell[0] == '\'' && cell[1] && strchr("=@+-", cell[1]);
    return guarded ? cell + 1 : cell;
}

void csv_append_row(GString *out, const GPtrArray *cells)
{
    csv_append_separated(out, cells, ',');
}

/* A sign before nothing but a number starts no formula. */
static bool is_formula(const char *text)
{
    const char *start = text + strspn(text, " \t\n");
    if (*start == '=' || *start == '@')
        return true;
    if (*start != '+' && *start != '-')
        return false;
    const char *rest = start + 1;
    return strspn(rest, "0123456789.%") < strlen(rest);
}

static void append_cell(GString *out, const char *text)
{
    g_autofree char *printable = text_printable(text);
    g_autoptr(GString) cell = g_string_new(printable);
    if (is_formula(printable))
        g_string_prepend_c(cell, '\'');
    bool needs_quotes = strpbrk(cell->str, ",;\"\n\t") || *cell->str == '#';
    const char *quote = needs_quotes ? "\"" : "";
    g_string_replace(cell, "\"", "\"\"", 0);
    g_string_append_printf(out, "%s%s%s", quote, cell->str, quote);
}

void csv_append_separated(GString *out, const GPtrArray *cells, char separator)
{
    for (guint i = 0; i < cells->len; i++) {
        if (i > 0)
            g_string_append_c(out, separator);
        append_cell(out, cells->pdata[i]);
    }
    g_string_append_c(out, '\n');
}
