/* The results that the fuzzers edit: the files *.h5 in the folder that TURBID_FUZZ_RESULTS names. */
#ifndef TURBID_TEST_FUZZ_ORIGINALS_H
#define TURBID_TEST_FUZZ_ORIGINALS_H

#include "fuzz/edits.h"
#include "result/result.h"

typedef struct {
    const char *path;
    Result result; /* with its inputs and sums */
} Original;

/* Takes one byte. It also decides whether the digests of sums and of the importance map match the original's
 * from now on, whatever is edited, so that the code behind those checks is reached. */
const Original *choose_original(ByteStream *bytes);

#endif
