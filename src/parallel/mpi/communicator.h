/* The ranks of a run, and the collective calls by which they stay in step. */
#ifndef TURBID_PARALLEL_MPI_COMMUNICATOR_H
#define TURBID_PARALLEL_MPI_COMMUNICATOR_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct Communicator Communicator;

/* Each of these three returns NULL on failure. */

/* This process alone, whatever started it. Nothing that uses it calls MPI. */
Communicator *comm_open_alone(TurbidError *error);
/* Collective. A duplicate of the caller's intracommunicator, given as by MPI_Comm_c2f. MPI must be running,
 * with MPI_THREAD_SERIALIZED or more. */
Communicator *comm_duplicate(int fortran_handle, TurbidError *error);
/* For a program's main, once. Under a launcher it starts MPI and gives all the job's ranks; closing the
 * communicator then ends MPI. Without one it gives this process alone. */
Communicator *comm_start_mpi(TurbidError *error);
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

/* Whether the job outlives its ranks, which needs comm_start_mpi and a launcher that allows it. A rank that
 * is silent for the timeout is then lost. Collective calls go on without it, but fail where rank 0 is lost.
 */
bool comm_is_fault_tolerant(const Communicator *comm);
#define DEFAULT_RANK_TIMEOUT 5.0
void comm_set_timeout(Communicator *comm, double seconds);
/* How many ranks are lost, and which was lost as the `number`th. Rank 0 knows of all losses, and the others
 * only of rank 0's. */
uint32_t comm_losses(const Communicator *comm);
uint32_t comm_loss(const Communicator *comm, uint32_t number);
/* True on the one rank that reports errors: rank 0, or rank 1 once it has lost rank 0. */
bool comm_reports_errors(const Communicator *comm);

/* Collective: true if `ok` on every rank; otherwise every rank gets the error of the lowest that failed. */
bool comm_agree(Communicator *comm, bool ok, TurbidError *error);
/* Collective: every rank gets rank 0's bytes. */
bool comm_broadcast(Communicator *comm, void *bytes, size_t size, TurbidError *error);

#endif
