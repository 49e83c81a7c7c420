#include "analysis/view/source.h"

#include "analysis/view/map_series.h"
#include "base/output_file.h"
#include "geometry/kinds.h"
#include "result/mesh.h"
#include "scene/copy.h"
#include "scene/geometry_kind.h"
#include "scene/tables.h"
#include "scene/text.h"
#include "tally/parts.h"

#include <stdlib.h>
#include <string.h>

/* One array of a result in memory: a series, or else one of the summary's. */
typedef struct {
    const Series *series;
    Component component;
    const SummaryArray *summary;
    uint64_t each; /* the elements of one point */
} Wanted;

/* What a count is worth may differ between the points of a sweep, so each has a layout of its own. */
static bool estimate(const Scene *scene, const Sums *sums, const Wanted *wanted, Range bins, double *values,
                     double *errors, TurbidError *error) {
    const Layout layout = layout_of(scene);
    if (wanted->summary) {
        for (uint64_t i = bins.first; i < bins.end; i++) {
            const Estimate value = summary_array_estimate(wanted->summary, scene, &layout, sums, i);
            *values++ = value.mean;
            *errors++ = value.error;
        }
        return true;
    }
    size_t count;
    Series *list = series_list_for_layout(scene, &layout, &count);
    if (!list) return fail(error, "out of memory");
    series_estimate(series_find(list, count, wanted->series->name), sums, wanted->component, bins, values,
                    errors);
    free(list);
    return true;
}

static bool estimate_points(const Result *result, const Wanted *wanted, Range bins, double *values,
                            double *errors, TurbidError *error) {
    const Scene *scene = &result->scene;
    if (!scene->sweep) return estimate(scene, &result->sums, wanted, bins, values, errors, error);
    const Parts parts = parts_of(scene);
    const uint64_t each = wanted->each;
    for (uint64_t first = bins.first, end; first < bins.end; first = end) {
        const uint64_t start = first - first % each, done = first - bins.first;
        end = start + each < bins.end ? start + each : bins.end;
        const Sums own = point_sums(scene, &parts, &result->sums, first / each);
        Scene point;
        TRY(scene_point_make(scene, first / each, &point, error));
        const bool ok = estimate(&point, &own, wanted, (Range){first - start, end - start}, values + done,
                                 errors + done, error);
        scene_free(&point);
        TRY(ok);
    }
    return true;
}

static void copy_derived(const ResultSource *source, const Series *series, Range bins, double *values,
                         double *errors) {
    size_t index = 0;
    while (strcmp(source->result->scene.tallies[index].name, series->name) != 0) index++;
    memcpy(values, source->values[index].mean + bins.first, range_size(bins) * sizeof *values);
    memcpy(errors, source->values[index].error + bins.first, range_size(bins) * sizeof *errors);
}

/* What an adjoint tally is multiplied from: the exact sums, and each point's volume as far as it is stored.
 */
static bool load_fields(const ResultSource *source, TurbidError *error) {
    Result *result = source->result;
    if (sums_exist(&result->sums) && !geometry_lacks_bulk(&result->scene.geometry)) return true;
    return result_read_inputs(source->file, result, error) && result_read_sums(source->file, result, error);
}

bool source_read_series(const ResultSource *source, const Series *series, Component component, Range bins,
                        double *values, double *errors, TurbidError *error) {
    if (series->is_map) {
        map_series_read(&source->result->scene, series, bins, values, errors);
        return true;
    }
    if (source->file && result_stores_series(source->file, series))
        return result_read_series(source->file, series, component, bins, values, errors, error);
    if (source->file) TRY(load_fields(source, error));
    if (source->values) {
        copy_derived(source, series, bins, values, errors);
        return true;
    }
    const SummaryArray total = {OF_TOTAL, .index = series->total};
    const Wanted wanted = {series, component, series->is_total ? &total : NULL, tally_bins(&series->tally)};
    return estimate_points(source->result, &wanted, bins, values, errors, error);
}

bool source_read_summary_array(const ResultSource *source, const SummaryArray *array, Range elements,
                               double *values, double *errors, TurbidError *error) {
    const uint64_t each = summary_array_size(array, &source->result->scene);
    if (source->file)
        return result_read_summary_array(source->file, array, each, elements, values, errors, error);
    return estimate_points(source->result, &(Wanted){.summary = array, .each = each}, elements, values,
                           errors, error);
}

bool source_load_volume(const ResultSource *source, TurbidError *error) {
    if (source->file) return result_read_volume(source->file, &source->result->scene, error);
    return !source->result->lacks_volume ||
           refuse(error, "%s lacks its volume; merge it with a result of the same scene", source->name);
}

bool source_load_point_scenes(const ResultSource *source, TurbidError *error) {
    return !source->file || result_read_point_scenes(source->file, source->result, error);
}

/* A sweep stores only its first volume of voxels. Others can be painted again, if shapes made them. */
static void repaint(const char *name, Scene *scene) {
    char *text = scene_to_yaml(scene);
    TableSet tables = {0};
    Scene painted = {0};
    if (text && scene_list_named_tables(scene, false, &tables) &&
        plain_scene_read(name, text, GEOMETRY_KINDS, &tables, &painted, &(TurbidError){0}) &&
        strcmp(painted.geometry.digest, scene->geometry.digest) == 0)
        scene->geometry.volume = volume_share(painted.geometry.volume);
    scene_free(&painted);
    table_set_free(&tables);
    free(text);
}

/* Gives a point of a sweep its volume, if that can be had. */
static bool load_swept_volume(const ResultSource *source, Scene *point, TurbidError *error) {
    Geometry *geometry = &point->geometry;
    if (geometry_has_voxels(geometry)) repaint(source->name, point);
    Scene *head = &source->result->scene;
    for (size_t i = 0; i < stored_mesh_count(head); i++) {
        const Geometry *stored = sweep_volume(head->sweep, i);
        if (strcmp(stored->digest, geometry->digest) != 0) continue;
        if (source->file) TRY(result_read_point_volume(source->file, head, i, error));
        geometry->volume = volume_share(stored->volume);
        break;
    }
    return true;
}

/* Its shape or its coefficients. */
static bool sweeps_tissue(const Scene *head) {
    return sweeps_key(head, "geometry") || sweeps_key(head, "media") || sweeps_key(head, "wavelength") ||
           sweeps_key(head, "spectra") || sweeps_key(head, "bands");
}

bool source_make_with_volume(const ResultSource *source, uint64_t point, Scene *scene, TurbidError *error) {
    const Scene *head = &source->result->scene;
    *scene = (Scene){0};
    if (!point || !sweeps_tissue(head))
        return source_load_volume(source, error) && scene_copy(head, scene, error);
    TRY(source_load_point_scenes(source, error));
    TRY(sweep_make_point(head->sweep, point, scene, error));
    Geometry *geometry = &scene->geometry;
    if (!geometry_lacks_bulk(geometry)) return true;
    if (strcmp(geometry->digest, head->geometry.digest) != 0) return load_swept_volume(source, scene, error);
    TRY(source_load_volume(source, error));
    geometry->volume = volume_share(head->geometry.volume);
    return true;
}

bool source_load_points(const ResultSource *source, TurbidError *error) {
    return !source->file || result_read_points(source->file, source->result, error);
}

bool source_check_output(const ResultSource *source, const char *path, TurbidError *error) {
    return !(source->file || source->is_unopened) || !same_file(path, source->name) ||
           refuse(error, "cannot write %s: it is the result being read", path);
}
