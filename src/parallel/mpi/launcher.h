/* The program that started this process as one of a job's ranks, as its environment tells. */
#ifndef TURBID_PARALLEL_MPI_LAUNCHER_H
#define TURBID_PARALLEL_MPI_LAUNCHER_H

#include "parallel/mpi/communicator.h"

typedef enum { LAUNCHER_NONE, LAUNCHER_OPEN_MPI, LAUNCHER_HYDRA, LAUNCHER_SRUN, LAUNCHER_OTHER } LauncherKind;

typedef struct {
    LauncherKind kind;
    const char *name;    /* for messages */
    uint32_t rank, size; /* the size is 0 if the launcher does not tell it */
} Launcher;

/* It makes no MPI call. With no launcher, this is rank 0 of 1. */
Launcher launcher_find(void);
/* The count in that environment variable, or 0. */
uint32_t launcher_count(const char *variable);

/* For a program's main, once. Under a launcher of several ranks it starts MPI and gives them all; closing the
 * communicator then ends MPI. Otherwise it gives this process alone. `build` names the program's version, and
 * must be the same on all ranks. NULL on failure. */
Communicator *comm_join_job(const char *build, TurbidError *error);

#endif
