#include "scene/conflicts.h"

const Conflict CONFLICTS[CONFLICT_KINDS] = {
    [INFINITE_WITH_DETECTORS] = {"an infinite medium", "detectors", "it has no surface for a detector"},
    [INFINITE_WITH_SNAP] = {"an infinite medium", "snap", "it has no surface to snap to"},
    [INFINITE_WITH_EXIT_TALLIES] = {"an infinite medium", "a tally of light that leaves",
                                    "no light leaves it"},
    [REUSE_WITH_INNER_TALLIES] = {"reuse_paths", "a tally of fluence or absorption",
                                  "each point would score at every step, which is the work that reuse saves; "
                                  "it scores only light that leaves"},
    [REUSE_WITH_SENSITIVITY] = {"reuse_paths", "a sensitivity",
                                "each point would score every detected path again, step by step"},
    [REUSE_WITH_FLUOROPHORE] =
        {"reuse_paths", "a fluorophore",
         "absorption decides where light is emitted, so the points have no paths in common"},
    [EMISSION_WITH_G1] = {"a detector of emitted light", "g1",
                          "emitted light is incoherent, and makes no speckle"},
    [EMISSION_WITH_DERIVATIVES] = {"a detector of emitted light", "derivatives",
                                   "a medium's key may act on the excitation, the fluorophore and the "
                                   "emitted light, so there is no one slope; sweep the key"},
    [EMISSION_WITH_SENSITIVITY] =
        {"a detector of emitted light", "a sensitivity",
         "a bin has a mua for each light and one for the fluorophore, so there is no one sensitivity"},
    [RELAUNCH_WITH_MC2_PATTERNS] = {"relaunch", "mc2_patterns",
                                    "it would replace the missed photons of each pattern separately, "
                                    "although the patterns belong to one source"},
    [SENSITIVITY_WITH_NEGATIVE_LIGHT] = {"a sensitivity", "a negative pattern",
                                         "a sensitivity is the derivative of the signal's logarithm, and "
                                         "this signal may be zero or negative; "
                                         "make its two parts separate sources"},
};

Text conflict_text(ConflictKind kind) {
    Text text = {0};
    text_list(&text, "%s does not go with %s: %s", CONFLICTS[kind].one, CONFLICTS[kind].other,
              CONFLICTS[kind].reason);
    return text;
}
