/* Transfers of any size between rank 0 and another rank, which wait for it only until it is lost. */
#ifndef TURBID_PARALLEL_MPI_LINK_H
#define TURBID_PARALLEL_MPI_LINK_H

#include "parallel/mpi/communicator.h"

/* Both are false if the peer is lost; part of the bytes may then have arrived. */
bool link_send(Communicator *comm, uint32_t to, const void *bytes, size_t size);
bool link_receive(Communicator *comm, uint32_t from, void *bytes, size_t size);

#define root_is_lost(error)                                                                                  \
    fail(error, "lost contact with rank 0; if the run ends unfinished, start it again")

#endif
