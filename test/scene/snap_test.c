/* Sources and detectors that snap to the outer surface. */
#include "scene/optode.h"
#include "scene/text.h"
#include "scene/vector.h"
#include "support/command.h"
#include "support/meshes.h"
#include "support/random.h"
#include "support/scenes.h"
#include "support/simulate.h"
#include "support/suite.h"
#include "support/summary.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GEL MEDIUM("mua: 2, mus: 5, n: 1.4") "photons: 64\n"
#define OPTODES                                                                                              \
    "source: {type: pencil, position: [%.17g, %.17g, %.17g], snap: true}\n"                                  \
    "detectors: {d: {position: [%.17g, %.17g, %.17g], radius: 0.5, snap: true}}\n"

static const Simulation *snapped(const char *geometry, const double at[3]) {
    return simulate(GEL "geometry: {%s}\n" OPTODES, geometry, at[0], at[1], at[2], at[0], at[1], at[2]);
}

static double distance(const double a[3], const double b[3]) { return sqrt(squared_distance(a, b)); }

static uint16_t hollow(const double point[3]) { return distance(point, (const double[]){4, 4, 4}) > 2; }

#define SLAB "type: layers, layers: [{medium: it, thickness: 0.1}, {medium: it, thickness: 7.9}]"
#define CUBE "type: voxels, size: [8, 8, 8], spacing: 1, fill: it"
#define CAVITY ", shapes: [{type: sphere, center: [4, 4, 4], radius: 2, label: 0}]"

static const struct {
    const char *geometry; /* NULL for a hollow cube of tetrahedra */
    double from[3], to[3], inward[3];
} CASES[] = {
    {SLAB, {1, 2, -3}, {1, 2, 0}, {0, 0, 1}},
    {SLAB, {1, 2, 5}, {1, 2, 8}, {0, 0, -1}},
    {"type: cylinder, medium: it, radius: 5", {6, 8, 1}, {3, 4, 1}, {-0.6, -0.8, 0}},
    {"type: cylinder, medium: it, radius: 5", {-0.3, 0.4, 1}, {-3, 4, 1}, {0.6, -0.8, 0}},
    {CUBE, {3, 4.2, 1e6}, {3, 4.2, 8}, {0, 0, -1}},
    {CUBE, {0.7, 1, 4}, {0, 1, 4}, {1, 0, 0}},
    {CUBE ", walls: {x: mirror}", {0.7, 1, 4}, {0.7, 0, 4}, {0, 1, 0}},
    {CUBE CAVITY, {4.3, 4, 5.5}, {4.3, 4, 8}, {0, 0, -1}},
    {CUBE CAVITY ", surfaces: faces", {4.3, 1.9, 4}, {4.3, 0, 4}, {0, 1, 0}},
    /* The shell lies between the centres of the voxels on the axes. */
    {"type: voxels, size: [8, 8, 8], spacing: 1, shapes: [{type: sphere, center: [4, 4, 4], radius: 3, "
     "medium: it}, "
     "{type: sphere, center: [4, 4, 4], radius: 2.8, label: 0}]",
     {4, 4, 2},
     {4, 4, 1},
     {0, 0, 1}},
    {NULL, {4.3, 4.1, 5.5}, {4.3, 4.1, 8}, {0, 0, -1}},
    {NULL, {-2, 3, 3}, {0, 3, 3}, {1, 0, 0}},
};

START_TEST(optodes_land_on_the_outer_surface_and_light_enters_head_on) {
    char mesh[1024];
    if (!CASES[_i].geometry)
        snprintf(mesh, sizeof mesh, "%s, labels: {1: it}",
                 mesh_keys(&(BoxMesh){{4, 4, 4}, .side = 2, .label_at = hollow}, "box"));
    const Simulation *run = snapped(CASES[_i].geometry ? CASES[_i].geometry : mesh, CASES[_i].from);
    for (size_t i = 0; i < 2; i++) {
        const Optode optode = scene_optode(&run->scene, i);
        ck_assert_double_lt(distance(optode.position, CASES[_i].to), 0.005);
        ck_assert_double_lt(distance(optode.direction, CASES[_i].inward), 0.005);
        assert_close(optode.snap.distance, distance(CASES[_i].from, CASES[_i].to), 1e-5);
    }
    assert_close(simulated_total(run, "specular").mean, 1.0 / 36, 1e-5);
    if (!CASES[_i].geometry) return;
    char *stored = scene_to_yaml(&run->scene);
    ck_assert(strstr(stored, "snapped_by") && !strstr(stored, "snap:"));
    ck_assert_str_eq(simulate("%s", stored)->digest, run->digest);
    free(stored);
}
END_TEST

/* A staircase lies within half a voxel's diagonal of its sphere. Light meets a tread within 55 degrees of its
 * normal, which reflects under 6%, and the next stair may catch some of that. */
static const struct {
    const char *surfaces;
    double most_error, most_tilt, least_specular, most_specular;
} BALLS[] = {{"smooth", 1e-4, 1e-3, 0.02777, 0.02779}, {"faces", 0.87, 0.25, 0, 0.06}};

START_TEST(from_anywhere_a_source_lands_on_a_ball_and_aims_at_its_centre) {
    char geometry[256];
    snprintf(geometry, sizeof geometry,
             "type: voxels, size: [26, 26, 26], spacing: 1, origin: [-13, -13, -13], surfaces: %s, "
             "shapes: [{type: sphere, center: [0, 0, 0], radius: 12, medium: it}]",
             BALLS[_i].surfaces);
    TestRandom random = {.seed = 1};
    for (size_t trial = 0; trial < 12; trial++) {
        double from[3];
        for (size_t axis = 0; axis < 3; axis++) from[axis] = random_between(&random, -15, 15);
        const Simulation *run = snapped(geometry, from);
        const Optode source = scene_optode(&run->scene, 0);
        const double zero[3] = {0}, radius = distance(source.position, zero);
        ck_assert_double_eq_tol(radius, 12, BALLS[_i].most_error);
        ck_assert_double_eq_tol(source.snap.distance, fabs(distance(from, zero) - 12), BALLS[_i].most_error);
        ck_assert_double_gt(-dot_product(source.direction, source.position) / radius,
                            cos(BALLS[_i].most_tilt));
        ck_assert_double_eq(simulated_total(run, "missed").mean, 0);
        ck_assert_double_gt(simulated_total(run, "specular").mean, BALLS[_i].least_specular);
        ck_assert_double_lt(simulated_total(run, "specular").mean, BALLS[_i].most_specular);
    }
}
END_TEST

START_TEST(edges_and_lines_turn_with_their_source) {
    const Scene *scene =
        &simulate(
             GEL
             "geometry: {" CUBE "}\nsources:\n"
             "  a: {type: rectangle, position: [4, 9, 4], edge_1: [2, 0, 0], edge_2: [0, 1, 0], snap: true}\n"
             "  b: {type: line, position: [4, 9, 4], end: [4, 11, 4], snap: true}\n")
             ->scene;
    ck_assert_double_eq(distance(scene->sources[0].edge_1, (const double[]){2, 0, 0}), 0);
    ck_assert_double_eq(distance(scene->sources[0].edge_2, (const double[]){0, 0, 1}), 0);
    ck_assert_double_eq(scene->sources[1].position[1], 8);
    ck_assert_double_eq(scene->sources[1].end[1], 8);
    ck_assert_double_eq(distance(scene->sources[1].position, scene->sources[1].end), 2);
}
END_TEST

START_TEST(each_point_of_a_sweep_snaps_and_a_stored_result_says_how_far) {
    folder_write(
        "s.yaml",
        GEL "geometry: {type: cylinder, medium: it, radius: 5}\n"
            "source: {type: pencil, position: [8, 0, 0], snap: true}\nsweep: {geometry.radius: [5, 6]}\n");
    const char *out = succeeded(command_run(TURBID " run s.yaml -o s.h5 >/dev/null && " TURBID
                                                   " info s.h5 && " TURBID " info s.h5 --json"))
                          .out;
    ck_assert_msg(strstr(out, "moved 3 mm to [5, 0, 0]") && strstr(out, "\"moved\": 2"), "%s", out);
}
END_TEST

START_TEST(a_scene_with_no_nearest_point_is_refused) {
    static const char *const GEOMETRIES[] = {"type: infinite, medium: it",
                                             "type: cylinder, medium: it, radius: 5", CUBE ", walls: mirror"};
    char scene[512];
    snprintf(scene, sizeof scene,
             GEL "geometry: {%s}\nsource: {type: pencil, position: [0, 0, 1], snap: true}\n", GEOMETRIES[_i]);
    folder_write("s.yaml", scene);
    const Command check = command_run(TURBID " check s.yaml");
    ck_assert_msg(check.status == 2 && strstr(check.err, "source.snap") && strstr(check.err, "surface"), "%s",
                  check.err);
}
END_TEST

SUITE(snap) {
    tcase_add_loop_test(tests, optodes_land_on_the_outer_surface_and_light_enters_head_on, 0,
                        sizeof CASES / sizeof *CASES);
    tcase_add_loop_test(tests, from_anywhere_a_source_lands_on_a_ball_and_aims_at_its_centre, 0,
                        sizeof BALLS / sizeof *BALLS);
    tcase_add_test(tests, edges_and_lines_turn_with_their_source);
    tcase_add_test(tests, each_point_of_a_sweep_snaps_and_a_stored_result_says_how_far);
    tcase_add_loop_test(tests, a_scene_with_no_nearest_point_is_refused, 0, 3);
}
