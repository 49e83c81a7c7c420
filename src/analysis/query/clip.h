/* How much of a voxel lies within planes that cut it at any angle. */
#ifndef TURBID_ANALYSIS_QUERY_CLIP_H
#define TURBID_ANALYSIS_QUERY_CLIP_H

#include <stddef.h>

enum { MAX_HALF_SPACES = 6 };

/* The points p with height + slopes . p >= 0. */
typedef struct {
    double height, slopes[3];
} HalfSpace;

/* The volume of the part of the cube from -1/2 to 1/2 that lies in all of them. */
double clip_cube(const HalfSpace *spaces, size_t count);

#endif
