// The attribution rule, written from its statement and sharing nothing with the series.
#ifndef MODEL_H
#define MODEL_H

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <vector>

enum Unit { ALU, LSU, SFU, FPU, TCU, UNITS };

struct Warp {
    bool blocked = false;
    bool unit_locked = false;
    bool unit_full = false;
    // For rd, rs1, rs2 and rs3: the unit that will write it, if it is busy.
    std::array<std::optional<Unit>, 4> producer;
};

// A test may give another: whether the highest warp decides, the operands' order, the remainder.
#if __has_include("rule.h")
#include "rule.h"
#else
#define RULE false, {0, 1, 2, 3}, ALU
#endif

struct Rule {
    bool highest;
    std::array<size_t, 4> operands;
    Unit remainder;
};
constexpr Rule rule = {RULE};

inline std::optional<Unit> charged_unit(const std::vector<Warp> &warps)
{
    std::optional<Unit> charged;
    // Walking against the rule, the last to speak is the deciding warp's first operand.
    for (size_t i = 0; i < warps.size(); i++) {
        const Warp &warp = warps[rule.highest ? i : warps.size() - 1 - i];
        if (!warp.blocked)
            continue;
        charged = rule.remainder;
        for (auto operand = rule.operands.rbegin(); operand != rule.operands.rend(); ++operand)
            charged = warp.producer[*operand] ? warp.producer[*operand] : charged;
    }
    return charged;
}

inline void require_equal(uint64_t got, uint64_t wanted, const char *what)
{
    if (got == wanted)
        return;
    std::printf("%s: got %llu, wanted %llu\n", what, static_cast<unsigned long long>(got),
                static_cast<unsigned long long>(wanted));
    std::exit(1);
}

#endif
