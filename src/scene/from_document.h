/* From a document, with or without a sweep, to a valid scene. */
#ifndef TURBID_SCENE_FROM_DOCUMENT_H
#define TURBID_SCENE_FROM_DOCUMENT_H

#include "config/document.h"
#include "config/memo.h"
#include "config/vocabulary.h"
#include "scene/reader.h"

/* The atlases are `media` and `geometry.labels`. */
extern const Vocabulary SCENE_VOCABULARY;
bool is_scene_atlas(const Node *map);

/* Scenes that have been read, found by the keys that made their volumes. A later scene with the same such
 * keys is their twin, and shares the volume in place of making it. */
typedef struct Twins Twins;

/* NULL when memory runs out. */
Twins *twins_create(TurbidError *error);
/* Both take NULL. */
Twins *twins_share(Twins *twins);
void twins_release(Twins *twins);

/* Enough for about 100,000 points of a small scene. */
enum { KEPT_POINT_BYTES = 256 << 20 };

/* All that reading a scene takes beside its document. A sweep holds on to it, to make its points. */
typedef struct {
    const GeometryKind *const *geometries;
    /* NULL for a stored scene. When it is asked for a file again, it must answer without opening it. */
    const Loader *loader;
    void *loader_state;
    void (*free_state)(void *loader_state); /* optional */
    TableSet tables;
    Twins *twins;        /* optional */
    uint64_t kept_bytes; /* a sweep keeps its first points, up to this size; see KEPT_POINT_BYTES */

    /* Both are optional, and only borrowed until scene_read_document returns. */
    const Image *image;                                  /* in place of the geometry's `file` */
    const Twins *earlier;                                /* of an earlier reading of this input */
    bool image_has_labels, image_has_mua, image_has_mus; /* set by scene_read_document */
} SceneSource;

void scene_source_free(SceneSource *source);
/* Refuses every file. */
extern const Loader NO_FILES_LOADER;

/* Uses up the source. A sweep's every point is checked, unless the scene is a stored one; then the sweep has
 * no points yet. After a failure the scene is zeroed. */
bool scene_read_document(SceneSource *source, const Document *document, Scene *scene, TurbidError *error);

/* Scenes whose keys give equal hashes have equal volumes, if those have maps and cuts just as `like` has.
 * More keys then count. NULL stands for neither. */
uint64_t volume_keys_hash(const SceneSource *source, const Node *root, const Geometry *like);
/* NULL if the scene of these keys has no twin. `twins` may be NULL. */
const Scene *twins_find(const Twins *twins, const SceneSource *source, const Node *root);
/* Adds the scene that these keys gave to the source's twins, if it has a volume. */
bool twins_add(const SceneSource *source, const Node *root, const Scene *scene, TurbidError *error);
/* Gives the memo a copy of the scene, and returns that; NULL on failure. */
Scene *memo_add_scene(Memo *memo, uint64_t hash, const Scene *scene, TurbidError *error);
/* The last parts of the keys that may name the file of a volume, a mesh or a table; ended by NULL. */
extern const char *const SCENE_FILE_KEYS[];

#endif
