/*
 * Reads a line that must have an exact form. After the first mismatch every call does nothing, so
 * a parser states the form step by step and tests once at the end.
 */
#ifndef VXSTALL_VORTEX_LOG_CURSOR_H
#define VXSTALL_VORTEX_LOG_CURSOR_H

#include "base/text.h"

struct cursor {
    const char *at;
    bool failed;
};

/* Moves past text if that comes next. Its absence is no mismatch. */
static inline bool cursor_accept(struct cursor *cursor, const char *text)
{
    if (cursor->failed)
        return false;
    return text_skip(&cursor->at, text);
}

static inline void cursor_expect(struct cursor *cursor, const char *text)
{
    if (!cursor_accept(cursor, text))
        cursor->failed = true;
}

/* Expects ", NAME=". */
static inline void cursor_expect_key(struct cursor *cursor, const char *name)
{
    cursor_expect(cursor, ", ");
    cursor_expect(cursor, name);
    cursor_expect(cursor, "=");
}

static inline void cursor_number(struct cursor *cursor, uint64_t *value)
{
    if (!cursor->failed)
        cursor->failed = !text_number(&cursor->at, value);
}

/* Whether the whole line was read without a mismatch. */
static inline bool cursor_matched(const struct cursor *cursor)
{
    return !cursor->failed && !*cursor->at;
}

#endif
