/* The numbers of a volume source: a file, an array, or a tally of an earlier result. */
#include "config/vocabulary.h"
#include "load/files.h"
#include "load/volume_file.h"
#include "result/result.h"
#include "result/series.h"
#include "scene/sweep.h"
#include "scene/turn.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Zeros, `each` for each cell. */
static double *allocate_values(const uint64_t size[3], uint64_t each, TurbidError *error) {
    const uint64_t count = size[0] * size[1] * size[2];
    if (count > MAX_SCENE_NUMBERS / each) {
        error_set(error, TURBID_BAD_INPUT, "it has %" PRIu64 " cells, but a source may have at most %" PRIu64,
                  count, MAX_SCENE_NUMBERS / each);
        return NULL;
    }
    if (!memory_check(memory_room(""), count * each * sizeof(double), 1, error)) return NULL;
    double *values = calloc(count * each, sizeof *values);
    if (!values) error_set(error, TURBID_FAILED, "out of memory");
    return values;
}

/* Takes over the values. */
static bool keep_values(double *values, SourceVolume *volume, TurbidError *error) {
    const uint64_t *size = volume->size;
    volume->values = shared_table_create(
        values, volume->cells == CELLS_TETRAHEDRA ? TETRAHEDRON_ROWS : size[0], size[1] * size[2]);
    if (!volume->values) return fail(error, "out of memory");
    for (uint64_t i = 0; i < size[0] * size[1] * size[2]; i++)
        if (!isfinite(values[i]))
            return refuse(error, VOXEL_FORMAT " holds %g; put 0 where there is no light", VOXEL_AT(i, size),
                          values[i]);
    return true;
}

/* An affine leads from a voxel's indices to its centre in mm. */
static void place_by_affine(const double *affine, Units units, SourceVolume *volume) {
    const double mm = units == UNITS_MM ? 1 : 10;
    for (size_t i = 0; i < 3; i++) {
        volume->center[i] = affine[4 * i + 3] / mm;
        for (size_t axis = 0; axis < 3; axis++) {
            const double step = affine[4 * i + axis] / mm, count = (double)volume->size[axis];
            volume->edges[axis][i] = step * count + 0.0;
            volume->center[i] += step * (count - 1) / 2;
        }
    }
    volume->is_placed = volume->has_affine = true;
}

static bool read_array(const NumberArray *array, SourceVolume *volume, TurbidError *error) {
    if (array->rank != 3)
        return refuse(error, "a volume has 3 dimensions, x, y and z, but it has %zu", array->rank);
    memcpy(volume->size, array->shape, sizeof volume->size);
    double *values = allocate_values(volume->size, 1, error);
    /* Adding zero turns -0 into 0, as reading a number does. */
    for (uint64_t i = 0; values && i < array->count; i++) values[i] = number_array_at(array, i) + 0.0;
    return values && keep_values(values, volume, error);
}

static bool read_file(const Scene *scene, VolumeFile *file, SourceVolume *volume, TurbidError *error) {
    double *values = volume_file_read(file, error) ? allocate_values(file->size, 1, error) : NULL;
    for (uint64_t i = 0; values && i < file->size[0] * file->size[1] * file->size[2]; i++)
        values[i] = file->values[i] + 0.0;
    free(file->values);
    memcpy(volume->size, file->size, sizeof volume->size);
    for (size_t i = 0; i < 3; i++)
        volume->spacing[i] = file->spacing[i] / (scene->units == UNITS_MM ? 1 : 10);
    if (file->affine_code) place_by_affine((const double *)file->affine, scene->units, volume);
    return values && keep_values(values, volume, error);
}

static void span_axis(SourceVolume *volume, size_t axis, double from, double to) {
    volume->center[axis] = (from + to) / 2;
    volume->edges[axis][axis] = to - from;
}

/* Along the first `count` of x, y and z. */
static void span_radius(SourceVolume *volume, const Axis *axis, size_t count) {
    for (size_t i = 0; i < count; i++) {
        volume->center[i] = axis->center[i];
        volume->edges[i][i] = 2 * axis->to;
    }
    volume->hollow = axis->from / axis->to;
    volume->size[2] = axis->bins;
}

/* Gives the volume the cells of a tally, and their place along the axes of the result's array. */
static bool take_axes(const Geometry *geometry, const Tally *tally, SourceVolume *volume,
                      TurbidError *error) {
    const Axis *axes = tally->axes;
    uint32_t kinds = 0;
    for (size_t kind = 0; kind < AXIS_KINDS; kind++) kinds |= axes[kind].bins ? ONLY(kind) : 0;
    volume->size[0] = volume->size[1] = 1;
    if (kinds == (ONLY(AXIS_X) | ONLY(AXIS_Y) | ONLY(AXIS_Z))) {
        for (size_t i = 0; i < 3; i++) {
            volume->size[i] = axes[AXIS_X + i].bins;
            span_axis(volume, i, axes[AXIS_X + i].from, axes[AXIS_X + i].to);
        }
    } else if (kinds == (ONLY(AXIS_R) | ONLY(AXIS_Z))) {
        volume->cells = CELLS_RINGS;
        volume->size[1] = axes[AXIS_Z].bins;
        span_radius(volume, &axes[AXIS_R], 2);
        span_axis(volume, 2, axes[AXIS_Z].from, axes[AXIS_Z].to);
    } else if (kinds == ONLY(AXIS_RADIUS)) {
        volume->cells = CELLS_SHELLS;
        span_radius(volume, &axes[AXIS_RADIUS], 3);
    } else if (kinds == ONLY(AXIS_ELEMENT)) {
        volume->cells = CELLS_TETRAHEDRA;
        volume->size[2] = axes[AXIS_ELEMENT].bins;
        for (size_t i = 0; i < 3; i++) span_axis(volume, i, geometry->bounds[0][i], geometry->bounds[1][i]);
    } else {
        return refuse(error,
                      "the tally '%s' does not give one number to each place: it must be on voxels or "
                      "elements, on x, y and z, on r and z, or on radius, and have no other axis",
                      tally->name);
    }
    return true;
}

static void add_corners(const Mesh *mesh, const SourceVolume *volume, double *values) {
    for (size_t i = 0; i < CORNER_NUMBERS; i++)
        for (uint64_t element = 0; element < mesh->element_count; element++)
            values[(1 + i) * mesh->element_count + element] =
                (mesh->nodes[mesh->elements[element][i / 3]][i % 3] - volume->center[i % 3]) /
                volume->edges[i % 3][i % 3];
}

static const Tally *find_tally(const Scene *stored, const Node *name, TurbidError *error) {
    Text names = {0};
    for (const Tally *tally = stored->tallies; tally < stored->tallies + stored->tally_count; tally++) {
        if (tally->quantity != QUANTITY_ABSORPTION && tally->quantity != QUANTITY_FLUENCE) continue;
        if (name && strcmp(tally->name, name->text) == 0) return tally;
        text_list(&names, "%s", tally->name);
    }
    error_set(error, TURBID_BAD_INPUT,
              "'tally' must name one of its tallies of absorption or fluence; it has %s",
              *names.chars ? names.chars : "none");
    return NULL;
}

static bool read_bins(ResultFile *file, Scene *stored, const Tally *tally, uint64_t point,
                      SourceVolume *volume, TurbidError *error) {
    const bool has_corners = is_on_elements(tally);
    if (has_corners) TRY(result_read_volume(file, stored, error));
    const Series series = tally_series(tally);
    const uint64_t bins = tally_bins(tally);
    double *values = allocate_values(volume->size, has_corners ? TETRAHEDRON_ROWS : 1, error);
    double *errors = values ? allocate_values(volume->size, 1, error) : NULL;
    const bool ok =
        errors && result_read_series(file, &series, COMPONENT_MEAN, (Range){point * bins, (point + 1) * bins},
                                     values, errors, error);
    free(errors);
    if (ok && has_corners) add_corners(&stored->geometry.volume->mesh, volume, values);
    if (!ok) free(values);
    return ok && keep_values(values, volume, error);
}

static bool read_tally(const Scene *scene, const Node *source, ResultFile *file, Scene *stored,
                       uint64_t point, SourceVolume *volume, TurbidError *error) {
    if (stored->units != scene->units)
        return refuse(error, "it is a result in %s, and the scene must have its units",
                      UNITS_NAMES[stored->units]);
    const Tally *tally = find_tally(stored, node_find(source, "tally"), error);
    if (!tally) return false;
    if (point && is_on_cells(tally) && sweeps_key(stored, "geometry"))
        return refuse(error,
                      "its sweep changes the geometry, whose cells the tally has; run that point alone");
    TRY(take_axes(&stored->geometry, tally, volume, error));
    TRY(read_bins(file, stored, tally, point, volume, error));
    volume->is_placed = volume->is_tally = true;
    const Turn turn = scene_turn(stored);
    turn_to_world(&turn, volume->center);
    for (size_t i = 0; i < 3; i++) turn_to_world(&turn, volume->edges[i]);
    if (tally->on_voxels && stored->geometry.affine_code && scene->geometry.affine_code)
        place_by_affine((const double *)stored->geometry.affine, scene->units, volume);
    return true;
}

static bool read_result(const Reader *reader, const Node *source, const char *path, SourceVolume *volume) {
    Result result = {0};
    TurbidError cause;
    ResultFile *file = result_open(path, &result, &cause);
    const SweepGrid *grid = result.scene.sweep ? &result.scene.sweep->grid : &(SweepGrid){0};
    uint64_t point = 0;
    const bool has_point = !file || choose_point(grid, source, &point, reader->error);
    const bool ok = file && has_point &&
                    read_tally(scene_so_far(reader), source, file, &result.scene, point, volume, &cause);
    result_close(file);
    result_free(&result);
    return ok || (has_point && refuse_file(reader, node_find(source, "file"), path, &cause));
}

/* `kind` says what the file is, and `keys` are those that it has no use for. */
static bool refuse_keys(const Node *source, const char *kind, const char *const *keys, TurbidError *error) {
    for (; *keys; keys++)
        if (node_find(source, *keys))
            return refuse_node(error, node_find(source, *keys), "%s has no such key", kind);
    return true;
}

bool source_volume_read(const Reader *reader, const Node *source, VolumeFile file, SourceVolume *volume) {
    TurbidError *error = reader->error, cause;
    const Scene *scene = scene_so_far(reader);
    const Node *name = node_find(source, "file"), *dataset = node_find(source, "dataset"),
               *tally = node_find(source, "tally");
    TRY(expect_kind(name, NODE_TEXT, "a file's name", error));
    if (dataset) TRY(expect_kind(dataset, NODE_TEXT, "a dataset's name", error));
    if (tally) TRY(expect_kind(tally, NODE_TEXT, "a tally's name", error));
    if (name->array)
        return refuse_keys(source, "an array", WORD_LIST("dataset", "tally", "at", "order", "size"), error) &&
               (read_array(name->array, volume, &cause) || refuse_file(reader, name, "the array", &cause));
    char path[PATH_MAX + 1];
    node_path(name, path, sizeof path);
    TRY(input_files_add(opened_files(reader), path, error));
    Result header = {0};
    const bool is_result =
        tally || (!dataset && is_hdf5_name(path) && result_read_header(path, &header, &cause));
    result_free(&header);
    if (is_result)
        return refuse_keys(source, "a tally", WORD_LIST("dataset", "order", "size"), error) &&
               read_result(reader, source, path, volume);
    file.path = path;
    file.dataset = dataset ? dataset->text : NULL;
    const bool is_raw = !dataset && !is_hdf5_name(path) && !is_nifti_name(path);
    TRY(refuse_keys(source, "this kind of file", is_raw ? WORD_LIST("at") : WORD_LIST("at", "order"), error));
    if (is_raw && !file.size[0]) memcpy(file.size, scene->geometry.size, sizeof file.size);
    return read_file(scene, &file, volume, &cause) || refuse_file(reader, name, path, &cause);
}
