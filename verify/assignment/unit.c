#include "assignment/unit.h"

const char *const unit_names[UNIT_COUNT] = {"alu", "fpu", "lsu", "sfu"};
const char *const unit_labels[UNIT_COUNT] = {"ALU", "FPU", "LSU", "SFU"};
const char *const operand_names[OPERAND_COUNT] = {"rd", "rs1", "rs2", "rs3"};
