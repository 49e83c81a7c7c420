#include "cli/attempt.h"

#include "base/clock.h"
#include "cli/beacon.h"
#include "cli/child.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A longer gap between two looks means that this process was suspended, or could not print. */
static const double LONGEST_LOOK = 0.5;
enum { LOOK_MILLISECONDS = 50 };

typedef struct {
    Supervision *supervision;
    Child launcher;
    double now, last_heard; /* seconds spent watching */
    bool is_heard, is_stopping, has_resumed;
    BeaconKind end; /* that of rank 0's last line; 0 until then */
    int status;
    uint64_t runs; /* finished, or found finished */
    FILE *summary; /* the one that is coming in */
    char *text;
    size_t text_size;
} Attempt;

static void hear_resumed(Attempt *attempt, uint64_t items) {
    Supervision *all = attempt->supervision;
    if (attempt->runs == all->runs && (items > all->resumed || !all->has_begun)) {
        all->resumed = items;
        all->failures = 0;
    }
    all->has_begun = attempt->has_resumed = true;
}

/* A later attempt repeats the summaries of finished runs, and may finish the one that was stopped. */
static void hear_summary(Attempt *attempt, bool is_finished) {
    Supervision *all = attempt->supervision;
    const bool is_new = attempt->runs == all->runs;
    if (is_new && fflush(attempt->summary) == 0) {
        free(all->unfinished);
        all->unfinished = is_finished ? NULL : strndup(attempt->text, attempt->text_size);
        if (is_finished) fwrite(attempt->text, 1, attempt->text_size, stdout);
        fflush(stdout);
    }
    rewind(attempt->summary);
    attempt->runs += is_finished;
    all->has_begun = true;
    if (!is_new || !is_finished) return;
    all->runs++;
    all->resumed = 0;
    all->failures = 0;
}

static void hear(Attempt *attempt, const BeaconLine *line) {
    Supervision *all = attempt->supervision;
    if (!(all->first_heard > 0)) all->first_heard = clock_seconds();
    attempt->is_heard = true;
    attempt->last_heard = attempt->now;
    switch (line->kind) {
    case BEACON_ALIVE: attempt->is_stopping = line->number != 0; break;
    case BEACON_RESUMED: hear_resumed(attempt, line->number); break;
    case BEACON_TEXT: fputs(line->text, attempt->summary); break;
    case BEACON_LINE: fprintf(attempt->summary, "%s\n", line->text); break;
    case BEACON_SUMMARY: hear_summary(attempt, line->number != 0); break;
    case BEACON_STATUS:
    case BEACON_LOCKED:
    case BEACON_CUT_SHORT: attempt->end = line->kind; attempt->status = (int)line->number;
    }
}

/* What the launcher itself prints goes to stderr, so that stdout holds only summaries. */
static void look(Attempt *attempt) {
    const double start = clock_seconds();
    const bool had_exited = attempt->launcher.has_exited;
    child_listen(&attempt->launcher, LOOK_MILLISECONDS);
    attempt->now += fmin(clock_seconds() - start, LONGEST_LOOK);
    if (attempt->launcher.has_exited && !had_exited) attempt->last_heard = attempt->now;
    BeaconLine line;
    for (const char *text; (text = child_line(&attempt->launcher));)
        if (beacon_parse(text, &line))
            hear(attempt, &line);
        else
            fprintf(stderr, "%s\n", text);
}

/* Passes a stop on as SIGUSR1, since launchers answer the other signals by killing the ranks. True if the run
 * will not stop by itself, or the user will not wait. */
static bool is_stop_unheeded(Attempt *attempt, double *sent) {
    const uint32_t signals = *attempt->supervision->stop_signals;
    if (!signals) return false;
    if (!attempt->is_heard || signals > 1) return true;
    if (isinf(*sent)) {
        kill(attempt->launcher.pid, SIGUSR1);
        *sent = attempt->now;
    }
    return !attempt->is_stopping && attempt->now > *sent + attempt->supervision->grace;
}

static Ending watch(Attempt *attempt) {
    const Supervision *all = attempt->supervision;
    const Child *launcher = &attempt->launcher;
    for (double stop_sent = INFINITY;;) {
        look(attempt);
        const double silence = attempt->now - attempt->last_heard;
        if (attempt->end) return ENDING_STATUS;
        /* A run may outlive the process that started it. */
        if (launcher->has_exited && (launcher->output < 0 || silence > all->grace)) return ENDING_LOST;
        if (attempt->is_heard && silence > all->stall_timeout) return ENDING_STALLED;
        if (!attempt->is_heard && (silence > all->start_timeout || clock_seconds() > all->deadline))
            return ENDING_UNSTARTED;
        if (is_stop_unheeded(attempt, &stop_sent)) return ENDING_CALLED_OFF;
        if (attempt->has_resumed && all->failures >= MOST_FAILURES) return ENDING_CALLED_OFF;
    }
}

static bool has_status(const Attempt *attempt, TurbidStatus status) {
    return attempt->launcher.has_exited && attempt->launcher.status == (int)status;
}

/* A launcher that outlasts its run is stuck in its own clean-up, where SIGTERM makes Open MPI 4 crash. */
static void end_processes(Attempt *attempt) {
    if (attempt->end) kill(attempt->launcher.pid, SIGKILL);
    child_terminate(&attempt->launcher);
    for (const double end = attempt->now + attempt->supervision->grace;
         attempt->now < end && (attempt->launcher.output >= 0 || children_live());)
        look(attempt);
    const bool is_done = attempt->end == BEACON_STATUS && attempt->status == TURBID_OK;
    children_kill(!is_done && *attempt->supervision->stop_signals < 2);
    child_close(&attempt->launcher);
}

static Outcome conclude(Attempt *attempt, Ending ending) {
    for (const double end = attempt->now + attempt->supervision->grace;
         attempt->end && !attempt->launcher.has_exited && attempt->now < end;)
        look(attempt);
    /* A launcher that has lost no rank repeats the run's status. Any rank may refuse to join, with 2. */
    const bool is_stopped = attempt->end == BEACON_CUT_SHORT && has_status(attempt, TURBID_UNFINISHED);
    const bool is_refused = !attempt->supervision->has_begun && attempt->end != BEACON_LOCKED &&
                            has_status(attempt, TURBID_BAD_INPUT);
    const int launcher_status = attempt->launcher.has_exited ? attempt->launcher.status : -1;
    end_processes(attempt);
    Outcome outcome = {ending == ENDING_STATUS ? ENDING_LOST : ending, launcher_status, attempt->has_resumed};
    if (attempt->end == BEACON_LOCKED) outcome.ending = ENDING_LOCKED;
    if (attempt->end == BEACON_STATUS) outcome.status = attempt->status;
    if (attempt->end == BEACON_STATUS || is_stopped || is_refused) outcome.ending = ENDING_STATUS;
    return outcome;
}

bool attempt_run(Supervision *supervision, char *const *words, Outcome *outcome, TurbidError *error) {
    Attempt attempt = {.supervision = supervision};
    attempt.summary = open_memstream(&attempt.text, &attempt.text_size);
    if (!attempt.summary) return fail(error, "out of memory");
    bool ok = child_start(&attempt.launcher, words, false, error);
    if (ok) *outcome = conclude(&attempt, watch(&attempt));
    if (ferror(attempt.summary)) ok = fail(error, "out of memory for the summary");
    fclose(attempt.summary);
    free(attempt.text);
    return ok;
}
