/* Names that a disassembler lacks, or that the profile does not print. */
#ifndef VXSTALL_VORTEX_PROFILE_MNEMONICS_H
#define VXSTALL_VORTEX_PROFILE_MNEMONICS_H

#include <stdint.h>

/* Such as "vx_bar a0, a1" for one of Vortex's own instructions or Zicond's, or else NULL. */
char *mnemonic_of(uint32_t code);

/* "a0" for "x10", and NULL for what is no register. */
const char *register_name(const char *number);

#endif
