/* MPI's collectives never return if a rank dies in them, so a communicator that survives uses links to rank
 * 0. */
#include "parallel/mpi/link.h"
#include "parallel/mpi/state.h"

#include <limits.h>

static void broadcast_from(uint32_t rank, void *bytes, size_t size) {
    for (size_t done = 0; done < size; done += INT_MAX)
        MPI_Bcast((char *)bytes + done, size - done < INT_MAX ? (int)(size - done) : INT_MAX, MPI_BYTE,
                  (int)rank, MPI_COMM_WORLD);
}

bool comm_broadcast(Communicator *comm, void *bytes, size_t size, TurbidError *error) {
    if (comm->size == 1) return true;
    if (comm->serve) comm->serve(comm->served);
    if (!comm->survives)
        broadcast_from(0, bytes, size);
    else if (comm->rank != 0)
        return link_receive(comm, 0, bytes, size) || root_is_lost(error);
    else
        for (uint32_t to = 1; to < comm->size; to++) link_send(comm, to, bytes, size);
    return true;
}

typedef struct {
    uint32_t ok;
    TurbidError error;
} Vote;

static bool agree_with_survivors(Communicator *comm, bool ok, TurbidError *error) {
    Vote verdict = {.ok = ok}, vote;
    if (!ok) verdict.error = *error;
    if (comm->rank != 0) link_send(comm, 0, &verdict, sizeof verdict);
    for (uint32_t from = 1; comm->rank == 0 && from < comm->size; from++)
        if (link_receive(comm, from, &vote, sizeof vote) && verdict.ok) verdict = vote;
    if (!comm_broadcast(comm, &verdict, sizeof verdict, error)) return false;
    if (!verdict.ok) *error = verdict.error;
    return verdict.ok;
}

bool comm_agree(Communicator *comm, bool ok, TurbidError *error) {
    if (comm->size == 1) return ok;
    if (comm->serve) comm->serve(comm->served);
    if (comm->survives) return agree_with_survivors(comm, ok, error);
    uint32_t first_failed = ok ? comm->size : comm->rank;
    MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_UINT32_T, MPI_MIN, MPI_COMM_WORLD);
    if (first_failed == comm->size) return true;
    broadcast_from(first_failed, error, sizeof *error);
    return false;
}
