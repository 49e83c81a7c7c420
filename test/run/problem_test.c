/* Every kind of problem runs, stops, is saved and is loaded again through the same calls. */
#include "load/input.h"
#include "run/run.h"
#include "support/suite.h"
#include "support/summary.h"

#define SLAB                                                                                                 \
    "units: mm\nphotons: 300\nmedia: {tissue: {mua: 0.01, mus: 2, g: 0.5, n: 1.4}}\n"                        \
    "geometry: {type: voxels, size: [20, 20, 3], spacing: 1, fill: tissue}\n"

static const char *const INPUTS[] = {
    SLAB "records: 40\nsource: {type: pencil, position: [10.1, 10.3, 0]}\n"
         "detectors: {near: {position: [11, 10, 0], radius: 2}, wide: {position: [10, 10, 0], radius: 9}}\n",
    SLAB "source: {type: pencil, position: [10, 10, 0]}\nsweep: {media.tissue.mua: [0.01, 0.1, 1]}\n",
#ifdef TURBID_LAPACK
    ("units: um\norders: 6\nlight: {wavelength: 0.633, polarization: s}\nsweep: {light.theta: [0, 10, 20]}\n"
     "grating: {period: 1, layers: [{thickness: 0.5, n: 1, shapes: [{type: line, width: 0.5, n: 1.5}]}]}\n"),
#endif
};

/* Prints the count of the datasets, which must be equal to the bit. */
#define SAME_DATASETS                                                                                        \
    "/usr/bin/python3 -c \"import h5py, numpy\n"                                                             \
    "a, b, names = h5py.File('first.h5'), h5py.File('again.h5'), []\n"                                       \
    "a.visititems(lambda name, item: names.append(name) if isinstance(item, h5py.Dataset) else None)\n"      \
    "for name in names: assert repr(numpy.array(a[name]).tolist()) == repr(numpy.array(b[name]).tolist()), " \
    "name\n"                                                                                                 \
    "print(len(names))\""

static Scene scene;
static GratingSweep gratings;
static TurbidError error;

static void assert_true(bool ok) { ck_assert_msg(ok, "%s", error.message); }

static Problem problem_of(const char *text) {
    if (strstr(text, "grating:")) {
        assert_true(gratings_create(grating_input_read_stored("input", text, &error), &gratings, &error));
        return grating_problem(&gratings);
    }
    assert_true(scene_read_text("input", text, (Settings){0}, &scene, &error));
    return transport_problem(&scene);
}

static void free_problem(void) {
    scene_free(&scene);
    gratings_free(&gratings);
}

static Result run_alone(Problem problem, const atomic_bool *stop) {
    Communicator *comm = comm_open_alone(&error);
    Result result;
    assert_true(run_problem(comm, problem, &(RunOptions){.threads = 1, .stop = stop}, &result, &error));
    comm_close(comm);
    return result;
}

START_TEST(a_result_is_loaded_whole_and_saved_again) {
    const Problem problem = problem_of(INPUTS[_i]);
    Result first = run_alone(problem, NULL), loaded;
    ck_assert(summary_is_done(&first.summary));
    ck_assert_uint_eq(first.sums.items, problem_size(problem).items);
    assert_true(result_write(&first, folder_path("first.h5"), "first.h5", &error));
    ResultFile *file = result_open_any(folder_path("first.h5"), &loaded, &error);
    assert_true(file && result_load(file, &loaded, &error) && result_load(file, &loaded, &error));
    result_close(file);
    ck_assert(problem_is_same(problem, result_problem(&loaded)));
    ck_assert_uint_eq(loaded.records.count, scene.records);
    assert_true(result_write(&loaded, folder_path("again.h5"), "again.h5", &error));
    ck_assert_int_gt(strtol(succeeded(command_run(SAME_DATASETS)).out, NULL, 10), 10);
    result_free(&loaded);
    result_free(&first);
}
END_TEST

START_TEST(a_stop_without_a_checkpoint_gives_an_unfinished_result) {
    const Problem problem = problem_of(INPUTS[_i]);
    const atomic_bool stop = true;
    Result stopped = run_alone(problem, &stop);
    ck_assert_str_eq(stopped.summary.status, STATUS_UNFINISHED);
    ck_assert_uint_lt(stopped.summary.photons, problem_size(problem).items);
    result_free(&stopped);
}
END_TEST

SUITE(problem) {
    enum { COUNT = sizeof INPUTS / sizeof *INPUTS };
    tcase_add_checked_fixture(tests, NULL, free_problem);
    tcase_add_loop_test(tests, a_result_is_loaded_whole_and_saved_again, 0, COUNT);
    tcase_add_loop_test(tests, a_stop_without_a_checkpoint_gives_an_unfinished_result, 0, COUNT);
}
