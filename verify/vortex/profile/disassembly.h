/* Reads a kernel's ELF file through LLVM's or GNU's binary tools. */
#ifndef VXSTALL_VORTEX_PROFILE_DISASSEMBLY_H
#define VXSTALL_VORTEX_PROFILE_DISASSEMBLY_H

#include "base/json.h"

/* An object from each address, in hex, to the instruction's "text", "code", "function", "file" and
 * "line". */
json_t *disassembly_read(const char *objdump, const char *elf, GError **err);

/*
 * Tells some of those where they were inlined, if an addr2line lies beside the objdump. Each gets
 * its "inlined" function and its "callers". Vortex's own headers give way to the line that calls
 * them.
 */
void disassembly_add_callers(json_t *instructions, const char *objdump, const char *elf);

#endif
