/* Calls a geometry's functions, and gives the answers of one endless region for those that it leaves out. */
#include "scene/geometry_kind.h"

#include <math.h>

const GeometryKind *geometry_kind(const Geometry *geometry) {
    static const GeometryKind NONE = {.name = "none"};
    return geometry->kind ? geometry->kind : &NONE;
}

size_t scene_region_count(const Scene *scene) {
    const GeometryKind *kind = geometry_kind(&scene->geometry);
    return kind->region_count ? kind->region_count(&scene->geometry) : 1;
}

const Medium *scene_region_medium(const Scene *scene, size_t region) {
    const Geometry *geometry = &scene->geometry;
    const GeometryKind *kind = geometry_kind(geometry);
    return &scene->media[kind->region_medium ? kind->region_medium(geometry, region) : geometry->medium];
}

GeometrySizes geometry_sizes(const Geometry *geometry) {
    const GeometryKind *kind = geometry_kind(geometry);
    return kind->sizes ? kind->sizes(geometry) : (GeometrySizes){.escape = INFINITY};
}

double geometry_faces_per_length(const Geometry *geometry, size_t region) {
    const GeometryKind *kind = geometry_kind(geometry);
    return kind->faces_per_length ? kind->faces_per_length(geometry, region) : 0;
}

void geometry_extent(const Geometry *geometry, const Axis *axis, AxisKind kind, double span[2]) {
    if (geometry_kind(geometry)->extent) geometry->kind->extent(geometry, axis, kind, span);
}

Material region_material(const Scene *scene, size_t region) {
    const Medium *medium = scene_region_medium(scene, region);
    return (Material){medium, region, medium->mua, medium->mus, medium->n};
}

Material material_at(const Scene *scene, const double point[3]) {
    const GeometryKind *kind = geometry_kind(&scene->geometry);
    return kind->material_at ? kind->material_at(scene, point) : region_material(scene, 0);
}

void cell_visit_parts(const Geometry *geometry, uint64_t cell, PartVisitor visit, void *context) {
    if (geometry_kind(geometry)->visit_parts)
        geometry->kind->visit_parts(geometry, cell, visit, context);
    else
        visit(context, (CellPart){volume_tissue(geometry->volume, cell), 1, NAN});
}

static void add_share(void *context, CellPart part) {
    CellPart *sum = context;
    if (part.tissue == sum->tissue) sum->share += part.share;
}

double cell_share(const Geometry *geometry, uint64_t cell, uint32_t tissue) {
    CellPart sum = {.tissue = tissue};
    cell_visit_parts(geometry, cell, add_share, &sum);
    return sum.share;
}

bool geometry_lacks_bulk(const Geometry *geometry) {
    return geometry_has_bulk(geometry) && !geometry->kind->bulk_data(geometry).count;
}

bool geometry_finish_bulk(const Geometry *geometry, TurbidError *error) {
    return !geometry_kind(geometry)->finish_bulk || geometry->kind->finish_bulk(geometry, error);
}

BulkBytes geometry_bulk_bytes(const Geometry *geometry) {
    return geometry_has_bulk(geometry) ? geometry->kind->bulk_bytes(geometry) : (BulkBytes){0};
}
