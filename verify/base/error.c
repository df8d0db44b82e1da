#include "base/error.h"

void error_set(GError **err, enum error_kind kind, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_propagate_error(err, g_error_new_valist(VXSTALL_ERROR, (int)kind, format, args));
    va_end(args);
}

bool error_is_refusal(const GError *error)
{
    return g_error_matches(error, VXSTALL_ERROR, ERROR_REFUSED);
}
