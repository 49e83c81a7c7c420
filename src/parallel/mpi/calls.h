/* Remote procedure calls from rank 0. Another rank answers them while it waits for rank 0 in comm_agree or
 * comm_broadcast, on the thread that waits there. */
#ifndef TURBID_PARALLEL_MPI_CALLS_H
#define TURBID_PARALLEL_MPI_CALLS_H

#include "parallel/mpi/communicator.h"

typedef enum { SERVICE_SUMS, SERVICE_SHARDS, SERVICE_CHUNKS, SERVICES } Service;

typedef struct {
    void *data;  /* aligned as by malloc */
    size_t size; /* below 1 GiB */
} Bytes;

/* Returns its answer from malloc, or an empty one. */
typedef Bytes Handler(void *context, Bytes request);
/* A handler of NULL withdraws the service, whose calls then get empty answers. */
void comm_serve(Communicator *comm, Service service, Handler *handler, void *context);

typedef struct {
    uint32_t rank;
    uint64_t number;
} Call;

/* On rank 0, to another rank. It copies the request, and does not wait. */
Call comm_call(Communicator *comm, uint32_t to, Service service, Bytes request);
/* Waits for the answer, which the caller frees. The calls to one rank must be awaited in their order, and
 * before the next collective call. False if that rank is silent; it may still have done the work. */
bool comm_answer(Communicator *comm, Call call, Bytes *answer);

#endif
