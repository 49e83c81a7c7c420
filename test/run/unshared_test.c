/* Checkpoints whose folder each host has for itself. */
#include "support/shards.h"

#include <stdio.h>

/* Each working folder stands for a host with a disk of its own. The arguments give the command for each rank.
 */
static Command run_on_hosts(const char *hosts, const char *arguments) {
    return command_run(
        "mkdir -p a b c && set -- && for host in %s; do set -- \"$@\" : -np 1 -wdir \"$PWD/$host\" " TURBID
        " run --json --threads 1 %s; done && shift 2 && " MPIRUN "\"$@\"",
        hosts, arguments);
}

static void move_shards(const char *folder) {
    succeeded(command_run("mkdir -p %s && mv ck/* %s", folder, folder));
}

static void assert_other_hosts_are_clean(void) {
    ck_assert_str_eq(command_run("find b c -mindepth 1").out, "");
}

static const struct {
    const char *arguments, *on_b, *on_c, *left_on_a;
} HOSTS[] = {{"../scene.yaml", "b/scene.h5.checkpoint", "c/scene.h5.checkpoint", "1\n"},
             {"../scene.yaml --checkpoint ck --scoring events", "b/ck", "c/ck", "3\n"}};

/* Rank 0 sees none of them. Shard 2 overlaps with shard 0, and shard 4 is of use only as shard 3 is damaged.
 */
START_TEST(a_run_resumes_from_the_folders_of_other_hosts_and_removes_them) {
    save_shard((Range){0, 301}, 0, 5, 0);
    save_shard((Range){500, 700}, 1, 5, 0);
    save_shard((Range){750, 800}, 4, 5, 0);
    move_shards(HOSTS[_i].on_b);
    save_shard((Range){300, 450}, 2, 5, 0);
    save_shard((Range){700, 900}, 3, 5, 0);
    succeeded(command_run("printf rubbish! | dd bs=1 seek=40000 conv=notrunc status=none of=" SHARD(
        3) " && touch ck/turbid.lock " SHARD(9) ".tmp"));
    move_shards(HOSTS[_i].on_c);
    const Command resumed = run_on_hosts("a b c b", HOSTS[_i].arguments);
    assert_is_clean_run(resumed);
    ck_assert_double_eq(json_number(resumed.out, "photons_resumed"), 551);
    ck_assert(strstr(resumed.err, "-0-3.h5") || strstr(resumed.err, "(rank 2)"));
    ck_assert_ptr_null(strstr(resumed.err, "is missing"));
    assert_other_hosts_are_clean();
    ck_assert_str_eq(command_run("find a -type f | wc -l").out, HOSTS[_i].left_on_a);
}
END_TEST

START_TEST(the_shards_of_another_run_on_another_host_go_only_by_force) {
    save_two_shards();
    move_shards("b/scene.h5.checkpoint");
    const char *before = command_run("cksum b/*/*").out;
    assert_stopped(run_on_hosts("a b", "../scene.yaml --seed 2"), 2, "(rank 1), scene.h5.checkpoint/");
    ck_assert_str_eq(command_run("ls -A a; cksum b/*/*").out, before);
    const Command forced = succeeded(run_on_hosts("a b", "../scene.yaml --seed 2 --force"));
    ck_assert_double_eq(json_number(forced.out, "photons_resumed"), 0);
    assert_other_hosts_are_clean();
}
END_TEST

START_TEST(a_kept_result_clears_its_own_shards_from_other_hosts) {
    save_two_shards();
    move_shards("b/scene.h5.checkpoint");
    save_shard((Range){900, 1100}, 0, 1, 0);
    move_shards("c/scene.h5.checkpoint");
    succeeded(command_run("mkdir a && " RUN "-o a/scene.h5"));
    ck_assert_ptr_nonnull(strstr(succeeded(run_on_hosts("a b c", "../scene.yaml")).err, "is kept"));
    ck_assert_str_eq(command_run("find a b c -mindepth 1").out,
                     "a/scene.h5\nc/scene.h5.checkpoint\nc/scene.h5.checkpoint/0000000000000007-0-0.h5\n");
}
END_TEST

START_TEST(the_drawn_seed_and_the_goals_outlast_the_host_of_rank_0) {
    folder_write(
        "mcx.json",
        "{\"Session\": {\"RNGSeed\": -1, \"Photons\": 1e13},\n"
        "\"Forward\": {\"T0\": 0, \"T1\": 1e-10, \"Dt\": 1e-10},\n"
        "\"Optode\": {\"Source\": {\"Pos\": [2, 2, 0], \"Dir\": [0, 0, 1]},\n"
        "  \"Detector\": [{\"Pos\": [4, 2, 0], \"R\": 1}]},\n"
        "\"Domain\": {\"Dim\": [6, 4, 4], \"OriginType\": 1, \"Media\": [\n"
        "  {\"mua\": 0, \"mus\": 0, \"g\": 1, \"n\": 1}, {\"mua\": 1, \"mus\": 2, \"g\": 0, \"n\": 1}]},\n"
        "\"Shapes\": [{\"Grid\": {\"Tag\": 1, \"Size\": [6, 4, 4]}}]}\n");
#define MCX "../mcx.json --checkpoint deep/er/ck --max-time %g %s"
    /* On a slow machine the time can pass before the first photon. */
    Command saved;
    char options[128];
    double seconds = 0.1;
    do {
        seconds *= 2;
        snprintf(options, sizeof options, MCX, seconds, "--precision 1e-6");
        succeeded(command_run("rm -rf a b"));
        run_on_hosts("a b", options);
        saved = command_run(INFO "b/deep/er/ck");
    } while (saved.status != 75 || json_number(saved.out, "photons") == 0);
    snprintf(options, sizeof options, MCX, seconds, "");
    const Command resumed = run_on_hosts("c b", options);
    assert_unfinished(resumed);
    ck_assert_double_eq(json_number(resumed.out, "photons_resumed"), json_number(saved.out, "photons"));
    ck_assert_double_eq(json_number(resumed.out, "seed"), json_number(saved.out, "seed"));
    ck_assert(!strncmp(json_after(resumed.out, "map"), json_after(saved.out, "map"), DIGEST_SIZE));
    succeeded(run_on_hosts("a b c", "../scene.yaml --checkpoint deep/er/ck --force"));
    assert_other_hosts_are_clean();
}
END_TEST

LONG_SUITE(unshared) {
    tcase_add_checked_fixture(tests, write_scene, NULL);
    tcase_add_loop_test(tests, a_run_resumes_from_the_folders_of_other_hosts_and_removes_them, 0, 2);
    tcase_add_test(tests, the_shards_of_another_run_on_another_host_go_only_by_force);
    tcase_add_test(tests, a_kept_result_clears_its_own_shards_from_other_hosts);
    tcase_add_test(tests, the_drawn_seed_and_the_goals_outlast_the_host_of_rank_0);
}
