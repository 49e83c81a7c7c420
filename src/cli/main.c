/* The turbid command: finds the subcommand, runs it on the right ranks, and exits with its status. */
#include "cli/beacon.h"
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
    &COMMAND_RUN,     &COMMAND_CHECK,     &COMMAND_INFO,     &COMMAND_PLOT, &COMMAND_EXPORT,
    &COMMAND_QUERY,   &COMMAND_MERGE,     &COMMAND_CONVOLVE, &COMMAND_HEAT, &COMMAND_PRESSURE,
    &COMMAND_GRATING, &COMMAND_SUPERVISE, &COMMAND_MCX,      NULL};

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

/* What the command line asks for. */
typedef struct {
    const Command *command; /* NULL for the program's own --help and --version */
    Arguments arguments;
    bool asks_help;
} Line;

static bool parse_line(int argc, char **argv, Line *line, TurbidError *error) {
    if (argc > 0 && strcmp(basename(argv[0]), COMMAND_MCX.name) == 0) { /* a link of that name */
        line->command = &COMMAND_MCX;
        return arguments_parse(line->command, argc, argv, &line->arguments, error);
    }
    if (argc < 2) return refuse(error, "missing command; see 'turbid --help'");
    for (const Command *const *command = COMMANDS; *command; command++) {
        if (strcmp(argv[1], (*command)->name) != 0) continue;
        line->command = *command;
        TRY(arguments_parse(*command, argc - 1, argv + 1, &line->arguments, error));
        line->asks_help = option_value(&line->arguments, "help") != NULL;
        return true;
    }
    line->asks_help = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0;
    return line->asks_help || strcmp(argv[1], "--version") == 0 ||
           refuse(error, "unknown command '%s'; see 'turbid --help'", argv[1]);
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

/* For a failure before the ranks are joined. Rank 0 most likely has it too, and a launcher ends all ranks
 * soon after the first has failed, so the others report it only if no signal comes for a while. */
static int fail_apart(const TurbidError *error) {
    static const struct timespec DELAY = {.tv_sec = 2};
    if (turbid_launcher_rank() == 0 || nanosleep(&DELAY, NULL) == 0) print_message("", error->message);
    return (int)error->status;
}

static bool act_alone(const Line *line, TurbidError *error) {
    if (!line->command)
        (line->asks_help ? print_help : print_version)();
    else if (line->asks_help)
        command_print_help(line->command, stdout);
    else
        TRY(line->command->act(&line->arguments, error));
    return flush_output(error);
}

/* With no MPI: under a launcher, the other ranks leave the work to rank 0. */
static int run_once(const Line *line) {
    TurbidError error = {0};
    if (turbid_launcher_rank() != 0 || act_alone(line, &error)) return TURBID_OK;
    fflush(stdout);
    return fail_apart(&error);
}

/* The signals come first, since MPI can take long to start. */
static TurbidCommunicator *start(const Line *line, TurbidError *error) {
    const Command *command = line->command;
    const bool can_stop = command == &COMMAND_RUN || command == &COMMAND_GRATING || command == &COMMAND_MCX;
    is_silent = turbid_launcher_rank() != 0;
    if (can_stop && !stop_on_signals(quit_early, error)) return NULL;
    if (!is_silent && option_value(&line->arguments, "supervised") && !beacon_start(error)) return NULL;
    return turbid_communicator_join(error);
}

static int run_everywhere(const Line *line) {
    TurbidError error = {0};
    TurbidCommunicator *comm = start(line, &error);
    if (!comm) {
        stop_never_quit();
        if (error.status == TURBID_BAD_INPUT) beacon_end(&error); /* another attempt may mend anything else */
        return fail_apart(&error);
    }
    bool ok = line->command->act_together(&line->arguments, comm, &error) && flush_output(&error);
    fflush(stdout); /* a launcher ends all ranks once one has failed */
    ok = turbid_communicator_agree(comm, ok, &error);
    stop_never_quit();
    if (!ok && turbid_communicator_leads(comm)) print_message("", error.message);
    turbid_communicator_free(comm);
    return ok ? TURBID_OK : (int)error.status;
}

static int run_line(int argc, char **argv, Line *line) {
    TurbidError error = {0};
    if (!parse_line(argc, argv, line, &error)) return fail_apart(&error);
    const bool needs_ranks = line->command && line->command->act_together && !line->asks_help;
    return needs_ranks ? run_everywhere(line) : run_once(line);
}

int main(int argc, char **argv) {
    /* Past `ulimit -f` a write then fails as on a full disk, and the temporary file is removed. */
    signal(SIGXFSZ, SIG_IGN);
    turbid_prepare_process();
    Line line = {0};
    const int status = run_line(argc, argv, &line);
    arguments_free(&line.arguments);
    if (!stop_left_threads()) return status;
    /* Returning would unload OpenBLAS under a thread that is still in it. */
    fflush(NULL);
    _exit(status);
}
