/* Where each run of an input is saved. */
#ifndef TURBID_CLI_RUN_PATHS_H
#define TURBID_CLI_RUN_PATHS_H

#include "cli/command.h"
#include "load/input.h"

#include <limits.h>

typedef struct {
    char result[PATH_MAX], checkpoint[PATH_MAX];
    char mco[PATH_MAX]; /* empty if the run has none */
} RunPaths;

/* The folder that --output names, or NULL if it names a file or is not given. */
const char *output_folder(const Arguments *arguments, const InputRuns *runs);
bool run_paths(const Arguments *arguments, const InputRuns *runs, size_t index, RunPaths *paths,
               TurbidError *error);
/* Refuses a path that two outputs or checkpoints would share. */
bool run_paths_check(const Arguments *arguments, const InputRuns *runs, TurbidError *error);

#endif
