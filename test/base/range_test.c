#include "base/range.h"
#include "support/random.h"
#include "support/suite.h"

static uint64_t bits_of(Range range) { return (UINT64_C(1) << range.end) - (UINT64_C(1) << range.first); }

static Range random_range(TestRandom *random) {
    const uint64_t first = random_below(random, 54);
    return (Range){first, first + random_below(random, 10)};
}

START_TEST(a_set_follows_a_bit_mask) {
    TestRandom random = {.seed = 1};
    RangeSet set = {0};
    uint64_t expected = 0;
    for (int32_t i = 0; i < 5000; i++) {
        const Range range = random_range(&random), probe = random_range(&random);
        const bool adds = random_below(&random, 2);
        ck_assert(adds ? range_set_add(&set, range) : range_set_remove(&set, range));
        expected = adds ? expected | bits_of(range) : expected & ~bits_of(range);
        uint64_t held = 0;
        for (size_t k = 0; k < set.count; k++) held |= bits_of(set.ranges[k]);
        ck_assert_uint_eq(held, expected);
        ck_assert_uint_eq(set.count, (size_t)__builtin_popcountll(expected & ~(expected << 1)));
        ck_assert_uint_eq(range_set_size(&set), (uint64_t)__builtin_popcountll(expected));
        ck_assert_uint_eq(range_set_overlap(&set, probe),
                          (uint64_t)__builtin_popcountll(expected & bits_of(probe)));
    }
    range_set_free(&set);
}
END_TEST

SUITE(range) { tcase_add_test(tests, a_set_follows_a_bit_mask); }
