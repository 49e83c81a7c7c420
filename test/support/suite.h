#ifndef TURBID_TEST_SUITE_H
#define TURBID_TEST_SUITE_H

/* Check has a `fail` of its own, which must not replace that of base/error.h. */
#pragma push_macro("fail")
#include <check.h>
#pragma pop_macro("fail")
#include <stdbool.h>

void register_suite(const char *name, bool is_long, void (*add_tests)(TCase *tests));

/* Ends a test that cannot run here. It counts as skipped, and the reason is printed. */
#define skip_test(reason)                                                                                    \
    do {                                                                                                     \
        count_skipped(reason);                                                                               \
        return;                                                                                              \
    } while (0)
void count_skipped(const char *reason);

/* Ends a test file: SUITE(name) { tcase_add_test(tests, ...); }. CK_RUN_SUITE=name runs that suite alone. */
#define SUITE(name) DEFINE_SUITE(name, false)
/* The same for one that `make test` leaves to `make test-long`. */
#define LONG_SUITE(name) DEFINE_SUITE(name, true)
#define DEFINE_SUITE(name, is_long)                                                                          \
    static void add_tests(TCase *tests);                                                                     \
    __attribute__((constructor)) static void register_##name(void) {                                         \
        register_suite(#name, is_long, add_tests);                                                           \
    }                                                                                                        \
    static void add_tests(TCase *tests)

#endif
