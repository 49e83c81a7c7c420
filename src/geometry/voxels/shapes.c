/* The keys of shapes. */
#include "geometry/voxels/keys.h"

#include "scene/vector.h"

#include <math.h>

static const char *const SOLID_NAMES[] = {"box", "sphere", "cylinder", "slab", "ellipsoid", "surface", NULL};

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

#define WITH_ENDS .required = true, .types = ONLY(SOLID_BOX) | ONLY(SOLID_CYLINDER) | ONLY(SOLID_SLAB)
#define OF_SLAB .required = true, .types = ONLY(SOLID_SLAB)

static const Key SOLID_KEYS[] = {
    {KEY(Solid, type, WORD_VALUE), .required = true, .words = SOLID_NAMES},
    {KEY(Solid, center, POINT_VALUE), .required = true, .types = ONLY(SOLID_SPHERE) | ONLY(SOLID_ELLIPSOID),
     COORDINATE},
    {KEY(Solid, normal, POINT_VALUE), OF_SLAB, .rival = "axis", COORDINATE},
    {"axis", &AXIS_VALUE, offsetof(Solid, normal), OF_SLAB, .rival = "normal", .never_written = true},
    {KEY(Solid, from, END_VALUE), WITH_ENDS},
    {KEY(Solid, to, END_VALUE), WITH_ENDS},
    {KEY(Solid, radius, REAL_VALUE), .required = true, .types = ONLY(SOLID_SPHERE) | ONLY(SOLID_CYLINDER),
     SIZE},
    {KEY(Solid, radii, POINT_VALUE), .required = true, .types = ONLY(SOLID_ELLIPSOID), SIZE},
    {"file", &TEXT_VALUE, .required = true, .types = ONLY(SOLID_SURFACE), .never_written = true},
    {KEY(Solid, scale, REAL_VALUE), .types = ONLY(SOLID_SURFACE), SIZE},
    {KEY(Solid, offset, POINT_VALUE), .types = ONLY(SOLID_SURFACE), COORDINATE},
    {KEY(Solid, medium, MEDIUM_VALUE), .required = true, .rival = "label", .never_written = true},
    {KEY(Solid, label, COUNT_VALUE), .required = true, .rival = "medium", .most_count = MAX_LABEL},
    {0},
};

const Record SOLID_RECORD = {
    SOLID_KEYS,    sizeof(Solid),       &(const Solid){.scale = 1, .medium = SIZE_MAX},
    .typed = true, .on_one_line = true, .finish = finish_solid};
