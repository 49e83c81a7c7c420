/* Files that released programs wrote open whole. They stand for users' files, so never write them again. The
 * digests here are those that their writers give. */
#include "result/result.h"
#include "support/suite.h"
#include "support/summary.h"

#define FIXTURES SOURCE_FILE("test/fixtures/")
#define PYTHON "/usr/bin/python3 "
#define MERGE TURBID " merge "

static void copy_result(const char *name) { succeeded(command_run("cp " FIXTURES "%s.h5 old.h5", name)); }

static void copy_shard(const char *name) {
    succeeded(command_run("mkdir ck && cp " FIXTURES "%s.h5 ck/0000000000000007-0-0.h5", name));
}

static void assert_says(const char *text, const char *words) {
    ck_assert_msg(strstr(text, words), "no '%s' in %.2000s", words, text);
}

static const char *const RESULTS[] = {"result-v1",  "layers-v1", "world-v1", "reuse-v1",
                                      "grating-v1", "layers-v2", "sweep-v2", "grating-v2"};

/* Merging one file computes every estimate afresh from its exact sums. */
START_TEST(the_exact_sums_give_the_stored_estimates_and_digest) {
    copy_result(RESULTS[_i]);
    succeeded(command_run(TURBID " info old.h5 && " MERGE "old.h5 -o new.h5 && " TURBID " info new.h5"));
    succeeded(command_run(PYTHON SOURCE_FILE("test/result/same.py") " old.h5 new.h5"));
    if (!strstr(RESULTS[_i], "grating"))
        succeeded(command_run(PYTHON SOURCE_FILE("test/result/sums.py") " new.h5"));
}
END_TEST

static const struct {
    const char *result, *shard, *digest;
} PAIRS[] = {{"layers-v1", "layers-piece-v1", "b41d7b39338d1c384addb90c09ba5d9e"},
             {"world-v1", "world-piece-v1", "a8f00fb8659464b17a089e57daa1a562"}};

START_TEST(a_checkpoint_and_a_result_merge_into_the_old_digest) {
    copy_result(PAIRS[_i].result);
    copy_shard(PAIRS[_i].shard);
    assert_says(succeeded(command_run(MERGE "ck old.h5 -o all.h5")).out, PAIRS[_i].digest);
    succeeded(command_run(MERGE "ck -o part.h5"));
    const Command merged = succeeded(command_run(MERGE "part.h5 old.h5 -o again.h5"));
    assert_says(merged.out, PAIRS[_i].digest);
    ck_assert_ptr_null(strstr(merged.err, "lacks"));
}
END_TEST

START_TEST(a_shard_of_format_2_holds_its_points_and_volume) {
    copy_shard("sweep-piece-v2");
    const Command merged = succeeded(command_run(MERGE "ck -o all.h5"));
    assert_says(merged.out, "58a09434931320affc81f70bcdd3e42a");
    ck_assert_ptr_null(strstr(merged.err, "lacks"));
}
END_TEST

START_TEST(a_point_keeps_its_old_digest) {
    copy_result("reuse-v1");
    assert_says(succeeded(command_run(TURBID " info --json old.h5")).out, "941f3f73bc4e9a0ea7fbb057c0802fc5");
}
END_TEST

static Result head_of(const char *fixture) {
    copy_result(fixture);
    Result result;
    TurbidError error;
    ResultFile *file = result_open(folder_path("old.h5"), &result, &error);
    ck_assert_msg(file && result_read_points(file, &result, &error), "%s", error.message);
    result_close(file);
    return result;
}

START_TEST(an_old_scene_keeps_its_meaning) {
    Result layers = head_of("layers-v1"), world = head_of("world-v1"), sweep = head_of("reuse-v1");
    /* They were given at z = -3 and at z = 1.5 in a slab of 2. */
    const Detector *top = &layers.scene.detectors[0], *under = &layers.scene.detectors[1];
    ck_assert(top->shape == DETECTOR_FLAT && top->position[2] == 0 && top->direction[2] == 1);
    ck_assert(under->position[2] == 2 && under->direction[2] == -1);
    ck_assert_double_eq(layers.scene.rois[1].to[AXIS_Z], 2);
    ck_assert(world.scene.geometry.is_from_world && !world.scene.geometry.reentry);
    ck_assert_int_eq(world.scene.detectors->shape, DETECTOR_BALL);
    Scene point;
    ck_assert(sweep_make_point(sweep.scene.sweep, 5, &point, &(TurbidError){0}));
    ck_assert_double_eq(point.detectors->position[2], 0);
    scene_free(&point);
    result_free(&layers);
    result_free(&world);
    result_free(&sweep);
}
END_TEST

START_TEST(an_old_checkpoint_is_not_resumed_but_becomes_a_result) {
    copy_shard("piece-v1");
    folder_write("scene.yaml", QUICK_SCENE);
    const char *before = succeeded(command_run("cksum ck/*.h5")).out;
    assert_stopped(command_run(TURBID " run scene.yaml --checkpoint ck -n 1e7 --set tallies.map.x.bins=2 "
                                      "--set tallies.map.y.bins=3"),
                   2, "has physics version 1");
    ck_assert_str_eq(command_run("cksum ck/*.h5").out, before);
    const Command saved = command_run(TURBID " info --json ck");
    ck_assert_int_eq(saved.status, 75);
    assert_says(saved.err, "cannot resume it, but 'turbid merge'");
    const char *merged = succeeded(command_run(MERGE "--json ck -o all.h5")).out;
    ck_assert_double_eq(json_number(merged, "photons"), 169600);
    ck_assert_double_eq(json_number(merged, "physics_version"), 1);
    ck_assert_str_eq(json_after(merged, "balance"), json_after(saved.out, "balance"));
}
END_TEST

/* Only the last of its three points has photons. */
START_TEST(an_old_sweep_gets_its_points_and_volume_back) {
    copy_shard("sweep-piece-v1");
    const Command merged = succeeded(command_run(MERGE "ck -o all.h5"));
    assert_says(merged.out, "0eef64b312be9b46a78df5b4c8d99aa5");
    ck_assert_ptr_null(strstr(merged.err, "lacks"));
    succeeded(command_run(
        PYTHON "-c \"import h5py, numpy; f = h5py.File('all.h5'); F = f['tallies/F/mean'][:]; "
               "assert f['volume/labels'][:].all() and F[2].sum() > 0; "
               "assert numpy.isnan(F[:2]).all() and numpy.isnan(f['balance/absorbed/mean'][0])\""));
}
END_TEST

static const struct {
    const char *shard, *words;
} LACKS[] = {{"world-piece-v1", "lacks its volume"},
             {"shapes-piece-v1", "lacks the scenes of its points"},
             {"grating-piece-v1", "the others are NaN"}};

START_TEST(a_result_says_what_its_checkpoint_lacked) {
    copy_shard(LACKS[_i].shard);
    assert_says(succeeded(command_run(MERGE "ck -o all.h5")).err, LACKS[_i].words);
    assert_says(succeeded(command_run(TURBID " info all.h5")).err, LACKS[_i].words);
}
END_TEST

/* Its array's axes run along -y, z and -x. */
START_TEST(scales_are_in_the_scenes_own_coordinates) {
    copy_result("world-v1");
    succeeded(command_run(MERGE "old.h5 -o new.h5 && " PYTHON "-c \"import h5py; f = h5py.File('new.h5'); "
                                "axes = [(d.keys(), d[0][0], d[0][1]) for d in f['tallies/F/mean'].dims]; "
                                "assert axes == [(['y'], 21, 20), (['z'], 33, 34), (['x'], 14, 13)], axes; "
                                "assert f['volume/x'][0] == 14\""));
}
END_TEST

START_TEST(merging_tells_where_the_records_are) {
    copy_result("world-v1");
    assert_says(succeeded(command_run(MERGE "old.h5 -o new.h5")).err, "records of old.h5");
}
END_TEST

SUITE(fixtures) {
    tcase_add_loop_test(tests, the_exact_sums_give_the_stored_estimates_and_digest, 0,
                        sizeof RESULTS / sizeof *RESULTS);
    tcase_add_loop_test(tests, a_checkpoint_and_a_result_merge_into_the_old_digest, 0,
                        sizeof PAIRS / sizeof *PAIRS);
    tcase_add_test(tests, a_shard_of_format_2_holds_its_points_and_volume);
    tcase_add_test(tests, a_point_keeps_its_old_digest);
    tcase_add_test(tests, an_old_scene_keeps_its_meaning);
    tcase_add_test(tests, an_old_checkpoint_is_not_resumed_but_becomes_a_result);
    tcase_add_test(tests, an_old_sweep_gets_its_points_and_volume_back);
    tcase_add_loop_test(tests, a_result_says_what_its_checkpoint_lacked, 0, sizeof LACKS / sizeof *LACKS);
    tcase_add_test(tests, scales_are_in_the_scenes_own_coordinates);
    tcase_add_test(tests, merging_tells_where_the_records_are);
}
