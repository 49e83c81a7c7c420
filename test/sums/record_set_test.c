#include "sums/record_set.h"
#include "support/random.h"
#include "support/suite.h"

enum { ITEMS = 3000, WIDTH = 2 };
static const uint64_t FIRST = UINT64_C(1) << 40;

/* Most items have no record, and some have three. */
static uint32_t records_of(uint64_t item) {
    TestRandom random = {.seed = item};
    return random_below(&random, 3) ? 0 : (uint32_t)random_below(&random, 4);
}

static void merge_range(RecordSet *all, Range items) {
    RecordSet set = record_set_of(WIDTH, all->limit);
    bool ok = true;
    for (uint64_t item = items.end; item-- > items.first;)
        for (uint32_t i = 0; i < records_of(item); i++)
            ok &= record_set_add(&set, item, (uint32_t[]){(uint32_t)item, i});
    ck_assert(ok && record_set_cover(&set, items) && record_set_merge(all, &set));
    ck_assert_uint_le(all->count, all->limit + all->limit / 2 + 3);
    record_set_free(&set);
}

START_TEST(overlapping_sets_in_any_order_give_the_first_records_once) {
    static const uint64_t LIMITS[] = {1, 2, 100, 1000, 1000000};
    TestRandom random = {.seed = (uint64_t)_i};
    RecordSet all = record_set_of(WIDTH, LIMITS[_i]);
    for (int32_t i = 0; i < 20; i++) {
        const uint64_t first = FIRST + random_below(&random, ITEMS - 200);
        merge_range(&all, (Range){first, first + random_below(&random, 200)});
    }
    for (uint64_t end = FIRST + ITEMS; end > FIRST; end -= 100) merge_range(&all, (Range){end - 100, end});
    record_set_trim(&all);

    uint64_t end = FIRST, count = 0;
    while (count < all.limit && end < FIRST + ITEMS) count += records_of(end++);
    ck_assert_uint_eq(all.count, count);
    ck_assert(all.items.count == 1 && all.items.ranges->first == FIRST && all.items.ranges->end == end);
    ck_assert_uint_eq(all.cutoff, count < all.limit ? UINT64_MAX : end);
    uint32_t seen[ITEMS] = {0};
    bool is_in_order = true;
    for (uint64_t i = 0; i < all.count; i++) {
        const uint64_t item = all.numbers[i];
        is_in_order &= item < end && all.words[WIDTH * i] == (uint32_t)item &&
                       all.words[WIDTH * i + 1] == seen[item - FIRST]++;
    }
    ck_assert(is_in_order);
    record_set_free(&all);
}
END_TEST

SUITE(record_set) {
    tcase_add_loop_test(tests, overlapping_sets_in_any_order_give_the_first_records_once, 0, 5);
}
