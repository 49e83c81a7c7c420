/* The waves in which fields are expanded: p and s plane waves, joined with their mirror images where the
 * grating and the light allow. */
#ifndef TURBID_RCWA_BASIS_H
#define TURBID_RCWA_BASIS_H

#include "rcwa/stack.h"

typedef struct {
    uint64_t highest[2]; /* the highest harmonic; 0 on an axis along which nothing varies */
    double incident[2];  /* the wave vector along x and y, over the wavenumber in vacuum */
    double step[2];      /* from one harmonic to the next */
    double field[2];     /* the incident electric field along x and y */
    double above;        /* the permittivity above the grating */
    double normal;       /* the incident wave vector along z */
    bool has_mirror[2];  /* on x and y */
    bool has_only_lines;
} Harmonics;

enum { WEIGHT_X, WEIGHT_Y, WEIGHT_OWN };

typedef struct {
    size_t harmonic;   /* in C order */
    double weights[3]; /* the field along x, along y, and along this harmonic's own p or s direction */
} WaveTerm;

typedef struct {
    bool is_p;
    double kx, k;          /* of the first term; k is the length of the wave vector along the surface */
    double normal_squared; /* of the wave vector along z, above the grating */
    double incident;       /* the share of the incident electric field along the surface */
    size_t term_count;
    WaveTerm terms[4];
} Wave;

/* The waves of one sector, which is a class of symmetry that is solved on its own. With a mirror, the light's
 * x and y fields lie in separate sectors, 0 and 1. Otherwise 0 is the only one. */
typedef struct {
    const Harmonics *harmonics;
    size_t sector;
    Wave *waves; /* the p waves first */
    size_t count, p_count;
} Basis;

Harmonics harmonics_of(const Grating *grating, const StackOutline *outline);

static inline size_t harmonics_on(const Harmonics *harmonics, size_t axis) {
    return 2 * harmonics->highest[axis] + 1;
}

static inline size_t harmonic_count(const Harmonics *harmonics) {
    return harmonics_on(harmonics, 0) * harmonics_on(harmonics, 1);
}

/* The direction of a harmonic's p field along the surface. Returns the length of its wave vector there. */
double harmonic_p_direction(const Harmonics *harmonics, const int64_t order[2], double direction[2]);

bool sector_is_lit(const Harmonics *harmonics, size_t sector);
/* The most waves that a sector has. */
double most_waves(const Harmonics *harmonics);
/* False when memory runs out. The caller frees `waves`. */
bool basis_build(const Harmonics *harmonics, size_t sector, Basis *basis);

/* The square of the wave vector along z in a uniform medium, without cancellation for grazing light. */
static inline Complex normal_squared_in(const Basis *basis, const Wave *wave, Complex permittivity) {
    return (permittivity - basis->harmonics->above) + wave->normal_squared;
}

/* Adds an operator on harmonics, which takes one of the weights to another, to a matrix on the first n waves.
 */
void basis_project(const Basis *basis, size_t n, size_t to, size_t from, const Complex *on_harmonics,
                   Complex *matrix);

#endif
