/* The checks of a sweep before it runs: of its keys, of the memory that it needs, and of each point. */
#include "base/memory.h"
#include "config/number.h"
#include "config/words.h"
#include "scene/compare.h"
#include "scene/copy.h"
#include "scene/points_maker.h"
#include "scene/spectra.h"
#include "scene/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The photons of all points are numbered in 64 bits. */
static const double MAX_SWEEP_PHOTONS = 1e19;

static bool is_within(const char *key, const char *outer) {
    const size_t length = strlen(outer);
    return strncmp(key, outer, length) == 0 && (!key[length] || key[length] == '.');
}

/* They become names in the result, beside those of a tally's own arrays. */
static bool check_labels(const DocumentSweep *sweep, const Scene *first, TurbidError *error) {
    static const char *const ARRAYS[] = {"mean", "stderr", NULL};
    for (uint32_t i = 0; i < sweep->grid.key_count; i++) {
        const SweptKey *key = &sweep->grid.keys[i];
        const ptrdiff_t axis = word_index(AXIS_NAMES, key->name);
        const bool is_axis = axis == AXIS_ELEMENT ? has_tally_on_elements(first) : axis >= 0;
        if (key->is_label && (is_axis || word_index(ARRAYS, key->name) >= 0))
            return refuse_at(error, sweep->origins[i], "results use the name '%s'; give the label another",
                             key->name);
        if (key->is_label && strcmp(key->name, "wavelength") == 0 &&
            (has_spectral_media(first) || has_g1(first)))
            return refuse_at(error, sweep->origins[i],
                             "as a label, 'wavelength' would not reach %s; take it out of 'labels'",
                             has_spectral_media(first) ? "the media's absorbers and scattering"
                                                       : "the detectors' g1");
    }
    return true;
}

/* A written scene is turned to its array's axes, but its sweep still has the world's coordinates. */
static bool check_frame(const DocumentSweep *sweep, TurbidError *error) {
    static const char *const VECTORS[] = {".position", ".direction", ".end", ".edge_", ".center", ".walls"};
    const Node *geometry = node_find(sweep->base.root, "geometry");
    for (uint32_t i = 0; geometry && node_find(geometry, "from_world") && i < sweep->grid.key_count; i++) {
        bool has_vectors =
            sweep->values[i][0]->kind == NODE_MAP && !is_within(sweep->grid.keys[i].name, "media");
        for (size_t j = 0; j < sizeof VECTORS / sizeof *VECTORS; j++)
            has_vectors |= strstr(sweep->grid.keys[i].name, VECTORS[j]) != NULL;
        if (has_vectors)
            return refuse_at(error, sweep->origins[i],
                             "this scene has been turned from world coordinates, but the values of '%s' have "
                             "not; sweep the scene that has 'frame: world'",
                             sweep->grid.keys[i].name);
    }
    return true;
}

/* By the point's `size`, or else as many as the first point has. Faults in its keys are reported when it is
 * read. */
static double point_voxels(const Node *root, const Geometry *first) {
    const Node *geometry = node_find(root, "geometry"), *list = geometry ? node_find(geometry, "size") : NULL;
    uint64_t size[3] = {0}, *count = size;
    for (const Node *item = list && list->count == 3 ? list->first : NULL; item; item = item->next)
        if (item->kind == NODE_TEXT) parse_count(item->text, count++);
    if (geometry_size_fits(size)) return (double)(size[0] * size[1] * size[2]);
    return first->volume ? (double)first->volume->voxels : 0;
}

static bool may_have_volumes(const DocumentSweep *sweep, const Geometry *first) {
    if (first->kind && !geometry_has_bulk(first)) return false;
    for (const SweptKey *key = sweep->grid.keys; key < sweep->grid.keys + sweep->grid.key_count; key++)
        if (is_within(key->name, "geometry") ||
            (first->has_coefficients &&
             (is_within(key->name, "media") || is_within(key->name, "wavelength") ||
              is_within(key->name, "spectra"))))
            return true;
    return false;
}

typedef struct {
    uint64_t volumes;
    double bytes;
} Need;

/* Adds the different volumes that the points' keys describe, but for the first if that has been made. */
static bool add_volumes(const PointMaker *maker, const Geometry *first, Need *need, TurbidError *error) {
    const double voxel_bytes =
        geometry_has_mesh(first)
            ? (double)geometry_bulk_bytes(first).in_scene / (double)first->element_count
            : tissue_width(first->tissue_count) + (first->has_coefficients ? 2.0 * sizeof(float) : 0);
    Memo seen = {0};
    bool ok = true;
    for (uint64_t index = 0; ok && index < grid_points(&maker->keys.grid); index++) {
        Tree tree = {0};
        const Node *root = point_keys(maker, index, &tree, &(TurbidError){0});
        const double voxels = root ? point_voxels(root, first) : 0;
        const uint64_t hash = voxels > 0 ? volume_keys_hash(&maker->source, root, first) : 0;
        if (voxels > 0 && !memo_find(&seen, hash)) {
            ok = memo_add(&seen, hash, need, NULL, error);
            need->volumes++;
            if (index || !first->volume) need->bytes += voxels * voxel_bytes;
        }
        tree_free(&tree);
    }
    memo_free(&seen);
    return ok;
}

static bool check_need(const DocumentSweep *sweep, Need need, TurbidError *error) {
    const uint64_t room = memory_per_rank(memory_room(""), 1);
    if (need.bytes <= (double)room) return true;
    const bool has_volumes = need.volumes > 1;
    return refuse_node(
        error, sweep->node, "its %" PRIu64 " %s need %s of memory, but %s is available; split the sweep%s",
        has_volumes ? need.volumes : grid_points(&sweep->grid), has_volumes ? "volumes" : "points",
        byte_text(need.bytes < 0x1p64 ? (uint64_t)need.bytes : UINT64_MAX).text, byte_text(room).text,
        has_volumes ? ", or use fewer voxels or elements" : "");
}

/* `first` is zeroed until the first point has been read, and has shown what the files hold. */
static bool check_volumes_fit(const PointMaker *maker, const Geometry *first, TurbidError *error) {
    if (!may_have_volumes(&maker->keys, first)) return true;
    Need need = {0};
    return add_volumes(maker, first, &need, error) && check_need(&maker->keys, need, error);
}

/* The result holds the text of every point, which is in memory twice while it is written. */
static bool check_text_fits(const DocumentSweep *sweep, const Scene *first, TurbidError *error) {
    char *text = scene_to_yaml(first);
    if (!text) return fail(error, "out of memory");
    const Need need = {.bytes = 2 * (double)strlen(text) * (double)grid_points(&sweep->grid)};
    free(text);
    return check_need(sweep, need, error);
}

static bool check_size(const PointMaker *maker, const Scene *first, TurbidError *error) {
    const DocumentSweep *sweep = &maker->keys;
    const double photons = (double)first->photons * (double)grid_points(&sweep->grid);
    if (photons > MAX_SWEEP_PHOTONS)
        return refuse_node(error, sweep->node, "its points have %g photons in all, but may have %g", photons,
                           MAX_SWEEP_PHOTONS);
    TRY(check_labels(sweep, first, error));
    TRY(check_text_fits(sweep, first, error));
    return check_volumes_fit(maker, &first->geometry, error);
}

static bool check_like_first(const Node *sweep, const Scene *first, const Scene *point, TurbidError *error) {
    const char *difference = scenes_difference(first, point);
    return !difference ||
           refuse_node(error, sweep, "points may not differ in %s, but this one differs from the first",
                       difference);
}

/* The first point is left in `first`. */
static bool check_point(Sweep *sweep, uint64_t index, Scene *first, TurbidError *error) {
    PointMaker *maker = sweep->maker;
    Scene point = {0};
    bool ok = point_from_keys(maker, index, &point, error) &&
              check_like_first(maker->keys.node, index ? first : &point, &point, error);
    if (!ok) sweep_explain(&maker->keys, index, error);
    if (ok && !index) ok = check_size(maker, &point, error) && scene_copy(&point, first, error);
    if (ok) return sweep_add_point(sweep, index, &point, error);
    scene_free(&point);
    return false;
}

bool sweep_check_points(Sweep *sweep, TurbidError *error) {
    PointMaker *maker = sweep->maker;
    Scene first = {0};
    TRY(check_labels(&maker->keys, &first, error));
    TRY(check_frame(&maker->keys, error));
    /* Counting the volumes takes a pass over the points, so too many of those are refused first. */
    if (grid_points(&sweep->grid) <= MAX_SWEPT_VALUES) TRY(check_volumes_fit(maker, &first.geometry, error));
    bool ok = true;
    for (uint64_t index = 0; ok && index < grid_points(&sweep->grid); index++)
        ok = check_point(sweep, index, &first, error);
    scene_free(&first);
    return ok;
}
