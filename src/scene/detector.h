/* Where a flat detector lies against the surface. Voxels need their volume. */
#ifndef TURBID_SCENE_DETECTOR_H
#define TURBID_SCENE_DETECTOR_H

#include "scene/geometry_kind.h"

/* For a position that is `height` above a smooth surface, or below it if that is negative. */
DetectorPlace detector_place_at_height(double height, double tolerance);

/* `inward` gets the direction to the nearest surface, or in contact that surface's normal into the tissue. */
DetectorPlace detector_place(const Geometry *geometry, const Detector *detector, double inward[3]);

/* Unit vectors along its width, its height and its direction. False if a rectangle's `x_axis` is along
 * its direction. */
bool detector_frame(const Detector *detector, double frame[3][3]);

/* The surface whose light a detector in contact catches. Depths count from the detector's position. */
Patch detector_patch(const Geometry *geometry, const Detector *detector);

#endif
