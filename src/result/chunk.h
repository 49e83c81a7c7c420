/* How a tally's arrays are cut into chunks, each of which is read and checked as a whole. */
#ifndef TURBID_RESULT_CHUNK_H
#define TURBID_RESULT_CHUNK_H

#include "base/range.h"
#include "scene/scene.h"

/* The bins, numbered in C order, that share a chunk with this one. */
Range tally_chunk(const Tally *tally, uint64_t bin);

#endif
