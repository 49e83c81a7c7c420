/* Finds what fills a bin, by looking at points within it. */
#ifndef TURBID_ANALYSIS_ABSORBED_SAMPLES_H
#define TURBID_ANALYSIS_ABSORBED_SAMPLES_H

#include "importance/box.h"

/* Coordinates are x, y and z, or for a tally on rings r, the azimuth and z. */
typedef struct {
    const Scene *scene;
    const Tally *tally;
    bool is_radial;
    Axis axes[3];
    Box geometry; /* in x, y and z */
    Box tissue;   /* the same, but endless beyond an absorbing wall, where the tissue is taken to go on */
} Space;

enum { MOST_SAMPLES = 128 };

typedef struct {
    size_t counts[3], count;          /* one sample stands for a box of one material */
    Material materials[MOST_SAMPLES]; /* the last axis is fastest */
} Samples;

Space space_of(const Scene *scene, const Tally *tally);
/* The indices of one of a source's bins along the three axes. */
void bin_indices(const Space *space, uint64_t bin, size_t indices[3]);
void sample_box(const Space *space, const Box *box, Samples *samples);

#endif
