/* How volumes get in: shapes, files and their refusals, and what a result keeps of them. */
#include "geometry/kinds.h"
#include "load/input.h"
#include "result/result.h"
#include "scene/sweep.h"
#include "scene/text.h"
#include "support/inputs.h"
#include "support/simulate.h"
#include "support/suite.h"
#include "support/summary.h"

#include <unistd.h>

/* Only `dark` absorbs. */
#define START "units: mm\nphotons: 2000\nmedia: {clear: {mua: 0, mus: 1}, dark: {mua: 0.5, mus: 1}}\n"
#define MAP "tallies: {map: {quantity: absorption, grid: voxels}}\n"
#define SCENE_AT(place)                                                                                      \
    START "geometry: {type: voxels, %s}\nsource: {type: isotropic, position: [" place "]}\n" MAP
#define SCENE SCENE_AT("0.5, 1.5, 3.5")
#define LABELS "labels: {1: clear, 2: dark}, "
#define GRID "size: [3, 5, 7], spacing: 1, "
#define PAINTED GRID "fill: clear, shapes: [{type: box, from: [0, 1, 4], to: [1, 2, 5], medium: dark}]"
#define RUN TURBID " run --threads 1 --json "

enum { VOXELS = 3 * 5 * 7, ABSORBER = 1 * 7 + 4 };

static void write_volumes(void) {
    succeeded(command_run("/usr/bin/python3 " SOURCE_FILE("test/support/volumes.py")));
    ck_assert_int_eq(chdir(folder_path(".")), 0);
}

static void write_scene(const char *keys) {
    char text[1000];
    snprintf(text, sizeof text, SCENE, keys);
    folder_write("scene.yaml", text);
}

static Scene scene_with(const char *keys) {
    write_scene(keys);
    Scene scene;
    TurbidError error = {0};
    ck_assert_msg(scene_from_file(folder_path("scene.yaml"), (Settings){0}, &scene, &error), "%s",
                  error.message);
    return scene;
}

static void assert_one_absorber(const Simulation *run, const char *keys) {
    for (uint64_t i = 0; i < VOXELS; i++)
        ck_assert_msg((simulated_bin(run, "map", i).mean > 0) == (i == ABSORBER), "%s: voxel %d", keys,
                      (int)i);
}

START_TEST(every_reader_keeps_the_order_of_the_axes) {
    static const char *const KEYS[] = {LABELS "file: a.nii",
                                       LABELS "file: A.NII.GZ",
                                       LABELS "file: two.nii",
                                       LABELS "file: two_big.nii.gz",
                                       LABELS "file: big.nii",
                                       LABELS "file: float.nii",
                                       LABELS "file: scaled.nii",
                                       LABELS "file: metres.nii",
                                       LABELS GRID "file: a.bin",
                                       LABELS "file: a.h5, spacing: 1",
                                       LABELS GRID "file: both.hdf5, dataset: labels",
                                       LABELS GRID "file: both.mat, dataset: vol",
                                       LABELS "file: one.mat, spacing: 1",
                                       LABELS "file: octave.h5, spacing: 1",
                                       LABELS "file: stale.nii, spacing: 1",
                                       GRID "fill: clear, mua_file: both.mat, mua_dataset: maps/mua",
                                       "fill: clear, mua_file: mua.nii",
                                       GRID "fill: dark, mua_file: mua.bin",
                                       GRID "fill: clear, mua_file: both.hdf5, mua_dataset: /mua"};
    write_volumes();
    const Simulation *painted = simulate(SCENE, PAINTED);
    assert_one_absorber(painted, PAINTED);
    for (size_t i = 0; i < sizeof KEYS / sizeof *KEYS; i++) {
        const Simulation *run = simulate(SCENE, KEYS[i]);
        assert_one_absorber(run, KEYS[i]);
        if (!run->scene.geometry.has_coefficients) ck_assert_str_eq(run->digest, painted->digest);
    }
    Scene scene = scene_with(LABELS "file: microns.nii");
    ck_assert_mem_eq(scene.geometry.spacing, ((double[]){0.1, 0.2, 0.3}), sizeof(double[3]));
    scene_free(&scene);
}
END_TEST

/* Each affine puts the centre of voxel (0, 1, 4) at (10, 21, 34). */
START_TEST(the_world_frame_follows_the_affine) {
    static const char *const FILES[] = {"moved.nii", "flipped.nii", "turned.nii"};
    write_volumes();
    for (size_t i = 0; i < sizeof FILES / sizeof *FILES; i++) {
        char keys[300];
        snprintf(keys, sizeof keys,
                 "file: %s, frame: world, labels: {1: clear, 2: clear}, "
                 "shapes: [{type: sphere, center: [10, 21, 34], radius: 0.01, medium: dark}]",
                 FILES[i]);
        const Simulation *run = simulate(SCENE_AT("10, 21, 34"), keys);
        assert_one_absorber(run, keys);
        for (size_t axis = 0; axis < 3; axis++)
            ck_assert_double_eq_tol(run->scene.sources->position[axis] - run->scene.geometry.origin[axis],
                                    ((double[]){0.5, 1.5, 4.5})[axis], 1e-5);
    }
    write_scene(LABELS "file: flipped.nii, frame: world");
    succeeded(command_run(TURBID " check scene.yaml --set 'sweep.source.position.0=[9, 10]' > turned.yaml"));
    assert_stopped(command_run(TURBID " check turned.yaml --set geometry.file=flipped.nii"), 2,
                   "has been turned");
    assert_stopped(
        command_run(
            TURBID " check scene.yaml --set 'tallies.map={quantity: fluence, z: {from: 0, to: 1, bins: 2}}'"),
        2, "grid: voxels");
}
END_TEST

static double painted_volume(const char *shapes) {
    char keys[400];
    snprintf(keys, sizeof keys,
             "size: [80, 100, 50], spacing: [0.125, 0.1, 0.2], origin: [-5, -5, -5], shapes: [%s]", shapes);
    Scene scene = scene_with(keys);
    const Volume *volume = scene.geometry.volume;
    double sum = 0;
    for (uint64_t i = 0; i < volume->voxels; i++) sum += volume->tissues[i] ? 0.125 * 0.1 * 0.2 : 0;
    scene_free(&scene);
    return sum;
}

START_TEST(shapes_have_their_volumes) {
    assert_close(painted_volume("{type: box, from: [-1, 0, -inf], to: [2, 9, inf], medium: dark}"), 150,
                 1e-9);
    assert_close(painted_volume("{type: slab, axis: y, from: 3, to: inf, medium: dark}"), 200, 1e-9);
    assert_close(painted_volume("{type: slab, normal: [0, 3, 3], from: -1, to: 1, medium: dark}"),
                 10 * (100 - pow(10 - sqrt(2), 2)), 0.02);
    assert_close(
        painted_volume("{type: cylinder, from: [-2, -1, -2], to: [2, 1, 2], radius: 1.5, medium: dark}"),
        M_PI * 2.25 * 6, 0.01);
    assert_close(painted_volume("{type: sphere, center: [1, 0, -1], radius: 3, medium: dark},"
                                "{type: sphere, center: [1, 1, -1], radius: 2, label: 0}"),
                 4 * M_PI / 3 * (27 - 8), 0.01);
}
END_TEST

#define OVER_MAPS                                                                                            \
    "labels: {1: clear, 2: clear}, file: a.nii, mua_file: a.nii, mus_file: a.nii, "                          \
    "shapes: [{type: slab, axis: x, from: 2, to: 3, medium: dark}, {type: slab, axis: y, from: 4, to: 5, "   \
    "label: 0}]"

START_TEST(a_shape_over_maps_has_its_own_coefficients_and_they_can_be_swept) {
    write_volumes();
    write_scene(OVER_MAPS);
    const char *sweep = "sweep={media.dark.mua: [0.5, 8], media.dark.mus: [3, 4]}";
    Scene scene;
    TurbidError error;
    ck_assert_msg(scene_from_file("scene.yaml", (Settings){&sweep, 1}, &scene, &error), "%s", error.message);
    for (uint64_t point = 0; point < 4; point++) {
        Scene made;
        ck_assert(sweep_make_point(scene.sweep, point, &made, &error));
        const Volume *volume = made.geometry.volume;
        for (uint64_t i = 0; i < VOXELS; i++) {
            const float map = i == ABSORBER ? 2 : 1;
            const bool is_hole = i / 7 % 5 == 4, is_dark = i / 35 == 2;
            ck_assert_float_eq(volume->mua[i], is_hole ? 0 : is_dark ? (point / 2 ? 8 : 0.5F) : map);
            ck_assert_float_eq(volume->mus[i], is_hole ? 0 : is_dark ? (point % 2 ? 4 : 3) : map);
        }
        scene_free(&made);
    }
    scene_free(&scene);
    assert_stopped(command_run(TURBID " check scene.yaml --set 'sweep.media.clear.mua=[1, 2]'"), 2,
                   "would change nothing");
    assert_stopped(command_run(TURBID " check scene.yaml --set media.clear.musp=2"), 2,
                   "a map gives the mus");
}
END_TEST

START_TEST(a_written_scene_reads_back_the_same) {
    Scene scene =
              scene_with(PAINTED ", labels: {7: dark}, walls: {x: periodic, z: mirror, z_max: absorbing}"),
          again, stored;
    ck_assert_mem_eq(
        scene.geometry.walls,
        ((Wall[]){WALL_PERIODIC, WALL_OPEN, WALL_MIRROR, WALL_PERIODIC, WALL_OPEN, WALL_ABSORBING}),
        sizeof(Wall[6]));
    char *text = scene_to_yaml(&scene);
    TurbidError error;
    ck_assert(scene_read_text("text", text, (Settings){0}, &again, &error));
    ck_assert(stored_scene_read("text", text, GEOMETRY_KINDS, NULL, &stored, &error));
    ck_assert_mem_eq(again.geometry.volume->tissues, scene.geometry.volume->tissues, VOXELS);
    ck_assert_ptr_null(stored.geometry.volume);
    char *stored_text = scene_to_yaml(&stored);
    ck_assert_str_eq(stored_text, text);
    free(stored_text);
    free(text);
    scene_free(&stored);
    scene_free(&again);
    scene_free(&scene);
}
END_TEST

START_TEST(bad_volumes_are_refused_with_their_cause) {
    static const char *const CASES[][2] = {
        {LABELS "file: cut.nii", "cut short"},
        {LABELS "file: cut.nii.gz", "cut short"},
        {LABELS "file: head.nii", "cut short"},
        {LABELS "file: empty.nii.gz", "cut short"},
        {LABELS "file: cut.h5", "cut short"},
        {LABELS "file: long.nii.gz", "goes on past the 3 x 5 x 7"},
        {LABELS "file: damaged.nii.gz", "damaged"},
        {LABELS "file: far.nii", "more than 64 MiB"},
        {LABELS "file: huge.nii", "past the limits"},
        {LABELS "file: series.nii", "several volumes"},
        {LABELS "file: complex.nii", "COMPLEX64"},
        {LABELS "file: blurred.nii", "holds 0.75"},
        {LABELS "file: text.nii", "not a NIfTI file"},
        {LABELS "file: flat.nii", "'spacing' is missing"},
        {LABELS "file: absent.nii", "No such file"},
        {LABELS "file: a.nii, size: [7, 5, 3]", "3 x 5 x 7 voxels, but the size is 7 x 5 x 3"},
        {LABELS "file: a.bin, size: [3, 5, 8], spacing: 1", "105 bytes"},
        {LABELS "file: a.bin", "need 'size'"},
        {LABELS "file: both.hdf5", "'labels' and 'mua'"},
        {LABELS "file: a.h5, dataset: notes", "1 dimensions"},
        {LABELS "file: a.nii, fill: dark", "not both"},
        {LABELS "file: a.nii, frame: world", "with an affine"},
        {LABELS "file: moved.nii, mua_file: flipped.nii", "affine is not that of the volume"},
        {LABELS "file: sheared.nii, frame: world", "shear"},
        {LABELS "file: sheared.nii", "shear: x and y meet at 53.13 degrees"},
        {LABELS "file: a.nii, mua_file: sheared.nii", "shear"},
        {LABELS "file: stale.nii", "along y its voxels are 2 mm by the affine, but 1 mm by pixdim"},
        {LABELS "file: a.nii, mua_file: microns.nii", "0.1 mm, but those of the volume are 1 mm"},
        {LABELS "file: fine.nii, mua_file: fine_flipped.nii", "affine is not that of the volume"},
        {LABELS "file: old.mat, spacing: 1", "save -v7.3"},
        {LABELS "file: a.nii, mus_file: negative.nii", "mus is -0.5 at voxel (0, 1, 4)"},
        {"labels: {1: clear}, file: a.nii", "label 2, first at voxel (0, 1, 4), has no medium"},
        {GRID "shapes: [{type: sphere, center: [0, 0, 0], radius: 1, label: 3}]", "label 3 has no medium"},
        {GRID "shapes: [{type: slab, axis: z, from: 2, to: 1, medium: dark}]", "above 'from'"},
        {GRID "fill: clear, surfaces: faces, shapes: [{type: slab, axis: z, from: 0, to: 0.1, medium: dark}]",
         "centre of no voxel"},
        {GRID "fill: clear, shapes: [{type: slab, axis: z, from: -1, to: 0, medium: dark}]",
         "no part of the volume"},
        {GRID "fill: clear, shapes: [{type: slab, axis: z, from: 0.5, to: 0.50001, medium: dark}]",
         "thinner than"},
        {GRID "fill: dark, walls: {y_min: periodic}", "one end of y"},
        {GRID "labels: {1: dark}", "'fill', 'shapes' or 'file'"},
        {"size: [2000, 2000, 2000], spacing: 1, fill: dark", "past the limits"},
    };
    write_volumes();
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        write_scene(CASES[i][0]);
        Scene scene;
        TurbidError error;
        ck_assert_msg(!scene_from_file("scene.yaml", (Settings){0}, &scene, &error), "%s", CASES[i][0]);
        ck_assert_msg(error.status == TURBID_BAD_INPUT && strstr(error.message, "scene.yaml:4: geometry") &&
                          strstr(error.message, CASES[i][1]),
                      "%s: %s", CASES[i][0], error.message);
    }
}
END_TEST

START_TEST(a_result_knows_its_volume_by_content_and_reproduces_the_run) {
    write_volumes();
    write_scene(LABELS "file: a.nii, mus_file: mua.nii");
    const Command first = succeeded(command_run(RUN "scene.yaml -o first.h5"));
    ck_assert(same_digest(first, command_run(MPIRUN "2 " RUN "scene.yaml -o ranks.h5")));
    assert_stopped(command_run(RUN "scene.yaml -o first.h5 --set geometry.mus_file=a.nii"), 2,
                   "another scene");
    succeeded(command_run(RUN "scene.yaml -o later.h5 --first-photon 2000 --set geometry.file=two.nii"));
    succeeded(
        command_run("rm *.nii && " TURBID " merge first.h5 later.h5 -o all.h5 && " TURBID " info all.h5"));
    succeeded(command_run("/usr/bin/python3 -c \"import h5py; "
                          "print(h5py.File('all.h5')['scene'][0].decode())\" > stored.yaml"));
    assert_stopped(command_run(RUN "stored.yaml"), 2, "name that as 'file'");
    ck_assert(same_digest(first, command_run(RUN "stored.yaml -n 2000 --set geometry.file=all.h5")));
    assert_stopped(command_run(RUN "stored.yaml --set geometry.file=all.h5 -o all.h5 --force"), 2,
                   "never replaced");
    assert_stopped(command_run(RUN "stored.yaml --set geometry.file=a.h5"), 2, "the volume is another");
    Result result;
    TurbidError error;
    ResultFile *file = result_open("all.h5", &result, &error);
    ck_assert(file && !result.scene.geometry.volume && result_read_volume(file, &result.scene, &error));
    ck_assert_int_eq(result.scene.geometry.volume->tissues[ABSORBER], 2);
    ck_assert_float_eq(result.scene.geometry.volume->mus[ABSORBER], 0.5F);
    result_close(file);
    result_free(&result);
}
END_TEST

START_TEST(a_run_is_extended_from_another_description_of_its_volume) {
    write_volumes();
    write_scene(PAINTED);
    succeeded(command_run(RUN "scene.yaml -n 500"));
    write_scene(LABELS "file: a.nii");
    ck_assert_double_eq(json_number(succeeded(command_run(RUN "scene.yaml")).out, "photons_resumed"), 500);
}
END_TEST

SUITE(volume) {
    tcase_add_test(tests, every_reader_keeps_the_order_of_the_axes);
    tcase_add_test(tests, the_world_frame_follows_the_affine);
    tcase_add_test(tests, shapes_have_their_volumes);
    tcase_add_test(tests, a_shape_over_maps_has_its_own_coefficients_and_they_can_be_swept);
    tcase_add_test(tests, a_written_scene_reads_back_the_same);
    tcase_add_test(tests, bad_volumes_are_refused_with_their_cause);
    tcase_add_test(tests, a_result_knows_its_volume_by_content_and_reproduces_the_run);
    tcase_add_test(tests, a_run_is_extended_from_another_description_of_its_volume);
}
