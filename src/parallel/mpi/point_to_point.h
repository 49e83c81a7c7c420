/* Messages between rank 0 and one other rank. */
#ifndef TURBID_PARALLEL_MPI_POINT_TO_POINT_H
#define TURBID_PARALLEL_MPI_POINT_TO_POINT_H

#include "parallel/mpi/communicator.h"

/* Blocking, for any size. Both are false once the peer is lost; part of the bytes may then have arrived. */
bool comm_send(Communicator *comm, uint32_t to, const void *bytes, size_t size);
bool comm_receive(Communicator *comm, uint32_t from, void *bytes, size_t size);

/* Non-blocking, for short messages, which only comm_try_receive gets. The bytes are copied. */
bool comm_send_nonblocking(Communicator *comm, uint32_t to, const void *bytes, size_t size,
                           TurbidError *error);
/* From any rank. False if nothing has arrived. */
bool comm_try_receive(Communicator *comm, void *bytes, size_t size);

#define root_is_lost(error)                                                                                  \
    fail(error, "lost contact with rank 0; if the run ends unfinished, start it again")

#endif
