/* Cameras. A thin lens brings each ray to the pixel of the point where its line crosses the sharp plane. */
#ifndef TURBID_TRANSPORT_CAMERA_H
#define TURBID_TRANSPORT_CAMERA_H

#include "transport/aperture.h"
#include "transport/polarimeter.h"

INLINE uint32_t camera_bit(uint32_t camera) {
    return camera < MOST_PROBED_CAMERAS ? UINT32_C(1) << camera : HAS_COLLIDED;
}

/* Regions of an image need whole histories for their errors, so they count packets and no probes. */
INLINE void score_image_rois(const Model *model, Scorer *scorer, uint32_t camera, const Light *light,
                             Vector direction, vmask lanes, const vfloat *coordinates) {
    for (uint32_t i = model->path_rois; i < model->roi_count; i++) {
        const RoiModel *roi = MODEL_ARRAY(model, RoiModel, rois) + i;
        if (roi->quantity == QUANTITY_IMAGE && roi->camera == camera)
            score_leaving_roi(model, scorer, roi, light, direction,
                              both(lanes, is_in_roi(roi, coordinates, vu(0))));
    }
}

/* `ray` is at the lens. */
NOINLINE void score_image(const Model *model, Scorer *scorer, uint32_t index, Light light, vmask lanes,
                          Ray ray) {
    const CameraModel *camera = MODEL_ARRAY(model, CameraModel, cameras) + index;
    const Vector direction = in_frame(&camera->lens, ray.direction);
    const Vector at_lens =
        in_frame(&camera->lens, add_scaled(ray.position, vector_of(camera->lens.position), vf(-1)));
    const Vector point = add_scaled(at_lens, direction, camera->focus / direction.z);
    vfloat coordinates[AXIS_ANGLE + 1];
    set_coordinates(coordinates, light.source, ray.path, (Vector){point.x, point.y, vf(0)});
    if (!light.is_probe) score_image_rois(model, scorer, index, &light, ray.direction, lanes, coordinates);
    lanes = both(lanes, equal(light.probed & camera_bit(index), vu(0)));
    const TallyModel *tally = MODEL_ARRAY(model, TallyModel, tallies) + camera->tally;
    lanes = in_light(model, tally->light, lanes, light.band);
    EACH_PERTURBATION(perturbation, model) {
        score_seen(model, scorer, tally, perturbation, lanes,
                   (Score){weight_in(model, &light, perturbation), light.dither, coordinates, vu(0)},
                   (Seen){light.polarisation, ray.direction, light.number});
    }
}

INLINE void show_to_cameras(const Model *model, Scorer *scorer, const Light *light, vmask lanes,
                            const Leg *leg) {
    for (uint32_t i = 0; i < model->camera_count; i++) {
        Ray arrival;
        const vmask seen =
            both(lanes, is_detected_in_flight(model, &MODEL_ARRAY(model, CameraModel, cameras)[i].lens, leg,
                                              &arrival));
        if (any(seen)) score_image(model, scorer, i, *light, seen, arrival);
    }
}

#endif
