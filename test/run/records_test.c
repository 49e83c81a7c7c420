#include "support/suite.h"
#include "support/summary.h"
#include "turbid/turbid.h"

#include <math.h>
#include <unistd.h>

/* Two tissues of one index, so that a photon's weight and time follow from its paths. */
#define SCENE                                                                                                \
    "units: mm\nphotons: 20000\nroulette: {threshold: 0}\nrecords: 1e6\n"                                    \
    "media: {a: {mua: 0.05, mus: 1, g: 0, n: 1.4}, b: {mua: 0.2, mus: 2, g: 0.5, n: 1.4}}\n"                 \
    "geometry: {type: voxels, size: [8, 8, 6], spacing: [1, 1, 1], origin: [10, 20, 30], fill: a,\n"         \
    "  shapes: [{type: sphere, center: [14, 24, 33], radius: 2, medium: b}]}\n"                              \
    "sources: {one: {type: pencil, position: [13.5, 24.5, 30]}, two: {type: pencil, position: [15, 23, "     \
    "30]}}\n"                                                                                                \
    "detectors: {far: {position: [14, 24, 36], radius: 2}, near: {position: [14, 24, 30], radius: 2},\n"     \
    "  unlit: {position: [0, 0, 0], radius: 1, direction: [0, 0, -1]}}\n"                                    \
    "tallies: {map: {quantity: fluence, grid: voxels}}\n"
#define RUN TURBID " run s.yaml --json --quiet "

enum { MOST_VALUES = 60000 };
typedef struct {
    size_t count;
    double values[MOST_VALUES];
} Column;

/* Writes the detectors' numbers as raw doubles, into folders that mirror the groups. */
static const char UNPACK[] = "import h5py, numpy, os, sys\n"
                             "result = h5py.File(sys.argv[1])\n"
                             "def save(name, values):\n"
                             "    path = sys.argv[1] + '.d/' + name\n"
                             "    os.makedirs(os.path.dirname(path), exist_ok=True)\n"
                             "    numpy.array(values, float).tofile(path)\n"
                             "def visit(name, item):\n"
                             "    if 'units' in item.attrs: save(name, item[()])\n"
                             "    if 'lost' in item.attrs: save(name + '/lost', item.attrs['lost'])\n"
                             "result['detectors'].visititems(visit)\n"
                             "save('exact/batches', result['exact'].attrs['batches'])\n";

static void read_column(const char *name, const char *group, const char *dataset, Column *column) {
    char path[128];
    snprintf(path, sizeof path, "%s.d/%s/%s", name, group, dataset);
    if (access(folder_path(path), R_OK) != 0) {
        folder_write("unpack.py", UNPACK);
        succeeded(command_run("/usr/bin/python3 unpack.py %s", name));
    }
    FILE *file = fopen(folder_path(path), "rb");
    ck_assert_msg(file, "no %s", path);
    column->count = fread(column->values, sizeof(double), MOST_VALUES, file);
    ck_assert(feof(file));
    fclose(file);
}

static double read_number(const char *name, const char *group, const char *dataset) {
    static Column column;
    read_column(name, group, dataset, &column);
    return column.values[0];
}

/* The records of `part` are those of `whole` from row `first` on. Returns their count. */
static size_t assert_rows(const char *part, const char *whole, const char *detector, size_t first) {
    static const struct {
        const char *name;
        size_t width;
    } DATASETS[] = {{"records/paths", 2}, {"records/position", 3}, {"records/direction", 3},
                    {"records/time", 1},  {"records/weight", 1},   {"records/source", 1},
                    {"records/number", 1}};
    static Column some, all;
    for (size_t i = 0; i < sizeof DATASETS / sizeof *DATASETS; i++) {
        read_column(part, detector, DATASETS[i].name, &some);
        read_column(whole, detector, DATASETS[i].name, &all);
        ck_assert_uint_le(first * DATASETS[i].width + some.count, all.count);
        ck_assert_mem_eq(some.values, all.values + first * DATASETS[i].width, some.count * sizeof(double));
    }
    return some.count;
}

static Command run_whole(const char *options) {
    folder_write("s.yaml", SCENE);
    return succeeded(command_run(RUN "-o whole.h5 %s", options));
}

START_TEST(records_obey_the_physics) {
    run_whole("");
    static Column number, weight, time, position, direction, paths;
    read_column("whole.h5", "near", "records/number", &number);
    read_column("whole.h5", "near", "records/weight", &weight);
    read_column("whole.h5", "near", "records/time", &time);
    read_column("whole.h5", "near", "records/position", &position);
    read_column("whole.h5", "near", "records/direction", &direction);
    read_column("whole.h5", "near", "records/paths", &paths);
    ck_assert_uint_gt(number.count, 1000);
    for (size_t i = 0; i < number.count; i++) {
        const double *at = position.values + 3 * i, *way = direction.values + 3 * i,
                     *path = paths.values + 2 * i;
        const double kept = weight.values[i] / exp(-0.05 * path[0] - 0.2 * path[1]);
        ck_assert(!i || number.values[i] > number.values[i - 1]);
        ck_assert(fabs(kept - (1 - 1.0 / 36)) < 1e-4);
        ck_assert(fabs(time.values[i] - 1.4 * (path[0] + path[1]) / 299.792458) < 1e-5);
        ck_assert(hypot(at[0] - 14, at[1] - 24) < 2.0001 && fabs(at[2] - 30) < 1e-4);
        ck_assert(way[2] < 0 && fabs(hypot(hypot(way[0], way[1]), way[2]) - 1) < 1e-4);
    }
}
END_TEST

/* The error comes from batches and that of the records from single photons, so the two scatter. */
START_TEST(mean_paths_and_their_errors_follow_from_the_records) {
    const Command run = run_whole("--set separate_sources=true");
    const double batches = read_number("whole.h5", "exact", "batches");
    ck_assert(batches > 16);
    static Column source, weight, paths, mean, error;
    read_column("whole.h5", "near", "records/source", &source);
    read_column("whole.h5", "near", "records/weight", &weight);
    read_column("whole.h5", "near", "records/paths", &paths);
    read_column("whole.h5", "near", "paths/mean", &mean);
    read_column("whole.h5", "near", "paths/stderr", &error);
    ck_assert_uint_eq(mean.count, 4);
    for (size_t cell = 0; cell < mean.count; cell++) {
        const size_t wanted = cell / 2;
        double total = 0, offset = 0, squares = 0;
        for (size_t i = 0; i < weight.count; i++) {
            if ((size_t)source.values[i] != wanted) continue;
            const double term = weight.values[i] * (paths.values[2 * i + cell % 2] - mean.values[cell]);
            total += weight.values[i];
            offset += term;
            squares += term * term;
        }
        ck_assert_double_eq_tol(offset / total, 0, 1e-5);
        ck_assert_double_eq_tol(error.values[cell] * total / sqrt(squares), 1, 4 / sqrt(2.0 * (batches - 1)));
    }
    const char *listed = json_after(json_after(json_after(run.out, "near"), "paths"), "mean");
    ck_assert_double_eq(strtod(listed + 1, NULL), mean.values[0]);
    ck_assert_str_eq(succeeded(command_run(TURBID " info whole.h5 --json")).out, run.out);
}
END_TEST

START_TEST(a_full_buffer_keeps_the_lowest_numbers_and_counts_the_rest) {
    const Command whole = run_whole(""), few = command_run(RUN "-o few.h5 --set records=500");
    ck_assert(same_digest(whole, few));
    ck_assert(same_digest(whole, command_run(RUN "-o none.h5 --set records=0")));
    const size_t far = assert_rows("few.h5", "whole.h5", "far", 0),
                 near = assert_rows("few.h5", "whole.h5", "near", 0);
    ck_assert_uint_eq(far + near, 500);
    static Column fars, nears;
    read_column("whole.h5", "far", "records/number", &fars);
    read_column("whole.h5", "near", "records/number", &nears);
    ck_assert(fars.values[far] > nears.values[near - 1] && nears.values[near] > fars.values[far - 1]);
    ck_assert_double_eq(json_number(whole.out, "lost"), 0);
    ck_assert_double_eq(json_number(few.out, "kept"), 500);
    ck_assert_double_eq(json_number(few.out, "lost"), (double)(fars.count + nears.count - 500));
    ck_assert_double_eq(read_number("few.h5", "near", "records/lost"), (double)(nears.count - near));
}
END_TEST

/* The numbers pass a multiple of 2^32. */
START_TEST(a_photon_alone_has_its_record_from_the_crowd) {
    run_whole("--first-photon 4294960000");
    static Column number;
    read_column("whole.h5", "far", "records/number", &number);
    for (size_t row = 1; row < number.count; row += number.count / 5) {
        succeeded(command_run("rm -rf one.h5.d && " RUN "-o one.h5 --force -n 1 --first-photon %.0f",
                              number.values[row]));
        ck_assert_uint_eq(assert_rows("one.h5", "whole.h5", "far", row), 1);
    }
    ck_assert(number.values[0] < 0x1p32 && number.values[number.count - 1] > 0x1p32);
}
END_TEST

static void assert_same_records(const char *name) {
    for (size_t i = 0; i < 2; i++) {
        const char *detector = i ? "far" : "near";
        ck_assert_uint_eq(assert_rows(name, "whole.h5", detector, 0),
                          assert_rows("whole.h5", name, detector, 0));
    }
}

#define FEW "--set records=2000 "

START_TEST(ranks_threads_and_scoring_give_the_same_records) {
    run_whole(FEW "--threads 1");
    succeeded(
        command_run(MPIRUN "3 " RUN FEW "-o ranks.h5 --threads 2 --scoring %s", _i ? "events" : "histogram"));
    assert_same_records("ranks.h5");
}
END_TEST

/* See test/chaos/strike.c. */
#define STRUCK_RUN                                                                                           \
    "OMPI_MCA_odls_base_sigkill_timeout=0 " MPIRUN                                                           \
    "3 $(mpirun --version | grep -q ') 4[.]' && echo --enable-recovery || echo --with-ft ulfm) "             \
    "\"$TURBID_BUILD/test/chaos/turbid\" run s.yaml --json --quiet --threads 1 --rank-timeout 2 -o "         \
    "struck.h5 "

/* Rank 1 dies after its sums have arrived, and before its records have. */
START_TEST(a_rank_lost_as_it_hands_in_its_records_costs_none) {
    run_whole("");
    ck_assert_double_eq(json_number(command_run("STRIKE_1='3 10 9 0' " STRUCK_RUN).out, "ranks_lost"), 1);
    assert_same_records("struck.h5");
}
END_TEST

/* What happens to the saved records before the run is resumed. */
static const char *const FATES[] = {
    "true",
    "printf xx | dd bs=1 seek=999 conv=notrunc status=none of=\"$(ls struck.h5.checkpoint/*.records)\"",
    "mv struck.h5.checkpoint/*.records struck.h5.checkpoint/turbid.records"};

START_TEST(a_stopped_run_resumes_with_its_saved_records_or_without) {
    const Command whole = run_whole("");
    const Command stopped = command_run("STRIKE_0='1 3 15 0' \"$TURBID_BUILD/test/chaos/turbid\" run s.yaml "
                                        "--threads 1 -o struck.h5");
    ck_assert_int_eq(stopped.status, 75);
    succeeded(command_run("test -s struck.h5.checkpoint/*.records && %s", FATES[_i]));
    ck_assert(same_digest(whole, command_run(RUN "-o struck.h5")));
    assert_same_records("struck.h5");
    ck_assert_int_ne(access(folder_path("struck.h5.checkpoint"), F_OK), 0);
}
END_TEST

START_TEST(a_higher_limit_finds_the_missing_records_also_through_a_stop) {
    const Command whole = run_whole("");
    succeeded(command_run(RUN "-o struck.h5 " FEW));
    const Command stopped = command_run("STRIKE_0='1 3 15 0' \"$TURBID_BUILD/test/chaos/turbid\" run s.yaml "
                                        "--threads 1 -o struck.h5");
    ck_assert_msg(strstr(stopped.err, "holds 20000 of 20000 photons"), "%s", stopped.err);
    ck_assert(same_digest(whole, command_run(MPIRUN "2 " RUN "-o struck.h5 --threads 1")));
    assert_same_records("struck.h5");
}
END_TEST

START_TEST(a_merged_result_has_none_until_the_run_is_repeated) {
    const Command whole = run_whole("");
    succeeded(command_run(RUN "-o a.h5 -n 5000 && " RUN "-o b.h5 -n 15000 --first-photon 5000"));
    ck_assert_ptr_null(
        strstr(succeeded(command_run(TURBID " merge a.h5 b.h5 -o c.h5 --json")).out, "records"));
    const Command again = command_run(RUN "-o c.h5");
    ck_assert(same_digest(whole, again));
    ck_assert_double_eq(json_number(again.out, "photons_resumed"), 20000);
    ck_assert_uint_eq(assert_rows("c.h5", "whole.h5", "near", 0), assert_rows("whole.h5", "c.h5", "near", 0));
    ck_assert_str_eq(succeeded(command_run(RUN "-o c.h5 --set records=7")).out, again.out);
}
END_TEST

static const char *const PLAIN_GEOMETRIES[] = {
    "{type: layers, layers: [{medium: a, thickness: 1}, {medium: b, thickness: 2}]}",
    "{type: cylinder, radius: 2, medium: a}"};

/* The light starts inside, so that its weight and its time follow from its paths alone. */
START_TEST(layers_and_cylinders_have_records) {
    folder_write("s.yaml", SCENE);
    succeeded(command_run(RUN "-n 2000 --set 'geometry=%s' --set tallies=null --set 'source={type: "
                              "isotropic, position: [0, 0, 0.5]}' "
                              "--set 'detectors={all: {shape: ball, radius: 99}}'",
                          PLAIN_GEOMETRIES[_i]));
    succeeded(command_run(
        "/usr/bin/python3 -c \"import h5py, numpy\n"
        "all = h5py.File('s.h5')['detectors/all']\n"
        "paths, weights, times = (all['records'][name][()] for name in ('paths', 'weight', 'time'))\n"
        "assert paths.shape[0] > 1000 and paths.shape[1] == %d and (paths.max(0) > 1).all()\n"
        "assert numpy.allclose(weights, numpy.exp(-paths @ [0.05, 0.2][:paths.shape[1]]), rtol=1e-4)\n"
        "assert numpy.allclose(times, 1.4 * paths.sum(1) / 299.792458, rtol=1e-4)\n"
        "assert numpy.isclose(weights.sum() / 2000, all['mean'][()])\"",
        2 - _i));
}
END_TEST

/* The source moves, and with it the anchor from which the kernel counts positions. */
START_TEST(each_point_of_a_sweep_has_its_first_records) {
    folder_write("s.yaml", SCENE);
#define SWEPT RUN "--set 'sweep.sources.one.position.0=[12, 13, 15]' --set records=50 "
    succeeded(command_run(SWEPT "-n 100 --checkpoint saved -o swept.h5"));
    succeeded(command_run(SWEPT "-n 3000 --checkpoint saved -o swept.h5 --threads 2"));
    succeeded(command_run(RUN "--set sources.one.position.0=13 --set records=50 -n 3000 -o alone.h5"));
    TurbidError error;
    TurbidResult *result = turbid_result_open(folder_path("swept.h5"), &error);
    ck_assert(result && turbid_result_save(result, folder_path("copy.h5"), false, &error));
    turbid_result_free(result);
    succeeded(
        command_run("/usr/bin/python3 -c \"import h5py\n"
                    "for name in 'swept.h5', 'copy.h5':\n"
                    "  for detector in 'near', 'far', 'unlit':\n"
                    "    swept, alone = (h5py.File(file)['detectors'][detector]['records'] for file in "
                    "(name, 'alone.h5'))\n"
                    "    first, count, lost = (int(swept['by_point/records_' + key][1]) for key in ('first', "
                    "'count', 'lost'))\n"
                    "    assert count == len(alone['number']) == (swept['point'][()] == 1).sum() and lost == "
                    "alone.attrs['lost']\n"
                    "    assert count or detector == 'unlit'\n"
                    "    for key in 'number', 'source', 'weight', 'time', 'position', 'direction', 'paths':\n"
                    "        assert (swept[key][first:first + count] == alone[key][()]).all()\""));
}
END_TEST

START_TEST(reused_paths_have_the_weights_of_each_point) {
    folder_write(
        "s.yaml", SCENE
        "reuse_paths: true\nsweep: {media.a.mua: [0.3, 0.05], media.b.g: [0, 0.5], media.b.mua: [0.2, 1]}\n");
    succeeded(command_run(RUN "-n 1000 --set tallies=null"));
    succeeded(
        command_run("/usr/bin/python3 -c \"import h5py, numpy\n"
                    "far = h5py.File('s.h5')['detectors/far']\n"
                    "sums = numpy.bincount(far['records/point'][()].astype(int), far['records/weight'][()])\n"
                    "assert sums.min() > 0 and numpy.allclose(sums / 1000, far['mean'][()].ravel(), "
                    "rtol=1e-5, atol=0)\""));
}
END_TEST

START_TEST(records_need_detectors) {
    folder_write("s.yaml", QUICK_SCENE "records: 10\n");
    assert_stopped(command_run(RUN), 2, "they need detectors");
}
END_TEST

LONG_SUITE(records) {
    tcase_add_test(tests, records_obey_the_physics);
    tcase_add_test(tests, mean_paths_and_their_errors_follow_from_the_records);
    tcase_add_test(tests, a_full_buffer_keeps_the_lowest_numbers_and_counts_the_rest);
    tcase_add_test(tests, a_photon_alone_has_its_record_from_the_crowd);
    tcase_add_loop_test(tests, ranks_threads_and_scoring_give_the_same_records, 0, 2);
    tcase_add_test(tests, a_rank_lost_as_it_hands_in_its_records_costs_none);
    tcase_add_loop_test(tests, a_stopped_run_resumes_with_its_saved_records_or_without, 0, 3);
    tcase_add_test(tests, a_higher_limit_finds_the_missing_records_also_through_a_stop);
    tcase_add_test(tests, a_merged_result_has_none_until_the_run_is_repeated);
    tcase_add_loop_test(tests, layers_and_cylinders_have_records, 0, 2);
    tcase_add_test(tests, each_point_of_a_sweep_has_its_first_records);
    tcase_add_test(tests, reused_paths_have_the_weights_of_each_point);
    tcase_add_test(tests, records_need_detectors);
}
