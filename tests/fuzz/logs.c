#include "fuzz.h"

#include "vortex/compare/comparison.h"
#include "vortex/log/log.h"
#include "vortex/profile/write.h"
#include "vortex/report/report.h"

static void write_others(const GPtrArray *runs)
{
    g_autoptr(GPtrArray) origins = g_ptr_array_new();
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = runs->pdata[i];
        g_ptr_array_add(origins, run->path);
        if (!run->profiles->len)
            continue;
        g_autoptr(summary_t) summary = summary_new(run, 1, COUNTING_FIRST);
        g_autoptr(GArray) launches = g_array_new(false, false, sizeof(struct launch_profile));
        struct launch_profile launch = launch_profile_new(summary, NULL);
        g_array_append_val(launches, launch);
        g_autoptr(document_t) page = document_new(MARKUP_HTML, "Profile");
        profile_document(page, launches, i % VIEW_COUNT, 10);
        require_text(document_finish(page));
        require_text(profile_callgrind(&launch));
        g_free(profile_timeline(&launch));
    }
    struct compared_runs compared = {.runs = (GPtrArray *)runs, .origins = origins};
    require_text(comparison_document(&compared, MARKUP_HTML));
    require_text(comparison_fields(&compared));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const formats[] = {"text",     "json", "junit", "html",
                                          "markdown", "csv",  "svg"};
    g_autoptr(GPtrArray) runs = run_array_new();
    if (log_read(assignment, memory_file(data, size), runs, NULL)) {
        g_autoptr(verdict_t) verdict = verdict_new(runs, NULL, NULL);
        require_text(report_find(formats[size % G_N_ELEMENTS(formats)], false)(verdict));
        write_others(runs);
    }
    return 0;
}
