#include "vortex/log/identity.h"

#include "base/text.h"

#define MAX_NAME_LENGTH 80
#define WARPS_PER_ISSUE_SLICE 16 /* Vortex's default */

/* Defines that do not make a run differ from the handout's. */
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

/* Fills *slot, which is the run's app or driver, or reports that it holds another name. */
static void learn_name(struct run *run, char **slot, const char *name, size_t length,
                       const char *origin, long line)
{
    bool known = *slot && strlen(*slot) == length && !g_ascii_strncasecmp(*slot, name, length);
    if (!length || known)
        return;
    g_autofree char *copy = g_ascii_strdown(name, (gssize)MIN(length, MAX_NAME_LENGTH));
    if (*slot)
        contradict(run, line, slot == &run->app ? "app" : "driver", *slot, origin, copy);
    else
        *slot = g_steal_pointer(&copy);
}

static void learn_cores(struct run *run, uint64_t cores, const char *origin, long line)
{
    if (!run->cores) {
        run->cores = cores;
    } else if (cores && cores != run->cores) {
        g_autofree char *known = g_strdup_printf("%" PRIu64, run->cores);
        g_autofree char *claimed = g_strdup_printf("%" PRIu64, cores);
        contradict(run, line, "a core count of", known, origin, claimed);
    }
}

/* The number after the last name in text, or fallback. */
static uint64_t setting(struct run *run, const char *text, const char *name, uint64_t fallback,
                        long line)
{
    const char *found = g_strrstr(text, name);
    if (!found)
        return fallback;
    const char *digits = found + strlen(name);
    uint64_t value = 0;
    bool is_number = text_number(&digits, &value);
    if (is_number && value > 0 && value <= RUN_MAX_CORES)
        return value;
    run_add_fault(run, FAULT_NUMBER, line, text);
    return fallback;
}

/* Vortex 3.0 reads its settings only with VX_CFG_ before them. Earlier releases had these names. */
static bool lacks_prefix(const char *define)
{
    return text_matches(
        "^-D(NUM_(CLUSTERS|CORES|WARPS|THREADS|BARRIERS|OPCS|\\w+_(LANES|BLOCKS|BANKS))"
        "|SOCKET_SIZE|ISSUE_WIDTH|SIMD_WIDTH|IBUF_SIZE"
        "|([ID]CACHE|L[123]|LMEM|EXT|LSU|FPU|TCU|PLATFORM_MEMORY)_\\w+)(=|$)",
        define);
}

/* The last word of a name counts, and a switch is on whatever its value. */
static void learn_other_defines(struct run *run, const char *defines)
{
    g_auto(GStrv) words = text_words(defines);
    g_autoptr(GHashTable) by_name = text_table_new();
    for (char **word = words; *word; word++) {
        char *name = g_strndup(*word, strcspn(*word, "="));
        bool is_switch = text_matches("^-DVX_CFG_\\w+_(EN|DIS)ABLE$", name);
        g_hash_table_insert(by_name, name, g_strdup(is_switch ? name : *word));
    }
    g_autoptr(GPtrArray) names = text_table_keys(by_name);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; i < names->len; i++) {
        char *word = g_hash_table_lookup(by_name, names->pdata[i]);
        bool sets_cores = g_str_has_prefix(word, "-DVX_CFG_NUM_CORES=");
        if (!g_strv_contains(neutral, word) && !sets_cores && !lacks_prefix(word))
            g_ptr_array_add(others, word);
    }
    text_sort(others);
    for (guint i = 0; i < others->len; i++) {
        const char *define = others->pdata[i];
        if (!text_skip(&define, "-DVX_CFG_"))
            text_skip(&define, "-D");
        run_add_variant(run, define);
    }
}

void identity_read_configs(struct run *run, const char *defines, long line)
{
    uint64_t cores_per_cluster = setting(run, defines, "-DVX_CFG_NUM_CORES=", 0, line);
    run->clusters = setting(run, defines, "-DVX_CFG_NUM_CLUSTERS=", 1, line);
    learn_cores(run, cores_per_cluster * run->clusters, "its CONFIGS= line", line);
    run->warps = setting(run, defines, "-DVX_CFG_NUM_WARPS=", RUN_DEFAULT_SIZE, line);
    run->threads = setting(run, defines, "-DVX_CFG_NUM_THREADS=", RUN_DEFAULT_SIZE, line);
    uint64_t default_width = MAX(run->warps / WARPS_PER_ISSUE_SLICE, 1);
    run->issue_width = setting(run, defines, "-DVX_CFG_ISSUE_WIDTH=", default_width, line);
    learn_other_defines(run, defines);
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
    const char *suffix = g_strstr_len(name, end - name, ".trial.");
    if (suffix)
        end = suffix;
    learn_name(run, slot, name, (size_t)(end - name), "a Running: line", line);
}

/* The handout's apps all have a default size of 64, so giving it changes nothing. */
static void learn_arguments(struct run *run, const char *arguments)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(arguments));
    bool is_default_size =
        app_is_of_handout(run->app) && g_regex_match_simple("^-n *64$", trimmed, G_REGEX_RAW, 0);
    if (*trimmed && !is_default_size)
        run_add_work(run, trimmed);
}

/* Reads "make -C FOLDER run-DRIVER". make and target point at its first word and at " run-". */
static void read_app_command(struct run *run, const char *command, const char *make,
                             const char *target, long line)
{
    const char *driver = target + strlen(" run-");
    learn_name(run, &run->driver, driver, strcspn(driver, " "), "a Running: line", line);
    learn_folder(run, &run->app, make, target, line);

    const char *path = make + strlen("make -C ");
    path += strspn(path, "\"");
    size_t before_target = (size_t)MAX(target - path, 0);
    text_replace(&run->folder, g_strndup(path, MIN(strcspn(path, "\""), before_target)));
    run->redirected = strstr(driver, " > ") != NULL;

    const char *options = strstr(command, "OPTS=\"");
    if (options) {
        options += strlen("OPTS=\"");
        g_autofree char *arguments = g_strndup(options, strcspn(options, "\""));
        learn_arguments(run, arguments);
    }
    if (g_strstr_len(make, target - make, "/opencl/"))
        run_add_work(run, "OpenCL");
}

void identity_read_command(struct run *run, const char *command, long line)
{
    const char *make = strstr(command, "make -C ");
    if (!make)
        return;
    const char *target = g_strrstr(make, " run-");
    const char *redirection = strstr(make, " > /dev/null");
    if (target)
        read_app_command(run, command, make, target, line);
    else if (redirection)
        learn_folder(run, &run->driver, make, redirection, line);
}

void identity_read_start(struct run *run, const char *command, bool launched, long line)
{
    const char *text = strchr(strstr(command, " VORTEX_DRIVER="), '=') + 1;
    learn_name(run, &run->driver, text, strcspn(text, " "), "its VORTEX_DRIVER= line", line);
    const char *program = strstr(text, " ./");
    if (!program)
        return;
    program += strlen(" ./");
    /* The launcher names an app by its folder, which need not be the program's name. */
    if (!run->app)
        learn_name(run, &run->app, program, strcspn(program, " "), "", line);
    if (launched)
        return;
    learn_arguments(run, program + strcspn(program, " "));
    if (strstr(command, "OCL_"))
        run_add_work(run, "OpenCL");
}

static void learn_size(struct run *run, const char *name, uint64_t size)
{
    g_autofree char *define = g_strdup_printf("%s=%" PRIu64, name, size);
    if (size != RUN_DEFAULT_SIZE && !strstr(run->variant, define))
        run_add_variant(run, define);
}

void identity_read_device(struct run *run, const char *text, bool launched, long line)
{
    uint64_t cores_per_cluster = setting(run, text, "num_cores=", 0, line);
    uint64_t clusters = setting(run, text, "num_clusters=", 1, line);
    learn_cores(run, cores_per_cluster * clusters, "the device", line);
    run->clusters = setting(run, text, "num_clusters=", run->clusters, line);
    if (launched)
        return;
    run->threads = setting(run, text, "num_threads=", RUN_DEFAULT_SIZE, line);
    learn_size(run, "NUM_THREADS", run->threads);
    run->warps = setting(run, text, "num_warps=", RUN_DEFAULT_SIZE, line);
    learn_size(run, "NUM_WARPS", run->warps);
}

/* The first "_c<cores>" in text, or NULL. */
static const char *find_core_count(const char *text, uint64_t *cores)
{
    for (const char *at = strstr(text, "_c"); at; at = strstr(at + 1, "_c")) {
        const char *digits = at + strlen("_c");
        if (!text_number(&digits, cores))
            continue;
        if (*cores <= RUN_MAX_CORES)
            return at;
    }
    return NULL;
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
        uint64_t cores;
        const char *end = find_core_count(app, &cores);
        if (!end)
            continue;
        const char *origin = "the file's name";
        long line = run->first_line;
        learn_name(run, &run->driver, driver, strlen(drivers[i]) - 1, origin, line);
        learn_name(run, &run->app, app, (size_t)(end - app), origin, line);
        /* The launcher's --cores are those of one cluster. */
        bool counts_one_cluster = run->cores && cores * run->clusters == run->cores;
        if (!counts_one_cluster)
            learn_cores(run, cores, origin, line);
        return;
    }
}

void identity_complete(struct run *run)
{
    const struct report *report = run_report(run);
    if (report && !run->cores) {
        bool is_whole = run->origin == ORIGIN_LOG && report->total.stalls_line;
        bool lists_cores = report->cores->len > 1 && report->total.line;
        if (is_whole || lists_cores)
            run->cores = MAX(report->cores->len, 1);
    }
    read_file_name(run, run->source ? run->source : run->path);
}
