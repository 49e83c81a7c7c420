#include "run/packers.h"

#include <stdlib.h>

static Bytes pack(void *context, Bytes request) {
    (void)context;
    const PackedChunk packed = pack_chunk(request.data);
    return (Bytes){packed.bytes, packed.length};
}

void packers_serve(Communicator *comm) { comm_serve(comm, SERVICE_CHUNKS, pack, NULL); }

/* A rank that has failed once is replaced for good, so that it costs at most one timeout. */
static uint32_t choose_ranks(void *context) {
    PackingRanks *ranks = context;
    uint32_t count = 0;
    for (uint32_t i = 0; i < ranks->count; i++)
        if (ranks->calls[i].rank) ranks->calls[count++] = ranks->calls[i];
    while (count < MOST_PACKERS && ranks->tried + 1 < comm_size(ranks->comm))
        if (!comm_is_silent(ranks->comm, ++ranks->tried)) ranks->calls[count++].rank = ranks->tried;
    return ranks->count = count;
}

static void send_chunk(void *context, uint32_t packer, RawChunk *chunk) {
    PackingRanks *ranks = context;
    Call *call = &ranks->calls[packer];
    *call = comm_call(ranks->comm, call->rank, SERVICE_CHUNKS, (Bytes){chunk, raw_chunk_bytes(chunk)});
}

static PackedChunk receive_chunk(void *context, uint32_t packer) {
    PackingRanks *ranks = context;
    Bytes answer = {0};
    if (comm_answer(ranks->comm, ranks->calls[packer], &answer) && answer.size)
        return (PackedChunk){answer.data, answer.size};
    free(answer.data);
    ranks->calls[packer].rank = 0;
    return (PackedChunk){0};
}

Packers packers_of(PackingRanks *ranks) { return (Packers){ranks, choose_ranks, send_chunk, receive_chunk}; }
