/* Results of meshes: storing, merging, querying, drawing and exporting them. */
#include "analysis/view/outline.h"
#include "api/client.h"
#include "support/meshes.h"
#include "support/random.h"
#include "support/simulate.h"

enum { ELEMENTS = 4 * 4 * 4 * ELEMENTS_PER_CUBE, NODES = 5 * 5 * 5 };

/* A cube of 1 mm^3 in one of 8, which lacks a corner of 0.125 mm^3. */
static uint16_t label_of(const double point[3]) {
    if (point[0] > 1.5 && point[1] > 1.5 && point[2] > 1.5) return 0;
    return fmax(fabs(point[0] - 1), fmax(fabs(point[1] - 1), fabs(point[2] - 1))) < 0.5 ? 7 : 1;
}

static const BoxMesh EVEN = {{4, 4, 4}, .side = 0.5, .label_at = label_of},
                     UNEVEN = {{4, 4, 4}, .side = 0.55, .jitter = 0.15, .label_at = label_of};

static void write_inputs(void) {
    enter_folder();
    mesh_keys(&EVEN, "even");
    mesh_keys(&UNEVEN, "uneven");
    folder_write(
        "scene.yaml",
        "units: mm\nphotons: 2000\nmedia: {gel: {mua: 0.2, mus: 3}, ink: {mua: 1, mus: 2}}\n"
        "geometry: {type: mesh, nodes: node_even.dat, elements: elem_even.dat, labels: {1: gel, 7: ink}}\n"
        "source: {type: pencil, position: [0.9, 1.2, 0]}\n"
        "tallies:\n  A: {quantity: absorption, grid: elements}\n"
        "  T: {quantity: fluence, grid: elements, time: {from: 0, to: 0.01, bins: 2}}\n"
        "  grid: {quantity: absorption, x: {from: 0, to: 2, bins: 4}, y: {from: 0, to: 2, bins: 4}, z: "
        "{from: 0, to: 2, bins: 4}}\n"
        "regions: {ink: {tally: grid, label: ink}}\n");
}

#define SWEEP "set=sweep={geometry.nodes: [node_even.dat, node_uneven.dat]}"
#define SECOND_POINT "at=geometry.nodes=node_uneven.dat"

static TurbidResult *run_scene(const char *const *options) {
    TurbidScene *scene = scene_with(LIST("input=scene.yaml", "threads=1"));
    assert_ok(turbid_scene_set(scene, options, &error));
    TurbidResult *result = run_of(scene);
    turbid_scene_free(scene);
    return result;
}

static TurbidResult *opened(const char *path) {
    TurbidResult *result = turbid_result_open(path, &error);
    assert_ok(result);
    return result;
}

static const char *query(const char *tally, const char *const *options) {
    Log log = {0};
    assert_ok(turbid_query("out.h5", tally, options, LOGGER(&log), &error));
    return test_text("%s", log.text);
}
#define QUERY(tally, ...) query(tally, LIST("json", __VA_ARGS__))

/* Of the tally A at a point, from what the library gives. */
static double absorbed_at(TurbidResult *result, size_t point) {
    size_t nodes, elements;
    assert_ok(turbid_mesh_size(result, point, &nodes, &elements, &error));
    double *mean = calloc(3 * elements, sizeof *mean), *volumes = mean + elements, sum = 0;
    assert_ok(turbid_mesh_read(result, point, NULL, NULL, NULL, volumes, &error));
    assert_ok(turbid_tally_read(result, "A", point * elements, elements, mean, volumes + elements, &error));
    for (size_t i = 0; i < elements; i++) sum += mean[i] * volumes[i];
    free(mean);
    return sum;
}

/* Frees the result. */
static void assert_has_mesh(TurbidResult *result, size_t point, const BoxMesh *box) {
    Image given = box_mesh(box);
    double nodes[NODES][3];
    uint32_t elements[ELEMENTS][4];
    uint16_t labels[ELEMENTS];
    assert_ok(turbid_mesh_read(result, point, *nodes, *elements, labels, NULL, &error));
    ck_assert_mem_eq(nodes, given.mesh.nodes, sizeof nodes);
    ck_assert_mem_eq(labels, given.labels, sizeof labels);
    for (size_t i = 0; i < ELEMENTS; i++)
        ck_assert_mem_eq(elements[i], given.mesh.elements[i], sizeof(uint32_t[2]));
    const char *summary = turbid_result_summary(result);
    double absorbed = 0, spread;
    if (strstr(summary, "\"absorbed\"") && !turbid_tally_size(result, "absorbed"))
        absorbed = json_balance(summary, "absorbed");
    else
        assert_ok(turbid_tally_read(result, "absorbed", point, 1, &absorbed, &spread, &error));
    assert_close(absorbed_at(result, point), absorbed, 1e-5);
    image_free(&given);
    turbid_result_free(result);
}

START_TEST(a_caller_gets_the_mesh_and_its_axis) {
    TurbidResult *result = run_scene(LIST("output=out.h5"));
    size_t bins;
    ck_assert_str_eq(turbid_tally_axis(result, "T", 1, &bins), "element");
    ck_assert(bins == ELEMENTS && turbid_tally_centre(result, "T", 1, 77) == 77 &&
              isnan(turbid_tally_edge(result, "T", 1, 0)));
    ck_assert_str_eq(turbid_tally_units(result, "T"), "1/(mm^2 ns)");
    assert_refused(turbid_mesh_size(result, 1, &bins, &bins, &error), "no point 1");
    assert_has_mesh(result, 0, &EVEN);
    assert_has_mesh(opened("out.h5"), 0, &EVEN);
}
END_TEST

START_TEST(each_point_of_a_merged_sweep_keeps_its_own_mesh) {
    assert_has_mesh(run_scene(LIST(SWEEP, "output=a.h5")), 1, &UNEVEN);
    turbid_result_free(run_scene(LIST(SWEEP, "first-photon=2000", "checkpoint=saved")));
    assert_ok(turbid_merge(LIST("saved", "a.h5"), LIST("output=out.h5"), NULL, &error));
    assert_has_mesh(opened("out.h5"), 0, &EVEN);
    assert_has_mesh(opened("out.h5"), 1, &UNEVEN);
    assert_ok(turbid_info("out.h5", NULL, NULL, &error));
    TurbidResult *merged = opened("out.h5");
    const char *answer = QUERY("A", SECOND_POINT);
    assert_close(json_number(answer, "integral"), absorbed_at(merged, 1), 1e-12);
    ck_assert_double_gt(json_number(answer, "measure"), 10);
    turbid_result_free(merged);
}
END_TEST

START_TEST(points_with_other_counts_of_elements_need_the_usual_axes) {
    mesh_keys(&(BoxMesh){{2, 2, 2}, .side = 1}, "coarse");
    const char *sweep =
        "set=sweep={geometry: [{type: mesh, nodes: node_even.dat, elements: elem_even.dat, labels: {1: gel, "
        "7: ink}},"
        " {type: mesh, nodes: node_coarse.dat, elements: elem_coarse.dat, labels: {1: gel, 7: ink}}]}";
    TurbidScene *scene = scene_with(LIST("input=scene.yaml", sweep));
    assert_refused(turbid_check(scene, &error), "the count of elements");
    turbid_scene_free(scene);
    TurbidResult *result = run_scene(LIST(sweep, "set=tallies.A=null", "set=tallies.T=null"));
    size_t nodes, elements;
    assert_ok(turbid_mesh_size(result, 1, &nodes, &elements, &error));
    ck_assert(nodes == 27 && elements == 48);
    turbid_result_free(result);
}
END_TEST

START_TEST(a_mesh_that_is_not_the_scenes_is_damage) {
    turbid_result_free(run_scene(LIST("output=out.h5")));
    succeeded(command_run("/usr/bin/python3 -c \"import h5py; f = h5py.File('out.h5', 'r+'); m = f['mesh']; "
                          "assert [(m[k].shape, str(m[k].dtype)) for k in ('elements', 'labels', 'nodes')] "
                          "== [((384, 4), 'uint32'), "
                          "((384,), 'uint16'), ((125, 3), 'float64')]; "
                          "m['elements'][5, 0] = 4000000000\""));
    assert_refused(turbid_query("out.h5", "A", NULL, NULL, &error), "cannot read its mesh");
}
END_TEST

START_TEST(a_query_takes_the_elements_of_a_label_or_a_box) {
    turbid_result_free(run_scene(LIST("output=out.h5")));
    const char *ink = QUERY("A", "label=ink", "threshold=0.1", "histogram=h.csv"),
               *declared = QUERY("grid", "label=7"),
               *boxed = QUERY("A", "box=x=0.5:1.5,y=0.5:1.5,z=0.5:1.5", "threshold=0.1");
    assert_close(json_number(ink, "measure"), 1, 1e-12);
    assert_close(json_number(ink, "integral"), json_number(declared, "integral"), 1e-5);
    ck_assert(json_number(declared, "integral_stderr") > 0 &&
              !strncmp(json_after(declared, "max"), "null", 4));
    ck_assert(json_number(ink, "fraction_above") > 0 && json_number(ink, "fraction_above") < 1);
    const char *const keys[] = {"integral", "min", "max", "measure", "measure_above"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        assert_close(json_number(boxed, keys[i]), json_number(ink, keys[i]), 1e-12);
    ck_assert_ptr_nonnull(strstr(folder_read("h.csv"), "volume (mm^3)"));
    assert_close(json_number(QUERY("T", "box=time=0:0.005,x=-1:5"), "measure"), 7.875 * 0.005, 1e-12);
    assert_refused(turbid_query("out.h5", "A", LIST("box=x=1.6:,y=1.6:,z=1.6:"), NULL, &error),
                   "the region is empty");
    assert_refused(turbid_query("out.h5", "grid", LIST("label=gel"), NULL, &error), "'grid: elements'");
}
END_TEST

START_TEST(the_elements_that_a_box_cuts_fill_it) {
    turbid_result_free(run_scene(LIST("output=out.h5", "set=geometry.nodes=node_uneven.dat")));
    TestRandom random = {.seed = 1};
    for (size_t trial = 0; trial < 10; trial++) {
        double ends[3][2], volume = 1;
        for (size_t i = 0; i < 3; i++) {
            ends[i][0] = random_between(&random, 0, 1);
            ends[i][1] = random_between(&random, ends[i][0] + 0.01, 1.5); /* short of the missing corner */
            volume *= ends[i][1] - ends[i][0];
        }
        const char *box = test_text("box=x=%.17g:%.17g,y=%.17g:%.17g,z=%.17g:%.17g", ends[0][0], ends[0][1],
                                    ends[1][0], ends[1][1], ends[2][0], ends[2][1]);
        assert_close(json_number(QUERY("A", box), "measure"), volume, 1e-6);
    }
}
END_TEST

typedef struct {
    Result result;
    ResultSource source;
    View view;
    Slice slice;
} Opened;

static void open_slice(Opened *at, const char *tally, const char *const *settings) {
    at->source = (ResultSource){&at->result, result_open("out.h5", &at->result, &error), .name = "out.h5"};
    assert_ok(at->source.file && view_create(&at->view, &at->source, &(ViewOptions){.tally = tally}, &error));
    at->slice = (Slice){.tally = &at->view.world.tally};
    assert_ok(slice_hold(&at->slice, &at->view, settings, &error));
}

static void close_slice(Opened *at) {
    view_close(&at->view);
    result_close(at->source.file);
    result_free(&at->result);
}

static void add_value(void *sum, uint64_t bin, Estimate value) {
    (void)bin;
    *(double *)sum += value.mean;
}

START_TEST(a_point_has_the_value_of_its_element) {
    TurbidResult *result = run_scene(LIST("output=out.h5", "set=geometry.nodes=node_uneven.dat"));
    Image mesh = box_mesh(&UNEVEN);
    for (uint64_t element = 0; element < ELEMENTS; element += 37) {
        double center[3], expected, spread, found = 0;
        element_center(&mesh.mesh, element, center);
        assert_ok(turbid_tally_read(result, "T", ELEMENTS + element, 1, &expected, &spread, &error));
        Opened at;
        open_slice(&at, "T",
                   LIST("time=0.007", test_text("x=%g", center[0]), test_text("y=%g", center[1]),
                        test_text("z=%g", center[2])));
        assert_ok(slice_read(&at.slice, &at.view, COMPONENT_MEAN, add_value, &found, &error));
        ck_assert_double_eq(found, expected);
        close_slice(&at);
    }
    image_free(&mesh);
    turbid_result_free(result);
}
END_TEST

START_TEST(a_slice_is_outlined_and_passes_through_the_peak) {
    turbid_result_free(run_scene(LIST("output=out.h5")));
    Opened at;
    open_slice(&at, _i ? "grid" : "A", NULL);
    assert_ok(slice_flatten(&at.slice, &at.view, &error));
    ck_assert(at.slice.held[AXIS_Y] && fabs(slice_position(&at.slice, AXIS_Y) - 1.25) < 0.25);
    Outline outline;
    assert_ok(outline_find(&at.view, &at.slice, AXIS_X, AXIS_Z, NULL, &outline, &error));
    double length = 0;
    for (const Segment *line = outline.segments; line < outline.segments + outline.count; line++)
        length += hypot(line->to[0] - line->from[0], line->to[1] - line->from[1]);
    assert_close(length, 8 + 4, 2e-3); /* each of 8 corners is cut within a pixel */
    free(outline.segments);
    close_slice(&at);
    if (_i) return;
    assert_ok(
        turbid_plot("out.h5", "T", LIST("output=a.svg", "at=x=0.9", "at=y=1.2", "at=time=0"), NULL, &error));
    ck_assert_ptr_nonnull(strstr(folder_read("a.svg"), "x = 0.9 mm, y = 1.2 mm"));
}
END_TEST

START_TEST(exports_hold_the_cells_and_their_values) {
    turbid_result_free(run_scene(LIST("output=out.h5", "set=geometry.nodes=node_uneven.dat")));
    assert_ok(turbid_export("out.h5", "T", LIST("output=T.vtu"), NULL, &error));
    assert_ok(turbid_export("out.h5", "T", LIST("output=T.vtu", "power=2"), NULL, &error));
    assert_ok(turbid_export("out.h5", "grid", LIST("output=grid.vtu"), NULL, &error));
    assert_ok(turbid_export("out.h5", "A", LIST("output=A.csv"), NULL, &error));
    succeeded(command_run("/usr/bin/python3 " SOURCE_FILE("test/analysis/mesh_exports.py")));
    assert_refused(turbid_export("out.h5", "A", LIST("output=A.nii"), NULL, &error), "as .vtu or .csv");
    assert_refused(turbid_export("out.h5", "A", LIST("output=A.mc2"), NULL, &error), "as .vtu or .csv");
}
END_TEST

SUITE(mesh_results) {
    tcase_add_checked_fixture(tests, write_inputs, NULL);
    tcase_add_test(tests, a_caller_gets_the_mesh_and_its_axis);
    tcase_add_test(tests, each_point_of_a_merged_sweep_keeps_its_own_mesh);
    tcase_add_test(tests, points_with_other_counts_of_elements_need_the_usual_axes);
    tcase_add_test(tests, a_mesh_that_is_not_the_scenes_is_damage);
    tcase_add_test(tests, a_query_takes_the_elements_of_a_label_or_a_box);
    tcase_add_test(tests, the_elements_that_a_box_cuts_fill_it);
    tcase_add_test(tests, a_point_has_the_value_of_its_element);
    tcase_add_loop_test(tests, a_slice_is_outlined_and_passes_through_the_peak, 0, 2);
    tcase_add_test(tests, exports_hold_the_cells_and_their_values);
}
