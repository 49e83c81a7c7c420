/* An analysis answers the same for a result in memory as for its file, whatever the host's locale. */
#include "analysis/analysis.h"
#include "support/suite.h"
#include "support/summary.h"

#include <locale.h>

#define SLAB                                                                                                 \
    "units: mm\nphotons: 2000\nmedia: {gel: {mua: 1, mus: 2, g: 0.7, n: 1.4}}\n"                             \
    "geometry: {type: layers, layers: [{medium: gel, thickness: 1}]}\nsource: {type: pencil}\n"              \
    "tallies: {map: {quantity: absorption, z: {from: 0, to: 1, bins: 4}, r: {from: 0, to: 40, bins: 80}}}\n"

static TurbidError error;
#define assert_done(call) ck_assert_msg(call, "%s", error.message)

typedef struct {
    Result result;
    ResultSource in_file, in_memory;
} Opened;

static void run_and_open(Opened *opened, const char *command, const char *input) {
    folder_write("s.yaml", input);
    succeeded(command_run(TURBID " %s s.yaml --threads 1", command));
    const char *path = folder_path("s.h5");
    ResultFile *file = result_open_any(path, &opened->result, &error);
    assert_done(file);
    assert_done(result_read_points(file, &opened->result, &error));
    assert_done(result_read_sums(file, &opened->result, &error));
    opened->in_file = (ResultSource){&opened->result, file, .name = path};
    opened->in_memory = (ResultSource){&opened->result, .name = "the result"};
}

static void close_result(Opened *opened) {
    result_close(opened->in_file.file);
    result_free(&opened->result);
}

static const struct {
    const char *command, *input, *tally;
} INPUTS[] = {
    {"run", QUICK_SCENE, "map"},
    {"run", SLAB "sweep: {media.gel.mus: [1, 2, 30]}\n", "map"},
    {"run", SLAB "sweep: {media.gel.mus: [1, 2, 30]}\n", "absorbed"},
    {"grating",
     "units: um\norders: 5\nlight: {wavelength: 0.6, polarization: s}\nsweep: {light.theta: [0, 10, 30]}\n"
     "grating: {period: 1, n_above: 1, n_below: 1.5, layers: [{thickness: 0.3, n: 1, "
     "shapes: [{type: line, n: 1.5, width: 0.5}]}]}\n",
     NULL},
};

START_TEST(a_table_from_memory_is_that_from_the_file) {
    Opened opened;
    run_and_open(&opened, INPUTS[_i].command, INPUTS[_i].input);
    const ViewOptions options = {.tally = INPUTS[_i].tally};
    assert_done(analysis_export(&opened.in_file, &options, folder_path("file.csv"), &error));
    assert_done(analysis_export(&opened.in_memory, &options, folder_path("memory.csv"), &error));
    succeeded(command_run("cmp file.csv memory.csv && test $(wc -l <file.csv) -gt 3"));
    close_result(&opened);
}

static char *convolved_dose(const ResultSource *pencil) {
    Derived wide;
    assert_done(analysis_convolve(pencil, &(ConvolveOptions){.radius = 2.5}, &wide, &error));
    const QueryOptions options = {
        .view.power = "2.5mW", .boxes = (const char *[]){"z=0:0.5", NULL}, .json = true};
    char *answer = analysis_query(&(ResultSource){&wide.result, .values = wide.values, .name = "wide"},
                                  &options, &error);
    assert_done(answer);
    derived_free(&wide);
    return answer;
}

static const char *dose_by_command(void) {
    return succeeded(command_run(TURBID " convolve s.h5 --flat 2.5 -o wide.h5 && " TURBID
                                        " query wide.h5 --power 2.5mW --box z=0:0.5 --json"))
        .out;
}

START_TEST(a_convolution_is_queried_without_a_file) {
    Opened opened;
    run_and_open(&opened, "run", SLAB);
    char *answer = convolved_dose(&opened.in_memory);
    ck_assert_str_eq(answer, dose_by_command());
    ck_assert_double_gt(json_number(answer, "integral"), 0);
    free(answer);
    ck_assert(!analysis_convolve(&opened.in_memory, &(ConvolveOptions){.radius = -1}, &(Derived){0}, &error));
    ck_assert_int_eq(error.status, TURBID_BAD_INPUT);
    close_result(&opened);
}

/* localedef complains of the categories that are left out, but writes the one that is given. */
static bool use_decimal_commas(void) {
    folder_write("commas.txt",
                 "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n");
    command_run("localedef -c -i commas.txt ./commas");
    setenv("LOCPATH", folder_path("."), true);
    return setlocale(LC_NUMERIC, "commas");
}

START_TEST(a_locale_with_decimal_commas_changes_nothing) {
    Opened opened;
    run_and_open(&opened, "run", SLAB);
    const char *expected = dose_by_command();
    succeeded(command_run(TURBID " export s.h5 -o command.csv"));
    const bool has_commas = use_decimal_commas();
    char *answer = convolved_dose(&opened.in_file);
    assert_done(analysis_export(&opened.in_file, &(ViewOptions){0}, folder_path("library.csv"), &error));
    if (has_commas) ck_assert_str_eq(localeconv()->decimal_point, ",");
    setlocale(LC_NUMERIC, "C");
    ck_assert_str_eq(answer, expected);
    succeeded(command_run("cmp command.csv library.csv"));
    free(answer);
    close_result(&opened);
    if (!has_commas) skip_test("localedef made no locale with decimal commas");
}

SUITE(analysis) {
    tcase_add_loop_test(tests, a_table_from_memory_is_that_from_the_file, 0, sizeof INPUTS / sizeof *INPUTS);
    tcase_add_test(tests, a_convolution_is_queried_without_a_file);
    tcase_add_test(tests, a_locale_with_decimal_commas_changes_nothing);
}
