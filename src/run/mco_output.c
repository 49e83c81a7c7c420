#include "run/mco_output.h"

#include "formats/mcml/mco_write.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

/* 0 if the file holds more photons than the scene, or others. */
static uint64_t first_photons_held(const char *path, const Scene *scene, uint64_t first_photon) {
    struct stat file;
    const uint64_t held =
        stat(path, &file) == 0 && S_ISREG(file.st_mode) ? mco_photons_held(path, scene, first_photon) : 0;
    return held <= scene->photons ? held : 0;
}

bool mco_output_plan(const RunOutput *output, const Scene *scene, uint64_t first_photon, bool *is_whole,
                     TurbidError *error) {
    if (output->input && same_file(output->input, output->path))
        return refuse(error, "the output %s is the input, which is never replaced", output->path);
    const uint64_t held = first_photons_held(output->path, scene, first_photon);
    *is_whole = !output->force && held == scene->photons;
    if (*is_whole) return true;
    struct stat existing;
    return output_file_probe(output->path, error) &&
           (output->force || held || lstat(output->path, &existing) != 0 ||
            refuse(error,
                   "%s exists, and is not of this run (its scene, seed, photons or physics version differ); "
                   "run in another folder, or replace it with " OPTION("force"),
                   output->path));
}

static bool write_file(const char *path, const char *name, const Result *result) {
    FILE *stream = fopen(path, "we");
    if (!stream) return false;
    mco_write(stream, result, name);
    const bool is_written = !ferror(stream);
    return fclose(stream) == 0 && is_written;
}

bool mco_output_save(const RunOutput *output, const char *name, const Result *result, TurbidError *error) {
    OutputFile file;
    if (!output_file_begin(&file, output->path, error)) {
        error->status = TURBID_FAILED; /* it was good when the run began */
        return false;
    }
    if (!write_file(file.temporary, name, result)) {
        error_set(error, TURBID_FAILED, "cannot write %s: %s", output->path, strerror(errno));
        output_file_discard(&file);
        return false;
    }
    if (!sums_check_intact(&result->sums, error)) {
        output_file_discard(&file);
        return false;
    }
    return run_output_finish(
        output, &file,
        output->force || first_photons_held(output->path, &result->scene, result->ranges->photons.first),
        error);
}

bool mco_output_restore(const RunOutput *output, const char *name, const char *result_path,
                        TurbidError *error) {
    Result result = {0};
    ResultFile *file = result_open(result_path, &result, error);
    const bool ok =
        file && result_read_sums(file, &result, error) && mco_output_save(output, name, &result, error);
    result_close(file);
    result_free(&result);
    return ok;
}
