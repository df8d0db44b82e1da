#include "model.h"

#include "base/text.h"

#include <stdlib.h>

#define FLAW_ROW(id, name, context, mistake) {name, context, mistake},
const struct flaw_row flaw_rows[FLAW_COUNT] = {FLAWS(FLAW_ROW)};

struct toy_rule model_rule = {false, {0, 1, 2, 3}, UNIT_ALU};

#define SLOTS 4
#define REGISTERS 64
#define ODD_REGISTER 57 /* f25, which no stepped test uses */

enum kind { KIND_PLAIN, KIND_SYNC, KIND_BARRIER, KIND_SETS_FLAGS, KIND_READS_FLAGS };

struct instruction {
    enum kind kind;
    enum unit unit;
    int latency;
    int regs[SLOTS]; /* rd, rs1, rs2, rs3; 0 for none */
    bool is_rem;
    bool is_masking; /* these come in pairs */
};

struct toy_kernel {
    GArray *warps[MICRO_MAX_CORES][MICRO_MAX_WARPS];
};

/* The registers of a line, in its order. A store or a branch writes none. */
static void parse_registers(const char *line, struct instruction *instruction)
{
    bool stores = line[*line == 'f'] == 's' && strchr("bhwd", line[1 + (*line == 'f')]);
    int slot = stores || *line == 'b';
    for (const char *at = line; slot < SLOTS && (at = strpbrk(at, " ("));) {
        at++;
        bool numbered = (*at == 'x' || *at == 'f') && g_ascii_isdigit(at[1]);
        if (numbered)
            instruction->regs[slot] = (int)strtol(at + 1, NULL, 10) + (*at == 'f') * 32;
        /* A register by its name takes a place too, but is never waited for. */
        if (numbered || (*at == 's' && g_ascii_isdigit(at[1])))
            slot++;
    }
}

static struct instruction parse_instruction(const char *line)
{
    static const struct {
        const char *start;
        struct instruction instruction;
    } kinds[] = {
        {"div", {.kind = KIND_PLAIN, .unit = UNIT_ALU, .latency = 9}},
        {"lw", {.kind = KIND_PLAIN, .unit = UNIT_LSU, .latency = 18}},
        {"flw", {.kind = KIND_PLAIN, .unit = UNIT_LSU, .latency = 18}},
        {"csrr", {.kind = KIND_PLAIN, .unit = UNIT_SFU, .latency = 10}},
        {"fdiv", {.kind = KIND_SETS_FLAGS, .unit = UNIT_FPU, .latency = 20}},
        {"fadd", {.kind = KIND_READS_FLAGS, .unit = UNIT_FPU, .latency = 2}},
        {"frflags", {.kind = KIND_READS_FLAGS, .unit = UNIT_SFU, .latency = 2}},
        {"fcvt", {.kind = KIND_PLAIN, .unit = UNIT_FPU, .latency = 7}},
        {"f", {.kind = KIND_PLAIN, .unit = UNIT_FPU, .latency = 2}},
        {"", {.kind = KIND_PLAIN, .unit = UNIT_ALU, .latency = 2}},
    };
    if (strstr(line, "s6 # barrier"))
        return (struct instruction){.kind = KIND_BARRIER};
    if (strstr(line, "# wsync"))
        return (struct instruction){.kind = KIND_SYNC};
    size_t k = 0;
    while (!g_str_has_prefix(line, kinds[k].start))
        k++;
    struct instruction instruction = kinds[k].instruction;
    instruction.is_rem = g_str_has_prefix(line, "rem ");
    instruction.is_masking = strstr(line, "# tmc") != NULL;
    parse_registers(line, &instruction);
    return instruction;
}

struct toy_kernel *model_parse(const char *source)
{
    struct toy_kernel *kernel = g_new0(struct toy_kernel, 1);
    g_autoptr(GPtrArray) lines = text_lines(source);
    GArray *body = NULL;
    for (guint i = 0; i < lines->len; i++) {
        const char *line = g_strchug(lines->pdata[i]);
        uint64_t id;
        if (text_skip(&line, "loop_") && text_number(&line, &id)) {
            body = kernel->warps[id >> 8][id & 255] =
                g_array_new(false, false, sizeof(struct instruction));
        } else if (body && !g_str_has_suffix(line, ":")) {
            struct instruction instruction = parse_instruction(line);
            g_array_append_val(body, instruction);
            body = strstr(line, ", loop_") ? NULL : body;
        }
    }
    return kernel;
}

void model_free(struct toy_kernel *kernel)
{
    for (int i = 0; i < MICRO_MAX_CORES * MICRO_MAX_WARPS; i++)
        if (kernel->warps[i / MICRO_MAX_WARPS][i % MICRO_MAX_WARPS])
            g_array_unref(kernel->warps[i / MICRO_MAX_WARPS][i % MICRO_MAX_WARPS]);
    g_free(kernel);
}

struct warp {
    const GArray *body;
    guint next;
    int free_at[REGISTERS];
    enum unit writer[REGISTERS];
    int flags_at;
    int idle_at;
    bool masked;
};

struct core {
    struct warp warps[MICRO_MAX_WARPS];
    int warp_count;
    int now;
    uint64_t flaws;
    uint64_t *counts;
    bool aborted;
};

static const struct instruction *staged(const struct warp *warp)
{
    return warp->body && warp->next < warp->body->len
               ? &g_array_index(warp->body, struct instruction, warp->next)
               : NULL;
}

static bool has_busy(const struct core *core, const struct warp *warp)
{
    for (int slot = 0; slot < SLOTS; slot++)
        if (warp->free_at[staged(warp)->regs[slot]] > core->now)
            return true;
    return false;
}

static bool is_blocked(const struct core *core, const struct warp *warp)
{
    return staged(warp) && (has_busy(core, warp) ||
                            (staged(warp)->kind == KIND_READS_FLAGS && warp->flags_at > core->now));
}

static void count(struct core *core, enum unit unit)
{
    unit = core->flaws & FLAW(ALWAYS_FPU) ? UNIT_FPU : unit;
    core->counts[COUNTER_STALLS + (unit == UNIT_ALU ? model_rule.remainder : unit)] +=
        unit != model_rule.remainder;
}

static void charge_warp(struct core *core, const struct warp *warp)
{
    const struct instruction *instruction = staged(warp);
    const uint64_t flaws = core->flaws;
    const uint64_t ignoring[SLOTS] = {FLAW(RD_IGNORED), 0, FLAW(RS2_IGNORED), FLAW(RS3_IGNORED)};
    enum unit units[SLOTS];
    int busy = 0;
    if (warp->masked && (flaws & FLAW(FULL_MASK_ONLY)))
        return;
    for (int i = 0; i < SLOTS; i++) {
        int slot = model_rule.operands[flaws & FLAW(RD_LAST) ? (i + 1) % SLOTS : i];
        int reg = instruction->regs[slot];
        if (warp->free_at[reg] > core->now + ((flaws & FLAW(LATE_CYCLE)) != 0) &&
            !(flaws & ignoring[slot]))
            units[busy++] = flaws & FLAW(CONSUMER_UNIT)                         ? instruction->unit
                            : flaws & FLAW(ONE_REGISTER) && reg == ODD_REGISTER ? UNIT_SFU
                                                                                : warp->writer[reg];
    }
    enum unit unit = busy ? units[flaws & FLAW(LAST_OPERAND) ? busy - 1 : 0]
                     : flaws & FLAW(FCSR_TO_FPU) && !has_busy(core, warp) ? UNIT_FPU
                                                                          : model_rule.remainder;
    for (int i = 1; i < busy; i++) {
        unit = flaws & FLAW(LSU_WINS) && units[i] == UNIT_LSU ? UNIT_LSU : unit;
        if (flaws & FLAW(PER_OPERAND))
            count(core, units[i]);
    }
    count(core, unit);
}

static void charge_slice(struct core *core, int slice, int slices)
{
    const uint64_t flaws = core->flaws;
    const struct warp *seen[MICRO_MAX_WARPS];
    int blocked = 0;
    int noticed = 0;
    for (int w = 0; w * slices + slice < core->warp_count; w++) {
        const struct warp *warp = &core->warps[w * slices + slice];
        if (!is_blocked(core, warp))
            continue;
        blocked++;
        core->aborted = core->aborted || (flaws & FLAW(EMPTY_USES) && !has_busy(core, warp));
        if (!(w && flaws & FLAW(FIRST_WARP_ONLY)) && !(w == 2 && flaws & FLAW(THIRD_WARP)) &&
            !(w >= MICRO_WARPS && flaws & FLAW(FOUR_WARPS)))
            seen[noticed++] = warp;
    }
    core->counts[COUNTER_STALLS] += !blocked ? 0U : flaws & FLAW(TOTAL_DOUBLED) ? 2U : 1U;
    core->aborted = core->aborted || (blocked && flaws & FLAW(ABORTS_ON_STALL)) ||
                    (blocked > 1 && flaws & FLAW(ABORTS_ON_PAIR));
    for (int i = 0; i < noticed && !(slice && flaws & FLAW(ONE_SLICE)); i++)
        if (flaws & FLAW(PER_WARP) ||
            i == (!(flaws & FLAW(HIGHEST_WARP)) == model_rule.highest_warp ? noticed - 1 : 0))
            charge_warp(core, seen[i]);
}

/* Warps do not compete for issue, which keeps a stepped test's other waits as they were. */
static bool issue(struct core *core)
{
    int at_barrier = 0;
    bool running = false;
    for (int w = 0; w < core->warp_count; w++)
        at_barrier += staged(&core->warps[w]) && staged(&core->warps[w])->kind == KIND_BARRIER;
    for (int w = 0; w < core->warp_count; w++) {
        struct warp *warp = &core->warps[w];
        const struct instruction *instruction = staged(warp);
        running = running || instruction;
        if (!instruction || is_blocked(core, warp) ||
            (instruction->kind == KIND_SYNC && warp->idle_at > core->now) ||
            (instruction->kind == KIND_BARRIER && at_barrier < 2))
            continue;
        int done = core->now + instruction->latency;
        if (instruction->regs[0]) {
            warp->free_at[instruction->regs[0]] = done;
            bool mistaken = instruction->is_rem && (core->flaws & FLAW(REM_TO_SFU));
            warp->writer[instruction->regs[0]] = mistaken ? UNIT_SFU : instruction->unit;
        }
        warp->masked ^= instruction->is_masking;
        warp->flags_at = instruction->kind == KIND_SETS_FLAGS ? done : warp->flags_at;
        warp->idle_at = MAX(warp->idle_at, done);
        warp->next++;
        core->counts[COUNTER_INSTRS]++;
    }
    return running;
}

/* What the host reads of the counts of one iteration. */
static void read_out(uint64_t *counts, int core, int iterations, uint64_t flaws)
{
    counts[COUNTER_CYCLES] += (flaws & FLAW(SLOWER)) != 0;
    for (enum counter counter = 0; counter < MODEL_COUNTERS; counter++)
        counts[counter] *= (uint64_t)iterations;
    for (enum counter counter = COUNTER_FPU; counter <= COUNTER_SFU; counter++) {
        counts[counter] *= !(flaws & FLAW(DEAD)) && !(core && flaws & FLAW(ONE_CORE));
        counts[counter] += flaws & FLAW(UNINITIALISED) ? 0x7fff9000 : 0;
        counts[counter] &= flaws & FLAW(WIDTH_16) ? UINT16_MAX : UINT64_MAX;
    }
    counts[COUNTER_SFU] *= !(flaws & FLAW(SFU_DROPPED));
    uint64_t fpu = counts[COUNTER_FPU];
    counts[COUNTER_FPU] = flaws & FLAW(SWAPPED) ? counts[COUNTER_LSU] : fpu;
    counts[COUNTER_LSU] = flaws & FLAW(SWAPPED) ? fpu : counts[COUNTER_LSU];
}

bool model_run(const struct toy_kernel *kernel, const struct config *config, int iterations,
               uint64_t flaws, uint64_t counts[][MODEL_COUNTERS])
{
    for (int c = 0; c < config->cores; c++) {
        struct core core = {.flaws = flaws, .counts = memset(counts[c], 0, sizeof counts[c])};
        for (int w = 0; w < config->warps; w++)
            if ((core.warps[w].body = kernel->warps[c][w]))
                core.warp_count = w + 1;
        for (bool running = true; running; core.now++) {
            for (int slice = 0; slice < config->slices; slice++)
                charge_slice(&core, slice, config->slices);
            running = issue(&core);
        }
        if (core.aborted)
            return false;
        counts[c][COUNTER_CYCLES] = (uint64_t)core.now;
        read_out(counts[c], c, iterations, flaws);
    }
    return true;
}
