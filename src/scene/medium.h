/* A scene's media, with their optical and thermal properties. */
#ifndef TURBID_SCENE_MEDIUM_H
#define TURBID_SCENE_MEDIUM_H

#include "scene/basics.h"

/* A user's absorption spectrum: rows of a wavelength in nm and mua per `units`. */
typedef struct {
    char name[NAME_SIZE];
    NumberTable table;
    Units units;
} Spectrum;

/* The name is that of a spectrum, or one of those in spectra.h. */
typedef struct {
    char name[NAME_SIZE];
    double amount;
} Absorber;

/* musp = musp_500 (wavelength / 500 nm)^-power */
typedef struct {
    bool is_given;
    double musp_500, power;
} Scattering;

/* Spheres of one radius, of a log-normal distribution with that median, or of several sizes. */
typedef struct {
    bool is_given;
    double radius, geometric_sd; /* um; 1 for one size */
    NumberTable sizes;           /* rows of a radius and a share by number */
    double n, k;
} Mie;

/* In SI units, whatever the scene's. All zeros if it was not given. */
typedef struct {
    double conductivity, heat_capacity, perfusion; /* W/(m K), J/(m^3 K), 1/s */
    double frequency_factor, activation_energy;    /* of Arrhenius damage: 1/s, J/mol; 0 for none */
} Thermal;

enum { MAX_BANDS = 32 };

/* Of emitted light. */
typedef struct {
    char name[NAME_SIZE];
    double wavelength; /* in nm; 0 if not given */
} Band;

/* What a tally or detector counts: one of these, or a band, counted from 1. Heat is of both lights. */
typedef uint32_t LightChoice;
enum { LIGHT_EXCITATION, LIGHT_EMISSION = MAX_BANDS + 1, LIGHT_HEAT };

/* All zeros if it was not given. */
typedef struct {
    bool is_given;
    double mua; /* its part of the medium's */
    double yield, lifetime;
    double spectrum[MAX_BANDS]; /* its photons in each of the scene's bands, to any scale */
} Fluorophore;

/* What a medium has for emitted light in place of its own keys; NAN for each that is not given. */
typedef struct {
    char name[NAME_SIZE]; /* of a band, or empty for all */
    double mua, mus, musp, g;
    bool is_given;
} EmissionOptics;
#define NO_EMISSION_OPTICS .mua = NAN, .mus = NAN, .musp = NAN, .g = NAN

typedef enum { COOLING_NOT_GIVEN, COOLING_INSULATED, COOLING_HELD, COOLING_COOLED } CoolingKind;

typedef struct {
    CoolingKind kind;
    double transfer; /* of a cooled surface, in W/(m^2 K) */
} Cooling;

/* All zeros if it was not given. */
typedef struct {
    double body_temperature; /* degrees Celsius */
    Cooling surface;
    Cooling sides[6]; /* in its place, for what faces one way; in the order of a Geometry's walls */
} Heat;

typedef struct {
    char name[NAME_SIZE];
    double mua, mus; /* per length */
    double g, n;
    double g2, weight2;      /* a second Henyey-Greenstein term, and its share */
    NumberTable phase_table; /* in place of both: degrees or cosines, and values per solid angle */
    double musp;             /* kept, to be stored in place of mus, if a sweep may change g; otherwise 0 */
    /* If these are given, mua and mus follow from them, and they are stored instead. */
    Absorber *absorbers; /* by name */
    size_t absorber_count;
    Scattering scattering;
    /* If one of these two is given, phase_table and matrix_ratios follow from it, and it is stored instead.
     */
    Mie mie;
    NumberTable scattering_matrix;
    NumberTable matrix_ratios; /* see medium_matrix */
    bool has_density;
    double density, host_mua;  /* spheres per um^3, and mua without them; stored in place of mus and mua */
    bool depolarises;          /* light that it scatters is unpolarised */
    double brownian_diffusion; /* of its scatterers, in length^2 / s */
    Fluorophore fluorophore;
    EmissionOptics emission, *bands; /* for all emitted light, and for some bands */
    size_t band_count;
    Thermal thermal;
    double grueneisen;
    bool has_grueneisen;
} Medium;

#endif
