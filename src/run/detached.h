/* A save that outlives its rank. mpirun kills the ranks two seconds after Ctrl-C, which is too soon for a
 * large grid, so a copy of the process writes the piece. folder_list waits for it. */
#ifndef TURBID_RUN_DETACHED_H
#define TURBID_RUN_DETACHED_H

#include "run/piece.h"

/* As piece_save, for sums that are not spread. `unfinished` is open on the piece's unfinished file, and is
 * closed. The copy closes `lock`, unless that is -1. False if the piece was not saved. */
bool piece_save_detached(const Stamp *stamp, const Ledger *ledger, const char *path, int unfinished,
                         int lock);

#endif
