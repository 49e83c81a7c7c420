#include "load/input.h"
#include "result/result.h"
#include "support/bins.h"
#include "support/random.h"
#include "support/suite.h"
#include "support/summary.h"

#include <fcntl.h>
#include <unistd.h>

#define PYTHON "/usr/bin/python3 "

/* Random sums, of which a stretch is empty, on a tally of that shape. */
static Result made_up_result(TestRandom *random, const uint64_t bins[3]) {
    Result result = {.summary = {.status = "done", .backend = "scalar", .version = "1", .threads = 2}};
    TurbidError error;
    ck_assert_msg(scene_read_text("scene", QUICK_SCENE, (Settings){0}, &result.scene, &error), "%s",
                  error.message);
    for (size_t i = 0; i < 3; i++)
        result.scene.tallies[0].axes[AXIS_X + i] = (Axis){.bins = bins[i], .from = -1, .to = 2};
    Sums *sums = &result.sums;
    ck_assert(sums_create(sums, layout_of(&result.scene).counters, &error));
    sums->items = 1000;
    sums->batches = 10;
    for (uint64_t i = 0; i < sums->counters; i++)
        if (i < sums->counters / 8 || i > sums->counters / 4 * 3) {
            sums->sum[i] = (CounterSum){random_bits(random), random_below(random, 3) - 1};
            sums->squares[i] = random_between(random, 0, 1e40);
        }
    result_set_digest(&result);
    result.summary.balance_count = balance_estimate(&result.scene, sums, result.summary.balance);
    result.ranges = calloc(result.range_count = 2, sizeof *result.ranges);
    ck_assert_ptr_nonnull(result.ranges);
    result.ranges[0] = (SeedRange){1, .photons = {0, 400}};
    result.ranges[1] = (SeedRange){UINT64_MAX, .photons = {UINT64_C(1) << 40, (UINT64_C(1) << 40) + 600}};
    ck_assert_msg(result_write(&result, folder_path("r.h5"), "r.h5", &error), "%s", error.message);
    return result;
}

static void assert_bins(ResultFile *file, const Result *written, Range span) {
    const Tally *tally = written->scene.tallies;
    const Layout layout = layout_of(&written->scene);
    const uint64_t count = range_size(span);
    double *values = calloc(4 * count, sizeof *values);
    ck_assert_ptr_nonnull(values);
    TurbidError error;
    ck_assert_msg(result_read_bins(file, tally, span, values, values + count, &error), "%s", error.message);
    for (uint64_t i = 0; i < count; i++) {
        const Estimate bin =
            bin_estimate(tally, layout.tallies, &written->sums, COMPONENT_MEAN, span.first + i);
        values[2 * count + i] = bin.mean;
        values[3 * count + i] = bin.error;
    }
    ck_assert(memcmp(values, values + 2 * count, 2 * count * sizeof *values) == 0);
    free(values);
}

static void assert_same(ResultFile *file, Result *read, const Result *written) {
    TurbidError error;
    ck_assert_msg(result_read_sums(file, read, &error), "%s", error.message);
    ck_assert(memcmp(read->sums.sum, written->sums.sum, written->sums.counters * sizeof(CounterSum)) == 0);
    ck_assert_mem_eq(read->sums.squares, written->sums.squares, written->sums.counters * sizeof(double));
    ck_assert_uint_eq(read->sums.batches, written->sums.batches);
    ck_assert_uint_eq(read->range_count, 2);
    ck_assert(memcmp(read->ranges, written->ranges, 2 * sizeof(SeedRange)) == 0);
    char *texts[] = {result_json(read), result_json(written), scene_to_yaml(&read->scene),
                     scene_to_yaml(&written->scene)};
    ck_assert_str_eq(texts[0], texts[1]);
    ck_assert_str_eq(texts[2], texts[3]);
    for (size_t i = 0; i < 4; i++) free(texts[i]);
    assert_bins(file, written, (Range){0, tally_bins(written->scene.tallies)});
}

/* Chunks end within the first, second and third axis; the last has compressed sums. */
static const uint64_t SHAPES[][3] = {{0, 0, 0},    {1, 1, 1},     {3, 5, 7},
                                     {50, 41, 37}, {2, 300, 170}, {2, 2, 70001}};

START_TEST(a_result_reads_back_to_the_bit) {
    TestRandom random = {.seed = 1};
    Result written = made_up_result(&random, SHAPES[_i]), read;
    TurbidError error;
    ResultFile *file = result_open(folder_path("r.h5"), &read, &error);
    ck_assert_msg(file && result_verify(file, &read, &error), "%s", error.message);
    assert_same(file, &read, &written);
    const uint64_t bins = tally_bins(written.scene.tallies);
    for (int32_t i = 0; i < 5; i++) {
        const uint64_t first = random_below(&random, bins);
        assert_bins(file, &written, (Range){first, first + 1 + random_below(&random, bins - first)});
    }
    result_close(file);
    result_free(&read);
    result_free(&written);
}
END_TEST

static void flip_bit(int descriptor, uint64_t bit) {
    uint8_t byte = 0;
    ck_assert_int_eq(pread(descriptor, &byte, 1, (off_t)(bit / 8)), 1);
    byte ^= (uint8_t)(1U << bit % 8);
    ck_assert_int_eq(pwrite(descriptor, &byte, 1, (off_t)(bit / 8)), 1);
}

START_TEST(a_flipped_bit_is_refused_or_changes_nothing) {
    TestRandom random = {.seed = 2};
    Result written = made_up_result(&random, (uint64_t[]){3, 5, 7}), read;
    const char *path = folder_path("r.h5");
    const int descriptor = open(path, O_RDWR | O_CLOEXEC);
    ck_assert_int_ge(descriptor, 0);
    const uint64_t bits = 8 * (uint64_t)lseek(descriptor, 0, SEEK_END);
    int32_t refused = 0;
    for (int32_t i = 0; i < 200; i++) {
        const uint64_t bit = random_below(&random, bits);
        flip_bit(descriptor, bit);
        TurbidError error;
        ResultFile *file = result_open(path, &read, &error);
        if (file && result_verify(file, &read, &error)) {
            assert_same(file, &read, &written);
        } else {
            ck_assert_msg(error.status == TURBID_BAD_INPUT && strstr(error.message, path), "%s",
                          error.message);
            refused++;
        }
        result_close(file);
        result_free(&read);
        flip_bit(descriptor, bit);
    }
    ck_assert_int_gt(refused, 0);
    close(descriptor);
    result_free(&written);
}
END_TEST

#define EDIT(code) PYTHON "-c \"import h5py; f = h5py.File('scene.h5', 'r+'); " code "; f.close()\""
/* Gives a dataset another shape, and no values. */
#define INFLATE(name, shape)                                                                                 \
    "t = f['" name "'].dtype; del f['" name "']; f.create_dataset('" name "', " shape ", t, chunks=True)"

static const struct {
    const char *harm, *words;
} HARMS[] = {
    {"truncate -s 20 scene.h5", "scene.h5 is damaged or cut short"},
    {"truncate -s 30000 scene.h5", "scene.h5 is damaged or cut short"},
    {"printf harm | dd of=scene.h5 bs=1 conv=notrunc seek=$(" EDIT(
         "print(f['tallies/map/mean'].id.get_chunk_info(0).byte_offset + 99)") ")",
     "scene.h5 is damaged: cannot read the tally map"},
    {EDIT("del f['exact/sums']"), "cannot read its exact sums"},
    {EDIT("del f['exact/blocks']"), "cannot read its exact sums"},
    {EDIT(INFLATE("tallies/map/mean", "(40, 61)")), "cannot read the tally map"},
    {EDIT(INFLATE("tallies/map/x", "(2**50,)")), "cannot read the tally map"},
    {EDIT(INFLATE("exact/ranges", "(2**26,)")), "cannot read its photon ranges"},
    {EDIT("f.attrs['physics_version'] = 1"), "cannot read its exact sums"},
    {EDIT("del f.attrs['format_version']"), "not a turbid result"},
    {EDIT("f.attrs['format_version'] = 99"), "has format version 99"},
};

START_TEST(a_harmed_file_gets_one_plain_message) {
    folder_write("scene.yaml", QUICK_SCENE);
    succeeded(command_run(TURBID " run scene.yaml && %s", HARMS[_i].harm));
    assert_stopped(command_run(TURBID " info scene.h5"), 2, HARMS[_i].words);
    assert_stopped(command_run(TURBID " run scene.yaml"), 2, HARMS[_i].words);
}
END_TEST

START_TEST(a_grating_without_orders_is_damaged) {
    succeeded(command_run(
        "cp " SOURCE_FILE("test/fixtures/grating-v2.h5") " scene.h5 && chmod u+w scene.h5 && " EDIT(
            "f['exact/orders'][:] = [1, 1, 0, 0]")));
    assert_stopped(command_run(TURBID " info scene.h5"), 2, "cannot read its orders");
}
END_TEST

START_TEST(h5py_finds_the_documented_layout) {
    folder_write("scene.yaml", QUICK_SCENE);
    const Command run = command_run(
        TURBID " run scene.yaml --seed 5 --first-photon 70 --json >summary.json && " PYTHON SOURCE_FILE(
            "test/result/layout.py") " >stored.yaml && cat summary.json");
    ck_assert(same_digest(run, command_run(TURBID " run stored.yaml --first-photon 70 --json")));
}
END_TEST

START_TEST(every_axis_has_a_scale) {
    succeeded(command_run(TURBID " run " SOURCE_FILE("examples/vessel.yaml") " -n 200"));
    succeeded(command_run(TURBID " run " SOURCE_FILE("examples/spectrum.yaml") " -n 10"));
    succeeded(command_run(PYTHON SOURCE_FILE("test/result/scales.py") " vessel.h5 spectrum.h5"));
}
END_TEST

/* Version 0.1.0 wrote this result and its table. They stand for users' files, so never write them again. */
static void copy_version_1(void) {
    succeeded(command_run("cp " SOURCE_FILE("test/fixtures/result-v1.h5") " old.h5"));
}

START_TEST(format_version_1_is_summarised_and_exported) {
    copy_version_1();
    const char *summary = succeeded(command_run(TURBID " info old.h5 --json")).out;
    const char *stored =
        succeeded(command_run(PYTHON "-c \"import h5py; print(h5py.File('old.h5').attrs['summary'])\"")).out;
    const char *keys[] = {"photons", "seed", "seconds", "physics_version"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        ck_assert_double_eq(json_number(summary, keys[i]), json_number(stored, keys[i]));
    ck_assert_double_eq(json_balance(summary, "absorbed"), json_balance(stored, "absorbed"));
    succeeded(command_run(TURBID " export old.h5 map -o map.csv && "
                                 "diff map.csv " SOURCE_FILE("test/fixtures/result-v1-map.csv") " >&2"));
}
END_TEST

START_TEST(the_exact_sums_of_format_version_1_give_its_digest_and_bins) {
    copy_version_1();
    Result old;
    TurbidError error;
    ResultFile *file = result_open(folder_path("old.h5"), &old, &error);
    ck_assert_msg(file && result_read_sums(file, &old, &error), "%s", error.message);
    const Summary stored = old.summary;
    result_set_digest(&old);
    ck_assert_str_eq(stored.digest, old.summary.digest);
    ck_assert_uint_eq(old.range_count, 1);
    ck_assert_uint_eq(old.ranges->seed, old.summary.seed);
    ck_assert_uint_eq(range_size(old.ranges->photons), old.summary.photons);
    assert_bins(file, &old, (Range){0, tally_bins(old.scene.tallies)});
    result_close(file);
    result_free(&old);
}
END_TEST

SUITE(store) {
    tcase_add_loop_test(tests, a_result_reads_back_to_the_bit, 0, sizeof SHAPES / sizeof *SHAPES);
    tcase_add_test(tests, a_flipped_bit_is_refused_or_changes_nothing);
    tcase_add_loop_test(tests, a_harmed_file_gets_one_plain_message, 0, sizeof HARMS / sizeof *HARMS);
    tcase_add_test(tests, a_grating_without_orders_is_damaged);
    tcase_add_test(tests, h5py_finds_the_documented_layout);
    tcase_add_test(tests, every_axis_has_a_scale);
    tcase_add_test(tests, format_version_1_is_summarised_and_exported);
    tcase_add_test(tests, the_exact_sums_of_format_version_1_give_its_digest_and_bins);
}
