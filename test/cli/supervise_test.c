/* turbid supervise, mostly with scripts for launchers. Each gets the run's line, and its attempt's number as
 * $n. */
#include "support/suite.h"
#include "support/summary.h"

#define SUPERVISE TURBID " supervise "
#define RUN TURBID " run scene.yaml --threads 1 --json --quiet"
#define LONG_RUN RUN " -n 1e12 --checkpoint saved --checkpoint-every 0.05"
#define SAY "echo @turbid-supervise@"

static void write_scene(void) { folder_write("scene.yaml", QUICK_SCENE); }

static void write_launcher(const char *script) {
    char text[1024];
    snprintf(text, sizeof text, "echo \"$*\" >>lines; n=$(wc -l <lines)\n%s\n", script);
    folder_write("launch", text);
}

static size_t count_lines(const char *text) {
    size_t count = 0;
    for (; *text; text++) count += *text == '\n';
    return count;
}

static size_t attempts(void) { return count_lines(folder_read("lines")); }

static void assert_status(Command command, int32_t status, const char *words) {
    ck_assert_msg(command.status == status && strstr(command.err, words), "status %d: %s", command.status,
                  command.err);
}

START_TEST(a_launcher_that_hangs_is_ended_with_all_that_it_started) {
    write_launcher("trap '' TERM; setsid sleep 100 & echo $! >pids; echo $$ >>pids; echo banner\n"
                   "\"$@\" | sed 's/^/0: /'; exec sleep 100");
    const Command run = succeeded(command_run(SUPERVISE "--stall-timeout 1 sh launch " RUN));
    ck_assert_str_eq(run.out, command_run(TURBID " info --json scene.h5").out);
    ck_assert_str_eq(run.err, "banner\n");
    ck_assert_str_eq(command_run("for p in $(cat pids); do ls -d /proc/$p; done").out, "");
}
END_TEST

START_TEST(the_status_is_that_of_the_run) {
    write_launcher("\"$@\"; exit 0");
    assert_stopped(command_run(SUPERVISE "sh launch " RUN " --set media.gel.g=2"), 2, "media.gel.g");
    const Command stopped = command_run(SUPERVISE "sh launch " LONG_RUN " --max-time 0.2");
    assert_status(stopped, 75, "");
    ck_assert_ptr_nonnull(strstr(stopped.out, "\"status\": \"unfinished\""));
    write_launcher("\"$@\"; exit 9");
    succeeded(command_run(SUPERVISE "sh launch " RUN));
    ck_assert_uint_eq(attempts(), 3);
}
END_TEST

START_TEST(a_real_launcher_serves) {
    const Command run = command_run("OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 " SUPERVISE
                                    "mpirun --oversubscribe --enable-recovery -np 2 " RUN);
    ck_assert(same_digest(run, command_run(RUN " -o alone.h5")));
    ck_assert_double_eq(json_number(run.out, "ranks"), 2);
}
END_TEST

START_TEST(a_killed_run_resumes_until_a_signal_stops_it) {
    write_launcher(
        "\"$@\" & trap 'kill -USR1 $!' USR1\n"
        "until \"$1\" info --json saved 2>/dev/null | grep -q '\"photons\": [1-9]'; do sleep 0.05; done\n"
        "if [ $n = 1 ]; then kill -KILL $!; else sleep 0.3; kill -TERM $PPID; wait; fi; wait");
    const Command run = command_run(SUPERVISE "sh launch " LONG_RUN " --force --max-time 100");
    assert_status(run, 75, "starting the run again");
    ck_assert_uint_eq(count_lines(run.out), 1);
    ck_assert_double_gt(json_number(run.out, "photons_resumed"), 0);
    ck_assert_uint_eq(attempts(), 2);
    const double left = strtod(strstr(folder_read("lines"), "--max-time=100 --max-time=") + 26, NULL);
    ck_assert(left > 0 && left < 100);
}
END_TEST

START_TEST(a_forced_result_is_neither_made_nor_printed_twice) {
    folder_write("scene.h5", "in the way");
    write_launcher("if [ $n = 1 ]; then \"$@\" | grep -v @x; else \"$@\"; fi");
    const Command run = command_run(SUPERVISE "sh launch " RUN " --force");
    assert_status(run, 0, "already holds this run");
    ck_assert_uint_eq(count_lines(run.out), 1);
}
END_TEST

START_TEST(force_returns_if_it_is_still_needed) {
    folder_write("scene.h5", "in the way");
    write_launcher("if [ $n = 1 ]; then " SAY "r0; else \"$@\"; fi");
    succeeded(command_run(SUPERVISE "sh launch " RUN " --force"));
    ck_assert_uint_eq(attempts(), 3);
}
END_TEST

START_TEST(only_progress_earns_more_attempts) {
    write_launcher(SAY "r$((n < 5 ? n : 5))");
    assert_status(command_run(SUPERVISE "sh launch " RUN), 1, "giving up");
    ck_assert_uint_eq(attempts(), 8); /* the last shows that the three before it saved nothing */
    assert_status(command_run("rm lines; echo 'echo >>lines' >launch; " SUPERVISE "sh launch " RUN), 1,
                  "giving up");
    ck_assert_uint_eq(attempts(), 3);
}
END_TEST

START_TEST(a_stop_by_a_failing_launcher_is_no_end) {
    write_launcher("[ $n = 1 ] || exec \"$@\"; " SAY "lunfinished; " SAY "s0; " SAY "c75; exit 137");
    const Command run = succeeded(command_run(SUPERVISE "sh launch " RUN));
    ck_assert_str_eq(run.out, command_run(TURBID " info --json scene.h5").out);
}
END_TEST

START_TEST(silence_is_a_stall_but_a_slow_input_is_not) {
    write_launcher(
        "[ $n = 2 ] || { " SAY "a0; exec sleep 100; }\n"
        "mv scene.yaml text; mkfifo scene.yaml; { sleep 1.3; cat text >scene.yaml; } & exec \"$@\"");
    assert_status(command_run(SUPERVISE "--stall-timeout 1 sh launch " RUN), 0, "rank 0 was silent for 1 s");
    ck_assert_uint_eq(attempts(), 2);
}
END_TEST

START_TEST(only_a_restart_waits_for_the_lock) {
    const char *line = "mkdir -p saved; " SUPERVISE "sh launch " RUN " --checkpoint saved";
    write_launcher("flock saved/turbid.lock \"$@\"");
    assert_stopped(command_run("%s", line), 2, "in use by another run");
    write_launcher("case $n in 2) ;; 3) flock saved/turbid.lock \"$@\" ;; *) \"$@\" ;; esac");
    assert_status(command_run("%s", line), 0, "waiting for the earlier attempt");
}
END_TEST

START_TEST(a_dead_host_is_left_out_with_its_ranks) {
    write_launcher("case $2 in *b*) exit 1 ;; esac; shift 4; exec \"$@\"");
    assert_status(command_run(SUPERVISE "sh launch --host a:2,b:2,c -np 5 " RUN), 0, "answer are a:2,c\n");
    ck_assert_ptr_nonnull(strstr(folder_read("lines"), "--host a:2,c -np 3 "));
}
END_TEST

START_TEST(a_grating_is_supervised_too) {
    const Command run = succeeded(command_run(
        SUPERVISE "env " TURBID " grating --json -o g.h5 " SOURCE_FILE("examples/gratings/lines.yaml")));
    ck_assert_str_eq(run.out, command_run(TURBID " info --json g.h5").out);
}
END_TEST

static const struct {
    const char *line, *words;
} MISUSES[] = {
    {"", "missing operand"},
    {"mpirun turbid info scene.h5", "must start 'turbid run'"},
    {"mpirun turbid run scene.yaml -x", "unknown option -x"},
    {"--stall-timeout soon mpirun turbid run scene.yaml", "not 'soon'"},
    {"./absent turbid run scene.yaml", "cannot run ./absent"},
};

START_TEST(misuse_is_explained) {
    assert_stopped(command_run(SUPERVISE "%s", MISUSES[_i].line), 2, MISUSES[_i].words);
}
END_TEST

LONG_SUITE(supervise) {
    tcase_add_checked_fixture(tests, write_scene, NULL);
    tcase_add_test(tests, a_launcher_that_hangs_is_ended_with_all_that_it_started);
    tcase_add_test(tests, the_status_is_that_of_the_run);
    tcase_add_test(tests, a_real_launcher_serves);
    tcase_add_test(tests, a_killed_run_resumes_until_a_signal_stops_it);
    tcase_add_test(tests, a_forced_result_is_neither_made_nor_printed_twice);
    tcase_add_test(tests, force_returns_if_it_is_still_needed);
    tcase_add_test(tests, only_progress_earns_more_attempts);
    tcase_add_test(tests, a_stop_by_a_failing_launcher_is_no_end);
    tcase_add_test(tests, silence_is_a_stall_but_a_slow_input_is_not);
    tcase_add_test(tests, only_a_restart_waits_for_the_lock);
    tcase_add_test(tests, a_dead_host_is_left_out_with_its_ranks);
    tcase_add_test(tests, a_grating_is_supervised_too);
    tcase_add_loop_test(tests, misuse_is_explained, 0, sizeof MISUSES / sizeof *MISUSES);
}
