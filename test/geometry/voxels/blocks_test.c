/* Hops through blocks of uniform voxels, and hops that are scored at several points. */
#include "support/random.h"
#include "support/scenes.h"
#include "support/simulate.h"
#include "support/suite.h"
#include "support/summary.h"
#include "transport/model.h"

enum { SIDE = 32, VOXELS = SIDE * SIDE * SIDE };

/* Tissue `b` absorbs nothing. */
#define MEDIA "units: mm\nmedia: {a: {mua: 0.3, mus: %g, g: 0.5, n: 1.4}, b: {mua: 0, mus: 1, n: 1.3}}\n"
#define CUBE "geometry: {type: voxels, size: [32, 32, 32], spacing: [0.1, 0.15, 0.125], fill: a"
#define TALLIES "tallies: {A: {quantity: absorption, grid: voxels}, F: {quantity: fluence, grid: voxels}}\n"
static const double SPACING[3] = {0.1, 0.15, 0.125};

static Model model_of(const Simulation *run) {
    Model model;
    TurbidError error = {0};
    ck_assert_msg(model_build(&run->scene, &model, &error), "%s", error.message);
    const Model plain = model;
    model_free(&model);
    return plain;
}

static const char *random_box(TestRandom *random, const char *medium) {
    double from[3], to[3];
    for (size_t axis = 0; axis < 3; axis++) {
        const uint64_t first = random_below(random, SIDE - 8);
        from[axis] = (double)first * SPACING[axis];
        to[axis] = (double)(first + 1 + random_below(random, SIDE - first)) * SPACING[axis];
    }
    return test_text("{type: box, from: [%g, %g, %g], to: [%g, %g, %g], medium: %s}", from[0], from[1],
                     from[2], to[0], to[1], to[2], medium);
}

START_TEST(deposits_stay_in_the_voxels_of_their_tissue) {
    TestRandom random = {.seed = (uint64_t)_i};
    const char *first = random_box(&random, "b"), *second = random_box(&random, "b");
    const Simulation *run = simulate(MEDIA "photons: 5000\n" CUBE
                                           ", shapes: [%s, %s]}\n" PENCIL("1.6, 2.4, 0", "0, 0, 1") TALLIES,
                                     _i % 2 ? 2.0 : 40.0, first, second);
    const Model model = model_of(run);
    ck_assert(model.geometry.voxels.has_blocks);
    ck_assert_uint_eq(model.hop_deposits, _i % 2 ? MAX_HOP_DEPOSITS : 1);
    double absorbed = 0, from_fluence = 0;
    for (uint64_t i = 0; i < VOXELS; i++) {
        const double mua = scene_region_medium(&run->scene, volume_tissue(run->scene.geometry.volume, i) - 1)
                               ->mua,
                     in_voxel = simulated_bin(run, "A", i).mean;
        if (mua == 0 && in_voxel != 0) ck_abort_msg("voxel %d absorbs nothing, but has %g", (int)i, in_voxel);
        absorbed += in_voxel;
        from_fluence += mua * simulated_bin(run, "F", i).mean;
    }
    const double volume = SPACING[0] * SPACING[1] * SPACING[2];
    assert_close(absorbed * volume, simulated_total(run, "absorbed").mean, 1e-5);
    assert_close(from_fluence, absorbed, 1e-5);
}
END_TEST

/* With g = 1 collisions turn nothing, so Beer's law holds. The beam runs along the edges of voxels. */
START_TEST(a_beam_keeps_its_column_and_decays_by_beers_law) {
    const Simulation *run =
        simulate(MEDIUM("mua: 1, mus: %g, g: 1") "photons: 1e5\n"
                                                 "geometry: {type: voxels, size: [32, 32, 32], spacing: 0.1, "
                                                 "fill: it}\n" PENCIL("2.9, 0.7, 0", "0, 0, 1") TALLIES,
                 _i ? 0.5 : 50);
    ck_assert(model_of(run).geometry.voxels.has_blocks);
    for (uint64_t z = 0; z < SIDE; z++)
        assert_agrees(simulated_bin(run, "A", (UINT64_C(29) * SIDE + 7) * SIDE + z),
                      exp(-0.1 * (double)z) * (1 - exp(-0.1)) / 1e-3);
}
END_TEST

START_TEST(voxels_match_the_same_bins_in_a_layer) {
    const char *media =
        MEDIUM("mua: 0.5, mus: 3, g: 0.6, n: 1.4") "photons: 2e5\n" PENCIL("0.05, 0.05, 0", "0.3, 0, 1");
    const Simulation
        *voxels =
            simulate("%sgeometry: {type: voxels, size: [100, 100, 8], spacing: 0.2, origin: [-10, -10, 0], "
                     "fill: it}\n" TALLIES,
                     media),
        *layer = simulate("%sseed: 2\ngeometry: {type: layers, layers: [{medium: it, thickness: 1.6}]}\n"
                          "tallies: {F: {quantity: fluence, x: {from: -0.4, to: 0.8, bins: 6}, "
                          "y: {from: 0, to: 0.2, bins: 1}, z: {from: 0, to: 1.6, bins: 8}}}\n",
                          media);
    ck_assert(model_of(voxels).geometry.voxels.has_blocks);
    for (uint64_t x = 0; x < 6; x++)
        for (uint64_t z = 0; z < 8; z++)
            assert_agrees_with(simulated_bin(voxels, "F", ((48 + x) * 100 + 50) * 8 + z),
                               simulated_bin(layer, "F", x * 8 + z));
}
END_TEST

START_TEST(fine_bins_get_more_points_and_the_same_paths) {
    static const char SCENE[] = INFINITE("mua: 1, mus: 5, g: 0.5") POINT_SOURCE
        "photons: 1e5\n"
        "tallies: {A: {quantity: absorption, x: {from: 0, to: 0.2, bins: %d}, y: {from: 0, to: 0.2, bins: "
        "%d}}}\n";
    const Simulation *coarse = simulate(SCENE, 1, 1), *fine = simulate(SCENE, 4, 4);
    ck_assert_uint_eq(model_of(coarse).hop_deposits, 1);
    ck_assert_uint_eq(model_of(fine).hop_deposits, MAX_HOP_DEPOSITS);
    ck_assert_double_eq(simulated_total(coarse, "absorbed").mean, simulated_total(fine, "absorbed").mean);
    double mean = 0;
    for (uint64_t i = 0; i < 16; i++) mean += simulated_bin(fine, "A", i).mean / 16;
    assert_agrees(simulated_bin(coarse, "A", 0), mean);
}
END_TEST

SUITE(voxel_blocks) {
    tcase_add_loop_test(tests, deposits_stay_in_the_voxels_of_their_tissue, 0, 6);
    tcase_add_loop_test(tests, a_beam_keeps_its_column_and_decays_by_beers_law, 0, 2);
    tcase_add_test(tests, voxels_match_the_same_bins_in_a_layer);
    tcase_add_test(tests, fine_bins_get_more_points_and_the_same_paths);
}
