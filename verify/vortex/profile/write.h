/* The writers of profiles. */
#ifndef VXSTALL_VORTEX_PROFILE_WRITE_H
#define VXSTALL_VORTEX_PROFILE_WRITE_H

#include "doc/document.h"
#include "vortex/profile/costs.h"

/* One subject while it is written into a document. */
struct chapter {
    struct document *document;
    const struct subject *subject;
    guint number; /* which tells its HTML ids from the other subjects' */
    guint top;    /* how many rows a table lists */
};

/* subjects holds struct subject. */
char *profile_document(const struct assignment *assignment, const GArray *subjects, enum view view,
                       enum markup markup, guint top);

/* The parts of that document. */
void write_picture(const struct chapter *chapter, const GArray *costs, enum view view);
void write_costs(const struct chapter *chapter, const GArray *costs, enum view view);
void write_causes(const struct chapter *chapter, const GArray *costs);
void write_accesses(const struct chapter *chapter);
void write_awaits(const struct chapter *chapter);
void write_slots(const struct chapter *chapter);
void write_waits(const struct chapter *chapter);
void write_disagreement(const struct chapter *simx, const struct subject *rtl, bool by_waits);

/* A cell that names an instruction, or its line, and leads to it in the panes. */
void write_instruction(const struct chapter *chapter, uint64_t pc);
void write_where(const struct chapter *chapter, uint64_t pc);

/* Source and disassembly side by side, as HTML. Each page needs the style once. */
char *profile_panes(const struct subject *subject, guint number);
extern const char profile_style[];

/* The HTML id of an instruction in the panes of that number; NULL if they leave it out. */
char *profile_anchor(const struct subject *subject, guint number, uint64_t pc);

/* What changed between two, by source line and cause. */
void profile_diff(struct document *document, const struct subject *before,
                  const struct subject *after, guint top);

/* For other programs. CSV has every row of the view, and for waits, a row for each core. */
char *profile_csv(const GArray *subjects, enum view view);
char *profile_callgrind(const struct subject *subject);

/* The recorded window, in the JSON trace format that Perfetto opens; NULL without one. */
char *profile_timeline(const struct subject *subject);

#endif
