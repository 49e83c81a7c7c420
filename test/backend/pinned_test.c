/* The digests of the examples. A change to one of them must raise PHYSICS_VERSION, and the number below. */
#include "backend/backend.h"
#include "support/suite.h"
#include "support/summary.h"

enum { PINNED_PHYSICS_VERSION = 3 };

static const struct {
    const char *example;
    uint32_t photons;
    const char *digest;
} PINS[] = {
    {"banana", 2000, "08a3d090ad106110962ea6da5a0a5fc1"},
    {"finger", 2000, "21ea9b7a0f5f80ffbeccbfc672cd6b5b"},
    {"head", 2000, "7d221e7fb538f9f48606acdc8bd0528c"},
    {"lens", 2000, "7b3b54f5252e8f18a2e5f84be3d4736c"},
    {"milk", 2000, "209a1f697aeae99dcb736266bb0a639a"},
    {"regions", 2000, "1d34d7db1880387e9be9bf14f90a1cc3"},
    {"shells", 2000, "74a99cb689e0711dd19d891778ee45d6"},
    {"skin", 2000, "870958eb6aabc5f1ed7fee25bfbe0bd1"},
    {"spectrum", 200, "e47f4a8a7b80d60552614b20029aa6e9"},
    {"table", 20, "7f835eb37f462389979242c9c3a779dd"},
    {"tumour", 2000, "d7b57d5bdca7ac32e477332a0213edc1"},
    {"vessel", 2000, "a3d9126f4af675a4a19a409f94c134d8"},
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
