/* Runs on a communicator that the caller gives. */
#include "parallel/mpi/communicator.h"
#include "support/suite.h"
#include "support/summary.h"

#define HALVES TEST_PROGRAM("halves") " even.yaml odd.yaml"

static void write_scenes(void) {
    folder_write("even.yaml", QUICK_SCENE);
    folder_write("odd.yaml", QUICK_SCENE "roulette: {threshold: 0.05}\n");
}

START_TEST(two_communicators_run_two_scenes_at_once) {
    const Command together = succeeded(command_run(MPIRUN "4 " HALVES " >lines && sort lines"));
    const Command apart = succeeded(
        command_run("for name in even odd; do echo $name.yaml 2 $(" TURBID
                    " run $name.yaml --json --quiet | grep -o '\"digest[^,]*' | cut -d '\"' -f 4); done"));
    ck_assert_str_eq(together.out, apart.out);
}
END_TEST

START_TEST(mpi_must_be_running_with_threads) {
    TurbidError error;
    ck_assert_ptr_null(comm_duplicate(0, &error));
    ck_assert_ptr_nonnull(strstr(error.message, "MPI is not running"));
    const Command single = command_run("OMPI_MCA_odls_base_sigkill_timeout=0 " MPIRUN "1 " HALVES " single");
    ck_assert_int_eq(single.status, TURBID_BAD_INPUT);
    ck_assert_ptr_nonnull(strstr(single.err, "MPI_THREAD_SERIALIZED"));
}
END_TEST

SUITE(communicator) {
    tcase_add_checked_fixture(tests, write_scenes, NULL);
    tcase_add_test(tests, two_communicators_run_two_scenes_at_once);
    tcase_add_test(tests, mpi_must_be_running_with_threads);
}
