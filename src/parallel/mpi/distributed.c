#include "parallel/mpi/distributed.h"

#include "parallel/mpi/state.h"
#include "sums/distribution.h"

#include <stdlib.h>
#include <string.h>

enum { WINDOW_BLOCKS = WINDOW_COUNTERS / BLOCK_COUNTERS, BLOCK_BYTES = BLOCK_COUNTERS * sizeof(StoredSum) };
#define NO_WINDOW UINT64_MAX

typedef enum { REQUEST_DONE, REQUEST_FETCH, REQUEST_ADD } RequestKind;

typedef struct {
    uint64_t kind, first;
    uint64_t blocks; /* a bit for each of the window's that takes part */
} Request;

typedef struct {
    Remote remote;
    Communicator *comm;
    uint64_t counters;
    Sums share;
    NonzeroMap nonzero; /* borrowed; it is of all ranks only on rank 0 */
    uint8_t *maps;      /* on rank 0: those of the shares, one after another */
    int32_t *lengths;   /* the bytes of a request that each rank has, and then where they start in `packed` */
    uint64_t fetched;   /* which window */
    StoredSum window[WINDOW_COUNTERS], packed[WINDOW_COUNTERS];
} Distributed;

static Place place_in(const Distributed *distributed, const Request *request, uint32_t block) {
    return place_of(request->first + (uint64_t)block * BLOCK_COUNTERS, distributed->comm->size);
}

#define EACH_BLOCK(block, request)                                                                           \
    for (uint32_t block = 0; (block) < WINDOW_BLOCKS; (block)++)                                             \
        if ((request)->blocks >> (block)&1)

/* Sorts the blocks by rank: `starts` gets each one's first place in `packed`. */
static void arrange(Distributed *distributed, const Request *request, size_t starts[WINDOW_BLOCKS]) {
    const uint32_t ranks = distributed->comm->size;
    int32_t *lengths = distributed->lengths, *offsets = lengths + ranks;
    memset(distributed->lengths, 0, 2 * sizeof *lengths * ranks);
    EACH_BLOCK(block, request) {
        int32_t *length = &lengths[place_in(distributed, request, block).rank];
        starts[block] = (size_t)*length / sizeof(StoredSum);
        *length += BLOCK_BYTES;
    }
    for (uint32_t rank = 1; rank < ranks; rank++) offsets[rank] = offsets[rank - 1] + lengths[rank - 1];
    EACH_BLOCK(block, request)
    starts[block] += (size_t)offsets[place_in(distributed, request, block).rank] / sizeof(StoredSum);
}

/* Between `packed` and this rank's share. */
static void move_own(Distributed *distributed, const Request *request, const size_t starts[WINDOW_BLOCKS]) {
    EACH_BLOCK(block, request) {
        const Place place = place_in(distributed, request, block);
        StoredSum *values = distributed->packed + starts[block];
        for (uint64_t i = 0; place.rank == distributed->comm->rank && i < BLOCK_COUNTERS; i++) {
            if (request->kind == REQUEST_FETCH)
                values[i] = sums_at(&distributed->share, place.counter + i);
            else
                sums_add_at(&distributed->share, place.counter + i, values[i]);
        }
    }
}

/* On every rank. The window of rank 0 is filled or added. */
static void carry_out(Distributed *distributed, const Request *request) {
    const Communicator *comm = distributed->comm;
    const bool is_root = comm->rank == 0, fetches = request->kind == REQUEST_FETCH;
    size_t starts[WINDOW_BLOCKS] = {0};
    arrange(distributed, request, starts);
    const Partition parts = {distributed->lengths, distributed->lengths + comm->size};
    void *own = (char *)distributed->packed + parts.offsets[comm->rank];
    if (fetches) move_own(distributed, request, starts);
    if (fetches) gather_parts(comm, own, distributed->packed, parts);
    EACH_BLOCK(block, request) {
        StoredSum *packed = distributed->packed + starts[block],
                  *placed = distributed->window + (size_t)block * BLOCK_COUNTERS;
        if (is_root) memcpy(fetches ? placed : packed, fetches ? packed : placed, BLOCK_BYTES);
    }
    if (!fetches) scatter_parts(comm, distributed->packed, own, parts);
    if (!fetches) move_own(distributed, request, starts);
}

static void announce(const Distributed *distributed, Request *request) {
    broadcast_from(distributed->comm, 0, request, sizeof *request);
}

/* The other ranks carry out requests until rank 0 comes here too, and announces that it is done. */
static void serve(void *context) {
    Distributed *distributed = context;
    for (Request request = {.kind = REQUEST_DONE};; carry_out(distributed, &request)) {
        announce(distributed, &request);
        if (request.kind == REQUEST_DONE) return;
    }
}

static const StoredSum *fetch(Remote *remote, uint64_t first) {
    Distributed *distributed = (Distributed *)remote;
    if (distributed->fetched == first) return distributed->window;
    Request request = {REQUEST_FETCH, first, 0};
    for (uint64_t block = 0, at = first; block < WINDOW_BLOCKS && at < distributed->counters;
         block++, at += BLOCK_COUNTERS)
        request.blocks |= (uint64_t)may_be_nonzero(distributed->nonzero, at) << block;
    announce(distributed, &request);
    carry_out(distributed, &request);
    distributed->fetched = first;
    return distributed->window;
}

static void add(Remote *remote, uint64_t first, const StoredSum *values, uint64_t count) {
    Distributed *distributed = (Distributed *)remote;
    distributed->fetched = NO_WINDOW;
    memset(distributed->window + count, 0, (WINDOW_COUNTERS - count) * sizeof *values);
    Request request = {REQUEST_ADD, first, 0};
    for (uint64_t i = 0; i < count; i++) {
        distributed->window[i] = values[i];
        if (!(values[i].sum.low | values[i].sum.high) && values[i].squares == 0) continue;
        request.blocks |= UINT64_C(1) << i / BLOCK_COUNTERS;
        nonzero_mark(distributed->nonzero, first + i);
    }
    announce(distributed, &request);
    carry_out(distributed, &request);
}

static void release(Remote *remote) {
    Distributed *distributed = (Distributed *)remote;
    distributed->comm->serve = NULL;
    sums_free(&distributed->share);
    free(distributed->maps);
    free(distributed->lengths);
    free(distributed);
}

static bool create(Communicator *comm, uint64_t counters, uint64_t squared, Sums *sums, TurbidError *error) {
    Distributed *distributed = calloc(1, sizeof *distributed);
    if (!distributed) return fail(error, "out of memory");
    const uint64_t each = counters_each(counters, comm->size);
    distributed->remote = (Remote){fetch, add, release};
    distributed->comm = comm;
    distributed->counters = counters;
    distributed->fetched = NO_WINDOW;
    distributed->maps = calloc(comm->rank ? 1 : comm->size, blocks_for(each));
    distributed->lengths = calloc(2 * (size_t)comm->size, sizeof *distributed->lengths);
    *sums = (Sums){.counters = counters, .squared = squared, .remote = &distributed->remote};
    if (!distributed->maps || !distributed->lengths || !nonzero_create(&sums->nonzero, counters))
        return fail(error, "out of memory");
    distributed->nonzero = sums->nonzero;
    return sums_create_some(&distributed->share, each, counters_each(squared, comm->size), error);
}

bool distributed_create(Communicator *comm, uint64_t counters, uint64_t squared, Sums *sums,
                        TurbidError *error) {
    *sums = (Sums){0};
    if (!comm_agree(comm, create(comm, counters, squared, sums, error), error)) {
        sums_free(sums);
        return false;
    }
    comm->serve = serve;
    comm->served = sums->remote;
    return true;
}

Sums *distributed_share(const Sums *sums) { return &((Distributed *)sums->remote)->share; }

void distributed_publish(Sums *sums) {
    Distributed *distributed = (Distributed *)sums->remote;
    const Communicator *comm = distributed->comm;
    distributed->fetched = NO_WINDOW;
    if (!sums->nonzero.blocks) return;
    const uint64_t blocks = blocks_for(distributed->share.counters);
    for (uint64_t block = 0; block < blocks; block++)
        distributed->maps[block] = may_be_nonzero(distributed->share.nonzero, block * BLOCK_COUNTERS);
    int32_t *lengths = distributed->lengths, *offsets = lengths + comm->size;
    for (uint32_t rank = 0; rank < comm->size; rank++) {
        lengths[rank] = (int32_t)blocks;
        offsets[rank] = (int32_t)(rank * blocks);
    }
    gather_parts(comm, distributed->maps, distributed->maps, (Partition){lengths, offsets});
    for (uint64_t counter = 0; comm->rank == 0 && counter < sums->counters; counter += BLOCK_COUNTERS) {
        const Place place = place_of(counter, comm->size);
        if (distributed->maps[place.rank * blocks + place.counter / BLOCK_COUNTERS])
            nonzero_mark(sums->nonzero, counter);
    }
}
