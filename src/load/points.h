/* From a draft with a `sweep` to the scene of each point. */
#ifndef TURBID_LOAD_POINTS_H
#define TURBID_LOAD_POINTS_H

#include "config/keys.h"
#include "formats/draft.h"
#include "load/input.h"

/* Reads the draft's tree, with or without a sweep, into the run's scene and files. */
bool points_read(const Document *document, const Image *image, bool is_stored, InputRun *run,
                 TurbidError *error);
bool stored_read_with(const char *name, const char *text, Settings settings, Scene *scene,
                      TurbidError *error);

/* These only write: points_read takes both keys out of the tree first. */
extern const ValueType SWEEP_VALUE, REUSE_PATHS_VALUE;

#endif
