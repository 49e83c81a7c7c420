/* MCX's command line: its flags, its .inp input, and what a run leaves behind. */
#include "api/client.h"

/* A clear slab of 4 x 3 x 2 voxels, whose absorption is exact: 1 - exp(-0.5 * 2) = 63.21206%. */
#define OPTODE "\"Optode\": {\"Source\": {\"Pos\": [1.5, 1.5, 1], \"Dir\": [0, 0, 1]}}"
#define SLAB_WITH(volume)                                                                                    \
    "{\"Session\": {\"ID\": \"slab\", \"Photons\": 50, \"RNGSeed\": 3, \"OutputFormat\": \"mc2\"},\n"        \
    "\"Forward\": {\"T0\": 0, \"T1\": 1e-9, \"Dt\": 1e-9}, " OPTODE ",\n"                                    \
    "\"Domain\": {\"Dim\": [4, 3, 2], \"Media\": [[0, 0, 1, 1], [0.5, 0, 0, 1], [1, 0, 0, 1]]" volume "}"
#define SLAB SLAB_WITH("}, \"Shapes\": [{\"Grid\": {\"Tag\": 1, \"Size\": [4, 3, 2]}}]")
#define LOWER_LAYER "{\"Shapes\": [{\"ZLayers\": [[2, 2, 2]]}]}"

/* The JSON says the same. mus, g and mua differ, so that a wrong order shows. */
static const char INP[] = "300 # photons\n7\n1 1.5 0 1\n0 0 1\n0 1e-9 5e-10\nlabels.bin\n"
                          "0.5 4 1 4\n0.5 3 1 3\n0.5 2 1 2\n2\n3 0.8 0.1 1.4\n2 0.5 0.3 1.3\n"
                          "2 1.5\n1 1 0\n3 2 2 1\ndisk\n0.5 0 0 0\n0 0 0 0\n";
static const char INP_AS_JSON[] =
    "{Session: {Photons: 300, RNGSeed: 7}, Forward: {T1: 1e-9, Dt: 5e-10},"
    " Optode: {Source: {Type: disk, Pos: [1, 1.5, 0], Dir: [0, 0, 1], Param1: [0.5, 0, 0, 0]},"
    "  Detector: [{Pos: [1, 1, 0], R: 1.5}, {Pos: [3, 2, 2], R: 1}]},"
    " Domain: {VolumeFile: labels.bin, Dim: [4, 3, 2], OriginType: 1, LengthUnit: 0.5,"
    "  Media: [[0, 0, 1, 1], [0.1, 3, 0.8, 1.4], [0.3, 2, 0.5, 1.3]]}}";

static Log heard;

static void write_inputs(void) {
    folder_write("slab.json", SLAB);
    folder_write("file.json", SLAB_WITH(", \"VolumeFile\": \"labels.bin\"}"));
    /* The pencil meets labels 1 and 1 with x fastest, and 1 and 2 with z fastest. */
    folder_write("labels.bin", "\1\2\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1");
    folder_write("old.inp", INP);
    ck_assert_int_eq(chdir(folder_path(".")), 0);
}

static bool mcx(const char *const *words) {
    TurbidScene *scene = scene_with(LIST("threads=1"));
    heard = (Log){0};
    turbid_scene_listen(scene, LOGGER(&heard));
    const bool ok = turbid_mcx(scene, words, &error);
    turbid_scene_free(scene);
    return ok;
}

static double printed(const char *text, const char *label) {
    const char *found = strstr(text, label);
    ck_assert_msg(found, "no '%s' in '%s'", label, text);
    return strtod(found + strlen(label), NULL);
}

static const struct {
    const char *words[9];
    double depth, photons; /* optical, along the pencil */
} CHANGES[] = {
    {{"-f", "slab.json", "-A", "-G", "1", "--thread", "64", ""}, 1, 50},
    {{"--input", SLAB, "--photon", "2e1"}, 1, 20},
    {{"-f", "slab.json", "-n", "20", "-r", "3"}, 1, 60},
    {{"-f", "slab.json", "-r", "-5", "-u", "2"}, 2, 50},
    {{"-z", "-f", "slab.json"}, 0.5, 50},
    {{"-f", "slab.json", "-z", "0", "-j", "{\"Domain\": {\"OriginType\": 1}}"}, 0.5, 50},
    {{"-f", "slab.json", "-u", "3", "-j", "{\"Domain\": {\"LengthUnit\": 2}, \"Session\": {\"Photons\": 9}}"},
     3,
     9},
    {{"-f", "slab.json", "-j", "{\"Optode\": {\"Source\": {\"Dir\": [1, 0, 0]}}}"}, 1.75, 50},
    {{"-f", "slab.json", "-P", LOWER_LAYER}, 1.5, 50},
    {{"-f", "slab.json", "--json", LOWER_LAYER, "-a", "1"}, 1.5, 50},
    {{"-f", "file.json", "-K", "1"}, 1, 50},
    {{"-f", "file.json", "-a", "1"}, 1.5, 50},
    {{"-f", "file.json", "-P", LOWER_LAYER}, 1.5, 50},
    {{"-f", "file.json", "-P", "{\"Shapes\": [{\"Grid\": {\"Tag\": 2, \"Size\": [2, 2, 3]}}]}"}, 3, 50},
    {{"-f", "slab.json", "--set", "media.label1.mua=0.25"}, 0.5, 50},
};

START_TEST(flags_change_the_input_with_mcxs_precedence) {
    write_inputs();
    assert_ok(mcx(CHANGES[_i].words));
    ck_assert_double_eq_tol(printed(heard.text, "absorbed: "), -100 * expm1(-CHANGES[_i].depth), 1e-3);
    ck_assert_double_eq(printed(heard.text, "simulated "), CHANGES[_i].photons);
}
END_TEST

/* Glass reflects 4% at each face, and so keeps (1 - t) / (1 - 0.04 t) of what entered, with t = 1 / e. */
START_TEST(the_absorbed_share_is_of_the_light_that_entered) {
    write_inputs();
    assert_ok(mcx(
        LIST("-f", "slab.json", "-n", "1e4", "-V", "-j",
             "{Domain: {Media: [[0, 0, 1, 1], [0.5, 0, 0, 1.5]]}, Optode: {Source: {Pos: [2, 2, -1]}}}")));
    const double error_bound = 100 * sqrt(0.04 / 1e4);
    ck_assert_double_eq_tol(printed(heard.text, "absorbed: "), -100 * expm1(-1) / (1 - 0.04 * exp(-1)),
                            4 * error_bound);
}
END_TEST

static const struct {
    const char *words[5], *cause;
} FAULTS[] = {
    {{"-f", "absent.json"}, "cannot read absent.json"},
    {{"slab.json"}, "'slab.json' belongs to no flag"},
    {{"-f", "slab.json", "-b", "false"}, "'false' belongs to no flag"},
    {{"-f", "slab.json", "--photons"}, "unknown flag --photons"},
    {{"-f", "slab.json", "-n"}, "-n needs a value"},
    {{"-f", "slab.json", "-n", "many"}, "-n needs a number"},
    {{"-f", "slab.json", "-r", "0"}, "--repeat"},
    {{"-f", "slab.json", "-F", "tx3"}, "--outputformat: Session.OutputFormat: turbid lacks 'tx3'"},
    {{"-f", "slab.json", "-K", "98"}, "--mediabyte: Domain.MediaFormat: turbid lacks 'mixlabel'"},
    {{"-f", "slab.json", "-D", "M"}, "--debug"},
    {{"-f", "slab.json", "-k", "0"}, "--voidtime: turbid lacks"},
    {{"-f", "slab.json", "-j", "{\"Session\": "}, "--json:"},
    {{"-f", "slab.json", "-s", "absent/x"}, "cannot write in the folder absent"},
    {{"-f", "slab.json", "--output", "labels.bin"}, "labels.bin exists and is not a result"},
    {{"-f", "old.inp", "--output", "old.inp.jnii"}, "old.inp.jnii is the name of one of MCX's files"},
    {{"-f", "slab.json", "--set", "sweep={media.label1.mua: [1, 2]}"}, "no axis for a sweep"},
    {{"-f", "old.inp", "-s", "notes"}, "notes.jnii exists and is not a JNIfTI image"},
    {{"-f", "old.inp", "-s", "table"}, "table_detp.jdt exists and is not a file of detected photons"},
    {{"-f", "clash.json"}, "the output slab.mc2 is an input"},
    {{"-f", "old.inp", "-E", "a_detp.jdb"}, "replay the .jdat beside it"},
    {{"--bench", "colin27"}, "--bench: turbid lacks 'colin27'"},
};

START_TEST(a_bad_line_is_refused_by_name_before_the_run) {
    write_inputs();
    folder_write("notes.jnii", "notes");
    folder_write("table_detp.jdt", "notes");
    folder_write("clash.json", SLAB_WITH(", \"VolumeFile\": \"slab.mc2\"}"));
    folder_write("slab.mc2", folder_read("labels.bin"));
    assert_refused(mcx(FAULTS[_i].words), FAULTS[_i].cause);
    ck_assert_uint_eq(heard.starts, 0);
}
END_TEST

START_TEST(a_second_run_replaces_the_files_and_leaves_no_others) {
    write_inputs();
    assert_ok(mcx(LIST("-f", "slab.json", "--root", "out/deep", "-s", "a")));
    succeeded(command_run("cp out/deep/a.mc2 first"));
    assert_ok(mcx(LIST("-f", "slab.json", "--root", "out/deep", "-s", "a", "-O", "E", "-l")));
    ck_assert_str_eq(heard.text, "");
    ck_assert_double_eq_tol(printed(folder_read("a.log"), "absorbed: "), 63.212, 1e-3);
    assert_ok(mcx(LIST("-f", "slab.json", "-S", "0")));
    ck_assert_str_eq(command_run("cmp -s first out/deep/a.mc2 || find out; find . -name 'slab.*'").out,
                     "out\nout/deep\nout/deep/a.mc2\n./slab.json\n");
}
END_TEST

START_TEST(a_replay_keeps_its_seed_file_and_a_result_is_replaced) {
    write_inputs();
    assert_ok(mcx(LIST("-f", "old.inp", "-F", "mc2", "-q", "--output", "old.h5")));
    succeeded(command_run("cp old.inp.mch first"));
    assert_ok(mcx(LIST("-f", "old.inp", "-F", "mc2", "-E", "old.inp.mch", "-O", "J", "--output", "old.h5")));
    succeeded(command_run("cmp old.inp.mch first"));
}
END_TEST

START_TEST(only_force_discards_the_checkpoint_of_another_input) {
    write_inputs();
    assert_ok(mcx(LIST("-f", "slab.json", "--checkpoint", "saved")));
    assert_refused(mcx(LIST("-f", "old.inp", "--checkpoint", "saved", "--output", "a.h5")), "another scene");
    assert_ok(mcx(LIST("-f", "old.inp", "--checkpoint", "saved", "--output", "a.h5", "--force")));
    assert_ok(mcx(LIST("-f", "old.inp", "--checkpoint", "saved", "--output", "a.h5")));
}
END_TEST

START_TEST(a_replay_of_no_detected_photons_says_so) {
    write_inputs();
    assert_ok(mcx(LIST("-f", "old.inp", "-q", "-j", "{Optode: {Detector: [{Pos: [99, 0, 0], R: 1}]}}")));
    assert_refused(mcx(LIST("-f", "old.inp", "-E", "old.inp_detp.jdat", "-O", "J")), "the file has no seeds");
}
END_TEST

START_TEST(an_inp_means_what_its_json_does) {
    write_inputs();
    folder_write("new.json", INP_AS_JSON);
    TurbidResult *json = run_with(LIST("input=new.json"));
    assert_digest(run_with(LIST("input=old.inp")), (Command){.out = turbid_result_summary(json)});
    turbid_result_free(json);
    assert_ok(mcx(LIST("-f", "old.inp", "-F", "mc2", "-d", "0")));
    assert_ok(mcx(LIST("-f", "new.json", "-F", "mc2", "-d", "0")));
    succeeded(command_run("cmp old.inp.mc2 default.mc2 && head -n 11 old.inp >short.inp"));
    assert_refused(mcx(LIST("-f", "short.inp")), "short.inp:11: expected a medium's mus, g, mua and n");
}
END_TEST

START_TEST(a_link_named_mcx_gives_the_same_files_under_mpirun) {
    write_inputs();
    succeeded(command_run("ln -s " TURBID " mcx && ./mcx -F mc2 -s one <old.inp"));
    const Command ranks = succeeded(command_run(MPIRUN "2 ./mcx -f old.inp -F mc2 -s two --threads 1"));
    ck_assert_ptr_null(strstr(strstr(ranks.out, "absorbed: ") + 1, "absorbed: "));
    succeeded(command_run("cmp one.mc2 two.mc2"));
    ck_assert_ptr_nonnull(strstr(succeeded(command_run("./mcx -L")).out, "Device 1 of 1:"));
    assert_stopped(command_run("echo '{}' | " TURBID " mcx -f -"), 2, "stdin:1: the key 'Domain'");
}
END_TEST

SUITE(mcx_command) {
    tcase_add_loop_test(tests, flags_change_the_input_with_mcxs_precedence, 0,
                        sizeof CHANGES / sizeof *CHANGES);
    tcase_add_test(tests, the_absorbed_share_is_of_the_light_that_entered);
    tcase_add_loop_test(tests, a_bad_line_is_refused_by_name_before_the_run, 0,
                        sizeof FAULTS / sizeof *FAULTS);
    tcase_add_test(tests, a_second_run_replaces_the_files_and_leaves_no_others);
    tcase_add_test(tests, a_replay_keeps_its_seed_file_and_a_result_is_replaced);
    tcase_add_test(tests, only_force_discards_the_checkpoint_of_another_input);
    tcase_add_test(tests, a_replay_of_no_detected_photons_says_so);
    tcase_add_test(tests, an_inp_means_what_its_json_does);
    tcase_add_test(tests, a_link_named_mcx_gives_the_same_files_under_mpirun);
}
