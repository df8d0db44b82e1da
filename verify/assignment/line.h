/* The form of the attribution line, after "PERF: " and a core's name. */
#ifndef VXSTALL_ASSIGNMENT_LINE_H
#define VXSTALL_ASSIGNMENT_LINE_H

#include "assignment/unit.h"

#include <stdbool.h>
#include <stdint.h>

struct line_template {
    char *text;                  /* as written */
    char *word;                  /* with which it begins */
    char *texts[UNIT_COUNT + 2]; /* before the stalls, before each share, and at the end */
    enum unit units[UNIT_COUNT]; /* of the shares, in their order */
    char *shown;                 /* with an N for each figure */
};

/* text has {stalls}, and then a {unit} for each share. Returns what was expected of it, or NULL. */
const char *line_template_parse(struct line_template *line, const char *text);
void line_template_clear(struct line_template *line);

#endif
