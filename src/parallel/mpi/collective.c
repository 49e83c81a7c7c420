/* Collective calls. Those of MPI never return if a rank dies in them, so a fault-tolerant communicator
 * agrees and broadcasts by messages to and from rank 0. */
#include "parallel/mpi/connection.h"
#include "parallel/mpi/point_to_point.h"

#include <limits.h>
#include <string.h>

void broadcast_from(const Communicator *comm, uint32_t root, void *bytes, size_t size) {
    for (size_t done = 0; comm->size > 1 && done < size; done += INT_MAX)
        MPI_Bcast((char *)bytes + done, size - done < INT_MAX ? (int)(size - done) : INT_MAX, MPI_BYTE,
                  (int)root, comm->mpi->handle);
}

void gather_parts(const Communicator *comm, const void *own, void *all, Partition parts) {
    if (comm->size == 1) return;
    MPI_Gatherv(comm->rank == 0 ? MPI_IN_PLACE : own, parts.lengths[comm->rank], MPI_BYTE, all, parts.lengths,
                parts.offsets, MPI_BYTE, 0, comm->mpi->handle);
}

void scatter_parts(const Communicator *comm, const void *all, void *own, Partition parts) {
    if (comm->size == 1) return;
    MPI_Scatterv(all, parts.lengths, parts.offsets, MPI_BYTE, comm->rank == 0 ? MPI_IN_PLACE : own,
                 parts.lengths[comm->rank], MPI_BYTE, 0, comm->mpi->handle);
}

void exchange_parts(const Communicator *comm, const void *sent, Partition sent_parts, void *received,
                    Partition received_parts) {
    if (comm->size == 1)
        memcpy(received, sent, (size_t)*sent_parts.lengths);
    else
        MPI_Alltoallv(sent, sent_parts.lengths, sent_parts.offsets, MPI_BYTE, received,
                      received_parts.lengths, received_parts.offsets, MPI_BYTE, comm->mpi->handle);
}

void exchange_equal_parts(const Communicator *comm, const void *sent, void *received, int32_t size) {
    if (comm->size == 1)
        memcpy(received, sent, (size_t)size);
    else
        MPI_Alltoall(sent, size, MPI_BYTE, received, size, MPI_BYTE, comm->mpi->handle);
}

bool comm_broadcast(Communicator *comm, void *bytes, size_t size, TurbidError *error) {
    if (comm->size == 1) return true;
    if (comm->serve) comm->serve(comm->served);
    if (!comm->is_fault_tolerant)
        broadcast_from(comm, 0, bytes, size);
    else if (comm->rank != 0)
        return comm_receive(comm, 0, bytes, size) || root_is_lost(error);
    else
        for (uint32_t to = 1; to < comm->size; to++) comm_send(comm, to, bytes, size);
    return true;
}

typedef struct {
    uint32_t ok;
    TurbidError error;
} Vote;

static bool agree_with_survivors(Communicator *comm, bool ok, TurbidError *error) {
    Vote verdict = {.ok = ok}, vote;
    if (!ok) verdict.error = *error;
    if (comm->rank != 0) comm_send(comm, 0, &verdict, sizeof verdict);
    for (uint32_t from = 1; comm->rank == 0 && from < comm->size; from++)
        if (comm_receive(comm, from, &vote, sizeof vote) && verdict.ok) verdict = vote;
    if (!comm_broadcast(comm, &verdict, sizeof verdict, error)) return false;
    if (!verdict.ok) *error = verdict.error;
    return verdict.ok;
}

bool comm_agree(Communicator *comm, bool ok, TurbidError *error) {
    if (comm->size == 1) return ok;
    if (comm->serve) comm->serve(comm->served);
    if (comm->is_fault_tolerant) return agree_with_survivors(comm, ok, error);
    uint32_t first_failed = ok ? comm->size : comm->rank;
    MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_UINT32_T, MPI_MIN, comm->mpi->handle);
    if (first_failed == comm->size) return true;
    broadcast_from(comm, first_failed, error, sizeof *error);
    return false;
}
