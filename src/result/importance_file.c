#include "result/importance_file.h"

#include "result/aim.h"
#include "result/file_types.h"
#include "result/scales.h"
#include "tally/normalise.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GROUP "/importance"

static void add_sources(Container *file, Axes *axes, const Scene *scene) {
    const char *names[MAX_SOURCES];
    for (size_t i = 0; i < scene->source_count; i++) names[i] = scene->sources[i].name;
    axes_add_names(file, axes, AXIS_NAMES[AXIS_SOURCE], names, scene->source_count);
}

static void write_attributes(Container *file, Handle group, const ImportanceMap *map) {
    char digest[WORD_SIZE] = "";
    map_digest(map, digest);
    const Handle word = field_type(file, FIELD_WORD);
    attribute_write(file, group, "digest", word, digest);
    release(file, word);
    attribute_write(file, group, "is_radial", TYPE_UINT64, &(uint64_t){map->is_radial});
    attribute_write(file, group, "center_x", TYPE_DOUBLE, &map->center[0]);
    attribute_write(file, group, "center_y", TYPE_DOUBLE, &map->center[1]);
    attribute_write(file, group, "most_lead", TYPE_DOUBLE, &map->most_lead);
    attribute_write(file, group, "most_round_steps", TYPE_UINT32, &map->most_round_steps);
}

void importance_write(Container *file, const Scene *scene) {
    const ImportanceMap *map = scene->importance.map;
    Axes axes = axes_create(file, file->root, GROUP, NULL);
    write_attributes(file, axes.group, map);
    if (map->cells[MAP_SOURCE] > 1) add_sources(file, &axes, scene);
    for (MapAxis axis = MAP_TIME; axis < MAP_AXES; axis++) {
        const AxisKind kind = map_axis_kind(map, axis);
        if (map->cells[axis] > 1)
            axes_add_cells(file, &axes, AXIS_NAMES[kind], axis_units(scene, kind), map->edges[axis],
                           map->cells[axis]);
    }
    const Array array = array_create(file, axes.group, "map", TYPE_FLOAT, axes.shape, false);
    axes_attach(file, &axes, array.dataset);
    array_write(file, &array, (Range){0, importance_map_size(map)}, map->values);
    release(file, array.dataset);
    axes_close(file, &axes);
}

static void read_attributes(Container *file, ImportanceMap *map, char digest[WORD_SIZE]) {
    const Handle word = field_type(file, FIELD_WORD);
    attribute_read(file, GROUP, "digest", word, digest);
    release(file, word);
    uint64_t is_radial = 0;
    attribute_read(file, GROUP, "is_radial", TYPE_UINT64, &is_radial);
    map->is_radial = is_radial;
    attribute_read(file, GROUP, "center_x", TYPE_DOUBLE, &map->center[0]);
    attribute_read(file, GROUP, "center_y", TYPE_DOUBLE, &map->center[1]);
    attribute_read(file, GROUP, "most_lead", TYPE_DOUBLE, &map->most_lead);
    attribute_read(file, GROUP, "most_round_steps", TYPE_UINT32, &map->most_round_steps);
}

/* The file leaves out an axis of one cell. */
static void read_axis(Container *file, ImportanceMap *map, MapAxis axis) {
    char path[NAME_SIZE];
    snprintf(path, sizeof path, GROUP "/%s_edges", AXIS_NAMES[map_axis_kind(map, axis)]);
    map->cells[axis] = 1;
    if (!has_link(file, path)) return;
    const Array array = array_open(file, path, TYPE_DOUBLE);
    const uint64_t edges = shape_elements(&array.shape);
    require(file, edges > 2 && edges <= MAX_MAP_EDGES);
    if (!file->failed) {
        map->cells[axis] = (uint32_t)edges - 1;
        array_read(file, &array, (Range){0, edges}, map->edges[axis]);
    }
    release(file, array.dataset);
}

static void read_values(Container *file, ImportanceMap *map) {
    const Array array = array_open(file, GROUP "/map", TYPE_FLOAT);
    const size_t count = importance_map_size(map);
    require(file, count <= MAX_MAP_VALUES && shape_elements(&array.shape) == count);
    map->values = file->failed ? NULL : calloc(count, sizeof *map->values);
    require(file, map->values != NULL);
    if (map->values) array_read(file, &array, (Range){0, count}, map->values);
    release(file, array.dataset);
}

void importance_read(Container *file, Scene *scene) {
    ImportanceMap *map = scene->importance.map = calloc(1, sizeof *map);
    require(file, map != NULL);
    if (!map) return;
    map->owners = 1;
    char stored[WORD_SIZE] = "", digest[WORD_SIZE] = "";
    read_attributes(file, map, stored);
    map->cells[MAP_SOURCE] = has_link(file, GROUP "/source") ? (uint32_t)scene->source_count : 1;
    for (MapAxis axis = MAP_TIME; axis < MAP_AXES; axis++) read_axis(file, map, axis);
    read_values(file, map);
    if (!file->failed) map_digest(map, digest);
    require(file, strcmp(stored, digest) == 0);
}
