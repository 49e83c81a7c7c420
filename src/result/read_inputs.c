/* The volume and a sweep's points, which the stored scene leaves out. A shard may lack them. */
#include "h5/array.h"
#include "load/input.h"
#include "load/points_text.h"
#include "result/format1.h"
#include "result/transport_file.h"
#include "result/voxels.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PAINTED = 1 << 30 };

/* Paints the shapes again. False unless that gives the stored digest. */
static bool rebuild_volume(Scene *scene) {
    Scene bare = *scene, built = {0};
    bare.sweep = NULL;
    bare.tally_count = bare.roi_count = bare.detector_count = bare.records = 0;
    char *text = scene->geometry.has_fill || scene->geometry.shape_count ? scene_to_yaml(&bare) : NULL;
    if (text && scene_read_text("scene", text, (Settings){0}, &built, &(TurbidError){0}) &&
        strcmp(built.geometry.digest, scene->geometry.digest) == 0)
        scene->geometry.volume = volume_share(built.geometry.volume);
    scene_free(&built);
    free(text);
    return scene->geometry.volume != NULL;
}

bool result_read_volume(ResultFile *file, Scene *scene, TurbidError *error) {
    Geometry *geometry = &scene->geometry;
    if (geometry->type != GEOMETRY_VOXELS || geometry->volume) return true;
    if (file->lacks_volume)
        return rebuild_volume(scene) ||
               refuse(error, "%s lacks its volume; merge it with a result of the same scene", file->path);
    if (!geometry_allocate_volume(geometry))
        return fail(error, "out of memory for the volume of %s", file->path);
    voxels_read(&file->container, geometry);
    return intact(file, "its volume", error);
}

static bool read_stored_points(ResultFile *file, Sweep *sweep, TurbidError *error) {
    uint64_t size = 0;
    char *yaml = read_list(&file->container, "/sweep/scenes", TYPE_UINT8, &size);
    require(&file->container, yaml && size && !yaml[size - 1]);
    const bool ok = intact(file, "its points", error) && points_from_yaml(file->path, yaml, sweep, error);
    free(yaml);
    return ok;
}

static bool points_match(const Sweep *sweep) {
    Sweep unknown = *sweep;
    *unknown.digest = '\0';
    return strcmp(points_digest(&unknown), sweep->digest) == 0;
}

/* From the swept values, if the sweep's digest proves them right. If not, each is a copy of the first. */
static bool rebuild_points(ResultFile *file, Result *result, TurbidError *error) {
    Sweep *sweep = result->scene.sweep;
    char *text = read_text(&file->container, "/scene");
    bool ok = intact(file, "its scene", error);
    /* Format 1 left no default open. Reading an input paints its volume, which takes time. */
    const uint64_t *size = result->scene.geometry.size;
    const bool is_first = file->format == 1;
    const bool is_quick = is_first || size[0] * size[1] * size[2] * grid_points(&sweep->grid) <= MOST_PAINTED;
    if (ok && result_is_shard(file) && is_quick &&
        points_from_keys(file->path, text, is_first ? POINTS_AS_STORED : POINTS_AS_INPUT, sweep, error))
        result->lacks_points = !(is_first ? format1_points_match(sweep, text) : points_match(sweep));
    ok = ok && (!result->lacks_points || points_from_keys(file->path, text, POINTS_COPIED, sweep, error));
    free(text);
    return ok;
}

bool result_read_point_scenes(ResultFile *file, Result *result, TurbidError *error) {
    Sweep *sweep = result->scene.sweep;
    if (!sweep || sweep->points) return true;
    if (!(result->lacks_points ? rebuild_points(file, result, error)
                               : read_stored_points(file, sweep, error)))
        return false;
    for (uint64_t i = 0; file->format == 1 && i < grid_points(&sweep->grid); i++) {
        if (!result->lacks_points)
            require(&file->container, format1_point_quanta(&sweep->points[i], i, &file->map.stored));
        format1_complete_scene(&sweep->points[i]);
    }
    transport_adopt_quanta(file, &result->scene);
    return intact(file, "its points", error);
}

bool transport_read_inputs(ResultFile *file, Result *result, TurbidError *error) {
    if (!result_read_point_scenes(file, result, error)) return false;
    if (!result_read_volume(file, &result->scene, error)) return result->lacks_volume;
    result->lacks_volume = false;
    return true;
}
