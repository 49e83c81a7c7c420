/* The digests of the examples. A change to one of them must raise PHYSICS_VERSION, and the number below. */
#include "backend/backend.h"
#include "support/suite.h"
#include "support/summary.h"

enum { PINNED_PHYSICS_VERSION = 2 };

static const struct {
    const char *example;
    uint32_t photons;
    const char *digest;
} PINS[] = {
    {"banana", 2000, "368ae368df47ff1dfd27109dcbd33ec7"},
    {"milk", 2000, "837e53fb12b245879b7d404419bfca20"},
    {"regions", 2000, "d55bc075e2bc33c096074dbef561d4d4"},
    {"shells", 2000, "67069d9179c658d2ce7b20f1efcc1cbe"},
    {"skin", 2000, "35e8333c128f51c7d1a0ee34b15ef47e"},
    {"spectrum", 200, "597c7d102cc9d33e0dc22ed5526b57ce"},
    {"table", 20, "3ac43a3faa7bb6fb3f7211c54862bcdd"},
    {"tumour", 2000, "551b79ed3d5493779b370b0d5e81ed55"},
    {"vessel", 2000, "9fd5f6a82bb3fceccabd202c6fa37339"},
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
