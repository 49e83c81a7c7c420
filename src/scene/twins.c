/* Which keys decide what a volume holds, so that scenes which agree in them can share one. */
#include "config/number.h"
#include "config/words.h"
#include "scene/copy.h"
#include "scene/from_document.h"

#include <stdlib.h>
#include <string.h>

struct Twins {
    uint32_t owners; /* changed atomically */
    Memo scenes;
};

Twins *twins_create(TurbidError *error) {
    Twins *twins = calloc(1, sizeof *twins);
    if (!twins) error_set(error, TURBID_FAILED, "out of memory");
    return twins_share(twins);
}

Twins *twins_share(Twins *twins) {
    if (twins) __atomic_add_fetch(&twins->owners, 1, __ATOMIC_RELAXED);
    return twins;
}

void twins_release(Twins *twins) {
    if (!twins || __atomic_sub_fetch(&twins->owners, 1, __ATOMIC_ACQ_REL)) return;
    memo_free(&twins->scenes);
    free(twins);
}

static const Node *first_entry(const Node *root, const char *key) {
    const Node *map = node_find(root, key);
    return map && map->kind == NODE_MAP ? map->first : NULL;
}

static bool says(const Node *map, const char *key, const char *word) {
    const Node *node = node_find(map, key);
    return node && node->kind == NODE_TEXT && strcasecmp(node->text, word) == 0;
}

static bool smooths_labels(const SceneSource *source, const Node *geometry) {
    return geometry && says(geometry, "type", "voxels") && !says(geometry, "surfaces", "faces") &&
           (source->image_has_labels || node_find(geometry, "file"));
}

/* An index of the outside or of a medium, and its place among them. */
typedef struct {
    double n;
    size_t place;
} Index;

static int by_index(const void *one, const void *other) {
    const Index *a = one, *b = other;
    return a->n != b->n ? (a->n > b->n) - (a->n < b->n) : (a->place > b->place) - (a->place < b->place);
}

static Index index_in(const Node *node, size_t place) {
    Index index = {1, place};
    if (node && node->kind == NODE_TEXT) parse_real(node->text, &index.n);
    return index;
}

/* Smoothing depends on which indices are equal, and not on their values. */
static uint64_t hash_index_steps(const Node *root, uint64_t hash) {
    const Node *geometry = node_find(root, "geometry"), *first = first_entry(root, "media"),
               *fresnel = node_find(geometry, "fresnel");
    Index *indices = calloc(first ? first->parent->count + 1 : 1, sizeof *indices);
    if (!indices) return node_hash(root, hash);
    size_t count = 0;
    indices[count++] = index_in(node_find(geometry, "n_outside"), 0);
    for (const Node *medium = first; medium; medium = medium->next, count++)
        indices[count] = index_in(node_find(medium, "n"), count);
    qsort(indices, count, sizeof *indices, by_index);
    uint64_t pairs = 0;
    for (size_t i = 1; i < count; i++)
        if (indices[i].n == indices[i - 1].n)
            pairs += text_hash("", indices[i].place * count + indices[i - 1].place);
    free(indices);
    return text_hash(fresnel && fresnel->kind == NODE_TEXT ? fresnel->text : "true", hash + pairs);
}

static uint64_t hash_geometry(const SceneSource *source, const Node *root) {
    static const char *const NO_EFFECT[] = {"n_outside",        "walls",  "fresnel", "reentry",
                                            "scattering_plane", "digest", NULL};
    /* These change the voxels only by moving them against the shapes. But see volume_keys_hash. */
    static const char *const PLACEMENT[] = {"origin", "spacing", NULL};
    const Node *units = node_find(root, "units");
    uint64_t hash = units ? node_hash(units, 0) : 0;
    if (smooths_labels(source, node_find(root, "geometry"))) hash = hash_index_steps(root, hash);
    for (const Node *entry = first_entry(root, "geometry"); entry; entry = entry->next) {
        if (word_index(NO_EFFECT, entry->key) >= 0) continue;
        const bool only_moves = word_index(PLACEMENT, entry->key) >= 0 && !node_find(entry->parent, "shapes");
        hash = only_moves ? text_hash(entry->key, hash) : node_hash(entry, hash);
    }
    /* Tissues name their media by index. */
    for (const Node *medium = first_entry(root, "media"); medium; medium = medium->next)
        hash = text_hash(medium->key, hash);
    return hash;
}

/* Where only one of mua and mus has a map, the media fill in the other. Shapes take both from their media. */
static bool maps_depend_on_media(const SceneSource *source, const Node *root) {
    const Node *geometry = node_find(root, "geometry");
    if (!geometry) return false;
    const bool has_mua = source->image_has_mua || node_find(geometry, "mua_file");
    const bool has_mus = source->image_has_mus || node_find(geometry, "mus_file");
    return has_mua != has_mus || node_find(geometry, "shapes");
}

uint64_t volume_keys_hash(const SceneSource *source, const Node *root, const Geometry *like) {
    uint64_t hash = hash_geometry(source, root);
    const Node *geometry = node_find(root, "geometry");
    const Node *spacing = like && like->cut_voxels && geometry ? node_find(geometry, "spacing") : NULL;
    if (spacing) hash = node_hash(spacing, hash);
    if (!like || !like->has_coefficients) return hash;
    const bool values_matter = maps_depend_on_media(source, root);
    const Node *wavelength = node_find(root, "wavelength"), *spectra = node_find(root, "spectra");
    if (values_matter && wavelength) hash = node_hash(wavelength, hash);
    if (values_matter && spectra) hash = node_hash(spectra, hash);
    for (const Node *medium = first_entry(root, "media"); medium; medium = medium->next)
        for (const Node *entry = medium->first; entry && entry->key; entry = entry->next) {
            if (strcmp(entry->key, "n") == 0) continue;
            /* Making the volume refuses a setting that its maps override, so a new setting has no twin. */
            if (entry->origin.setting) hash = text_hash(entry->key, text_hash(medium->key, hash));
            if (values_matter) hash = node_hash(entry, hash);
        }
    return text_hash("maps", hash);
}

const Scene *twins_find(const Twins *twins, const SceneSource *source, const Node *root) {
    if (!twins || !twins->scenes.root) return NULL;
    const Scene *twin = memo_find(&twins->scenes, volume_keys_hash(source, root, NULL));
    if (twin && (twin->geometry.has_coefficients || twin->geometry.cut_voxels))
        twin = memo_find(&twins->scenes, volume_keys_hash(source, root, &twin->geometry));
    /* A wrong digest is refused when the volume is made. */
    const Node *digest = twin ? node_find(node_find(root, "geometry"), "digest") : NULL;
    if (digest && (digest->kind != NODE_TEXT || strcmp(digest->text, twin->geometry.digest) != 0))
        return NULL;
    return twin;
}

static void release_scene(void *scene) {
    scene_free(scene);
    free(scene);
}

Scene *memo_add_scene(Memo *memo, uint64_t hash, const Scene *scene, TurbidError *error) {
    Scene *copy = malloc(sizeof *copy);
    if (!copy) error_set(error, TURBID_FAILED, "out of memory");
    if (copy && scene_copy(scene, copy, error))
        return memo_add(memo, hash, copy, release_scene, error) ? copy : NULL;
    free(copy);
    return NULL;
}

static bool add_if_new(Twins *twins, uint64_t hash, const Scene *scene, TurbidError *error) {
    return memo_find(&twins->scenes, hash) || memo_add_scene(&twins->scenes, hash, scene, error);
}

bool twins_add(const SceneSource *source, const Node *root, const Scene *scene, TurbidError *error) {
    if (!source->twins || !scene->geometry.volume) return true;
    TRY(add_if_new(source->twins, volume_keys_hash(source, root, NULL), scene, error));
    return add_if_new(source->twins, volume_keys_hash(source, root, &scene->geometry), scene, error);
}
