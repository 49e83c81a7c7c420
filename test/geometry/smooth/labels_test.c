/* The smooth surfaces that are fitted to a file's labels. */
#include "geometry/voxels/contents.h"
#include "scene/source.h"
#include "scene/vector.h"
#include "support/random.h"
#include "support/scenes.h"
#include "support/simulate.h"
#include "support/suite.h"
#include "support/summary.h"

#include <stdio.h>

enum { SIDE = 40 };

typedef struct {
    double normal[3], from, to; /* of a slab */
} Body;

/* Writes the label at each voxel's centre, and returns the keys of a cube of 1 mm voxels about the point 0.
 */
static const char *labels_of(int32_t (*label_at)(const double point[3], const Body *body), const Body *body) {
    FILE *file = fopen(folder_path("labels.raw"), "we");
    ck_assert_ptr_nonnull(file);
    for (int32_t i = 0; i < SIDE * SIDE * SIDE; i++) {
        const int32_t at[3] = {i % SIDE - SIDE / 2, i / SIDE % SIDE - SIDE / 2, i / SIDE / SIDE - SIDE / 2};
        fputc(label_at((const double[]){at[0] + 0.5, at[1] + 0.5, at[2] + 0.5}, body), file);
    }
    fclose(file);
    return test_text("type: voxels, size: [40, 40, 40], spacing: 1, origin: [-20, -20, -20], file: %s",
                     folder_path("labels.raw"));
}

static int32_t in_slab(const double point[3], const Body *body) {
    const double height = dot_product(point, body->normal);
    return height > body->from && height <= body->to;
}

static const double TILTS[][3] = {{1, 0, 1}, {1, 1, 1}, {0.37, -0.58, 1}, {0.1, 0.03, -1}, {0.06, 0, 1}};

static Body slab_of(const double normal[3], double from, double to) {
    Body body = {.from = from, .to = to};
    unit_vector(normal, body.normal);
    return body;
}

static const char *beam_along(const Body *body, double radius) {
    const double *normal = body->normal;
    return test_text(
        "source: {type: disk, radius: %g, position: [%g, %g, %g], direction: [%.17g, %.17g, %.17g]}\n",
        radius, -4 * normal[0], -4 * normal[1], -4 * normal[2], normal[0], normal[1], normal[2]);
}

#define GEL MEDIUM("mua: 0.1, mus: 1, n: 1.37")
#define RINGS "photons: 40000\ndetectors: {all: {inner_radius: 2, radius: 5}, na: {radius: 5, na: 0.5}}\n"

/* With faces, a tilt of 45 degrees loses 8% of the absorption, which is 20 standard errors. */
START_TEST(a_tilted_half_space_acts_as_a_flat_one) {
    const Simulation *flat = simulate(GEL RINGS "geometry: {type: layers, layers: [{medium: it, thickness: "
                                                "inf}]}\nsource: {type: disk, radius: 1.5}");
    const Body body = slab_of(TILTS[_i], 0.01, INFINITY);
    const Simulation *tilted = simulate(GEL RINGS "geometry: {%s, labels: {1: it}}\n%s",
                                        labels_of(in_slab, &body), beam_along(&body, 1.5));
    assert_agrees_with(simulated_total(tilted, "absorbed"), simulated_total(flat, "absorbed"));
    assert_agrees_with(simulated_signal(tilted, "all", 0), simulated_signal(flat, "all", 0));
    assert_agrees_with(simulated_signal(tilted, "na", 0), simulated_signal(flat, "na", 0));
}
END_TEST

/* It has one voxel in each column, so its voxels touch only at their edges. */
START_TEST(a_tilted_layer_one_voxel_thick_stays_a_plate) {
    Body body = slab_of(TILTS[_i], 0.01, 0.01);
    const double thickness = fabs(body.normal[2]), *normal = body.normal;
    body.to += thickness;
    const Simulation *run =
        simulate(MEDIUM("mua: 0.5, mus: 0, n: 1.5") "photons: 10000\ngeometry: {%s, labels: {1: it}}\n%s"
                                                    "detectors: {ahead: {position: [%g, %g, %g], direction: "
                                                    "[%g, %g, %g], radius: 9, na: 0.05}}",
                 labels_of(in_slab, &body), beam_along(&body, 6), 9 * normal[0], 9 * normal[1], 9 * normal[2],
                 -normal[0], -normal[1], -normal[2]);
    const double once = exp(-0.5 * thickness);
    assert_close(simulated_signal(run, "ahead", 0).mean, 0.96 * 0.96 * once / (1 - pow(0.04 * once, 2)),
                 0.02);
}
END_TEST

/* Its terraces are 16 voxels wide. At 70 degrees a step in place of the slope would reflect 0.13, not 0.15.
 */
START_TEST(a_gentle_slope_is_a_ramp) {
    const Body body = slab_of((const double[]){1.0 / 16, 0, 1}, 0.01, INFINITY);
    const double *normal = body.normal, sine = sin(70 * M_PI / 180), cosine = cos(70 * M_PI / 180);
    const char *beam =
        test_text("source: {type: disk, radius: 2, direction: [%.9f, 0, %.9f]}\n",
                  cosine * normal[0] + sine * normal[2], cosine * normal[2] - sine * normal[0]);
    const Simulation *run =
        simulate(GEL "photons: 2000\ngeometry: {%s, labels: {1: it}}\n%s", labels_of(in_slab, &body), beam);
    const Simulation *flat =
        simulate(GEL "photons: 1\ngeometry: {type: layers, layers: [{medium: it, thickness: 1}]}\n" PENCIL(
                     "0, 0, 0", "%.9f, 0, %.9f"),
                 sine, cosine);
    assert_close(simulated_total(run, "specular").mean, simulated_total(flat, "specular").mean, 0.02);
}
END_TEST

/* Beside a step, the nearest face of a thick slice is the step's own. */
START_TEST(a_detector_on_thick_slices_looks_along_the_normal) {
    const Body body = slab_of((const double[]){0.06, 0, 1}, 0.01, INFINITY);
    const char *detectors = "";
    for (int32_t i = 0; i < 20; i++)
        detectors = test_text("%s d%d: {position: [%g, 0, %g], radius: 1},", detectors, i, 0.8 * i,
                              -0.06 * 3 * 0.8 * i);
    const char *file = strstr(labels_of(in_slab, &body), "file: ");
    const Scene *scene =
        &simulate(GEL POINT_SOURCE "photons: 1\ndetectors: {%s}\ngeometry: {type: voxels, size: [40, 40, "
                                   "40], spacing: [1, 1, 3], origin: [-20, -20, -60],\n"
                                   "  %s, labels: {1: it}, surfaces: %s}",
                  detectors, file, _i ? "smooth" : "faces")
             ->scene;
    for (size_t i = 0; i < 20; i++) ck_assert_double_gt(scene->detectors[i].direction[2], 0.95);
}
END_TEST

START_TEST(a_stored_volume_is_refused_where_the_index_now_steps) {
    folder_write("s.yaml",
                 test_text(GEL POINT_SOURCE "photons: 10\ngeometry: {%s, labels: {1: it}, n_outside: 1.37}",
                           labels_of(in_slab, &(Body){{0.6, 0, 0.8}, -3, 3})));
    succeeded(command_run(TURBID " run s.yaml && " TURBID " check s.yaml > stored.yaml"));
    assert_stopped(command_run(TURBID " run stored.yaml --set geometry.file=s.h5 --set geometry.n_outside=1"),
                   2, "the volume is another");
}
END_TEST

/* A ball of radius `to`, with a core of radius `from`. */
static int32_t in_shells(const double point[3], const Body *body) {
    double offset[3];
    difference(point, body->normal, offset);
    const double radius = sqrt(dot_product(offset, offset));
    return (radius < body->from) + (radius < body->to);
}

#define TWO "units: mm\nmedia: {a: {mua: 0.1, mus: 1, n: 1.3}, b: {mua: 0.2, mus: 1, n: 1.5}}\n"

START_TEST(each_tissue_keeps_its_volume) {
    TestRandom random = {.seed = (uint64_t)_i};
    Body body = {{random_between(&random, 0, 1), random_between(&random, 0, 1), 0}, .from = 1 + 1.5 * _i};
    body.to = body.from + random_between(&random, 1, 4);
    const Geometry *geometry = &simulate(TWO POINT_SOURCE "photons: 1\ngeometry: {%s, labels: {1: a, 2: b}}",
                                         labels_of(in_shells, &body))
                                    ->scene.geometry;
    for (uint32_t tissue = 1; tissue <= 2; tissue++) {
        double smooth = 0, voxels = 0;
        for (uint64_t voxel = 0; voxel < geometry->volume->voxels; voxel++) {
            smooth += voxel_share(geometry, voxel, tissue);
            voxels += volume_tissue(geometry->volume, voxel) == tissue;
        }
        assert_close(smooth, voxels, 0.005);
    }
    ck_assert_uint_gt(geometry->cut_voxels, 0);
}
END_TEST

#define LENS                                                                                                 \
    MEDIUM("mua: 0, mus: 0, n: 1.5")                                                                         \
    "photons: 5000\ngeometry: {%s, labels: {1: it, 2: it}%s}\nsource: {type: disk, radius: 4, position: "    \
    "[0.3, 0.1, -19]}\n"                                                                                     \
    "detectors: {focus: {position: [0.3, 0.1, 17.6], direction: [0, 0, -1], radius: 0.6}}"

/* An exact ball brings 0.92 of the light there, and one with faces under 0.03. */
START_TEST(a_ball_of_labels_focuses) {
    const char *keys = labels_of(in_shells, &(Body){{0.3, 0.1, 0}, .to = 12});
    ck_assert_double_gt(simulated_signal(simulate(LENS, keys, ""), "focus", 0).mean, 0.8);
    ck_assert_double_lt(simulated_signal(simulate(LENS, keys, ", surfaces: faces"), "focus", 0).mean, 0.03);
}
END_TEST

/* A block on a plate one voxel thick, a pit, a lone voxel, a wire, and a ledge between broad terraces. */
static int32_t in_boxes(const double point[3], const Body *body) {
    (void)body;
    const double x = point[0], y = point[1], z = point[2];
    if (fabs(x) < 4 && fabs(y) < 6 && z > -12 && z < -8) return 2;
    if (fabs(x) < 9 && fabs(y) < 9 && z > -8 && z < -7) return 1;
    if (z == -2.5 && y == 0.5 && (x == -5.5 || x > 3)) return 2;
    return z > 6 + (x > 0) && !(fabs(x - 16) < 2 && fabs(y) < 2 && z < 11);
}

START_TEST(broad_flat_faces_and_their_corners_stay_as_they_are) {
    const Simulation *run = simulate(TWO POINT_SOURCE "photons: 1\ngeometry: {%s, labels: {1: a, 2: b}}",
                                     labels_of(in_boxes, NULL));
    ck_assert_uint_eq(run->scene.geometry.cut_voxels, 0);
}
END_TEST

START_TEST(only_steps_of_the_index_are_smoothed) {
    const char *keys = labels_of(in_shells, &(Body){.from = 5, .to = 50});
    ck_assert_uint_eq(simulate(TWO POINT_SOURCE "photons: 1\ngeometry: {%s, labels: {1: a, 2: a}}", keys)
                          ->scene.geometry.cut_voxels,
                      0);
    ck_assert_uint_eq(
        simulate(TWO POINT_SOURCE "photons: 1\ngeometry: {%s, labels: {1: a, 2: b}, fresnel: false}", keys)
            ->scene.geometry.cut_voxels,
        0);
}
END_TEST

/* Each point of a sweep has the surfaces of its own run. */
START_TEST(a_sweep_of_the_index_smooths_where_it_steps) {
    folder_write("s.yaml", test_text(TWO POINT_SOURCE "photons: 300\ngeometry: {%s, labels: {1: a, 2: b}}\n",
                                     labels_of(in_shells, &(Body){.from = 5, .to = 50})));
    const Command points =
        succeeded(command_run(TURBID " run s.yaml --set 'sweep={media.b.n: [1.3, 1.4, 1.5]}' --json"));
    for (int32_t i = 3; i <= 5; i++) {
        const Command alone =
            succeeded(command_run(TURBID " run s.yaml --set media.b.n=1.%d -o %d.h5 --json", i, i));
        ck_assert(same_digest(json_line(points, (size_t)i - 3), alone));
    }
}
END_TEST

/* On the faces of a staircase, the smooth surface lies now above the optode and now below. */
START_TEST(an_optode_on_a_face_stays_on_the_surface) {
    const Body body = slab_of((const double[]){0.25, 0, 1}, 0.01, INFINITY);
    const double x = _i - 1.5, z = ceil(0.01 - 0.25 * x - 0.5);
    const Simulation *run =
        simulate(GEL "photons: 2000\ngeometry: {%s, labels: {1: it}}\nsource: {type: %s, position: [%g, 0.5, "
                     "%g], direction: [0.25, 0, 1]}\n"
                     "detectors: {d: {position: [%g, 0.5, %g], radius: 0.4, na: 1}}",
                 labels_of(in_slab, &body), _i % 2 ? "pencil" : "disk, radius: 1", x, z, x, z);
    assert_close(simulated_total(run, "specular").mean, pow(0.37 / 2.37, 2), 1e-3);
    ck_assert_double_gt(simulated_signal(run, "d", 0).mean, 0.005);
    assert_close(run->scene.detectors->direction[2], body.normal[2], 0.01);
}
END_TEST

static int32_t at_random(const double point[3], const Body *body) {
    TestRandom random = {(uint64_t)body->to,
                         (uint64_t)(floor(point[0] / body->from + 99) * 1e6 +
                                    floor((point[1] + point[0] / 3) / body->from + 99) * 1e3 +
                                    floor((point[2] + point[1] / 2) / body->from + 99))};
    return dot_product(point, point) < 100 ? (int32_t)random_below(&random, 3) : 1;
}

START_TEST(no_light_sticks_in_a_jumble) {
    const Simulation *run =
        simulate(TWO POINT_SOURCE "photons: 3000\nstep_limit: 20000\ngeometry: {%s, labels: {1: a, 2: b}}",
                 labels_of(at_random, &(Body){.from = 1 + _i, .to = _i}));
    ck_assert_double_eq(simulated_total(run, "expired").mean, 0);
}
END_TEST

SUITE(smoothing) {
    tcase_add_loop_test(tests, a_tilted_half_space_acts_as_a_flat_one, 0, 5);
    tcase_add_loop_test(tests, a_tilted_layer_one_voxel_thick_stays_a_plate, 0, 4);
    tcase_add_loop_test(tests, each_tissue_keeps_its_volume, 1, 8);
    tcase_add_test(tests, a_gentle_slope_is_a_ramp);
    tcase_add_loop_test(tests, a_detector_on_thick_slices_looks_along_the_normal, 0, 2);
    tcase_add_test(tests, a_stored_volume_is_refused_where_the_index_now_steps);
    tcase_add_test(tests, a_ball_of_labels_focuses);
    tcase_add_test(tests, broad_flat_faces_and_their_corners_stay_as_they_are);
    tcase_add_test(tests, only_steps_of_the_index_are_smoothed);
    tcase_add_test(tests, a_sweep_of_the_index_smooths_where_it_steps);
    tcase_add_loop_test(tests, an_optode_on_a_face_stays_on_the_surface, 0, 4);
    tcase_add_loop_test(tests, no_light_sticks_in_a_jumble, 0, 3);
}
