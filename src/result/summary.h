/* The summary of a run: its metadata and totals, as JSON and at the root of its result. */
#ifndef TURBID_RESULT_SUMMARY_H
#define TURBID_RESULT_SUMMARY_H

#include "result/json_line.h"
#include "result/series.h"
#include "scene/sweep.h"

#include <stdio.h>

enum { WORD_SIZE = 40 };

#define STATUS_DONE "done"
#define STATUS_DERIVED "derived"
#define STATUS_UNFINISHED "unfinished"

typedef struct {
    char status[WORD_SIZE];
    uint64_t photons, photons_requested, photons_resumed, seed;
    char digest[WORD_SIZE];
    char backend[WORD_SIZE]; /* of rank 0, like `threads` */
    char scoring[WORD_SIZE];
    uint64_t ranks, ranks_lost, threads;
    double seconds, photons_per_second;
    double seconds_transport, seconds_waiting, seconds_checkpoint, seconds_reduce; /* of the average thread */
    char version[WORD_SIZE];                                                       /* of the program */
    uint64_t physics_version;
    double precision_target, precision_reached; /* relative standard errors; 0 without a target */
    uint64_t precision_watch, precision_met;    /* see result/watch.h; the second is 0 or 1 */
    uint64_t precision_watches_all; /* 0 or 1; with 1, the watch is the least precise of several */
    BalanceEntry balance[MAX_BALANCE_ENTRIES];
    size_t balance_count;
    const Sweep *sweep; /* borrowed, in the summary of one of its points */
    uint64_t point;
} Summary;

typedef enum { FIELD_WORD, FIELD_COUNT, FIELD_REAL } FieldType;

typedef struct {
    const char *name;
    FieldType type;
    size_t offset; /* in a Summary */
} SummaryField;

/* The summary's scalars in the order they are printed, up to one whose name is NULL. Those of the precision
 * come last, and are printed as one entry. */
extern const SummaryField SUMMARY_FIELDS[];

void summary_drop_target(Summary *summary);

/* The member "point", with the value of each swept key. */
void put_point(Json line, const SweepGrid *grid, uint64_t point);

bool summary_is_done(const Summary *summary);
bool summary_is_derived(const Summary *summary);

/* The first counters, from which the regions' and detectors' part of a summary follows. */
uint64_t summary_counters(const Scene *scene);

/* Reused paths do not tell where light was absorbed. */
bool summary_has_tissues(const Summary *summary, const Scene *scene);

/* One line, without its newline. The caller frees it; NULL when memory runs out. */
char *summary_to_json(const Summary *summary, const Scene *scene, const Sums *sums);

#endif
