/* An accumulator as a file. This is all that a checkpoint knows of scenes and gratings. */
#ifndef TURBID_RUN_SHARD_H
#define TURBID_RUN_SHARD_H

#include "parallel/engine/accumulator.h"
#include "result/result.h"
#include "tally/parts.h"

/* Which run a shard belongs to, and what it says of that run. */
typedef struct {
    const Scene *scene; /* one of these two is NULL */
    const GratingSweep *gratings;
    Range photons;   /* in a sweep, those of all its parts, one after another */
    Summary summary; /* but for what follows from the sums */
    double start;    /* by clock_seconds */
} RunMetadata;

RunMetadata metadata_of(const Scene *scene, uint64_t first_photon);
RunMetadata metadata_of_gratings(const GratingSweep *gratings);
/* It borrows from the head of a result or shard. */
RunMetadata metadata_of_head(const Result *head, uint64_t first_photon);
/* The run's summary at this moment, as unfinished. */
Summary metadata_summary(const RunMetadata *metadata, const Sums *sums);

/* Replaces the file atomically and durably. */
bool shard_save(const RunMetadata *metadata, const Summary *summary, const Accumulator *accumulator,
                const char *path, TurbidError *error);

/* The last two come with an error. */
typedef enum {
    SHARD_GOOD,
    SHARD_OVERLAPS,
    SHARD_GONE,
    SHARD_DAMAGED, /* it costs only its photons */
    SHARD_FATAL    /* it is another run's or may not be read, or it broke off while it was added */
} Verdict;

/* These two read a result as well as a shard. */
Verdict shard_inspect(const RunMetadata *metadata, const char *path, Summary *summary, TurbidError *error);
/* Adds it to the accumulator if it is good. */
Verdict shard_take(RunMetadata *metadata, const char *path, Accumulator *accumulator, TurbidError *error);

#endif
