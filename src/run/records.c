#include "run/records.h"

#include "backend/backend.h"
#include "base/clock.h"
#include "transport/model.h"

#include <stdlib.h>
#include <string.h>

RecordSet records_wanted(const Scene *scene) {
    return record_set_of((uint32_t)(RECORD_PATHS + scene_region_count(scene)), scene->records);
}

/* The kernel's list is emptied whenever it has this many words. */
enum { WORDS_AT_ONCE = 1 << 14 };

typedef struct {
    RecordSet *set;
    uint64_t first_photon;
} Destination;

static void take_records(DetectedPhotons *detected) {
    const Destination *to = detected->context;
    for (size_t word = 0; word < detected->count; word += to->set->width) {
        const uint32_t *record = detected->words + word;
        /* A record has the lowest 32 bits of its number, and a batch has fewer than 2^32 photons. */
        const uint64_t photon = to->first_photon + (uint32_t)(record[RECORD_NUMBER] - to->first_photon);
        detected->out_of_memory |= !record_set_add(to->set, photon, record);
    }
    detected->count = 0;
}

static uint64_t run_with_records(const void *context, Range photons, Batch *batch, const atomic_bool *cut) {
    const Job *transport = context;
    if (!batch->records) return transport->run(transport->context, photons, batch, cut);
    Destination to = {batch->records, photons.first};
    DetectedPhotons detected = {.take = take_records, .take_at = WORDS_AT_ONCE, .context = &to};
    batch->detected = &detected;
    const uint64_t end = transport->run(transport->context, photons, batch, cut);
    batch->detected = NULL;
    take_records(&detected);
    if (detected.out_of_memory) error_set(&batch->failure, TURBID_FAILED, "out of memory for the records");
    free(detected.words);
    return end;
}

Job records_job(const Job *transport) {
    Job job = *transport;
    job.context = transport;
    job.run = run_with_records;
    job.detach = NULL;
    return job;
}

/* Photons are run again in stages, lowest first, until the records are complete. Stages grow to about this
 * long, and are saved in between. */
static const double STAGE_SECONDS = 2;
enum { FIRST_STAGE_PER_THREAD = 1024 };

typedef struct {
    Communicator *comm;
    const EnginePlan *plan;
    Checkpoint *checkpoint; /* NULL but on rank 0 */
    Accumulator *accumulator;
    const Scene *scene;
    Job job;             /* zeroed until a stage needs it */
    RecordCounts counts; /* on rank 0 */
    uint64_t stage_size;
    bool has_saved_sums;
} Rerun;

/* On rank 0: the lowest photons whose records are wanted and unknown; empty if there are none. */
static Range next_stage(const Rerun *rerun) {
    RecordSet *set = &rerun->accumulator->records;
    record_set_cut(set, rerun->accumulator->items.ranges->end);
    record_set_trim(set);
    const uint64_t detections = rerun->counts.kept + rerun->counts.lost;
    if (set->count == detections) return (Range){0};
    Range gap = {rerun->plan->items.first, set->cutoff};
    for (const Range *held = set->items.ranges; held && held < set->items.ranges + set->items.count; held++) {
        if (held->first > gap.first) {
            gap.end = held->first;
            break;
        }
        gap.first = held->end;
    }
    if (range_size(gap) > rerun->stage_size) gap.end = gap.first + rerun->stage_size;
    return gap;
}

/* The progress stays at 100%, since the sums are complete. */
static void report_all_done(void *context, uint64_t ignored) {
    const Rerun *rerun = context;
    (void)ignored;
    rerun->plan->on_progress(rerun->plan->observer,
                             comm_rank(rerun->comm) ? 0 : range_size(rerun->plan->items));
}

/* Collective. The rerun leaves out the tallies. A photon's path depends on none, but for a sensitivity with
 * importance, which limits how often a packet splits. */
static bool make_untallied_job(Rerun *rerun, TurbidError *error) {
    Scene untallied = *rerun->scene;
    bool limits_splits = false;
    for (size_t i = 0; untallied.importance.goal_count && i < untallied.tally_count; i++)
        limits_splits |= untallied.tallies[i].quantity == QUANTITY_SENSITIVITY;
    if (!limits_splits) untallied.tally_count = untallied.roi_count = 0;
    const Backend *processor = backend_choose("auto", error);
    return comm_agree(rerun->comm, transport_job_create(&untallied, processor, 0, &rerun->job, error), error);
}

/* The stage's sums are thrown away. */
static bool run_stage(Rerun *rerun, Range photons, bool *is_whole, TurbidError *error) {
    const EnginePlan plan = {.items = photons,
                             .threads = rerun->plan->threads,
                             .stop = rerun->plan->stop,
                             .deadline = rerun->plan->deadline,
                             .on_progress = rerun->plan->on_progress ? report_all_done : NULL,
                             .observer = rerun};
    Accumulator stage;
    EngineReport report = {0};
    bool ok = comm_agree(rerun->comm, accumulator_create(&stage, rerun->job.counters, error), error);
    const Job job = records_job(&rerun->job);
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

static bool run_missing(Rerun *rerun, bool *is_whole, TurbidError *error) {
    for (*is_whole = true; *is_whole;) {
        Range stage = comm_rank(rerun->comm) == 0 ? next_stage(rerun) : (Range){0};
        if (range_size(stage)) save_if_due(rerun);
        TRY(comm_broadcast(rerun->comm, &stage, sizeof stage, error));
        if (!range_size(stage)) break;
        if (!rerun->job.run) TRY(make_untallied_job(rerun, error));
        const double start = clock_seconds();
        TRY(run_stage(rerun, stage, is_whole, error));
        if (range_size(stage) == rerun->stage_size && clock_seconds() < start + STAGE_SECONDS / 2)
            rerun->stage_size *= 2;
    }
    return true;
}

static int compare_values(uint64_t one, uint64_t other) { return (one > other) - (one < other); }

/* By photon, detector and time: a detector may catch a photon again. Floats from 0 up sort as their bits do.
 */
static int compare_records(const void *one, const void *other, void *context) {
    const RecordSet *set = context;
    const uint64_t i = *(const uint64_t *)one, j = *(const uint64_t *)other;
    if (set->numbers[i] != set->numbers[j]) return compare_values(set->numbers[i], set->numbers[j]);
    const uint32_t *a = set->words + i * set->width, *b = set->words + j * set->width;
    if (a[RECORD_DETECTOR] != b[RECORD_DETECTOR])
        return compare_values(a[RECORD_DETECTOR], b[RECORD_DETECTOR]);
    if (a[RECORD_OPTICAL_PATH] != b[RECORD_OPTICAL_PATH])
        return compare_values(a[RECORD_OPTICAL_PATH], b[RECORD_OPTICAL_PATH]);
    return compare_values(i, j);
}

/* Copies the first `count` in order. */
static bool sort_records(const Scene *scene, RecordSet *set, uint64_t count, Records *records,
                         TurbidError *error) {
    if (set->count < count)
        return fail(error, "the detectors counted photons that have no record: this is a fault in turbid");
    uint64_t *order = calloc(set->count + 1, sizeof *order);
    if (!order) return fail(error, "out of memory for the records");
    for (uint64_t i = 0; i < set->count; i++) order[i] = i;
    qsort_r(order, set->count, sizeof *order, compare_records, set);
    const bool has_room = records_create(records, scene, count, error);
    for (; has_room && records->count < count; records->count++) {
        const uint64_t from = order[records->count];
        records->numbers[records->count] = set->numbers[from];
        memcpy(records->words + records->count * set->width, set->words + from * set->width,
               set->width * sizeof *set->words);
    }
    free(order);
    model_anchor(scene, records->anchor);
    return has_room;
}

bool records_finish(Communicator *comm, const Scene *scene, const EnginePlan *plan, Checkpoint *checkpoint,
                    Accumulator *accumulator, Records *records, bool *is_whole, TurbidError *error) {
    const bool is_root = comm_rank(comm) == 0;
    Rerun rerun = {.comm = comm,
                   .plan = plan,
                   .checkpoint = is_root ? checkpoint : NULL,
                   .accumulator = accumulator,
                   .scene = scene,
                   .counts = is_root ? record_counts(scene, &accumulator->sums) : (RecordCounts){0},
                   .stage_size = (uint64_t)FIRST_STAGE_PER_THREAD * plan->threads * comm_size(comm)};
    const bool has_run = run_missing(&rerun, is_whole, error);
    transport_job_free(&rerun.job);
    if (!has_run || !*is_whole) return has_run;
    return comm_agree(
        comm, !is_root || sort_records(scene, &accumulator->records, rerun.counts.kept, records, error),
        error);
}
