/*
 * Has Vortex's runtime print reports of counts that we choose. The printer takes all its figures
 * from two functions, which this program replaces, so no model runs.
 *
 * The first line of the input: the addresses of cycles, instructions, stalls, FPU, LSU and SFU.
 * Each other line:             NAME CLASS HOW ISSUE_WIDTH HAS_FPU CORES, and those six for each
 * core. The output for each:         REPORT NAME, the report, and REPORT NAME ok, late or failed.
 */
#include <vortex2.h>

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNTERS 6
#define MAX_CORES 64
#define CORE_CLASS 1
#define EVERY_CORE 0xffffffffU
#define SECONDS 10

enum how { HOW_PLAIN, HOW_OTHER_STREAM, HOW_SECOND_TIME };

static uint64_t addresses[COUNTERS];
static uint64_t counts[MAX_CORES][COUNTERS];
static uint64_t cores;
static uint64_t issue_width;
static uint64_t has_fpu;

vx_result_t vx_device_query(vx_device_h device, uint32_t id, uint64_t *value)
{
    (void)device;
    *value = id == VX_CAPS_NUM_CORES     ? cores
             : id == VX_CAPS_ISSUE_WIDTH ? issue_width
             : id == VX_CAPS_ISA_FLAGS   ? ~(has_fpu ? 0 : (uint64_t)VX_ISA_STD_F)
             : id == VX_CAPS_NUM_WARPS || id == VX_CAPS_NUM_THREADS ? 4
                                                                    : id != VX_CAPS_VM_SUPPORT;
    return VX_SUCCESS;
}

/* Another counter reads as a share of the cycles that is its own, so that a mix-up shows. */
vx_result_t vx_device_mpm_query(vx_device_h device, uint32_t class, uint32_t address, uint32_t core,
                                uint64_t *value)
{
    (void)device;
    *value = 0;
    for (uint64_t c = 0; c < cores; c++) {
        uint64_t count = counts[c][0] / 32 * (address % 32) + c + 1;
        for (int i = 0; i < COUNTERS; i++)
            count =
                address == addresses[i] && (class == CORE_CLASS || i < 2) ? counts[c][i] : count;
        *value += core == c || core == EVERY_CORE ? count : 0;
    }
    return VX_SUCCESS;
}

static int dump(FILE *stream)
{
    /* The handle only has to be one that is not null. */
    return vx_device_dump_perf((vx_device_h)counts, stream) == VX_SUCCESS && fflush(stream) == 0;
}

/* What goes anywhere but to the stream that is asked for, or to an earlier report, is lost. */
static int print(enum how how)
{
    if (how == HOW_PLAIN)
        return dump(stdout);
    int kept = dup(STDOUT_FILENO);
    FILE *other = fdopen(kept, "w");
    if (!other || !freopen("/dev/null", "w", stdout))
        return 0;
    if (how == HOW_OTHER_STREAM)
        return dump(other);
    return dump(stdout) && dup2(kept, fileno(stdout)) >= 0 && dump(stdout);
}

static void report(const char *name, const char *class, enum how how)
{
    printf("\nREPORT %s\n", name);
    (void)fflush(stdout);
    pid_t pid = fork();
    if (!pid) {
        alarm(SECONDS);
        setenv("VORTEX_PROFILING", class, 1);
        _exit(!print(how));
    }
    int status = 1;
    waitpid(pid, &status, 0);
    printf("\nREPORT %s %s\n", name,
           !status                                              ? "ok"
           : WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM ? "late"
                                                                : "failed");
}

int main(void)
{
    char line[16384];
    char *at = fgets(line, sizeof line, stdin);
    for (int i = 0; at && i < COUNTERS; i++)
        addresses[i] = strtoull(at, &at, 0);
    while (fgets(line, sizeof line, stdin) && (at = strchr(line, ' '))) {
        *at++ = '\0';
        const char *class = strsep(&at, " ");
        if (!at)
            return 1;
        enum how how = (enum how)strtoul(at, &at, 0);
        issue_width = strtoull(at, &at, 0);
        has_fpu = strtoull(at, &at, 0);
        cores = strtoull(at, &at, 0) % (MAX_CORES + 1);
        for (uint64_t i = 0; i < cores * COUNTERS; i++)
            counts[i / COUNTERS][i % COUNTERS] = strtoull(at, &at, 0);
        report(line, class, how);
    }
    return 0;
}
