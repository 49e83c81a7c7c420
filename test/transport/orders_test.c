/* A grating's result as a source of photons, a table and a picture. */
#include "support/model.h"
#include "support/scenes.h"
#include "support/simulate.h"
#include "support/summary.h"

#define SLAB(keys)                                                                                           \
    MEDIUM("mua: 0, mus: 0, n: 1.5")                                                                         \
    "photons: 20000\ngeometry: {type: layers, layers: [{medium: it, thickness: 1}], " keys "}\n"
#define GLASS SLAB("n_below: 1.5")
/* Bins of 0.1 mm, centred on multiples of that. */
#define SPOTS                                                                                                \
    "tallies: {spots: {quantity: transmittance, x: {from: -2.05, to: 2.05, bins: 41}, y: {from: -2.05, to: " \
    "2.05, bins: 41}}}\n"
#define FROM_FILE GLASS SPOTS "source: {type: grating, file: '%s', %s}\n"

static void write_results(void) {
    succeeded(command_run("/usr/bin/python3 " SOURCE_FILE("test/support/orders.py")));
}

/* The power that arrives 1 mm down, from a ray in glass with this n sin(theta) along x and y. */
static double power_along(const Simulation *run, double along_x, double along_y) {
    const double along_z = sqrt(1.5 * 1.5 - along_x * along_x - along_y * along_y);
    const int64_t bin = (20 + lround(10 * along_x / along_z)) * 41 + 20 + lround(10 * along_y / along_z);
    return simulated_bin(run, "spots", (uint64_t)bin).mean * 0.01;
}

/* Photons are dealt out, not drawn: each share is right to a few photons. */
#define assert_dealt(value, exact) ck_assert_double_eq_tol(value, exact, 5.0 / 20000)

START_TEST(each_order_arrives_at_its_angle_with_its_power) {
    write_results();
    const Simulation *run = simulate(FROM_FILE, folder_path("tilted.h5"), "position: [0, 0, 0]");
    assert_dealt(power_along(run, 0.5 - 0.75, 0), 0.125);
    assert_dealt(power_along(run, 0.5, 0), 0.5);
    assert_dealt(power_along(run, 0.5 + 0.75, 0), 0.25);
    assert_close(simulated_total(run, "specular").mean, 0.125, 1e-6);
    assert_close(simulated_total(run, "transmitted").mean, 0.875, 1e-6);

    run = simulate(FROM_FILE, folder_path("crossed.h5"), "");
    assert_dealt(power_along(run, 0, 0), 0.5);
    assert_dealt(power_along(run, 0, 0.75), 0.125);
    assert_dealt(power_along(run, 0.75, 0.75), 0.25);

    run = simulate(FROM_FILE, folder_path("sweep.h5"),
                   "at: {light.wavelength: 1.2, grating.layers.0.thickness: 0.2}");
    assert_dealt(power_along(run, -1.2, 0), 0.125 * 5 / 8);
    assert_dealt(power_along(run, 1.2, 0), 0.25 * 5 / 8);
}
END_TEST

/* The exit into the same index changes nothing. About an axis that is carried from +z to the ray, an order at
 * the azimuth phi has its p direction at phi. */
START_TEST(each_order_keeps_its_polarisation) {
    const Simulation *run = simulate(
        GLASS "source: {type: grating, orders: [[30, 22.5, 0.5, 0.6, 0, 0.8], [0, 45, 0.25, 1, 0, 0]]}\n"
              "tallies: {out: {quantity: transmittance, stokes: fixed}}");
    const double wanted[] = {0.75, 0.3 * M_SQRT1_2, 0.3 * M_SQRT1_2 + 0.25, 0.4};
    for (uint64_t i = 0; i < 4; i++) assert_dealt(simulated_bin(run, "out", i).mean, wanted[i]);
}
END_TEST

#ifdef TURBID_LAPACK
/* Fine lines along y retard that field, by 2 pi (1.275 - 1.177) 0.5 / 0.6 radians but for echoes. */
START_TEST(a_solved_grating_passes_on_its_retardance) {
    folder_write("fine.yaml", "units: um\ngrating: {period: 0.001, n_above: 1, n_below: 1.5, layers: "
                              "[{thickness: 0.5, n: 1, shapes: [{type: line, width: 0.0005, n: 1.5}]}]}\n"
                              "light: {wavelength: 0.6, polarization: 45}\norders: 8\n");
    succeeded(command_run(TURBID " grating fine.yaml -o fine.h5 --quiet"));
    const Simulation *run = simulate(
        GLASS "source: {type: grating, file: '%s'}\ntallies: {out: {quantity: transmittance, stokes: fixed}}",
        folder_path("fine.h5"));
    /* Each echo turns a phase by at most the product of two reflection coefficients, which is 0.01. */
    ck_assert_double_eq_tol(atan2(simulated_bin(run, "out", 3).mean, simulated_bin(run, "out", 2).mean),
                            2 * M_PI * (sqrt(3.25 / 2) - sqrt(2 / (1 + 1 / 2.25))) * 0.5 / 0.6, 0.02);
}
END_TEST
#endif

START_TEST(orders_from_outside_refract_or_miss) {
    const Simulation *run = simulate(
        SLAB("n_below: 1.5") "source: {type: grating, n: 1, orders: [[0, 0, 0.5]], position: [0, 0, -1]}");
    assert_close(simulated_total(run, "specular").mean, 0.5 + 0.5 * 0.04, 1e-6);
    run = simulate(GLASS "source: {type: grating, orders: [[10, 0, 0.25]], direction: [0, 0, -1]}");
    assert_close(simulated_total(run, "missed").mean, 0.25, 1e-6);
    assert_close(simulated_total(run, "specular").mean, 0.75, 1e-6);
}
END_TEST

START_TEST(a_grating_lies_on_any_surface) {
    static const char *const GEOMETRIES[] = {
        "type: cylinder, radius: 50, medium: it}\nsource: {position: [-50, 0, 0], direction: [1, 0, 0]",
        "type: voxels, size: [2, 2, 2], spacing: 50, fill: it}\nsource: {position: [40, 40, 0], radius: 1"};
    const Simulation *run =
        simulate(MEDIUM("mua: 1, mus: 0, n: 1.5") "photons: 1000\nroulette: {threshold: 0}\n"
                                                  "geometry: {%s, type: grating, n: 1.5, orders: [[20, 0, "
                                                  "0.25], [20, 200, 0.5]]}",
                 GEOMETRIES[_i]);
    assert_close(simulated_total(run, "specular").mean, 0.25, 1e-6);
    assert_close(simulated_total(run, "absorbed").mean, 0.75, 1e-6);
}
END_TEST

START_TEST(a_spot_lies_in_the_plane_of_the_grating) {
    const Simulation *run = simulate(
        GLASS "source: {type: grating, orders: [[45, 90, 0.5]], %s: 0.2}\n"
              "tallies: {ring: {quantity: transmittance, r: {from: 0, to: 0.1, bins: 1, center: [0, 1, 0]}}}",
        _i ? "waist" : "radius");
    assert_agrees(simulated_bin(run, "ring", 0), 0.5 * (_i ? 1 - exp(-0.5) : 0.25) / (M_PI * 0.01));
}
END_TEST

#define TWO                                                                                                  \
    "sources: {a: {type: grating, orders: [[0, 0, 0.25], [30, 0, 0.25]], weight: 3}, b: {type: pencil, "     \
    "entry: direct}}\n"

START_TEST(a_grating_is_one_of_several_sources) {
    const Simulation *run = simulate(GLASS SPOTS TWO);
    assert_dealt(power_along(run, 0, 0), 0.75 * 0.25 + 0.25);
    assert_dealt(power_along(run, 0.75, 0), 0.75 * 0.25);
    run = simulate(GLASS TWO "separate_sources: true\ntallies: {out: {quantity: transmittance}}");
    assert_dealt(simulated_bin(run, "out", 0).mean, 0.5);
    assert_dealt(simulated_bin(run, "out", 1).mean, 1);
}
END_TEST

#define RUN TURBID " run --quiet --json --threads 1 -n 500 --set media.it.mus=3 "

START_TEST(the_stored_scene_needs_no_file) {
    write_results();
    folder_write("s.yaml", GLASS "source: {type: grating, file: crossed.h5, waist: 0.3}");
    const Command first = command_run(RUN "s.yaml");
    assert_stopped(command_run(RUN "s.yaml --force -o crossed.h5"), 2, "crossed.h5");
    folder_write("o.csv", "theta,phi,power\n0,0,0.5\n");
    assert_stopped(command_run(RUN "s.yaml --set source.orders=o.csv --force -o o.csv"), 2, "o.csv");
    succeeded(command_run("rm crossed.h5 && /usr/bin/python3 -c \"import h5py; "
                          "print(h5py.File('s.h5')['scene'][...].item().decode())\" > again.yaml"));
    ck_assert(same_digest(first, command_run(RUN "again.yaml --backend scalar")));

    folder_write("w.yaml",
                 GLASS "source: {type: grating, file: sweep.h5, at: {grating.layers.0.thickness: 0.1}}\n"
                       "sweep: {source.at.light.wavelength: [0.75, 1.2]}");
    const char *points = succeeded(command_run(RUN "w.yaml")).out;
    assert_close(json_balance(points, "specular"), 1 - 0.875 / 8, 1e-6);
    assert_close(json_balance(strchr(points, '\n'), "specular"), 1 - 0.875 / 2, 1e-6);
    succeeded(command_run("rm sweep.h5 && " TURBID " info w.h5"));
}
END_TEST

START_TEST(bad_sources_are_refused) {
    static const char *const CASES[][2] = {
        {"file: none.h5", "s.yaml:5: source.file: cannot read"},
        {"file: s.yaml", "not a result of 'turbid grating'"},
        {"file: metal.h5", "substrate absorbs"},
        {"file: dark.h5", "transmits no light"},
        {"file: short.h5", "damaged: cannot read /orders/reflected"},
        {"file: sweep.h5, at: {light.wavelength: 1.2}", "at: {grating.layers.0.thickness: 0.1}"},
        {"file: sweep.h5, at: {light.wavelength: 0.8}", "it has: 0.75, 1.2"},
        {"file: lines.h5, at: {light.theta: 0}", "the result has: none"},
        {"file: lines.h5, position: [0, 0, -1]", "index of 1.5, but the medium beneath its position has 1;"},
        {"file: lines.h5, n: 1", "not both"},
        {"file: lines.h5, radius: 1, waist: 1", "not both"},
        {"radius: 1", "'file' or 'orders' is missing"},
        {"orders: slip.csv", "'#DIV/0!' is not a finite number"},
        {"orders: [[0, 1]]", "[theta, phi, power]"},
        {"orders: [[90, 0, 1]]", "within 90 degrees"},
        {"orders: [[0, 0, 1], [9, 0, -0.5]]", "negative"},
        {"orders: [[0, 0, 60], [9, 0, 30]]", "at most 1, not 90"}};
    folder_write("slip.csv", "0,0,0.5\n#DIV/0!,0,0.25\n");
    write_results();
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        char scene[512];
        snprintf(scene, sizeof scene, GLASS "source: {type: grating, %s}", CASES[i][0]);
        folder_write("s.yaml", scene);
        assert_stopped(command_run(TURBID " check s.yaml"), 2, CASES[i][1]);
    }
}
END_TEST

START_TEST(a_table_has_a_row_for_each_point_and_order) {
    write_results();
    succeeded(command_run(TURBID " export lines.h5 transmitted -o a.csv"));
    ck_assert_str_eq(folder_read("a.csv"), "order_m,order_n,transmitted,total_transmitted,truncation_error\n"
                                           "-1,0,0.125,0.875,nan\n0,0,0.5,0.875,nan\n1,0,0.25,0.875,nan\n");
    succeeded(command_run(TURBID " export crossed.h5 transmitted --at order=0,1 -o a.csv"));
    ck_assert_str_eq(strchr(folder_read("a.csv"), '\n'), "\n0,1,0.125,0.875,nan\n");
    succeeded(command_run(TURBID " export sweep.h5 -o a.csv"));
    ck_assert_str_eq(command_run("wc -l < a.csv").out, "19\n");
    succeeded(command_run(TURBID " export sweep.h5 --at light.wavelength=1.2 --at order=-1 -o a.csv"));
    ck_assert_str_eq(
        command_run("cut -d, -f1-4,7,8 a.csv | sed -n '1p;3p'").out,
        "light.wavelength,grating.layers.0.thickness,order_m,order_n,transmitted,total_transmitted\n"
        "1.2,0.2,-1,0,0.078125,0.546875\n");
    ck_assert_str_eq(command_run("cut -d, -f5 a.csv | sed -n 3p").out, "0.015625\n");
}
END_TEST

START_TEST(pictures_name_what_they_show) {
    static const char *const CASES[][2] = {{"lines.h5", "reflected 0.0875, transmitted 0.875"},
                                           {"crossed.h5 transmitted --log", "order n"},
                                           {"sweep.h5 --at light.wavelength=1.2", "transmitted order -1"},
                                           {"sweep.h5", "all reflected"},
                                           {"sweep.h5 transmitted --at order=1", "transmitted order 1"}};
    write_results();
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        succeeded(command_run(TURBID " plot %s -o a.svg", CASES[i][0]));
        ck_assert_msg(strstr(folder_read("a.svg"), CASES[i][1]), "%s lacks '%s'", CASES[i][0], CASES[i][1]);
    }
}
END_TEST

START_TEST(bad_views_are_refused) {
    static const char *const CASES[][2] = {
        {"plot lines.h5 fluence -o a.png", "it has: reflected, transmitted"},
        {"plot lines.h5 --at order=0 -o a.png", "no axis"},
        {"plot sweep.h5 --at order=2 -o a.png", "m runs from -1 to 1"},
        {"plot sweep.h5 --at order=0.5 -o a.png", "whole numbers"},
        {"plot lines.h5 --power 2 -o a.png", "does not apply"},
        {"export lines.h5 -o a.nii", "must end in .csv"},
        {"export lines.h5 -o mine.csv", "exists"},
        {"export short.h5 -o a.csv", "damaged"}};
    write_results();
    folder_write("mine.csv", "m,n,power\n");
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++)
        assert_stopped(command_run(TURBID " %s", CASES[i][0]), 2, CASES[i][1]);
}
END_TEST

SUITE(orders) {
    tcase_add_test(tests, each_order_arrives_at_its_angle_with_its_power);
    tcase_add_test(tests, each_order_keeps_its_polarisation);
#ifdef TURBID_LAPACK
    tcase_add_test(tests, a_solved_grating_passes_on_its_retardance);
#endif
    tcase_add_test(tests, orders_from_outside_refract_or_miss);
    tcase_add_loop_test(tests, a_grating_lies_on_any_surface, 0, 2);
    tcase_add_loop_test(tests, a_spot_lies_in_the_plane_of_the_grating, 0, 2);
    tcase_add_test(tests, a_grating_is_one_of_several_sources);
    tcase_add_test(tests, the_stored_scene_needs_no_file);
    tcase_add_test(tests, bad_sources_are_refused);
    tcase_add_test(tests, a_table_has_a_row_for_each_point_and_order);
    tcase_add_test(tests, pictures_name_what_they_show);
    tcase_add_test(tests, bad_views_are_refused);
}
