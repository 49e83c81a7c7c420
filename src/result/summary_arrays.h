/* The estimates of the summary as arrays, with a sweep's axes in front: the balance, the tissues, the
 * regions, and each detector's packets and mean paths. */
#ifndef TURBID_RESULT_SUMMARY_ARRAYS_H
#define TURBID_RESULT_SUMMARY_ARRAYS_H

#include "tally/normalise.h"

typedef enum { OF_TOTAL, OF_TISSUES, OF_ROI, OF_PACKETS, OF_PATHS } SummaryArrayKind;

typedef struct {
    SummaryArrayKind kind;
    size_t index;              /* of its total, ROI or detector */
    char name[2 * NAME_SIZE];  /* such as "balance/absorbed" or "fibre/paths" */
    char group[3 * NAME_SIZE]; /* in the file */
    const char *datasets[2];   /* of the values and of their errors, which a count lacks */
    const char *units;
    bool by_source, by_tissue; /* its own axes, in this order */
} SummaryArray;

/* The caller frees the list; NULL when memory runs out. */
SummaryArray *summary_arrays_list(const Scene *scene, size_t *count);
/* The elements of one point. */
uint64_t summary_array_size(const SummaryArray *array, const Scene *scene);
/* The scene, the layout and the sums are those of one point. */
Estimate summary_array_estimate(const SummaryArray *array, const Scene *scene, const Layout *layout,
                                const Sums *sums, uint64_t element);

#endif
