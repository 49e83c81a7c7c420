/* A ledger as a file. This is all that a checkpoint knows of scenes and gratings. */
#ifndef TURBID_RUN_PIECE_H
#define TURBID_RUN_PIECE_H

#include "engine/ledger.h"
#include "store/result.h"
#include "tally/parts.h"

/* Which run a piece belongs to, and what it says of that run. */
typedef struct {
    const Scene *scene; /* one of these two is NULL */
    const Survey *survey;
    Range photons;   /* in a sweep, those of all its parts, one after another */
    Summary summary; /* but for what follows from the sums */
    double start;    /* by clock_seconds */
} Stamp;

Stamp stamp_of(const Scene *scene, uint64_t first_photon);
Stamp stamp_of_survey(const Survey *survey);
/* It borrows from the head of a result or piece. */
Stamp stamp_of_head(const Result *head, uint64_t first_photon);
/* The run's summary at this moment, as unfinished. */
Summary stamp_summary(const Stamp *stamp, const Sums *sums);

/* Replaces the file atomically and durably. */
bool piece_save(const Stamp *stamp, const Summary *summary, const Ledger *ledger, const char *path,
                TurbidError *error);

/* The last two come with an error. */
typedef enum {
    PIECE_GOOD,
    PIECE_OVERLAPS,
    PIECE_GONE,
    PIECE_DAMAGED, /* it costs only its photons */
    PIECE_FATAL    /* it is another run's or may not be read, or it broke off while it was added */
} Verdict;

/* These two read a result as well as a piece. */
Verdict piece_inspect(const Stamp *stamp, const char *path, Summary *summary, TurbidError *error);
/* Adds it to the ledger if it is good. */
Verdict piece_take(Stamp *stamp, const char *path, Ledger *ledger, TurbidError *error);

#endif
