#include "scene/detector.h"

#include "scene/source.h"
#include "scene/vector.h"

#include <math.h>

DetectorPlace detector_place_at_height(double height, double tolerance) {
    if (fabs(height) <= tolerance) return DETECTOR_IN_CONTACT;
    return height < 0 ? DETECTOR_BURIED : DETECTOR_APART;
}

DetectorPlace detector_place(const Geometry *geometry, const Detector *detector, double inward[3]) {
    const GeometryKind *kind = geometry_kind(geometry);
    inward[0] = inward[1] = inward[2] = 0;
    return kind->place_detector ? kind->place_detector(geometry, detector, inward) : DETECTOR_BURIED;
}

bool detector_frame(const Detector *detector, double frame[3][3]) {
    unit_vector(detector->direction, frame[2]);
    double along[3] = {0}, across[3];
    if (is_zero_vector(detector->x_axis))
        along[fabs(frame[2][0]) > 0.7] = 1; /* any will do for a disk */
    else
        unit_vector(detector->x_axis, along);
    cross_product(frame[2], along, across);
    if (dot_product(across, across) < 1e-12) return false;
    unit_vector(across, frame[1]);
    cross_product(frame[1], frame[2], frame[0]);
    return true;
}

Patch detector_patch(const Geometry *geometry, const Detector *detector) {
    Patch patch = {.least_depth = -INFINITY, .greatest_depth = INFINITY};
    detector_place(geometry, detector, patch.normal);
    /* Of a convex body, all that faces the detector is one surface. */
    if (!geometry->kind->detector_patch) return patch;
    return geometry->kind->detector_patch(geometry, detector, patch.normal);
}
