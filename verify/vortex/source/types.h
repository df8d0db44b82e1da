/* What a Vortex tree holds, above all its counter map. */
#ifndef VXSTALL_VORTEX_SOURCE_TYPES_H
#define VXSTALL_VORTEX_SOURCE_TYPES_H

#include "assignment/assignment.h"

#define VORTEX_TYPES "VX_types.toml"
#define VORTEX_PRINTER "sw/runtime/common/perf.cpp"

/* Whether the types file, which may be NULL, has the handout's counters. */
bool vortex_has_counters(const struct assignment *assignment, const char *types);

#define VORTEX_BREAKDOWN_CLASS "VX_DCR_MPM_CLASS_SCRB"

/* The value of a name in a [section] of the types file, or with NULL in any; else -1. */
int64_t vortex_lookup(const char *types, const char *section, const char *name);

/* A number that no counter class has, beyond those that upstream has given out. */
int vortex_free_class(const char *types);

/*
 * Whether the SimX in a folder frees an instruction before it releases its register, and lacks our
 * own record of the writers. See expected/findings.md.
 */
bool vortex_reads_freed_owner(const char *source);

/* The name that a section has at an address, or NULL. */
char *vortex_slot_owner(const char *types, const char *section, int64_t address);

#endif
