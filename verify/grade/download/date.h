/* Times as course systems write them, in the instructor's language. */
#ifndef VXSTALL_GRADE_DOWNLOAD_DATE_H
#define VXSTALL_GRADE_DOWNLOAD_DATE_H

#include <stdint.h>

/* As "2026-10-05 14:02"; NULL unless both the date and the time of day are certain. */
char *date_read(const char *text);

/* The digits of a time whose year comes first, as a number that rises with it. */
uint64_t date_order(const char *time);

#endif
