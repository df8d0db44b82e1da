/* The instructions of microtests/instructions.ini, and their assembly with registers filled in. */
#ifndef VXSTALL_VORTEX_MICRO_INSTRUCTIONS_H
#define VXSTALL_VORTEX_MICRO_INSTRUCTIONS_H

#include "vortex/micro/kernel.h"

enum need { NEEDS_F = 1, NEEDS_A = 2, NEEDS_64 = 4 };

/* The file's first lines say what each member means. */
struct instruction {
    char *name;
    enum unit unit;
    char *before;
    char *code;
    char *after;
    unsigned needs;
    int weight;
    bool stops;
    bool differs;
};

/* An array of struct instruction. */
GPtrArray *instructions_load(GError **err);

bool instruction_runs_on(const struct instruction *instruction, const struct config *config);

struct reg {
    bool fp;
    int number;
};

/* Who chooses an instruction's registers and numbers. */
struct chooser {
    int (*pick)(void *data, bool fp, bool written);
    void *data;
    int base; /* the register that has the address of a thread's data */
    GRand *random;
};

/* An instruction as it goes into a program. */
typedef struct assembly {
    char *before;
    char *code;
    char *after;
    struct reg operands[OPERAND_COUNT]; /* of code; one that it writes comes first */
    int operand_count;
    bool writes;
} assembly_t;

struct assembly instruction_assemble(const struct instruction *instruction,
                                     const struct chooser *chooser);
void assembly_clear(struct assembly *assembly);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(assembly_t, assembly_clear)

/* Adds instructions and labels, with semicolons between them. */
void emit_lines(struct body *body, const char *lines);

#endif
