/* The size and shape of a source or a detector. */
#ifndef TURBID_ANALYSIS_VIEW_FOOTPRINT_H
#define TURBID_ANALYSIS_VIEW_FOOTPRINT_H

#include "scene/scene.h"

typedef struct {
    double halves[3][3]; /* from its centre to its rim, in the world's coordinates; any may be zero */
    bool is_round;       /* they are the axes of a disk or a ball, and else half the edges of a box */
} Footprint;

/* Optodes are numbered as for scene_optode. A Gaussian beam ends at its waist. */
Footprint footprint_of(const Scene *scene, size_t optode);
/* How far it reaches from its centre along x, y or z. */
double footprint_reach(const Footprint *footprint, size_t axis);

#endif
