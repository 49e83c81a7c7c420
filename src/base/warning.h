/* Tells the caller of trouble that does not end a call. */
#ifndef TURBID_BASE_WARNING_H
#define TURBID_BASE_WARNING_H

/* Zeroed, it drops the warnings. The callback may be called on any thread. */
typedef struct {
    void (*callback)(void *context, const char *message);
    void *context;
} Warner;

void warn_with(Warner warner, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
