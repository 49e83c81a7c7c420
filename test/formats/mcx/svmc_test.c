/* MCX's split voxels: what their bytes mean, and the light that they refract. */
#include "load/input.h"
#include "scene/vector.h"
#include "support/random.h"
#include "support/simulate.h"
#include "support/suite.h"
#include "support/summary.h"

#include <resolv.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define RUN TURBID " run in.json --json --quiet --force --seed 1 "
#define SVMC "'MediaFormat': 'svmc'"
#define IN_FILE SVMC ", 'VolumeFile': 'in.bin'"

enum { NX = 16, NY = 14, NZ = 18, VOXELS = NX * NY * NZ, LOWER = 0, UPPER, POINT, NORMAL = 5, BYTES = 8 };
static const uint64_t SIZE[3] = {NX, NY, NZ};
static const double GLASS = 1.5, CENTRE[3] = {8.2, 7.1, 9.3};

/* With z fastest. */
typedef struct {
    uint8_t at[VOXELS][BYTES];
} Voxels;

/* Label 1 is air, 2 is glass, and 3 is turbid. The texts have ' for ". */
static void write_input(const char *domain, const char *rest, const char *detectors) {
    char *text = strdup(test_text(
        "{'Forward': {'T1': 5e-9, 'Dt': 5e-9}, 'Session': {'DoSpecular': 1},\n"
        "'Optode': {'Source': {'Pos': [4.3, 7.4, 0], 'Dir': [0, 0, 1]}, 'Detector': [%s]},\n"
        "'Domain': {'OriginType': 1, 'LengthUnit': 0.5, 'Dim': [%d, %d, %d], %s,\n"
        "'Media': [[0, 0, 1, 1], [0, 0, 1, 1], [0, 0, 1, %g], [0.1, 0.5, 0.5, 1.5]]},\n'Shapes': %s}\n",
        detectors, NX, NY, NZ, domain, GLASS, rest));
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\'')) *quote = '"';
    folder_write("in.json", text);
    free(text);
}

/* The first `bytes` of each voxel. */
static void write_volume(const Voxels *voxels, size_t bytes, bool is_z_fastest) {
    FILE *file = fopen(folder_path("in.bin"), "wb");
    ck_assert_ptr_nonnull(file);
    for (size_t i = 0; i < VOXELS; i++)
        fwrite(voxels->at[is_z_fastest ? i : (i % NX * NY + i / NX % NY) * NZ + i / NX / NY], 1, bytes, file);
    ck_assert_int_eq(fclose(file), 0);
}

static const char *embedded(const Voxels *voxels, const char *type, const char *last_size) {
    static char text[2 * sizeof *voxels];
    ck_assert_int_gt(b64_ntop((const uint8_t *)voxels, sizeof *voxels, text, sizeof text), 0);
    return test_text("{'_ArrayType_': '%s', '_ArraySize_': [%d, %d, %d%s], '_ArrayData_': '%s'}", type, NX,
                     NY, NZ, last_size, text);
}

/* The distance of a point outside a body, and the outward normal of the nearest surface. */
typedef double (*Body)(const double from_centre[3], double normal[3]);

static const double TILT = 40 * M_PI / 180, THICKNESS = 6, RADIUS = 6;

static double slab(const double from_centre[3], double normal[3]) {
    const double across[3] = {sin(TILT), 0, cos(TILT)}, height = dot_product(across, from_centre);
    for (size_t i = 0; i < 3; i++) normal[i] = height < 0 ? -across[i] : across[i];
    return fabs(height) - THICKNESS / 2;
}

static double ball(const double from_centre[3], double normal[3]) {
    const double distance = sqrt(dot_product(from_centre, from_centre));
    for (size_t i = 0; i < 3; i++) normal[i] = from_centre[i] / distance;
    return distance - RADIUS;
}

/* Each voxel that the tangent plane cuts gets that plane, by its point on a diagonal of the voxel. */
static const Voxels *voxels_of(Body body, uint8_t outside, uint8_t inside) {
    static Voxels voxels;
    for (uint64_t i = 0; i < VOXELS; i++) {
        const uint64_t at[3] = {VOXEL_AT(i, SIZE)};
        double point[3], normal[3];
        for (size_t axis = 0; axis < 3; axis++) point[axis] = (double)at[axis] + 0.5 - CENTRE[axis];
        const double distance = body(point, normal),
                     share = distance / (fabs(normal[0]) + fabs(normal[1]) + fabs(normal[2]));
        uint8_t *bytes = memset(voxels.at[i], 0, BYTES);
        bytes[LOWER] = share < -0.5 ? inside : outside;
        if (fabs(share) > 0.5) continue;
        bytes[UPPER] = inside;
        for (size_t axis = 0; axis < 3; axis++) {
            bytes[POINT + axis] = (uint8_t)lround(255 * (0.5 - (normal[axis] < 0 ? -share : share)));
            bytes[NORMAL + axis] = (uint8_t)lround(127.5 * (1 - normal[axis]));
        }
    }
    return &voxels;
}

static Estimate estimate_in(const char *json, const char *key) {
    return (Estimate){json_balance(json, key), json_number(json_after(json, key), "stderr")};
}

static Estimate detected(const char *options) {
    return estimate_in(succeeded(command_run(RUN "-n 4000 %s", options)).out, "d1");
}

/* The detector's radius is a twentieth of the shift. */
START_TEST(a_tilted_slab_shifts_a_beam) {
    const double inner = asin(sin(TILT) / GLASS), shift = THICKNESS * sin(TILT - inner) / cos(inner),
                 s = sin(TILT - inner) / sin(TILT + inner), p = tan(TILT - inner) / tan(TILT + inner),
                 passed = 1 - (s * s + p * p) / 2;
    write_volume(voxels_of(slab, 1, 2), BYTES, false);
    write_input(IN_FILE, "null", test_text("{'Pos': [%g, 7.4, %d], 'R': %g}", 4.3 + shift, NZ, shift / 20));
    assert_agrees(detected(""), passed * passed);
    ck_assert_double_eq(detected("--set geometry.surfaces=faces").mean, 0);
}
END_TEST

static Estimate absorbed(const char *options) {
    return estimate_in(succeeded(command_run(RUN "-n 20000 %s", options)).out, "absorbed");
}

/* In air, and in label 0. */
START_TEST(a_ball_absorbs_as_the_exact_one_does) {
    write_input("'MediaFormat': 'byte'",
                test_text("[{'Grid': {'Tag': %d, 'Size': [%d, %d, %d]}},"
                          " {'Sphere': {'Tag': 3, 'O': [%g, %g, %g], 'R': %g}}]",
                          _i, NX, NY, NZ, CENTRE[0], CENTRE[1], CENTRE[2], RADIUS),
                "");
    const Estimate exact = absorbed("--set geometry.surfaces=smooth"), staircase = absorbed("");
    ck_assert_double_gt(fabs(staircase.mean - exact.mean), 8 * hypot(staircase.error, exact.error));
    write_input(SVMC, embedded(voxels_of(ball, (uint8_t)_i, 3), "uint64", ""), "");
    assert_agrees_with(absorbed(""), exact);
}
END_TEST

static const Voxels *random_voxels(TestRandom *random) {
    static Voxels voxels;
    for (size_t i = 0; i < VOXELS; i++)
        for (size_t j = 0; j < BYTES; j++)
            voxels.at[i][j] = (uint8_t)random_below(random, j < POINT ? 4 : 256);
    return &voxels;
}

/* MCX's rule, for a point in a voxel of edge 1. */
static uint32_t label_in_bytes(const uint8_t *bytes, const double point[3]) {
    double height = 0;
    for (size_t i = 0; i < 3; i++)
        height += (point[i] - bytes[POINT + i] / 255.0) * (bytes[NORMAL + i] / 127.5 - 1);
    return bytes[UPPER] && height > 0 ? bytes[UPPER] : bytes[LOWER];
}

static uint32_t label_in_scene(const Geometry *geometry, uint64_t voxel, const double point[3]) {
    const Cuts *cuts = &geometry->volume->cuts;
    const CutVoxel *cut = cuts_from(cuts, voxel);
    if (cut == cuts->voxels + cuts->voxel_count || cut->voxel != voxel)
        return volume_tissue(geometry->volume, voxel);
    const CutPlane *plane = (const void *)(cuts->words + LINK_VALUE(cut->root));
    double height = -plane->offset;
    for (size_t i = 0; i < 3; i++) height += plane->normal[i] * point[i] * geometry->spacing[i];
    return plane->sides[height >= 0];
}

static const struct {
    const char *type, *last_size, *setting; /* a file has no type */
} FORMS[] = {{.setting = "seed=1"},
             {.setting = "geometry.order=z_fastest"},
             {.setting = "geometry.spacing=3"},
             {.setting = "geometry.spacing=[0.1, 2, 0.7]"},
             {"uint64", "", "seed=1"},
             {"uint8", ", 8", "seed=1"}};

START_TEST(every_point_has_the_label_that_its_bytes_give) {
    TestRandom random = {.seed = (uint64_t)_i};
    const Voxels *voxels = random_voxels(&random);
    write_volume(voxels, BYTES, strstr(FORMS[_i].setting, "z_fastest"));
    write_input(FORMS[_i].type ? SVMC : IN_FILE,
                FORMS[_i].type ? embedded(voxels, FORMS[_i].type, FORMS[_i].last_size) : "null", "");
    TurbidError error;
    InputRuns runs;
    Input *input = input_open(folder_path("in.json"), (Settings){&FORMS[_i].setting, 1}, &error);
    ck_assert_msg(input && input_read(input, &runs, &error), "%s", error.message);
    const Geometry *geometry = &runs.items->scene.geometry;
    size_t wrong = 0;
    for (uint64_t i = 0; i < VOXELS; i++) {
        double point[3];
        for (size_t axis = 0; axis < 3; axis++) point[axis] = random_between(&random, 0, 1);
        wrong += label_in_scene(geometry, i, point) != label_in_bytes(voxels->at[i], point);
        wrong +=
            volume_tissue(geometry->volume, i) != label_in_bytes(voxels->at[i], (double[]){0.5, 0.5, 0.5});
    }
    ck_assert_uint_eq(wrong, 0);
    runs_free(&runs);
    input_free(input);
}
END_TEST

START_TEST(a_result_runs_again_with_its_planes) {
    write_volume(voxels_of(ball, 1, 3), BYTES, false);
    write_input(IN_FILE, "null", "");
    const Command first = command_run(RUN "-n 300 -o first.h5");
    succeeded(command_run(TURBID " check in.json > stored.yaml && rm in.bin"));
    const Command again =
        command_run(TURBID " run stored.yaml --set geometry.file=first.h5 --json --quiet --seed 1 -n 300");
    ck_assert(same_digest(first, again));
}
END_TEST

/* The bytes are those of voxel (1, 2, 3). */
static const struct {
    uint8_t bytes[BYTES];
    const char *domain, *shapes, *wanted;
} FAULTS[] = {
    {{4}, .wanted = "label 4, in voxel (1, 2, 3), has no medium"},
    {{1, 200, 9, 9, 9, 255, 127, 127}, .wanted = "label 200, in voxel (1, 2, 3), has no medium"},
    {{1, 2, 9, 9, 9, 127, 128, 127},
     .wanted = "voxel (1, 2, 3) is split between labels 1 and 2, but its normal"},
    {{0, 2, 9, 9, 9}, .wanted = "voxel (1, 2, 3) is split between labels 0 and 2, but its normal is zero"},
    {.domain = SVMC, .shapes = "[{'Grid': {'Tag': 1, 'Size': [16, 14, 18]}}]", .wanted = "surfaces=smooth"},
    {.domain = SVMC,
     .shapes = "{'_ArrayType_': 'uint64', '_ArraySize_': [16, 14, 18], '_ArrayData_': [1]}",
     .wanted = "do not keep 64 bits"},
    {.domain = SVMC,
     .shapes = "{'_ArrayType_': 'uint64', '_ArraySize_': [16, 14, 18], '_ArrayData_': 'AQAAAAAAAAA='}",
     .wanted = "cut off"},
};

static void assert_refused(const char *words) {
    TurbidError error;
    ck_assert_ptr_null(input_open(folder_path("in.json"), (Settings){0}, &error));
    ck_assert_msg(strstr(error.message, words), "%s", error.message);
}

START_TEST(a_fault_is_named) {
    static Voxels voxels;
    memcpy(voxels.at[(1 * NY + 2) * NZ + 3], FAULTS[_i].bytes, BYTES);
    write_volume(&voxels, BYTES, false);
    write_input(FAULTS[_i].domain ? FAULTS[_i].domain : IN_FILE,
                FAULTS[_i].shapes ? FAULTS[_i].shapes : "null", "");
    assert_refused(FAULTS[_i].wanted);
}
END_TEST

START_TEST(a_voxel_needs_eight_bytes) {
    const Voxels *voxels = voxels_of(ball, 1, 3);
    write_volume(voxels, 1, false);
    write_input(IN_FILE, "null", "");
    assert_refused("has 4032 bytes, but the declared size needs 32256");
    write_input(SVMC, embedded(voxels, "uint32", ", 2"), "");
    assert_refused("one uint64 or 8 uint8 in each voxel");
}
END_TEST

SUITE(mcx_svmc) {
    tcase_add_test(tests, a_tilted_slab_shifts_a_beam);
    tcase_add_loop_test(tests, a_ball_absorbs_as_the_exact_one_does, 0, 2);
    tcase_add_loop_test(tests, every_point_has_the_label_that_its_bytes_give, 0, COUNT(FORMS));
    tcase_add_test(tests, a_result_runs_again_with_its_planes);
    tcase_add_loop_test(tests, a_fault_is_named, 0, COUNT(FAULTS));
    tcase_add_test(tests, a_voxel_needs_eight_bytes);
}
