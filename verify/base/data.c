#include "base/data.h"

#include "base/file.h"
#include "base/input.h"

#include <string.h>

/* packaging/embed.sh gives the single executable these: names and texts in turn, and then "". */
extern const char data_embedded[] __attribute__((weak));

char *data_home(void)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    if (data_embedded)
        return g_steal_pointer(&program);
    g_autofree char *folder = g_path_get_dirname(program ? program : ".");
    g_autofree char *prefix = g_path_get_dirname(folder);
    bool in_source_tree = file_exists_in(prefix, "microtests");
    return g_build_filename(prefix, in_source_tree ? "" : "share/vxstall", NULL);
}

char *data_read(const char *name, GError **err)
{
    if (!data_embedded) {
        g_autofree char *home = data_home();
        g_autofree char *path = g_build_filename(home, name, NULL);
        return input_read_all(path, err);
    }
    for (const char *at = data_embedded; *at;) {
        const char *text = at + strlen(at) + 1;
        if (g_str_equal(at, name))
            return g_strdup(text);
        at = text + strlen(text) + 1;
    }
    error_set(err, ERROR_OTHER, "%s is not part of this edition of vxstall", name);
    return NULL;
}
