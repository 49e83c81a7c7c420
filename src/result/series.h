/* The arrays that a result offers by name: its tallies, the parts of its detectors, and a sweep's totals. */
#ifndef TURBID_RESULT_SERIES_H
#define TURBID_RESULT_SERIES_H

#include "base/range.h"
#include "scene/source.h"
#include "tally/normalise.h"

typedef struct {
    Tally tally; /* borrows from the scene */
    TallyLayout layout;
    char name[2 * NAME_SIZE];  /* "map", or "fibre/time_of_flight" */
    char group[3 * NAME_SIZE]; /* in the file */
    const char *quantity;      /* as a picture calls it */
    bool is_reading;           /* a detector's power, whose group holds all its READINGS */
    size_t detector;           /* the index of that detector */
    bool is_total;             /* of the balance; it has no layout */
    size_t total;              /* the index of that total */
    bool is_map;               /* the importance map; it has no layout, group or errors */
} Series;

/* A file has the values of an adjoint tally only up to this many. Others are multiplied from its exact sums
 * as they are read. */
enum { MOST_STORED_PRODUCTS = 1 << 22 };

/* Without its layout. */
Series tally_series(const Tally *tally);
/* The tallies come first, in the scene's order. The caller frees the list; NULL when memory runs out. */
Series *series_list(const Scene *scene, size_t *count);
/* The same, for a caller that already has the scene's layout. */
Series *series_list_for_layout(const Scene *scene, const Layout *layout, size_t *count);
/* NULL if none has that name. */
const Series *series_find(const Series *list, size_t count, const char *name);

/* Bins are numbered in C order. */
void series_estimate(const Series *series, const Sums *sums, Component component, Range bins, double *values,
                     double *errors);

/* The datasets in a series' group, for each component: the values and their standard errors. */
extern const char *const COMPONENT_DATASETS[][2];

/* A number that a detector has for each separate source, in the summary and in its group. */
typedef struct {
    const char *name;
    DetectorPart part;
    double (*value)(const Tally *tally, const TallyLayout *layout, const Sums *sums, uint64_t bin);
} Reading;

typedef enum { READING_MEAN, READING_ERROR, READING_PACKETS, READING_KINDS } ReadingKind;
extern const Reading READINGS[READING_KINDS];

double detector_reading(const Scene *scene, const Layout *layout, const Sums *sums, size_t detector,
                        ReadingKind kind, size_t source);

#endif
