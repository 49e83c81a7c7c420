/* MCX's replay and its modulated light, against the detected photons of the first run and against Beer's law.
 */
#include "support/simulate.h"
#include "support/suite.h"
#include "support/summary.h"

#include <complex.h>

#define MCX TURBID " mcx -f in.json -F mc2 "
#define OMEGA (2 * M_PI * 4) /* per ns */

enum { VOXELS = 6 * 6 * 6, GATES = 3, COLUMNS = 2, MCH_HEADER = 16, MOST_FLOATS = 100000 };
static const double MUA = 0.1, INDEX = 1.4, EDGE = 0.5, GATE = 0.02, LIGHT_SPEED = 299.792458;

static void write_cube(double mus) {
    char text[1000];
    snprintf(text, sizeof text,
             "{Session: {ID: first, Photons: 10000, RNGSeed: 5}, Forward: {T1: 6e-11, Dt: 2e-11},\n"
             "Optode: {Source: {Pos: [2.5, 2.5, 0], Dir: [0, 0, 1]}, Detector: [{Pos: [4, 3, 0], R: 1}, "
             "{Pos: [3, 3, 6], R: 2}]},\n"
             "Domain: {OriginType: 1, LengthUnit: 0.5, Media: [[0, 0, 1, 1.4], [0.1, %g, 0, 1.4]]},\n"
             "Shapes: [{Grid: {Tag: 1, Size: [6, 6, 6]}}]}\n",
             mus);
    folder_write("in.json", text);
}
#define MODULATED "--json '{\"Optode\": {\"Source\": {\"Frequency\": 4e9}}}' "

static size_t read_floats(const char *name, float *values) {
    FILE *file = fopen(folder_path(name), "rb");
    ck_assert_msg(file, "no %s", name);
    const size_t count = fread(values, sizeof *values, MOST_FLOATS, file);
    fclose(file);
    return count;
}

static double sum_of(const float *volumes, size_t volume) {
    double sum = 0;
    for (size_t i = 0; i < VOXELS; i++) sum += volumes[volume * VOXELS + i];
    return sum;
}

/* From the .mch: the sum of weight times path in mm, times exp(i omega t), over the photons of a detector, or
 * of all for 0. */
static double complex weighted_path(size_t detector, size_t gate, double omega, double *weights) {
    static float mch[MOST_FLOATS];
    read_floats("first.mch", mch);
    uint32_t saved;
    memcpy(&saved, mch + 7, sizeof saved);
    ck_assert_uint_gt(saved, 500);
    double complex sum = *weights = 0;
    for (const float *row = mch + MCH_HEADER; saved--; row += COLUMNS) {
        const double path = row[1] * EDGE, time = path * INDEX / LIGHT_SPEED, weight = exp(-MUA * path);
        if (detector && row[0] != (float)detector) continue;
        *weights += weight;
        if ((size_t)(time / GATE) == gate) sum += weight * path * cexp(I * omega * time);
    }
    return sum;
}

static const struct {
    const char *options;
    size_t first_detector, maps;
    bool is_complex, is_raw;
} REPLAYS[] = {{"-E first.mch -O j", 0, .maps = 1},
               {"-E first.mch -O j -Y 2", 2, .maps = 1},
               {"-E first_detp.jdat -O j -Y -1", 1, .maps = 2},
               {"-E first.mch -O j -Y 1 -U 0", 1, .maps = 1, .is_raw = true},
               {"-E first.mch -O r -Y -1 " MODULATED, 1, .maps = 2, .is_complex = true}};

START_TEST(a_jacobian_sums_to_the_paths_of_the_first_run) {
    static float maps[MOST_FLOATS];
    write_cube(1);
    succeeded(
        command_run(MCX "-q 1 %s", strstr(REPLAYS[_i].options, "jdat") ? "&& " MCX "-q 1 -F jnii" : ""));
    succeeded(command_run(MCX "-s again -n 77 -d 0 %s", REPLAYS[_i].options));
    const size_t frames = REPLAYS[_i].maps * GATES;
    ck_assert_uint_eq(read_floats("again.mc2", maps), frames * VOXELS * (1 + REPLAYS[_i].is_complex));
    for (size_t frame = 0; frame < frames; frame++) {
        double weights;
        double complex wanted = weighted_path(REPLAYS[_i].first_detector + frame / GATES, frame % GATES,
                                              REPLAYS[_i].is_complex * OMEGA, &weights);
        wanted /= REPLAYS[_i].is_raw ? EDGE : weights;
        const double complex found = REPLAYS[_i].is_complex
                                         ? -sum_of(maps, frame) - I * sum_of(maps, frames + frame)
                                         : sum_of(maps, frame);
        ck_assert_msg(cabs(found - wanted) < 1e-3 * cabs(wanted), "frame %zu: %g%+gi, not %g%+gi", frame,
                      creal(found), cimag(found), creal(wanted), cimag(wanted));
    }
}
END_TEST

/* Without scattering, the weight at depth z is exp(-k z) with k = mua + i omega n / c. The noise is that of
 * the places of deposits within a voxel. */
START_TEST(modulated_light_follows_beers_law) {
    static float volume[MOST_FLOATS];
    write_cube(0);
    succeeded(command_run(MCX "-O r " MODULATED "&& " MCX "-s real " MODULATED
                              "&& cmp -n %zu first.mc2 real.mc2",
                          sizeof(float) * GATES * VOXELS));
    ck_assert_uint_eq(read_floats("real.mc2", volume), (size_t)GATES * VOXELS);
    ck_assert_uint_eq(read_floats("first.mc2", volume), (size_t)2 * GATES * VOXELS);
    const double complex k = MUA + I * OMEGA * INDEX / LIGHT_SPEED;
    for (size_t z = 0; z < 6; z++) {
        const size_t voxel = (z * 6 + 2) * 6 + 2;
        const double complex found = (volume[voxel] + I * volume[(size_t)GATES * VOXELS + voxel]) * GATE *
                                     1e-9 * pow(EDGE, 3),
                             wanted = cexp(-k * (double)z * EDGE) * (1 - cexp(-k * EDGE)) / k;
        ck_assert_double_lt(cabs(found / wanted - 1), 4 * cimag(k) * EDGE / sqrt(12 * 10000.0));
    }
}
END_TEST

START_TEST(the_length_output_sums_to_the_weighted_path) {
    static float volume[MOST_FLOATS];
    write_cube(0);
    succeeded(command_run(MCX "-O l -n 100"));
    read_floats("first.mc2", volume);
    assert_close(sum_of(volume, 0) * EDGE, (1 - exp(-MUA * 6 * EDGE)) / MUA, 1e-4);
}
END_TEST

/* In a scene of turbid's own, also where packets split or carry a polarisation. */
START_TEST(frequency_zero_gives_the_steady_values) {
    static const char *const KEYS[][2] = {{"", ""}, {"importance: d", ""}, {"", ", analyser: 0"}};
    const Simulation *run =
        simulate("units: mm\nphotons: 2000\n%s\nmedia: {it: {mua: 0.1, mus: 2, depolarises: true}}\n"
                 "geometry: {type: layers, layers: [{medium: it, thickness: 3}]}\nsource: {type: pencil}\n"
                 "detectors: {d: {position: [2, 0, 0], radius: 1}}\ntallies:\n"
                 "  field: {quantity: fluence%s}\n  wave: {quantity: fluence, modulation: [0, 9000]%s}\n"
                 "  path: {quantity: sensitivity}\n  swing: {quantity: sensitivity, signal: steady, "
                 "modulation: [0, 9000]}\n",
                 KEYS[_i][0], KEYS[_i][1], KEYS[_i][1]);
    assert_close(simulated_bin(run, "wave", 0).mean, simulated_bin(run, "field", 0).mean, 1e-5);
    assert_close(simulated_bin(run, "swing", 0).mean, simulated_bin(run, "path", 0).mean, 1e-5);
    ck_assert_double_lt(simulated_bin(run, "wave", 1).mean, 0.99 * simulated_bin(run, "wave", 0).mean);
    ck_assert_double_lt(simulated_bin(run, "swing", 1).mean, 0.99 * simulated_bin(run, "swing", 0).mean);
}
END_TEST

static const char *const REFUSALS[][2] = {{"-O j", "needs the seed file"},
                                          {"-O r", "needs a Frequency"},
                                          {"-E first.mch", "the choices are j and r"},
                                          {"-E first.mch -O p", "coefficient: musp"},
                                          {"-E first.mch -O j -Y 3", "from -1 to 2"},
                                          {"-E bare.mch -O j", "has no seeds"},
                                          {"-E cut.mch -O j", "cut off before the end of its seeds"},
                                          {"-E none.jdat -O j", "cannot read none.jdat"}};

START_TEST(a_replay_that_cannot_be_made_names_the_cause) {
    write_cube(1);
    succeeded(command_run(MCX "-q 1 -n 300 && head -c 80 first.mch >cut.mch && " MCX "-s bare -n 300"));
    const Command run = command_run(MCX "-s again %s", REFUSALS[_i][0]);
    ck_assert_msg(run.status != 0 && strstr(run.err, REFUSALS[_i][1]), "%s", run.err);
}
END_TEST

SUITE(mcx_replay) {
    tcase_add_loop_test(tests, a_jacobian_sums_to_the_paths_of_the_first_run, 0,
                        sizeof REPLAYS / sizeof *REPLAYS);
    tcase_add_test(tests, modulated_light_follows_beers_law);
    tcase_add_loop_test(tests, frequency_zero_gives_the_steady_values, 0, 3);
    tcase_add_test(tests, the_length_output_sums_to_the_weighted_path);
    tcase_add_loop_test(tests, a_replay_that_cannot_be_made_names_the_cause, 0,
                        sizeof REFUSALS / sizeof *REFUSALS);
}
