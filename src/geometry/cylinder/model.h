/* A cylinder that is endless along z, as the kernel reads it. */
#ifndef TURBID_GEOMETRY_CYLINDER_MODEL_H
#define TURBID_GEOMETRY_CYLINDER_MODEL_H

#include "geometry/common/model.h"

typedef struct cylinder_model {
    const char *data;
    float anchor[2];     /* x and y of the anchor, from the axis */
    float anchor_excess; /* its squared distance from the axis, less the squared radius */
    float radius;
    bool is_matched; /* the indices inside and outside are equal */
} CylinderModel;

#endif
