#include "vortex/log/profile.h"

#include "vortex/log/capped.h"
#include "vortex/log/cursor.h"

#define MAX_WARPS 4096
#define MAX_ADDRESS_DIGITS 16

/* The memory that a line takes, in units of a plain line's. */
#define HEAD_SIZE 4
#define CHARGED_SIZE 5

const char *const memory_level_names[MEMORY_LEVEL_COUNT] = {"unknown", "local", "hit", "miss"};
const char *const counting_names[COUNTING_COUNT] = {"first", "warps", "critical"};

const char *const charge_names[CHARGE_COUNT] = {
    "issue",    "fetch",    "icache",     "branch",  "alu",      "fpu",    "sfu",
    "tcu",      "fcsr",     "load",       "miss",    "conflict", "flush",  "full",
    "barrier",  "ended",    "unselected", "overlap", "stack",    "memory", "full_alu",
    "full_fpu", "full_lsu", "full_sfu",   "full_tcu"};

void totals_add(struct profile_totals *sum, const struct profile_totals *more)
{
    sum->cycles = capped_add(sum->cycles, more->cycles);
    sum->issued = capped_add(sum->issued, more->issued);
    for (enum counting counting = 0; counting < COUNTING_COUNT; counting++)
        for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
            sum->waits[counting][cause] =
                capped_add(sum->waits[counting][cause], more->waits[counting][cause]);
}

static void core_profile_free(void *data)
{
    struct core_profile *profile = data;
    for (guint i = 0; i < profile->executions->len; i++)
        g_free(g_array_index(profile->executions, struct execution, i).charges);
    g_free(profile->activity);
    g_array_unref(profile->calls);
    g_array_unref(profile->executions);
    g_array_unref(profile->waits);
    g_array_unref(profile->awaits);
    g_array_unref(profile->spans);
    g_free(profile);
}

GPtrArray *profiles_new(void)
{
    return g_ptr_array_new_with_free_func(core_profile_free);
}

/* Moves past ", NAME=" if that comes next. */
static bool accept_key(struct cursor *cursor, const char *name)
{
    struct cursor ahead = *cursor;
    cursor_expect_key(&ahead, name);
    if (ahead.failed)
        return false;
    *cursor = ahead;
    return true;
}

static uint64_t read_count(struct cursor *cursor, const char *name)
{
    uint64_t value = 0;
    cursor_expect_key(cursor, name);
    cursor_number(cursor, &value);
    return value;
}

static uint64_t read_hex(struct cursor *cursor)
{
    cursor_expect(cursor, "0x");
    size_t digits = strspn(cursor->at, "0123456789abcdef");
    if (digits == 0 || digits > MAX_ADDRESS_DIGITS)
        cursor->failed = true;
    uint64_t value = g_ascii_strtoull(cursor->at, NULL, 16);
    cursor->at += digits;
    return value;
}

static uint64_t read_address(struct cursor *cursor, const char *name)
{
    cursor_expect_key(cursor, name);
    return read_hex(cursor);
}

/* Reads ", NAME=WORD", and returns the index of the word. */
static unsigned read_word(struct cursor *cursor, const char *name, const char *const *words,
                          unsigned count)
{
    cursor_expect_key(cursor, name);
    size_t length = strcspn(cursor->at, ",");
    for (unsigned index = 0; index < count; index++)
        if (strlen(words[index]) == length && cursor_accept(cursor, words[index]))
            return index;
    cursor->failed = true;
    return 0;
}

static void read_head_of_version_1(struct cursor *cursor, struct core_profile *head)
{
    read_count(cursor, "active");
    read_count(cursor, "started");
    head->totals.issued = read_count(cursor, "issued");
    for (enum cause unit = 0; unit <= CAUSE_TCU; unit++) {
        g_autofree char *name = g_strconcat("full_", cause_names[unit], NULL);
        read_count(cursor, name);
    }
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        head->lost[cause] = read_count(cursor, cause_names[cause]);
    head->lost[LOSS_FETCH] = read_count(cursor, "fetch");
    head->lost[LOSS_CONTROL] = read_count(cursor, "control");
    head->lost[LOSS_IDLE] = read_count(cursor, "idle");
}

static void read_later_head(struct cursor *cursor, struct core_profile *head)
{
    static const char *const ideals[] = {"none", "fpu", "memory", "fetch"};
    head->totals.issued = read_count(cursor, "issued");
    unsigned index = read_word(cursor, "ideal", ideals, G_N_ELEMENTS(ideals));
    head->ideal = index ? ideals[index] : NULL;
}

/* Whether a head describes a possible core, and can follow those that came before. */
static bool head_fits(const GPtrArray *profiles, const struct core_profile *head)
{
    if (!head->width || head->warps < head->width || head->warps > MAX_WARPS)
        return false;
    if (!profiles->len)
        return head->launch == 1;
    const struct core_profile *last = profiles_at(profiles, profiles->len - 1);
    bool same_or_next_launch = head->launch == last->launch || head->launch == last->launch + 1;
    return same_or_next_launch && head->version == last->version && head->warps == last->warps;
}

static void add_earlier_launches(const GPtrArray *profiles, struct core_profile *head)
{
    uint64_t index = profiles_first_of(profiles, head->launch - 1) + head->core;
    if (index >= profiles->len)
        return;
    const struct core_profile *previous = profiles_at(profiles, (guint)index);
    if (previous->launch < head->launch) {
        head->earlier = previous->earlier;
        totals_add(&head->earlier, &previous->totals);
    }
}

static enum profile_status read_head(GPtrArray *profiles, struct cursor *cursor, long line)
{
    struct core_profile head = {.line = line};
    cursor_number(cursor, &head.version);
    if (cursor->failed || !head.version)
        return PROFILE_MALFORMED;
    if (head.version > PROFILE_VERSION)
        return PROFILE_TOO_NEW;
    head.launch = read_count(cursor, "launch");
    head.core = read_count(cursor, "core");
    head.width = read_count(cursor, "width");
    head.warps = read_count(cursor, "warps");
    head.totals.cycles = read_count(cursor, "cycles");
    if (head.version == 1)
        read_head_of_version_1(cursor, &head);
    else
        read_later_head(cursor, &head);
    if (!cursor_matched(cursor) || !head_fits(profiles, &head))
        return PROFILE_MALFORMED;
    add_earlier_launches(profiles, &head);
    head.calls = g_array_new(false, true, sizeof(struct call));
    g_array_set_size(head.calls, 1);
    head.executions = g_array_new(false, false, sizeof(struct execution));
    head.waits = g_array_new(false, false, sizeof(struct profiled_wait));
    head.awaits = g_array_new(false, false, sizeof(struct await));
    head.spans = g_array_new(false, false, sizeof(struct span));
    g_ptr_array_add(profiles, g_memdup2(&head, sizeof head));
    return PROFILE_READ;
}

/* Reads ", CHARGE=N" for any charge that has no figure yet. */
static void read_charge(struct cursor *cursor, struct execution_detail *charges)
{
    for (enum charge charge = CHARGE_FETCH; charge < CHARGE_COUNT; charge++) {
        if (!accept_key(cursor, charge_names[charge]))
            continue;
        if (charges->shares[charge])
            break;
        cursor_number(cursor, &charges->shares[charge]);
        return;
    }
    cursor->failed = true;
}

/* An instruction's issue slots follow from its count, and the other charges come in any order. */
static void read_charges(struct cursor *cursor, struct execution_detail *charges)
{
    static const char *const accesses[TRAFFIC_COUNT] = {"requests", "misses", "latency",
                                                        "conflicts"};
    charges->threads = read_count(cursor, "threads");
    charges->code = read_address(cursor, "code");
    if (g_str_has_prefix(cursor->at, ", requests="))
        for (enum traffic kind = 0; kind < TRAFFIC_COUNT; kind++)
            charges->accesses[kind] = read_count(cursor, accesses[kind]);
    while (!cursor->failed && *cursor->at)
        read_charge(cursor, charges);
}

static bool read_execution(struct core_profile *profile, struct cursor *cursor)
{
    bool has_charges = profile->version > 1;
    struct execution execution = {.call = profile->calls->len - 1};
    struct execution_detail charges = {0};
    execution.pc = read_hex(cursor);
    execution.count = read_count(cursor, "count");
    if (has_charges)
        read_charges(cursor, &charges);
    if (!cursor_matched(cursor))
        return false;
    if (has_charges) {
        charges.shares[CHARGE_ISSUE] = execution.count * (profile->warps / profile->width);
        execution.charges = g_memdup2(&charges, sizeof charges);
    }
    g_array_append_val(profile->executions, execution);
    return true;
}

/* The executions that follow are within this call. */
static bool read_call(struct core_profile *profile, struct cursor *cursor)
{
    uint64_t pc = read_hex(cursor);
    uint64_t parent = read_count(cursor, "parent");
    if (!cursor_matched(cursor) || parent >= profile->calls->len)
        return false;
    struct call call = {.pc = pc,
                        .parent = (guint)parent,
                        .depth = g_array_index(profile->calls, struct call, parent).depth + 1};
    if (call.depth > PROFILE_MAX_DEPTH)
        return false;
    g_array_append_val(profile->calls, call);
    return true;
}

static bool read_busy(struct core_profile *profile, struct cursor *cursor)
{
    struct activity activity = {0};
    cursor_number(cursor, &activity.fetching);
    for (enum cause unit = 0; unit <= CAUSE_TCU; unit++)
        activity.units[unit] = read_count(cursor, cause_names[unit]);
    if (!cursor_matched(cursor) || profile->activity)
        return false;
    profile->activity = g_memdup2(&activity, sizeof activity);
    return true;
}

static bool read_traffic(struct core_profile *profile, struct cursor *cursor)
{
    static const char *const tiers[TIER_COUNT] = {"icache", "dcache", "l2", "l3", "memory"};
    enum tier tier = 0;
    while (tier < TIER_COUNT && !cursor_accept(cursor, tiers[tier]))
        tier++;
    struct tier_traffic traffic;
    traffic.banks = read_count(cursor, "banks");
    traffic.reads = read_count(cursor, "reads");
    traffic.writes = read_count(cursor, "writes");
    traffic.misses = read_count(cursor, "misses");
    traffic.stalls = read_count(cursor, "stalls");
    traffic.busy = read_count(cursor, "busy");
    if (!cursor_matched(cursor) || tier == TIER_COUNT || !profile->activity)
        return false;
    profile->activity->tiers[tier] = traffic;
    return true;
}

static bool read_await(struct core_profile *profile, struct cursor *cursor)
{
    struct await await;
    await.pc = read_hex(cursor);
    await.warp = read_count(cursor, "warp");
    await.barrier = read_address(cursor, "barrier");
    await.cycles = read_count(cursor, "cycles");
    await.warps = read_count(cursor, "warps");
    await.shares = read_count(cursor, "shares");
    if (!cursor_matched(cursor))
        return false;
    g_array_append_val(profile->awaits, await);
    return true;
}

static bool read_span(struct core_profile *profile, struct cursor *cursor)
{
    struct span span;
    span.pc = read_hex(cursor);
    span.warp = read_count(cursor, "warp");
    span.from = read_count(cursor, "from");
    span.cycles = read_count(cursor, "cycles");
    span.charge = read_word(cursor, "cause", charge_names, CHARGE_COUNT);
    if (!cursor_matched(cursor) || span.warp >= profile->warps)
        return false;
    g_array_append_val(profile->spans, span);
    return true;
}

/* All cores go on counting, so the line is printed once for them. */
static bool read_flush(GPtrArray *profiles, struct cursor *cursor)
{
    uint64_t cycles = 0;
    cursor_number(cursor, &cycles);
    if (!cursor_matched(cursor))
        return false;
    uint64_t launch = profiles_launch_count(profiles);
    for (guint i = profiles_first_of(profiles, launch); i < profiles->len; i++) {
        struct core_profile *profile = profiles->pdata[i];
        profile->flush = capped_add(profile->flush, cycles);
        profile->totals.cycles = capped_add(profile->totals.cycles, cycles);
    }
    return true;
}

static void read_register(struct cursor *cursor, struct profiled_wait *wait)
{
    cursor_expect_key(cursor, "register");
    size_t length = MIN(strspn(cursor->at, G_CSET_a_2_z G_CSET_DIGITS), sizeof wait->reg - 1);
    if (!length)
        cursor->failed = true;
    memcpy(wait->reg, cursor->at, length);
    cursor->at += length;
}

static bool read_wait(struct core_profile *profile, struct cursor *cursor)
{
    struct profiled_wait wait = {0};
    wait.pc = read_hex(cursor);
    wait.producer = read_address(cursor, "producer");
    read_register(cursor, &wait);
    wait.cause = read_word(cursor, "cause", cause_names, CAUSE_COUNT);
    wait.level = read_word(cursor, "served", memory_level_names, MEMORY_LEVEL_COUNT);
    for (enum counting counting = 0; counting < COUNTING_COUNT; counting++)
        wait.cycles[counting] = read_count(cursor, counting_names[counting]);
    if (!cursor_matched(cursor))
        return false;
    g_array_append_val(profile->waits, wait);
    for (enum counting counting = 0; counting < COUNTING_COUNT; counting++) {
        uint64_t *sum = &profile->totals.waits[counting][wait.cause];
        *sum = capped_add(*sum, wait.cycles[counting]);
    }
    return true;
}

enum profile_status profiles_read_line(GPtrArray *profiles, const char *text, long line,
                                       size_t *size)
{
    struct cursor cursor = {.at = text};
    if (cursor_accept(&cursor, "version=")) {
        enum profile_status status = read_head(profiles, &cursor, line);
        *size += status == PROFILE_TOO_NEW ? 1 : HEAD_SIZE;
        return status;
    }
    *size += 1;
    if (!profiles->len)
        return PROFILE_MALFORMED;
    struct core_profile *last = profiles->pdata[profiles->len - 1];
    bool read = false;
    if (cursor_accept(&cursor, "executed: pc=")) {
        read = read_execution(last, &cursor);
        if (last->version > 1)
            *size += CHARGED_SIZE - 1;
    } else if (cursor_accept(&cursor, "wait: pc=")) {
        read = read_wait(last, &cursor);
    } else if (cursor_accept(&cursor, "await: pc=")) {
        read = read_await(last, &cursor);
    } else if (cursor_accept(&cursor, "span: pc=")) {
        read = read_span(last, &cursor);
    } else if (cursor_accept(&cursor, "call: pc=")) {
        read = read_call(last, &cursor);
    } else if (cursor_accept(&cursor, "busy: fetch=")) {
        read = read_busy(last, &cursor);
    } else if (cursor_accept(&cursor, "traffic: level=")) {
        read = read_traffic(last, &cursor);
    } else if (cursor_accept(&cursor, "flush: cycles=")) {
        read = read_flush(profiles, &cursor);
    }
    return read ? PROFILE_READ : PROFILE_MALFORMED;
}

/* The first core at or after both a line and a launch. The array is sorted by each of them. */
static guint first_from(const GPtrArray *profiles, long line, uint64_t launch)
{
    guint low = 0;
    guint high = profiles->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        const struct core_profile *profile = profiles->pdata[middle];
        if (profile->line < line || profile->launch < launch)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint64_t profiles_launches(const GPtrArray *profiles, long line)
{
    guint above = first_from(profiles, line, 0);
    return above ? profiles_at(profiles, above - 1)->launch : 0;
}

uint64_t profiles_launch_count(const GPtrArray *profiles)
{
    return profiles->len ? profiles_at(profiles, profiles->len - 1)->launch : 0;
}

guint profiles_first_of(const GPtrArray *profiles, uint64_t launch)
{
    return first_from(profiles, 0, launch);
}

struct profile_totals profiles_totals(const GPtrArray *profiles, uint64_t launch)
{
    struct profile_totals sum = {0};
    uint64_t cycles = 0;
    uint64_t slowest = 0;
    guint end = launch == ALL_LAUNCHES ? profiles->len : profiles_first_of(profiles, launch + 1);
    for (guint i = profiles_first_of(profiles, launch); i < end; i++) {
        const struct core_profile *profile = profiles->pdata[i];
        totals_add(&sum, &profile->totals);
        slowest = MAX(slowest, profile->totals.cycles);
        bool ends_launch = i + 1 == end || profiles_at(profiles, i + 1)->launch != profile->launch;
        if (ends_launch) {
            cycles = capped_add(cycles, slowest);
            slowest = 0;
        }
    }
    sum.cycles = cycles;
    return sum;
}
