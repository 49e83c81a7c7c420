/* What each lane's photon has done in each region: how far it has travelled, and if the model counts
 * collisions, how often it has scattered and its momentum transfer, the sum of 1 - cos(deflection). Each of
 * these rows has a vector for each region.
 *
 * Past FEW_PATHS regions each lane also lists those that it has been in, so that its work does not grow with
 * their count. The links follow the rows: a vector of heads, and then one for each region. Regions count
 * from 1. All zeros is a photon that has been nowhere. */
#ifndef TURBID_TRANSPORT_PATHS_H
#define TURBID_TRANSPORT_PATHS_H

#include "lanes/lanes.h"
#include "tally/detected.h"

#include <math.h>

enum { FEW_PATHS = 32 };

/* The vectors that the paths take. A back end has room at hand for FEW_PATHS of them. */
#define PATH_VECTORS(shape)                                                                                  \
    (PATH_WORDS(shape) + ((shape).regions <= FEW_PATHS ? 0 : (size_t)(shape).regions + 1))

INLINE size_t lane_place(size_t vector, uint32_t lane) { return (vector * LANES + lane) * sizeof(float); }

/* Of one row. */
INLINE float lane_value(const vfloat *row, uint32_t region, uint32_t lane) {
    float value;
    memcpy(&value, (const char *)row + lane_place(region - 1, lane), sizeof value);
    return value;
}

INLINE void set_lane_value(vfloat *row, uint32_t region, uint32_t lane, float value) {
    memcpy((char *)row + lane_place(region - 1, lane), &value, sizeof value);
}

/* The region listed after this one, or after 0 the first; 0 at the end. */
INLINE uint32_t next_visited(const vfloat *paths, PathShape shape, uint32_t region, uint32_t lane) {
    uint32_t next;
    memcpy(&next, (const char *)paths + lane_place(PATH_WORDS(shape) + region, lane), sizeof next);
    return next;
}

INLINE void set_next_visited(vfloat *paths, PathShape shape, uint32_t region, uint32_t lane, uint32_t next) {
    memcpy((char *)paths + lane_place(PATH_WORDS(shape) + region, lane), &next, sizeof next);
}

/* A region is listed if its length is above 0, and only then has anything in the other rows. */
CPU_NOINLINE void add_listed_paths(vfloat *paths, PathShape shape, PathRow row, vmask lanes, vuint region,
                                   vfloat amount) {
    uint32_t regions[LANES];
    float amounts[LANES];
    memcpy(regions, &region, sizeof regions);
    memcpy(amounts, &amount, sizeof amounts);
    vfloat *values = paths + (size_t)row * shape.regions;
    for (uint32_t lane = 0, chosen = mask_bits(lanes); lane < LANES; lane++) {
        const uint32_t own = regions[lane];
        if (!(chosen >> lane & 1) || own - 1 >= shape.regions || !(amounts[lane] > 0)) continue;
        const bool is_listed = lane_value(paths, own, lane) > 0;
        if (!is_listed && row != ROW_LENGTH) continue;
        set_lane_value(values, own, lane, lane_value(values, own, lane) + amounts[lane]);
        if (is_listed) continue;
        set_next_visited(paths, shape, own, lane, next_visited(paths, shape, 0, lane));
        set_next_visited(paths, shape, 0, lane, own);
    }
}

/* The length comes first. */
INLINE void paths_add(vfloat *paths, PathShape shape, PathRow row, vmask lanes, vuint region, vfloat amount) {
    if (shape.regions > FEW_PATHS) {
        add_listed_paths(paths, shape, row, lanes, region, amount);
        return;
    }
    amount = masked(lanes, amount);
    paths += (size_t)row * shape.regions;
    for (uint32_t i = 0; i < shape.regions; i++)
        paths[i] = paths[i] + masked(equal(region, vu(i + 1)), amount);
}

CPU_NOINLINE void clear_listed_paths(vfloat *paths, PathShape shape, vmask lanes) {
    for (uint32_t lane = 0, chosen = mask_bits(lanes); lane < LANES; lane++) {
        if (!(chosen >> lane & 1)) continue;
        for (uint32_t region = 0; (region = next_visited(paths, shape, region, lane));)
            for (size_t row = 0; row < shape.rows; row++)
                set_lane_value(paths + row * shape.regions, region, lane, 0);
        set_next_visited(paths, shape, 0, lane, 0);
    }
}

INLINE void paths_clear(vfloat *paths, PathShape shape, vmask lanes) {
    if (shape.regions > FEW_PATHS) {
        clear_listed_paths(paths, shape, lanes);
        return;
    }
    for (size_t i = 0; i < PATH_WORDS(shape); i++) paths[i] = select_float(lanes, vf(0), paths[i]);
}

CPU_NOINLINE vfloat listed_sum(const vfloat *paths, PathShape shape, const vfloat *row,
                               const float *factors) {
    float sums[LANES];
    for (uint32_t lane = 0; lane < LANES; lane++) {
        sums[lane] = 0;
        for (uint32_t region = 0; (region = next_visited(paths, shape, region, lane));)
            sums[lane] = fmaf(lane_value(row, region, lane), factors[region - 1], sums[lane]);
    }
    vfloat sum;
    memcpy(&sum, sums, sizeof sum);
    return sum;
}

/* The sum over the regions of a row times a factor for each, such as of length times mua. */
INLINE vfloat paths_sum(const vfloat *paths, PathShape shape, PathRow row, const float *factors) {
    const vfloat *values = paths + (size_t)row * shape.regions;
    if (shape.regions > FEW_PATHS) return listed_sum(paths, shape, values, factors);
    vfloat sum = vf(0);
    for (uint32_t i = 0; i < shape.regions; i++) sum = mul_add(values[i], vf(factors[i]), sum);
    return sum;
}

#endif
