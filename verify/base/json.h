/* JSON files that carry a format name and version. */
#ifndef VXSTALL_BASE_JSON_H
#define VXSTALL_BASE_JSON_H

#include "base/error.h"

#include <jansson.h>
#include <stdint.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* An object that opens with "format" and "version". */
json_t *stored_new(const char *format, int version);

/* Refuses a file of another format, or of a version above the one given. */
json_t *stored_load(const char *path, const char *format, int version, GError **err);

char *stored_text(const json_t *object);
bool stored_save(const char *path, json_t *object, GError **err);

/* For measurements, which are large, and which nobody reads. */
bool stored_save_compact(const char *path, const json_t *object, GError **err);

/* Any bytes as a JSON string, or null for NULL. */
json_t *json_text(const char *text);

/* An array of strings, and the way back: appends a copy of each string in a member to texts. */
json_t *json_texts(const GPtrArray *texts);
void json_get_texts(const json_t *object, const char *key, GPtrArray *texts);

/* A count; beyond JSON's usual 63 bits, its digits as a string. */
json_t *json_count(uint64_t value);

/* A digest of any JSON value. */
char *json_digest(const json_t *value);

/* A member's value, or "" and 0 where it is absent or of another type. */
const char *json_get_text(const json_t *object, const char *key);
int64_t json_get_int(const json_t *object, const char *key);

#endif
