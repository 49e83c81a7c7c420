/* A scene's options, parsed and checked: how it is to run, and where its files go. */
#ifndef TURBID_API_REQUEST_H
#define TURBID_API_REQUEST_H

#include "api/options.h"
#include "run/options.h"

/* It borrows the texts of its options. */
typedef struct {
    RunOptions run;                  /* without its checkpoint, its ways to stop and its callbacks */
    const char *input;               /* the path; NULL for a scene that was not read from a file */
    const char *output, *checkpoint; /* NULL unless given */
    bool saves, force;
    double checkpoint_interval, max_time, rank_timeout; /* in seconds; the first two are 0 unless given */
    uint64_t only_run;                                  /* counted from 1; 0 for all */
} Request;

/* The names of the options that it reads, as option_check takes them. */
extern const char *const REQUEST_OPTIONS[];

bool request_read(Options options, Request *request, TurbidError *error);
/* Refuses the options that only the other kind of problem has. */
bool request_suits(Options options, ProblemKind kind, TurbidError *error);

#endif
