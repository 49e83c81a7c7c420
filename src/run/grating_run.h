#include "run/run.h"

static inline bool run_gratings(Communicator *comm, GratingSweep *gratings, const RunOptions *options,
                                ModeTableOptions table, Result *result, TurbidError *error) {
    RunOptions all = *options;
    all.modes = table;
    all.modes.is_off = !table.folder_bytes;
    all.background = &background_of_command;
    return run_problem(comm, grating_problem(gratings), &all, result, error);
}
