#include "grade/sheet.h"

static void result_clear(void *result)
{
    g_free(((struct result *)result)->detail);
}

static void finding_clear(void *finding)
{
    g_free(((struct finding *)finding)->evidence);
}

struct sheet *sheet_new(void)
{
    struct sheet *sheet = g_new0(struct sheet, 1);
    sheet->results = g_array_new(false, false, sizeof(struct result));
    g_array_set_clear_func(sheet->results, result_clear);
    sheet->observations = g_array_new(false, false, sizeof(struct observation));
    sheet->findings = g_array_new(false, false, sizeof(struct finding));
    g_array_set_clear_func(sheet->findings, finding_clear);
    return sheet;
}

void sheet_free(struct sheet *sheet)
{
    g_array_unref(sheet->results);
    g_array_unref(sheet->observations);
    g_array_unref(sheet->findings);
    g_free(sheet);
}

void sheet_add(struct sheet *sheet, const char *test, enum aspect aspect, enum outcome outcome,
               bool proves, const char *detail)
{
    bool passed = outcome == OUTCOME_PASSED;
    struct result result = {
        g_intern_string(test), aspect, outcome, proves, passed ? NULL : g_strdup(detail), 0};
    for (enum criterion_id c = 0; c < CRITERION_COUNT; c++)
        if (criteria[c].aspect == aspect && globs_match(criteria[c].tests, test))
            result.criteria |= 1U << c;
    g_array_append_val(sheet->results, result);
}

const struct result *sheet_result(const struct sheet *sheet, guint index)
{
    return &g_array_index(sheet->results, struct result, index);
}

const struct finding *sheet_finding(const struct sheet *sheet, guint index)
{
    return &g_array_index(sheet->findings, struct finding, index);
}

void sheet_name(struct sheet *sheet, const char *id, const char *format, ...)
{
    struct finding finding = {mistake_find(id), NULL};
    g_assert(finding.mistake);
    for (guint i = 0; i < sheet->findings->len; i++)
        if (sheet_finding(sheet, i)->mistake == finding.mistake)
            return;
    va_list args;
    va_start(args, format);
    finding.evidence = g_strdup_vprintf(format, args);
    va_end(args);
    g_array_append_val(sheet->findings, finding);
}

struct tally sheet_tally(const struct sheet *sheet, enum criterion_id criterion)
{
    struct tally tally = {0};
    for (guint i = 0; i < sheet->results->len; i++) {
        const struct result *result = sheet_result(sheet, i);
        if (!(result->criteria >> criterion & 1))
            continue;
        tally.of[result->outcome]++;
        tally.all++;
        tally.backed += result->proves && result->outcome == OUTCOME_HIDDEN;
        tally.proven = tally.proven || (result->proves && result->outcome == OUTCOME_PASSED);
    }
    return tally;
}

double sheet_credit(const struct sheet *sheet, enum criterion_id criterion, double unproven)
{
    struct tally tally = sheet_tally(sheet, criterion);
    guint passed = tally.of[OUTCOME_PASSED];
    guint hidden = tally.of[OUTCOME_HIDDEN];
    if (!tally.all)
        return 0;
    if (sheet->by_run)
        return (passed + unproven * tally.backed) / tally.all;
    if (tally.of[OUTCOME_WRONG_COUNT] || !tally.proven)
        return 0;
    if (passed + hidden == tally.all)
        return (passed + unproven * hidden) / tally.all;
    /* A crash contradicts what these two demand. Elsewhere it only hides. */
    return criteria[criterion].item == ITEM_TIMING || criterion == CRITERION_EXACT ? 0 : unproven;
}

double sheet_weight(const struct sheet *sheet, enum criterion_id criterion)
{
    unsigned applied = 0;
    for (guint i = 0; i < sheet->results->len; i++)
        applied |= sheet_result(sheet, i)->criteria;
    double sum = 0;
    for (enum criterion_id c = 0; c < CRITERION_COUNT; c++)
        sum += criteria[c].item == criteria[criterion].item && applied >> c & 1 ? criteria[c].weight
                                                                                : 0;
    return applied >> criterion & 1 ? criteria[criterion].weight / sum : 0;
}

double sheet_item_credit(const struct sheet *sheet, enum item item, double unproven)
{
    double credit = 0;
    for (enum criterion_id c = 0; c < CRITERION_COUNT; c++)
        if (criteria[c].item == item)
            credit += sheet_weight(sheet, c) * sheet_credit(sheet, c, unproven);
    return credit;
}

bool sheet_is_clean(const struct sheet *sheet)
{
    for (enum criterion_id c = 0; c < CRITERION_COUNT; c++)
        if (sheet_tally(sheet, c).all && sheet_credit(sheet, c, 0) < 1)
            return false;
    return true;
}
