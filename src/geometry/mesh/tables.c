#include "geometry/mesh/tables.h"

#include "geometry/mesh/faces.h"
#include "geometry/mesh/search.h"
#include "scene/vector.h"

#include <stdlib.h>
#include <string.h>

enum { ELEMENTS_IN_LEAF = 16, FACES_IN_LEAF = 2, CACHE_LINE = 64, FACES_AHEAD = 32 };

typedef struct {
    const Geometry *geometry;
    const Volume *volume;
    const Mesh *mesh;
    uint64_t first_number;
    MeshTables *tables;
    MeshModel *model;
    char *data;
    TurbidError *error;
} Build;

#define TABLE(build, Type, field) ((Type *)(void *)((build)->data + (build)->model->field))

static void free_tables(void *tables) {
    shared_arena_release(((MeshTables *)tables)->arrays);
    free(tables);
}

/* Coordinates are at most the radius, so single precision holds them to 2^-24 of that. */
static void set_scales(const Build *build) {
    const double(*bounds)[3] = build->geometry->bounds;
    double half[3];
    for (size_t axis = 0; axis < 3; axis++) {
        build->tables->center[axis] = (bounds[0][axis] + bounds[1][axis]) / 2;
        half[axis] = bounds[1][axis] - build->tables->center[axis];
        build->model->half_size[axis] = (float)half[axis];
    }
    const double radius = sqrt(dot_product(half, half));
    build->model->least_hop = (float)(0x1p-22 * radius);
    build->model->rounding = (float)(0x1p-18 * radius);
    build->model->longest_hop = (float)build->geometry->longest_edge;
}

static Offset reserve(Offset *end, uint64_t bytes) {
    const Offset start = *end;
    *end += (bytes + 15) / 16 * 16;
    return start;
}

/* Adds all arrays but `beyond`, whose entries tell their sizes. */
static bool add_arrays(Build *build) {
    MeshModel *model = build->model;
    Arena *arena = &build->tables->arrays->arena;
    const uint64_t elements = build->mesh->element_count;
    uint32_t inner = 0, outer = 0;
    for (uint32_t face = 0; face < 4 * elements; face++) {
        if (!volume_tissue(build->volume, face / 4)) continue;
        inner += face % 4 == 0;
        outer += TABLE(build, uint32_t, beyond)[face] == NO_FACE;
    }
    const Offset start = arena->bytes;
    Offset end = (start + 15) / 16 * 16;
    model->planes = reserve(&end, (elements + 1) * sizeof(float[4][4]));
    model->regions = reserve(&end, (elements + 1) * sizeof(uint16_t));
    model->outer_faces = reserve(&end, outer * sizeof(OuterFace));
    model->elements = box_tree_layout(inner, ELEMENTS_IN_LEAF, &end);
    model->surface = box_tree_layout(outer, FACES_IN_LEAF, &end);
    TRY(arena_add(arena, &(Offset){0}, end - start, 1, build->error));
    model->data = build->data = arena->data;
    /* So that an element's planes fill one line of the cache. */
    model->planes += -((uintptr_t)build->data + model->planes) % CACHE_LINE / 16 * 16;
    return true;
}

static double set_plane(const Build *build, uint32_t face) {
    uint32_t nodes[3];
    face_nodes(build->mesh, face, nodes);
    double normal[3], middle[3];
    const double area = face_normal(build->mesh, face, normal);
    float *plane = TABLE(build, float, planes) + 4 * (size_t)face;
    for (size_t axis = 0; axis < 3; axis++) {
        const double sum = build->mesh->nodes[nodes[0]][axis] + build->mesh->nodes[nodes[1]][axis] +
                           build->mesh->nodes[nodes[2]][axis];
        middle[axis] = sum / 3 - build->tables->center[axis];
        normal[axis] = plane[axis] = (float)normal[axis];
    }
    plane[3] = (float)dot_product(normal, middle);
    return area;
}

static bool lies_on_box(const Build *build, const uint32_t nodes[3]) {
    for (size_t side = 0; side < 6; side++) {
        size_t count = 0;
        for (size_t i = 0; i < 3; i++)
            count += build->mesh->nodes[nodes[i]][side % 3] == build->geometry->bounds[side / 3][side % 3];
        if (count == 3) return true;
    }
    return false;
}

/* Returns what lies beyond it. */
static uint32_t add_outer_face(const Build *build, uint32_t face, uint32_t index) {
    uint32_t nodes[3];
    face_nodes(build->mesh, face, nodes);
    OuterFace *outer = TABLE(build, OuterFace, outer_faces) + index;
    outer->face = face;
    for (size_t i = 0; i < 9; i++)
        outer->corners[i / 3][i % 3] =
            (float)(build->mesh->nodes[nodes[i / 3]][i % 3] - build->tables->center[i % 3]);
    TABLE(build, uint32_t, surface.items)[index] = index;
    if (lies_on_box(build, nodes)) return BEYOND_BOX;
    build->tables->has_voids = true;
    return BEYOND_OUTSIDE;
}

/* Sets the planes and regions. */
static void add_elements(const Build *build) {
    const uint32_t *twins = TABLE(build, uint32_t, beyond);
    for (uint32_t element = 0; element < build->mesh->element_count; element++) {
        const uint32_t region = volume_tissue(build->volume, element);
        if (!region) continue;
        prefetch_later_nodes(build->mesh, element);
        TABLE(build, uint16_t, regions)[element] = (uint16_t)region;
        RegionMeasures *measures = &build->tables->regions[region];
        measures->volume += fabs(element_volume(build->mesh, element));
        for (uint32_t face = 4 * element; face < 4 * element + 4; face++) {
            const double area = set_plane(build, face);
            measures->face_area += area;
            if (twins[face] == NO_FACE || volume_tissue(build->volume, twins[face] / 4) != region)
                measures->surface_area += area;
        }
    }
}

static bool is_sliver(const Build *build, uint32_t element) {
    /* Its faces are nearly parallel, which is quicker to see. */
    if (fabsf(dot_of(face_plane(build->model, 4 * element), face_plane(build->model, 4 * element + 1))) <
        0.99F)
        return false;
    double area = 0, normal[3];
    for (uint32_t side = 0; side < 4; side++) area += face_normal(build->mesh, 4 * element + side, normal);
    return 6 * fabs(element_volume(build->mesh, element)) < (double)build->model->rounding * area;
}

/* Rounding its nodes can turn a sliver inside out, so that it would send light back where it came from. Its
 * neighbours tell which way its faces point. */
static void turn_slivers(const Build *build) {
    const uint32_t *twins = TABLE(build, uint32_t, beyond);
    for (uint32_t element = 0; element < build->mesh->element_count; element++) {
        if (!volume_tissue(build->volume, element) || !is_sliver(build, element)) continue;
        int32_t votes = 0;
        for (uint32_t face = 4 * element; face < 4 * element + 4; face++)
            if (twins[face] != NO_FACE)
                votes += dot_of(face_plane(build->model, face), face_plane(build->model, twins[face])) > 0
                             ? 1
                             : -1;
        float *planes = TABLE(build, float, planes) + 16 * (size_t)element;
        for (size_t i = 0; i < 16 && votes > 0; i++) planes[i] = -planes[i];
    }
}

/* Turns the twin of each face into what lies beyond it. */
static bool link_elements(const Build *build) {
    uint32_t *beyond = TABLE(build, uint32_t, beyond), outer = 0;
    for (uint32_t face = 0; face < 4 * build->mesh->element_count; face++) {
        const uint32_t region = volume_tissue(build->volume, face / 4), twin = beyond[face];
        if (!region) continue;
        if (face + FACES_AHEAD < 4 * build->mesh->element_count && beyond[face + FACES_AHEAD] != NO_FACE)
            __builtin_prefetch(face_plane(build->model, beyond[face + FACES_AHEAD]));
        if (twin == NO_FACE) {
            beyond[face] = add_outer_face(build, face, outer++);
            continue;
        }
        if (twin > face && dot_of(face_plane(build->model, face), face_plane(build->model, twin)) > 0)
            return refuse(build->error,
                          "elements %" PRIu64 " and %" PRIu64
                          " overlap: they lie on the same side of their common face",
                          build->first_number + face / 4, build->first_number + twin / 4);
        beyond[face] = twin / 4 | (volume_tissue(build->volume, twin / 4) == region ? 0 : BEYOND_SURFACE);
    }
    return true;
}

static Bounds bounds_of_nodes(const Build *build, const uint32_t *nodes, uint32_t count) {
    const double *points[4];
    for (uint32_t i = 0; i < count; i++) points[i] = build->mesh->nodes[nodes[i]];
    return bounds_of_points(points, count, build->tables->center, build->model->rounding);
}

static Bounds element_bounds(const void *context, uint32_t element) {
    const Build *build = context;
    prefetch_later_nodes(build->mesh, element);
    return bounds_of_nodes(build, build->mesh->elements[element], 4);
}

/* It borrows the memory of the planes, which are not yet set. */
static void add_element_tree(const Build *build) {
    uint32_t *items = TABLE(build, uint32_t, elements.items);
    for (uint32_t element = 0; element < build->mesh->element_count; element++)
        if (volume_tissue(build->volume, element)) *items++ = element;
    const BoxTree *tree = &build->model->elements;
    box_tree_build_in(tree, build->data, element_bounds, build, TABLE(build, float, planes));
    memset(TABLE(build, float, planes), 0, (size_t)tree->count * BOX_TREE_SCRATCH);
}

static Bounds outer_face_bounds(const void *context, uint32_t index) {
    const Build *build = context;
    uint32_t nodes[3];
    face_nodes(build->mesh, TABLE(build, OuterFace, outer_faces)[index].face, nodes);
    return bounds_of_nodes(build, nodes, 3);
}

/* Where elements touch without sharing their nodes, light would meet a film of the outside between them. */
static bool check_outer_faces(const Build *build) {
    const MeshModel *model = build->model;
    for (uint32_t i = 0; i < model->surface.count; i++) {
        const OuterFace *outer = TABLE(build, OuterFace, outer_faces) + i;
        if (TABLE(build, uint32_t, beyond)[outer->face] == BEYOND_BOX) continue;
        Triple middle = {{0}};
        for (size_t corner = 0; corner < 3; corner++)
            middle = moved(middle, outer->corners[corner], 1.0F / 3);
        const uint32_t other = find_element(
            model, moved(middle, face_plane(model, outer->face), model->rounding), -model->least_hop);
        if (other != NO_ELEMENT)
            return refuse(build->error,
                          "elements %" PRIu64 " and %" PRIu64
                          " touch or overlap without sharing a face; merge the nodes "
                          "that coincide, or mesh the parts as one",
                          build->first_number + outer->face / 4, build->first_number + other);
    }
    return true;
}

static bool fill_tables(Build *build) {
    set_scales(build);
    TRY(shared_arena_renew(&build->tables->arrays, build->error));
    Arena *arena = &build->tables->arrays->arena;
    uint32_t *twins =
        arena_add(arena, &build->model->beyond, 4 * build->mesh->element_count, sizeof *twins, build->error);
    build->data = arena->data;
    TRY(twins && match_faces(build->volume, build->first_number, twins, build->error));
    TRY(add_arrays(build));
    add_element_tree(build);
    add_elements(build);
    turn_slivers(build);
    TRY(link_elements(build));
    if (!box_tree_build(&build->model->surface, build->data, outer_face_bounds, build))
        return fail(build->error, "out of memory for the mesh");
    return check_outer_faces(build);
}

bool mesh_tables_make(const Geometry *geometry, uint64_t first_number, TurbidError *error) {
    Volume *volume = geometry->volume;
    if (volume->derived) return true;
    MeshTables *tables = calloc(1, sizeof *tables + (geometry->tissue_count + 1) * sizeof *tables->regions);
    if (!tables) return fail(error, "out of memory");
    Build build = {geometry, volume, &volume->mesh, first_number, tables, &tables->model, .error = error};
    if (!fill_tables(&build)) {
        free_tables(tables);
        return false;
    }
    volume->derived = tables;
    volume->free_derived = free_tables;
    return true;
}
