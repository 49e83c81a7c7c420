/* Importance through the command: its goals, its stored map, and one digest however a run is split. */
#include "result/aim.h"
#include "result/watch.h"
#include "run/run.h"
#include "support/suite.h"
#include "support/summary.h"
#include "tally/layout.h"

#include <math.h>

#define MEDIA                                                                                                \
    "units: mm\nmedia: {a: {mua: 0.3, mus: 2, g: 0.3, n: 1.4}, b: {mua: 0.5, mus: 3, g: 0.5, n: 1.4}}\n"
#define BLOCK                                                                                                \
    MEDIA "photons: 3000\n"                                                                                  \
          "geometry: {type: voxels, size: [8, 6, 4], spacing: 1, fill: a,\n"                                 \
          "  shapes: [{type: box, from: [3, 2, 1], to: [5, 4, 3], medium: b}]}\n"                            \
          "detectors: {near: {position: [2.5, 3, 0], radius: 1}, far: {position: [5, 3, 0], radius: 1}}\n"
#define VOXELS                                                                                               \
    BLOCK "source: {type: pencil, position: [1.5, 3, 0]}\n"                                                  \
          "tallies: {light: {quantity: fluence, grid: voxels}}\nregions: {core: {tally: light, label: b}}\n"
#define LAYERS                                                                                               \
    MEDIA "photons: 3000\ngeometry: {type: layers, layers: [{medium: a, thickness: 3}]}\n"                   \
          "source: {type: pencil}\ndetectors: {far: {position: [2, 0, 0], radius: 0.5}}\n"
#define RUN TURBID " run s.yaml --json --quiet --threads 1 "
#define AIMED RUN "--importance far "
#define PRECISE RUN "--precision 8%% --watch far -n 1e7 "

static double photons(Command run) { return json_number(succeeded(run).out, "photons"); }

static void assert_goals(Command run, const char *goals) {
    succeeded(run);
    ck_assert_msg(goals ? !strncmp(json_after(run.out, "goals"), goals, strlen(goals))
                        : !strstr(run.out, "importance"),
                  "%s", run.out);
}

static bool same_map(Command one, Command other) {
    return !strncmp(json_after(succeeded(one).out, "map"), json_after(succeeded(other).out, "map"),
                    DIGEST_SIZE);
}

static Result loaded(const char *name) {
    Result result;
    TurbidError error;
    ResultFile *file = result_open(folder_path(name), &result, &error);
    ck_assert_msg(file && result_load(file, &result, &error), "%s", error.message);
    result_close(file);
    return result;
}

static void save_and_free(Result *result, const char *name) {
    TurbidError error;
    ck_assert_msg(result_write(result, folder_path(name), name, &error), "%s", error.message);
    result_free(result);
}

START_TEST(the_option_names_the_goals) {
    folder_write("s.yaml", VOXELS "importance: light\n");
    assert_goals(command_run(RUN "-n 10 --importance core --importance far"),
                 "[ \"detectors.far\", \"regions.core\" ]");
    ck_assert_ptr_nonnull(strstr(command_run(TURBID " info s.h5").out, "importance is on for far, core\n"));
    assert_goals(command_run(RUN "-n 10 --force --importance detectors"),
                 "[ \"detectors.far\", \"detectors.near\" ]");
    assert_stopped(command_run(RUN "-n 10"), 2, "importance is far, near, not light");
    assert_goals(command_run(RUN "-n 10 --force --importance none"), NULL);
    assert_stopped(command_run(RUN "--importance fat"), 2, "did you mean 'far'");
    assert_stopped(command_run(RUN "--importance none --importance far"), 2, "cannot stand beside");
    assert_stopped(command_run(RUN "--importance ''"), 2, "needs a name");
}
END_TEST

START_TEST(a_precision_implies_importance_in_a_fresh_run) {
    folder_write("s.yaml", VOXELS);
    assert_goals(command_run(RUN "--precision 1%% -n 10"),
                 "[ \"detectors.far\", \"detectors.near\", \"regions.core\" ]");
    assert_goals(command_run(RUN "--precision 1%% -n 10 --force --watch core"), "[ \"regions.core\" ]");
    assert_goals(command_run(RUN "--precision 1%% -n 10 --force --watch absorbed"), NULL);
    assert_goals(command_run(RUN "--precision 1%% -n 10 --force --importance none"), NULL);
    assert_goals(command_run(RUN "--precision 1%% -n 10 --force --importance light"),
                 "[ \"tallies.light\" ]");
}
END_TEST

START_TEST(a_run_goes_on_as_it_began) {
    folder_write("s.yaml", LAYERS);
    succeeded(command_run(RUN "-o plain.h5"));
    const Command plain = command_run(PRECISE "-o plain.h5");
    assert_goals(plain, NULL);
    ck_assert_double_eq(json_number(plain.out, "photons_resumed"), 3000);

    const Command aimed = command_run(PRECISE);
    ck_assert(*json_after(succeeded(aimed).out, "met") == 't' && photons(aimed) < photons(plain));
    ck_assert_ptr_nonnull(strstr(command_run(PRECISE).err, "is kept"));
    const Command more = command_run(RUN "-n %.0f", photons(aimed) + 500);
    ck_assert_double_eq(json_number(succeeded(more).out, "photons_resumed"), photons(aimed));
    ck_assert(same_digest(more, command_run(AIMED "-n %.0f -o whole.h5", photons(more))));
    assert_goals(command_run(RUN "--force"), NULL);
}
END_TEST

START_TEST(a_killed_run_resumes_with_its_implied_goals) {
    folder_write("s.yaml", LAYERS);
#define LONG RUN "--precision 1e-5 --checkpoint saved --checkpoint-every 0.01 -n 1e9"
    command_run(
        LONG " & timeout 100 sh -c 'until " TURBID
             " info --json saved | grep -q \"photons.: [1-9]\"; do sleep 0.01; done'; kill -9 $!; wait $!");
    ck_assert_int_eq(command_run(LONG " --max-time 0.05").status, 75);
    const Command piece = command_run(TURBID " merge saved -o piece.h5 --json");
    assert_goals(piece, "[ \"detectors.far\" ]");
    Result held = loaded("piece.h5");
    const uint64_t end = held.ranges[held.range_count - 1].photons.end + 100;
    result_free(&held);
    const Command resumed = command_run(RUN "--checkpoint saved -n %ju", (uintmax_t)end);
    ck_assert_double_eq(json_number(succeeded(resumed).out, "photons_resumed"), photons(piece));
    ck_assert(same_digest(resumed, command_run(AIMED "-o whole.h5 -n %ju", (uintmax_t)end)));
}
END_TEST

START_TEST(pieces_merge_only_with_one_map) {
    folder_write("s.yaml", VOXELS);
    const Command first = command_run(AIMED "-n 700 -o first.h5");
    succeeded(command_run(AIMED "-n 300 --first-photon 700 -o second.h5"));
    const Command merged = command_run(TURBID " merge first.h5 second.h5 -o both.h5 --json");
    ck_assert(same_digest(merged, command_run(AIMED "-n 1000")) && same_map(merged, first));

    Result other = loaded("first.h5");
    ImportanceMap *map = other.scene.importance.map;
    for (size_t i = 0; i < importance_map_size(map); i++) map->values[i] *= 4;
    save_and_free(&other, "other.h5");
    assert_stopped(command_run(TURBID " merge second.h5 other.h5 -o no.h5"), 2, "another importance map");
    const Command stored = command_run(TURBID " info other.h5 --json");
    const Command extended = command_run(MPIRUN "2 " AIMED "-n 1000 -o other.h5");
    ck_assert(same_map(extended, stored) && !same_map(extended, first) && !same_digest(extended, merged));

    succeeded(command_run(RUN "-n 300 --first-photon 700 -o plain.h5"));
    assert_stopped(command_run(TURBID " merge first.h5 plain.h5 -o no.h5"), 2, "importance is none, not far");
    succeeded(command_run(
        "/usr/bin/python3 -c \"import h5py; h5py.File('first.h5', 'r+')['importance/map'][...] = 3\""));
    assert_stopped(command_run(TURBID " info first.h5"), 2, "cannot read its importance map");
}
END_TEST

/* Compares the records of results, and prints far's variance of the variance by those of the first. */
static const char RECORDS[] =
    "import h5py, numpy as np, sys\n"
    "first, *others = (h5py.File(path)['detectors/far/records'] for path in sys.argv[1:])\n"
    "for other in others:\n"
    "    count = len(other['number'])\n"
    "    assert count > 20\n"
    "    for name in 'number', 'weight', 'time', 'position', 'paths':\n"
    "        assert np.array_equal(first[name][:count], other[name]), name\n"
    "scores = np.bincount(first['number'][:].astype(int), first['weight'][:])\n"
    "print((scores ** 4).sum() / (scores ** 2).sum() ** 2)\n";

START_TEST(records_paths_and_sensitivities_do_not_depend_on_the_split) {
    folder_write("s.yaml", VOXELS "records: 1e6\n");
    folder_write("records.py", RECORDS);
#define REPLAYED                                                                                             \
    AIMED "-n 5000 --set detectors.far.position.0=3 --set 'tallies.map={quantity: sensitivity, grid: "       \
          "voxels}' "
    const Command alone = command_run(REPLAYED);
    ck_assert(
        same_digest(alone, command_run(MPIRUN "2 " REPLAYED "--threads 2 --scoring events -o events.h5")));
    ck_assert(same_digest(alone, command_run(MPIRUN "2 " REPLAYED "--set records=300 -o few.h5")));
    succeeded(command_run(REPLAYED "-n 3001 --set records=0 --backend scalar -o later.h5"));
    ck_assert(same_digest(alone, command_run(REPLAYED "--threads 3 -o later.h5")));
    const Command compared =
        succeeded(command_run("/usr/bin/python3 records.py s.h5 events.h5 few.h5 later.h5"));
    const double expected = strtod(compared.out, NULL);
    ck_assert_double_eq_tol(json_number(json_after(alone.out, "far"), "variance_of_variance"), expected,
                            1e-3 * expected);
}
END_TEST

START_TEST(each_point_of_a_sweep_has_its_own_map) {
    folder_write("s.yaml", BLOCK "separate_sources: true\nimportance: detectors\n"
                                 "sources: {one: {type: pencil, position: [1.5, 3, 0]},\n"
                                 "  two: {type: pencil, position: [6.5, 3, 0]}}\n");
#define SWEPT RUN "-n 1000 --set 'sweep={media.a.mua: [0.6, 0.2]}' "
    const Command swept = succeeded(command_run(SWEPT));
    const Command second = {.out = strchr(swept.out, '\n')};
    ck_assert(same_digest(second, command_run(RUN "-n 1000 --set media.a.mua=0.2 -o alone.h5")));
    succeeded(command_run(SWEPT "-n 400 -o more.h5"));
    ck_assert(same_digest(swept, command_run(MPIRUN "2 " SWEPT "--threads 2 -o more.h5")));
    const Command reused = command_run(SWEPT "--set reuse_paths=true --force");
    ck_assert(same_digest(reused, command_run(SWEPT "--set reuse_paths=true --force --threads 3")));
    ck_assert_double_gt(strtod(json_after(json_after(reused.out, "near"), "variance_of_variance") + 1, NULL),
                        0);
    const Command mixed =
        command_run(MPIRUN "2 " RUN "-n 1000 -o mixed.h5 --set 'sweep={importance: [none, far]}'");
    ck_assert(same_digest(json_line(mixed, 0), command_run(RUN "-n 1000 -o none.h5 --importance none")));
    ck_assert(same_digest(json_line(mixed, 1), command_run(RUN "-n 1000 -o far.h5 --importance far")));
    ck_assert_str_eq(command_run(TURBID " info --json mixed.h5").out, mixed.out);
}
END_TEST

START_TEST(a_heavy_history_is_warned_of_and_keeps_a_run_going) {
    folder_write("s.yaml", LAYERS);
    ck_assert_str_eq(succeeded(command_run(PRECISE)).err, "");
    Result result = loaded("s.h5");
    watch_assess(&result.scene, &result.sums, &result.summary);
    ck_assert(result.summary.precision_met);
    /* The fourth power of a weight of 16. */
    const uint64_t band = layout_of(&result.scene).fourths + 4;
    sums_add_at(&result.sums, band, (StoredSum){{UINT64_C(1) << (4 * 52 - 4 * FOURTH_BAND_BITS), 0}, 0});
    watch_assess(&result.scene, &result.sums, &result.summary);
    ck_assert(!result.summary.precision_met);
    result_set_digest(&result);
    save_and_free(&result, "heavy.h5");
    ck_assert_ptr_nonnull(strstr(succeeded(command_run(TURBID " info heavy.h5")).err,
                                 "heavy histories make up the error of far"));
}
END_TEST

START_TEST(a_dark_detector_gets_a_hint_and_ends_at_the_cap) {
    folder_write("s.yaml", LAYERS);
#define TEXT TURBID " run s.yaml --quiet --force --threads 1 "
    ck_assert_ptr_nonnull(strstr(command_run(TEXT).out, "a new run with --importance far aims"));
    ck_assert_ptr_null(strstr(succeeded(command_run(TEXT "-n 5e4")).out, "importance"));
    const Command dark =
        succeeded(command_run(TEXT "--precision 1%% -n 10000 --set detectors.far.position.0=1e4"));
    ck_assert(strstr(dark.out, "done, 10000 photons") && strstr(dark.err, "far has no signal"));
}
END_TEST

static void set_uneven_map(ImportanceMap *map, bool is_radial) {
    free(map->values);
    *map = (ImportanceMap){.owners = 1,
                           .cells = {1, 2, 3, is_radial ? 1 : 2, 3},
                           .edges = {{0}, {0, 0.1, 0.4}, {0, 1, 2, 8}, {0, 2, 6}, {0, 0.25, 1, 4}},
                           .is_radial = is_radial};
    map->values = calloc(importance_map_size(map), sizeof *map->values);
    for (size_t i = 0; i < importance_map_size(map); i++) map->values[i] = (float)(1 + i * i);
}

START_TEST(the_map_is_drawn_and_exported) {
    folder_write("s.yaml", _i ? VOXELS : LAYERS);
    succeeded(command_run(AIMED "-n 10"));
    Result result = loaded("s.h5");
    set_uneven_map(result.scene.importance.map, !_i);
    save_and_free(&result, "s.h5");
    succeeded(command_run(TURBID " export s.h5 importance -o map.csv"));
    folder_write(
        "same.py",
        "import h5py, numpy as np\n"
        "group, rows = h5py.File('s.h5')['importance'], open('map.csv').read().splitlines()\n"
        "names = [cell.split()[0] for cell in rows[0].split(',')]\n"
        "table = np.array([row.split(',') for row in rows[1::7]], float)\n"
        "axes = [dimension[0].name.split('/')[-1] for dimension in group['map'].dims]\n"
        "cells = tuple(np.searchsorted(group[axis + '_edges'][1:-1], table[:, names.index(axis)], 'right')\n"
        "              for axis in axes)\n"
        "assert (group['map'][()][cells] == table[:, names.index('mean')]).all()\n");
    succeeded(command_run("/usr/bin/python3 same.py"));
    assert_stopped(command_run(TURBID " query s.h5 importance"), 2, "no dose");
    if (command_run("command -v gnuplot").status) skip_test("gnuplot is not installed");
    succeeded(command_run(TURBID " plot s.h5 importance -o map.svg"));
    ck_assert_ptr_nonnull(strstr(folder_read("map.svg"), _i ? "x (mm)" : "r (mm)"));
}
END_TEST

SUITE(aim) {
    tcase_add_test(tests, the_option_names_the_goals);
    tcase_add_test(tests, a_precision_implies_importance_in_a_fresh_run);
    tcase_add_test(tests, a_run_goes_on_as_it_began);
    tcase_add_test(tests, a_killed_run_resumes_with_its_implied_goals);
    tcase_add_test(tests, pieces_merge_only_with_one_map);
    tcase_add_test(tests, records_paths_and_sensitivities_do_not_depend_on_the_split);
    tcase_add_test(tests, each_point_of_a_sweep_has_its_own_map);
    tcase_add_test(tests, a_heavy_history_is_warned_of_and_keeps_a_run_going);
    tcase_add_test(tests, a_dark_detector_gets_a_hint_and_ends_at_the_cap);
    tcase_add_loop_test(tests, the_map_is_drawn_and_exported, 0, 2);
}
