#include "vortex/verify/rule.h"

const char *const status_names[STATUS_COUNT] = {"passed", "failed", "skipped"};

enum rule_result rule_fail(struct rule_context *context, long line, const char *hint,
                           const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    context->check.line = line;
    context->check.hint = NULL;
    if (hint) {
        g_autofree char *filled = assignment_fill(context->run->assignment, hint);
        context->check.hint = g_string_chunk_insert_const(context->strings, filled);
    }
    context->check.message = g_string_chunk_insert(context->strings, message);
    return RULE_FAILED;
}

enum rule_result rule_skip(struct rule_context *context, const char *reason)
{
    context->check.message = reason;
    return RULE_SKIPPED;
}
