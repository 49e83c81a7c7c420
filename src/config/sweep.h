/* A document with a `sweep` key, of a scene or of a grating. It makes the keys of a point when they are
 * wanted, so its size does not grow with the count of points. */
#ifndef TURBID_CONFIG_SWEEP_H
#define TURBID_CONFIG_SWEEP_H

#include "config/document.h"
#include "config/grid.h"
#include "config/vocabulary.h"

enum { MAX_SWEEP_POINTS = 50000000 };

typedef struct {
    Document base;    /* without its sweep */
    const Node *node; /* the value of `sweep`; NULL if nothing is swept, and there is one point */
    const Vocabulary *vocabulary;
    SweepGrid grid;
    const Node **values[MAX_SWEPT_KEYS]; /* of each key, for each place on its axis */
    Origin origins[MAX_SWEPT_KEYS];      /* of the keys */
    const char *file;                    /* the path of its CSV, or NULL */
} DocumentSweep;

/* It copies the document. Even after a failure, the sweep is to be freed. */
bool document_sweep_create(const Document *document, const Vocabulary *vocabulary, DocumentSweep *sweep,
                           TurbidError *error);
void document_sweep_free(DocumentSweep *sweep);
/* Refuses a stored document whose sweep would open a file. */
bool sweep_check_stored(const Document *document, TurbidError *error);

/* Gives the empty `tree` a copy of the base with the point's values set, and returns its root; NULL on
 * failure. The tree must not outlive the sweep. Threads may call this at once. */
Node *sweep_point_keys(const DocumentSweep *sweep, uint64_t point, Tree *tree, TurbidError *error);
/* Adds a point's values to the error of reading it, with advice if a column of the CSV is to blame. */
void sweep_explain(const DocumentSweep *sweep, uint64_t point, TurbidError *error);

/* In sweep_keys.c. Reads the value of `sweep` into the grid and the values. */
bool sweep_read_keys(DocumentSweep *sweep, uint64_t most_points, TurbidError *error);

#endif
