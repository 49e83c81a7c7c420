/* Tables too large for a scene's text reach ranks, results, checkpoints and a sweep's points. */
#include "load/input.h"
#include "scene/sweep.h"
#include "scene/tables.h"
#include "support/inputs.h"
#include "support/suite.h"
#include "support/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define RUN TURBID " run --threads 1 --json "

/* The source is 3 mm wide, and the first bin lies under its first 100 columns of 300. */
#define SCENE                                                                                                \
    "units: mm\nphotons: 4000\nmedia: {a: {mua: 1, mus: 0}}\n"                                               \
    "geometry: {type: layers, layers: [{medium: a, thickness: inf}]}\n"                                      \
    "source: {type: rectangle, edge_1: [3, 0, 0], edge_2: [0, 3, 0], pattern: p.csv}\n"                      \
    "tallies: {map: {quantity: absorption, x: {from: -1.5, to: 1.5, bins: 3}}}\n"

/* The first third of each row has `left`, and the rest 1. */
static void write_pattern(const char *name, int32_t rows, int32_t columns, int32_t left) {
    succeeded(command_run("awk 'BEGIN { for (i = 0; i < %d; i++) for (j = 0; j < %d; j++) "
                          "printf \"%%d%%s\", j < %d ? %d : 1, j == %d ? \"\\n\" : \",\" }' >%s",
                          rows, columns, columns / 3, left, columns - 1, name));
}

static void write_scene(void) {
    folder_write("s.yaml", SCENE);
    write_pattern("p.csv", 300, 300, 6);
}

START_TEST(a_large_pattern_shines_as_given) {
    succeeded(command_run(RUN "s.yaml -o a.h5 && " TURBID " export a.h5 map -o a.csv"));
    const double left = strtod(succeeded(command_run("sed -n 2p a.csv | cut -d, -f2")).out, NULL);
    ck_assert_double_eq_tol(left, 0.75, 4 * sqrt(0.75 * 0.25 / 4000));
}
END_TEST

START_TEST(ranks_get_the_tables_of_every_point) {
    write_pattern("q.csv", 300, 300, 2);
    const char *sweep = "s.yaml --set 'sweep={source.pattern: [p.csv, q.csv]}'";
    ck_assert(
        same_digest(command_run(RUN "%s -o a.h5", sweep), command_run(MPIRUN "2 " RUN "%s -o b.h5", sweep)));
    succeeded(command_run("rm p.csv q.csv && " TURBID " info b.h5 && " TURBID " merge b.h5 -o c.h5 && " TURBID
                          " info c.h5"));
}
END_TEST

START_TEST(a_result_runs_again_without_the_file) {
    const Command first = command_run(RUN "s.yaml -o a.h5");
    const char *text = succeeded(command_run(TURBID " check s.yaml")).out;
    ck_assert_ptr_nonnull(strstr(text, "pattern: {rows: 300, columns: 300, digest: "));
    folder_write("again.yaml", text);
    succeeded(command_run("rm p.csv"));
    assert_stopped(command_run(RUN "again.yaml"), 2, "name that as 'file'");
    assert_stopped(command_run(RUN "again.yaml --set source.pattern.file=s.yaml"), 2, "as a result");
    const char *again = RUN "again.yaml --set source.pattern.file=a.h5";
    ck_assert(same_digest(first, command_run("%s", again)));
    assert_stopped(command_run("%s --set source.pattern.rows=3", again), 2, "has 300 rows");
    assert_stopped(command_run("%s --set source.pattern.digest=0", again), 2, "no sound table");
    assert_stopped(command_run("%s --force -o a.h5", again), 2, "never replaced");
}
END_TEST

START_TEST(another_table_makes_another_scene) {
    succeeded(command_run(RUN "s.yaml -o a.h5"));
    write_pattern("p.csv", 300, 300, 5);
    succeeded(command_run(RUN "s.yaml --seed 2 -o b.h5"));
    assert_stopped(command_run(TURBID " merge a.h5 b.h5 -o c.h5"), 2, "another scene");
}
END_TEST

START_TEST(a_changed_table_is_damage) {
    succeeded(command_run(
        RUN "s.yaml -o a.h5 && /usr/bin/python3 -c \"import h5py; "
            "f = h5py.File('a.h5', 'r+'); t, = f['tables'].values(); "
            "assert t.shape == (300, 300) and list(t[7, 99:101]) == [6, 1]; t[0, 0] = 5; f.close()\""));
    assert_stopped(command_run(TURBID " info a.h5"), 2, "cannot read its tables");
}
END_TEST

START_TEST(a_checkpoint_holds_its_tables) {
    folder_write("again.yaml", succeeded(command_run(TURBID " check s.yaml")).out);
    succeeded(command_run(RUN "s.yaml --checkpoint ck"));
    succeeded(command_run("rm p.csv && " TURBID " merge ck -o b.h5"));
    succeeded(command_run(RUN "again.yaml --set source.pattern.file=b.h5"));
}
END_TEST

START_TEST(points_share_a_table_until_the_last_is_freed) {
    Scene scene;
    TurbidError error = {0};
    const char *setting = "sweep={media.a.mua: {from: 1, to: 2, steps: 50}}";
    ck_assert_msg(scene_from_file(folder_path("s.yaml"), (Settings){&setting, 1}, &scene, &error), "%s",
                  error.message);
    Scene point;
    ck_assert(sweep_make_point(scene.sweep, 49, &point, &error));
    ck_assert_ptr_eq(point.sources->pattern.values, scene.sources->pattern.values);
    SharedTable *table = shared_table_share(scene.sources->pattern.shared);
    scene_free(&scene);
    ck_assert_uint_eq(table->owners, 2);
    scene_free(&point);
    ck_assert_uint_eq(table->owners, 1);
    shared_table_release(table);
}
END_TEST

/* 200 rows of 399 numbers make 80,000 items. */
START_TEST(only_large_tables_are_named) {
    write_pattern("p.csv", 200, 399 + _i, 6);
    const char *text = succeeded(command_run(TURBID " check s.yaml | grep -c digest; true")).out;
    ck_assert_str_eq(text, _i ? "1\n" : "0\n");
}
END_TEST

/* With a value of 1 + cos(theta), the mean cosine is 1/3. */
START_TEST(a_long_phase_table_is_stored) {
    succeeded(
        command_run("awk 'BEGIN { for (i = 0; i <= 40000; i++) print i / 20000 - 1, i / 20000 }' >f.txt"));
    const char *medium = "s.yaml --set 'media.a={mua: 1, musp: 2, phase_table: f.txt}'";
    const char *text = succeeded(command_run(TURBID " check %s", medium)).out;
    ck_assert_double_eq_tol(strtod(strstr(text, "mus: ") + strlen("mus: "), NULL), 3, 1e-9);
    const Command first = command_run(RUN "%s -o a.h5", medium);
    folder_write("again.yaml", text);
    ck_assert(same_digest(first,
                          command_run("rm f.txt p.csv && " RUN "again.yaml --set source.pattern.file=a.h5")));
}
END_TEST

START_TEST(too_many_rows_are_refused) {
    assert_stopped(command_run("yes 1 | head -n 1048577 >p.csv; " TURBID " check s.yaml"), 2,
                   "p.csv:1048577: a table may have");
}
END_TEST

SUITE(large_table) {
    tcase_add_checked_fixture(tests, write_scene, NULL);
    tcase_add_test(tests, a_large_pattern_shines_as_given);
    tcase_add_test(tests, ranks_get_the_tables_of_every_point);
    tcase_add_test(tests, a_result_runs_again_without_the_file);
    tcase_add_test(tests, another_table_makes_another_scene);
    tcase_add_test(tests, a_changed_table_is_damage);
    tcase_add_test(tests, a_checkpoint_holds_its_tables);
    tcase_add_test(tests, points_share_a_table_until_the_last_is_freed);
    tcase_add_loop_test(tests, only_large_tables_are_named, 0, 2);
    tcase_add_test(tests, a_long_phase_table_is_stored);
    tcase_add_test(tests, too_many_rows_are_refused);
}
