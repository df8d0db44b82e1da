// The settings that the profile reads from Vortex, besides the warps and the issue width.
#pragma once

#define VX_SCRB_PROFILE
#define VX_CFG_XLEN 32
#define VX_CFG_NUM_LSU_LANES 4
#define VX_CFG_LMEM_NUM_BANKS 4
#define VX_CFG_L1_LINE_SIZE 64
#define VX_CFG_NUM_CLUSTERS 1
#define VX_CFG_NUM_CORES 1
#define VX_CFG_NUM_THREADS 4
#define VX_MEM_STACK_BASE_ADDR 0xffff0000
#define VX_MEM_STACK_LOG2_SIZE 13
#define VX_CFG_DCACHE_SIZE 16384
#define VX_CFG_DCACHE_NUM_WAYS 4
#define VX_CFG_DCACHE_WRITEBACK 1
#include "scrb_profile.h"
