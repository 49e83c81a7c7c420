/* The dimension scales of a group's arrays. Readers such as xarray look for them in that same group. */
#ifndef TURBID_RESULT_SCALES_H
#define TURBID_RESULT_SCALES_H

#include "h5/array.h"
#include "scene/sweep.h"

/* A group, and the scales that its arrays have, slowest first. */
typedef struct {
    Handle group;
    Shape shape;
    Handle scales[MAX_RANK];
} Axes;

/* Makes a group with the axes of a sweep, if `grid` is not NULL. */
Axes axes_create(Container *file, Handle parent, const char *name, const SweepGrid *grid);
void axes_close(Container *file, const Axes *axes);

/* Each adds axes after those that are there. The second is over a scene's layers or tissues. */
void axes_add_tally(Container *file, Axes *axes, const Scene *scene, const Tally *tally);
void axes_add_tissues(Container *file, Axes *axes, const Scene *scene);
void axes_add_numbers(Container *file, Axes *axes, const char *name, const char *units, const double *values,
                      uint64_t count);
/* Counted from 0. */
void axes_add_indices(Container *file, Axes *axes, const char *name, uint64_t count);
/* Of cells between these edges, with their centres as the scale. */
void axes_add_cells(Container *file, Axes *axes, const char *name, const char *units, const double *edges,
                    uint64_t count);
void axes_add_names(Container *file, Axes *axes, const char *name, const char *const *names, uint64_t count);
/* Takes over a list that is already in the group. */
void axes_add(Container *file, Axes *axes, Handle dataset, const char *name, uint64_t size);

/* For a dataset of the axes' shape. */
void axes_attach(Container *file, const Axes *axes, Handle dataset);

/* Of float64, with the scales attached. The caller releases its dataset. */
Array quantity_create(Container *file, const Axes *axes, const char *name, const char *units, bool is_nan);

#endif
