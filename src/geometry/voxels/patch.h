/* The smooth surface that the faces of voxels stand for, under a detector. */
#ifndef TURBID_GEOMETRY_VOXELS_PATCH_H
#define TURBID_GEOMETRY_VOXELS_PATCH_H

#include "scene/geometry_kind.h"

/* As in a GeometryKind. */
DetectorPlace voxels_place_detector(const Geometry *geometry, const Detector *detector, double inward[3]);
Patch voxels_detector_patch(const Geometry *geometry, const Detector *detector, const double inward[3]);

#endif
