#include "grade/variant/keep.h"

#include "assignment/marking.h"
#include "base/file.h"
#include "base/text.h"
#include "grade/variant/criteria_check.h"
#include "patch/series.h"

#include <sys/stat.h>

#define KEPT_FILES "^([^/]+\\.(ini|patch)|" SERIES_LIST "|" SERIES_PATCHES "/[^/]+)$"

struct assignment *variant_load(const char *folder, GError **err)
{
    g_autoptr(assignment_t) assignment = assignment_load_marking(folder, err);
    if (!assignment)
        return NULL;
    if (!criteria_check_patterns(assignment, err))
        return NULL;
    return g_steal_pointer(&assignment);
}

char *variant_copy(const char *out)
{
    return g_build_filename(out, "variant", NULL);
}

/* Each file is replaced in one step, so the copy is never missing. */
bool variant_keep(const struct assignment *assignment, const char *out, GError **err)
{
    g_autofree char *copy = variant_copy(out);
    g_autofree char *real_copy = file_real_path(copy);
    g_autofree char *real = assignment->folder ? file_real_path(assignment->folder) : NULL;
    if (!g_strcmp0(real, real_copy))
        return true;
    /* A variant that someone made in this place has its seed, which a copy never has. */
    if (file_exists_in(copy, "seed")) {
        if (real)
            return FAIL(err, "%s is in the way of the course's copy of its assignment", copy);
        return true;
    }
    if (!real) {
        file_remove_tree(copy);
        return true;
    }
    g_autoptr(GPtrArray) names = file_walk(real, err);
    if (!names)
        return false;
    if (!file_make_folder(copy, err))
        return false;
    if (chmod(copy, 0700) != 0)
        return FAIL_ERRNO(err, copy);
    for (guint i = 0; i < names->len; i++) {
        if (!text_matches(KEPT_FILES, names->pdata[i]))
            continue;
        g_autofree char *text = assignment_read(assignment, names->pdata[i], NULL, err);
        if (!text)
            return false;
        if (!file_update_in(copy, names->pdata[i], text, err))
            return false;
    }
    return true;
}
