/* Where a source's light is first scattered or absorbed, which is where diffusion takes it over. This is a
 * sketch of the source: it has no refraction, and treats every spread as a cone. */
#ifndef TURBID_IMPORTANCE_COLLISIONS_H
#define TURBID_IMPORTANCE_COLLISIONS_H

#include "importance/optics.h"

typedef struct {
    double point[3];
    double time;   /* in ns since launch */
    double length; /* the transport length there, 1 / (mua + musp) */
    double steps;  /* of the kernel, in that length */
    double weight;
    size_t result; /* the index of its source if they are separate, otherwise 0 */
} Collision;

typedef struct {
    Collision *items; /* from malloc */
    size_t count;     /* 0 if all light passes by */
} Collisions;

/* False when memory runs out. */
bool find_first_collisions(const Materials *materials, Collisions *collisions);

/* Follows a ray, whose direction is a unit vector, until the share `survival` of its light has not collided.
 * False if it leaves first. */
bool follow_ray(const Materials *materials, const double start[3], const double direction[3], double survival,
                Collision *collision);

#endif
