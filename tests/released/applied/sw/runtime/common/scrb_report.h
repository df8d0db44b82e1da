// SPDX-License-Identifier: Apache-2.0

#pragma once

#include <algorithm>
#include <cinttypes>
#include <cstdio>

namespace vx {

/// Prints the line that splits the scoreboard stalls by unit.
/// @param core_id The core, or a negative value for the total.
/// @param percent Rounds (part, total) the way the rest of the report does.
template <typename Counters, typename Percent>
void write_scrb_report(FILE *stream, int core_id, const Counters &c, Percent percent) {
  const uint64_t total = c.stall_scrb;
  uint64_t alu = total;
  for (uint64_t counted : {c.scrb_fpu, c.scrb_lsu, c.scrb_sfu}) {
    alu -= std::min(alu, counted);
  }
  std::fputs("PERF: ", stream);
  if (core_id >= 0) {
    std::fprintf(stream, "core%d: ", core_id);
  }
  std::fprintf(stream, "scoreboard stalls=%" PRIu64 " (alu=%d%%, fpu=%d%%, lsu=%d%%, sfu=%d%%)\n",
               total, percent(alu, total), percent(c.scrb_fpu, total),
               percent(c.scrb_lsu, total), percent(c.scrb_sfu, total));
}

} // namespace vx
