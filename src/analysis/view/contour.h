/* The borders between tissues in a plane, where those are not faces of voxels. */
#ifndef TURBID_ANALYSIS_VIEW_CONTOUR_H
#define TURBID_ANALYSIS_VIEW_CONTOUR_H

#include "analysis/figure/figure.h"
#include "base/error.h"
#include "scene/geometry_kind.h"
#include "scene/turn.h"

/* A rectangle in the world's coordinates. */
typedef struct {
    const Scene *scene; /* with its volume */
    Turn turn;
    size_t axes[2];        /* across and up; 0 is x */
    double from[2], to[2]; /* along those */
    double level;          /* along the third */
} Section;

static inline size_t section_normal(const Section *section) {
    return 3 - section->axes[0] - section->axes[1];
}
Material section_material(const Section *section, double across, double up);
/* Refuses a stored scene that lacks its volume. */
bool check_has_tissues(const Scene *scene, TurbidError *error);

/* It may miss what is thinner than a pixel. The caller frees the segments, also after a failure. */
bool contour_find(const Section *section, Outline *outline, TurbidError *error);

#endif
