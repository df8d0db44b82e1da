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

inline std::optional<Unit> charged_unit(const std::vector<Warp> &warps)
{
    std::optional<Unit> charged;
    // Walking backwards, the last to speak is the lowest warp's first operand.
    for (auto warp = warps.rbegin(); warp != warps.rend(); ++warp) {
        if (!warp->blocked)
            continue;
        charged = ALU;
        for (auto unit = warp->producer.rbegin(); unit != warp->producer.rend(); ++unit)
            charged = *unit ? *unit : charged;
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
