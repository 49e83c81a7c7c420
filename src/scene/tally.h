/* What a scene's tallies count, and their axes. */
#ifndef TURBID_SCENE_TALLY_H
#define TURBID_SCENE_TALLY_H

#include "scene/medium.h"

enum { STOKES_PARAMETERS = 4 };
typedef enum { FRAME_NONE, FRAME_FIXED, FRAME_MERIDIAN } StokesFrame;

/* An ideal polariser. All zeros if there is none. */
typedef struct {
    bool is_linear; /* it is given by its angle, in degrees */
    double angle;
    double stokes[STOKES_PARAMETERS]; /* or else by the light that it passes */
} Analyser;

/* How a tally or a detector reads polarisation: in at most one of these ways. */
typedef struct {
    StokesFrame stokes, mueller;
    Analyser analyser;
} Polarimeter;

/* The first three are scored along paths, and the others where light leaves. */
typedef enum {
    QUANTITY_ABSORPTION,
    QUANTITY_FLUENCE,
    QUANTITY_SENSITIVITY, /* -d ln(signal) / d mua of each bin, for each detector */
    QUANTITY_REFLECTANCE,
    QUANTITY_TRANSMITTANCE,
    QUANTITY_ESCAPE,
    QUANTITY_IMAGE,    /* what a camera sees; x and y lie in its sharp plane */
    SCORED_QUANTITIES, /* ends the names that an input may give; the rest are derived from an absorption */
    QUANTITY_TEMPERATURE,
    QUANTITY_DAMAGE,
    QUANTITY_PRESSURE
} Quantity;

/* In the order of a tally's array, slowest first. The last two have no bins but a list of frequencies, at
 * which the tally is a Fourier transform along x or time; it has at most one of them. */
typedef enum {
    AXIS_SOURCE,
    AXIS_DETECTOR,
    AXIS_STOKES,   /* I, Q, U and V */
    AXIS_INCIDENT, /* the same of the source: the columns of a Mueller matrix */
    AXIS_TIME,
    AXIS_X,
    AXIS_Y,
    AXIS_Z,
    AXIS_R,
    AXIS_RADIUS,
    AXIS_ANGLE,
    AXIS_ELEMENT, /* of a mesh; bin i is centred on i, and gets the exact path through that element */
    AXIS_SPATIAL_FREQUENCY,
    AXIS_MODULATION,
    AXIS_KINDS
} AxisKind;

typedef struct {
    uint64_t bins; /* 0 where the tally lacks this axis */
    double from, to;
    double center[3];    /* of r (which ignores z) and radius */
    double *frequencies; /* ascending, in cycles per length or MHz; owned by the scene */
} Axis;

/* A thin lens. `direction` and `x_axis` are as in a Detector. */
typedef struct {
    double position[3], direction[3], x_axis[3];
    double aperture, focus; /* its radius, and the distance to the sharp plane */
    double field[2];        /* the width and the height that it sees there */
    uint64_t pixels[2];
    bool probes; /* collisions send light to it */
} Camera;

typedef enum { METHOD_REPLAY, METHOD_ADJOINT } Method;
/* What a sensitivity in a gate or at a frequency is divided by: the signal there, or all detected power. */
typedef enum { SIGNAL_OWN, SIGNAL_STEADY } Signal;
typedef enum { COEFFICIENT_MUA, COEFFICIENT_MUSP } Coefficient;

typedef struct {
    char name[NAME_SIZE];
    Axis axes[AXIS_KINDS];
    Quantity quantity;
    LightChoice light;
    bool on_voxels; /* x, y and z are the geometry's */
    bool is_beyond; /* on voxels: light that leaves counts in the voxel that it comes to */
    bool overflow;  /* the exact sums keep, beside each axis, what fell outside that axis */
    /* Of a sensitivity. `reach` is the longest detour from a source to a detector that its fields hold. */
    Method method;
    Coefficient coefficient;
    Signal signal;
    double reach;
    Polarimeter polarimeter;
    Camera camera; /* of an image */
} Tally;

/* Bin i is centred on i. */
static inline Axis counting_axis(uint64_t bins) {
    return (Axis){.bins = bins, .from = -0.5, .to = (double)bins - 0.5};
}
static inline bool is_derived(Quantity quantity) { return quantity > SCORED_QUANTITIES; }
static inline bool is_on_surface(Quantity quantity) {
    return quantity >= QUANTITY_REFLECTANCE && !is_derived(quantity);
}
static inline bool is_adjoint(const Tally *tally) { return tally->method == METHOD_ADJOINT; }
static inline bool is_replayed(const Tally *tally) {
    return tally->quantity == QUANTITY_SENSITIVITY && !is_adjoint(tally);
}
static inline bool is_image(const Tally *tally) { return tally->quantity == QUANTITY_IMAGE; }
static inline bool is_frequency(size_t kind) { return kind >= AXIS_SPATIAL_FREQUENCY; }
static inline bool is_stokes_axis(size_t kind) { return kind == AXIS_STOKES || kind == AXIS_INCIDENT; }
static inline bool is_cartesian(size_t kind) { return kind >= AXIS_X && kind <= AXIS_Z; }
/* A pixel holds a share of the power, not one per area. */
static inline bool is_pixel_axis(const Tally *tally, size_t kind) {
    return is_image(tally) && is_cartesian(kind);
}
static inline bool is_on_elements(const Tally *tally) { return tally->axes[AXIS_ELEMENT].bins; }
/* Its bins are the geometry's voxels or elements. */
static inline bool is_on_cells(const Tally *tally) { return tally->on_voxels || is_on_elements(tally); }
/* Its axis of frequencies; NULL if it has none. */
const Axis *tally_frequencies(const Tally *tally);
uint64_t tally_bins(const Tally *tally);
/* The cells that a tally's counters have along an axis: its bins, and one more with `overflow` or along the
 * voxels. 1 for an axis that it lacks, and for frequencies. */
uint64_t axis_cells(const Tally *tally, AxisKind kind);
/* The lower edge of a bin; `bin` may equal the axis's count of bins. */
double axis_edge(const Axis *axis, uint64_t bin);
double axis_width(const Axis *axis); /* of a bin */
/* The centre of a bin, or a frequency. */
double axis_center(const Axis *axis, uint64_t bin);

#endif
