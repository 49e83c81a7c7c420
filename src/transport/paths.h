/* The length that each lane's photon has travelled in each of `count` regions: a vector for each region.
 *
 * Past FEW_PATHS regions each lane also lists those that it has been in, so that its work does not grow with
 * their count. The links follow the lengths: a vector of heads, and then one for each region. Regions count
 * from 1. All zeros is a photon that has been nowhere. */
#ifndef TURBID_TRANSPORT_PATHS_H
#define TURBID_TRANSPORT_PATHS_H

#include "lanes/lanes.h"

#include <math.h>

enum { FEW_PATHS = 32 };

/* The vectors that the paths take. */
#define PATH_VECTORS(count) ((count) <= FEW_PATHS ? (size_t)(count) : 2 * (size_t)(count) + 1)

INLINE size_t length_place(uint32_t region, uint32_t lane) {
    return ((size_t)(region - 1) * LANES + lane) * sizeof(float);
}

INLINE float lane_length(const vfloat *paths, uint32_t region, uint32_t lane) {
    float length;
    memcpy(&length, (const char *)paths + length_place(region, lane), sizeof length);
    return length;
}

INLINE void set_lane_length(vfloat *paths, uint32_t region, uint32_t lane, float length) {
    memcpy((char *)paths + length_place(region, lane), &length, sizeof length);
}

/* The region listed after this one, or after 0 the first; 0 at the end. */
INLINE uint32_t next_visited(const vfloat *paths, uint32_t count, uint32_t region, uint32_t lane) {
    uint32_t next;
    memcpy(&next, (const char *)paths + length_place(count + 1 + region, lane), sizeof next);
    return next;
}

INLINE void set_next_visited(vfloat *paths, uint32_t count, uint32_t region, uint32_t lane, uint32_t next) {
    memcpy((char *)paths + length_place(count + 1 + region, lane), &next, sizeof next);
}

/* A region is listed if its length is above 0. */
CPU_NOINLINE void add_listed_paths(vfloat *paths, uint32_t count, vmask lanes, vuint region, vfloat length) {
    uint32_t regions[LANES];
    float lengths[LANES];
    memcpy(regions, &region, sizeof regions);
    memcpy(lengths, &length, sizeof lengths);
    for (uint32_t lane = 0, chosen = mask_bits(lanes); lane < LANES; lane++) {
        const uint32_t own = regions[lane];
        if (!(chosen >> lane & 1) || own - 1 >= count || !(lengths[lane] > 0)) continue;
        const float before = lane_length(paths, own, lane);
        set_lane_length(paths, own, lane, before + lengths[lane]);
        if (before > 0) continue;
        set_next_visited(paths, count, own, lane, next_visited(paths, count, 0, lane));
        set_next_visited(paths, count, 0, lane, own);
    }
}

INLINE void paths_add(vfloat *paths, uint32_t count, vmask lanes, vuint region, vfloat length) {
    if (count > FEW_PATHS) {
        add_listed_paths(paths, count, lanes, region, length);
        return;
    }
    length = masked(lanes, length);
    for (uint32_t i = 0; i < count; i++) paths[i] = paths[i] + masked(equal(region, vu(i + 1)), length);
}

CPU_NOINLINE void clear_listed_paths(vfloat *paths, uint32_t count, vmask lanes) {
    for (uint32_t lane = 0, chosen = mask_bits(lanes); lane < LANES; lane++) {
        if (!(chosen >> lane & 1)) continue;
        for (uint32_t region = 0; (region = next_visited(paths, count, region, lane));)
            set_lane_length(paths, region, lane, 0);
        set_next_visited(paths, count, 0, lane, 0);
    }
}

INLINE void paths_clear(vfloat *paths, uint32_t count, vmask lanes) {
    if (count > FEW_PATHS) {
        clear_listed_paths(paths, count, lanes);
        return;
    }
    for (uint32_t i = 0; i < count; i++) paths[i] = select_float(lanes, vf(0), paths[i]);
}

CPU_NOINLINE vfloat listed_depth(const vfloat *paths, uint32_t count, const float *mua) {
    float depths[LANES];
    for (uint32_t lane = 0; lane < LANES; lane++) {
        depths[lane] = 0;
        for (uint32_t region = 0; (region = next_visited(paths, count, region, lane));)
            depths[lane] = fmaf(lane_length(paths, region, lane), mua[region - 1], depths[lane]);
    }
    vfloat depth;
    memcpy(&depth, depths, sizeof depth);
    return depth;
}

/* The sum over the regions of length times mua. */
INLINE vfloat paths_depth(const vfloat *paths, uint32_t count, const float *mua) {
    if (count > FEW_PATHS) return listed_depth(paths, count, mua);
    vfloat depth = vf(0);
    for (uint32_t i = 0; i < count; i++) depth = mul_add(paths[i], vf(mua[i]), depth);
    return depth;
}

#endif
