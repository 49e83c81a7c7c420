#include "parallel/mpi/launcher_join.h"

#include "base/clock.h"
#include "parallel/mpi/connection.h"
#include "parallel/mpi/launcher_settings.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LIMIT_VARIABLE "TURBID_START_TIMEOUT"
#define RECOVERY_VARIABLE "TURBID_RECOVERY"
/* Seconds. A job of unknown size gets the time of a large one. */
static const double LEAST_LIMIT = 30, LIMIT_PER_RANK = 0.03, LONGEST_LIMIT = 1e6, TIME_TO_QUIT = 2;
enum { LARGE_JOB = 10000 };

#if defined(OPEN_MPI)
#define TEXT(number) #number
#define NAMED(version) "Open MPI " TEXT(version)
#define LIBRARY NAMED(OMPI_MAJOR_VERSION)
#define ITS_LAUNCHERS "its own mpirun, or srun --mpi=pmix"
#elif defined(MPICH)
#define LIBRARY "MPICH or an MPI derived from it"
#define ITS_LAUNCHERS "its mpiexec, or srun with the --mpi that it needs, such as pmi2"
#else
#define LIBRARY "another MPI"
#define ITS_LAUNCHERS "its mpiexec"
#endif

static bool read_limit(Launcher launcher, double *seconds, TurbidError *error) {
    const char *text = getenv(LIMIT_VARIABLE);
    *seconds = LEAST_LIMIT + LIMIT_PER_RANK * (launcher.size ? launcher.size : LARGE_JOB);
    if (!text || !*text) return true;
    char *end;
    *seconds = (double)strtol(text, &end, 10);
    return (!*end && *seconds >= 1 && *seconds <= LONGEST_LIMIT) ||
           refuse(error, LIMIT_VARIABLE " must be a whole number of seconds from 1 to %.0f, not '%s'",
                  LONGEST_LIMIT, text);
}

/* No call can be made to return from inside MPI_Init. */
static void give_up(union sigval seconds) {
    dprintf(STDERR_FILENO,
            "turbid: MPI did not start in %d s: a rank has died, cannot be reached or is another program. "
            "If the start is only slow, set " LIMIT_VARIABLE " to more seconds\n",
            seconds.sival_int);
    _exit(TURBID_FAILED);
}

static bool refuse_launcher(Launcher launcher, TurbidError *error) {
    return refuse(error,
                  "%s started these ranks, but turbid was built with " LIBRARY ", which cannot join them, so "
                  "each would run the whole scene: use " ITS_LAUNCHERS,
                  launcher.name);
}

/* Open MPI may abort under these, where other libraries give each rank a world of its own. */
static bool is_foreign_to_open_mpi(Launcher launcher) {
#ifdef OPEN_MPI
    if (launcher.kind != LAUNCHER_SRUN) return launcher.kind == LAUNCHER_HYDRA;
    const bool has_pmi = setting_exists("pmix_s2_priority") || setting_exists("pmix_cray_priority");
    return !getenv("PMIX_RANK") && !(getenv("PMI_RANK") && has_pmi);
#else
    (void)launcher;
    return false;
#endif
}

/* These are the first calls between the ranks, and every version must make the same ones. */
static bool check_builds(const char *build, TurbidError *error) {
    enum { BUILD_SIZE = 128 };
    char own[BUILD_SIZE] = {0}, first[BUILD_SIZE];
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    snprintf(own, sizeof own, "%s", build);
    memcpy(first, own, sizeof own);
    MPI_Bcast(first, BUILD_SIZE, MPI_CHAR, 0, MPI_COMM_WORLD);
    int odd = strcmp(first, own) == 0 ? size : rank;
    MPI_Allreduce(MPI_IN_PLACE, &odd, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (odd == size) return true;
    MPI_Bcast(own, BUILD_SIZE, MPI_CHAR, odd, MPI_COMM_WORLD);
    return refuse(error, "the ranks are different builds: rank 0 is %s, but rank %d is %s", first, odd, own);
}

static bool check_world(Launcher launcher, const char *build, TurbidError *error) {
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size == 1 && (launcher.size > 1 || launcher.rank > 0)) return refuse_launcher(launcher, error);
    return check_builds(build, error);
}

/* These are set by --enable-recovery in Open MPI 4, and by --with-ft ulfm in Open MPI 5. Other launchers do
 * not tell their ranks, so the user must. */
static bool read_recovery(int *tolerates_faults, TurbidError *error) {
    const char *text = getenv(RECOVERY_VARIABLE);
    const bool is_asked = text && strcmp(text, "1") == 0;
    *tolerates_faults = is_asked || setting_is_on("orte_enable_recovery") || setting_is_on("mpi_ft_enable");
    return !text || !*text || is_asked || strcmp(text, "0") == 0 ||
           refuse(error, RECOVERY_VARIABLE " must be 0 or 1, not '%s'", text);
}

/* With the settings open. */
static bool initialise(Launcher launcher, int *threading, int *tolerates_faults, TurbidError *error) {
    if (is_foreign_to_open_mpi(launcher)) return refuse_launcher(launcher, error);
    TRY(read_recovery(tolerates_faults, error));
    if (*tolerates_faults) setenv("OMPI_MCA_async_mpi_finalize", "1", true); /* or it waits for the dead */
    UNCHECKED(MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, threading));
    return true;
}

static bool join(Launcher launcher, const char *build, Communicator *comm, TurbidError *error) {
    int threading, tolerates_faults;
    UNCHECKED(settings_open());
    const bool has_started = initialise(launcher, &threading, &tolerates_faults, error);
    settings_close(); /* Open MPI 4 crashes if this follows MPI_Finalize */
    if (!has_started) return false;
    if (!check_world(launcher, build, error)) {
        UNCHECKED(MPI_Finalize());
        return false;
    }
    if (threading < MPI_THREAD_SERIALIZED) return fail(error, "this MPI library does not support threads");
    /* The hosts' parameter files may differ. */
    MPI_Bcast(&tolerates_faults, 1, MPI_INT, 0, MPI_COMM_WORLD);
    /* Hydra announces a death with this signal, which would otherwise stop the run. */
    if (tolerates_faults && launcher.kind == LAUNCHER_HYDRA) signal(SIGUSR1, SIG_IGN);
    TRY(connection_join(comm, MPI_COMM_WORLD, error));
    comm->is_fault_tolerant = tolerates_faults;
    return true;
}

bool launcher_join(Launcher launcher, const char *build, Communicator *comm, TurbidError *error) {
    double limit;
    TRY(read_limit(launcher, &limit, error));
    TRY(watchdog_create(comm->mpi, error));
    struct sigevent quit = {
        .sigev_notify = SIGEV_THREAD, .sigev_notify_function = give_up, .sigev_value.sival_int = (int)limit};
    timer_t quitter;
    if (timer_create(CLOCK_MONOTONIC, &quit, &quitter) != 0)
        return fail(error, "cannot create a timer: %s", strerror(errno));
    timer_settime(quitter, 0, &(struct itimerspec){.it_value = clock_time(limit)}, NULL);
    watchdog_set(comm->mpi, limit + TIME_TO_QUIT); /* only this ends a process that is stopped */
    const bool ok = join(launcher, build, comm, error);
    watchdog_set(comm->mpi, 0);
    timer_delete(quitter);
    return ok;
}
