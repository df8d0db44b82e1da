#include "grade/download/pattern.h"

#include "base/text.h"
#include "grade/download/date.h"

#define WRAPPED "^(?:[^/]+/){0,2}?"
#define MAX_ID 100 /* bytes */

/* Returns false for a word in braces that means nothing. */
static bool translate(const char *text, GString *out)
{
    static const char *const words[][2] = {{"{name}", "(?<name>[^/]+?)"},
                                           {"{time}", "(?<time>[^/]*?\\d[^/]*)"},
                                           {"{file}", "(?<file>.*)"},
                                           {"*", "[^/]*?"}};
    while (*text) {
        size_t i = 0;
        while (i < G_N_ELEMENTS(words) && !text_skip(&text, words[i][0]))
            i++;
        if (i == G_N_ELEMENTS(words) && strchr("{}", *text))
            return false;
        if (i < G_N_ELEMENTS(words))
            g_string_append(out, words[i][1]);
        else
            g_string_append_printf(out, "\\x%02x", (unsigned char)*text++);
    }
    return true;
}

struct pattern *pattern_new(const char *text, GError **err)
{
    /* A pattern for a folder takes all that is in it. */
    g_autofree char *own = text_substitute("/({file})?$", "", text);
    g_auto(GStrv) sides = g_strsplit(own, "{id}", -1);
    g_autoptr(GString) before = g_string_new(WRAPPED);
    g_autoptr(GString) after = g_string_new("");
    if (g_strv_length(sides) != 2 || !translate(sides[0], before) || !translate(sides[1], after)) {
        error_set(err, ERROR_OTHER,
                  "--pattern takes {id} once, and may have {name}, {time}, {file} and *");
        return NULL;
    }
    g_string_append(after, strstr(own, "{file}") ? "$" : "(?:/(?<file>.*))?$");
    g_autofree char *whole = g_strconcat(before->str, "[^/]+", after->str, NULL);
    const GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_DUPNAMES | G_REGEX_DOTALL;
    struct pattern *pattern = g_new(struct pattern, 1);
    *pattern =
        (struct pattern){.before = g_regex_new(g_string_append_c(before, '$')->str, flags, 0, NULL),
                         .after = g_regex_new(g_string_prepend_c(after, '^')->str, flags, 0, NULL),
                         .whole = g_regex_new(whole, flags, 0, NULL),
                         .depth = 0};
    for (const char *at = own; *at; at++)
        pattern->depth += *at == '/';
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

static char *part(GMatchInfo *const *matches, const char *word)
{
    for (int side = 0; side < 2; side++) {
        g_autofree char *text = g_match_info_fetch_named(matches[side], word);
        if (text && *text)
            return g_steal_pointer(&text);
    }
    return g_strdup("");
}

static struct label *read_around(const struct pattern *pattern, const char *name, size_t start,
                                 size_t end, const char *user)
{
    g_autoptr(GMatchInfo) before = NULL;
    g_autoptr(GMatchInfo) after = NULL;
    if (!g_regex_match_full(pattern->before, name, (gssize)start, 0, 0, &before, NULL) ||
        !g_regex_match(pattern->after, name + end, 0, &after))
        return NULL;
    GMatchInfo *const matches[] = {before, after};
    g_autofree char *time = part(matches, "time");
    struct label label = {.name = part(matches, "name"),
                          .user = g_strdup(user),
                          .student_id = g_strdup(""),
                          .attachment = g_strdup(""),
                          .file = part(matches, "file"),
                          .time = date_read(time)};
    label.order = label.time ? date_order(label.time) : 0;
    return g_memdup2(&label, sizeof label);
}

/* An id neither starts nor ends within a run of letters, or within one of digits. */
static bool is_edge(const char *name, size_t at)
{
    return !at || !((g_ascii_isalpha(name[at - 1]) && g_ascii_isalpha(name[at])) ||
                    (g_ascii_isdigit(name[at - 1]) && g_ascii_isdigit(name[at])));
}

struct label *pattern_read(const struct pattern *pattern, const char *name, pattern_lookup *lookup,
                           void *data)
{
    g_autoptr(label_t) found = NULL;
    int depth = 0;
    for (size_t start = 0; name[start] && depth <= pattern->depth + 2;
         depth += name[start++] == '/') {
        size_t most = is_edge(name, start) ? MIN(strcspn(name + start, "/"), MAX_ID) : 0;
        for (size_t end = start + 1; end <= start + most; end++) {
            g_autofree char *id = is_edge(name, end) ? g_strndup(name + start, end - start) : NULL;
            const char *user = id ? lookup(id, data) : NULL;
            g_autoptr(label_t) label = user ? read_around(pattern, name, start, end, user) : NULL;
            if (label && found && !g_str_equal(found->user, user))
                return NULL;
            found = found ? found : g_steal_pointer(&label);
        }
    }
    return g_steal_pointer(&found);
}
