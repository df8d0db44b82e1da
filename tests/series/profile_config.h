// The settings that the profile reads from Vortex, besides the warps and the issue width.
#pragma once

#define VX_SCRB_PROFILE
#define VX_CFG_XLEN 32
#define VX_CFG_NUM_LSU_LANES 4
#define VX_CFG_LMEM_NUM_BANKS 4
#define VX_CFG_L1_LINE_SIZE 64
#include "scrb_profile.h"
