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
} Dealer;

static Place place_in(const Dealer *dealer, const Request *request, uint32_t block) {
    return place_of(request->first + (uint64_t)block * BLOCK_COUNTERS, dealer->comm->size);
}

#define EACH_BLOCK(block, request)                                                                           \
    for (uint32_t block = 0; (block) < WINDOW_BLOCKS; (block)++)                                             \
        if ((request)->blocks >> (block)&1)

/* Sorts the blocks by rank: `starts` gets each one's first place in `packed`. */
static void arrange(Dealer *dealer, const Request *request, size_t starts[WINDOW_BLOCKS]) {
    const uint32_t ranks = dealer->comm->size;
    int32_t *lengths = dealer->lengths, *offsets = lengths + ranks;
    memset(dealer->lengths, 0, 2 * sizeof *lengths * ranks);
    EACH_BLOCK(block, request) {
        int32_t *length = &lengths[place_in(dealer, request, block).rank];
        starts[block] = (size_t)*length / sizeof(StoredSum);
        *length += BLOCK_BYTES;
    }
    for (uint32_t rank = 1; rank < ranks; rank++) offsets[rank] = offsets[rank - 1] + lengths[rank - 1];
    EACH_BLOCK(block, request)
    starts[block] += (size_t)offsets[place_in(dealer, request, block).rank] / sizeof(StoredSum);
}

/* Between `packed` and this rank's share. */
static void move_own(Dealer *dealer, const Request *request, const size_t starts[WINDOW_BLOCKS]) {
    EACH_BLOCK(block, request) {
        const Place place = place_in(dealer, request, block);
        StoredSum *values = dealer->packed + starts[block];
        for (uint64_t i = 0; place.rank == dealer->comm->rank && i < BLOCK_COUNTERS; i++) {
            if (request->kind == REQUEST_FETCH)
                values[i] = sums_at(&dealer->share, place.counter + i);
            else
                sums_add_at(&dealer->share, place.counter + i, values[i]);
        }
    }
}

/* On every rank. The window of rank 0 is filled or added. */
static void carry_out(Dealer *dealer, const Request *request) {
    const Communicator *comm = dealer->comm;
    const bool is_root = comm->rank == 0, fetches = request->kind == REQUEST_FETCH;
    size_t starts[WINDOW_BLOCKS] = {0};
    arrange(dealer, request, starts);
    const int32_t *lengths = dealer->lengths, *offsets = lengths + comm->size;
    void *own = is_root ? MPI_IN_PLACE : (char *)dealer->packed + offsets[comm->rank];
    if (fetches) move_own(dealer, request, starts);
    if (fetches && comm->size > 1)
        MPI_Gatherv(own, lengths[comm->rank], MPI_BYTE, dealer->packed, lengths, offsets, MPI_BYTE, 0,
                    MPI_COMM_WORLD);
    EACH_BLOCK(block, request) {
        StoredSum *packed = dealer->packed + starts[block],
                  *placed = dealer->window + (size_t)block * BLOCK_COUNTERS;
        if (is_root) memcpy(fetches ? placed : packed, fetches ? packed : placed, BLOCK_BYTES);
    }
    if (!fetches && comm->size > 1)
        MPI_Scatterv(dealer->packed, lengths, offsets, MPI_BYTE, own, lengths[comm->rank], MPI_BYTE, 0,
                     MPI_COMM_WORLD);
    if (!fetches) move_own(dealer, request, starts);
}

static void announce(const Dealer *dealer, Request *request) {
    if (dealer->comm->size > 1) MPI_Bcast(request, 3, MPI_UINT64_T, 0, MPI_COMM_WORLD);
}

/* Rank 0 only says that it wants nothing more. */
static void serve(void *context) {
    Dealer *dealer = context;
    for (Request request = {.kind = REQUEST_DONE};; carry_out(dealer, &request)) {
        announce(dealer, &request);
        if (request.kind == REQUEST_DONE) return;
    }
}

static const StoredSum *fetch(Remote *remote, uint64_t first) {
    Dealer *dealer = (Dealer *)remote;
    if (dealer->fetched == first) return dealer->window;
    Request request = {REQUEST_FETCH, first, 0};
    for (uint64_t block = 0, at = first; block < WINDOW_BLOCKS && at < dealer->counters;
         block++, at += BLOCK_COUNTERS)
        request.blocks |= (uint64_t)may_be_nonzero(dealer->nonzero, at) << block;
    announce(dealer, &request);
    carry_out(dealer, &request);
    dealer->fetched = first;
    return dealer->window;
}

static void add(Remote *remote, uint64_t first, const StoredSum *values, uint64_t count) {
    Dealer *dealer = (Dealer *)remote;
    dealer->fetched = NO_WINDOW;
    memset(dealer->window + count, 0, (WINDOW_COUNTERS - count) * sizeof *values);
    Request request = {REQUEST_ADD, first, 0};
    for (uint64_t i = 0; i < count; i++) {
        dealer->window[i] = values[i];
        if (!(values[i].sum.low | values[i].sum.high) && values[i].squares == 0) continue;
        request.blocks |= UINT64_C(1) << i / BLOCK_COUNTERS;
        nonzero_mark(dealer->nonzero, first + i);
    }
    announce(dealer, &request);
    carry_out(dealer, &request);
}

static void release(Remote *remote) {
    Dealer *dealer = (Dealer *)remote;
    dealer->comm->serve = NULL;
    sums_free(&dealer->share);
    free(dealer->maps);
    free(dealer->lengths);
    free(dealer);
}

static bool create(Communicator *comm, uint64_t counters, uint64_t squared, Sums *sums, TurbidError *error) {
    Dealer *dealer = calloc(1, sizeof *dealer);
    if (!dealer) return fail(error, "out of memory");
    const uint64_t each = counters_each(counters, comm->size);
    dealer->remote = (Remote){fetch, add, release};
    dealer->comm = comm;
    dealer->counters = counters;
    dealer->fetched = NO_WINDOW;
    dealer->maps = calloc(comm->rank ? 1 : comm->size, blocks_for(each));
    dealer->lengths = calloc(2 * (size_t)comm->size, sizeof *dealer->lengths);
    *sums = (Sums){.counters = counters, .squared = squared, .remote = &dealer->remote};
    if (!dealer->maps || !dealer->lengths || !nonzero_create(&sums->nonzero, counters))
        return fail(error, "out of memory");
    dealer->nonzero = sums->nonzero;
    return sums_create_some(&dealer->share, each, counters_each(squared, comm->size), error);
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

Sums *distributed_share(const Sums *sums) { return &((Dealer *)sums->remote)->share; }

void distributed_publish(Sums *sums) {
    Dealer *dealer = (Dealer *)sums->remote;
    const Communicator *comm = dealer->comm;
    dealer->fetched = NO_WINDOW;
    if (!sums->nonzero.blocks) return;
    const uint64_t blocks = blocks_for(dealer->share.counters);
    for (uint64_t block = 0; block < blocks; block++)
        dealer->maps[block] = may_be_nonzero(dealer->share.nonzero, block * BLOCK_COUNTERS);
    if (comm->size > 1)
        MPI_Gather(comm->rank ? dealer->maps : MPI_IN_PLACE, (int)blocks, MPI_UINT8_T, dealer->maps,
                   (int)blocks, MPI_UINT8_T, 0, MPI_COMM_WORLD);
    for (uint64_t counter = 0; comm->rank == 0 && counter < sums->counters; counter += BLOCK_COUNTERS) {
        const Place place = place_of(counter, comm->size);
        if (dealer->maps[place.rank * blocks + place.counter / BLOCK_COUNTERS])
            nonzero_mark(sums->nonzero, counter);
    }
}
