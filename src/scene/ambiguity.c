#include "scene/ambiguity.h"

#include "scene/polarisation.h"
#include "scene/source.h"
#include "scene/source_kind.h"

#include <math.h>

/* In radians: a smaller tilt from an axis counts as none. */
static const double LEAST_TURN = 1e-3;

static const Node *entry_of(const Node *root, const char *map, const char *name) {
    return node_find(node_find(root, map), name);
}

static void mark_scattering(const Scene *scene, bool *scatters) {
    const Volume *volume = scene->geometry.volume;
    const bool has_map = volume && volume->mus;
    for (size_t i = 0; i < scene_region_count(scene); i++)
        scatters[i] = !has_map && scene_region_medium(scene, i)->mus > 0;
    for (uint64_t i = 0; has_map && i < volume->voxels; i++)
        if (volume->mus[i] > 0 && volume_tissue(volume, i)) scatters[volume_tissue(volume, i) - 1] = true;
}

/* An index other than the default, of a medium in the geometry or of the outside; or NULL. */
static const Node *other_index(const Node *root, const Scene *scene) {
    const Geometry *geometry = &scene->geometry;
    for (size_t i = 0; i < scene_region_count(scene); i++) {
        const Medium *medium = scene_region_medium(scene, i);
        if (medium->n != 1) return node_find(entry_of(root, "media", medium->name), "n");
    }
    if (geometry->n_outside != 1) return entry_of(root, "geometry", "n_outside");
    if (geometry->n_above != 1) return entry_of(root, "geometry", "n_above");
    return geometry->n_below != 1 ? entry_of(root, "geometry", "n_below") : NULL;
}

/* A clear medium without `n` is air. If a medium scatters, and others have an index, its own was probably
 * forgotten. */
static bool check_indices(const Node *root, const Scene *scene, TurbidError *error) {
    const Node *other = other_index(root, scene);
    bool scatters[MAX_TISSUES] = {false}, is_marked = false;
    for (size_t i = 0; other && i < scene_region_count(scene); i++) {
        const Node *medium = entry_of(root, "media", scene_region_medium(scene, i)->name);
        if (node_find(medium, "n")) continue;
        if (!is_marked) mark_scattering(scene, scatters);
        is_marked = true;
        if (scatters[i])
            return refuse_node(error, medium,
                               "this medium scatters and has no 'n', but '%s' has %s = %.40s; give it its "
                               "refractive index, or 'n: 1' if it has that of air",
                               other->parent->key, other->key, other->text);
    }
    return true;
}

static bool has_oblique_order(const NumberTable *orders) {
    for (size_t i = 0; i < orders->rows; i++)
        if (orders->values[i * orders->columns + ORDER_THETA] != 0) return true;
    return false;
}

/* Tilting from +z or -z towards the azimuth a turns the axes of source_frame by a, and from -z also mirrors
 * them, however slight the tilt. Says whether that would change the light. */
static bool jumps_with_tilt(const Source *source, bool has_linear_light) {
    const double *direction = source->direction, tilt = hypot(direction[0], direction[1]);
    if (tilt == 0 || tilt > fabs(direction[2]) || !is_zero_vector(source->x_axis)) return false;
    const bool keeps_axes = fabs(direction[1]) / tilt < LEAST_TURN,
               swaps_axes = fabs(direction[0]) / tilt < LEAST_TURN;
    if (keeps_axes && direction[0] > 0 && direction[2] > 0) return false;
    if (has_linear_light && !keeps_axes && !source->kind->has_end) return true;
    if (source->orders.rows) return has_oblique_order(&source->orders);
    if (source->width == 0 && source->height == 0) return source->azimuth_to - source->azimuth_from < 360;
    if (source->pattern.rows || source->fringes.depth != 0) return true;
    const bool is_square = source->width == source->height && source->columns == source->rows;
    return !keeps_axes && !(swaps_axes && is_square);
}

static bool check_tilt(const Scene *scene, const Source *source, const Node *node, TurbidError *error) {
    const bool has_linear_light =
        source->stokes[1] != 0 || source->stokes[2] != 0 || has_mueller_tally(scene);
    if (!jumps_with_tilt(source, has_linear_light)) return true;
    if (has_linear_light)
        return refuse_node(
            error, node_find(node, "direction"),
            "with this tilt it is unclear which way Q = 1 lies; give 'x_axis', such as 'x_axis: [1, 0, 0]'");
    const bool has_width = source->width != 0 || source->height != 0;
    return refuse_node(error, node_find(node, "direction"),
                       "this tilt from the z axis would swap, turn or mirror the source's %s; say which way "
                       "%s points with 'x_axis', such as 'x_axis: [1, 0, 0]'%s",
                       has_width ? "width and height" : "azimuths", has_width ? "the width" : "azimuth 0",
                       has_width ? ", or give 'edge_1' and 'edge_2'" : "");
}

bool ambiguity_check(const Node *root, const Scene *scene, TurbidError *error) {
    TRY(check_indices(root, scene, error));
    for (const Source *source = scene->sources; source < scene->sources + scene->source_count; source++)
        TRY(check_tilt(scene, source, source_node(root, source), error));
    return true;
}
