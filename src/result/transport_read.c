/* Reads the header and the estimates of a result of transport. */
#include "geometry/kinds.h"
#include "h5/array.h"
#include "result/exact.h"
#include "result/file_types.h"
#include "result/format1.h"
#include "result/importance_file.h"
#include "result/mesh.h"
#include "result/tables.h"
#include "result/transport_file.h"
#include "result/voxels.h"
#include "scene/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool transport_read_problem(ResultFile *file, Result *result, TurbidError *error) {
    Scene *scene = &result->scene;
    Container *container = &file->container;
    char *text = read_text(container, "/scene"), name[PATH_MAX + NAME_SIZE];
    snprintf(name, sizeof name, "%s/scene", file->path);
    const bool ok = intact(file, "its scene", error) && tables_read(container, &file->tables, error) &&
                    intact(file, "its tables", error) &&
                    stored_scene_read(name, text, GEOMETRY_KINDS, &file->tables, scene, error);
    free(text);
    if (!ok) return false;
    if (file->format == 1) format1_complete_scene(scene);
    if (scene->importance.goal_count) importance_read(container, scene);
    TRY(intact(file, "its importance map", error));
    file->points = scene_points(scene);
    if (!scene->sweep) return true;
    const Handle type = text_type(container, sizeof scene->sweep->digest);
    attribute_read(container, "/sweep", "digest", type, scene->sweep->digest);
    release(container, type);
    require(container, *scene->sweep->digest);
    return intact(file, "its sweep", error);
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

/* That of a sweep follows from its exact sums, point by point. */
static bool read_balance(ResultFile *file, Result *result, TurbidError *error) {
    Summary *summary = &result->summary;
    summary->balance_count = result->scene.sweep ? 0 : balance_count(&result->scene);
    for (size_t i = 0; i < summary->balance_count; i++) {
        BalanceEntry *entry = &summary->balance[i];
        entry->name = balance_name(&result->scene, i);
        char group[NAME_SIZE];
        snprintf(group, sizeof group, "/balance/%s", entry->name);
        read_part(&file->container, group, "mean", 1, (Range){0, 1}, &entry->value.mean);
        read_part(&file->container, group, "stderr", 1, (Range){0, 1}, &entry->value.error);
    }
    return intact(file, "its summary", error);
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
    const bool lacks_all = file->role == ROLE_SHARD && file->format == 1;
    file->lacks_volume = result->lacks_volume =
        geometry_has_bulk(&result->scene.geometry) && (lacks_all || strstr(lacks, "volume"));
    result->lacks_points = result->scene.sweep && (lacks_all || strstr(lacks, "points"));
    return intact(file, "its summary", error);
}

void transport_adopt_quanta(ResultFile *file, Scene *scene) {
    Container *container = &file->container;
    const BlockTable *table = &file->map.memory;
    if (container->failed) return;
    map_quanta_to_memory(&file->map);
    const size_t count = table->points * table->count;
    free(scene->quanta);
    scene->quanta = calloc(count, sizeof *scene->quanta);
    require(container, scene->quanta != NULL);
    if (scene->quanta) memcpy(scene->quanta, table->quanta, count * sizeof *scene->quanta);
}

static bool read_summary_sums(ResultFile *file, Result *result, TurbidError *error) {
    const uint64_t counters = summary_counters(&result->scene);
    if (!counters) return true;
    TRY(sums_create(&result->summary_sums, counters, error));
    result->summary_sums.items = result->sums.items;
    result->summary_sums.batches = result->sums.batches;
    exact_read_first(file, &result->summary_sums);
    return intact(file, "its exact sums", error);
}

bool transport_open_sums(ResultFile *file, Result *result, TurbidError *error) {
    TRY(read_balance(file, result, error));
    exact_read_blocks(file, result);
    exact_map_blocks(file, result);
    transport_adopt_quanta(file, &result->scene);
    TRY(intact(file, "its exact sums", error));
    TRY(read_summary_sums(file, result, error));
    return read_lacks(file, result, error);
}

static bool series_intact(const ResultFile *file, const Series *series, TurbidError *error) {
    char part[3 * NAME_SIZE];
    snprintf(part, sizeof part, "the tally %s", series->name);
    return intact(file, part, error);
}

bool result_stores_series(ResultFile *file, const Series *series) {
    char path[4 * NAME_SIZE];
    snprintf(path, sizeof path, "%s/%s", series->group, COMPONENT_DATASETS[COMPONENT_MEAN][0]);
    return !is_adjoint(&series->tally) || has_link(&file->container, path);
}

bool result_read_series(ResultFile *file, const Series *series, Component component, Range bins,
                        double *values, double *standard_error, TurbidError *error) {
    for (size_t i = 0; i < 2; i++)
        read_part(&file->container, series->group, COMPONENT_DATASETS[component][i],
                  file->points * tally_bins(&series->tally), bins, i ? standard_error : values);
    return series_intact(file, series, error);
}

bool result_read_summary_array(ResultFile *file, const SummaryArray *array, uint64_t each, Range elements,
                               double *values, double *standard_error, TurbidError *error) {
    for (size_t i = 0; i < 2 && array->datasets[i]; i++)
        read_part(&file->container, array->group, array->datasets[i], file->points * each, elements,
                  i ? standard_error : values);
    return intact(file, array->name, error);
}

static bool verify_series(ResultFile *file, const Series *series, TurbidError *error) {
    Container *container = &file->container;
    const size_t arrays = result_stores_series(file, series) ? 2 * tally_components(&series->tally) : 0;
    for (size_t i = 0; i < arrays; i++) {
        char path[4 * NAME_SIZE];
        snprintf(path, sizeof path, "%s/%s", series->group, COMPONENT_DATASETS[i / 2][i % 2]);
        const Array array = array_open(container, path, NO_HANDLE);
        release(container, array.dataset);
        require(container, shape_elements(&array.shape) == file->points * tally_bins(&series->tally));
    }
    verify_checksums(container, series->group, file->most_elements);
    return series_intact(file, series, error);
}

static bool verify_all_series(ResultFile *file, const Scene *scene, TurbidError *error) {
    size_t count;
    Series *list = series_list(scene, &count);
    bool ok = list || fail(error, "out of memory");
    for (size_t i = 0; ok && i < count; i++) ok = verify_series(file, &list[i], error);
    free(list);
    return ok;
}

bool transport_verify_estimates(ResultFile *file, const Result *result, TurbidError *error) {
    const Scene *scene = &result->scene;
    TRY(verify_all_series(file, scene, error));
    if (geometry_has_regions(&scene->geometry) && !(scene->sweep && scene->sweep->reuses_paths))
        TRY(verify_part(file, "/tissues", "its tissues", error));
    if (scene->roi_count) TRY(verify_part(file, "/regions", "its regions", error));
    if (geometry_has_voxels(&scene->geometry) && !file->lacks_volume)
        TRY(verify_part(file, VOLUME_GROUP, "its volume", error));
    if (geometry_has_mesh(&scene->geometry) && !file->lacks_volume)
        TRY(verify_part(file, MESH_GROUP, "its mesh", error));
    if (scene->sweep && has_link(&file->container, SWEPT_MESHES_GROUP))
        TRY(verify_part(file, SWEPT_MESHES_GROUP, "its meshes", error));
    return true;
}
