/* Splitting and roulette by weight windows, against plain runs. test/scenes/windows.yaml runs on every back
 * end. */
#include "support/random.h"
#include "support/simulate.h"
#include "support/suite.h"
#include "tally/roi.h"

#include <stdlib.h>
#include <string.h>

#define COUNT(array) (int)(sizeof(array) / sizeof *(array))

/* Its cells, of 1 mm and 0.02 ns, have random importances from `least` to `most`. */
static ImportanceMap *wrong_map(double least, double most) {
    ImportanceMap *map = calloc(1, sizeof *map);
    *map = (ImportanceMap){.owners = 1, .cells = {1, 3, 8, 4, 5}, .most_lead = 0.5, .most_round_steps = 4};
    for (uint32_t i = 0; i <= 8; i++) {
        map->edges[MAP_TIME][i] = 0.02 * i;
        map->edges[MAP_X][i] = map->edges[MAP_Y][i] = i - 2.0;
        map->edges[MAP_Z][i] = i;
    }
    map->values = calloc(importance_map_size(map), sizeof *map->values);
    TestRandom random = {.seed = 7};
    for (size_t i = 0; i < importance_map_size(map); i++)
        map->values[i] = (float)(least * pow(most / least, (double)random_below(&random, 1000) / 999));
    return map;
}

#define MEDIA(more) "media: {gel: {mua: 0.2, mus: 4, g: 0.6, n: 1.4}" more "}\n"
#define PENCIL "source: {type: pencil, position: [0, 0, 0]}\n"
#define DETECTOR(keys)                                                                                       \
    "detectors: {fibre: {position: [2, 0, 0], " keys ", time: {from: 0, to: 0.06, bins: 2}}}\n"
#define TALLIES(quantity)                                                                                    \
    "tallies: {deep: {quantity: fluence, z: {from: 0, to: 3, bins: 3}}, "                                    \
    "out: {quantity: " quantity ", x: {from: -3, to: 3, bins: 2}}}\n"                                        \
    "regions: {core: {tally: deep, box: {z: [1.5, 3]}}, side: {tally: out, box: {x: [1, 3]}}}\n"
#define SLAB "geometry: {type: layers, layers: [{medium: gel, thickness: 3}]}\n"
#define GEL_AND(other)                                                                                       \
    "geometry: {type: layers, layers: [{medium: gel, thickness: 1}, {medium: " other ", thickness: 0.5}, "   \
    "{medium: gel, thickness: 1.5}]}\n"
#define BLOCK "geometry: {type: voxels, size: [8, 6, 3], spacing: 1, origin: [-3.5, -2.5, 0], fill: gel, "

static const char *const SCENES[] = {
    /* a clear layer */
    MEDIA(", csf: {mua: 0.001, mus: 0, n: 1.4}") GEL_AND("csf") PENCIL DETECTOR("radius: 1")
        TALLIES("reflectance"),
    /* an index step */
    MEDIA(", glass: {mua: 0.1, mus: 1, n: 2}") GEL_AND("glass") PENCIL DETECTOR("radius: 1")
        TALLIES("transmittance"),
    /* no absorption */
    "media: {gel: {mua: 0, mus: 3, g: 0.5, n: 1.4}}\n" SLAB PENCIL DETECTOR("radius: 1")
        TALLIES("reflectance"),
    /* a narrow aperture */
    MEDIA("") SLAB PENCIL DETECTOR("radius: 1.9, na: 0.4") TALLIES("reflectance"),
    /* a void, and a time limit */
    MEDIA(", ink: {mua: 1, mus: 2, n: 1.5}") BLOCK
    "shapes: [{type: box, from: [0.5, -1, 1], to: [1.5, 1, 2], label: 0}, "
    "{type: box, from: [-2, -2, 1], to: [0.5, 2, 2], medium: ink}]}\ntime_limit: 0.04\n" PENCIL DETECTOR(
        "radius: 1") TALLIES("escape"),
    /* a curved surface, and a detector that stands apart */
    MEDIA("") "geometry: {type: cylinder, radius: 2, medium: gel}\nsource: {type: isotropic, position: [0, "
              "0, 1]}\n"
              "detectors: {fibre: {position: [3, 0, 1], radius: 2}}\n" TALLIES("escape"),
    /* negative light */
    MEDIA("") SLAB
    "source: {type: rectangle, width: 2, height: 1, pattern: [[-0.1, 1]]}\n" DETECTOR("radius: 1")
        TALLIES("reflectance")};

static Estimate region_of(const Simulation *run, size_t roi) {
    return roi_estimate(&run->scene, &run->layout, &run->sums, roi, 0);
}

/* The wrong map makes errors several times larger. */
#define assert_same(steered, plain) assert_agrees_within(steered, plain, 0.1 * fabs(theirs.mean))

static void assert_same_results(const Simulation *steered, const Simulation *plain) {
    static const char *const TOTALS[] = {"absorbed", "escaped", "expired"};
    for (int i = 0; i < COUNT(TOTALS); i++) {
        if (simulated_total(plain, TOTALS[i]).mean == 0)
            ck_assert_double_eq(simulated_total(steered, TOTALS[i]).mean, 0);
        else
            assert_same(simulated_total(steered, TOTALS[i]), simulated_total(plain, TOTALS[i]));
    }
    for (size_t i = 0; i < absorbing_regions(&plain->layout); i++)
        if (simulated_tissue(plain, i).mean != 0)
            assert_same(simulated_tissue(steered, i), simulated_tissue(plain, i));
    assert_agrees_with_zero(simulated_total(steered, "roulette"), 0.02);
    assert_same(simulated_signal(steered, "fibre", 0), simulated_signal(plain, "fibre", 0));
    for (size_t i = 0; i < 2; i++) assert_same(region_of(steered, i), region_of(plain, i));
    for (uint64_t i = 0; i < 3; i++)
        assert_same(simulated_bin(steered, "deep", i), simulated_bin(plain, "deep", i));
    for (uint64_t i = 0; i < 2; i++)
        assert_same(simulated_bin(steered, "out", i), simulated_bin(plain, "out", i));
}

START_TEST(any_map_gives_the_means_of_a_plain_run) {
    const Simulation *plain = simulate("units: mm\nphotons: 1e5\nseed: 2\n%s", SCENES[_i]);
    ImportanceMap *wrong = wrong_map(0.1, 10);
    assert_same_results(
        simulate_with_map(wrong, "units: mm\nphotons: 1e5\nimportance: fibre\n%s", SCENES[_i]), plain);
    importance_map_release(wrong);
    assert_same(
        simulated_signal(simulate("units: mm\nphotons: 2e4\nimportance: fibre\n%s", SCENES[_i]), "fibre", 0),
        simulated_signal(plain, "fibre", 0));
}
END_TEST

/* Every photon reaches the limit of packets, or of the bank's depth. */
START_TEST(the_limits_of_a_history_change_no_mean) {
    ImportanceMap *absurd = wrong_map(1e30, 1e30);
    const Simulation *run =
        simulate_with_map(absurd, "units: mm\nphotons: 300\nimportance: fibre\n%s", SCENES[3]);
    const Simulation *plain = simulate("units: mm\nphotons: 1e5\nseed: 2\n%s", SCENES[3]);
    assert_same(simulated_total(run, "absorbed"), simulated_total(plain, "absorbed"));
    ck_assert_double_lt(fabs(simulated_total(run, "roulette").mean), 1e-9);
    importance_map_release(absurd);
}
END_TEST

/* A map of zeros leaves few packets, each of the greatest weight, whose deposits are far above 2^31 counts.
 */
START_TEST(heavy_packets_wrap_no_sum) {
    ImportanceMap *nothing = wrong_map(1e-30, 1e-30);
    const Simulation *run = simulate_with_map(
        nothing, "units: mm\nphotons: 1e6\nimportance: fibre\n" MEDIA("") BLOCK
        "}\n" PENCIL DETECTOR("radius: 1") "tallies: {A: {quantity: absorption, grid: voxels}}");
    double sum = 0;
    for (uint64_t voxel = 0; voxel < UINT64_C(8) * 6 * 3; voxel++) sum += simulated_bin(run, "A", voxel).mean;
    assert_close(sum, simulated_total(run, "absorbed").mean, 1e-5);
    ck_assert_double_gt(simulated_total(run, "absorbed").error, 5 / sqrt(1e6) * 0.5);
    importance_map_release(nothing);
}
END_TEST

/* Unscattered light falls as exp(-z), here by 11 decades, where a plain run's counts would round to 0 or 1.
 */
START_TEST(light_packets_are_not_rounded_away) {
    ImportanceMap *map = wrong_map(1, 1);
    memcpy(map->cells, (uint32_t[MAP_AXES]){1, 1, 1, 1, 26}, sizeof map->cells);
    for (uint32_t z = 0; z <= 26; z++) {
        map->edges[MAP_Z][z] = z;
        map->values[z] = (float)exp(z);
    }
    const Simulation *run =
        simulate_with_map(map, "units: mm\nphotons: 1e4\nimportance: deep\nmedia: {ink: {mua: 1, mus: 0}}\n"
                               "geometry: {type: layers, layers: [{medium: ink, thickness: 26}]}\n" PENCIL
                               "tallies: {deep: {quantity: fluence, z: {from: 0, to: 26, bins: 13}}}");
    assert_agrees(simulated_bin(run, "deep", 12), exp(-24) * -expm1(-2) / 2);
    importance_map_release(map);
}
END_TEST

START_TEST(a_detector_that_no_light_can_reach_reads_zero) {
    const Simulation *run = simulate("units: mm\nphotons: 2000\nimportance: fibre\ntime_limit: 0.005\n" MEDIA(
        "") SLAB PENCIL DETECTOR("radius: 0.5"));
    ck_assert_double_eq(simulated_signal(run, "fibre", 0).mean, 0);
}
END_TEST

#define SENSITIVE                                                                                            \
    "units: mm\nphotons: %d\nseed: %d\n%s" MEDIA(", ink: {mua: 0.5, mus: 2, n: 1.5}") BLOCK                  \
        "shapes: [{type: box, from: [0.5, -2, 1], to: [2.5, 2, 2], medium: ink}]}\n" PENCIL DETECTOR(        \
            "radius: 1") "tallies: {map: {quantity: sensitivity, z: {from: 0, to: 3, bins: 1}}, A: "         \
                         "{quantity: absorption, z: {from: 1, to: 2, bins: 1}}}\n"                           \
                         "regions: {core: {tally: A, box: {z: [1, 2]}}}"

static Estimate path_in(const Simulation *run, size_t tissue) {
    return detected_mean(&run->layout, &run->sums, 0, MEAN_PATHS, 0, tissue);
}

/* The replay must find each detected packet's own ancestors, or the two sums would differ. */
START_TEST(a_sensitivity_sums_to_the_mean_path_of_whole_ancestries) {
    ImportanceMap *wrong = wrong_map(0.1, 30);
    const Simulation *run = simulate_with_map(wrong, SENSITIVE, 50000, 1, "importance: fibre\n"),
                     *plain = simulate(SENSITIVE, 100000, 2, "");
    assert_close(simulated_bin(run, "map", 0).mean, path_in(run, 0).mean + path_in(run, 1).mean, 1e-5);
    assert_same(path_in(run, 0), path_in(plain, 0));
    assert_same(simulated_bin(run, "map", 0), simulated_bin(plain, "map", 0));
    importance_map_release(wrong);
}
END_TEST

/* A history has some 20 packets, whose scores are far from independent. */
START_TEST(errors_match_the_spread_between_seeds) {
    enum { SEEDS = 60, FIGURES = 7 };
    ImportanceMap *map = wrong_map(10, 30);
    double means[FIGURES][SEEDS], squared_errors[FIGURES] = {0};
    for (int seed = 0; seed < SEEDS; seed++) {
        const Simulation *run = simulate_with_map(map, SENSITIVE, 1000, seed + 1, "importance: fibre\n");
        const Estimate figures[FIGURES] = {simulated_total(run, "escaped"),
                                           simulated_tissue(run, 1),
                                           simulated_signal(run, "fibre", 0),
                                           region_of(run, 0),
                                           path_in(run, 0),
                                           simulated_bin(run, "map", 0),
                                           simulated_bin(run, "A", 0)};
        for (size_t i = 0; i < FIGURES; i++) {
            means[i][seed] = figures[i].mean;
            squared_errors[i] += figures[i].error * figures[i].error / SEEDS;
        }
    }
    for (size_t i = 0; i < FIGURES; i++) {
        const double ratio = sample_mean(means[i], SEEDS).error * sqrt(SEEDS / squared_errors[i]);
        ck_assert_msg(fabs(ratio - 1) < 4 / sqrt(2 * (SEEDS - 1)),
                      "figure %zu spreads by %.2f times its error", i, ratio);
    }
    importance_map_release(map);
}
END_TEST

SUITE(windows) {
    tcase_add_loop_test(tests, any_map_gives_the_means_of_a_plain_run, 0, COUNT(SCENES));
    tcase_add_test(tests, the_limits_of_a_history_change_no_mean);
    tcase_add_test(tests, heavy_packets_wrap_no_sum);
    tcase_add_test(tests, light_packets_are_not_rounded_away);
    tcase_add_test(tests, a_detector_that_no_light_can_reach_reads_zero);
    tcase_add_test(tests, a_sensitivity_sums_to_the_mean_path_of_whole_ancestries);
    tcase_add_test(tests, errors_match_the_spread_between_seeds);
}
