/* A periodic surface and the plane wave that lights it, as plain data. Lengths are in its `units`. */
#ifndef TURBID_RCWA_GRATING_H
#define TURBID_RCWA_GRATING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { GRATING_UM, GRATING_NM } GratingUnits;

typedef struct {
    double n, k; /* k > 0 absorbs */
} ComplexIndex;

typedef enum { MOTIF_LINE, MOTIF_RECTANGLE, MOTIF_DISK, MOTIF_CONE } MotifType;

/* One of a layer's shapes. None overlaps another, or its own copy in the next cell. A line runs along y. */
typedef struct {
    MotifType type;
    double center[2];                 /* from the centre of the cell */
    double width, length;             /* along x, and for a rectangle along y */
    double radius;                    /* of a disk */
    double top_radius, bottom_radius; /* of a cone */
    ComplexIndex n;
} Motif;

typedef struct {
    double thickness;
    ComplexIndex n;
    uint64_t slices; /* of equal thickness; in each, a cone is the disk of its mid-height radius */
    Motif *shapes;
    size_t shape_count;
} GratingLayer;

/* An order whose n sin(theta) is below this goes along z, and its azimuth is 0. */
#define ALONG_NORMAL 1e-12

/* Degrees. The electric field is at `polarization` to the plane of incidence: 0 is p, and 90 is s. */
typedef struct {
    double wavelength; /* in vacuum */
    double theta, phi, polarization;
} PlaneWave;

typedef struct {
    GratingUnits units;
    double period[2];              /* the second is 0 for a line grating */
    ComplexIndex n_above, n_below; /* the first does not absorb */
    GratingLayer *layers;          /* from the top */
    size_t layer_count;
    PlaneWave light;
    uint64_t orders; /* harmonics from -orders to orders on each periodic axis */
    /* Above 0, the solver raises the orders until the truncation error is this small. `orders` is then their
     * limit in the input, and `max_orders` that which the user has set, or 0. */
    double tolerance;
    uint64_t max_orders;
} Grating;

void grating_free(Grating *grating);

/* The orders [m, n] from `first` to `last`, both included. They are numbered in C order. */
typedef struct {
    int32_t first[2], last[2];
} OrderBox;

static inline size_t box_orders(OrderBox box) {
    return (size_t)(box.last[0] - box.first[0] + 1) * (size_t)(box.last[1] - box.first[1] + 1);
}

/* The wave vector of an order along x and y, over the wavenumber in vacuum. */
void order_wave_vector(const Grating *grating, int32_t m, int32_t n, double along[2]);
/* The greatest wave vector that travels in a material, over that in vacuum; 0 in a metal. */
double index_reach(ComplexIndex index);
/* Whether it is one of the harmonics, and travels above or below. */
bool order_propagates(const Grating *grating, int32_t m, int32_t n);
/* The least that holds [0, 0] and every order that propagates. */
OrderBox propagating_orders(const Grating *grating);

#endif
