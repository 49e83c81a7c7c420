/* What users read of layers, detectors, frequencies and separate sources, against exact values. */
#include "support/simulate.h"
#include "support/suite.h"
#include "support/summary.h"

#include <turbid/turbid.h>

#define LIGHT_SPEED 299.792458 /* mm/ns */

/* 10 mm that only absorb, with no reflection at either face. */
#define SLAB                                                                                                 \
    "units: mm\nphotons: 40000\nmedia: {ink: {mua: 0.1, mus: 0, n: 1.5}}\n"                                  \
    "geometry: {type: layers, n_above: 1.5, n_below: 1.5,\n"                                                 \
    "  layers: [{medium: ink, thickness: 4}, {medium: ink, thickness: 6}]}\n"
#define BEHIND "position: [0, 0, 10], radius: 1"
#define BALLISTIC                                                                                            \
    SLAB "source: {type: pencil}\npower: 0.005\ndetectors:\n"                                                \
         "  fibre: {" BEHIND ", modulation: [0, 1000, 15000], time: {from: 0, to: 0.09, bins: 3}}\n"         \
         "  early: {" BEHIND ", time: {from: 0, to: 0.05, bins: 2}}\n"                                       \
         "tallies:\n  far: {quantity: transmittance, r: {from: 1, to: 2, bins: 2}, modulation: [500, "       \
         "1000]}\n"                                                                                          \
         "  map: {quantity: absorption, r: {from: 0, to: 8, bins: 4}, z: {from: 0, to: 10, bins: 5}}\n"
/* A point 1 mm above the lower face of a clear layer. */
#define LAMP_IN_AIR                                                                                          \
    "media: {air: {mua: 0, mus: 0}}\ngeometry: {type: layers, layers: [{medium: air, thickness: 2}]}\n"      \
    "source: {type: isotropic, position: [0, 0, 1]}\n"
#define LAMP "units: mm\nphotons: 200000\n" LAMP_IN_AIR
#define TWO_BEAMS                                                                                            \
    SLAB "separate_sources: true\n"                                                                          \
         "sources: {'=a\"': {type: pencil}, b: {type: pencil, position: [0, 0, 5]}}\n"                       \
         "detectors: {fibre: {" BEHIND ", modulation: [1000]}}\n"

static const double TRANSIT = 10 * 1.5 / LIGHT_SPEED;

static const char *run(const char *scene) {
    folder_write("scene.yaml", scene);
    return succeeded(command_run(TURBID " run scene.yaml --threads 1 --json --force")).out;
}

static Estimate estimate_after(const char *json, const char *key) {
    const char *entry = json_after(json, key);
    return (Estimate){json_number(entry, "mean"), json_number(entry, "stderr")};
}

static Estimate stored(const char *name, size_t bin, Component component) {
    TurbidError error;
    TurbidResult *result = turbid_result_open(folder_path("scene.h5"), &error);
    ck_assert_msg(result, "%s", error.message);
    Estimate value;
    ck_assert_msg((component == COMPONENT_MEAN ? turbid_tally_read : turbid_tally_read_phase)(
                      result, name, bin, 1, &value.mean, &value.error, &error),
                  "%s", error.message);
    turbid_result_free(result);
    return value;
}

static void assert_prints(const char *command, const char *words) {
    const char *text = succeeded(command_run("%s", command)).out;
    ck_assert_msg(strstr(text, words), "no '%s' in %.1500s", words, text);
}

START_TEST(packets_are_not_signal) {
    const char *json = run(BALLISTIC), *fibre = json_after(json, "fibre");
    assert_agrees(estimate_after(json, "fibre"), exp(-1));
    ck_assert(json_after(fibre, "stderr") < json_after(fibre, "packets"));
    ck_assert_double_eq(json_number(fibre, "packets"), 40000);
    ck_assert_double_eq(stored("fibre/power", 0, COMPONENT_MEAN).mean, json_number(fibre, "mean"));
    ck_assert_str_eq(succeeded(command_run(TURBID " info scene.h5 --json")).out, json);
    assert_prints(TURBID " info scene.h5", "fibre       0.36787");
    assert_prints(TURBID " info scene.h5", "(40000 packets)");
}

START_TEST(each_layer_absorbs_its_share) {
    const char *first = json_after(run(BALLISTIC), "tissues");
    assert_agrees(estimate_after(first, "medium"), 1 - exp(-0.4));
    assert_agrees(estimate_after(json_after(first, "medium"), "medium"), exp(-0.4) - exp(-1));
}

START_TEST(ballistic_light_lags_by_its_transit) {
    run(BALLISTIC);
    const double gigahertz[] = {0, 1, 15}; /* the last lags by more than half a turn */
    for (size_t i = 0; i < 3; i++) {
        assert_close(stored("fibre/modulated", i, COMPONENT_MEAN).mean, exp(-1), 1e-5);
        assert_close(stored("fibre/modulated", i, COMPONENT_PHASE).mean, 360 * gigahertz[i] * TRANSIT, 1e-5);
    }
    ck_assert_double_eq(stored("far", 1, COMPONENT_MEAN).mean, 0);
    ck_assert_double_nan(stored("far", 1, COMPONENT_PHASE).mean);
}

START_TEST(what_misses_the_axes_keeps_its_amplitude_and_phase) {
    const Simulation *simulation = simulate(BALLISTIC);
    Tally outside;
    TallyLayout place;
    outside_tally(simulation->scene.tallies, simulation->layout.tallies, &outside, &place);
    assert_close(bin_estimate(&outside, &place, &simulation->sums, COMPONENT_MEAN, 1).mean, exp(-1), 1e-5);
    assert_close(bin_estimate(&outside, &place, &simulation->sums, COMPONENT_PHASE, 1).mean, 360 * TRANSIT,
                 1e-5);
}

START_TEST(time_gates_hold_only_their_own_light) {
    const char *json = run(BALLISTIC);
    for (size_t gate = 0; gate < 3; gate++)
        assert_close(stored("fibre/time_of_flight", gate, COMPONENT_MEAN).mean,
                     gate == 1 ? exp(-1) / 0.03 : 0, 1e-5);
    /* The light comes 35 fs after the last gate, and still counts as power. */
    ck_assert_double_eq(stored("early/time_of_flight", 1, COMPONENT_MEAN).mean, 0);
    assert_agrees(estimate_after(json, "early"), exp(-1));
}

/* The share of the lamp's light that meets the face within this distance of the axis. */
static double within(double radius) { return (1 - 1 / hypot(1, radius)) / 2; }

START_TEST(detectors_catch_their_solid_angle) {
    const char *json =
        run(LAMP "detectors:\n"
                 "  a: {position: [0, 0, 2], radius: 0.1}\n  b: {position: [0, 0, 2], radius: 0.49}\n"
                 "  c: {position: [0, 0, 2], radius: 0.5}\n  d: {position: [0, 0, 2], radius: 0.51}\n"
                 "  ring: {inner_radius: 1, radius: 2}\n  narrow: {radius: 9, na: 0.6}\n");
    const double radii[] = {0.1, 0.49, 0.5, 0.51};
    for (size_t i = 0; i < 4; i++)
        assert_agrees(estimate_after(json, (const char[]){"abcd"[i], '\0'}), within(radii[i]));
    assert_agrees(estimate_after(json, "ring"), within(2) - within(1));
    assert_agrees(estimate_after(json, "narrow"), (1 - 0.8) / 2);
}

START_TEST(angles_are_per_steradian) {
    run(LAMP "tallies: {fan: {quantity: reflectance, angle: {from: 0, to: 90, bins: 3}}}\n");
    for (size_t bin = 0; bin < 3; bin++) assert_agrees(stored("fan", bin, COMPONENT_MEAN), 1 / (4 * M_PI));
    assert_prints(TURBID " export scene.h5 -o t.csv && cat t.csv",
                  "angle (deg),mean (1/sr),stderr (1/sr)\n15,");
}

/* The lamp's irradiance on a plane at distance d has the transform exp(-2 pi f d) / 2. */
START_TEST(spatial_frequencies_fade_with_distance) {
    run(LAMP "tallies: {waves: {quantity: reflectance, spatial_frequency: [0, 0.1, 0.3]}}\n");
    const double frequencies[] = {0, 0.1, 0.3};
    for (size_t i = 0; i < 3; i++) {
        assert_agrees(stored("waves", i, COMPONENT_MEAN), exp(-2 * M_PI * frequencies[i]) / 2);
        assert_agrees_with_zero(stored("waves", i, COMPONENT_PHASE), 2); /* degrees */
    }
}

/* Ballistic light of random weight has a noisy amplitude and a sharp phase, which takes the covariance. */
START_TEST(amplitude_and_phase_have_their_own_errors) {
    run(SLAB "sources: {hit: {type: isotropic}}\ndetectors: {fibre: {" BEHIND ", modulation: [0, 2500]}}\n");
    const Estimate power = stored("fibre/modulated", 0, COMPONENT_MEAN);
    assert_close(stored("fibre/modulated", 1, COMPONENT_MEAN).error, power.error, 1e-3);
    ck_assert_double_lt(stored("fibre/modulated", 1, COMPONENT_PHASE).error * M_PI / 180,
                        0.01 * power.error / power.mean);
}

START_TEST(the_errors_match_the_scatter_between_seeds) {
    enum { SEEDS = 200 };
    double values[2][SEEDS], variances[2] = {0};
    for (int32_t seed = 0; seed < SEEDS; seed++) {
        const Simulation *simulation =
            simulate("units: mm\nphotons: 20000\nseed: %d\n" LAMP_IN_AIR
                     "tallies: {wave: {quantity: reflectance, modulation: [10000]}}\n",
                     seed);
        for (Component component = 0; component <= COMPONENT_PHASE; component++) {
            const Estimate value = bin_estimate(simulation->scene.tallies, simulation->layout.tallies,
                                                &simulation->sums, component, 0);
            values[component][seed] = value.mean;
            variances[component] += value.error * value.error / SEEDS;
        }
    }
    for (size_t i = 0; i < 2; i++)
        assert_close(sample_mean(values[i], SEEDS).error * sqrt(SEEDS), sqrt(variances[i]),
                     4 / sqrt(2 * SEEDS));
}

START_TEST(separate_sources_have_their_own_readings) {
    const char *json = run(TWO_BEAMS);
    ck_assert(strstr(json, "\"sources\": [ \"=a\\\"\", \"b\" ]"));
    char *end = NULL;
    assert_close(strtod(json_after(json_after(json, "fibre"), "mean") + 1, NULL), exp(-1), 1e-3);
    const double first = strtod(json_after(json, "packets") + 1, &end);
    ck_assert_double_eq(first + strtod(end + 1, NULL), 40000);
    assert_close(stored("fibre/power", 1, COMPONENT_MEAN).mean, exp(-0.5), 1e-3);
    assert_close(stored("fibre/modulated", 1, COMPONENT_PHASE).mean, 180 * TRANSIT, 1e-5);
    assert_prints(TURBID " info scene.h5", " from b (");
    assert_prints(
        TURBID " export scene.h5 -o t.csv && cat t.csv",
        "source,modulation (MHz),mean (1),stderr (1),phase (deg),phase_stderr (deg)\n\"'=a\"\"\",1000,");
    assert_prints(TURBID " plot scene.h5 --at source=b --phase -o p.svg && cat p.svg", "source b");
    assert_prints(TURBID " plot scene.h5 fibre/power -o p.svg && cat p.svg", "=a");
    assert_stopped(command_run(TURBID " plot scene.h5 --at source=c -o p.svg"), 2, "there are: =a\", b");
}

START_TEST(merged_and_checkpointed_runs_have_the_readings) {
    folder_write("scene.yaml", BALLISTIC);
    succeeded(command_run(TURBID " run scene.yaml -o a.h5 --checkpoint saved && " TURBID
                                 " run scene.yaml -o b.h5 --seed 2"));
    const char *json = succeeded(command_run(TURBID " merge a.h5 b.h5 -o c.h5 --json")).out;
    ck_assert_double_eq(json_number(json, "packets"), 80000);
    assert_agrees(estimate_after(json, "fibre"), exp(-1));
    assert_prints(TURBID " info saved --json", "\"packets\": 40000");
    assert_prints(TURBID " run scene.yaml -o a.h5 --json", "\"packets\": 40000");
}

#define EXPORT_POWER(options) TURBID " export scene.h5 fibre/power -o t.csv " options " && cat t.csv"

START_TEST(the_scenes_power_is_the_default) {
    run(BALLISTIC);
    assert_prints(EXPORT_POWER(""), "mean (mW),stderr (mW)\n1.8393");
    assert_prints(EXPORT_POWER("--duration 10"), "mean (mJ),stderr (mJ)\n18.393");
    assert_prints(EXPORT_POWER("--power 1"), "mean (W),stderr (W)\n0.36787");
    assert_prints(TURBID " export scene.h5 fibre/modulated -o t.csv && cat t.csv", ",18.012");
}

START_TEST(curves_and_maps_are_labelled) {
    run(BALLISTIC);
    assert_prints(TURBID " plot scene.h5 map -o p.svg && cat p.svg", "stroke-dasharray");
    assert_prints(TURBID " plot scene.h5 fibre/time_of_flight -o p.svg && cat p.svg", "detected (mW/ns)");
    assert_prints(TURBID " plot scene.h5 fibre/modulated --phase -o p.svg && cat p.svg", "phase lag (deg)");
    assert_prints(TURBID " plot scene.h5 far --at modulation=1e3 -o p.svg && cat p.svg",
                  "modulation = 1000 MHz");
    assert_prints(TURBID " plot scene.h5 far --phase -o p.svg && cat p.svg", "modulation = 500 MHz");
    assert_stopped(command_run(TURBID " plot scene.h5 map --phase -o p.svg"), 2, "has no frequencies");
    assert_stopped(command_run(TURBID " plot scene.h5 fibre -o p.svg"), 2, "fibre/time_of_flight");
}

SUITE(readout) {
    tcase_add_test(tests, packets_are_not_signal);
    tcase_add_test(tests, each_layer_absorbs_its_share);
    tcase_add_test(tests, ballistic_light_lags_by_its_transit);
    tcase_add_test(tests, what_misses_the_axes_keeps_its_amplitude_and_phase);
    tcase_add_test(tests, time_gates_hold_only_their_own_light);
    tcase_add_test(tests, detectors_catch_their_solid_angle);
    tcase_add_test(tests, angles_are_per_steradian);
    tcase_add_test(tests, spatial_frequencies_fade_with_distance);
    tcase_add_test(tests, amplitude_and_phase_have_their_own_errors);
    tcase_add_test(tests, the_errors_match_the_scatter_between_seeds);
    tcase_add_test(tests, separate_sources_have_their_own_readings);
    tcase_add_test(tests, merged_and_checkpointed_runs_have_the_readings);
    tcase_add_test(tests, the_scenes_power_is_the_default);
    tcase_add_test(tests, curves_and_maps_are_labelled);
}
