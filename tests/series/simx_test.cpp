// Drives the patched stand-in: the rule, the CSR reads and the printer.
#include "rule_test.h"

#include <string>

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
    test_rule({{FPU, 0xB18}, {LSU, 0xB19}, {SFU, 0xB1F}});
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
