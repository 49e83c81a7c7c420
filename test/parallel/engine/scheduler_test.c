#include "support/random.h"
#include "support/simulated_cluster.h"
#include "support/simulated_tree.h"
#include "support/suite.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Ten minutes on a grid of 256^3. docs/performance.md gives the reasons for these costs, and quotes the line
 * that `make test-cluster` prints for 10,000 ranks. */
START_TEST(a_large_cluster_stays_efficient_through_failures) {
    const char *asked = getenv("SIMULATED_RANKS");
    const uint32_t ranks = asked ? (uint32_t)strtoul(asked, NULL, 10) : 500, few = 1 + ranks / 1200;
    const double sums = 24.0 * 256 * 256 * 256, network = 1e10, disks = 1e12; /* bytes, and bytes a second */
    const Scenario scenario = {.seed = 1,
                               .ranks = ranks,
                               .threads = 1,
                               .items = {0, UINT64_C(600000000) * ranks},
                               .speed = 1e6,
                               .speed_spread = 0.3,
                               .delay = 1e-4,
                               .message_cost = 5e-6,
                               .timeout = 5,
                               .stragglers = ranks / 200,
                               .slowdown = 20,
                               .kills = few,
                               .freezes = few,
                               .longest_freeze = 15,
                               .reduce_kills = 1,
                               .save_interval = 60,
                               .salvage_chance = 1,
                               .start_seconds = 5,
                               .spread_seconds = sums / 24 / network,
                               .merge_seconds = sums / network + 0.18,
                               .page_seconds = 0.15,
                               .save_seconds = 0.3 + sums * ranks / disks,
                               .write_seconds = 3};
    const SimulatedRun run = simulate_cluster(&scenario);
    const double rate = (double)run.messages / run.seconds;
    printf("Simulated %" PRIu32 " ranks: %.1f s, of which %.1f to start, %.1f to reduce in %" PRIu32
           " passes and %.1f to end; "
           "%" PRIu32 " lost, efficiency %.1f%%, %.0f messages/s at rank 0\n",
           ranks, run.seconds, run.start_seconds, run.reduce_seconds, run.passes, run.end_seconds, run.lost,
           100 * run.efficiency, rate);
    fflush(stdout);
    ck_assert_uint_gt(run.lost, 0);
    ck_assert_double_lt(rate * scenario.message_cost, 0.5);
    ck_assert_double_ge(run.efficiency, 0.95);
}
END_TEST

static double random_scale(TestRandom *random, double from, double to) {
    return exp(random_between(random, log(from), log(to)));
}

static uint32_t random_count(TestRandom *random, uint32_t most) {
    return (uint32_t)random_below(random, most + 1);
}

static Scenario random_scenario(uint64_t seed) {
    TestRandom random = {.seed = ~seed};
    Scenario scenario = {.seed = seed, .speed_spread = 0.9, .message_cost = 1e-4, .salvage_chance = 0.7};
    scenario.ranks = 1 + random_count(&random, 11);
    scenario.threads = 1 + random_count(&random, 3);
    scenario.items.first = random_below(&random, 2) * 12345;
    scenario.items.end = scenario.items.first + (uint64_t)random_scale(&random, 1, 1e5);
    scenario.speed = (double)range_size(scenario.items) / (scenario.ranks * scenario.threads) /
                     random_scale(&random, 0.1, 10);
    scenario.speed = fmax(scenario.speed, 10);
    scenario.delay = random_scale(&random, 1e-4, 0.5);
    scenario.timeout = random_scale(&random, 1, 5);
    scenario.stragglers = random_count(&random, 3);
    scenario.slowdown = random_scale(&random, 1, 100);
    scenario.split_after = seed % 2 ? 0.2 : 0;
    scenario.kills = random_count(&random, scenario.ranks / 2);
    scenario.freezes = random_count(&random, 4);
    scenario.longest_freeze = 3 * scenario.timeout;
    scenario.reduce_kills = random_count(&random, 2);
    scenario.merge_seconds = random_scale(&random, 1e-3, 0.1);
    scenario.stops = random_count(&random, 2);
    scenario.save_interval = random_scale(&random, 0.01, 3);
    return scenario;
}

START_TEST(small_worlds_count_every_item_once) {
    uint64_t repeated = 0, stopped = 0, salvaged = 0, woken = 0, backed_up = 0, rejoined = 0;
    for (uint64_t seed = 0; seed < 2000; seed++) {
        const Scenario scenario = random_scenario(seed);
        const SimulatedRun run = simulate_cluster(&scenario);
        repeated += run.passes > 2;
        stopped += run.sent[MESSAGE_HALT] > 0;
        salvaged += run.salvaged_items > 0;
        rejoined += run.rejoins > 0;
        woken += run.late_messages > 0;
        backed_up += run.backup_wins > 0;
    }
    /* The checks inside simulate_cluster() mean something only if all of this happens often. */
    const uint64_t kinds[] = {repeated, stopped, salvaged, woken, backed_up, rejoined};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) ck_assert_uint_gt(kinds[i], 100);
}
END_TEST

START_TEST(trees_count_every_survivor_once_and_stay_shallow) {
    enum { MOST_RANKS = 300 };
    uint64_t repaired = 0;
    for (uint64_t seed = 0; seed < 1500; seed++) {
        TestRandom random = {.seed = ~seed};
        TreeScenario scenario = {seed, (uint32_t)random_scale(&random, 1, MOST_RANKS), seed % 2, 1, 0.01,
                                 1e-5, .timeout = random_scale(&random, 0.01, 5)};
        scenario.kills = seed % 3 ? random_count(&random, scenario.ranks) : 0;
        bool takes_part[MOST_RANKS], is_killed[MOST_RANKS];
        for (uint32_t rank = 0; rank < scenario.ranks; rank++)
            takes_part[rank] = !rank || random_below(&random, 10);
        const SimulatedTree tree = simulate_tree(&scenario, takes_part, is_killed);
        if (!scenario.kills && tree.seconds > 1.3 * (ceil(log2(scenario.ranks)) + 1))
            ck_abort_msg("seed %" PRIu64 " is deep", seed);
        repaired += tree.transfers >= scenario.ranks;
    }
    ck_assert_uint_gt(repaired, 50);
}
END_TEST

/* 10 s of work, of which one batch would take the straggler minutes. */
static Scenario with_a_straggler(uint64_t seed) {
    const uint32_t threads = 1 + seed % 4;
    return (Scenario){.seed = seed,
                      .ranks = 9,
                      .threads = threads,
                      .items = {0, UINT64_C(8000000) * threads},
                      .speed = 1e5,
                      .speed_spread = 0.1,
                      .delay = 1e-3,
                      .message_cost = 5e-6,
                      .timeout = 5,
                      .stragglers = 1,
                      .slowdown = 1000};
}

START_TEST(backups_beat_a_straggler) {
    const Scenario scenario = with_a_straggler((uint64_t)_i);
    const SimulatedRun run = simulate_cluster(&scenario);
    ck_assert_uint_eq(run.passes, 1);
    ck_assert_uint_ge(run.backup_wins, scenario.threads);
    ck_assert_double_gt(run.efficiency, 0.85);
}
END_TEST

START_TEST(stragglers_that_back_each_other_up_do_not_hold_up_the_run) {
    Scenario scenario = with_a_straggler((uint64_t)_i);
    scenario.ranks += 7;
    scenario.stragglers += 7;
    ck_assert_double_gt(simulate_cluster(&scenario).efficiency, 0.75);
}
END_TEST

SUITE(scheduler) {
    tcase_add_test(tests, a_large_cluster_stays_efficient_through_failures);
    tcase_add_test(tests, small_worlds_count_every_item_once);
    tcase_add_test(tests, trees_count_every_survivor_once_and_stay_shallow);
    tcase_add_loop_test(tests, backups_beat_a_straggler, 0, 8);
    tcase_add_loop_test(tests, stragglers_that_back_each_other_up_do_not_hold_up_the_run, 0, 8);
}
