/* What a file is. Its first bytes decide wherever they can, and its name only where they cannot. */
#ifndef VXSTALL_GRADE_INTAKE_KIND_H
#define VXSTALL_GRADE_INTAKE_KIND_H

#include <glib.h>
#include <stdbool.h>

enum kind {
    KIND_TEXT,
    KIND_BUNDLE,
    KIND_DOCUMENT,
    KIND_PICTURE,
    KIND_PRODUCT, /* of a build */
    KIND_EMPTY,
    KIND_BINARY /* of no kind above; it may be an archive */
};

enum kind kind_of_bytes(const guint8 *bytes, size_t size);

/* For bytes that tell nothing: KIND_PICTURE, KIND_PRODUCT, or else KIND_BINARY. */
enum kind kind_of_name(const char *name);

/* Why a path need not be opened at all, such as one in a tool's own folder; or NULL. */
const char *name_is_clutter(const char *path);

/* The base name in lower case, less what saving, copying and compressing add to it. */
char *name_plain(const char *path);

/* Whether the plain name is a source file's, or a TOML file's. */
bool name_is_code(const char *path);

/* The same for any name that work is expected under: a source, a diff or an archive. */
bool name_is_work(const char *path);

/* Whether it ends as an editor's or patch's copy of another file does. */
bool name_is_backup(const char *path);

/* Whether a path in a checkout is a source file of the models or the runtime. */
bool source_is_code(const char *path);

#endif
