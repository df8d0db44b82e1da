/* The writers of profiles. */
#ifndef VXSTALL_PROFILE_WRITE_H
#define VXSTALL_PROFILE_WRITE_H

#include "doc/document.h"
#include "profile/listing.h"
#include "profile/summary.h"

/* One launch of one run. */
struct subject {
    struct summary *summary;
    const struct listing *listing;
};

/* subjects holds struct subject. A table lists the top waits of each. */
char *profile_document(const GArray *subjects, enum markup markup, guint top);

/* A row for every wait of each core. */
char *profile_csv(const GArray *subjects);

char *profile_callgrind(const struct subject *subject);

/* Source and disassembly side by side, as HTML. Each page needs the style once. */
char *profile_panes(const struct subject *subject, guint number);
extern const char profile_style[];

/* The HTML id of an instruction in the panes of that number. */
char *profile_anchor(guint number, uint64_t pc);

#endif
