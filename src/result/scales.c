#include "result/scales.h"

#include "config/number.h"
#include "scene/geometry_kind.h"
#include "scene/turn.h"
#include "tally/normalise.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Below this count of elements, deflating costs more time than the room it saves is worth. */
enum { COMPRESS_FROM = 1 << 10 };

void axes_attach(Container *file, const Axes *axes, Handle dataset) {
    for (int i = 0; i < axes->shape.rank; i++) scale_attach(file, dataset, i, axes->scales[i]);
}

Array quantity_create(Container *file, const Axes *axes, const char *name, const char *units, bool is_nan) {
    const bool compress = shape_elements(&axes->shape) >= COMPRESS_FROM;
    const Array array = is_nan ? array_create_nan(file, axes->group, name, axes->shape, compress)
                               : array_create(file, axes->group, name, TYPE_DOUBLE, axes->shape, compress);
    if (units) write_units(file, array.dataset, units);
    axes_attach(file, axes, array.dataset);
    return array;
}

static Handle write_numbers(Container *file, Handle group, const char *name, const char *units,
                            const double *values, uint64_t count) {
    const Array array =
        array_create(file, group, name, TYPE_DOUBLE, list_shape(count), count >= COMPRESS_FROM);
    if (units) write_units(file, array.dataset, units);
    require(file, values != NULL);
    array_write(file, &array, (Range){0, count}, values);
    return array.dataset;
}

void axes_add(Container *file, Axes *axes, Handle dataset, const char *name, uint64_t size) {
    scale_declare(file, dataset, name);
    axes->scales[axes->shape.rank] = dataset;
    axes->shape.sizes[axes->shape.rank++] = size;
}

void axes_add_numbers(Container *file, Axes *axes, const char *name, const char *units, const double *values,
                      uint64_t count) {
    axes_add(file, axes, write_numbers(file, axes->group, name, units, values, count), name, count);
}

void axes_add_names(Container *file, Axes *axes, const char *name, const char *const *names, uint64_t count) {
    axes_add(file, axes, write_texts(file, axes->group, name, names, count), name, count);
}

/* A swept key that is no dotted name may be a word of the user's, and must not take a dataset's name. No
 * sweep is let have the name of the elements beside that axis. */
static bool is_reserved(const char *name) {
    static const char *const WORDS[] = {"mean",
                                        "stderr",
                                        "phase",
                                        "packets",
                                        "paths",
                                        "medium",
                                        "label",
                                        "order",
                                        "outside",
                                        "records",
                                        "photons",
                                        "precision",
                                        "modulated",
                                        "time_of_flight",
                                        "m",
                                        "n",
                                        "reflected",
                                        "transmitted",
                                        "truncation_error",
                                        "highest_order",
                                        "voxel_i",
                                        "voxel_j",
                                        "voxel_k",
                                        NULL};
    const char *const *const lists[] = {WORDS, AXIS_NAMES};
    for (size_t i = 0; i < 2 && !strchr(name, '.'); i++)
        for (const char *const *word = lists[i]; *word; word++)
            if (word != &AXIS_NAMES[AXIS_ELEMENT] && strncmp(name, *word, strlen(*word)) == 0 &&
                strchr("_", name[strlen(*word)]))
                return true;
    return false;
}

static void add_swept_key(Container *file, Axes *axes, const SweepGrid *grid, const SweptKey *key) {
    char name[8 * NAME_SIZE];
    snprintf(name, sizeof name, "%s%s", is_reserved(key->name) ? "sweep." : "", key->name);
    for (char *slash; (slash = strchr(name, '/'));) *slash = '_';
    const uint64_t count = grid->sizes[key->axis];
    double *numbers = key->is_numeric ? calloc(count, sizeof *numbers) : NULL;
    for (uint64_t i = 0; numbers && i < count; i++) parse_real(key->values[i], &numbers[i]);
    const Handle dataset =
        key->is_numeric ? write_numbers(file, axes->group, name, NULL, numbers, count)
                        : write_texts(file, axes->group, name, (const char *const *)key->values, count);
    free(numbers);
    if (key == grid_axis_key(grid, key->axis)) {
        axes_add(file, axes, dataset, name, count);
        return;
    }
    scale_attach(file, dataset, 0, axes->scales[key->axis]);
    release(file, dataset);
}

Axes axes_create(Container *file, Handle parent, const char *name, const SweepGrid *grid) {
    Axes axes = {.group = group_create(file, parent, name)};
    for (uint32_t i = 0; grid && i < grid->key_count; i++) add_swept_key(file, &axes, grid, &grid->keys[i]);
    return axes;
}

void axes_close(Container *file, const Axes *axes) {
    for (int i = 0; i < axes->shape.rank; i++) release(file, axes->scales[i]);
    release(file, axes->group);
}

static void add_names(Container *file, Axes *axes, const Scene *scene, AxisKind kind, uint64_t count) {
    const char *names[MAX_CHANNELS];
    _Static_assert((int)MAX_CHANNELS >= MAX_SOURCES + MAX_DETECTORS, "the longest list of names");
    for (uint64_t i = 0; i < count; i++) names[i] = entry_name(scene, kind, i);
    axes_add_names(file, axes, axis_name(scene, kind), names, count);
}

void axes_add_indices(Container *file, Axes *axes, const char *name, uint64_t count) {
    const Array array =
        array_create(file, axes->group, name, TYPE_DOUBLE, list_shape(count), count >= COMPRESS_FROM);
    write_units(file, array.dataset, "1");
    double *values = calloc(CHUNK_ELEMENTS, sizeof *values);
    require(file, values != NULL);
    for (Range span = {0}; values && span.end < count && !file->failed;) {
        span = chunk_at(&array.shape, span.end);
        for (uint64_t i = span.first; i < span.end; i++) values[i - span.first] = (double)i;
        array_write(file, &array, span, values);
    }
    free(values);
    axes_add(file, axes, array.dataset, name, count);
}

static void write_edges(Container *file, Handle group, const char *axis, const char *units,
                        const double *edges, uint64_t count) {
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s_edges", axis);
    const Handle dataset = write_numbers(file, group, name, units, edges, count);
    scale_declare(file, dataset, name);
    release(file, dataset);
}

void axes_add_cells(Container *file, Axes *axes, const char *name, const char *units, const double *edges,
                    uint64_t count) {
    double *centers = calloc(count, sizeof *centers);
    for (uint64_t i = 0; centers && i < count; i++) centers[i] = (edges[i] + edges[i + 1]) / 2;
    axes_add_numbers(file, axes, name, units, centers, count);
    free(centers);
    write_edges(file, axes->group, name, units, edges, count + 1);
}

static void add_bins(Container *file, Axes *axes, const Scene *scene, AxisKind kind, const Axis *axis) {
    const char *units = axis_units(scene, kind);
    double *values = calloc(axis->bins + 1, sizeof *values);
    for (uint64_t i = 0; values && i < axis->bins; i++) values[i] = axis_center(axis, i);
    axes_add_numbers(file, axes, AXIS_NAMES[kind], units, values, axis->bins);
    if (!is_listed(kind)) {
        for (uint64_t i = 0; values && i <= axis->bins; i++) values[i] = axis_edge(axis, i);
        write_edges(file, axes->group, AXIS_NAMES[kind], units, values, axis->bins + 1);
    }
    free(values);
}

void axes_add_tally(Container *file, Axes *axes, const Scene *scene, const Tally *tally) {
    for (AxisKind kind = 0; kind < AXIS_KINDS; kind++) {
        const Axis *axis = &tally->axes[kind];
        if (!axis->bins) continue;
        const ShownAxis shown = shown_axis(scene, tally, kind);
        if (is_named(kind))
            add_names(file, axes, scene, kind, axis->bins);
        else if (shown.counts_voxels || kind == AXIS_ELEMENT)
            axes_add_indices(file, axes, shown.name, axis->bins);
        else
            add_bins(file, axes, scene, shown.kind, &shown.axis);
    }
}

static void attach_labels(Container *file, const Axes *axes, const Geometry *geometry) {
    const size_t count = geometry->tissue_count;
    uint64_t *labels = calloc(count, sizeof *labels);
    require(file, labels != NULL);
    for (size_t i = 0; labels && i < count; i++) labels[i] = geometry->tissues[i].label;
    const Array array = array_create(file, axes->group, "label", TYPE_UINT64, list_shape(count), false);
    array_write(file, &array, (Range){0, count}, labels);
    scale_attach(file, array.dataset, 0, axes->scales[axes->shape.rank - 1]);
    release(file, array.dataset);
    free(labels);
}

void axes_add_tissues(Container *file, Axes *axes, const Scene *scene) {
    const size_t count = scene_region_count(scene);
    const char **names = (const char **)calloc(count, sizeof *names);
    require(file, names != NULL);
    for (size_t i = 0; names && i < count; i++) names[i] = scene_region_medium(scene, i)->name;
    axes_add_names(file, axes, "medium", names, count);
    free((void *)names);
    if (geometry_has_labels(&scene->geometry)) attach_labels(file, axes, &scene->geometry);
}
