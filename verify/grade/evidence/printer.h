/* Evidence about the runtime's printer, from its reports of counts that we chose. */
#ifndef VXSTALL_GRADE_EVIDENCE_PRINTER_H
#define VXSTALL_GRADE_EVIDENCE_PRINTER_H

#include "grade/evidence/evidence.h"
#include "grade/testbench/measurement.h"

void printer_examine(struct evidence *evidence, const struct measurement *measurement);

/* The results for a report's wording and place, which logs have too. */
void printer_examine_form(struct evidence *evidence, const char *test, const struct run *run);

/* "411 (alu=44%, fpu=20%, lsu=33%, sfu=2%)", or "no line". */
char *printer_figures(const struct section *section);

#endif
