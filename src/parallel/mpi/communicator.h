/* The ranks of a run, and the collective calls by which they stay in step. */
#ifndef TURBID_PARALLEL_MPI_COMMUNICATOR_H
#define TURBID_PARALLEL_MPI_COMMUNICATOR_H

#include "base/error.h"
#include "base/warning.h"

#include <stddef.h>
#include <stdint.h>

typedef struct Communicator Communicator;

/* Both return NULL on failure. A third way is comm_join_job, in launcher.h. */

/* This process alone, whatever started it. Nothing that uses it calls MPI. */
Communicator *comm_open_alone(TurbidError *error);
/* Collective. A duplicate of the caller's intracommunicator, given as by MPI_Comm_c2f. MPI must be running,
 * with MPI_THREAD_SERIALIZED or more. */
Communicator *comm_duplicate(int fortran_handle, TurbidError *error);
/* Collective. */
void comm_close(Communicator *comm);

/* For a rank that fails where the others cannot be told. It goes on as a communicator of one. When it ends
 * without finalising MPI, the launcher ends the job or the others count it lost. */
void comm_abandon(Communicator *comm);

uint32_t comm_rank(const Communicator *comm);
uint32_t comm_size(const Communicator *comm);
/* The ranks on this machine, this one included. */
uint32_t comm_node_size(const Communicator *comm);
uint32_t comm_rank_on_node(const Communicator *comm);
/* OMP_NUM_THREADS if set, else this rank's fair share of the cores it may use. */
uint32_t comm_default_threads(const Communicator *comm);

/* Whether the job outlives its ranks, which needs comm_start_mpi and a launcher that allows it. */
bool comm_is_fault_tolerant(const Communicator *comm);

/* After comm_start_mpi, a rank that has not been heard for the timeout is silent. Collective calls go on
 * without it, and it may come back. They fail on a rank that is cut off, as it is once rank 0 has long been
 * silent. */
#define DEFAULT_RANK_TIMEOUT 5.0
void comm_set_timeout(Communicator *comm, double seconds);
/* On rank 0, it is told of each rank that falls silent or comes back. */
void comm_set_warner(Communicator *comm, Warner warner);
/* These three are for rank 0. The last counts the times that a rank fell silent or came back. */
bool comm_is_silent(const Communicator *comm, uint32_t rank);
uint32_t comm_losses(const Communicator *comm);
uint64_t comm_changes(const Communicator *comm);
/* On another rank: whether rank 0 has gone on to the next collective call. */
bool comm_is_left_behind(const Communicator *comm);
bool comm_is_cut_off(const Communicator *comm);
#define root_is_lost(error)                                                                                  \
    fail(error, "lost contact with rank 0; if the run ends unfinished, start it again")
/* True on the one rank that reports errors: rank 0, or rank 1 once it has lost rank 0. */
bool comm_reports_errors(const Communicator *comm);

/* Collective: true if `ok` on every rank; otherwise every rank gets the error of the lowest that failed. */
bool comm_agree(Communicator *comm, bool ok, TurbidError *error);
/* Collective: every rank gets rank 0's bytes. */
bool comm_broadcast(Communicator *comm, void *bytes, size_t size, TurbidError *error);

/* Short messages of one size between rank 0 and another rank, in their order. Neither call waits, and a
 * collective call voids those that have not been read. */
void comm_post(Communicator *comm, uint32_t to, void *bytes, size_t size);
bool comm_poll(Communicator *comm, void *bytes, size_t size);

#endif
