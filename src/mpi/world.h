/* The ranks of a run. A process that no launcher started is a world of one, and never starts MPI. */
#ifndef TURBID_MPI_WORLD_H
#define TURBID_MPI_WORLD_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct World World;

/* Joins the launcher's job if there is one. Once per process. */
World *world_open(TurbidError *error);
/* A world of this process alone, whatever started it. */
World *world_open_alone(TurbidError *error);
void world_close(World *world);
/* For a rank that fails where the others cannot be told. It goes on as a world of one, and ends without
 * finalising MPI, upon which the launcher ends the job or the others count it lost. */
void world_abandon(World *world);

/* Open MPI's mpirun ends a job with SIGCONT, then SIGTERM and then SIGKILL, a second apart. */
bool launcher_continues_before_killing(void);

uint32_t world_rank(const World *world);
uint32_t world_size(const World *world);
/* The ranks on this machine, this one included. */
uint32_t world_node_size(const World *world);
uint32_t world_rank_on_node(const World *world);
/* OMP_NUM_THREADS if set, else this rank's fair share of the cores it may use. */
uint32_t world_default_threads(const World *world);

/* Whether the launcher lets the job outlive its ranks. Those that fall silent for the timeout are then lost:
 * the collectives go on without them, and fail on a rank that has lost rank 0. */
bool world_survives(const World *world);
#define DEFAULT_RANK_TIMEOUT 5.0
void world_set_timeout(World *world, double seconds);
/* Rank 0 knows of all losses, and the others only of rank 0's. They are numbered in order. */
uint32_t world_losses(const World *world);
uint32_t world_loss(const World *world, uint32_t number);
/* True on the one rank that reports errors: rank 0, or rank 1 once it has lost rank 0. */
bool world_speaks(const World *world);

/* Collective: true if `ok` on every rank; otherwise every rank gets the error of the lowest that failed. */
bool world_agree(World *world, bool ok, TurbidError *error);
/* Collective: every rank gets rank 0's bytes. */
bool world_broadcast(World *world, void *bytes, size_t size, TurbidError *error);

#endif
