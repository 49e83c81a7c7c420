/* An infinite medium as the kernel reads it. */
#ifndef TURBID_GEOMETRY_INFINITE_MODEL_H
#define TURBID_GEOMETRY_INFINITE_MODEL_H

#include "geometry/common/model.h"

struct infinite_model {
    const char *data;
};

#endif
