/* Voxels against layers and exact values. */
#include "backend/backend.h"
#include "load/input.h"
#include "support/random.h"
#include "support/serial.h"
#include "support/simulate.h"
#include "support/suite.h"
#include "support/summary.h"
#include "tally/detected.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define total simulated_total
#define bin simulated_bin
/* The start of a scene of medium `a`, whose geometry the next line ends. */
#define SCENE(photons, a)                                                                                    \
    "units: mm\nphotons: " #photons "\nmedia: {a: {" a "}}\ngeometry: {type: voxels, fill: a, "
#define CUBE "size: [4, 4, 4], spacing: [1, 1, 1]"
#define SIDES(wall) "walls: {x: " #wall ", y: " #wall "}"
#define TURBID_A "mua: 0.1, mus: 2, g: 0.7, n: 1.4"
#define INK "mua: 0.1, mus: 0"

static const double LIGHT_SPEED = 299.792458; /* mm/ns */

static void assert_same_bins(const Simulation *one, const Simulation *other, const char *tally,
                             uint64_t bins) {
    for (uint64_t i = 0; i < bins; i++) assert_agrees_with(bin(one, tally, i), bin(other, tally, i));
}

static void assert_same_fate(const Simulation *one, const Simulation *other) {
    assert_agrees_with(total(one, "absorbed"), total(other, "absorbed"));
    assert_agrees_with(total(one, "escaped"), total(other, "escaped"));
}

#define STACK_SCENE                                                                                          \
    "units: mm\nphotons: 1e5\nsource: {type: pencil, position: [0.3, 0.1, 0], direction: [1, 0, 1]}\n"       \
    "media: {a: {mua: 0.02, mus: 1, g: 0.7, n: 1.35}, b: {mua: 0.1, mus: 0.5, g: 0, n: 1.6}}\n"              \
    "tallies:\n  R: {quantity: reflectance, angle: {from: 0, to: 90, bins: 3}}\n"                            \
    "  T: {quantity: transmittance, time: {from: 0, to: 0.2, bins: 4}}\n"                                    \
    "  depth: {quantity: fluence, z: {from: 0, to: 8, bins: 5}}\n"

static const char *const SLABS[] = {
    "size: [3, 2, 8], spacing: 1, " SIDES(periodic),
    "size: [1, 1, 10], spacing: 0.8, " SIDES(mirror),
    "size: [4, 5, 40], spacing: 0.2, walls: {x: mirror, y: periodic}",
    "size: [30, 3, 4], spacing: [10, 100, 2], origin: [-150, -150, 0]",
};

START_TEST(a_slab_of_voxels_is_a_slab_of_layers) {
    const Simulation *layers = simulate(STACK_SCENE "seed: 2\ngeometry: {type: layers, layers: [{medium: a, "
                                                    "thickness: 4}, {medium: b, thickness: 4}]}\n");
    const Simulation *voxels =
        simulate(STACK_SCENE "geometry: {type: voxels, fill: a, %s,\n"
                             "  shapes: [{type: slab, axis: z, from: 4, to: 8, medium: b}]}\n",
                 SLABS[_i]);
    assert_close(total(voxels, "specular").mean, total(layers, "specular").mean, 1e-6);
    assert_same_fate(voxels, layers);
    assert_same_bins(voxels, layers, "R", 3);
    assert_same_bins(voxels, layers, "T", 4);
    assert_same_bins(voxels, layers, "depth", 5);
    for (size_t i = 0; i < 2; i++)
        assert_agrees_with(simulated_tissue(voxels, i), simulated_tissue(layers, i));
    assert_close(simulated_tissue(voxels, 0).mean + simulated_tissue(voxels, 1).mean,
                 total(voxels, "absorbed").mean, 1e-6);
}
END_TEST

/* With the length of the path through a cube of 4 mm. */
static const struct {
    const char *position, *direction;
    double length;
} RAYS[] = {
    {"0, 0, 2", "1, 1, 0", 4 * M_SQRT2},
    {"4, 4, 2", "-1, -1, 0", 4 * M_SQRT2},
    {"0, 0, 0", "1, 1, 1", 6.92820323},
    {"5, -1, 5", "-1, 1, -1", 6.92820323},
    {"0, 2, 2", "1, 0, 1e-12", 4},
    {"0, 2, 2", "1, 0, -1e-12", 4},
    {"2, 2, 2", "0, -1, 0", 2},
    {"0, 2, 1", "0, 0, 1", 3}, /* along a wall, from half-way */
    {"-1, 0.5, 1.0353553391", "1, 0, -1", 0.05},
    {"-1e4, 0.5, 0.5", "1, 0, 0", 4},
};

START_TEST(a_ray_loses_what_its_chord_absorbs) {
    const Simulation *run =
        simulate(SCENE(64, INK) CUBE "}\nsource: {type: pencil, position: [%s], direction: [%s]}\n"
                                     "step_limit: 20\n",
                 RAYS[_i].position, RAYS[_i].direction);
    assert_close(total(run, "absorbed").mean, -expm1(-0.1 * RAYS[_i].length), 1e-5);
    assert_close(total(run, "escaped").mean, exp(-0.1 * RAYS[_i].length), 1e-6);
}
END_TEST

START_TEST(random_rays_lose_what_their_chords_absorb) {
    static const double EXTENT[3] = {3 * 0.7, 5 * 0.3, 7 * 1.1};
    TestRandom random = {.seed = 5};
    for (int ray = 0; ray < 200; ray++) {
        double from[3], along[3], enters = 0, leaves = INFINITY, square = 0;
        for (size_t axis = 0; axis < 3; axis++) {
            from[axis] = random_between(&random, -0.5, 1.5) * EXTENT[axis];
            along[axis] = random_between(&random, -0.2, 1.2) * EXTENT[axis] - from[axis];
            const double low = -from[axis] / along[axis], high = (EXTENT[axis] - from[axis]) / along[axis];
            enters = fmax(enters, fmin(low, high));
            leaves = fmin(leaves, fmax(low, high));
            square += along[axis] * along[axis];
        }
        const Simulation *run = simulate(SCENE(1, INK) "size: [3, 5, 7], spacing: [0.7, 0.3, 1.1]}\n"
                                                       "source: {type: pencil, position: [%.17g, %.17g, "
                                                       "%.17g], direction: [%.17g, %.17g, %.17g]}\n",
                                         from[0], from[1], from[2], along[0], along[1], along[2]);
        ck_assert_double_eq_tol(total(run, "absorbed").mean,
                                -expm1(-0.1 * fmax(0, leaves - enters) * sqrt(square)), 1e-5);
        ck_assert_double_eq(total(run, "missed").mean, leaves <= enters);
    }
}
END_TEST

/* Of a cube whose sides, 2.1 mm, single precision cannot hold. */
static const char *const FACES[] = {
    "position: [0, 1.05, 1.05], direction: [1, 0, 0]", "position: [2.1, 1.05, 1.05], direction: [-1, 0, 0]",
    "position: [1.05, 0, 1.05], direction: [0, 1, 0]", "position: [1.05, 2.1, 1.05], direction: [0, -1, 0]",
    "position: [1.05, 1.05, 0], direction: [0, 0, 1]", "position: [1.05, 1.05, 2.1], direction: [0, 0, -1]"};
#define ODD_CUBE SCENE(5e4, TURBID_A) "size: [7, 3, 21], spacing: [0.3, 0.7, 0.1]}\n"

START_TEST(a_source_on_any_face_gives_the_same) {
    const Simulation *all =
        simulate(ODD_CUBE "sources: {a: {type: pencil, %s}, b: {type: pencil, %s}, c: {type: pencil, %s},\n"
                          "  d: {type: pencil, %s}, e: {type: pencil, %s}, f: {type: pencil, %s}}\n",
                 FACES[0], FACES[1], FACES[2], FACES[3], FACES[4], FACES[5]);
    assert_close(total(all, "specular").mean, 1.0 / 36, 1e-5);
    for (int face = 0; face < COUNT(FACES); face++) {
        const Simulation *one =
            simulate(ODD_CUBE "seed: %d\nsource: {type: pencil, %s}\n", face + 2, FACES[face]);
        assert_close(total(one, "specular").mean, 1.0 / 36, 1e-5);
        assert_same_fate(one, all);
    }
}
END_TEST

/* Half of each disk lies in the cube. */
START_TEST(a_tilted_beam_on_a_face_enters_whole_unless_it_points_away) {
#define TILTED                                                                                               \
    SCENE(1e4, INK)                                                                                          \
    "size: [9, 9, 2], spacing: [1, 1, 1]}\nsource: {type: disk, radius: 1, position: [4, 4, 0], "
    assert_agrees(total(simulate(TILTED "direction: [1, 0, 1]}\n"), "escaped"), exp(-0.2 * M_SQRT2));
    const Simulation *away = simulate(TILTED "direction: [1, 0, -1]}\n");
    assert_agrees(total(away, "missed"), 0.5);
    ck_assert_double_lt(total(away, "absorbed").mean, 0.5 * -expm1(-0.1));
}
END_TEST

START_TEST(a_beam_that_misses_gets_a_warning) {
    folder_write("scene.yaml", SCENE(100, INK) CUBE "}\nsource: {type: pencil, position: [5, 2, -1]}\n");
    const Command run = succeeded(command_run(TURBID " run scene.yaml --json"));
    ck_assert_double_eq(json_balance(run.out, "missed"), 1);
    ck_assert_ptr_nonnull(strstr(run.err, "warning: 100% of the light missed"));
}
END_TEST

START_TEST(light_refracts_on_entry) {
    const Simulation *run =
        simulate(SCENE(64, INK ", n: 1.35") CUBE
                 ", walls: {z_max: absorbing}}\n"
                 "source: {type: pencil, position: [-0.5, 2, -1], direction: [1, 0, 1]}\n");
    const double bent = asin(M_SQRT1_2 / 1.35);
    assert_close(total(run, "escaped").mean / (1 - total(run, "specular").mean), exp(-0.4 / cos(bent)), 1e-6);
}
END_TEST

START_TEST(every_exit_is_outward_and_refracted) {
    const Simulation *run = simulate(
        SCENE(2e4, "mua: 0, mus: 0, n: 1.2") CUBE
        "}\nstep_limit: 200\n"
        "source: {type: isotropic, position: [2, 2, 2]}\ndetectors: {all: {shape: ball, radius: 9}}\n");
    Job job;
    Batch batch;
    DetectedPhotons detected = {0};
    TurbidError error;
    ck_assert(transport_job_create(&run->scene, backend_choose("auto", &error), 0, &job, &error) &&
              batch_create(&batch, job.counters, &error));
    batch.detected = &detected;
    const atomic_bool cut = false;
    job.run(job.context, (Range){0, 20000}, &batch, &cut);
    const size_t width = RECORD_PATHS + 1;
    assert_close((double)detected.count / (double)width, 2e4 * total(run, "escaped").mean, 1e-6);
    for (size_t first = 0; first < detected.count; first += width) {
        float record[RECORD_PATHS + 1];
        memcpy(record, detected.words + first, sizeof record);
        const float *at = record + RECORD_POSITION, *to = record + RECORD_DIRECTION;
        size_t face = 0;
        for (size_t axis = 1; axis < 3; axis++)
            if (fabsf(at[axis]) > fabsf(at[face])) face = axis;
        ck_assert(fabsf(at[face]) == 2 && at[face] * to[face] > 0);
        ck_assert_float_eq_tol(to[0] * to[0] + to[1] * to[1] + to[2] * to[2], 1, 1e-5F);
        /* Reflections keep the size of each cosine, so the ray crossed the half width an odd number of times.
         */
        const double inside = sqrt(1 - (1 - to[face] * to[face]) / 1.44),
                     crossings = record[RECORD_PATHS] * inside / 2;
        ck_assert_double_eq_tol(fmod(crossings, 2), 1, 1e-3);
    }
    free(detected.words);
    batch_free(&batch);
    transport_job_free(&job);
}
END_TEST

START_TEST(a_clear_cube_traps_light) {
    const Simulation *run = simulate(SCENE(1e5, "mua: 0, mus: 0, n: 1.5") CUBE
                                     "}\nstep_limit: 1000\n"
                                     "source: {type: isotropic, position: [2, 1.5, 2.2]}\n");
    assert_agrees(total(run, "expired"), sqrt(5) - 2);
}
END_TEST

START_TEST(small_detectors_get_the_same_signal_per_area) {
    const Simulation *run = simulate(SCENE(
        4e5,
        INK) "size: [2, 2, 10], spacing: [1, 1, 1]}\n"
             "source: {type: rectangle, width: 2, height: 2, position: [1, 1, 0]}\ndetectors:\n"
             "  a: {position: [1, 1, 10], radius: 0.1}\n  b: {position: [0.5, 0.5, 10], radius: 0.49}\n"
             "  c: {position: [1.5, 0.5, 10], radius: 0.5}\n  d: {position: [1, 1.2, 10], radius: 0.51}\n");
    for (size_t i = 0; i < run->scene.detector_count; i++) {
        const TallyLayout *power = &run->layout.detectors[i][DETECTED_POWER];
        assert_agrees(sums_estimate(&run->sums, power->first, power->quantum),
                      exp(-1) * M_PI * pow(run->scene.detectors[i].radius, 2) / 4);
    }
}
END_TEST

START_TEST(ballistic_light_arrives_on_time) {
    static const int COUNTS[] = {8, 10, 40};
    const double arrival = (1 + 1.4 * 8) / LIGHT_SPEED, width = 2e-5 * arrival;
    const Simulation *run = simulate(
        SCENE(
            64, INK
            ", n: 1.4") "size: [1, 1, %d], spacing: %.17g, walls: {z_max: absorbing}}\n"
                        "source: {type: pencil, position: [0.1, 0.1, -1], entry: direct}\n"
                        "tallies: {T: {quantity: transmittance, time: {from: %.17g, to: %.17g, bins: 1}}}\n",
        COUNTS[_i], 8.0 / COUNTS[_i], arrival - width / 2, arrival + width / 2);
    assert_close(bin(run, "T", 0).mean * width, exp(-0.8), 1e-5);
}
END_TEST

/* A gate is the time to cross one voxel, and the light leaves on the edge of the fifth. */
START_TEST(gates_are_half_open_and_late_light_expires) {
#define GATED SCENE(1e4, INK) CUBE "}\nsource: {type: pencil, position: [0.5, 0.5, 0]}\n"
    const double gate = 1 / LIGHT_SPEED;
    const Simulation *run =
        simulate(GATED "tallies:\n  T: {quantity: escape, time: {from: 0, to: %.17g, bins: 8}}\n"
                       "  A: {quantity: absorption, grid: voxels, time: {from: 0, to: %.17g, bins: 3}}\n",
                 8 * gate, 3 * gate);
    assert_close(bin(run, "T", 4).mean * gate, exp(-0.4), 1e-5);
    for (uint64_t z = 0; z < 3; z++)
        assert_close(bin(run, "A", 64 * z + z).mean * gate, exp(-0.1 * (double)z) * -expm1(-0.1), 1e-3);
    assert_close(simulated_outside(run, "A").mean, exp(-0.3) * -expm1(-0.1), 1e-3);
    assert_close(total(simulate(GATED "time_limit: %.17g\n", 2.5 * gate), "expired").mean, exp(-0.25), 1e-6);
}
END_TEST

START_TEST(a_clear_gap_changes_nothing) {
#define GAPPED                                                                                               \
    "units: mm\nphotons: 1e5\nmedia: {a: {mua: 0.1, mus: 2, g: 0.5}, gap: {mua: 0, mus: 0}}\n"               \
    "source: {type: pencil, position: [0.5, 0.5, 0]}\ntallies: {R: {quantity: reflectance}, T: {quantity: "  \
    "transmittance}}\n"                                                                                      \
    "geometry: {type: voxels, fill: a, spacing: [9, 9, 1], " SIDES(periodic) ", "
    const Simulation *without = simulate(GAPPED "size: [2, 2, 2]}\nseed: 2\n"),
                     *with = simulate(
                         GAPPED
                         "size: [2, 2, 4], shapes: [{type: slab, axis: z, from: 1, to: 3, medium: gap}]}\n");
    assert_same_bins(with, without, "R", 1);
    assert_same_bins(with, without, "T", 1);
}
END_TEST

/* Voxel x is crossed once or twice by a ray that starts in the third and travels for 4 mm. */
static const struct {
    const char *wall;
    double fluence[4], escaped;
} WALLS[] = {{"absorbing", {0, 0, 1, 1}, 1}, {"mirror", {0, 0, 2, 2}, 0}, {"periodic", {1, 1, 1, 1}, 0}};

START_TEST(a_wall_acts_on_each_face) {
    for (int face = 0; face < 6; face++) {
        const int axis = face % 3, sign = face < 3 ? 1 : -1;
        double at[3] = {0.5, 0.5, 0.5}, to[3] = {0};
        at[axis] = 2;
        to[axis] = sign;
        const Simulation *run =
            simulate(SCENE(64, "mua: 0, mus: 0, n: 1.5") CUBE
                     ", walls: %s}\ntime_limit: %.17g\n"
                     "source: {type: pencil, position: [%g, %g, %g], direction: [%g, %g, %g]}\n"
                     "tallies: {F: {quantity: fluence, grid: voxels}}\n",
                     WALLS[_i].wall, 6 / LIGHT_SPEED, at[0], at[1], at[2], to[0], to[1], to[2]);
        ck_assert_double_eq(total(run, "escaped").mean, WALLS[_i].escaped);
        for (uint64_t i = 0; i < 4; i++)
            ck_assert_double_eq_tol(bin(run, "F", i << (4 - 2 * axis)).mean,
                                    WALLS[_i].fluence[sign > 0 ? i : 3 - i], 1e-5);
    }
}
END_TEST

/* Light flies through label 0 on its way in, and has left once it meets it again. */
START_TEST(a_void_is_the_outside) {
#define NONZERO                                                                                              \
    "source: {type: cone, half_angle: 30, position: [2, 2, %g]}\nseed: %d\n"                                 \
    "tallies: {out: {quantity: escape, time: {from: 0, to: 0.06, bins: 3}}}\n"
    const double heights[] = {-3, -1.5, 0};
    const Simulation *bare = simulate(SCENE(5e4, TURBID_A) CUBE "}\n" NONZERO, heights[_i], 1);
    const Simulation *wrapped =
        simulate("units: mm\nphotons: 5e4\nmedia: {a: {" TURBID_A "}}\n"
                 "geometry: {type: voxels, size: [8, 8, 8], spacing: 1, origin: [-2, -2, -2],\n"
                 "  shapes: [{type: box, from: [0, 0, 0], to: [4, 4, 4], medium: a}]}\n" NONZERO,
                 heights[_i], 2);
    assert_agrees_with(total(wrapped, "specular"), total(bare, "specular"));
    assert_same_fate(wrapped, bare);
    assert_same_bins(wrapped, bare, "out", 3);
}
END_TEST

START_TEST(free_axes_agree_with_the_grid) {
#define AXES "x: {from: -1, to: 0.5, bins: 3}, y: {from: 7, to: 9, bins: 2}, z: {from: 0, to: 1, bins: 4}"
    const Simulation *run =
        simulate(SCENE(2e4, TURBID_A) "size: [3, 2, 4], spacing: [0.5, 1, 0.25], origin: [-1, 7, 0]}\n"
                                      "source: {type: pencil, position: [-0.3, 7.6, 0]}\ntallies:\n  grid: "
                                      "{quantity: fluence, grid: voxels}\n"
                                      "  free: {quantity: absorption, " AXES
                                      "}\n  out: {quantity: escape, grid: voxels}\n");
    double absorbed = 0, escaped = 0;
    for (uint64_t i = 0; i < 24; i++) {
        assert_close(bin(run, "free", i).mean, 0.1 * bin(run, "grid", i).mean, 1e-3);
        absorbed += bin(run, "free", i).mean / 8;
        escaped += bin(run, "out", i).mean / 8;
    }
    assert_close(absorbed, total(run, "absorbed").mean, 1e-4);
    assert_close(escaped, total(run, "escaped").mean, 1e-5);
}
END_TEST

#define MOTTLED                                                                                              \
    "units: mm\nphotons: 1e5\nsource: {type: pencil, position: [1.2, 2.2, 0]}\n"                             \
    "media: {a: {" TURBID_A "}, b: {mua: 3, mus: 0, g: 0.7, n: 1.4}, c: {mua: 0, mus: 9, g: 0.7, n: 1.4}}\n" \
    "tallies: {A: {quantity: absorption, grid: voxels}, F: {quantity: fluence, grid: voxels}}\n"             \
    "geometry: {type: voxels, fill: a, size: [3, 4, 2], spacing: 1, walls: {x: periodic}"

/* Gives a scene of one tissue the coefficients of another scene's tissues, voxel by voxel. */
static void copy_coefficients(const Scene *from, Geometry *to) {
    Volume *volume = to->volume;
    volume->mua = calloc(volume->voxels, sizeof(float));
    volume->mus = calloc(volume->voxels, sizeof(float));
    to->has_coefficients = true;
    for (uint64_t i = 0; volume->mua && volume->mus && i < volume->voxels; i++) {
        const Medium *medium = scene_region_medium(from, from->geometry.volume->tissues[i] - 1U);
        volume->mua[i] = (float)medium->mua;
        volume->mus[i] = (float)medium->mus;
    }
}

START_TEST(coefficients_per_voxel_act_as_labels_do) {
    const Simulation *labelled =
        simulate(MOTTLED ",\n  shapes: [{type: box, from: [0, 0, 1], to: [2, 3, 2], medium: b},\n"
                         "    {type: box, from: [2, 1, 0], to: [3, 4, 2], medium: c}]}\nseed: 2\n");
    Simulation run = {0};
    Job job;
    TurbidError error;
    ck_assert(scene_read_text("scene", MOTTLED "}\n", (Settings){0}, &run.scene, &error));
    copy_coefficients(&labelled->scene, &run.scene.geometry);
    run.layout = layout_of(&run.scene);
    ck_assert(transport_job_create(&run.scene, backend_choose("auto", &error), 0, &job, &error) &&
              sums_create(&run.sums, job.counters, &error) &&
              run_serially(&job, (Range){0, run.scene.photons}, &run.sums, &error));
    assert_same_fate(&run, labelled);
    assert_same_bins(&run, labelled, "A", 24);
    assert_same_bins(&run, labelled, "F", 24);
    transport_job_free(&job);
    sums_free(&run.sums);
    scene_free(&run.scene);
}
END_TEST

SUITE(voxels) {
    tcase_add_test(tests, coefficients_per_voxel_act_as_labels_do);
    tcase_add_loop_test(tests, a_slab_of_voxels_is_a_slab_of_layers, 0, COUNT(SLABS));
    tcase_add_loop_test(tests, a_ray_loses_what_its_chord_absorbs, 0, COUNT(RAYS));
    tcase_add_test(tests, random_rays_lose_what_their_chords_absorb);
    tcase_add_test(tests, a_source_on_any_face_gives_the_same);
    tcase_add_test(tests, a_tilted_beam_on_a_face_enters_whole_unless_it_points_away);
    tcase_add_test(tests, a_beam_that_misses_gets_a_warning);
    tcase_add_test(tests, light_refracts_on_entry);
    tcase_add_test(tests, every_exit_is_outward_and_refracted);
    tcase_add_test(tests, a_clear_cube_traps_light);
    tcase_add_test(tests, small_detectors_get_the_same_signal_per_area);
    tcase_add_loop_test(tests, ballistic_light_arrives_on_time, 0, 3);
    tcase_add_test(tests, gates_are_half_open_and_late_light_expires);
    tcase_add_test(tests, a_clear_gap_changes_nothing);
    tcase_add_loop_test(tests, a_wall_acts_on_each_face, 0, COUNT(WALLS));
    tcase_add_loop_test(tests, a_void_is_the_outside, 0, 3);
    tcase_add_test(tests, free_axes_agree_with_the_grid);
}
