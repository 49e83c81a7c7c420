/* A result to analyse, whether its arrays are in a file or in memory. */
#ifndef TURBID_ANALYSIS_VIEW_SOURCE_H
#define TURBID_ANALYSIS_VIEW_SOURCE_H

#include "result/derived.h"
#include "result/summary_arrays.h"

/* It owns nothing. What an analysis loads from the file, such as the volume, stays in `result`. */
typedef struct {
    Result *result;
    ResultFile *file;          /* NULL if `result` has its sums, or `values` stand for them */
    const TallyValues *values; /* those of a Derived in memory; otherwise NULL */
    const char *name;          /* for messages; the path, if there is a file */
    bool is_unopened; /* `name` is the file of a grating, of which only the efficiencies are to be read */
} ResultSource;

/* Bins are numbered in C order, and those of a sweep point after point. */
bool source_read_series(const ResultSource *source, const Series *series, Component component, Range bins,
                        double *values, double *errors, TurbidError *error);
bool source_read_summary_array(const ResultSource *source, const SummaryArray *array, Range elements,
                               double *values, double *errors, TurbidError *error);
/* Gives the scene its volume, if it has voxels or a mesh. */
bool source_load_volume(const ResultSource *source, TurbidError *error);
/* Makes a scene with that point's geometry and media, which the caller frees. It has its volume, unless that
 * is not the first point's and the result does not store it. */
bool source_make_with_volume(const ResultSource *source, uint64_t point, Scene *scene, TurbidError *error);
/* Gives a sweep its points, without their sums. */
bool source_load_point_scenes(const ResultSource *source, TurbidError *error);
/* Gives a sweep its points and its exact sums. */
bool source_load_points(const ResultSource *source, TurbidError *error);
/* Refuses to write over the result's own file. */
bool source_check_output(const ResultSource *source, const char *path, TurbidError *error);

#endif
