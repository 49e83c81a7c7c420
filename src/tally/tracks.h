/* What each replayed history has put in each counter, kept apart so that it can be squared. */
#ifndef TURBID_TALLY_TRACKS_H
#define TURBID_TALLY_TRACKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t counter;
    uint32_t history;
    double counts; /* a whole number; 0 in a free slot */
} Track;

/* A hash table. Zeroed, it is empty. The owner frees `slots`. */
typedef struct Tracks {
    Track *slots;
    size_t count, capacity;
    bool out_of_memory;
} Tracks;

/* `counts` is above 0. */
void tracks_add(Tracks *tracks, uint32_t history, uint64_t counter, double counts);

#endif
