/* Which ranks count as lost, as a plain function of when each was heard. A loss is for good. */
#ifndef TURBID_PARALLEL_MPI_LIVENESS_H
#define TURBID_PARALLEL_MPI_LIVENESS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t first, end; /* the ranks watched */
    double *heard;       /* by rank; INFINITY once lost */
    double last_look;
    uint32_t *lost; /* in the order they were lost; any thread may read the first `lost_count` */
    _Atomic uint32_t lost_count;
} Liveness;

bool liveness_create(Liveness *liveness, uint32_t first, uint32_t end, double now);
void liveness_free(Liveness *liveness);

bool liveness_is_lost(const Liveness *liveness, uint32_t rank);
void liveness_hear(Liveness *liveness, uint32_t rank, double now);
void liveness_lose(Liveness *liveness, uint32_t rank);
/* Gives up the ranks that have been silent for `timeout`. Call it many times in that span. */
void liveness_look(Liveness *liveness, double now, double timeout);

#endif
