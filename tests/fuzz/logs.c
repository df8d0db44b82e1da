#include "fuzz.h"

#include "log/log.h"
#include "report/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const formats[] = {"text", "json", "junit", "html"};
    g_autoptr(GPtrArray) runs = run_array_new();
    if (log_read(memory_file(data, size), runs, NULL)) {
        g_autoptr(verdict_t) verdict = verdict_new(runs, NULL, NULL);
        require_text(report_find(formats[size % G_N_ELEMENTS(formats)], false)(verdict));
    }
    return 0;
}
