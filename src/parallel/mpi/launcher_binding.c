#include "parallel/mpi/launcher_binding.h"

#include "parallel/mpi/launcher.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* mpirun, or its daemon, makes each rank the leader of a process group, which a wrapper's children share. */
static pid_t find_daemon(void) {
    char line[256];
    snprintf(line, sizeof line, "/proc/%d/status", getpgrp());
    FILE *status = fopen(line, "r");
    if (!status) return 0;
    pid_t parent = 0;
    while (!parent && fgets(line, sizeof line, status))
        if (strncmp(line, "PPid:", strlen("PPid:")) == 0)
            parent = (pid_t)strtol(line + strlen("PPid:"), NULL, 10);
    fclose(status);
    return parent;
}

bool binding_leaves_cores(cpu_set_t *cores) {
    const pid_t daemon = launcher_find().kind == LAUNCHER_OPEN_MPI ? find_daemon() : 0;
    if (!daemon || sched_getaffinity(daemon, sizeof *cores, cores) != 0) return false;
    const uint32_t offered = (uint32_t)CPU_COUNT(cores), granted = launcher_count("SLURM_CPUS_ON_NODE");
    /* A Slurm that confines nothing leaves mpirun the cores of other jobs too. */
    if (granted && granted < offered) return false;
    const uint32_t ranks = launcher_count("OMPI_COMM_WORLD_LOCAL_SIZE");
    return ranks && ranks * (uint32_t)omp_get_num_procs() < offered;
}

const char *binding_advice(uint32_t ranks) {
    cpu_set_t cores;
    if (binding_leaves_cores(&cores)) return "give mpirun --bind-to none";
    const bool has_default_step = launcher_find().kind == LAUNCHER_SRUN && !getenv("SLURM_CPUS_PER_TASK");
    /* This list starts with the job's first host. */
    const uint32_t granted = launcher_count("SLURM_JOB_CPUS_PER_NODE");
    return has_default_step && ranks * (uint32_t)omp_get_num_procs() < granted ? "give srun --cpus-per-task"
                                                                               : NULL;
}
