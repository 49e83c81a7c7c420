/* The start of MPI under a launcher, up to where the ranks are known to be one job of one program. */
#ifndef TURBID_PARALLEL_MPI_LAUNCHER_JOIN_H
#define TURBID_PARALLEL_MPI_LAUNCHER_JOIN_H

#include "parallel/mpi/launcher.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
/* Looking through what Open MPI leaks as it starts takes a second. */
#define UNCHECKED(call) (__lsan_disable(), (call), __lsan_enable())
#else
#define UNCHECKED(call) (call)
#endif

/* Starts MPI, joins `comm` to all the ranks, and sets whether it is fault tolerant. It refuses a launcher of
 * another MPI, and ranks whose `build` differs. If it hangs, as when a rank dies, it ends the process. */
bool launcher_join(Launcher launcher, const char *build, Communicator *comm, TurbidError *error);

#endif
