#include "micro/plan.h"

#include "base/file.h"
#include "base/text.h"

static const char *const lengths[2] = {"short", "long"};

static bool reads(const struct plan *plan, const json_t *test, const struct counter *counter)
{
    if (counter->group == GROUP_BREAKDOWN)
        return plan->breakdown_class && (test_has_ladder(test) || json_object_get(test, "answers"));
    return counter->group == GROUP_CORE || json_object_get(test, "each");
}

static bool copy_harness(const char *folder, GError **err)
{
    g_autofree char *from = file_data_path("microtests");
    const char *const names[] = {"Makefile", "host.c"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *text = file_read_in(from, names[i]);
        if (!text)
            return FAIL(err, "%s/%s cannot be read", from, names[i]);
        if (!file_update_in(folder, names[i], text, err))
            return false;
    }
    return true;
}

static int address_of(const struct plan *plan, const struct counter *counter)
{
    for (size_t i = 0; i < G_N_ELEMENTS(plan->moved); i++)
        if (plan->moved[i] && g_str_equal(counter->name, cause_names[CAUSE_FPU + i]))
            return plan->moved[i];
    return counter->address;
}

static char *plan_line(const struct plan *plan, const json_t *test, const json_t *program,
                       int times, bool report)
{
    GString *line = g_string_new("");
    g_string_printf(line, "%s %" PRId64 " %d %d", json_get_text(program, "digest"),
                    times * json_get_int(program, "iterations"), plan->seconds, report);
    char separator = ' ';
    for (const struct counter *counter = counters; counter->name; counter++) {
        if (reads(plan, test, counter))
            g_string_append_printf(line, "%c%d:0x%X", separator,
                                   counter->perf_class ? counter->perf_class
                                                       : plan->breakdown_class,
                                   (unsigned)address_of(plan, counter));
        separator = ',';
    }
    return g_string_free(g_string_append_c(line, '\n'), false);
}

bool plan_write(const struct plan *plan, const char *folder, GError **err)
{
    if (!file_make_folder(folder, err) || !copy_harness(folder, err))
        return false;
    g_autoptr(GString) text = g_string_new("");
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t t = 0; t < json_array_size(plan->tests); t++) {
        const json_t *test = json_array_get(plan->tests, t);
        const json_t *programs = json_object_get(test, "programs");
        for (size_t p = 0; p < json_array_size(programs); p++) {
            const json_t *program = json_array_get(programs, p);
            const char *digest = json_get_text(program, "digest");
            g_autofree char *name = g_strconcat(digest, ".S", NULL);
            if (!file_update_in(folder, name, g_hash_table_lookup(plan->suite->sources, digest),
                                err))
                return false;
            for (int times = 1; times <= 2; times++) {
                bool report = json_object_get(test, "report") && times == 2 &&
                              p + 1 == json_array_size(programs);
                char *line = plan_line(plan, test, program, times, report);
                g_string_append(text, g_hash_table_contains(seen, line) ? "" : line);
                g_hash_table_add(seen, line);
            }
        }
    }
    return file_update_in(folder, "plan", text->str, err);
}

/* A count too large for JSON is no real count; it is kept at the largest that fits. */
static json_t *parse_counts(const char *list)
{
    g_autoptr(json_t) counts = json_array();
    do {
        uint64_t value;
        if (!text_number(&list, &value))
            return NULL;
        json_array_append_new(counts, json_integer((json_int_t)MIN(value, INT64_MAX)));
    } while (text_skip(&list, ","));
    return *list ? NULL : g_steal_pointer(&counts);
}

/* Files a result line under "digest iterations counters", or a failure under "digest". */
static bool read_line(json_t *results, const char *line)
{
    g_auto(GStrv) words = g_strsplit(line, " ", 4);
    if (g_strv_length(words) != 4)
        return false;
    const char *rest = words[3];
    if (text_skip(&rest, "failed ")) {
        json_object_set_new(results, words[1], json_text(rest));
        return false;
    }
    if (!text_skip(&rest, "ok "))
        return false;
    g_auto(GStrv) lists = text_words(rest);
    g_autoptr(json_t) values = json_array();
    for (char **list = lists; *list; list++)
        if (json_array_append_new(values, parse_counts(*list)) != 0)
            return false;
    g_autofree char *key = g_strdup_printf("%s %s %zu", words[1], words[2],
                                           json_array_size(json_array_get(values, 1)));
    return json_object_set(results, key, values) == 0;
}

static void fill_program(json_t *program, const json_t *results, size_t count)
{
    const char *digest = json_get_text(program, "digest");
    json_t *hashes = json_array();
    for (int length = 0; length < 2; length++) {
        g_autofree char *key =
            g_strdup_printf("%s %" PRId64 " %zu", digest,
                            (length + 1) * json_get_int(program, "iterations"), count);
        g_autoptr(json_t) values = json_copy(json_object_get(results, key));
        if (!values) {
            const char *reason = json_get_text(results, digest);
            json_object_set_new(program, "failed",
                                json_string(*reason ? reason : "it gave no result"));
            continue;
        }
        json_array_append(hashes, json_array_get(json_array_get(values, 0), 0));
        json_array_remove(values, 0);
        json_object_set(program, lengths[length], values);
    }
    json_object_set_new(program, "memory", hashes);
}

guint plan_read(const struct plan *plan, const char *log)
{
    g_autoptr(json_t) results = json_object();
    g_autoptr(GPtrArray) lines = text_lines(log);
    json_t *printed = json_array();
    guint found = 0;
    for (guint i = 0; i < lines->len; i++) {
        const char *line = lines->pdata[i];
        if (g_str_has_prefix(line, "MICRO "))
            found += read_line(results, line);
        else if (g_str_has_prefix(line, "PERF: ") && json_array_size(printed) < 200)
            json_array_append_new(printed, json_text(line));
    }
    for (size_t t = 0; t < json_array_size(plan->tests); t++) {
        json_t *test = json_array_get(plan->tests, t);
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (const struct counter *counter = counters; counter->name; counter++)
            if (reads(plan, test, counter))
                g_ptr_array_add(names, (void *)counter->name);
        g_autofree char *list = text_join(names, ",");
        json_object_set_new(test, "counters", json_string(list));
        if (json_object_get(test, "report"))
            json_object_set(test, "printed", printed);
        const json_t *programs = json_object_get(test, "programs");
        for (size_t p = 0; p < json_array_size(programs); p++)
            fill_program(json_array_get(programs, p), results, names->len);
    }
    json_decref(printed);
    return found;
}

bool test_is_measured(const json_t *test)
{
    const json_t *programs = json_object_get(test, "programs");
    for (size_t p = 0; p < json_array_size(programs); p++)
        for (int length = 0; length < 2; length++)
            if (!json_object_get(json_array_get(programs, p), lengths[length]))
                return false;
    return json_array_size(programs) > 0;
}
