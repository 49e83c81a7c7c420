/* The keys that give or read polarisation, and what a scene with any of them must satisfy. */
#ifndef TURBID_SCENE_POLARISATION_H
#define TURBID_SCENE_POLARISATION_H

#include "scene/keys.h"

static inline bool has_stokes(const Source *source) { return source->stokes[0] > 0; }
static inline bool has_analyser(const Polarimeter *meter) {
    return meter->analyser.is_linear || meter->analyser.stokes[0] > 0;
}
static inline bool reads_polarisation(const Polarimeter *meter) {
    return meter->stokes || meter->mueller || has_analyser(meter);
}
/* Whether its packets carry a Stokes vector: some source gives one, or a tally or detector reads one. */
bool scene_is_polarised(const Scene *scene);
bool has_mueller_tally(const Scene *scene);

extern const ValueType STOKES_VECTOR_VALUE, ANALYSER_VALUE;
extern const char *const STOKES_FRAME_NAMES[];

/* Gives a tally the axes of its polarimeter. */
bool polarisation_finish_tally(const Node *node, Tally *tally, TurbidError *error);
bool polarisation_check(const Node *root, const Scene *scene, TurbidError *error);

#endif
