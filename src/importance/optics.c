#include "importance/optics.h"

#include "scene/phase.h"

#include <math.h>
#include <stdlib.h>

bool materials_open(Materials *materials, const Scene *scene) {
    *materials = (Materials){scene, calloc(scene->media_count, sizeof(double))};
    for (size_t i = 0; materials->mean_cosines && i < scene->media_count; i++)
        materials->mean_cosines[i] = medium_mean_cosine(&scene->media[i]);
    return materials->mean_cosines;
}

void materials_close(Materials *materials) { free(materials->mean_cosines); }

double reduced_scattering(const Materials *materials, const Material *material) {
    if (!material->medium) return 0;
    return material->mus * fmax(1 - materials->mean_cosines[material->medium - materials->scene->media], 0);
}

/* D = 1 / (3 (musp + mua / 2)) after Aronson and Corngold (1999). Light falls as exp(-z sqrt(mua / D)), and a
 * map that falls faster than the light would split packets without end. So that rate is kept below mua +
 * musp, and mua is lowered with D to keep it. */
Diffusivity diffusivity_of(double mua, double musp, double most) {
    const double total = mua + musp;
    if (total < 1e-100) return (Diffusivity){most, 0};
    const double coefficient = fmax(1 / (3 * (musp + mua / 2)), mua / (total * total));
    return coefficient <= most ? (Diffusivity){coefficient, mua}
                               : (Diffusivity){most, mua * most / coefficient};
}

/* (1 - R) / (2 (1 + R)), where R is the share of diffuse light that total reflection sends back. */
double surface_conductance(double n, double n_outside) {
    const double leaves = fmin(n_outside * n_outside / (n * n), 1);
    return leaves / (2 * (2 - leaves));
}

double rough_exp(double x) {
    const double part = fmin(x, 64) / 256;
    double power = 1 + part + part * part / 2;
    for (int i = 0; i < 8; i++) power *= power;
    return power;
}

double rough_log2(double x) {
    int exponent;
    const double mantissa = frexp(x, &exponent);
    return exponent + 2 * mantissa - 2;
}
