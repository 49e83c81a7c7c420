/* The summary as `run` and `info` print it. */
#ifndef TURBID_CLI_REPORT_H
#define TURBID_CLI_REPORT_H

#include "cli/command.h"
#include "result/result.h"

#define JSON_OPTION                                                                                          \
    { "json", 0, NULL, "print the summary as one line of JSON" }

/* Prints the summary of the result at `path` on stdout, as --json asks, and any warnings on stderr. */
bool report_result(const Arguments *arguments, const char *path, const Result *result, TurbidError *error);
/* Its parts. The first is for a grating. */
bool report_gratings(const char *path, const Result *result, bool as_json, TurbidError *error);
bool report_json(const Result *result, TurbidError *error);
void report_sweep(const SweepGrid *grid);

/* Fails with the status of an unfinished run, whose summary has been printed. */
bool report_unfinished(const char *folder, const Result *result, TurbidError *error);
void report_warning(const char *message);

#endif
