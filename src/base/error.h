/* Errors are returned: a function that fails sets a TurbidError, and gives false or NULL. */
#ifndef TURBID_BASE_ERROR_H
#define TURBID_BASE_ERROR_H

#include <stdbool.h>
#include <turbid/error.h>

void error_set(TurbidError *error, TurbidStatus status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Each evaluates to false, for `return fail(error, ...)`. */
#define fail(error, ...) (error_set(error, TURBID_FAILED, __VA_ARGS__), false)
#define refuse(error, ...) (error_set(error, TURBID_BAD_INPUT, __VA_ARGS__), false)

/* Returns false from the caller if the call, which has then set the error, does. */
#define TRY(call)                                                                                            \
    do {                                                                                                     \
        if (!(call)) return false;                                                                           \
    } while (0)

/* The name of an option, within the text of a message. The command shows it as its flag. */
#define OPTION(name) "`" name "`"

#endif
