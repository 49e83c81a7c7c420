#include "scene/from_document.h"

#include "base/memory.h"
#include "scene/points_maker.h"
#include "scene/sharing.h"

#include <stdlib.h>
#include <string.h>

void scene_source_free(SceneSource *source) {
    if (source->free_state) source->free_state(source->loader_state);
    table_set_free(&source->tables);
    twins_release(source->twins);
    *source = (SceneSource){0};
}

static bool refuse_file(const Reader *reader, const Node *name) {
    return refuse_node(reader->error, name, "a stored scene names no file");
}

static bool refuse_image(const Reader *reader, const Node *node, Image *image, Geometry *geometry) {
    for (const Node *entry = node->first; entry; entry = entry->next)
        if (strstr(entry->key, "file")) return refuse_file(reader, entry);
    memcpy(image->size, geometry->size, sizeof image->size);
    return true;
}

static SharedTable *refuse_table(const Reader *reader, const Key *key, const Node *name, Tree *tree,
                                 Node *rows) {
    (void)key, (void)tree, (void)rows;
    refuse_file(reader, name);
    return NULL;
}

static SharedTable *refuse_stored_table(const Reader *reader, const Node *node, const Node *file,
                                        const char *digest) {
    (void)node, (void)digest;
    refuse_file(reader, file);
    return NULL;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the type is the Loader's
static bool refuse_orders(const Reader *reader, const Node *source, Tree *tree, Node *rows, double *n) {
    (void)tree, (void)rows, (void)n;
    return refuse_file(reader, source);
}

static bool refuse_mesh(const Reader *reader, const Node *node, Image *image) {
    (void)image;
    return refuse_file(reader, node);
}

static bool refuse_triangles(const Reader *reader, const Node *name, Triangles *triangles) {
    (void)triangles;
    return refuse_file(reader, name);
}

static const SourceVolume *refuse_source_volume(const Reader *reader, const Node *source,
                                                const uint64_t size[3], RawOrder order) {
    (void)size, (void)order;
    refuse_file(reader, source);
    return NULL;
}

const Loader NO_FILES_LOADER = {refuse_image, refuse_table,     refuse_stored_table, refuse_orders,
                                refuse_mesh,  refuse_triangles, refuse_source_volume};

static void *duplicate(const void *items, size_t bytes, bool *ok) {
    void *copy = items ? malloc(bytes ? bytes : 1) : NULL;
    *ok &= copy || !items;
    return copy ? memcpy(copy, items, bytes) : NULL;
}

/* `to` is to be freed even after a failure. */
static bool image_copy(const Image *from, Image *to, TurbidError *error) {
    const Mesh *mesh = &from->mesh;
    const Cuts *cuts = &from->cuts;
    const uint64_t voxels =
        mesh->element_count ? mesh->element_count : from->size[0] * from->size[1] * from->size[2];
    const uint64_t bytes = (from->labels ? sizeof *from->labels : 0) + (from->mua ? sizeof(float) : 0) +
                           (from->mus ? sizeof(float) : 0);
    *to = (Image){0};
    if (bytes) TRY(memory_check(memory_room(""), voxels * bytes, 1, error));
    bool ok = true;
    *to = *from;
    to->labels = duplicate(from->labels, voxels * sizeof *from->labels, &ok);
    to->mua = duplicate(from->mua, voxels * sizeof *from->mua, &ok);
    to->mus = duplicate(from->mus, voxels * sizeof *from->mus, &ok);
    to->cuts.voxels = duplicate(cuts->voxels, cuts->voxel_count * sizeof *cuts->voxels, &ok);
    to->cuts.words = duplicate(cuts->words, cuts->word_count * sizeof *cuts->words, &ok);
    to->mesh.nodes = duplicate(mesh->nodes, mesh->node_count * sizeof *mesh->nodes, &ok);
    to->mesh.elements = duplicate(mesh->elements, mesh->element_count * sizeof *mesh->elements, &ok);
    return ok || fail(error, "out of memory for the volume");
}

/* `input` says only whether the scene heads a sweep. The caller adds the scene to the twins. */
static bool read_keys(SceneSource *source, SceneInput input, const Node *root, Scene *scene,
                      TurbidError *error) {
    Image image = {0};
    input.geometries = source->geometries;
    input.tables = &source->tables;
    input.loader = source->loader;
    input.loader_state = source->loader_state;
    input.image = &image;
    input.twin = twins_find(source->twins, source, root);
    if (!input.twin) input.twin = twins_find(source->earlier, source, root);
    *scene = (Scene){0};
    const bool ok = (input.twin || !source->image || image_copy(source->image, &image, error)) &&
                    scene_read_tree(&input, root, scene, error);
    image_free(&image);
    return ok;
}

const Node *point_keys(const PointMaker *maker, uint64_t index, Tree *tree, TurbidError *error) {
    const Node *root = sweep_point_keys(&maker->keys, index, tree, error);
    const Node *geometry = root ? node_find(root, "geometry") : NULL;
    Node *digest = geometry ? node_find(geometry, "digest") : NULL;
    /* A written sweep has the digest of its first volume. */
    if (index && digest && !digest->origin.is_swept && maker->source.loader) node_remove(digest);
    return root;
}

bool point_from_keys(PointMaker *maker, uint64_t index, Scene *point, TurbidError *error) {
    Tree tree = {0};
    const Node *root = point_keys(maker, index, &tree, error);
    bool ok = root && read_keys(&maker->source, (SceneInput){0}, root, point, error);
    if (ok) share_equal_volume(maker, &point->geometry);
    ok = ok && twins_add(&maker->source, root, point, error);
    tree_free(&tree);
    return ok;
}

/* The first point, with the defaults that depend on other keys left open. */
static bool read_head(Sweep *sweep, Scene *head, TurbidError *error) {
    PointMaker *maker = sweep->maker;
    if (!maker->source.loader)
        return read_keys(&maker->source, (SceneInput){0}, maker->keys.base.root, head, error);
    TRY(sweep_check_points(sweep, error));
    maker->make = point_from_keys;
    Tree tree = {0};
    const Node *root = point_keys(maker, 0, &tree, error);
    const bool ok = root && read_keys(&maker->source, (SceneInput){.heads_sweep = true}, root, head, error);
    tree_free(&tree);
    return ok;
}

static bool read_scene(SceneSource *source, DocumentSweep *keys, Scene *scene, TurbidError *error) {
    const Node *root = keys->base.root;
    Node *reuse = node_find(root, "reuse_paths"), *shared = node_find(root, "shared_places");
    if (shared) node_remove(shared);
    bool reuses_paths = false;
    if (reuse) {
        node_remove(reuse);
        TRY(SWITCH_VALUE.read(&(Reader){.error = error}, &(Key){0}, reuse, &reuses_paths));
    }
    if (!keys->node)
        return read_keys(source, (SceneInput){0}, root, scene, error) &&
               twins_add(source, root, scene, error);
    Sweep *sweep = sweep_create(keys, source, error);
    TRY(sweep);
    sweep->reuses_paths = reuses_paths;
    bool ok = read_head(sweep, scene, error);
    /* A printed scene may have been edited, so an input's sharing is always found anew. */
    if (ok && reuses_paths)
        ok = sweep->maker->source.loader ? sharing_find(sweep, error) : sharing_read(shared, sweep, error);
    scene->sweep = sweep;
    /* Every point now has a twin. */
    sweep->maker->source.image = NULL;
    sweep->maker->source.earlier = NULL;
    return ok;
}

bool scene_read_document(SceneSource *source, const Document *document, Scene *scene, TurbidError *error) {
    *scene = (Scene){0};
    source->image_has_labels = source->image && source->image->labels;
    source->image_has_mua = source->image && source->image->mua;
    source->image_has_mus = source->image && source->image->mus;
    DocumentSweep keys;
    const bool ok = document_sweep_create(document, &SCENE_VOCABULARY, &keys, error) &&
                    read_scene(source, &keys, scene, error);
    document_sweep_free(&keys);
    scene_source_free(source);
    if (!ok) scene_free(scene);
    return ok;
}
