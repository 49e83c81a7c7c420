#ifndef TURBID_TEST_EMULATION_H
#define TURBID_TEST_EMULATION_H

#include "backend/cuda/work.h"

/* Runs one thread of the block, whose clock ends the launch after so many rounds. */
typedef void EmulatedThread(const Model *model, const GpuWork *work, uint32_t block, uint64_t rounds);
/* Starts a kernel beside the host. */
cudaError_t emulation_start(EmulatedThread *run, const Model *model, GpuWork work, uint32_t multiprocessors);

#endif
