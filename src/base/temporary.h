/* The hidden files in which outputs are written, and the removal of those whose writers were killed. */
#ifndef TURBID_BASE_TEMPORARY_H
#define TURBID_BASE_TEMPORARY_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

/* Creates an empty file beside `path`, and returns a descriptor that marks it as live until it is closed; or
 * -1, with errno set. The umask applies to `mode`. */
int temporary_create(const char *path, mode_t mode, char temporary[PATH_MAX]);
/* Whether the name is one that temporary_create gives. */
bool is_temporary(const char *path);
/* Removes those beside `path` that are not live. */
void temporaries_sweep(const char *path);

/* Marks any file that is open for writing as live, until all copies of the descriptor are closed. */
bool mark_as_live(int descriptor);
/* Returns once the file is not marked, or at once if that cannot be told. */
void wait_while_live(const char *path);

/* The length of the folder part, with its final slash. */
int folder_length(const char *path);

#endif
