/* What earlier commands left of a run, looked at before it starts. */
#ifndef TURBID_RUN_SAVED_H
#define TURBID_RUN_SAVED_H

#include "run/piece.h"

/* Refuses a folder with a piece of another run. */
bool saved_is_own(const char *folder, const Stamp *stamp, TurbidError *error);
/* Whether the folder has a piece of this run, whose result has yet to be written. */
bool saved_is_unfinished(const char *folder, const Stamp *stamp);
/* The same for a grating, whose orders need not be known yet. */
bool saved_is_of_survey(const char *folder, const Survey *survey);
/* For --force: removes the pieces of other runs, and of one that is done. */
void saved_keep_unfinished(const char *folder, const Stamp *stamp);

/* Each gives `seed` that of a stored run of the scene, if there is one. */
bool saved_seed_in_folder(const char *folder, const Scene *scene, bool only_unfinished, uint64_t *seed);
bool saved_seed_in_file(const char *path, const Scene *scene, bool only_unfinished, uint64_t *seed);

#endif
