/* Files and folders. */
#ifndef VXSTALL_BASE_FILE_H
#define VXSTALL_BASE_FILE_H

#include "base/error.h"

#include <stdint.h>

/* Replaces path in one step, making its folders: a reader sees the old or the new contents. */
bool file_write(const char *path, const char *text, GError **err);
bool file_write_in(const char *folder, const char *name, const char *text, GError **err);

/* The same, but a file that already holds text is left alone. */
bool file_update_in(const char *folder, const char *name, const char *text, GError **err);

/* The bytes of folder/name, or NULL if it cannot be read. */
char *file_read_in(const char *folder, const char *name);

bool file_make_folder(const char *path, GError **err);

/* Whether the disk of a path is full, or would be with so many bytes more. */
bool file_disk_is_full(const char *path, uint64_t more);
bool file_is_folder(const char *path);
bool file_exists_in(const char *folder, const char *name);

/* The names in a folder, sorted. */
GPtrArray *file_list(const char *folder, GError **err);

/*
 * The regular files below a folder, as sorted relative paths. Hidden entries, __MACOSX and links
 * to folders are passed over.
 */
GPtrArray *file_walk(const char *folder, GError **err);

/* The same with the hidden ones. A folder that is not there has none. */
GPtrArray *file_walk_all(const char *folder);

/* Removes a file or a whole folder, following no link. */
void file_remove_tree(const char *path);

/* What follows the last slash. */
const char *file_base_name(const char *path);

/* The length of the end that two paths have in common, in whole names. */
size_t file_shared_end(const char *path, const char *other);

/* Canvas renames a second core.cpp to core-1.cpp, and a browser to "core (1).cpp". */
char *file_without_copy_number(const char *name);

/* An absolute path without links. Its end need not exist. */
char *file_real_path(const char *path);

/* A path as a user types it, perhaps with "~/", made absolute from folder. */
char *file_expand(const char *path, const char *folder);

/* The rest of a path that lies in a folder: "" for the folder itself, and NULL if it is outside. */
const char *file_below(const char *path, const char *folder);

#endif
