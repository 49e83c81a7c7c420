/* Mie's series for one sphere, as in chapter 4 of Bohren and Huffman: fields go as exp(-i omega t). */
#ifndef TURBID_SCENE_MIE_SERIES_H
#define TURBID_SCENE_MIE_SERIES_H

#include <stdbool.h>
#include <stddef.h>

/* C's own complex division differs between machines in its last bits. */
typedef struct {
    double re, im;
} Phasor;

typedef struct {
    Phasor a, b;
} MieTerm;

typedef struct {
    size_t count;
    MieTerm *terms; /* from order 1; from malloc */
} MieSeries;

/* Cross sections times k^2 / (2 pi), which are the efficiencies times x^2 / 2. `moment` is g times the first.
 */
typedef struct {
    double scattering, extinction, moment;
} MieSections;

/* pi_n and tau_n, each times (2n + 1) / (n (n + 1)). */
typedef struct {
    double pi, tau;
} AngularTerm;

enum { MIE_S11, MIE_S12, MIE_S33, MIE_S34, MIE_ELEMENTS };

size_t mie_term_count(double x);
/* For a size parameter and a relative index n + ik. False when memory runs out. */
bool mie_series(double x, Phasor index, MieSeries *series);
MieSections mie_sections(const MieSeries *series);
void mie_angular_terms(double cosine, size_t count, AngularTerm *terms);
/* Adds `weight` times the sphere's matrix at that angle. S11 integrates over the cosine to `scattering`. */
void mie_add_matrix(const MieSeries *series, const AngularTerm *angular, double weight,
                    double elements[MIE_ELEMENTS]);

#endif
