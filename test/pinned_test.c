/* The digests of the examples. A change to one of them must raise PHYSICS_VERSION, and the number below. */
#include "backend/backend.h"
#include "support/suite.h"
#include "support/summary.h"

enum { PINNED_PHYSICS_VERSION = 1 };

static const struct {
    const char *example;
    uint32_t photons;
    const char *digest;
} PINS[] = {
    {"banana", 2000, "a448b31f038b240d4173440843d6fe18"},
    {"milk", 2000, "4ed4af39c5e78d53fe502725cac44a28"},
    {"regions", 2000, "643284667dc6eed3c9554f7c78762427"},
    {"shells", 2000, "744e45b636229ab5960e8bb59b1276d3"},
    {"skin", 2000, "dd1abcd40aba3f438398e2b0db961c4e"},
    {"spectrum", 200, "5a2c612358ccc334a2473acbf3fd8ddf"},
    {"table", 20, "db6eb0891a11eac6f90a1a6a487bb1a1"},
    {"tumour", 2000, "f5455d6ecc215372833b6e7938159e88"},
    {"vessel", 2000, "c58222d6991c00849774d0e9100e7b51"},
};

enum { PIN_COUNT = sizeof PINS / sizeof *PINS };

START_TEST(an_example_keeps_its_digest) {
    const Command run = succeeded(command_run(TURBID " run " SOURCE_FILE("examples/%s.yaml") " -n %u",
                                              PINS[_i].example, PINS[_i].photons));
    ck_assert_msg(strstr(run.out, PINS[_i].digest), "%s has another digest:\n%.300s", PINS[_i].example,
                  run.out);
}
END_TEST

/* Gratings have no pin, since their last bits are those of the installed LAPACK. */
START_TEST(every_example_is_pinned_under_this_physics_version) {
    const Command count = succeeded(command_run("ls " SOURCE_FILE("examples") "/*.yaml | wc -l"));
    ck_assert_int_eq(strtol(count.out, NULL, 10), PIN_COUNT);
    ck_assert_int_eq(PHYSICS_VERSION, PINNED_PHYSICS_VERSION);
}
END_TEST

SUITE(pinned) {
    tcase_add_loop_test(tests, an_example_keeps_its_digest, 0, PIN_COUNT);
    tcase_add_test(tests, every_example_is_pinned_under_this_physics_version);
}
