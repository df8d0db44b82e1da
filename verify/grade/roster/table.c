#include "grade/roster/table.h"

#include "base/text.h"

static void member_free(void *data)
{
    struct member_row *member = data;
    identity_free(member->identity);
    g_ptr_array_unref(member->tokens);
    g_ptr_array_unref(member->teams);
    g_free(member->time);
    g_free(member);
}

struct roster *roster_new(char *text)
{
    struct roster *roster = g_new(struct roster, 1);
    *roster = (struct roster){.members = g_ptr_array_new_with_free_func(member_free),
                              .columns = g_array_new(false, false, sizeof(guint)),
                              .separator = ',',
                              .places = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    roster->text = text;
    return roster;
}

void roster_free(struct roster *roster)
{
    g_free(roster->text);
    g_clear_pointer(&roster->csv, csv_free);
    g_ptr_array_unref(roster->members);
    g_array_unref(roster->columns);
    g_hash_table_unref(roster->places);
    g_free(roster);
}

const char *roster_cell(const struct roster *roster, guint row, guint column)
{
    const GPtrArray *cells = g_array_index(roster->csv->rows, struct csv_row, row).cells;
    return column < cells->len ? cells->pdata[column] : "";
}

void roster_keep(struct roster *roster, int column)
{
    if (column >= 0)
        g_array_append_vals(roster->columns, &(guint){(guint)column}, 1);
}

bool roster_find_score(struct roster *roster, const char *title, const char *suffix, GError **err)
{
    const struct csv *csv = roster->csv;
    g_autofree char *ending = g_strconcat(suffix, "$", NULL);
    g_autofree char *whole = g_strconcat("^(", suffix, ")?$", NULL);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    guint found = 0;
    for (guint c = 0; c < csv->header->len; c++) {
        const char *rest = csv->header->pdata[c];
        if (g_regex_match_simple(ending, rest, G_REGEX_RAW, 0))
            g_ptr_array_add(all, (void *)rest);
        if (text_skip(&rest, title) && g_regex_match_simple(whole, rest, G_REGEX_RAW, 0)) {
            roster->column = c;
            found++;
        }
    }
    roster_keep(roster, (int)roster->column);
    g_autofree char *titles = text_join(all, "', '");
    return found == 1 || REFUSE(err, "%s has %s column for '%s'; give --assignment one of '%s'",
                                csv->path, found ? "more than one" : "no", title, titles);
}

struct member_row *roster_add(struct roster *roster, guint row, const char *name)
{
    struct member_row *member = g_new(struct member_row, 1);
    *member = (struct member_row){row, identity_new(name),
                                  .tokens = g_ptr_array_new_with_free_func(g_free),
                                  .teams = g_ptr_array_new_with_free_func(g_free)};
    member->identity->name = g_strdup(member->identity->label);
    g_ptr_array_add(roster->members, member);
    return member;
}

char *roster_token(const char *kind, const char *value)
{
    g_autofree char *valid = g_utf8_make_valid(value ? value : "", -1);
    g_autofree char *composed = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC);
    g_autofree char *folded = g_utf8_casefold(composed, -1);
    g_autoptr(GString) kept = g_string_new("");
    for (const char *at = folded; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (!g_str_equal(kind, TOKEN_NAME) || g_unichar_isalnum(c) || g_unichar_ismark(c))
            g_string_append_unichar(kept, c);
    }
    return kept->len ? identity_key(kind, kept->str) : NULL;
}

void roster_add_token(GPtrArray *tokens, const char *kind, const char *value)
{
    char *token = roster_token(kind, value);
    if (token)
        g_ptr_array_add(tokens, token);
}
