/* A file that appears under its name only when it is whole and on the disk. */
#ifndef TURBID_BASE_OUTPUT_FILE_H
#define TURBID_BASE_OUTPUT_FILE_H

#include "base/error.h"

#include <limits.h>

typedef struct {
    char target[PATH_MAX];
    char temporary[PATH_MAX]; /* write here, by name, and close before output_file_finish */
    int mark;                 /* of a hidden one, from output_file_begin: see base/temporary.h */
} OutputFile;

typedef enum {
    OUTPUT_REPLACE,
    /* If the name is taken, use the first free one of NAME.1.EXT, NAME.2.EXT, ... and update `target`. */
    OUTPUT_KEEP_BOTH
} OutputMode;

/* Creates an empty temporary file beside `path`. Refuses, as bad input, a path that cannot be written or that
 * names anything but a regular file. Others may read it only if they may read the file that it is to replace.
 */
bool output_file_begin(OutputFile *file, const char *path, TurbidError *error);
/* Syncs the file, and gives it its name and the permissions of the file that it replaces. On failure the
 * temporary file is removed. */
bool output_file_finish(OutputFile *file, OutputMode mode, TurbidError *error);
void output_file_discard(const OutputFile *file);

/* Refuses what output_file_begin would, and a disk that is full. Leaves nothing behind. */
bool output_file_probe(const char *path, TurbidError *error);

/* Removes the temporary files that killed writers left beside `path`. It lists the whole folder. */
void output_file_sweep(const char *path);

/* True if both exist and are one file, by whatever names. */
bool same_file(const char *one, const char *other);

#endif
