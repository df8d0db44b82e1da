/* Finds the few lines that matter in a log of any size, in constant memory. */
#ifndef VXSTALL_VORTEX_LOG_SCAN_H
#define VXSTALL_VORTEX_LOG_SCAN_H

#include "base/input.h"

#define SCAN_MAX_LINE (1 << 20)
#define SCAN_KEYWORD_LENGTH 6
#define SCAN_WORD_EDGES "\n\r\t :[]!.,(m\033" /* m ends a colour code */

struct scanner {
    const char *path;
    /*
     * Each is SCAN_KEYWORD_LENGTH long, or is a word of four letters that stands between two of
     * SCAN_WORD_EDGES. NULL ends the list, which is the same for every scan.
     */
    const char *const *keywords;
    /* While set, every line is read, not only those with a keyword. */
    bool every_line;
    /* May change the line. Returns false to stop with an error. */
    bool (*read_line)(struct scanner *scanner, char *line, long number, GError **err);
};

bool scanner_read(struct scanner *scanner, struct input *input, GError **err);

#endif
