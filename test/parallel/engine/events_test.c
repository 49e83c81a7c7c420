/* Event scoring gives the bits and the errors of whole histograms, and dark blocks cost nothing. */
#include "sums/box.h"
#include "sums/distribution.h"
#include "sums/events.h"
#include "support/random.h"
#include "support/suite.h"
#include "support/summary.h"

#include <math.h>

#define RUN TURBID " run --json --quiet "
#define EVENTS "--scoring events "
#define PYTHON "/usr/bin/python3 -c \"import h5py, numpy\n"
#define GEL                                                                                                  \
    "units: mm\nphotons: 5003\nmedia: {gel: {mua: 0.5, mus: 2, g: 0.7}}\n"                                   \
    "geometry: {type: infinite, medium: gel}\n"
/* More bins than a thread combines, so that events leave in the middle of a batch. */
#define CLOUD                                                                                                \
    GEL "source: {type: isotropic, position: [1, 0, 0]}\n"                                                   \
        "tallies:\n  map: {quantity: absorption, x: {from: -9, to: 9, bins: 150},\n"                         \
        "    y: {from: -4, to: 4, bins: 100}, z: {from: -2, to: 2, bins: 80}}\n"                             \
        "regions: {near: {box: {x: [0.51, 2]}}}\n"
/* The light lies beyond counter 2^31. */
#define VAST                                                                                                 \
    GEL "source: {type: isotropic, position: [480, 0, 0]}\n"                                                 \
        "tallies:\n  map: {quantity: absorption, x: {from: -750, to: 500, bins: 2500},\n"                    \
        "    y: {from: -250, to: 250, bins: 1000}, z: {from: -250, to: 250, bins: 1000}}\n"

static void write_cloud(void) { folder_write("cloud.yaml", CLOUD); }

START_TEST(any_ranks_give_the_means_and_errors_of_a_histogram) {
    static const int32_t RANKS[] = {1, 2, 3, 7};
    const Command whole = command_run(RUN "cloud.yaml -o whole.h5");
    for (size_t i = 0; i < 4; i++) {
        ck_assert(!i ||
                  same_digest(whole, command_run(MPIRUN "%d " RUN "cloud.yaml -o on-%zu.h5", RANKS[i], i)));
        ck_assert(same_digest(whole, command_run(MPIRUN "%d " RUN EVENTS
                                                        "cloud.yaml --threads %d -o on-%zu-events.h5",
                                                 RANKS[i], i < 2 ? 2 : 1, i)));
    }
    succeeded(command_run(
        PYTHON "import glob\n"
               "whole = h5py.File('whole.h5')\n"
               "for other in map(h5py.File, glob.glob('on-*.h5')):\n"
               "  for group in 'tallies/map', 'regions/near':\n"
               "    assert numpy.array_equal(whole[group]['mean'], other[group]['mean'])\n"
               "    assert numpy.allclose(whole[group]['stderr'], other[group]['stderr'], 1e-6, 0)\""));
}
END_TEST

START_TEST(every_kind_of_deposit_has_its_events) {
    const Command listed =
        succeeded(command_run("for scene in " SOURCE_FILE("test/scenes") "/*.yaml " SOURCE_FILE(
            "bench/mcml/three.mci") "; do "
                                    "for mode in histogram events; do " RUN
                                    "\"$scene\" -n 700 --seed 1 --threads 2 --force --scoring $mode | "
                                    "grep -o '\"digest[^,]*' >>$mode || exit; done; done; cmp histogram "
                                    "events && wc -l <events"));
    ck_assert_int_gt(strtol(listed.out, NULL, 10), 10);
}
END_TEST

START_TEST(errors_match_the_spread_between_seeds) {
    folder_write("scene.yaml", QUICK_SCENE);
    succeeded(command_run("for seed in $(seq 40); do " RUN EVENTS
                          "scene.yaml --threads 1 --seed $seed -o $seed.h5 || exit; done"));
    /* The ratio of the variances, in one bin, has a standard error of sqrt(2 / 39). */
    const char *ratio =
        succeeded(command_run(
                      PYTHON "shells = [h5py.File(f'{seed}.h5')['tallies/shells'] for seed in range(1, 41)]\n"
                             "print(numpy.var([s['mean'][6] for s in shells], ddof=1) / "
                             "numpy.mean([s['stderr'][6] ** 2 for s in shells]))\""))
            .out;
    ck_assert_double_eq_tol(strtod(ratio, NULL), 1, 4 * sqrt(2.0 / 39));
}
END_TEST

#define LONG_RUN RUN "cloud.yaml --threads 1 --checkpoint saved "

START_TEST(a_killed_run_resumes_on_other_ranks_and_in_either_mode) {
    const Command killed =
        command_run(MPIRUN "2 sh -c 'echo $$ >pid$OMPI_COMM_WORLD_RANK; exec \"$@\"' - " LONG_RUN EVENTS
                           "-n 1e12 --checkpoint-every 0.01 & "
                           "timeout 100 sh -c 'until " TURBID
                           " info --json saved | grep -q \"photons.: [1-9]\"; do sleep 0.02; done'; "
                           "kill -9 $(cat pid1); wait $!");
    ck_assert_int_ne(killed.status, 0);
    const double saved = json_number(command_run(TURBID " info --json saved").out, "photons");
    ck_assert_double_gt(saved, 0);
    const Command resumed = command_run(MPIRUN "3 " LONG_RUN "%s -n %.0f", _i ? "" : EVENTS, saved + 9001);
    ck_assert_double_eq(json_number(succeeded(resumed).out, "photons_resumed"), saved);
    ck_assert(same_digest(resumed, command_run(RUN "cloud.yaml -o whole.h5 -n %.0f", saved + 9001)));
}
END_TEST

START_TEST(events_stop_extend_and_meet_a_precision_as_a_histogram_does) {
    const Command stopped = command_run(MPIRUN "2 " RUN EVENTS "cloud.yaml -n 1e12 --max-time 0.05");
    ck_assert_int_eq(stopped.status, 75);
    ck_assert_double_gt(json_number(stopped.out, "photons"), 0);
    succeeded(command_run(RUN "cloud.yaml -o longer.h5 --no-error-bars"));
    ck_assert(
        same_digest(command_run(MPIRUN "2 " RUN EVENTS "cloud.yaml -n 7000 -o longer.h5 --no-error-bars"),
                    command_run(RUN "cloud.yaml -n 7000 -o whole.h5")));
    const char *target = "cloud.yaml -n 1e7 --precision 0.005 --watch near";
    ck_assert(same_digest(command_run(MPIRUN "3 " RUN EVENTS "%s -o one.h5", target),
                          command_run(RUN "%s -o other.h5", target)));
}
END_TEST

/* The second tally is derived from the first, and a point's counters span more than one window. */
START_TEST(a_sweep_has_the_means_and_errors_of_histograms_and_can_be_extended) {
    folder_write(
        "sweep.yaml", GEL
        "source: {type: isotropic}\nsweep: {media.gel.mus: [1, 2, 3]}\ntallies:\n"
        "  map: {quantity: absorption, x: {from: -2, to: 2, bins: 300}, z: {from: -2, to: 2, bins: 120}}\n"
        "  line: {quantity: absorption, z: {from: -2, to: 2, bins: 120}}\n");
    const Command whole = command_run(RUN "sweep.yaml -n 2048 -o whole.h5");
    succeeded(command_run(RUN EVENTS "sweep.yaml -n 1024 --threads 2 -o events.h5"));
    ck_assert(same_digest(whole,
                          command_run(MPIRUN "3 " RUN EVENTS "sweep.yaml -n 2048 --threads 1 -o events.h5")));
    succeeded(command_run(
        PYTHON "one, other = (h5py.File(name)['tallies/line'] for name in ('whole.h5', 'events.h5'))\n"
               "assert numpy.array_equal(one['mean'], other['mean'])\n"
               "assert numpy.allclose(one['stderr'], other['stderr'], 1e-6, 0)\""));
}
END_TEST

START_TEST(a_vast_grid_costs_only_what_light_reaches) {
    folder_write("vast.yaml", VAST);
    const Command whole = command_run("/usr/bin/time -o peak -f %%M " RUN "vast.yaml --threads 1");
    ck_assert(same_digest(whole, command_run(MPIRUN "2 " RUN "vast.yaml -o reduced.h5")));
    ck_assert(same_digest(whole, command_run(MPIRUN "2 " RUN EVENTS "vast.yaml -o two.h5")));
    ck_assert_int_lt(strtol(folder_read("peak"), NULL, 10), 1 << 20);
    ck_assert_int_lt(strtol(command_run("wc -c <two.h5").out, NULL, 10), 20 << 20);
    succeeded(command_run(
        RUN
        "vast.yaml -o small.h5 --set 'tallies.map={quantity: absorption, x: {from: 470, to: 490, bins: 40},"
        " y: {from: -10, to: 10, bins: 40}, z: {from: -10, to: 10, bins: 40}}'"));
    /* Single precision puts a few deposits on the other side of an edge. */
    succeeded(command_run(
        PYTHON "vast, small = (h5py.File(name)['tallies/map/mean'] for name in ('two.h5', 'small.h5'))\n"
               "assert abs(vast[2440:2480, 480:520, 480:520] - small).sum() < 1e-2 * numpy.sum(small)\n"
               "assert not vast[0].any()\""));
}
END_TEST

START_TEST(what_cannot_run_is_refused) {
    folder_write("vast.yaml", VAST);
    const Command vast = command_run(RUN "vast.yaml --threads 1000");
    assert_stopped(vast, 2, "with --scoring events, ");
    ck_assert_ptr_nonnull(strstr(vast.err, " each would hold them"));
    assert_stopped(command_run(RUN "cloud.yaml --scoring event"), 2, "histogram or events");
}
END_TEST

enum { COUNTERS = 3 * EVENT_SLOTS };

static void receive(void *totals, const Event *events, uint32_t count) {
    for (const Event *event = events; event < events + count; event++)
        ((Int128 *)totals)[event->counter & ~EVENT_CARRY] -=
            event->amount * (event->counter & EVENT_CARRY ? (Int128)1 << 63 : 1);
}

START_TEST(events_of_any_size_add_up) {
    TestRandom random = {.seed = (uint64_t)_i};
    Events *events = calloc(1, sizeof *events);
    Int128 *totals = calloc(COUNTERS, sizeof *totals);
    events->send = receive;
    events->sender = totals;
    for (uint32_t i = 0; i < 300000; i++) {
        const uint64_t counter = random_below(&random, i % 2 ? COUNTERS : 3);
        const Int128 amount = (int64_t)random_bits(&random) * ((Int128)1 << 8) >> random_below(&random, 20);
        events_add_any(events, counter, amount);
        totals[counter] += amount;
    }
    events_flush(events);
    bool is_even = true;
    for (size_t i = 0; i < COUNTERS; i++) is_even &= totals[i] == 0;
    ck_assert(is_even);
    free(totals);
    free(events);
}
END_TEST

START_TEST(blocks_are_distributed_evenly_whatever_their_stride) {
    const uint32_t ranks = (uint32_t)_i;
    ck_assert_uint_gt(ranks, 1);
    for (uint64_t stride = 1; stride <= 64; stride++) {
        uint32_t held[16] = {0};
        for (uint64_t i = 0; i < 100 * (uint64_t)ranks; i++)
            held[place_of(i * stride * BLOCK_COUNTERS, ranks).rank]++;
        for (uint32_t rank = 0; rank < ranks; rank++)
            ck_assert(stride == 1 ? held[rank] == 100 : held[rank] < 200);
    }
}
END_TEST

START_TEST(a_box_holds_what_is_nonzero_and_no_more) {
    const CounterGrid grid = {3, 3, {5, 6, 7}};
    Sums sums;
    ck_assert(sums_create(&sums, grid_end(&grid), &(TurbidError){0}));
    sums_add_at(&sums, grid.first + (1 * 6 + 4) * UINT64_C(7) + 2, (StoredSum){{1, 0}, 0});
    BoundingBox box = box_around(&sums, &grid);
    sums_clear(&sums);
    const BoundingBox none = box_around(&sums, &grid);
    sums_add_at(&sums, grid.first + (3 * 6 + 3) * UINT64_C(7) + 5, (StoredSum){{0, 0}, 1});
    const BoundingBox other = box_around(&sums, &grid);
    box_unite(&box, &none);
    box_unite(&box, &other);
    uint64_t inside = 0;
    for (uint64_t counter = grid.first; counter < grid_end(&grid);)
        inside += range_size(box_row(&box, &grid, counter, &counter));
    ck_assert_uint_eq(inside, UINT64_C(3) * 2 * 4);
    sums_free(&sums);
}
END_TEST

LONG_SUITE(events) {
    tcase_add_checked_fixture(tests, write_cloud, NULL);
    tcase_add_test(tests, any_ranks_give_the_means_and_errors_of_a_histogram);
    tcase_add_test(tests, every_kind_of_deposit_has_its_events);
    tcase_add_test(tests, errors_match_the_spread_between_seeds);
    tcase_add_loop_test(tests, a_killed_run_resumes_on_other_ranks_and_in_either_mode, 0, 2);
    tcase_add_test(tests, events_stop_extend_and_meet_a_precision_as_a_histogram_does);
    tcase_add_test(tests, a_sweep_has_the_means_and_errors_of_histograms_and_can_be_extended);
    tcase_add_test(tests, a_vast_grid_costs_only_what_light_reaches);
    tcase_add_test(tests, what_cannot_run_is_refused);
    tcase_add_loop_test(tests, events_of_any_size_add_up, 0, 2);
    tcase_add_loop_test(tests, blocks_are_distributed_evenly_whatever_their_stride, 2, 17);
    tcase_add_test(tests, a_box_holds_what_is_nonzero_and_no_more);
}
