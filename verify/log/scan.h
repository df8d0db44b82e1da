/* Finds the few lines that matter in a log of any size, in constant memory. */
#ifndef VXSTALL_LOG_SCAN_H
#define VXSTALL_LOG_SCAN_H

#include "base/input.h"

#define SCAN_MAX_LINE (1 << 20)
#define SCAN_KEYWORD_LENGTH 6

struct scanner {
    const char *path;
    /* Each is SCAN_KEYWORD_LENGTH long; NULL ends the list. The same for every scan. */
    const char *const *keywords;
    /* While set, every line is visited, not only those with a keyword. */
    bool every_line;
    /* May change the line. Returns false to stop with an error. */
    bool (*visit)(struct scanner *scanner, char *line, long number, GError **err);
};

bool scanner_read(struct scanner *scanner, struct input *input, GError **err);

#endif
