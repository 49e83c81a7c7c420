#include "geometry/kinds.h"

#define LIST_KIND(name) &name##_geometry,
const GeometryKind *const GEOMETRY_KINDS[] = {EACH_GEOMETRY(LIST_KIND) NULL};

uint32_t geometry_index(const Geometry *geometry) {
    for (uint32_t index = 0; GEOMETRY_KINDS[index]; index++)
        if (GEOMETRY_KINDS[index] == geometry->kind) return index;
    return 0;
}
