/* Keys, checks and shapes that several types of source have. docs/sources.md describes the keys. */
#ifndef TURBID_SCENE_SOURCES_PARTS_H
#define TURBID_SCENE_SOURCES_PARTS_H

#include "scene/keys.h"
#include "scene/source.h"
#include "scene/sources/list.h"

/* Defines a test for Key.is_written. */
#define WHEN(name, condition)                                                                                \
    static inline bool name(const void *fields) {                                                            \
        const Source *source = fields;                                                                       \
        return condition;                                                                                    \
    }

#define DEGREES .least = -360, .most = 360

/* Sets of spreads: those with a half angle, those that need a divergence, and those that may have slopes. */
#define OPENS (ONLY(SPREAD_CONE) | ONLY(SPREAD_LAMBERTIAN) | ONLY(SPREAD_EVEN_ANGLE) | ONLY(SPREAD_FAN))
#define DIVERGES (ONLY(SPREAD_ZGAUSSIAN) | ONLY(SPREAD_GAUSSIAN))
#define SLOPES (ONLY(SPREAD_GAUSSIAN) | ONLY(SPREAD_LAMBERTIAN))

WHEN(has_x_axis, !is_zero_vector(source->x_axis))
WHEN(has_spread, !source->omits_spread)
WHEN(opens, (ONLY(source->spread) & OPENS) && !source->omits_half_angle)
WHEN(diverges, (ONLY(source->spread) & DIVERGES) || source->divergence != 0)
WHEN(has_angles, source->angles.rows)
WHEN(has_focus, source->focus != 0)

// clang-format off
#define POSITION_KEY {KEY(Source, position, POINT_VALUE), COORDINATE}
#define RAY_KEYS POSITION_KEY, {KEY(Source, direction, POINT_VALUE), COORDINATE}
#define X_AXIS_KEY {KEY(Source, x_axis, POINT_VALUE), COORDINATE, .is_written = has_x_axis}
#define SPREAD_KEYS \
    {KEY(Source, spread, WORD_VALUE), .words = SPREAD_NAMES, .is_written = has_spread}, \
    {KEY(Source, half_angle, REAL_VALUE), .most = 180, .is_written = opens}, \
    {KEY(Source, angles, ANGLES_VALUE), .most = 180, .is_written = has_angles}, \
    {KEY(Source, divergence, REAL_VALUE), .most = 1e4, .is_written = diverges}
#define FOCUS_KEY {KEY(Source, focus, REAL_VALUE), COORDINATE, .is_written = has_focus}
// clang-format on

extern const ValueType ANGLES_VALUE;
/* For the keys of a file, which the kind's `finish` reads together. */
extern const ValueType DEFERRED_VALUE;

/* Blames a key of the source's `node`, or that node if the key was left out. Returns false. */
bool refuse_key(TurbidError *error, const Node *node, const char *key, const char *cause);
/* For a type with SPREAD_KEYS. */
bool finish_spread(const Reader *reader, const Node *node, Source *source);

/* For SourceKind.shape_beam. In round.c: an even ring from `inner_radius` to `radius`, and a Gaussian spot.
 */
void shape_ring(const Source *source, double n, Beam *beam);
void shape_gaussian(const Source *source, double n, Beam *beam);
/* In edged.c: what a line, `width` and `height`, and the three edges span. */
void shape_edges(const Source *source, double n, Beam *beam);

#endif
