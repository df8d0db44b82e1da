#include "micro/hardware.h"

const struct config configs[] = {
    {"default", "", 1, 1, 32, false},
    {"slices", "-DVX_CFG_ISSUE_WIDTH=2", 1, 2, 32, false},
    {"wide", "-DVX_CFG_ISSUE_WIDTH=2", 2, 2, 32, false},
    {"l2", "-DVX_CFG_L2_ENABLE", 1, 1, 32, false},
    {"mshr4", "-DVX_CFG_DCACHE_MSHR_SIZE=4", 1, 1, 32, false},
    {"lsuq2", "-DVX_CFG_LSU_PENDING_SIZE=2", 1, 1, 32, false},
    {"clock2", "-DMEM_CLOCK_RATIO=2", 1, 1, 32, false},
    {"clock4", "-DMEM_CLOCK_RATIO=4", 1, 1, 32, false},
    {"xlen64", "", 1, 1, 64, false},
    {0},
};

const struct config *config_find(const char *name)
{
    for (const struct config *config = configs; config->name; config++)
        if (g_str_equal(config->name, name))
            return config;
    return NULL;
}

const char *const cause_names[CAUSE_COUNT] = {"alu", "fpu",  "lsu",       "sfu",
                                              "tcu", "fcsr", "structural"};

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
    {0},
};
