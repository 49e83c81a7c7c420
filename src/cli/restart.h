/* What a command takes over from an earlier one that was stopped: drawn seeds, and the leave to replace
 * files. */
#ifndef TURBID_CLI_RESTART_H
#define TURBID_CLI_RESTART_H

#include "cli/run_paths.h"
#include "run/output.h"

typedef struct {
    Overwrites overwrites; /* the caller frees its files */
    size_t stopped;        /* the run that was under way; 0 if none was */
} Restart;

/* On rank 0. Gives each run with a drawn seed the one that is stored for it. */
bool restart_find(const Arguments *arguments, InputRuns *runs, uint64_t first_photon, Restart *restart,
                  TurbidError *error);
/* As gratings_output_plan, with the consent that is given or was stored. The caller frees the consent's
 * files.
 */
bool restart_plan_gratings(RunOutput *output, const char *checkpoint, const GratingSweep *gratings,
                           Overwrites *overwrites, OutputPlan *plan, Result *held, TurbidError *error);

#endif
