/* What a map shows: its crop, its range of values and its optodes. */
#include "support/meshes.h"
#include "support/suite.h"
#include "support/summary.h"

#include <stdio.h>

/* Light gets a few mm from the source, which snaps to [62, 42, 0]. */
#define SCENE                                                                                                \
    "units: mm\nphotons: 200\nmedia: {ink: {mua: 3, mus: 3}}\n"                                              \
    "sources: {'a_<b>^`c`': {type: pencil, position: [62, 42, -5], snap: true}}\n"                           \
    "detectors: {near: {position: [63, 42, 0], radius: 0.5}, aside: {position: [62, 70, 0], radius: 0.5}}\n"
#define BINS                                                                                                 \
    "x: {from: 0, to: 100, bins: 100}, y: {from: 41, to: 43, bins: 1}, z: {from: 0, to: 100, bins: 100}"
#define SLAB                                                                                                 \
    "geometry: {type: layers, layers: [{medium: ink, thickness: 100}]}\ntallies: {f: {quantity: "            \
    "fluence, " BINS "}}\n"

static void run_scene(const char *more) {
    char text[2048];
    snprintf(text, sizeof text, SCENE "%s", more);
    folder_write("s.yaml", text);
    succeeded(command_run(TURBID " run s.yaml --threads 1"));
}

/* The texts of the picture, each between bars. */
static const char *texts_of(const char *file, const char *options) {
    return succeeded(command_run(TURBID " plot %s %s -o p.svg && sed 's/<[^>]*>//g' p.svg | tr -d '\\t' | "
                                        "sed 's/^ *//' | tr -s '\\n' '|'",
                                 file, options))
        .out;
}

static const char *texts(const char *options) { return texts_of("s.h5", options); }

#define assert_shows(picture, words) ck_assert_msg(strstr(picture, words), "no %s in %s", words, picture)
#define assert_lacks(picture, words) ck_assert_msg(!strstr(picture, words), "%s in %s", words, picture)

START_TEST(a_map_is_cropped_to_its_light_and_names_its_optodes) {
    char mesh[1024];
    snprintf(mesh, sizeof mesh,
             "geometry: {%s, labels: {1: ink}}\ntallies: {f: {quantity: fluence, grid: elements}}\n",
             mesh_keys(&(BoxMesh){{20, 15, 8}, .side = 5}, "box"));
    run_scene((const char *[]){SLAB, SLAB "sweep: {media.ink.mua: [3]}\n", mesh}[_i]);
    const char *cropped = texts("--at y=42");
    assert_shows(cropped, "|60|");
    assert_lacks(cropped, "|100|");
    assert_shows(cropped, "|a_&lt;b>^`c`|");
    assert_shows(cropped, "|near|");
    assert_lacks(cropped, "aside");
    if (_i) return;
    const char *whole = texts("--whole --no-optodes");
    assert_shows(whole, "|100|");
    assert_lacks(whole, "near");
}
END_TEST

START_TEST(a_box_and_a_range_set_the_axes) {
    run_scene(SLAB);
    const char *map = texts("--box x=20:70 --range 0:800");
    assert_shows(map, "|20|30|40|50|60|70|z (mm)|");
    assert_shows(map, "|800|");
    const char *curve = texts("--at x=62 --box z=:4 --range 0.002:0.008");
    assert_shows(curve, "|3.5|");
    assert_shows(curve, "|0.002|0.004|0.008|");
    assert_stopped(command_run(TURBID " plot s.h5 -o p.svg --range 2:1"), 2, "the lower end comes first");
    assert_stopped(command_run(TURBID " plot s.h5 -o p.svg --range 0,5:1"), 2, "takes LOW:HIGH");
    assert_stopped(command_run(TURBID " plot s.h5 -o p.svg --box y=41:42"), 2, "does not lie along y");
}
END_TEST

START_TEST(a_signed_map_has_decades_of_both_signs) {
    folder_write(
        "s.yaml",
        "units: mm\nphotons: 200\nmedia: {ink: {mua: 3, mus: 3}}\n" SLAB
        "source: {type: rectangle, position: [50, 42, 0], width: 8, height: 1, pattern: [[1, -1]]}\n");
    succeeded(command_run(TURBID " run s.yaml --threads 1"));
    const char *map = texts("");
    assert_shows(map, "|10-3|");
    assert_shows(map, "|\u221210-3|");
}
END_TEST

START_TEST(contours_take_units_and_lie_over_the_scene) {
    run_scene(SLAB);
    const char *map = texts("--power 2mW --contour 10uW/mm2 --contour 1e-5W/cm2 --contour 7 --over labels");
    assert_shows(map, "|0.01 mW/mm\u00b2|");
    assert_shows(map, "|0.0001 mW/mm\u00b2|");
    assert_shows(map, "no contour at 7000 mW");
    assert_shows(map, "|ink|");
    assert_shows(texts("mus"), "|mus (1/mm)|");
    static const char *const FAULTS[][2] = {{"--contour 1mW/mm2", "add --power"},
                                            {"--contour 1 --at x=62", "this picture is a curve"},
                                            {"--over g", "takes labels, mua or mus"},
                                            {"--mirror", "along r"},
                                            {"--set seed=1", "for a scene"}};
    for (size_t i = 0; i < sizeof FAULTS / sizeof *FAULTS; i++)
        assert_stopped(command_run(TURBID " plot s.h5 -o p.svg %s", FAULTS[i][0]), 2, FAULTS[i][1]);
}
END_TEST

START_TEST(a_scene_shows_misplaced_optodes_before_a_run) {
    folder_write("s.yaml", SCENE SLAB "sweep: {media.ink.mua: [3, 4]}\n");
    const char *map =
        texts_of("s.yaml", "--set 'detectors.near.position=[63, 42, -900]' --at media.ink.mua=4 --at y=42");
    assert_shows(map, "|near (z = -900)|");
    assert_shows(map, "|aside (y = 70)|");
    assert_shows(map, "media.ink.mua = 4");
    assert_stopped(command_run(TURBID " plot s.yaml f -o p.svg"), 2, "a tally needs its result");
    assert_stopped(command_run(TURBID " plot s.yaml --at x=1 --at y=1 -o p.svg"), 2,
                   "only one of x, y and z");
}
END_TEST

START_TEST(the_summary_has_curves_and_tables) {
    folder_write("s.yaml", "units: mm\nphotons: 200\nwavelength: 785\nsource: {type: pencil}\n"
                           "media: {t: {mua: 0.1, mus: 1, brownian_diffusion: 1e-6}}\n"
                           "geometry: {type: layers, layers: [{medium: t, thickness: 5}]}\n"
                           "detectors: {d: {position: [0, 0, 0], radius: 5, g1: [1e-7, 1e-5, 1e-3]}}\n"
                           "derivatives: [media.t.mua, media.t.mus]\nsweep: {media.t.mua: [0.1, 0.2]}\n");
    succeeded(command_run(TURBID " run s.yaml --threads 1"));
    assert_shows(texts("d/g1"), "|10-6|");
    const char *curves = texts("d/derivatives");
    assert_shows(curves, "|media.t.mua (1/mm)|");
    assert_shows(curves, "|media.t.mus|");
    const char *table =
        succeeded(command_run(TURBID " export s.h5 d/g1 --at lag=1e-3 -o t.csv && cut -d, -f1,2 t.csv")).out;
    ck_assert_str_eq(table, "media.t.mua,lag (s)\n0.1,0.001\n0.2,0.001\n");
    assert_stopped(command_run(TURBID " export s.h5 d/g1 -o t.nii"), 2, "export it as .csv");
}
END_TEST

SUITE(plot_map) {
    tcase_add_test(tests, contours_take_units_and_lie_over_the_scene);
    tcase_add_test(tests, a_scene_shows_misplaced_optodes_before_a_run);
    tcase_add_test(tests, the_summary_has_curves_and_tables);
    tcase_add_loop_test(tests, a_map_is_cropped_to_its_light_and_names_its_optodes, 0, 3);
    tcase_add_test(tests, a_box_and_a_range_set_the_axes);
    tcase_add_test(tests, a_signed_map_has_decades_of_both_signs);
}
