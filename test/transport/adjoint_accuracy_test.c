/* Adjoint sensitivities of a buried layer, against replay and finite differences. The bins of a map are
 * correlated, so each comparison takes its error from the spread between seeds. */
#include "support/meshes.h"
#include "support/simulate.h"
#include "support/suite.h"

#include <complex.h>
#include <stdio.h>

enum { SEEDS = 6, PHOTONS = 12000, NX = 24, NY = 16, NZ = 12, VOXELS = NX * NY * NZ, TOP = 2, BOTTOM = 5 };
/* What docs/sensitivity.md allows the approximation, beyond noise. */
static const double MUA_BIAS = 0.05, MUSP_BIAS = 0.1;

/* Takes the seed, the photons, and the layer's mua, mus and n. */
#define MEDIA                                                                                                \
    "units: mm\nseed: %d\nphotons: %d\nsource: {type: pencil, position: [8.5, 8.5, 0]}\n"                    \
    "media: {a: {mua: 0.03, mus: 2, g: 0.5, n: 1.4}, b: {mua: %g, mus: %g, g: 0.5, n: %g}}\n"
#define BOX                                                                                                  \
    "type: voxels, size: [24, 16, 12], spacing: 1, fill: a, "                                                \
    "shapes: [{type: slab, axis: z, from: 2, to: 5, medium: b}]"
#define LAYERS                                                                                               \
    "type: layers, layers: [{medium: a, thickness: 2}, {medium: b, thickness: 3}, {medium: a, thickness: "   \
    "7}]"
#define BALL                                                                                                 \
    "type: voxels, size: [24, 16, 12], spacing: 1, "                                                         \
    "shapes: [{type: sphere, center: [8.5, 8.5, 9], radius: 9, medium: b}]"
#define XYZ "x: {from: 0, to: 24, bins: 24}, y: {from: 0, to: 16, bins: 16}, z: {from: 0, to: 12, bins: 12}"
#define DISK "position: [16, 8, 0], radius: 2"
#define SLAB MEDIA "geometry: {" BOX "}\n"
#define ADJOINT(keys) "tallies: {map: {quantity: sensitivity, grid: voxels, method: adjoint, " keys "}}\n"

static bool is_in_layer(uint64_t cell) { return cell % NZ >= TOP && cell % NZ < BOTTOM; }

/* Each cell has `each` bins. */
static double layer_sum(const Simulation *run, const char *tally, uint64_t first, uint64_t each) {
    double sum = 0;
    for (uint64_t bin = 0; bin < VOXELS * each; bin++)
        if (is_in_layer(bin / each)) sum += simulated_bin(run, tally, first + bin).mean;
    return sum;
}

static void assert_alike(const double *found, const double *expected, double bias, double most_noise) {
    const Estimate ours = sample_mean(found, SEEDS), theirs = sample_mean(expected, SEEDS);
    const double noise = hypot(ours.error, theirs.error), size = fabs(theirs.mean);
    ck_assert_msg(noise <= most_noise * size && fabs(ours.mean - theirs.mean) <= bias * size + 4 * noise,
                  "%g +- %g is not %g +- %g", ours.mean, ours.error, theirs.mean, theirs.error);
}

static uint16_t layer_label(const double point[3]) { return point[2] > TOP && point[2] < BOTTOM ? 2 : 1; }

static const struct {
    const char *geometry, *bins, *detector; /* a mesh has no text for the first */
    double n;
} CASES[] = {
    {BOX, "grid: voxels", DISK, 1.4},
    {BOX, "grid: voxels", DISK ", na: 0.7", 1.6},
    {BOX ", fresnel: false", "grid: voxels", DISK ", direction: [0.5, 0, 1]", 1.4},
    {LAYERS, XYZ, "position: [16, 8, -1], width: 5, height: 4", 1.4},
    {BALL, "grid: voxels", "position: [14.9, 8.5, 2.6], radius: 2", 1.4},
    {BALL ", surfaces: faces", "grid: voxels", "position: [14.9, 8.5, 2.6], radius: 2", 1.4},
    {BALL ", surfaces: faces", "grid: voxels", "shape: ball, position: [14.9, 8.5, 2.6], radius: 2", 1.4},
    {NULL, "grid: elements", DISK, 1.4},
};

START_TEST(absorption_matches_replay) {
    char mesh[1024];
    if (!CASES[_i].geometry)
        snprintf(mesh, sizeof mesh, "%s, labels: {1: a, 2: b}",
                 mesh_keys(&(BoxMesh){{NX, NY, NZ}, .side = 1, .label_at = layer_label}, "box"));
    const uint64_t each = CASES[_i].geometry ? 1 : ELEMENTS_PER_CUBE;
    double adjoint[SEEDS], replay[SEEDS];
    for (int seed = 0; seed < SEEDS; seed++) {
        const Simulation *run = simulate(
            MEDIA "geometry: {%s}\ndetectors: {d: {%s}}\n"
                  "tallies: {map: {quantity: sensitivity, method: adjoint, %s}, again: {quantity: "
                  "sensitivity, %s}}",
            seed, 2 * PHOTONS, 0.03, 2.0, CASES[_i].n, CASES[_i].geometry ? CASES[_i].geometry : mesh,
            CASES[_i].detector, CASES[_i].bins, CASES[_i].bins);
        adjoint[seed] = layer_sum(run, "map", 0, each);
        replay[seed] = layer_sum(run, "again", 0, each);
    }
    assert_alike(adjoint, replay, MUA_BIAS, 0.04);
}
END_TEST

START_TEST(scattering_matches_a_finite_difference) {
    const double step = 0.4; /* of mus, and so half of it in musp; the next term is below 2% */
    double adjoint[SEEDS], difference[SEEDS];
    for (int seed = 0; seed < SEEDS; seed++) {
#define THROUGH SLAB "detectors: {d: {position: [12, 8, 12], radius: 4}}\n"
        adjoint[seed] = layer_sum(
            simulate(THROUGH ADJOINT("coefficient: musp"), seed, PHOTONS, 0.03, 2.0, 1.4), "map", 0, 1);
        const Simulation *less = simulate(THROUGH "importance: d", seed, 8 * PHOTONS, 0.03, 2 - step, 1.4),
                         *more = simulate(THROUGH "importance: d", seed, 8 * PHOTONS, 0.03, 2 + step, 1.4);
        difference[seed] =
            log(simulated_signal(less, "d", 0).mean / simulated_signal(more, "d", 0).mean) / step;
    }
    assert_alike(adjoint, difference, MUSP_BIAS, 0.06);
}
END_TEST

/* Without roulette mua changes no path, so a small step has little noise. */
static const double STEP = 0.001;
#define GATES "time: {from: 0.05, to: 0.35, bins: 3}"
#define WAVES "modulation: [600]"
#define TIMED SLAB "detectors: {d: {" DISK ", " GATES ", " WAVES "}}\n"

static double complex phasor_of(const Tally *tally, const TallyLayout *layout, const Sums *sums,
                                uint64_t bin) {
    return bin_estimate(tally, layout, sums, COMPONENT_MEAN, bin).mean *
           cexp(I * M_PI / 180 * bin_estimate(tally, layout, sums, COMPONENT_PHASE, bin).mean);
}

static double complex detected(const Simulation *run, DetectorPart part, uint64_t bin) {
    Tally tally;
    detector_tally(&run->scene, run->scene.detectors, part, &tally);
    const TallyLayout *layout = &run->layout.detectors[0][part];
    return part == DETECTED_TIME ? bin_estimate(&tally, layout, &run->sums, COMPONENT_MEAN, bin).mean
                                 : phasor_of(&tally, layout, &run->sums, bin);
}

START_TEST(gates_and_waves_match_finite_differences) {
    enum { GATE_COUNT = 3, AMPLITUDE = GATE_COUNT, LAG, FIGURES };
    double adjoint[FIGURES][SEEDS], difference[FIGURES][SEEDS];
    for (int seed = 0; seed < SEEDS; seed++) {
        const Simulation *gated = simulate(TIMED ADJOINT(GATES), seed, 2 * PHOTONS, 0.03, 2.0, 1.4),
                         *waved = simulate(TIMED ADJOINT(WAVES), seed, 2 * PHOTONS, 0.03, 2.0, 1.4),
                         *less = simulate(TIMED "roulette: {threshold: 0}", seed, 20 * PHOTONS, 0.03 - STEP,
                                          2.0, 1.4),
                         *more = simulate(TIMED "roulette: {threshold: 0}", seed, 20 * PHOTONS, 0.03 + STEP,
                                          2.0, 1.4);
        for (uint64_t gate = 0; gate < GATE_COUNT; gate++) {
            adjoint[gate][seed] = layer_sum(gated, "map", gate * VOXELS, 1);
            difference[gate][seed] =
                creal(clog(detected(less, DETECTED_TIME, gate) / detected(more, DETECTED_TIME, gate))) /
                (2 * STEP);
        }
        double complex sum = 0;
        for (uint64_t voxel = 0; voxel < VOXELS; voxel++)
            if (is_in_layer(voxel) && simulated_bin(waved, "map", voxel).mean > 0)
                sum += phasor_of(waved->scene.tallies, waved->layout.tallies, &waved->sums, voxel);
        const double complex slope =
            clog(detected(less, DETECTED_MODULATION, 0) / detected(more, DETECTED_MODULATION, 0)) /
            (2 * STEP);
        adjoint[AMPLITUDE][seed] = creal(sum);
        adjoint[LAG][seed] = cimag(sum);
        difference[AMPLITUDE][seed] = creal(slope);
        difference[LAG][seed] = cimag(slope);
    }
    for (size_t i = 0; i < FIGURES; i++) assert_alike(adjoint[i], difference[i], MUA_BIAS, 0.04);
}
END_TEST

static const char *const KINDS[] = {"", "coefficient: musp", "time: {from: 0.1, to: 0.2, bins: 1}", WAVES};

/* Over many bins, the variance between seeds is what the errors say. */
START_TEST(errors_match_the_spread_between_seeds) {
    const Simulation *runs[SEEDS];
    for (int seed = 0; seed < SEEDS; seed++)
        runs[seed] = simulate(TIMED ADJOINT("%s"), seed, PHOTONS, 0.03, 2.0, 1.4, KINDS[_i]);
    double spread = 0, claimed = 0;
    for (uint64_t voxel = 0; voxel < VOXELS; voxel++) {
        double values[SEEDS];
        for (int seed = 0; seed < SEEDS && is_in_layer(voxel); seed++) {
            const Estimate bin = simulated_bin(runs[seed], "map", voxel);
            values[seed] = bin.mean;
            claimed += bin.error * bin.error / SEEDS;
        }
        if (is_in_layer(voxel)) spread += pow(sample_mean(values, SEEDS).error, 2) * SEEDS;
    }
    /* The signal's noise is common to all bins, and has only SEEDS samples. */
    ck_assert_msg(spread > claimed / 2 && spread < claimed * 2, "the variance is %g, not %g", spread,
                  claimed);
}
END_TEST

LONG_SUITE(adjoint_accuracy) {
    tcase_add_loop_test(tests, absorption_matches_replay, 0, sizeof CASES / sizeof *CASES);
    tcase_add_test(tests, scattering_matches_a_finite_difference);
    tcase_add_test(tests, gates_and_waves_match_finite_differences);
    tcase_add_loop_test(tests, errors_match_the_spread_between_seeds, 0, sizeof KINDS / sizeof *KINDS);
}
