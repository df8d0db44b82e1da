#include "vortex/log/identity.h"

#include "base/text.h"

/* Defines that leave a run the handout's. */
static const char *const neutral[] = {
    "-DPERF_ENABLE",
    "-DVX_CFG_NUM_WARPS=4",
    "-DVX_CFG_NUM_THREADS=4",
    "-DVX_CFG_ISSUE_WIDTH=1",
    "-DVX_CFG_NUM_CLUSTERS=1",
    PROFILE_DEFINE,
    NULL,
};

static void contradict(struct run *run, long line, const char *what, const char *known,
                       const char *origin, const char *claimed)
{
    g_autofree char *text =
        g_strdup_printf("the log gives %s %s, but %s says %s", what, known, origin, claimed);
    run_add_fault(run, FAULT_IDENTITY, line, text);
}

static void learn_name(struct run *run, char **slot, const char *name, size_t length,
                       const char *origin, long line)
{
    if (!length || (*slot && strlen(*slot) == length && !g_ascii_strncasecmp(*slot, name, length)))
        return;
    g_autofree char *copy = g_ascii_strdown(name, (gssize)MIN(length, 80));
    if (*slot)
        contradict(run, line, slot == &run->app ? "app" : "driver", *slot, origin, copy);
    else
        *slot = g_steal_pointer(&copy);
}

static void learn_cores(struct run *run, uint64_t cores, const char *origin, long line)
{
    if (run->cores && cores && cores != run->cores) {
        g_autofree char *known = g_strdup_printf("%" PRIu64, run->cores);
        g_autofree char *claimed = g_strdup_printf("%" PRIu64, cores);
        contradict(run, line, "a core count of", known, origin, claimed);
    }
    run->cores = run->cores ? run->cores : cores;
}

/* The number after the last name in text, or fallback. */
static uint64_t setting(struct run *run, const char *text, const char *name, uint64_t fallback,
                        long line)
{
    const char *found = NULL;
    for (const char *at = text; (at = strstr(at, name));)
        found = at += strlen(name);
    uint64_t value;
    if (!found)
        return fallback;
    if (text_number(&found, &value) && value && value <= RUN_MAX_CORES)
        return value;
    run_add_fault(run, FAULT_NUMBER, line, text);
    return fallback;
}

void identity_read_configs(struct run *run, const char *defines, long line)
{
    learn_cores(run,
                setting(run, defines, "-DVX_CFG_NUM_CORES=", 0, line) *
                    setting(run, defines, "-DVX_CFG_NUM_CLUSTERS=", 1, line),
                "its CONFIGS= line", line);
    run->clusters = setting(run, defines, "-DVX_CFG_NUM_CLUSTERS=", 1, line);
    /* Vortex's default is one slice for every 16 warps. */
    uint64_t warps = setting(run, defines, "-DVX_CFG_NUM_WARPS=", 4, line);
    run->warps = warps;
    run->threads = setting(run, defines, "-DVX_CFG_NUM_THREADS=", 4, line);
    run->issue_width = setting(run, defines, "-DVX_CFG_ISSUE_WIDTH=", MAX(warps / 16, 1), line);
    g_auto(GStrv) words = text_words(defines);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (char **word = words; *word; word++)
        if (!g_strv_contains(neutral, *word) && !g_str_has_prefix(*word, "-DVX_CFG_NUM_CORES="))
            g_ptr_array_add(others, *word);
    text_sort(others);
    for (guint i = 0; i < others->len; i++) {
        const char *define = others->pdata[i];
        (void)(text_skip(&define, "-DVX_CFG_") || text_skip(&define, "-D"));
        run_add_variant(run, define);
    }
}

/* Learns the last part of the path that ends at end. */
static void learn_folder(struct run *run, char **slot, const char *start, const char *end,
                         long line)
{
    while (end > start && strchr("\"/", end[-1]))
        end--;
    const char *name = end;
    while (name > start && !strchr("/\" ", name[-1]))
        name--;
    /* With --nohup the launcher runs a copy of the app, APP.trial.PID.NANOSECONDS. */
    const char *copy = g_strstr_len(name, end - name, ".trial.");
    learn_name(run, slot, name, (size_t)((copy ? copy : end) - name), "a Running: line", line);
}

/* The handout's apps all have a default size of 64, so giving it changes nothing. */
static void learn_arguments(struct run *run, const char *arguments)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(arguments));
    if (*trimmed &&
        !(app_is_of_handout(run->app) && g_regex_match_simple("^-n *64$", trimmed, G_REGEX_RAW, 0)))
        run_add_work(run, trimmed);
}

void identity_read_command(struct run *run, const char *command, long line)
{
    const char *folder = strstr(command, "make -C ");
    const char *target = folder ? g_strrstr(folder, " run-") : NULL;
    const char *quiet = folder ? strstr(folder, " > /dev/null") : NULL;
    if (target) {
        const char *driver = target + strlen(" run-");
        learn_name(run, &run->driver, driver, strcspn(driver, " "), "a Running: line", line);
        learn_folder(run, &run->app, folder, target, line);
        const char *path = folder + strlen("make -C ");
        path += strspn(path, "\"");
        text_replace(&run->folder,
                     g_strndup(path, MIN(strcspn(path, "\""), (size_t)MAX(target - path, 0))));
        run->redirected = strstr(driver, " > ") != NULL;
        const char *options = strstr(command, "OPTS=\"");
        if (options && text_skip(&options, "OPTS=\"")) {
            g_autofree char *arguments = g_strndup(options, strcspn(options, "\""));
            learn_arguments(run, arguments);
        }
        if (g_strstr_len(folder, target - folder, "/opencl/"))
            run_add_work(run, "OpenCL");
    } else if (quiet) {
        learn_folder(run, &run->driver, folder, quiet, line);
    }
}

void identity_read_start(struct run *run, const char *command, bool launched, long line)
{
    const char *text = strchr(strstr(command, " VORTEX_DRIVER="), '=') + 1;
    learn_name(run, &run->driver, text, strcspn(text, " "), "its VORTEX_DRIVER= line", line);
    const char *program = strstr(text, " ./");
    if (!program || !text_skip(&program, " ./"))
        return;
    /* The launcher names an app by its folder, which need not be the program's name. */
    if (!run->app)
        learn_name(run, &run->app, program, strcspn(program, " "), "", line);
    if (launched)
        return;
    learn_arguments(run, program + strcspn(program, " "));
    if (strstr(command, "OCL_"))
        run_add_work(run, "OpenCL");
}

void identity_read_device(struct run *run, const char *text, bool launched, long line)
{
    static const char *const sizes[][2] = {{"num_threads=", "NUM_THREADS"},
                                           {"num_warps=", "NUM_WARPS"}};
    learn_cores(run,
                setting(run, text, "num_cores=", 0, line) *
                    setting(run, text, "num_clusters=", 1, line),
                "the device", line);
    run->clusters = setting(run, text, "num_clusters=", run->clusters, line);
    for (size_t i = 0; i < G_N_ELEMENTS(sizes) && !launched; i++) {
        uint64_t size = setting(run, text, sizes[i][0], 4, line);
        g_autofree char *define = g_strdup_printf("%s=%" PRIu64, sizes[i][1], size);
        *(i ? &run->warps : &run->threads) = size;
        if (size != 4 && !strstr(run->variant, define))
            run_add_variant(run, define);
    }
}

/* Finds "<driver>_<app>_c<cores>" in a file's name. */
static void read_file_name(struct run *run, const char *path)
{
    static const char *const drivers[] = {"simx_", "rtlsim_", "opae_", "xrt_"};
    const char *slash = strrchr(path, '/');
    g_autofree char *name = g_ascii_strdown(slash ? slash + 1 : path, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(drivers); i++) {
        const char *driver = g_strrstr(name, drivers[i]);
        if (!driver)
            continue;
        const char *app = driver + strlen(drivers[i]);
        for (const char *end = app; (end = strstr(end, "_c")); end++) {
            const char *digits = end + 2;
            uint64_t cores;
            if (!text_number(&digits, &cores) || cores > RUN_MAX_CORES)
                continue;
            const char *origin = "the file's name";
            long line = run->first_line;
            learn_name(run, &run->driver, driver, strlen(drivers[i]) - 1, origin, line);
            learn_name(run, &run->app, app, (size_t)(end - app), origin, line);
            /* The launcher's --cores are those of one cluster. */
            learn_cores(run, run->cores && cores * run->clusters == run->cores ? 0 : cores, origin,
                        line);
            return;
        }
    }
}

void identity_complete(struct run *run)
{
    const struct report *report = run_report(run);
    bool whole = report && run->origin == ORIGIN_LOG && report->total.stalls_line;
    if (report && !run->cores && (whole || (report->cores->len > 1 && report->total.line)))
        run->cores = MAX(report->cores->len, 1);
    read_file_name(run, run->source ? run->source : run->path);
}
