/* Maps of -d ln(signal) / d mua. digest_test.c runs test/scenes/sensitivity.yaml on every back end. */
#include "support/model.h"
#include "support/scenes.h"
#include "support/simulate.h"
#include "support/summary.h"

/* Takes the photons, the seed and the block's mua. Without roulette, mua changes weights but no path. */
#define BLOCK                                                                                                \
    "units: mm\nphotons: %d\nseed: %d\nroulette: {threshold: 0}\n"                                           \
    "media: {a: {mua: 0.05, mus: 1, g: 0, n: 1.4}, b: {mua: %g, mus: 2, g: 0.5, n: 1.4}}\n"                  \
    "geometry: {type: voxels, size: [6, 5, 4], spacing: 1, fill: a,\n"                                       \
    "  shapes: [{type: box, from: [2, 1, 1], to: [4, 4, 3], medium: b}]}\n"                                  \
    "sources: {left: {type: pencil, position: [1.5, 2.5, 0]}, right: {type: pencil, position: [4, 2, 0]}}\n" \
    "separate_sources: true\n"                                                                               \
    "detectors: {near: {position: [3, 2.5, 0], radius: 1.5, modulation: [100]},\n"                           \
    "  wide: {position: [3, 2.5, 0], radius: 5}, wide_of_the_mark: {position: [50, 0, 0], radius: 1}}\n"
#define LIGHT "light: {quantity: absorption, grid: voxels}"
#define MAPS                                                                                                 \
    "tallies: {map: {quantity: sensitivity, grid: voxels},\n"                                                \
    "  top: {quantity: sensitivity, z: {from: 0, to: 1.5, bins: 3}}, " LIGHT "}\n"
enum { ABSORBED, VOXEL_MAP, TOP }; /* a scene keeps its entries in the order of their names */
enum { SOURCES = 2, DETECTORS = 3, UNLIT = 2, PAIRS = SOURCES * DETECTORS, VOXELS = 6 * 5 * 4, TOP_BINS = 3 };

/* Single precision, and the rounding of deposits to counts. */
static const double ROUNDING = 1e-5;

static Estimate outside_of(const Simulation *run, size_t tally, uint64_t pair) {
    Tally outside;
    TallyLayout place;
    outside_tally(&run->scene.tallies[tally], &run->layout.tallies[tally], &outside, &place);
    return bin_estimate(&outside, &place, &run->sums, COMPONENT_MEAN, pair);
}

static double detected(const Simulation *run, size_t detector, size_t source) {
    return sums_estimate(&run->sums, run->layout.detectors[detector][DETECTED_POWER].first + source, 1).mean;
}

static double sum_in_tissue(const Simulation *run, uint64_t pair, size_t tissue) {
    double sum = 0;
    for (uint64_t voxel = 0; voxel < VOXELS; voxel++)
        if (run->scene.geometry.volume->tissues[voxel] == tissue + 1)
            sum += simulated_bin(run, "map", pair * VOXELS + voxel).mean;
    return sum;
}

START_TEST(a_map_sums_to_its_pairs_mean_path) {
    const Simulation *run = simulate(BLOCK MAPS, 20000, 1, 0.2);
    for (uint64_t pair = 0; pair < PAIRS; pair++) {
        if (pair % DETECTORS == UNLIT) continue;
        double whole = 0, binned = outside_of(run, TOP, pair).mean;
        for (size_t tissue = 0; tissue < 2; tissue++) {
            const double path = detected_mean(&run->layout, &run->sums, pair % DETECTORS, MEAN_PATHS,
                                              pair / DETECTORS, tissue)
                                    .mean;
            assert_close(sum_in_tissue(run, pair, tissue), path, ROUNDING);
            whole += path;
        }
        ck_assert_double_gt(binned, whole / 10);
        for (uint64_t bin = 0; bin < TOP_BINS; bin++)
            binned += simulated_bin(run, "top", pair * TOP_BINS + bin).mean;
        assert_close(binned, whole, ROUNDING);
        ck_assert_double_eq(outside_of(run, VOXEL_MAP, pair).mean, 0);
    }
    ck_assert_double_nan(simulated_bin(run, "top", (uint64_t)UNLIT * TOP_BINS).mean);
    ck_assert_double_nan(outside_of(run, TOP, UNLIT).mean);
}
END_TEST

/* A central difference over the same paths is off by about (STEP * path)^2 / 6. */
static const double STEP = 0.002, DIFFERENCE_ERROR = 1e-3;

START_TEST(a_block_of_voxels_matches_a_finite_difference) {
    const Simulation *run = simulate(BLOCK MAPS, 20000, 1, 0.2);
    const Simulation *less = simulate(BLOCK, 20000, 1, 0.2 - STEP),
                     *more = simulate(BLOCK, 20000, 1, 0.2 + STEP);
    for (size_t source = 0; source < SOURCES; source++)
        for (size_t detector = 0; detector < UNLIT; detector++)
            assert_close(sum_in_tissue(run, source * DETECTORS + detector, 1),
                         log(detected(less, detector, source) / detected(more, detector, source)) /
                             (2 * STEP),
                         DIFFERENCE_ERROR);
}
END_TEST

#define LAYERS                                                                                               \
    "units: mm\nphotons: 20000\nroulette: {threshold: 0}\n"                                                  \
    "media: {a: {mua: %g, mus: 2, g: 0.5, n: 1.4}, b: {mua: %g, mus: 1, g: 0, n: 1.5}}\n"                    \
    "geometry: {type: layers, layers: [{medium: a, thickness: 1}, {medium: b, thickness: "                   \
    "2}]}\n" PENCIL_ALONG_Z                                                                                  \
    "detectors: {ring: {inner_radius: 1, radius: 3}, through: {position: [0, 0, 3], radius: 2}}\n"

START_TEST(layers_match_a_finite_difference) {
    const Simulation *run =
        simulate(LAYERS "tallies: {top: {quantity: sensitivity, z: {from: 0, to: 1, bins: 1}}}", 0.1, 0.05);
    const double upper = _i ? 0 : STEP, lower = STEP - upper;
    const Simulation *less = simulate(LAYERS, 0.1 - upper, 0.05 - lower),
                     *more = simulate(LAYERS, 0.1 + upper, 0.05 + lower);
    for (size_t detector = 0; detector < 2; detector++)
        assert_close((_i ? outside_of(run, 0, detector) : simulated_bin(run, "top", detector)).mean,
                     log(detected(less, detector, 0) / detected(more, detector, 0)) / (2 * STEP),
                     DIFFERENCE_ERROR);
}
END_TEST

/* Scoring that followed the weight's decay would favour the first bins. */
START_TEST(a_straight_path_is_as_sensitive_at_its_end_as_at_its_start) {
    const Simulation *run =
        simulate(MEDIUM("mua: 1, mus: 0") PENCIL_ALONG_Z
                 "photons: 20000\ngeometry: {type: layers, layers: [{medium: it, thickness: 2}]}\n"
                 "detectors: {back: {position: [0, 0, 2], radius: 1}}\n"
                 "tallies: {depth: {quantity: sensitivity, z: {from: 0, to: 2, bins: 5}}}");
    for (uint64_t bin = 0; bin < 5; bin++) assert_agrees(simulated_bin(run, "depth", bin), 0.4);
}
END_TEST

enum { SEEDS = 100 };

/* The root mean square of a bin's stated errors, over the spread of its means. */
static double error_over_spread(const Simulation *const runs[SEEDS], const char *tally, uint64_t bin) {
    double means[SEEDS], squares = 0;
    for (size_t i = 0; i < SEEDS; i++) {
        const Estimate value = simulated_bin(runs[i], tally, bin);
        means[i] = value.mean;
        squares += value.error * value.error;
    }
    return sqrt(squares) / SEEDS / sample_mean(means, SEEDS).error;
}

START_TEST(errors_match_the_spread_in_small_bins_and_bound_it_in_all) {
    const Simulation *runs[SEEDS];
    for (int32_t i = 0; i < SEEDS; i++) runs[i] = simulate(BLOCK MAPS, 4000, i + 1, 0.2);
    const double margin = 4 / sqrt(2.0 * (SEEDS - 1));
    /* The first pair's voxels along x, at the middle of y and in the third layer. */
    for (uint64_t x = 0; x < 6; x++)
        assert_close(error_over_spread(runs, "map", (x * 5 + 2) * 4 + 2), 1, margin);
    for (uint64_t bin = 0; bin < (uint64_t)UNLIT * TOP_BINS; bin++)
        ck_assert_double_gt(error_over_spread(runs, "top", bin), 1 - margin);
}
END_TEST

static void assert_same_counters(const Simulation *one, const TallyLayout *here, const Simulation *other,
                                 const TallyLayout *there) {
    ck_assert_mem_eq(one->sums.sum + here->first, other->sums.sum + there->first,
                     (here->cells + 1) * here->width * sizeof(CounterSum));
}

START_TEST(a_map_changes_nothing_else) {
    const Simulation *with = simulate(BLOCK MAPS, 5000, 1, 0.2);
    const Simulation *without = simulate(BLOCK "tallies: {" LIGHT "}", 5000, 1, 0.2);
    const uint64_t totals_and_paths = with->layout.detectors[0][DETECTED_POWER].first;
    ck_assert_mem_eq(with->sums.sum, without->sums.sum, totals_and_paths * sizeof(CounterSum));
    assert_same_counters(with, &with->layout.tallies[ABSORBED], without, &without->layout.tallies[0]);
    for (size_t i = 0; i < DETECTORS; i++)
        for (DetectorPart part = 0; part < DETECTOR_PARTS; part++)
            assert_same_counters(with, &with->layout.detectors[i][part], without,
                                 &without->layout.detectors[i][part]);
}
END_TEST

#define RUN TURBID " run " SOURCE_FILE("test/scenes/sensitivity.yaml") " --json --quiet "

START_TEST(ranks_merging_and_resuming_give_one_digest) {
    const Command whole = command_run(RUN "-o whole.h5");
    ck_assert(same_digest(whole, command_run(MPIRUN "2 " RUN "-o ranks.h5")));
    ck_assert(same_digest(whole, command_run(RUN "-o bare.h5 --no-error-bars")));
    succeeded(command_run(RUN "-o a.h5 -n 1000 && " RUN "-o b.h5 --first-photon 1000 -n 2001 && " TURBID
                              " merge a.h5 b.h5 -o merged.h5"));
    ck_assert(same_digest(whole, command_run(TURBID " info --json merged.h5")));
    ck_assert(same_digest(whole, command_run(RUN "-o a.h5")));
    const Command stopped = command_run(RUN "-o long.h5 -n 3e5 --threads 1 --checkpoint ck --max-time 0.001");
    ck_assert_int_eq(stopped.status, 75);
    ck_assert(same_digest(command_run(RUN "-o long.h5 -n 3e5 --checkpoint ck"), command_run(RUN "-n 3e5")));
}
END_TEST

static const char CHECK_FILES[] =
    "import csv, h5py, numpy\n"
    "result, plain, bare = (h5py.File(name + '.h5') for name in ('all', 'plain', 'bare'))\n"
    "mean, top = result['tallies/map/mean'][()], result['tallies/top']\n"
    "assert top['mean'].attrs['units'] in ('mm', b'mm')\n"
    "assert (mean == plain['tallies/map/mean'][()]).all() and (mean == bare['tallies/map/mean'][()]).all()\n"
    "assert numpy.isnan(bare['tallies/map/stderr']).all() and (top['outside_stderr'][()] > 0).all()\n"
    "sums = top['mean'][()].sum(axis=2) + top['outside_mean']\n"
    "for index, name in enumerate(('near', 'wide')):\n"
    "    rows = result['detectors'][name]['records']\n"
    "    for source in range(2):\n"
    "        weights = rows['weight'][()] * (rows['source'][()] == source)\n"
    "        path = numpy.average(rows['paths'][()].sum(axis=1), weights=weights)\n"
    "        assert abs(sums[source, index] / path - 1) < 1e-5\n"
    "table = list(csv.reader(open('top.csv')))\n"
    "assert table[0] == ['source', 'detector', 'z (mm)', 'mean (mm)', 'stderr (mm)']\n"
    "assert table[5][:2] == ['left', 'wide'] and float(table[5][3]) == top['mean'][0, 1, 0]\n"
    "assert list(numpy.fromfile('map.nii', 'i2', 6, offset=40)) == [5, 6, 5, 4, 2, 2]\n"
    "image = numpy.fromfile('map.nii', 'f4', offset=352).reshape(2, 2, 4, 5, 6)\n"
    "assert (image.transpose(0, 1, 4, 3, 2) == mean.astype('f4')).all()\n";

START_TEST(the_files_name_the_pairs_and_agree_with_the_records) {
    succeeded(command_run(RUN "-o all.h5 --set records=1e4 --set power=0.005 && " RUN "-o plain.h5 && " RUN
                              "-o bare.h5 --no-error-bars"));
    succeeded(command_run(TURBID " export all.h5 top -o top.csv && " TURBID " export all.h5 map -o map.nii"));
    folder_write("check.py", CHECK_FILES);
    succeeded(command_run("/usr/bin/python3 check.py"));
    ck_assert_ptr_nonnull(
        strstr(command_run(TURBID " info all.h5").out, "[mm], 2 in source, 2 in detector (near, wide)"));
    succeeded(command_run(TURBID " plot all.h5 map --at source=right --at detector=wide -o map.svg"));
    ck_assert_ptr_nonnull(strstr(folder_read("map.svg"), "source right, detector wide"));
    assert_stopped(command_run(TURBID " plot all.h5 map --at detector=far -o map.svg"), 2,
                   "there are: near, wide");
    succeeded(command_run(TURBID " export all.h5 map -o map.mc2 && test -s map.mc2"));
}
END_TEST

#define SLAB MEDIUM("mua: 1, mus: 1") "geometry: {type: layers, layers: [{medium: it, thickness: 1}]}\n"
#define WATCHED SLAB "detectors: {it: {radius: 1}}\n"
#define MAP(keys) "tallies: {map: {quantity: sensitivity, " keys "}}\n"

START_TEST(mixed_sources_have_the_sensitivity_of_their_sum) {
    folder_write("s.yaml",
                 MEDIUM("mua: 1, mus: 3") "photons: 5000\n"
                                          "geometry: {type: voxels, size: [2, 2, 2], spacing: 1, fill: it}\n"
                                          "sources: {a: {type: pencil, position: [1, 1, 0], weight: 3}, b: "
                                          "{type: isotropic, position: [1, 1, 1]}}\n"
                                          "detectors: {top: {position: [1, 1, 0], radius: 1}}\n" MAP(""));
    const char *summary = succeeded(command_run(TURBID " run s.yaml --json")).out;
    const Command map =
        command_run("/usr/bin/python3 -c \"import h5py; print(h5py.File('s.h5')['tallies/map/mean'][0])\"");
    ck_assert_double_eq_tol(strtod(succeeded(map).out, NULL),
                            json_number(json_after(summary, "paths"), "mean"), 1e-5);
}
END_TEST

START_TEST(unsuitable_scenes_are_refused) {
    assert_scene_refused(SLAB PENCIL_ALONG_Z MAP(""), "needs a detector");
    assert_scene_refused(WATCHED PENCIL_ALONG_Z MAP("time: {from: 0, to: 1, bins: 2}"),
                         "only with 'method: adjoint'");
    assert_scene_refused(WATCHED PENCIL_ALONG_Z MAP("overflow: true"), "overflow");
    assert_scene_refused(WATCHED PENCIL_ALONG_Z MAP("modulation: [100]"), "only with 'method: adjoint'");
    assert_scene_refused(WATCHED PENCIL_ALONG_Z MAP("spatial_frequency: [1]"), "have this axis");
    assert_scene_refused(WATCHED PENCIL_ALONG_Z MAP("angle: {from: 0, to: 90, bins: 2}"), "have this axis");
    folder_write("s.yaml", WATCHED PENCIL_ALONG_Z MAP("r: {from: 0, to: 1, bins: 4}"));
    const Command convolved =
        command_run(TURBID " run s.yaml -n 100 --quiet && " TURBID " convolve s.h5 --flat 1 -o wide.h5");
    ck_assert_msg(convolved.status == 2 && strstr(convolved.err, "it is a sensitivity"), "%s", convolved.err);
}
END_TEST

SUITE(sensitivity) {
    tcase_add_test(tests, a_map_sums_to_its_pairs_mean_path);
    tcase_add_test(tests, a_block_of_voxels_matches_a_finite_difference);
    tcase_add_loop_test(tests, layers_match_a_finite_difference, 0, 2);
    tcase_add_test(tests, a_straight_path_is_as_sensitive_at_its_end_as_at_its_start);
    tcase_add_test(tests, errors_match_the_spread_in_small_bins_and_bound_it_in_all);
    tcase_add_test(tests, a_map_changes_nothing_else);
    tcase_add_test(tests, ranks_merging_and_resuming_give_one_digest);
    tcase_add_test(tests, the_files_name_the_pairs_and_agree_with_the_records);
    tcase_add_test(tests, mixed_sources_have_the_sensitivity_of_their_sum);
    tcase_add_test(tests, unsuitable_scenes_are_refused);
}
