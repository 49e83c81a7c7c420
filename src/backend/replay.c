#include "backend/replay.h"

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
    size_t record_words; /* of a whole record */
} Replayer;

/* Of one batch. */
typedef struct {
    const Replayer *replayer;
    uint64_t first_photon;
    Batch *batch;
    const atomic_bool *cut;
    DetectedPhotons *records; /* the caller's list, which gets every record too; may be NULL */
    size_t record_words;
    Tracks tracks;
    bool is_abandoned;
} Pass;

/* Moves the tracks into the batch, with their squares and their products with the weight that was detected.
 */
static void deposit_tracks(Pass *pass, const Replay *replays) {
    const Model *model = &pass->replayer->again;
    Tracks *tracks = &pass->tracks;
    for (Track *track = tracks->slots; tracks->count; track++) {
        if (track->counts == 0) continue;
        const TallyModel *tally = MODEL_ARRAY(model, TallyModel, tallies) + model->tally_count - 1;
        while (tally->first_counter > track->counter) tally--;
        const uint64_t squares = (uint64_t)tally->cells + tally->outside_cells;
        float weight;
        memcpy(&weight, &replays[track->history].weight_bits, sizeof weight);
        batch_deposit(pass->batch, track->counter, track->counts);
        batch_deposit(pass->batch, track->counter + squares, track->counts * track->counts);
        batch_deposit(pass->batch, track->counter + 2 * squares,
                      track->counts * weight / PRODUCT_WEIGHT_QUANTUM);
        track->counts = 0;
        tracks->count--;
    }
}

static void replay_some(Pass *pass, const uint32_t *words, size_t count) {
    Replay replays[REPLAYS_AT_ONCE];
    size_t used = 0;
    for (; count--; words += pass->record_words) {
        const uint64_t photon = pass->first_photon + (uint32_t)(words[RECORD_NUMBER] - pass->first_photon);
        if (words[RECORD_STEPS])
            replays[used++] = (Replay){(uint32_t)photon, (uint32_t)(photon >> 32), words[RECORD_DETECTOR],
                                       words[RECORD_WEIGHT], words[RECORD_STEPS]};
    }
    Model model = pass->replayer->again;
    model.replays = replays;
    Batch of_tracks = {.tracks = &pass->tracks};
    pass->is_abandoned =
        used && pass->replayer->kernel(&model, (Range){0, used}, &of_tracks, pass->cut) < used;
    if (of_tracks.failure.status != TURBID_OK) pass->batch->failure = of_tracks.failure;
    deposit_tracks(pass, replays);
}

/* Replays keep pace with the photons, so that a stop need not wait for a whole batch of them. */
static void replay_detected(DetectedPhotons *detected) {
    Pass *pass = detected->context;
    const size_t count = detected->count / pass->record_words;
    if (pass->records) detected_append(pass->records, detected->words, detected->count);
    for (size_t first = 0; first < count && !pass->is_abandoned; first += REPLAYS_AT_ONCE)
        replay_some(pass, detected->words + first * pass->record_words,
                    count - first < REPLAYS_AT_ONCE ? count - first : REPLAYS_AT_ONCE);
    detected->count = 0;
}

static uint64_t run_and_replay(const void *context, Range photons, Batch *batch, const atomic_bool *cut) {
    const Replayer *replayer = context;
    Pass pass = {replayer, photons.first, batch, cut, .records = batch->detected};
    pass.record_words = pass.records ? replayer->record_words : BRIEF_RECORD_WORDS;
    DetectedPhotons detected = {.is_brief = !pass.records,
                                .take = replay_detected,
                                .take_at = (size_t)REPLAYS_AT_ONCE * pass.record_words,
                                .context = &pass};
    batch->detected = &detected;
    const uint64_t end = replayer->first.run(replayer->first.context, photons, batch, cut);
    batch->detected = pass.records;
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

bool replay_attach(Job *job, const Model *model, KernelEntry *kernel, TurbidError *error) {
    Replayer *replayer = malloc(sizeof *replayer);
    if (!replayer) return fail(error, "out of memory");
    *replayer = (Replayer){*job, *model, kernel, RECORD_PATHS + (size_t)model->kept_paths};
    Model *again = &replayer->again;
    again->features |= FEATURE_REPLAY;
    again->tallies += model->tally_count * sizeof(TallyModel);
    again->path_tallies = again->exit_tallies_end = again->tally_count = model->replayed_tallies;
    again->detector_count = again->kept_paths = again->path_rois = again->roi_count = again->subtotals = 0;
    again->detects_in_flight = false;
    job->context = replayer;
    job->run = run_and_replay;
    job->detach = detach;
    if (job->chunk_size > PHOTONS_AT_ONCE) job->chunk_size = PHOTONS_AT_ONCE;
    return true;
}
