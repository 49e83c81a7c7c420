/* Paints shapes into a volume. Blocks of voxels are halved until the shape covers all or none of each. */
#include "geometry/voxels/keys.h"

#include "geometry/voxels/shape.h"
#include "geometry/voxels/surface.h"

typedef struct {
    const Geometry *geometry;
    const Shape *shape;
    CutWriter *writer;
    Turn turn;
    CutOptics contents;
    Link leaf; /* of those contents */
    bool covers_any;
} Painter;

static uint64_t number_of(const Geometry *geometry, const int64_t at[3]) {
    return ((uint64_t)at[0] * geometry->size[1] + (uint64_t)at[1]) * geometry->size[2] + (uint64_t)at[2];
}

static Block block_of(const Geometry *geometry, const VoxelBox *box) {
    Block block = {.spacing = geometry->spacing};
    for (size_t axis = 0; axis < 3; axis++) {
        const double half = (double)(box->last[axis] + 1 - box->first[axis]) / 2;
        block.center[axis] =
            geometry->origin[axis] + ((double)box->first[axis] + half) * geometry->spacing[axis];
        block.half_size[axis] = half * geometry->spacing[axis];
    }
    return block;
}

static void fill_box(Painter *painter, const VoxelBox *box) {
    int64_t at[3] = {box->first[0], box->first[1], box->first[2]};
    for (; at[0] <= box->last[0]; at[0]++)
        for (at[1] = box->first[1]; at[1] <= box->last[1]; at[1]++) {
            const uint64_t first = number_of(painter->geometry, at);
            fill_voxels(painter->writer, (Range){first, first + (uint64_t)(box->last[2] + 1 - at[2])},
                        painter->leaf);
        }
    painter->covers_any = true;
}

static void paint_voxel(Painter *painter, const Block *block, uint64_t voxel) {
    const Shape *shape = painter->shape;
    CutWriter *writer = painter->writer;
    if (painter->geometry->surfaces == SURFACES_SMOOTH) {
        const Link contents = shape->cut(shape, writer, block, painter->leaf, voxel_contents(writer, voxel));
        set_voxel_contents(writer, voxel, contents);
        painter->covers_any = true;
        if (IS_LEAF(contents)) return;
    }
    double center[3] = {block->center[0], block->center[1], block->center[2]};
    turn_to_world(&painter->turn, center);
    if (!shape->holds(shape, center, block->center)) return;
    fill_voxel(writer, voxel, painter->contents);
    painter->covers_any = true;
}

// NOLINTNEXTLINE(misc-no-recursion): at most 60 deep
static void paint_box(Painter *painter, const VoxelBox *box) {
    const Block block = block_of(painter->geometry, box);
    const Cover cover = painter->shape->cover(painter->shape, &block);
    if (cover == COVERS_ALL) fill_box(painter, box);
    if (cover != COVERS_PART || painter->writer->has_failed) return;
    size_t longest = 3;
    for (size_t axis = 0; axis < 3; axis++)
        if (box->last[axis] > box->first[axis] &&
            (longest == 3 || block.half_size[axis] > block.half_size[longest]))
            longest = axis;
    if (longest == 3) {
        paint_voxel(painter, &block, number_of(painter->geometry, box->first));
        return;
    }
    VoxelBox halves[2] = {*box, *box};
    halves[0].last[longest] = (box->first[longest] + box->last[longest]) / 2;
    halves[1].first[longest] = halves[0].last[longest] + 1;
    paint_box(painter, &halves[0]);
    paint_box(painter, &halves[1]);
}

static Shape *make_shape(const Reader *reader, const Node *item, const Geometry *geometry,
                         const Solid *solid) {
    Triangles triangles = {0};
    if (solid->type == SOLID_SURFACE &&
        !scene_input(reader)->loader->read_triangles(reader, node_find(item, "file"), &triangles)) {
        free(triangles.corners);
        return NULL;
    }
    Shape *shape = solid->type == SOLID_SURFACE ? polyhedron_shape(geometry, solid, &triangles)
                                                : convex_shape(geometry, solid);
    if (!shape) error_set(reader->error, TURBID_FAILED, "out of memory");
    return shape;
}

/* A shape with a medium that covers nothing is taken for a mistake, unless a sweep varies the geometry. A
 * shape with only a label, as in MCX's files, may lie anywhere. */
static bool paint_shape(const Reader *reader, const Node *item, const Solid *solid, Painter painter) {
    const Geometry *geometry = painter.geometry;
    Shape *shape = make_shape(reader, item, geometry, solid);
    TRY(shape);
    if (geometry->surfaces == SURFACES_SMOOTH && shape->is_too_thin) {
        shape->free(shape);
        return refuse_node(
            reader->error, item,
            "this is thinner than %g of a voxel, which single precision cannot hold; use a finer 'spacing'",
            THINNEST);
    }
    painter.shape = shape;
    const int64_t size[3] = {(int64_t)geometry->size[0], (int64_t)geometry->size[1],
                             (int64_t)geometry->size[2]};
    paint_box(&painter, &(VoxelBox){.last = {size[0] - 1, size[1] - 1, size[2] - 1}});
    shape->free(shape);
    if (painter.covers_any || painter.writer->has_failed || solid->medium == SIZE_MAX ||
        node_is_swept_within(item->parent->parent))
        return true;
    return refuse_node(
        reader->error, item, "%s",
        geometry->surfaces == SURFACES_SMOOTH
            ? "this covers no part of the volume, so it would change nothing; move it into the volume"
            : "this covers the centre of no voxel, so it would change nothing; move it into "
              "the volume, or use a finer 'spacing'");
}

bool shapes_paint(const Reader *reader, const Node *list, const Geometry *geometry, const uint16_t *tissue_of,
                  CutWriter *writer) {
    const Solid *solid = geometry->shapes;
    for (const Node *item = list ? list->first : NULL; item; item = item->next, solid++) {
        CutOptics contents = {.tissue = tissue_of[solid->label]};
        if (contents.tissue) {
            const Medium *medium =
                &scene_so_far(reader)->media[geometry->tissues[contents.tissue - 1].medium];
            contents.mua = (float)medium->mua + 0.0F; /* and never -0 */
            contents.mus = (float)medium->mus + 0.0F;
        }
        TRY(paint_shape(reader, item, solid,
                        (Painter){geometry, .writer = writer, .turn = frame_turn(geometry),
                                  .contents = contents, .leaf = add_leaf(writer, contents)}));
    }
    return true;
}
