/* The entry to a compiled kernel. There is one for each geometry and instruction set: see mk/kernel.mk. */
#ifndef TURBID_BACKEND_COMMON_ENTRY_H
#define TURBID_BACKEND_COMMON_ENTRY_H

#include "parallel/engine/job.h"

/* A Job's `run`, with a Model as its context. */
typedef uint64_t KernelEntry(const void *model, Range photons, Batch *batch, const atomic_bool *cut);

#endif
