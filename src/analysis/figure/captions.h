/* Places the names of a map's markers within its frame, clear of each other. */
#ifndef TURBID_ANALYSIS_FIGURE_CAPTIONS_H
#define TURBID_ANALYSIS_FIGURE_CAPTIONS_H

#include "analysis/figure/figure.h"

enum { MAX_CAPTIONS = 512 };
/* The length of a marker's arrow over that of the frame, for a direction that lies in the plane. */
#define ARROW_SHARE 0.1

/* The middle of a name from its marker, in letters to the right and lines upwards. */
typedef struct {
    double offset[2];
    bool has_room;
} Caption;

/* For up to MAX_CAPTIONS markers; the hollow and then the earlier ones get the better places. Longer names
 * are shortened to `most_letters`. */
void captions_place(const Figure *figure, size_t most_letters, Caption *captions);

#endif
