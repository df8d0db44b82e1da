#include "base/text.h"

#define BLANKS " \t\r\n"

bool text_number(const char **cursor, uint64_t *value)
{
    bool valid = g_ascii_isdigit(**cursor);
    *value = 0;
    for (; g_ascii_isdigit(**cursor); ++*cursor) {
        uint64_t digit = (uint64_t)(**cursor - '0');
        if (*value > (UINT64_MAX - digit) / 10)
            valid = false;
        if (valid)
            *value = *value * 10 + digit;
    }
    return valid;
}

GPtrArray *text_lines(const char *text)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    while (*text) {
        const char *end = strchrnul(text, '\n');
        g_ptr_array_add(lines, g_strndup(text, (size_t)(end - text)));
        text = *end ? end + 1 : end;
    }
    return lines;
}

GStrv text_words(const char *text)
{
    GPtrArray *words = g_ptr_array_new();
    text += strspn(text, BLANKS);
    while (*text) {
        size_t length = strcspn(text, BLANKS);
        g_ptr_array_add(words, g_strndup(text, length));
        text += length;
        text += strspn(text, BLANKS);
    }
    g_ptr_array_add(words, NULL);
    return (GStrv)g_ptr_array_free(words, false);
}

static bool is_printable(gunichar c)
{
    if (c < ' ')
        return c == '\n' || c == '\t';
    bool is_control = c >= 0x7f && c < 0xa0;
    bool is_noncharacter = c == 0xfffe || c == 0xffff;
    return !is_control && !is_noncharacter;
}

char *text_printable(const char *text)
{
    char *valid = g_utf8_make_valid(text, -1);
    char *end = valid;
    for (const char *at = valid; *at;) {
        bool is_ascii = (guchar)*at < 0x80;
        gunichar c = is_ascii ? (gunichar)*at : g_utf8_get_char(at);
        const char *next = g_utf8_next_char(at);
        if (is_printable(c)) {
            while (at < next)
                *end++ = *at++;
        } else {
            *end++ = '?';
            at = next;
        }
    }
    *end = '\0';
    return valid;
}

char *text_shorten(const char *text, long length)
{
    if (g_utf8_strlen(text, -1) <= length)
        return g_strdup(text);
    const char *cut = g_utf8_offset_to_pointer(text, length - (long)strlen("..."));
    return g_strdup_printf("%.*s...", (int)(cut - text), text);
}

void text_replace(char **slot, char *value)
{
    g_free(*slot);
    *slot = value;
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void text_sort(GPtrArray *strings)
{
    g_ptr_array_sort(strings, compare_strings);
}

bool text_in(const GPtrArray *strings, const char *text)
{
    for (guint i = 0; i < strings->len; i++)
        if (g_str_equal(strings->pdata[i], text))
            return true;
    return false;
}

char *text_join(const GPtrArray *strings, const char *separator)
{
    GString *out = g_string_new("");
    for (guint i = 0; i < strings->len; i++) {
        if (i > 0)
            g_string_append(out, separator);
        g_string_append(out, strings->pdata[i]);
    }
    return g_string_free(out, false);
}

void text_add_once(GPtrArray *strings, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    if (!text_in(strings, text))
        g_ptr_array_add(strings, g_steal_pointer(&text));
}

static const GRegex *compiled(const char *pattern)
{
    static GHashTable *known;
    if (!known)
        known = g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(known, pattern))
        g_hash_table_insert(known, (void *)pattern, g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
    return g_hash_table_lookup(known, pattern);
}

bool text_matches(const char *pattern, const char *text)
{
    return g_regex_match(compiled(pattern), text, 0, NULL);
}

char *text_capture(const char *pattern, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(compiled(pattern), text, 0, &match))
        return NULL;
    return g_match_info_fetch(match, 1);
}

GPtrArray *text_captures(const char *pattern, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    g_regex_match(compiled(pattern), text, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL))
        g_ptr_array_add(found, g_match_info_fetch(match, 1));
    return found;
}

char *text_substitute(const char *pattern, const char *replacement, const char *text)
{
    return g_regex_replace(compiled(pattern), text, -1, 0, replacement, 0, NULL);
}

int text_index(const char *const *names, int count, const char *name)
{
    for (int i = count - 1; i >= 0; i--)
        if (g_strcmp0(names[i], name) == 0)
            return i;
    return -1;
}

char *text_digest(const char *text)
{
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    digest[TEXT_DIGEST_LENGTH] = '\0';
    return digest;
}

GHashTable *text_table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

GPtrArray *text_table_keys(GHashTable *table)
{
    GPtrArray *keys = g_ptr_array_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, table);
    for (void *key; g_hash_table_iter_next(&iterator, &key, NULL);)
        g_ptr_array_add(keys, key);
    text_sort(keys);
    return keys;
}

void text_add_all(GPtrArray *strings, const char *const *texts)
{
    for (; *texts; texts++)
        g_ptr_array_add(strings, g_strdup(*texts));
}
