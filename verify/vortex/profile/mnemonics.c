#include "vortex/profile/mnemonics.h"

#include "base/text.h"

static const char *const integers[32] = {"zero", "ra", "sp",  "gp",  "tp", "t0", "t1", "t2",
                                         "s0",   "s1", "a0",  "a1",  "a2", "a3", "a4", "a5",
                                         "a6",   "a7", "s2",  "s3",  "s4", "s5", "s6", "s7",
                                         "s8",   "s9", "s10", "s11", "t3", "t4", "t5", "t6"};
static const char *const floats[32] = {"ft0", "ft1", "ft2",  "ft3",  "ft4", "ft5", "ft6",  "ft7",
                                       "fs0", "fs1", "fa0",  "fa1",  "fa2", "fa3", "fa4",  "fa5",
                                       "fa6", "fa7", "fs2",  "fs3",  "fs4", "fs5", "fs6",  "fs7",
                                       "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11"};

#define ANY (-1)

/* The operands are rd, rs1 and rs2 as d, s and t, and f for an FP rd. The first row that fits
 * counts. */
static const struct {
    unsigned opcode;
    int funct7;
    int funct3;
    const char *name;
    const char *operands;
} forms[] = {
    {.opcode = 0x0b, .funct7 = 0, .funct3 = 0, .name = "vx_tmc", .operands = "s"},
    {.opcode = 0x0b, .funct7 = 0, .funct3 = 1, .name = "vx_wspawn", .operands = "st"},
    {.opcode = 0x0b, .funct7 = 0, .funct3 = 2, .name = "vx_split", .operands = "ds"},
    {.opcode = 0x0b, .funct7 = 0, .funct3 = 3, .name = "vx_join", .operands = "s"},
    {.opcode = 0x0b, .funct7 = 0, .funct3 = 4, .name = "vx_bar", .operands = "st"},
    {.opcode = 0x0b, .funct7 = 0, .funct3 = 5, .name = "vx_pred", .operands = "st"},
    {.opcode = 0x0b, .funct7 = 0, .funct3 = 6, .name = "vx_bar_async", .operands = "dst"},
    {.opcode = 0x0b, .funct7 = 0, .funct3 = 7, .name = "vx_wsync", .operands = ""},
    {.opcode = 0x0b, .funct7 = 1, .funct3 = 0, .name = "vx_vote_all", .operands = "ds"},
    {.opcode = 0x0b, .funct7 = 1, .funct3 = 1, .name = "vx_vote_any", .operands = "ds"},
    {.opcode = 0x0b, .funct7 = 1, .funct3 = 2, .name = "vx_vote_uni", .operands = "ds"},
    {.opcode = 0x0b, .funct7 = 1, .funct3 = 3, .name = "vx_vote_ballot", .operands = "ds"},
    {.opcode = 0x0b, .funct7 = 1, .funct3 = 4, .name = "vx_shfl_up", .operands = "dst"},
    {.opcode = 0x0b, .funct7 = 1, .funct3 = 5, .name = "vx_shfl_down", .operands = "dst"},
    {.opcode = 0x0b, .funct7 = 1, .funct3 = 6, .name = "vx_shfl_bfly", .operands = "dst"},
    {.opcode = 0x0b, .funct7 = 1, .funct3 = 7, .name = "vx_shfl_idx", .operands = "dst"},
    {.opcode = 0x0b, .funct7 = 2, .funct3 = 0, .name = "vx_wmma", .operands = ""},
    {.opcode = 0x0b, .funct7 = 2, .funct3 = 1, .name = "vx_wgmma", .operands = ""},
    {.opcode = 0x0b, .funct7 = 2, .funct3 = 2, .name = "vx_tcu_ld", .operands = "s"},
    {.opcode = 0x0b, .funct7 = 3, .funct3 = ANY, .name = "vx_dxa_issue", .operands = "st"},
    {.opcode = 0x0b, .funct7 = 4, .funct3 = 1, .name = "vx_packlb_f", .operands = "fst"},
    {.opcode = 0x0b, .funct7 = 4, .funct3 = 2, .name = "vx_packlh_f", .operands = "fst"},
    {.opcode = 0x2b, .funct7 = ANY, .funct3 = 0, .name = "vx_wgather", .operands = "dst"},
    {.opcode = 0x2b, .funct7 = ANY, .funct3 = 2, .name = "vx_om4", .operands = "st"},
    {.opcode = 0x2b, .funct7 = ANY, .funct3 = 5, .name = "vx_tex4", .operands = "dst"},
    {.opcode = 0x2b, .funct7 = ANY, .funct3 = ANY, .name = "vx_graphics", .operands = "ds"},
    {.opcode = 0x33, .funct7 = 7, .funct3 = 5, .name = "czero.eqz", .operands = "dst"},
    {.opcode = 0x33, .funct7 = 7, .funct3 = 7, .name = "czero.nez", .operands = "dst"},
};

char *mnemonic_of(uint32_t code)
{
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (forms[i].opcode != (code & 0x7f) ||
            (forms[i].funct7 != ANY && forms[i].funct7 != (int)(code >> 25)) ||
            (forms[i].funct3 != ANY && forms[i].funct3 != (int)(code >> 12 & 7)))
            continue;
        GString *text = g_string_new(forms[i].name);
        for (const char *operand = forms[i].operands; *operand; operand++) {
            unsigned number = code >> (*operand == 's' ? 15 : *operand == 't' ? 20 : 7) & 31;
            g_string_append_printf(text, "%s %s", operand == forms[i].operands ? "" : ",",
                                   (*operand == 'f' ? floats : integers)[number]);
        }
        return g_string_free(text, false);
    }
    return NULL;
}

const char *register_name(const char *number)
{
    const char *digits = number + 1;
    uint64_t index;
    if (!strchr("xf", *number) || !*number || !text_number(&digits, &index) || index > 31)
        return NULL;
    return (*number == 'f' ? floats : integers)[index];
}
