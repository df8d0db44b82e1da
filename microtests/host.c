/*
 * Runs the kernels of a plan on Vortex, each in a process of its own, since the models differ in
 * whether counters restart at a launch. Counters are read by address, not through the printer.
 *
 * A plan line:    KERNEL ITERATIONS SECONDS EXTRA CLASS:ADDRESS,...
 * A result line:  MICRO KERNEL ITERATIONS ok MEMORY_HASH COUNT,... (a list for each core)
 *            or:  MICRO KERNEL ITERATIONS failed|late REASON
 * With EXTRA 1, Vortex's own report comes before the result line. With EXTRA 2, a line
 * MICRO KERNEL ITERATIONS carry 0|1 may follow it: whether the stall counts have high halves.
 * With EXTRA 3, lines COUNTERS KERNEL CORE CLASS COUNT,... follow it, with every slot of a class.
 * With EXTRA 4, the kernel is launched several times, and the counters are read after each.
 * At the end come MICRO stopped, if runs were left out, and MICRO slowest MILLISECONDS.
 *
 * What the model itself prints is shown only for a run that fails, and only its beginning.
 */
#include "carry.h"
#include "poller.h"
#include "waits.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CODE_ADDRESS 0x80000000U
#define DATA_ADDRESS 0x10000000U
#define DATA_BYTES (1U << 20)
#define FILLED_WORDS 1024 /* filled before the run, and hashed after it */
#define MAX_CODE_BYTES (1U << 20)
#define MAX_JOBS 64
#define ATTEMPTS 3
#define LAUNCHES 3
#define FIRST_UNIT_COLUMN 3
#define KEPT_OUTPUT 4096
#define CORE_CLASS 1
#define TENSOR_CLASS 11
#define FIRST_SLOT 0xB03U
#define LAST_SLOT 0xB1FU

#define CALL(call) require((call) == VX_SUCCESS, #call)

struct entry {
    char kernel[64];
    char iterations[16];
    char seconds[16];
    char extra[2];
    char counters[512];
    int attempt;
    pid_t pid;
    int output; /* a file of KEPT_OUTPUT bytes that cannot grow */
    long started;
};

static long slowest;

/* An image is its first and last address, then its bytes. */
static union {
    uint64_t head[2];
    uint32_t words[4 + MAX_CODE_BYTES / 4];
} image;

static long milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void require(int holds, const char *what)
{
    if (holds)
        return;
    printf("microtest host: failed: %s\n", what);
    (void)fflush(stdout);
    _exit(1);
}

static vx_kernel_h load_kernel(vx_device_h device, const char *name)
{
    char path[80];
    require(snprintf(path, sizeof path, "%s.bin", name) > 0, name);
    FILE *file = fopen(path, "rb");
    require(file != NULL, path);
    size_t size = (fread(image.words + 4, 1, MAX_CODE_BYTES, file) + 63) / 64 * 64;
    require(fclose(file) == 0, path);
    image.head[0] = CODE_ADDRESS;
    image.head[1] = CODE_ADDRESS + size;
    vx_module_h module;
    vx_kernel_h kernel;
    CALL(vx_module_load_bytes(device, &image, 16 + size, &module));
    CALL(vx_module_get_kernel(module, "main", &kernel));
    return kernel;
}

static uint32_t capability(vx_device_h device, uint32_t id)
{
    uint64_t value;
    CALL(vx_device_query(device, id, &value));
    return (uint32_t)value;
}

static void read_core_class(vx_device_h device)
{
    uint64_t value;
    for (uint32_t address = FIRST_SLOT; address <= LAST_SLOT; address++)
        CALL(vx_device_mpm_query(device, CORE_CLASS, address, 0, &value));
}

/* Launches one block of all warps on each core. Returns a hash of the data that they leave. */
static uint32_t launch(vx_device_h device, const struct entry *entry)
{
    static uint32_t words[FILLED_WORDS];
    for (uint32_t i = 0; i < FILLED_WORDS; i++)
        words[i] = (i + 1) * 2654435761U;
    uint32_t iterations = (uint32_t)strtoul(entry->iterations, NULL, 10);
    vx_queue_info_t queue_info = {.struct_size = sizeof queue_info,
                                  .priority = VX_QUEUE_PRIORITY_NORMAL};
    vx_launch_info_t info = {
        .struct_size = sizeof info,
        .kernel = load_kernel(device, entry->kernel),
        .args_host = &iterations,
        .args_size = sizeof iterations,
        .ndim = 1,
        .grid_dim = {capability(device, VX_CAPS_NUM_CORES)},
        .block_dim = {capability(device, VX_CAPS_NUM_WARPS) *
                      capability(device, VX_CAPS_NUM_THREADS)},
    };
    vx_queue_h queue;
    vx_buffer_h data;
    CALL(vx_queue_create(device, &queue_info, &queue));
    poller_start_resting();
    CALL(vx_buffer_reserve(device, DATA_ADDRESS, DATA_BYTES, VX_MEM_READ_WRITE, &data));
    CALL(vx_enqueue_write(queue, data, 0, words, sizeof words, 0, NULL, NULL));
    for (int earlier = 1; entry->extra[0] == '4' && earlier < LAUNCHES; earlier++) {
        CALL(vx_enqueue_launch(queue, &info, 0, NULL, NULL));
        CALL(vx_queue_finish(queue, VX_TIMEOUT_INFINITE));
        read_core_class(device);
    }
    CALL(vx_enqueue_launch(queue, &info, 0, NULL, NULL));
    CALL(vx_enqueue_read(queue, words, data, 0, sizeof words, 0, NULL, NULL));
    CALL(vx_queue_finish(queue, VX_TIMEOUT_INFINITE));
    poller_stop_resting();
    uint32_t hash = 2166136261U;
    for (uint32_t i = 0; i < FILLED_WORDS; i++)
        hash = ((hash << 5 | hash >> 27) ^ words[i]) * 16777619U;
    return hash;
}

/* Reads the next CLASS:ADDRESS of a plan's list, and moves past it. */
static int next_counter(const char **list, uint32_t *class, uint32_t *address)
{
    char *end;
    if (!**list)
        return 0;
    *class = (uint32_t)strtoul(*list, &end, 0);
    require(*end == ':', "the plan's counters are CLASS:ADDRESS");
    *address = (uint32_t)strtoul(end + 1, &end, 0);
    *list = end + (*end == ',');
    return 1;
}

static void print_counters(FILE *out, vx_device_h device, uint32_t core, const char *list,
                           const char *profile)
{
    uint32_t class;
    uint32_t address;
    for (char separator = ' '; next_counter(&list, &class, &address); separator = ',') {
        uint64_t value;
        if (class == WAITS_CLASS)
            value =
                waits_count(profile, image.words + 4, MAX_CODE_BYTES / 4, CODE_ADDRESS, address);
        else
            CALL(vx_device_mpm_query(device, class, address, core, &value));
        (void)fprintf(out, "%c%" PRIu64, separator, value);
    }
}

static void print_carry(int results, vx_device_h device, const struct entry *entry)
{
    const char *list = entry->counters;
    uint32_t class;
    uint32_t address;
    for (int column = 0; next_counter(&list, &class, &address); column++) {
        enum carry carry =
            column < FIRST_UNIT_COLUMN ? CARRY_NOT_FOUND : carry_probe(device, class, address);
        if (carry != CARRY_NOT_FOUND)
            dprintf(results, "\nMICRO %s %s carry %d\n", entry->kernel, entry->iterations,
                    carry == CARRY_KEPT);
    }
}

/* The core, the caches, the memory and a tensor core. SimX aborts on a class that it lacks. */
static void print_classes(FILE *out, vx_device_h device, const struct entry *entry)
{
    static const uint32_t classes[] = {CORE_CLASS, 3, 4, 5, 6, 7, TENSOR_CLASS};
    uint64_t isa;
    CALL(vx_device_query(device, VX_CAPS_ISA_FLAGS, &isa));
    size_t count = sizeof classes / sizeof *classes - (isa & VX_ISA_EXT_TCU ? 0 : 1);
    for (uint32_t core = 0; core < capability(device, VX_CAPS_NUM_CORES); core++) {
        for (size_t i = 0; i < count; i++) {
            (void)fprintf(out, "COUNTERS %s %" PRIu32 " %" PRIu32, entry->kernel, core, classes[i]);
            for (uint32_t address = FIRST_SLOT; address <= LAST_SLOT; address++) {
                uint64_t value;
                CALL(vx_device_mpm_query(device, classes[i], address, core, &value));
                (void)fprintf(out, "%c%" PRIu64, address == FIRST_SLOT ? ' ' : ',', value);
            }
            (void)fputc('\n', out);
        }
    }
}

static void run_entry(const struct entry *entry)
{
    int results = dup(STDOUT_FILENO);
    require(dup2(entry->output, STDOUT_FILENO) >= 0 && dup2(entry->output, STDERR_FILENO) >= 0,
            "dup2");
    /* One write at the end keeps the lines of parallel runs whole. */
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    require(out != NULL, "open_memstream");
    /* Earlier attempts get a sixteenth and a quarter of the time. */
    unsigned shift = 2 * (unsigned)(ATTEMPTS - 1 - entry->attempt);
    alarm((unsigned)(strtoul(entry->seconds, NULL, 10) + (1U << shift) - 1) >> shift);
    vx_device_h device;
    CALL(vx_device_open(0, &device));
    /* The model prints its profile, which is kept here if the plan asks for it. */
    char *profile = NULL;
    size_t profile_size = 0;
    FILE *terminal = stdout;
    if (strstr(entry->counters, ",255:"))
        stdout = open_memstream(&profile, &profile_size);
    uint32_t hash = launch(device, entry);
    require(stdout == terminal || fclose(stdout) == 0, "the profile");
    stdout = terminal;
    (void)fputc('\n', out);
    if (entry->extra[0] == '1')
        CALL(vx_device_dump_perf(device, out));
    (void)fprintf(out, "\nMICRO %s %s ok %" PRIu32, entry->kernel, entry->iterations, hash);
    for (uint32_t core = 0; core < capability(device, VX_CAPS_NUM_CORES); core++)
        print_counters(out, device, core, entry->counters, profile);
    (void)fputc('\n', out);
    if (entry->extra[0] == '3')
        print_classes(out, device, entry);
    require(fclose(out) == 0 && write(results, text, size) == (ssize_t)size, "standard output");
    if (entry->extra[0] == '2')
        print_carry(results, device, entry);
    _exit(0);
}

static void start(struct entry *entry)
{
    if (entry->attempt)
        close(entry->output);
    entry->output = memfd_create("output", MFD_ALLOW_SEALING);
    require(ftruncate(entry->output, KEPT_OUTPUT) == 0 &&
                fcntl(entry->output, F_ADD_SEALS, F_SEAL_GROW) == 0,
            "memfd_create");
    entry->started = milliseconds();
    entry->pid = fork();
    require(entry->pid >= 0, "fork");
    if (!entry->pid)
        run_entry(entry);
}

/*
 * Waits until one run is over, and frees its place. Returns whether it never ended in time.
 * Vortex's runtime waits for ever when a short kernel ends before it has seen the device busy,
 * which happens now and then on a loaded machine. So a late run is tried again.
 */
static int reap(struct entry *places)
{
    int status;
    int late;
    struct entry *running;
    for (;; start(running)) {
        pid_t pid = wait(&status);
        require(pid > 0, "wait");
        for (running = places; running->pid != pid;)
            running++;
        late = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
        if (!late || ++running->attempt == ATTEMPTS)
            break;
    }
    running->pid = 0;
    if (milliseconds() - running->started > slowest)
        slowest = milliseconds() - running->started;
    char said[KEPT_OUTPUT + 1] = "";
    if (status && pread(running->output, said, KEPT_OUTPUT, 0) >= 0)
        printf("%s\nMICRO %s %s %s %s\n", said, running->kernel, running->iterations,
               late ? "late" : "failed",
               late                  ? "it did not end in time"
               : WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                                     : "a call to the runtime failed");
    close(running->output);
    require(fflush(stdout) == 0, "standard output");
    return late;
}

int main(int argc, char **argv)
{
    static struct entry running[MAX_JOBS];
    require(argc == 3 && getenv("VORTEX_DRIVER"), "usage: VORTEX_DRIVER=NAME host PLAN JOBS");
    /* A model that calls exit() would move the position of a file that its process shares. */
    FILE *file = fopen(argv[1], "r");
    char *text = NULL;
    size_t room = 0;
    require(file && getdelim(&text, &room, '\0', file) > 0 && fclose(file) == 0, argv[1]);
    FILE *plan = fmemopen(text, strlen(text), "r");
    require(plan != NULL, argv[1]);
    long jobs = strtol(argv[2], NULL, 10);
    jobs = jobs < 1 ? 1 : jobs > MAX_JOBS ? MAX_JOBS : jobs;
    /* Loading the model before the forks saves each run most of its time. It opens no device. */
    char library[80];
    if (snprintf(library, sizeof library, "libvortex-%s.so", getenv("VORTEX_DRIVER")) > 0)
        dlopen(library, RTLD_NOW);

    long active = 0;
    int late = 0;
    struct entry next = {0};
    /* A model that hangs on a few kernels will hang on the rest. */
    while (late < 2 && fscanf(plan, "%63s %15s %15s %1s %511s", next.kernel, next.iterations,
                              next.seconds, next.extra, next.counters) == 5) {
        for (; active >= jobs; active--)
            late += reap(running);
        struct entry *place = running;
        while (place->pid)
            place++;
        *place = next;
        start(place);
        active++;
    }
    for (; active; active--)
        reap(running);
    printf("%s\nMICRO slowest %ld\n", late < 2 ? "" : "\nMICRO stopped", slowest);
    int status = fclose(plan) != 0;
    free(text);
    return status;
}
