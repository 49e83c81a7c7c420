/* One medium without end. */
#include "scene/geometry_kind.h"
#include "scene/keys.h"

static const Key KEYS[] = {
    {KEY(Geometry, medium, MEDIUM_VALUE), .required = true},
    {0},
};

const GeometryKind infinite_geometry = {.name = "infinite", .keys = KEYS};
