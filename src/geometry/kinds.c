#include "geometry/kinds.h"

#include "geometry/list.h"

#define DECLARE_KIND(name) extern const GeometryKind name##_geometry;
EACH_GEOMETRY_KIND(DECLARE_KIND)

#define LIST_KIND(name) &name##_geometry,
const GeometryKind *const GEOMETRY_KINDS[] = {EACH_GEOMETRY_KIND(LIST_KIND) NULL};

#define LIST_INDEX(name) name##_index,
enum { EACH_GEOMETRY(LIST_INDEX) };

uint32_t geometry_index(const Geometry *geometry) {
    if (geometry->cut_voxels) return smooth_index;
    for (uint32_t index = 0; GEOMETRY_KINDS[index]; index++)
        if (GEOMETRY_KINDS[index] == geometry->kind) return index;
    return 0;
}
