#include "parallel/engine/collect.h"

#include "base/clock.h"
#include "parallel/mpi/reduce.h"
#include "parallel/mpi/transfer.h"

#include <stdlib.h>

/* What a rank brings to the tree, with that of the ranks that it has received. */
typedef struct {
    Accumulator *accumulator;
    bool has_sums; /* otherwise only the items and the records travel */
    ThreadSeconds seconds;
    uint64_t ranks;
    Sums staged; /* kept from one transfer to the next, since fresh pages cost more than the adding */
    bool has_failed;
    TurbidError failure;
} Contribution;

/* The arrays follow it. */
typedef struct {
    uint64_t ranks, ranges, batches, record_ranges, records;
    uint64_t has_failed; /* it may hold half of an addition */
    ThreadSeconds seconds;
} Header;

/* The map of non-zero blocks, and then those blocks. */
static bool transfer_sums(Transfer *transfer, const Sums *sums) {
    TRY(transfer_bytes(transfer, sums->nonzero.blocks,
                       sums->nonzero.blocks ? blocks_for(sums->counters) : 0));
    EACH_NONZERO_RUN(run, sums->nonzero, 0, sums->counters) {
        const Sums span = sums_span(sums, run.first, range_size(run));
        TRY(transfer_bytes(transfer, span.sum, span.counters * sizeof *span.sum));
        TRY(transfer_bytes(transfer, span.squares, span.squared * sizeof *span.squares));
    }
    return true;
}

static bool transfer_arrays(Transfer *transfer, const Accumulator *accumulator, bool has_sums) {
    const RecordSet *set = &accumulator->records;
    TRY(transfer_bytes(transfer, accumulator->items.ranges, accumulator->items.count * sizeof(Range)));
    TRY(transfer_bytes(transfer, set->items.ranges, set->items.count * sizeof(Range)));
    TRY(transfer_bytes(transfer, set->numbers, set->count * sizeof *set->numbers));
    TRY(transfer_bytes(transfer, set->words, set->count * set->width * sizeof *set->words));
    return !has_sums || !accumulator->items.count || transfer_sums(transfer, &accumulator->sums);
}

static bool send(void *context, Transfer *transfer) {
    const Contribution *own = context;
    const Accumulator *accumulator = own->accumulator;
    Header header = {own->ranks,
                     accumulator->items.count,
                     accumulator->sums.batches,
                     accumulator->records.items.count,
                     accumulator->records.count,
                     own->has_failed,
                     own->seconds};
    return transfer_bytes(transfer, &header, sizeof header) &&
           transfer_arrays(transfer, accumulator, own->has_sums);
}

static bool make_room(Contribution *own, const Header *header, Accumulator *staged) {
    const Accumulator *accumulator = own->accumulator;
    staged->records = record_set_of(accumulator->records.width, accumulator->records.limit);
    staged->items = (RangeSet){calloc(header->ranges + 1, sizeof(Range)), header->ranges, header->ranges};
    if (!staged->items.ranges ||
        (accumulator->records.limit &&
         !record_set_allocate(&staged->records, header->record_ranges, header->records)))
        return fail(&own->failure, "out of memory");
    if (!own->has_sums || !header->ranges) return true;
    const Sums *shape = &accumulator->sums;
    if (!own->staged.sum) TRY(sums_create_some(&own->staged, shape->counters, shape->squared, &own->failure));
    staged->sums = own->staged; /* its map is overwritten, and so are the blocks that the map names */
    return true;
}

static bool add(Contribution *own, const Header *header, const Accumulator *staged) {
    Accumulator *accumulator = own->accumulator;
    TRY(accumulator_note_items(accumulator, staged->items.ranges, header->ranges, header->batches,
                               &own->failure));
    sums_add(&accumulator->sums, &staged->sums);
    if (accumulator->records.limit && !record_set_merge(&accumulator->records, &staged->records))
        return fail(&own->failure, "out of memory for the records");
    record_set_trim(&accumulator->records);
    own->ranks += header->ranks;
    own->seconds.threads += header->seconds.threads;
    own->seconds.transport += header->seconds.transport;
    own->seconds.checkpoint += header->seconds.checkpoint;
    return true;
}

/* Adding cannot be undone, so the data is staged until it has all arrived. */
static bool receive(void *context, Transfer *transfer) {
    Contribution *own = context;
    Header header;
    TRY(transfer_bytes(transfer, &header, sizeof header));
    if (header.has_failed) {
        error_set(&own->failure, TURBID_FAILED, "a rank could not add up the sums");
        own->has_failed = true;
    }
    Accumulator staged = {0};
    own->has_failed = own->has_failed || !make_room(own, &header, &staged);
    const bool has_arrived = !own->has_failed && transfer_arrays(transfer, &staged, own->has_sums);
    if (has_arrived && !add(own, &header, &staged)) own->has_failed = true;
    staged.sums = (Sums){0};
    accumulator_free(&staged);
    return has_arrived;
}

static bool merge(Communicator *comm, Contribution *own, TurbidError *error) {
    own->ranks = 1;
    record_set_trim(&own->accumulator->records);
    const bool is_merged = comm_merge(comm, &(Payload){own, send, receive}, error);
    sums_free(&own->staged);
    if (comm_rank(comm) != 0) record_set_free(&own->accumulator->records);
    TRY(is_merged);
    if (own->has_failed) *error = own->failure;
    return comm_agree(comm, !own->has_failed, error);
}

/* MPI_Reduce needs no second set of sums. The items then follow along the tree. */
static bool reduce_and_merge(Communicator *comm, Contribution *all, const EnginePlan *plan,
                             TurbidError *error) {
    all->has_sums = !comm_can_reduce(comm);
    if (!all->has_sums) comm_reduce(comm, &all->accumulator->sums, plan->grids, plan->grid_count);
    TRY(merge(comm, all, error));
    const bool knows_items = all->has_sums || comm_rank(comm) != 0 || all->ranks == comm_size(comm);
    if (!knows_items)
        error_set(error, TURBID_UNFINISHED,
                  "a rank fell silent while the sums were added; the same command resumes the run");
    return comm_agree(comm, knows_items, error);
}

bool collect_accumulators(Communicator *comm, Accumulator *accumulator, TurbidError *error) {
    const bool ok =
        comm_agree(comm, true, error) &&
        reduce_and_merge(comm, &(Contribution){.accumulator = accumulator}, &(EnginePlan){0}, error);
    if (comm_rank(comm) != 0) accumulator_clear(accumulator);
    return ok;
}

bool collect_records(Communicator *comm, RecordSet *records, TurbidError *error) {
    Accumulator only_records = {.records = *records};
    const bool ok = merge(comm, &(Contribution){&only_records, .has_sums = false}, error);
    *records = only_records.records;
    return ok;
}

bool collect(Pass *pass, const ThreadSeconds *own, TurbidError *error) {
    Communicator *comm = pass->comm;
    const double start = clock_seconds();
    Contribution all = {pass->accumulator, .seconds = *own};
    TRY(reduce_and_merge(comm, &all, pass->plan, error));
    pass->seconds->transport += all.seconds.transport / all.seconds.threads;
    pass->seconds->checkpoint += all.seconds.checkpoint / all.seconds.threads;
    pass->seconds->reduce += clock_seconds() - start;
    return true;
}
