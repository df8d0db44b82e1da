#include "grade/download/pattern.h"

#include "base/text.h"
#include "grade/download/date.h"

#define MAX_ID 100 /* bytes */

/* If a placeholder stands at *text, moves past it and returns its regular expression. */
static const char *take_placeholder(const char **text)
{
    static const struct {
        const char *word;
        const char *regex;
    } placeholders[] = {{"{name}", "(?<name>[^/]+?)"},
                        {"{time}", "(?<time>[^/]*?\\d[^/]*)"},
                        {"{file}", "(?<file>.*)"},
                        {"*", "[^/]*?"}};
    for (size_t i = 0; i < G_N_ELEMENTS(placeholders); i++)
        if (text_skip(text, placeholders[i].word))
            return placeholders[i].regex;
    return NULL;
}

/* Returns false for a word in braces that means nothing. */
static bool translate(const char *text, GString *out)
{
    while (*text) {
        const char *regex = take_placeholder(&text);
        if (regex) {
            g_string_append(out, regex);
            continue;
        }
        if (strchr("{}", *text))
            return false;
        g_string_append_printf(out, "\\x%02x", (unsigned char)*text);
        text++;
    }
    return true;
}

/* Translates what stands on each side of {id}. Returns false unless that is there just once. */
static bool translate_sides(const char *text, GString *before, GString *after)
{
    g_auto(GStrv) sides = g_strsplit(text, "{id}", -1);
    if (g_strv_length(sides) != 2)
        return false;
    if (!translate(sides[0], before))
        return false;
    return translate(sides[1], after);
}

struct pattern *pattern_new(const char *text, GError **err)
{
    /* A pattern for a folder takes all that is in it. */
    g_autofree char *own = text_substitute("/({file})?$", "", text);

    g_autoptr(GString) before = g_string_new(WRAPPED);
    g_autoptr(GString) after = g_string_new("");
    if (!translate_sides(own, before, after)) {
        error_set(err, ERROR_OTHER,
                  "--pattern takes {id} once, and may have {name}, {time}, {file} and *");
        return NULL;
    }
    g_string_append(after, strstr(own, "{file}") ? "$" : "(?:/(?<file>.*))?$");
    g_autofree char *whole = g_strconcat(before->str, "[^/]+", after->str, NULL);
    g_string_append_c(before, '$');
    g_string_prepend_c(after, '^');
    const GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_DUPNAMES | G_REGEX_DOTALL;
    struct pattern *pattern = g_new(struct pattern, 1);
    *pattern = (struct pattern){.before = g_regex_new(before->str, flags, 0, NULL),
                                .after = g_regex_new(after->str, flags, 0, NULL),
                                .whole = g_regex_new(whole, flags, 0, NULL)};
    for (const char *at = own; *at; at++)
        if (*at == '/')
            pattern->depth++;
    return pattern;
}

void pattern_free(struct pattern *pattern)
{
    g_regex_unref(pattern->before);
    g_regex_unref(pattern->after);
    g_regex_unref(pattern->whole);
    g_free(pattern);
}

bool pattern_fits(const struct pattern *pattern, const char *name)
{
    return g_regex_match(pattern->whole, name, 0, NULL);
}

/* What a group has captured on either side of the id, or "". */
static char *captured(const GMatchInfo *before, const GMatchInfo *after, const char *group)
{
    g_autofree char *text = g_match_info_fetch_named(before, group);
    if (!text || !*text)
        text_replace(&text, g_match_info_fetch_named(after, group));
    return g_strdup(text_or_empty(text));
}

static struct parsed_name *read_around(const struct pattern *pattern, const char *name,
                                       size_t start, size_t end, const char *user)
{
    g_autoptr(GMatchInfo) before = NULL;
    g_autoptr(GMatchInfo) after = NULL;
    if (!g_regex_match_full(pattern->before, name, (gssize)start, 0, 0, &before, NULL))
        return NULL;
    if (!g_regex_match(pattern->after, name + end, 0, &after))
        return NULL;

    g_autofree char *time = captured(before, after, "time");
    struct parsed_name parsed = {.name = captured(before, after, "name"),
                                 .user = g_strdup(user),
                                 .student_id = g_strdup(""),
                                 .attachment = g_strdup(""),
                                 .file = captured(before, after, "file"),
                                 .time = date_read(time)};
    parsed.order = parsed.time ? date_order(parsed.time) : 0;
    return g_memdup2(&parsed, sizeof parsed);
}

/* An id neither starts nor ends within a run of letters, or within one of digits. */
static bool is_edge(const char *name, size_t at)
{
    if (at == 0)
        return true;
    bool within_letters = g_ascii_isalpha(name[at - 1]) && g_ascii_isalpha(name[at]);
    bool within_digits = g_ascii_isdigit(name[at - 1]) && g_ascii_isdigit(name[at]);
    return !within_letters && !within_digits;
}

/* Reads a name with the id between two offsets. NULL if that is nobody's, or the rest is no fit. */
static struct parsed_name *read_with_id(const struct pattern *pattern, const char *name,
                                        size_t start, size_t end, pattern_lookup *lookup,
                                        void *data)
{
    if (!is_edge(name, end))
        return NULL;
    g_autofree char *id = g_strndup(name + start, end - start);
    const char *user = lookup(id, data);
    if (!user)
        return NULL;
    return read_around(pattern, name, start, end, user);
}

struct parsed_name *pattern_read(const struct pattern *pattern, const char *name,
                                 pattern_lookup *lookup, void *data)
{
    g_autoptr(parsed_name_t) found = NULL;
    int depth = 0;
    for (size_t start = 0; name[start] && depth <= pattern->depth + MAX_WRAPPERS; start++) {
        if (name[start] == '/')
            depth++;
        if (!is_edge(name, start))
            continue;
        size_t longest = MIN(strcspn(name + start, "/"), MAX_ID);
        for (size_t end = start + 1; end <= start + longest; end++) {
            g_autoptr(parsed_name_t) parsed = read_with_id(pattern, name, start, end, lookup, data);
            if (!parsed)
                continue;
            if (!found)
                found = g_steal_pointer(&parsed);
            else if (!g_str_equal(found->user, parsed->user))
                return NULL;
        }
    }
    return g_steal_pointer(&found);
}
