/* Estimates pi on the engine, which shows that it needs no optics.
 * Usage: pi DARTS THREADS [SLOW_RANK [fails]]. Runs twice, and prints a line for each: digest, mean, standard
 * error, batches, and the share that the slow rank threw. */
#include "parallel/engine/engine.h"
#include "parallel/mpi/launcher.h"
#include "support/digest.h"
#include "support/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { HITS, SLOW_DARTS, COUNTERS };

static uint64_t throw_darts(const void *is_slow, Range darts, Batch *batch, const atomic_bool *cut) {
    uint64_t dart = darts.first;
    for (; dart < darts.end && !*cut; dart++) {
        TestRandom random = {.seed = dart};
        const double x = random_between(&random, 0, 1), y = random_between(&random, 0, 1);
        batch->counts[HITS] += x * x + y * y < 1;
        if (!*(const bool *)is_slow) continue;
        batch->counts[SLOW_DARTS]++;
        if (dart % 64 == 0) usleep(1000);
    }
    return dart;
}

static uint64_t break_down(const void *context, Range darts, Batch *batch, const atomic_bool *cut) {
    (void)context;
    (void)cut;
    error_set(&batch->failure, TURBID_FAILED, "out of darts");
    return darts.first;
}

static bool estimate_pi(Communicator *comm, const Job *job, const EnginePlan *plan, TurbidError *error) {
    Accumulator accumulator;
    EngineReport report;
    const bool ok = accumulator_create(&accumulator, COUNTERS, error) &&
                    engine_run(comm, job, plan, &accumulator, &report, error);
    if (ok && comm_rank(comm) == 0) {
        Sums sums = accumulator.sums;
        const Estimate pi = sums_estimate(&sums, HITS, 4), slow = sums_estimate(&sums, SLOW_DARTS, 1);
        char digest[DIGEST_SIZE];
        sums.sum[SLOW_DARTS] = (CounterSum){0};
        sums_digest(&sums, digest);
        printf("%s %.17g %.9g %" PRIu64 " %g\n", digest, pi.mean, pi.error, sums.batches, slow.mean);
    }
    accumulator_free(&accumulator);
    return ok;
}

int main(int argc, char **argv) {
    TurbidError error = {0};
    Communicator *comm = argc >= 3 ? comm_join_job("pi", &error) : NULL;
    if (!comm) return TURBID_BAD_INPUT;
    const bool is_slow = argc > 3 && strtoul(argv[3], NULL, 10) == comm_rank(comm);
    const Job job = {
        .counters = COUNTERS, .context = &is_slow, .run = is_slow && argc > 4 ? break_down : throw_darts};
    const EnginePlan plan = {.items = {0, strtoull(argv[1], NULL, 10)},
                             .threads = (uint32_t)strtoul(argv[2], NULL, 10)};
    bool ok = true;
    for (int32_t run = 0; ok && run < 2; run++) ok = estimate_pi(comm, &job, &plan, &error);
    if (!ok) fprintf(stderr, "%s\n", error.message);
    comm_close(comm);
    return (int)error.status;
}
