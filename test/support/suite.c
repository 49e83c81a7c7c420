/* Runs the suites side by side: one for each core, and one more since some mostly wait. */
#include "support/suite.h"

#include "base/clock.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <turbid/turbid.h>
#include <unistd.h>

enum { SECONDS_PER_TEST = 180, MOST_SUITES = 200, MOST_AT_ONCE = 8 };

static struct {
    const char *name;
    void (*add_tests)(TCase *tests);
} suites[MOST_SUITES];
static size_t suite_count;

/* Shared between the processes. */
typedef struct {
    atomic_size_t next_suite;
    atomic_int run, failed, skipped;
} Score;
static Score *score;

void count_skipped(const char *reason) {
    printf("skipped %s: %s\n", tcase_name(), reason);
    fflush(stdout);
    score->skipped++;
}

/* TURBID_SUITES may hold the words `quick` and `long`; without it both kinds run. */
void register_suite(const char *name, bool is_long, void (*add_tests)(TCase *tests)) {
    const char *chosen = getenv("CK_RUN_SUITE"), *kinds = getenv("TURBID_SUITES");
    if (chosen ? strcmp(chosen, name) != 0 : kinds && !strstr(kinds, is_long ? "long" : "quick")) return;
    if (suite_count == MOST_SUITES) abort();
    suites[suite_count].name = name;
    suites[suite_count++].add_tests = add_tests;
}

static void run_suite(size_t index) {
    Suite *suite = suite_create(suites[index].name);
    TCase *tests = tcase_create(suites[index].name);
    tcase_set_timeout(tests, SECONDS_PER_TEST);
    suites[index].add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    const double start = clock_seconds();
    srunner_run_all(runner, CK_SILENT);
    printf("%-12s %5.1f s  ", suites[index].name, clock_seconds() - start);
    srunner_print(runner, CK_ENV);
    fflush(stdout);
    score->run += srunner_ntests_run(runner);
    score->failed += srunner_ntests_failed(runner);
    srunner_free(runner);
}

int main(void) {
    turbid_prepare_process();
    score = mmap(NULL, sizeof *score, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (score == MAP_FAILED) return EXIT_FAILURE;
    for (int32_t i = 0; i <= omp_get_num_procs() && i < MOST_AT_ONCE; i++) {
        if (fork() != 0) continue;
        for (size_t index; (index = score->next_suite++) < suite_count;) run_suite(index);
        return EXIT_SUCCESS;
    }
    for (int status; wait(&status) > 0;) score->failed += status != 0;
    printf("%d passed, %d failed, %d skipped\n", score->run - score->failed - score->skipped, score->failed,
           score->skipped);
    return score->run && !score->failed ? EXIT_SUCCESS : EXIT_FAILURE;
}
