/* The public functions that read a result's mesh. */
#include "api/result.h"
#include "scene/geometry_kind.h"
#include "scene/labels.h"

#include <math.h>
#include <string.h>

/* The caller frees the scene, also after a failure. */
static bool load_mesh(TurbidResult *result, size_t point, Scene *scene, TurbidError *error) {
    const uint64_t points = scene_points(&result->result.scene);
    if (!result->summary) return refuse(error, "only rank 0 has the result");
    if (!geometry_has_mesh(&result->result.scene.geometry))
        return refuse(error, "%s has no mesh", result->name);
    if (point >= points)
        return refuse(error, "there is no point %zu: the result has %" PRIu64, point, points);
    const ResultSource source = result_handle_source(result);
    TRY(source_make_with_volume(&source, point, scene, error));
    return scene->geometry.volume || refuse(error, "%s holds the mesh of the first point only", result->name);
}

bool turbid_mesh_size(TurbidResult *result, size_t point, size_t *nodes, size_t *elements,
                      TurbidError *error) {
    Scene scene = {0};
    const bool ok = load_mesh(result, point, &scene, error);
    *nodes = ok ? scene.geometry.node_count : 0;
    *elements = ok ? scene.geometry.element_count : 0;
    scene_free(&scene);
    return ok;
}

bool turbid_mesh_read(TurbidResult *result, size_t point, double *nodes, uint32_t *elements, uint16_t *labels,
                      double *volumes, TurbidError *error) {
    Scene scene = {0};
    const bool ok = load_mesh(result, point, &scene, error);
    if (ok) {
        const Mesh *mesh = &scene.geometry.volume->mesh;
        if (nodes) memcpy(nodes, mesh->nodes, mesh->node_count * sizeof *mesh->nodes);
        if (elements) memcpy(elements, mesh->elements, mesh->element_count * sizeof *mesh->elements);
        for (uint64_t i = 0; labels && i < mesh->element_count; i++)
            labels[i] = cell_label(&scene.geometry, i);
        for (uint64_t i = 0; volumes && i < mesh->element_count; i++)
            volumes[i] = fabs(element_volume(mesh, i));
    }
    scene_free(&scene);
    return ok;
}
