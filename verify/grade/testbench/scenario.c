#include "grade/testbench/scenario.h"

#define TWO_CORES(...) .cores = 2, .counts = {{__VA_ARGS__}, {__VA_ARGS__}}
#define FOUR_CORES                      \
    .counts = {{1000, 702, 92, 43},     \
               {6000, 1212, 3618, 672}, \
               {3000, 6, 339, 1806},    \
               {10000, 3120, 30, 1520}}
#define OTHER_CLASS(suffix, number)                                                        \
    {                                                                                      \
        .name = "class-" suffix, TWO_CORES(8000, 3776, 2184, 656), .other_class = (number) \
    }

/* Two equal cores let a core's line and the total's stand in for each other. */
const struct scenario scenarios[] = {
    {.name = "plain", TWO_CORES(8000, 3776, 2184, 656)},
    {.name = "round-up", TWO_CORES(10000, 1252, 4453, 2798), .all_round_up = true},
    {.name = "round-down", TWO_CORES(10000, 3049, 1948, 3554)},
    {.name = "round-few", TWO_CORES(11, 2, 5, 3)},
    {.name = "only-alu", TWO_CORES(1, 0, 0, 0)},
    {.name = "no-stalls", TWO_CORES(0, 0, 0, 0)},
    {.name = "large", TWO_CORES(8000ULL << 29, 3776ULL << 29, 2184ULL << 29, 656ULL << 29)},
    {.name = "over-the-total", TWO_CORES(1000, 501, 401, 301)},
    {.name = "no-alu", TWO_CORES(1000, 500, 300, 200)},
    {.name = "few-no-alu", TWO_CORES(10, 5, 3, 2)},
    {.name = "one-core", .cores = 1, .counts = {{8000, 3776, 2184, 656}}},
    {.name = "other-hardware", TWO_CORES(8000, 0, 4408, 656), .other_hardware = true},
    {.name = SCENARIO_REPEATED, .cores = 4, FOUR_CORES},
    {.name = "many-cores", .cores = SCENARIO_MAX_CORES, FOUR_CORES},
    {.name = "other-stream", .cores = 4, FOUR_CORES, .how = PRINT_TO_OTHER_STREAM},
    {.name = "second-report", .cores = 4, FOUR_CORES, .how = PRINT_SECOND_TIME},
    OTHER_CLASS("base", "0"),
    OTHER_CLASS("icache", "3"),
    OTHER_CLASS("dcache", "4"),
    OTHER_CLASS("l2", "5"),
    OTHER_CLASS("l3", "6"),
    OTHER_CLASS("memory", "7"),
    OTHER_CLASS("tcu", "11"),
    OTHER_CLASS("raster", "12"),
    OTHER_CLASS("texture", "13"),
    OTHER_CLASS("output-merger", "14"),
    OTHER_CLASS("dxa", "16"),
    {0},
};

uint64_t scenario_count(const struct scenario *scenario, int core, int place)
{
    return scenario->counts[core % SCENARIO_ROWS][place] * (uint64_t)(1 + core / SCENARIO_ROWS);
}

/* Far more than the stalls, so that shares of the cycles cannot be taken for the right ones. */
uint64_t scenario_cycles(const struct scenario *scenario, int core)
{
    return 3 * scenario_count(scenario, core, 0) + 100;
}
