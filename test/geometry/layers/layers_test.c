/* Layers against MCML 1.2, adding-doubling (iadpython) and exact values. */
#include "support/random.h"
#include "support/simulate.h"
#include "support/suite.h"

#include <stdio.h>
#include <string.h>

#define LAYER(medium, thickness) "{medium: " #medium ", thickness: " #thickness "}, "
#define LAYERS(layers) "geometry: {type: layers, layers: [" layers "]}\n"
#define MM_PER_NS 299.792458
#define PENCIL "source: {type: pencil}\n"
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define total simulated_total

static const double LIGHT_SPEED = 299.792458; /* mm/ns */

static Estimate fraction_of(double share, double photons) {
    return (Estimate){share, sqrt(share * (1 - share) / photons)};
}

static Estimate layer_total(const Simulation *run, size_t layer) { return simulated_tissue(run, layer); }

static double fresnel(double from, double to, double angle) {
    const double bent = asin(sin(angle) * from / to);
    return (pow(sin(angle - bent) / sin(angle + bent), 2) + pow(tan(angle - bent) / tan(angle + bent), 2)) /
           2;
}

static void assert_same_fate(const Simulation *one, const Simulation *other) {
    assert_agrees_with(total(one, "reflected"), total(other, "reflected"));
    assert_agrees_with(total(one, "transmitted"), total(other, "transmitted"));
    assert_agrees_with(total(one, "absorbed"), total(other, "absorbed"));
}

/* R includes the specular part. MCML ran 5e7 photons, and adding-doubling is good to 5e-4. */
static const struct {
    double albedo, depth, g, n, mcml[2], doubling[2];
} SLABS[] = {{0.9, 2, 0.75, 1, {0.09743, 0.66089}, {0.09736, 0.66050}},
             {0.99, 10, 0.9, 1.4, {0.25901, 0.46317}, {0.25908, 0.46300}},
             {0.5, 1, 0, 1.33, {0.07498, 0.39910}, {0.07501, 0.39902}},
             {1, 4, 0.5, 1.4, {0.49724, 0.50276}, {0.49729, 0.50271}},
             {0.9, INFINITY, 0, 1.5, {0}, {0.25993, 0}}};

START_TEST(slab) {
    const Simulation *run =
        simulate("units: mm\nphotons: 1e6\nmedia: {a: {mua: %g, mus: %g, g: %g, n: %g}}\n" PENCIL
                 "geometry: {type: layers, layers: [{medium: a, thickness: %g}]}\n",
                 1 - SLABS[_i].albedo, SLABS[_i].albedo, SLABS[_i].g, SLABS[_i].n, SLABS[_i].depth);
    Estimate sides[2] = {total(run, "reflected"), total(run, "transmitted")};
    sides[0].mean += total(run, "specular").mean;
    const bool is_endless = isinf(SLABS[_i].depth);
    ck_assert(!is_endless || sides[1].mean == 0);
    for (size_t i = 0; i < (is_endless ? 1 : 2); i++) {
        if (SLABS[_i].mcml[i] > 0) assert_agrees_with(sides[i], fraction_of(SLABS[_i].mcml[i], 5e7));
        assert_agrees_with(sides[i], ((Estimate){SLABS[_i].doubling[i], 5e-4 / 4}));
    }
}
END_TEST

#define PROFILES(depth, z_bins, angle_bins)                                                                  \
    "tallies:\n  Rd_r: {quantity: reflectance, r: {from: 0, to: 0.5, bins: 50}}\n"                           \
    "  A_z: {quantity: absorption, z: {from: 0, to: " #depth ", bins: " #z_bins "}}\n"                       \
    "  Rd_a: {quantity: reflectance, angle: {from: 0, to: 90, bins: " #angle_bins "}}\n"

/* clang-format off */
static const struct {
    const char *scene;
    double photons, specular, balance[3], layers[7], profiles[8];
} MCML[] = {
    {"photons: 1e6\nmedia: {a: {n: 1.37, mua: 1, mus: 100, g: 0.9}, b: {n: 1.37, mua: 1, mus: 10, g: 0},\n"
     "  c: {n: 1.37, mua: 2, mus: 10, g: 0.7}}\n"
     LAYERS(LAYER(a, 0.1) LAYER(b, 0.1) LAYER(c, 0.2)) PENCIL PROFILES(0.4, 40, 10),
     3e7, 0.024373, {0.23779, 0.64157, 0.09626}, {0.2614, 0.1488, 0.2314},
     {30.744, 2.8830, 0.37874, 2.7979, 1.4133, 1.0684, 0.070558, 0.028595}},
    {"photons: 1e6\nmedia: {glass: {n: 1.52, mua: 0, mus: 0}, b: {n: 1.33, mua: 0.8, mus: 60, g: 0.8}}\n"
     LAYERS(LAYER(glass, 0.1) LAYER(b, 0.15) LAYER(glass, 0.1))
     "source: {type: pencil, entry: window}\n" PROFILES(0.4, 40, 10),
     2e7, 0.046655, {0.29684, 0.31270, 0.34381}, {0, 0.3127, 0},
     {3.2386, 2.8024, 0.40584, 0, 2.3198, 0, 0.088835, 0.035184}},
    {"photons: 2e5\nmedia: {a: {n: 1.53, mua: 0.2, mus: 1000, g: 0.9},\n"
     "  b: {n: 1.34, mua: 0.15, mus: 400, g: 0.85}, c: {n: 1.4, mua: 0.7, mus: 300, g: 0.8},\n"
     "  d: {n: 1.39, mua: 1, mus: 350, g: 0.9}, e: {n: 1.4, mua: 0.7, mus: 200, g: 0.76},\n"
     "  f: {n: 1.39, mua: 1, mus: 350, g: 0.95}, h: {n: 1.44, mua: 0.3, mus: 150, g: 0.8}}\n"
     LAYERS(LAYER(a, 0.002) LAYER(b, 0.008) LAYER(c, 0.01) LAYER(d, 0.008) LAYER(e, 0.162) LAYER(f, 0.02)
            LAYER(h, 0.59)) PENCIL PROFILES(1, 500, 30),
     1e6, 0.043885, {0.5637, 0.3892, 0.0032}, {0.0025, 0.0059, 0.0351, 0.0364, 0.2494, 0.0158, 0.0442},
     {245.0, 10.65, 0.271, 1.266, 3.051, 2.260, 0.1896, 0.1752}}};
/* clang-format on */

START_TEST(mcml_tables) {
    static const char *const PARTS[] = {"reflected", "absorbed", "transmitted"};
    static const struct {
        const char *tally;
        uint64_t bin;
    } BINS[] = {{"Rd_r", 0}, {"Rd_r", 5}, {"Rd_r", 20}, {"A_z", 0},
                {"A_z", 15}, {"A_z", 30}, {"Rd_a", 2},  {"Rd_a", 7}};
    const Simulation *run = simulate("units: cm\n%s", MCML[_i].scene);
    const double photons = MCML[_i].photons;
    ck_assert_double_eq_tol(total(run, "specular").mean, MCML[_i].specular, 1e-6);
    for (size_t i = 0; i < 3; i++)
        assert_agrees_with(total(run, PARTS[i]), fraction_of(MCML[_i].balance[i], photons));
    for (size_t i = 0; i < run->scene.geometry.layer_count; i++) {
        if (MCML[_i].layers[i] == 0)
            ck_assert_double_eq(layer_total(run, i).mean, 0);
        else
            assert_agrees_with(layer_total(run, i), fraction_of(MCML[_i].layers[i], photons));
    }
    for (int i = 0; i < COUNT(BINS); i++) {
        /* MCML gives no errors, so its spread per photon is taken to be ours. */
        const Estimate bin = simulated_bin(run, BINS[i].tally, BINS[i].bin);
        const double error = bin.error * sqrt((double)run->scene.photons / photons);
        assert_agrees_with(bin, ((Estimate){MCML[_i].profiles[i], error}));
    }
}
END_TEST

START_TEST(fluence_is_smooth_as_absorption_vanishes) {
    static const double MUA[] = {0, 1e-15, 1e-9, 1e-6};
    Estimate clear = {0};
    for (int i = 0; i < COUNT(MUA); i++) {
        const Simulation *run =
            simulate("units: mm\nphotons: 1e5\nmedia: {a: {mua: %g, mus: 1, g: 0, n: 1}}\n" PENCIL LAYERS(
                         LAYER(a, 2)) "tallies: {all: {quantity: fluence}}\n",
                     MUA[i]);
        const Estimate path = simulated_bin(run, "all", 0);
        if (!i) clear = path;
        ck_assert_double_gt(path.mean, 2);
        assert_agrees_with(path, clear);
        if (MUA[i] > 1e-10) assert_close(layer_total(run, 0).mean, MUA[i] * path.mean, 1e-4);
    }
}
END_TEST

#define GEL                                                                                                  \
    "units: mm\nphotons: 3e5\nmedia: {gap: {mua: 0, mus: 0, n: 1}, a: {mua: 0.1, mus: 2, g: 0.5, n: 1}}\n"

START_TEST(a_clear_gap_changes_nothing) {
    assert_same_fate(simulate(GEL PENCIL LAYERS(LAYER(a, 1) LAYER(gap, 2) LAYER(a, 1))),
                     simulate(GEL PENCIL LAYERS(LAYER(a, 2)) "seed: 2\n"));
}
END_TEST

/* More layers than a vector register can look up. */
START_TEST(forty_layers_equal_one) {
    char layers[2000] = "";
    for (size_t i = 0; i < 40; i++) sprintf(strchr(layers, 0), LAYER(a, 0.05));
    const Simulation *split = simulate(GEL PENCIL LAYERS("%s"), layers);
    const Simulation *whole = simulate(GEL PENCIL LAYERS(
        LAYER(a, 2)) "seed: 2\n"
                     "tallies: {A: {quantity: absorption, z: {from: 0, to: 2, bins: 40}}}\n");
    assert_same_fate(split, whole);
    for (size_t i = 0; i < 40; i += 3) {
        const Estimate bin = simulated_bin(whole, "A", i);
        assert_agrees_with(layer_total(split, i), ((Estimate){bin.mean * 0.05, bin.error * 0.05}));
    }
}
END_TEST

START_TEST(endless_walks_expire) {
    const Simulation *run = simulate("units: mm\nphotons: 2e4\nstep_limit: 1e4\n" PENCIL
                                     "media: {a: {mua: 0, mus: 1, g: 0, n: 1}}\n" LAYERS(LAYER(a, inf)));
    ck_assert_double_gt(total(run, "expired").mean, 0);
    assert_close(total(run, "expired").mean + total(run, "reflected").mean, 1, 1e-6);
    run = simulate("units: mm\nphotons: 2e4\nstep_limit: 200\nmedia: {a: {mua: 0, mus: 0, n: 1.5}}\n"
                   "source: {type: isotropic, position: [0, 0, 0.3]}\n" LAYERS(LAYER(a, 1)));
    assert_agrees(total(run, "expired"), sqrt(1 - 1 / 2.25)); /* all beyond the critical angle */
    run = simulate(
        "units: mm\nphotons: 100\nmedia: {a: {mua: 0, mus: 0, n: 1}}\n" PENCIL LAYERS(LAYER(a, inf)));
    assert_agrees(total(run, "expired"), 1);
}
END_TEST

/* From on the top face, from far above it, from on the bottom face and from far below. */
START_TEST(oblique_beams_refract) {
    static const char *const BEAMS[] = {
        "[0, 0, 0], direction: [1, 0, 1]", "[-50, 0, -50], direction: [1, 0, 1]",
        "[0, 0, 1], direction: [1, 0, -1]", "[-7, 0, 8], direction: [1, 0, -1]"};
    const double bent = asin(sqrt(0.5) / 1.35), r = fresnel(1, 1.35, M_PI / 4), pass = exp(-0.3 / cos(bent));
    const char *near = _i < 2 ? "reflected" : "transmitted", *far = _i < 2 ? "transmitted" : "reflected";
    const Simulation *run =
        simulate("units: mm\nphotons: 1e5\nmedia: {a: {mua: 0.3, mus: 0, n: 1.35}}\n" LAYERS(
                     LAYER(a, 1)) "source: {type: pencil, position: %s}\ntallies:\n"
                                  "  spot: {quantity: escape, x: {from: %.9f, to: %.9f, bins: 1}}\n"
                                  "  cone: {quantity: escape, angle: {from: 44.99, to: 45.01, bins: 1}}\n",
                 BEAMS[_i], tan(bent) - 1e-4, tan(bent) + 1e-4);
    const double direct = (1 - r) * (1 - r) * pass, through = direct / (1 - r * r * pass * pass);
    assert_close(total(run, "specular").mean, r, 1e-5);
    assert_agrees(total(run, far), through);
    assert_agrees(total(run, near), through * r * pass);
    assert_agrees(simulated_bin(run, "spot", 0), direct / 2e-4);
    ck_assert_double_eq(simulated_outside(run, "cone").mean, 0);
}
END_TEST

START_TEST(entry) {
    static const struct {
        const char *keys;
        double specular, missed;
    } CASES[] = {{"entry: refract", 1. / 36, 0},
                 {"entry: direct", 0, 0},
                 {"entry: window", 1 - (35. / 36) * (224. / 225) / (1 - 1. / 36 / 225), 0},
                 {"position: [0, 0, 0.5]", 0, 0},
                 {"direction: [0, 0, -1]", 0, 1},
                 {"position: [0, 0, 2]", 0, 1},
                 {"position: [0, 0, -1], direction: [1, 0, 0]", 0, 1}};
    for (int i = 0; i < COUNT(CASES); i++) {
        const Simulation *run =
            simulate("units: mm\nphotons: 1000\nsource: {type: pencil, %s}\n"
                     "media: {a: {mua: 0, mus: 0, n: 1.4}, b: {mua: 1, mus: 1, g: 0, n: 1.6}}\n" LAYERS(
                         LAYER(a, 1) LAYER(b, 1)),
                     CASES[i].keys);
        assert_close(total(run, "specular").mean, CASES[i].specular, 1e-5);
        assert_close(total(run, "missed").mean, CASES[i].missed, 1e-6);
    }
}
END_TEST

/* A buried point in a clear half space sends light to the surface at every angle, the critical one too. */
START_TEST(exits_follow_snell_and_fresnel) {
    const Simulation *run =
        simulate("units: mm\nphotons: 2e6\nstep_limit: 16\nmedia: {a: {mua: 0, mus: 0, n: 1.5}}\n"
                 "source: {type: isotropic, position: [0, 0, 1]}\n" LAYERS(LAYER(
                     a, inf)) "tallies: {fan: {quantity: reflectance, angle: {from: 0, to: 90, bins: 9}}}\n");
    ck_assert_double_eq(simulated_outside(run, "fan").mean, 0);
    for (uint64_t bin = 0; bin < 9; bin++) {
        double power = 0, solid_angle = 0;
        for (uint64_t i = 0; i < 1000; i++) {
            const double angle = ((double)(bin * 1000 + i) + 0.5) * M_PI / 18000;
            const double spread = cos(angle) / (2.25 * cos(asin(sin(angle) / 1.5)));
            power += (1 - fresnel(1, 1.5, angle)) * spread * sin(angle) / (4 * M_PI);
            solid_angle += sin(angle);
        }
        assert_agrees(simulated_bin(run, "fan", bin), power / solid_angle);
    }
}
END_TEST

/* On the face between two layers, inside one, and on the top face, where half the light misses. */
START_TEST(isotropic_sources) {
    const char *const scene = GEL "source: {type: isotropic, position: [3, 4, %g]}\n" LAYERS("%s");
    const Simulation *between = simulate(scene, 1., LAYER(a, 1) LAYER(a, 1));
    assert_same_fate(between, simulate(scene, 1., LAYER(a, 2)));
    assert_agrees_with(layer_total(between, 0), layer_total(between, 1));
    assert_agrees(total(simulate(scene, 0., LAYER(a, 2)), "missed"), 0.5);
}
END_TEST

START_TEST(ballistic_time) {
    const double arrival = (1.4 * 8 + 1.5 * 2 + 5) / LIGHT_SPEED, r = pow(0.1 / 2.9, 2);
    const Simulation *run = simulate(
        "units: mm\nphotons: 1e5\nmedia: {a: {mua: 0.1, mus: 0, n: 1.4}, b: {mua: 0, mus: 0, n: 1.5}}\n"
        "source: {type: pencil, position: [0, 0, -5]}\n" LAYERS(LAYER(a, 8) LAYER(
            b, 2)) "tallies: {T: {quantity: transmittance, time: {from: %.12f, to: %.12f, bins: 3}}}\n",
        arrival - 1.5e-6, arrival + 1.5e-6);
    assert_agrees(simulated_bin(run, "T", 1), 35. / 36 * exp(-0.8) * (1 - r) * 0.96 / 1e-6);
    ck_assert_double_eq(simulated_bin(run, "T", 0).mean + simulated_bin(run, "T", 2).mean, 0);
}
END_TEST

static const Simulation *slab_with(double mus, double g) {
    return simulate(
        "units: mm\nphotons: 2e5\nmedia: {a: {mua: 0.1, mus: %g, g: %g, n: 1}}\n" PENCIL LAYERS(
            LAYER(a, 2)) "tallies: {axis: {quantity: absorption, r: {from: 0, to: 0.01, bins: 1}}}\n",
        mus, g);
}

START_TEST(extreme_scattering) {
    const Simulation *straight[] = {slab_with(0, 0.9), slab_with(1e-11, 0.9), slab_with(1, 1)};
    for (size_t i = 0; i < 3; i++) {
        assert_agrees(total(straight[i], "transmitted"), exp(-0.2));
        ck_assert_double_eq(simulated_outside(straight[i], "axis").mean, 0);
    }
    /* With g = -1 light stays on a rod, for which two-flux theory is exact. */
    const Simulation *rod = slab_with(1, -1);
    const double k = sqrt(1.1 * 1.1 - 1), below = k * cosh(2 * k) + 1.1 * sinh(2 * k);
    assert_agrees(total(rod, "transmitted"), k / below);
    assert_agrees(total(rod, "reflected"), sinh(2 * k) / below);
    ck_assert_double_eq(simulated_outside(rod, "axis").mean, 0);
    assert_same_fate(slab_with(1, 1e-7), slab_with(1, 0));
    ck_assert_double_eq_tol(total(slab_with(1, 0.9999), "transmitted").mean, exp(-0.2), 1e-3);
}
END_TEST

#define R_AXIS ", r: {from: 0, to: 1, bins: 7}"
#define Z_AXIS ", z: {from: 0.2, to: 1.5, bins: 5}"
#define TIME_AXIS ", time: {from: 0, to: 0.01, bins: 3}"

START_TEST(summed_tallies_equal_scored_ones) {
    static const char *const AXES[] = {"", R_AXIS, Z_AXIS, TIME_AXIS Z_AXIS, TIME_AXIS R_AXIS Z_AXIS};
    const char *const scene = GEL PENCIL LAYERS(
        LAYER(a, 2)) "tallies:\n%s"
                     "  part: {quantity: absorption, overflow: %s%s}\n"
                     /* The finest tally decides where hops are scored, so all three scenes have the same. */
                     "  small_bins: {quantity: fluence" R_AXIS Z_AXIS "}\n";
    const char *whole = "  whole: {quantity: absorption, overflow: true" TIME_AXIS R_AXIS Z_AXIS "}\n";
    const Simulation *summed = simulate(scene, whole, "true", AXES[_i]);
    const Simulation *alone[] = {simulate(scene, "", "true", AXES[_i]),
                                 simulate(scene, "", "false", AXES[_i])};
    for (size_t i = 0; i < 2; i++) {
        for (uint64_t bin = 0; bin < alone[i]->layout.tallies[0].bins; bin++) {
            const Estimate one = simulated_bin(summed, "part", bin),
                           other = simulated_bin(alone[i], "part", bin);
            ck_assert(one.mean == other.mean && one.error == other.error);
        }
        ck_assert(simulated_outside(summed, "part").mean == simulated_outside(alone[i], "part").mean);
    }
}
END_TEST

START_TEST(totals_add_up_in_random_stacks) {
    TestRandom random = {.seed = (uint64_t)_i};
    char media[3000] = "", layers[1000] = "";
    const size_t count = 1 + random_below(&random, 24);
    for (size_t i = 0; i < count; i++) {
        double draws[5];
        for (size_t k = 0; k < 5; k++) draws[k] = random_between(&random, 0.01, 1);
        const double turbid = random_below(&random, 4) != 0;
        sprintf(strchr(media, 0), "m%zu: {mua: %g, mus: %g, g: %g, n: %g}, ", i, turbid * draws[0],
                turbid * 20 * draws[1], 2 * draws[2] - 1, 1 + draws[3]);
        sprintf(strchr(layers, 0), "{medium: m%zu, thickness: %g}, ", i, draws[4]);
    }
    const Simulation *run = simulate("units: mm\nphotons: 3000\nstep_limit: 100\nmedia: {%s}\n" LAYERS(
                                         "%s") "roulette: {threshold: 0.2, survival: 0.5}\n"
                                               "source: {type: isotropic, position: [0, 0, %g]}\n",
                                     media, layers, random_between(&random, -0.2, 1));
    double absorbed = 0;
    for (size_t i = 0; i < count; i++) absorbed += layer_total(run, i).mean;
    assert_close(absorbed, total(run, "absorbed").mean, 1e-6);
    assert_close(total(run, "reflected").mean + total(run, "transmitted").mean, total(run, "escaped").mean,
                 1e-9);
}
END_TEST

/* Crossing the window takes an optical path of 1.4 mm, and the time limit allows 1 mm. */
START_TEST(a_window_is_as_thick_wherever_another_source_lies) {
    const Simulation *run =
        simulate("units: mm\nphotons: 1000\ntime_limit: %.9g\n"
                 "sources: {a: {type: pencil, position: [0, 0, 0.9], direction: [0, 0, -1]}, b: {type: "
                 "pencil, entry: window}}\n"
                 "media: {a: {mua: 0, mus: 0, n: 1.4}, b: {mua: 1, mus: 1, g: 0, n: 1.6}}\n" LAYERS(
                     LAYER(a, 1) LAYER(b, 1)),
                 1 / MM_PER_NS);
    ck_assert_double_eq(total(run, "absorbed").mean, 0);
    ck_assert_double_gt(total(run, "expired").mean, 0.9);
}
END_TEST

SUITE(layers) {
    tcase_add_test(tests, a_window_is_as_thick_wherever_another_source_lies);
    tcase_add_loop_test(tests, slab, 0, COUNT(SLABS));
    tcase_add_loop_test(tests, mcml_tables, 0, COUNT(MCML));
    tcase_add_test(tests, fluence_is_smooth_as_absorption_vanishes);
    tcase_add_test(tests, a_clear_gap_changes_nothing);
    tcase_add_test(tests, forty_layers_equal_one);
    tcase_add_test(tests, endless_walks_expire);
    tcase_add_loop_test(tests, oblique_beams_refract, 0, 4);
    tcase_add_test(tests, entry);
    tcase_add_test(tests, exits_follow_snell_and_fresnel);
    tcase_add_test(tests, isotropic_sources);
    tcase_add_test(tests, ballistic_time);
    tcase_add_test(tests, extreme_scattering);
    tcase_add_loop_test(tests, summed_tallies_equal_scored_ones, 0, 5);
    tcase_add_loop_test(tests, totals_add_up_in_random_stacks, 0, 20);
}
