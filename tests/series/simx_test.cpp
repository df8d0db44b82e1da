// Drives the patched stand-in: the rule, the CSR reads and the printer.
#include "drive.h"

#include <random>
#include <string>

static void test_rule()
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
        require_equal(core.read_counter(1, 0xB18), counts[FPU], "FPU");
        require_equal(core.read_counter(1, 0xB19), counts[LSU], "LSU");
        require_equal(core.read_counter(1, 0xB1F), counts[SFU], "SFU");
        require_equal(core.read_counter(1, 0xB0A),
                      counts[ALU] + counts[TCU] + counts[FPU] + counts[LSU] + counts[SFU], "total");
    }
    require_equal(empty_lists > 100, true, "the stimulus has empty lists");
}

// Each core is its total, FPU, LSU and SFU counts.
static void require_lines(const std::vector<std::array<uint64_t, 4>> &cores,
                          const std::vector<std::string> &lines)
{
    Device device(cores.size());
    for (size_t i = 0; i < cores.size(); i++) {
        auto &stats = device[i].perf_stats_;
        stats.scrb_stalls = cores[i][0];
        stats.scrb_fpu = cores[i][1];
        stats.scrb_lsu = cores[i][2];
        stats.scrb_sfu = cores[i][3];
    }
    char text[8192] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    standin_report(device, stream, 100);
    require_equal(std::fclose(stream) == 0, true, "the report fits");
    for (const std::string &line : lines)
        require_equal(std::string(text).find("opds=0%\nPERF: " + line + "\n") != std::string::npos,
                      true, line.c_str());
}

int main()
{
    test_rule();
    require_lines({{0, 0, 0, 0}}, {"scoreboard stalls=0 (alu=0%, fpu=0%, lsu=0%, sfu=0%)"});
    require_lines({{40, 23, 0, 0}}, {"scoreboard stalls=40 (alu=43%, fpu=57%, lsu=0%, sfu=0%)"});
    require_lines({{10, 8, 8, 0}}, {"scoreboard stalls=10 (alu=0%, fpu=80%, lsu=80%, sfu=0%)"});
    require_lines({{1ULL << 40, 1ULL << 39, 0, 1ULL << 38}},
                  {"scoreboard stalls=1099511627776 (alu=25%, fpu=50%, lsu=0%, sfu=25%)"});
    require_lines({{100, 10, 20, 30}, {100, 30, 0, 50}},
                  {"core0: scoreboard stalls=100 (alu=40%, fpu=10%, lsu=20%, sfu=30%)",
                   "core1: scoreboard stalls=100 (alu=20%, fpu=30%, lsu=0%, sfu=50%)",
                   "scoreboard stalls=200 (alu=30%, fpu=20%, lsu=10%, sfu=40%)"});
    return 0;
}
