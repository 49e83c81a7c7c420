/* Gratings run on the engine: any ranks, with or without the table of modes, and through stops and losses. */
#include "support/suite.h"
#include "support/summary.h"

#define GRATING TURBID " grating --quiet --json --mode-table modes "
#define LINES                                                                                                \
    "units: um\norders: 12\nlight: {wavelength: 0.633, theta: 10, polarization: s}\n"                        \
    "grating: {period: 1, n_below: 1.5, layers: [{thickness: 0.5, n: 1, shapes: [{type: line, width: 0.5, "  \
    "n: 1.5}]}]}\n"
/* The thickness comes first, so that points must be put in another order to share their modes. */
#define TABLE                                                                                                \
    "sweep:\n  grating.layers.0.thickness: {from: 0.1, to: 0.5, steps: 5}\n"                                 \
    "  grating.layers.0.shapes.0.width: [0.2, 0.3, 0.4, 0.5]\n"
#define SAME_ORDERS(one, other)                                                                              \
    "/usr/bin/python3 -c \"import h5py, numpy; assert all(numpy.array_equal(" one ", " other ") "            \
    "for name in ('orders/reflected', 'orders/transmitted', 'totals/reflected', "                            \
    "'totals/truncation_error'))\""
#define OF(file) "h5py.File('" file "')[name]"

static void write_inputs(void) {
    folder_write("lines.yaml", LINES);
    folder_write("table.yaml", LINES TABLE);
}

#ifdef TURBID_LAPACK
static double sum_of(const char *lines, const char *key) {
    double sum = 0;
    for (; *lines; lines = strchr(lines, '\n') + 1) sum += json_number(lines, key);
    return sum;
}

START_TEST(one_grating_is_reported_kept_and_told_from_a_scene) {
    const char *line = succeeded(command_run(GRATING "lines.yaml --set orders=40")).out;
    ck_assert_double_eq_tol(json_number(line, "reflected") + json_number(line, "transmitted"), 1, 1e-9);
    /* grcwa's value. */
    ck_assert_double_eq_tol(json_number(strstr(line, "\"order\": [ 1, 0 ]"), "transmitted"), 0.418766, 1e-5);
    ck_assert_ptr_null(strstr(line, "[ 3, 0 ]"));
    ck_assert_str_eq(command_run(TURBID " info --json lines.h5").out, line);
    ck_assert_ptr_nonnull(
        strstr(succeeded(command_run(GRATING "lines.yaml --set orders=40")).err, "already holds"));
    assert_stopped(command_run(GRATING "lines.yaml"), 2, "another input");
    assert_stopped(command_run(TURBID " query lines.h5"), 2, "a grating's");
    assert_stopped(command_run(GRATING "lines.yaml -o lines.yaml --force"), 2, "is the input");
}
END_TEST

START_TEST(a_sweep_solves_each_layer_once_and_has_the_same_bits_anywhere) {
    const char *lines = succeeded(command_run(GRATING "table.yaml --threads 1")).out;
    ck_assert_double_eq(sum_of(lines, "eigenproblems_reused"), 4 * sum_of(lines, "eigenproblems_solved"));
    const char *bare =
        succeeded(command_run(MPIRUN "3 " GRATING "table.yaml --no-mode-table --threads 2 -o bare.h5")).out;
    ck_assert_double_eq(sum_of(bare, "eigenproblems_reused"), 0);
    succeeded(command_run(SAME_ORDERS(OF("table.h5"), OF("bare.h5"))));
    succeeded(command_run(GRATING "lines.yaml --set grating.layers.0.shapes.0.width=0.3 && " SAME_ORDERS(
        OF("table.h5") "[4, 1]", OF("lines.h5") "[()]")));
}
END_TEST

#define LONG                                                                                                 \
    "table.yaml --threads 1 --set orders=40 --set 'sweep={light.theta: {from: 0, to: 50, steps: 300}}' "

START_TEST(a_killed_sweep_resumes) {
    const Command killed = command_run(
        GRATING LONG "--checkpoint saved --checkpoint-every 0.01 & "
                     "timeout 60 sh -c 'until ls saved/*-0-0.h5; do sleep 0.01; done'; kill -9 $!; wait $!");
    ck_assert_int_eq(killed.status, 137);
    const Command saved = command_run(TURBID " info --json saved");
    ck_assert_int_eq(saved.status, 75);
    assert_stopped(command_run(GRATING "table.yaml --checkpoint saved"), 2, "another input");
    const Command resumed = succeeded(command_run(MPIRUN "2 " GRATING LONG "--checkpoint saved"));
    ck_assert_double_eq(json_number(resumed.out, "points_resumed"), json_number(saved.out, "points"));
    ck_assert_double_gt(json_number(saved.out, "points"), 0);
    succeeded(command_run(GRATING LONG "-o whole.h5 && " TURBID
                                       " info saved && " SAME_ORDERS(OF("table.h5"), OF("whole.h5"))));
}
END_TEST

START_TEST(impossible_points_and_sizes_are_refused_first) {
    assert_stopped(command_run(GRATING "lines.yaml --set 'sweep={grating.period: [1, 0.4]}'"), 2, "0.4");
    assert_stopped(command_run(GRATING "lines.yaml --set 'grating.period=[1, 1]' --set orders=100 "
                                       "--set 'grating.layers.0.shapes=[{type: disk, radius: 0.2, n: 1.5}]'"),
                   2, "GiB of memory");
    assert_stopped(command_run(GRATING "lines.yaml --set orders=null --set grating.period=1000"), 2,
                   "the usual limit is 2500");
    assert_stopped(command_run(GRATING "lines.yaml --set max_orders=8 --set grating.period=10"), 2,
                   "max_orders is 8");
    ck_assert_int_ne(command_run("ls *.h5").status, 0);
}
END_TEST

#define OPEN_ORDERS GRATING "lines.yaml --set orders=null "

START_TEST(without_orders_it_converges_and_says_how_well) {
    const char *line = succeeded(command_run(OPEN_ORDERS)).out;
    const double error = json_number(line, "truncation_error");
    ck_assert(error <= 1e-3 && strstr(line, "\"converged\": true"));
    /* grcwa's value. */
    ck_assert_double_eq_tol(json_number(strstr(line, "\"order\": [ 1, 0 ]"), "transmitted"), 0.418766, error);
    ck_assert_ptr_nonnull(
        strstr(command_run(TURBID " info lines.h5").out, "truncation error 5.8e-04, with orders 11"));
    const char *stored = command_run("/usr/bin/python3 -c \"import h5py; "
                                     "print(h5py.File('lines.h5')['totals/truncation_error'][()])\"")
                             .out;
    ck_assert_double_eq(strtod(stored, NULL), error);
    ck_assert_double_eq(
        strtod(strrchr(command_run(TURBID " export lines.h5 -o a.csv >&2 && cat a.csv").out, ',') + 1, NULL),
        error);
    line = succeeded(command_run(GRATING "lines.yaml --force --set tolerance=1e-5")).out;
    ck_assert_double_le(json_number(line, "truncation_error"), 1e-5);
}
END_TEST

START_TEST(a_point_that_does_not_converge_fails_the_run_and_spares_the_others) {
    for (int32_t again = 0; again < 2; again++) {
        const Command run = command_run(OPEN_ORDERS "--set 'sweep={max_orders: [16, 6]}'");
        ck_assert_int_eq(run.status, 1);
        ck_assert(strstr(run.err, "1 of 2 points did not converge") && strstr(run.err, "max_orders = 6"));
        ck_assert_ptr_nonnull(strstr(strstr(run.out, "\"converged\": true"), "\"converged\": false"));
    }
    folder_write("s.yaml", "units: mm\nphotons: 10\nmedia: {glass: {mua: 0, mus: 0, n: 1.5}}\n"
                           "geometry: {type: layers, layers: [{medium: glass, thickness: 1}]}\n"
                           "source: {type: grating, file: lines.h5, at: {max_orders: 6}}\n");
    assert_stopped(command_run(TURBID " run s.yaml"), 2, "did not converge");
    succeeded(command_run(TURBID " run s.yaml --threads 1 --set source.at.max_orders=16"));
}
END_TEST

START_TEST(a_stopped_replacement_resumes_without_force) {
    succeeded(command_run(GRATING "table.yaml"));
    const Command stopped = command_run(
        GRATING LONG "--force --checkpoint saved --checkpoint-every 0.01 & "
                     "timeout 60 sh -c 'until ls saved/*-0-0.h5; do sleep 0.01; done'; kill $!; wait $!");
    ck_assert_int_eq(stopped.status, 75);
    ck_assert_double_gt(
        json_number(succeeded(command_run(GRATING LONG "--checkpoint saved")).out, "points_resumed"), 0);
}
END_TEST

/* Checking the points would take minutes. */
START_TEST(a_stop_ends_the_check_of_a_huge_sweep) {
    assert_stopped(
        command_run("timeout -s KILL 20 " GRATING "lines.yaml --max-time 0.3 --set 'sweep={light.theta: "
                    "{from: 0, to: 50, steps: 7000}, light.wavelength: {from: 0.5, to: 1, steps: 7000}}'"),
        75, "");
}
END_TEST

START_TEST(a_result_of_format_1_has_an_unknown_error) {
    succeeded(command_run("cp " SOURCE_FILE("test/fixtures/grating-v1.h5") " old.h5"));
    ck_assert_ptr_nonnull(
        strstr(succeeded(command_run(TURBID " info old.h5")).out, "truncation error unknown\n"));
    ck_assert_ptr_nonnull(
        strstr(command_run(TURBID " info --json old.h5").out, "\"truncation_error\": null"));
}
END_TEST

/* The solution would take minutes. */
START_TEST(a_stop_leaves_a_long_solution_behind) {
    const Command run =
        command_run("timeout -s KILL 20 " GRATING "lines.yaml --threads 1 --set orders=1200 --max-time 0.3 "
                    "--set 'grating.layers.0.shapes.0.n=[0.2, 3]'");
    ck_assert_msg(run.status == 75, "status %d: %s", run.status, run.err);
}
END_TEST

SUITE(grating_run) {
    tcase_add_checked_fixture(tests, write_inputs, NULL);
    tcase_add_test(tests, without_orders_it_converges_and_says_how_well);
    tcase_add_test(tests, a_point_that_does_not_converge_fails_the_run_and_spares_the_others);
    tcase_add_test(tests, a_stopped_replacement_resumes_without_force);
    tcase_add_test(tests, a_stop_ends_the_check_of_a_huge_sweep);
    tcase_add_test(tests, a_result_of_format_1_has_an_unknown_error);
    tcase_add_test(tests, a_stop_leaves_a_long_solution_behind);
    tcase_add_test(tests, one_grating_is_reported_kept_and_told_from_a_scene);
    tcase_add_test(tests, a_sweep_solves_each_layer_once_and_has_the_same_bits_anywhere);
    tcase_add_test(tests, a_killed_sweep_resumes);
    tcase_add_test(tests, impossible_points_and_sizes_are_refused_first);
}
#else
START_TEST(it_needs_openblas) { skip_test("turbid was built without OpenBLAS"); }
END_TEST

START_TEST(a_build_without_lapacke_says_so) {
    assert_stopped(command_run(GRATING "lines.yaml"), 2, "LAPACKE");
}
END_TEST

SUITE(grating_run) {
    tcase_add_checked_fixture(tests, write_inputs, NULL);
    tcase_add_test(tests, it_needs_openblas);
    tcase_add_test(tests, a_build_without_lapacke_says_so);
}
#endif
