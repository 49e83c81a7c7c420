/* The same bits however photons are run. Most tests take every scene in test/scenes. */
#include "backend/backend.h"
#include "support/command.h"
#include "support/random.h"
#include "support/scenes.h"
#include "support/simulate.h"
#include "support/suite.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void for_each_scene(void (*check)(const char *scene)) {
    /* A scene's files are relative to it. */
    ck_assert_int_eq(chdir(test_text("%s/test/scenes", getenv("TURBID_SOURCE"))), 0);
    const Command listing = command_run("ls " SOURCE_FILE("test/scenes") "/*.yaml");
    ck_assert_int_eq(listing.status, 0);
    for (const char *path = listing.out; *path; path = strchr(path, '\n') + 1)
        check(command_run("cat '%.*s'", (int)strcspn(path, "\n"), path).out);
}

static const char *const OTHER_BACK_ENDS[] = {"avx512", "avx2", "neon", "cuda"};
static const char *back_end;

static void check_back_end(const char *scene) {
    const Simulation *scalar = simulate_with((SimulationPlan){.backend = "scalar"}, "%s", scene);
    const Simulation *run = simulate_with((SimulationPlan){.backend = back_end}, "%s", scene);
    ck_assert_msg(strcmp(run->digest, scalar->digest) == 0, "%s differs on\n%s", back_end, scene);
}

START_TEST(every_back_end_gives_one_digest) {
    TurbidError error;
    back_end = OTHER_BACK_ENDS[_i];
    if (!backend_choose(back_end, &error)) skip_test(error.message);
    for_each_scene(check_back_end);
}
END_TEST

static void check_splits(const char *scene) {
    enum { RANGES = 40 };
    const Simulation *whole = simulate("%s", scene);
    TestRandom random = {.seed = whole->scene.photons};
    Range ranges[RANGES];
    uint64_t end = whole->scene.photons;
    for (size_t i = 0; i < RANGES; i++) {
        const uint64_t size = i + 1 < RANGES ? random_below(&random, end / 8 + 1) : end;
        ranges[i] = (Range){end - size, end};
        end -= size;
    }
    const Simulation *split = simulate_with((SimulationPlan){NULL, ranges, RANGES}, "%s", scene);
    ck_assert_msg(strcmp(split->digest, whole->digest) == 0, "a split differs on\n%s", scene);
}

START_TEST(any_split_gives_one_digest) { for_each_scene(check_splits); }
END_TEST

static void check_lone_photons(const char *scene) {
    const uint64_t past = UINT64_C(1) << 32;
    const Range together = {past - 50, past + 250}, high = {past, past + 50}, low = {0, 50};
    Range alone[300];
    for (uint64_t i = 0; i < 300; i++) alone[i] = (Range){together.first + i, together.first + i + 1};
    ck_assert_str_eq(simulate_with((SimulationPlan){NULL, alone, 300}, "%s", scene)->digest,
                     simulate_with((SimulationPlan){NULL, &together, 1}, "%s", scene)->digest);
    ck_assert_str_ne(simulate_with((SimulationPlan){NULL, &high, 1}, "%s", scene)->digest,
                     simulate_with((SimulationPlan){NULL, &low, 1}, "%s", scene)->digest);
}

START_TEST(photons_around_2_to_the_32_are_distinct_and_ignore_their_neighbours) {
    for_each_scene(check_lone_photons);
}
END_TEST

#define GEL CYLINDER("radius: 2", "%s") POINT_SOURCE "photons: 5000\nstep_limit: 100\n"
static const char *const GELS[] = {"mua: 1, mus: 5, g: 0.7, n: 1.4", "mua: 0.001, mus: 0.01, n: 1.4"};

START_TEST(paths_do_not_depend_on_the_tallies) {
#define RINGS "rings: {quantity: fluence, r: {from: 0, to: 2, bins: 5}}"
    const Simulation *bare = simulate(GEL, GELS[_i]), *one = simulate(GEL "tallies: {" RINGS "}", GELS[_i]);
    const Simulation *more = simulate(
        GEL "tallies: {gates: {quantity: absorption, time: {from: 0, to: 1, bins: 9}}, " RINGS "}", GELS[_i]);
    for (size_t total = 0; total < TOTAL_KINDS; total++) {
        ck_assert_mem_eq(&bare->sums.sum[total], &one->sums.sum[total], sizeof(CounterSum));
        ck_assert_mem_eq(&bare->sums.sum[total], &more->sums.sum[total], sizeof(CounterSum));
    }
    for (uint32_t i = 0; i < 5; i++)
        ck_assert_double_eq(simulated_bin(one, "rings", i).mean, simulated_bin(more, "rings", i).mean);
}
END_TEST

START_TEST(all_64_bits_of_the_seed_count) {
    ck_assert_str_ne(simulate(GEL "seed: 1", GELS[0])->digest,
                     simulate(GEL "seed: 4294967297", GELS[0])->digest);
}
END_TEST

SUITE(digest) {
    tcase_add_loop_test(tests, every_back_end_gives_one_digest, 0,
                        sizeof OTHER_BACK_ENDS / sizeof *OTHER_BACK_ENDS);
    tcase_add_test(tests, any_split_gives_one_digest);
    tcase_add_test(tests, photons_around_2_to_the_32_are_distinct_and_ignore_their_neighbours);
    tcase_add_loop_test(tests, paths_do_not_depend_on_the_tallies, 0, 2);
    tcase_add_test(tests, all_64_bits_of_the_seed_count);
}
