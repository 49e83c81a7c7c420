/* A photon packet in each lane, and the medium around it. */
#ifndef TURBID_TRANSPORT_PACKET_H
#define TURBID_TRANSPORT_PACKET_H

#include "geometry/voxels/lanes.h"
#include "lanes/math.h"
#include "lanes/random.h"
#include "scene/reach.h"
#include "transport/paths.h"

typedef struct {
    vfloat mua, free_path, longest_hop, g, n;
} Optics;

typedef struct {
    Vector position, direction;
    Compensated weight;    /* 0 in a lane without a photon */
    Compensated path;      /* optical; kept only in timed kernels */
    vfloat entered_weight; /* at its launch */
    vfloat gross_weight;   /* that, and all that it has won at roulette */
    vuint steps_left;
    Stream stream;
    vuint number; /* the photon's, to 32 bits */
    vuint source;
    vuint sign;                     /* SIGN_BIT if all that it scores counts negative */
    vuint subtotals;                /* the first of the lane's own */
    vuint replay;                   /* its place in the list of replays */
    vfloat caught_weight, detector; /* in a replay: how it ended before */

    /* Only in geometries with several regions. */
    vuint region;
    Compensated region_weight; /* the weight when absorption was last added to the region's total */
    Optics optics;
    vfloat origin, top, bottom; /* of a layer */
    vuint voxel;
    vuint stride; /* what was last added to `voxel` */
    /* If the model keeps them: the length travelled in each region, up to the optical path `region_path`. */
    vfloat region_path;
    vfloat *paths;
    Compensated *rois; /* the history's score in each that is scored along paths */
} Packet;

INLINE bool is_timed(Features features) {
    return features.level >= LEVEL_TIMED || features.geometry == GEOMETRY_VOXELS;
}
INLINE bool may_grow(Features features) { return is_timed(features) && features.geometry != GEOMETRY_VOXELS; }
INLINE bool is_replay(const Model *model, Features features) {
    return features.level == LEVEL_RICH && model->replays;
}
INLINE bool has_regions(Features features) { return features.geometry >= GEOMETRY_LAYERS; }
INLINE vmask is_alive(const Packet *packet) { return less(vf(0), packet->weight.high); }

INLINE vfloat of_region(const Model *model, RegionColumn column, vuint region) {
    return look_up(MODEL_ARRAY(model, float, regions) + (size_t)column * model->region_stride,
                   model->region_count, region);
}

INLINE Optics optics_at(const Model *model, Features features, const Packet *packet) {
    const MediumModel *only_one = &model->medium;
    if (has_regions(features)) return packet->optics;
    return (Optics){vf(only_one->mua), vf(only_one->free_path), vf(only_one->longest_hop), vf(only_one->g),
                    vf(only_one->n)};
}

INLINE void look_into_voxel(const Model *model, Features features, Packet *packet) {
    if (features.geometry != GEOMETRY_VOXELS || features.level != LEVEL_RICH ||
        !model->voxels.has_coefficients)
        return;
    Optics *optics = &packet->optics;
    optics->mua = from_bits(gather(MODEL_ARRAY(model, float, voxels.mua), packet->voxel));
    optics->free_path = from_bits(gather(MODEL_ARRAY(model, float, voxels.free_paths), packet->voxel));
    optics->longest_hop = minimum(optics->free_path * (float)LONGEST_SCATTERING_DEPTH,
                                  (float)LONGEST_ABSORPTION_DEPTH / optics->mua);
}

/* After `region` has changed. */
INLINE void look_around(const Model *model, Features features, Packet *packet) {
    const vuint region = packet->region;
    packet->optics =
        (Optics){of_region(model, REGION_MUA, region), of_region(model, REGION_FREE_PATH, region),
                 of_region(model, REGION_LONGEST_HOP, region), of_region(model, REGION_G, region),
                 of_region(model, REGION_N, region)};
    look_into_voxel(model, features, packet);
    if (features.geometry != GEOMETRY_LAYERS) return;
    packet->origin = of_region(model, REGION_ORIGIN, region);
    packet->top = of_region(model, REGION_TOP, region);
    packet->bottom = of_region(model, REGION_BOTTOM, region);
}

/* From the packet's own coordinates to those that count from the anchor. */
INLINE Vector from_anchor(const Model *model, Features features, const Packet *packet, Vector point) {
    if (features.geometry == GEOMETRY_LAYERS) point.z = point.z + packet->origin;
    if (features.geometry == GEOMETRY_VOXELS)
        return from_voxel(&model->voxels, voxel_indices(&model->voxels, packet->voxel), point);
    return point;
}

#endif
