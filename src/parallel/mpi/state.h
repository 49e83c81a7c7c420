/* The inside of a Communicator, for the files of this folder. */
#ifndef TURBID_PARALLEL_MPI_STATE_H
#define TURBID_PARALLEL_MPI_STATE_H

#include "parallel/mpi/communicator.h"
#include "parallel/mpi/liveness.h"

struct Communicator {
    uint32_t rank, size, node_size, rank_on_node;
    double core_share; /* of each core that this rank may use, on average */

    struct Connection *mpi;                 /* NULL for a process alone */
    void (*disconnect)(Communicator *comm); /* releases `mpi` */

    bool is_fault_tolerant;
    _Atomic double timeout;
    Liveness liveness; /* of the others on rank 0, and of rank 0 on the others; under the connection's lock */

    /* While sums are distributed, every rank calls this before it agrees or broadcasts. */
    void (*serve)(void *served);
    void *served;
};

/* Whether a launcher of MPI jobs started this process. */
bool is_launched(void);
/* This process alone, unless it is one of several tasks, which would each run the whole scene into one file.
 * The refusal ends with `advice`. */
Communicator *open_only_task(const char *advice, TurbidError *error);

/* The rest are plain collective calls on bytes, for a communicator that is not fault tolerant. Rank r's part
 * of an array is the `lengths[r]` bytes from `offsets[r]`. */
typedef struct {
    const int32_t *lengths, *offsets;
} Partition;

void broadcast_from(const Communicator *comm, uint32_t root, void *bytes, size_t size);
/* Moves every rank's part, at `own`, into rank 0's array `all`, where that of rank 0 already lies. */
void gather_parts(const Communicator *comm, const void *own, void *all, Partition parts);
/* The reverse. */
void scatter_parts(const Communicator *comm, const void *all, void *own, Partition parts);
/* Part r of `sent` goes to rank r, and part r of `received` comes from it. */
void exchange_parts(const Communicator *comm, const void *sent, Partition sent_parts, void *received,
                    Partition received_parts);
/* The same for parts of `size` bytes each. */
void exchange_equal_parts(const Communicator *comm, const void *sent, void *received, int32_t size);

#endif
