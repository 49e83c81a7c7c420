/* MCX's inverse distributions and its packed voxels. */
#include "load/input.h"
#include "scene/phase.h"
#include "support/inputs.h"
#include "support/simulate.h"
#include "support/suite.h"
#include "support/summary.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define SLAB "Media: [[0, 0, 1, 1], [0.5, %g, 0.3, 1]], %s}, Shapes: [{Grid: {Tag: 1, Size: [40, 40, 2]}}]"
#define DOWN "Dir: [0, 0, 1], "

static void write_input(const char *source, const char *domain) {
    char text[1000];
    snprintf(text, sizeof text,
             "{Forward: {T1: 1e-9, Dt: 1e-9}, Optode: {Source: {%s}},\nDomain: {OriginType: 1, %s}\n", source,
             domain);
    folder_write("in.json", text);
}

static void write_slab(const char *source, double mus, const char *keys) {
    char placed[200], domain[400];
    snprintf(placed, sizeof placed, "Pos: [20, 20, 0], %s", source);
    snprintf(domain, sizeof domain, SLAB, mus, keys);
    write_input(placed, domain);
}

static Estimate absorbed(void) {
    const char *summary =
        succeeded(command_run(TURBID " run in.json --json --quiet --threads 1 --seed 1 -n 20000")).out;
    return (Estimate){json_balance(summary, "absorbed"),
                      json_number(json_after(summary, "absorbed"), "stderr")};
}

/* The angles, in half turns, are bands that are equally likely. */
static const struct {
    const char *source;
    double bands[2][2];
} LAUNCHES[] = {
    {DOWN "AngleInverseCDF: [0, 0.3, 0.4]", {{0, 0.3}, {0.3, 0.4}}},
    {"Dir: [0, 0, 1, 1], AngleInverseCDF: [0.1, 0.4]", {{0.1, 0.1}, {0.4, 0.4}}},
    {DOWN "Type: isotropic, AngleInverseCDF: [0.2, 0.4]", {{0.2, 0.3}, {0.3, 0.4}}},
    {"Dir: [0, 0, 1, 9], Type: disk, Param1: [2], AngleInverseCDF: [0, 0.3]", {{0, 0}, {0.3, 0.3}}},
};

START_TEST(light_is_launched_at_the_angles_of_the_table) {
    enum { STEPS = 1000 };
    write_slab(LAUNCHES[_i].source, 0, "");
    double passed = 0;
    for (size_t i = 0; i < STEPS; i++)
        for (const double *band = LAUNCHES[_i].bands[0], *end = band + 4; band < end; band += 2)
            passed +=
                exp(-1 / cos(M_PI * (band[0] + (band[1] - band[0]) * ((double)i + 0.5) / STEPS))) / STEPS / 2;
    assert_agrees(absorbed(), 1 - passed);
}
END_TEST

/* With -1 and 1 at the ends, the mean cosine is that of the middles of the intervals. */
static const struct {
    const char *key;
    double mean_cosine;
} PHASES[] = {
    {"InverseCDF: [0.5]", 0.25}, {"InverseCDF: [-1, 0.8, 0.8, 1]", 0.32}, {"InverseCDF: [1, 1, 1]", 0.75}};

START_TEST(the_intervals_of_a_phase_table_are_equally_likely) {
    write_slab(DOWN, 1, PHASES[_i].key);
    Scene scene;
    TurbidError error;
    ck_assert_msg(scene_from_file(folder_path("in.json"), (Settings){0}, &scene, &error), "%s",
                  error.message);
    ck_assert_double_eq_tol(medium_mean_cosine(scene.media), PHASES[_i].mean_cosine, 1e-7);
    scene_free(&scene);
}
END_TEST

/* Three collisions in four leave the light alone, and the fourth is isotropic. */
START_TEST(equal_cosines_are_one_angle) {
    write_slab(DOWN, 4, "InverseCDF: [1, 1, 1]");
    const Estimate thinned = absorbed();
    write_slab(DOWN, 1, "InverseCDF: [0]");
    succeeded(command_run("rm in.h5"));
    assert_agrees_with(thinned, absorbed());
}
END_TEST

/* Each word gives a voxel of 0.5 mm a mua of 1/mm, and no scattering or change of index. */
static const struct {
    const char *format;
    uint32_t word;
} PACKED[] = {{"muamus_half", 0x3800},
              {"muamus_short", 65535 / 5},
              {"asgn_byte", 255 / 5 | 200 << 16},
              {"labelplus", 0x38000001}};

START_TEST(packed_voxels_have_their_coefficients) {
    char domain[400];
    snprintf(domain, sizeof domain,
             "LengthUnit: 0.5, MediaFormat: %s, Dim: [1, 1, 3], VolumeFile: v.bin, Media: [[0, 0, 1, 1], [0, "
             "0, 0, 1], [5, 7, 1, 2]]}",
             PACKED[_i].format);
    write_input(DOWN "Pos: [0.5, 0.5, 0]", domain);
    FILE *file = fopen(folder_path("v.bin"), "wb");
    ck_assert(file &&
              fwrite((uint32_t[]){PACKED[_i].word, PACKED[_i].word, 0}, sizeof(uint32_t), 3, file) == 3);
    fclose(file);
    assert_close(absorbed().mean, 1 - exp(-1), 1e-5);
}
END_TEST

SUITE(mcx_tables) {
    tcase_add_loop_test(tests, light_is_launched_at_the_angles_of_the_table, 0, COUNT(LAUNCHES));
    tcase_add_loop_test(tests, the_intervals_of_a_phase_table_are_equally_likely, 0, COUNT(PHASES));
    tcase_add_test(tests, equal_cosines_are_one_angle);
    tcase_add_loop_test(tests, packed_voxels_have_their_coefficients, 0, COUNT(PACKED));
}
