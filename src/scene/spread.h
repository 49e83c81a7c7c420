/* Which way light leaves each point of a source. docs/sources.md has the distributions. */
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
    SPREAD_FAN
} Spread;

#endif
