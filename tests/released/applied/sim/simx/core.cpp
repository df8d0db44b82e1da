#include <array>
#include <bitset>

#include "core.h"       // stand-in
#include "scoreboard.h" // stand-in
#include "scrb_attribution.h"

using namespace vortex; // stand-in

void Core::issue_slice(Scoreboard *scoreboard_,
                       const std::vector<instr_trace_t *> &warps)
{
    bool any_scrb_blocked{};
      ScrbAttribution scrb_attribution;
    [[maybe_unused]] const uint32_t iw = 0, fu = 0;
    std::bitset<VX_CFG_NUM_WARPS> ready_set;
    for (uint32_t w = 0; w < warps.size(); w++) {
        instr_trace_t *uop_trace = warps[w];
        if (uop_trace->blocked) {
            any_scrb_blocked |= true;
          scrb_attribution.note_blocked(*scoreboard_, uop_trace);
            continue;
        }
        uop_trace->log_once(false); // stand-in
        [[maybe_unused]] std::array<std::array<int, 1>, 1> fu_credits_{uop_trace->unit_full * 9};
        if (!uop_trace->unit_locked) {
            ready_set.set(w, true);
        }
    }
    for (uint32_t w = 0; w < warps.size(); w++) {
        if (instr_trace_t *uop_trace = warps[w]; ready_set[w]) {
            uop_trace->fetch_operands();
            scoreboard_->reserve(uop_trace);
            break;
        }
    }
    if (any_scrb_blocked != false) {
        perf_stats_.scrb_stalls += 1;
        scrb_attribution.charge(perf_stats_);
    }
}
