/* The pairs of features that make no sense together. Any other pair works: test/run/pairs_test.c runs them
 * all, and checks that docs/combinations.md has this table. */
#ifndef TURBID_SCENE_CONFLICTS_H
#define TURBID_SCENE_CONFLICTS_H

#include "base/text.h"

typedef enum {
    INFINITE_WITH_DETECTORS,
    INFINITE_WITH_SNAP,
    INFINITE_WITH_EXIT_TALLIES,
    REUSE_WITH_INNER_TALLIES,
    REUSE_WITH_SENSITIVITY,
    REUSE_WITH_FLUOROPHORE,
    EMISSION_WITH_G1,
    EMISSION_WITH_DERIVATIVES,
    EMISSION_WITH_SENSITIVITY,
    RELAUNCH_WITH_MC2_PATTERNS,
    SENSITIVITY_WITH_NEGATIVE_LIGHT,
    CONFLICT_KINDS
} ConflictKind;

typedef struct {
    const char *one, *other, *reason;
} Conflict;

extern const Conflict CONFLICTS[CONFLICT_KINDS];

/* What a refusal says. */
Text conflict_text(ConflictKind kind);

#endif
