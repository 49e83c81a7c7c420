/* A text file of any size, read a line of words at a time. Messages name the line, but not the file. */
#ifndef TURBID_FORMATS_TEXT_WORD_FILE_H
#define TURBID_FORMATS_TEXT_WORD_FILE_H

#include "base/error.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_LINE_BYTES = 1024 };

/* Refuses all but a plain file that can be read, so that nothing waits on a pipe. */
bool plain_file_size(const char *path, uint64_t *bytes, TurbidError *error);

typedef struct {
    FILE *file;
    uint64_t bytes, line; /* the file's size, and the number of the last line read */
    size_t count;         /* of that line's words; 0 at the end of the file */
    const char *words[MAX_LINE_BYTES / 2];
    char text[MAX_LINE_BYTES + 1];
} WordFile;

/* Passes over a byte-order mark. Close it even after a failure. */
bool word_file_open(const char *path, WordFile *file, TurbidError *error);
void word_file_close(WordFile *file);
/* Takes the next line that is not blank. */
bool word_file_next(WordFile *file, TurbidError *error);
/* Refuses a word that is not a finite number. */
bool word_file_number(const WordFile *file, size_t word, double *number, TurbidError *error);

#define refuse_words(error, file, format, ...)                                                               \
    refuse(error, "line %" PRIu64 ": " format, (file)->line, __VA_ARGS__)

#endif
