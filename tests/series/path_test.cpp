// Runs one warp through a pipeline of our own, with random latencies, and holds the profile's
// charges against experiments on that pipeline.
#define VX_CFG_NUM_WARPS 1
#define VX_CFG_ISSUE_WIDTH 1
#include "profile_config.h"

#include <deque>
#include <random>

using vortex::ScrbProfile;

constexpr unsigned FETCH = 6, TURNAROUND = 3, BUFFER = 4, LENGTH = 4000;

struct Result {
    uint64_t cycles = 0;
    uint64_t fetch = 0;
    uint64_t exposed = 0;     // charged to the FPU alone
    uint64_t results[2] = {}; // charged to each instruction of the loop, for its result
};

// A loop of two instructions. Each reads the result of the one before it, which takes its latency.
static Result run(const unsigned latencies[2])
{
    auto launch = std::make_unique<ScrbProfile::Launch>(false);
    ScrbProfile &profile = ScrbProfile::of(0);
    std::deque<unsigned> buffer;
    unsigned fetched = 0, issued = 0;
    uint64_t decode_at = 0, fetch_at = 0, ready_at = 0;
    Result result;
    for (uint64_t &now = result.cycles; issued < LENGTH; now++) {
        if (!buffer.empty() && now < ready_at) {
            profile.note_wait(0, 4 + 4 * (issued % 2), 1 + int(issued + 1) % 2, ScrbProfile::FCSR);
        } else if (!buffer.empty()) {
            profile.note_issue(0, 4 + 4 * (issued % 2), ScrbProfile::FPU, 1 + int(issued) % 2);
            profile.note_dispatch(0, 4 + 4 * (issued % 2), true);
            ready_at = now + latencies[issued++ % 2];
            buffer.pop_front();
        }
        if (decode_at && now == decode_at) {
            profile.note_decode(0, 0x53, 1);
            buffer.push_back(fetched++);
            decode_at = 0;
            fetch_at = now + TURNAROUND;
        }
        if (!decode_at && now >= fetch_at && buffer.size() < BUFFER && fetched < LENGTH) {
            profile.note_fetch(0, 4 + 4 * (fetched % 2));
            decode_at = now + FETCH;
        }
        profile.end_cycle(
            0, [](uint32_t) { return true; }, [](uint32_t) { return false; });
    }
    launch.reset();
    for (unsigned i = 0; i < 2; i++) {
        result.fetch += profile.at(4 + 4 * i)->shares[ScrbProfile::FETCH];
        const uint64_t *shares = profile.at(4 + 4 * i)->shares;
        result.exposed += shares[ScrbProfile::FPU];
        result.results[i] = shares[ScrbProfile::FPU] + shares[ScrbProfile::OVERLAP];
    }
    return result;
}

static bool near(double got, double wanted, const Result &result)
{
    return std::abs(got - wanted) <= 0.02 * double(result.cycles);
}

int main()
{
    std::mt19937 random(3); // NOLINT(cert-msc32-c,cert-msc51-cpp): a test repeats
    unsigned bound[2] = {};
    for (int trial = 0; trial < 200; trial++) {
        const unsigned latencies[2] = {1 + unsigned(random() % 24), 1 + unsigned(random() % 12)};
        const unsigned slower[2] = {latencies[0] + 1, latencies[1]};
        if (latencies[0] + latencies[1] == 2 * (FETCH + TURNAROUND))
            continue;
        Result result = run(latencies);
        // Results are to blame exactly where a longer latency costs time, and then each for its
        // own.
        bool matters = run(slower).cycles > result.cycles + LENGTH / 4;
        bool right =
            near(double(result.fetch), matters ? 0 : double(result.cycles - LENGTH), result);
        for (unsigned i = 0; i < 2; i++)
            right = right && near(double(result.results[i]),
                                  matters ? (latencies[i] - 1) * LENGTH / 2.0 : 0, result);
        // The FPU is charged what it would save to make it ideal.
        const unsigned ideal[2] = {1, 1};
        right = right &&
                near(double(result.exposed), double(result.cycles - run(ideal).cycles), result);
        bound[matters]++;
        if (!right) {
            (void)std::fprintf(stderr, "latencies %u and %u are charged wrongly\n", latencies[0],
                               latencies[1]);
            return 1;
        }
    }
    return bound[0] < 50 || bound[1] < 50;
}
