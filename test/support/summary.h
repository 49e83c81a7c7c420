/* Runs of the command, and what their JSON summaries say. */
#ifndef TURBID_TEST_SUMMARY_H
#define TURBID_TEST_SUMMARY_H

#include "sums/sums.h"
#include "support/command.h"

#include <check.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Every part of the balance but `missed` and `expired` is in play, at some ten steps a photon. */
#define QUICK_SCENE                                                                                          \
    "units: mm\nphotons: 1000\n"                                                                             \
    "media: {gel: {mua: 1, mus: 2, g: 0.7, n: 1.4}}\n"                                                       \
    "geometry: {type: cylinder, radius: 2, medium: gel}\n"                                                   \
    "source: {type: pencil, position: [-3, 0.5, 0], direction: [1, 0, 0]}\n"                                 \
    "tallies:\n"                                                                                             \
    "  map: {quantity: absorption, x: {from: -2, to: 2, bins: 40}, y: {from: -2, to: 1, bins: 60}}\n"        \
    "  shells: {quantity: fluence, radius: {from: 0, to: 3, bins: 12}}\n"                                    \
    "  all: {quantity: fluence}\n"

static inline Command succeeded(Command command) {
    ck_assert_msg(command.status == 0, "status %d: %.2000s", command.status, command.err);
    return command;
}

/* One message of turbid's, with these words in it, and nothing on stdout. A launcher may add its own. */
static inline void assert_stopped(Command command, int32_t status, const char *words) {
    const char *message = strstr(command.err, "turbid: ");
    ck_assert_msg(command.status == status && message && strstr(message, words) &&
                      !strstr(message + 1, "turbid: ") && !strstr(command.err, "HDF5-DIAG") && !*command.out,
                  "wanted status %d and '%s', got %d: %.2000s", status, words, command.status, command.err);
}

/* What follows the first key of that name. */
static inline const char *json_after(const char *json, const char *key) {
    char quoted[64];
    snprintf(quoted, sizeof quoted, "\"%s\": ", key);
    const char *found = strstr(json, quoted);
    ck_assert_msg(found, "no %s in %s", key, json);
    return found + strlen(quoted);
}

static inline double json_number(const char *json, const char *key) {
    return strtod(json_after(json, key), NULL);
}

static inline double json_balance(const char *json, const char *part) {
    return json_number(json_after(json, part), "mean");
}

static inline bool same_digest(Command one, Command other) {
    return !strncmp(json_after(succeeded(one).out, "digest"), json_after(succeeded(other).out, "digest"),
                    DIGEST_SIZE);
}

/* The summary of one point of a sweep. */
static inline Command json_line(Command sweep, size_t point) {
    const char *line = succeeded(sweep).out;
    while (point--) line = strchr(line, '\n') + 1;
    ck_assert_int_eq(*line, '{');
    return (Command){.out = line, .err = ""};
}

static inline bool same_digests(Command one, Command other, size_t points) {
    bool same = true;
    for (size_t i = 0; i < points; i++) same &= same_digest(json_line(one, i), json_line(other, i));
    return same;
}

#endif
