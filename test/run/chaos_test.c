/* The first points of `make test-chaos`. */
#include "support/suite.h"
#include "support/summary.h"

START_TEST(killed_and_frozen_ranks_leave_the_digest_unchanged) {
    const Command chaos =
        command_run("/usr/bin/python3 " SOURCE_FILE("test/chaos/chaos.py") " \"$TURBID_BUILD\" --points 11");
    ck_assert_ptr_nonnull(strstr(succeeded(chaos).out, "11 of 11 points"));
}
END_TEST

LONG_SUITE(chaos) { tcase_add_test(tests, killed_and_frozen_ranks_leave_the_digest_unchanged); }
