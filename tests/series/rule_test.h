// Holds the patched stand-in's counters against the model, on random cycles.
#ifndef RULE_TEST_H
#define RULE_TEST_H

#include "drive.h"

#include <map>
#include <random>

// counters has the address of each unit that has one.
inline void test_rule(const std::map<Unit, uint32_t> &counters)
{
    std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): a test repeats
    vortex::Core core;
    uint64_t counts[UNITS] = {};
    uint64_t empty_lists = 0;
    for (int cycle = 0; cycle < 50000; cycle++) {
        std::vector<Warp> warps(1 + random() % 32);
        for (Warp &warp : warps) {
            warp.blocked = random() % warps.size() < 2 && random() % 3;
            for (auto &unit : warp.producer)
                if (warp.blocked && random() % 3 == 0)
                    unit = static_cast<Unit>(random() % UNITS);
        }
        empty_lists += warps[0].blocked && warps[0].producer == Warp().producer;
        run_cycle(core, warps);
        if (auto unit = charged_unit(warps))
            counts[*unit]++;
        for (auto [unit, address] : counters)
            require_equal(core.read_counter(1, address), counts[unit], "a counter");
        require_equal(core.read_counter(1, 0xB0A),
                      counts[ALU] + counts[TCU] + counts[FPU] + counts[LSU] + counts[SFU], "total");
    }
    require_equal(empty_lists > 100, true, "the stimulus has empty lists");
}

#endif
