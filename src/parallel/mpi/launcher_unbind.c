#include "parallel/mpi/launcher_binding.h"
#include "parallel/mpi/launcher_settings.h"

#include <errno.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

static bool is_asked_of_mpirun(void) {
    static const char *const SETTINGS[] = {"hwloc_base_binding_policy", "hwloc_base_bind_to_core",
                                           "hwloc_base_bind_to_socket", "hwloc_base_cpu_list",
                                           "hwloc_base_cpu_set",        "rmaps_base_cpus_per_rank",
                                           "rmaps_rank_file_path",      "orte_rankfile"};
    settings_open();
    bool is_asked = !setting_exists(SETTINGS[0]) || setting_holds("rmaps_base_mapping_policy", "pe=");
    for (size_t i = 0; i < sizeof SETTINGS / sizeof *SETTINGS; i++) is_asked |= setting_is_on(SETTINGS[i]);
    settings_close();
    return is_asked;
}

/* Only Open MPI 4 passes its options on to the ranks. A wrapper such as taskset or numactl may have bound
 * this process itself, and under PBS, LSF or Grid Engine the other cores may be another job's. */
static bool is_bound_by_default(void) {
    const char *started = getenv("OMPI_COMMAND");
    return getenv("OMPI_MCA_orte_bound_at_launch") && started &&
           strcmp(started, program_invocation_short_name) == 0 &&
           omp_get_proc_bind() == omp_proc_bind_false && !getenv("PBS_JOBID") && !getenv("LSB_JOBID") &&
           !getenv("PE_HOSTFILE") && !is_asked_of_mpirun();
}

void binding_undo_default(void) {
    cpu_set_t cores;
    if (binding_leaves_cores(&cores) && is_bound_by_default()) sched_setaffinity(0, sizeof cores, &cores);
}
