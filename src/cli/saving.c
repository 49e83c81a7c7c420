#include "cli/saving.h"

#include "base/clock.h"
#include "cli/report.h"
#include "cli/stop.h"
#include "config/number.h"

#include <inttypes.h>
#include <string.h>

/* In seconds. A shorter timeout would take a busy rank for a lost one. */
static const double SHORTEST_TIME = 0.001, SHORTEST_RANK_TIMEOUT = 0.5, LONGEST_TIME = 1e9;

/* Leaves `seconds` alone if the option is not given. */
static bool seconds_option(const Arguments *arguments, const char *name, double least, double *seconds,
                           TurbidError *error) {
    const char *text = option_value(arguments, name);
    if (!text || (parse_real(text, seconds) && *seconds >= least && *seconds <= LONGEST_TIME)) return true;
    if (strchr(text, ',')) return refuse(error, "--%s: '%s' " COMMA_ADVICE, name, text);
    return refuse(error, "--%s must be a number of seconds from %g to %g, not '%s'", name, least,
                  LONGEST_TIME, text);
}

bool saving_from_arguments(const Arguments *arguments, Communicator *comm, Checkpoint *checkpoint,
                           RunOptions *options, TurbidError *error) {
    *checkpoint = checkpoint_of((CheckpointOptions){.is_temporary = !option_value(arguments, "checkpoint"),
                                                    .starts_afresh = option_value(arguments, "force") != NULL,
                                                    .warn = report_warning,
                                                    .alarms = stop_alarms(),
                                                    .holds_work = stop_deferral()});
    options->checkpoint = checkpoint;
    options->stop = stop_flag();
    double most = 0, timeout = DEFAULT_RANK_TIMEOUT;
    if (!seconds_option(arguments, "checkpoint-every", SHORTEST_TIME, &checkpoint->options.interval, error) ||
        !seconds_option(arguments, "max-time", SHORTEST_TIME, &most, error) ||
        !seconds_option(arguments, "rank-timeout", SHORTEST_RANK_TIMEOUT, &timeout, error))
        return false;
    if (most > 0) {
        options->deadline = clock_seconds() + most;
        stop_at(options->deadline);
    }
    comm_set_timeout(comm, timeout);
    return true;
}

bool save_result(const Arguments *arguments, const Communicator *comm, const RunOutput *output,
                 Checkpoint *checkpoint, const Result *result, TurbidError *error) {
    for (uint32_t i = 0; i < comm_losses(comm); i++)
        fprintf(stderr, "turbid: warning: rank %" PRIu32 " was lost, and the others took over its work\n",
                comm_loss(comm, i));
    const char *folder = checkpoint->options.folder;
    if (!summary_is_done(&result->summary))
        return report_result(arguments, folder, result, error) && report_unfinished(folder, result, error);
    const bool is_saved = run_output_save(output, result, error);
    checkpoint_finish(checkpoint, result, is_saved);
    if (is_saved) *stop_deferral() = false;
    return is_saved;
}

void keep_result(const RunOutput *output, Checkpoint *checkpoint, const Result *held) {
    fprintf(stderr, "turbid: %s already holds this run, and is kept\n", output->path);
    checkpoint->options.result = output->path;
    checkpoint_settle(checkpoint, held);
}
