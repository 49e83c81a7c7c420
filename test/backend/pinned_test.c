/* The digests of the examples. A change to one of them must raise PHYSICS_VERSION, and the number below. */
#include "backend/backend.h"
#include "support/suite.h"
#include "support/summary.h"

enum { PINNED_PHYSICS_VERSION = 5 };

static const struct {
    const char *example;
    uint32_t photons;
    const char *digest;
} PINS[] = {
    {"banana", 2000, "31b1cddd4c3d33a1af16223645e48bb6"},
    {"diffuser", 2000, "6b50856f3230f53c457b2f2646d4f36f"},
    {"finger", 2000, "21ea9b7a0f5f80ffbeccbfc672cd6b5b"},
    {"head", 2000, "7d221e7fb538f9f48606acdc8bd0528c"},
    {"isodose", 2000, "5815bb476fa8023d09d976887d4dd631"},
    {"lens", 2000, "ae2c1f71f03720c134ab792d57599f1f"},
    {"milk", 2000, "2a17073282e332ea2f016b4b91589ab8"},
    {"montage", 2000, "6e7ecfe7683b04b8f93163276c846cd2"},
    {"mueller", 2000, "04ee7208721da3ef45b42593e590df94"},
    {"optogenetics", 2000, "f5b4e9c915fcb4121962234d4a1c2bf4"},
    {"photoacoustics", 2000, "157490c224b6c7a608272ec1f7f85f31"},
    {"regions", 2000, "722b12c3d07d5eaf6fac6a7708559abd"},
    {"sfdi", 2000, "dbe17c9e714804fa6f6d99ff4ef395b5"},
    {"shells", 2000, "74a99cb689e0711dd19d891778ee45d6"},
    {"skin", 2000, "8ca6b9872e0aa911d193c7840728497b"},
    {"skin_spectrum", 20, "44223b179a232158229bcea1d84eedd6"},
    {"spectrum", 200, "e47f4a8a7b80d60552614b20029aa6e9"},
    {"stained_tumour", 2000, "59bdd7ed91639477c3d6cfcfa65210ab"},
    {"table", 20, "7f835eb37f462389979242c9c3a779dd"},
    {"tumour", 2000, "6f039cbfde39bf3cdd3683fcd0db1ac8"},
    {"vein", 2000, "ce62c6af4f4889fdd7d05a62642c0cfe"},
    {"vessel", 2000, "28f02cfefee5a67925eeb327cef126a0"},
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
