/* Volumes through plot and export. */
#include "analysis/view/outline.h"
#include "support/suite.h"
#include "support/summary.h"

#include <math.h>
#include <nifti2_io.h>

/* Only voxel (0, 1, 4) absorbs. */
#define MEDIA                                                                                                \
    "units: cm\nphotons: 5000\n"                                                                             \
    "media: {clear: {mua: 0, mus: 1, g: 0, n: 1}, dark: {mua: 1, mus: 1, g: 0, n: 1}}\n"                     \
    "source: {type: isotropic, position: [0.15, 0.3, 1.2]}\n"                                                \
    "tallies:\n  map: {quantity: absorption, grid: voxels}\n  out: {quantity: escape, grid: voxels}\n"       \
    "  gates: {quantity: absorption, grid: voxels, time: {from: 0, to: 0.01, bins: 2}}\n"                    \
    "  line: {quantity: absorption, x: {from: 0, to: 0.3, bins: 2}}\n"                                       \
    "  coarse: {quantity: absorption, x: {from: 0.1, to: 0.3, bins: 1}, y: {from: 0, to: 1, bins: 1},\n"     \
    "    z: {from: 0, to: 1.8, bins: 2}}\n"
enum { VOXELS = 3 * 5 * 7, ABSORBER = 0 + 3 * (1 + 5 * 4) };

static Command run_shapes(void) {
    folder_write("s.yaml",
                 MEDIA "geometry: {type: voxels, size: [3, 5, 7], spacing: [0.1, 0.2, 0.3], fill: clear,\n"
                       "  shapes: [{type: box, from: [0, 0.2, 1.2], to: [0.1, 0.4, 1.5], medium: dark}]}\n");
    return succeeded(command_run(TURBID " run s.yaml --json"));
}

static nifti_image *exported(const char *tally, const char *name) {
    succeeded(command_run(TURBID " export s.h5 %s -o %s", tally, name));
    nifti_image *image = nifti_image_read(folder_path(name), true);
    ck_assert(image && image->datatype == NIFTI_TYPE_FLOAT32 && image->xyz_units == NIFTI_UNITS_MM);
    return image;
}

static void assert_affine(const nifti_image *image, const double expected[3][4]) {
    for (size_t i = 0; i < 12; i++) {
        ck_assert_double_eq_tol(image->sto_xyz.m[i / 4][i % 4], expected[i / 4][i % 4], 1e-4);
        ck_assert_double_eq_tol(image->qto_xyz.m[i / 4][i % 4], expected[i / 4][i % 4], 1e-2);
    }
}

static void assert_one_absorber(const nifti_image *image) {
    ck_assert(image->nx == 3 && image->ny == 5 && image->nz == 7);
    for (int64_t i = 0; i < image->nvox; i++)
        ck_assert_int_eq(((const float *)image->data)[i] > 0, i % VOXELS == ABSORBER);
}

START_TEST(an_image_has_the_absorber_where_the_scene_has_it) {
    const Command run = run_shapes();
    const char *name = _i ? "a.nii.gz" : "a.nii";
    nifti_image *image = exported("map", name);
    assert_one_absorber(image);
    assert_affine(image, (const double[3][4]){{1, 0, 0, 0.5}, {0, 2, 0, 1}, {0, 0, 3, 1.5}});
    ck_assert_double_eq_tol(((float *)image->data)[ABSORBER] * 0.006, json_balance(run.out, "absorbed"),
                            1e-6);
    nifti_image_free(image);
    ck_assert_int_eq(command_run("gzip -t <%s", name).status == 0, _i);
    image = exported("gates", name);
    assert_one_absorber(image);
    ck_assert(image->ndim == 4 && image->nt == 2 && image->time_units == NIFTI_UNITS_USEC);
    ck_assert_double_eq_tol(image->dt, 5e-6, 1e-12);
    nifti_image_free(image);
}
END_TEST

START_TEST(an_image_overlays_its_input_and_never_replaces_it) {
    static const double TURNED[3][4] = {{0, -2, 0, 40}, {0, 0, 3, -50}, {1, 0, 0, 60}};
    nifti_image *input =
        nifti_make_new_nim((const int64_t[8]){3, 3, 5, 7, 1, 1, 1, 1}, NIFTI_TYPE_UINT8, true);
    memset(input->data, 1, VOXELS);
    ((uint8_t *)input->data)[ABSORBER] = 9;
    memcpy(input->sto_xyz.m, TURNED, sizeof TURNED);
    input->sform_code = NIFTI_XFORM_MNI_152;
    input->xyz_units = NIFTI_UNITS_MM;
    input->dy = input->pixdim[2] = 2;
    input->dz = input->pixdim[3] = 3;
    nifti_set_filenames(input, folder_path("head.nii.gz"), false, true);
    nifti_image_write(input);
    nifti_image_free(input);
    folder_write("s.yaml",
                 MEDIA "geometry: {type: voxels, file: head.nii.gz, labels: {1: clear, 9: dark}}\n");
    succeeded(command_run(TURBID " run s.yaml"));
    nifti_image *image = exported("map", "a.nii");
    assert_one_absorber(image);
    assert_affine(image, TURNED);
    ck_assert_int_eq(image->sform_code, NIFTI_XFORM_MNI_152);
    nifti_image_free(image);
    image = exported("coarse", "a.nii"); /* its first bin is centred on voxel (1.5, 2, 1) */
    assert_affine(image, (const double[3][4]){{0, -10, 0, 36}, {0, 0, 9, -47}, {2, 0, 0, 61.5}});
    nifti_image_free(image);
    assert_stopped(command_run(TURBID " export s.h5 map -o head.nii.gz"), 2,
                   "is not an image that turbid exported");
    assert_stopped(command_run(TURBID " export s.h5 line -o b.nii"), 2, "lacks the axis y");
}
END_TEST

START_TEST(a_table_has_the_absorber_where_the_scene_has_it) {
    run_shapes();
    const Command nonzero =
        command_run(TURBID " export s.h5 map -o a.csv && "
                           "awk -F, 'NR > 1 && $4 > 0 { printf \"%%g %%g %%g;\", $1, $2, $3 }' a.csv");
    ck_assert_str_eq(succeeded(nonzero).out, "0.05 0.3 1.35;");
}
END_TEST

START_TEST(a_slice_is_outlined_where_tissues_meet) {
    run_shapes();
    succeeded(command_run(TURBID " plot s.h5 map -o a.svg && " TURBID " plot s.h5 out -o b.svg"));
    ck_assert_ptr_nonnull(strstr(folder_read("a.svg"), "0.2 \u2264 y &lt; 0.4 cm"));
    ck_assert_ptr_nonnull(strstr(folder_read("b.svg"), " \u2264 x &lt; "));
    View view;
    TurbidError error;
    Result result;
    const ResultSource source = {&result, result_open(folder_path("s.h5"), &result, &error), .name = "s.h5"};
    ck_assert(source.file && view_create(&view, &source, &(ViewOptions){.tally = "map"}, &error));
    /* The volume's four sides, and in one plane three more round the absorber. */
    for (uint64_t y = 0; y < 5; y++) {
        const Slice slice = {view.tally, .held[AXIS_Y] = true, .index[AXIS_Y] = y};
        Outline outline;
        ck_assert(outline_find(&view, &slice, AXIS_X, AXIS_Z, NULL, &outline, &error));
        ck_assert_uint_eq(outline.count, y == 1 ? 7 : 4);
        const Segment *side = &outline.segments[y == 1 ? 5 : 0];
        if (y == 1)
            ck_assert(hypot(side->from[0] - 0.1, side->from[1] - 1.2) +
                          hypot(side->to[0] - 0.1, side->to[1] - 1.5) <
                      1e-12);
        free(outline.segments);
    }
    view_close(&view);
    result_close(source.file);
    result_free(&result);
}
END_TEST

SUITE(image) {
    tcase_add_loop_test(tests, an_image_has_the_absorber_where_the_scene_has_it, 0, 2);
    tcase_add_test(tests, an_image_overlays_its_input_and_never_replaces_it);
    tcase_add_test(tests, a_table_has_the_absorber_where_the_scene_has_it);
    tcase_add_test(tests, a_slice_is_outlined_where_tissues_meet);
}
