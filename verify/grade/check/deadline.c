#include "grade/check/deadline.h"

#include "vortex/job/command.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

#define GRACE_SECONDS 15
#define MB_PER_CPU 1536 /* in each of Gradescope's sizes */
#define ROOM 1.25       /* another right solution may take this much more than the reference */

static volatile sig_atomic_t passed;

/* The results are replaced whole after each build, so they are valid wherever this strikes. */
static void on_alarm(int number)
{
    if (passed)
        _exit(1);
    passed = true;
    process_interrupt(number);
    alarm(GRACE_SECONDS);
}

void deadline_start(int seconds)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_RESTART}, NULL);
    alarm((unsigned)seconds);
}

bool deadline_has_passed(void)
{
    return passed;
}

/* The machine that makes the image has more CPUs than the one that grades, so CPU time counts. */
bool deadline_check(struct allowance allowance, const struct baseline *baseline, GError **err)
{
    double seconds = 0;
    int peak_mb = 0;
    for (enum testbench_id testbench = 0; testbench < TESTBENCH_COUNT; testbench++) {
        const struct measurement *right = baseline->expected.reference[testbench];
        if (!right)
            continue;
        seconds += MAX(right->seconds, right->cpu_seconds / allowance.cpus);
        peak_mb = MAX(peak_mb, (int)(right->peak_mb * ROOM));
    }
    progress("With %g CPUs, a right solution takes about %.0f of the %d seconds, and up to %d MB.",
             allowance.cpus, seconds, allowance.seconds, peak_mb);
    if (peak_mb > allowance.cpus * MB_PER_CPU)
        return FAIL(err, "a build may need %d MB, and %g CPUs come with %.0f; ask for more CPUs",
                    peak_mb, allowance.cpus, allowance.cpus * MB_PER_CPU);
    if (seconds * ROOM > allowance.seconds)
        return FAIL(err,
                    "a right solution could not be sure to finish; ask for more CPUs or for %.0f "
                    "minutes, or grade Part A alone",
                    ceil(seconds * ROOM / 60) + 1);
    return true;
}
