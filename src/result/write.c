/* Writes what the files of all kinds of problem share. */
#include "h5/array.h"
#include "result/exact.h"
#include "result/file_types.h"
#include "result/problem_type.h"

#include <stdlib.h>
#include <string.h>

void write_list(Container *file, Handle parent, const char *name, Handle type, uint64_t count,
                const void *values, bool compress) {
    const Array array = array_create(file, parent, name, type, list_shape(count), compress);
    array_write(file, &array, (Range){0, count}, values);
    release(file, array.dataset);
    release(file, type);
}

static void write_summary(Container *file, const Summary *summary, const char *json) {
    attribute_write(file, file->root, "format_version", TYPE_UINT64, &(uint64_t){FORMAT_VERSION});
    const Handle line = text_type(file, strlen(json) + 1);
    attribute_write(file, file->root, "summary", line, json);
    release(file, line);
    for (const SummaryField *field = SUMMARY_FIELDS; field->name; field++) {
        const Handle type = field_type(file, field->type);
        attribute_write(file, file->root, field->name, type, (const char *)summary + field->offset);
        release(file, type);
    }
}

static void write_exact(Container *file, const Result *result, const uint64_t *first_photon) {
    const Handle group = group_create(file, file->root, "exact");
    if (first_photon) attribute_write(file, group, "first_photon", TYPE_UINT64, first_photon);
    attribute_write(file, group, "items", TYPE_UINT64, &result->sums.items);
    attribute_write(file, group, "batches", TYPE_UINT64, &result->sums.batches);
    bool with_parts = false;
    for (size_t i = 0; i < result->range_count; i++) with_parts |= result->ranges[i].parts.end > 0;
    write_list(file, group, "ranges", seed_range_type(file, with_parts), result->range_count, result->ranges,
               false);
    exact_write(file, group, result, first_photon ? ROLE_SHARD : ROLE_RESULT);
    release(file, group);
}

void write_problem_text(Container *file, const char *name, const char *text) {
    require(file, text != NULL);
    if (!text) return;
    write_list(file, file->root, name, text_type(file, strlen(text) + 1), 1, text, false);
    /* h5netcdf opens a group only if each list in it has a scale, or is one. */
    const Handle dataset = array_open(file, name, NO_HANDLE).dataset;
    scale_declare(file, dataset, name);
    release(file, dataset);
}

/* Only a shard has a `first_photon`. */
static bool write_file(const Result *result, const uint64_t *first_photon, const struct Packers *packers,
                       const char *path, const char *name, TurbidError *error) {
    char *json = result_json(result);
    Container file = container_create(path);
    file.threads = result->summary.threads;
    file.packers = packers;
    require(&file, json != NULL);
    if (json) {
        write_summary(&file, &result->summary, json);
        write_exact(&file, result, first_photon);
        problem_type(result->kind)->write(&file, result, first_photon ? ROLE_SHARD : ROLE_RESULT);
    }
    free(json);
    if (!container_close(&file))
        return fail(error, "cannot write %s: %s", name, file.cause ? strerror(file.cause) : "HDF5 failed");
    return sums_check_intact(&result->sums, error);
}

bool result_write(const Result *result, const char *path, const char *name, TurbidError *error) {
    return write_file(result, NULL, NULL, path, name, error);
}

bool result_write_with(const Result *result, const struct Packers *packers, const char *path,
                       const char *name, TurbidError *error) {
    return write_file(result, NULL, packers, path, name, error);
}

bool shard_write(const Result *result, uint64_t first_photon, const char *path, const char *name,
                 TurbidError *error) {
    return write_file(result, &first_photon, NULL, path, name, error);
}
