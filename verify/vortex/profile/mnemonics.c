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

/*
 * The letters d, s and t are the operands rd, rs1 and rs2, and f is an FP rd. The first row that
 * fits counts.
 */
static const struct instruction_form {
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

/* The fields of a RISC-V instruction of type R. */
struct decoded {
    unsigned opcode;
    unsigned rd;
    int funct3;
    unsigned rs1;
    unsigned rs2;
    int funct7;
};

static struct decoded decode(uint32_t code)
{
    return (struct decoded){.opcode = code & 0x7f,
                            .rd = (code >> 7) & 0x1f,
                            .funct3 = (int)((code >> 12) & 0x7),
                            .rs1 = (code >> 15) & 0x1f,
                            .rs2 = (code >> 20) & 0x1f,
                            .funct7 = (int)(code >> 25)};
}

static const struct instruction_form *find_form(const struct decoded *fields)
{
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        const struct instruction_form *form = &forms[i];
        bool funct7_fits = form->funct7 == ANY || form->funct7 == fields->funct7;
        bool funct3_fits = form->funct3 == ANY || form->funct3 == fields->funct3;
        if (form->opcode == fields->opcode && funct7_fits && funct3_fits)
            return form;
    }
    return NULL;
}

static const char *operand_name(char letter, const struct decoded *fields)
{
    switch (letter) {
    case 's':
        return integers[fields->rs1];
    case 't':
        return integers[fields->rs2];
    case 'f':
        return floats[fields->rd];
    default:
        return integers[fields->rd];
    }
}

char *mnemonic_of(uint32_t code)
{
    struct decoded fields = decode(code);
    const struct instruction_form *form = find_form(&fields);
    if (!form)
        return NULL;
    GString *text = g_string_new(form->name);
    for (size_t i = 0; form->operands[i]; i++)
        g_string_append_printf(text, "%s %s", i ? "," : "",
                               operand_name(form->operands[i], &fields));
    return g_string_free(text, false);
}

const char *register_name(const char *number)
{
    if (*number != 'x' && *number != 'f')
        return NULL;
    const char *digits = number + 1;
    uint64_t index;
    if (!text_number(&digits, &index))
        return NULL;
    if (index >= G_N_ELEMENTS(integers))
        return NULL;
    return *number == 'f' ? floats[index] : integers[index];
}
