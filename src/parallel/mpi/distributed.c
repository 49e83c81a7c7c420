#include "parallel/mpi/distributed.h"

#include "parallel/mpi/state.h"
#include "sums/distribution.h"

#include <stdlib.h>
#include <string.h>

enum { WINDOW_BLOCKS = WINDOW_COUNTERS / BLOCK_COUNTERS, BLOCK_BYTES = BLOCK_COUNTERS * sizeof(StoredSum) };
#define NO_WINDOW UINT64_MAX

typedef enum { REQUEST_MAP, REQUEST_FETCH, REQUEST_ADD } RequestKind;

/* For one member. The values of the blocks to add follow it, and those fetched are the answer. */
typedef struct {
    uint64_t kind, first;
    uint64_t blocks; /* a bit for each of the window's that takes part */
} Request;

typedef struct {
    Remote remote;
    Communicator *comm;
    uint32_t members;
    uint64_t counters;
    Sums share;
    NonzeroMap nonzero; /* borrowed; it is of all ranks only on rank 0 */
    uint64_t fetched;   /* which window */
    StoredSum window[WINDOW_COUNTERS];
    struct {
        Request request;
        StoredSum values[WINDOW_COUNTERS];
    } outgoing;
} Distributed;

#define EACH_BLOCK(block, blocks)                                                                            \
    for (uint32_t block = 0; (block) < WINDOW_BLOCKS; (block)++)                                             \
        if ((blocks) >> (block)&1)

static Place place_in(const Distributed *distributed, uint64_t first, uint32_t block) {
    return place_of(first + (uint64_t)block * BLOCK_COUNTERS, distributed->members);
}

/* Which blocks of the share may be non-zero. */
static Bytes map_of(const Sums *share) {
    uint8_t *map = malloc(blocks_for(share->counters));
    for (uint64_t block = 0; map && block < blocks_for(share->counters); block++)
        map[block] = may_be_nonzero(share->nonzero, block * BLOCK_COUNTERS);
    return (Bytes){map, map ? blocks_for(share->counters) : 0};
}

static Bytes carry_out(void *context, Bytes bytes) {
    Distributed *distributed = context;
    Request *request = bytes.data;
    if (request->kind == REQUEST_MAP) return map_of(&distributed->share);
    const bool fetches = request->kind == REQUEST_FETCH;
    const size_t size = fetches ? (size_t)__builtin_popcountll(request->blocks) * BLOCK_BYTES : 0;
    StoredSum *answer = fetches ? malloc(size) : NULL, *value = fetches ? answer : (StoredSum *)(request + 1);
    if (!value) return (Bytes){0};
    EACH_BLOCK(block, request->blocks) {
        const uint64_t first = place_in(distributed, request->first, block).counter;
        for (uint64_t counter = first; counter < first + BLOCK_COUNTERS; counter++, value++) {
            if (fetches)
                *value = sums_at(&distributed->share, counter);
            else
                sums_add_at(&distributed->share, counter, *value);
        }
    }
    return (Bytes){answer, size};
}

/* A request that is under way. Rank 0 carries out its own at once. */
typedef struct {
    Call call;
    uint64_t blocks;
    Bytes answer;
} Pending;

static Pending ask(Distributed *distributed, uint32_t place, Request request, size_t value_bytes) {
    Communicator *comm = distributed->comm;
    distributed->outgoing.request = request;
    const Bytes bytes = {&distributed->outgoing, sizeof request + value_bytes};
    if (!place) return (Pending){.blocks = request.blocks, .answer = carry_out(distributed, bytes)};
    if (distributed->remote.is_broken) return (Pending){.call.rank = 1};
    return (Pending){comm_call(comm, comm->team.ranks[place], SERVICE_SUMS, bytes), request.blocks, {0}};
}

/* The caller frees the answer. */
static bool await(Distributed *distributed, Pending *pending, size_t size) {
    if ((!pending->call.rank || comm_answer(distributed->comm, pending->call, &pending->answer)) &&
        pending->answer.size == size)
        return true;
    distributed->remote.is_broken = distributed->comm->is_team_broken = true;
    return false;
}

/* Sends each owner of some of the blocks its request, with those blocks of `values` if they are given. */
static size_t ask_owners(Distributed *distributed, Request all, const StoredSum *values,
                         Pending pending[WINDOW_BLOCKS]) {
    size_t count = 0;
    while (all.blocks) {
        const uint32_t place = place_in(distributed, all.first, (uint32_t)__builtin_ctzll(all.blocks)).rank;
        Request own = {all.kind, all.first, 0};
        size_t size = 0;
        EACH_BLOCK(block, all.blocks) {
            if (place_in(distributed, all.first, block).rank != place) continue;
            own.blocks |= UINT64_C(1) << block;
            if (!values) continue;
            memcpy((char *)distributed->outgoing.values + size, values + (size_t)block * BLOCK_COUNTERS,
                   BLOCK_BYTES);
            size += BLOCK_BYTES;
        }
        all.blocks &= ~own.blocks;
        pending[count++] = ask(distributed, place, own, size);
    }
    return count;
}

static const StoredSum *fetch(Remote *remote, uint64_t first) {
    Distributed *distributed = (Distributed *)remote;
    if (distributed->fetched == first) return distributed->window;
    Request request = {REQUEST_FETCH, first, 0};
    for (uint64_t block = 0, at = first; block < WINDOW_BLOCKS && at < distributed->counters;
         block++, at += BLOCK_COUNTERS)
        request.blocks |= (uint64_t)may_be_nonzero(distributed->nonzero, at) << block;
    Pending pending[WINDOW_BLOCKS];
    const size_t count = ask_owners(distributed, request, NULL, pending);
    memset(distributed->window, 0, sizeof distributed->window);
    for (Pending *next = pending; next < pending + count; free(next++->answer.data)) {
        if (!await(distributed, next, (size_t)__builtin_popcountll(next->blocks) * BLOCK_BYTES)) continue;
        size_t done = 0;
        EACH_BLOCK(block, next->blocks) {
            memcpy(distributed->window + (size_t)block * BLOCK_COUNTERS, (char *)next->answer.data + done,
                   BLOCK_BYTES);
            done += BLOCK_BYTES;
        }
    }
    distributed->fetched = first;
    return distributed->window;
}

static void add(Remote *remote, uint64_t first, const StoredSum *values, uint64_t count) {
    Distributed *distributed = (Distributed *)remote;
    distributed->fetched = NO_WINDOW;
    memmove(distributed->window, values, count * sizeof *values);
    memset(distributed->window + count, 0, (WINDOW_COUNTERS - count) * sizeof *values);
    Request request = {REQUEST_ADD, first, 0};
    for (uint64_t i = 0; i < count; i++) {
        if (!(values[i].sum.low | values[i].sum.high) && values[i].squares == 0) continue;
        request.blocks |= UINT64_C(1) << i / BLOCK_COUNTERS;
        nonzero_mark(distributed->nonzero, first + i);
    }
    Pending pending[WINDOW_BLOCKS];
    const size_t asked = ask_owners(distributed, request, distributed->window, pending);
    for (Pending *next = pending; next < pending + asked; free(next++->answer.data))
        await(distributed, next, 0);
}

static void release(Remote *remote) {
    Distributed *distributed = (Distributed *)remote;
    comm_serve(distributed->comm, SERVICE_SUMS, NULL, NULL);
    team_dissolve(distributed->comm);
    sums_free(&distributed->share);
    free(distributed);
}

static bool create(Communicator *comm, uint64_t counters, uint64_t squared, Sums *sums, TurbidError *error) {
    Distributed *distributed = calloc(1, sizeof *distributed);
    if (!distributed) return fail(error, "out of memory");
    const uint32_t members = comm->team.size;
    distributed->remote = (Remote){fetch, add, release, false};
    distributed->comm = comm;
    distributed->members = members;
    distributed->counters = counters;
    distributed->fetched = NO_WINDOW;
    *sums = (Sums){.counters = counters, .squared = squared, .remote = &distributed->remote};
    if (!nonzero_create(&sums->nonzero, counters)) return fail(error, "out of memory");
    distributed->nonzero = sums->nonzero;
    comm_serve(comm, SERVICE_SUMS, carry_out, distributed);
    return sums_create_some(&distributed->share, counters_each(counters, members),
                            counters_each(squared, members), error);
}

bool distributed_create(Communicator *comm, uint64_t counters, uint64_t squared, Sums *sums,
                        TurbidError *error) {
    *sums = (Sums){0};
    TRY(team_form(comm, error));
    if (comm_agree(comm, create(comm, counters, squared, sums, error), error)) return true;
    sums_free(sums);
    team_dissolve(comm);
    return false;
}

Sums *distributed_share(const Sums *sums) { return &((Distributed *)sums->remote)->share; }

/* A cycle of blocks has one for each member. */
static void mark_share(const Distributed *distributed, uint32_t place, const Bytes *map) {
    const uint32_t members = distributed->members;
    for (uint64_t cycle = 0; cycle < map->size; cycle++) {
        if (!((const uint8_t *)map->data)[cycle]) continue;
        const uint32_t first_owner = place_of(cycle * members * BLOCK_COUNTERS, members).rank;
        const uint64_t counter =
            (cycle * members + (place + members - first_owner) % members) * BLOCK_COUNTERS;
        if (counter < distributed->counters) nonzero_mark(distributed->nonzero, counter);
    }
}

void distributed_refresh(Sums *sums) {
    Distributed *distributed = (Distributed *)sums->remote;
    distributed->fetched = NO_WINDOW;
    for (uint32_t first = 0; sums->nonzero.blocks && first < distributed->members; first += WINDOW_BLOCKS) {
        Pending pending[WINDOW_BLOCKS];
        uint32_t count = 0;
        for (; count < WINDOW_BLOCKS && first + count < distributed->members; count++)
            pending[count] = ask(distributed, first + count, (Request){.kind = REQUEST_MAP}, 0);
        for (uint32_t i = 0; i < count; free(pending[i++].answer.data))
            if (await(distributed, &pending[i], blocks_for(distributed->share.counters)))
                mark_share(distributed, first + i, &pending[i].answer);
    }
}
