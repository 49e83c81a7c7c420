/* The public library: results as arrays, and the tools for stored results. */
#include "api/client.h"

enum { MOST_BINS = 4096 };

/* Of an array in the result's file, as h5py reads it. */
static void assert_stored(TurbidResult *result, const char *array, const char *file, const char *dataset) {
    static double values[MOST_BINS], errors[MOST_BINS];
    const size_t size = turbid_tally_size(result, array);
    ck_assert(size > 0 && size <= MOST_BINS);
    assert_ok(turbid_tally_read(result, array, 0, size, values, errors, &error));
    const char *text =
        succeeded(
            command_run(
                "/usr/bin/python3 -c \"import h5py; print(*h5py.File('%s')['%s'][...].ravel().tolist())\"",
                file, dataset))
            .out;
    for (size_t i = 0; i < size; i++) ck_assert_double_eq(values[i], strtod(text, (char **)&text));
    ck_assert_str_eq(text, "\n");
}

static void assert_same_array(TurbidResult *one, TurbidResult *other, const char *array) {
    static double values[2][MOST_BINS], errors[2][MOST_BINS];
    const size_t size = turbid_tally_size(one, array);
    ck_assert_msg(size <= MOST_BINS && size == turbid_tally_size(other, array), "%s has %zu", array, size);
    assert_ok(turbid_tally_read(one, array, 0, size, values[0], errors[0], &error));
    assert_ok(turbid_tally_read(other, array, 0, size, values[1], errors[1], &error));
    ck_assert_msg(!memcmp(values[0], values[1], size * sizeof(double)), "%s differs", array);
}

/* Saves the command's file again through the library, and compares every array of the copy. */
static void assert_same_as_copy(TurbidResult *ran, const char *path) {
    TurbidResult *read = turbid_result_open(path, &error);
    assert_ok(read && turbid_result_report(read, NULL, NULL, &error) &&
              turbid_result_save(read, "copy.h5", false, &error));
    turbid_result_free(read);
    assert_ok(turbid_info("copy.h5", NULL, NULL, &error));
    TurbidResult *copy = turbid_result_open("copy.h5", &error);
    assert_ok(copy);
    for (size_t i = 0; turbid_tally_name(ran, i); i++)
        assert_same_array(ran, copy, turbid_tally_name(ran, i));
    for (size_t i = 0; turbid_records_name(ran, i); i++)
        assert_same_array(ran, copy, turbid_records_name(ran, i));
    turbid_result_free(copy);
}

static void assert_axis(const TurbidResult *result, const char *array, size_t axis, const char *name,
                        size_t size) {
    size_t bins = 0;
    ck_assert_pstr_eq(turbid_tally_axis(result, array, axis, &bins), name);
    ck_assert_uint_eq(bins, size);
}

#define SWEEP "sweep={media.gel.mua: [0.5, 1, 2], source.direction: [[1, 0, 0], [1, -0.1, 0]]}"

START_TEST(a_sweep_has_its_axes_first) {
    TurbidResult *result = run_with(LIST("input=scene.yaml", "set=tallies.map=null", "set=" SWEEP));
    const Command command = succeeded(command_run(RUN "scene.yaml --set tallies.map=null --set '" SWEEP "'"));
    assert_axis(result, "shells", 0, "media.gel.mua", 3);
    assert_axis(result, "shells", 1, "source.direction", 2);
    assert_axis(result, "shells", 2, "radius", 12);
    assert_axis(result, "absorbed", 2, NULL, 0);
    assert_refused(turbid_result_total(result, "absorbed", &(double){0}, &(double){0}, &error), "as a tally");
    ck_assert_double_eq(turbid_tally_centre(result, "shells", 0, 2), 2);
    ck_assert_ptr_null(turbid_tally_label(result, "shells", 0, 2));
    ck_assert_str_eq(turbid_tally_label(result, "shells", 1, 1), turbid_sweep_value(result, 1, 1));
    ck_assert_ptr_nonnull(strstr(turbid_sweep_value(result, 1, 1), "-0.1"));
    size_t axis = 0;
    ck_assert(!strcmp(turbid_sweep_key(result, 1, &axis), "source.direction") && axis == 1 &&
              !turbid_sweep_key(result, 2, &axis));
    ck_assert(isnan(turbid_tally_edge(result, "shells", 0, 0)) &&
              isnan(turbid_tally_edge(result, "shells", 2, 13)));
    ck_assert_double_eq(turbid_tally_edge(result, "shells", 2, 12), 3);
    ck_assert_str_eq(turbid_tally_axis_units(result, "shells", 2), "mm");
    ck_assert_str_eq(turbid_tally_units(result, "shells"), "1/mm^2");
    assert_stored(result, "shells", "scene.h5", "tallies/shells/mean");
    assert_same_as_copy(result, "scene.h5");
    Log log = {0};
    assert_ok(turbid_result_report(result, LIST("json"), LOGGER(&log), &error));
    const char *own = log.text, *theirs = command.out;
    for (size_t point = 0; point < 6;
         point++, own = strchr(own, '\n') + 1, theirs = strchr(theirs, '\n') + 1) {
        ck_assert(same_digest((Command){.out = own}, (Command){.out = theirs}));
        double mean, spread;
        assert_ok(turbid_tally_read(result, "absorbed", point, 1, &mean, &spread, &error));
        ck_assert_double_eq(mean, json_balance(theirs, "absorbed"));
    }
    turbid_result_free(result);
}
END_TEST

START_TEST(records_are_columns) {
    succeeded(command_run("cp " SOURCE_FILE(
        "test/scenes/voxels.yaml") " . && " RUN
                                   "voxels.yaml -n 500 --set records=5 --first-photon 9007199254740993"));
    TurbidResult *result =
        run_with(LIST("input=voxels.yaml", "photons=500", "set=records=5", "first-photon=9007199254740993"));
    assert_axis(result, "near/records/position", 0, "record", 5);
    assert_axis(result, "near/records/paths", 1, "medium", 2);
    ck_assert_str_eq(turbid_tally_label(result, "near/records/position", 1, 2), "z");
    ck_assert_str_eq(turbid_tally_label(result, "near/records/paths", 1, 1), "b");
    ck_assert_str_eq(turbid_tally_units(result, "near/records/time"), "ns");
    assert_stored(result, "near/records/paths", "voxels.h5", "detectors/near/records/paths");
    assert_same_as_copy(result, "voxels.h5");
    uint64_t photon = 0;
    assert_ok(turbid_records_photons(result, "near", 4, 1, &photon, &error));
    const Command stored = command_run("/usr/bin/python3 -c \"import h5py; "
                                       "print(h5py.File('copy.h5')['detectors/near/records/number'][4])\"");
    ck_assert_uint_eq(photon, strtoull(stored.out, NULL, 10));
    assert_refused(turbid_records_photons(result, "near", 5, 1, &photon, &error), "has 5");
    assert_refused(turbid_records_photons(result, "far", 0, 1, &photon, &error), "'far'");
    turbid_result_free(result);
}
END_TEST

#define ANGLES "sweep={light.theta: [0, 10, 20]}"

START_TEST(a_grating_has_orders) {
#ifndef TURBID_LAPACK
    skip_test("built without LAPACK");
#endif
    succeeded(command_run("cp " SOURCE_FILE(
        "examples/gratings/lines.yaml") " . && " TURBID " grating lines.yaml --set orders=8 --set '" ANGLES
                                        "'"));
    TurbidScene *scene = turbid_scene_load("lines.yaml", LIST("orders=8", ANGLES), &error);
    assert_ok(scene && turbid_check(scene, &error));
    TurbidResult *result = run_of(scene);
    assert_ok(turbid_result_status(result, &error));
    assert_refused(turbid_result_total(result, "reflected", &(double){0}, &(double){0}, &error), "totals/");
    assert_axis(result, "orders/reflected", 0, "light.theta", 3);
    assert_axis(result, "orders/reflected", 1, "m", 5);
    assert_axis(result, "orders/reflected", 2, "n", 1);
    ck_assert_double_eq(turbid_tally_centre(result, "orders/reflected", 1, 0), -2);
    assert_stored(result, "orders/transmitted", "lines.h5", "orders/transmitted");
    assert_stored(result, "totals/truncation_error", "lines.h5", "totals/truncation_error");
    assert_same_as_copy(result, "lines.h5");
    turbid_result_free(result);
    assert_ok(
        turbid_scene_set(scene, LIST("set=orders=null", "set=max_orders=8", "set=tolerance=1e-7"), &error));
    result = run_of(scene);
    ck_assert(!turbid_result_status(result, &error) && strstr(error.message, "did not converge"));
    turbid_result_free(result);
    assert_ok(turbid_scene_set(scene, LIST("precision=1%"), &error));
    assert_refused(turbid_run(scene, 1, &error), "does not apply to a grating");
    turbid_scene_free(scene);
}
END_TEST

START_TEST(a_grating_with_some_of_its_points_is_completed) {
#ifndef TURBID_LAPACK
    skip_test("built without LAPACK");
#endif
    succeeded(command_run("cp " SOURCE_FILE("examples/gratings/lines.yaml") " ."));
    TurbidScene *scene =
        scene_with(LIST("input=lines.yaml", "set=orders=30",
                        "set=sweep={light.theta: {from: 0, to: 50, steps: 200}}", "checkpoint=saved"));
    Log log = {.stops = true};
    turbid_scene_listen(scene, LOGGER(&log));
    turbid_result_free(turbid_run(scene, 1, &error));
    turbid_scene_listen(scene, NULL);
    assert_ok(turbid_merge(LIST("saved"), LIST("output=part.h5", "json"), LOGGER(&log), &error));
    assert_ok(turbid_scene_set(scene, LIST("!checkpoint"), &error));
    TurbidResult *whole = run_of(scene);
    assert_ok(turbid_scene_set(scene, LIST("output=part.h5"), &error));
    turbid_result_free(run_of(scene));
    assert_same_as_copy(whole, "part.h5");
    turbid_result_free(whole);
    turbid_scene_free(scene);
}
END_TEST

static void assert_text(Log *log, Command command) {
    ck_assert_str_eq(log->text, succeeded(command).out);
    *log->text = '\0';
}

#define SLAB                                                                                                 \
    "text=units: mm\nphotons: 500\nmedia: {gel: {mua: 1, mus: 2, g: 0, n: 1.4}}\nsource: {type: pencil}\n"   \
    "geometry: {type: layers, layers: [{medium: gel, thickness: 1}]}\n"                                      \
    "tallies: {A: {quantity: absorption, r: {from: 0, to: 2, bins: 20}, z: {from: 0, to: 1, bins: 4}}}\n"

START_TEST(each_tool_does_what_its_command_does) {
    turbid_result_free(run_with(LIST(SLAB, "output=a.h5")));
    turbid_result_free(run_with(LIST(SLAB, "output=b.h5", "first-photon=500")));
    Log log = {0};
    assert_ok(turbid_merge(LIST("a.h5", "b.h5"), LIST("output=sum.h5", "json"), LOGGER(&log), &error));
    assert_digest(run_with(LIST(SLAB, "photons=1000")), (Command){.out = log.text});
    assert_text(&log, command_run(TURBID " info --json sum.h5"));
    assert_refused(turbid_merge(LIST("a.h5"), LIST("output=b.h5"), NULL, &error), "replace it with `force`");
    assert_ok(turbid_info("sum.h5", NULL, LOGGER(&log), &error));
    assert_text(&log, command_run(TURBID " info sum.h5"));
    assert_ok(turbid_query("sum.h5", "A", LIST("box=z=0:0.5", "power=2mW", "json"), LOGGER(&log), &error));
    assert_text(&log, command_run(TURBID " query sum.h5 A --box z=0:0.5 --power 2mW --json"));
    assert_ok(turbid_convolve("sum.h5", LIST("gaussian=0.5", "output=wide.h5"), LOGGER(&log), &error));
    assert_ok(turbid_export("wide.h5", NULL, LIST("output=own.csv"), NULL, &error));
    assert_ok(turbid_plot("wide.h5", "A", LIST("output=own.svg", "linear"), NULL, &error));
    succeeded(command_run("mv wide.h5 own.h5 && " TURBID
                          " convolve sum.h5 --gaussian 0.5 -o wide.h5 && " TURBID
                          " export wide.h5 -o a.csv && " TURBID
                          " plot wide.h5 A --linear -o a.svg && cmp a.csv own.csv && cmp a.svg own.svg"));
    assert_refused(turbid_export("wide.h5", NULL, NULL, NULL, &error), "missing `output`");
    assert_refused(turbid_plot("wide.h5", NULL, LIST("colour=red"), NULL, &error), "unknown option 'colour'");
    TurbidResult *wide = turbid_result_open("wide.h5", &error);
    assert_stored(wide, "A", "wide.h5", "tallies/A/mean");
    assert_refused(turbid_result_save(wide, "again.h5", false, &error), "convol");
    turbid_result_free(wide);
}
END_TEST

SUITE(api_arrays) {
    tcase_add_checked_fixture(tests, enter_folder, NULL);
    tcase_add_test(tests, a_sweep_has_its_axes_first);
    tcase_add_test(tests, records_are_columns);
    tcase_add_test(tests, a_grating_has_orders);
    tcase_add_test(tests, a_grating_with_some_of_its_points_is_completed);
    tcase_add_test(tests, each_tool_does_what_its_command_does);
}
