/* Where a scene's media lie. */
#ifndef TURBID_SCENE_GEOMETRY_H
#define TURBID_SCENE_GEOMETRY_H

#include "scene/basics.h"
#include "scene/volume.h"

/* Media are named by their index in the scene's. */
typedef struct {
    size_t medium;
    double thickness; /* the last may be INFINITY */
} Layer;

/* The voxels or elements that have one label. */
typedef struct {
    uint64_t label;
    size_t medium;
} Tissue;

/* Light leaves through an open wall by Fresnel's law, and through an absorbing one always.
 * WALL_FRESNEL keeps that law where the geometry has turned it off. */
typedef enum { WALL_OPEN, WALL_ABSORBING, WALL_MIRROR, WALL_PERIODIC, WALL_FRESNEL } Wall;

static inline bool is_closed_wall(Wall wall) { return wall == WALL_MIRROR || wall == WALL_PERIODIC; }

typedef enum {
    SOLID_BOX,
    SOLID_SPHERE,
    SOLID_CYLINDER,
    SOLID_SLAB,
    SOLID_ELLIPSOID,
    SOLID_SURFACE
} SolidType;

/* One of the shapes that are painted into a volume. */
typedef struct {
    SolidType type;
    double from[3], to[3]; /* a slab has one number in each, along its normal */
    double center[3], normal[3], radius, radii[3];
    double scale, offset[3]; /* of a surface: its file's point p lies at scale p + offset */
    size_t medium;           /* SIZE_MAX where only the label was given */
    uint64_t label;
} Solid;

typedef enum { SURFACES_SMOOTH, SURFACES_FACES } Surfaces;
typedef enum { FRAME_ARRAY, FRAME_WORLD } Frame;
typedef enum { RAW_X_FASTEST, RAW_Z_FASTEST } RawOrder;
/* The planes are in the order of their normals: x, y, z. */
typedef enum { PLANE_NONE, PLANE_YZ, PLANE_XZ, PLANE_XY } ScatteringPlane;

/* geometry_kind.h has its operations. */
typedef struct {
    const struct GeometryKind *kind;
    OwnData own;
    ScatteringPlane scattering_plane; /* in which all scattered light travels */
    size_t medium;                    /* of a geometry with one region, or the fill of voxels */
    double n_outside;

    /* For a kind that has_layers. */
    Layer *layers; /* from z = 0 towards +z */
    size_t layer_count;
    double n_above, n_below;

    /* For a kind that has_labels. */
    Tissue *tissues; /* by rising label */
    size_t tissue_count;
    bool fresnel; /* light reflects and refracts where indices differ */
    bool reentry; /* light that leaves the tissue flies on outside it, and may enter again */
    char digest[VOLUME_DIGEST_SIZE];
    Volume *volume; /* NULL in a stored scene, until result_read_volume */

    /* For a kind that has_voxels. With one more on each axis they number at most MAX_VOXELS. */
    RawOrder order; /* of raw files, while the input is read */
    uint64_t size[3];
    double spacing[3], origin[3];
    Wall walls[6]; /* at the low ends of x, y and z, then at the high ends */
    Surfaces surfaces;
    uint64_t cut_voxels, cut_words; /* the counts of the volume's Cuts */
    bool has_coefficients;          /* the volume gives each voxel's mua and mus */
    bool has_fill;                  /* with `medium` */
    Frame frame;                    /* FRAME_WORLD only while the input is read */
    bool is_from_world; /* the input was in the affine's coordinates, and has been turned to the array's */
    Solid *shapes;      /* these and the fill are kept only where they alone made the volume */
    size_t shape_count;
    double affine[3][4];  /* a NIfTI file's, from a voxel's indices to its centre in mm */
    uint64_t affine_code; /* NIfTI's number for the space of the affine; 0 if there is none */

    /* For a kind that has_mesh. */
    uint64_t node_count, element_count;
    double bounds[2][3]; /* the lowest and highest coordinates of its tissue */
    double longest_edge;
} Geometry;

/* The z at which a layer starts; `layer` may equal the count of layers. */
double layer_top(const Geometry *geometry, size_t layer);
/* Whether a volume of this size is within the limits. */
bool geometry_size_fits(const uint64_t size[3]);
/* Drops the fill and the shapes, so that only the digest says what the volume holds. */
static inline void geometry_forget_shapes(Geometry *geometry) {
    geometry->has_fill = false;
    geometry->shape_count = 0;
}

#endif
