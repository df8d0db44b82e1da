#include "grade/assess/queue.h"

#include "base/text.h"

#define BASELINE_BUILDS 4 /* the unpatched tree, with its empty cache, counts for three */

static const long guessed_seconds[PART_COUNT] = {20, 25};

struct entry *entry_new(struct assessment *assessment, const struct change *change)
{
    struct entry *entry = g_new(struct entry, 1);
    *entry = (struct entry){.work = g_strdup(change->digest),
                            .assessment = assessment_ref(assessment),
                            .summary = change_summarise(change)};
    return entry;
}

void entry_free(struct entry *entry)
{
    g_free(entry->work);
    assessment_unref(entry->assessment);
    change_summary_clear(&entry->summary);
    g_free(entry);
}

bool entry_waits(const struct entry *entry)
{
    return !entry->assessment->refusal && assessment_is_pending(entry->assessment);
}

void queue_init(struct queue *queue, struct baseline *baseline)
{
    *queue = (struct queue){.baseline = baseline,
                            .entries = g_ptr_array_new_with_free_func((GDestroyNotify)entry_free),
                            .by_key = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
                                                            (GDestroyNotify)g_ptr_array_unref)};
}

void queue_clear(struct queue *queue)
{
    g_hash_table_unref(queue->by_key);
    g_ptr_array_unref(queue->entries);
}

void queue_add(struct queue *queue, struct entry *entry)
{
    g_ptr_array_add(queue->entries, entry);
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++) {
        const char *key = entry->keys[testbench];
        if (!key)
            continue;
        if (!g_hash_table_contains(queue->by_key, key))
            g_hash_table_insert(queue->by_key, (void *)key, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(queue->by_key, key), entry);
    }
}

bool queue_plan(const struct queue *queue, struct entry *entry, struct tree *tree, bool again,
                GError **err)
{
    const struct baseline *baseline = queue->baseline;
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++) {
        enum part part = testbenches[testbench].part;
        struct part_assessment *own = &entry->assessment->parts[part];
        if (!own->pending || !baseline->unpatched[testbench])
            continue;
        bool for_logs = queue->flags_logs && change_summary_has_logs(&entry->summary, part);
        if (!for_logs && !testbench_earns_marks(baseline->assignment, testbench))
            continue;
        const char *control = baseline->reference[testbench];
        const struct action *action = store_action(
            queue->store, testbench, tree, control ? control : baseline->unpatched[testbench], err);
        if (!action)
            return false;
        entry->keys[testbench] = action->key;
        g_ptr_array_add(entry->assessment->measurements, g_strdup(action->key));
        if (again)
            store_forget(queue->store, action->key);
        own->is_reference =
            control && g_str_equal(own->normal_digest, baseline->normal_digest[part]);
        if (own->is_reference)
            text_add_once(entry->assessment->flags, "Part %c equals the reference", 'A' + part);
    }
    return true;
}

/* The different builds of a testbench that have no result yet. */
static long count_builds(const struct queue *queue, enum testbench_id testbench)
{
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < queue->entries->len; i++) {
        const char *key = ((struct entry *)queue->entries->pdata[i])->keys[testbench];
        if (key && !g_hash_table_contains(keys, key) && !store_has_result(queue->store, key))
            g_hash_table_add(keys, (void *)key);
    }
    return g_hash_table_size(keys);
}

/* From the reference's own time, or before it has one, from that of a small machine. */
static long estimate_seconds(const struct queue *queue, enum testbench_id testbench, long builds)
{
    const char *reference = queue->baseline->reference[testbench];
    if (reference) {
        g_autoptr(measurement_t) known = store_result(queue->store, reference);
        if (known)
            return builds * known->seconds;
    }
    return (builds + BASELINE_BUILDS) * guessed_seconds[testbenches[testbench].part];
}

char *queue_estimate(const struct queue *queue)
{
    long builds = 0;
    long seconds = 0;
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++) {
        long count = count_builds(queue, testbench);
        if (!count)
            continue;
        builds += count;
        seconds += estimate_seconds(queue, testbench, count);
    }
    if (!builds)
        return g_strdup("Nothing needs building.\n");
    long minutes = seconds / MAX(queue->size.jobs, 1) / 60 + 1;
    return g_strdup_printf("The work handed in needs at most %ld build%s. Grading will "
                           "take about %ld minute%s.\n",
                           builds, text_plural((double)builds), minutes,
                           text_plural((double)minutes));
}

static bool waits(const struct queue *queue, const struct entry *entry)
{
    return entry->assessment->parts[queue->part].pending && !entry->assessment->refusal;
}

/* With no key, all of them. */
static const GPtrArray *entries_with(const struct queue *queue, const char *key)
{
    return key ? g_hash_table_lookup(queue->by_key, key) : queue->entries;
}

static bool is_wanted(const char *key, void *queue)
{
    const GPtrArray *entries = entries_with(queue, key);
    for (guint i = 0; i < entries->len; i++)
        if (waits(queue, entries->pdata[i]))
            return true;
    return false;
}

static void examine(const struct queue *queue, struct entry *entry)
{
    struct measurement *found[TESTBENCH_COUNT] = {0};
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++)
        if (testbenches[testbench].part == queue->part && entry->keys[testbench])
            found[testbench] = store_result(queue->store, entry->keys[testbench]);
    assess_source(entry->assessment, queue->part, &entry->summary, &queue->baseline->expected,
                  found, queue->reference);
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++)
        g_clear_pointer(&found[testbench], measurement_free);
    const GPtrArray *gaps = queue->baseline->gaps[queue->part];
    for (guint i = 0; i < gaps->len; i++) {
        g_autofree char *text =
            g_strdup_printf("Part %c was not tested on %s, which the reference cannot show here",
                            'A' + queue->part, (char *)gaps->pdata[i]);
        text_add_once(entry->assessment->flags, "%s", text);
        text_add_once(entry->assessment->notes, "%s", text);
    }
}

/* With no key, for all who wait. */
static bool on_measured(const char *key, void *data, GError **err)
{
    const struct queue *queue = data;
    const GPtrArray *entries = entries_with(queue, key);
    for (guint i = 0; i < entries->len; i++) {
        struct entry *entry = entries->pdata[i];
        if (!waits(queue, entry))
            continue;
        examine(queue, entry);
        if (!queue->listener(entry, queue->data, err))
            return false;
    }
    return true;
}

/* Testbench by testbench, since the first one's result often makes the later ones pointless. */
static bool measure(struct queue *queue, GError **err)
{
    const struct measuring measuring = {.store = queue->store,
                                        .size = queue->size,
                                        .what = "a hand-in",
                                        .wanted = is_wanted,
                                        .done = on_measured,
                                        .data = queue};
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++) {
        if (testbenches[testbench].part != queue->part ||
            !queue->baseline->expected.unpatched[testbench])
            continue;
        for (guint i = 0; i < queue->entries->len; i++) {
            const char *key = ((struct entry *)queue->entries->pdata[i])->keys[testbench];
            if (key)
                g_ptr_array_add(keys, (void *)key);
        }
    }
    if (!on_measured(NULL, queue, err))
        return false;
    return measure_all(&measuring, keys, err);
}

static bool is_planned(const struct queue *queue, enum testbench_id testbench)
{
    for (guint i = 0; i < queue->entries->len; i++)
        if (((struct entry *)queue->entries->pdata[i])->keys[testbench])
            return true;
    return false;
}

bool queue_run(struct queue *queue, enum part part, bool warming, GError **err)
{
    queue->part = part;
    if (!warming && !is_wanted(NULL, queue))
        return true;
    enum testbench_id apps = testbench_of_apps(part);
    if (!testbench_earns_marks(queue->baseline->assignment, apps) && !is_planned(queue, apps))
        baseline_leave_out(queue->baseline, apps);
    enum refusal refusal = REFUSAL_NONE;
    if (!baseline_measure(queue->baseline, queue->store, queue->size, part, &refusal, err))
        return false;
    if (refusal && warming)
        return FAIL(err, "%s", refusal_reasons[refusal]);
    if (!refusal) {
        if (!measure(queue, err))
            return false;
        /* Whatever still waits after that has met a fault. */
        refusal = REFUSAL_MACHINE_FAULT;
    }
    for (guint i = 0; i < queue->entries->len; i++) {
        struct entry *entry = queue->entries->pdata[i];
        if (!waits(queue, entry))
            continue;
        assessment_refuse(entry->assessment, refusal, NULL);
        if (!queue->listener(entry, queue->data, err))
            return false;
    }
    return true;
}
