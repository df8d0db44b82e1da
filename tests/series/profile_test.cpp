// Feeds the profile random waits, and prints its lines. Its argument names a file for the waits
// that a count of its own expects.
#define VX_CFG_NUM_WARPS 4
#define VX_CFG_ISSUE_WIDTH 2
#include "profile_config.h"

#include <array>
#include <fstream>
#include <random>
#include <sstream>
#include <string>

using vortex::ScrbProfile;

static const char *const units[] = {"alu", "fpu", "lsu", "sfu"};
static const char *const places[] = {"unknown", "local", "hit", "miss"};

struct Warp {
    unsigned step = 0;
    unsigned waiting = 0; // cycles for which its next instruction still waits
    unsigned served = 0;  // of its last instruction
    uint64_t uuid = 0;
};

// Instruction i of a loop of eight runs on unit i % 4, writes x(i + 1), and reads the one before.
static uint64_t address(unsigned step)
{
    return 0x100 + 4 * (step % 8);
}

static void issue(ScrbProfile &profile, uint32_t wid, Warp &warp, std::mt19937 &random)
{
    int reg = int(warp.step % 8 + 1);
    profile.note_issue(wid, address(warp.step), ScrbProfile::Cause(warp.step % 4), reg);
    warp.served = warp.step % 4 == 2 ? 1 + random() % 3 : 0;
    if (warp.served)
        warp.uuid = profile.note_requests(wid, profile.at(address(warp.step)), reg, 0,
                                          warp.served != 1, warp.served == 1, 0);
    warp.step++;
    warp.waiting = random() % 6;
}

static void run_core(int launch, uint32_t core, std::mt19937 &random, std::ostream &out)
{
    std::map<std::string, std::array<uint64_t, 2>> expected;
    Warp warps[VX_CFG_NUM_WARPS];
    for (unsigned cycle = 0; cycle < 2 * 3000; cycle++) {
        ScrbProfile &profile = ScrbProfile::of(core);
        bool stalled = false;
        bool issued = false;
        for (uint32_t wid = cycle % 2; wid < VX_CFG_NUM_WARPS; wid += 2) {
            Warp &warp = warps[wid];
            if (!warp.waiting) {
                if (!issued && cycle < 2 * 2990)
                    issue(profile, wid, warp, random);
                issued = true;
                continue;
            }
            unsigned last = warp.step - 1;
            profile.note_wait(wid, address(warp.step), int(last % 8 + 1), ScrbProfile::FCSR);
            // A miss is known only at the end of its wait, and counts for the whole of it.
            if (--warp.waiting == 0 && warp.served == 3)
                ScrbProfile::note_miss(warp.uuid);
            std::ostringstream key;
            key << launch << "," << core << ",0x" << std::hex << address(warp.step) << ",0x"
                << address(last) << ",x" << last % 8 + 1 << "," << units[last % 4] << ","
                << places[warp.served];
            expected[key.str()][0] += !stalled;
            expected[key.str()][1]++;
            stalled = true;
        }
        profile.end_cycle(
            cycle % 2, [](uint32_t) { return true; }, [](uint32_t) { return false; });
    }
    for (const auto &[key, counts] : expected)
        out << key << "," << counts[0] << "," << counts[1] << "\n";
}

int main(int, char **argv)
{
    std::mt19937 random(7); // NOLINT(cert-msc32-c,cert-msc51-cpp): a test repeats
    std::ofstream expected(argv[1]);
    for (int launch = 1; launch <= 3; launch++) {
        ScrbProfile::Launch scope(false);
        for (uint32_t core = 0; core < 2; core++)
            run_core(launch, core, random, expected);
    }
    return 0;
}
