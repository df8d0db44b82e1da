#ifndef STANDIN_SCOREBOARD_H
#define STANDIN_SCOREBOARD_H

#include <array>
#include <bitset>
#include <cstdint>
#include <map>
#include <vector>

#define VX_CFG_NUM_WARPS 32
#define VX_CFG_DISPATCH_QUEUE_SIZE 4

namespace vortex
{ // stand-in

enum class FUType { ALU, LSU, FPU, SFU, TCU };
enum class RegType { None, Integer, Float };

struct RegOpd {
    static constexpr int ID_BITS = 7;
    RegType type;
    uint32_t idx;
};

// A test states outright whether an instruction is blocked.
struct instr_trace_t {
    bool blocked;
    bool unit_locked;
    bool unit_full;
    FUType fu_type;
    uint32_t wid;
    bool wb;
    RegOpd dst_reg;
    std::array<RegOpd, 3> src_regs;

    void log_once(bool)
    {
    }
    void fetch_operands()
    {
    }
};

struct Scoreboard {
    std::vector<instr_trace_t> get_uses(instr_trace_t *undefined) const;

  /// The writer of the first busy register among rd, rs1, rs2 and rs3, or null.
  const instr_trace_t* first_owner(const instr_trace_t* waiter) const {
    const auto& files = in_use_regs_[waiter->wid];
    auto is_busy = [&](const RegOpd& opd) {
      return opd.type != RegType::None && files[int(opd.type)][opd.idx];
    };
    if (waiter->wb && is_busy(waiter->dst_reg)) {
      return owners_.at(get_reg_id(waiter->dst_reg, waiter->wid));
    }
    for (const auto& source : waiter->src_regs) {
      if (is_busy(source)) {
        return owners_.at(get_reg_id(source, waiter->wid));
      }
    }
    return nullptr;
  }

    void reserve(instr_trace_t *)
    {
    }

    void occupy(uint32_t warp, RegOpd reg, instr_trace_t *writer)
    {
        in_use_regs_[warp][int(reg.type)][reg.idx] = true;
        owners_[get_reg_id(reg, warp)] = writer;
    }

  private:
    static uint32_t get_reg_id(RegOpd reg, uint32_t warp)
    {
        return (warp * 3 + uint32_t(reg.type)) * 32 + reg.idx;
    }

    std::bitset<32> in_use_regs_[VX_CFG_NUM_WARPS][3];
    std::map<uint32_t, instr_trace_t *> owners_;
};

} // namespace vortex

#endif
