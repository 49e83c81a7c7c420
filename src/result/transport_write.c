/* Writes the scene, its inputs and the estimates of a result of transport. */
#include "result/estimates.h"
#include "result/file_types.h"
#include "result/importance_file.h"
#include "result/mesh.h"
#include "result/tables.h"
#include "result/transport_file.h"
#include "result/voxels.h"
#include "scene/tables.h"
#include "scene/text.h"
#include "tally/parts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With a target, each point states the photons that it ran, so that it gives its figures without one. */
static char *points_as_run(const Result *result) {
    const Scene *scene = &result->scene;
    if (!(result->summary.precision_target > 0) || !summary_is_done(&result->summary))
        return points_to_yaml(scene, NULL);
    const Parts parts = parts_of(scene);
    uint64_t *photons = calloc(scene_points(scene), sizeof *photons);
    for (uint64_t i = 0; photons && i < scene_points(scene); i++)
        photons[i] = point_sums(scene, &parts, &result->sums, i).items;
    char *yaml = photons ? points_to_yaml(scene, photons) : NULL;
    free(photons);
    return yaml;
}

static void write_sweep(Container *file, const Result *result) {
    Sweep *sweep = result->scene.sweep;
    const bool with_points = !result->lacks_points;
    const Handle group = group_create(file, file->root, "sweep"),
                 type = text_type(file, sizeof sweep->digest);
    require(file, *points_digest(sweep));
    attribute_write(file, group, "digest", type, sweep->digest);
    char *yaml = with_points ? points_as_run(result) : NULL;
    require(file, yaml || !with_points);
    if (yaml) write_list(file, group, "scenes", TYPE_UINT8, strlen(yaml) + 1, yaml, true);
    free(yaml);
    release(file, type);
    release(file, group);
}

static void write_lacks(Container *file, const Result *result) {
    if (!result->lacks_volume && !result->lacks_points) return;
    char lacks[WORD_SIZE] = "";
    snprintf(lacks, sizeof lacks, "%s%s%s", result->lacks_volume ? "volume" : "",
             result->lacks_volume && result->lacks_points ? ", " : "", result->lacks_points ? "points" : "");
    const Handle type = field_type(file, FIELD_WORD);
    attribute_write(file, file->root, "lacks", type, lacks);
    release(file, type);
}

void transport_write(Container *file, const Result *result, FileRole role) {
    const bool is_shard = role == ROLE_SHARD;
    const Scene *scene = &result->scene;
    char *yaml = scene_to_yaml(scene);
    write_problem_text(file, "scene", yaml);
    free(yaml);
    write_lacks(file, result);
    TableSet tables = {0};
    require(file, scene_list_named_tables(scene, !result->lacks_points, &tables));
    tables_write(file, &tables, !is_shard);
    table_set_free(&tables);
    if (scene->sweep) write_sweep(file, result);
    if (geometry_has_voxels(&scene->geometry) && !result->lacks_volume) voxels_write(file, scene);
    if (geometry_has_mesh(&scene->geometry) && !result->lacks_volume) meshes_write(file, scene, is_shard);
    if (scene->importance.map) importance_write(file, scene);
    if (is_shard && !scene->sweep) balance_write(file, result);
    if (!is_shard) estimates_write(file, result);
}
