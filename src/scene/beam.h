/* A source as the kernel reads it: a shape, which says where a photon starts, and a spread, which says in
 * which direction. Angles are in turns, of 360 degrees. */
#ifndef TURBID_SCENE_BEAM_H
#define TURBID_SCENE_BEAM_H

#include "scene/spread.h"

#include <stdbool.h>
#include <stdint.h>

struct Source;

typedef enum {
    SHAPE_POINT,
    SHAPE_RING,
    SHAPE_GAUSSIAN,
    SHAPE_EDGES /* a line, a parallelogram or a box */
} Shape;

typedef struct {
    Shape shape;
    float frame[3][3]; /* two unit vectors across the beam, and one along it */

    float least_square,
        square_range; /* r^2 is uniform in this range; for a Gaussian, the second is its mean */
    float first_azimuth, azimuth_range;

    float edges[3][3];
    uint32_t cells[3];          /* along each edge */
    bool is_array, has_pattern; /* an array's cells are points, from one end of an edge to the other */
    float depth, fringes[2][3]; /* two waves: their turns along the first two edges, and their phase */
    float peak;                 /* of the fringes' brightness */
    bool has_cells;             /* see source_cells.h */
    CellShape cell_shape;
    float hollow;      /* as in a Source */
    float tube_radius; /* of a line, which then lies along the frame's first axis */

    Spread spread;
    float opening;   /* 1 - cos(half angle) for a cone, sin(half angle) if Lambertian, otherwise an angle */
    float slopes[2]; /* the standard deviations of a Gaussian spread, along the first two of the frame */
    float focus;     /* its distance ahead; 0 for none */
    float twist;     /* 1 / Rayleigh range, or 0 */
} Beam;

/* `n` is the refractive index around the source. */
Beam beam_of(const struct Source *source, double n);

static inline bool is_parallel(const Beam *beam) {
    return beam->spread == SPREAD_COLLIMATED && beam->focus == 0 && beam->twist == 0 &&
           beam->tube_radius == 0;
}

/* Macros, so that a GPU can use them too. */
#define is_one_ray(beam) ((beam)->shape == SHAPE_POINT && (beam)->spread == SPREAD_COLLIMATED)
#define is_even(beam) (!(beam)->has_pattern && (beam)->depth == 0)

#endif
