/* The bytes of an input's own file. */
#ifndef TURBID_CONFIG_INPUT_FILE_H
#define TURBID_CONFIG_INPUT_FILE_H

#include "base/error.h"

#include <stddef.h>

enum { MAX_INPUT_MIB = 16, MAX_INPUT_BYTES = MAX_INPUT_MIB << 20 };

/* Of a file that is too long, one byte more than the most. The caller frees them; NULL on failure. */
char *input_file_read(const char *path, size_t *size, TurbidError *error);

#endif
