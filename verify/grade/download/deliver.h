/* Brings each hand-in's uploads to the disk, for as long as they are needed. */
#ifndef VXSTALL_GRADE_DOWNLOAD_DELIVER_H
#define VXSTALL_GRADE_DOWNLOAD_DELIVER_H

#include "grade/download/handin.h"

/* fault is NULL, or why this machine could not save the uploads. Returns false to stop. */
typedef bool handin_visitor(const struct batch *batch, const struct handin *handin,
                            const GError *fault, void *data, GError **err);

/* Visits each hand-in with its uploads on the disk, and then removes those that it saved. */
bool batch_deliver(struct batch *batch, const char *scratch, handin_visitor *visit, void *data,
                   GError **err);

#endif
