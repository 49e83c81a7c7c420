/* The scattering matrix and the cross sections of a suspension of spheres. */
#ifndef TURBID_SCENE_MIE_H
#define TURBID_SCENE_MIE_H

#include "scene/scene.h"
#include "scene/table_set.h"

/* These bound the work: the greatest size parameter, and the terms of the series of all sizes. */
enum { MAX_SIZE_PARAMETER = 2000, MAX_MIE_TERMS = 250000 };

typedef struct {
    SharedTable *phase, *ratios;           /* a Medium's phase_table and matrix_ratios */
    double scattering, absorption, volume; /* of the mean sphere, in um^2 and um^3 */
} MieOptics;

/* In um. That of a log-normal distribution is where its tail is cut off. */
double mie_largest_radius(const Medium *medium, double wavelength);
/* Per um, in the medium; the wavelength is in nm. */
double mie_wavenumber(const Medium *medium, double wavelength);
/* False when memory runs out. Even then, the optics are to be released. */
bool mie_optics(const Medium *medium, double wavelength, MieOptics *optics);
void mie_optics_release(const MieOptics *optics);

#endif
