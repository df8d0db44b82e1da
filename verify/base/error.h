/* Libraries report failure through a GError and never exit. */
#ifndef VXSTALL_BASE_ERROR_H
#define VXSTALL_BASE_ERROR_H

#include <glib.h>
#include <stdbool.h>

#define VXSTALL_ERROR (g_quark_from_static_string("vxstall"))

enum error_kind {
    ERROR_OTHER,  /* wrong usage, unreadable input, a fault of the machine */
    ERROR_REFUSED /* the input was read and is not acceptable */
};

void error_set(GError **err, enum error_kind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Each sets *err and is false, so that a caller can `return FAIL(err, ...)`. */
#define FAIL(err, ...) (error_set(err, ERROR_OTHER, __VA_ARGS__), false)
#define REFUSE(err, ...) (error_set(err, ERROR_REFUSED, __VA_ARGS__), false)
#define FAIL_ERRNO(err, path) FAIL(err, "%s: %s", path, g_strerror(errno))

bool error_is_refusal(const GError *error);

/* A list of strings that ends in NULL. */
#define ARGV(...) ((const char *const[]){__VA_ARGS__, NULL})

#endif
