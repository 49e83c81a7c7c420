/* How the reader of a foreign format translates its input into documents in turbid's own keys. */
#ifndef TURBID_FORMATS_DRAFT_H
#define TURBID_FORMATS_DRAFT_H

#include "base/text.h"
#include "config/document.h"
#include "config/input_file.h"
#include "scene/image.h"
#include "scene/scene.h"

typedef struct {
    Document document;
    char *mco; /* the name of the .mco that it asks for, or NULL */
} DraftRun;

/* What only the finished scene can tell about a foreign input, since settings may still change it. */
typedef struct Review {
    /* Optional. May refuse the scene, or give a warning. */
    bool (*check)(const struct Review *review, const Scene *scene, TurbidError *warning, TurbidError *error);
    const char *program; /* whose input it is */
    Text name;           /* of the input */
    Text ignored;        /* the keys that mean nothing in their format */
    Text photon_keys;    /* the keys that ask for a record of each detected photon */
    TurbidError beam_at; /* the start of a message about the source's direction: its file, line and key */
} Review;

/* All that an input gives. Zeroed, it is empty. */
typedef struct {
    DraftRun *runs;
    size_t run_count;
    Image image;        /* optional, in place of the geometry's `file` */
    InputFiles files;   /* that the reader opened */
    size_t unread_line; /* where text follows the last run; 0 if none does */
    bool draw_seeds;    /* the format asks for seeds from the clock */
    Review review;
} Translation;

/* Appends a run with a zeroed document, and returns that; NULL when memory runs out. `mco` may be NULL. */
Document *translation_add_run(Translation *translation, const char *mco, TurbidError *error);
/* Copies all but the image. `to` is to be freed even after a failure. */
bool translation_copy(const Translation *from, Translation *to, TurbidError *error);
void translation_free(Translation *translation);

/* The run that is being put together. */
typedef struct {
    const char *name;  /* of the file */
    Settings settings; /* that will be applied to each run */
    Translation *out;
    TurbidError *error;
    struct McxCommand *command; /* if the input comes with MCX's flags */
    Tree tree;
    Node *root;
    bool has_failed; /* from then on, the calls below do nothing and return NULL */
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
/* Appends the run to the translation. `mco` may be NULL. */
bool draft_finish(Draft *draft, const char *mco);

#endif
