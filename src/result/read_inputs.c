/* Reads the volume and a sweep's points, which the scene's text leaves out. A shard may lack them. */
#include "geometry/kinds.h"
#include "h5/array.h"
#include "result/format1.h"
#include "result/mesh.h"
#include "result/transport_file.h"
#include "result/voxels.h"
#include "scene/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PAINTED = 1 << 30 };

/* Paints the shapes again. False unless that gives the stored digest. */
static bool rebuild_volume(const ResultFile *file, Scene *scene) {
    Scene bare = *scene, built = {0};
    bare.sweep = NULL;
    bare.tally_count = bare.roi_count = bare.detector_count = bare.records = 0;
    char *text = scene->geometry.has_fill || scene->geometry.shape_count ? scene_to_yaml(&bare) : NULL;
    if (text && plain_scene_read("scene", text, GEOMETRY_KINDS, &file->tables, &built, &(TurbidError){0}) &&
        strcmp(built.geometry.digest, scene->geometry.digest) == 0)
        scene->geometry.volume = volume_share(built.geometry.volume);
    scene_free(&built);
    free(text);
    return scene->geometry.volume != NULL;
}

/* `index` is that of a mesh, as for mesh_path. */
static bool read_bulk(ResultFile *file, size_t index, Geometry *geometry, TurbidError *error) {
    const bool is_mesh = geometry_has_mesh(geometry);
    const char *part = is_mesh ? "its mesh" : "its volume";
    if (is_mesh && !mesh_is_backed(&file->container, index, geometry)) return intact(file, part, error);
    const bool ok = geometry_kind(geometry)->allocate_bulk(geometry) ||
                    fail(error, "%s: out of memory for %s", file->path, part);
    if (ok && is_mesh) mesh_read(&file->container, index, geometry);
    if (ok && !is_mesh) voxels_read(&file->container, geometry);
    if (ok && intact(file, part, error) && geometry_finish_bulk(geometry, error)) return true;
    volume_release(geometry->volume);
    geometry->volume = NULL;
    return false;
}

bool result_read_volume(ResultFile *file, Scene *scene, TurbidError *error) {
    Geometry *geometry = &scene->geometry;
    if (!geometry_lacks_bulk(geometry)) return true;
    if (file->lacks_volume)
        return rebuild_volume(file, scene) ||
               refuse(error, "%s lacks its volume; merge it with a result of the same scene", file->path);
    return read_bulk(file, 0, geometry, error);
}

bool result_read_point_volume(ResultFile *file, Scene *scene, size_t index, TurbidError *error) {
    Geometry *geometry = sweep_volume(scene->sweep, index);
    if (!geometry_lacks_bulk(geometry)) return true;
    if (index) return read_bulk(file, index, geometry, error);
    TRY(result_read_volume(file, scene, error));
    require(&file->container, strcmp(geometry->digest, scene->geometry.digest) == 0);
    TRY(intact(file, "its points", error));
    geometry->volume = volume_share(scene->geometry.volume);
    return true;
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

/* Points of a shard are made again from the swept values, and count only if the sweep's digest proves them
 * right.
 */
static bool rebuild_points(ResultFile *file, Result *result) {
    Sweep *sweep = result->scene.sweep;
    TurbidError ignored;
    if (file->format > 1) {
        /* Each point is read as an input, which paints its volume and so takes time. */
        const uint64_t *size = result->scene.geometry.size;
        return size[0] * size[1] * size[2] * grid_points(&sweep->grid) <= MOST_PAINTED &&
               points_rebuild(sweep, POINTS_AS_INPUT, &ignored) && points_match(sweep);
    }
    /* Format 1 left no default open. */
    char *text = read_text(&file->container, "/scene");
    const bool matches =
        text && points_rebuild(sweep, POINTS_AS_STORED, &ignored) && format1_points_match(sweep, text);
    free(text);
    return matches;
}

static bool complete_format1_points(ResultFile *file, Result *result, TurbidError *error) {
    Scene *points = sweep_keep_all_points(result->scene.sweep, error);
    if (!points) return false;
    for (uint64_t i = 0; i < file->points; i++) {
        if (!result->lacks_points)
            require(&file->container, format1_point_quanta(&points[i], i, &file->map.stored));
        format1_complete_scene(&points[i]);
    }
    return true;
}

/* Each point must have the blocks that the file has quanta for. */
static bool check_point_blocks(ResultFile *file, const Sweep *sweep, TurbidError *error) {
    for (uint64_t i = 0; i < file->points; i++) {
        Scene point;
        TRY(sweep_make_point(sweep, i, &point, error));
        require(&file->container, layout_blocks(&point, NULL) == file->map.memory.count);
        scene_free(&point);
    }
    return intact(file, "its points", error);
}

bool result_read_point_scenes(ResultFile *file, Result *result, TurbidError *error) {
    Sweep *sweep = result->scene.sweep;
    if (!sweep || sweep_has_points(sweep)) return true;
    if (!result->lacks_points)
        TRY(read_stored_points(file, sweep, error));
    else if (result_is_shard(file) && rebuild_points(file, result))
        result->lacks_points = false;
    else
        TRY(points_rebuild(sweep, POINTS_COPIED, error));
    if (file->format == 1) TRY(complete_format1_points(file, result, error));
    transport_adopt_quanta(file, &result->scene);
    return check_point_blocks(file, sweep, error);
}

bool transport_read_inputs(ResultFile *file, Result *result, TurbidError *error) {
    if (!result_read_point_scenes(file, result, error)) return false;
    if (!result_read_volume(file, &result->scene, error)) return result->lacks_volume;
    result->lacks_volume = false;
    Scene *scene = &result->scene;
    for (size_t i = 0; scene->sweep && has_tally_on_elements(scene) && i < stored_mesh_count(scene); i++)
        TRY(result_read_point_volume(file, scene, i, error));
    return true;
}
