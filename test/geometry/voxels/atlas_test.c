/* Volumes with more labels than a byte holds. digest_test.c runs test/scenes/atlas.yaml on every back end. */
#include "config/tree.h"
#include "support/random.h"
#include "support/simulate.h"
#include "support/suite.h"
#include "support/summary.h"

#define RUN TURBID " run --json --quiet --threads 1 "

/* Takes the labels. */
#define BLOCK                                                                                                \
    "units: mm\nphotons: 3000\n"                                                                             \
    "media: {a: {mua: 0.05, mus: 2, g: 0, n: 1.4}, b: {mua: 0.3, mus: 2, g: 0.5, n: 1.5}}\n"                 \
    "geometry: {type: voxels, size: [6, 5, 4], spacing: 1, labels: {%s},\n"                                  \
    "  shapes: [{type: slab, axis: z, from: 0, to: 3, label: 1000},\n"                                       \
    "    {type: box, from: [2, 1, 1], to: [4, 4, 4], label: 1001}]}\n"                                       \
    "source: {type: pencil, position: [1.5, 2.5, 0]}\n"                                                      \
    "detectors: {near: {position: [3, 2.5, 0], radius: 1.5}}\n"                                              \
    "tallies: {map: {quantity: sensitivity, grid: voxels}}\n"

static const size_t UNUSED_LABELS[] = {31, 253, 254, 999};

START_TEST(labels_without_voxels_change_no_result) {
    const size_t unused = UNUSED_LABELS[_i];
    char labels[10000] = "1000: a, 1001: b";
    const Simulation *few = simulate(BLOCK, labels);
    for (size_t i = 1, end = strlen(labels); i <= unused; i++)
        end += (size_t)snprintf(labels + end, sizeof labels - end, ", %zu: a", i);
    const Simulation *many = simulate(BLOCK, labels);
    ck_assert_uint_eq(many->scene.geometry.volume->width, unused + 2 > 255 ? 2 : 1);
    for (size_t i = 0; i < 2; i++) {
        const Estimate path = detected_mean(&few->layout, &few->sums, 0, MEAN_PATHS, 0, i),
                       again = detected_mean(&many->layout, &many->sums, 0, MEAN_PATHS, 0, unused + i);
        ck_assert_double_gt(path.mean, 0);
        ck_assert(again.mean == path.mean && again.error == path.error);
        ck_assert_double_eq(simulated_tissue(many, unused + i).mean, simulated_tissue(few, i).mean);
        ck_assert_double_eq(simulated_tissue(many, unused + i).error, simulated_tissue(few, i).error);
    }
    ck_assert_double_eq(detected_mean(&many->layout, &many->sums, 0, MEAN_PATHS, 0, 0).mean, 0);
    for (uint64_t voxel = 0; voxel < many->scene.geometry.volume->voxels; voxel++)
        ck_assert_double_eq(simulated_bin(many, "map", voxel).mean, simulated_bin(few, "map", voxel).mean);
}
END_TEST

/* A clear rod of 300 voxels of 0.01 mm, whose labels fall from the highest. The even ones absorb 0.2/mm. */
static void write_rod(uint32_t labels) {
    succeeded(command_run("/usr/bin/python3 -c \"import h5py, numpy; h5py.File('rod.h5', 'w')['labels'] = "
                          "(%u - numpy.arange(300)).astype('u2').reshape(1, 1, 300)\"",
                          labels));
    FILE *file = fopen(folder_path("scene.yaml"), "we");
    ck_assert_ptr_nonnull(file);
    fputs("units: mm\nphotons: 10\nsource: {type: pencil, position: [0.5, 0.5, 0]}\n"
          "media: {even: {mua: 0.2, mus: 0}, odd: {mua: 0, mus: 0}}\n"
          "detectors: {end: {position: [0.5, 0.5, 3], direction: [0, 0, -1], radius: 0.4}}\n"
          "geometry:\n  type: voxels\n  file: rod.h5\n  spacing: [1, 1, 0.01]\n  labels:\n",
          file);
    for (uint32_t label = 1; label <= labels; label++)
        fprintf(file, "    %u: %s\n", label, label % 2 ? "odd" : "even");
    ck_assert_int_eq(fclose(file), 0);
}

#define HEAT "--set 'tallies.heat={quantity: absorption, grid: voxels}' "

static double queried(const char *label) {
    return json_number(succeeded(command_run(TURBID " query scene.h5 heat --json --label %s", label)).out,
                       "integral");
}

START_TEST(the_highest_label_is_run_stored_and_queried) {
    write_rod(65535);
    succeeded(command_run(RUN "scene.yaml " HEAT ">summary.json"));
    assert_close(queried("even"), 1 - exp(-0.3), 1e-4);
    assert_close(queried("65534"), 1 - exp(-0.002), 1e-3);
}
END_TEST

START_TEST(ranks_get_the_whole_volume_and_records_have_every_path) {
    write_rod(300);
    const Command alone = succeeded(command_run(RUN "scene.yaml --set records=10"));
    assert_close(json_balance(alone.out, "absorbed"), 1 - exp(-0.3), 1e-5);
    ck_assert(same_digest(alone, command_run(MPIRUN "2 " RUN "scene.yaml --scoring events -o ranks.h5")));
    succeeded(command_run("/usr/bin/python3 -c \"import h5py; "
                          "paths = h5py.File('scene.h5')['detectors/end/records/paths'][:]; "
                          "assert paths.shape == (10, 300) and abs(paths - 0.01).max() < 1e-6\""));
}
END_TEST

#define SWEPT "--set reuse_paths=true --set 'sweep={media.even.mua: [0.2, 0.6]}' "

START_TEST(paths_are_reused_through_hundreds_of_tissues_or_layers) {
    write_rod(300);
    if (_i)
        succeeded(command_run("sed -i '/^detectors/,$d' scene.yaml && "
                              "(echo 'geometry: {type: layers, layers: ['; for i in $(seq 150); do "
                              "echo ' {medium: odd, thickness: 0.01}, {medium: even, thickness: 0.01},'; "
                              "done; echo ' ]}') >>scene.yaml"));
    const Command run = succeeded(command_run(RUN "scene.yaml -n 200 " SWEPT));
    assert_close(json_balance(run.out, "escaped"), exp(-0.3), 1e-5);
    assert_close(json_balance(strchr(run.out, '\n'), "escaped"), exp(-0.9), 1e-5);
}
END_TEST

START_TEST(a_large_map_finds_just_the_keys_that_it_holds) {
    enum { KEYS = 260 };
    Tree tree = {0};
    TurbidError error;
    TestRandom random = {.seed = 1};
    Node *map = tree_add(&tree, NULL, NULL, (Origin){.name = "map"}, &error), *entries[KEYS] = {0};
    for (size_t step = 0; step < 20000; step++) {
        const uint64_t index = random_below(&random, KEYS);
        char key[24];
        snprintf(key, sizeof key, "%u", (unsigned)index);
        if (node_find(map, key) != entries[index]) ck_abort_msg("step %zu misses the key %s", step, key);
        const bool grows = step / 1000 % 2 == 0;
        if (entries[index] && !grows) node_remove(entries[index]);
        if (!entries[index] || !grows)
            entries[index] = grows ? tree_add(&tree, map, key, map->origin, &error) : NULL;
    }
    tree_free(&tree);
}
END_TEST

SUITE(atlas) {
    tcase_add_loop_test(tests, labels_without_voxels_change_no_result, 0, 4);
    tcase_add_test(tests, the_highest_label_is_run_stored_and_queried);
    tcase_add_test(tests, ranks_get_the_whole_volume_and_records_have_every_path);
    tcase_add_loop_test(tests, paths_are_reused_through_hundreds_of_tissues_or_layers, 0, 2);
    tcase_add_test(tests, a_large_map_finds_just_the_keys_that_it_holds);
}
