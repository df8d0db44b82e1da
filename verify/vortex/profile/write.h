/* The writers of profiles. */
#ifndef VXSTALL_VORTEX_PROFILE_WRITE_H
#define VXSTALL_VORTEX_PROFILE_WRITE_H

#include "doc/document.h"
#include "vortex/compare/pairing.h"
#include "vortex/profile/costs.h"

/* Writes one launch's part of a document. */
struct launch_writer {
    struct document *document;
    const struct launch_profile *launch;
    guint number; /* which tells its HTML ids from the other launches' */
    guint top;    /* how many rows a table lists */
};

/* launches holds struct launch_profile. */
void profile_document(struct document *document, const GArray *launches, enum view view, guint top);

/* The parts of that document. */
void write_chart(const struct launch_writer *writer, const GArray *costs, enum view view);
void write_flame_graph(const struct launch_writer *writer);
void write_limit(const struct launch_writer *writer, const GArray *costs);
void write_traffic(const struct launch_writer *writer);
void write_costs(const struct launch_writer *writer, const GArray *costs, enum view view);
void write_causes(const struct launch_writer *writer, const GArray *costs);
void write_accesses(const struct launch_writer *writer);
void write_awaits(const struct launch_writer *writer);
void write_slots(const struct launch_writer *writer);
void write_waits(const struct launch_writer *writer);
void write_disagreement(const struct launch_writer *simx, const struct launch_profile *rtl,
                        bool by_waits);

/* A cell that names an instruction, or its line, and leads to it in the panes. */
void write_instruction(const struct launch_writer *writer, uint64_t pc);
void write_location(const struct launch_writer *writer, uint64_t pc);

/* Source and disassembly side by side, as HTML. Each page needs the style once. */
char *profile_panes(const struct launch_profile *launch, guint number);
extern const char profile_style[];

/* The HTML id of an instruction in the panes of that number; NULL if they leave it out. */
char *profile_anchor(const struct launch_profile *launch, guint number, uint64_t pc);

/* What changed in each launch since its counterpart in the baseline, by source line and cause. */
void profile_changes(struct document *document, const struct compared_runs *compared,
                     const GArray *launches, guint top);

/* For other programs. CSV has every row of the view, and for waits, a row for each core. */
char *profile_csv(const GArray *launches, enum view view);
char *profile_callgrind(const struct launch_profile *launch);

/* The recorded window, in the JSON trace format that Perfetto opens; NULL without one. */
char *profile_timeline(const struct launch_profile *launch);

#endif
