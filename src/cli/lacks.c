#include "cli/lacks.h"

#include <inttypes.h>
#include <stdio.h>

void warn_of_lacks(const char *path, const Result *result) {
    const Summary *summary = &result->summary;
    if (result->lacks_volume || result->lacks_points)
        fprintf(stderr,
                "turbid: warning: %s lacks %s%s%s, which its checkpoint did not hold; merging it with a "
                "result of "
                "the same scene completes it\n",
                path, result->lacks_volume ? "its volume" : "",
                result->lacks_volume && result->lacks_points ? " and " : "",
                result->lacks_points ? "the scenes of its points" : "");
    if ((result->scene.sweep || is_grating(result)) && summary->photons < summary->photons_requested)
        fprintf(stderr, "turbid: warning: %s holds %" PRIu64 " of %" PRIu64 " %s\n", path, summary->photons,
                summary->photons_requested,
                is_grating(result) ? "points; the others are NaN"
                                   : "photons, so its points differ in theirs; a point with none is NaN");
}
