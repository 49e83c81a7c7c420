/* Where light starts in a source, and which way it leaves. docs/sources.md has the distributions. */
#ifndef TURBID_SCENE_SPREAD_H
#define TURBID_SCENE_SPREAD_H

typedef enum {
    SPREAD_COLLIMATED,
    SPREAD_ISOTROPIC,
    SPREAD_CONE,
    SPREAD_LAMBERTIAN,
    SPREAD_EVEN_ANGLE,
    SPREAD_ZGAUSSIAN,
    SPREAD_GAUSSIAN,
    SPREAD_FAN,
    SPREAD_TABLE
} Spread;

/* The shapes of the cells of a volume source, and last those of a line's profile. */
typedef enum { CELLS_BOXES, CELLS_RINGS, CELLS_SHELLS, CELLS_TETRAHEDRA, CELLS_RAMPS } CellShape;

#endif
