/* The public functions for a result as a whole. */
#include "api/result.h"

#include "api/options.h"
#include "api/report.h"
#include "result/derived.h"
#include "run/output.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

TurbidResult *result_handle_create(TurbidError *error) {
    TurbidResult *handle = calloc(1, sizeof *handle);
    if (!handle) error_set(error, TURBID_FAILED, "out of memory");
    return handle;
}

bool result_handle_index(TurbidResult *handle, const char *name, TurbidError *error) {
    snprintf(handle->name, sizeof handle->name, "%s", *name ? name : "the result");
    handle->summary = result_json(&handle->result);
    if (!handle->summary) return fail(error, "out of memory");
    return arrays_list(&handle->result, handle->file, &handle->arrays, error);
}

bool result_handle_attach(TurbidResult *handle, const char *path, TurbidError *error) {
    Result header;
    handle->file = result_open_any(path, &header, error);
    const bool is_same = strcmp(header.summary.digest, handle->result.summary.digest) == 0;
    result_free(&header);
    return handle->file && (is_same || fail(error, "%s changed while it was read", path));
}

ResultSource result_handle_source(TurbidResult *handle) {
    return (ResultSource){&handle->result, handle->file, .name = handle->name};
}

bool result_handle_load_points(TurbidResult *handle, TurbidError *error) {
    return !handle->file || sums_exist(&handle->result.sums) ||
           result_read_points(handle->file, &handle->result, error);
}

TurbidResult *turbid_result_open(const char *path, TurbidError *error) {
    TurbidResult *handle = result_handle_create(error);
    if (!handle) return NULL;
    handle->file = result_open_any(path, &handle->result, error);
    if (handle->file && result_handle_index(handle, path, error)) return handle;
    turbid_result_free(handle);
    return NULL;
}

bool turbid_result_save(TurbidResult *result, const char *path, bool replace, TurbidError *error) {
    if (!result->summary) return refuse(error, "only rank 0 has the result");
    if (!summary_is_done(&result->result.summary) && !result->file)
        return refuse(error, "the run is unfinished, and has no result to save");
    if (summary_is_derived(&result->result.summary))
        return refuse(error, "%s is %s, which has no exact sums to save; copy the file instead", result->name,
                      derived_name(&result->result));
    struct stat existing;
    if (!replace && lstat(path, &existing) == 0) return refuse(error, "%s exists, and is kept", path);
    output_file_sweep(path);
    TRY(output_file_probe(path, error));
    if (result->file) TRY(result_load(result->file, &result->result, error));
    return run_output_save(&(RunOutput){.path = path, .force = replace}, &result->result, error);
}

void turbid_result_free(TurbidResult *result) {
    if (!result) return;
    result_close(result->file);
    result_free(&result->result);
    free(result->summary);
    free(result->arrays.items);
    free(result);
}

bool turbid_result_status(TurbidResult *result, TurbidError *error) {
    if (!result->summary) return true;
    if (strcmp(result->result.summary.status, STATUS_UNFINISHED) == 0)
        return fail_as_unfinished(NULL, &result->result, error);
    if (result->result.kind != PROBLEM_GRATING) return true;
    return result_handle_load_points(result, error) && check_converged(&result->result, error);
}

const char *turbid_result_summary(const TurbidResult *result) {
    return result->summary ? result->summary : "{}";
}

bool turbid_result_report(TurbidResult *result, const char *const *options, const TurbidListener *listener,
                          TurbidError *error) {
    TRY(options_check(options, (const char *const[]){"json", NULL}, error));
    if (!result->summary) return true;
    TRY(result_handle_load_points(result, error));
    Report report = {result->name, listener, .as_json = options_find(options, "json") != NULL};
    return report_result(&report, &result->result, error);
}

bool turbid_result_total(const TurbidResult *result, const char *name, double *mean, double *standard_error,
                         TurbidError *error) {
    if (result->result.kind == PROBLEM_GRATING)
        return refuse(error, "a grating has no balance; read a tally such as totals/reflected");
    if (result->result.scene.sweep)
        return refuse(error, "a sweep has a balance for each point; read '%s' as a tally", name);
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
