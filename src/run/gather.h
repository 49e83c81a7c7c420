/* From the pieces in a folder to one ledger. Nothing here writes. */
#ifndef TURBID_RUN_GATHER_H
#define TURBID_RUN_GATHER_H

#include "run/folder.h"
#include "run/piece.h"

/* Is told of trouble that costs only time. */
typedef void (*Warn)(const char *message);

typedef struct {
    const char *folder; /* NULL for none */
    const char *result; /* one more piece, elsewhere; may be NULL */
    bool expects_all;   /* the run that saved them is over, so a rank without a piece is worth a warning */
    Warn warn;          /* may be NULL */
} Sources;

/* Adds the pieces, largest first, but for those that are damaged or share a photon with the ledger. Refuses,
 * before it adds any, if one is another run's. */
bool gather(const Sources *sources, Stamp *stamp, Ledger *ledger, TurbidError *error);
void warn_of_missing(const Sources *sources, PieceName name);

/* The scene, the summary, the ranges and the sums of all that a folder holds, also while its run is live. */
bool gather_summary(const char *folder, Warn warn, Result *result, TurbidError *error);

#endif
