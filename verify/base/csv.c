#include "base/csv.h"

#include "base/input.h"
#include "base/text.h"

static const char *read_cell(const char *p, char separator, GString *cell, long *line)
{
    p += strspn(p, " ");
    if (*p == '"') {
        for (p++; *p != '"' || p[1] == '"'; p++) {
            if (!*p)
                return NULL;
            p += *p == '"';
            *line += *p == '\n';
            g_string_append_c(cell, *p);
        }
        p++;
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
        used = *text ? cells->len : used;
        end = *p;
        *cursor = end ? p + 1 : p;
    } while (end == separator);
    ++*line;
    g_ptr_array_set_size(cells, (int)used);
    return g_steal_pointer(&cells);
}

static int find_column(const GPtrArray *header, const char *name)
{
    for (guint i = 0; i < header->len; i++) {
        const char *a = header->pdata[i];
        const char *b = name;
        while (*a &&
               (g_ascii_tolower(*a) == g_ascii_tolower(*b) || (*b == '_' && strchr(" -", *a)))) {
            a++;
            b++;
        }
        if (!*a && !*b)
            return (int)i;
    }
    return -1;
}

/* Moves past the header. Otherwise *missing is what the best candidate lacks first. */
static GPtrArray *find_header(const char **cursor, const char *const *required, char *separator,
                              long *line, const char **missing)
{
    guint best = 0;
    *missing = required[0];
    while (**cursor) {
        const char *end = strchrnul(*cursor, '\n');
        g_autofree char *text = g_strndup(*cursor, (size_t)(end - *cursor));
        *cursor = *end ? end + 1 : end;
        ++*line;
        for (const char *candidate = ",;\t"; *candidate; candidate++) {
            const char *p = text;
            long unused = 0;
            g_autoptr(GPtrArray) cells = read_row(&p, *candidate, &unused);
            const char *lacks = NULL;
            guint found = 0;
            for (const char *const *name = required; cells && *name; name++) {
                if (find_column(cells, *name) >= 0)
                    found++;
                else if (!lacks)
                    lacks = *name;
            }
            *separator = *candidate;
            if (cells && !lacks)
                return g_steal_pointer(&cells);
            *missing = found > best ? lacks : *missing;
            best = MAX(best, found);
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
    size_t word = strspn(line + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    if (g_str_has_prefix(line, "#N/A"))
        return false;
    return !(word && (line[1 + word] == '!' || line[1 + word] == '?'));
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
    for (; *text && csv->header->len < 3; line++) {
        g_autofree char *first = g_strndup(text, strcspn(text, "\n"));
        text += strlen(first) + (text[strlen(first)] != '\0');
        for (const char *candidate = ",;\t"; *candidate; candidate++) {
            const char *rest = first;
            g_autoptr(GPtrArray) cells = read_row(&rest, *candidate, &(long){0});
            if (!cells || cells->len <= csv->header->len)
                continue;
            g_ptr_array_unref(csv->header);
            csv->header = g_steal_pointer(&cells);
            csv->separator = *candidate;
        }
    }
    return read_rows(csv, text, false, line, err) ? g_steal_pointer(&csv) : NULL;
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
    const char *problem = "is not a whole number of zero or more";
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match_simple("^[0-9]{1,3}\\.000$", cell, G_REGEX_RAW, 0)) {
        problem = "is ambiguous: the dot may be a decimal point or a thousands separator";
    } else if (g_regex_match(regex, cell, 0, &match)) {
        g_autofree char *digits = g_match_info_fetch(match, 1);
        char *to = digits;
        for (const char *from = digits; *from; from++)
            if (g_ascii_isdigit(*from))
                *to++ = *from;
        *to = '\0';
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
    if (!text || g_utf8_validate(text, -1, &end))
        return g_steal_pointer(&text);
    long line = 1;
    for (const char *at = text; at < end; at++)
        line += *at == '\n';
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
    return cell + (*cell == '\'' && needs_guard(cell + 1));
}

const char *csv_plain(const char *cell)
{
    return cell + (cell[0] == '\'' && cell[1] && strchr("=@+-", cell[1]));
}

void csv_append_row(GString *out, const GPtrArray *cells)
{
    csv_append_separated(out, cells, ',');
}

void csv_append_separated(GString *out, const GPtrArray *cells, char separator)
{
    for (guint i = 0; i < cells->len; i++) {
        g_autofree char *printable = text_printable(cells->pdata[i]);
        g_autoptr(GString) cell = g_string_new(printable);
        const char *start = printable + strspn(printable, " \t\n");
        bool number = *start && !start[1 + strspn(start + 1, "0123456789.%")];
        if (*start && strchr(number ? "=@" : "=@+-", *start))
            g_string_prepend_c(cell, '\'');
        const char *quote = strpbrk(cell->str, ",;\"\n\t") || *cell->str == '#' ? "\"" : "";
        g_string_replace(cell, "\"", "\"\"", 0);
        g_string_append_printf(out, "%.*s%s%s%s", i > 0, &separator, quote, cell->str, quote);
    }
    g_string_append_c(out, '\n');
}
