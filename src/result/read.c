#include "h5/array.h"
#include "load/input.h"
#include "result/exact.h"
#include "result/file_types.h"
#include "result/format1.h"
#include "result/tables.h"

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

static bool read_scene(ResultFile *file, Scene *scene, TurbidError *error) {
    Container *container = &file->container;
    char *text = read_text(container, "/scene"), name[PATH_MAX + NAME_SIZE];
    snprintf(name, sizeof name, "%s/scene", file->path);
    const bool ok = intact(file, "its scene", error) && tables_read(container, &file->tables, error) &&
                    intact(file, "its tables", error) && scene_read_stored(name, text, scene, error);
    free(text);
    if (!ok) return false;
    if (file->format == 1) format1_complete_scene(scene);
    file->points = scene_points(scene);
    if (!scene->sweep) return true;
    const Handle type = text_type(container, sizeof scene->sweep->digest);
    attribute_read(container, "/sweep", "digest", type, scene->sweep->digest);
    release(container, type);
    require(container, *scene->sweep->digest);
    return intact(file, "its sweep", error);
}

static bool read_gratings(ResultFile *file, GratingSweep *gratings, TurbidError *error) {
    Container *container = &file->container;
    char *text = read_text(container, "/grating");
    const bool ok = intact(file, "its grating", error) &&
                    gratings_create(grating_input_read_stored(file->path, text, error), gratings, error);
    free(text);
    if (!ok) return false;
    const Array box = array_open(container, "/exact/orders", TYPE_INT32);
    array_read(container, &box, (Range){0, sizeof gratings->box / sizeof(int32_t)}, &gratings->box);
    release(container, box.dataset);
    return intact(file, "its orders", error);
}

static bool read_subject(ResultFile *file, Result *result, TurbidError *error) {
    return has_link(&file->container, "grating") ? read_gratings(file, &result->gratings, error)
                                                 : read_scene(file, &result->scene, error);
}

/* A span of GROUP/PART, which must have that many elements in all. */
static void read_part(Container *container, const char *group, const char *part, uint64_t elements,
                      Range span, double *values) {
    char path[4 * NAME_SIZE];
    snprintf(path, sizeof path, "%s/%s", group, part);
    const Array array = array_open(container, path, TYPE_DOUBLE);
    require(container, shape_elements(&array.shape) == elements);
    array_read(container, &array, span, values);
    release(container, array.dataset);
}

/* Words are printed without quoting. */
static bool is_plain_word(const char *word) {
    return !word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.+-_~")];
}

/* A grating has no scene. */
static bool read_summary(ResultFile *file, const Scene *scene, Summary *summary, TurbidError *error) {
    Container *container = &file->container;
    for (const SummaryField *field = SUMMARY_FIELDS; field->name; field++) {
        if (file->format == 1 && field->offset == offsetof(Summary, precision_watches_all)) continue;
        char *value = (char *)summary + field->offset;
        const Handle type = field_type(container, field->type);
        attribute_read(container, "/", field->name, type, value);
        release(container, type);
        require(container, field->type != FIELD_WORD || is_plain_word(value));
    }
    summary->balance_count = scene && !scene->sweep ? balance_count(scene) : 0;
    for (size_t i = 0; i < summary->balance_count; i++) {
        BalanceEntry *entry = &summary->balance[i];
        entry->name = TOTAL_NAMES[i];
        char group[NAME_SIZE];
        snprintf(group, sizeof group, "/balance/%s", entry->name);
        read_part(container, group, "mean", 1, (Range){0, 1}, &entry->value.mean);
        read_part(container, group, "stderr", 1, (Range){0, 1}, &entry->value.error);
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
    return intact(file, "its photon ranges", error);
}

static bool read_first_sums(ResultFile *file, Result *result, TurbidError *error) {
    exact_open(file, result);
    if (!intact(file, "its exact sums", error)) return false;
    const uint64_t counters = is_grating(result) ? 0 : summary_counters(&result->scene);
    if (!counters) return true;
    if (!sums_create(&result->head, counters, error)) return false;
    result->head.items = result->sums.items;
    result->head.batches = result->sums.batches;
    exact_read_first(file, &result->head);
    return intact(file, "its exact sums", error);
}

/* Without `first_photon`, a shard is refused. */
static bool read_origin(ResultFile *file, const Result *result, uint64_t *first_photon, TurbidError *error) {
    Container *container = &file->container;
    file->is_shard = has_attribute(container, "/exact", "first_photon");
    if (file->is_shard && !first_photon)
        return refuse(error, "%s is not a turbid result: it is a piece of a checkpoint", file->path);
    if (file->is_shard)
        attribute_read(container, "/exact", "first_photon", TYPE_UINT64, first_photon);
    else if (first_photon && result->range_count)
        *first_photon = result->ranges->photons.first;
    return intact(file, "its photon ranges", error);
}

/* A result says what it lacks, so that anything else that is missing counts as damage. */
static bool read_lacks(ResultFile *file, Result *result, TurbidError *error) {
    Container *container = &file->container;
    char lacks[WORD_SIZE] = "";
    if (has_attribute(container, "/", "lacks")) {
        const Handle type = field_type(container, FIELD_WORD);
        attribute_read(container, "/", "lacks", type, lacks);
        release(container, type);
    }
    const bool lacks_all = file->is_shard && file->format == 1;
    file->lacks_volume = result->lacks_volume =
        result->scene.geometry.type == GEOMETRY_VOXELS && (lacks_all || strstr(lacks, "volume"));
    result->lacks_points = result->scene.sweep && (lacks_all || strstr(lacks, "points"));
    return intact(file, "its summary", error);
}

bool result_is_shard(const ResultFile *file) { return file->is_shard; }

bool has_other_format(const char *path) {
    Container container = container_open(path);
    uint64_t format = FORMAT_VERSION;
    attribute_read(&container, "/", "format_version", TYPE_UINT64, &format);
    return container_close(&container) && !is_known_format(format);
}

ResultFile *result_open(const char *path, Result *result, TurbidError *error) {
    ResultFile *file = result_open_any(path, result, error);
    if (!is_grating(result) && !result->lacks_points) return file;
    error_set(error, TURBID_BAD_INPUT,
              is_grating(result)
                  ? "%s holds a grating's efficiencies, not a run of photons"
                  : "%s lacks the scenes of its points; merge it with a result of the same sweep",
              path);
    result_close(file);
    result_free(result);
    return NULL;
}

ResultFile *result_open_any(const char *path, Result *result, TurbidError *error) {
    return shard_open(path, result, NULL, error);
}

ResultFile *shard_open(const char *path, Result *result, uint64_t *first_photon, TurbidError *error) {
    *result = (Result){0};
    ResultFile *file = calloc(1, sizeof *file);
    if (!file) {
        error_set(error, TURBID_FAILED, "out of memory");
        return NULL;
    }
    file->container = (Container){.root = NO_HANDLE};
    snprintf(file->path, sizeof file->path, "%s", path);
    if (open_container(file, error) && check_format(file, error) && read_subject(file, result, error) &&
        read_summary(file, is_grating(result) ? NULL : &result->scene, &result->summary, error) &&
        read_ranges(file, result, error) && read_first_sums(file, result, error) &&
        read_origin(file, result, first_photon, error) && read_lacks(file, result, error))
        return file;
    result_free(result);
    result_close(file);
    return NULL;
}

void result_close(ResultFile *file) {
    if (!file) return;
    container_close(&file->container);
    map_free(&file->map);
    table_set_free(&file->tables);
    free(file);
}

bool result_read_head(const char *path, Result *result, TurbidError *error) {
    ResultFile *file = result_open(path, result, error);
    const bool opened = file != NULL;
    result_close(file);
    return opened;
}

bool series_intact(const ResultFile *file, const Series *series, TurbidError *error) {
    char part[3 * NAME_SIZE];
    snprintf(part, sizeof part, "the tally %s", series->name);
    return intact(file, part, error);
}

bool result_read_series(ResultFile *file, const Series *series, Component component, Range bins,
                        double *values, double *standard_error, TurbidError *error) {
    for (size_t i = 0; i < 2; i++)
        read_part(&file->container, series->group, COMPONENT_DATASETS[component][i],
                  file->points * tally_bins(&series->tally), bins, i ? standard_error : values);
    return series_intact(file, series, error);
}

bool result_read_bins(ResultFile *file, const Tally *tally, Range bins, double *mean, double *standard_error,
                      TurbidError *error) {
    const Series series = tally_series(tally);
    return result_read_series(file, &series, COMPONENT_MEAN, bins, mean, standard_error, error);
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
        return refuse(error, "%s holds a convolution, which has no exact sums", file->path);
    if (result->sums.sum) return true;
    Sums sums;
    if (!sums_create(&sums, result_counters(result), error)) return false;
    sums.items = result->sums.items;
    sums.batches = result->sums.batches;
    result->sums = sums;
    return result_stream_sums(file, result, &result->sums, error);
}

bool result_stream_sums(ResultFile *file, const Result *head, Sums *into, TurbidError *error) {
    exact_read_all(file, head, into);
    return intact(file, "its exact sums", error);
}
