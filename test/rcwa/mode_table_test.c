/* The table of eigenmodes, with made-up modes. */
#include "rcwa/mode_table.h"
#include "support/suite.h"
#include "support/summary.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

/* In the folder, an entry takes one block. */
enum { SIZE = 3000, BLOCK = 4096, PLENTY = 1 << 20, THREADS = 6 };

static atomic_uint solves, warnings, failures_to_come;
static useconds_t solve_microseconds;

static uint8_t byte_of(uint64_t key, size_t place) { return (uint8_t)(key * 31 + place * 7); }

static bool solve(void *key, void *modes, TurbidError *error) {
    solves++;
    usleep(solve_microseconds);
    if (atomic_exchange(&failures_to_come, 0)) return fail(error, "no convergence");
    for (size_t i = 0; i < SIZE; i++) ((uint8_t *)modes)[i] = byte_of(*(uint64_t *)key, i);
    return true;
}

static void warn(void *count, const char *message) {
    ck_assert_ptr_nonnull(strstr(message, "costs only time"));
    ++*(atomic_uint *)count;
}

typedef enum { FAILED, WRONG, SOLVED, REUSED } Outcome;

static Outcome get(ModeTable *table, uint64_t key) {
    uint8_t modes[SIZE] = {0};
    bool is_reused;
    TurbidError error;
    if (!mode_table_get(table, &(ModeRequest){&key, sizeof key, modes, SIZE, solve, &key}, &is_reused,
                        &error))
        return FAILED;
    for (size_t i = 0; i < SIZE; i++)
        if (modes[i] != byte_of(key, i)) return WRONG;
    return is_reused ? REUSED : SOLVED;
}

static ModeTable *open_table(const char *folder, uint64_t folder_bytes, uint64_t memory_bytes) {
    ModeTable *table =
        mode_table_open((ModeTableOptions){folder, folder_bytes, memory_bytes, .warner = {warn, &warnings}});
    ck_assert_ptr_nonnull(table);
    return table;
}

static Outcome get_in_new_run(uint64_t key, uint64_t blocks) {
    ModeTable *table = open_table(folder_path("a/b"), blocks * BLOCK, 0);
    const Outcome outcome = get(table, key);
    mode_table_close(table);
    return outcome;
}

static int64_t entries(void) {
    return strtol(command_run("ls a/b | grep -c '^turbid-.\\{32\\}[.]modes$'").out, NULL, 10);
}

START_TEST(memory_drops_the_least_recently_used) {
    ck_assert(get(NULL, 1) == SOLVED);
    ModeTable *table = open_table(NULL, 0, SIZE * 7 / 2);
    for (uint64_t key = 1; key <= 3; key++) ck_assert(get(table, key) == SOLVED);
    ck_assert(get(table, 1) == REUSED && get(table, 4) == SOLVED);
    ck_assert(get(table, 1) == REUSED && get(table, 3) == REUSED && get(table, 4) == REUSED);
    ck_assert(get(table, 2) == SOLVED);
    ck_assert_uint_eq(solves, 6);
    mode_table_close(table);
}
END_TEST

static atomic_uint outcomes[REUSED + 1];

static void *get_some(void *table) {
    for (uint64_t key = 0; key < 20; key++) outcomes[get(table, key)]++;
    return NULL;
}

static void get_on_threads(ModeTable *const *tables, size_t table_count) {
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        ck_assert(!pthread_create(&threads[i], NULL, get_some, tables[i % table_count]));
    for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    for (size_t i = 0; i < table_count; i++) mode_table_close(tables[i]);
}

START_TEST(threads_solve_a_key_once_and_outlive_a_failure) {
    solve_microseconds = 2000;
    failures_to_come = 1;
    get_on_threads((ModeTable *[]){open_table(NULL, 0, PLENTY)}, 1);
    ck_assert_uint_eq(solves, 21);
    ck_assert(outcomes[FAILED] == 1 && outcomes[WRONG] == 0 && outcomes[SOLVED] == 20);
}
END_TEST

START_TEST(tables_share_a_folder_that_is_too_small) {
    solve_microseconds = 2000;
    ModeTable *tables[3];
    for (size_t i = 0; i < 3; i++) tables[i] = open_table(folder_path("a/b"), UINT64_C(5) * BLOCK, 0);
    get_on_threads(tables, 3);
    ck_assert_uint_eq(outcomes[SOLVED] + outcomes[REUSED], UINT64_C(20) * THREADS);
    ck_assert_uint_eq(warnings, 0);
    ck_assert(entries() >= 1 && entries() <= 5);
    ck_assert_str_eq(command_run("ls a/b | grep tmp").out, "");
}
END_TEST

START_TEST(a_later_run_reads_from_its_first_request) {
    mode_table_close(open_table(folder_path("a/b"), PLENTY, PLENTY));
    ck_assert(get_in_new_run(1, 0) == SOLVED);
    succeeded(command_run("[ ! -e a ]"));
    ck_assert(get_in_new_run(1, 9) == SOLVED && get_in_new_run(2, 9) == SOLVED);
    ck_assert(get_in_new_run(1, 9) == REUSED && get_in_new_run(2, 9) == REUSED);
    ck_assert(solves == 3 && warnings == 0);
}
END_TEST

#define OVERWRITE(place) "printf xyz | dd of=$entry bs=1 conv=notrunc seek=" #place

static const char *const DAMAGES[] = {
    ": >$entry",   "truncate -s 20 $entry", "truncate -s -1 $entry", "echo >>$entry",
    OVERWRITE(0),  OVERWRITE(17),           OVERWRITE(25),           OVERWRITE(33),
    OVERWRITE(41), OVERWRITE(2000),         "cp other $entry",
};

START_TEST(a_damaged_entry_is_solved_and_replaced) {
    ck_assert(get_in_new_run(2, 9) == SOLVED);
    succeeded(command_run("mv a/b/*.modes other"));
    ck_assert(get_in_new_run(1, 9) == SOLVED);
    succeeded(command_run("entry=$(ls a/b/*.modes) && %s", DAMAGES[_i]));
    ck_assert(get_in_new_run(1, 9) == SOLVED);
    ck_assert(get_in_new_run(1, 9) == REUSED);
    ck_assert_uint_eq(warnings, 0);
}
END_TEST

#define HASH "turbid-0123456789abcdef0123456789abcdef"
#define FOREIGN "notes.txt turbid-1.modes " HASH ".modes.bak " HASH ".modes.my.tmp"

START_TEST(the_folder_drops_its_own_oldest_files) {
    succeeded(command_run("mkdir -p a/b && cd a/b && touch " FOREIGN " " HASH ".modes.1.tmp"));
    for (uint64_t key = 1; key <= 8; key++) {
        ck_assert(get_in_new_run(key, 8) == SOLVED);
        succeeded(command_run("for file in a/b/*; do touch -r $file -d '-2 hours' $file; done"));
    }
    succeeded(command_run("touch a/b/" HASH ".modes.2.tmp"));
    ck_assert(get_in_new_run(1, 8) == REUSED && get_in_new_run(9, 8) == SOLVED);
    ck_assert_int_eq(entries(), 7);
    for (uint64_t key = 1; key <= 9; key++)
        ck_assert(get_in_new_run(key, 0) == (key == 2 || key == 3 ? SOLVED : REUSED));
    succeeded(command_run("cd a/b && ls " FOREIGN " " HASH ".modes.2.tmp && [ ! -e " HASH ".modes.1.tmp ]"));
}
END_TEST

START_TEST(a_folder_with_room_is_not_listed) {
    ck_assert(get_in_new_run(1, 99) == SOLVED);
    succeeded(command_run("touch -d '-2 hours' a/b/" HASH ".modes.1.tmp"));
    ck_assert(get_in_new_run(2, 99) == SOLVED);
    succeeded(command_run("ls a/b/*.tmp && echo spoilt ledger >a/b/turbid-modes.size"));
    ck_assert(get_in_new_run(3, 99) == SOLVED);
    succeeded(command_run("! ls a/b/*.tmp"));
    ck_assert_int_eq(entries(), 3);
}
END_TEST

START_TEST(a_useless_folder_gives_one_warning) {
    folder_write("a", "a file");
    ModeTable *table = open_table(folder_path("a/b"), PLENTY, PLENTY);
    for (uint64_t i = 0; i < 10; i++) ck_assert(get(table, i % 5) == (i < 5 ? SOLVED : REUSED));
    mode_table_close(table);
    ck_assert_uint_eq(warnings, 1);
    ck_assert_str_eq(folder_read("a"), "a file");
}
END_TEST

START_TEST(a_named_folder_keeps_every_entry_however_cheap) {
    for (Outcome expected = SOLVED; expected <= REUSED; expected++) {
        ModeTable *table = open_table(folder_path("a/b"), PLENTY, PLENTY);
        for (uint64_t key = 0; key < 100; key++) ck_assert(get(table, key) == expected);
        mode_table_close(table);
    }
    ck_assert_int_eq(entries(), 100);
}
END_TEST

SUITE(mode_table) {
    tcase_add_test(tests, memory_drops_the_least_recently_used);
    tcase_add_test(tests, threads_solve_a_key_once_and_outlive_a_failure);
    tcase_add_test(tests, tables_share_a_folder_that_is_too_small);
    tcase_add_test(tests, a_later_run_reads_from_its_first_request);
    tcase_add_loop_test(tests, a_damaged_entry_is_solved_and_replaced, 0, sizeof DAMAGES / sizeof *DAMAGES);
    tcase_add_test(tests, the_folder_drops_its_own_oldest_files);
    tcase_add_test(tests, a_folder_with_room_is_not_listed);
    tcase_add_test(tests, a_useless_folder_gives_one_warning);
    tcase_add_test(tests, a_named_folder_keeps_every_entry_however_cheap);
}
