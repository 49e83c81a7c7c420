/* Reading a grating, or a sweep of them whose points are made when they are wanted. */
#ifndef TURBID_RCWA_INPUT_H
#define TURBID_RCWA_INPUT_H

#include "config/document.h"
#include "config/grid.h"
#include "rcwa/grating.h"

typedef struct GratingInput GratingInput;

/* Both check the first point only, and give NULL on failure. The second is for the text of
 * grating_input_to_yaml, and opens no file. */
GratingInput *grating_input_create(const Document *document, TurbidError *error);
GratingInput *grating_input_read_stored(const char *name, const char *text, TurbidError *error);
void grating_input_free(GratingInput *input);

/* With every default and swept value spelt out; equal inputs give equal text. Only a sweep of a shape's type
 * or one side of its `size`, or with nulls, leaves the other keys as they were given. The caller frees it;
 * NULL when memory runs out. */
char *grating_input_to_yaml(const GratingInput *input);
/* Without a sweep it has no axes, and so one point. */
const SweepGrid *grating_input_grid(const GratingInput *input);
/* The path of the sweep's CSV, or NULL. */
const char *grating_input_csv(const GratingInput *input);
/* Refuses an invalid point, and names its values. Threads may call it at once. Release `grating` with
 * grating_free, also after a failure. */
bool grating_input_point(const GratingInput *input, uint64_t point, Grating *grating, TurbidError *error);

#endif
