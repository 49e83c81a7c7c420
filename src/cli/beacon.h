/* What rank 0 tells `turbid supervise`. It writes marked lines to its standard output, as the launcher may
 * offer no other way from that host. */
#ifndef TURBID_CLI_BEACON_H
#define TURBID_CLI_BEACON_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* A line is the mark, a letter for its kind, and a number or a text. */
typedef enum {
    BEACON_ALIVE = 'a',   /* four times a second, whatever the run is doing; 1 if it has been asked to stop */
    BEACON_RESUMED = 'r', /* a run computes, and has taken over so many items from its checkpoint */
    BEACON_TEXT = 't',    /* a piece of a summary */
    BEACON_LINE = 'l',    /* a piece that ends a line */
    BEACON_SUMMARY = 's', /* the summary is whole; 1 if its run is finished */
    BEACON_STATUS = 'x',  /* the command's exit status */
    BEACON_LOCKED = 'k',  /* in place of status 2: another run holds the checkpoint */
    BEACON_CUT_SHORT =
        'c' /* in place of status 75: the stop may be the work of a launcher that lost a rank */
} BeaconKind;

/* Until this is called, the next three do nothing. */
bool beacon_start(TurbidError *error);
void beacon_resumed(uint64_t items);
void beacon_summary(const char *text, bool is_finished);
/* `failure` is NULL for success. */
void beacon_end(const TurbidError *failure);

typedef struct {
    BeaconKind kind;
    const char *text;
    uint64_t number;
} BeaconLine;

/* False for a line that has no mark. */
bool beacon_parse(const char *line, BeaconLine *parsed);

#endif
