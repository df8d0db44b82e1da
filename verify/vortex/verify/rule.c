#include "vortex/verify/rule.h"

const char *const status_names[STATUS_COUNT] = {"passed", "failed", "skipped"};

enum ruling trial_fail(struct trial *trial, long line, const char *hint, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    trial->check.line = line;
    g_autofree char *filled = hint ? assignment_fill(trial->run->assignment, hint) : NULL;
    trial->check.hint = hint ? g_string_chunk_insert_const(trial->strings, filled) : NULL;
    trial->check.message = g_string_chunk_insert(trial->strings, message);
    return RULING_FAILED;
}

enum ruling trial_skip(struct trial *trial, const char *reason)
{
    trial->check.message = reason;
    return RULING_SKIPPED;
}
