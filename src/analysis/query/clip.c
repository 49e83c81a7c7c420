#include "analysis/query/clip.h"

#include <string.h>

/* A tetrahedron is known by its volume and the heights of its corners in each half-space. */
typedef struct {
    double heights[4][MAX_HALF_SPACES], volume;
    size_t first_space; /* it lies within those before this one */
} Tetrahedron;

/* It can be split at 4 edges by each plane, and each split leaves one half waiting. */
enum { MOST_WAITING = 1 + 4 * MAX_HALF_SPACES };

/* The cube is six tetrahedra, each a walk along its three axes in another order. */
static Tetrahedron sixth_of_cube(const HalfSpace *spaces, size_t count, size_t part) {
    Tetrahedron sixth = {.volume = 1.0 / 6};
    for (size_t i = 0; i < count; i++) {
        const double *slopes = spaces[i].slopes;
        sixth.heights[0][i] = spaces[i].height - (slopes[0] + slopes[1] + slopes[2]) / 2;
        for (size_t step = 0; step < 3; step++)
            sixth.heights[step + 1][i] = sixth.heights[step][i] + slopes[(part + step * (1 + part / 3)) % 3];
    }
    return sixth;
}

/* The half that keeps the corner `kept`, when its edge to `moved` is cut where it meets the plane. */
static Tetrahedron half_of(Tetrahedron whole, size_t kept, size_t moved) {
    const size_t space = whole.first_space;
    const double *from = whole.heights[kept];
    double *to = whole.heights[moved];
    const double share = from[space] / (from[space] - to[space]);
    for (size_t i = 0; i < MAX_HALF_SPACES; i++) to[i] = from[i] + share * (to[i] - from[i]);
    to[space] = 0;
    whole.volume *= share;
    return whole;
}

static double clipped_volume(Tetrahedron whole, size_t count) {
    Tetrahedron waiting[MOST_WAITING];
    waiting[0] = whole;
    size_t left = 1;
    double volume = 0;
    while (left) {
        Tetrahedron next = waiting[--left];
        if (next.first_space == count) {
            volume += next.volume;
            continue;
        }
        size_t inside = 4, outside = 4;
        for (size_t corner = 0; corner < 4; corner++) {
            if (next.heights[corner][next.first_space] > 0) inside = corner;
            if (next.heights[corner][next.first_space] < 0) outside = corner;
        }
        if (inside == 4) continue;
        if (outside == 4) {
            next.first_space++;
            waiting[left++] = next;
            continue;
        }
        waiting[left++] = half_of(next, inside, outside);
        waiting[left++] = half_of(next, outside, inside);
    }
    return volume;
}

double clip_cube(const HalfSpace *spaces, size_t count) {
    double volume = 0;
    for (size_t part = 0; part < 6; part++)
        volume += clipped_volume(sixth_of_cube(spaces, count, part), count);
    return volume;
}

double clip_tetrahedron(double heights[4][MAX_HALF_SPACES], size_t count) {
    Tetrahedron whole = {.volume = 1};
    memcpy(whole.heights, heights, sizeof whole.heights);
    return clipped_volume(whole, count);
}
