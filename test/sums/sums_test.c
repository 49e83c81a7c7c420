#include "sums/sparse_batch.h"
#include "support/digest.h"
#include "support/random.h"
#include "support/simulate.h"
#include "support/suite.h"

#include <math.h>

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

/* A few clusters of deposits in a mapped array, whose squares have gaps and end early. */
static Sums patchy_sums(TestRandom *random, uint64_t counters, Int128 *total) {
    Sums sums;
    Batch batch;
    ck_assert(sums_create_some(&sums, counters, counters - 5000, &(TurbidError){0}));
    ck_assert(batch_create(&batch, counters, &(TurbidError){0}));
    sums.gaps = (SquareGaps){.part_counters = 300000, .row_counters = 100000, .kept = 70001};
    for (; sums.batches < 3; sums.batches++, sums.items += 10) {
        for (uint64_t i = 0; i < 3000; i++) {
            const uint64_t counter = counters - 1 - i % 40 * 23456 - random_below(random, 6000);
            const Int128 amount = (int64_t)random_bits(random) >> random_below(random, 64);
            batch_add(&batch, counter, i % 9 ? amount * amount >> 64 : amount);
            *total += i % 9 ? amount * amount >> 64 : amount;
        }
        for (uint64_t stripe = 0; stripe < 3; stripe++) sums_fold(&sums, &batch, 10, stripe, 3);
    }
    batch_free(&batch);
    return sums;
}

static bool is_same(double one, double other) { return one == other || (isnan(one) && isnan(other)); }

START_TEST(many_counters_read_as_each_does_alone) {
    enum { MOST = 3000 };
    TestRandom random = {.seed = (uint64_t)_i};
    Int128 total = 0;
    Sums sums = patchy_sums(&random, MAPPED_FROM_COUNTERS + 77, &total);
    static StoredSum values[MOST];
    static double means[MOST], errors[MOST];
    bool agree = true;
    for (Range span = {0}; span.end < sums.counters;) {
        span = (Range){span.end, span.end + 1 + random_below(&random, MOST)};
        if (span.end > sums.counters) span.end = sums.counters;
        sums_read(&sums, span, values);
        sums_estimate_all(&sums, span, 0.3, means, errors);
        for (uint64_t i = 0; i < range_size(span); i++) {
            const StoredSum value = sums_at(&sums, span.first + i);
            const Estimate estimate = sums_estimate(&sums, span.first + i, 0.3);
            agree &= exact(&value.sum) == exact(&values[i].sum) &&
                     is_same(value.squares, values[i].squares) && is_same(estimate.mean, means[i]) &&
                     is_same(estimate.error, errors[i]);
            total -= exact(&value.sum);
        }
    }
    ck_assert(agree);
    ck_assert(total == 0);
    sums_free(&sums);
}
END_TEST

/* The middle batch of the second case overflows the list. */
START_TEST(a_list_of_deposits_folds_as_the_counters_do) {
    enum { MANY = 1 << 22, STRIPES = 5 };
    TestRandom random = {.seed = (uint64_t)_i};
    Sums sums[2];
    Batch batches[2];
    for (size_t i = 0; i < 2; i++)
        ck_assert(sums_create(&sums[i], MANY, &(TurbidError){0}) &&
                  batch_create(&batches[i], MANY, &(TurbidError){0}));
    SparseBatch *sparse = sparse_batch_create(&batches[1]);
    for (uint32_t turn = 0; turn < 3; turn++) {
        sparse_batch_begin(sparse, (Derivation){0});
        for (uint32_t left = _i && turn == 1 ? 60000 : 5000; left; left--) {
            const uint64_t counter = random_below(&random, 8) * (MANY / 8) + random_below(&random, 20000);
            const double counts = ldexp(random_between(&random, -1, 2), (int)random_below(&random, 80));
            for (size_t i = 0; i < 2; i++) batch_deposit(&batches[i], counter, counts);
        }
        sparse_batch_end(sparse);
        ck_assert(!range_size(nonzero_run(batches[1].nonzero, 0, MANY)) == !(_i && turn));
        for (uint64_t stripe = 0; stripe < STRIPES; stripe++) {
            for (size_t i = 0; i < 2; i++) sums_fold(&sums[i], &batches[i], 7, stripe, STRIPES);
            sparse_batch_fold(&sums[1], sparse, 7, stripe, STRIPES);
        }
        sparse_batch_clear(sparse);
    }
    bool agree = true;
    for (uint64_t counter = 0; counter < MANY; counter++) {
        const StoredSum one = sums_at(&sums[0], counter), other = sums_at(&sums[1], counter);
        agree &= exact(&one.sum) == exact(&other.sum) && one.squares == other.squares;
    }
    ck_assert(agree);
    sparse_batch_free(sparse);
    for (size_t i = 0; i < 2; i++) {
        sums_free(&sums[i]);
        batch_free(&batches[i]);
    }
}
END_TEST

/* Two batches of one item, which score 1 and 5: their squares are 26, and those of one batch 18. */
START_TEST(the_scatter_of_a_batch_in_pieces_joins_its_squares) {
    Sums sums;
    Batch batch;
    TurbidError error;
    ck_assert(sums_create(&sums, MAPPED_FROM_COUNTERS, &error) &&
              batch_create(&batch, MAPPED_FROM_COUNTERS, &error) && batch_add_scatter(&batch, &error));
    batch_add(&batch, BLOCK_COUNTERS, 6);
    batch.scatter[BLOCK_COUNTERS] = 8;
    sums_fold_scatter(&sums, &batch);
    sums_fold(&sums, &batch, 2, 0, 1);
    ck_assert_double_eq(sums_at(&sums, BLOCK_COUNTERS).squares, 26);
    ck_assert_double_eq(batch.scatter[BLOCK_COUNTERS], 0);
    batch_free(&batch);
    sums_free(&sums);
}
END_TEST

SUITE(sums) {
    tcase_add_loop_test(tests, a_list_of_deposits_folds_as_the_counters_do, 0, 2);
    tcase_add_test(tests, the_scatter_of_a_batch_in_pieces_joins_its_squares);
    tcase_add_loop_test(tests, many_counters_read_as_each_does_alone, 0, 2);
    tcase_add_loop_test(tests, any_grouping_of_deposits_gives_their_exact_sum, 0, 8);
    tcase_add_test(tests, carrying_makes_room_for_direct_deposits);
    tcase_add_test(tests, batches_of_one_give_the_textbook_error);
    tcase_add_test(tests, the_digest_covers_exact_sums_and_items_alone);
}
