#include "parallel/mpi/launcher.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

uint32_t launcher_count(const char *variable) {
    const char *text = getenv(variable);
    return text ? (uint32_t)strtoul(text, NULL, 10) : 0;
}

/* What is typed inside `srun --pty bash` inherits that task's variables, but is no task. The task itself
 * leads the terminal's session, and the tasks of a further srun have no terminal. */
static bool is_typed_in_slurm_shell(void) {
    if (!getenv("SLURM_PTY_PORT") || getsid(0) == getpid()) return false;
    const int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (terminal >= 0) close(terminal);
    return terminal >= 0;
}

static Launcher launcher_of(LauncherKind kind, const char *name, const char *rank, const char *size) {
    return (Launcher){kind, name, launcher_count(rank), size ? launcher_count(size) : 0};
}

/* mpirun and mpiexec may run inside a step of Slurm, whose variables their ranks inherit, so they come first.
 */
Launcher launcher_find(void) {
    static const Launcher NONE = {LAUNCHER_NONE, "no launcher", 0, 1};
    if (getenv("OMPI_COMM_WORLD_SIZE"))
        return launcher_of(LAUNCHER_OPEN_MPI,
                           getenv("PRTE_LAUNCHED") ? "the mpirun of Open MPI 5 or later"
                                                   : "Open MPI's mpirun",
                           "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE");
    if (getenv("MPI_LOCALRANKID") && getenv("PMI_RANK"))
        return launcher_of(LAUNCHER_HYDRA, "the mpiexec of MPICH or Intel MPI", "PMI_RANK", "PMI_SIZE");
    if (is_typed_in_slurm_shell()) return NONE;
    const char *job = getenv("PMIX_NAMESPACE");
    if (getenv("PMIX_RANK") && !(job && strncmp(job, "slurm.", strlen("slurm.")) == 0))
        return launcher_of(LAUNCHER_OTHER, "a PMIx launcher", "PMIX_RANK", NULL);
    const bool is_step = getenv("SLURM_STEP_NUM_TASKS") != NULL;
    if (getenv("PMI_RANK"))
        return launcher_of(is_step ? LAUNCHER_SRUN : LAUNCHER_OTHER, is_step ? "srun" : "a PMI launcher",
                           "PMI_RANK", "PMI_SIZE");
    return is_step ? launcher_of(LAUNCHER_SRUN, "srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS") : NONE;
}
