/* Where each run of an input is saved. */
#ifndef TURBID_API_PATHS_H
#define TURBID_API_PATHS_H

#include "api/request.h"
#include "load/input.h"

#include <limits.h>

/* Each is empty if the run writes no such thing. */
typedef struct {
    char result[PATH_MAX], checkpoint[PATH_MAX], mco[PATH_MAX];
} RunPaths;

/* The folder that the output names, or NULL if it names a file or is not given. */
const char *output_folder(const Request *request, const InputRuns *runs);
bool run_paths(const Request *request, const InputRuns *runs, size_t index, RunPaths *paths,
               TurbidError *error);
/* Refuses a path that two outputs or checkpoints would share. */
bool run_paths_check(const Request *request, const InputRuns *runs, TurbidError *error);

/* Removes what killed writers left in the folders of the outputs. */
bool run_paths_sweep(const Request *request, const InputRuns *runs, TurbidError *error);

#endif
