/* The data of a cylinder, for the host. */
#ifndef TURBID_GEOMETRY_CYLINDER_CYLINDER_H
#define TURBID_GEOMETRY_CYLINDER_CYLINDER_H

#include "scene/scene.h"

typedef struct {
    double radius;
} Cylinder;

static inline double cylinder_radius(const Geometry *geometry) {
    return OWN_DATA(const Cylinder, geometry)->radius;
}

/* The squared distance from the z axis less the squared radius; 0 within rounding of the surface. */
double cylinder_point_excess(double radius, const double point[3]);

#endif
