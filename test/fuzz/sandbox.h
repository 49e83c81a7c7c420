/* A fuzzer's bytes as an input's file, its settings and the file that it names, in a temporary folder. */
#ifndef TURBID_TEST_FUZZ_SANDBOX_H
#define TURBID_TEST_FUZZ_SANDBOX_H

#include "load/input.h"

#include <limits.h>

/* Each target defines it. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

typedef struct {
    char text[PATH_MAX];
} SandboxPath;

/* Of a file in the folder. Every file that an input names is the one called "named". */
SandboxPath sandbox_path(const char *name);
/* The same as the option "output=PATH". */
SandboxPath sandbox_output(const char *name);

/* Both hold until the next call of sandbox_unpack. */
typedef struct {
    const char *path;
    Settings settings;
} Sample;

/* The bytes are the file `name`. After an optional line "%set" each line is a setting, and what follows an
 * optional line "%file" is the content of every file that the input names. */
Sample sandbox_unpack(const char *name, const uint8_t *bytes, size_t size);
/* A fixed scene, for which the bytes are the content of every file that it names. */
Sample sandbox_beside(const char *scene, const uint8_t *bytes, size_t size);
/* Writes one more file into the folder. */
void sandbox_write(const char *name, const void *bytes, size_t size);

#endif
