/* The units that a stall can be charged to, and an instruction's operands. */
#ifndef VXSTALL_ASSIGNMENT_UNIT_H
#define VXSTALL_ASSIGNMENT_UNIT_H

enum unit { UNIT_ALU, UNIT_FPU, UNIT_LSU, UNIT_SFU, UNIT_COUNT };
extern const char *const unit_names[UNIT_COUNT];  /* "alu" */
extern const char *const unit_labels[UNIT_COUNT]; /* "ALU" */

enum operand { OPERAND_RD, OPERAND_RS1, OPERAND_RS2, OPERAND_RS3, OPERAND_COUNT };
extern const char *const operand_names[OPERAND_COUNT];

#endif
