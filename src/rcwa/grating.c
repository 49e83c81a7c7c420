#include "rcwa/grating.h"

#include <math.h>
#include <stdlib.h>

void grating_free(Grating *grating) {
    for (size_t i = 0; i < grating->layer_count; i++) free(grating->layers[i].shapes);
    free(grating->layers);
    *grating = (Grating){0};
}

void order_wave_vector(const Grating *grating, int32_t m, int32_t n, double along[2]) {
    const PlaneWave *light = &grating->light;
    const double incident = grating->n_above.n * sin(light->theta * M_PI / 180),
                 phi = light->phi * M_PI / 180;
    along[0] = incident * cos(phi) + m * light->wavelength / grating->period[0];
    along[1] = incident * sin(phi) + (n ? n * light->wavelength / grating->period[1] : 0);
}

static int32_t highest_harmonic(const Grating *grating, size_t axis) {
    return grating->period[axis] > 0 ? (int32_t)grating->orders : 0;
}

double index_reach(ComplexIndex index) {
    return index.k == 0 ? index.n : sqrt(fmax((index.n - index.k) * (index.n + index.k), 0));
}

/* Bounds the orders that are listed below the grating. A metal's n can be in the thousands, so it is the
 * bound only where given `orders` limit the list. */
static double reach_below(const Grating *grating) {
    return grating->tolerance > 0 ? index_reach(grating->n_below) : grating->n_below.n;
}

bool order_propagates(const Grating *grating, int32_t m, int32_t n) {
    if (abs(m) > highest_harmonic(grating, 0) || abs(n) > highest_harmonic(grating, 1)) return false;
    double along[2];
    order_wave_vector(grating, m, n, along);
    return hypot(along[0], along[1]) <= fmax(grating->n_above.n, reach_below(grating));
}

OrderBox propagating_orders(const Grating *grating) {
    OrderBox box = {0};
    int32_t reach[2];
    for (size_t axis = 0; axis < 2; axis++)
        reach[axis] = (int32_t)fmin(highest_harmonic(grating, axis),
                                    2 * fmax(grating->n_above.n, reach_below(grating)) *
                                            grating->period[axis] / grating->light.wavelength +
                                        1);
    for (int32_t m = -reach[0]; m <= reach[0]; m++)
        for (int32_t n = -reach[1]; n <= reach[1]; n++) {
            const int32_t order[] = {m, n};
            for (size_t axis = 0; axis < 2 && order_propagates(grating, m, n); axis++) {
                if (order[axis] < box.first[axis]) box.first[axis] = order[axis];
                if (order[axis] > box.last[axis]) box.last[axis] = order[axis];
            }
        }
    return box;
}
