#include "h5/array.h"
#include "result/derived.h"
#include "result/exact.h"
#include "result/file_types.h"
#include "result/problem_type.h"
#include "scene/adjoint.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool intact(const ResultFile *file, const char *part, TurbidError *error) {
    return !file->container.failed || refuse(error, "%s is damaged: cannot read %s", file->path, part);
}

static bool open_container(ResultFile *file, TurbidError *error) {
    struct stat status;
    if (stat(file->path, &status) != 0 || access(file->path, R_OK) != 0)
        return refuse(error, "cannot read %s: %s", file->path, strerror(errno));
    if (!S_ISREG(status.st_mode)) return refuse(error, "%s is not a turbid result: not a file", file->path);
    file->container = container_open(file->path);
    if (!file->container.failed) return true;
    if (is_hdf5_file(file->path)) return refuse(error, "%s is damaged or cut short", file->path);
    return refuse(error, "%s is not a turbid result: not an HDF5 file", file->path);
}

static bool is_known_format(uint64_t format) { return format >= 1 && format <= FORMAT_VERSION; }

static bool check_format(ResultFile *file, TurbidError *error) {
    Container *container = &file->container;
    if (!has_attribute(container, "/", "format_version") && !container->failed)
        return refuse(error, "%s is not a turbid result: it has no format_version", file->path);
    attribute_read(container, "/", "format_version", TYPE_UINT64, &file->format);
    if (!intact(file, "its format_version", error)) return false;
    return is_known_format(file->format) ||
           refuse(error,
                  "%s has format version %" PRIu64 ", but turbid " TURBID_VERSION " reads versions 1 to %d",
                  file->path, file->format, FORMAT_VERSION);
}

/* Words are printed without quoting. */
static bool is_plain_word(const char *word) {
    return !word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.+-_~")];
}

static bool read_summary(ResultFile *file, Summary *summary, TurbidError *error) {
    Container *container = &file->container;
    for (const SummaryField *field = SUMMARY_FIELDS; field->name; field++) {
        if (file->format == 1 && field->offset == offsetof(Summary, precision_watches_all)) continue;
        char *value = (char *)summary + field->offset;
        const Handle type = field_type(container, field->type);
        attribute_read(container, "/", field->name, type, value);
        release(container, type);
        require(container, field->type != FIELD_WORD || is_plain_word(value));
    }
    return intact(file, "its summary", error);
}

static bool read_ranges(ResultFile *file, Result *result, TurbidError *error) {
    Container *container = &file->container;
    uint64_t count = 0;
    result->ranges = read_list(container, "/exact/ranges", seed_range_type(container, true), &count);
    result->range_count = count;
    attribute_read(container, "/exact", "items", TYPE_UINT64, &result->sums.items);
    attribute_read(container, "/exact", "batches", TYPE_UINT64, &result->sums.batches);
    if (has_attribute(container, "/exact", "first_photon")) {
        file->role = ROLE_SHARD;
        attribute_read(container, "/exact", "first_photon", TYPE_UINT64, &file->first_photon);
    } else if (result->ranges && count) {
        file->first_photon = result->ranges->photons.first;
    }
    return intact(file, "its photon ranges", error);
}

bool result_is_shard(const ResultFile *file) { return file->role == ROLE_SHARD; }

uint64_t result_first_photon(const ResultFile *file) { return file->first_photon; }

bool has_other_format(const char *path) {
    Container container = container_open(path);
    uint64_t format = FORMAT_VERSION;
    attribute_read(&container, "/", "format_version", TYPE_UINT64, &format);
    return container_close(&container) && !is_known_format(format);
}

/* A file without any kind's dataset is taken for one of transport, whose reader then refuses it. */
static ProblemKind stored_kind(Container *container) {
    for (ProblemKind kind = 0; kind < PROBLEM_KINDS; kind++)
        if (has_link(container, problem_type(kind)->dataset)) return kind;
    return PROBLEM_TRANSPORT;
}

static bool read_header(ResultFile *file, Result *result, TurbidError *error) {
    TRY(open_container(file, error));
    TRY(check_format(file, error));
    result->kind = stored_kind(&file->container);
    const ProblemType *type = problem_type(result->kind);
    TRY(type->read_problem(file, result, error));
    TRY(read_summary(file, &result->summary, error));
    TRY(read_ranges(file, result, error));
    return type->open_sums(file, result, error);
}

static ResultFile *give_up(ResultFile *file, Result *result) {
    result_free(result);
    result_close(file);
    return NULL;
}

ResultFile *shard_open(const char *path, Result *result, TurbidError *error) {
    *result = (Result){0};
    ResultFile *file = calloc(1, sizeof *file);
    if (!file) {
        error_set(error, TURBID_FAILED, "out of memory");
        return NULL;
    }
    file->container = (Container){.root = NO_HANDLE};
    snprintf(file->path, sizeof file->path, "%s", path);
    return read_header(file, result, error) ? file : give_up(file, result);
}

ResultFile *result_open_any(const char *path, Result *result, TurbidError *error) {
    ResultFile *file = shard_open(path, result, error);
    if (!file || !result_is_shard(file)) return file;
    error_set(error, TURBID_BAD_INPUT, "%s is not a turbid result: it is a piece of a checkpoint", path);
    return give_up(file, result);
}

bool result_check_transport(const char *path, const Result *result, TurbidError *error) {
    if (result->kind != PROBLEM_TRANSPORT)
        return refuse(error, "%s holds %s, not a run of photons", path,
                      problem_type(result->kind)->words.contents);
    return !result->lacks_points ||
           refuse(error, "%s lacks the scenes of its points; merge it with a result of the same sweep", path);
}

ResultFile *result_open(const char *path, Result *result, TurbidError *error) {
    ResultFile *file = result_open_any(path, result, error);
    return !file || result_check_transport(path, result, error) ? file : give_up(file, result);
}

void result_close(ResultFile *file) {
    if (!file) return;
    container_close(&file->container);
    map_free(&file->map);
    table_set_free(&file->tables);
    free(file);
}

bool result_read_header(const char *path, Result *result, TurbidError *error) {
    ResultFile *file = result_open(path, result, error);
    const bool opened = file != NULL;
    result_close(file);
    return opened;
}

uint64_t result_nonzero_counters(ResultFile *file) {
    const Array array = array_open(&file->container, "/exact/sums", NO_HANDLE);
    uint64_t count = 0;
    for (uint64_t first = 0; !file->container.failed && first < shape_elements(&array.shape);
         first += CHUNK_ELEMENTS)
        if (array_has_chunk(&array, first)) count += CHUNK_ELEMENTS;
    release(&file->container, array.dataset);
    return count;
}

bool result_read_sums(ResultFile *file, Result *result, TurbidError *error) {
    if (summary_is_derived(&result->summary))
        return refuse(error, "%s holds %s, which has no exact sums", file->path, derived_name(result));
    if (result->sums.sum) return true;
    Sums sums;
    if (!sums_create(&sums, result_counters(result), error)) return false;
    sums.items = result->sums.items;
    sums.batches = result->sums.batches;
    const bool ok = result_stream_sums(file, result, &sums, error);
    if (ok)
        result->sums = sums;
    else
        sums_free(&sums);
    return ok;
}

bool result_stream_sums(ResultFile *file, const Result *header, Sums *into, TurbidError *error) {
    exact_read_all(file, header, into);
    return intact(file, "its exact sums", error);
}

bool result_read_points(ResultFile *file, Result *result, TurbidError *error) {
    if (sums_exist(&result->summary_sums)) return true;
    TRY(result_read_point_scenes(file, result, error));
    return result_read_sums(file, result, error);
}

bool result_read_inputs(ResultFile *file, Result *result, TurbidError *error) {
    const ProblemType *type = problem_type(result->kind);
    return !type->read_inputs || type->read_inputs(file, result, error);
}

bool result_load(ResultFile *file, Result *result, TurbidError *error) {
    const ProblemType *type = problem_type(result->kind);
    TRY(result_read_inputs(file, result, error));
    TRY(result_read_sums(file, result, error));
    return !type->read_records || type->read_records(file, result, error);
}

bool verify_part(ResultFile *file, const char *path, const char *part, TurbidError *error) {
    verify_checksums(&file->container, path, file->most_elements);
    return intact(file, part, error);
}

/* Estimates have a counter each. The other arrays that may be mostly zeros are labels and the records'.
 */
static uint64_t most_elements(const Result *header) {
    const Scene *scene = &header->scene;
    const uint64_t *size = scene->geometry.size;
    return result_counters(header) + (has_adjoint_tally(scene) ? MOST_STORED_PRODUCTS : 0) +
           size[0] * size[1] * size[2] + scene->geometry.element_count + scene->geometry.cut_words +
           (scene->records ? scene->records * (scene_region_count(scene) + 3) : 0);
}

bool result_verify(ResultFile *file, const Result *header, TurbidError *error) {
    file->most_elements = most_elements(header);
    TRY(problem_type(header->kind)->verify_estimates(file, header, error));
    return verify_part(file, "/exact/sums", "its exact sums", error);
}
