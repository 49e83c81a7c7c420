/* Scenes that could mean two things are refused, and their clear neighbours are not. */
#include "geometry/kinds.h"
#include "scene/source.h"
#include "scene/sources/list.h"
#include "scene/text.h"
#include "support/model.h"
#include "support/random.h"
#include "support/simulate.h"
#include "support/summary.h"

#define WITH(medium)                                                                                         \
    "units: mm\nmedia: {a: {mua: 1, mus: 1, n: 1.4}, b: {mua: 1, " medium "}}\nsource: {type: pencil}\n"
#define STACK "geometry: {type: layers, layers: [{medium: a, thickness: 1}, {medium: b, thickness: 1}]}"
#define GEL "units: mm\nmedia: {a: {mua: 1000, mus: 0}}\n"
#define BOX(origin)                                                                                          \
    GEL "geometry: {type: voxels, size: [4, 6, 8], spacing: 1, fill: a, origin: [" origin "]}\n"
#define SLAB GEL "geometry: {type: layers, layers: [{medium: a, thickness: 1}]}\n"
#define LIT(keys, direction) SLAB "source: {direction: [" direction "], type: " keys "}\n"
#define BAR "rectangle, width: 16, height: 1"
#define SQUARE "rectangle, width: 2, height: 2"
#define PLACED "source: {type: pencil, position: [2, 3, 0]}\n"

/* Each with words of its refusal, or NULL if it is clear. */
static const char *const CASES[][2] = {
    {WITH("musp: 1") STACK, ":2: media.b: this medium scatters and has no 'n', but 'a' has n = 1.4"},
    {WITH("mus: 1") "geometry: {type: cylinder, radius: 1, medium: b, n_outside: 1.3}", "n_outside = 1.3"},
    {WITH("mus: 1") "geometry: {type: voxels, size: [2, 2, 2], spacing: 1, origin: [-1, -1, 0], fill: a, "
                    "shapes: [{type: slab, axis: z, from: 1, to: 2, medium: b}]}",
     "has no 'n'"},
    {WITH("mus: 0") STACK "\nsweep: {media.b.mus: [0, 1]}", "media.b.mus = 1"},
    {WITH("mus: 1, n: 1") STACK, NULL},
    {WITH("mus: 0") STACK, NULL},
    {WITH("mus: 1") "geometry: {type: infinite, medium: a}", NULL},

    {BOX("0, 0, 0") "source: {type: pencil}", "'position: [2, 3, 0]'"},
    {BOX("-4, -6, 1") "sources: {s: {type: disk, radius: 1}}", "sources.s: there is no 'position'"},
    {BOX("-0.5, -0.5, -0.5") "source: {type: isotropic}", "a corner or an edge"},
    {BOX("0, -3, 0") "source: {type: pencil}", "a corner or an edge"},
    {BOX("0, -3, -4") "source: {type: pencil}", "along a face"},
    {BOX("0, 0, 0") PLACED "detectors: {d: {radius: 1}}", "detectors.d: there is no 'position'"},
    {BOX("0, 0, 0") PLACED "tallies: {t: {quantity: escape, r: {from: 0, to: 1, bins: 2}}}", "no 'center'"},
    {BOX("0, 0, 0") "source: {type: pencil, position: [0, 0, 0]}", NULL},
    {BOX("0, -3, -4") "source: {type: pencil, direction: [1, 0, 0]}", NULL},
    {BOX("0, 0, 0") "source: {type: pencil, position: [0, 0, -1]}\ntallies: {t: {quantity: escape, r: {from: "
                    "0, to: 1, bins: 2}}}",
     NULL},
    {BOX("-2, -3, 0") "source: {type: pencil}", NULL},
    {BOX("-2, -3, 5") "source: {type: pencil}", NULL},

    {LIT(BAR, "0, 1e-6, 1"), "source.direction: this tilt from the z axis would swap"},
    {LIT(BAR, "0, -1, -1"), "'edge_1' and 'edge_2'"},
    {LIT(SQUARE, "0.1, 0.1, 1"), "'x_axis'"},
    {LIT(SQUARE ", pattern: [[1, 0]]", "-0.1, 0, 1"), "'x_axis'"},
    {LIT(SQUARE ", fringes: {cycles_1: 2}", "0.1, 0, -1"), "'x_axis'"},
    {LIT("array, width: 2, height: 2, columns: 2, rows: 3", "0, 0.1, 1"), "'x_axis'"},
    {LIT("box, width: 2, edge_2: [0, 2, 0], edge_3: [0, 0, 1]", "0, 0.1, 1"), "'x_axis'"},
    {LIT("disk, radius: 1, azimuth_to: 90", "0, 0.1, 1"), "azimuth 0"},
    {LIT("grating, orders: [[20, 0, 1]]", "-0.1, 0, 1"), "azimuth 0"},
    {LIT(BAR ", x_axis: [0, 0, 2]", "0, 0, 1"), "a part across"},
    {LIT(BAR, "-0.1, 0, -1"), NULL},
    {LIT(BAR, "0, 1, 0"), NULL},
    {LIT(SQUARE, "0, 0.1, 1"), NULL},
    {LIT(SQUARE ", pattern: [[1, 0]]", "0.1, 0, 1"), NULL},
    {LIT("rectangle, edge_1: [2, 0, 0], edge_2: [0, 1, 0]", "0, 0.1, 1"), NULL},
    {LIT("disk, radius: 1", "0, 0.1, 1"), NULL},
    {LIT("disk, radius: 1, azimuth_to: 90, x_axis: [1, 0, 0]", "0, 0.1, 1"), NULL},
    {LIT("grating, orders: [[20, 0, 1]], x_axis: [1, 0, 0]", "-0.1, 0, 1"), NULL},
};

START_TEST(only_an_ambiguous_scene_is_refused) {
    if (CASES[_i][1]) {
        assert_scene_refused(CASES[_i][0], CASES[_i][1]);
        return;
    }
    Model model = stored_model(CASES[_i][0]);
    model_free(&model);
}
END_TEST

START_TEST(a_stored_scene_stays_as_it_ran) {
    Scene scene;
    TurbidError error;
    ck_assert_msg(stored_scene_read("stored", LIT(BAR, "0, 1e-6, 1"), GEOMETRY_KINDS, NULL, &scene, &error),
                  "%s", error.message);
    double frame[3][3];
    source_frame(scene.sources, frame);
    ck_assert_double_eq_tol(frame[0][1], 1, 1e-9);
    scene_free(&scene);
}
END_TEST

START_TEST(a_table_cannot_mix_decimal_commas_with_grouped_digits) {
    folder_write("mask.csv", "1.064;0,5\n");
    folder_write("s.yaml", LIT(SQUARE ", pattern: mask.csv", "0, 0, 1"));
    assert_stopped(command_run(TURBID " check s.yaml"), 2, "mask.csv:1: '1.064' may have grouped digits");
}
END_TEST

START_TEST(a_tilted_bar_follows_its_x_axis) {
    const Simulation *run =
        simulate(LIT(BAR ", x_axis: [1, 0, 0]",
                     "0, 1e-6, 1") "photons: 1000\ntallies: {bar: {quantity: absorption, "
                                   "x: {from: -8, to: 8, bins: 1}, y: {from: -0.5, to: 0.5, bins: 1}}}");
    assert_close(simulated_bin(run, "bar", 0).mean * 16, 1, 1e-5);
}
END_TEST

/* So a scene gets the axes that it has without the key, when it must give one. */
START_TEST(an_x_axis_against_z_gives_the_usual_frame) {
    TestRandom random = {.seed = 1};
    for (size_t i = 0; i < 1000; i++) {
        Source source = {.kind = &RECTANGLE_SOURCE};
        for (size_t axis = 0; axis < 3; axis++) source.direction[axis] = random_between(&random, -1, 1);
        double usual[3][3], given[3][3];
        source_frame(&source, usual);
        source.x_axis[2] = -1;
        ck_assert(source_frame(&source, given));
        for (size_t j = 0; j < 9; j++) ck_assert(usual[j / 3][j % 3] == given[j / 3][j % 3]);
    }
}
END_TEST

#define TWO_NAMED(first, second)                                                                             \
    "units: mm\nmedia: {" first ": {mua: 1, mus: 1}, " second ": {mua: 2, mus: 1}}\n" PLACED                 \
    "geometry: {type: voxels, size: [4, 6, 8], spacing: 1, labels: {1: " first ", 2: " second                \
    "}, fill: " first "}\n"                                                                                  \
    "tallies: {1e3: {quantity: fluence, grid: voxels}}\nregions: {'null': {tally: 1e3, label: %s}}"

START_TEST(a_name_may_look_like_a_number) {
    static const struct {
        const char *scene, *name;
        uint64_t label; /* 0 if it is ambiguous */
    } NAMES[] = {{TWO_NAMED("a", "1e3"), "1e3", 2},  {TWO_NAMED("'null'", "'~'"), "'~'", 2},
                 {TWO_NAMED("no", "007"), "007", 2}, {TWO_NAMED("1", "2"), "2", 2},
                 {TWO_NAMED("2", "1"), "2.0", 2},    {TWO_NAMED("2", "1"), "2", 0}};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++) {
        char *text = NULL;
        ck_assert_int_gt(asprintf(&text, NAMES[i].scene, NAMES[i].name), 0);
        if (!NAMES[i].label) assert_scene_refused(text, "write 2.0 or 1.0");
        for (size_t pass = 0; NAMES[i].label && pass < 2; pass++) {
            Scene scene;
            TurbidError error;
            ck_assert_msg(scene_read_text("scene", text, (Settings){0}, &scene, &error), "%s", error.message);
            ck_assert_uint_eq(scene.rois->label, NAMES[i].label);
            free(text);
            text = scene_to_yaml(&scene);
            scene_free(&scene);
        }
        free(text);
    }
}
END_TEST

START_TEST(a_tilted_sector_of_mcx_is_read_and_printed_as_an_input) {
    folder_write("in.json",
                 "{Forward: {T0: 0, T1: 1e-9, Dt: 1e-9}, Optode: {Source: {Pos: [1, 1, 0], "
                 "Dir: [0, 0.6, 0.8], Type: ring, Param1: [1, 0, 0, 1]}},\n"
                 "Domain: {Media: [[0, 0, 1, 1], [0.5, 1, 0, 1.5]], OriginType: 1, Dim: [2, 2, 2]},\n"
                 "Shapes: [{Grid: {Tag: 1, Size: [2, 2, 2]}}]}");
    succeeded(command_run(TURBID " check in.json > printed.yaml"));
    ck_assert(same_digest(command_run(TURBID " run in.json -n 100 --threads 1 --json"),
                          command_run(TURBID " run printed.yaml -n 100 --threads 1 --json")));
}
END_TEST

SUITE(ambiguity) {
    tcase_add_loop_test(tests, only_an_ambiguous_scene_is_refused, 0, (int)(sizeof CASES / sizeof *CASES));
    tcase_add_test(tests, a_stored_scene_stays_as_it_ran);
    tcase_add_test(tests, a_table_cannot_mix_decimal_commas_with_grouped_digits);
    tcase_add_test(tests, a_tilted_bar_follows_its_x_axis);
    tcase_add_test(tests, an_x_axis_against_z_gives_the_usual_frame);
    tcase_add_test(tests, a_name_may_look_like_a_number);
    tcase_add_test(tests, a_tilted_sector_of_mcx_is_read_and_printed_as_an_input);
}
