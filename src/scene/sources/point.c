/* Sources whose light starts at one point. */
#include "scene/sources/parts.h"

const SourceKind PENCIL_SOURCE = {.name = "pencil", .keys = (const Key[]){RAY_KEYS, X_AXIS_KEY, {0}}};

const SourceKind ISOTROPIC_SOURCE = {.name = "isotropic",
                                     .keys = (const Key[]){POSITION_KEY, {0}},
                                     .spread = SPREAD_ISOTROPIC,
                                     .lacks_direction = true};

const SourceKind CONE_SOURCE = {.name = "cone",
                                .keys = (const Key[]){RAY_KEYS, X_AXIS_KEY, SPREAD_KEYS, {0}},
                                .spread = SPREAD_CONE,
                                .finish = finish_spread};
