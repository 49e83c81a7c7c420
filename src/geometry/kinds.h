/* The host's operations for each geometry of list.h. */
#ifndef TURBID_GEOMETRY_KINDS_H
#define TURBID_GEOMETRY_KINDS_H

#include "scene/geometry_kind.h"

/* In the order of list.h, and then NULL. */
extern const GeometryKind *const GEOMETRY_KINDS[];

/* The place of a geometry's kind in the list, from 0. */
uint32_t geometry_index(const Geometry *geometry);

#endif
