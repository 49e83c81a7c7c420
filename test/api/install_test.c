/* make install and make uninstall, and what they leave for users. */
#include "support/suite.h"
#include "support/summary.h"

/* The job server of the make that runs the tests is closed to this one. */
#define MAKE "MAKEFLAGS= make -s -C \"$TURBID_SOURCE\" BUILD=\"$TURBID_BUILD\" "

static void install(void) { succeeded(command_run(MAKE "install DESTDIR= PREFIX=\"$PWD/usr\"")); }

START_TEST(the_example_links_through_pkg_config_and_agrees_with_the_command) {
    install();
    succeeded(command_run("export PKG_CONFIG_PATH=\"$PWD/usr/lib/pkgconfig\" && "
                          "pkg-config --exact-version=" TURBID_VERSION " turbid && "
                          "${CC:-cc} -std=c99 -pedantic-errors $CFLAGS $LDFLAGS -o absorbed "
                          "usr/share/turbid/examples/absorbed.c $(pkg-config --cflags --libs turbid)"));
    const Command linked =
        succeeded(command_run("LD_LIBRARY_PATH=\"$PWD/usr/lib:$LD_LIBRARY_PATH\" ./absorbed "
                              "usr/share/turbid/examples/milk.yaml photons=2000"));
    const Command run =
        succeeded(command_run("usr/bin/turbid run usr/share/turbid/examples/milk.yaml -n 2000 --json"));
    ck_assert_double_gt(json_balance(run.out, "absorbed"), 0);
    ck_assert_double_eq(strtod(linked.out, NULL), json_balance(run.out, "absorbed"));
}
END_TEST

/* CFLAGS and LDFLAGS carry the sanitizers that the library was built with. */
#define BUILD_EXAMPLE(compiler, name)                                                                        \
    compiler " -std=c99 -pedantic-errors $CFLAGS $LDFLAGS -I\"$TURBID_SOURCE/include\" -o " name             \
             " " SOURCE_FILE("examples/" name                                                                \
                             ".c") " \"$TURBID_BUILD/libturbid.so.0\" -Wl,-rpath,\"$TURBID_BUILD\""

START_TEST(the_example_of_voxels_prints_its_profile) {
    const Command profile = succeeded(command_run(BUILD_EXAMPLE("${CC:-cc}", "voxels") " && ./voxels"));
    ck_assert_ptr_nonnull(strstr(profile.out, "# z [mm], absorption [1/mm]"));
    ck_assert_double_gt(strtod(strstr(profile.out, "\n0.5 ") + strlen("\n0.5 "), NULL),
                        strtod(strstr(profile.out, "\n9.5 ") + strlen("\n9.5 "), NULL));
}
END_TEST

START_TEST(two_communicators_run_two_scenes) {
    if (command_run("ldd \"$TURBID_BUILD/libturbid.so.0\" | grep libmpi").status)
        skip_test("built without MPI");
    folder_write("scene.yaml", QUICK_SCENE);
    succeeded(command_run(BUILD_EXAMPLE("mpicc", "teams")));
    const char *lines =
        succeeded(command_run(MPIRUN "4 ./teams input=scene.yaml threads=1 scoring=events")).out;
    ck_assert_double_eq(json_number(lines, "ranks"), 2);
    ck_assert(same_digest((Command){.out = strstr(lines, "seed=1 ")},
                          command_run(TURBID " run scene.yaml --json --seed 1 -o a.h5")));
    ck_assert(same_digest((Command){.out = strstr(lines, "seed=2 ")},
                          command_run(TURBID " run scene.yaml --json --seed 2 -o b.h5")));
}
END_TEST

START_TEST(the_library_exports_what_the_header_declares_and_nothing_else) {
    install();
    const Command exported = command_run(
        "nm -D --defined-only usr/lib/libturbid.so | grep -v ' A ' | cut -d' ' -f3 | cut -d@ -f1 | sort");
    const Command declared =
        command_run("grep -o 'turbid_[a-z_]*(' usr/include/turbid/turbid.h | tr -d '(' | sort");
    ck_assert_ptr_nonnull(strstr(declared.out, "turbid_run\n"));
    ck_assert_str_eq(exported.out, declared.out);
}
END_TEST

START_TEST(the_manual_page_has_every_command_and_option) {
    install();
    const Command missing = succeeded(
        command_run("commands=$(usr/bin/turbid --help | sed -n '/^Commands:/,$s/^  \\([a-z][a-z]*\\) "
                    ".*/\\1/p'); [ -n \"$commands\" ] && "
                    "tr -d '\\\\' <usr/share/man/man1/turbid.1 >page && for command in $commands; do "
                    "grep -qx \".SS $command\" page || echo $command; "
                    "for option in $(usr/bin/turbid $command --help | grep -o -e '--[a-z-]*'); do "
                    "grep -q -e $option page || echo $option; done; done"));
    ck_assert_str_eq(missing.out, "");
}
END_TEST

START_TEST(a_staged_install_names_its_prefix_and_uninstalls_to_the_last_file) {
    static const char PLACE[] = "DESTDIR=\"$PWD/a stage\" PREFIX=\"$PWD/final\"";
    succeeded(command_run(MAKE "install %s", PLACE));
    succeeded(
        command_run("[ ! -e final ] && "
                    "grep -Fx \"libdir=$PWD/final/lib\" \"a stage$PWD/final/lib/pkgconfig/turbid.pc\" && "
                    "touch \"a stage$PWD/final/share/turbid/examples/mine.yaml\""));
    succeeded(command_run(MAKE "uninstall %s", PLACE));
    ck_assert_str_eq(command_run("find 'a stage' ! -type d -printf '%%f\\n'").out, "mine.yaml\n");
}
END_TEST

SUITE(install) {
    tcase_add_test(tests, the_example_links_through_pkg_config_and_agrees_with_the_command);
    tcase_add_test(tests, the_example_of_voxels_prints_its_profile);
    tcase_add_test(tests, two_communicators_run_two_scenes);
    tcase_add_test(tests, the_library_exports_what_the_header_declares_and_nothing_else);
    tcase_add_test(tests, the_manual_page_has_every_command_and_option);
    tcase_add_test(tests, a_staged_install_names_its_prefix_and_uninstalls_to_the_last_file);
}
