/* A result as the .mco file of MCML 1.x, with the conventions that docs/mcml.md lists. */
#ifndef TURBID_FORMATS_MCML_MCO_WRITE_H
#define TURBID_FORMATS_MCML_MCO_WRITE_H

#include "result/result.h"

#include <stdio.h>

/* Refuses a scene that an .mco cannot describe. */
bool mco_check_scene(const Scene *scene, const char *name, TurbidError *error);
/* The result has its sums and one range, and has passed that check. The file calls itself `name`. */
void mco_write(FILE *stream, const Result *result, const char *name);
/* How many photons the file holds of the scene and its seed, from `first_photon` on; 0 for any other file. */
uint64_t mco_photons_held(const char *path, const Scene *scene, uint64_t first_photon);

#endif
