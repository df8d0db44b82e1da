/*
 * Linked into the single executable only, in the place of the functions that packaging.mk names.
 * For locales, iconv and users' names, the C library would load files of whichever system it runs
 * on, and those need not match it. So text is always UTF-8, libarchive converts Unicode by itself,
 * and GLib takes the home folder from HOME.
 */
#include <errno.h>
#include <langinfo.h>
#include <stddef.h>
#include <stdint.h>

const char *only_utf8(nl_item item)
{
    return item == CODESET ? "UTF-8" : "";
}

intptr_t failure(void)
{
    errno = EINVAL;
    return -1;
}

int no_user(intptr_t key, void *entry, char *buffer, size_t size, void **found)
{
    (void)key, (void)entry, (void)buffer, (void)size;
    *found = NULL;
    return ENOENT;
}

void *nothing(void)
{
    return NULL;
}
