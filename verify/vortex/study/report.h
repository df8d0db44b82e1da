/* A study's tables and its figure. */
#ifndef VXSTALL_VORTEX_STUDY_REPORT_H
#define VXSTALL_VORTEX_STUDY_REPORT_H

#include "doc/document.h"
#include "vortex/study/results.h"

/* CSV has a row for each run, and LaTeX only the table of speedups. */
char *study_document(const struct study_results *results, enum markup markup);

/* The speedups as a PDF. */
char *study_figure(const struct study_results *results);

/* Writes both into the study's folder, the tables in each of several markups. */
bool study_write(const struct study_results *results, const char *folder, GError **err);

#endif
