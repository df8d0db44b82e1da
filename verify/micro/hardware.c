#include "micro/hardware.h"

const struct config configs[] = {
    {"default", "", 1, 1, 32},
    {"slices", "-DVX_CFG_ISSUE_WIDTH=2", 1, 2, 32},
    {"wide", "-DVX_CFG_ISSUE_WIDTH=2", 2, 2, 32},
    {"l2", "-DVX_CFG_L2_ENABLE", 1, 1, 32},
    {"mshr4", "-DVX_CFG_DCACHE_MSHR_SIZE=4", 1, 1, 32},
    {"lsuq2", "-DVX_CFG_LSU_PENDING_SIZE=2", 1, 1, 32},
    {"clock2", "-DMEM_CLOCK_RATIO=2", 1, 1, 32},
    {"clock4", "-DMEM_CLOCK_RATIO=4", 1, 1, 32},
    {"tcu", "-DVX_CFG_EXT_TCU_ENABLE -DVX_CFG_TCU_WGMMA_ENABLE", 1, 1, 32},
    {"xlen64", "", 1, 1, 64},
    {0},
};

const struct config *config_find(const char *name)
{
    for (const struct config *config = configs; config->name; config++)
        if (g_str_equal(config->name, name))
            return config;
    return NULL;
}

const struct counter counters[] = {
    {"cycles", GROUP_CORE, 1, 0xB00},
    {"instrs", GROUP_CORE, 1, 0xB02},
    {"stalls", GROUP_CORE, 1, 0xB0A},
    {"fpu", GROUP_CORE, 1, 0xB18},
    {"lsu", GROUP_CORE, 1, 0xB19},
    {"sfu", GROUP_CORE, 1, 0xB1F},
    {"icache_misses", GROUP_CACHE, 3, 0xB04},
    {"l1_reads", GROUP_CACHE, 4, 0xB03},
    {"l1_writes", GROUP_CACHE, 4, 0xB04},
    {"l1_read_misses", GROUP_CACHE, 4, 0xB05},
    {"l1_write_misses", GROUP_CACHE, 4, 0xB06},
    {"l1_write_backs", GROUP_CACHE, 4, 0xB07},
    {"l2_reads", GROUP_CACHE, 5, 0xB03},
    {"l2_writes", GROUP_CACHE, 5, 0xB04},
    {"l2_read_misses", GROUP_CACHE, 5, 0xB05},
    {"l2_write_misses", GROUP_CACHE, 5, 0xB06},
    {"local_reads", GROUP_CACHE, 7, 0xB07},
    {"local_writes", GROUP_CACHE, 7, 0xB08},
    {"first_alu", GROUP_BREAKDOWN, 0, 0xB03},
    {"first_fpu", GROUP_BREAKDOWN, 0, 0xB04},
    {"first_lsu", GROUP_BREAKDOWN, 0, 0xB05},
    {"first_sfu", GROUP_BREAKDOWN, 0, 0xB06},
    {"first_tcu", GROUP_BREAKDOWN, 0, 0xB07},
    {"first_fcsr", GROUP_BREAKDOWN, 0, 0xB08},
    {"first_structural", GROUP_BREAKDOWN, 0, 0xB09},
    {"warps_alu", GROUP_BREAKDOWN, 0, 0xB0A},
    {"warps_fpu", GROUP_BREAKDOWN, 0, 0xB0B},
    {"warps_lsu", GROUP_BREAKDOWN, 0, 0xB0C},
    {"warps_sfu", GROUP_BREAKDOWN, 0, 0xB0D},
    {"warps_tcu", GROUP_BREAKDOWN, 0, 0xB0E},
    {"warps_fcsr", GROUP_BREAKDOWN, 0, 0xB0F},
    {"warps_structural", GROUP_BREAKDOWN, 0, 0xB10},
    {"warps", GROUP_BREAKDOWN, 0, 0xB11},
    {"issued", GROUP_BREAKDOWN, 0, 0xB12},
    {"exposed", GROUP_BREAKDOWN, 0, 0xB13},
    {"flags", GROUP_BREAKDOWN, 0, 0xB14},
    {0},
};
