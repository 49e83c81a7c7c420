#include "parallel/engine/collect.h"

#include "base/clock.h"
#include "parallel/mpi/point_to_point.h"
#include "parallel/mpi/reduce.h"

#include <stdlib.h>

/* What a rank says of its accumulator. Its ranges follow, and in a communicator that survives losses its
 * sums. */
typedef struct {
    uint64_t ranges, batches;
    Effort effort;
} Statement;

static bool link_move(Communicator *comm, uint32_t peer, bool sends, void *bytes, size_t size) {
    return sends ? comm_send(comm, peer, bytes, size) : comm_receive(comm, peer, bytes, size);
}

/* The map of lit blocks, and then those blocks. */
static bool transfer_sums(Communicator *comm, uint32_t peer, const Sums *sums) {
    const bool sends = peer == 0;
    const uint64_t blocks = sums->nonzero.blocks ? blocks_for(sums->counters) : 0;
    bool ok = link_move(comm, peer, sends, sums->nonzero.blocks, blocks);
    EACH_NONZERO_RUN(run, sums->nonzero, 0, ok ? sums->counters : 0) {
        const Sums span = sums_span(sums, run.first, range_size(run));
        ok = link_move(comm, peer, sends, span.sum, span.counters * sizeof *span.sum) &&
             link_move(comm, peer, sends, span.squares, span.squared * sizeof *span.squares);
    }
    return ok;
}

static bool hand_in(Communicator *comm, const Accumulator *accumulator, Effort effort, TurbidError *error) {
    const Statement statement = {accumulator->items.count, accumulator->sums.batches, effort};
    const bool with_sums = comm_is_fault_tolerant(comm) && statement.ranges;
    return (comm_send(comm, 0, &statement, sizeof statement) &&
            comm_send(comm, 0, accumulator->items.ranges, statement.ranges * sizeof(Range)) &&
            (!with_sums || transfer_sums(comm, 0, &accumulator->sums))) ||
           root_is_lost(error);
}

/* Adding cannot be undone, so sums that may break off are `staged` until they have all arrived. */
static bool take_in(Communicator *comm, uint32_t from, Accumulator *accumulator, Sums *staged, Effort *effort,
                    TurbidError *error) {
    Statement statement;
    if (!comm_receive(comm, from, &statement, sizeof statement)) return true;
    effort->threads += statement.effort.threads;
    effort->transport += statement.effort.transport;
    effort->checkpoint += statement.effort.checkpoint;
    if (!statement.ranges) return true;
    Range *ranges = calloc(statement.ranges, sizeof *ranges);
    bool ok = ranges || fail(error, "out of memory");
    if (ok && comm_receive(comm, from, ranges, statement.ranges * sizeof *ranges) &&
        (!comm_is_fault_tolerant(comm) || transfer_sums(comm, from, staged))) {
        ok = accumulator_enter(accumulator, ranges, statement.ranges, statement.batches, error);
        sums_add(&accumulator->sums, staged);
    }
    free(ranges);
    return ok;
}

static bool take_all_in(Communicator *comm, Accumulator *accumulator, Effort *effort, TurbidError *error) {
    Sums staged = {0};
    bool ok = !comm_is_fault_tolerant(comm) ||
              sums_create_some(&staged, accumulator->sums.counters, accumulator->sums.squared, error);
    for (uint32_t from = 1; ok && from < comm_size(comm); from++)
        ok = take_in(comm, from, accumulator, &staged, effort, error);
    sums_free(&staged);
    return ok;
}

bool collect(Communicator *comm, const EnginePlan *plan, Accumulator *accumulator, Effort effort,
             Timing *seconds, TurbidError *error) {
    const double start = clock_seconds();
    if (!(comm_rank(comm) == 0 ? take_all_in(comm, accumulator, &effort, error)
                               : hand_in(comm, accumulator, effort, error)))
        return false;
    /* MPI_Reduce never returns if a rank dies in it. */
    if (!comm_is_fault_tolerant(comm)) comm_reduce(comm, &accumulator->sums, plan->grids, plan->grid_count);
    seconds->transport += effort.transport / effort.threads;
    seconds->checkpoint += effort.checkpoint / effort.threads;
    seconds->reduce += clock_seconds() - start;
    return true;
}
