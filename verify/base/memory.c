#include "base/memory.h"

#include <glib.h>

void *new_zeroed(size_t count, size_t size)
{
    return g_malloc0_n(count, size);
}
