/* The command line that `turbid supervise` is given: LAUNCHER... turbid run ARGUMENT... */
#ifndef TURBID_CLI_LAUNCH_LINE_H
#define TURBID_CLI_LAUNCH_LINE_H

#include "cli/command.h"

typedef struct {
    char **words;         /* up to NULL */
    size_t command, rest; /* the places of `run` or `grating`, and of what follows its arguments */
    size_t hosts, ranks;  /* the places of the values of --host and -np; 0 for none that can be changed */
    Arguments run;
} LaunchLine;

/* Refuses what the run would refuse as bad usage. Release `line->run`, also after a failure. */
bool launch_line_parse(char **words, LaunchLine *line, TurbidError *error);

/* How an attempt differs from the line as typed. */
typedef struct {
    const char *hosts; /* some of the line's hosts; NULL for all */
    double max_time;   /* 0 for the line's */
    bool drops_force;
} LineChanges;

/* These give the words as `options`. Release them with arguments_free, also after a failure. */
bool launch_line_for_run(const LaunchLine *line, LineChanges changes, Arguments *words, TurbidError *error);
/* Has the launcher start `turbid --version` on one host. */
bool launch_line_for_probe(const LaunchLine *line, const char *host, Arguments *words, TurbidError *error);

#endif
