/* Scenes whose light is the same after any turn about the beam. */
#ifndef TURBID_SCENE_SYMMETRY_H
#define TURBID_SCENE_SYMMETRY_H

#include "scene/scene.h"

/* Whether each detector is averaged over turns about the line along z through `center`, and so gains from
 * all light that leaves at its distance from that line. It takes importance goals, layers, and sources that
 * are round, upright and on the line. `center` is set only if so. */
bool scene_averages_over_turns(const Scene *scene, double center[2]);

/* Whether the light in each of the tally's bins is the same after any turn about the first source. */
bool tally_is_round(const Scene *scene, const Tally *tally);

#endif
