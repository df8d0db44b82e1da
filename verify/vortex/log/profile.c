#include "vortex/log/profile.h"

#include "base/text.h"

#define MAX_WARPS 4096
#define HEAD_SIZE 4 /* in plain lines, by the memory that it takes */
#define CHARGED_SIZE 5

const char *const served_names[SERVED_COUNT] = {"unknown", "local", "hit", "miss"};
const char *const counting_names[COUNTING_COUNT] = {"first", "warps", "critical"};

const char *const charge_names[CHARGE_COUNT] = {
    "issue", "fetch", "icache", "branch",   "alu",   "fpu",  "sfu",     "tcu",
    "fcsr",  "load",  "miss",   "conflict", "flush", "full", "barrier", "ended"};

static uint64_t saturated(uint64_t a, uint64_t b)
{
    return a + MIN(b, UINT64_MAX - a);
}

void totals_add(struct profile_totals *sum, const struct profile_totals *more)
{
    sum->cycles = saturated(sum->cycles, more->cycles);
    sum->issued = saturated(sum->issued, more->issued);
    for (enum counting counting = 0; counting < COUNTING_COUNT; counting++)
        for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
            sum->waits[counting][cause] =
                saturated(sum->waits[counting][cause], more->waits[counting][cause]);
}

static void core_profile_free(void *data)
{
    struct core_profile *profile = data;
    for (guint i = 0; i < profile->executions->len; i++)
        g_free(g_array_index(profile->executions, struct execution, i).charged);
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

static bool skip_name(const char **text, const char *name)
{
    const char *rest = *text;
    bool found = text_skip(&rest, ", ") && text_skip(&rest, name) && text_skip(&rest, "=");
    *text = found ? rest : *text;
    return found;
}

static bool read_count(const char **text, const char *name, uint64_t *value)
{
    return skip_name(text, name) && text_number(text, value);
}

static bool read_address(const char **text, uint64_t *value)
{
    size_t digits = text_skip(text, "0x") ? strspn(*text, "0123456789abcdef") : 0;
    *value = g_ascii_strtoull(*text, NULL, 16);
    *text += digits;
    return digits > 0 && digits <= 16;
}

/* The index of the word, or count if it is none of them. */
static unsigned read_word(const char **text, const char *name, const char *const *words,
                          unsigned count)
{
    unsigned index = skip_name(text, name) ? 0 : count;
    while (index < count && !text_skip(text, words[index]))
        index++;
    return index;
}

static bool read_losses(const char **text, struct core_profile *head)
{
    static const char *const others[] = {"fetch", "control", "idle"};
    uint64_t unused;
    bool read = read_count(text, "active", &unused) && read_count(text, "started", &unused) &&
                read_count(text, "issued", &head->totals.issued);
    for (enum cause unit = 0; unit <= CAUSE_TCU; unit++) {
        g_autofree char *name = g_strconcat("full_", cause_names[unit], NULL);
        read = read && read_count(text, name, &unused);
    }
    for (int loss = 0; loss < LOSS_COUNT; loss++)
        read = read &&
               read_count(text, loss < CAUSE_COUNT ? cause_names[loss] : others[loss - CAUSE_COUNT],
                          &head->lost[loss]);
    return read;
}

static bool read_ideal(const char **text, struct core_profile *head)
{
    static const char *const ideals[] = {"none", "fpu", "memory", "fetch"};
    unsigned index = read_word(text, "ideal", ideals, G_N_ELEMENTS(ideals));
    head->ideal = index && index < G_N_ELEMENTS(ideals) ? ideals[index] : NULL;
    return index < G_N_ELEMENTS(ideals);
}

static bool read_head(GPtrArray *profiles, const char *text, uint64_t version, long line)
{
    struct core_profile head = {.line = line, .version = version};
    bool read =
        read_count(&text, "launch", &head.launch) && read_count(&text, "core", &head.core) &&
        read_count(&text, "width", &head.width) && read_count(&text, "warps", &head.warps) &&
        read_count(&text, "cycles", &head.totals.cycles) &&
        (version == 1
             ? read_losses(&text, &head)
             : read_count(&text, "issued", &head.totals.issued) && read_ideal(&text, &head));
    const struct core_profile *last = profiles->len ? profiles->pdata[profiles->len - 1] : NULL;
    if (!read || *text || !head.width || head.warps < head.width || head.warps > MAX_WARPS ||
        (last ? head.launch - last->launch > 1 || head.version != last->version ||
                    head.warps != last->warps
              : head.launch != 1))
        return false;
    uint64_t before = profiles_first_of(profiles, head.launch - 1) + head.core;
    const struct core_profile *earlier = before < profiles->len ? profiles->pdata[before] : NULL;
    if (earlier && earlier->launch < head.launch) {
        head.earlier = earlier->earlier;
        totals_add(&head.earlier, &earlier->totals);
    }
    head.executions = g_array_new(false, false, sizeof(struct execution));
    head.waits = g_array_new(false, false, sizeof(struct profiled_wait));
    head.awaits = g_array_new(false, false, sizeof(struct await));
    head.spans = g_array_new(false, false, sizeof(struct span));
    g_ptr_array_add(profiles, g_memdup2(&head, sizeof head));
    return true;
}

/* An instruction's issue slots follow from its count, and the other charges come in any order. */
static bool read_charges(const char **text, struct charged *charged)
{
    static const char *const accesses[TRAFFIC_COUNT] = {"requests", "misses", "latency",
                                                        "conflicts"};
    bool read = read_count(text, "threads", &charged->threads) && skip_name(text, "code") &&
                read_address(text, &charged->code);
    bool is_access = g_str_has_prefix(*text, ", requests=");
    for (enum traffic kind = 0; kind < TRAFFIC_COUNT && is_access; kind++)
        read = read && read_count(text, accesses[kind], &charged->accesses[kind]);
    while (read && **text) {
        enum charge charge = CHARGE_FETCH;
        while (charge < CHARGE_COUNT && !skip_name(text, charge_names[charge]))
            charge++;
        read = charge < CHARGE_COUNT && !charged->shares[charge] &&
               text_number(text, &charged->shares[charge]);
    }
    return read;
}

static bool read_execution(struct core_profile *profile, const char *text)
{
    struct execution execution = {0};
    struct charged charged = {0};
    if (!read_address(&text, &execution.pc) || !read_count(&text, "count", &execution.count) ||
        (profile->version > 1 && !read_charges(&text, &charged)) || *text)
        return false;
    charged.shares[CHARGE_ISSUE] = execution.count * (profile->warps / profile->width);
    execution.charged = profile->version > 1 ? g_memdup2(&charged, sizeof charged) : NULL;
    g_array_append_val(profile->executions, execution);
    return true;
}

static bool read_await(struct core_profile *profile, const char *text)
{
    struct await await;
    bool read = read_address(&text, &await.pc) && read_count(&text, "warp", &await.warp) &&
                skip_name(&text, "barrier") && read_address(&text, &await.barrier) &&
                read_count(&text, "cycles", &await.cycles) &&
                read_count(&text, "warps", &await.warps) &&
                read_count(&text, "shares", &await.shares) && !*text;
    g_array_append_vals(profile->awaits, &await, read);
    return read;
}

static bool read_span(struct core_profile *profile, const char *text)
{
    struct span span;
    bool read =
        read_address(&text, &span.pc) && read_count(&text, "warp", &span.warp) &&
        read_count(&text, "from", &span.from) && read_count(&text, "cycles", &span.cycles) &&
        (span.charge = read_word(&text, "cause", charge_names, CHARGE_COUNT)) < CHARGE_COUNT &&
        !*text && span.warp < profile->warps;
    g_array_append_vals(profile->spans, &span, read);
    return read;
}

/* All cores go on counting, so the line is printed once for them. */
static bool read_flush(GPtrArray *profiles, const char *text)
{
    uint64_t cycles;
    bool read = text_number(&text, &cycles) && !*text;
    uint64_t launch = profiles_launches(profiles, G_MAXLONG);
    for (guint i = profiles_first_of(profiles, launch); i < profiles->len && read; i++) {
        struct core_profile *profile = profiles->pdata[i];
        profile->flush = saturated(profile->flush, cycles);
        profile->totals.cycles = saturated(profile->totals.cycles, cycles);
    }
    return read;
}

static bool read_wait(struct core_profile *profile, const char *text)
{
    struct profiled_wait wait = {0};
    if (!read_address(&text, &wait.pc) || !skip_name(&text, "producer") ||
        !read_address(&text, &wait.producer) || !skip_name(&text, "register"))
        return false;
    size_t length = MIN(strspn(text, G_CSET_a_2_z G_CSET_DIGITS), sizeof wait.reg - 1);
    memcpy(wait.reg, text, length);
    text += length;
    wait.cause = read_word(&text, "cause", cause_names, CAUSE_COUNT);
    wait.served = read_word(&text, "served", served_names, SERVED_COUNT);
    bool read = length && wait.cause < CAUSE_COUNT && wait.served < SERVED_COUNT;
    for (enum counting counting = 0; counting < COUNTING_COUNT; counting++)
        read = read && read_count(&text, counting_names[counting], &wait.cycles[counting]);
    if (!read || *text)
        return false;
    g_array_append_val(profile->waits, wait);
    for (enum counting counting = 0; counting < COUNTING_COUNT; counting++) {
        uint64_t *sum = &profile->totals.waits[counting][wait.cause];
        *sum = saturated(*sum, wait.cycles[counting]);
    }
    return true;
}

enum profile_status profiles_read_line(GPtrArray *profiles, const char *text, long line,
                                       size_t *size)
{
    struct core_profile *last = profiles->len ? profiles->pdata[profiles->len - 1] : NULL;
    uint64_t version;
    bool read = false;
    ++*size;
    if (text_skip(&text, "version=") && text_number(&text, &version)) {
        if (version > PROFILE_VERSION)
            return PROFILE_TOO_NEW;
        read = version && read_head(profiles, text, version, line);
        *size += HEAD_SIZE - 1;
    } else if (last && text_skip(&text, "executed: pc=")) {
        read = read_execution(last, text);
        *size += last->version > 1 ? CHARGED_SIZE - 1 : 0;
    } else if (last && text_skip(&text, "wait: pc=")) {
        read = read_wait(last, text);
    } else if (last && text_skip(&text, "await: pc=")) {
        read = read_await(last, text);
    } else if (last && text_skip(&text, "span: pc=")) {
        read = read_span(last, text);
    } else if (last && text_skip(&text, "flush: cycles=")) {
        read = read_flush(profiles, text);
    }
    return read ? PROFILE_READ : PROFILE_MALFORMED;
}

/* Lines and launches both rise, so one search serves. */
static guint first_from(const GPtrArray *profiles, long line, uint64_t launch)
{
    guint low = 0;
    for (guint high = profiles->len; low < high;) {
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
    return above ? ((const struct core_profile *)profiles->pdata[above - 1])->launch : 0;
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
        if (i + 1 == end ||
            ((const struct core_profile *)profiles->pdata[i + 1])->launch != profile->launch) {
            cycles = saturated(cycles, slowest);
            slowest = 0;
        }
    }
    sum.cycles = cycles;
    return sum;
}
