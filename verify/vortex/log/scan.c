#include "vortex/log/scan.h"

#include <stdint.h>
#include <string.h>

#define CHUNK (128 << 10)
#define GRAM 4
/* A keyword holds this many runs of GRAM bytes, so testing every STRIDE-th run meets one. */
#define STRIDE (SCAN_KEYWORD_LENGTH - GRAM + 1)
#define HASH_BITS 14

/* Set for the hash of each run that a keyword holds. */
static uint8_t slots[1 << HASH_BITS];
static bool indexed;

static uint32_t hash(const char *p)
{
    uint32_t gram;
    memcpy(&gram, p, GRAM);
    return (gram * 0x9E3779B1U) >> (32 - HASH_BITS);
}

static bool is_word(const char *keyword)
{
    return !keyword[GRAM];
}

/* A word is looked for between any two of these, which makes it as long as a keyword. */
static void index_word(const char *word)
{
    for (const char *edge = SCAN_WORD_EDGES; *edge; edge++) {
        const char framed[] = {*edge, word[0], word[1], word[2], word[3], *edge};
        for (size_t offset = 0; offset < STRIDE; offset++)
            slots[hash(framed + offset)] = 1;
    }
}

static void index_keywords(const char *const *keywords)
{
    indexed = true;
    for (size_t k = 0; keywords[k]; k++) {
        if (is_word(keywords[k]))
            index_word(keywords[k]);
        for (size_t offset = 0; offset < STRIDE && !is_word(keywords[k]); offset++)
            slots[hash(keywords[k] + offset)] = 1;
    }
}

/* The start of a keyword that covers the run at p, or NULL. */
static char *confirm(const char *const *keywords, const char *start, char *p, const char *end)
{
    for (char *at = p - MIN(p - start, STRIDE - 1); at <= p + 1; at++) {
        for (size_t k = 0; keywords[k]; k++) {
            size_t length = is_word(keywords[k]) ? GRAM : SCAN_KEYWORD_LENGTH;
            if (*at == *keywords[k] && at + length <= end && memcmp(at, keywords[k], length) == 0)
                return at;
        }
    }
    return NULL;
}

/* The first keyword from start on, or end. */
static char *find_keyword(const char *const *keywords, char *start, char *end)
{
    char *p = start;
    while (end - p >= GRAM) {
        while (end - p >= GRAM + 4 * STRIDE &&
               !(slots[hash(p)] | slots[hash(p + STRIDE)] | slots[hash(p + STRIDE + STRIDE)] |
                 slots[hash(p + STRIDE + STRIDE + STRIDE)]))
            p += (ptrdiff_t)4 * STRIDE;
        for (int i = 0; i < 4 && end - p >= GRAM; i++, p += STRIDE) {
            char *found = slots[hash(p)] ? confirm(keywords, start, p, end) : NULL;
            if (found)
                return found;
        }
    }
    return end;
}

static long count_lines(const char *p, const char *end)
{
    long count = 0;
    /* The fixed inner length lets compilers use vector instructions at -O2. */
    for (; end - p >= 128; p += 128) {
        uint8_t block = 0;
        for (int i = 0; i < 128; i++)
            block = (uint8_t)(block + (p[i] == '\n'));
        count += block;
    }
    for (; p < end; p++)
        count += *p == '\n';
    return count;
}

/* The start of the line that holds p. A carriage return ends a line too. */
static char *line_start(char *start, const char *p)
{
    char *feed = memrchr(start, '\n', (size_t)(p - start));
    start = feed ? feed + 1 : start;
    char *back = memrchr(start, '\r', (size_t)(p - start));
    return back ? back + 1 : start;
}

/* Visits the lines in [p, end), which ends with a line ending. */
static bool scan_lines(struct scanner *scanner, char *p, char *end, long *number, GError **err)
{
    while (p < end) {
        char *hit = scanner->every_line ? p : find_keyword(scanner->keywords, p, end);
        char *line = hit == end ? end : line_start(p, hit);
        *number += count_lines(p, line);
        if (line == end)
            break;
        char *stop = hit + strcspn(hit, "\r\n");
        bool feed = *stop == '\n';
        bool ended = *stop != '\0'; /* what a NUL ends is part of a binary file, and no line */
        *stop = '\0';
        if (ended && !scanner->visit(scanner, line, *number, err))
            return false;
        *number += feed;
        p = stop + 1;
    }
    return true;
}

bool scanner_read(struct scanner *scanner, struct input *input, GError **err)
{
    /* One buffer serves every file, so that a small log costs no fresh pages. */
    static char buffer[SCAN_MAX_LINE + CHUNK + 1];
    if (!indexed)
        index_keywords(scanner->keywords);
    long number = 1;
    size_t held = 0;
    gssize got;
    while ((got = input_read(input, buffer + held, CHUNK, err)) > 0) {
        char *end = buffer + held + got;
        char *unfinished = line_start(buffer + held, end);
        if (unfinished == buffer + held)
            unfinished = buffer;
        if (!scan_lines(scanner, buffer, unfinished, &number, err))
            return false;
        held = (size_t)(end - unfinished);
        if (held > SCAN_MAX_LINE)
            return REFUSE(err, "%s:%ld: a line of more than %d MiB; this is not a log",
                          scanner->path, number, SCAN_MAX_LINE >> 20);
        memmove(buffer, unfinished, held);
    }
    buffer[held] = '\n';
    if (got != 0)
        return false;
    return scan_lines(scanner, buffer, buffer + held + (held > 0), &number, err);
}
