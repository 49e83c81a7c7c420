/* The engine with darts for a job, under mpirun, and the batches that it cuts. */
#include "parallel/engine/engine.h"
#include "parallel/engine/schedule.h"
#include "parallel/mpi/distributed.h"
#include "support/random.h"
#include "support/simulate.h"
#include "support/suite.h"
#include "support/summary.h"

#include <pthread.h>
#include <unistd.h>

typedef struct {
    char digest[DIGEST_SIZE];
    Estimate pi;
    uint64_t batches;
    double slow_share;
} Throw;

/* Reads one line of test/programs/pi.c, and moves past it. */
static Throw read_throw(const char **line) {
    Throw throw = {0};
    ck_assert_uint_eq(strcspn(*line, " "), DIGEST_SIZE - 1);
    memcpy(throw.digest, *line, DIGEST_SIZE - 1);
    char *next = NULL;
    throw.pi.mean = strtod(*line + DIGEST_SIZE, &next);
    throw.pi.error = strtod(next, &next);
    throw.batches = strtoull(next, &next, 10);
    throw.slow_share = strtod(next, &next);
    ck_assert_int_eq(*next, '\n');
    *line = next + 1;
    return throw;
}

static void assert_same_throw(Throw one, Throw other) {
    ck_assert_str_eq(one.digest, other.digest);
    ck_assert_uint_eq(one.batches, other.batches);
    /* The squares are summed in floating point, and nine digits are printed. */
    assert_close(one.pi.error, other.pi.error, 1e-7);
}

/* The program throws twice in one communicator, and the first throw must leave nothing behind. */
static Throw thrown(Command command) {
    const char *line = succeeded(command).out;
    const Throw first = read_throw(&line), second = read_throw(&line);
    ck_assert_str_eq(line, "");
    assert_same_throw(first, second);
    return first;
}

#define PI TEST_PROGRAM("pi")

START_TEST(darts_find_pi_with_the_binomial_error) {
    enum { DARTS = 2000003 };
    const Throw throw = thrown(command_run(MPIRUN "2 " PI " %d 1", DARTS));
    assert_agrees(throw.pi, M_PI);
    /* An error found from B batches has a relative error of its own, 1 / sqrt(2 (B - 1)). */
    assert_close(throw.pi.error, sqrt(M_PI * (4 - M_PI) / DARTS), 4 / sqrt(2 * (double)(throw.batches - 1)));
}
END_TEST

/* The last has fewer batches than threads. */
static const struct {
    int32_t darts, ranks, threads;
} SPLITS[] = {{300007, 1, 5}, {300007, 2, 3}, {300007, 7, 1}, {70, 3, 2}};

START_TEST(any_split_gives_one_digest_and_count_of_batches) {
    assert_same_throw(thrown(command_run(PI " %d 1", SPLITS[_i].darts)),
                      thrown(command_run(MPIRUN "%d " PI " %d %d", SPLITS[_i].ranks, SPLITS[_i].darts,
                                         SPLITS[_i].threads)));
}
END_TEST

/* Rank 0, which also hands out the work, is slow in its turn. An even share would take it 8 s. */
START_TEST(a_slow_rank_takes_less_than_its_even_share) {
    const Throw uneven = thrown(command_run(MPIRUN "2 " PI " 1000000 1 %d", _i));
    ck_assert_double_lt(uneven.slow_share, 0.5);
    assert_same_throw(uneven, thrown(command_run(PI " 1000000 1")));
}
END_TEST

/* The shell hides the status, or mpirun would kill the slower rank before it has printed. */
START_TEST(a_failure_on_one_rank_is_returned_on_all) {
    const Command failed = command_run(MPIRUN "2 sh -c '\"$@\"; echo $?' - " PI " 10000000000000 1 1 fails");
    ck_assert_str_eq(failed.out, "1\n1\n");
    ck_assert_str_eq(failed.err, "out of darts\nout of darts\n");
}
END_TEST

static atomic_bool has_saved;

/* Counts its items. Until the first save, it ends a batch only when it is cut. */
static uint64_t dawdle(const void *context, Range items, Batch *batch, const atomic_bool *cut) {
    (void)context;
    while (!has_saved && !*cut) usleep(1000);
    const uint64_t count = has_saved ? range_size(items) : 1;
    batch->counts[0] += count;
    return items.first + count;
}

static double due_until_saved(const void *context) {
    (void)context;
    return has_saved ? INFINITY : 0;
}

static void note_save(void *items_saved, const Accumulator *accumulator, uint32_t pass) {
    (void)pass;
    *(uint64_t *)items_saved = accumulator->sums.items;
    has_saved = true;
}

START_TEST(a_batch_that_holds_up_a_save_is_split_and_its_rest_is_run) {
    TurbidError error;
    Communicator *comm = comm_open_alone(&error);
    uint64_t items_saved = 0;
    has_saved = false;
    const Checkpointer checkpointer = {
        .context = &items_saved, .split_after = 0.01, .due = due_until_saved, .save = note_save};
    const EnginePlan plan = {.items = {0, 100000}, .threads = 1, .checkpointer = &checkpointer};
    Accumulator accumulator;
    EngineReport report;
    ck_assert(accumulator_create(&accumulator, 1, &error) &&
              engine_run(comm, &(Job){.counters = 1, .run = dawdle}, &plan, &accumulator, &report, &error));
    ck_assert(report.is_whole && items_saved == 1);
    ck_assert_uint_eq(accumulator.sums.sum[0].low, 100000);
    accumulator_free(&accumulator);
    comm_close(comm);
}
END_TEST

/* Counts its items, but in its third call asks for a stop, waits for the cut and gives up. */
static uint64_t get_trapped(const void *stop, Range items, Batch *batch, const atomic_bool *cut) {
    static uint32_t calls;
    if (batch->events)
        events_add(batch->events, 0, (int64_t)range_size(items));
    else
        batch->counts[0] += range_size(items);
    if (++calls % 3) return items.end;
    *(atomic_bool *)stop = true;
    while (!*cut) usleep(1000);
    return items.first;
}

/* Of one counter, for leases or for lockstep. */
static Accumulator accumulator_for(Communicator *comm, int32_t executor) {
    Accumulator accumulator = {0};
    TurbidError error;
    ck_assert(executor ? distributed_create(comm, 1, 1, &accumulator.sums, &error)
                       : accumulator_create(&accumulator, 1, &error));
    return accumulator;
}

START_TEST(a_batch_that_is_given_up_leaves_no_deposit) {
    TurbidError error;
    Communicator *comm = comm_open_alone(&error);
    atomic_bool stop = false;
    const Job job = {.counters = 1, .context = &stop, .run = get_trapped};
    const EnginePlan plan = {.items = {0, 100000}, .threads = 1, .stop = &stop};
    Accumulator accumulator = accumulator_for(comm, _i);
    EngineReport report;
    ck_assert(engine_run(comm, &job, &plan, &accumulator, &report, &error));
    ck_assert(!report.is_whole && accumulator.sums.items > 0);
    ck_assert_uint_eq(sums_at(&accumulator.sums, 0).sum.low, accumulator.sums.items);
    accumulator_free(&accumulator);
    comm_close(comm);
}
END_TEST

typedef struct {
    pthread_t caller;
    uint32_t calls, calls_elsewhere;
    atomic_bool stop;
} Observer;

static void cancel_at_second_call(void *context, uint64_t items_done) {
    Observer *observer = context;
    (void)items_done;
    observer->calls_elsewhere += !pthread_equal(pthread_self(), observer->caller);
    if (++observer->calls == 2) observer->stop = true;
}

static uint64_t wait_for_cut(const void *context, Range items, Batch *batch, const atomic_bool *cut) {
    (void)context;
    (void)batch;
    while (!*cut) usleep(1000);
    return items.first;
}

START_TEST(the_calling_thread_hears_of_progress_and_can_cancel_within_a_batch) {
    TurbidError error;
    Communicator *comm = comm_open_alone(&error);
    Observer observer = {.caller = pthread_self()};
    const EnginePlan plan = {.items = {0, 1000},
                             .threads = 2,
                             .stop = &observer.stop,
                             .on_progress = cancel_at_second_call,
                             .observer = &observer};
    Accumulator accumulator = accumulator_for(comm, _i);
    EngineReport report;
    ck_assert(
        engine_run(comm, &(Job){.counters = 1, .run = wait_for_cut}, &plan, &accumulator, &report, &error));
    ck_assert(!report.is_whole && observer.calls >= 2 && !observer.calls_elsewhere);
    accumulator_free(&accumulator);
    comm_close(comm);
}
END_TEST

/* Every tenth item leaves a record. Counts the items that were asked for theirs. */
static uint64_t leave_records(const void *asked, Range items, Batch *batch, const atomic_bool *cut) {
    (void)cut;
    if (!batch->records) return items.end;
    *(_Atomic uint64_t *)asked += range_size(items);
    for (uint64_t item = items.first; item < items.end; item++)
        if (item % 10 == 0 && !record_set_add(batch->records, item, &(uint32_t){(uint32_t)item}))
            error_set(&batch->failure, TURBID_FAILED, "out of memory");
    return items.end;
}

START_TEST(the_first_records_are_kept_and_later_items_are_not_asked_for_any) {
    TurbidError error;
    Communicator *comm = comm_open_alone(&error);
    _Atomic uint64_t asked = 0;
    const Job job = {.counters = 1, .context = &asked, .run = leave_records};
    EnginePlan plan = {.items = {0, 5000}, .threads = 2};
    Accumulator accumulator = accumulator_for(comm, _i);
    const RecordSet *records = &accumulator.records;
    accumulator.records = record_set_of(1, 100);
    EngineReport report;
    ck_assert(engine_run(comm, &job, &plan, &accumulator, &report, &error));
    asked = 0;
    plan.items.end = 10000;
    ck_assert(engine_run(comm, &job, &plan, &accumulator, &report, &error) && report.is_whole);
    ck_assert(!asked && records->count == 100 && range_set_size(&records->items) == 991);
    uint64_t total = 0;
    for (uint64_t i = 0; i < records->count; i++) total += records->words[i];
    ck_assert_uint_eq(total, 10 * 99 * 100 / 2);
    accumulator_free(&accumulator);
    comm_close(comm);
}
END_TEST

/* Below 2^60, with every magnitude as likely as any other. */
static uint64_t any_count(TestRandom *random) {
    const uint64_t bits = random_bits(random);
    return bits >> (4 + random_below(random, 60));
}

static Schedule any_schedule(TestRandom *random) {
    Schedule schedule = {.origin = any_count(random)};
    if (random_below(random, 2)) schedule.part_items = any_count(random);
    if (random_below(random, 2)) schedule.batch_size = UINT64_C(1) << random_below(random, 30);
    return schedule;
}

START_TEST(batches_tile_the_items) {
    TestRandom random = {.seed = 1};
    for (int32_t i = 0; i < 5000; i++) {
        const Schedule schedule = any_schedule(&random);
        const uint64_t origin = schedule.origin, item = origin + any_count(&random);
        const Range batch = batch_holding(schedule, item), from_last = batch_holding(schedule, batch.end - 1),
                    from_first = batch_holding(schedule, batch.first);
        ck_assert(origin <= batch.first && batch.first <= item && item < batch.end);
        ck_assert(from_first.first == batch.first && from_first.end == batch.end);
        ck_assert(from_last.first == batch.first && from_last.end == batch.end);
        ck_assert_uint_eq(batch_holding(schedule, batch.end).first, batch.end);
        if (batch.first > origin)
            ck_assert_uint_eq(batch_holding(schedule, batch.first - 1).end, batch.first);
    }
}
END_TEST

START_TEST(the_top_of_a_range_is_the_fewest_batches_that_hold_the_size) {
    TestRandom random = {.seed = 2};
    for (int32_t i = 0; i < 5000; i++) {
        const Schedule schedule = any_schedule(&random);
        const uint64_t origin = schedule.origin, first = origin + any_count(&random);
        const Range range = {first, first + 1 + any_count(&random)};
        const uint64_t size = any_count(&random);
        const Range top = last_batches(schedule, range, size), lowest = batch_holding(schedule, top.first);
        ck_assert(range.first <= top.first && top.first < top.end && top.end == range.end);
        ck_assert(top.first == range.first || (top.first == lowest.first && range_size(top) >= size));
        const Range task = last_task(schedule, range, size);
        ck_assert(range.first <= task.first && task.first < task.end && task.end == range.end);
        ck_assert(!schedule.part_items || (task.first - origin) / schedule.part_items ==
                                              (task.end - 1 - origin) / schedule.part_items);
        ck_assert(lowest.end >= range.end || range.end - lowest.end < size);
    }
}
END_TEST

SUITE(engine) {
    tcase_add_test(tests, darts_find_pi_with_the_binomial_error);
    tcase_add_loop_test(tests, any_split_gives_one_digest_and_count_of_batches, 0,
                        sizeof SPLITS / sizeof *SPLITS);
    tcase_add_loop_test(tests, a_slow_rank_takes_less_than_its_even_share, 0, 2);
    tcase_add_test(tests, a_failure_on_one_rank_is_returned_on_all);
    tcase_add_test(tests, a_batch_that_holds_up_a_save_is_split_and_its_rest_is_run);
    tcase_add_loop_test(tests, a_batch_that_is_given_up_leaves_no_deposit, 0, 2);
    tcase_add_loop_test(tests, the_calling_thread_hears_of_progress_and_can_cancel_within_a_batch, 0, 2);
    tcase_add_loop_test(tests, the_first_records_are_kept_and_later_items_are_not_asked_for_any, 0, 2);
    tcase_add_test(tests, batches_tile_the_items);
    tcase_add_test(tests, the_top_of_a_range_is_the_fewest_batches_that_hold_the_size);
}
