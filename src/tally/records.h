/* Records of the first detected photons, in the order of their numbers and then of the detectors. */
#ifndef TURBID_TALLY_RECORDS_H
#define TURBID_TALLY_RECORDS_H

#include "sums/sums.h"
#include "tally/detected.h"
#include "tally/layout.h"

/* A sweep's records come point after point. Each has its point's number in place of its steps. */
#define RECORD_POINT RECORD_STEPS

/* Zeroed, it is empty. */
typedef struct {
    uint64_t count, capacity;
    size_t width; /* words in a record */
    uint64_t *numbers;
    uint32_t *words;  /* by RecordWord */
    double anchor[3]; /* from which the positions count */
} Records;

/* The most memory that a scene's records take on a rank, while they are gathered and sorted. */
uint64_t records_bytes(const Scene *scene);
bool records_create(Records *records, const Scene *scene, uint64_t capacity, TurbidError *error);
void records_free(Records *records);

/* How many packets a detector counted, from all sources. */
uint64_t detector_packets(const Scene *scene, const Layout *layout, const Sums *sums, size_t detector);

/* Over all detectors and points: the packets within the scene's limit, and those past it. */
typedef struct {
    uint64_t kept, lost;
} RecordCounts;
RecordCounts record_counts(const Scene *scene, const Sums *sums);
/* From the sums of one point. */
RecordCounts point_record_counts(const Scene *scene, const Layout *layout, const Sums *sums);
/* The words of one record. */
size_t record_width(const Scene *scene);

#endif
