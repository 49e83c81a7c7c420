/* The options that `run` and `check` share. */
#ifndef TURBID_CLI_SCENE_OPTIONS_H
#define TURBID_CLI_SCENE_OPTIONS_H

#include "cli/command.h"
#include "load/input.h"
#include "run/run.h"

/* clang-format off */
#define THREADS_OPTION                                                                                       \
    {"threads", 0, "T", "threads per rank (default OMP_NUM_THREADS, else the rank's share of cores)"}
#define SCENE_OPTIONS                                                                                        \
    {"photons", 'n', "N", "how many photons to launch, such as 1000000 or 2.5e9"},                           \
    {"seed", 0, "S", "the seed of the random numbers, of 64 bits (default: as in the input)"},                              \
    {"set", 0, "KEY=VALUE", "override a key of the input, as in media.milk.mua=0.01; repeatable"},           \
    {"scoring", 0, "MODE", "histogram (the default): every rank holds all bins; events: each holds a share"}, \
    {"no-error-bars", 0, NULL, "save 8 bytes per bin: the tallies get no standard errors"},                  \
    THREADS_OPTION
/* clang-format on */

/* Those of --set, with room for one for each other option. The caller frees the list. */
bool settings_from_arguments(const Arguments *arguments, Settings *settings, TurbidError *error);
/* Reads the runs that the first operand names, with --set, --photons and --seed applied. */
bool runs_from_arguments(const Arguments *arguments, InputRuns *runs, TurbidError *error);
bool run_options_from_arguments(const Arguments *arguments, RunOptions *options, TurbidError *error);

#endif
