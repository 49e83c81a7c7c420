/* The one list of the types of source. Each is defined in this folder. */
#ifndef TURBID_SCENE_SOURCES_LIST_H
#define TURBID_SCENE_SOURCES_LIST_H

#include "scene/source_kind.h"

// clang-format off
#define EACH_SOURCE(apply) \
    apply(PENCIL_SOURCE) apply(ISOTROPIC_SOURCE) apply(CONE_SOURCE) \
    apply(DISK_SOURCE) apply(FIBRE_SOURCE) apply(GAUSSIAN_SOURCE) \
    apply(LINE_SOURCE) \
    apply(RECTANGLE_SOURCE) apply(ARRAY_SOURCE) apply(BOX_SOURCE) \
    apply(VOLUME_SOURCE) apply(GRATING_SOURCE)
// clang-format on

#define DECLARE_SOURCE(kind) extern const SourceKind kind;
EACH_SOURCE(DECLARE_SOURCE)
#undef DECLARE_SOURCE

#endif
