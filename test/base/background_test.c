/* Work that its caller can leave behind. */
#include "base/background.h"
#include "support/suite.h"

#include <sched.h>

typedef struct {
    atomic_bool cut, may_end, saw_cut, is_discarded;
} Flags;

static void end_at_once(void *context, const atomic_bool *cut) { ((Flags *)context)->saw_cut = *cut; }

/* It heeds no cut until it is told to end. */
static void block(void *context, const atomic_bool *cut) {
    Flags *flags = context;
    flags->cut = true;
    while (!flags->may_end) sched_yield();
    flags->saw_cut = *cut;
}

static void discard(void *context) { ((Flags *)context)->is_discarded = true; }

START_TEST(a_task_that_ends_stays_its_callers) {
    Flags flags = {.saw_cut = true};
    static Background background;
    ck_assert(background_run(&background, (BackgroundTask){&flags, end_at_once, discard}, &flags.cut));
    ck_assert(!background_is_running(&background));
    background_wait(&background);
    ck_assert(!flags.saw_cut && !flags.is_discarded);
}
END_TEST

START_TEST(a_blocked_task_is_abandoned_and_waited_for) {
    Flags flags = {0};
    static Background background, other;
    ck_assert(!background_run(&background, (BackgroundTask){&flags, block, discard}, &flags.cut));
    ck_assert(background_is_running(&background) && !background_is_running(&other) && !flags.is_discarded);
    flags.may_end = true;
    background_wait(&background);
    ck_assert(flags.saw_cut && flags.is_discarded && !background_is_running(&background));
}
END_TEST

SUITE(background) {
    tcase_add_test(tests, a_task_that_ends_stays_its_callers);
    tcase_add_test(tests, a_blocked_task_is_abandoned_and_waited_for);
}
