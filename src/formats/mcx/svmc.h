/* MCX's MediaFormat svmc. */
#ifndef TURBID_FORMATS_MCX_SVMC_H
#define TURBID_FORMATS_MCX_SVMC_H

#include "base/error.h"
#include "scene/image.h"

enum { SVMC_BYTES = 8 }; /* of a voxel */

/* Fills an image that has its size and room for its labels. `bytes` has x fastest if the image is raw, and
 * otherwise z. `media` counts the file's media with that of label 0. */
bool svmc_read(const void *bytes, size_t media, Image *image, TurbidError *error);

#endif
