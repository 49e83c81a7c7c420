/* A file says where each counter lies and what a count is worth, whatever today's program would choose. */
#include "result/result.h"
#include "support/bins.h"
#include "support/suite.h"
#include "support/summary.h"
#include "tally/layout.h"

#define RUN TURBID " run scene.yaml --threads 1 --json "
#define PYTHON "/usr/bin/python3 "

#define BOX                                                                                                  \
    "units: mm\nphotons: 200\nmedia: {a: {mua: 0.1, mus: 3, g: 0.5, n: 1.4}}\n"                              \
    "geometry: {type: voxels, size: [4, 4, 3], spacing: 1, origin: [-2, -2, 0], fill: a}\n"                  \
    "source: {type: pencil, position: [0.1, 0.1, 0]}\ndetectors: {top: {position: [1, 0, 0], radius: 1}}\n"
#define FLUENCE                                                                                              \
    "tallies: {F: {quantity: fluence, grid: voxels}}\nregions: {core: {tally: F, box: {z: [0, 1]}}}\n"

static const char *const SCENES[] = {
    BOX FLUENCE,
    BOX FLUENCE "sweep: {media.a.mus: [1, 30]}\n",
    BOX "sweep: {media.a.mua: [0.1, 0.2, 0.4], media.a.mus: [1, 3]}\nreuse_paths: true\n",
};
enum { SCENE_COUNT = sizeof SCENES / sizeof *SCENES };

static const char *readings(Command command) { return json_after(succeeded(command).out, "balance"); }

START_TEST(h5py_computes_the_means_from_the_file_alone) {
    folder_write("scene.yaml", SCENES[_i]);
    succeeded(command_run(RUN "&& " PYTHON SOURCE_FILE("test/result/sums.py") " scene.h5"));
}
END_TEST

START_TEST(another_order_changes_no_number_and_no_digest) {
    folder_write("scene.yaml", SCENES[_i]);
    const Command first = succeeded(command_run(RUN));
    succeeded(command_run(PYTHON SOURCE_FILE("test/result/shuffle.py") " scene.h5"));
    ck_assert_str_eq(succeeded(command_run(TURBID " info --json scene.h5")).out, first.out);
    ck_assert(same_digest(command_run(TURBID " merge --json scene.h5 -o again.h5"), first));
    const Command longer = command_run(RUN "-n 300 %s", _i ? "" : "--scoring events");
    ck_assert(same_digest(longer, command_run(RUN "-n 300 -o whole.h5")));
    ck_assert_double_eq(json_number(longer.out, "photons_resumed"), 200);
}
END_TEST

/* As if a program with other rules had counted the fluence in units four times as large. */
static void write_with_other_quantum(void) {
    Result result;
    TurbidError error;
    ResultFile *file = result_open(folder_path("scene.h5"), &result, &error);
    ck_assert(file && result_read_sums(file, &result, &error) &&
              result_read_volume(file, &result.scene, &error));
    result_close(file);
    Block blocks[64];
    ck_assert_uint_le(layout_blocks(&result.scene, NULL), 64);
    for (size_t i = layout_blocks(&result.scene, blocks); i-- > 0;)
        if (strncmp(blocks[i].name, "tallies/F", strlen("tallies/F")) == 0) result.scene.quanta[i] *= 4;
    result_set_digest(&result);
    ck_assert(result_write(&result, folder_path("other.h5"), "other.h5", &error));
    result_free(&result);
}

static double fluence_in(const char *name) {
    Result result;
    TurbidError error;
    double mean = 0, standard_error = 0;
    ResultFile *file = result_open(folder_path(name), &result, &error);
    ck_assert(file &&
              result_read_bins(file, result.scene.tallies, (Range){30, 31}, &mean, &standard_error, &error));
    result_close(file);
    result_free(&result);
    return mean;
}

START_TEST(the_quantum_is_the_files_and_is_in_the_digest) {
    folder_write("scene.yaml", SCENES[0]);
    const Command first = succeeded(command_run(RUN));
    write_with_other_quantum();
    const Command again = command_run(TURBID " merge --json other.h5 -o again.h5");
    ck_assert(same_digest(again, command_run(TURBID " info --json other.h5")) && !same_digest(again, first));
    ck_assert_str_eq(readings(again), readings(first));
    ck_assert_double_gt(fluence_in("scene.h5"), 0);
    ck_assert_double_eq(fluence_in("again.h5"), 4 * fluence_in("scene.h5"));
    assert_stopped(command_run(RUN "-n 300 -o other.h5"), 2, "other quanta");
    assert_stopped(command_run(RUN "--seed 2 -o b.h5 >b.json && " TURBID " merge b.h5 other.h5 -o c.h5"), 2,
                   "other quanta");
}
END_TEST

START_TEST(a_quantum_that_was_altered_is_damage) {
    folder_write("scene.yaml", SCENES[1]);
    succeeded(command_run(RUN "&& " PYTHON "-c \"import h5py; f = h5py.File('scene.h5', 'r+'); "
                              "f['exact/quanta'][1, -1] *= 2; f.close()\""));
    assert_stopped(command_run(TURBID " info scene.h5"), 2, "cannot read its exact sums");
}
END_TEST

SUITE(blocks) {
    tcase_add_loop_test(tests, h5py_computes_the_means_from_the_file_alone, 0, SCENE_COUNT);
    tcase_add_loop_test(tests, another_order_changes_no_number_and_no_digest, 0, SCENE_COUNT);
    tcase_add_test(tests, the_quantum_is_the_files_and_is_in_the_digest);
    tcase_add_test(tests, a_quantum_that_was_altered_is_damage);
}
