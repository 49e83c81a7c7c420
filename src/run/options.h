/* The options of a run: how it is carried out, not what it computes. */
#ifndef TURBID_RUN_OPTIONS_H
#define TURBID_RUN_OPTIONS_H

#include "backend/backend.h"
#include "base/background.h"
#include "run/precision.h"

enum { MAX_THREADS = 1024 };
/* Photons are numbered below this. */
#define PHOTON_NUMBERS (UINT64_C(1) << 63)

/* Every rank holds all the bins, or each a share of them. */
typedef enum { SCORING_HISTOGRAM, SCORING_EVENTS } Scoring;
extern const char *const SCORING_NAMES[];

/* Zeroed, it gives the defaults. */
typedef struct {
    uint64_t first_photon;
    const char *backend; /* NULL for "auto"; each rank chooses its own */
    uint32_t threads;    /* on this rank; 0 for its fair share */
    bool drops_errors;   /* of the tallies; totals and detectors keep theirs. Rank 0 decides. */
    Scoring scoring;     /* Rank 0 decides. */
    /* Called on rank 0 several times a second; may be NULL. */
    void (*on_progress)(void *observer, uint64_t photons_done);
    void *observer;
    uint64_t *expected_photons; /* gets the forecast of a run with a target, after each stage; may be NULL */
    Checkpoint *checkpoint;     /* NULL on all ranks or on none */
    const atomic_bool *stop;    /* these two end the run early, as in an EnginePlan */
    double deadline;
    Target target; /* with one, the scene's photons are the most that run */
    Warner warner;
    ModeTableOptions modes; /* for a grating; the run chooses `memory_bytes` */
    /* A stop cannot interrupt LAPACK. The run leaves such calls here, or with NULL waits for them. */
    Background *background;
    /* Of the first attempt, where a run starts again after the loss of a rank; otherwise NULL. */
    const RunMetadata *first_attempt;
} RunOptions;

/* For options whose back end has been checked. */
const Backend *run_backend(const RunOptions *options);
uint32_t run_threads(const Communicator *comm, const RunOptions *options);

/* Refuses a scene that cannot run with these options, however much memory there is. */
bool transport_check(const Communicator *comm, const Scene *scene, const RunOptions *options,
                     TurbidError *error);
bool check_thread_count(uint32_t threads, TurbidError *error);
/* Without its count of threads. */
EnginePlan run_plan(const RunOptions *options, Range items);

#endif
