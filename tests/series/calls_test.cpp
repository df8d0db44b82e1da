// Holds the profile's calls against those of random programs, and tries its rules of blame.
#define VX_CFG_NUM_WARPS 2
#define VX_CFG_ISSUE_WIDTH 1
#include "profile_config.h"

#include <random>

using namespace vortex;
using Chain = std::vector<uint64_t>;

#define REQUIRE(condition)                                                          \
    if (!(condition)) {                                                             \
        (void)std::fprintf(stderr, "line %d: %s is false\n", __LINE__, #condition); \
        std::abort();                                                               \
    }

constexpr uint32_t NOP = 0x13, TMC = 0x0b;
constexpr uint32_t CALLS[] = {0x0ef, 0x2ef, 0x300e7, 0x2001,
                              0x9302}; // by ra, by t0, and compressed
constexpr uint32_t RETURNS[] = {0x8067, 0x28067, 0x8082};
constexpr uint32_t JUMPS[] = {0x06f, 0x36f, 0x30067, 0x8302}; // none has a link register
constexpr unsigned FUNCTIONS = 5, LENGTH = 6, DEEPEST = 7;

struct Walk {
    ScrbTable table;
    ScrbCalls calls{&table};
    ScrbTable::instr_t *last = table.at(0);
    uint32_t code[FUNCTIONS][LENGTH] = {};
    std::mt19937 random;

    explicit Walk(unsigned seed) : random(seed)
    {
        for (auto &function : code) {
            for (uint32_t &word : function)
                word = random() % 3   ? CALLS[random() % 5]
                       : random() % 2 ? NOP
                                      : JUMPS[random() % 4];
            function[LENGTH - 1] = RETURNS[random() % 3];
        }
    }

    void execute(uint64_t pc, uint32_t word, const Chain &wanted)
    {
        last = calls.follow(last, pc);
        last->flow = ScrbCalls::flow_of(word);
        Chain got;
        for (auto call = last->call; call->caller; call = call->caller->call)
            got.insert(got.begin(), call->caller->pc);
        REQUIRE(last->pc == pc && got == wanted);
    }

    // Any function may call any, so there is recursion. Returns false once the warp has ended.
    bool run(unsigned function, const Chain &chain, unsigned depth)
    {
        uint64_t pc = 0x1000 * uint64_t(function + 1);
        if (depth == DEEPEST) {
            execute(pc + 0x800, RETURNS[0], chain);
            return true;
        }
        if (random() % 200 == 0) {
            execute(pc + 0x900, TMC, chain);
            return false;
        }
        for (uint32_t word : code[function]) {
            execute(pc, word, chain);
            if (std::count(std::begin(CALLS), std::end(CALLS), word)) {
                Chain longer(chain.begin(), std::find(chain.begin(), chain.end(), pc));
                longer.push_back(pc);
                if (!run(random() % FUNCTIONS, longer, depth + 1))
                    return false;
            }
            pc += (word & 3) == 3 ? 4 : 2;
        }
        return true;
    }
};

static void stores_are_blamed_only_if_they_alone_fill_the_set()
{
    constexpr uint64_t SETS = 64;
    ScrbTable table;
    ScrbTable::instr_t *load = table.at(4), *store = table.at(8);
    load->code = 0x2003;
    store->code = 0x2023;
    for (uint64_t stores = 0; stores < 8; stores++) {
        ScrbEvictions evictions;
        REQUIRE(!evictions.note(load, 1) && !evictions.note(load, 2));
        for (uint64_t other = 0; other < 8; other++)
            evictions.note(other < stores ? store : load, 1 + SETS * (other + 1));
        // The second is a request that joins the first one's miss.
        for (int request = 0; request < 2; request++)
            REQUIRE(evictions.note(load, 1) == (stores >= 4 ? store : nullptr));
        REQUIRE(!evictions.note(load, 2));
    }
}

static void only_the_stack_counts_as_the_stack()
{
    constexpr uint64_t LOWEST = VX_MEM_STACK_BASE_ADDR - 8 * 8192;
    for (uint64_t address : {uint64_t(0x10000), LOWEST - 4, LOWEST, LOWEST + 8 * 8192UL - 4}) {
        ScrbLanes lanes;
        lanes.add(address, false);
        REQUIRE(lanes.in_stack == (address >= LOWEST));
    }
}

// Warp 0 fetches in every cycle, and warp 1 could but never does.
static void a_ready_warp_is_not_fetching()
{
    auto launch = std::make_unique<ScrbProfile::Launch>(false);
    ScrbProfile &profile = ScrbProfile::of(0);
    for (int cycle = 0; cycle < 100; cycle++) {
        profile.note_fetch(0, 4);
        profile.end_cycle(
            0, [](uint32_t) { return true; }, [](uint32_t) { return true; });
    }
    launch.reset();
    REQUIRE(profile.at(4)->shares[ScrbProfile::FETCH] == 100);
    REQUIRE(profile.at(0)->shares[ScrbProfile::UNSELECTED] == 99);
}

int main()
{
    for (unsigned seed = 0; seed < 40; seed++) {
        Walk walk(seed);
        for (int warp = 0; warp < 5; warp++)
            walk.run(0, {}, 0);
    }
    stores_are_blamed_only_if_they_alone_fill_the_set();
    only_the_stack_counts_as_the_stack();
    a_ready_warp_is_not_fetching();
    return 0;
}
