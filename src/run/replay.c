#include "run/replay.h"

#include "backend/backend.h"
#include "base/clock.h"
#include "parallel/engine/lookout.h"
#include "parallel/engine/schedule.h"
#include "parallel/mpi/point_to_point.h"
#include "run/saved_records.h"
#include "transport/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In a round each rank runs one share of the photons, and each of its threads a chunk at a time. */
enum { CHUNK_PHOTONS = 1024, MOST_CHUNKS_PER_THREAD = 32 };

typedef struct {
    Communicator *comm;
    const EnginePlan *plan;
    Job job;
    DetectedPhotons detected; /* of one share */
    Lookout lookout;
    Checkpoint *checkpoint; /* NULL but on rank 0 */
    uint64_t next, found;   /* the first photon after the rounds that are whole, and their records */
    bool has_saved_sums;
} Search;

static void run_share(Search *replay, Range share) {
    DetectedPhotons *all = &replay->detected;
    all->count = 0;
#pragma omp parallel for schedule(dynamic) num_threads(replay->plan->threads)
    for (uint64_t first = share.first; first < share.end; first += CHUNK_PHOTONS) {
        const Range chunk = {first, share.end - first < CHUNK_PHOTONS ? share.end : first + CHUNK_PHOTONS};
        if (replay->lookout.cut) continue;
        DetectedPhotons found = {0};
        Batch batch = {0};
        TurbidError ignored;
        found.out_of_memory = !batch_create(&batch, replay->job.counters, &ignored);
        batch.detected = &found;
        if (!found.out_of_memory) replay->job.run(replay->job.context, chunk, &batch, &replay->lookout.cut);
#pragma omp critical
        {
            uint32_t *room = found.count ? detected_add(all, found.count) : NULL;
            if (room) memcpy(room, found.words, found.count * sizeof *room);
            all->out_of_memory |= found.out_of_memory;
        }
        batch_free(&batch);
        free(found.words);
    }
}

/* Rank 0 first answers whether it has room. A loss of rank 0 shows in the next broadcast. */
static void send_share(Search *replay) {
    const uint64_t count = replay->detected.count;
    bool has_room = false;
    if (comm_send(replay->comm, 0, &count, sizeof count) &&
        comm_receive(replay->comm, 0, &has_room, sizeof has_room) && has_room)
        comm_send(replay->comm, 0, replay->detected.words, count * sizeof(uint32_t));
}

/* False if the rank is lost. */
static bool receive_share(Search *replay, uint32_t from) {
    uint64_t count = 0;
    if (!comm_receive(replay->comm, from, &count, sizeof count)) return false;
    replay->detected.count = 0;
    uint32_t *room = count ? detected_add(&replay->detected, count) : NULL;
    const bool has_room = room != NULL;
    return comm_send(replay->comm, from, &has_room, sizeof has_room) &&
           (!has_room || comm_receive(replay->comm, from, room, count * sizeof *room));
}

static void gather_round(Search *replay, Range round, Records *records) {
    for (uint32_t rank = 0; rank < comm_size(replay->comm); rank++) {
        const Range share = portion(round, rank, comm_size(replay->comm));
        if (rank == 0 || !receive_share(replay, rank)) run_share(replay, share);
        records_append(records, &replay->detected, share);
    }
}

/* About as many photons as the missing records need; none once they are all there. */
static Range next_round(const Search *replay, uint64_t first, const Records *records, uint64_t packets) {
    const EnginePlan *plan = replay->plan;
    if (records->count == records->capacity) return (Range){first, first};
    const double ranks = comm_size(replay->comm);
    const double needed =
        (double)(records->capacity - records->count) * (double)range_size(plan->items) / (double)packets;
    const double most = fmin(ranks * plan->threads * MOST_CHUNKS_PER_THREAD * CHUNK_PHOTONS,
                             (double)(plan->items.end - first));
    return (Range){first, first + (uint64_t)fmin(needed + ranks * CHUNK_PHOTONS, most)};
}

static void save_if_due(Search *replay, const Accumulator *accumulator, const Records *records) {
    if (!replay->checkpoint || clock_seconds() < plan_next_save(replay->plan)) return;
    checkpoint_save_records(replay->checkpoint, accumulator, !replay->has_saved_sums, records, replay->next);
    replay->has_saved_sums = true;
}

/* A round that was cut on any rank lacks records, so it ends the search as a stop. */
static bool check_round(const Search *replay, TurbidError *error) {
    if (replay->detected.out_of_memory) return fail(error, "out of memory for the records");
    if (!replay->lookout.cut) return true;
    error_set(error, TURBID_UNFINISHED, "stopped");
    return false;
}

static bool run_rounds(Search *replay, const Accumulator *accumulator, uint64_t packets, Records *records,
                       TurbidError *error) {
    Communicator *comm = replay->comm;
    const uint32_t rank = comm_rank(comm);
    for (Range round = {.end = replay->next};;) {
        replay->next = round.end;
        replay->found = records->count;
        if (rank == 0) round = next_round(replay, round.end, records, packets);
        if (rank == 0 && range_size(round)) save_if_due(replay, accumulator, records);
        if (!comm_broadcast(comm, &round, sizeof round, error)) return false;
        if (!range_size(round)) return true;
        if (rank == 0) {
            gather_round(replay, round, records);
        } else {
            run_share(replay, portion(round, rank, comm_size(comm)));
            send_share(replay);
        }
        if (!comm_agree(comm, check_round(replay, error), error)) return false;
    }
}

bool replay_records(Communicator *comm, const Scene *scene, const EnginePlan *plan, Checkpoint *checkpoint,
                    const Accumulator *accumulator, Records *records, bool *is_whole, TurbidError *error) {
    Scene untallied = *scene;
    untallied.tally_count = untallied.roi_count = 0;
    Search replay = {.comm = comm,
                     .plan = plan,
                     .checkpoint = comm_rank(comm) == 0 ? checkpoint : NULL,
                     .next = plan->items.first};
    const RecordCounts counts =
        comm_rank(comm) == 0 ? record_counts(scene, &accumulator->sums) : (RecordCounts){0};
    /* Only processors write records, and "auto" always finds one. */
    bool ok = transport_job_create(&untallied, backend_choose("auto", error), 0, &replay.job, error) &&
              records_create(records, scene, counts.kept, error) &&
              lookout_start(&replay.lookout, plan, 0, error);
    if (ok) memcpy(records->anchor, ((const Model *)replay.job.context)->anchor, sizeof records->anchor);
    if (ok && replay.checkpoint)
        records_load(checkpoint->options.folder, &accumulator->sums, records, &replay.next);
    ok = comm_agree(comm, ok, error) &&
         run_rounds(&replay, accumulator, counts.kept + counts.lost, records, error);
    *is_whole = ok;
    const bool is_stopped = !ok && error->status == TURBID_UNFINISHED;
    if (is_stopped) records->count = replay.found;
    if (is_stopped && replay.checkpoint)
        checkpoint_save_records(checkpoint, accumulator, false, records, replay.next);
    lookout_end(&replay.lookout);
    free(replay.detected.words);
    transport_job_free(&replay.job);
    return ok || is_stopped;
}
