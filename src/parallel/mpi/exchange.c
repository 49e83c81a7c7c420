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
    *exchange = (Exchange){.comm = comm,
                           .ranks = comm->size,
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

uint32_t exchange_round(Exchange *exchange, uint32_t flags) {
    /* First each rank tells each other two words: the bytes that will follow, and its flags. */
    const size_t ranks = exchange->ranks;
    int32_t *said = exchange->scratch, *heard = said + 2 * ranks, *sent = heard + 2 * ranks;
    int32_t *sent_from = sent + ranks, *received = sent_from + ranks, *received_at = received + ranks;
    for (size_t rank = 0; rank < ranks; rank++) {
        said[2 * rank] = sent[rank] = (int32_t)(exchange->lengths[rank] * sizeof(Event));
        said[2 * rank + 1] = (int32_t)flags;
        sent_from[rank] = (int32_t)(rank * exchange->capacity * sizeof(Event));
    }
    exchange_equal_parts(exchange->comm, said, heard, 2 * sizeof *said);
    int32_t bytes = 0;
    for (size_t rank = 0; rank < ranks; rank++) {
        received_at[rank] = bytes;
        bytes += received[rank] = heard[2 * rank];
        flags |= (uint32_t)heard[2 * rank + 1];
    }
    exchange_parts(exchange->comm, exchange->buckets, (Partition){sent, sent_from}, exchange->arrived,
                   (Partition){received, received_at});
    exchange->arrived_count = (uint32_t)((size_t)bytes / sizeof(Event));
    memset(exchange->lengths, 0, ranks * sizeof *exchange->lengths);
    return flags;
}
