/* From a tree of keys to a scene, and from a scene back to text. */
#ifndef TURBID_SCENE_READER_H
#define TURBID_SCENE_READER_H

#include "config/keys.h"
#include "scene/geometry_kind.h"
#include "scene/image.h"
#include "scene/source_cells.h"
#include "scene/table_set.h"

/* A closed surface, whose triangles may face either way. */
typedef struct {
    uint64_t count;
    double (*corners)[3][3]; /* from malloc */
} Triangles;

/* Opens the files that a scene names; load/ implements it. Each function sets the reader's error when it
 * fails, and finds its own state in scene_input(reader)->loader_state. */
typedef struct {
    /* Adds to the image what the files named in a geometry's `node` hold, and to the geometry their size,
     * spacing and affine. */
    bool (*read_image)(const Reader *reader, const Node *node, Image *image, Geometry *geometry);
    /* The table in the file that `name` names, with numbers in the key's range. The empty list `rows`, of
     * `tree`, may get a node for each row, by which messages name its line. The caller releases the table. */
    SharedTable *(*read_table)(const Reader *reader, const Key *key, const Node *name, Tree *tree,
                               Node *rows);
    /* The table that `node` names by its digest, from the result that `file` names. It is taken from the
     * input's `tables` if they have it. The caller releases it. */
    SharedTable *(*read_stored_table)(const Reader *reader, const Node *node, const Node *file,
                                      const char *digest);
    /* Appends to the list `rows` each transmitted order of the grating's result that a source names, and
     * gives the substrate's index. */
    bool (*read_orders)(const Reader *reader, const Node *source, Tree *tree, Node *rows, double *n);
    /* Gives the image the mesh and labels that a geometry's `node` names, unless it has the input's own. The
     * elements' nodes are not checked. */
    bool (*read_mesh)(const Reader *reader, const Node *node, Image *image);
    /* The closed surface in the file that `name` names. The caller frees it, even after a failure. */
    bool (*read_triangles)(const Reader *reader, const Node *name, Triangles *triangles);
    /* What the `file` of a volume source holds. `size` is zeros if not given. The loader keeps it. */
    const SourceVolume *(*read_source_volume)(const Reader *reader, const Node *source,
                                              const uint64_t size[3], RawOrder order);
} Loader;

typedef struct {
    const GeometryKind *const *geometries; /* ends with NULL */
    /* Optional. Tables that are named by their digests are found here, and those that are read are added, so
     * that scenes which are read with one set share their equal tables. */
    TableSet *tables;
    /* NULL for a stored scene, which opens no file, has no volume and has no default left to choose. */
    const Loader *loader;
    void *loader_state;
    Image *image;       /* optional, in place of the geometry's `file`; it is used up */
    const Scene *twin;  /* optional: a scene whose keys gave the volume that these would */
    bool heads_sweep;   /* defaults that depend on other keys are left for each point to choose */
    const Scene *scene; /* set by scene_read_tree: as far as it has been read, in the order of its keys */
} SceneInput;

/* `root` has no `sweep` or `reuse_paths`. Even after a failure, the scene is to be freed. */
bool scene_read_tree(const SceneInput *input, const Node *root, Scene *scene, TurbidError *error);
/* Writes the scene that is the writer's context, with every default spelt out. */
void scene_write_keys(Writer *writer);

/* For the functions of the scene's tables of keys. */
static inline const SceneInput *scene_input(const Reader *reader) { return reader->context; }
static inline const Scene *scene_so_far(const Reader *reader) { return scene_input(reader)->scene; }
static inline bool reads_stored(const Reader *reader) { return !scene_input(reader)->loader; }
static inline const Scene *written_scene(const Writer *writer) { return writer->context; }

#endif
