/* The diffusion equation of a scene's light, on the cells of a map. Its field is u = fluence rate / n^2,
 * which is continuous where the index steps; so its coefficients carry n^2. */
#ifndef TURBID_IMPORTANCE_CELLS_H
#define TURBID_IMPORTANCE_CELLS_H

#include "diffusion/diffusion.h"
#include "importance/lattice.h"

/* A cell, or the part of the surface in a cell that faces one way. */
typedef struct {
    size_t cell;
    double middle[3], widths[3]; /* in the map's coordinates */
    double normal[3];            /* of a surface: outward, and along an axis */
    double conductance;          /* of a surface: the light that leaves through it, per u */
    double n_outside;
    bool faces_gap;
} Element;

typedef struct {
    const Scene *scene;
    const ImportanceMap *map;
    Lattice *lattice;
    Diffusion diffusion;
    /* Integrals of n^2 over each cell: over its tissue; times mua; times 1 / (3 D), which is about mua +
     * musp; and times n / c. Times u, they give its fluence, absorption, collisions and energy. */
    double *tracks, *absorption, *collisions, *capacities;
    Element *surfaces;
    size_t surface_count;
} Cells;

/* `length` is a typical transport length. False when memory runs out. Free it in either case. */
bool cells_build(Cells *cells, const Materials *materials, const ImportanceMap *map, double length);
void cells_free(Cells *cells);

Element cell_element(const Cells *cells, size_t cell);
/* The share of a cell's tissue that is of this region. */
double region_share(const Cells *cells, size_t cell, size_t region);

#endif
