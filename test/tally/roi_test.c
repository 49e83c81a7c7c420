/* Declared regions, against exact values and the bins that they cover. */
#include "support/model.h"
#include "support/scenes.h"
#include "support/simulate.h"
#include "support/summary.h"
#include "tally/roi.h"

#define GEL "mua: 0.5, mus: 2, g: 0.5"
#define MAP "x: {from: -2, to: 2, bins: 8}, z: {from: -2, to: 3, bins: 10}"
#define MAPPED INFINITE(GEL) PENCIL_ALONG_Z "tallies: {map: {quantity: absorption, " MAP "}}\n"
#define BLOCK                                                                                                \
    "units: mm\nphotons: 20000\nmedia: {gel: {" GEL "}, ink: {mua: 2, mus: 1}}\n"                            \
    "geometry: {type: voxels, size: [5, 6, 7], spacing: 0.5, fill: gel,\n"                                   \
    "  shapes: [{type: box, from: [0.5, 1, 1], to: [2, 2, 2], medium: ink}]}\n"
#define BEAM "{type: pencil, position: [1.2, 1.3, 0]}"

static Estimate integral(const Simulation *run, size_t roi, size_t source) {
    return roi_estimate(&run->scene, &run->layout, &run->sums, roi, source);
}

static double share_of(AxisKind kind, double to, double cut) {
    Tally tally = {0};
    tally.axes[kind] = (Axis){.bins = 1, .to = to};
    Roi roi = roi_everywhere(0);
    roi.to[kind] = cut;
    return roi_overlap(NULL, &tally, &roi, 0);
}

START_TEST(a_cut_bin_counts_by_its_measure) {
    assert_close(share_of(AXIS_X, 2, 1), 0.5, 1e-14);
    assert_close(share_of(AXIS_R, 2, 1), 0.25, 1e-14);
    assert_close(share_of(AXIS_RADIUS, 2, 1), 0.125, 1e-14);
    assert_close(share_of(AXIS_ANGLE, 90, 30), 1 - sqrt(0.75), 1e-14);
    ck_assert_double_eq(share_of(AXIS_X, 2, -1), 0);
    ck_assert_double_eq(share_of(AXIS_X, 2, 3), 1);
}
END_TEST

START_TEST(a_slice_of_ink_absorbs_by_beers_law) {
    const Simulation *run =
        simulate(INFINITE("mua: 1, mus: 0") PENCIL_ALONG_Z
                 "photons: 1e5\ntallies: {t: {quantity: fluence, z: {from: 0, to: 3, bins: "
                 "30}}}\nregions: {slice: {box: {z: [0.3, 1.2]}}}");
    assert_agrees(integral(run, 0, 0), exp(-0.3) - exp(-1.2));
}
END_TEST

/* The first cuts the tally's one bin, the second lies in it, and the third runs past it. */
static const double SLICES[][2] = {{0.3, 9}, {0.1, 0.15}, {1, INFINITY}};

START_TEST(a_region_is_exact_whatever_the_bins) {
    const Simulation *run =
        simulate(INFINITE("mua: 1, mus: 0") PENCIL_ALONG_Z
                 "photons: 1e5\ntallies: {t: {quantity: absorption, z: {from: 0, to: 2, bins: 1}}}\n"
                 "regions: {slice: {box: {z: [%g, %g]}}, whole: {}}",
                 SLICES[_i][0], SLICES[_i][1]);
    assert_agrees(integral(run, 0, 0), exp(-SLICES[_i][0]) - exp(-SLICES[_i][1]));
    assert_agrees(integral(run, 1, 0), 1 - exp(-2));
}
END_TEST

#define RINGS(quantity, r, other) "{quantity: " quantity ", r: {from: 0, " r "}, " other "}"
#define COARSE_AND_FINE(quantity, other, box)                                                                \
    "photons: 3000\ntallies: {coarse: " RINGS(quantity, "to: 50, bins: 2", other) ", fine: " RINGS(          \
        quantity, "to: 0.5, bins: 1", other) "}\nregions: {core: {tally: coarse, box: {r: [0, 0.5]" box      \
                                             "}}}"
#define HALF_SPACE MEDIUM(GEL ", n: 1.4") "geometry: {type: layers, layers: [{medium: it, thickness: inf}]}\n"
#define CUBE                                                                                                 \
    MEDIUM(GEL ", n: 1.4")                                                                                   \
    "geometry: {type: voxels, size: [4, 4, 4], spacing: 1, origin: [-2, -2, 0], fill: it}\n"

static const struct {
    const char *scene;
    double measure; /* of the fine bin, without its ring */
} CORES[] = {
    {HALF_SPACE COARSE_AND_FINE("fluence", "z: {from: 0, to: 0.1, bins: 1}", ""), 0.1},
    {HALF_SPACE COARSE_AND_FINE("reflectance", "time: {from: 0, to: 0.01, bins: 1}", ""), 0.01},
    {CUBE COARSE_AND_FINE("absorption", "time: {from: 0, to: 0.004, bins: 1}", ""), 0.004},
    {CUBE COARSE_AND_FINE("escape", "angle: {from: 0, to: 60, bins: 1}", ", angle: [0, 60]"), M_PI},
};

START_TEST(a_region_has_what_a_bin_of_its_shape_has) {
    const Simulation *run = simulate("%s\n" PENCIL_ALONG_Z, CORES[_i].scene);
    const double in_bin = simulated_bin(run, "fine", 0).mean * CORES[_i].measure * M_PI * 0.25;
    ck_assert_double_gt(in_bin, 0.01);
    assert_close(integral(run, 0, 0).mean, in_bin, 1e-6);
}
END_TEST

START_TEST(an_exit_counts_where_its_voxel_does) {
    const Simulation *run =
        simulate(BLOCK "source: " BEAM "\ntallies: {t: {quantity: escape, grid: voxels}}\n"
                       "regions: {end: {box: {z: [3, 3.5]}}, gel: {label: gel}}");
    double in_bins = 0;
    for (uint64_t column = 0; column < 30; column++)
        in_bins += simulated_bin(run, "t", column * 7 + 6).mean / 8;
    assert_close(integral(run, 0, 0).mean, in_bins, 0.002);
    assert_close(integral(run, 1, 0).mean, simulated_total(run, "escaped").mean, 1e-9);
}
END_TEST

START_TEST(a_label_has_what_its_tissue_absorbed) {
    const Simulation *run =
        simulate(BLOCK "source: " BEAM "\ntallies: {t: {quantity: absorption, grid: voxels}}\n"
                       "regions: {a: {label: gel}, b: {label: ink}}");
    for (size_t i = 0; i < 2; i++) {
        assert_close(integral(run, i, 0).mean, simulated_tissue(run, i).mean, 1e-5);
        assert_close(integral(run, i, 0).error, simulated_tissue(run, i).error, 1e-3);
    }
}
END_TEST

START_TEST(separate_sources_each_have_their_own) {
    const Simulation *run = simulate(
        BLOCK "separate_sources: true\nsources: {a: " BEAM ", b: {type: isotropic, position: [1, 1, 2]}}\n"
              "tallies: {t: {quantity: fluence, grid: voxels, time: {from: 0, to: 0.02, bins: 2}}}\n"
              "regions: {a: {label: ink, box: {y: [1.5, 9], time: [0, 0.01]}}}");
    const uint64_t bins = run->layout.tallies[0].bins / 2;
    for (size_t source = 0; source < 2; source++) {
        double sum = 0;
        for (uint64_t bin = source * bins; bin < (source + 1) * bins; bin++)
            sum += simulated_bin(run, "t", bin).mean * 0.125 * 0.01 *
                   roi_overlap(&run->scene.geometry, run->scene.tallies, run->scene.rois, bin);
        assert_close(integral(run, 0, source).mean, sum, 1e-5);
    }
}
END_TEST

START_TEST(a_label_needs_no_grid_of_voxels) {
    const Simulation *run = simulate(
        BLOCK "source: " BEAM "\n"
              "tallies: {cells: {quantity: absorption, grid: voxels}, depth: {quantity: absorption, z: "
              "{from: 0, to: 1.3, bins: 1}}}\n"
              "regions: {a: {tally: cells, label: ink, box: {z: [0, 1.3]}}, b: {tally: depth, label: ink}}");
    ck_assert_double_gt(integral(run, 0, 0).mean, 0);
    assert_close(integral(run, 1, 0).mean, integral(run, 0, 0).mean, 1e-6);
}
END_TEST

START_TEST(the_error_matches_the_scatter_between_seeds) {
    enum { SEEDS = 200 };
    double means[SEEDS], variance = 0;
    for (size_t seed = 0; seed < SEEDS; seed++) {
        const Estimate value = integral(
            simulate(MAPPED "regions: {a: {box: {x: [-0.8, 1.1], z: [0.2, 1.9]}}}\nphotons: 2000\nseed: %zu",
                     seed),
            0, 0);
        means[seed] = value.mean;
        variance += value.error * value.error / SEEDS;
    }
    assert_close(sqrt(variance / SEEDS), sample_mean(means, SEEDS).error, 4 / sqrt(2 * (SEEDS - 1)));
}
END_TEST

START_TEST(regions_keep_their_errors_and_digest) {
    folder_write("s.yaml", MAPPED "photons: 30000\nregions: {'a\"': {box: {x: [-inf, 0.3]}}}");
    const Command alone = command_run(TURBID " run s.yaml --json --threads 1 --no-error-bars");
    ck_assert(same_digest(alone, command_run(MPIRUN "2 " TURBID " run s.yaml --json -o two.h5")));
    ck_assert_double_gt(json_number(json_after(alone.out, "regions"), "stderr"), 0);
    ck_assert_str_eq(succeeded(command_run(TURBID " info s.h5 --json")).out, alone.out);
}
END_TEST

START_TEST(senseless_regions_are_refused) {
    assert_scene_refused(MAPPED "regions: {a: {tally: mop}}", "did you mean 'map'");
    assert_scene_refused(MAPPED "regions: {a: {box: {y: [0, 1]}}}", "no such axis");
    assert_scene_refused(MAPPED "regions: {a: {box: {x: [1, 0]}}}", "above the first");
    assert_scene_refused(MAPPED "regions: {a: {box: {x: [0,5, 1]}}}", "two numbers");
    assert_scene_refused(MAPPED "regions: {a: {box: {x: [2, 3]}}}", "covers none");
    assert_scene_refused(MAPPED "regions: {a: {label: 1}}", "only voxels");
    assert_scene_refused(INFINITE(GEL) PENCIL_ALONG_Z "regions: {a: {}}", "needs a tally");
    assert_scene_refused(BLOCK "source: " BEAM "\nregions: {a: {label: inc}}", "did you mean 'ink'");
}
END_TEST

SUITE(roi) {
    tcase_add_test(tests, a_cut_bin_counts_by_its_measure);
    tcase_add_test(tests, a_slice_of_ink_absorbs_by_beers_law);
    tcase_add_loop_test(tests, a_region_is_exact_whatever_the_bins, 0, 3);
    tcase_add_loop_test(tests, a_region_has_what_a_bin_of_its_shape_has, 0, 4);
    tcase_add_test(tests, an_exit_counts_where_its_voxel_does);
    tcase_add_test(tests, a_label_has_what_its_tissue_absorbed);
    tcase_add_test(tests, separate_sources_each_have_their_own);
    tcase_add_test(tests, a_label_needs_no_grid_of_voxels);
    tcase_add_test(tests, the_error_matches_the_scatter_between_seeds);
    tcase_add_test(tests, regions_keep_their_errors_and_digest);
    tcase_add_test(tests, senseless_regions_are_refused);
}
