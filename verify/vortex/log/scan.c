#include "vortex/log/scan.h"

#include <stdint.h>
#include <string.h>

#define CHUNK (128 << 10)
/*
 * The search hashes groups of GRAM bytes. A keyword holds STRIDE such groups, one at each offset,
 * so testing every STRIDE-th group of the text meets one of them.
 */
#define GRAM 4
#define STRIDE (SCAN_KEYWORD_LENGTH - GRAM + 1)
#define BATCH 4 /* groups that are tested with one branch */
#define HASH_BITS 14
#define HASH_MULTIPLIER 0x9E3779B1U /* Fibonacci hashing */
#define COUNT_BLOCK 128 /* bytes; few enough for their line feeds to be counted in 8 bits */

/* Set for the hash of each group that a keyword holds. */
static uint8_t slots[1 << HASH_BITS];
static bool indexed;

static uint32_t hash(const char *p)
{
    uint32_t gram;
    memcpy(&gram, p, GRAM);
    return (gram * HASH_MULTIPLIER) >> (32 - HASH_BITS);
}

static bool is_word(const char *keyword)
{
    return !keyword[GRAM];
}

static void index_keyword(const char *keyword)
{
    for (size_t offset = 0; offset < STRIDE; offset++)
        slots[hash(keyword + offset)] = 1;
}

/* A word is indexed with each edge on both sides, which makes it as long as a keyword. */
static void index_word(const char *word)
{
    for (const char *edge = SCAN_WORD_EDGES; *edge; edge++) {
        const char framed[] = {*edge, word[0], word[1], word[2], word[3], *edge};
        index_keyword(framed);
    }
}

static void index_keywords(const char *const *keywords)
{
    indexed = true;
    for (size_t k = 0; keywords[k]; k++) {
        if (is_word(keywords[k]))
            index_word(keywords[k]);
        else
            index_keyword(keywords[k]);
    }
}

/* The start of a keyword that covers the group at p, or NULL. */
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

/* Tests BATCH groups. It uses | and not ||, so that the common case costs one branch. */
static inline bool batch_may_match(const char *p)
{
    return slots[hash(p)] | slots[hash(p + STRIDE)] | slots[hash(p + STRIDE + STRIDE)] |
           slots[hash(p + STRIDE + STRIDE + STRIDE)];
}

/* The first keyword from start on, or end. */
static char *find_keyword(const char *const *keywords, char *start, char *end)
{
    const ptrdiff_t batch_bytes = (ptrdiff_t)BATCH * STRIDE;
    char *p = start;
    while (end - p >= GRAM) {
        while (end - p >= GRAM + batch_bytes && !batch_may_match(p))
            p += batch_bytes;
        for (int i = 0; i < BATCH && end - p >= GRAM; i++, p += STRIDE) {
            if (!slots[hash(p)])
                continue;
            char *found = confirm(keywords, start, p, end);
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
    for (; end - p >= COUNT_BLOCK; p += COUNT_BLOCK) {
        uint8_t block = 0;
        for (int i = 0; i < COUNT_BLOCK; i++)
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
    if (feed)
        start = feed + 1;
    char *carriage_return = memrchr(start, '\r', (size_t)(p - start));
    return carriage_return ? carriage_return + 1 : start;
}

/* Reads the lines in [p, end), which ends with a line ending. */
static bool scan_lines(struct scanner *scanner, char *p, char *end, long *number, GError **err)
{
    while (p < end) {
        char *hit = scanner->every_line ? p : find_keyword(scanner->keywords, p, end);
        char *line = hit == end ? end : line_start(p, hit);
        *number += count_lines(p, line);
        if (line == end)
            break;
        char *stop = hit + strcspn(hit, "\r\n");
        char ending = *stop;
        *stop = '\0';
        /* What a NUL ends is part of a binary file, and no line. */
        if (ending != '\0') {
            if (!scanner->read_line(scanner, line, *number, err))
                return false;
        }
        if (ending == '\n')
            (*number)++;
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
    size_t held = 0; /* bytes of an unfinished line, at the start of the buffer */
    for (;;) {
        gssize got = input_read(input, buffer + held, CHUNK, err);
        if (got < 0)
            return false;
        if (got == 0)
            break;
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
    if (!held)
        return true;
    buffer[held] = '\n';
    return scan_lines(scanner, buffer, buffer + held + 1, &number, err);
}
