/* How turbid starts under a launcher: what it refuses, what needs no MPI, and the cores that it takes. */
#include "support/suite.h"
#include "support/summary.h"

/* This mpirun does not linger after a rank has failed. */
#define BRISK "OMPI_MCA_odls_base_sigkill_timeout=0 " MPIRUN
#define RUN TURBID " run --threads 1 --quiet -o out.h5 "
#define HYDRA "MPI_LOCALRANKID=0 PMI_RANK=0 PMI_SIZE=3 "
#define SRUN "SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=0 "
#define SRUN_PMIX SRUN "PMIX_RANK=0 PMIX_NAMESPACE=slurm.pmix.1.0 "

static void write_scenes(void) {
    folder_write("a.yaml", QUICK_SCENE);
    folder_write("b.yaml", QUICK_SCENE "seed: 2\n");
    succeeded(command_run("mkdir empty stale && cp b.yaml stale/a.yaml"));
}

static bool has_open_mpi_4(void) { return command_run("mpirun --version | grep -q ' 4[.]'").status == 0; }

static void assert_refused(Command command, const char *words) {
    assert_stopped(command, TURBID_BAD_INPUT, words);
    succeeded(command_run("! ls | grep out.h5"));
}

START_TEST(a_launcher_of_another_mpi_is_refused) {
    assert_refused(command_run(HYDRA RUN "a.yaml"), "MPICH or Intel MPI started these ranks");
    assert_refused(command_run(SRUN RUN "a.yaml"), "srun --mpi=pmix");
}
END_TEST

START_TEST(ranks_must_be_given_the_same_run) {
    static const struct {
        const char *second, *words;
    } CASES[] = {{RUN "b.yaml", "ranks 0 and 1 were given different inputs"},
                 {RUN "a.yaml --seed 2", "ranks 0 and 1 differ in --seed"},
                 {"-wdir stale " RUN "a.yaml", "a.yaml is not the same file on ranks 0 and 1"}};
    assert_refused(command_run(BRISK "1 " RUN "a.yaml : -np 1 %s", CASES[_i].second), CASES[_i].words);
}
END_TEST

START_TEST(a_rank_need_not_see_the_input) {
    const Command run = command_run(MPIRUN "1 " RUN "a.yaml --json : -np 1 -wdir empty " RUN "a.yaml");
    ck_assert_double_eq(json_number(succeeded(run).out, "ranks"), 2);
}
END_TEST

START_TEST(ranks_must_be_the_same_build) {
    succeeded(
        command_run("LC_ALL=C sed 's/, sources [0-9]/, sources x/' " TURBID " >other && chmod +x other"));
    assert_refused(command_run(BRISK "1 " RUN "a.yaml : -np 1 ./other run a.yaml"), "different builds");
}
END_TEST

/* MPI could not start with these variables. */
START_TEST(commands_without_ranks_work_once_and_without_mpi) {
    succeeded(command_run(RUN "a.yaml"));
    static const char *const LINES[] = {"--help", "--version", "run --help", "info out.h5",
                                        "query out.h5 map"};
    for (size_t i = 0; i < sizeof LINES / sizeof *LINES; i++) {
        const Command alone = succeeded(command_run(TURBID " %s", LINES[i]));
        ck_assert_str_eq(succeeded(command_run(SRUN_PMIX TURBID " %s", LINES[i])).out, alone.out);
        ck_assert_str_eq(succeeded(command_run(SRUN_PMIX "SLURM_PROCID=1 " TURBID " %s", LINES[i])).out, "");
    }
    assert_stopped(command_run(SRUN_PMIX TURBID " run --wrong"), TURBID_BAD_INPUT, "--wrong");
}
END_TEST

START_TEST(a_run_typed_in_a_slurm_shell_is_alone) {
    folder_write("terminal.py", "import os, pty, sys\n"
                                "sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))\n");
    succeeded(command_run(SRUN "SLURM_PTY_PORT=1 python3 terminal.py sh -c '" RUN "a.yaml; exit $?'"));
    /* The task itself is one of four. */
    ck_assert_int_eq(command_run(SRUN "SLURM_PTY_PORT=1 python3 terminal.py " RUN "a.yaml").status,
                     TURBID_BAD_INPUT);
}
END_TEST

START_TEST(a_start_that_hangs_is_given_up) {
    assert_stopped(command_run("TURBID_START_TIMEOUT=1 " BRISK "1 " RUN "a.yaml : -np 1 sleep 100"),
                   TURBID_FAILED, "MPI did not start in 1 s");
    assert_refused(command_run("TURBID_START_TIMEOUT=soon " HYDRA RUN "a.yaml"), "TURBID_START_TIMEOUT must");
}
END_TEST

static const char *tolerates(const char *options) {
    return succeeded(command_run(MPIRUN "2 %s " TEST_PROGRAM("tolerant"), options)).out;
}

START_TEST(recovery_is_recognised_however_it_is_asked_for) {
    ck_assert_str_eq(tolerates("env TURBID_RECOVERY=1"), "yes\n");
    if (!has_open_mpi_4()) skip_test("the parameter is that of Open MPI 4");
    folder_write("parameters", "orte_enable_recovery = enabled\n");
    ck_assert_str_eq(tolerates("--mca mca_base_param_files parameters"), "yes\n");
    ck_assert_str_eq(tolerates("--mca orte_enable_recovery yes"), "yes\n");
    ck_assert_str_eq(tolerates("--mca orte_enable_recovery no"), "no\n");
}
END_TEST

static Command run_bound(const char *options) {
    return succeeded(
        command_run("unset OMP_NUM_THREADS; " MPIRUN "1 %s " TURBID " run a.yaml --force --json", options));
}

START_TEST(one_rank_uses_the_host_unless_it_was_bound_on_request) {
    const double unbound = json_number(run_bound("--bind-to none").out, "threads");
    const Command bound = run_bound("--bind-to core");
    if (json_number(bound.out, "threads") == unbound) skip_test("this machine has one core");
    ck_assert_ptr_nonnull(strstr(bound.err, "--bind-to none"));
    /* Open MPI 5 does not tell whether its binding was asked for. */
    const Command plain = run_bound("");
    const bool is_told = has_open_mpi_4();
    ck_assert(is_told == (json_number(plain.out, "threads") == unbound));
    ck_assert(is_told == !strstr(plain.err, "--bind-to none"));
}
END_TEST

SUITE(launcher) {
    tcase_add_checked_fixture(tests, write_scenes, NULL);
    tcase_add_test(tests, a_launcher_of_another_mpi_is_refused);
    tcase_add_loop_test(tests, ranks_must_be_given_the_same_run, 0, 3);
    tcase_add_test(tests, a_rank_need_not_see_the_input);
    tcase_add_test(tests, ranks_must_be_the_same_build);
    tcase_add_test(tests, commands_without_ranks_work_once_and_without_mpi);
    tcase_add_test(tests, a_run_typed_in_a_slurm_shell_is_alone);
    tcase_add_test(tests, a_start_that_hangs_is_given_up);
    tcase_add_test(tests, recovery_is_recognised_however_it_is_asked_for);
    tcase_add_test(tests, one_rank_uses_the_host_unless_it_was_bound_on_request);
}
