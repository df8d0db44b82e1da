// Random stimulus for rtl_bench, compared with the model after every cycle.
#include "Vrtl_bench.h"
#include "model.h"

#include <random>

static const std::vector<Unit> units = {
    ALU, LSU, SFU,
#ifdef VX_CFG_EXT_F_ENABLE
    FPU,
#endif
#ifdef VX_CFG_EXT_TCU_ENABLE
    TCU,
#endif
};

#ifdef VX_CFG_EXT_F_ENABLE
static const unsigned registers = 64;
#else
static const unsigned registers = 32;
#endif

// Who will write each register of each warp.
static std::optional<Unit> owners[32][64];
static std::mt19937 random_bits(2); // NOLINT(cert-msc32-c,cert-msc51-cpp): a test repeats

static unsigned below(size_t limit)
{
    return static_cast<unsigned>(random_bits() % limit);
}

// Sets one warp's inputs for a cycle, and moves its registers on to the next.
static Warp drive(Vrtl_bench &bench, unsigned w, unsigned stall_odds)
{
    Warp warp;
    warp.blocked = below(stall_odds) == 0;
    bench.stalled |= unsigned(warp.blocked) << w;
    bench.opds_used[w] = static_cast<uint8_t>(below(16));
    bench.inuse_regs[w] = 0;
    for (unsigned r = 0; r < registers; r++)
        bench.inuse_regs[w] |= uint64_t(owners[w][r].has_value()) << r;
    for (unsigned i = 0; i < 4; i++) {
        bench.opds[w][i] = static_cast<uint8_t>(below(registers));
        if (bench.opds_used[w] >> i & 1)
            warp.producer[i] = owners[w][bench.opds[w][i]];
    }
    bench.ex_type[w] = static_cast<uint8_t>(below(units.size()));
    auto &destination = owners[w][bench.opds[w][0]];
    bool issues = !warp.blocked && (bench.opds_used[w] & 1) && !destination;
    if (below(2))
        owners[w][below(registers)].reset();
    if (issues) {
        bench.reserve |= 1U << w;
        destination = units[bench.ex_type[w]];
    }
    return warp;
}

int main()
{
    Verilated::randReset(2); // registers without a reset start as noise
    Verilated::randSeed(3);
    Vrtl_bench bench;
    uint64_t counts[32][UNITS] = {};
    for (unsigned cycle = 0; cycle < 4000; cycle++) {
        bench.reset = cycle == 0 || cycle == 1000;
        bench.stalled = bench.reserve = 0;
        std::vector<Warp> warps;
        unsigned stall_odds = 2 + below(40);
        for (unsigned w = 0; w < 32; w++) {
            warps.push_back(drive(bench, w, stall_odds));
            if (auto unit = charged_unit(warps))
                counts[w][*unit]++;
            if (bench.reset)
                std::fill_n(counts[w], UNITS, 0);
        }
        for (int level = 0; level < 2; level++) {
            bench.clk = level != 0;
            bench.eval();
        }
        for (unsigned w = 0; w < 32; w++)
            for (size_t e = 0; (SIZES >> w & 1) && e < units.size(); e++)
                require_equal(bench.counts[w][e], counts[w][units[e]], "a unit's count");
    }
    for (Unit unit : units)
        require_equal(counts[0][unit] > 5, true, "the stimulus reaches every unit");
    bench.final();
    return 0;
}
