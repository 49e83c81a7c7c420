/* Unless told otherwise, Open MPI's mpirun binds each rank to one core or socket, however few the ranks. */
#ifndef TURBID_PARALLEL_MPI_LAUNCHER_BINDING_H
#define TURBID_PARALLEL_MPI_LAUNCHER_BINDING_H

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

/* Whether the ranks of this host are bound to fewer cores, all told, than mpirun may use here; `cores` then
 * gets those. They are what a cgroup, Slurm or a taskset around mpirun has left it. */
bool binding_leaves_cores(cpu_set_t *cores);

/* How to give the `ranks` of this host the job's other cores here; NULL if they have them all. */
const char *binding_advice(uint32_t ranks);

/* Gives this process mpirun's cores, if it is sure that nobody asked for the binding. Only with MPI. */
void binding_undo_default(void);

#endif
