#include "api/handles.h"
#include "run/output.h"
#include "run/run.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Takes over the result and its file. */
static TurbidResult *handle_of(Result *result, ResultFile *file, TurbidError *error) {
    char *summary = result_json(result);
    size_t count;
    Series *series = series_list(&result->scene, &count);
    TurbidResult *handle = summary && series ? malloc(sizeof *handle) : NULL;
    if (handle) {
        *handle = (TurbidResult){*result, file, summary, series, count};
    } else {
        free(summary);
        free(series);
        result_close(file);
        result_free(result);
        error_set(error, TURBID_FAILED, "out of memory");
    }
    return handle;
}

TurbidResult *turbid_run(const TurbidScene *scene, uint32_t threads, TurbidError *error) {
    Communicator *comm = comm_open_alone(error);
    if (!comm) return NULL;
    Result result;
    const bool ok = run_scene(comm, &scene->scene, &(RunOptions){.threads = threads}, &result, error);
    comm_close(comm);
    return ok ? handle_of(&result, NULL, error) : NULL;
}

TurbidResult *turbid_result_open(const char *path, TurbidError *error) {
    Result result;
    ResultFile *file = result_open(path, &result, error);
    if (!result.scene.sweep) return file ? handle_of(&result, file, error) : NULL;
    result_close(file);
    result_free(&result);
    error_set(error, TURBID_BAD_INPUT, "%s holds a sweep, which the library does not read", path);
    return NULL;
}

bool turbid_result_save(TurbidResult *result, const char *path, bool replace, TurbidError *error) {
    struct stat existing;
    if (!replace && lstat(path, &existing) == 0) return refuse(error, "%s exists, and is kept", path);
    if (result->file && result->result.scene.records)
        return refuse(error,
                      "the library does not read records, so saving would lose them; copy the file instead");
    if (result->file && !result_read_volume(result->file, &result->result.scene, error)) return false;
    /* A file's sums are loaded into a copy, so that they take memory only while they are written. */
    Result whole = result->result;
    const bool ok = output_file_probe(path, error) &&
                    (!result->file || result_read_sums(result->file, &whole, error)) &&
                    run_output_save(&(RunOutput){.path = path, .force = replace}, &whole, error);
    if (result->file) sums_free(&whole.sums);
    return ok;
}

void turbid_result_free(TurbidResult *result) {
    if (!result) return;
    result_close(result->file);
    result_free(&result->result);
    free(result->summary);
    free(result->series);
    free(result);
}

const char *turbid_result_summary(const TurbidResult *result) { return result->summary; }

bool turbid_result_total(const TurbidResult *result, const char *name, double *mean, double *standard_error,
                         TurbidError *error) {
    const Summary *summary = &result->result.summary;
    for (size_t i = 0; i < summary->balance_count; i++) {
        const BalanceEntry *entry = &summary->balance[i];
        if (strcmp(entry->name, name) != 0) continue;
        *mean = entry->value.mean;
        *standard_error = entry->value.error;
        return true;
    }
    return refuse(error, "the balance has no entry '%s'", name);
}
