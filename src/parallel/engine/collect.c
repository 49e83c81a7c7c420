#include "parallel/engine/collect.h"

#include "base/clock.h"
#include "parallel/mpi/point_to_point.h"
#include "parallel/mpi/reduce.h"

#include <stdlib.h>

/* Sends to rank 0, or on rank 0 receives from the peer. False if the peer is lost. */
static bool transfer(Communicator *comm, uint32_t peer, void *bytes, size_t size) {
    return peer == 0 ? comm_send(comm, peer, bytes, size) : comm_receive(comm, peer, bytes, size);
}

/* What a rank says of its accumulator. Its ranges follow, and where faults are tolerated its sums. */
typedef struct {
    uint64_t ranges, batches;
    ThreadSeconds seconds;
} SumsHeader;

/* The map of non-zero blocks, and then those blocks. */
static bool transfer_sums(Communicator *comm, uint32_t peer, const Sums *sums) {
    TRY(transfer(comm, peer, sums->nonzero.blocks, sums->nonzero.blocks ? blocks_for(sums->counters) : 0));
    EACH_NONZERO_RUN(run, sums->nonzero, 0, sums->counters) {
        const Sums span = sums_span(sums, run.first, range_size(run));
        TRY(transfer(comm, peer, span.sum, span.counters * sizeof *span.sum));
        TRY(transfer(comm, peer, span.squares, span.squared * sizeof *span.squares));
    }
    return true;
}

/* False if rank 0 is lost. */
static bool send_sums(Communicator *comm, const Accumulator *accumulator, ThreadSeconds seconds) {
    const SumsHeader header = {accumulator->items.count, accumulator->sums.batches, seconds};
    TRY(comm_send(comm, 0, &header, sizeof header));
    TRY(comm_send(comm, 0, accumulator->items.ranges, header.ranges * sizeof(Range)));
    return !comm_is_fault_tolerant(comm) || !header.ranges || transfer_sums(comm, 0, &accumulator->sums);
}

/* Adding cannot be undone, so sums whose transfer may break off are `staged` until they have all arrived. */
static bool receive_sums(const Pass *pass, uint32_t from, Sums *staged, ThreadSeconds *seconds,
                         TurbidError *error) {
    Communicator *comm = pass->comm;
    SumsHeader header;
    if (!comm_receive(comm, from, &header, sizeof header)) return true;
    seconds->threads += header.seconds.threads;
    seconds->transport += header.seconds.transport;
    seconds->checkpoint += header.seconds.checkpoint;
    if (!header.ranges) return true;
    Range *ranges = calloc(header.ranges, sizeof *ranges);
    if (!ranges) return fail(error, "out of memory");
    const bool has_arrived = comm_receive(comm, from, ranges, header.ranges * sizeof *ranges) &&
                             (!comm_is_fault_tolerant(comm) || transfer_sums(comm, from, staged));
    const bool ok = !has_arrived ||
                    accumulator_note_items(pass->accumulator, ranges, header.ranges, header.batches, error);
    if (has_arrived) sums_add(&pass->accumulator->sums, staged);
    free(ranges);
    return ok;
}

static bool receive_all_sums(const Pass *pass, ThreadSeconds *seconds, TurbidError *error) {
    const Sums *sums = &pass->accumulator->sums;
    Sums staged = {0};
    if (comm_is_fault_tolerant(pass->comm))
        TRY(sums_create_some(&staged, sums->counters, sums->squared, error));
    bool ok = true;
    for (uint32_t from = 1; ok && from < comm_size(pass->comm); from++)
        ok = receive_sums(pass, from, &staged, seconds, error);
    sums_free(&staged);
    return ok;
}

/* Rank 0 sends its cutoff, so that no record comes that it would drop. The rank answers with this, rank 0
 * says whether it has room, and the arrays follow. */
typedef struct {
    uint64_t ranges, count;
} RecordsHeader;

static bool transfer_records(Communicator *comm, uint32_t peer, const RecordSet *set) {
    TRY(transfer(comm, peer, set->items.ranges, set->items.count * sizeof(Range)));
    TRY(transfer(comm, peer, set->numbers, set->count * sizeof *set->numbers));
    return transfer(comm, peer, set->words, set->count * set->width * sizeof *set->words);
}

/* False if rank 0 is lost. */
static bool send_records(Communicator *comm, RecordSet *set) {
    uint64_t cutoff = 0;
    TRY(comm_receive(comm, 0, &cutoff, sizeof cutoff));
    record_set_cut(set, cutoff);
    record_set_trim(set);
    const RecordsHeader header = {set->items.count, set->count};
    TRY(comm_send(comm, 0, &header, sizeof header));
    bool has_room = false;
    TRY(comm_receive(comm, 0, &has_room, sizeof has_room));
    return !has_room || transfer_records(comm, 0, set);
}

/* False if memory runs out. */
static bool receive_records(Communicator *comm, uint32_t from, RecordSet *set) {
    RecordsHeader header;
    record_set_trim(set);
    if (!comm_send(comm, from, &set->cutoff, sizeof set->cutoff) ||
        !comm_receive(comm, from, &header, sizeof header))
        return true;
    RecordSet staged = record_set_of(set->width, set->limit);
    bool has_room = record_set_allocate(&staged, header.ranges, header.count);
    if (comm_send(comm, from, &has_room, sizeof has_room) && has_room &&
        transfer_records(comm, from, &staged))
        has_room = record_set_merge(set, &staged);
    record_set_free(&staged);
    return has_room;
}

bool collect_records(Communicator *comm, RecordSet *records, TurbidError *error) {
    if (!records->limit) return true;
    if (comm_rank(comm) != 0) {
        const bool is_sent = send_records(comm, records);
        record_set_free(records);
        return is_sent || root_is_lost(error);
    }
    bool has_room = true;
    for (uint32_t from = 1; from < comm_size(comm); from++) has_room &= receive_records(comm, from, records);
    record_set_trim(records);
    return has_room || fail(error, "out of memory for the records");
}

bool collect(Pass *pass, const ThreadSeconds *own, TurbidError *error) {
    Communicator *comm = pass->comm;
    const double start = clock_seconds();
    ThreadSeconds all = *own;
    if (comm_rank(comm) == 0)
        TRY(receive_all_sums(pass, &all, error));
    else if (!send_sums(comm, pass->accumulator, *own))
        return root_is_lost(error);
    /* MPI_Reduce never returns if a rank dies in it. */
    if (!comm_is_fault_tolerant(comm))
        comm_reduce(comm, &pass->accumulator->sums, pass->plan->grids, pass->plan->grid_count);
    TRY(collect_records(comm, &pass->accumulator->records, error));
    pass->seconds->transport += all.transport / all.threads;
    pass->seconds->checkpoint += all.checkpoint / all.threads;
    pass->seconds->reduce += clock_seconds() - start;
    return true;
}
