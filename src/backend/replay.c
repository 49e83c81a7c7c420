#include "backend/replay.h"

#include "backend/common/record.h"
#include "sums/events.h"
#include "tally/counters.h"
#include "tally/detected.h"
#include "tally/tracks.h"

#include <stdlib.h>
#include <string.h>

/* Bounds the memory for a device's records, which wait until its batch has ended. */
enum { PHOTONS_AT_ONCE = 1 << 20 };
/* Enough to keep the lanes busy, and few enough that their tracks stay in the cache. */
enum { REPLAYS_AT_ONCE = 256 };

typedef struct {
    Job first;   /* what finds the photons */
    Model again; /* borrows the data of the first's */
    KernelEntry *kernel;
    PathShape kept_paths; /* of the first's model */
    uint32_t detectors;
    bool has_channels;
    uint16_t channels[]; /* for each source and detector, 1 + its channel, or 0 */
} Replayer;

/* Of one batch. */
typedef struct {
    const Replayer *replayer;
    uint64_t first_photon;
    Batch *batch;
    const atomic_bool *cut;
    DetectedPhotons *records; /* the caller's list, which gets every record too; may be NULL */
    RecordShape shape;
    Tracks tracks;
    bool is_abandoned;
} Pass;

static double weight_of(const Replay *replay) {
    float weight;
    memcpy(&weight, &replay->weight_bits, sizeof weight);
    return weight;
}

/* Moves the tracks into the batch, with their squares and their products with their histories' detected
 * weights. */
static void deposit_tracks(Pass *pass, const double *weights) {
    const Model *model = &pass->replayer->again;
    Tracks *tracks = &pass->tracks;
    for (Track *track = tracks->slots; tracks->count; track++) {
        if (track->counts == 0) continue;
        const TallyModel *tally = MODEL_ARRAY(model, TallyModel, tallies) + model->tally_count - 1;
        while (tally->first_counter > track->counter) tally--;
        const uint64_t squares = (uint64_t)tally->cells + tally->outside_cells;
        batch_deposit(pass->batch, track->counter, track->counts);
        if (!tally->frequency_count) { /* whose errors come from batches */
            batch_deposit(pass->batch, track->counter + squares, track->counts * track->counts);
            batch_deposit(pass->batch, track->counter + 2 * squares,
                          track->counts * weights[track->history] / PRODUCT_WEIGHT_QUANTUM);
        }
        track->counts = 0;
        tracks->count--;
    }
}

static bool is_same_history(const Pass *pass, const Replay *one, const Replay *other) {
    return pass->shape.lineage && one->number == other->number && one->detector == other->detector;
}

/* Runs the first of the replays, in whole histories, and returns how many. `weights` has room for
 * REPLAYS_AT_ONCE. */
static size_t replay_some(Pass *pass, Replay *replays, size_t count, double *weights) {
    size_t used = 0;
    for (uint32_t first = 0; used < count; used++) {
        if (!used || !is_same_history(pass, &replays[used], &replays[used - 1])) {
            if (used >= REPLAYS_AT_ONCE) break;
            first = (uint32_t)used;
            weights[first] = 0;
        }
        replays[used].first_of_history = first;
        weights[first] += weight_of(&replays[used]);
    }
    Model model = pass->replayer->again;
    model.replays = replays;
    Batch of_tracks = {.tracks = &pass->tracks};
    pass->is_abandoned = pass->replayer->kernel(&model, (Range){0, used}, &of_tracks, pass->cut) < used;
    if (of_tracks.failure.status != TURBID_OK) pass->batch->failure = of_tracks.failure;
    deposit_tracks(pass, weights);
    return used;
}

#define UNWANTED UINT32_MAX

/* A record's place along AXIS_DETECTOR. */
static uint32_t pair_of(const Replayer *replayer, const uint32_t *words) {
    if (!replayer->has_channels) return words[RECORD_DETECTOR];
    return replayer->channels[words[RECORD_SOURCE] * replayer->detectors + words[RECORD_DETECTOR]] - 1U;
}

static Replay replay_of(const Pass *pass, const uint32_t *words) {
    const uint64_t photon = pass->first_photon + (uint32_t)(words[RECORD_NUMBER] - pass->first_photon);
    Replay replay = {(uint32_t)photon,     (uint32_t)(photon >> 32), pair_of(pass->replayer, words),
                     words[RECORD_WEIGHT], words[RECORD_STEPS],      .path_bits = words[RECORD_OPTICAL_PATH]};
    memcpy(replay.lineage, words + (RECORD_SIZE(pass->shape) - pass->shape.lineage),
           pass->shape.lineage * sizeof *words);
    return replay;
}

/* Any fixed order serves that keeps a photon's detections in one detector together. */
static int compare_replays(const void *one, const void *other) { return memcmp(one, other, sizeof(Replay)); }

/* Where packets split, it leaves in the list the records of unfinished histories, whose detections must be
 * squared together. */
static void replay_detected(DetectedPhotons *detected) {
    Pass *pass = detected->context;
    const size_t size = RECORD_SIZE(pass->shape), found = detected->count / size;
    const uint32_t first = (uint32_t)pass->first_photon, finished = detected->first_unfinished - first;
    detected->count = 0;
    Replay *replays = calloc(found + 1, sizeof *replays);
    detected->out_of_memory |= !replays;
    size_t count = 0;
    for (size_t i = 0; replays && i < found; i++) {
        const uint32_t *words = detected->words + i * size;
        if (pass->shape.lineage && words[RECORD_NUMBER] - first >= finished) {
            memmove(detected->words + detected->count, words, size * sizeof *words);
            detected->count += size;
            continue;
        }
        if (pass->records) detected_append(pass->records, words, size - pass->shape.lineage);
        if (words[RECORD_STEPS] && pair_of(pass->replayer, words) != UNWANTED)
            replays[count++] = replay_of(pass, words);
    }
    detected->take_at = detected->count + REPLAYS_AT_ONCE * size;
    if (replays && pass->shape.lineage) qsort(replays, count, sizeof *replays, compare_replays);
    double weights[REPLAYS_AT_ONCE];
    for (size_t done = 0; done < count && !pass->is_abandoned;)
        done += replay_some(pass, replays + done, count - done, weights);
    free(replays);
}

/* Replays keep pace with the photons, so that a stop need not wait for a whole batch of them. */
static uint64_t run_and_replay(const void *context, Range photons, Batch *batch, const atomic_bool *cut) {
    const Replayer *replayer = context;
    Pass pass = {replayer, photons.first, batch, cut, .records = batch->detected};
    DetectedPhotons detected = {.is_brief = !pass.records,
                                .has_lineages = replayer->again.splits,
                                .take = replay_detected,
                                .context = &pass};
    pass.shape = record_shape(&detected, replayer->kept_paths);
    detected.take_at = (size_t)REPLAYS_AT_ONCE * RECORD_SIZE(pass.shape);
    batch->detected = &detected;
    const uint64_t end = replayer->first.run(replayer->first.context, photons, batch, cut);
    batch->detected = pass.records;
    detected.first_unfinished = (uint32_t)end;
    if (batch->failure.status == TURBID_OK && end > photons.first) replay_detected(&detected);
    if (detected.out_of_memory || pass.tracks.out_of_memory)
        error_set(&batch->failure, TURBID_FAILED, "out of memory for the detected photons");
    free(pass.tracks.slots);
    free(detected.words);
    return pass.is_abandoned ? photons.first : end;
}

static void detach(Job *job) {
    Replayer *replayer = (Replayer *)job->context;
    *job = replayer->first;
    free(replayer);
    if (job->detach) job->detach(job);
}

bool replay_attach(Job *job, const Scene *scene, const Model *model, KernelEntry *kernel,
                   TurbidError *error) {
    const size_t pairs = scene->channel_count ? scene->source_count * scene->detector_count : 0;
    Replayer *replayer = calloc(1, sizeof *replayer + pairs * sizeof *replayer->channels);
    if (!replayer) return fail(error, "out of memory");
    *replayer = (Replayer){*job, *model, kernel, model->kept_paths, model->detector_count, pairs > 0};
    for (size_t i = 0; i < scene->channel_count; i++) {
        const Pair pair = scene->channels[i].pair;
        replayer->channels[pair.source * scene->detector_count + pair.detector] = (uint16_t)(i + 1);
    }
    Model *again = &replayer->again;
    again->features = (model->features | FEATURE_REPLAY) & ~(Features)FEATURE_FIELDS;
    again->tallies += model->tally_count * sizeof(TallyModel);
    again->path_tallies = again->exit_tallies_end = again->tally_count = model->replayed_tallies;
    again->end_polarised_tally = again->first_polarised_tally;
    again->kept_paths = (PathShape){0};
    again->detector_count = again->derivative_count = again->path_rois = again->roi_count = again->subtotals =
        0;
    again->detects_in_flight = again->has_probes = false;
    job->context = replayer;
    job->run = run_and_replay;
    job->detach = detach;
    if (job->chunk_size > PHOTONS_AT_ONCE) job->chunk_size = PHOTONS_AT_ONCE;
    return true;
}
