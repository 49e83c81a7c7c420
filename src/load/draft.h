/* A scene in native keys, which a reader of a foreign format puts together. */
#ifndef TURBID_LOAD_DRAFT_H
#define TURBID_LOAD_DRAFT_H

#include "base/text.h"
#include "config/tree.h"
#include "load/image.h"
#include "load/input.h"
#include "scene/shared_table.h"

typedef struct {
    const char *name; /* of the file */
    Settings settings;
    InputRuns *runs; /* gets the finished drafts */
    TurbidError *error;
    Tree tree;
    Node *root;
    Image image; /* optional, in place of the geometry's `file`; the draft owns it, and draft_finish uses it
                    up */
    InputFiles files; /* that the foreign reader opened; draft_finish hands them to the run */
    Text ignored;     /* the keys of a foreign file that mean nothing in its format */
    TableSet tables;  /* of draft_table, until draft_finish, which is to be called even after a failure */
    bool is_stored;   /* see scene_read_stored */
    bool has_failed;  /* from then on, the calls below do nothing and return NULL */
} Draft;

/* Starts a run's scene, and returns its root. */
Node *draft_begin(Draft *draft, size_t line);
/* Each adds to a map, or with a NULL key to a list. Messages about the value name `line`. */
Node *draft_add(Draft *draft, Node *parent, const char *key, NodeKind kind, size_t line);
Node *draft_text(Draft *draft, Node *parent, const char *key, const char *text, size_t line);
Node *draft_real(Draft *draft, Node *parent, const char *key, double number, size_t line);
/* A table of at most MAX_TABLE_NUMBERS, row after row. Takes over `values`, even after a failure; NULL stands
 * for a lack of memory. */
void draft_table(Draft *draft, Node *parent, const char *key, double *values, size_t rows, size_t columns,
                 size_t line);
/* Applies the settings, validates the scene and appends it to the runs. `mco` may be NULL. */
bool draft_finish(Draft *draft, const char *mco);

#endif
