#include "support/simulate.h"
#include "support/digest.h"

#include "backend/backend.h"
#include "load/input.h"
#include "support/serial.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Keeps every simulation within the leak checker's reach. */
static const Simulation *latest;

static void run_plan(Simulation *run, SimulationPlan plan) {
    TurbidError error;
    Job job;
    const Backend *backend = backend_choose(plan.backend ? plan.backend : "auto", &error);
    ck_assert_msg(backend && transport_job_create(&run->scene, backend, 0, &job, &error) &&
                      sums_create(&run->sums, job.counters, &error),
                  "%s", error.message);
    for (size_t i = 0; i < plan.range_count; i++)
        ck_assert_msg(run_serially(&job, plan.ranges[i], &run->sums, &error), "%s", error.message);
    transport_job_free(&job);
}

static void assert_balanced(const Simulation *run) {
    double sum = 0;
    for (uint64_t total = 0; total < TOTAL_KINDS; total++)
        sum += sums_estimate(&run->sums, total, WEIGHT_QUANTUM).mean;
    ck_assert_msg(fabs(sum - 1) < 1e-5, "the energy balance sums to %.9g", sum);
    if (!run->layout.emission) return;
    const double emitted = sums_estimate(&run->sums, run->layout.emission, WEIGHT_QUANTUM).mean;
    sum = 0;
    for (uint64_t total = TOTAL_ABSORBED; total < TOTAL_KINDS; total++)
        sum += sums_estimate(&run->sums, run->layout.emission + total, WEIGHT_QUANTUM).mean;
    ck_assert_msg(fabs(sum - emitted) <= 1e-5 * fabs(emitted), "%.9g is emitted, but %.9g ends", emitted,
                  sum);
}

__attribute__((format(printf, 3, 0))) static const Simulation *
simulate_text(SimulationPlan plan, ImportanceMap *map, const char *format, va_list arguments) {
    char *text;
    const int length = vasprintf(&text, format, arguments);
    Simulation *run = calloc(1, sizeof *run);
    if (length < 0 || !run) abort();
    run->earlier = latest;
    latest = run;

    TurbidError error;
    ck_assert_msg(scene_read_text("scene", text, (Settings){0}, &run->scene, &error), "%s", error.message);
    free(text);
    run->scene.importance.map = importance_map_share(map);
    run->layout = layout_of(&run->scene);
    const Range all = {0, run->scene.photons};
    run_plan(run, plan.range_count ? plan : (SimulationPlan){plan.backend, &all, 1});
    sums_digest(&run->sums, run->digest);
    assert_balanced(run);
    return run;
}

const Simulation *simulate_with(SimulationPlan plan, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const Simulation *run = simulate_text(plan, NULL, format, arguments);
    va_end(arguments);
    return run;
}

const Simulation *simulate_with_map(ImportanceMap *map, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const Simulation *run = simulate_text((SimulationPlan){0}, map, format, arguments);
    va_end(arguments);
    return run;
}

Estimate simulated_total(const Simulation *run, const char *name) {
    BalanceEntry entries[MAX_BALANCE_ENTRIES];
    const size_t count = balance_estimate(&run->scene, &run->sums, entries);
    for (size_t i = 0; i < count; i++)
        if (strcmp(entries[i].name, name) == 0) return entries[i].value;
    ck_abort_msg("the balance has no '%s'", name);
    return (Estimate){NAN, NAN};
}

Estimate simulated_tissue(const Simulation *run, size_t tissue) {
    return total_estimate(&run->scene, &run->layout, &run->sums, TOTAL_OF_REGIONS + tissue);
}

Estimate simulated_signal(const Simulation *run, const char *detector, size_t source) {
    for (size_t i = 0; i < run->scene.detector_count; i++) {
        Tally power;
        detector_tally(&run->scene, &run->scene.detectors[i], DETECTED_POWER, &power);
        if (strcmp(run->scene.detectors[i].name, detector) == 0)
            return bin_estimate(&power, run->layout.detectors[i], &run->sums, COMPONENT_MEAN, source);
    }
    ck_abort_msg("the scene has no detector '%s'", detector);
    return (Estimate){NAN, NAN};
}

static size_t tally_index(const Simulation *run, const char *name) {
    for (size_t i = 0; i < run->scene.tally_count; i++)
        if (strcmp(run->scene.tallies[i].name, name) == 0) return i;
    ck_abort_msg("the scene has no tally '%s'", name);
    return 0;
}

Estimate simulated_bin(const Simulation *run, const char *tally, uint64_t bin) {
    const size_t index = tally_index(run, tally);
    const TallyLayout *layout = &run->layout.tallies[index];
    if (bin >= layout->bins) ck_abort_msg("the tally '%s' has too few bins", tally);
    return bin_estimate(&run->scene.tallies[index], layout, &run->sums, COMPONENT_MEAN, bin);
}

Estimate simulated_outside(const Simulation *run, const char *tally) {
    return tally_outside(&run->layout.tallies[tally_index(run, tally)], &run->sums);
}

Estimate sample_mean(const double *samples, size_t count) {
    double mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++) mean += samples[i] / (double)count;
    for (size_t i = 0; i < count; i++) squares += (samples[i] - mean) * (samples[i] - mean);
    return (Estimate){mean, sqrt(squares / (double)(count * (count - 1)))};
}
