/* Which names a line of C++ or SystemVerilog can use. */
#ifndef VXSTALL_PATCH_SCOPE_H
#define VXSTALL_PATCH_SCOPE_H

#include <glib.h>
#include <stdbool.h>

/*
 * Whether a new line before lines[index] has a name in scope, which we take it to have if the code
 * of a block around it uses that name further up. In a header it may also be further down, as the
 * members of a class are. The path's suffix gives the language.
 */
bool scope_has(const char *path, const GPtrArray *lines, guint index, const char *name);

#endif
