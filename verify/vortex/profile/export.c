/* A profile for other programs to read: CSV, and a trace for Perfetto. */
#include "base/json.h"
#include "base/text.h"
#include "vortex/profile/write.h"

#include <math.h>

static void add_instruction(struct document *document, const struct launch_profile *launch,
                            uint64_t pc)
{
    struct instruction instruction = profile_instruction(launch, pc);
    document_cell(document, "0x%" PRIx64, pc);
    document_cell(document, "%s", instruction.text);
    document_cell(document, "%s", instruction.place.function);
    document_cell(document, "%s", instruction.place.file);
    document_cell(document, "%ld", instruction.place.line);
}

static void add_core_waits(struct document *document, const struct launch_profile *launch,
                           const char *label, const struct core_profile *core)
{
    /* An execution begins with its address, which is its key. Each chain of calls has its own. */
    g_autoptr(GHashTable) executions =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (guint i = 0; i < core->executions->len; i++) {
        const struct execution *execution = &g_array_index(core->executions, struct execution, i);
        struct execution *sum = g_hash_table_lookup(executions, execution);
        if (sum)
            sum->count += execution->count;
        else
            g_hash_table_add(executions, g_memdup2(execution, sizeof *execution));
    }
    for (guint i = 0; i < core->waits->len; i++) {
        const struct profiled_wait *wait = &g_array_index(core->waits, struct profiled_wait, i);
        const struct execution *execution = g_hash_table_lookup(executions, &wait->pc);
        document_row(document);
        document_cell(document, "%s", label);
        document_cell(document, "%" PRIu64, core->launch);
        document_cell(document, "%" PRIu64, core->core);
        add_instruction(document, launch, wait->pc);
        add_instruction(document, launch, wait->producer);
        document_cell(document, "%s", wait->reg);
        document_cell(document, "%s", cause_names[wait->cause]);
        document_cell(document, "%s", memory_level_names[wait->level]);
        document_cell(document, "%" PRIu64, execution ? execution->count : 0);
        for (enum counting counting = 0; counting < COUNTING_COUNT; counting++)
            document_cell(document, "%" PRIu64, wait->cycles[counting]);
    }
}

static void add_costs(struct document *document, const struct launch_profile *launch,
                      const char *label, enum view view)
{
    g_autoptr(GArray) costs = costs_of(launch, view);
    for (guint i = 0; i < costs->len; i++) {
        const struct cost *cost = costs_at(costs, i);
        const uint64_t *accesses = summary_find(launch->summary, cost->pc)->charges->accesses;
        document_row(document);
        document_cell(document, "%s", label);
        document_cell(document, "%" PRIu64, launch->summary->launch);
        add_instruction(document, launch, cost->pc);
        document_number(document, cost->executed, 0);
        document_number(document, cost->threads, 0);
        document_number(document, cost->cycles, 3);
        for (enum charge charge = 0; charge < CHARGE_COUNT; charge++)
            document_number(document, cost->by[charge], 3);
        if (view != VIEW_INSTRUCTIONS) {
            document_cell(document, "%s", cost->caller.file);
            document_number(document, *cost->caller.file ? (double)cost->caller.line : NAN, 0);
            continue;
        }
        for (enum traffic kind = 0; kind < TRAFFIC_COUNT; kind++)
            document_number(document, accesses[TRAFFIC_REQUESTS] ? (double)accesses[kind] : NAN, 0);
    }
}

static void add_waits(struct document *document, const struct launch_profile *launch,
                      const char *label)
{
    struct index_range cores = summary_cores(launch->summary);
    for (guint i = cores.first; i < cores.end; i++)
        add_core_waits(document, launch, label, profiles_at(launch->summary->run->profiles, i));
}

static char *csv_columns(enum view view)
{
    if (view == VIEW_WAITS)
        return g_strdup(
            "run|launch|core|pc|instruction|function|file|line|producer_pc|producer|"
            "producer_function|producer_file|producer_line|register|cause|served|executed|"
            "first|warps|critical");
    g_autofree char *charges = charges_columns();
    return g_strconcat("run|launch|pc|instruction|function|file|line|executed|threads|cycles|",
                       charges,
                       view == VIEW_INSTRUCTIONS ? "|requests|misses|latency|conflicts"
                                                 : "|caller_file|caller_line",
                       NULL);
}

char *profile_csv(const GArray *launches, enum view view)
{
    g_autoptr(document_t) document = document_new(MARKUP_CSV, NULL);
    g_autofree char *columns = csv_columns(view);
    document_table(document, columns);
    for (guint i = 0; i < launches->len; i++) {
        const struct launch_profile *launch = &g_array_index(launches, struct launch_profile, i);
        g_autofree char *label = run_label(launch->summary->run);
        if (view == VIEW_WAITS)
            add_waits(document, launch, label);
        else
            add_costs(document, launch, label, view);
    }
    return document_finish(document);
}

/* Takes over the event. */
static void append_event(GString *out, json_t *event)
{
    g_autofree char *text = json_dumps(event, JSON_COMPACT);
    bool is_first = out->str[out->len - 1] == '[';
    g_string_append_printf(out, "%s\n%s", is_first ? "" : ",", text);
    json_decref(event);
}

/* Perfetto sets thread 0 aside, so the tracks count from 1. */
static void append_track_name(GString *out, const char *what, uint64_t core, uint64_t track,
                              const char *name, uint64_t number)
{
    append_event(out, json_pack("{ss ss sI sI s{so}}", "ph", "M", "name", what, "pid",
                                (json_int_t)core + 1, "tid", (json_int_t)track, "args", "name",
                                json_sprintf("%s %" PRIu64, name, number)));
}

/* A core is a process of the trace, a warp one of its threads, and a cycle a microsecond. */
static void append_core(GString *out, const struct launch_profile *launch,
                        const struct core_profile *core)
{
    uint64_t first_track = 1 + core->core * core->warps;
    append_track_name(out, "process_name", core->core, first_track, "core", core->core);
    for (uint64_t warp = 0; warp < core->warps; warp++)
        append_track_name(out, "thread_name", core->core, first_track + warp, "warp", warp);
    for (guint i = 0; i < core->spans->len; i++) {
        const struct span *span = &g_array_index(core->spans, struct span, i);
        g_autofree char *instruction = profile_describe(launch, span->pc);
        g_autofree char *where = profile_location(launch, span->pc);
        append_event(out,
                     json_pack("{ss ss sI sI sI sI s{so so}}", "ph", "X", "name",
                               charge_names[span->charge], "pid", (json_int_t)core->core + 1, "tid",
                               (json_int_t)first_track + (json_int_t)span->warp, "ts",
                               (json_int_t)span->from, "dur", (json_int_t)span->cycles, "args",
                               "instruction", json_text(instruction), "line", json_text(where)));
    }
}

char *profile_timeline(const struct launch_profile *launch)
{
    const GPtrArray *profiles = launch->summary->run->profiles;
    g_autoptr(GString) out = g_string_new("{\"traceEvents\":[");
    bool recorded = false;
    struct index_range cores = summary_cores(launch->summary);
    for (guint i = cores.first; i < cores.end; i++) {
        const struct core_profile *core = profiles->pdata[i];
        if (!core->spans->len)
            continue;
        append_core(out, launch, core);
        recorded = true;
    }
    if (!recorded)
        return NULL;
    g_string_append(out, "\n]}\n");
    return g_string_free(g_steal_pointer(&out), false);
}
