/* Recognises the trees that the series must not be placed in, before any anchor is tried. */
#ifndef VXSTALL_PLACE_SURVEY_H
#define VXSTALL_PLACE_SURVEY_H

#include "place/tree.h"

#define VORTEX_TYPES "VX_types.toml"
#define VORTEX_PRINTER "sw/runtime/common/perf.cpp"

/* Refuses what is not Vortex 3.0, a taken counter slot, and a change already made by hand. */
bool survey_tree(struct tree *tree, const GPtrArray *patches, GError **err);

/* A name in a file that only the feature brings into Vortex, or NULL. contents may be NULL. */
const char *survey_feature_in(const char *contents);

#define SURVEY_BREAKDOWN_CLASS "VX_DCR_MPM_CLASS_SCRB"

/* The value of a name in one [section] of the types file, or with NULL in any; -1 if it has none.
 */
int64_t survey_lookup(const char *types, const char *section, const char *name);

/* A number that no counter class has, beyond those that upstream has given out. */
int survey_free_class(const char *types);

/*
 * Whether the SimX in a folder frees an instruction before it releases its register, and lacks our
 * own record of the writers. See docs/findings.md.
 */
bool survey_reads_freed_owner(const char *source);

/* The name that the CORE class has at an address, or NULL. */
char *survey_slot_owner(const char *types, int64_t address);

/* The three counters of the feature, by the names that students' work uses too. */
struct survey_counter {
    const char *name;
    int64_t address; /* the high half is 0x80 above, under the name with _H */
};
extern const struct survey_counter survey_counters[3];

#endif
