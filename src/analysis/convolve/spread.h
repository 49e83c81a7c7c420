/* Convolves one tally, and says how far out the answer holds. */
#ifndef TURBID_ANALYSIS_CONVOLVE_SPREAD_H
#define TURBID_ANALYSIS_CONVOLVE_SPREAD_H

#include "analysis/convolve/rings.h"
#include "result/derived.h"

/* The work grows with the product of the rings read and the rings written. */
enum { MAX_RINGS = 10000 };

typedef struct {
    const Tally *tally; /* with no other axes than time, z, r and angle */
    const TallyValues *values;
    double outside; /* the tally's integral beyond its axes; NaN if that is not known */
} Response;

/* Fills `to`, which starts as zeros, for the same tally with these rings. */
void response_spread(const Response *pencil, BeamProfile beam, const Axis *rings, const TallyValues *to);
/* How many of those rings, from the first, the unknown light beyond the pencil beam's last ring leaves right.
 */
uint64_t known_rings(const Response *pencil, BeamProfile beam, const Axis *rings, const TallyValues *spread);
/* Moves the values together, so that they are those of a tally with only the first `kept` rings. */
void keep_rings(const Response *pencil, const Axis *rings, uint64_t kept, const TallyValues *spread);

#endif
