#ifndef TURBID_TEST_SUITE_H
#define TURBID_TEST_SUITE_H

/* Check has a `fail` of its own, which must not replace that of base/error.h. */
#pragma push_macro("fail")
#include <check.h>
#pragma pop_macro("fail")

void register_suite(const char *name, void (*add_tests)(TCase *tests));

/* Ends a test that cannot run here. It counts as skipped, and the reason is printed. */
#define skip_test(reason)                                                                                    \
    do {                                                                                                     \
        count_skipped(reason);                                                                               \
        return;                                                                                              \
    } while (0)
void count_skipped(const char *reason);

/* Ends a test file: SUITE(name) { tcase_add_test(tests, ...); }. CK_RUN_SUITE=name runs that suite alone. */
#define SUITE(name)                                                                                          \
    static void add_tests(TCase *tests);                                                                     \
    __attribute__((constructor)) static void register_##name(void) { register_suite(#name, add_tests); }     \
    static void add_tests(TCase *tests)

#endif
