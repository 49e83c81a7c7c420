/* A scene that needs no libyaml to read. x86-64 and AArch64 lay it out alike. The model's arrays follow it,
 * and then its geometry's. */
#ifndef TURBID_TEST_NEON_FLAT_SCENE_H
#define TURBID_TEST_NEON_FLAT_SCENE_H

#include "transport/model.h"

typedef struct {
    uint64_t photons, counters, geometry_bytes;
    Model model;
} FlatScene;

#endif
