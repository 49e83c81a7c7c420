/* turbid supervise: starts a launcher again and again, until the run has an exit status of its own. */
#include "base/clock.h"
#include "cli/attempt.h"
#include "cli/live_hosts.h"
#include "cli/message.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* In seconds. By default a stall lasts three of the run's own timeouts, so the run gets to handle an outage
 * first. */
static const double START_TIMEOUT = 60, RANK_TIMEOUT = 5, TIMEOUTS_PER_STALL = 3, SHORTEST_STALL = 10;
static const double SHORTEST_TIMEOUT = 1, LOCK_WAIT = 60, FIRST_PAUSE = 0.25, LONGEST_PAUSE = 8,
                    SHORTEST_RUN = 0.001;
static const double LONGEST_GRACE = 3; /* Open MPI takes two seconds to end its ranks */
static const struct timespec NAP = {.tv_nsec = 50000000};

/* 1 after any stop signal, and 2 after a second Ctrl-C. */
static atomic_uint stop_signals;

static void count_signal(int number) {
    if (number != SIGPIPE && (!stop_signals || number == SIGINT)) stop_signals++;
}

/* SIGPIPE is caught, since the launcher would inherit its being ignored. Under nohup, SIGHUP stays ignored.
 */
static void catch_signals(void) {
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU, SIGPIPE};
    for (size_t i = 0; i < sizeof SIGNALS / sizeof *SIGNALS; i++) {
        struct sigaction action;
        if (SIGNALS[i] == SIGHUP && sigaction(SIGHUP, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            continue;
        sigaction(SIGNALS[i], &(struct sigaction){.sa_handler = count_signal, .sa_flags = SA_RESTART}, NULL);
    }
}

typedef struct {
    LaunchLine line;
    Supervision all;
    double start, max_time; /* the second is 0 for none */
    char *hosts;            /* those that answered; NULL for all */
    bool is_restart, needs_force;
    double locked_since; /* 0 unless the last attempt found the checkpoint locked */
} Supervisor;

static bool read_timeout(const Arguments *arguments, const char *name, double *seconds, TurbidError *error) {
    const char *text = option_value(arguments, name);
    if (!text) return true;
    char *end = NULL;
    *seconds = strtod(text, &end);
    return (!*end && *seconds >= SHORTEST_TIMEOUT) ||
           refuse(error, "--%s must be a number of seconds, at least %g, not '%s'", name, SHORTEST_TIMEOUT,
                  text);
}

/* The run checks its own options. */
static double run_seconds(const LaunchLine *line, const char *name, double usual) {
    const char *text = option_value(&line->run, name);
    return text ? strtod(text, NULL) : usual;
}

static bool prepare(const Arguments *arguments, Supervisor *supervisor, TurbidError *error) {
    TRY(launch_line_parse(arguments->operands, &supervisor->line, error));
    const double rank_timeout = run_seconds(&supervisor->line, "rank-timeout", RANK_TIMEOUT);
    supervisor->max_time = run_seconds(&supervisor->line, "max-time", 0);
    supervisor->all = (Supervision){.start_timeout = START_TIMEOUT,
                                    .stall_timeout = fmax(TIMEOUTS_PER_STALL * rank_timeout, SHORTEST_STALL),
                                    .deadline = INFINITY,
                                    .stop_signals = &stop_signals};
    TRY(read_timeout(arguments, "start-timeout", &supervisor->all.start_timeout, error));
    TRY(read_timeout(arguments, "stall-timeout", &supervisor->all.stall_timeout, error));
    supervisor->all.grace = fmin(LONGEST_GRACE, supervisor->all.stall_timeout / 2);
    return true;
}

/* --max-time leaves out the first attempt's wait for the launcher. */
static double seconds_left(const Supervisor *supervisor) {
    const double origin = supervisor->all.first_heard > 0 ? supervisor->all.first_heard : supervisor->start;
    return supervisor->max_time > 0 ? origin + supervisor->max_time - clock_seconds() : (double)INFINITY;
}

static bool must_stop(const Supervisor *supervisor) {
    return stop_signals || seconds_left(supervisor) < SHORTEST_RUN;
}

/* Once a run has begun, its folder remembers what it may replace, and --force would only discard a result
 * that an earlier attempt has finished. */
static bool drops_force(const Supervisor *supervisor) {
    return option_value(&supervisor->line.run, "force") && supervisor->all.has_begun &&
           !supervisor->needs_force;
}

static bool launch(Supervisor *supervisor, Outcome *outcome, TurbidError *error) {
    LineChanges changes = {.hosts = supervisor->hosts, .drops_force = drops_force(supervisor)};
    if (supervisor->is_restart && supervisor->max_time > 0) {
        changes.max_time = fmax(seconds_left(supervisor), SHORTEST_RUN);
        supervisor->all.deadline = clock_seconds() + changes.max_time;
    }
    Arguments words;
    const bool ok = launch_line_for_run(&supervisor->line, changes, &words, error) &&
                    attempt_run(&supervisor->all, words.options, outcome, error);
    arguments_free(&words);
    return ok;
}

/* The run has printed its own message. */
static bool end_as_run(int status, TurbidError *error) {
    *error = (TurbidError){.status = (TurbidStatus)status};
    return status == TURBID_OK;
}

/* Only a restart waits: the lock that a first attempt meets is that of someone else's run. */
static bool wait_for_lock(Supervisor *supervisor, TurbidError *error) {
    if (!supervisor->is_restart) return end_as_run(TURBID_BAD_INPUT, error);
    const double now = clock_seconds();
    if (!(supervisor->locked_since > 0)) supervisor->locked_since = now;
    const double waited = now - supervisor->locked_since;
    if (waited > LOCK_WAIT + supervisor->all.stall_timeout)
        return fail(error,
                    "the checkpoint is still locked; a rank of an earlier attempt may live on, out of reach");
    print_message("", "waiting for the earlier attempt to release the checkpoint");
    while (!must_stop(supervisor) && clock_seconds() < now + fmin(FIRST_PAUSE + waited, LONGEST_PAUSE))
        nanosleep(&NAP, NULL);
    return true;
}

static void describe(const Supervision *all, Outcome outcome, TurbidError *cause) {
    if (outcome.ending == ENDING_STALLED)
        error_set(cause, TURBID_FAILED, "rank 0 was silent for %g s", all->stall_timeout);
    else if (outcome.ending == ENDING_UNSTARTED)
        error_set(cause, TURBID_FAILED, "rank 0 was not heard within the --start-timeout of %g s",
                  all->start_timeout);
    else if (outcome.status < 0)
        error_set(cause, TURBID_FAILED, "the run was cut short");
    else
        error_set(cause, TURBID_FAILED, "the launcher exited with status %d before the run had ended",
                  outcome.status);
}

static bool prepare_restart(Supervisor *supervisor, Outcome outcome, TurbidError *error) {
    Supervision *all = &supervisor->all;
    supervisor->locked_since = 0;
    supervisor->needs_force &= !outcome.has_resumed;
    TurbidError cause;
    describe(all, outcome, &cause);
    if (outcome.ending != ENDING_CALLED_OFF) print_message("warning: ", cause.message);
    if (outcome.ending == ENDING_CALLED_OFF || (++all->failures >= MOST_FAILURES && !outcome.has_resumed))
        return fail(
            error, "giving up, as %d attempts in a row saved nothing new%s", MOST_FAILURES,
            all->first_heard > 0 ? "" : "; the launcher must start turbid, and pass its standard output on");
    free(supervisor->hosts);
    supervisor->hosts =
        live_hosts(&supervisor->line, fmin(all->start_timeout, seconds_left(supervisor)), &stop_signals);
    if (supervisor->hosts && !must_stop(supervisor))
        print_message("warning: the only hosts that answer are ", supervisor->hosts);
    if (!must_stop(supervisor)) print_message("", "starting the run again");
    return true;
}

static bool run_attempts(Supervisor *supervisor, TurbidError *error) {
    do {
        const bool lacks_force = drops_force(supervisor);
        Outcome outcome;
        TRY(launch(supervisor, &outcome, error));
        if (outcome.ending == ENDING_STATUS) {
            if (outcome.status != TURBID_BAD_INPUT || !lacks_force) return end_as_run(outcome.status, error);
            supervisor->needs_force = true; /* for an output that no folder had yet been told of */
        } else if (outcome.ending == ENDING_LOCKED) {
            TRY(wait_for_lock(supervisor, error));
        } else if (!must_stop(supervisor)) {
            TRY(prepare_restart(supervisor, outcome, error));
        }
        supervisor->is_restart = true;
    } while (!must_stop(supervisor));
    error_set(error, TURBID_UNFINISHED, "stopped; the same command goes on from what is saved");
    return false;
}

static bool supervise(const Arguments *arguments, TurbidError *error) {
    catch_signals();
    Supervisor supervisor = {.start = clock_seconds()};
    const bool ok = prepare(arguments, &supervisor, error) && run_attempts(&supervisor, error);
    if (!ok && error->status == TURBID_UNFINISHED && supervisor.all.unfinished)
        fputs(supervisor.all.unfinished, stdout);
    free(supervisor.all.unfinished);
    free(supervisor.hosts);
    arguments_free(&supervisor.line.run);
    return ok;
}

static const Option OPTIONS[] = {
    {"start-timeout", 0, "SECONDS", "the time that the launcher may take to start the run (default 60)"},
    {"stall-timeout", 0, "SECONDS",
     "the silence of rank 0 that ends an attempt (default 3 rank timeouts, at least 10)"},
    {0},
};

const Command COMMAND_SUPERVISE = {
    .name = "supervise",
    .usage = "[OPTION]... LAUNCHER... turbid run|grating INPUT [OPTION]...",
    .purpose = "run mpirun or srun, restart it after a failure, and exit with the run's true status",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .wraps_command = true,
    .options = OPTIONS,
    .act = supervise,
};
