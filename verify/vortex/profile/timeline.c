/* A core is a process of the trace and a warp one of its threads. A cycle counts as a microsecond.
 */
#include "base/text.h"
#include "vortex/profile/write.h"

static void append_event(GString *out, json_t *event)
{
    g_autofree char *text = json_dumps(event, JSON_COMPACT);
    g_string_append_printf(out, "%s\n%s", g_str_has_suffix(out->str + out->len - 1, "[") ? "" : ",",
                           text);
    json_decref(event);
}

/* Perfetto sets thread 0 aside, so the tracks count from 1. */
static void append_name(GString *out, const char *what, uint64_t core, uint64_t track,
                        const char *name, uint64_t number)
{
    append_event(out, json_pack("{ss ss sI sI s{so}}", "ph", "M", "name", what, "pid",
                                (json_int_t)core + 1, "tid", (json_int_t)track, "args", "name",
                                json_sprintf("%s %" PRIu64, name, number)));
}

static void append_core(GString *out, const struct subject *subject,
                        const struct core_profile *core)
{
    uint64_t first_track = 1 + core->core * core->warps;
    append_name(out, "process_name", core->core, first_track, "core", core->core);
    for (uint64_t warp = 0; warp < core->warps; warp++)
        append_name(out, "thread_name", core->core, first_track + warp, "warp", warp);
    for (guint i = 0; i < core->spans->len; i++) {
        const struct span *span = &g_array_index(core->spans, struct span, i);
        g_autofree char *instruction = subject_describe(subject, span->pc);
        g_autofree char *where = subject_where(subject, span->pc);
        append_event(out,
                     json_pack("{ss ss sI sI sI sI s{so so}}", "ph", "X", "name",
                               charge_names[span->charge], "pid", (json_int_t)core->core + 1, "tid",
                               (json_int_t)first_track + (json_int_t)span->warp, "ts",
                               (json_int_t)span->from, "dur", (json_int_t)span->cycles, "args",
                               "instruction", json_text(instruction), "line", json_text(where)));
    }
}

char *profile_timeline(const struct subject *subject)
{
    const GPtrArray *profiles = subject->summary->run->profiles;
    g_autoptr(GString) out = g_string_new("{\"traceEvents\":[");
    bool recorded = false;
    guint end = profiles_first_of(profiles, subject->summary->launch + 1);
    for (guint i = profiles_first_of(profiles, subject->summary->launch); i < end; i++) {
        const struct core_profile *core = profiles->pdata[i];
        if (core->spans->len)
            append_core(out, subject, core);
        recorded = recorded || core->spans->len;
    }
    return recorded ? g_string_free(g_string_append(g_steal_pointer(&out), "\n]}\n"), false) : NULL;
}
