/* Importance sampling: what a run aims its photons at, and the map that steers them there. */
#ifndef TURBID_SCENE_IMPORTANCE_H
#define TURBID_SCENE_IMPORTANCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { GOAL_DETECTOR, GOAL_ROI, GOAL_TALLY } GoalKind;

/* A result whose error is to be small. */
typedef struct {
    GoalKind kind;
    size_t index; /* among the scene's detectors, regions of interest or tallies */
} Goal;

/* In the order of the map's array, slowest first. */
typedef enum { MAP_SOURCE, MAP_TIME, MAP_X, MAP_Y, MAP_Z, MAP_AXES } MapAxis;

enum { MAX_MAP_EDGES = 257, MAX_MAP_VALUES = 1 << 22 };

/* A packet of weight w in a cell of importance I should be w I packets: it is split where that is above 2,
 * and plays roulette where it is below 1/2. So I is about 2 where a source's light enters. Any map gives
 * the right means, and a good one gives small errors. */
typedef struct ImportanceMap {
    uint32_t owners; /* changed atomically */
    /* At least 1. MAP_SOURCE has 1, or one for each of the scene's sources. */
    uint32_t cells[MAP_AXES];
    /* Ascending, in ns and in the scene's lengths; MAP_SOURCE has none. Cells may differ in width, but each
     * is at least 1/4096 of its axis. The first and the last cell go on for ever. */
    double edges[MAP_AXES][MAX_MAP_EDGES];
    /* If so, MAP_X is the distance from the line along z through `center`, and MAP_Y has one cell. */
    bool is_radial;
    double center[2];
    /* A packet remembers its direction for a transport length 1 / (mus (1 - g)), so the map is read that far
     * ahead of it, but no farther than this. */
    double most_lead;
    uint32_t most_round_steps; /* between two looks at the map; 0 for no limit */
    float *values;             /* finite and not negative; from malloc */
} ImportanceMap;

typedef struct {
    Goal *goals; /* none in a plain run */
    size_t goal_count;
    bool is_given; /* the input has the key, if only as `none`, so a precision target adds no goals */
    bool is_swept; /* in a point of a sweep, whose other points may have other goals, or none */
    /* NULL until it is computed or read from a result. Copies of a scene share it, and never change it. */
    ImportanceMap *map;
} Importance;

size_t importance_map_size(const ImportanceMap *map);
/* Both accept NULL. */
ImportanceMap *importance_map_share(ImportanceMap *map);
void importance_map_release(ImportanceMap *map);

#endif
