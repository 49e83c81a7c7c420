/* The turbid command: finds the subcommand, runs it on the right ranks, and exits with its status. */
#include "cli/command.h"
#include "cli/message.h"
#include "cli/stop.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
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
    printf("turbid %s\nphysics version %" PRIu32 "\nback ends:", turbid_version(), turbid_physics_version());
    for (size_t i = 0; turbid_backend_name(i); i++) printf(" %s", turbid_backend_name(i));
    putchar('\n');
}

static bool perform(const Command *command, int argc, char **argv, TurbidCommunicator *comm,
                    TurbidError *error) {
    const bool leads = turbid_communicator_leads(comm);
    Arguments arguments;
    bool ok = turbid_communicator_agree(comm, arguments_parse(command, argc, argv, &arguments, error), error);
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

static bool dispatch(int argc, char **argv, TurbidCommunicator *comm, TurbidError *error) {
    if (argc < 2) return refuse(error, "missing command; see 'turbid --help'");
    for (const Command *const *command = COMMANDS; *command; command++)
        if (strcmp(argv[1], (*command)->name) == 0) return perform(*command, argc - 1, argv + 1, comm, error);
    const bool helps = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0;
    if (!helps && strcmp(argv[1], "--version") != 0)
        return refuse(error, "unknown command '%s'; see 'turbid --help'", argv[1]);
    if (turbid_communicator_leads(comm)) (helps ? print_help : print_version)();
    return true;
}

static bool flush_output(TurbidError *error) {
    if (fflush(stdout) != 0) return fail(error, "cannot write to standard output: %s", strerror(errno));
    return !ferror(stdout) || fail(error, "cannot write to standard output");
}

static atomic_bool is_silent;

/* For a stop with nothing to save. The first rank to end takes the others with it, so the others wait for the
 * one that prints. */
static void quit_early(void) {
    static const struct timespec DELAY = {.tv_nsec = 100000000};
    if (is_silent)
        nanosleep(&DELAY, NULL);
    else
        dprintf(STDERR_FILENO,
                "turbid: stopped with no new work to save; the same command starts it again\n");
    _exit(TURBID_UNFINISHED);
}

/* The signals come first, since MPI can take long to start. */
static TurbidCommunicator *start(const char *command, TurbidError *error) {
    const bool can_stop =
        strcmp(command, COMMAND_RUN.name) == 0 || strcmp(command, COMMAND_GRATING.name) == 0;
    if (can_stop && !stop_on_signals(quit_early, error)) return NULL;
    TurbidCommunicator *comm = turbid_communicator_join(error);
    is_silent = comm && !turbid_communicator_leads(comm);
    return comm;
}

static bool run_everywhere(int argc, char **argv, TurbidCommunicator *comm, TurbidError *error) {
    const bool ok = dispatch(argc, argv, comm, error) && flush_output(error);
    fflush(stdout); /* a launcher ends all ranks once one has failed */
    return turbid_communicator_agree(comm, ok, error);
}

int main(int argc, char **argv) {
    /* Past `ulimit -f` a write then fails as on a full disk, and the temporary file is removed. */
    signal(SIGXFSZ, SIG_IGN);
    turbid_prepare_process();
    TurbidError error = {0};
    TurbidCommunicator *comm = start(argc > 1 ? argv[1] : "", &error);
    const bool ok = comm && run_everywhere(argc, argv, comm, &error);
    stop_never_quit();
    if (!ok && (!comm || turbid_communicator_leads(comm))) print_message("", error.message);
    turbid_communicator_free(comm);
    const int status = ok ? TURBID_OK : (int)error.status;
    if (!stop_left_threads()) return status;
    /* Returning would unload OpenBLAS under a thread that is still in it. */
    fflush(NULL);
    _exit(status);
}
