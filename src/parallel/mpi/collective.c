/* The collective calls. Those of MPI never return if a rank dies in them, so these are built on rounds.h. */
#include "parallel/mpi/reduce.h"
#include "parallel/mpi/rounds.h"
#include "parallel/mpi/transfer.h"

#include <stdlib.h>
#include <string.h>

/* Rank 0 sends so much to each rank itself. */
enum { MOST_SHARED_BYTES = 1 << 16 };

bool comm_agree(Communicator *comm, bool ok, TurbidError *error) {
    return round_decide(comm, ok, (Bytes){0}, error);
}

bool comm_broadcast(Communicator *comm, void *bytes, size_t size, TurbidError *error) {
    Bytes shared = {bytes, size};
    if (size <= MOST_SHARED_BYTES) return round_decide(comm, true, shared, error);
    return comm_spread(comm, shared, error);
}

bool comm_can_reduce(const Communicator *comm) { return !comm->is_fault_tolerant && comm->were_all_present; }

void comm_post(Communicator *comm, uint32_t to, void *bytes, size_t size) {
    mail_send(comm, (Mail){to, TAG_SCHEDULER, comm->round, 0, {bytes, size}});
}

bool comm_poll(Communicator *comm, void *bytes, size_t size) {
    if (comm->size == 1) return false;
    notice_changes(comm);
    Mail mail;
    if (!mail_take(comm, comm->rank == 0 ? ANY_PEER : 0, TAG_SCHEDULER, comm->round, &mail)) return false;
    memcpy(bytes, mail.body.data, size);
    free(mail.body.data);
    return true;
}
