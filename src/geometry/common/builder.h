/* How a scene's geometry becomes the model that the kernel reads. Each geometry's model.c fills in one
 * GeometryBuilder. Its arithmetic must give the same bits on any machine, so it uses no transcendental
 * function of libm. */
#ifndef TURBID_GEOMETRY_COMMON_BUILDER_H
#define TURBID_GEOMETRY_COMMON_BUILDER_H

#include "geometry/common/arena.h"
#include "geometry/common/patch.h"

/* A source on its way into the model. */
typedef struct {
    const Source *source;
    bool is_parallel, is_point; /* its rays all have one direction; one starting point */
    double radius;              /* of a beam that may dip into a surface; 0 for any other source */
    double direction[3];        /* a unit vector */
    /* `place_source` may change the rest. */
    double position[3]; /* of its centre */
    double path;        /* the optical path by which that has been moved */
    uint32_t beyond;    /* these two as in a SourceSite */
    double back_up;
} SourcePlacement;

typedef struct {
    const Scene *scene;
    double anchor[3];
    bool anchor_is_on_surface; /* the first source was moved up to it */
    TurbidError *error;
    /* Its arrays. At first those of the model built before, of the same kind, which it may keep; or NULL. */
    SharedArena *arrays;

    /* `build` sets the rest. */
    double n_outside;
    double n_below;              /* of a second outside region, numbered after the others; 0 for none */
    double steps_between_events; /* about how many steps a packet takes before it meets a surface or ends */
    double longest_hop;          /* 0 for no limit but the media's */
    uint32_t hop_deposits;       /* at how many points a hop that long is to be scored; 0 stands for 1 */
    bool ignores_indices;        /* light enters without reflection or refraction */
    bool has_voids;              /* light that has left may come back: see GEOMETRY_HAS_VOIDS */
    bool has_cell_optics;        /* each cell has its own mua and mus */
} GeometryBuild;

/* Sets `back_up` for a beam whose centre lies on the surface or outside it, and that may dip into it. */
void let_beam_dip(const SurfaceFinder *surface, const Geometry *geometry, double rounding,
                  SourcePlacement *placement);

typedef struct {
    /* Optional. May move a parallel beam up to the surface: in double precision a distant one keeps its
     * digits. */
    void (*place_source)(const Geometry *geometry, SourcePlacement *placement);
    /* Optional. May move the anchor, which starts at the first source's position. */
    void (*place_anchor)(const Geometry *geometry, double anchor[3]);
    /* Fills in the geometry's own model, but for its `data`. */
    bool (*build)(GeometryBuild *build, void *model);
} GeometryBuilder;

/* For `steps_between_events`: the mean over regions, in each of which light goes about `depth` deep before it
 * turns back to the surface. */
double mean_steps_in_regions(const Scene *scene, double (*depth)(const Scene *scene, size_t region));

#endif
