/* The solver within a program that has threads and an OpenBLAS of its own. */
#include "support/rcwa.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#ifdef TURBID_LAPACK
static void *solve_cones(void *answer) {
    *(Answer *)answer = solve(cones(4));
    return NULL;
}

static void find(void *library, const char *name, void *function) {
    void *address = dlsym(library, name);
    ck_assert_ptr_nonnull(address);
    memcpy(function, (const void *)&address, sizeof address);
}

START_TEST(the_hosts_openblas_neither_changes_nor_matters) {
    unsetenv("OPENBLAS_NUM_THREADS");
    void *host = dlopen(OPENBLAS_LIBRARY, RTLD_LAZY | RTLD_GLOBAL);
    ck_assert_ptr_nonnull(host);
    void (*set_threads)(int);
    int (*get_threads)(void);
    find(host, "openblas_set_num_threads", (void *)&set_threads);
    find(host, "openblas_get_num_threads", (void *)&get_threads);
    set_threads(3);
    const int threads = get_threads();
    const Answer beside_many = solve(cones(4));
    ck_assert_int_eq(get_threads(), threads);
    ck_assert_ptr_null(getenv("OPENBLAS_NUM_THREADS"));
    set_threads(1);
    ck_assert_double_eq(difference(solve(cones(4)), beside_many), 0);
}
END_TEST

START_TEST(two_threads_load_the_solver_and_solve_at_once) {
    Answer answers[2];
    pthread_t threads[2];
    for (size_t i = 0; i < 2; i++) ck_assert(!pthread_create(&threads[i], NULL, solve_cones, &answers[i]));
    for (size_t i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    const Answer alone = solve(cones(4));
    for (size_t i = 0; i < 2; i++) ck_assert_double_eq(difference(answers[i], alone), 0);
}
END_TEST

SUITE(rcwa_host) {
    tcase_add_test(tests, the_hosts_openblas_neither_changes_nor_matters);
    tcase_add_test(tests, two_threads_load_the_solver_and_solve_at_once);
}
#else
START_TEST(it_needs_openblas) { skip_test("turbid was built without OpenBLAS"); }
END_TEST

SUITE(rcwa_host) { tcase_add_test(tests, it_needs_openblas); }
#endif
