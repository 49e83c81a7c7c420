/* The labels of a geometry's voxels or elements in a result. */
#ifndef TURBID_RESULT_LABELS_H
#define TURBID_RESULT_LABELS_H

#include "h5/array.h"
#include "scene/scene.h"

/* The array is of TYPE_UINT16, with an entry for each. */
void labels_write(Container *file, const Array *array, const Geometry *geometry);
/* Sets the tissues of the geometry's volume. */
void labels_read(Container *file, const char *path, const Geometry *geometry);

#endif
