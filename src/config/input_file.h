/* An input's files: the bytes of its own, and the paths of those that it names. */
#ifndef TURBID_CONFIG_INPUT_FILE_H
#define TURBID_CONFIG_INPUT_FILE_H

#include "base/error.h"

#include <stdio.h>

enum { MAX_INPUT_MIB = 16, MAX_INPUT_BYTES = MAX_INPUT_MIB << 20 };

/* Of a file that is too long, one byte more than the most. The caller frees them; NULL on failure. */
char *input_file_read(const char *path, size_t *size, TurbidError *error);
/* The same for a stream, which is NULL if it could not be opened. */
char *input_stream_read(FILE *file, const char *name, size_t *size, TurbidError *error);

typedef struct {
    char **paths;
    size_t count;
} InputFiles;

/* Keeps a copy of the path, unless it has one. */
bool input_files_add(InputFiles *files, const char *path, TurbidError *error);
bool input_files_add_all(InputFiles *files, const InputFiles *others, TurbidError *error);
void input_files_free(InputFiles *files);

#endif
