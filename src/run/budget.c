#include "run/budget.h"

#include "backend/backend.h"
#include "base/memory.h"
#include "base/pages.h"
#include "parallel/engine/lockstep.h"
#include "scene/geometry_kind.h"
#include "scene/source_cells.h"
#include "scene/tables.h"
#include "sums/distribution.h"
#include "transport/model.h"

#include <inttypes.h>
#include <stdio.h>

/* The resident size of a run without tallies, most of it MPI's and HDF5's. */
static const uint64_t PROGRAM_BYTES = 20 << 20;
/* For the buffers of HDF5, of the writer and of MPI, and for what malloc keeps. */
static const uint64_t BUFFER_BYTES = 48 << 20;
/* A batch's counts may grow fourfold when they are folded, with no look at the memory in between. Page tables
 * come on top, and take up to 1/400 of what is reserved. */
enum { FOLDING_GROWTH = 5, MOST_OVERSIZE = 64, MOST_RANKS = 1 << 20 };

uint64_t squared_counters(const Scene *scene, const RunOptions *options) {
    return options->drops_errors && scene->tally_count && !scene->sweep ? layout_of(scene).tallies[0].first
                                                                        : parts_of(scene).counters;
}

SquareGaps square_gaps(const Scene *scene, const RunOptions *options) {
    if (!options->drops_errors || !scene->tally_count || !scene->sweep) return (SquareGaps){0};
    const Parts parts = parts_of(scene);
    return (SquareGaps){parts.part_counters, parts.scene_counters, layout_of(scene).tallies[0].first};
}

/* The squares in pages that lie wholly in a gap. */
static uint64_t untouched_squares(const Scene *scene, const RunOptions *options) {
    const SquareGaps gaps = square_gaps(scene, options);
    const uint64_t touched = gaps.kept + UINT64_C(2) * BLOCK_COUNTERS;
    if (gaps.row_counters <= touched) return 0;
    return parts_of(scene).counters / gaps.row_counters * (gaps.row_counters - touched);
}

/* A model has a share for each pixel of a pattern, a knot for each row of a phase table, and a source for
 * each order of a grating. */
static uint64_t model_table_bytes(const Scene *scene) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < scene->media_count; i++)
        bytes += scene->media[i].phase_table.rows * KNOT_COLUMNS * sizeof(float);
    for (const Source *source = scene->sources; source < scene->sources + scene->source_count; source++)
        bytes += source->pattern.rows * source->pattern.columns * sizeof(uint32_t) +
                 source->orders.rows * sizeof(SourceModel) +
                 source_cell_count(source) *
                     (sizeof(AliasColumn) +
                      (source->cells == CELLS_TETRAHEDRA ? sizeof(float[CORNER_NUMBERS]) : 0));
    return bytes;
}

static uint64_t model_bytes(const Scene *scene) {
    return geometry_bulk_bytes(&scene->geometry).in_model + model_table_bytes(scene) +
           scene_region_count(scene) * REGION_COLUMNS * sizeof(float);
}

/* What the photons in flight on all threads keep for each region. */
static uint64_t flight_bytes(const Communicator *comm, const Scene *scene, const RunOptions *options) {
    return run_threads(comm, options) * kernel_bytes(scene, parts_of(scene).perturbations);
}

static uint64_t event_bytes(const Communicator *comm, const Scene *scene, const RunOptions *options,
                            uint32_t ranks) {
    return model_bytes(scene) + flight_bytes(comm, scene, options) +
           lockstep_bytes(parts_of(scene).counters, squared_counters(scene, options), ranks,
                          run_threads(comm, options));
}

/* What a run allocates, beyond the program and its scene. */
static uint64_t run_bytes(const Communicator *comm, const Scene *scene, const RunOptions *options) {
    if (options->scoring == SCORING_EVENTS)
        return event_bytes(comm, scene, options, comm_size(comm) - comm_losses(comm));
    const Parts parts = parts_of(scene);
    const uint64_t squared = squared_counters(scene, options) - untouched_squares(scene, options);
    uint64_t bytes = engine_bytes(parts.counters, squared, run_threads(comm, options) * parts.part_counters);
    /* A rank's sums wait in a second array until they have all arrived. The batches are freed by then. */
    const uint64_t collecting = 2 * engine_bytes(parts.counters, squared, 0);
    if (comm_is_fault_tolerant(comm) && collecting > bytes) bytes = collecting;
    /* In a sweep each thread may be at another part. */
    const uint64_t threads = run_threads(comm, options);
    return bytes + flight_bytes(comm, scene, options) +
           model_bytes(scene) * (threads < parts.count ? threads : parts.count);
}

/* Address space that takes little or no memory: the batches' carries, the maps of non-zero blocks, and the
 * stacks of the workers and of the threads for messages and alarms. */
static uint64_t idle_bytes(const Communicator *comm, const Scene *scene, const RunOptions *options,
                           uint64_t batched) {
    const uint64_t maps = 2 * blocks_for(parts_of(scene).counters) + blocks_for(batched);
    return batched * sizeof(int64_t) + maps + (run_threads(comm, options) + 1) * thread_stack_bytes() +
           BUFFER_BYTES;
}

static uint64_t event_reserved_bytes(const Communicator *comm, const Scene *scene, const RunOptions *options,
                                     uint32_t ranks) {
    return event_bytes(comm, scene, options, ranks) +
           idle_bytes(comm, scene, options, counters_each(parts_of(scene).counters, ranks));
}

static uint64_t reserved_bytes(const Communicator *comm, const Scene *scene, const RunOptions *options) {
    if (options->scoring == SCORING_EVENTS)
        return event_reserved_bytes(comm, scene, options, comm_size(comm));
    return run_bytes(comm, scene, options) + untouched_squares(scene, options) * sizeof(double) +
           idle_bytes(comm, scene, options, run_threads(comm, options) * parts_of(scene).part_counters);
}

uint64_t run_peak_bytes(const Communicator *comm, const Scene *scene, const RunOptions *options) {
    return PROGRAM_BYTES + geometry_bulk_bytes(&scene->geometry).in_scene +
           scene_table_totals(scene).numbers * sizeof(double) + run_bytes(comm, scene, options);
}

static void advise_events(const Communicator *comm, const Scene *scene, const RunOptions *options,
                          MemoryRoom limits, TurbidError *shortage) {
    const uint64_t room = memory_per_rank(limits, comm_node_size(comm));
    uint32_t ranks = 1;
    while (ranks < MOST_RANKS && (event_bytes(comm, scene, options, ranks) > room ||
                                  event_reserved_bytes(comm, scene, options, ranks) > limits.address_space))
        ranks += 1 + ranks / 64;
    if (ranks >= MOST_RANKS) return;
    const TurbidError cause = *shortage;
    error_set(shortage, cause.status,
              "%s; with " OPTION("scoring") " events, %" PRIu32 " rank%s of %s each would hold them",
              cause.message, ranks, ranks == 1 ? "" : "s", byte_text(room).text);
}

bool budget_plan(const Communicator *comm, const Scene *scene, const RunOptions *options, Budget *budget,
                 TurbidError *error) {
    *budget = (Budget){0};
    const MemoryRoom room = memory_room("");
    const uint64_t bytes = run_bytes(comm, scene, options), own = memory_per_rank(room, comm_node_size(comm));
    const uint64_t records = scene->records ? records_bytes(scene) : 0;
    if (!memory_check(room, records + model_bytes(scene), 1, error)) return false;
    const bool can_reserve =
        memory_check((MemoryRoom){UINT64_MAX, UINT64_MAX, room.address_space},
                     reserved_bytes(comm, scene, options) + records, 1, &budget->shortage);
    if (can_reserve && memory_check(room, bytes + records, 1, &budget->shortage) &&
        memory_check(room, bytes, comm_node_size(comm), &budget->shortage))
        return true;
    advise_events(comm, scene, options, room, &budget->shortage);
    budget->most_resident_bytes = peak_resident_bytes() + own / FOLDING_GROWTH;
    budget->is_short =
        can_reserve && bytes / MOST_OVERSIZE <= own && !scene->sweep && !run_backend(options)->attach;
    if (!budget->is_short) *error = budget->shortage;
    return budget->is_short;
}
