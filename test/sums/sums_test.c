#include "support/digest.h"
#include "support/random.h"
#include "support/simulate.h"
#include "support/suite.h"

enum { COUNTERS = 5, PARTS = 3 };

static Int128 exact(const CounterSum *sum) { return (int64_t)sum->high * ((Int128)1 << 64) + sum->low; }

static Sums new_sums(void) {
    Sums sums;
    ck_assert(sums_create(&sums, COUNTERS, &(TurbidError){0}));
    return sums;
}

static Batch new_batch(void) {
    Batch batch;
    ck_assert(batch_create(&batch, COUNTERS, &(TurbidError){0}));
    return batch;
}

START_TEST(any_grouping_of_deposits_gives_their_exact_sum) {
    TestRandom random = {.seed = (uint64_t)_i};
    Sums parts[PARTS] = {new_sums(), new_sums(), new_sums()};
    Batch batch = new_batch();
    Int128 expected[COUNTERS] = {0};
    for (uint32_t i = 0; i < 2000; i++) {
        const uint64_t counter = random_below(&random, COUNTERS);
        const Int128 wide = (int64_t)random_bits(&random) * ((Int128)1 << 24);
        const Int128 amount = wide >> random_below(&random, 88);
        batch_add(&batch, counter, amount);
        expected[counter] += amount;
        if (random_below(&random, 20)) continue;
        Sums *part = &parts[random_below(&random, PARTS)];
        sums_fold(part, &batch, 1, 1, 2);
        sums_fold(part, &batch, 1, 0, 2);
    }
    sums_fold(&parts[0], &batch, 1, 0, 1);
    for (size_t i = 1; i < PARTS; i++) sums_add(&parts[0], &parts[i]);
    for (size_t i = 0; i < COUNTERS; i++) ck_assert(exact(&parts[0].sum[i]) == expected[i]);
    for (size_t i = 0; i < PARTS; i++) sums_free(&parts[i]);
    batch_free(&batch);
}
END_TEST

START_TEST(carrying_makes_room_for_direct_deposits) {
    Sums sums = new_sums();
    Batch batch = new_batch();
    const uint64_t most = (UINT64_C(1) << 32) * INT32_MAX;
    for (uint32_t i = 0; i < 100; i++) {
        batch.counts[0] += most;
        batch_carry(&batch);
    }
    sums_fold(&sums, &batch, 1, 0, 1);
    ck_assert(exact(&sums.sum[0]) == (Int128)most * 100);

    batch_add(&batch, 1, -1);
    batch_clear(&batch);
    sums_fold(&sums, &batch, 1, 0, 1);
    ck_assert(exact(&sums.sum[1]) == 0);
    sums_free(&sums);
    batch_free(&batch);
}
END_TEST

START_TEST(batches_of_one_give_the_textbook_error) {
    static const double VALUES[] = {-3, 1, -4, 1, -5, 9};
    Sums sums = new_sums();
    Batch batch = new_batch();
    for (size_t i = 0; i < 6; i++) {
        ck_assert(isnan(sums_estimate(&sums, 0, 1).error) == (i < 2));
        batch_add(&batch, 0, (Int128)VALUES[i]);
        sums_fold(&sums, &batch, 1, 0, 1);
        sums.items = ++sums.batches;
    }
    assert_close(sums_estimate(&sums, 0, 2).mean, 2 * sample_mean(VALUES, 6).mean, 1e-14);
    assert_close(sums_estimate(&sums, 0, 2).error, 2 * sample_mean(VALUES, 6).error, 1e-14);
    sums_free(&sums);
    batch_free(&batch);
}
END_TEST

START_TEST(the_digest_covers_exact_sums_and_items_alone) {
    Sums sums = new_sums();
    char before[DIGEST_SIZE], after[DIGEST_SIZE];
    sums_digest(&sums, before);
    sums.batches = 2;
    sums.squares[0] = 1;
    sums_digest(&sums, after);
    ck_assert_str_eq(before, after);
    uint64_t *const covered[] = {&sums.items, &sums.sum[0].low, &sums.sum[COUNTERS - 1].high};
    for (size_t i = 0; i < 3; i++) {
        *covered[i] = 1;
        sums_digest(&sums, after);
        ck_assert_str_ne(before, after);
        *covered[i] = 0;
    }
    sums_free(&sums);
}
END_TEST

SUITE(sums) {
    tcase_add_loop_test(tests, any_grouping_of_deposits_gives_their_exact_sum, 0, 8);
    tcase_add_test(tests, carrying_makes_room_for_direct_deposits);
    tcase_add_test(tests, batches_of_one_give_the_textbook_error);
    tcase_add_test(tests, the_digest_covers_exact_sums_and_items_alone);
}
