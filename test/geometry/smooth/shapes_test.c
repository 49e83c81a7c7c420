/* Exact shapes in voxels, against geometrical optics and the other geometries. */
#include "geometry/voxels/contents.h"
#include "scene/vector.h"
#include "support/random.h"
#include "support/scenes.h"
#include "support/simulate.h"
#include "support/stl.h"
#include "support/suite.h"
#include "support/summary.h"

#define CLEAR "units: mm\nmedia: {air: {mua: 0, mus: 0, n: 1}, glass: {mua: 0, mus: 0, n: 1.5}}\n"

/* A cube from -2.1 to 2.1 in so many voxels along each axis. */
static const char *cube_of(int32_t voxels) {
    return test_text("type: voxels, size: [%d, %d, %d], spacing: %.17g, origin: [-2.1, -2.1, -2.1]", voxels,
                     voxels, voxels, 4.2 / voxels);
}
static const int32_t VOXELS[] = {1, 4, 21};

static double reflectance(double incidence, double n) {
    const double refraction = asin(sin(incidence) / n);
    return (pow(sin(incidence - refraction) / sin(incidence + refraction), 2) +
            pow(tan(incidence - refraction) / tan(incidence + refraction), 2)) /
           2;
}

/* Of a beam of radius 0.3 through a ball of radius 1, the fluence within 0.05 of the axis from z = 1.45
 * to 1.5. A ray that is reflected twice inside passes far from there, but for one in 10^5. */
static double traced_focus(void) {
    enum { RAYS = 2000, DEPTHS = 50 };
    double sum = 0;
    for (int32_t i = 0; i < RAYS * DEPTHS; i++) {
        const int32_t ray = i / DEPTHS;
        const double height = 0.3 * sqrt((ray + 0.5) / RAYS), z = 1.45 + 0.05 * (i % DEPTHS + 0.5) / DEPTHS;
        const double incidence = asin(height), turn = 2 * (incidence - asin(height / 1.5));
        if (fabs(height / cos(turn) - z * tan(turn)) < 0.05)
            sum += pow(1 - reflectance(incidence, 1.5), 2) / cos(turn);
    }
    return sum / (RAYS * DEPTHS) / (M_PI * 0.05 * 0.05);
}

START_TEST(a_ball_focuses_at_any_spacing) {
    const Simulation *run = simulate(CLEAR "photons: 30000\ngeometry: {%s, fill: air, shapes: [{type: "
                                           "sphere, center: [0, 0, 0], radius: 1, medium: glass}]}\n"
                                           "source: {type: disk, radius: 0.3, position: [0, 0, -1.15]}\n"
                                           "tallies: {focus: {quantity: fluence, r: {from: 0, to: 0.05, "
                                           "bins: 1}, z: {from: 1.45, to: 1.5, bins: 1}}}",
                                     cube_of(VOXELS[_i]));
    assert_agrees(simulated_bin(run, "focus", 0), traced_focus());
}
END_TEST

/* The pencil meets the window on an edge of the voxels. */
START_TEST(a_tilted_window_shifts_the_beam) {
    const double incidence = M_PI / 4, refraction = asin(sin(incidence) / 1.5);
    const double shift = sin(incidence - refraction) / cos(refraction);
    const Simulation *run = simulate(
        CLEAR
        "photons: 20000\ngeometry: {type: voxels, size: [8, 2, 10], spacing: 0.5, origin: [-2, -0.5, -2], "
        "%s\n"
        "  shapes: [{type: slab, normal: [1, 0, 1], from: 0, to: 1, medium: glass}]}\n" PENCIL(
            "0, 0, -1.5",
            "0, 0, 1") "detectors: {spot: {position: [%.9f, 0, 9], direction: [0, 0, -1], radius: 0.0001}}",
        _i ? "fill: air," : "", shift);
    assert_agrees(simulated_signal(run, "spot", 0), pow(1 - reflectance(incidence, 1.5), 2));
}
END_TEST

#define SKIN                                                                                                 \
    "units: mm\nphotons: 8000\nmedia: {epidermis: {mua: 3, mus: 30, g: 0.8, n: 1.4}, dermis: {mua: 0.3, "    \
    "mus: 15, g: 0.9, n: 1.36}}\nsource: {type: pencil}\n"

START_TEST(a_layer_thinner_than_a_voxel_acts_as_in_a_stack) {
    const Simulation *stack = simulate(SKIN "geometry: {type: layers, layers: [{medium: epidermis, "
                                            "thickness: 0.1}, {medium: dermis, thickness: 4.9}]}");
    const Simulation *voxels =
        simulate(SKIN "geometry: {type: voxels, size: [40, 40, 10], spacing: 0.5, origin: [-10, -10, 0], "
                      "labels: {1: epidermis, 2: dermis}, fill: dermis,\n"
                      "  shapes: [{type: slab, axis: z, from: 0, to: 0.1, medium: epidermis}]}");
    for (size_t i = 0; i < 2; i++)
        assert_agrees_with(simulated_tissue(voxels, i), simulated_tissue(stack, i));
}
END_TEST

#define ROD "mua: 0.1, musp: 1, g: 0.8, n: 1.4"

START_TEST(a_slanted_rod_absorbs_as_a_cylinder_does) {
    const Simulation *exact = simulate(CYLINDER("radius: 2", ROD) POINT_SOURCE "photons: 20000");
    const Simulation *voxels = simulate(
        MEDIUM(ROD) POINT_SOURCE
        "photons: 20000\ngeometry: {type: voxels, size: [20, 20, 20], spacing: [2, 3, 4], origin: [-20, -30, "
        "-40],\n"
        "  shapes: [{type: cylinder, from: [-20, -30, -40], to: [20, 30, 40], radius: 2, medium: it}]}");
    assert_agrees_with(simulated_total(voxels, "absorbed"), simulated_total(exact, "absorbed"));
}
END_TEST

/* The shapes of a random scene, and a test of its own for each. */
typedef struct {
    int32_t type, medium;
    double a[3], b[3], radius;
} Body;

static bool body_holds(const Body *body, const double point[3]) {
    double offset[3], squares = 0, edge[3];
    difference(point, body->a, offset);
    difference(body->b, body->a, edge);
    bool is_in_box = true;
    for (size_t i = 0; i < 3; i++) {
        squares += pow(offset[i] / edge[i], 2);
        is_in_box &= offset[i] > 0 && offset[i] < edge[i];
    }
    const double length = sqrt(dot_product(edge, edge)), along = dot_product(offset, edge) / length,
                 height = dot_product(point, edge) / length;
    const bool holds[] = {is_in_box, squares<1, along> 0 && along < length &&
                                         dot_product(offset, offset) -
                                             along * along<body->radius * body->radius, height> body->a[0] &&
                                         height < body->a[0] + body->radius};
    return holds[body->type];
}

static const char *point_text(const double a[3]) {
    return test_text("[%.17g, %.17g, %.17g]", a[0], a[1], a[2]);
}

static const char *body_text(const Body *body) {
    double edge[3];
    difference(body->b, body->a, edge);
    const char *a = point_text(body->a), *b = point_text(body->b);
    const char *keys[] = {test_text("box, from: %s, to: %s", a, b),
                          test_text("ellipsoid, center: %s, radii: %s", a, point_text(edge)),
                          test_text("cylinder, from: %s, to: %s, radius: %.17g", a, b, body->radius),
                          test_text("slab, normal: %s, from: %.17g, to: %.17g", point_text(edge), body->a[0],
                                    body->a[0] + body->radius)};
    return test_text("{type: %s, label: %d},", keys[body->type], body->medium);
}

/* Without scattering or index steps, a ray's absorption measures its chords. Label 0 makes holes. */
START_TEST(overlapping_shapes_have_their_exact_chords) {
    enum { BODIES = 8, SAMPLES = 100000 };
    TestRandom random = {.seed = (uint64_t)_i};
    Body bodies[BODIES];
    const char *shapes = "";
    for (Body *body = bodies; body < bodies + BODIES; body++) {
        *body = (Body){(int32_t)(body - bodies) % 4, (int32_t)random_below(&random, 4),
                       .radius = random_between(&random, 0.05, 1)};
        for (size_t i = 0; i < 3; i++) {
            body->a[i] = random_between(&random, -1, 0.2);
            body->b[i] = body->a[i] + random_between(&random, 0.3, 1.8);
        }
        shapes = test_text("%s%s", shapes, body_text(body));
    }
    const double from[3] = {random_between(&random, -1, 1), random_between(&random, -1, 1), -2.1},
                 along[3] = {random_between(&random, -1, 1) - from[0],
                             random_between(&random, -1, 1) - from[1], 4.2};
    double depth = 0;
    for (int32_t i = 0; i < SAMPLES; i++) {
        const double share = (i + 0.5) / SAMPLES,
                     point[3] = {from[0] + share * along[0], from[1] + share * along[1],
                                 from[2] + share * along[2]};
        int32_t medium = 1;
        for (size_t j = 0; j < BODIES; j++)
            medium = body_holds(&bodies[j], point) ? bodies[j].medium : medium;
        depth += 0.1 * medium * sqrt(dot_product(along, along)) / SAMPLES;
    }
    const Simulation *run = simulate("units: mm\nphotons: 10\nmedia: {a: {mua: 0.1, mus: 0}, b: {mua: 0.2, "
                                     "mus: 0}, c: {mua: 0.3, mus: 0}}\n"
                                     "geometry: {%s, labels: {1: a, 2: b, 3: c}, fill: a, shapes: "
                                     "[%s]}\nsource: {type: pencil, position: %s, direction: %s}",
                                     cube_of(VOXELS[_i % 3]), shapes, point_text(from), point_text(along));
    assert_close(-log(simulated_total(run, "escaped").mean), depth, 1e-4);
}
END_TEST

/* A cube of side 2 that stands on no axis, as 4 sides between two fans. */
static void turned_cube(int32_t i, int32_t j, double point[3]) {
    static const double AXES[3][3] = {{2, 2, 1}, {-2, 1, 2}, {1, -2, 2}},
                        ROUND[4][2] = {{1, 1}, {-1, 1}, {-1, -1}, {1, -1}};
    const double width = i % 3 != 0,
                 place[3] = {width * ROUND[j % 4][0], width * ROUND[j % 4][1], i < 2 ? -1 : 1};
    for (size_t axis = 0; axis < 3; axis++)
        point[axis] = (place[0] * AXES[0][axis] + place[1] * AXES[1][axis] + place[2] * AXES[2][axis]) / 3;
}

/* Total reflection holds sqrt(5) - 2 of the light in a cube of index 1.5 for ever, so any leak at an edge
 * shows. */
START_TEST(a_clear_cube_holds_its_trapped_light) {
    const char *shape = _i % 2 ? test_text("surface, file: %s", stl_write("cube.stl", 3, 4, turned_cube))
                               : "box, from: [-1, -0.9, -0.8], to: [0.8, 0.9, 1]";
    const char *scene =
        test_text(CLEAR POINT_SOURCE "photons: 1500\ngeometry: {%s, shapes: [{type: %s, medium: glass}]}\n",
                  cube_of(VOXELS[_i / 2]), shape);
    const Simulation *soon = simulate("%sstep_limit: 300", scene),
                     *late = simulate("%sstep_limit: 1500", scene);
    assert_agrees_within(simulated_total(late, "expired"), exact_value(sqrt(5) - 2), 0.012);
    const Simulation *later = simulate("%sstep_limit: 2500", scene);
    ck_assert_double_ge(simulated_total(soon, "expired").mean, simulated_total(late, "expired").mean);
    ck_assert_double_eq(simulated_total(later, "expired").mean, simulated_total(late, "expired").mean);
}
END_TEST

/* |x| + |y| + |z| = 1.4, whose corners and edges lie on those of the voxels. */
static void octahedron(int32_t i, int32_t j, double point[3]) {
    static const double ROUND[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    point[0] = 1.4 * (i == 1) * ROUND[j % 4][0];
    point[1] = 1.4 * (i == 1) * ROUND[j % 4][1];
    point[2] = 1.4 * (i - 1);
}

static const struct {
    const char *position, *direction;
    double chord;
} AIMS[] = {{"0, 0, -2", "0, 0, 1", 2.8},
            {"-2, -2, 0", "1, 1, 0", 1.4 * M_SQRT2},
            {"0.7, 0, -2", "0, 0, 1", 1.4},
            {"-1.75, 0, -2.1", "1, 0, 0.4", 0},
            {"-0.7, 0, -2.8", "1, 0, 2", 0.9333333333333333 * 2.23606797749979}};

/* A million rays in all, each within rounding of a corner or an edge. */
START_TEST(no_ray_leaks_or_sticks_at_an_edge_or_a_vertex) {
    const Simulation *run = simulate(
        MEDIUM("mua: 0.2, mus: 0") "photons: 2e5\nstep_limit: 200\ngeometry: {%s, shapes: [{type: surface, "
                                   "file: %s, medium: it}]}\n"
                                   "source: {type: disk, radius: 3e-7, position: [%s], direction: [%s]}",
        cube_of(6), stl_write("body.stl", 2, 4, octahedron), AIMS[_i].position, AIMS[_i].direction);
    ck_assert_double_eq(simulated_total(run, "expired").mean, 0);
    /* One ray in 200,000 that went astray would change this by 10^-6. */
    ck_assert_double_eq_tol(simulated_total(run, "absorbed").mean, 1 - exp(-0.2 * AIMS[_i].chord), 9e-7);
}
END_TEST

enum { AROUND = 40, ACROSS = 20 };
static void torus(int32_t i, int32_t j, double point[3]) {
    const double around = 2 * M_PI * (i % AROUND) / AROUND, across = 2 * M_PI * (j % ACROSS) / ACROSS;
    point[0] = (2.4 + cos(across)) * cos(around);
    point[1] = (2.4 + cos(across)) * sin(around);
    point[2] = sin(across);
}

/* A broad beam loses mua times the volume in a faint absorber. The volume is Pappus's, for polygons. */
START_TEST(a_surface_with_a_hole_has_its_volume_at_any_spacing) {
    const double volume = ACROSS * sin(2 * M_PI / ACROSS) / 2 * 2.4 * AROUND * sin(2 * M_PI / AROUND) / 8;
    const Simulation *run =
        simulate(MEDIUM("mua: 1e-4, mus: 0") "photons: 20000\ngeometry: {%s, shapes: [{type: surface, file: "
                                             "%s, scale: 0.5, offset: [0.1, 0, 0.2], medium: it}]}\n"
                                             "source: {type: disk, radius: 2, position: [0, 0, -2]}",
                 cube_of(VOXELS[_i]), stl_write("ring.stl", AROUND, ACROSS, torus));
    assert_agrees(simulated_total(run, "absorbed"), 1e-4 * volume / (4 * M_PI));
    double shares = 0;
    for (uint64_t voxel = 0; voxel < run->scene.geometry.volume->voxels; voxel++)
        shares += voxel_share(&run->scene.geometry, voxel, 1);
    assert_close(shares * pow(4.2 / VOXELS[_i], 3), volume, _i ? 0.003 : 0.03);
}
END_TEST

#define BOXES                                                                                                \
    "units: mm\nphotons: 500\nmedia: {a: {mua: 0.1, mus: 2, n: 1.3}, b: {mua: 1, mus: 1, n: 1.5}}\n" PENCIL( \
        "0, 0, -3",                                                                                          \
        "0.1, 0, 1") "geometry: {%s, surfaces: %s, shapes: [{type: slab, axis: z, from: -1.1, to: 1.5, "     \
                     "medium: a}, {type: box, from: [-0.3, -0.1, -1.5], to: [0.1, inf, 0.7], medium: b}]}"

START_TEST(shapes_on_faces_cut_no_voxel) {
    const Simulation *smooth = simulate(BOXES, cube_of(21), "smooth"),
                     *faces = simulate(BOXES, cube_of(21), "faces");
    ck_assert_uint_eq(smooth->scene.geometry.cut_voxels, 0);
    ck_assert_str_eq(smooth->digest, faces->digest);
}
END_TEST

/* Two slabs that share a tilted plane leave no film of air, which would reflect all this light. */
START_TEST(shapes_that_abut_have_no_gap) {
    const Simulation *run = simulate(
        "units: mm\nphotons: 20000\nmedia: {a: {mua: 0, mus: 0, n: 1.5}, b: {mua: 0, mus: 0, n: 1.5}}\n"
        "geometry: {%s, walls: absorbing, shapes: [{type: slab, normal: [3, 0, 1], from: -inf, to: 0.1, "
        "medium: a},\n"
        "  {type: slab, normal: [-0.3, 0, -0.1], from: -inf, to: -0.1, medium: b}]}\n"
        "source: {type: disk, radius: 0.3, position: [0, 0, -2]}\ntallies: {T: {quantity: transmittance}}",
        cube_of(VOXELS[_i]));
    assert_close(simulated_bin(run, "T", 0).mean, 1, 1e-9);
}
END_TEST

#define BALL                                                                                                 \
    MEDIUM("mua: 0.05, mus: 2, g: 0.5, n: 1.4")                                                              \
    "photons: 30000\ngeometry: {%s, shapes: [{type: sphere, center: [0, 0, 0], radius: 1.5, medium: it}]}\n"

/* From the centre, each cap of a ball gets its share of the surface. */
START_TEST(a_detector_touches_the_true_surface) {
    const Simulation *run = simulate(
        BALL POINT_SOURCE "detectors: {cap: {position: [0.5, 1, -1], radius: 0.9}}", cube_of(VOXELS[_i]));
    const Estimate escaped = simulated_total(run, "escaped");
    assert_agrees_with(simulated_signal(run, "cap", 0),
                       ((Estimate){0.1 * escaped.mean, 0.1 * escaped.error}));
    assert_close(run->scene.detectors->direction[2], 2.0 / 3, 1e-3);
}
END_TEST

START_TEST(a_source_on_the_true_surface_shines_through_it) {
    const Simulation *run = simulate(BALL PENCIL("0.5, 1, -1", "-1, -2, 2"), cube_of(VOXELS[_i]));
    assert_close(simulated_total(run, "specular").mean, 1.0 / 36, 1e-5);
}
END_TEST

START_TEST(a_tilted_beam_that_is_centred_on_a_surface_enters_whole) {
    const Simulation *run = simulate(
        CLEAR
        "photons: 200\ngeometry: {%s, shapes: [{type: slab, axis: z, from: %g, to: 2, medium: glass}]}\n"
        "source: {type: disk, radius: 0.4, position: [0, 0, %g], direction: [1, 0, 1]}",
        cube_of(4), 0.3 * _i, 0.3 * _i);
    assert_close(simulated_total(run, "specular").mean, reflectance(M_PI / 4, 1.5), 1e-5);
}
END_TEST

/* Three octahedra on the z axis, as one file: the first two overlap, and the third is a hole in the first. */
static void three_octahedra(int32_t i, int32_t j, double point[3]) {
    static const double SCALES[] = {1, 0.5, 0.25}, HEIGHTS[] = {-0.5, 1, -0.6};
    octahedron(i % 3, j, point);
    for (size_t axis = 0; axis < 3; axis++)
        point[axis] = SCALES[i / 3] * point[axis] + (axis == 2) * HEIGHTS[i / 3];
}

START_TEST(shells_that_overlap_are_one_body_and_one_within_is_a_hole) {
    const Simulation *run =
        simulate(MEDIUM("mua: 0.2, mus: 0") "photons: 1\ngeometry: {%s, shapes: [{type: surface, file: %s, "
                                            "medium: it}]}\n" PENCIL("0.01, 0.02, -2", "0, 0, 1"),
                 cube_of(VOXELS[_i]), stl_write("three.stl", 8, 4, three_octahedra));
    assert_close(-log(simulated_total(run, "escaped").mean), 0.2 * ((3.6 - 0.06) - (0.7 - 0.06)), 1e-5);
}
END_TEST

/* The same label has the map's mua beside the shape, and its medium's within. */
START_TEST(a_shape_and_a_map_share_a_voxel) {
    const float map[2] = {0.25F, 0.5F};
    FILE *file = fopen(folder_path("mua.raw"), "we");
    ck_assert_uint_eq(fwrite(map, sizeof map, 1, file), 1);
    fclose(file);
    const Simulation *run = simulate(
        MEDIUM("mua: 2, mus: 0") "photons: 10\n" PENCIL(
            "0.5, 0.5, 0",
            "0, 0, 1") "geometry: {type: voxels, size: [1, 1, 2], spacing: 1, fill: it, mua_file: %s,\n"
                       "  shapes: [{type: sphere, center: [0.5, 0.5, 1.1], radius: 0.3, medium: it}]}",
        folder_path("mua.raw"));
    assert_close(-log(simulated_total(run, "escaped").mean), 0.8 * 0.25 + 0.6 * 2 + 0.6 * 0.5, 1e-5);
}
END_TEST

START_TEST(a_stored_scene_runs_again_with_its_surfaces) {
    stl_write("body.stl", 2, 4, octahedron);
    folder_write("s.yaml", test_text(MEDIUM("mua: 0.2, mus: 1, n: 1.4") POINT_SOURCE
                                     "photons: 500\ngeometry: {%s, shapes: [{type: %s, medium: it}]}",
                                     cube_of(6),
                                     _i ? "surface, file: body.stl"
                                        : "ellipsoid, center: [0, 0, 0], radii: [1, 2, 0.2]"));
    const Command first = succeeded(command_run(TURBID " run s.yaml --json"));
    succeeded(command_run(TURBID " check s.yaml > stored.yaml && rm body.stl"));
    ck_assert(same_digest(succeeded(command_run(TURBID " run stored.yaml --set geometry.file=s.h5 --json")),
                          first));
}
END_TEST

SUITE(shapes) {
    tcase_add_loop_test(tests, a_ball_focuses_at_any_spacing, 0, 3);
    tcase_add_loop_test(tests, a_tilted_window_shifts_the_beam, 0, 2);
    tcase_add_test(tests, a_layer_thinner_than_a_voxel_acts_as_in_a_stack);
    tcase_add_test(tests, a_slanted_rod_absorbs_as_a_cylinder_does);
    tcase_add_loop_test(tests, overlapping_shapes_have_their_exact_chords, 0, 15);
    tcase_add_loop_test(tests, a_clear_cube_holds_its_trapped_light, 0, 6);
    tcase_add_loop_test(tests, no_ray_leaks_or_sticks_at_an_edge_or_a_vertex, 0, sizeof AIMS / sizeof *AIMS);
    tcase_add_loop_test(tests, a_surface_with_a_hole_has_its_volume_at_any_spacing, 0, 3);
    tcase_add_test(tests, shapes_on_faces_cut_no_voxel);
    tcase_add_loop_test(tests, shapes_that_abut_have_no_gap, 0, 3);
    tcase_add_loop_test(tests, a_detector_touches_the_true_surface, 0, 3);
    tcase_add_loop_test(tests, a_source_on_the_true_surface_shines_through_it, 0, 3);
    tcase_add_loop_test(tests, a_tilted_beam_that_is_centred_on_a_surface_enters_whole, 0, 2);
    tcase_add_loop_test(tests, shells_that_overlap_are_one_body_and_one_within_is_a_hole, 0, 3);
    tcase_add_test(tests, a_shape_and_a_map_share_a_voxel);
    tcase_add_loop_test(tests, a_stored_scene_runs_again_with_its_surfaces, 0, 2);
}
