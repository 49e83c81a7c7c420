/* What a rank does while it waits, and when rank 0 gives up waiting. */
#include "base/clock.h"
#include "parallel/mpi/rounds.h"

#include <inttypes.h>
#include <math.h>

/* In seconds. A message moves only while both ranks poll, so a short wait spins. */
static const double SPIN = 200e-6, LONGEST_NAP = 2e-3;

void wait_a_little(Communicator *comm, double start) {
    notice_changes(comm);
    const double waited = clock_seconds() - start;
    const struct timespec nap = clock_time(fmin(waited / 16, LONGEST_NAP));
    if (waited > SPIN) nanosleep(&nap, NULL);
}

bool gives_up_on(Communicator *comm, uint32_t rank) {
    if (!comm_is_silent(comm, rank)) return false;
    for (uint32_t i = 0; i < comm->team.size; i++)
        if (comm->team.ranks[i] == rank) comm->is_team_broken = true;
    return true;
}

void notice_changes(Communicator *comm) {
    const uint64_t changes = comm->liveness.changes;
    if (comm->rank != 0 || changes == comm->changes_noticed) return;
    comm->changes_noticed = changes;
    for (uint32_t rank = 1; rank < comm->size; rank++) {
        const bool is_silent = gives_up_on(comm, rank);
        if (is_silent == comm->was_reported[rank]) continue;
        comm->was_reported[rank] = is_silent;
        if (is_silent)
            warn_with(comm->warner, "rank %" PRIu32 " was lost, and the others take over its work", rank);
        else
            warn_with(comm->warner, "rank %" PRIu32 " is back", rank);
    }
}
