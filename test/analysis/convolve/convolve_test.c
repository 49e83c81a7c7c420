#include "analysis/convolve/spread.h"
#include "support/bins.h"
#include "support/random.h"
#include "support/simulate.h"
#include "support/suite.h"
#include "support/summary.h"

enum { RINGS = 40 };

static double ring_area(const Axis *axis, uint64_t ring) {
    return M_PI * (pow(axis_edge(axis, ring + 1), 2) - pow(axis_edge(axis, ring), 2));
}

START_TEST(a_point_gives_the_beam_itself) {
    const Axis point = {.bins = 1, .to = 1e-6}, rings = {.bins = RINGS, .to = 2};
    double flat[RINGS], gaussian[RINGS];
    ring_spread((BeamProfile){false, 0.73}, &point, 0, &rings, flat);
    ring_spread((BeamProfile){true, 0.73}, &point, 0, &rings, gaussian);
    for (uint64_t i = 0; i < RINGS; i++) {
        const double inner = pow(axis_edge(&rings, i) / 0.73, 2),
                     outer = pow(axis_edge(&rings, i + 1) / 0.73, 2);
        const double scale = ring_area(&rings, i) / ring_area(&point, 0);
        assert_close(flat[i] * scale, fmin(outer, 1) - fmin(inner, 1), 1e-9);
        assert_close(gaussian[i] * scale, exp(-2 * inner) - exp(-2 * outer), 1e-7);
    }
}
END_TEST

/* For beams from much narrower to much wider than a ring. */
START_TEST(light_its_spread_and_even_fields_are_kept) {
    TestRandom random = {.seed = (uint64_t)_i};
    const BeamProfile beam = {_i % 2, exp(random_between(&random, -4, 1.7))};
    const Axis rings = {.bins = RINGS, .to = RINGS}, fine = {.bins = 2000, .to = RINGS};
    double densities[2000], field[RINGS] = {0}, power = 0, square = 0;
    for (uint64_t ring = 0; ring < RINGS; ring++) {
        ring_spread(beam, &rings, ring, &rings, densities);
        for (uint64_t i = 0; i < RINGS; i++) field[i] += densities[i];
    }
    for (uint64_t i = 0; i < 10; i++) assert_close(field[i], 1, 1e-4);
    ring_spread(beam, &rings, 5, &fine, densities);
    for (uint64_t i = 0; i < fine.bins; i++) {
        const double share = densities[i] * ring_area(&fine, i) / ring_area(&rings, 5);
        power += share;
        square += share * pow(axis_center(&fine, i), 2);
    }
    assert_close(power, 1, 1e-7);
    assert_close(square, (25 + 36 + beam.radius * beam.radius) / 2, 1e-5);
}
END_TEST

#define SLAB                                                                                                 \
    "units: mm\nphotons: 3e5\nmedia: {a: {mua: 1, mus: 9, g: 0.7, n: 1.4}}\n"                                \
    "geometry: {type: layers, layers: [{medium: a, thickness: 0.6}]}\n"
#define TALLIES(r)                                                                                           \
    "tallies:\n  Z: {quantity: absorption, z: {from: 0, to: 0.6, bins: 2}}\n"                                \
    "  A: {quantity: absorption, z: {from: 0, to: 0.6, bins: 3}, r: " r "}\n"                                \
    "  R: {quantity: reflectance, r: " r ", angle: {from: 0, to: 90, bins: 2}}\n"                            \
    "  T: {quantity: transmittance, time: {from: 0, to: 0.008, bins: 2}, r: " r "}\n"
#define PENCIL_SCENE SLAB "source: {type: pencil}\n" TALLIES("{from: 0, to: 3, bins: 300}")

static Estimate stored_bin(const char *name, size_t tally, uint64_t bin) {
    Result result;
    TurbidError error;
    Estimate value;
    ResultFile *file = result_open(folder_path(name), &result, &error);
    ck_assert_msg(file && result_read_bins(file, &result.scene.tallies[tally], (Range){bin, bin + 1},
                                           &value.mean, &value.error, &error),
                  "%s", error.message);
    result_close(file);
    result_free(&result);
    return value;
}

START_TEST(agrees_with_a_simulation_of_the_beam) {
    folder_write("pencil.yaml", PENCIL_SCENE);
    succeeded(command_run(TURBID " run pencil.yaml && " TURBID
                                 " convolve pencil.h5 --%s 0.5 --to 1.2 --bins 6 -o wide.h5",
                          _i ? "gaussian" : "flat"));
    const Simulation *direct =
        simulate(SLAB "seed: 2\nsource: {type: %s: 0.5}\n" TALLIES("{from: 0, to: 1.2, bins: 6}"),
                 _i ? "gaussian, waist" : "disk, radius");
    for (size_t i = 0; i < 3; i++) {
        const Tally *tally = &direct->scene.tallies[i];
        double peak = 0; /* few photons reach the faint bins, so errors are held against the brightest */
        for (uint64_t bin = 0; bin < tally_bins(tally); bin++)
            peak = fmax(peak, simulated_bin(direct, tally->name, bin).mean);
        for (uint64_t bin = 0; bin < tally_bins(tally); bin++) {
            const Estimate wide = stored_bin("wide.h5", i, bin),
                           simulated = simulated_bin(direct, tally->name, bin);
            /* Convolving averages over the start of each photon, so its true error is the smaller one. */
            ck_assert_double_gt(wide.error, 0);
            assert_agrees_within(((Estimate){wide.mean, fmin(wide.error, simulated.error)}), simulated,
                                 0.05 * peak);
        }
    }
}
END_TEST

START_TEST(errors_bound_the_spread_between_seeds) {
    enum { SEEDS = 8 };
    folder_write("pencil.yaml", PENCIL_SCENE);
    double means[SEEDS], bound = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        succeeded(command_run(TURBID " run pencil.yaml -n 1e4 --force --seed %d && " TURBID
                                     " convolve pencil.h5 --flat 0.5 --bins 6 --force -o wide.h5",
                              seed));
        const Estimate bin = stored_bin("wide.h5", 0, 7);
        means[seed] = bin.mean;
        bound += bin.error / SEEDS;
    }
    ck_assert_double_lt(sample_mean(means, SEEDS).error * sqrt(SEEDS), bound);
}
END_TEST

/* 3 depths, 9 rings and 2 angles. The nines are overflow. */
#define EIGHT(words) words words words words words words words words
static const char MCO[] =
    "A1 # version\n\nInParm\nslab.mco A\n1000\n0.1 0.125\n3 9 2\n1\n1\n1.4 1 10 0.9 1E8\n1\n"
    "RAT #totals\n0.03\n0.2\n0.77\n0\nA_l\n0.77\nA_z\n1 1 1\nRd_r\n" EIGHT(
        "2 ") "9\nRd_a\n1 1\n"
              "Tt_r\n" EIGHT("0 ") "0\nTt_a\n0 0\nA_rz\n" EIGHT("3.0E+00 4 9\n") "9 9 9\nRd_ra\n" EIGHT(
                  "5 6 ") "9 9\n"
                          "Tt_ra\n" EIGHT("0 0 ") "0 0\n";

START_TEST(reads_mco) {
    enum { A_RZ, RD_R, RD_RA };
    folder_write("slab.mco", MCO);
    const Command done = succeeded(
        command_run("sed 's/$/\\r/' slab.mco > DOS.MCO && " TURBID " convolve DOS.MCO --flat 0.5 -o a.h5"));
    ck_assert_ptr_nonnull(strstr(done.err, "Rd_r is known only out to r = 0.5,"));
    assert_close(stored_bin("a.h5", RD_R, 0).mean, 2, 1e-5);
    assert_close(stored_bin("a.h5", RD_R, 3).mean, 2, 1e-5);
    ck_assert(isnan(stored_bin("a.h5", RD_R, 0).error));
    assert_close(stored_bin("a.h5", A_RZ, 0).mean, 3, 1e-5);
    assert_close(stored_bin("a.h5", A_RZ, 4).mean, 4, 1e-5);
    assert_close(stored_bin("a.h5", RD_RA, 1).mean, 6 * cos(M_PI * 3 / 8), 1e-5);
    const char *summary = succeeded(command_run(TURBID " info a.h5 --json")).out;
    ck_assert_ptr_nonnull(strstr(summary, "\"derived\""));
    assert_close(json_balance(summary, "escaped"), 0.2, 1e-9);
    succeeded(command_run(TURBID " export a.h5 A_rz -o a.csv && " TURBID " plot a.h5 Rd_r -o a.svg"));

    static const char *const DAMAGE[][2] = {
        {"s/^A1/mcmloA2.0/", "bad.mco:1: expected A1"},
        {"s/^2 2 /2 2,5 /", "bad.mco:22: expected a number"},
        {"$d", "but the file ends"},
        {"s/^A1/\\x1b[1m/", "but found ?[1m"},
        {"s/^3 9 2/3 60000 2/", "cut short; Rd_r should have 60000 numbers"},
        {"$s/$/ 1/", "the end of the file"},
        {"s/ 0.9 / 1.9 /", "layer1.g"}};
    for (size_t i = 0; i < sizeof DAMAGE / sizeof *DAMAGE; i++)
        assert_stopped(command_run("sed '%s' slab.mco > bad.mco; " TURBID
                                   " convolve bad.mco --flat 1 -o b.h5",
                                   DAMAGE[i][0]),
                       2, DAMAGE[i][1]);
    assert_stopped(
        command_run("ln -s /dev/stdin in.mco; yes '' | " TURBID " convolve in.mco --flat 1 -o b.h5"), 2,
        "not a plain file");
}
END_TEST

/* Nearly all the light comes back, much of it far from the beam. */
#define MILK                                                                                                 \
    "units: mm\nphotons: 4000\nmedia: {a: {mua: 0.01, mus: 1}}\nsource: {type: pencil}\n"                    \
    "geometry: {type: layers, layers: [{medium: a, thickness: inf}]}\n"                                      \
    "tallies: {R: {quantity: reflectance, r: {from: 0, to: 5, bins: 20}}}\n"

START_TEST(light_beyond_the_last_ring_is_not_taken_for_none) {
    folder_write("near.yaml", MILK);
    succeeded(command_run(TURBID " run near.yaml --threads 1 && " TURBID
                                 " run near.yaml --threads 1 -o far.h5 "
                                 "--set tallies.R.r.to=20 --set tallies.R.r.bins=80"));
    assert_stopped(command_run(TURBID " convolve near.h5 --flat 10 -o a.h5"), 2,
                   "from beyond its last ring, which ends at 5");
    assert_stopped(command_run(TURBID " convolve near.h5 --flat 2 --to 4 -o a.h5"), 2,
                   "known only out to r = 3,");
    const char *beam = _i ? "--gaussian 1.5" : "--flat 2";
    succeeded(command_run(TURBID " convolve near.h5 %s -o a.h5 && " TURBID " convolve far.h5 %s -o b.h5",
                          beam, beam));
    const uint64_t rings = strtoull(
        succeeded(command_run(TURBID " export a.h5 -o a.csv && sed 1d a.csv | wc -l")).out, NULL, 10);
    ck_assert(rings >= 10 && rings <= 12);
    for (uint64_t ring = 0; ring < rings; ring++)
        assert_close(stored_bin("a.h5", 0, ring).mean / stored_bin("b.h5", 0, ring).mean, 1, 1e-3);
}
END_TEST

/* Nothing scatters, so the light that is absorbed has the beam's own profile, however wide the beam. */
START_TEST(unscattered_light_stays_on_the_axis) {
    folder_write("ink.yaml", "units: mm\nphotons: 100\nmedia: {a: {mua: 1, mus: 0}}\nsource: {type: pencil}\n"
                             "geometry: {type: layers, layers: [{medium: a, thickness: inf}]}\n"
                             "tallies: {A: {quantity: absorption, r: {from: 0, to: 0.5, bins: 2}}}\n");
    succeeded(command_run(TURBID " run ink.yaml --threads 1 && " TURBID
                                 " convolve ink.h5 --flat 1 --to 2 --bins 8 -o a.h5"));
    const double absorbed = stored_bin("ink.h5", 0, 0).mean * M_PI / 16;
    for (uint64_t ring = 0; ring < 8; ring++)
        ck_assert_double_eq_tol(stored_bin("a.h5", 0, ring).mean, ring < 4 ? absorbed / M_PI : 0, 1e-12);
}
END_TEST

START_TEST(refusals) {
    folder_write("pencil.yaml", PENCIL_SCENE);
    folder_write("disk.yaml", SLAB "source: {type: disk, radius: 1}\n");
    folder_write("bare.yaml", SLAB "source: {type: pencil}\n");
    folder_write("oblique.yaml", SLAB "source: {type: pencil, direction: [1, 0, 1]}\n");
    folder_write("rod.yaml", QUICK_SCENE);
    succeeded(command_run("for scene in *.yaml; do " TURBID " run $scene -n 100 || exit; done; " TURBID
                          " convolve pencil.h5 --flat 1 --power 0.5 -o wide.h5"));
    static const char *const CASES[][2] = {
        {"convolve pencil.h5 -o a.h5", "give one beam"},
        {"convolve pencil.h5 --flat 1mm -o a.h5", "--flat must be"},
        {"convolve pencil.h5 --flat 1 --bins 0 -o a.h5", "--bins must be"},
        {"convolve pencil.h5 --gaussian 0.02 -o a.h5",
         "0.01 wide, and this beam needs rings of 0.005 or less"},
        {"convolve pencil.h5 --flat 1 --to 2 --bins 201 -o a.h5", "ask for 200 or fewer"},
        {"convolve pencil.h5 --flat 1 -o wide.h5", "exists"},
        {"convolve pencil.h5 --flat 1 -o pencil.h5 --force", "is an input"},
        {"convolve rod.h5 --flat 1 -o a.h5", "not a run on layers"},
        {"convolve oblique.h5 --flat 1 -o a.h5", "one pencil beam"},
        {"convolve wide.h5 --flat 1 -o a.h5", "one pencil beam"},
        {"convolve bare.h5 --flat 1 -o a.h5", "no tally"},
        {"merge wide.h5 disk.h5 -o a.h5", "holds a convolution"},
        {"run disk.yaml -o wide.h5", "holds a convolution"}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++)
        assert_stopped(command_run(TURBID " %s", CASES[i][0]), 2, CASES[i][1]);
}
END_TEST

SUITE(convolve) {
    tcase_add_test(tests, a_point_gives_the_beam_itself);
    tcase_add_loop_test(tests, light_its_spread_and_even_fields_are_kept, 0, 20);
    tcase_add_loop_test(tests, agrees_with_a_simulation_of_the_beam, 0, 2);
    tcase_add_test(tests, errors_bound_the_spread_between_seeds);
    tcase_add_test(tests, reads_mco);
    tcase_add_loop_test(tests, light_beyond_the_last_ring_is_not_taken_for_none, 0, 2);
    tcase_add_test(tests, unscattered_light_stays_on_the_axis);
    tcase_add_test(tests, refusals);
}
