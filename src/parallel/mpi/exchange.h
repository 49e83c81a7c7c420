/* Events from every rank to every rank, in rounds of bounded size. Not for a fault-tolerant
 * communicator. */
#ifndef TURBID_PARALLEL_MPI_EXCHANGE_H
#define TURBID_PARALLEL_MPI_EXCHANGE_H

#include "parallel/mpi/communicator.h"
#include "sums/events.h"

typedef struct {
    const Communicator *comm;
    uint32_t ranks, capacity; /* of the bucket for each rank */
    Event *buckets, *arrived;
    uint32_t *lengths;
    uint32_t arrived_count;
    int32_t *scratch;
} Exchange;

uint64_t exchange_bytes(uint32_t ranks);
/* Release it with exchange_free, also after a failure. */
bool exchange_create(Exchange *exchange, const Communicator *comm, TurbidError *error);
void exchange_free(Exchange *exchange);

/* True if it filled the bucket: a round must then come first. */
static inline bool exchange_put(Exchange *exchange, uint32_t rank, Event event) {
    exchange->buckets[(size_t)rank * exchange->capacity + exchange->lengths[rank]++] = event;
    return exchange->lengths[rank] == exchange->capacity;
}

/* Collective: empties the buckets into their ranks' `arrived`. Returns the flags of all ranks together. */
uint32_t exchange_round(Exchange *exchange, uint32_t flags);

#endif
