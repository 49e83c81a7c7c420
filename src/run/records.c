#include "run/records.h"

#include "backend/sweep_job.h"
#include "base/clock.h"
#include "result/record_order.h"

#include <stdlib.h>

RecordSet records_wanted(const Scene *scene, uint64_t first_photon) {
    RecordSet set = record_set_of((uint32_t)record_width(scene), scene->records);
    if (scene->sweep) set.first_part = (Range){first_photon, first_photon + scene->photons};
    return set;
}

/* The kernel's list is emptied whenever it has this many words. */
enum { WORDS_AT_ONCE = 1 << 14 };

typedef struct {
    RecordSet *set;
    uint64_t first_item, first_photon;
} Destination;

static void take_records(DetectedPhotons *detected) {
    const Destination *to = detected->context;
    for (size_t word = 0; word < detected->count; word += to->set->width) {
        const uint32_t *record = detected->words + word;
        /* A record has the lowest 32 bits of its number, and a batch has fewer than 2^32 photons. */
        const uint64_t item = to->first_item + (uint32_t)(record[RECORD_NUMBER] - to->first_photon);
        detected->out_of_memory |= !record_set_add(to->set, item, record);
    }
    detected->count = 0;
}

static uint64_t run_with_records(const void *context, Range items, Batch *batch, const atomic_bool *cut) {
    const Job *transport = &((const PhotonJob *)context)->job;
    if (!batch->records) return transport->run(transport->context, items, batch, cut);
    const uint64_t origin = ((const PhotonJob *)context)->first_photon, each = transport->part_items;
    Destination to = {batch->records, items.first,
                      each ? origin + (items.first - origin) % each : items.first};
    DetectedPhotons detected = {.take = take_records, .take_at = WORDS_AT_ONCE, .context = &to};
    batch->detected = &detected;
    const uint64_t end = transport->run(transport->context, items, batch, cut);
    batch->detected = NULL;
    take_records(&detected);
    if (detected.out_of_memory) error_set(&batch->failure, TURBID_FAILED, "out of memory for the records");
    free(detected.words);
    return end;
}

Job records_job(const PhotonJob *transport) {
    Job job = transport->job;
    job.context = transport;
    job.run = run_with_records;
    job.detach = NULL;
    return job;
}

/* Photons are run again in stages, lowest first, until the records are complete. Stages grow to about this
 * long, and are saved in between. */
static const double STAGE_SECONDS = 2;
enum { FIRST_STAGE_PER_THREAD = 1024 };

/* On rank 0: what one part of the run has, and what it lacks. */
typedef struct {
    Range items;
    RecordCounts counts; /* of its detections */
    Range gap;           /* the lowest items whose records are unknown */
    uint64_t found, found_before_gap;
} PartRecords;

typedef struct {
    Communicator *comm;
    const EnginePlan *plan;
    Checkpoint *checkpoint; /* NULL but on rank 0 */
    Accumulator *accumulator;
    const Scene *scene;
    PhotonJob photons; /* its job is zeroed until a stage needs it */
    uint64_t part_count;
    PartRecords *parts;
    uint64_t first_stage_size, stage_size;
    bool has_saved_sums;
} Rerun;

static uint64_t least(uint64_t one, uint64_t other) { return one < other ? one : other; }

static bool list_parts(Rerun *rerun, TurbidError *error) {
    const Scene *scene = rerun->scene;
    const Parts parts = parts_of(scene);
    const Layout layout = layout_of(scene);
    rerun->parts = calloc(parts.count, sizeof *rerun->parts);
    if (!rerun->parts) return fail(error, "out of memory for the records");
    for (uint64_t i = 0; i < parts.count; i++) {
        const Sums sums =
            point_sums(scene, &parts, &rerun->accumulator->sums, part_point(scene, &parts, i, 0));
        const uint64_t first = rerun->plan->items.first + i * scene->photons;
        rerun->parts[i] =
            (PartRecords){{first, first + sums.items}, .counts = point_record_counts(scene, &layout, &sums)};
    }
    return true;
}

static void find_gaps(const Rerun *rerun) {
    const RecordSet *set = &rerun->accumulator->records;
    const Range *known = set->items.ranges;
    size_t next = 0;
    for (PartRecords *part = rerun->parts; part < rerun->parts + rerun->part_count; part++) {
        Range gap = {part->items.first, least(part->items.end, set->cutoff)};
        for (; next < set->items.count && known[next].first <= gap.first; next++)
            if (known[next].end > gap.first) gap.first = known[next].end;
        if (next < set->items.count) gap.end = least(gap.end, known[next].first);
        if (next) next--; /* that range may reach into the next part */
        part->gap = (Range){least(gap.first, gap.end), gap.end};
        part->found = part->found_before_gap = 0;
    }
    for (const uint64_t *item = set->numbers; item && item < set->numbers + set->count; item++) {
        const uint64_t index = (*item - rerun->plan->items.first) / rerun->scene->photons;
        PartRecords *part = &rerun->parts[least(index, rerun->part_count - 1)];
        part->found += *item < part->items.end;
        part->found_before_gap += *item < part->gap.first;
    }
}

/* On rank 0: the lowest photons whose records are wanted and unknown. A stage at most doubles what is known
 * of a part, which may need only a few of its photons. */
static bool next_stage(const Rerun *rerun, RangeSet *stage, TurbidError *error) {
    find_gaps(rerun);
    range_set_free(stage);
    uint64_t room = rerun->stage_size;
    for (const PartRecords *part = rerun->parts; room && part < rerun->parts + rerun->part_count; part++) {
        if (part->found_before_gap >= part->counts.kept ||
            part->found == part->counts.kept + part->counts.lost)
            continue;
        const uint64_t most = part->gap.first - part->items.first + FIRST_STAGE_PER_THREAD +
                              rerun->first_stage_size / rerun->part_count;
        const uint64_t size = least(least(range_size(part->gap), most), room);
        if (!range_set_add(stage, (Range){part->gap.first, part->gap.first + size}))
            return fail(error, "out of memory");
        room -= size;
    }
    return true;
}

/* The progress stays at 100%, since the sums are complete. */
static void report_all_done(void *context, uint64_t ignored) {
    const Rerun *rerun = context;
    (void)ignored;
    rerun->plan->on_progress(rerun->plan->observer,
                             comm_rank(rerun->comm) ? 0 : rerun->accumulator->sums.items);
}

/* Collective. */
static bool make_untallied_job(Rerun *rerun, TurbidError *error) {
    const JobOptions options = {rerun->photons.first_photon, backend_choose("auto", error),
                                .is_for_records = true};
    return comm_agree(rerun->comm, scene_job_create(rerun->scene, options, &rerun->photons.job, error),
                      error);
}

/* The stage's sums are thrown away. */
static bool run_stage(Rerun *rerun, const RangeSet *items, bool *is_whole, TurbidError *error) {
    const EnginePlan plan = {.items = rerun->plan->items,
                             .only = items,
                             .threads = rerun->plan->threads,
                             .stop = rerun->plan->stop,
                             .deadline = rerun->plan->deadline,
                             .on_progress = rerun->plan->on_progress ? report_all_done : NULL,
                             .observer = rerun};
    Accumulator stage;
    EngineReport report = {0};
    const Job job = records_job(&rerun->photons);
    const uint64_t counters = job.part_items ? part_start(rerun->part_count, job.counters) : job.counters;
    bool ok = comm_agree(rerun->comm, accumulator_create(&stage, counters, error), error);
    RecordSet *set = &rerun->accumulator->records;
    stage.records = *set;
    ok = ok && engine_run(rerun->comm, &job, &plan, &stage, &report, error);
    *set = stage.records;
    stage.records = (RecordSet){0};
    accumulator_free(&stage);
    *is_whole = report.is_whole;
    return ok;
}

static void save_if_due(Rerun *rerun) {
    if (!rerun->checkpoint || !checkpoint_is_due(rerun->checkpoint)) return;
    if (rerun->has_saved_sums)
        checkpoint_save_records(rerun->checkpoint, &rerun->accumulator->records);
    else
        checkpoint_save_all(rerun->checkpoint, rerun->accumulator, NULL);
    rerun->has_saved_sums = true;
}

/* The caller frees `stage`. */
static bool run_missing(Rerun *rerun, RangeSet *stage, bool *is_whole, TurbidError *error) {
    Communicator *comm = rerun->comm;
    const bool is_root = comm_rank(comm) == 0;
    TRY(comm_agree(comm, !is_root || list_parts(rerun, error), error));
    for (*is_whole = true; *is_whole;) {
        TRY(comm_agree(comm, !is_root || next_stage(rerun, stage, error), error));
        uint64_t size = range_set_size(stage);
        if (size) save_if_due(rerun);
        TRY(comm_broadcast(comm, &size, sizeof size, error));
        if (!size) break;
        if (!rerun->photons.job.run) TRY(make_untallied_job(rerun, error));
        const double start = clock_seconds();
        TRY(run_stage(rerun, stage, is_whole, error));
        if (size == rerun->stage_size && clock_seconds() < start + STAGE_SECONDS / 2) rerun->stage_size *= 2;
    }
    return true;
}

bool records_finish(Communicator *comm, Result *result, const EnginePlan *plan, Checkpoint *checkpoint,
                    Accumulator *accumulator, bool *is_whole, TurbidError *error) {
    const bool is_root = comm_rank(comm) == 0;
    const uint64_t first_stage_size = (uint64_t)FIRST_STAGE_PER_THREAD * plan->threads * comm_size(comm);
    Rerun rerun = {.comm = comm,
                   .plan = plan,
                   .checkpoint = is_root ? checkpoint : NULL,
                   .accumulator = accumulator,
                   .scene = &result->scene,
                   .photons.first_photon = plan->items.first,
                   .part_count = parts_of(&result->scene).count,
                   .first_stage_size = first_stage_size,
                   .stage_size = first_stage_size};
    RangeSet stage = {0};
    const bool has_run = run_missing(&rerun, &stage, is_whole, error);
    range_set_free(&stage);
    free(rerun.parts);
    transport_job_free(&rerun.photons.job);
    if (!has_run || !*is_whole) return has_run;
    return comm_agree(comm,
                      !is_root || result_take_records(result, &accumulator->records, &accumulator->sums,
                                                      plan->items.first, error),
                      error);
}
