/* What `run` and `grating` share: the options for checkpoints and stops, and handing over a result. */
#ifndef TURBID_CLI_SAVING_H
#define TURBID_CLI_SAVING_H

#include "cli/command.h"
#include "run/output.h"
#include "run/run.h"

/* clang-format off */
#define SAVING_OPTIONS                                                                                       \
    {"checkpoint", 0, "DIR", "save progress in this folder, and keep it (default OUTPUT.checkpoint)"},                \
    {"checkpoint-every", 0, "SECONDS", "the time between saves (default 10 to 60, more if they are slow)"},    \
    {"max-time", 0, "SECONDS", "save and stop after this long, with exit status 75"},                        \
    {"rank-timeout", 0, "SECONDS", "the silence after which a rank counts as lost (default 5)"},             \
    {"force", 0, NULL, "replace an existing output or checkpoint, but never the input"},                  \
    {"quiet", 0, NULL, "print no progress"}
/* clang-format on */

/* Gives the options their ways to stop, and `checkpoint`, which still lacks its folder. */
bool saving_from_arguments(const Arguments *arguments, Communicator *comm, Checkpoint *checkpoint,
                           RunOptions *options, TurbidError *error);

/* On rank 0, after a run: writes a finished result, and reports and fails for an unfinished one. */
bool save_result(const Arguments *arguments, const Communicator *comm, const RunOutput *output,
                 Checkpoint *checkpoint, const Result *result, TurbidError *error);
/* On rank 0, in place of a run that the output already holds. */
void keep_result(const RunOutput *output, Checkpoint *checkpoint, const Result *held);

#endif
