/* Reads the table of regions on lanes. */
#ifndef TURBID_TRANSPORT_REGIONS_H
#define TURBID_TRANSPORT_REGIONS_H

#include "lanes/math.h"
#include "transport/model.h"

INLINE vfloat region_value(const Model *model, RegionColumn column, vuint region) {
    return look_up(MODEL_ARRAY(model, float, regions) + (size_t)column * model->region_stride,
                   model->region_count, region);
}

INLINE vmask is_inner_region(const Model *model, vuint region) {
    return less_uint(region - 1, vu(model->inner_regions));
}

#endif
