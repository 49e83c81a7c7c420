/* The estimates of the summary as arrays, with a sweep's axes in front: the balance, the tissues, the
 * regions, each detector's packets, mean paths, g1 and Stokes vector, and the derivatives. */
#ifndef TURBID_RESULT_SUMMARY_ARRAYS_H
#define TURBID_RESULT_SUMMARY_ARRAYS_H

#include "tally/normalise.h"

typedef enum {
    OF_TOTAL,
    OF_TISSUES,
    OF_ROI,
    OF_CHANNELS,
    OF_PACKETS,
    OF_PATHS,
    OF_G1,
    OF_STOKES,
    OF_NORMALISED_STOKES,
    OF_TOTAL_DERIVATIVES,
    OF_DERIVATIVES,
    OF_RELATIVE_DERIVATIVES
} SummaryArrayKind;
typedef enum { BY_NOTHING, BY_TISSUE, BY_LAG, BY_KEY, BY_CHANNEL, BY_STOKES } SummaryAxis;
/* Their names in results. */
extern const char *const SUMMARY_AXIS_NAMES[];

typedef struct {
    SummaryArrayKind kind;
    size_t index;              /* of its total, ROI or detector */
    char name[2 * NAME_SIZE];  /* such as "balance/absorbed" or "fibre/paths" */
    char group[3 * NAME_SIZE]; /* in the file */
    const char *datasets[2];   /* of the values and of their errors, which a count lacks */
    const char *units;
    bool by_source; /* its own axes: the separate sources, and then `axis` */
    SummaryAxis axis;
} SummaryArray;

/* The caller frees the list; NULL when memory runs out. */
SummaryArray *summary_arrays_list(const Scene *scene, size_t *count);
/* Along its `axis`; 1 without one. */
uint64_t summary_array_length(const SummaryArray *array, const Scene *scene);
/* The elements of one point. */
uint64_t summary_array_size(const SummaryArray *array, const Scene *scene);
/* The scene, the layout and the sums are those of one point. */
Estimate summary_array_estimate(const SummaryArray *array, const Scene *scene, const Layout *layout,
                                const Sums *sums, uint64_t element);

#endif
