// Drives the stand-in with the extended series, and prints its report for vxstall to verify.
#include "drive.h"

#include <random>

// Offsets from the class's first address, by the model's units.
static const unsigned offsets[UNITS] = {0, 2, 3, 1, 4};
enum { FCSR = 5, STRUCTURAL, ALL_WARPS, BLOCKED = 14, ISSUED, EXPOSED, COUNTERS };

static void count(const std::vector<Warp> &warps, uint64_t counts[COUNTERS])
{
    bool stalled = false;
    bool issued = false;
    unsigned held = 0;
    for (const Warp &warp : warps) {
        if (warp.blocked) {
            unsigned cause =
                warp.producer == Warp().producer ? unsigned(FCSR) : offsets[*charged_unit({warp})];
            counts[cause] += !stalled;
            counts[ALL_WARPS + cause]++;
            counts[BLOCKED]++;
            stalled = true;
        } else if (!issued && !warp.unit_locked) {
            issued = true;
        } else {
            held += warp.unit_locked || warp.unit_full;
        }
    }
    counts[STRUCTURAL] += held && !stalled;
    counts[ALL_WARPS + STRUCTURAL] += held;
    counts[ISSUED] += issued;
    counts[EXPOSED] += stalled && !issued;
}

int main()
{
    const unsigned cycles = 20000;
    std::mt19937 random(4); // NOLINT(cert-msc32-c,cert-msc51-cpp): a test repeats
    Device device(2);
    for (vortex::Core &core : device) {
        // The stand-in's scoreboard tracks no fcsr, so a blocked warp always has a busy register.
        uint64_t counts[COUNTERS] = {};
        for (unsigned cycle = 0; cycle < cycles; cycle++) {
            std::vector<Warp> warps(random() % 5);
            for (Warp &warp : warps) {
                warp = {random() % 2 == 0, random() % 4 == 0, random() % 4 == 0, {}};
                for (int busy = 0; busy < 2; busy++)
                    warp.producer[random() % 4] = static_cast<Unit>(random() % UNITS);
            }
            run_cycle(core, warps);
            count(warps, counts);
        }
        for (unsigned i = 0; i < COUNTERS; i++)
            require_equal(core.read_counter(17, 0xB03 + i), counts[i], "an extended counter");
    }
    standin_report(device, stdout, cycles);
    std::puts("PASSED!");
    return 0;
}
