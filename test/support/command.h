/* Shell commands and files in a temporary folder, which is fresh for each test and removed when the test
 * passes. Every string returned lives until the test ends. */
#ifndef TURBID_TEST_COMMAND_H
#define TURBID_TEST_COMMAND_H

#include <stdint.h>

/* The start of a command, followed by the count of ranks: command_run(MPIRUN "%d " TURBID " run", 3). */
#define MPIRUN                                                                                               \
    "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 timeout -k 5 120 mpirun --oversubscribe -np "
/* `make test` sets both variables. */
#define TURBID "\"$TURBID_BUILD/turbid\""
#define TEST_PROGRAM(name) "\"$TURBID_BUILD/test/programs/" name "\""
#define SOURCE_FILE(path) "\"$TURBID_SOURCE/" path "\""

typedef struct {
    int32_t status; /* as the shell reports it: 128 + n after signal n */
    const char *out, *err;
} Command;

/* Runs the command with `sh` in the folder, with nothing on its standard input. */
Command command_run(const char *format, ...) __attribute__((format(printf, 1, 2)));

const char *test_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The absolute path of a file in the folder. */
const char *folder_path(const char *name);
void folder_write(const char *name, const char *text);
const char *folder_read(const char *name);

#endif
