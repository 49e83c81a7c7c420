/* Which ranks are silent, as a plain function of when each was heard. One that is heard again is back. */
#ifndef TURBID_PARALLEL_MPI_LIVENESS_H
#define TURBID_PARALLEL_MPI_LIVENESS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Zeroed, it watches nobody. Any thread may read what is atomic. */
typedef struct {
    uint32_t first, end; /* the ranks watched */
    double *heard;       /* by rank */
    atomic_bool *is_silent;
    double last_look;
    _Atomic uint32_t silent_count;
    _Atomic uint64_t changes; /* counts the times that a rank fell silent or came back */
} Liveness;

bool liveness_create(Liveness *liveness, uint32_t first, uint32_t end, double now);
void liveness_free(Liveness *liveness);

/* These three ignore a rank that is not watched. */
bool liveness_is_silent(const Liveness *liveness, uint32_t rank);
void liveness_hear(Liveness *liveness, uint32_t rank, double now);
void liveness_silence(Liveness *liveness, uint32_t rank);
/* Finds the ranks that have not been heard for `timeout`. Call it many times in that span. */
void liveness_look(Liveness *liveness, double now, double timeout);

#endif
