#include "grade/roster/names.h"

#include "base/text.h"

#define CURLY_APOSTROPHE 0x2019

static GStrv words_of(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *folded = g_utf8_casefold(valid, -1);
    g_autofree char *apart = g_utf8_normalize(folded, -1, G_NORMALIZE_NFKD);
    g_autoptr(GString) plain = g_string_new("");
    for (const char *at = apart; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (!g_unichar_ismark(c) && c != '\'' && c != CURLY_APOSTROPHE)
            g_string_append_unichar(plain, g_unichar_isalnum(c) ? c : ' ');
    }
    return text_words(plain->str);
}

static bool has_all(GStrv words, GStrv others)
{
    for (char **word = others; *word; word++)
        if (!g_strv_contains((const char *const *)words, *word))
            return false;
    return true;
}

/* Whether a name that is written without blanks is made of those words, in some order. */
static bool is_made_of(const char *joined, GStrv words)
{
    size_t length = 0;
    for (char **word = words; *word; word++) {
        if (!strstr(joined, *word))
            return false;
        length += strlen(*word);
    }
    return length == strlen(joined);
}

bool names_agree(const char *a, const char *b)
{
    g_auto(GStrv) first = words_of(a);
    g_auto(GStrv) second = words_of(b);
    if (has_all(first, second) || has_all(second, first))
        return true;
    g_autofree char *first_joined = g_strjoinv("", first);
    g_autofree char *second_joined = g_strjoinv("", second);
    return is_made_of(first_joined, second) || is_made_of(second_joined, first);
}

bool names_begin_alike(const char *a, const char *b)
{
    g_auto(GStrv) first = words_of(a);
    g_auto(GStrv) second = words_of(b);
    g_autofree char *start = g_strjoinv("", first);
    g_autofree char *whole = g_strjoinv("", second);
    return g_str_has_prefix(whole, start);
}
