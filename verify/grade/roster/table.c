#include "grade/roster/table.h"

#include "base/settings.h"
#include "base/text.h"

static void member_free(void *data)
{
    struct member_row *member = data;
    identity_free(member->identity);
    g_ptr_array_unref(member->tokens);
    g_ptr_array_unref(member->teams);
    g_free(member->login);
    g_free(member->time);
    g_free(member->due);
    g_free(member);
}

static GHashTable *index_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

struct roster *roster_new(char *text)
{
    struct roster *roster = g_new(struct roster, 1);
    *roster = (struct roster){.members = g_ptr_array_new_with_free_func(member_free),
                              .columns = g_array_new(false, false, sizeof(guint)),
                              .separator = ',',
                              .date_column = -1,
                              .by_token = index_new(),
                              .by_person = index_new(),
                              .by_team = index_new(),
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
    g_hash_table_unref(roster->by_token);
    g_hash_table_unref(roster->by_person);
    g_hash_table_unref(roster->by_team);
    g_hash_table_unref(roster->places);
    g_free(roster);
}

const char *roster_cell(const struct roster *roster, guint row, guint column)
{
    const GPtrArray *cells = g_array_index(roster->csv->rows, struct csv_row, row).cells;
    return column < cells->len ? cells->pdata[column] : "";
}

bool roster_number(const char *text, double *value)
{
    bool grouped = text_matches("^[1-9]\\d{0,2}(?:([,.' ]|\xc2\xa0|\xe2\x80\xaf)\\d{3})"
                                "(?:\\1\\d{3})*(?:(?!\\1)[.,]\\d\\d?)?$",
                                text);
    g_autofree char *plain = grouped ? text_substitute("\\D+(?=\\d{3})", "", text) : g_strdup(text);
    return settings_number(plain, value);
}

void roster_keep(struct roster *roster, int column)
{
    if (column < 0)
        return;
    guint kept = (guint)column;
    g_array_append_val(roster->columns, kept);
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
        if (!text_skip(&rest, title))
            continue;
        if (g_regex_match_simple(whole, rest, G_REGEX_RAW, 0)) {
            roster->column = c;
            found++;
        }
    }
    roster_keep(roster, (int)roster->column);
    g_autofree char *titles = text_join(all, "', '");
    if (found != 1)
        return REFUSE(err, "%s has %s column for '%s'; give --assignment one of '%s'", csv->path,
                      found ? "more than one" : "no", title, titles);
    return true;
}

struct member_row *roster_add(struct roster *roster, guint row, const char *name)
{
    struct member_row *member = g_new(struct member_row, 1);
    *member = (struct member_row){.row = row,
                                  .identity = identity_new(name),
                                  .tokens = g_ptr_array_new_with_free_func(g_free),
                                  .teams = g_ptr_array_new_with_free_func(g_free)};
    member->identity->name = g_strdup(member->identity->label);
    g_ptr_array_add(roster->members, member);
    return member;
}

char *roster_token(const char *kind, const char *value)
{
    g_autofree char *valid = g_utf8_make_valid(text_or_empty(value), -1);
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

void roster_add_login(struct member_row *member, const char *login)
{
    roster_add_token(member->tokens, TOKEN_LOGIN, login);
    if (*login && !member->login) {
        g_autofree char *composed = g_utf8_normalize(login, -1, G_NORMALIZE_NFKC);
        member->login = g_utf8_casefold(text_or_empty(composed), -1);
    }
}

static void index_add(GHashTable *index, const char *token, struct member_row *member)
{
    if (!g_hash_table_contains(index, token))
        g_hash_table_insert(index, g_strdup(token), g_ptr_array_new());
    GPtrArray *rows = g_hash_table_lookup(index, token);
    if (!rows->len || rows->pdata[rows->len - 1] != member)
        g_ptr_array_add(rows, member);
}

void roster_index(struct roster *roster)
{
    for (guint m = 0; m < roster->members->len; m++) {
        struct member_row *member = roster->members->pdata[m];
        g_autofree char *person = roster_token(TOKEN_NAME, member->identity->name);
        if (person)
            index_add(roster->by_person, person, member);
        for (guint i = 0; i < member->tokens->len; i++)
            index_add(roster->by_token, member->tokens->pdata[i], member);
        for (guint i = 0; i < member->teams->len; i++)
            index_add(roster->by_team, member->teams->pdata[i], member);
    }
}

const GPtrArray *roster_rows_with(GHashTable *index, const char *kind, const char *value)
{
    g_autofree char *token = roster_token(kind, value);
    return token ? g_hash_table_lookup(index, token) : NULL;
}
