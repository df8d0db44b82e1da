#include "fuzz.h"

#include "vortex/log/table.h"
#include "vortex/verify/verdict.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(expectation_t) expectation =
        expectation_load(assignment, memory_file(data, size), NULL);
    if (expectation) {
        verdict_free(verdict_new(expectation->rows, NULL, expectation));
        require_text(table_format(expectation->rows));
    }
    return 0;
}
