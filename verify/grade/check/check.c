#include "grade/check/check.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/download/deliver.h"
#include "grade/export/feedback.h"
#include "grade/export/gradescope.h"
#include "vortex/job/command.h"

#include <stdio.h>

struct checker {
    struct assessor *assessor;
    const struct check_request *request;
    struct check_result *result;
    const char *label;
};

static bool report(const struct checker *checker, const struct assessment *assessment, GError **err)
{
    const struct check_request *request = checker->request;
    struct check_result *result = checker->result;
    double unproven = request->rules->rubric.unproven;
    const struct marks no_marks = {0};
    const struct grade grade = {
        .assignment = request->rules->assignment,
        .label = checker->label,
        .assessment = assessment,
        .score = score_compute(request->rules, assessment, &no_marks, false, request->timing)};
    g_autofree char *named = grade_mistakes(&grade);
    text_replace(&result->feedback, feedback_text(&grade, unproven, NULL));
    text_replace(&result->summary, feedback_summary(&grade, unproven));
    result->graded = grade.score.state == SCORE_GRADED;
    result->faultless = !*named;
    if (!request->results)
        return true;
    g_autofree char *results = gradescope_results(&grade, result->feedback, unproven);
    return file_write(request->results, results, err);
}

static bool on_progress(const struct entry *entry, void *checker, GError **err)
{
    return report(checker, entry->assessment, err);
}

static struct entry *assess_handin(const struct checker *checker, const struct handin *handin,
                                   GError **err)
{
    g_autoptr(change_t) change = assessor_read(checker->assessor, handin, err);
    if (!change)
        return NULL;
    return assessor_take(checker->assessor, change, checker->request->choices, err);
}

static bool on_handin(const struct batch *batch G_GNUC_UNUSED, const struct handin *handin,
                      const GError *fault, void *data, GError **err)
{
    struct checker *checker = data;
    struct assessor *assessor = checker->assessor;
    checker->label = ((struct identity *)handin->people->pdata[0])->label;
    g_autoptr(GError) error = NULL;
    g_autoptr(entry_t) entry = NULL;
    if (fault)
        error = g_error_copy(fault);
    else
        entry = assess_handin(checker, handin, &error);
    if (!process_goes_on(err))
        return false;
    if (!entry) {
        g_autoptr(assessment_t) assessment = assessor_fault(assessor);
        progress("vxstall: %s was not graded: %s", checker->label, error->message);
        return report(checker, assessment, err);
    }
    if (!report(checker, entry->assessment, err))
        return false;
    if (entry_waits(entry))
        assessor_add(assessor, g_steal_pointer(&entry));
    return true;
}

bool check_handin(struct assessor *assessor, const struct check_request *request,
                  struct check_result *result, GError **err)
{
    struct checker checker = {.assessor = assessor, .request = request, .result = result};
    g_autoptr(batch_t) batch =
        batch_open(request->path, (struct batch_request){.single = true}, err);
    if (!batch)
        return false;
    if (!batch_deliver(batch, assessor->scratch, on_handin, &checker, err))
        return false;
    g_autofree char *estimate = assessor_estimate(assessor);
    (void)fputs(estimate, stderr);
    return assessor_run(assessor, false, on_progress, &checker, err);
}
