/* What a result holds, through everything that reads one. */
#include "fuzz/checks.h"
#include "fuzz/originals.h"
#include "transport/model.h"

#include <stdio.h>
#include <turbid/turbid.h>

enum { MOST_READ = 256 };

static void read_tally(TurbidResult *result, const char *name) {
    size_t bins = 0;
    for (size_t axis = 0; turbid_tally_axis(result, name, axis, &bins); axis++) {
        turbid_tally_label(result, name, axis, bins - 1);
        turbid_tally_centre(result, name, axis, bins - 1);
    }
    const size_t size = turbid_tally_size(result, name), count = size < MOST_READ ? size : MOST_READ;
    double values[MOST_READ], errors[MOST_READ];
    TurbidError error = {0};
    if (!turbid_tally_read(result, name, size - count, count, values, errors, &error)) check_refusal(&error);
}

static bool read_arrays(const char *path, const Original *original, TurbidError *error) {
    (void)original;
    TurbidResult *result = turbid_result_open(path, error);
    for (size_t i = 0; result && turbid_tally_name(result, i); i++)
        read_tally(result, turbid_tally_name(result, i));
    const bool ok = result && turbid_result_save(result, sandbox_path("out.h5").text, true, error);
    turbid_result_free(result);
    return ok;
}

static bool describe(const char *path, const Original *original, TurbidError *error) {
    (void)original;
    return turbid_info(path, NULL, NULL, error) &&
           turbid_info(path, (const char *const[]){"json", NULL}, NULL, error);
}

static bool merge(const char *path, const Original *original, TurbidError *error) {
    const SandboxPath output = sandbox_output("out.h5");
    const char *const options[] = {output.text, "force", NULL};
    return turbid_merge((const char *const[]){path, NULL}, options, NULL, error) &&
           turbid_merge((const char *const[]){original->path, path, NULL}, options, NULL, error);
}

static const char *first_tally(const Original *original) {
    const Result *result = &original->result;
    return result->kind == PROBLEM_GRATING ? "reflected"
           : result->scene.tally_count     ? result->scene.tallies->name
                                           : NULL;
}

static bool export(const char *path, const Original *original, TurbidError *error) {
    const char *tally = first_tally(original);
    return turbid_export(path, tally, (const char *const[]){sandbox_output("out.csv").text, NULL}, NULL,
                         error) &&
           turbid_export(path, tally, (const char *const[]){sandbox_output("out.nii").text, NULL}, NULL,
                         error);
}

static bool query(const char *path, const Original *original, TurbidError *error) {
    return turbid_query(path, first_tally(original), NULL, NULL, error);
}

static bool convolve(const char *path, const Original *original, TurbidError *error) {
    (void)original;
    return turbid_convolve(
        path, (const char *const[]){sandbox_output("out.h5").text, "flat=0.01", "bins=2", "force", NULL},
        NULL, error);
}

/* As a run that goes on from it does, with the stored importance map. */
static bool build_model(const char *path, const Original *original, TurbidError *error) {
    (void)original;
    Result result;
    Model model = {0};
    ResultFile *file = result_open(path, &result, error);
    const bool ok =
        file && result_read_volume(file, &result.scene, error) && model_build(&result.scene, &model, error);
    model_free(&model);
    result_close(file);
    result_free(&result);
    return ok;
}

/* A scene may take its volume, or its source's orders, from a result. */
static bool use_in_scene(const char *path, const Original *original, TurbidError *error) {
    (void)error;
    static const char
        VOLUME[] = "units: mm\nmedia: {m: {mua: 1, mus: 1, g: 0, n: 1}}\nsource: {type: pencil}\n"
                   "geometry: {type: voxels, file: named.h5, labels: {1: m, 2: m}}\n",
        ORDERS[] = "units: mm\nmedia: {m: {mua: 1, mus: 1, g: 0, n: 1}}\n"
                   "source: {type: grating, orders: named.h5}\ngeometry: {type: infinite, medium: m}\n";
    const Sample sample = sandbox_beside(original->result.kind == PROBLEM_GRATING ? ORDERS : VOLUME, NULL, 0);
    demand(rename(path, sandbox_path("named").text) == 0, "cannot rename", path);
    check_runs(sample);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static bool (*const USES[])(const char *, const Original *, TurbidError *) = {
        read_arrays, describe, merge, export, query, convolve, build_model, use_in_scene};
    ByteStream edits = {bytes, size};
    const Original *original = choose_original(&edits);
    const size_t use = take(&edits, 1) % (sizeof USES / sizeof *USES);
    const SandboxPath path = sandbox_path("result.h5");
    copy_with_edits(original->path, path.text, edits);
    TurbidError error = {0};
    if (!USES[use](path.text, original, &error)) check_refusal(&error);
    return 0;
}
