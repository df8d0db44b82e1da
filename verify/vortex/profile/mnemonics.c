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
    {0x0b, 0, 0, "vx_tmc", "s"},         {0x0b, 0, 1, "vx_wspawn", "st"},
    {0x0b, 0, 2, "vx_split", "ds"},      {0x0b, 0, 3, "vx_join", "s"},
    {0x0b, 0, 4, "vx_bar", "st"},        {0x0b, 0, 5, "vx_pred", "st"},
    {0x0b, 0, 6, "vx_bar_async", "dst"}, {0x0b, 0, 7, "vx_wsync", ""},
    {0x0b, 1, 0, "vx_vote_all", "ds"},   {0x0b, 1, 1, "vx_vote_any", "ds"},
    {0x0b, 1, 2, "vx_vote_uni", "ds"},   {0x0b, 1, 3, "vx_vote_ballot", "ds"},
    {0x0b, 1, 4, "vx_shfl_up", "dst"},   {0x0b, 1, 5, "vx_shfl_down", "dst"},
    {0x0b, 1, 6, "vx_shfl_bfly", "dst"}, {0x0b, 1, 7, "vx_shfl_idx", "dst"},
    {0x0b, 2, 0, "vx_wmma", ""},         {0x0b, 2, 1, "vx_wgmma", ""},
    {0x0b, 2, 2, "vx_tcu_ld", "s"},      {0x0b, 3, ANY, "vx_dxa_issue", "st"},
    {0x0b, 4, 1, "vx_packlb_f", "fst"},  {0x0b, 4, 2, "vx_packlh_f", "fst"},
    {0x2b, ANY, 0, "vx_wgather", "dst"}, {0x2b, ANY, 2, "vx_om4", "st"},
    {0x2b, ANY, 5, "vx_tex4", "dst"},    {0x2b, ANY, ANY, "vx_graphics", "ds"},
    {0x33, 7, 5, "czero.eqz", "dst"},    {0x33, 7, 7, "czero.nez", "dst"},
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
