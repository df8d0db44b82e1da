#include "vortex/micro/hardware.h"

#include "assignment/assignment.h"

const struct config configs[] = {
    {.name = "default",
     .defines = "",
     .cores = 1,
     .slices = 1,
     .warps = 4,
     .xlen = 32,
     .units = UNITS_USUAL},
    {.name = "slices",
     .defines = "-DVX_CFG_ISSUE_WIDTH=2",
     .cores = 1,
     .slices = 2,
     .warps = 4,
     .xlen = 32,
     .units = UNITS_USUAL},
    {.name = "wide",
     .defines = "-DVX_CFG_ISSUE_WIDTH=2",
     .cores = 2,
     .slices = 2,
     .warps = 4,
     .xlen = 32,
     .units = UNITS_USUAL},
    {.name = "l2",
     .defines = "-DVX_CFG_L2_ENABLE",
     .cores = 1,
     .slices = 1,
     .warps = 4,
     .xlen = 32,
     .units = UNITS_USUAL},
    {.name = "mshr4",
     .defines = "-DVX_CFG_DCACHE_MSHR_SIZE=4",
     .cores = 1,
     .slices = 1,
     .warps = 4,
     .xlen = 32,
     .units = UNITS_USUAL},
    {.name = "lsuq2",
     .defines = "-DVX_CFG_LSU_PENDING_SIZE=2",
     .cores = 1,
     .slices = 1,
     .warps = 4,
     .xlen = 32,
     .units = UNITS_USUAL},
    {.name = "clock2",
     .defines = "-DMEM_CLOCK_RATIO=2",
     .cores = 1,
     .slices = 1,
     .warps = 4,
     .xlen = 32,
     .units = UNITS_USUAL},
    {.name = "clock4",
     .defines = "-DMEM_CLOCK_RATIO=4",
     .cores = 1,
     .slices = 1,
     .warps = 4,
     .xlen = 32,
     .units = UNITS_USUAL},
    {.name = "tcu",
     .defines = "-DVX_CFG_EXT_TCU_ENABLE -DVX_CFG_TCU_WGMMA_ENABLE",
     .cores = 1,
     .slices = 1,
     .warps = 4,
     .xlen = 32,
     .units = UNITS_TENSOR},
    {.name = "profile",
     .defines = PROFILE_DEFINE,
     .cores = 1,
     .slices = 1,
     .warps = 4,
     .xlen = 32,
     .units = UNITS_USUAL},
    {.name = "xlen64",
     .defines = "",
     .cores = 1,
     .slices = 1,
     .warps = 4,
     .xlen = 64,
     .units = UNITS_USUAL},
    /* Verilator starts an inlined module's output register at zero, which hides a missing reset. */
    {.name = "no-f",
     .defines = "-DVX_CFG_EXT_F_DISABLE -DVX_CFG_NUM_WARPS=32 -DVX_CFG_ISSUE_WIDTH=1 -fno-inline",
     .cores = 1,
     .slices = 1,
     .warps = 32,
     .xlen = 32,
     .units = UNITS_NO_FPU},
    {.name = "wide-tcu",
     .defines = "-DVX_CFG_ISSUE_WIDTH=4 -DVX_CFG_EXT_TCU_ENABLE -DVX_CFG_NUM_WARPS=16",
     .cores = 2,
     .slices = 4,
     .warps = 16,
     .xlen = 32,
     .units = UNITS_TENSOR},
    {.name = "plain-64",
     .defines = "-DVX_CFG_EXT_F_DISABLE -DVX_CFG_EXT_D_DISABLE",
     .cores = 1,
     .slices = 1,
     .warps = 4,
     .xlen = 64,
     .units = UNITS_NO_FPU},
    {.name = "large",
     .defines = "-DVX_CFG_ISSUE_WIDTH=1 -DVX_CFG_NUM_WARPS=64",
     .cores = 1,
     .slices = 1,
     .warps = 64,
     .xlen = 64,
     .units = UNITS_USUAL},
    {.name = "wide-64",
     .defines = "-DVX_CFG_ISSUE_WIDTH=4 -DVX_CFG_EXT_TCU_ENABLE",
     .cores = 1,
     .slices = 4,
     .warps = 4,
     .xlen = 64,
     .units = UNITS_TENSOR},
    {0},
};

const struct config *config_find(const char *name)
{
    for (const struct config *config = configs; config->name; config++)
        if (g_str_equal(config->name, name))
            return config;
    return NULL;
}

/* Vortex's counter classes, and the one that microtests/waits.h makes up for the profile. */
enum {
    CLASS_CORE = 1,
    CLASS_ICACHE = 3,
    CLASS_L1 = 4,
    CLASS_L2 = 5,
    CLASS_MEMORY = 7,
    CLASS_PROFILE = 255
};

const struct counter_source counters[COUNTER_COUNT] = {
    [COUNTER_CYCLES] = {"cycles", CLASS_CORE, 0xB00},
    [COUNTER_INSTRS] = {"instrs", CLASS_CORE, 0xB02},
    [COUNTER_STALLS] = {"stalls", CLASS_CORE, 0xB0A},
    [COUNTER_FPU] = {"fpu", CLASS_CORE, 0},
    [COUNTER_LSU] = {"lsu", CLASS_CORE, 0},
    [COUNTER_SFU] = {"sfu", CLASS_CORE, 0},
    [COUNTER_ICACHE_MISSES] = {"icache_misses", CLASS_ICACHE, 0xB04},
    [COUNTER_L1_READS] = {"l1_reads", CLASS_L1, 0xB03},
    [COUNTER_L1_WRITES] = {"l1_writes", CLASS_L1, 0xB04},
    [COUNTER_L1_READ_MISSES] = {"l1_read_misses", CLASS_L1, 0xB05},
    [COUNTER_L1_WRITE_MISSES] = {"l1_write_misses", CLASS_L1, 0xB06},
    [COUNTER_L1_WRITE_BACKS] = {"l1_write_backs", CLASS_L1, 0xB07},
    [COUNTER_L2_READS] = {"l2_reads", CLASS_L2, 0xB03},
    [COUNTER_L2_WRITES] = {"l2_writes", CLASS_L2, 0xB04},
    [COUNTER_L2_READ_MISSES] = {"l2_read_misses", CLASS_L2, 0xB05},
    [COUNTER_L2_WRITE_MISSES] = {"l2_write_misses", CLASS_L2, 0xB06},
    [COUNTER_LOCAL_READS] = {"local_reads", CLASS_MEMORY, 0xB07},
    [COUNTER_LOCAL_WRITES] = {"local_writes", CLASS_MEMORY, 0xB08},
    [COUNTER_BY_FIRST + CAUSE_ALU] = {"first_alu", CLASS_OF_TREE, 0},
    [COUNTER_BY_FIRST + CAUSE_FPU] = {"first_fpu", CLASS_OF_TREE, 0},
    [COUNTER_BY_FIRST + CAUSE_LSU] = {"first_lsu", CLASS_OF_TREE, 0},
    [COUNTER_BY_FIRST + CAUSE_SFU] = {"first_sfu", CLASS_OF_TREE, 0},
    [COUNTER_BY_FIRST + CAUSE_TCU] = {"first_tcu", CLASS_OF_TREE, 0},
    [COUNTER_BY_FIRST + CAUSE_FCSR] = {"first_fcsr", CLASS_OF_TREE, 0},
    [COUNTER_BY_FIRST + CAUSE_STRUCTURAL] = {"first_structural", CLASS_OF_TREE, 0},
    [COUNTER_BY_WARPS + CAUSE_ALU] = {"warps_alu", CLASS_OF_TREE, 0},
    [COUNTER_BY_WARPS + CAUSE_FPU] = {"warps_fpu", CLASS_OF_TREE, 0},
    [COUNTER_BY_WARPS + CAUSE_LSU] = {"warps_lsu", CLASS_OF_TREE, 0},
    [COUNTER_BY_WARPS + CAUSE_SFU] = {"warps_sfu", CLASS_OF_TREE, 0},
    [COUNTER_BY_WARPS + CAUSE_TCU] = {"warps_tcu", CLASS_OF_TREE, 0},
    [COUNTER_BY_WARPS + CAUSE_FCSR] = {"warps_fcsr", CLASS_OF_TREE, 0},
    [COUNTER_BY_WARPS + CAUSE_STRUCTURAL] = {"warps_structural", CLASS_OF_TREE, 0},
    [COUNTER_WARPS] = {"warps", CLASS_OF_TREE, 0xB11},
    [COUNTER_ISSUED] = {"issued", CLASS_OF_TREE, 0xB12},
    [COUNTER_EXPOSED] = {"exposed", CLASS_OF_TREE, 0xB13},
    [COUNTER_FLAGS] = {"flags", CLASS_OF_TREE, 0xB14},
    [COUNTER_PROFILE_FIRST] = {"profile_first", CLASS_PROFILE, 0},
    [COUNTER_PROFILE_WARPS] = {"profile_warps", CLASS_PROFILE, 1},
    [COUNTER_PROFILE_LOWEST] = {"profile_lowest", CLASS_PROFILE, 2},
    [COUNTER_CHARGED_FETCH] = {"charged_fetch", CLASS_PROFILE, 3},
    [COUNTER_CHARGED_BRANCH] = {"charged_branch", CLASS_PROFILE, 4},
    [COUNTER_CHARGED_FPU] = {"charged_fpu", CLASS_PROFILE, 5},
    [COUNTER_CHARGED_LOAD] = {"charged_load", CLASS_PROFILE, 6},
    [COUNTER_CHARGED_FULL] = {"charged_full", CLASS_PROFILE, 7},
    [COUNTER_CHARGED_ICACHE] = {"charged_icache", CLASS_PROFILE, 8},
    [COUNTER_CHARGED_BARRIER] = {"charged_barrier", CLASS_PROFILE, 9},
    [COUNTER_CHARGED_ENDED] = {"charged_ended", CLASS_PROFILE, 10},
    [COUNTER_PROFILE_REQUESTS] = {"profile_requests", CLASS_PROFILE, 11},
    [COUNTER_PROFILE_MISSES] = {"profile_misses", CLASS_PROFILE, 12},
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
    if (counter >= COUNTER_BY_FIRST && counter < COUNTER_BY_WARPS)
        return line_forms[LINE_FIRST].address + (int)counter - COUNTER_BY_FIRST;
    if (counter >= COUNTER_BY_WARPS && counter < COUNTER_WARPS)
        return line_forms[LINE_WARPS].address + (int)counter - COUNTER_BY_WARPS;
    return counters[counter].address;
}
