#include "grade/check/single.h"

#include "base/file.h"
#include "base/text.h"
#include "grade/download/deliver.h"
#include "grade/export/feedback.h"
#include "grade/export/gradescope.h"
#include "vortex/job/command.h"

#include <stdio.h>

struct single {
    struct assessor *assessor;
    const struct single_request *request;
    struct single_result *result;
    const char *label;
};

static bool report(const struct single *single, const struct assessment *assessment, GError **err)
{
    const struct single_request *request = single->request;
    struct single_result *result = single->result;
    double unproven = request->rules->rubric.unproven;
    const struct grade grade = {.assignment = request->rules->assignment,
                                .label = single->label,
                                .assessment = assessment,
                                .score = score_compute(request->rules, assessment,
                                                       &(struct marks){.stale = false}, false,
                                                       request->timing)};
    g_autofree char *named = grade_mistakes(&grade);
    text_replace(&result->feedback, feedback_text(&grade, unproven, NULL));
    result->graded = grade.score.state == SCORE_GRADED;
    result->faultless = !*named;
    if (!request->results)
        return true;
    g_autofree char *results = gradescope_results(&grade, result->feedback, unproven);
    return file_write(request->results, results, err);
}

static bool on_progress(const struct entry *entry, void *single, GError **err)
{
    return report(single, entry->assessment, err);
}

static bool on_handin(const struct batch *batch G_GNUC_UNUSED, const struct handin *handin,
                      const GError *fault, void *data, GError **err)
{
    struct single *single = data;
    struct assessor *assessor = single->assessor;
    single->label = ((struct identity *)handin->people->pdata[0])->label;
    g_autoptr(GError) error = fault ? g_error_copy(fault) : NULL;
    g_autoptr(change_t) change = error ? NULL : assessor_read(assessor, handin, &error);
    g_autoptr(entry_t) entry =
        change ? assessor_take(assessor, change, single->request->choices, &error) : NULL;
    if (!process_goes_on(err))
        return false;
    if (!entry) {
        g_autoptr(assessment_t) assessment = assessor_fault(assessor);
        progress("vxstall: %s was not graded: %s", single->label, error->message);
        return report(single, assessment, err);
    }
    if (!report(single, entry->assessment, err))
        return false;
    if (entry_waits(entry))
        assessor_add(assessor, g_steal_pointer(&entry));
    return true;
}

bool single_grade(struct assessor *assessor, const struct single_request *request,
                  struct single_result *result, GError **err)
{
    struct single single = {.assessor = assessor, .request = request, .result = result};
    g_autoptr(batch_t) batch =
        batch_open(request->path, (struct batch_request){.single = true}, err);
    if (!batch)
        return false;
    if (!batch_deliver(batch, assessor->scratch, on_handin, &single, err))
        return false;
    g_autofree char *estimate = assessor_estimate(assessor);
    (void)fputs(estimate, stderr);
    return assessor_run(assessor, false, on_progress, &single, err);
}
