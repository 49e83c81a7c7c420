/* The query command. */
#include "support/random.h"
#include "support/simulate.h"
#include "support/suite.h"
#include "support/summary.h"

#define PYTHON_ON_RESULT(code) "/usr/bin/python3 -c \"import h5py; f = h5py.File('scene.h5'); " code "\""

/* Label 2 is a cube of 8 mm^3 off the axis; labels 3 and 4 are slabs of one medium, 16 mm^3 each. */
#define VOXEL_SCENE                                                                                          \
    "units: mm\nphotons: 4000\n"                                                                             \
    "media: {gel: {mua: 0.2, mus: 2}, tumour: {mua: 0.5, mus: 1}, fat: {mua: 0.1, mus: 1}}\n"                \
    "geometry: {type: voxels, size: [8, 8, 12], spacing: 0.5, origin: [-2, -2, 0], fill: gel,\n"             \
    "  labels: {1: gel, 2: tumour, 3: fat, 4: fat},\n"                                                       \
    "  shapes: [{type: box, from: [-0.5, -1, 1], to: [1.5, 1, 3], label: 2},\n"                              \
    "    {type: slab, axis: z, from: 3, to: 4, label: 3}, {type: slab, axis: z, from: 5, to: 6, label: "     \
    "4}]}\n"                                                                                                 \
    "tallies:\n  heat: {quantity: absorption, grid: voxels}\n"                                               \
    "  depth: {quantity: fluence, z: {from: 0, to: 6, bins: 6}}\n"                                           \
    "  waves: {quantity: escape, modulation: [100]}\n"                                                       \
    "regions:\n  core: {tally: heat, label: 2}\n  top: {tally: depth, box: {z: [0, 1]}}\n"
#define BEAM "source: {type: pencil, position: [0.1, 0.1, 0], direction: [0, 0, 1]}\n"

static const char *run(const char *scene) {
    folder_write("scene.yaml", scene);
    return succeeded(command_run(TURBID " run scene.yaml --threads 1 --json")).out;
}

static const char *query(const char *arguments) {
    return succeeded(command_run(TURBID " query scene.h5 --json %s", arguments)).out;
}

static void assert_same(const char *one, const char *other, const char *key, double factor) {
    assert_close(json_number(one, key), factor * json_number(other, key), 1e-12);
}

static void assert_has(const char *text, const char *words) {
    ck_assert_msg(strstr(text, words), "no '%s' in %.1000s", words, text);
}

START_TEST(a_box_agrees_with_the_stored_array) {
    run(QUICK_SCENE);
    const char *expected =
        succeeded(
            command_run(PYTHON_ON_RESULT(
                "import json, numpy; a = f['tallies/map/mean'][2:5, 48:52]; "
                "print(json.dumps(dict(integral=a.sum() / 200, mean=a.mean(), min=a.min(), max=a.max(), "
                "measure=0.06, measure_above=(a >= a.mean()).sum() / 200)))")))
            .out;
    const double mean = json_number(expected, "mean");
    const char *answer = query(test_text("map --box x=-1.8:-1.5,y=0.4:0.6 --threshold %.17g", mean));
    ck_assert_double_gt(json_number(answer, "fraction_above"), 0);
    ck_assert_double_lt(json_number(answer, "fraction_above"), 1);
    const char *const keys[] = {"integral", "mean", "min", "max", "measure", "measure_above"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) assert_same(answer, expected, keys[i], 1);
    ck_assert_str_eq(
        query(test_text("map --box ' Y = +.4 : 6e-1' --box x=-1.8:-1.5 --threshold %.17g", mean)), answer);

    const char *dose = query(test_text(
        "map --box x=-1.8:-1.5,y=0.4:0.6 --power 5mW --duration 2min --threshold %.17g", 0.6 * mean));
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        assert_same(dose, answer, keys[i], i < 4 ? 600 : 1);
    assert_has(dose, "\"units\": \"mJ/mm^2\", \"integral_units\": \"mJ\", \"measure_units\": \"mm^2\"");
}
END_TEST

START_TEST(curved_bins_count_by_their_measure) {
    run("units: mm\nphotons: 1000\nmedia: {gel: {mua: 1, mus: 5}}\n"
        "geometry: {type: layers, layers: [{medium: gel, thickness: 5}]}\n" BEAM
        "tallies:\n  r: {quantity: absorption, r: {from: 0, to: 2, bins: 1}}\n"
        "  radius: {quantity: absorption, radius: {from: 0, to: 2, bins: 1}}\n"
        "  angle: {quantity: reflectance, angle: {from: 0, to: 90, bins: 1}}\n");
    assert_same(query("r --box r=:1"), query("r"), "measure", 0.25);
    assert_same(query("radius --box radius=1:"), query("radius"), "measure", 0.875);
    assert_same(query("radius --box radius=1:4"), query("radius"), "measure", 7.875);
    const char *cone = query("angle --box angle=0:60");
    assert_close(json_number(cone, "measure"), M_PI, 1e-12);
    assert_has(cone, "\"measure_units\": \"sr\"");
    assert_stopped(command_run(TURBID " query scene.h5 r --label gel"), 2, "choose a layer with --box");
}
END_TEST

/* A key's value must be null, with bounds that hold the truth. The upper one is null if there is none. */
static void assert_bounded(const char *answer, const char *key, double truth) {
    char name[32], *end = NULL;
    snprintf(name, sizeof name, "%s_bounds", key);
    ck_assert_mem_eq(json_after(answer, key), "null", 4);
    ck_assert_double_le(strtod(json_after(answer, name) + 1, &end), truth);
    if (strncmp(end, ", null", 6) != 0) ck_assert_double_ge(strtod(end + 1, NULL), truth);
}

#define RINGS_SCENE                                                                                          \
    "units: mm\nphotons: 20000\nmedia: {gel: {mua: 0.3, mus: 2}}\n"                                          \
    "geometry: {type: layers, layers: [{medium: gel, thickness: 2}]}\nsource: {type: pencil}\ntallies:\n"    \
    "  coarse: {quantity: absorption, r: {from: 0, to: 3, bins: 12}, z: {from: 0, to: 2, bins: 8}}\n"        \
    "  fine: {quantity: absorption, r: {from: 0, to: 6, bins: 120}, z: {from: 0, to: 2, bins: 40}}\n"

/* The edges of the boxes are those of the fine tally, which has the same photons. */
START_TEST(a_cut_box_is_right_or_bounded) {
    run(RINGS_SCENE);
    TestRandom random = {.seed = 1};
    size_t known = 0;
    enum { BOXES = 24 };
    for (size_t i = 0; i < BOXES; i++) {
        const double r = i ? 0.05 * (double)(1 + random_below(&random, 70)) : 0.1,
                     z = 0.05 * (double)(1 + random_below(&random, 40));
        char box[80];
        snprintf(box, sizeof box, "fine --box r=0:%g,z=0:%g", r, z);
        const char *truth = query(box);
        snprintf(box, sizeof box, "coarse --box r=0:%g,z=0:%g", r, z);
        const char *answer = query(box);
        assert_close(json_number(answer, "measure") / (M_PI * r * r * z), 1, 1e-9);
        if (*json_after(answer, "integral") == 'n') {
            assert_bounded(answer, "integral", json_number(truth, "integral"));
            assert_bounded(answer, "mean", json_number(truth, "mean"));
            assert_bounded(answer, "max", json_number(truth, "max"));
            continue;
        }
        known++;
        assert_close(json_number(answer, "integral") / json_number(truth, "integral"), 1, 0.01);
    }
    ck_assert(known >= BOXES / 4 && known < BOXES);
}
END_TEST

START_TEST(what_runs_off_the_tally_is_a_bound) {
    run(RINGS_SCENE);
    const char *text = succeeded(command_run(TURBID " query scene.h5 coarse --box r=0:6")).out;
    assert_has(text, "integral    at least 0.");
    assert_has(text, "runs off the tally (r=0:3)");
    const char *lit = query("fine --threshold 1e-4");
    ck_assert_double_gt(json_number(lit, "measure_above"), M_PI * 9 * 2 / 2);
    assert_bounded(query("coarse --threshold 1e-4"), "measure_above", json_number(lit, "measure_above"));
    ck_assert_double_gt(json_number(query("coarse --threshold 1e-4 --box r=:3"), "measure_above"), 0);
    ck_assert_double_gt(json_number(query("coarse --threshold 0.01"), "measure_above"), 0);
    /* Nothing is absorbed outside the layer, and no radius is negative. */
    const char *wider = query("coarse --box z=-1:3,r=-1:3");
    assert_same(wider, query("coarse"), "integral", 1);
    assert_same(wider, query("coarse"), "mean", 0.5);
}
END_TEST

START_TEST(a_declared_region_is_exact_whatever_the_bins) {
    run(RINGS_SCENE
        "regions:\n  core: {tally: coarse, box: {r: [0, 0.1]}}\n  wide: {tally: coarse, box: {r: [1, 6]}}\n");
    static const char *const PAIRS[][2] = {{"--region core", "fine --box r=0:0.1"},
                                           {"coarse --box r=1:6", "fine --box r=1:6"}};
    for (size_t i = 0; i < 2; i++) {
        const char *answer = query(PAIRS[i][0]), *truth = query(PAIRS[i][1]);
        assert_agrees_with(((Estimate){json_number(answer, "mean"), json_number(answer, "mean_stderr")}),
                           ((Estimate){json_number(truth, "mean"), 0}));
        assert_same(answer, truth, "measure", 1);
        assert_bounded(answer, "max", json_number(truth, "max"));
    }
}
END_TEST

START_TEST(a_threshold_means_the_same_in_any_unit) {
    run(VOXEL_SCENE BEAM "power: 0.4\n");
    const char *plain = query("heat --label 2 --duration 10 --power 0.4 --threshold 0.02");
    ck_assert(json_number(plain, "fraction_above") > 0 && json_number(plain, "fraction_above") < 1);
    static const char *const SAME[] = {"--duration 10 --threshold 0.02", "--duration 10 --threshold 20J/cm3",
                                       "--duration 10 --power 400000uW --threshold '20 mJ/mm^3'",
                                       "--threshold 0.002", "--threshold 2MW/m\u00b3"};
    for (size_t i = 0; i < sizeof SAME / sizeof *SAME; i++)
        assert_same(succeeded(command_run(TURBID " query scene.h5 heat --label 2 --json %s", SAME[i])).out,
                    plain, "fraction_above", 1);
    query("heat --duration 10 --up-to 50J/cm3 --histogram a.csv");
    ck_assert_str_eq(command_run("sed -n '1p;$p' a.csv | cut -d, -f1").out, "at_least (mJ/mm^3)\n50\n");
}
END_TEST

START_TEST(a_label_holds_what_its_tissue_absorbed) {
    const char *summary = run(VOXEL_SCENE BEAM), *tumour = query("heat --label tumour");
    assert_close(json_number(tumour, "integral"), json_number(strstr(summary, "\"tumour\""), "mean"), 1e-4);
    assert_close(json_number(query("heat"), "integral"), json_balance(summary, "absorbed"), 1e-4);
    assert_close(json_number(tumour, "measure"), 8, 1e-12);
    ck_assert_str_eq(query("heat --label 2"), tumour);
    assert_close(json_number(query("heat --label fat"), "measure"), 32, 1e-12);
    assert_same(query("heat --label 2 --box x=0:,z=:2"), query("heat --box x=0:1.5,y=-1:1,z=1:2"), "integral",
                1);
}
END_TEST

START_TEST(only_a_declared_region_has_an_error_bar) {
    run(VOXEL_SCENE BEAM);
    const char *top = query("depth --region top");
    const double stored = strtod(
        succeeded(command_run(PYTHON_ON_RESULT("print(f['regions/top/stderr'][()].item())"))).out, NULL);
    ck_assert_double_gt(stored, 0);
    assert_close(json_number(top, "integral_stderr"), stored, 1e-6);
    ck_assert_str_eq(query("depth --box z=:1"), top);
    ck_assert_str_eq(query("--region top"), top);
    assert_same(query("depth --region top --power 3"), top, "integral_stderr", 3);
    const char *core = query("heat --label tumour");
    ck_assert_double_gt(json_number(core, "mean_stderr"), 0);
    assert_close(8 * json_number(core, "mean_stderr"), json_number(core, "integral_stderr"), 1e-12);
    assert_has(query("depth --box z=0:2"),
               "\"mean_stderr\": null, \"no_stderr_because\": \"bins are correlated");
    assert_has(succeeded(command_run(TURBID " query scene.h5 heat --label 2 --box z=:2")).out,
               "no error bar: bins");
}
END_TEST

START_TEST(a_separate_source_is_chosen_by_name) {
    const char *summary = run(VOXEL_SCENE "separate_sources: true\nsources:\n"
                                          "  far: {type: isotropic, position: [-1.5, 0, 5.5]}\n  near: "
                                          "{type: isotropic, position: [0.4, 0.1, 2.1]}\n");
    const char *far = query("heat --label 2 --at source=far"),
               *near = query("heat --label 2 --at source=near");
    assert_close((json_number(far, "integral") + json_number(near, "integral")) / 2,
                 json_number(strstr(summary, "\"tumour\""), "mean"), 1e-4);
    ck_assert_double_gt(json_number(near, "integral"), 10 * json_number(far, "integral"));
    ck_assert_double_gt(json_number(near, "integral_stderr"), json_number(far, "integral_stderr"));
    assert_close(json_number(near, "measure"), 8, 1e-12);
    assert_stopped(command_run(TURBID " query scene.h5 heat"), 2, "--at source=NAME from: far, near");
    assert_stopped(command_run(TURBID " query scene.h5 heat --box source=0:1"), 2, "source has no range");
}
END_TEST

START_TEST(a_sensitivity_sums_to_the_mean_path) {
    const char *summary =
        run("units: mm\nphotons: 2000\nmedia: {gel: {mua: 0.1, mus: 2}}\n" BEAM
            "geometry: {type: voxels, size: [8, 8, 8], spacing: 0.5, origin: [-2, -2, 0], fill: gel}\n"
            "detectors: {dark: {position: [1.9, 1.9, 4], radius: 0.001}, lit: {position: [1, 0, 0], radius: "
            "0.8}}\n"
            "tallies: {banana: {quantity: sensitivity, grid: voxels}}\n");
    const char *answer = query("--at detector=lit --power 3");
    assert_close(json_number(answer, "integral"),
                 json_number(json_after(json_after(summary, "lit"), "paths"), "mean"), 1e-4);
    assert_has(answer, "\"integral_units\": \"mm\"");
    assert_stopped(command_run(TURBID " query scene.h5 --at detector=dark"), 2, "caught no light");
    assert_stopped(command_run(TURBID " query scene.h5"), 2, "--at detector=NAME from: dark, lit");
}
END_TEST

START_TEST(the_histogram_agrees_with_thresholds) {
    run(VOXEL_SCENE BEAM);
    const char *answer =
        query("heat --label 2 --threshold 0.01 --up-to 0.05 --histogram a.csv --histogram a.svg");
    const char *table = folder_read("a.csv");
    ck_assert_ptr_eq(strstr(table, "at_least (1/mm^3),volume (mm^3),share (%)\n0,8,100\n"), table);
    char *row = NULL;
    assert_close(strtod(command_run("sed -n 102p a.csv").out, &row), 0.01, 1e-12);
    const double above = json_number(answer, "measure_above");
    ck_assert(above > 0 && above < 8);
    assert_close(strtod(row + 1, &row), above, 1e-12);
    assert_close(strtod(row + 1, NULL), 100 * above / 8, 1e-12);
    assert_has(folder_read("a.svg"), "label 2 (tumour)");
    assert_has(folder_read("a.svg"), "absorption (1/mm\u00b3)");

    answer = query("heat --label 2 --histogram a.csv");
    ck_assert(strtod(command_run("tail -1 a.csv").out, &row) == json_number(answer, "max"));
    assert_close(strtod(row + 1, NULL), 0.125, 1e-12);
}
END_TEST

/* Each x has a chunk of 17 rows along y and one of 16. The second of the middle x is harmed. */
START_TEST(only_the_chunks_of_the_box_are_read) {
    run(QUICK_SCENE
        "  big: {quantity: fluence, x: {from: -3, to: 0, bins: 3}, y: {from: -1.2, to: 2.1, bins: 33},\n"
        "    z: {from: -2, to: 2, bins: 1000}}\n");
    const char *rows = query("big --box y=:0.5"), *first = query("big --box x=:-2"),
               *last = query("big --box x=-1:");
    ck_assert_double_gt(json_number(rows, "integral"), 0);
    succeeded(command_run("printf harm | dd of=scene.h5 bs=1 conv=notrunc seek=$(" PYTHON_ON_RESULT(
        "print(f['tallies/big/mean'].id.get_chunk_info_by_coord((1, 17, 0)).byte_offset + 9)") ")"));
    ck_assert_str_eq(query("big --box y=:0.5"), rows);
    ck_assert_str_eq(query("big --box x=:-2"), first);
    ck_assert_str_eq(query("big --box x=-1:"), last);
    assert_stopped(command_run(TURBID " query scene.h5 big --box y=:0.51"), 2, "is damaged");
}
END_TEST

static const char *const REFUSALS[][2] = {
    {"heat --box x=1", "AXIS=FROM:TO"},
    {"heat --box x=0:1,5", "decimal points"},
    {"heat --box x=1:0", "lower end comes first"},
    {"heat --box x=0:1mm", "without its unit"},
    {"heat --box x=nan:1", "must be a number"},
    {"heat --box x=2:3", "spans -2:2 mm"},
    {"heat --box x=0:1,x=0:2", "given twice"},
    {"heat --box r=0:1", "no axis 'r'; it has: x, y, z"},
    {"heat --label 7", "there are: 1 (gel), 2 (tumour)"},
    {"heat --label 2 --box z=4:5", "no voxel in it has that label"},
    {"depth --label 2", "grid: voxels"},
    {"heat --region top", "of the tally depth"},
    {"heat --region rim", "it has: core, top"},
    {"heat --region core --box z=0:2", "without --box"},
    {"heat --at z=1", "--box z=FROM:TO"},
    {"waves", "amplitudes"},
    {"heat --threshold 0,5", "decimal comma"},
    {"heat --threshold 5J/cm3", "add --power and --duration"},
    {"heat --threshold 5J/cm2 --power 1 --duration 1", "in J/mm^3, to which J/cm2 cannot be converted"},
    {"heat --threshold 5Gy", "as in 50J/cm2"},
    {"depth --box z=0:7 --histogram a.csv", "runs off the tally (z=0:6)"},
    {"heat --histogram a.txt", "must end in .csv"},
    {"heat --histogram mine.csv", "mine.csv exists"},
};

START_TEST(bad_regions_are_refused_with_the_cause) {
    run(VOXEL_SCENE BEAM);
    folder_write("mine.csv", "a,b\n1,2\n");
    for (size_t i = 0; i < sizeof REFUSALS / sizeof *REFUSALS; i++)
        assert_stopped(command_run(TURBID " query scene.h5 %s", REFUSALS[i][0]), 2, REFUSALS[i][1]);
    ck_assert_str_eq(folder_read("mine.csv"), "a,b\n1,2\n");
}
END_TEST

SUITE(query) {
    tcase_add_test(tests, a_box_agrees_with_the_stored_array);
    tcase_add_test(tests, curved_bins_count_by_their_measure);
    tcase_add_test(tests, a_cut_box_is_right_or_bounded);
    tcase_add_test(tests, what_runs_off_the_tally_is_a_bound);
    tcase_add_test(tests, a_declared_region_is_exact_whatever_the_bins);
    tcase_add_test(tests, a_threshold_means_the_same_in_any_unit);
    tcase_add_test(tests, a_label_holds_what_its_tissue_absorbed);
    tcase_add_test(tests, only_a_declared_region_has_an_error_bar);
    tcase_add_test(tests, a_separate_source_is_chosen_by_name);
    tcase_add_test(tests, a_sensitivity_sums_to_the_mean_path);
    tcase_add_test(tests, the_histogram_agrees_with_thresholds);
    tcase_add_test(tests, only_the_chunks_of_the_box_are_read);
    tcase_add_test(tests, bad_regions_are_refused_with_the_cause);
}
