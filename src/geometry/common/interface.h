/* What the kernel asks of a geometry, on lanes. A geometry knows distances, normals and regions, and no
 * optics.
 *
 * The kernel is compiled once for each geometry. That geometry's lanes.h first defines the traits that it has
 * and three types, then includes this file, and then defines the functions below. cylinder/lanes.h is a short
 * example.
 *
 *     GeometryModel   its model: see model.h
 *     Tracker         what it remembers of a packet's location, to find the next boundary quickly
 *     Face            which part of a boundary a ray meets
 *
 * A region is a part with one medium. They are numbered from 1, and 0 is the outside. A surface lies between
 * two regions. A boundary is a surface, or the face of a cell. The anchor is the point where the first
 * source's light starts; the kernel's positions count from it, so that they keep their digits. */
#ifndef TURBID_GEOMETRY_COMMON_INTERFACE_H
#define TURBID_GEOMETRY_COMMON_INTERFACE_H

#include "geometry/common/model.h"
#include "lanes/math.h"

/* The traits. Each that a geometry does not define is 0. */

/* The geometry has no surface. */
#ifndef GEOMETRY_IS_INFINITE
#define GEOMETRY_IS_INFINITE 0
#endif
/* The geometry may have several regions, and the absorption in each is kept apart. */
#ifndef GEOMETRY_HAS_REGIONS
#define GEOMETRY_HAS_REGIONS 0
#endif
/* The geometry is a stack along z, and the light that leaves counts as reflected or transmitted. */
#ifndef GEOMETRY_IS_STACK
#define GEOMETRY_IS_STACK 0
#endif
/* The geometry is cut into numbered cells, such as voxels. Hops are short: each ends at a cell's face or
 * sooner, or else the geometry limits their length. */
#ifndef GEOMETRY_HAS_CELLS
#define GEOMETRY_HAS_CELLS 0
#endif
/* Those cells are voxels. */
#ifndef GEOMETRY_HAS_VOXELS
#define GEOMETRY_HAS_VOXELS 0
#endif
/* Every normal is along x, y or z, which makes reflection and refraction exact and quick. */
#ifndef GEOMETRY_HAS_AXIS_NORMALS
#define GEOMETRY_HAS_AXIS_NORMALS 0
#endif
/* Finding the distance to a boundary costs much more than finding whether there is one within reach. */
#ifndef GEOMETRY_HAS_COSTLY_DISTANCE
#define GEOMETRY_HAS_COSTLY_DISTANCE 0
#endif
/* The geometry need not be convex, so light that has left may come back. It then also implements voids.h. */
#ifndef GEOMETRY_HAS_VOIDS
#define GEOMETRY_HAS_VOIDS 0
#endif

typedef struct {
    Vector position; /* in the geometry's own coordinates, which may count from a cell's corner */
    vuint region, cell;
    Tracker tracker;
} Location;

/* Light on a straight line outside the tissue. */
typedef struct {
    Vector position; /* from the anchor */
    Vector direction;
    vfloat path; /* the optical path so far, at that position */
    vfloat n;    /* the refractive index around it */
} Ray;

/* Where a source's ray first is in tissue. */
typedef struct {
    vmask is_outside;   /* it starts outside, or on the surface */
    vmask enters;       /* and it comes to the surface; the other rays from outside miss */
    vuint outer_region; /* through which it flies */
    vfloat distance;    /* to the surface */
    Vector point;       /* there, from the anchor */
    Vector normal;      /* there, into the tissue */
    Location location;  /* without its tracker */
} Arrival;

typedef struct {
    vfloat distance; /* to the boundary where it is met, and otherwise the length that was asked about */
    vmask is_met;
    Face face;
} Boundary;

typedef struct {
    vuint next_region;
    vuint cell; /* the last before the surface */
#if GEOMETRY_HAS_AXIS_NORMALS
    vmask across[3]; /* which axis the normal is along */
#else
    Vector normal; /* the way that the light goes */
#endif
    vmask crosses;     /* the lanes that really cross it: rounding may have stopped others */
    vmask has_fresnel; /* Fresnel's law holds; elsewhere the indices count as equal */
    vmask is_mirror;   /* all light is reflected */
    bool is_matched;   /* no lane can be reflected, so no random number is needed */
} Surface;

/* `position` counts from the anchor. */
INLINE Arrival locate(const GeometryModel *geometry, const SourceSite *site, vmask lanes, Vector position,
                      Vector direction);
/* Brings the tracker up to date, after the region may have changed. */
INLINE void update_tracker(const GeometryModel *geometry, Location *at);
/* Turns a point in the coordinates of `at` into one that counts from the anchor. */
INLINE Vector from_anchor(const GeometryModel *geometry, const Location *at, Vector point);

/* The first boundary within `length`. Only the chosen lanes need the answer. */
INLINE Boundary distance_to_boundary(const GeometryModel *geometry, const Location *at, vmask lanes,
                                     Vector direction, vfloat length);
/* After a hop, which has moved `at` in the chosen lanes; only they meet the boundary. Passes the faces of
 * cells, and returns the lanes that have come to a surface. */
INLINE vmask pass_boundary(const GeometryModel *geometry, Location *at, vmask lanes, Vector direction,
                           const Boundary *boundary);

/* The normal and the next region, for lanes that have come to a surface. */
INLINE Surface surface_at(const GeometryModel *geometry, Location *at, vmask lanes, Vector direction);
/* The point on that surface, from the anchor. Here and below, `direction` is that in which the light came. */
INLINE Vector surface_point(const GeometryModel *geometry, const Location *at, const Surface *surface,
                            Vector direction);
/* Puts `at` on the near side of the surface where the light `reflects`, and on the far side where it `enters`
 * the next region. The caller changes the region. */
INLINE void leave_surface(const GeometryModel *geometry, Location *at, const Surface *surface,
                          Vector direction, vmask reflects, vmask enters);

#if GEOMETRY_HAS_VOXELS
/* The cell that holds a point of the packet's hop, in the coordinates of `at`. */
INLINE vuint cell_at(const GeometryModel *geometry, const Location *at, Vector point);
/* From the anchor. */
INLINE Vector cell_center(const GeometryModel *geometry, vuint cell);
/* Only where each voxel has its own optics. The free path is 1 / mus. Both come in as they were. */
INLINE void cell_optics(const GeometryModel *geometry, const Location *at, Vector direction, vfloat *mua,
                        vfloat *free_path);
#endif

#endif
