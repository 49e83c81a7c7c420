/* The maps that scenes get, and what they gain. The gains are in variance per photon, so no clock is read. */
#include "importance/grid.h"
#include "importance/map.h"
#include "support/random.h"
#include "support/simulate.h"
#include "support/suite.h"
#include "tally/roi.h"

#include <string.h>

#define COUNT(array) (int)(sizeof(array) / sizeof *(array))
#define GEL "units: mm\nmedia: {gel: {mua: 0.1, mus: 1, n: 1.4}}\nimportance: goal\n"
#define HALF_SPACE "geometry: {type: layers, layers: [{medium: gel, thickness: inf}]}\n"
#define BLOCK(more)                                                                                          \
    "geometry: {type: voxels, size: [20, 12, 8], spacing: 2, origin: [-21, -11, 0], fill: gel" more "}\n"
#define PENCIL "source: {type: pencil}\n"

static ImportanceMap *map_of(const Simulation *run) {
    TurbidError error;
    ImportanceMap *map = importance_map_compute(&run->scene, &error);
    ck_assert_ptr_nonnull(map);
    return map;
}

static double relative_error(Estimate estimate) { return estimate.error / estimate.mean; }

/* Far from a goal, diffuse light falls by e in 1 / sqrt(3 mua (musp + mua / 2)), whatever the cells. */
START_TEST(the_map_rises_towards_the_goal_as_fast_as_light_falls) {
    ImportanceMap *map = map_of(simulate(
        GEL HALF_SPACE PENCIL "photons: 1\ntallies: {t: {quantity: fluence, z: {from: 0, to: 40, bins: 1}}}\n"
                              "regions: {goal: {box: {z: [39, 40]}}}"));
    const size_t shallow = cell_at(map, (double[]){0, 0, 10}), deep = cell_at(map, (double[]){0, 0, 35});
    const double *edges = map->edges[MAP_Z];
    const double distance = (edges[deep] + edges[deep + 1] - edges[shallow] - edges[shallow + 1]) / 2;
    ck_assert(map->is_radial);
    assert_close(log((double)map->values[deep] / map->values[shallow]) / distance, sqrt(3 * 0.1 * 1.05),
                 0.01);
    importance_map_release(map);
}
END_TEST

/* The reference is from 3e7 plain photons, averaged about the beam. These few would catch no plain packet. */
START_TEST(a_far_detector_on_a_head_has_its_plain_signal) {
    const Simulation *run = simulate(
        "units: mm\nphotons: 15000\nimportance: far\nmedia: {skull: {mua: 0.019, mus: 7.8, g: 0.89, n: 1.37},"
        "csf: {mua: 0.004, mus: 0.3, g: 0.89, n: 1.37}, grey: {mua: 0.02, mus: 9, g: 0.89, n: 1.37},"
        "white: {mua: 0.08, mus: 40.9, g: 0.84, n: 1.37}}\nsource: {type: pencil, entry: direct}\n"
        "detectors: {far: {position: [30, 0, 0], radius: 1.5}}\n%s",
        _i ? "geometry: {type: voxels, size: [120, 100, 50], spacing: 1, origin: [-44.5, -49.5, 0], fill: "
             "white, shapes: ["
             "{type: slab, axis: z, from: 0, to: 11, medium: skull}, {type: slab, axis: z, from: 11, to: 13, "
             "medium: csf},"
             "{type: slab, axis: z, from: 13, to: 17, medium: grey}]}"
           : "geometry: {type: layers, layers: [{medium: skull, thickness: 11}, {medium: csf, thickness: 2},"
             "{medium: grey, thickness: 4}, {medium: white, thickness: 33}]}");
    assert_agrees_with(simulated_signal(run, "far", 0), ((Estimate){1.928e-6, 0.009e-6}));
    for (size_t i = 0; _i && i < scene_region_count(&run->scene); i++)
        if (!strcmp(scene_region_medium(&run->scene, i)->name, "grey"))
            assert_agrees_with(detected_mean(&run->layout, &run->sums, 0, MEAN_PATHS, 0, i),
                               ((Estimate){13.2, 0.2}));
}
END_TEST

/* A plain run of these photons would catch hardly a packet in any of them. */
static const char *const FAR_DETECTORS[] = {
    HALF_SPACE PENCIL "detectors: {goal: {position: [20, 0, -10], radius: 2, na: 0.3}}",
    HALF_SPACE "source: {type: pencil, position: [-50, 0, -50], direction: [1, 0, 1]}\n"
               "detectors: {goal: {position: [20, 0, 0], width: 2, height: 3}}",
    BLOCK("") "source: {type: disk, radius: 8}\ndetectors: {goal: {shape: ball, position: [0, 0, 16], "
              "radius: 1}}",
    BLOCK(", walls: {x: periodic}") "source: {type: pencil, position: [-18, 0, 0]}\n"
                                    "detectors: {goal: {position: [8, 0, 0], radius: 1}}",
    BLOCK(", shapes: [{type: slab, axis: z, from: 6, to: 10, label: 0}]") PENCIL
    "detectors: {goal: {position: [10, 0, 16], radius: 1}}",
    "geometry: {type: cylinder, radius: 10, medium: gel}\n"
    "source: {type: pencil, position: [-20, 0, 0], direction: [1, 0, 0]}\ndetectors: {goal: {position: [10, "
    "0, 0], radius: 1}}"};

START_TEST(few_photons_measure_a_far_detector) {
    const Estimate signal = simulated_signal(simulate(GEL "photons: 3e4\n%s", FAR_DETECTORS[_i]), "goal", 0);
    ck_assert_double_lt(signal.mean, 1e-4);
    ck_assert_double_lt(relative_error(signal), 0.1);
}
END_TEST

/* In each, the last bin has less than a millionth of the first one's light. */
static const char *const DIM_TALLIES[] = {
    HALF_SPACE PENCIL "tallies: {goal: {quantity: fluence, z: {from: 0, to: 40, bins: 8}}}",
    HALF_SPACE PENCIL "tallies: {goal: {quantity: reflectance, time: {from: 0, to: 0.8, bins: 8}}}",
    ("geometry: {type: infinite, medium: gel}\nsource: {type: isotropic}\n"
     "tallies: {goal: {quantity: absorption, radius: {from: 0, to: 32, bins: 8}}}")};

START_TEST(a_tally_has_even_errors) {
    const Simulation *run = simulate(GEL "photons: 1e4\n%s", DIM_TALLIES[_i]);
    ck_assert_double_lt(simulated_bin(run, "goal", 7).mean, 1e-6 * simulated_bin(run, "goal", 0).mean);
    for (uint64_t bin = 0; bin < 8; bin++)
        ck_assert_double_lt(relative_error(simulated_bin(run, "goal", bin)), 0.1);
}
END_TEST

/* In an infinite medium, light that is still there at time t has the weight exp(-mua c t / n). */
START_TEST(a_late_gate_is_exact) {
    const Simulation *run =
        simulate(GEL "photons: 1e4\ngeometry: {type: infinite, medium: gel}\n" PENCIL
                     "tallies: {t: {quantity: absorption, time: {from: 0, to: 1, bins: 1}}}\n"
                     "regions: {goal: {box: {time: [0.9, inf]}}}");
    assert_agrees(roi_estimate(&run->scene, &run->layout, &run->sums, 0, 0),
                  exp(-0.1 * 299.792458 * 0.9 / 1.4));
}
END_TEST

/* The signals span five decades, so a plain run's errors would differ by a factor of over 100. */
START_TEST(detectors_and_separate_sources_have_even_errors) {
    const Simulation *run = simulate(
        "units: mm\nmedia: {gel: {mua: 0.1, mus: 1, n: 1.4}}\nimportance: detectors\nphotons: 4e4\n" BLOCK(
            "") "separate_sources: true\nsources: {a: {type: pencil, position: [-14, 0, 0]}, b: {type: "
                "pencil}}\n"
                "detectors: {far: {position: [12, 0, 0], radius: 1}, near: {position: [4, 0, 0], radius: "
                "1}}");
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < 4; i++) {
        const double error = relative_error(simulated_signal(run, i % 2 ? "far" : "near", i / 2));
        least = fmin(least, error);
        most = fmax(most, error);
    }
    ck_assert_double_lt(simulated_signal(run, "far", 0).mean, 1e-5 * simulated_signal(run, "near", 1).mean);
    ck_assert_double_lt(most, 3 * least);
    ck_assert_double_lt(most, 0.1);
}
END_TEST

START_TEST(errors_match_the_spread_between_seeds) {
    enum { SEEDS = 50 };
#define FAR                                                                                                  \
    GEL HALF_SPACE PENCIL "photons: %d\nseed: %d\ndetectors: {goal: {position: [20, 0, 0], radius: 1}}"
    ImportanceMap *map = map_of(simulate(FAR, 1, 1));
    double means[SEEDS], squared_error = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        const Estimate signal = simulated_signal(simulate_with_map(map, FAR, 6000, seed + 1), "goal", 0);
        means[seed] = signal.mean;
        squared_error += signal.error * signal.error / SEEDS;
    }
    assert_close(sample_mean(means, SEEDS).error * sqrt(SEEDS), sqrt(squared_error),
                 4 / sqrt(2 * (SEEDS - 1)));
    importance_map_release(map);
}
END_TEST

/* The detector needs no packet that goes deep, but the tally and the balance do. */
START_TEST(results_that_are_not_goals_keep_true_errors) {
#define NEAR                                                                                                 \
    "units: mm\nmedia: {gel: {mua: 0.1, mus: 1, n: 1.4}}\n" HALF_SPACE PENCIL                                \
    "detectors: {goal: {position: [1, 0, 0], radius: 0.1}}\nphotons: 2e5\n%s%s"
    const char *tally = _i ? "tallies: {deep: {quantity: fluence, z: {from: 8, to: 10, bins: 1}}}" : "";
    const Simulation *aimed = simulate(NEAR, "importance: goal\n", tally),
                     *plain = simulate(NEAR, "seed: 2\n", tally);
    assert_agrees_within(simulated_total(aimed, "absorbed"), simulated_total(plain, "absorbed"), 0.02);
    if (_i) assert_agrees_with(simulated_bin(aimed, "deep", 0), simulated_bin(plain, "deep", 0));
}
END_TEST

START_TEST(a_source_far_from_the_origin_gets_cells) {
    ImportanceMap *map = map_of(
        simulate("units: mm\nphotons: 1\nmedia: {gel: {mua: 1e9, mus: 1e9}}\nimportance: goal\n" HALF_SPACE
                 "source: {type: isotropic, position: [0, 0, 9e8]}\ndetectors: {goal: {radius: 1}}"));
    ck_assert_uint_gt(importance_map_size(map), 0);
    importance_map_release(map);
}
END_TEST

static double any_size(TestRandom *random) { return pow(10, random_between(random, -4, 4)); }
static double any_coefficient(TestRandom *random) { return random_below(random, 4) ? any_size(random) : 0; }

static void assert_is_valid(const ImportanceMap *map) {
    ck_assert_uint_le(importance_map_size(map), MAX_MAP_VALUES);
    for (MapAxis axis = MAP_TIME; axis < MAP_AXES; axis++) {
        const double *edges = map->edges[axis], extent = edges[map->cells[axis]] - edges[0];
        for (uint32_t i = 0; map->cells[axis] > 1 && i < map->cells[axis]; i++)
            ck_assert_double_gt(edges[i + 1] - edges[i], extent / 4096);
    }
    size_t bad = 0;
    for (size_t i = 0; i < importance_map_size(map); i++)
        bad += !(map->values[i] > 0 && isfinite(map->values[i]));
    ck_assert_uint_eq(bad, 0);
}

START_TEST(any_layers_get_a_valid_map) {
    TestRandom random = {.seed = (uint64_t)_i};
    double coefficients[4], sizes[5];
    for (size_t i = 0; i < 4; i++) coefficients[i] = any_coefficient(&random);
    for (size_t i = 0; i < 5; i++) sizes[i] = any_size(&random);
    ImportanceMap *map = map_of(simulate(
        "units: mm\nphotons: 1\nstep_limit: 100\nmedia: {a: {mua: %g, mus: %g, n: 1}, b: {mua: %g, mus: %g, "
        "g: "
        "0.9, n: 2}}\n"
        "geometry: {type: layers, layers: [{medium: a, thickness: %g}, {medium: b, thickness: %g}]}\n" PENCIL
        "detectors: {d: {position: [%g, 0, 0], radius: %g}}\nimportance: %s\n"
        "tallies: {t: {quantity: fluence, time: {from: 0, to: %g, bins: 3}}}",
        coefficients[0], coefficients[1], coefficients[2], coefficients[3], sizes[0], sizes[1], sizes[2],
        sizes[3], _i % 4 ? "d" : "[d, t]", sizes[4]));
    assert_is_valid(map);
    importance_map_release(map);
}
END_TEST

SUITE(importance_map) {
    tcase_add_test(tests, the_map_rises_towards_the_goal_as_fast_as_light_falls);
    tcase_add_loop_test(tests, a_far_detector_on_a_head_has_its_plain_signal, 0, 2);
    tcase_add_loop_test(tests, few_photons_measure_a_far_detector, 0, COUNT(FAR_DETECTORS));
    tcase_add_loop_test(tests, a_tally_has_even_errors, 0, COUNT(DIM_TALLIES));
    tcase_add_test(tests, a_late_gate_is_exact);
    tcase_add_test(tests, detectors_and_separate_sources_have_even_errors);
    tcase_add_test(tests, errors_match_the_spread_between_seeds);
    tcase_add_loop_test(tests, results_that_are_not_goals_keep_true_errors, 0, 2);
    tcase_add_test(tests, a_source_far_from_the_origin_gets_cells);
    tcase_add_loop_test(tests, any_layers_get_a_valid_map, 0, 12);
}
