/* Small operations on strings. */
#ifndef VXSTALL_BASE_TEXT_H
#define VXSTALL_BASE_TEXT_H

#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

/* Moves *cursor past prefix if it stands there. Inline, so that a literal's length is known. */
static inline bool text_skip(const char **cursor, const char *prefix)
{
    size_t length = strlen(prefix);
    if (strncmp(*cursor, prefix, length) != 0)
        return false;
    *cursor += length;
    return true;
}

/* Reads decimal digits at *cursor and moves past them. False if there are none or too many. */
bool text_number(const char **cursor, uint64_t *value);

/* The lines of text without their line feeds. A final line feed opens no further line. */
GPtrArray *text_lines(const char *text);

/* The words of text, split at blanks. */
GStrv text_words(const char *text);

/* Valid UTF-8 with no control character but line feed and tab: safe for a terminal and for XML. */
char *text_printable(const char *text);

/* UTF-8 text cut to so many characters, the last three of which are then dots. */
char *text_shorten(const char *text, long length);

/* The ending of a regular noun after that number. */
static inline const char *text_plural(double count)
{
    return count == 1 ? "" : "s";
}

static inline const char *text_or_empty(const char *text)
{
    return text ? text : "";
}

/* Frees *slot and stores value, which it then owns. */
void text_replace(char **slot, char *value);

/* Adds a copy of each text. NULL ends them. */
void text_add_all(GPtrArray *strings, const char *const *texts);

/* Adds a copy of a text, unless strings has it. */
void text_add_once(GPtrArray *strings, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether a regular expression, which is a literal and is compiled only once, matches the bytes. */
bool text_matches(const char *pattern, const char *text);

/* The first group of such a match, or NULL. */
char *text_capture(const char *pattern, const char *text);

/* The first group of every match. */
GPtrArray *text_captures(const char *pattern, const char *text);

/* A copy with every match replaced. */
char *text_substitute(const char *pattern, const char *replacement, const char *text);

/* Where name is among so many names, or -1. */
int text_index(const char *const *names, int count, const char *name);

void text_sort(GPtrArray *strings);
bool text_in(const GPtrArray *strings, const char *text);
char *text_join(const GPtrArray *strings, const char *separator);

/* An empty table from strings to strings, which owns both. */
GHashTable *text_table_new(void);

/* The keys of a table, sorted. They still belong to it. */
GPtrArray *text_table_keys(GHashTable *table);

#define TEXT_DIGEST_LENGTH 16

/* The first so many hex digits of the SHA-256 of text. */
char *text_digest(const char *text);

#endif
