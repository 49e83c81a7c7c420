/* Unless told otherwise, Open MPI's mpirun binds each rank to one core or socket, however few the ranks. */
#ifndef TURBID_PARALLEL_MPI_LAUNCHER_BINDING_H
#define TURBID_PARALLEL_MPI_LAUNCHER_BINDING_H

#include <sched.h>
#include <stdbool.h>

/* Whether the ranks of this host are bound to fewer cores, all told, than mpirun may use here; `cores` then
 * gets those. They are what a cgroup, Slurm or a taskset around mpirun has left it. */
bool binding_leaves_cores(cpu_set_t *cores);

/* Gives this process those cores, if it is sure that nobody asked for the binding. Only with MPI. */
void binding_undo_default(void);

#endif
