#include "log/profile.h"

#include "base/text.h"

#define MAX_WARPS 4096

const char *const served_names[SERVED_COUNT] = {"unknown", "local", "hit", "miss"};
const char *const counting_names[COUNTING_COUNT] = {"first", "warps", "critical"};

const char *loss_name(int loss)
{
    static const char *const others[] = {"fetch", "control", "idle"};
    return loss < CAUSE_COUNT ? cause_names[loss] : others[loss - CAUSE_COUNT];
}

static void core_profile_free(void *data)
{
    struct core_profile *profile = data;
    g_array_unref(profile->executions);
    g_array_unref(profile->waits);
    g_free(profile);
}

GPtrArray *profiles_new(void)
{
    return g_ptr_array_new_with_free_func(core_profile_free);
}

static bool skip_name(const char **text, const char *name)
{
    return text_skip(text, ", ") && text_skip(text, name) && text_skip(text, "=");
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

static bool read_head(GPtrArray *profiles, const char *text, long line)
{
    struct core_profile head = {.line = line};
    bool read =
        read_count(&text, "launch", &head.launch) && read_count(&text, "core", &head.core) &&
        read_count(&text, "width", &head.width) && read_count(&text, "warps", &head.warps) &&
        read_count(&text, "cycles", &head.cycles) && read_count(&text, "active", &head.active) &&
        read_count(&text, "started", &head.started) && read_count(&text, "issued", &head.issued);
    for (enum cause unit = 0; unit <= CAUSE_TCU; unit++) {
        g_autofree char *name = g_strconcat("full_", cause_names[unit], NULL);
        read = read && read_count(&text, name, &head.full[unit]);
    }
    for (int loss = 0; loss < LOSS_COUNT; loss++)
        read = read && read_count(&text, loss_name(loss), &head.lost[loss]);
    uint64_t last = profiles_launches(profiles, line);
    if (!read || *text || !head.width || head.warps < head.width || head.warps > MAX_WARPS ||
        head.launch < MAX(last, 1) || head.launch > last + 1)
        return false;
    head.executions = g_array_new(false, false, sizeof(struct execution));
    head.waits = g_array_new(false, false, sizeof(struct profiled_wait));
    g_ptr_array_add(profiles, g_memdup2(&head, sizeof head));
    return true;
}

static bool read_execution(struct core_profile *profile, const char *text)
{
    struct execution execution;
    if (!read_address(&text, &execution.pc) || !read_count(&text, "count", &execution.count) ||
        *text)
        return false;
    g_array_append_val(profile->executions, execution);
    return true;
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
    if (read && !*text)
        g_array_append_val(profile->waits, wait);
    return read && !*text;
}

enum profile_reading profiles_read_line(GPtrArray *profiles, const char *text, long line)
{
    struct core_profile *last = profiles->len ? profiles->pdata[profiles->len - 1] : NULL;
    uint64_t version;
    bool read = false;
    if (text_skip(&text, "version=") && text_number(&text, &version)) {
        if (version > PROFILE_VERSION)
            return PROFILE_TOO_NEW;
        read = read_head(profiles, text, line);
    } else if (last && text_skip(&text, "executed: pc=")) {
        read = read_execution(last, text);
    } else if (last && text_skip(&text, "wait: pc=")) {
        read = read_wait(last, text);
    }
    return read ? PROFILE_READ : PROFILE_MALFORMED;
}

uint64_t profiles_launches(const GPtrArray *profiles, long line)
{
    for (guint i = profiles->len; i-- > 0;) {
        const struct core_profile *profile = profiles->pdata[i];
        if (profile->line < line)
            return profile->launch;
    }
    return 0;
}
