/* A stack of layers as the kernel reads it. Layer i is region i; region 0 is above them, and one more is
 * below.
 *
 * In each layer z counts from an origin of its own, so that a thin layer far from the anchor keeps its
 * digits. That origin is the anchor in the layer that holds it, and in any other the layer's top. */
#ifndef TURBID_GEOMETRY_LAYERS_MODEL_H
#define TURBID_GEOMETRY_LAYERS_MODEL_H

#include "geometry/common/model.h"

typedef struct layers_model {
    const char *data;
    uint32_t layer_count;
    /* Floats, one for each region. The origins count from the anchor, and the faces from the origins. */
    Offset origins, tops, bottoms;
} LayersModel;

#endif
