#include "geometry/mesh/surface.h"

#include "geometry/mesh/cavities.h"
#include "geometry/mesh/faces.h"
#include "geometry/mesh/search.h"
#include "geometry/mesh/tables.h"
#include "scene/vector.h"

#include <stdlib.h>

/* A mesh's faces cut the corners of the body that it stands for, by less than this share of their edges. */
static const double CONTACT_SHARE = 0.25;

static Triple in_model(const Geometry *geometry, const double point[3]) {
    const double *center = mesh_tables(geometry)->center;
    return (Triple){
        {(float)(point[0] - center[0]), (float)(point[1] - center[1]), (float)(point[2] - center[2])}};
}

bool mesh_element_at(const Geometry *geometry, const double point[3], uint32_t *element) {
    const MeshModel *model = &mesh_tables(geometry)->model;
    *element = find_element(model, in_model(geometry, point), -model->least_hop);
    return *element != NO_ELEMENT;
}

typedef struct {
    const double *corners[3];
    double normal[3]; /* outward */
} Triangle;

static Triangle outer_triangle(const Geometry *geometry, uint32_t index) {
    const Mesh *mesh = &geometry->volume->mesh;
    const uint32_t face = GEOMETRY_ARRAY(&mesh_tables(geometry)->model, OuterFace, outer_faces)[index].face;
    uint32_t nodes[3];
    face_nodes(mesh, face, nodes);
    Triangle triangle = {.corners = {mesh->nodes[nodes[0]], mesh->nodes[nodes[1]], mesh->nodes[nodes[2]]}};
    face_normal(mesh, face, triangle.normal);
    return triangle;
}

static double height_above(const Triangle *triangle, const double point[3]) {
    double offset[3];
    difference(point, triangle->corners[0], offset);
    return dot_product(offset, triangle->normal);
}

/* Whether a point lies over the triangle, or misses it only by rounding. */
static bool lies_over(const Triangle *triangle, const double point[3]) {
    double areas[3], total = 0;
    for (size_t i = 0; i < 3; i++) {
        double a[3], b[3], product[3];
        difference(triangle->corners[i], point, a);
        difference(triangle->corners[(i + 1) % 3], point, b);
        cross_product(a, b, product);
        total += areas[i] = dot_product(product, triangle->normal);
    }
    return fmin(areas[0] / total, fmin(areas[1] / total, areas[2] / total)) > -1e-9;
}

static double distance_between(const double a[3], const double b[3]) { return sqrt(squared_distance(a, b)); }

/* Returns the distance. */
static double nearest_in_triangle(const Triangle *triangle, const double position[3], double point[3]) {
    if (lies_over(triangle, position)) {
        const double height = height_above(triangle, position);
        for (size_t axis = 0; axis < 3; axis++)
            point[axis] = position[axis] - height * triangle->normal[axis];
        return fabs(height);
    }
    double least = INFINITY;
    for (size_t i = 0; i < 3; i++) {
        double edge[3], offset[3], on_edge[3];
        difference(triangle->corners[(i + 1) % 3], triangle->corners[i], edge);
        difference(position, triangle->corners[i], offset);
        const double share = fmin(fmax(dot_product(offset, edge) / dot_product(edge, edge), 0), 1);
        for (size_t axis = 0; axis < 3; axis++)
            on_edge[axis] = triangle->corners[i][axis] + share * edge[axis];
        const double distance = distance_between(on_edge, position);
        if (distance < least) memcpy(point, on_edge, sizeof on_edge);
        least = fmin(least, distance);
    }
    return least;
}

static double longest_side(const Triangle *triangle) {
    double longest = 0;
    for (size_t i = 0; i < 3; i++)
        longest = fmax(longest, distance_between(triangle->corners[i], triangle->corners[(i + 1) % 3]));
    return longest;
}

/* Of faces that are equally near, as on an edge, the one that faces most along z gives the normal. `skipped`
 * is optional, and marks outer faces. `face` gets the nearest. */
static SurfacePoint nearest_among(const Geometry *geometry, const double position[3], const bool *skipped,
                                  Triangle *face) {
    const MeshModel *model = &mesh_tables(geometry)->model;
    SurfacePoint nearest = {.is_inside = mesh_element_at(geometry, position, &(uint32_t){0}),
                            .is_exact = true};
    const Triple from = in_model(geometry, position);
    double least = INFINITY;
    BoxWalk walk = box_walk(&model->surface, model->data);
    while (next_item_near(&walk, from.at, (float)(1.001 * least))) {
        if (skipped && skipped[walk.item]) continue;
        const Triangle triangle = outer_triangle(geometry, walk.item);
        double point[3] = {0};
        const double distance = nearest_in_triangle(&triangle, position, point);
        const bool is_tie = fabs(distance - least) < 1e-3 * model->least_hop;
        if (is_tie ? fabs(triangle.normal[2]) <= fabs(nearest.inward[2]) : distance > least) continue;
        least = distance;
        *face = triangle;
        memcpy(nearest.point, point, sizeof point);
        for (size_t axis = 0; axis < 3; axis++) nearest.inward[axis] = 0 - triangle.normal[axis];
        nearest.is_near =
            distance <= fmin(CONTACT_SHARE * longest_side(&triangle), geometry_sizes(geometry).contact);
    }
    return nearest;
}

static SurfacePoint nearest_point(const Geometry *geometry, const double position[3]) {
    return nearest_among(geometry, position, NULL, &(Triangle){0});
}

static double nearest_entry(const Geometry *geometry, const double point[3], const double direction[3],
                            double range) {
    const MeshModel *model = &mesh_tables(geometry)->model;
    const float along[3] = {(float)direction[0], (float)direction[1], (float)direction[2]};
    const Stretch stretch = stretch_of(in_model(geometry, point).at, along, (float)-range, (float)range);
    double nearest = INFINITY;
    BoxWalk walk = box_walk(&model->surface, model->data);
    while (next_item_along(&walk, &stretch)) {
        const Triangle triangle = outer_triangle(geometry, walk.item);
        const double approach = -dot_product(triangle.normal, direction);
        if (approach < LEAST_APPROACH) continue;
        const double distance = height_above(&triangle, point) / approach;
        const double met[3] = {point[0] + distance * direction[0], point[1] + distance * direction[1],
                               point[2] + distance * direction[2]};
        if (fabs(distance) <= fmin(range, fabs(nearest)) && lies_over(&triangle, met)) nearest = distance;
    }
    return nearest;
}

const SurfaceFinder MESH_SURFACE = {nearest_point, nearest_entry};

static void find_foot(const Geometry *geometry, const bool *in_cavity, Foot *foot) {
    Triangle face = {0};
    SurfacePoint nearest = nearest_among(geometry, foot->position, in_cavity, &face);
    if (!face.corners[0]) return;
    const bool is_on_rim = !lies_over(&face, foot->position);
    for (size_t axis = 0; axis < 3 && is_on_rim; axis++) {
        const double center = (face.corners[0][axis] + face.corners[1][axis] + face.corners[2][axis]) / 3;
        nearest.point[axis] += RIM_MARGIN * (center - nearest.point[axis]);
    }
    memcpy(foot->point, nearest.point, sizeof foot->point);
    /* Faces that are larger than a few times the reach of contact are taken to be meant as flat. */
    const double radius = fmin(longest_side(&face), 4 * geometry_sizes(geometry).contact);
    smoothed_normal(&MESH_SURFACE, geometry, &nearest, radius, foot->inward);
}

bool mesh_find_feet(const Geometry *geometry, Foot *feet, size_t count) {
    bool *in_cavity = mark_cavity_faces(geometry);
    if (!in_cavity) return false;
    for (size_t i = 0; i < count; i++) find_foot(geometry, in_cavity, &feet[i]);
    free(in_cavity);
    return true;
}
