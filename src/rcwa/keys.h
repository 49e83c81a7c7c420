/* The keys of a grating, and the checks of its shapes. */
#ifndef TURBID_RCWA_KEYS_H
#define TURBID_RCWA_KEYS_H

#include "config/grid.h"
#include "config/keys.h"
#include "rcwa/grating.h"

typedef struct {
    Grating grating;
    const SweepGrid *sweep; /* only for writing; or NULL */
} GratingDocument;

extern const Record GRATING_DOCUMENT_RECORD;

/* In rcwa/fit.c. Refuses shapes that do not fit their cell or that overlap. `node` is the layer's. */
bool check_shapes_fit(const double period[2], const GratingLayer *layer, const Node *node,
                      TurbidError *error);

#endif
