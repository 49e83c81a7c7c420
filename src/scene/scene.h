/* What is to be simulated, as plain data. Lengths are in the scene's `units`, times in ns. */
#ifndef TURBID_SCENE_SCENE_H
#define TURBID_SCENE_SCENE_H

#include "scene/geometry.h"
#include "scene/importance.h"
#include "scene/spread.h"
#include "scene/tally.h"

enum { DERIVATIVE_KEY_SIZE = 2 * NAME_SIZE + 32 };

/* A key of a medium, which changes either its mua or its mus. */
typedef struct {
    char key[DERIVATIVE_KEY_SIZE]; /* such as "media.skin.mua" */
    size_t medium;
    bool is_of_scattering;
} Derivative;

/* At fractions a and b of the first two edges, brightness goes as
 * 1 + depth cos(cycles_1 a + cycles_2 b + phase) cos(crossed_cycles b + crossed_phase). */
typedef struct {
    double cycles_1, cycles_2, crossed_cycles;
    double phase, crossed_phase; /* degrees */
    double depth;                /* 0 for no fringes */
} Fringes;

/* ENTRY_WINDOW also counts as specular what comes back from the far face of a clear first layer.
 * ENTRY_ALWAYS_REFRACT holds even in voxels without `fresnel`. */
typedef enum { ENTRY_REFRACT, ENTRY_DIRECT, ENTRY_WINDOW, ENTRY_ALWAYS_REFRACT } Entry;

/* `snap` of a source or detector. Once it has been moved, its position and direction are the new ones. */
typedef struct {
    bool is_wanted, is_done; /* only the head of a sweep keeps the first */
    double distance;
} Snap;

/* source_kind.h has its operations. A field keeps its default in a kind that has no such key. */
typedef struct Source {
    char name[NAME_SIZE]; /* empty for a scene's one `source` */
    const struct SourceKind *kind;
    OwnData own;
    double position[3];
    double direction[3]; /* as given: not zero, of any length */
    double x_axis[3];    /* what the width and azimuth 0 follow; zero if not given */
    Snap snap;
    Entry entry;
    double weight;
    double stokes[STOKES_PARAMETERS]; /* zeros if not given */
    bool starts_in_voxel; /* a photon on a face starts in the voxel that holds its point, whichever way it
                             heads */
    bool vacuum_flight;   /* the flight to the tissue is timed at n = 1 */

    double radius, inner_radius, azimuth_from, azimuth_to; /* of a disk or fibre; degrees */
    double waist, rayleigh_range;                          /* of a Gaussian beam; the second may be 0 */
    double end[3];                                         /* of a line */
    double width, height;                                  /* across the beam; 0 where edges are given */
    double edge_1[3], edge_2[3], edge_3[3];                /* `position` is the centre */
    uint64_t columns, rows;                                /* of an array */
    NumberTable pattern;                                   /* columns along edge 1, rows along edge 2 */
    uint64_t slices;                                       /* into which the rows fall, along edge 3 */
    Fringes fringes;
    NumberTable profile; /* of a line, which may have a radius: distances and brightness */
    NumberTable values;  /* of a volume, which fills the three edges; see source_cells.h */
    uint64_t size[3];
    CellShape cells;
    double hollow;      /* the innermost radius of rings or shells, over the outermost */
    NumberTable orders; /* of a grating, which may have a radius or a waist; see OrderColumn */
    double n;           /* in which their angles hold; 0 if not given */

    Spread spread;
    NumberTable angles; /* equally likely rows: a polar angle in degrees, or the two ends of a band */
    double half_angle;  /* degrees */
    double divergence, divergence_along; /* degrees: across a line, and along it */
    double focus;                        /* its distance ahead, or behind if negative; 0 for none */
    bool spreads_along_line;             /* even one that is not at right angles to the direction */
    /* These defaults follow from other keys. If a sweep may change those, they are left out of the stored
     * text. */
    bool omits_spread, omits_half_angle, omits_divergence_along;
} Source;

/* A ball, as in MCX, catches all light that leaves the tissue between two distances from its centre. */
typedef enum { DETECTOR_FLAT, DETECTOR_BALL } DetectorShape;

typedef struct {
    char name[NAME_SIZE];
    DetectorShape shape;
    double position[3];
    double direction[3]; /* in which a flat one looks, of any length; zero if each point of a sweep chooses */
    double radius, inner_radius; /* 0 in a rectangle */
    double width, height;        /* 0 in a disk */
    double x_axis[3];            /* the width follows this as closely as it can */
    double na;                   /* INFINITY for any angle */
    Snap snap;
    Polarimeter polarimeter;
    Axis time, modulation;
    NumberTable irf; /* see irf.h */
    double *lags;    /* of its field autocorrelation g1, in s; owned by the scene */
    size_t lag_count;
    LightChoice light;
    bool exclusive; /* later detectors do not get the light that it catches */
    bool mask;      /* likewise, and it counts none itself */
} Detector;

/* Indices of a result of the sources, and of a detector. */
typedef struct {
    size_t source, detector;
} Pair;

typedef struct {
    char name[2 * NAME_SIZE]; /* SOURCE-DETECTOR */
    Pair pair;
} Channel;

/* A region of interest. It is declared before the run, so that its integral is exact and gets an error bar.
 * It has the quantity and the coordinates of a tally, but not its bins. */
typedef struct {
    char name[NAME_SIZE];
    size_t tally;
    double from[AXIS_KINDS], to[AXIS_KINDS]; /* infinite along an axis that roi_axis does not give */
    uint64_t label;                          /* of its tissue, or ANY_LABEL */
} Roi;
#define ANY_LABEL UINT64_MAX

/* A packet lighter than `threshold` lives on with chance `survival`; threshold <= survival, so no weight
 * passes 1. */
typedef struct {
    double threshold, survival;
} Roulette;

/* What an exported .mc2 makes of a tally of fluence. */
typedef enum {
    MC2_FLUX,
    MC2_FLUENCE,
    MC2_ENERGY,
    MC2_LENGTH,
    MC2_RF,
    MC2_JACOBIAN,
    MC2_RF_JACOBIAN
} Mc2Output;
/* Which of its values are per unit of energy: MCX's DoNormalize of 1, 0 and 2. */
typedef enum { NORMALISE_ALL, NORMALISE_NONE, NORMALISE_INSIDE } Mc2Normalise;

typedef struct {
    Units units;
    Mc2Output mc2;
    double mc2_detector; /* whose Jacobian an .mc2 holds, from 1; 0 for all together, and -1 for each */
    uint64_t photons, seed;
    Roulette roulette;
    double time_limit;   /* INFINITY for none */
    uint64_t step_limit; /* 0 if each point of a sweep chooses its own default */
    double wavelength;   /* in nm; 0 if not given */
    Spectrum *spectra;
    size_t spectrum_count;
    Band *bands;
    size_t band_count;
    Medium *media;
    size_t media_count;
    Geometry geometry;
    Source *sources;
    size_t source_count;
    bool has_fluorophores; /* some medium has one */
    bool separate_sources;
    bool relaunch;     /* a photon that does not enter is drawn again from its source */
    bool mc2_patterns; /* an .mc2 takes separate sources for the patterns of one */
    Mc2Normalise mc2_normalise;
    double power; /* in W, of all sources or of each separate one; 0 if not given */
    Detector *detectors;
    size_t detector_count;
    /* If there are any, a sensitivity has them along AXIS_DETECTOR, and has no AXIS_SOURCE. */
    Channel *channels;
    size_t channel_count;
    uint64_t records; /* how many detected photons are recorded at most, over all detectors */
    Tally *tallies;
    size_t tally_count;
    Roi *rois;
    size_t roi_count;
    Derivative *derivatives;
    size_t derivative_count;
    Importance importance;
    Heat heat;
    /* In a scene from a result: the quantum of each of its layout_blocks, or 0 for one that the file lacks.
     * The head of a sweep goes on with those of each further point. NULL otherwise. */
    double *quanta;
    struct Sweep *sweep; /* NULL for none; otherwise this scene is its first point */
} Scene;

/* The words of the input and the result, indexed by their enums; each list ends with NULL. */
extern const char *const UNITS_NAMES[];
extern const char *const WALL_NAMES[];
extern const char *const RAW_ORDER_NAMES[];
extern const char *const SPREAD_NAMES[];
extern const char *const ENTRY_NAMES[];
extern const char *const DETECTOR_SHAPE_NAMES[];
extern const char *const QUANTITY_NAMES[];
extern const char *const AXIS_NAMES[];
extern const char *const STOKES_NAMES[];
extern const char *const MC2_NAMES[];

void scene_free(Scene *scene);
/* In lengths per ns, in vacuum. */
double scene_light_speed(const Scene *scene);

/* The parts of the geometry that each have one medium, such as layers or tissues. */
size_t scene_region_count(const Scene *scene);
const Medium *scene_region_medium(const Scene *scene, size_t region);
/* Has no bins unless the sources are separate. */
Axis scene_source_axis(const Scene *scene);

static inline const char *axis_name(const Scene *scene, size_t kind) {
    return kind == AXIS_DETECTOR && scene->channel_count ? "channel" : AXIS_NAMES[kind];
}
bool has_tally_on_elements(const Scene *scene);

#endif
