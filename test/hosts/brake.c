/* Linked into the command for the test of hosts, so that a job lasts without using the processor. Before each
 * batch a thread sleeps for as long as the test now asks, and afterwards it logs the batch. */
#include "base/clock.h"
#include "parallel/engine/engine.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char SPEED_PATH[] = "/run/hosts/speed", LOG_PATH[] = "/run/hosts/batches";
static const double LONGEST_NAP = 0.1;

static Job real_job;

/* Items a second for each thread; the file is a link whose target is the number, so that it changes at once.
 */
static double speed(void) {
    char text[NAME_MAX] = "";
    return readlink(SPEED_PATH, text, sizeof text - 1) > 0 ? strtod(text, NULL) : (double)INFINITY;
}

static void log_batch(uint64_t first, uint64_t end) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    const int log = open(LOG_PATH, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (log < 0) return;
    dprintf(log, "%s %.3f %" PRIu64 " %" PRIu64 "\n", host, clock_seconds(), first, end);
    close(log);
}

static uint64_t run_slowly(const void *context, Range items, Batch *batch, const atomic_bool *cut) {
    for (double left = (double)range_size(items); left >= 1 && !*cut;) {
        const double rate = speed();
        if (isinf(rate)) break;
        const double seconds = fmin(left / rate, LONGEST_NAP);
        const struct timespec nap = clock_time(seconds);
        nanosleep(&nap, NULL);
        left -= seconds * rate;
    }
    const uint64_t end = real_job.run(context, items, batch, cut);
    if (end > items.first) log_batch(items.first, end);
    return end;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): ld's
 * names */
__typeof__(engine_run) __real_engine_run, __wrap_engine_run;

bool __wrap_engine_run(Communicator *comm, const Job *job, const EnginePlan *plan, Accumulator *accumulator,
                       EngineReport *report, TurbidError *error) {
    Job slow = real_job = *job;
    slow.run = run_slowly;
    return __real_engine_run(comm, &slow, plan, accumulator, report, error);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
