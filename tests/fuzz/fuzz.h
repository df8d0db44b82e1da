/* What every libFuzzer target includes. */
#ifndef VXSTALL_TESTS_FUZZ_H
#define VXSTALL_TESTS_FUZZ_H

#include "../unit/memory_file.h"

#include "assignment/marking.h"

#include <stdint.h>

static struct assignment *assignment;

__attribute__((constructor)) static void use_handout(void)
{
    GError *error = NULL;
    assignment = assignment_load_marking(NULL, &error);
    if (!assignment)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Frees a writer's text, which must be valid UTF-8 whatever went in. */
static inline void require_text(char *text)
{
    if (!g_utf8_validate(text, -1, NULL))
        abort();
    g_free(text);
}

#endif
