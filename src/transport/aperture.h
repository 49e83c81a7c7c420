/* Whether light passes the outline of a flat detector, or a camera's lens. */
#ifndef TURBID_TRANSPORT_APERTURE_H
#define TURBID_TRANSPORT_APERTURE_H

#include "transport/light.h"

/* Along a flat detector's width, height and direction. */
INLINE Vector in_frame(const DetectorModel *detector, Vector a) {
    return (Vector){dot(a, vector_of(detector->frame[0])), dot(a, vector_of(detector->frame[1])),
                    dot(a, vector_of(detector->frame[2]))};
}

INLINE vmask is_between_radii(const DetectorModel *detector, vfloat square) {
    return both(at_most(vf(detector->least_square), square), less(square, vf(detector->greatest_square)));
}

/* Within its area, and its numerical aperture: n sin(angle) <= na. `place` and `direction` are in the
 * detector's frame. */
INLINE vmask is_accepted(const DetectorModel *detector, Vector place, Vector direction, vfloat n) {
    const vmask is_within = both(less(absolute(place.x), vf(detector->half_width)),
                                 less(absolute(place.y), vf(detector->half_height)));
    const vfloat sine = square_root(mul_add(direction.x, direction.x, direction.y * direction.y));
    const vmask is_in_cone =
        both(at_most(sine * n, vf(detector->na)), less(direction.z, vf(detector->most_cosine)));
    return both(both(is_within, is_in_cone),
                is_between_radii(detector, mul_add(place.x, place.x, place.y * place.y)));
}

/* A straight flight outside the tissue. In the lanes `ends` it goes only as far as `end`, where another may
 * start; judging both by that point counts a crossing there once. */
typedef struct {
    Ray ray;
    vmask ends;
    Vector end;
} Leg;

/* A detector that stands apart detects what crosses it from the front. `arrival` gets the ray at its plane.
 */
INLINE vmask is_detected_in_flight(const Model *model, const DetectorModel *detector, const Leg *leg,
                                   Ray *arrival) {
    const Ray *ray = &leg->ray;
    const Vector center = vector_of(detector->position);
    const Vector start = in_frame(detector, add_scaled(ray->position, center, vf(-1))),
                 direction = in_frame(detector, ray->direction);
    const vfloat distance = -start.z / direction.z, path = mul_add(distance, ray->n, ray->path);
    const vfloat end_depth = in_frame(detector, add_scaled(leg->end, center, vf(-1))).z;
    const vmask crosses =
        except(both(less(vf(0), start.z), less(direction.z, vf(0))), both(leg->ends, less(vf(0), end_depth)));
    *arrival = (Ray){add_scaled(ray->position, ray->direction, distance), ray->direction, path, ray->n};
    return both(both(crosses, less(path, vf(model->path_limit))),
                is_accepted(detector, add_scaled(start, direction, distance), direction, ray->n));
}

#endif
