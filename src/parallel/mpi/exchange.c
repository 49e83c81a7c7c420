#include "parallel/mpi/exchange.h"

#include "parallel/mpi/state.h"

#include <stdlib.h>
#include <string.h>

enum { ALL_BUCKETS = 1 << 19, LEAST_BUCKET = 256, SCRATCH_PER_RANK = 8 };

static uint32_t capacity_for(uint32_t ranks) {
    return ALL_BUCKETS / ranks > LEAST_BUCKET ? ALL_BUCKETS / ranks : LEAST_BUCKET;
}

uint64_t exchange_bytes(uint32_t ranks) { return 2 * sizeof(Event) * ranks * capacity_for(ranks); }

bool exchange_create(Exchange *exchange, const Communicator *comm, TurbidError *error) {
    const size_t ranks = comm->size, events = ranks * capacity_for(comm->size);
    *exchange = (Exchange){.ranks = comm->size,
                           .capacity = capacity_for(comm->size),
                           .buckets = calloc(events, sizeof(Event)),
                           .arrived = calloc(events, sizeof(Event)),
                           .lengths = calloc(ranks, sizeof(uint32_t)),
                           .scratch = calloc(ranks * SCRATCH_PER_RANK, sizeof(int32_t))};
    return (exchange->buckets && exchange->arrived && exchange->lengths && exchange->scratch) ||
           fail(error, "out of memory for the events");
}

void exchange_free(Exchange *exchange) {
    free(exchange->buckets);
    free(exchange->arrived);
    free(exchange->lengths);
    free(exchange->scratch);
    *exchange = (Exchange){0};
}

/* MPI counts in 64-bit words here, two to an event. */
static uint32_t trade(Exchange *exchange, uint32_t flags) {
    const size_t ranks = exchange->ranks;
    int32_t *said = exchange->scratch, *heard = said + 2 * ranks, *sent = heard + 2 * ranks;
    int32_t *sent_from = sent + ranks, *received = sent_from + ranks, *received_at = received + ranks;
    for (size_t rank = 0; rank < ranks; rank++) {
        said[2 * rank] = sent[rank] = 2 * (int32_t)exchange->lengths[rank];
        said[2 * rank + 1] = (int32_t)flags;
        sent_from[rank] = (int32_t)(2 * rank * exchange->capacity);
    }
    MPI_Alltoall(said, 2, MPI_INT32_T, heard, 2, MPI_INT32_T, MPI_COMM_WORLD);
    int32_t words = 0;
    for (size_t rank = 0; rank < ranks; rank++) {
        received_at[rank] = words;
        words += received[rank] = heard[2 * rank];
        flags |= (uint32_t)heard[2 * rank + 1];
    }
    MPI_Alltoallv(exchange->buckets, sent, sent_from, MPI_UINT64_T, exchange->arrived, received, received_at,
                  MPI_UINT64_T, MPI_COMM_WORLD);
    exchange->arrived_count = (uint32_t)words / 2;
    return flags;
}

uint32_t exchange_round(Exchange *exchange, uint32_t flags) {
    if (exchange->ranks > 1) {
        flags = trade(exchange, flags);
    } else {
        exchange->arrived_count = *exchange->lengths;
        memcpy(exchange->arrived, exchange->buckets, exchange->arrived_count * sizeof(Event));
    }
    memset(exchange->lengths, 0, exchange->ranks * sizeof *exchange->lengths);
    return flags;
}
