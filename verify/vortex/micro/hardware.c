#include "vortex/micro/hardware.h"

#include "assignment/assignment.h"

const struct config configs[] = {
    {"default", "", 1, 1, 4, 32, UNITS_USUAL},
    {"slices", "-DVX_CFG_ISSUE_WIDTH=2", 1, 2, 4, 32, UNITS_USUAL},
    {"wide", "-DVX_CFG_ISSUE_WIDTH=2", 2, 2, 4, 32, UNITS_USUAL},
    {"l2", "-DVX_CFG_L2_ENABLE", 1, 1, 4, 32, UNITS_USUAL},
    {"mshr4", "-DVX_CFG_DCACHE_MSHR_SIZE=4", 1, 1, 4, 32, UNITS_USUAL},
    {"lsuq2", "-DVX_CFG_LSU_PENDING_SIZE=2", 1, 1, 4, 32, UNITS_USUAL},
    {"clock2", "-DMEM_CLOCK_RATIO=2", 1, 1, 4, 32, UNITS_USUAL},
    {"clock4", "-DMEM_CLOCK_RATIO=4", 1, 1, 4, 32, UNITS_USUAL},
    {"tcu", "-DVX_CFG_EXT_TCU_ENABLE -DVX_CFG_TCU_WGMMA_ENABLE", 1, 1, 4, 32, UNITS_TENSOR},
    {"profile", PROFILE_DEFINE, 1, 1, 4, 32, UNITS_USUAL},
    {"xlen64", "", 1, 1, 4, 64, UNITS_USUAL},
    /* Verilator starts an inlined module's output register at zero, which hides a missing reset. */
    {"no-f", "-DVX_CFG_EXT_F_DISABLE -DVX_CFG_NUM_WARPS=32 -DVX_CFG_ISSUE_WIDTH=1 -fno-inline", 1,
     1, 32, 32, UNITS_NO_FPU},
    {"wide-tcu", "-DVX_CFG_ISSUE_WIDTH=4 -DVX_CFG_EXT_TCU_ENABLE -DVX_CFG_NUM_WARPS=16", 2, 4, 16,
     32, UNITS_TENSOR},
    {"plain-64", "-DVX_CFG_EXT_F_DISABLE -DVX_CFG_EXT_D_DISABLE", 1, 1, 4, 64, UNITS_NO_FPU},
    {"large", "-DVX_CFG_ISSUE_WIDTH=1 -DVX_CFG_NUM_WARPS=64", 1, 1, 64, 64, UNITS_USUAL},
    {"wide-64", "-DVX_CFG_ISSUE_WIDTH=4 -DVX_CFG_EXT_TCU_ENABLE", 1, 4, 4, 64, UNITS_TENSOR},
    {0},
};

const struct config *config_find(const char *name)
{
    for (const struct config *config = configs; config->name; config++)
        if (g_str_equal(config->name, name))
            return config;
    return NULL;
}

const struct counter_place counters[COUNTER_COUNT] = {
    {"cycles", 1, 0xB00},
    {"instrs", 1, 0xB02},
    {"stalls", 1, 0xB0A},
    {"fpu", 1, 0},
    {"lsu", 1, 0},
    {"sfu", 1, 0},
    {"icache_misses", 3, 0xB04},
    {"l1_reads", 4, 0xB03},
    {"l1_writes", 4, 0xB04},
    {"l1_read_misses", 4, 0xB05},
    {"l1_write_misses", 4, 0xB06},
    {"l1_write_backs", 4, 0xB07},
    {"l2_reads", 5, 0xB03},
    {"l2_writes", 5, 0xB04},
    {"l2_read_misses", 5, 0xB05},
    {"l2_write_misses", 5, 0xB06},
    {"local_reads", 7, 0xB07},
    {"local_writes", 7, 0xB08},
    {"first_alu", 0, 0},
    {"first_fpu", 0, 0},
    {"first_lsu", 0, 0},
    {"first_sfu", 0, 0},
    {"first_tcu", 0, 0},
    {"first_fcsr", 0, 0},
    {"first_structural", 0, 0},
    {"warps_alu", 0, 0},
    {"warps_fpu", 0, 0},
    {"warps_lsu", 0, 0},
    {"warps_sfu", 0, 0},
    {"warps_tcu", 0, 0},
    {"warps_fcsr", 0, 0},
    {"warps_structural", 0, 0},
    {"warps", 0, 0xB11},
    {"issued", 0, 0xB12},
    {"exposed", 0, 0xB13},
    {"flags", 0, 0xB14},
    {"profile_first", 255, 0},
    {"profile_warps", 255, 1},
    {"profile_lowest", 255, 2},
    {"charged_fetch", 255, 3},
    {"charged_branch", 255, 4},
    {"charged_fpu", 255, 5},
    {"charged_load", 255, 6},
    {"charged_full", 255, 7},
    {"charged_icache", 255, 8},
    {"charged_barrier", 255, 9},
    {"charged_ended", 255, 10},
    {"profile_requests", 255, 11},
    {"profile_misses", 255, 12},
};

enum counter counter_find(const char *name)
{
    enum counter counter = 0;
    while (counter < COUNTER_COUNT && !g_str_equal(counters[counter].name, name))
        counter++;
    return counter;
}

int counter_address(const struct assignment *assignment, enum counter counter)
{
    if (counter >= COUNTER_FPU && counter <= COUNTER_SFU)
        return assignment->counters[counter - COUNTER_STALLS].address;
    if (counter < COUNTER_BY_FIRST || counter >= COUNTER_WARPS)
        return counters[counter].address;
    int index = (int)counter - COUNTER_BY_FIRST;
    return line_forms[LINE_FIRST + index / CAUSE_COUNT].address + index % CAUSE_COUNT;
}
