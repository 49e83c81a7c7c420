/* The keys of shapes, and the voxels that each one covers. */
#include "geometry/voxels/keys.h"

#include "scene/vector.h"

#include <math.h>

static const char *const SOLID_NAMES[] = {"box", "sphere", "cylinder", "slab", NULL};

/* `from` and `to`: numbers for a slab, and otherwise points. Only a cylinder's must be finite. */
static bool read_end(const Reader *reader, const Key *key, const Node *node, void *owner) {
    const SolidType type = ((const Solid *)owner)->type;
    const double most = type == SOLID_CYLINDER ? MAX_LENGTH : INFINITY;
    const Key bounded = {.offset = key->offset, .least = -most, .most = most};
    return (type == SOLID_SLAB ? REAL_VALUE : POINT_VALUE).read(reader, &bounded, node, owner);
}

static void write_end(Writer *writer, const Key *key, const void *owner) {
    (((const Solid *)owner)->type == SOLID_SLAB ? REAL_VALUE : POINT_VALUE).write(writer, key, owner);
}

static bool read_axis(const Reader *reader, const Key *key, const Node *node, void *owner) {
    uint32_t axis;
    if (!WORD_VALUE.read(reader, &(Key){.words = (const char *const[]){"x", "y", "z", NULL}}, node, &axis))
        return false;
    ((double *)key_field(key, owner))[axis] = 1;
    return true;
}

static const ValueType END_VALUE = {read_end, write_end}, AXIS_VALUE = {read_axis, NULL};

static bool finish_solid(const Reader *reader, const Node *node, void *fields) {
    const Solid *solid = fields;
    const double along[3] = {solid->to[0] - solid->from[0], solid->to[1] - solid->from[1],
                             solid->to[2] - solid->from[2]};
    if (solid->type == SOLID_CYLINDER && dot_product(along, along) == 0)
        return refuse_node(reader->error, node,
                           "'from' and 'to' are the centres of its ends, and must differ");
    if (solid->type == SOLID_SLAB && dot_product(solid->normal, solid->normal) == 0)
        return refuse_node(reader->error, node, "the normal must not be zero");
    const size_t bounds = solid->type == SOLID_BOX ? 3 : solid->type == SOLID_SLAB;
    for (size_t i = 0; i < bounds; i++)
        if (solid->to[i] <= solid->from[i])
            return refuse_node(reader->error, node, "'to' must be above 'from'%s",
                               bounds > 1 ? " on every axis" : "");
    return true;
}

#define WITH_ENDS .required = true, .types = ~ONLY(SOLID_SPHERE)
#define OF_SLAB .required = true, .types = ONLY(SOLID_SLAB)

static const Key SOLID_KEYS[] = {
    {KEY(Solid, type, WORD_VALUE), .required = true, .words = SOLID_NAMES},
    {KEY(Solid, center, POINT_VALUE), .required = true, .types = ONLY(SOLID_SPHERE), COORDINATE},
    {KEY(Solid, normal, POINT_VALUE), OF_SLAB, .rival = "axis", COORDINATE},
    {"axis", &AXIS_VALUE, offsetof(Solid, normal), OF_SLAB, .rival = "normal", .never_written = true},
    {KEY(Solid, from, END_VALUE), WITH_ENDS},
    {KEY(Solid, to, END_VALUE), WITH_ENDS},
    {KEY(Solid, radius, REAL_VALUE), .required = true, .types = ONLY(SOLID_SPHERE) | ONLY(SOLID_CYLINDER),
     SIZE},
    {KEY(Solid, medium, MEDIUM_VALUE), .required = true, .rival = "label", .never_written = true},
    {KEY(Solid, label, COUNT_VALUE), .required = true, .rival = "medium", .most_count = MAX_LABEL},
    {0},
};

const Record SOLID_RECORD = {SOLID_KEYS,    sizeof(Solid),       &(const Solid){.medium = SIZE_MAX},
                             .typed = true, .on_one_line = true, .finish = finish_solid};

static bool covers(const Solid *solid, const double point[3]) {
    const double *base = solid->type == SOLID_SPHERE ? solid->center : solid->from;
    const double offset[3] = {point[0] - base[0], point[1] - base[1], point[2] - base[2]};
    if (solid->type == SOLID_SPHERE) return dot_product(offset, offset) < solid->radius * solid->radius;
    if (solid->type == SOLID_SLAB) {
        const double height =
            dot_product(point, solid->normal) / sqrt(dot_product(solid->normal, solid->normal));
        return height >= solid->from[0] && height < solid->to[0];
    }
    if (solid->type == SOLID_BOX)
        return offset[0] >= 0 && offset[1] >= 0 && offset[2] >= 0 && point[0] < solid->to[0] &&
               point[1] < solid->to[1] && point[2] < solid->to[2];
    const double axis[3] = {solid->to[0] - base[0], solid->to[1] - base[1], solid->to[2] - base[2]};
    const double along = dot_product(offset, axis), square = dot_product(axis, axis);
    return along >= 0 && along <= square &&
           dot_product(offset, offset) * square - along * along <= solid->radius * solid->radius * square;
}

/* Along one axis of the volume, a span of voxels that holds all of the shape's. */
static void bound(const Geometry *geometry, const Solid *solid, size_t axis, uint64_t span[2]) {
    double ends[2] = {-INFINITY, INFINITY};
    if (solid->type != SOLID_SLAB && geometry->frame == FRAME_ARRAY) {
        const bool is_sphere = solid->type == SOLID_SPHERE;
        const double one = (is_sphere ? solid->center : solid->from)[axis],
                     other = (is_sphere ? solid->center : solid->to)[axis];
        ends[0] = fmin(one, other) - solid->radius;
        ends[1] = fmax(one, other) + solid->radius;
    }
    for (size_t end = 0; end < 2; end++) {
        const double index = (ends[end] - geometry->origin[axis]) / geometry->spacing[axis] + (double)end;
        span[end] = (uint64_t)fmin(fmax(index, 0), (double)geometry->size[axis]);
    }
}

static void voxel_centre(const Geometry *geometry, const Turn *turn, const uint64_t at[3], double centre[3]) {
    centre[0] = centre[1] = centre[2] = 0;
    for (size_t i = 0; i < 3; i++) {
        const double along = geometry->origin[i] + ((double)at[i] + 0.5) * geometry->spacing[i];
        for (size_t j = 0; j < 3; j++) centre[j] += along * turn->axes[i][j];
    }
}

/* False if the shape covers no voxel. */
static bool paint(const Geometry *geometry, const Solid *solid, uint32_t tissue, const Medium *media,
                  const Image *image) {
    const Turn turn = frame_turn(geometry);
    const Medium *medium = tissue ? &media[geometry->tissues[tissue - 1].medium] : &(const Medium){0};
    uint64_t spans[3][2], at[3];
    bool covers_any = false;
    for (size_t axis = 0; axis < 3; axis++) bound(geometry, solid, axis, spans[axis]);
    for (at[0] = spans[0][0]; at[0] < spans[0][1]; at[0]++)
        for (at[1] = spans[1][0]; at[1] < spans[1][1]; at[1]++)
            for (at[2] = spans[2][0]; at[2] < spans[2][1]; at[2]++) {
                double centre[3];
                voxel_centre(geometry, &turn, at, centre);
                if (!covers(solid, centre)) continue;
                const uint64_t voxel = (at[0] * geometry->size[1] + at[1]) * geometry->size[2] + at[2];
                covers_any = true;
                volume_set_tissue(geometry->volume, voxel, tissue);
                if (image->mua) image->mua[voxel] = (float)medium->mua;
                if (image->mus) image->mus[voxel] = (float)medium->mus;
            }
    return covers_any;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep
static bool is_swept_within(const Node *node) {
    bool is_swept = node->has_swept_key || node->origin.is_swept;
    for (const Node *child = node->first; child && !is_swept; child = child->next)
        is_swept = is_swept_within(child);
    return is_swept;
}

/* A shape with a medium that covers no voxel is taken for a mistake, unless a sweep varies the geometry. A
 * shape with only a label, as in MCX's files, may lie anywhere. */
bool shapes_paint(const Reader *reader, const Node *list, const Geometry *geometry, const uint16_t *tissue_of,
                  const Image *image) {
    const Solid *solid = geometry->shapes;
    for (const Node *item = list ? list->first : NULL; item; item = item->next, solid++)
        if (!paint(geometry, solid, tissue_of[solid->label], scene_so_far(reader)->media, image) &&
            solid->medium != SIZE_MAX && !is_swept_within(list->parent))
            return refuse_node(reader->error, item,
                               "this covers the centre of no voxel, so it would change nothing; move it into "
                               "the volume, or use a finer 'spacing'");
    return true;
}
