/* A large result is the same whoever normalises and compresses it. */
#include "support/suite.h"
#include "support/summary.h"

/* 20 chunks of sums, and 19 of each estimate; in the sweep, chunks end within points. */
#define SCENE                                                                                                \
    "units: mm\nphotons: 1500\nmedia: {gel: {mua: 0.01, mus: 0.05, g: 0.5, n: 1}}\n"                         \
    "geometry: {type: voxels, size: [85, 85, 85], spacing: 1, fill: gel}\n"                                  \
    "source: {type: rectangle, width: 85, height: 85, position: [42.5, 42.5, 0]}\n"                          \
    "tallies: {light: {quantity: fluence, grid: voxels}}\n"

static const struct {
    const char *scene, *options;
} CASES[] = {{SCENE, ""},
             {SCENE, "--scoring events"},
             {SCENE "sweep: {media.gel.mus: {from: 0.1, to: 1, steps: 300}}\n",
              "-n 20 --set 'geometry.size=[11,11,11]' --set geometry.spacing=8"}};

/* Merging checks the sums and the volume against their digests, and works out every estimate again. */
START_TEST(ranks_and_threads_write_the_result_of_one) {
    folder_write("scene.yaml", CASES[_i].scene);
    succeeded(command_run(MPIRUN "3 --bind-to none " TURBID " run scene.yaml --quiet --threads 2 %s",
                          CASES[_i].options));
    succeeded(command_run("OMP_THREAD_LIMIT=1 " TURBID " merge scene.h5 -o again.h5"));
    succeeded(command_run("/usr/bin/python3 " SOURCE_FILE("test/result/same.py") " scene.h5 again.h5"));
}

SUITE(packers) {
    tcase_add_loop_test(tests, ranks_and_threads_write_the_result_of_one, 0, sizeof CASES / sizeof *CASES);
}
