/* A medium as diffusion theory sees it. Lengths are in the scene's units. */
#ifndef TURBID_IMPORTANCE_OPTICS_H
#define TURBID_IMPORTANCE_OPTICS_H

#include "scene/geometry_kind.h"

/* Looks up materials quickly. */
typedef struct {
    const Scene *scene;
    double *mean_cosines; /* of each medium */
} Materials;

/* False when memory runs out. */
bool materials_open(Materials *materials, const Scene *scene);
void materials_close(Materials *materials);

/* mus (1 - g); 0 outside. */
double reduced_scattering(const Materials *materials, const Material *material);

typedef struct {
    double coefficient; /* D, a length */
    double mua;
} Diffusivity;

/* Diffusion does not hold in a clear medium, so D is kept below `most`. */
Diffusivity diffusivity_of(double mua, double musp, double most);
/* The flux that leaves a surface, over the fluence rate at it. */
double surface_conductance(double n, double n_outside);

/* exp(x) for x >= 0, and log2(x) for x > 0, each to a few per cent and with the same bits on any machine. */
double rough_exp(double x);
double rough_log2(double x);

#endif
