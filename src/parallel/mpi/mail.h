/* Short messages between rank 0 and the others. Nothing here waits. */
#ifndef TURBID_PARALLEL_MPI_MAIL_H
#define TURBID_PARALLEL_MPI_MAIL_H

#include "parallel/mpi/communicator.h"

bool mail_send(Communicator *comm, uint32_t to, const void *bytes, size_t size, TurbidError *error);
/* False if nothing has arrived. */
bool mail_receive(Communicator *comm, void *bytes, size_t size);

#endif
