#include "backend/backend.h"
#include "base/background.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/message.h"
#include "cli/stop.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

const Command *const COMMANDS[] = {
    &COMMAND_RUN,   &COMMAND_CHECK, &COMMAND_INFO,     &COMMAND_PLOT,    &COMMAND_EXPORT,
    &COMMAND_QUERY, &COMMAND_MERGE, &COMMAND_CONVOLVE, &COMMAND_GRATING, NULL};

static void print_help(void) {
    puts("Usage: turbid COMMAND [OPTION]...\n  simulate light in turbid media by the Monte Carlo method\n\n"
         "Commands:");
    for (const Command *const *command = COMMANDS; *command; command++)
        printf("  %-10s%s\n", (*command)->name, (*command)->purpose);
    puts("\nOptions:\n  -h, --help     print this help, or after a command its own\n"
         "      --version  print the version and the back ends built in\n\n"
         "To use several processes or machines, start it with mpirun or srun.");
}

static void print_version(void) {
    printf("turbid " TURBID_VERSION "\nphysics version %d\nback ends:", PHYSICS_VERSION);
    for (const Backend *backend = BACKENDS; backend->name; backend++)
        if (backend->runs_here) printf(" %s", backend->name);
    putchar('\n');
}

static bool perform(const Command *command, int argc, char **argv, Communicator *comm, TurbidError *error) {
    const bool leads = comm_rank(comm) == 0;
    Arguments arguments;
    bool ok = comm_agree(comm, arguments_parse(command, argc, argv, &arguments, error), error);
    if (ok && option_value(&arguments, "help")) {
        if (leads) command_print_help(command, stdout);
    } else if (ok && command->act_together) {
        ok = command->act_together(&arguments, comm, error);
    } else if (ok && leads) {
        ok = command->act(&arguments, error);
    }
    arguments_free(&arguments);
    return ok;
}

static bool dispatch(int argc, char **argv, Communicator *comm, TurbidError *error) {
    if (argc < 2) return refuse(error, "missing command; see 'turbid --help'");
    for (const Command *const *command = COMMANDS; *command; command++)
        if (strcmp(argv[1], (*command)->name) == 0) return perform(*command, argc - 1, argv + 1, comm, error);
    const bool helps = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0;
    if (!helps && strcmp(argv[1], "--version") != 0)
        return refuse(error, "unknown command '%s'; see 'turbid --help'", argv[1]);
    if (comm_rank(comm) == 0) (helps ? print_help : print_version)();
    return true;
}

static bool flush_output(TurbidError *error) {
    if (fflush(stdout) != 0) return fail(error, "cannot write to standard output: %s", strerror(errno));
    return !ferror(stdout) || fail(error, "cannot write to standard output");
}

static atomic_bool is_silent;

/* For a stop with nothing to save. The first rank to end takes the others with it, so it must be the speaker.
 */
static void quit_early(void) {
    static const struct timespec SPEAKERS_LEAD = {.tv_nsec = 100000000};
    if (is_silent)
        nanosleep(&SPEAKERS_LEAD, NULL);
    else
        dprintf(STDERR_FILENO,
                "turbid: stopped with no new work to save; the same command starts it again\n");
    _exit(TURBID_UNFINISHED);
}

int main(int argc, char **argv) {
    /* Past `ulimit -f` a write then fails as on a full disk, and the temporary file is removed. */
    signal(SIGXFSZ, SIG_IGN);
    memory_spare_address_space();
    TurbidError error = {0};
    const bool stops =
        argc > 1 && (strcmp(argv[1], COMMAND_RUN.name) == 0 || strcmp(argv[1], COMMAND_GRATING.name) == 0);
    /* Before MPI starts, which can take long. */
    Communicator *comm = !stops || stop_on_signals(quit_early, &error) ? comm_open(&error) : NULL;
    is_silent = comm && comm_rank(comm) != 0;
    const bool ok =
        comm && comm_agree(comm, dispatch(argc, argv, comm, &error) && flush_output(&error), &error);
    *stop_deferral() = true;
    if (!ok && (!comm || comm_reports_errors(comm))) print_message("", error.message);
    if (comm) comm_close(comm);
    const int status = ok ? TURBID_OK : (int)error.status;
    if (!background_is_busy()) return status;
    /* Returning would unload OpenBLAS under a thread that is still in it. */
    fflush(NULL);
    _exit(status);
}
