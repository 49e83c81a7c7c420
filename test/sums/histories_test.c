/* Errors from histories: against counting, against photons run one by one, and against the spread of seeds.
 */
#include "sums/histories.h"
#include "support/scenes.h"
#include "support/simulate.h"
#include "support/suite.h"
#include "support/summary.h"

#define CLEAR_SLAB                                                                                           \
    MEDIUM("mua: 0, mus: 0")                                                                                 \
    "geometry: {type: layers, layers: [{medium: it, thickness: 2}]}\n"                                       \
    "source: {type: isotropic, position: [0, 0, 1]}\ndetectors: {d: {radius: 0.2}}\n"

START_TEST(equal_packets_have_the_error_of_counting) {
    const Estimate signal = simulated_signal(simulate(CLEAR_SLAB "photons: 10000"), "d", 0);
    assert_close(signal.error, sqrt(signal.mean * (1 - signal.mean) / 9999), 1e-12);
}
END_TEST

START_TEST(few_histories_have_no_error) {
    const Estimate signal = simulated_signal(simulate(CLEAR_SLAB "photons: 1000"), "d", 0);
    ck_assert(signal.mean > 0.003 && signal.mean < 0.029 && isnan(signal.error));
    folder_write("s.yaml", MEDIUM("mua: 2.5, mus: 0") PENCIL_ALONG_Z
                 "photons: 1e4\ngeometry: {type: layers, layers: [{medium: it, thickness: 10}]}");
    ck_assert(strstr(succeeded(command_run(TURBID " run s.yaml")).out, "transmitted 0 +- unknown"));
    ck_assert(strstr(command_run(TURBID " info s.h5 --json").out,
                     "\"transmitted\": { \"mean\": 0, \"stderr\": null }"));
}
END_TEST

static const char *const SCENES[] = {"gaps", "stack", "shell", "voxels"};

/* Photon by photon, a batch's squares are the histories' own. */
START_TEST(the_squares_are_those_of_whole_histories) {
    enum { PHOTONS = 300 };
    Range alone[PHOTONS];
    for (uint64_t i = 0; i < PHOTONS; i++) alone[i] = (Range){i, i + 1};
    const char *scene = succeeded(command_run("cat " SOURCE_FILE("test/scenes/%s.yaml"), SCENES[_i])).out;
    const Simulation *each = simulate_with((SimulationPlan){NULL, alone, PHOTONS}, "%s", scene);
    const Simulation *run = simulate_with((SimulationPlan){NULL, &(Range){0, PHOTONS}, 1}, "%s", scene);
    for (uint64_t counter = 0; counter < run->layout.scores; counter++)
        assert_close(history_moments(&run->sums, counter, run->layout.squares, 1).squares,
                     each->sums.squares[counter], 1e-12);
}
END_TEST

enum { SEEDS = 200 };

static void assert_matches_spread(const Estimate values[SEEDS]) {
    double means[SEEDS], variance = 0;
    for (size_t seed = 0; seed < SEEDS; seed++) {
        means[seed] = values[seed].mean;
        variance += values[seed].error * values[seed].error / SEEDS;
    }
    assert_close(sqrt(variance / SEEDS), sample_mean(means, SEEDS).error, 4 / sqrt(2 * (SEEDS - 1)));
}

START_TEST(errors_match_the_spread_between_seeds) {
    enum { FIGURES = 6 };
    static Estimate values[FIGURES][SEEDS];
    for (size_t seed = 0; seed < SEEDS; seed++) {
        const Simulation *run = simulate(
            MEDIUM("mua: 0.3, mus: 1, n: 1.2") "photons: 2000\nseed: %zu\nroulette: {threshold: 0.1, "
                                               "survival: 0.5}\n"
                                               "geometry: {type: voxels, size: [8, 8, 3], spacing: 1, "
                                               "origin: [-4, -4, 0], fill: it}\n"
                                               "sources: {a: {type: pencil, position: [0, 0, 0]}, b: {type: "
                                               "pencil, position: [1, 0, 0]}}\nseparate_sources: true\n"
                                               "detectors: {d: {position: [0, 0, 3], radius: 3}}\n"
                                               "tallies: {all: {quantity: sensitivity}, some: {quantity: "
                                               "sensitivity, x: {from: 0, to: 2, bins: 2}}}",
            seed);
        const Estimate figures[FIGURES] = {
            simulated_signal(run, "d", 1), simulated_total(run, "roulette"),
            simulated_tissue(run, 0),      detected_mean(&run->layout, &run->sums, 0, MEAN_PATHS, 1, 0),
            simulated_bin(run, "all", 1),  simulated_bin(run, "some", 3)};
        for (size_t i = 0; i < FIGURES; i++) values[i][seed] = figures[i];
        assert_close(figures[4].error, figures[3].error, 0.01);
    }
    for (size_t i = 0; i < FIGURES; i++) assert_matches_spread(values[i]);
}
END_TEST

START_TEST(reused_paths_have_the_errors_of_their_own_runs) {
    folder_write("s.yaml",
                 MEDIUM("mua: 0.1, mus: 2, n: 1.4")
                     PENCIL("0, 0, -1", "0, 1, 3") "photons: 5000\nroulette: {threshold: 0}\ngeometry: "
                                                   "{type: layers, layers: [{medium: it, thickness: 1}]}\n"
                                                   "detectors: {d: {position: [0, 0, -2], radius: "
                                                   "3}}\nsweep: {media.it.mua: [0.1, 0.12]}\n");
    const char *shared =
        succeeded(command_run(TURBID " run s.yaml --json --set reuse_paths=true | tail -n 1")).out;
    const char *own = succeeded(command_run(TURBID " run s.yaml --json -o own.h5 | tail -n 1")).out;
    static const char *const FIGURES[] = {"absorbed", "reflected", "d"};
    for (size_t i = 0; i < 3; i++)
        assert_close(json_number(json_after(shared, FIGURES[i]), "stderr"),
                     json_number(json_after(own, FIGURES[i]), "stderr"), 0.05);
}
END_TEST

SUITE(histories) {
    tcase_add_test(tests, equal_packets_have_the_error_of_counting);
    tcase_add_test(tests, few_histories_have_no_error);
    tcase_add_loop_test(tests, the_squares_are_those_of_whole_histories, 0, 4);
    tcase_add_test(tests, errors_match_the_spread_between_seeds);
    tcase_add_test(tests, reused_paths_have_the_errors_of_their_own_runs);
}
