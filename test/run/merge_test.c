/* Merged shards are one long run, and no photon counts twice. */
#include "backend/sweep_job.h"
#include "load/input.h"
#include "run/gather.h"
#include "support/bins.h"
#include "support/suite.h"
#include "support/summary.h"

#include <math.h>

#define RUN TURBID " run scene.yaml --threads 1 --json "
#define MERGE TURBID " merge --json "

/* Photons 0 to 299 in a.h5, and 300 to 999 in b.h5. */
static void write_shards(void) {
    folder_write("scene.yaml", QUICK_SCENE);
    succeeded(command_run(RUN "-n 300 -o a.h5 && " RUN "-n 700 --first-photon 300 -o b.h5"));
}

START_TEST(adjacent_shards_are_one_long_run_that_can_be_extended) {
    const Command merged = command_run(MERGE "b.h5 a.h5 -o all.h5");
    ck_assert(same_digest(merged, command_run(RUN "-o whole.h5")));
    ck_assert_str_eq(command_run(TURBID " info --json all.h5").out, merged.out);
    ck_assert_ptr_nonnull(strstr(succeeded(command_run(RUN "-o all.h5")).err, "already holds this run"));
    const Command extended = command_run(RUN "-n 1500 -o all.h5");
    ck_assert(same_digest(extended, command_run(RUN "-n 1500 -o longer.h5")));
    ck_assert_double_eq(json_number(extended.out, "photons_resumed"), 1000);
}
END_TEST

START_TEST(a_gap_is_kept_until_it_is_filled) {
    succeeded(command_run(RUN "-n 1 --first-photon 1000 -o c.h5 && " MERGE "c.h5 a.h5 -o ends.h5"));
    assert_stopped(command_run(RUN "-n 301 -o ends.h5"), 2, "--force");
    assert_stopped(command_run(MERGE "ends.h5 b.h5 c.h5 -o all.h5"), 2, "photon 1000 of seed 1");
    ck_assert(same_digest(command_run(MERGE "ends.h5 b.h5 -o all.h5"), command_run(RUN "-n 1001")));
}
END_TEST

START_TEST(seeds_are_weighted_by_their_photons) {
    const char *small = succeeded(command_run(TURBID " info --json a.h5")).out;
    const char *large = succeeded(command_run(RUN "-n 9700 --seed 7 -o c.h5")).out;
    const Command merged = command_run(MERGE "c.h5 a.h5 -o all.h5");
    ck_assert(same_digest(merged, command_run(MERGE "a.h5 c.h5 -o other.h5")));
    ck_assert_double_eq(json_number(merged.out, "photons"), 10000);
    ck_assert_double_eq_tol(json_balance(merged.out, "absorbed"),
                            0.03 * json_balance(small, "absorbed") + 0.97 * json_balance(large, "absorbed"),
                            1e-12);
    Result all;
    TurbidError error;
    ck_assert(result_read_header(folder_path("all.h5"), &all, &error));
    const SeedRange expected[] = {{1, .photons = {0, 300}}, {7, .photons = {0, 9700}}};
    ck_assert_uint_eq(all.range_count, 2);
    ck_assert_mem_eq(all.ranges, expected, sizeof expected);
    result_free(&all);
}
END_TEST

START_TEST(the_errors_of_the_totals_are_those_of_one_run) {
    const char *merged = json_after(succeeded(command_run(MERGE "b.h5 a.h5 -o all.h5")).out, "balance");
    ck_assert_double_gt(json_number(json_after(merged, "absorbed"), "stderr"), 0);
    ck_assert_str_eq(merged, json_after(succeeded(command_run(RUN "-o whole.h5")).out, "balance"));
}
END_TEST

static Estimate whole_fluence(const char *name) {
    Result result;
    TurbidError error;
    Estimate value = {0};
    ResultFile *file = result_open(folder_path(name), &result, &error);
    ck_assert(file &&
              result_read_bins(file, result.scene.tallies, (Range){0, 1}, &value.mean, &value.error, &error));
    result_close(file);
    result_free(&result);
    return value;
}

/* Runs this short are one batch each, so the standard error is that of two values. */
START_TEST(the_error_of_a_bin_comes_from_the_batches_of_all_shards) {
    succeeded(command_run(RUN "-n 1 --seed 2 -o c.h5 && " RUN "-n 1 --seed 3 -o d.h5 && " MERGE
                              "c.h5 d.h5 -o all.h5"));
    const double spread = fabs(whole_fluence("c.h5").mean - whole_fluence("d.h5").mean);
    ck_assert_double_gt(spread, 0);
    ck_assert_double_eq_tol(whole_fluence("all.h5").error, spread / 2, 1e-9);
}
END_TEST

static const struct {
    const char *before, *operands, *words;
} REFUSALS[] = {
    {"true", "a.h5 b.h5", "missing -o"},
    {"true", "a.h5 b.h5 a.h5 -o all.h5", "a.h5 and a.h5 both hold photon 0 of seed 1"},
    {RUN "-n 9 --first-photon 999 -o c.h5", "c.h5 a.h5 b.h5 -o all.h5", "b.h5 and c.h5 both hold photon 999"},
    {RUN "--seed 2 --set media.gel.g=0.70000001 -o c.h5", "a.h5 c.h5 -o all.h5",
     "c.h5 holds a run of another"},
    {"cp " SOURCE_FILE("test/fixtures/result-v1.h5") " c.h5", "c.h5 a.h5 -o all.h5",
     "c.h5 has physics version 1 and a.h5"},
    {"true", "a.h5 c.h5 -o all.h5", "c.h5"},
    {"truncate -s -1 b.h5", "a.h5 b.h5 -o all.h5", "cut short"},
    {"true", "scene.yaml a.h5 -o all.h5", "not an HDF5 file"},
    {"ln -s b.h5 link", "a.h5 b.h5 -o link --force", "never replaced"},
    {"cp scene.yaml all.h5", "a.h5 b.h5 -o all.h5", "--force"},
};

START_TEST(a_refusal_changes_no_file) {
    const char *before = succeeded(command_run("%s >/dev/null && cksum *", REFUSALS[_i].before)).out;
    assert_stopped(command_run(MERGE "%s", REFUSALS[_i].operands), 2, REFUSALS[_i].words);
    ck_assert_str_eq(command_run("cksum *").out, before);
}
END_TEST

START_TEST(a_finished_checkpoint_is_its_result) {
    const Command run = command_run(RUN "-n 500 --first-photon 1000 --no-error-bars --checkpoint ck -o c.h5");
    ck_assert(same_digest(command_run(MERGE "ck -o again.h5"), run));
    ck_assert(same_digest(command_run(MERGE "a.h5 ck b.h5 -o all.h5"), command_run(RUN "-n 1500")));
    succeeded(command_run(
        "/usr/bin/python3 -c \"import h5py, numpy; f = h5py.File('all.h5'); "
        "assert numpy.isnan(f['tallies/map/stderr']).all() and f['balance/absorbed/stderr'][()] > 0\""));
    assert_stopped(command_run(MERGE "ck c.h5 -o twice.h5"), 2, "would count twice");
}
END_TEST

/* Its points differ in their volumes, so only the checkpoint can tell what they are. */
#define SWEPT_VOXELS                                                                                         \
    "units: mm\nphotons: 300\nmedia: {a: {mua: 1, mus: 3, g: 0, n: 1}, b: {mua: 2, mus: 3, g: 0, n: 1}}\n"   \
    "geometry: {type: voxels, size: [4, 4, 3], spacing: 1, origin: [-2, -2, 0], fill: a,\n"                  \
    "  shapes: [{type: sphere, center: [0, 0, 1], radius: 1, medium: b}]}\n"                                 \
    "source: {type: pencil, position: [0.1, 0.1, 0]}\nsweep: {geometry.shapes.0.radius: [1, 1.5, 2]}\n"

/* What a run would have saved had it done only the first point, and the last point's photons from 100 on. */
static void save_uneven_shard(const Scene *scene) {
    TurbidError error;
    Accumulator accumulator;
    Job job;
    Batch batch;
    const Parts parts = parts_of(scene);
    ck_assert(
        accumulator_create(&accumulator, parts.counters, &error) &&
        batch_create(&batch, parts.part_counters, &error) &&
        scene_job_create(scene, (JobOptions){.backend = backend_choose("scalar", &error)}, &job, &error));
    const atomic_bool never = false;
    const Range ranges[] = {{0, 300}, {700, 900}};
    for (uint64_t i = 0; i < 2; i++) {
        job.run(job.context, ranges[i], &batch, &never);
        Sums own = sums_part(&accumulator.sums, 2 * i, parts.part_counters);
        sums_fold(&own, &batch, range_size(ranges[i]), 0, 1);
        sums_count_batches(&accumulator.sums, 2 * i, parts.part_counters, range_size(ranges[i]), 1);
    }
    const RunMetadata metadata = metadata_of_problem(transport_problem(scene), 0);
    ck_assert(accumulator_note_items(&accumulator, ranges, 2, 2, &error) && folder_make(folder_path("ck")));
    const Summary summary = metadata_summary(&metadata, &accumulator.sums);
    ck_assert(shard_save(&metadata, &summary, &accumulator,
                         shard_path(folder_path("ck"), (ShardName){7, 0, 0}).text, &error));
    job.detach(&job);
    batch_free(&batch);
    accumulator_free(&accumulator);
}

START_TEST(an_unfinished_sweep_becomes_a_result_that_a_run_completes) {
    folder_write("scene.yaml", SWEPT_VOXELS);
    Scene scene;
    TurbidError error;
    ck_assert_msg(scene_read_text("scene", SWEPT_VOXELS, (Settings){0}, &scene, &error), "%s", error.message);
    save_uneven_shard(&scene);
    scene_free(&scene);
    const Command merged = succeeded(command_run(MERGE "ck -o all.h5"));
    ck_assert_ptr_null(strstr(merged.err, "lacks"));
    const char *second = strchr(merged.out, '\n') + 1, *third = strchr(second, '\n') + 1;
    ck_assert(json_number(merged.out, "photons") == 300 && json_number(third, "photons") == 200);
    ck_assert(strncmp(json_after(json_after(second, "absorbed"), "mean"), "null", 4) == 0);
    assert_stopped(command_run(RUN "-n 1 --first-photon 100 -o c.h5 >c.json && " MERGE "all.h5 c.h5 -o d.h5"),
                   2, "photon 100");
    succeeded(command_run(RUN "-o all.h5 >ours.json && " RUN "-o whole.h5 >theirs.json"));
    ck_assert_str_eq(command_run("grep -o 'digest[^,]*' ours.json").out,
                     command_run("grep -o 'digest[^,]*' theirs.json").out);
    ck_assert_double_gt(json_number(folder_read("ours.json"), "photons_resumed"), 0);
}
END_TEST

START_TEST(points_that_a_shard_lacks_are_made_again) {
    folder_write("scene.yaml", QUICK_SCENE "sweep: {media.gel.mus: [1, 30]}\n");
    succeeded(command_run(
        RUN "-n 50 --checkpoint ck && /usr/bin/python3 -c \"import glob, h5py, numpy; "
            "f = h5py.File(glob.glob('ck/*.h5')[0], 'r+'); del f['sweep/scenes']; "
            "f.attrs['lacks'] = numpy.array(b'points', h5py.string_dtype('utf-8', 6)); f.close()\""));
    ck_assert_str_eq(succeeded(command_run(MERGE "ck -o all.h5")).err, "");
    succeeded(command_run("/usr/bin/python3 " SOURCE_FILE("test/result/same.py") " scene.h5 all.h5"));
}
END_TEST

START_TEST(a_run_fills_the_gap_in_a_result) {
    succeeded(command_run(RUN "-n 1 --first-photon 1000 -o c.h5 && " MERGE "c.h5 a.h5 -o ends.h5"));
    const Command filled = command_run(RUN "-n 1200 -o ends.h5");
    ck_assert(same_digest(filled, command_run(RUN "-n 1200")));
    ck_assert_double_eq(json_number(filled.out, "photons_resumed"), 301);
}
END_TEST

START_TEST(force_replaces_the_output) {
    const Command merged = command_run("echo notes >all.h5 && " MERGE "a.h5 b.h5 -o all.h5 --force");
    ck_assert(same_digest(merged, command_run(TURBID " info --json all.h5")));
}
END_TEST

SUITE(merge) {
    tcase_add_checked_fixture(tests, write_shards, NULL);
    tcase_add_test(tests, adjacent_shards_are_one_long_run_that_can_be_extended);
    tcase_add_test(tests, a_gap_is_kept_until_it_is_filled);
    tcase_add_test(tests, seeds_are_weighted_by_their_photons);
    tcase_add_test(tests, the_errors_of_the_totals_are_those_of_one_run);
    tcase_add_test(tests, the_error_of_a_bin_comes_from_the_batches_of_all_shards);
    tcase_add_loop_test(tests, a_refusal_changes_no_file, 0, sizeof REFUSALS / sizeof *REFUSALS);
    tcase_add_test(tests, a_finished_checkpoint_is_its_result);
    tcase_add_test(tests, an_unfinished_sweep_becomes_a_result_that_a_run_completes);
    tcase_add_test(tests, points_that_a_shard_lacks_are_made_again);
    tcase_add_test(tests, a_run_fills_the_gap_in_a_result);
    tcase_add_test(tests, force_replaces_the_output);
}
