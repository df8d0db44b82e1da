/* Memory for a variable that g_autofree or g_autoptr frees. */
#ifndef VXSTALL_BASE_MEMORY_H
#define VXSTALL_BASE_MEMORY_H

#include <stddef.h>

/* As g_new0(). Clang's analyser follows that one, cannot see a cleanup, and reports a leak. */
void *new_zeroed(size_t count, size_t size);

#endif
