/* The inside of a Communicator, for the files of this folder. */
#ifndef TURBID_PARALLEL_MPI_STATE_H
#define TURBID_PARALLEL_MPI_STATE_H

#include "parallel/mpi/calls.h"
#include "parallel/mpi/liveness.h"
#include "parallel/mpi/team.h"

#include <pthread.h>

struct Communicator {
    uint32_t rank, size, node_size, rank_on_node;
    double core_share; /* of each core that this rank may use, on average */

    struct Connection *mpi;                 /* NULL for a process alone */
    void (*disconnect)(Communicator *comm); /* releases `mpi` */

    bool is_fault_tolerant;
    _Atomic double timeout;
    pthread_mutex_t lock;   /* of every call to MPI, and of `liveness` and `rounds`; it is recursive */
    Liveness liveness;      /* of the others on rank 0, and of rank 0 on the others */
    atomic_bool is_cut_off; /* for good: this rank takes no more part */

    /* See rounds.h. */
    _Atomic uint64_t round;         /* the number of this one or the next */
    _Atomic uint64_t root_progress; /* twice rank 0's round, and 1 more once it waits for the votes */
    _Atomic uint64_t root_exchange; /* the id of the last exchange of events that rank 0 has completed */
    bool were_all_present;          /* in the last round */
    TurbidStatus last_status;       /* on rank 0: of the last round */
    struct Rounds *rounds;          /* on rank 0 */
    uint64_t serial;                /* on rank 0: numbers the calls and the transfers */

    /* The heartbeat's thread counts its looks. They are a clock that stands while the job is suspended. */
    _Atomic uint64_t looks;
    atomic_bool is_reducing;
    _Atomic uint64_t last_step; /* of MPI_Reduce, by that clock */

    Warner warner;
    bool *was_reported; /* by rank: as silent */
    uint64_t changes_noticed;

    Team team;
    atomic_bool has_team;
    bool is_team_broken; /* on rank 0 */

    struct {
        Handler *handler;
        void *context;
    } services[SERVICES];
};

#define LOOK_SECONDS 0.02
/* Where a run cannot go on without a rank, it waits so many timeouts. TCP doubles its pauses between tries,
 * so 30 s outlast a cut of 25 s. */
enum { TIMEOUTS_OF_PATIENCE = 6 };
static inline bool is_out_of_patience(const Communicator *comm, uint64_t since_look) {
    return (double)(comm->looks - since_look) * LOOK_SECONDS > TIMEOUTS_OF_PATIENCE * comm->timeout;
}

#endif
