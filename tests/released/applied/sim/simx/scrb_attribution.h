// SPDX-License-Identifier: Apache-2.0

#pragma once

#include "core.h"
#include "scoreboard.h"

namespace vortex {

/// Picks the unit to charge for one cycle of one issue slice.
class ScrbAttribution {
public:
  /// Reports a blocked warp. Call in rising warp order: the first one decides.
  void note_blocked(const Scoreboard& scoreboard, instr_trace_t* trace) {
    if (decided_) {
      return;
    }
    decided_ = true;
    // There is none when only an fcsr field is busy.
    auto owner = scoreboard.first_owner(trace);
    if (owner) {
      unit_ = owner->fu_type;
    }
  }

  /// Counts the stall. Other units stay in the remainder, reported as ALU.
  void charge(Core::PerfStats& stats) const {
    switch (unit_) {
    case FUType::FPU: ++stats.scrb_fpu; break;
    case FUType::LSU: ++stats.scrb_lsu; break;
    case FUType::SFU: ++stats.scrb_sfu; break;
    default: break;
    }
  }

private:
  bool decided_ = false;
  FUType unit_ = FUType::ALU;
};

} // namespace vortex
