#include "core.h"       // stand-in
#include "scoreboard.h" // stand-in

using namespace vortex; // stand-in

void Core::issue_slice(const std::vector<instr_trace_t *> &warps)
{
    static const Scoreboard board;
    [[maybe_unused]] const Scoreboard *scoreboard_ = &board;
    bool any_scrb_blocked{};
    for (instr_trace_t *uop_trace : warps) {
        if (uop_trace->blocked) {
            any_scrb_blocked |= true;
        }
    }
    if (any_scrb_blocked != false) {
        perf_stats_.scrb_stalls += 1;
    }
}
