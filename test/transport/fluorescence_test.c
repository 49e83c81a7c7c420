#include "support/model.h"
#include "support/simulate.h"
#include "support/suite.h"

#define PENCIL "units: mm\nsource: {type: pencil}\n"
#define SLAB(thickness) "geometry: {type: layers, layers: [{medium: dye, thickness: " thickness "}]}\n"
#define DYE_KEYS(more)                                                                                       \
    "mua: 0.5, mus: 10, g: 0.9, fluorophore: {mua: 0.2, yield: 0.5" more                                     \
    "}, emission: {mua: 0.1, mus: 8, g: 0.85}"
#define DYE(more) "media: {dye: {" DYE_KEYS(more) "}}\n"
#define FIBRE "detectors: {fibre: {position: [1, 0, 0], radius: 0.5, light: emission}}\n"

/* A normal beam on a matched slab. The first row is exact, (1 - ln(3) / 2) / 2, and the others are from
 * two-group adding-doubling. */
static const struct {
    const char *scene;
    double reflected, transmitted;
} SLABS[] = {
    {"media: {dye: {mua: 1, mus: 0, fluorophore: {mua: 1, yield: 1}, emission: {mua: 0.5}}}\n" SLAB("50"),
     0.225347, 0},
    {"media: {dye: {mua: 0.2, mus: 1.8, fluorophore: {mua: 0.2, yield: 1}}}\n" SLAB("1"), 0.118055, 0.090747},
    {DYE("") SLAB("1"), 0.050941, 0.043243},
};

START_TEST(slabs_agree_with_adding_doubling) {
    const Simulation *run = simulate(PENCIL "photons: 2e5\n%s", SLABS[_i].scene);
    assert_agrees(simulated_total(run, "emission_reflected"), SLABS[_i].reflected);
    if (_i) assert_agrees(simulated_total(run, "emission_transmitted"), SLABS[_i].transmitted);
}

static const char *const SAME_SLABS[] = {
    SLAB("1") "importance: top\n",
    SLAB("1") "importance: [top, inside]\n",
    SLAB("1") "importance: inside\n",
    ("geometry: {type: voxels, size: [3, 3, 4], spacing: 0.25, origin: [-0.4, -0.4, 0], fill: dye,\n"
     "  walls: {x_min: periodic, x_max: periodic, y_min: periodic, y_max: periodic}}\n"),
};

START_TEST(importance_and_voxels_keep_the_mean) {
    const Simulation *run =
        simulate(PENCIL DYE("") "photons: 5e4\n%stallies:\n  top: {quantity: reflectance, light: emission}\n"
                                "  inside: {quantity: fluence, z: {from: 0.8, to: 1, bins: 1}}\n",
                 SAME_SLABS[_i]);
    assert_agrees(simulated_bin(run, "top", 0), SLABS[2].reflected);
}

/* All light is absorbed, and each band's fluence is its photons over its mua. */
START_TEST(bands_and_heat_are_exact_in_an_infinite_medium) {
    const Simulation *run = simulate(
        PENCIL
        "photons: 2e4\nwavelength: 400\nbands: {green: {wavelength: 500}, red: {wavelength: 800}}\n"
        "spectra: {ink: {table: [[400, 2], [800, 1]], units: mm}}\n"
        "media: {dye: {absorbers: {ink: 1}, mus: 3, bands: {red: {mua: 0.5}},\n"
        "  fluorophore: {mua: 1, yield: 0.8, spectrum: {green: 3, red: 1}}}}\n"
        "geometry: {type: infinite, medium: dye}\ntallies:\n  blue: {quantity: fluence}\n"
        "  green: {quantity: fluence, light: green}\n  red: {quantity: fluence, light: red}\n"
        "  both: {quantity: absorption, light: emission}\n  heat: {quantity: absorption, light: heat}\n");
    assert_close(simulated_total(run, "emitted").mean, 0.4, 1e-5);
    assert_close(simulated_bin(run, "blue", 0).mean, 0.5, 1e-4);
    assert_close(simulated_bin(run, "green", 0).mean, 0.3 / 1.75, 1e-4);
    assert_close(simulated_bin(run, "red", 0).mean, 0.1 / 0.5, 1e-4);
    assert_close(simulated_bin(run, "both", 0).mean, 0.4, 1e-4);
    assert_close(simulated_bin(run, "heat", 0).mean, 1, 1e-4);
}

#define TIMED(lifetime)                                                                                      \
    PENCIL DYE(", lifetime: " lifetime)                                                                      \
        SLAB("1") "photons: 2e5\ntallies:\n"                                                                 \
                  "  wave: {quantity: reflectance, light: emission, modulation: [200]}\n"                    \
                  "  decay: {quantity: reflectance, light: emission, time: {from: 1, to: 5, bins: 2}}\n"

static Estimate phase_of(const Simulation *run) {
    return bin_estimate(&run->scene.tallies[1], &run->layout.tallies[1], &run->sums, COMPONENT_PHASE, 0);
}

START_TEST(a_lifetime_divides_a_wave_by_one_plus_i_omega_tau) {
    const Simulation *prompt = simulate(TIMED("0")), *late = simulate(TIMED("1.5") "seed: 2\n");
    const double turn = 2 * M_PI * 0.2 * 1.5, gain = 1 / hypot(1, turn);
    const Estimate amplitude = simulated_bin(prompt, "wave", 0), phase = phase_of(prompt);
    assert_agrees_with(simulated_bin(late, "wave", 0),
                       ((Estimate){amplitude.mean * gain, amplitude.error * gain}));
    assert_agrees_with(phase_of(late), ((Estimate){phase.mean + atan(turn) * 180 / M_PI, phase.error}));
    const Estimate first = simulated_bin(late, "decay", 0);
    assert_agrees_with(simulated_bin(late, "decay", 1),
                       ((Estimate){first.mean * exp(-2 / 1.5), first.error * exp(-2 / 1.5)}));
}

START_TEST(a_weak_fluorophore_is_sampled_as_well_as_a_strong_one) {
    static const char SCENE[] =
        PENCIL "photons: 1e4\nmedia: {dye: {mua: 0.5, mus: 5, fluorophore: {mua: %g, yield: 1}}}\n" SLAB("1");
    const Estimate strong = simulated_total(simulate(SCENE, 0.5), "emission_reflected"),
                   weak = simulated_total(simulate(SCENE, 0.5e-7), "emission_reflected");
    assert_close(weak.mean, 1e-7 * strong.mean, 1e-3);
    assert_close(weak.error, 1e-7 * strong.error, 1e-3);
}

START_TEST(the_excitation_is_left_alone) {
    const Simulation *with = simulate(PENCIL DYE("") SLAB("1") "photons: 1e4\n"),
                     *without = simulate(
                         PENCIL "media: {dye: {mua: 0.5, mus: 10, g: 0.9}}\n" SLAB("1") "photons: 1e4\n");
    assert_close(simulated_total(with, "reflected").mean, simulated_total(without, "reflected").mean, 1e-6);
    assert_close(simulated_tissue(with, 0).mean, simulated_tissue(without, 0).mean, 1e-6);
}

START_TEST(emitted_light_starts_unpolarised) {
    const Simulation *run = simulate(
        "units: mm\nphotons: 2e4\nsource: {type: pencil, stokes: [1, 1, 0, 0]}\n"
        "media: {dye: {mua: 1, mus: 0, fluorophore: {mua: 1, yield: 1}, emission: {mua: 0.5}}}\n" SLAB(
            "50") "tallies:\n  top: {quantity: reflectance, light: emission, stokes: fixed}\n"
                  "  in: {quantity: fluence, light: emission, stokes: fixed}\n  own: {quantity: fluence, "
                  "stokes: fixed}\n");
    assert_agrees(simulated_bin(run, "top", 0), SLABS[0].reflected);
    ck_assert_double_eq_tol(simulated_bin(run, "top", 1).mean, 0, 1e-6);
    ck_assert_double_eq_tol(simulated_bin(run, "in", 1).mean, 0, 1e-6);
    assert_close(simulated_bin(run, "in", 0).mean * 0.5, simulated_total(run, "emission_absorbed").mean,
                 1e-4);
    assert_close(simulated_bin(run, "own", 1).mean, 1, 1e-4);
}

#define TWO_BANDS                                                                                            \
    PENCIL "bands: {a: {}, b: {}}\n" DYE(", lifetime: 1, spectrum: {a: 1, b: 1}") SLAB("1") FIBRE

/* A history's bands start at one point, so they are not independent samples. */
START_TEST(errors_are_those_of_whole_histories) {
    enum { RUNS = 100 };
    double means[RUNS], variance = 0;
    for (int seed = 0; seed < RUNS; seed++) {
        const Estimate value =
            simulated_total(simulate(TWO_BANDS "photons: 500\nseed: %d\n", seed), "emission_escaped");
        means[seed] = value.mean;
        variance += value.error * value.error / RUNS;
    }
    assert_close(sample_mean(means, RUNS).error, sqrt(variance / RUNS), 4 / sqrt(2 * RUNS));
}

START_TEST(lanes_and_ranges_change_no_bit) {
    static const char SCENE[] =
        TWO_BANDS "photons: 2000\ntallies: {in: {quantity: fluence}}\nimportance: %s\n";
    const char *goals = _i ? "[fibre, in]" : "none";
    const Range ranges[] = {{700, 2000}, {0, 700}};
    ck_assert_str_eq(simulate(SCENE, goals)->digest,
                     simulate_with((SimulationPlan){"scalar", ranges, 2}, SCENE, goals)->digest);
}

#define MEDIUM(keys) PENCIL SLAB("1") "media: {dye: {mus: 1, " keys "}}\n"
#define GLOWS "mua: 1, fluorophore: {mua: 1, yield: 1}"

static const char *const REFUSED[][2] = {
    {MEDIUM("mua: 1, fluorophore: {mua: 1, yield: 1.2}"), "media.dye.fluorophore.yield"},
    {MEDIUM("mua: 1, fluorophore: {mua: 2, yield: 1}"), "part of the medium's mua"},
    {MEDIUM("mua: 1") FIBRE, "no medium has a 'fluorophore'"},
    {MEDIUM(GLOWS) "bands: {a: {}, b: {}}\n", "'spectrum' is missing"},
    {MEDIUM(GLOWS ", bands: {red: {mua: 1}}"), "no band 'red'"},
    {MEDIUM(GLOWS ", emission: {musp: 1, g: 1}"), "must be at most"},
    {MEDIUM(GLOWS) "tallies: {a: {quantity: fluence, light: heat}}\n", "only absorption"},
    {MEDIUM(GLOWS) "tallies: {a: {quantity: fluence, light: emision}}\n", "'emission'"},
    {MEDIUM(GLOWS) FIBRE "derivatives: [media.dye.mua]\n", "no one slope"},
    {MEDIUM(GLOWS ", mie: {radius: 0.1, n: 1.5}") "wavelength: 500\nbands: {a: {wavelength: 600}}\n",
     "spheres"},
    {MEDIUM("absorbers: {water: 1}, fluorophore: {mua: 0, yield: 1}") "wavelength: 600\n", "is unknown"},
    {MEDIUM(
         "absorbers: {blood: 1, saturation: 1}, fluorophore: {mua: 0, yield: 1}") "wavelength: 600\nbands: "
                                                                                  "{a: {wavelength: 5000}}\n",
     "outside the spectrum"},
};

START_TEST(mistakes_are_refused) { assert_scene_refused(REFUSED[_i][0], REFUSED[_i][1]); }

SUITE(fluorescence) {
    tcase_add_loop_test(tests, slabs_agree_with_adding_doubling, 0, sizeof SLABS / sizeof *SLABS);
    tcase_add_loop_test(tests, importance_and_voxels_keep_the_mean, 0,
                        sizeof SAME_SLABS / sizeof *SAME_SLABS);
    tcase_add_test(tests, bands_and_heat_are_exact_in_an_infinite_medium);
    tcase_add_test(tests, a_lifetime_divides_a_wave_by_one_plus_i_omega_tau);
    tcase_add_test(tests, a_weak_fluorophore_is_sampled_as_well_as_a_strong_one);
    tcase_add_test(tests, the_excitation_is_left_alone);
    tcase_add_test(tests, emitted_light_starts_unpolarised);
    tcase_add_test(tests, errors_are_those_of_whole_histories);
    tcase_add_loop_test(tests, lanes_and_ranges_change_no_bit, 0, 2);
    tcase_add_loop_test(tests, mistakes_are_refused, 0, sizeof REFUSED / sizeof *REFUSED);
}
