/* The arrays of a result by name, with their axes: tallies, detectors, efficiencies and records alike. */
#ifndef TURBID_API_ARRAYS_H
#define TURBID_API_ARRAYS_H

#include "result/detected.h"
#include "result/result.h"
#include "result/summary_arrays.h"

typedef struct {
    const char *name, *units;
    uint64_t size;
    /* Its coordinates are those of a swept key, or of bins, or else count up from `first`. */
    const SweptKey *key;
    Axis bins;
    double first;
    bool has_edges;
    const Tissue *tissues; /* along the media of voxels or a mesh, whose labels are the coordinates */
    const char *(*label)(const Scene *scene, size_t place); /* for an axis of names */
} ArrayAxis;

typedef enum { ARRAY_SERIES, ARRAY_GRATING, ARRAY_SUMMARY, ARRAY_RECORDS } ArrayKind;

typedef struct {
    ArrayKind kind;
    char name[3 * NAME_SIZE], units[UNITS_SIZE];
    uint64_t size;
    Series series;        /* of ARRAY_SERIES */
    SummaryArray summary; /* of ARRAY_SUMMARY */
    size_t field;         /* of the others: which of a grating's figures, or of the RECORD_COLUMNS */
    size_t detector;
    uint64_t rows; /* of records */
} NamedArray;

/* Those of the summary and then those of records come last. The owner frees the items, which borrow from the
 * result. */
typedef struct {
    NamedArray *items;
    size_t count, first_of_summary, first_of_records;
} ArrayList;

/* `file` is NULL for a result in memory. */
bool arrays_list(const Result *result, ResultFile *file, ArrayList *list, TurbidError *error);
/* NULL if none has that name. */
const NamedArray *arrays_find(const ArrayList *list, const char *name);

/* Without a sweep it has no axes. */
const SweepGrid *result_grid(const Result *result);
/* Numbered from the slowest. Past the last it is zeroed. */
ArrayAxis array_axis(const Result *result, const NamedArray *array, size_t index);
/* One element of an ARRAY_GRATING, from a result that has its sums. */
Estimate array_grating_estimate(const Result *result, const NamedArray *array, uint64_t element);

#endif
