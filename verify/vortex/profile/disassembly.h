/* Reads a kernel's ELF file through LLVM's or GNU's binary tools. */
#ifndef VXSTALL_VORTEX_PROFILE_DISASSEMBLY_H
#define VXSTALL_VORTEX_PROFILE_DISASSEMBLY_H

#include "base/record.h"

/* A line of source, and the function that it is in. */
struct frame {
    char *function;
    char *file;
    long line;
};

/* An instruction as it is stored. All texts are UTF-8. */
struct listed_instruction {
    char *address; /* in hex */
    char *symbol;  /* the function that holds it after inlining; NULL if unknown, as is file */
    char *file;
    long line;
    char *text;
    uint64_t code;
    char *inlined;      /* the function that it was inlined from, or NULL */
    GPtrArray *callers; /* of struct frame, from the innermost on */
};
extern const struct schema listed_instruction_schema;

/* A table from each address, in hex, to its instruction, which it owns. */
GHashTable *disassembly_read(const char *objdump, const char *elf, GError **err);

/* The instruction in a table of that kind, or NULL. */
struct listed_instruction *disassembly_find(GHashTable *by_address, uint64_t pc);

/* Whether a source file is Vortex's or the compiler's. */
bool disassembly_is_library(const char *file);

/*
 * Tells the instructions in such a table where they were inlined. An instruction from Vortex's own
 * headers is put on the line that calls them. Returns false without an addr2line beside the
 * objdump.
 */
bool disassembly_add_callers(GHashTable *by_address, const char *objdump, const char *elf);

#endif
