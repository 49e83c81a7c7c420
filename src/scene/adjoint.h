/* The fields from which a sensitivity with `method: adjoint` is multiplied: one for each optode. The optodes
 * are numbered with the results of the sources first, and then the detectors. */
#ifndef TURBID_SCENE_ADJOINT_H
#define TURBID_SCENE_ADJOINT_H

#include "scene/keys.h"

enum { MAX_OPTODES = MAX_SOURCES + MAX_DETECTORS, LEAST_TIME_STEPS = 64, MOST_TIME_STEPS = 512 };

/* The bins along x, y and z in which an optode's field is kept. Elements lie along z. */
typedef struct {
    uint64_t low[3], size[3];
    uint64_t first; /* the count of cells in the boxes before it */
} FieldBox;

/* A cell has `moments` counters for each of its `slots`. */
typedef struct {
    FieldBox boxes[MAX_OPTODES];
    uint64_t cells;
    uint64_t moments; /* 1 for the fluence, or 3 for the flux along x, y and z */
    uint64_t slots;   /* 1, or the times 0, `time_step` and so on, or the TRANSFORM_PARTS of each frequency */
    double time_step; /* 0 without time gates */
} Fields;

/* It depends only on what a stored scene's text holds. */
void fields_of(const Scene *scene, const Tally *tally, Fields *fields);
bool has_adjoint_tally(const Scene *scene);

/* From a detector's centre to the farthest point of its outline. */
double detector_extent(const Detector *detector);
/* The unit of its field: the area within its outline, or for a ball that of its equator. */
double detector_area(const Detector *detector);

/* Once the whole scene has been read: chooses the defaults of its adjoint tallies, and checks them. */
bool adjoint_finish(const Reader *reader, const Node *root, Scene *scene);

#endif
