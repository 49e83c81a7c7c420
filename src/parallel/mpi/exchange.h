/* Events from every member of the team to every other, in rounds of bounded size. */
#ifndef TURBID_PARALLEL_MPI_EXCHANGE_H
#define TURBID_PARALLEL_MPI_EXCHANGE_H

#include "parallel/mpi/communicator.h"
#include "sums/events.h"

typedef struct {
    Communicator *comm;
    uint32_t ranks, capacity; /* the count of members, and the room in the bucket for each */
    Event *buckets;
    uint32_t *lengths, *awaited;
    uint64_t id;    /* of the last messages */
    bool is_broken; /* as the team is; events are then dropped */
    void (*receive)(void *receiver, const Event *events, size_t count);
    void *receiver;
} Exchange;

uint64_t exchange_bytes(uint32_t ranks);
/* The caller then sets the receiver. Release it with exchange_free, also after a failure. */
bool exchange_create(Exchange *exchange, Communicator *comm, TurbidError *error);
void exchange_free(Exchange *exchange);

/* For the member at that place. True if it filled the bucket: a round must then come first. */
static inline bool exchange_put(Exchange *exchange, uint32_t place, Event event) {
    exchange->buckets[(size_t)place * exchange->capacity + exchange->lengths[place]++] = event;
    return exchange->lengths[place] == exchange->capacity;
}

/* Collective over the members: empties the buckets into their receivers. Returns the flags of all together.
 */
uint32_t exchange_round(Exchange *exchange, uint32_t flags);

#endif
