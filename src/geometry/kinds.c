#include "geometry/kinds.h"

#include "geometry/list.h"

#define DECLARE_KIND(name) extern const GeometryKind name##_geometry;
EACH_GEOMETRY(DECLARE_KIND)

#define LIST_KIND(name) &name##_geometry,
const GeometryKind *const GEOMETRY_KINDS[] = {EACH_GEOMETRY(LIST_KIND) NULL};

uint32_t geometry_index(const Geometry *geometry) {
    for (uint32_t index = 0; GEOMETRY_KINDS[index]; index++)
        if (GEOMETRY_KINDS[index] == geometry->kind) return index;
    return 0;
}
