/* Ranks that each hold a part of some data, so that none can be spared. A team is formed of the ranks that
 * are present. It is broken once a member is silent: every collective call then fails, until comm_mend. */
#ifndef TURBID_PARALLEL_MPI_TEAM_H
#define TURBID_PARALLEL_MPI_TEAM_H

#include "parallel/mpi/communicator.h"

typedef struct {
    uint32_t *ranks; /* ascending, from rank 0 */
    uint32_t size;   /* 0 while there is no team */
    uint32_t place;  /* of this rank among them; `size` if it is not a member */
} Team;

/* Collective. A communicator has one team at a time. */
bool team_form(Communicator *comm, TurbidError *error);
void team_dissolve(Communicator *comm);
const Team *comm_team(const Communicator *comm);

/* On rank 0: breaks the team if a rank outside it has come back, so that the next one includes it. */
void team_make_room(Communicator *comm);
/* On rank 0, once the team's work is safe elsewhere: dissolves it, and forgets that it was broken. */
void team_finish(Communicator *comm);
/* Collective, after a failure: true if a broken team was its cause, and the work may be tried again. */
bool comm_mend(Communicator *comm);

#endif
