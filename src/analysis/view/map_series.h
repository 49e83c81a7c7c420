/* A result's importance map, seen as a tally. Its cells differ in width, so it is sampled at the centres of
 * even bins, or of the scene's voxels. */
#ifndef TURBID_ANALYSIS_VIEW_MAP_SERIES_H
#define TURBID_ANALYSIS_VIEW_MAP_SERIES_H

#include "result/series.h"

#define MAP_SERIES_NAME "importance"

/* Both are for a scene that has its map. */
Series map_series(const Scene *scene);
/* The errors are NaN. */
void map_series_read(const Scene *scene, const Series *series, Range bins, double *values, double *errors);

#endif
