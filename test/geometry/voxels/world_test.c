/* What users read of a scene with `frame: world` is in its own coordinates. */
#include "analysis/query/clip.h"
#include "load/input.h"
#include "support/inputs.h"
#include "support/random.h"
#include "support/simulate.h"
#include "support/suite.h"
#include "support/summary.h"

/* Each is 20 x 24 x 16 voxels of 1 mm around the point (2, 0, 0). */
static const char *const VOLUMES[] = {"world_flipped.nii", "world_swapped.nii", "world_oblique.nii"};
enum { VOLUME_COUNT = sizeof VOLUMES / sizeof *VOLUMES };

/* All the light is absorbed within a ball around the source, at (5.2, -1.2, 2.2). */
static void write_scene(const char *volume, const char *walls) {
    succeeded(command_run("/usr/bin/python3 " SOURCE_FILE("test/support/world_volumes.py")));
    char text[1000];
    snprintf(text, sizeof text,
             "units: mm\nphotons: 2000\nmedia: {gel: {mua: 0, mus: 0}, ink: {mua: 20, mus: 0}}\n"
             "geometry: {type: voxels, file: %s, frame: world, labels: {1: gel}, walls: %s,\n"
             "  shapes: [{type: sphere, center: [5.2, -1.2, 2.2], radius: 2, medium: ink}]}\n"
             "source: {type: isotropic, position: [5.2, -1.2, 2.2]}\n"
             "tallies: {A: {quantity: absorption, grid: voxels}}\n",
             volume, walls);
    folder_write("scene.yaml", text);
}

static double queried(const char *box, const char *key) {
    const char *answer = succeeded(command_run(TURBID " query scene.h5 --json --box %s", box)).out;
    ck_assert_msg(*json_after(answer, key) != 'n', "%s", answer);
    return json_number(answer, key);
}

static void assert_drawn(const char *arguments, const char *words) {
    succeeded(command_run(TURBID " plot scene.h5 %s -o a.svg", arguments));
    ck_assert_msg(strstr(folder_read("a.svg"), words), "%s", words);
}

START_TEST(light_is_found_where_the_scene_put_it) {
    write_scene(VOLUMES[_i], "open");
    const double absorbed =
        json_balance(succeeded(command_run(TURBID " run scene.yaml --threads 1 --json")).out, "absorbed");
    assert_close(absorbed, 1, 1e-3);
    assert_close(queried("x=2.3:8,y=-4:1.5,z=-0.6:5", "integral"), absorbed, 1e-4);
    assert_close(queried("x=2.3:8,y=-4:1.5,z=-0.6:5", "measure"), 5.7 * 5.5 * 5.6, 1e-4);
    assert_close(queried("x=0:30,y=-30:2,z=-1:30", "mean") * 30 * 32 * 31, absorbed, 1e-4);
    static const char *const DARK[] = {"x=:2", "y=2:", "z=:-1"};
    for (size_t i = 0; i < 3; i++) ck_assert(queried(DARK[i], "integral") == 0);
    assert_close(queried("x=:2", "measure"), 20 * 24 * 16 / 2.0, 1e-4);

    char *cell =
        (char *)succeeded(
            command_run(TURBID " export scene.h5 -o a.csv && LC_ALL=C sort -t, -g -k4 a.csv | tail -n 1"))
            .out;
    for (size_t i = 0; i < 3; i++, cell++)
        ck_assert_double_eq_tol(strtod(cell, &cell), ((double[]){5.2, -1.2, 2.2})[i], 0.87);
    assert_drawn("", _i == 2 ? "y = -" : "-2 \u2264 y &lt; -1 mm");
    /* Only a line that meets the ball has values for a logarithmic scale. */
    assert_drawn("--at x=5.2 --at y=-1.2", ">10</tspan>");
    assert_drawn("--at x=-5.2 --at y=-1.2", "z (mm)");
    ck_assert_ptr_null(strstr(folder_read("a.svg"), ">10</tspan>"));
}
END_TEST

START_TEST(a_declared_box_is_the_same_as_a_queried_one) {
    write_scene("world_swapped.nii", "open");
    succeeded(command_run(TURBID
                          " run scene.yaml --threads 1 --set 'regions={a: {box: {x: [5, 9], y: [-1, 3]}}}'"));
    const char *answer = succeeded(command_run(TURBID " query scene.h5 --box x=5:9,y=-1:3")).out;
    ck_assert_ptr_nonnull(strstr(answer, "x from 5 to 9 mm, y from -1 to 3 mm, region a"));
    ck_assert_str_eq(succeeded(command_run(TURBID " query scene.h5 --region a")).out, answer);
    assert_close(queried("x=5:9,y=-1:3", "integral"), queried("x=5:10,y=-1:3", "integral"), 1e-3);
}
END_TEST

/* The swapped volume's axes run along -y, +z and -x. */
START_TEST(walls_are_named_in_the_world) {
    write_scene("world_swapped.nii", "{x_max: mirror, z_max: absorbing}");
    Scene scene;
    TurbidError error;
    ck_assert_msg(scene_from_file(folder_path("scene.yaml"), (Settings){0}, &scene, &error), "%s",
                  error.message);
    const Wall walls[6] = {[2] = WALL_MIRROR, [4] = WALL_ABSORBING};
    ck_assert_mem_eq(scene.geometry.walls, walls, sizeof walls);
    scene_free(&scene);
}
END_TEST

START_TEST(planes_share_out_a_voxel) {
    assert_close(clip_cube(&(HalfSpace){-0.5, {1, 1, 1}}, 1), 1.0 / 6, 1e-14);
    TestRandom random = {.seed = (uint64_t)_i};
    HalfSpace spaces[MAX_HALF_SPACES];
    for (size_t i = 0; i < MAX_HALF_SPACES; i++) {
        spaces[i].height = random_between(&random, -0.1, 0.5);
        for (size_t j = 0; j < 3; j++) spaces[i].slopes[j] = random_between(&random, -1, 1);
    }
    double total = 0;
    for (uint32_t sides = 0; sides < 1 << MAX_HALF_SPACES; sides++) {
        HalfSpace turned[MAX_HALF_SPACES];
        for (size_t i = 0; i < MAX_HALF_SPACES; i++) {
            const double sign = sides >> i & 1 ? -1 : 1, *slopes = spaces[i].slopes;
            turned[i] =
                (HalfSpace){sign * spaces[i].height, {sign * slopes[0], sign * slopes[1], sign * slopes[2]}};
        }
        total += clip_cube(turned, MAX_HALF_SPACES);
    }
    assert_close(total, 1, 1e-12);
}
END_TEST

SUITE(world) {
    tcase_add_loop_test(tests, light_is_found_where_the_scene_put_it, 0, VOLUME_COUNT);
    tcase_add_test(tests, a_declared_box_is_the_same_as_a_queried_one);
    tcase_add_test(tests, walls_are_named_in_the_world);
    tcase_add_loop_test(tests, planes_share_out_a_voxel, 0, 5);
}
