#ifndef STANDIN_SCOREBOARD_H
#define STANDIN_SCOREBOARD_H

#include <cstdint>
#include <vector>

namespace vortex
{ // stand-in

enum class FUType { ALU, LSU, FPU, SFU, TCU };

struct Use {
    FUType fu_type;
};

// A test states outright what each instruction waits for.
struct instr_trace_t {
    bool blocked;
    std::vector<Use> uses;
};

struct Scoreboard {
    std::vector<Use> get_uses(instr_trace_t *waiting) const
    {
        return waiting->uses;
    }
};

} // namespace vortex

#endif
