/* The collisions of a round, and those that wait to send a probe to a camera: see probe.h. */
#ifndef TURBID_TRANSPORT_COLLISIONS_H
#define TURBID_TRANSPORT_COLLISIONS_H

#include "lanes/math.h"
#include "transport/model.h"

/* The end of a hop, before the packet turns. */
typedef struct {
    Vector position, direction;
    vfloat length; /* of the hop */
    vfloat weight, path;
    vfloat xi; /* uniform, and independent of the path so far */
    vuint cell, steps_left;
    vmask scatters;
} HopEnd;

/* The words of a probe that waits. */
typedef enum {
    PROBE_POSITION,
    PROBE_DIRECTION = PROBE_POSITION + 3,
    PROBE_STREAM = PROBE_DIRECTION + 3,
    PROBE_REGION = PROBE_STREAM + 4,
    PROBE_CELL,
    PROBE_WEIGHT,
    PROBE_PATH,
    PROBE_STEPS_LEFT,
    PROBE_SOURCE,
    PROBE_BAND,
    PROBE_NUMBER, /* among those of its round; odd for one that goes straight to the lens */
    PROBE_WORDS
} ProbeWord;

/* Few collisions send a probe, so they wait until they fill the lanes. Zeroed, none waits. */
typedef struct {
    HopEnd hops[MAX_ROUND_STEPS];
    uint32_t hop_count;
    uint32_t camera, waiting; /* all that wait are for one camera */
    uint32_t words[PROBE_WORDS][2 * LANES];
} Probes;

/* A packet has a bit for each camera whose probes count its light, until it is next turned. Later cameras
 * have no probes. The last bit is set from a collision to the next surface. */
#define HAS_COLLIDED (UINT32_C(1) << MOST_PROBED_CAMERAS)

#endif
