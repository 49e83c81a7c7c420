/* The absorption spectra that are built in. */
#ifndef TURBID_SCENE_SPECTRA_DATA_H
#define TURBID_SCENE_SPECTRA_DATA_H

#include <stddef.h>

#define OXYHAEMOGLOBIN_NAME "oxyhaemoglobin"
#define DEOXYHAEMOGLOBIN_NAME "deoxyhaemoglobin"

/* mua in 1/cm is to_per_cm * value / wavelength^power, where the value is linear between the pairs. */
typedef struct {
    const char *name;
    const double *pairs; /* a wavelength in nm, and a value; the wavelengths all rise or all fall */
    size_t rows;
    double to_per_cm, power;
} Curve;

/* Ends with one that has no name. */
extern const Curve PUBLISHED_SPECTRA[];

#endif
