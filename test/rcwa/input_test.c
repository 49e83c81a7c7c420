/* Gratings as people write them. */
#include "load/input.h"
#include "rcwa/input.h"
#include "support/suite.h"
#include "support/summary.h"

#define COUNT(array) (int)(sizeof(array) / sizeof *(array))
#define LIGHT "light: {wavelength: 0.6, polarization: s}\n"
#define SURFACE(keys) "units: um\norders: 3\n" LIGHT "grating: {" keys "}\n"
/* The shapes are on line 5, and what follows them on line 6. */
#define SHAPES(period, shapes)                                                                               \
    SURFACE("period: " period ", layers: [{thickness: 1, n: 1, slices: 2,\n shapes: [" shapes "]}]")
#define LINE(width, center) "{type: line, n: 2, width: " #width ", center: " #center "}, "
#define BOX(width, length, x, y)                                                                             \
    "{type: rectangle, n: 2, size: [" #width ", " #length "], center: [" #x ", " #y "]}, "
#define DISK(radius, x, y) "{type: disk, n: 2, radius: " #radius ", center: [" #x ", " #y "]}, "
#define CONE(top, bottom, x)                                                                                 \
    "{type: cone, n: 2, top_radius: " #top ", bottom_radius: " #bottom ", center: [" #x ", 0]}, "
#define LINES SHAPES("1", LINE(0.5, 0))
#define BOXES SHAPES("[1, 2]", BOX(0.5, 0.25, 0, 0))
#define OPEN_ORDERS "units: um\n" LIGHT "grating: {period: [1, 1]}\n"
#define SHAPE "grating.layers.0.shapes.0"

static GratingInput *read_text(const char *text, const char *setting, TurbidError *error) {
    folder_write("g.yaml", text);
    Input *file = input_open(folder_path("g.yaml"), (Settings){&setting, setting != NULL}, error);
    GratingInput *input = file ? grating_input_create(input_document(file, 0), error) : NULL;
    input_free(file);
    return input;
}

static GratingInput *read_well(const char *text, const char *setting) {
    TurbidError error;
    GratingInput *input = read_text(text, setting, &error);
    ck_assert_msg(input, "%s", error.message);
    return input;
}

static Grating point_of(const GratingInput *input, uint64_t point) {
    Grating grating;
    TurbidError error;
    ck_assert_msg(grating_input_point(input, point, &grating, &error), "%s", error.message);
    return grating;
}

START_TEST(keys_reach_their_fields) {
    GratingInput *input = read_well(
        BOXES "sweep: {light.polarization: [p, 30], grating.n_below: [1.5, [0.2, 3]]}", SHAPE ".length=1.5");
    Grating first = point_of(input, 0), last = point_of(input, 3);
    ck_assert(first.units == GRATING_UM && first.orders == 3 && first.period[0] == 1 && first.period[1] == 2);
    ck_assert(first.n_above.n == 1 && first.n_above.k == 0 && first.n_below.n == 1.5 && first.n_below.k == 0);
    ck_assert(first.light.wavelength == 0.6 && first.light.theta == 0 && first.light.polarization == 0);
    ck_assert(last.light.polarization == 30 && last.n_below.n == 0.2 && last.n_below.k == 3);
    ck_assert(last.layer_count == 1 && last.layers->slices == 2 && last.layers->shape_count == 1);
    const Motif *shape = last.layers->shapes;
    ck_assert(shape->type == MOTIF_RECTANGLE && shape->width == 0.5 && shape->length == 1.5 &&
              shape->n.n == 2);
    grating_free(&first);
    grating_free(&last);
    grating_input_free(input);
}
END_TEST

static void assert_same_text(GratingInput *one, GratingInput *other) {
    char *texts[] = {grating_input_to_yaml(one), grating_input_to_yaml(other)};
    ck_assert_str_eq(texts[0], texts[1]);
    free(texts[0]);
    free(texts[1]);
    grating_input_free(one);
    grating_input_free(other);
}

START_TEST(spellings_give_one_text) {
    assert_same_text(
        read_well(SURFACE("period: 1"), NULL),
        read_well(SURFACE("layers: [], n_below: [1.0, 0], period: 1e0") "sweep:", "light.polarization=90"));
    assert_same_text(read_well(BOXES, NULL),
                     read_well(SHAPES("[1, 2]", "{type: rectangle, width: .5, length: .25, n: 2}"), NULL));
}
END_TEST

static void assert_same_grating(Grating one, Grating other) {
    ck_assert_mem_eq(one.period, other.period, sizeof one.period);
    ck_assert_mem_eq(&one.n_below, &other.n_below, sizeof one.n_below);
    ck_assert_mem_eq(&one.light, &other.light, sizeof one.light);
    ck_assert(one.layer_count == other.layer_count && one.orders == other.orders);
    ck_assert(one.tolerance == other.tolerance && one.max_orders == other.max_orders);
    for (size_t i = 0; i < one.layer_count; i++) {
        const GratingLayer *a = &one.layers[i], *b = &other.layers[i];
        ck_assert(a->thickness == b->thickness && a->slices == b->slices && a->shape_count == b->shape_count);
        if (a->shape_count) ck_assert_mem_eq(a->shapes, b->shapes, a->shape_count * sizeof(Motif));
    }
    grating_free(&one);
    grating_free(&other);
}

static const char *const VALID[] = {
    SURFACE("period: 1, layers: "),
    SURFACE("period: 1, layers: [{thickness: 0, n: [0, 3]}]"),
    SHAPES("1", LINE(1, 0.3)),
    SHAPES("0.3", LINE(0.1, 0) LINE(0.1, 0.1) LINE(0.1, 0.2)),
    SHAPES("[1, 1]", DISK(0.25, 0, 0) DISK(0.25, 0.3, 0.4)),
    SHAPES("[1, 1]", BOX(0.4, 0.4, 0, 0) DISK(0.25, 0.4, 0.4)),
    SHAPES("[1, 1]", BOX(0.5, 0.5, 0, 0) BOX(0.5, 0.5, 0.5, 0.5)),
    SHAPES("[1, 1]", LINE(0.5, 0) DISK(0.25, 0.5, 0.2)),
    SHAPES("[1, 1]", CONE(0, 0.5, 0) CONE(0.5, 0, 0.5)),
    LINES
    "sweep: {orders: [0, 9], light.polarization: [s, p, 45], light.theta: {from: -80, to: 80, steps: 4}}",
    LINES "sweep: {grating.n_below: [[1, 0], [2, 0]], grating.n_below.1: [0, 1]}",
    LINES "sweep: {" SHAPE ": [null, {type: line, width: 0.1, n: 3}]}",
    OPEN_ORDERS,
    OPEN_ORDERS "max_orders: 9\nsweep: {tolerance: [1e-2, 1e-4]}",
    LINES "sweep: {orders: [3, null]}",
    LINES "sweep: {max_orders: [8, 16]}",
    LINES "sweep: {file: g.csv, labels: [sample]}",
    BOXES "sweep: {" SHAPE ".size.1: [0.1, 2], " SHAPE ".center.0: [0, 0.1]}",
    BOXES "sweep: {" SHAPE ".size: [[0.1, 2], [1, 1]]}",
    SHAPES("[1, 1]",
           "{type: disk, n: 2, radius: 0.1, top_radius: 0, bottom_radius: 0.2}") "sweep: {" SHAPE
                                                                                 ".type: [disk, cone]}",
};

START_TEST(stored_text_gives_the_same_points) {
    folder_write("g.csv", "sample;light.wavelength\r\nA 1;0,5\r\nB;0,7\r\n");
    GratingInput *input = read_well(VALID[_i], NULL);
    ck_assert(!grating_input_csv(input) == !strstr(VALID[_i], "g.csv"));
    succeeded(command_run("rm g.csv g.yaml"));
    char *text = grating_input_to_yaml(input);
    TurbidError error;
    GratingInput *stored = grating_input_read_stored("stored", text, &error);
    ck_assert_msg(stored, "%s in %s", error.message, text);
    free(text);
    for (uint64_t i = 0; i < grid_points(grating_input_grid(input)); i++)
        assert_same_grating(point_of(input, i), point_of(stored, i));
    assert_same_text(input, stored);
}
END_TEST

static const struct {
    const char *text, *words, *setting;
} SLIPS[] = {
    {SHAPES("1", LINE(0.5, 0) LINE(0.2, 0.3)),
     "g.yaml:5: grating.layers.0.shapes.1: it overlaps shape 0 by 0.05", NULL},
    {SHAPES("1", LINE(0.3, -0.4) LINE(0.3, 0.4)), "another cell's copy of shape 0 by 0.1", NULL},
    {SHAPES("[1, 1]", DISK(0.25, 0, 0) DISK(0.26, 0.3, 0.4)), "overlaps shape 0 by 0.01", NULL},
    {SHAPES("[1, 1]", BOX(0.8, 0.8, 0, 0) DISK(0.1, 0, 0)), "overlaps", NULL},
    {SHAPES("[1, 1]", BOX(0.8, 0.1, 0, 0) BOX(0.1, 0.8, 0, 0)), "overlaps", NULL},
    {SHAPES("[1, 1]", LINE(0.1, 0) DISK(0.1, 0.1, 0.4)), "overlaps", NULL},
    {SHAPES("[1, 1]", CONE(0.1, 0.3, 0) CONE(0, 0.21, 0.5)), "overlaps", NULL},
    {SHAPES("[2, 1]", CONE(0.1, 0.6, 0)), "spans 1.2 along y, and the period is 1", NULL},
    {SHAPES("[1, 1]", CONE(0, 0, 0)), "only one of a cone's radii", NULL},
    {SHAPES("[1, 1]", CONE(0, 0.1, 0)), "needs 'slices'", "grating.layers.0.slices=null"},
    {SHAPES("1", DISK(0.1, 0, 0)), "a disk needs a crossed grating", NULL},
    {SHAPES("1", LINE(0, 0)), "g.yaml:5: " SHAPE ".width: must be at least", NULL},
    {SHAPES("1", "{type: line, n: 2}"), "'width' is missing", NULL},
    {SHAPES("[1, 1]", "{type: rectangle, n: 2, width: 1}"), "needs 'width' and 'length'", NULL},
    {SHAPES("[1, 1]", "{type: rectangle, n: 2, width: 1, size: [1, 1]}"), "not both", NULL},
    {LINES, OPTION("set") " " SHAPE ".width=1.1: " SHAPE ".width: the line is larger", SHAPE ".width=1.1"},
    {LINES, "must not absorb", "grating.n_above=[1, 0.1]"},
    {LINES, "k must not be negative", "grating.n_below=[1, -0.1]"},
    {LINES, "|n + ik| must be", "grating.n_below=0"},
    {LINES, "|n + ik| must be", "grating.n_below=[1, inf]"},
    {LINES, "as [n, k]", "grating.n_below=0.2+3j"},
    {LINES, "first give it as", "grating.n_below.1=3"},
    {LINES, "decimal comma", "grating.period=[1,5, 1,5]"},
    {LINES, "must be at least", "grating.period=[1, 0]"},
    {LINES, "below 90", "light.theta=-90"},
    {LINES, "not a finite number", "light.theta=nan"},
    {LINES, "at most", "grating.layers.0.thickness=inf"},
    {LINES, "s (TE), p (TM)", "light.polarization=TE"},
    {LINES, "5000", "orders=5001"},
    {BOXES, "at most 100", "orders=101"},
    {BOXES, "at most 100", "max_orders=101"},
    {LINES "tolerance: 1e-4", "either 'tolerance' or 'orders'", NULL},
    {LINES "max_orders: 9", "either 'max_orders' or 'orders'", NULL},
    {OPEN_ORDERS, "at least", "tolerance=0"},
    {LINES, "10000 slices in all", "grating.layers.1={thickness: 1, n: 1, slices: 9999}"},
    {LINES "sweep: {units: [um, nm]}", "g.yaml:6: sweep: points may not differ in 'units'", NULL},
    {LINES "sweep: {grating.period: [1, [1, 1]]}", "line and crossed", NULL},
    {LINES "sweep: {grating.period: [1, 0.4]}", "period is 0.4 (at the sweep's point grating.period = 0.4)",
     NULL},
    {LINES "sweep: {orders: [1, 2]}", "would override", "orders=4"},
    {BOXES "sweep: {" SHAPE ".size.1: [0.1, 2]}", "cannot displace", SHAPE ".width=0.1"},
    {QUICK_SCENE, "use 'turbid run'", NULL},
    {"", "empty", NULL},
};

START_TEST(slips_are_refused_with_their_cause) {
    TurbidError error = {0};
    GratingInput *input = read_text(SLIPS[_i].text, SLIPS[_i].setting, &error);
    if (input) {
        Grating grating;
        ck_assert(!grating_input_point(input, grid_points(grating_input_grid(input)) - 1, &grating, &error));
        grating_free(&grating);
    }
    ck_assert_msg(error.status == TURBID_BAD_INPUT && strstr(error.message, SLIPS[_i].words), "%s",
                  error.message);
    grating_input_free(input);
}
END_TEST

START_TEST(too_many_shapes_are_refused) {
    char text[4096] = "units: um\norders: 1\n" LIGHT "grating:\n period: 1\n layers:\n - thickness: 1\n   n: "
                      "1\n   shapes:\n   - &a {type: line, n: 2, width: 1}\n";
    for (size_t i = 0, end = strlen(text); i < 256; i++)
        end += (size_t)snprintf(text + end, sizeof text - end, "   - *a\n");
    TurbidError error;
    ck_assert_ptr_null(read_text(text, NULL, &error));
    ck_assert_msg(strstr(error.message, "there are 257, but at most 256"), "%s", error.message);
}
END_TEST

START_TEST(the_examples_are_valid_and_not_scenes) {
    static const char *const NAMES[] = {"lines.yaml", "cones.yaml"};
    succeeded(command_run("cp " SOURCE_FILE("examples/gratings/%s") " .", NAMES[_i]));
    GratingInput *input = read_well(folder_read(NAMES[_i]), NULL);
    for (uint64_t i = 0; i < grid_points(grating_input_grid(input)); i++) {
        Grating grating = point_of(input, i);
        grating_free(&grating);
    }
    grating_input_free(input);
    assert_stopped(command_run(TURBID " %s g.yaml", _i ? "run" : "check"), 2, "use 'turbid grating'");
}
END_TEST

SUITE(grating_input) {
    tcase_add_test(tests, keys_reach_their_fields);
    tcase_add_test(tests, spellings_give_one_text);
    tcase_add_loop_test(tests, stored_text_gives_the_same_points, 0, COUNT(VALID));
    tcase_add_loop_test(tests, slips_are_refused_with_their_cause, 0, COUNT(SLIPS));
    tcase_add_test(tests, too_many_shapes_are_refused);
    tcase_add_loop_test(tests, the_examples_are_valid_and_not_scenes, 0, 2);
}
