/* What the host needs to know about a geometry. Each folder of geometry/ fills in one GeometryKind. */
#ifndef TURBID_SCENE_GEOMETRY_KIND_H
#define TURBID_SCENE_GEOMETRY_KIND_H

#include "base/error.h"
#include "scene/scene.h"

struct Key;
struct Node;
struct Reader;
struct Walk;

/* The lengths that bound a photon's hops and its lifetime. */
typedef struct {
    double width;   /* across the part that has a boundary on both sides; 0 if there is none */
    double escape;  /* the farthest that light must diffuse to leave; INFINITY if it may never */
    double cell;    /* the longest chord of a cell, where each hop ends at a cell's face; otherwise 0 */
    double contact; /* how far off the surface a detector in contact may lie */
} GeometrySizes;

typedef enum { DETECTOR_BURIED, DETECTOR_IN_CONTACT, DETECTOR_APART } DetectorPlace;

/* The part of the surface that lies under a detector. */
typedef struct {
    double normal[3]; /* of the plane that fits it best, into the tissue */
    /* How far it lies beyond a reference point, along the normal. Both are equal where it is level. */
    double least_depth, greatest_depth;
    double roughness; /* the height of its steps; 0 where it is level */
} Patch;

/* The point of the outer surface that is nearest to a position. */
typedef struct {
    double position[3];
    double point[3];
    double inward[3]; /* the unit normal, smoothed over steps and facets; stays zero if no point is nearest */
} Foot;

/* What lies at a point. */
typedef struct {
    const Medium *medium; /* NULL outside, and on the surface */
    size_t region;
    double mua, mus, n; /* a voxel may have coefficients of its own; outside there is only `n` */
} Material;

/* A piece of a voxel or an element. Several may have one tissue. */
typedef struct {
    uint32_t tissue; /* as in a Volume */
    double share;    /* of the cell's volume */
    double mua;      /* of a map, in a voxel that a surface cuts; otherwise NaN */
} CellPart;
typedef void (*PartVisitor)(void *context, CellPart part);

/* Bulk data, such as a volume, is too large for the scene's text. It is sent and stored apart from that. */
enum { MAX_BULK_ARRAYS = 8 };
typedef struct {
    void *items;
    uint64_t bytes;
} BulkArray;
typedef struct {
    size_t count;
    BulkArray arrays[MAX_BULK_ARRAYS];
} BulkData;

typedef struct {
    uint64_t in_scene, in_model; /* the kernel's model has a copy of its own */
} BulkBytes;

/* Every function is optional. Without any, the geometry is one endless region of `medium`. */
typedef struct GeometryKind {
    const char *name; /* the value of `type` */

    bool has_surface;        /* light can leave it */
    bool has_top_and_bottom; /* z is the depth, and reflectance and transmittance have a meaning */
    bool has_regions;        /* the absorption in each region is kept apart */
    bool has_layers;         /* Geometry's fields for layers are set, and nothing varies along x or y */
    bool has_voxels;         /* Geometry's fields for a voxel grid are set */
    bool has_labels;         /* Geometry's tissues, digest and volume are set */
    bool has_mesh;           /* Geometry's fields for a mesh are set */

    const struct Key *keys; /* of a Geometry, in the order in which they are written */
    /* Checks and derives what involves several of its keys. The media have been read. */
    bool (*finish)(const struct Reader *reader, const struct Node *node, Geometry *geometry);
    /* The same once the whole scene has been read. */
    bool (*finish_scene)(const struct Reader *reader, const struct Node *root, Scene *scene);
    /* Visits the arrays that it owns, for scene_copy and scene_free. */
    void (*walk)(struct Walk *walk, Geometry *geometry);

    size_t (*region_count)(const Geometry *geometry);
    size_t (*region_medium)(const Geometry *geometry, size_t region); /* an index of the scene's media */
    GeometrySizes (*sizes)(const Geometry *geometry);
    /* About how many faces a photon meets in a region, per length of its path. */
    double (*faces_per_length)(const Geometry *geometry, size_t region);
    /* Narrows `span`, the range of a tally's coordinate, to where the geometry lies. */
    void (*extent)(const Geometry *geometry, const Axis *axis, AxisKind kind, double span[2]);

    /* These need the bulk data. See material_at, detector_place and detector_patch. */
    Material (*material_at)(const Scene *scene, const double point[3]);
    DetectorPlace (*place_detector)(const Geometry *geometry, const Detector *detector, double inward[3]);
    /* Of a kind that has_surface. The walls of closed cavities do not count. False when memory runs out. */
    bool (*find_feet)(const Geometry *geometry, Foot *feet, size_t count);
    /* Of a kind that has_labels, if a cell may hold several tissues. */
    void (*visit_parts)(const Geometry *geometry, uint64_t cell, PartVisitor visit, void *context);
    /* Of a kind that has_mesh; false outside the tissue. */
    bool (*element_at)(const Geometry *geometry, const double point[3], uint32_t *element);
    /* For a surface that is not convex. `inward` is the normal that place_detector gave. */
    Patch (*detector_patch)(const Geometry *geometry, const Detector *detector, const double inward[3]);

    /* All three or none. */
    BulkBytes (*bulk_bytes)(const Geometry *geometry);
    bool (*allocate_bulk)(Geometry *geometry); /* zeros, to be filled; false when memory runs out */
    BulkData (*bulk_data)(
        const Geometry *geometry); /* has no arrays in a stored scene, until they are read */
    /* Once the arrays have been filled: refuses any that the kernel cannot take, and derives what it needs.
     */
    bool (*finish_bulk)(const Geometry *geometry, TurbidError *error);
} GeometryKind;

/* `geometry->kind`, or for a zeroed geometry a kind with no capability and no function. */
const GeometryKind *geometry_kind(const Geometry *geometry);

static inline bool geometry_has_regions(const Geometry *geometry) {
    return geometry_kind(geometry)->has_regions;
}
static inline bool geometry_has_layers(const Geometry *geometry) {
    return geometry_kind(geometry)->has_layers;
}
static inline bool geometry_has_voxels(const Geometry *geometry) {
    return geometry_kind(geometry)->has_voxels;
}
static inline bool geometry_has_labels(const Geometry *geometry) {
    return geometry_kind(geometry)->has_labels;
}
static inline bool geometry_has_mesh(const Geometry *geometry) { return geometry_kind(geometry)->has_mesh; }
static inline bool geometry_has_bulk(const Geometry *geometry) { return geometry_kind(geometry)->bulk_data; }

/* Voxels need their volume. */
Material material_at(const Scene *scene, const double point[3]);
Material region_material(const Scene *scene, size_t region);

/* Both are for a kind that has_labels, and need its volume. The second gives the share of a cell that a
 * tissue holds. */
void cell_visit_parts(const Geometry *geometry, uint64_t cell, PartVisitor visit, void *context);
double cell_share(const Geometry *geometry, uint64_t cell, uint32_t tissue);

/* Whether it has bulk data that has not been read. */
bool geometry_lacks_bulk(const Geometry *geometry);
bool geometry_finish_bulk(const Geometry *geometry, TurbidError *error);
BulkBytes geometry_bulk_bytes(const Geometry *geometry);
GeometrySizes geometry_sizes(const Geometry *geometry);
double geometry_faces_per_length(const Geometry *geometry, size_t region);
void geometry_extent(const Geometry *geometry, const Axis *axis, AxisKind kind, double span[2]);

#endif
