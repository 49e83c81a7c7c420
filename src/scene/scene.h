/* What is to be simulated, as plain data. Lengths are in the scene's `units`, times in ns. */
#ifndef TURBID_SCENE_SCENE_H
#define TURBID_SCENE_SCENE_H

#include "config/name.h"
#include "scene/importance.h"
#include "scene/spread.h"
#include "scene/volume.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* These limits keep the exact sums from wrapping; docs/physics.md has the bound. */
#define MAX_PHOTONS UINT64_C(100000000000000)
#define MAX_STEP_LIMIT UINT64_C(2000000000)
#define MAX_LENGTH 1e9      /* of any coordinate or size */
#define MAX_COEFFICIENT 1e9 /* of mua and mus */
#define MIN_INDEX 0.1
#define MAX_INDEX 10.0
/* The kernel finds the bin along an axis in single precision. */
#define MAX_AXIS_BINS (UINT64_C(1) << 20)
#define MAX_VOXELS UINT64_C(2000000000)
/* The kernel numbers a tally's bins in 32 bits. */
#define MAX_TALLY_BINS UINT64_C(4200000000)
enum { MAX_TALLIES = 64, MAX_LAYERS = 10000, MAX_SOURCES = 256, MAX_DETECTORS = 256, MAX_FREQUENCIES = 1000 };
enum { MAX_TISSUES = 65535, MAX_LABEL = UINT16_MAX, MAX_SHAPES = 10000, MAX_ROIS = 256, MAX_SPECTRA = 256 };
enum { MAX_DERIVATIVES = 64, MAX_LAGS = 1000, MAX_CHANNELS = 4096 };

typedef enum { UNITS_MM, UNITS_CM } Units;

/* Numbers, row after row. `rows` is 0 for a table that was not given. */
typedef struct {
    const double *values;
    size_t rows, columns;
    struct SharedTable *shared; /* holds the values; the scene has a reference to it */
} NumberTable;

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

enum { DERIVATIVE_KEY_SIZE = 2 * NAME_SIZE + 32 };

/* A key of a medium, which changes either its mua or its mus. */
typedef struct {
    char key[DERIVATIVE_KEY_SIZE]; /* such as "media.skin.mua" */
    size_t medium;
    bool is_of_scattering;
} Derivative;

/* Room for a struct that only one kind of geometry or source knows. It starts as zeros. */
typedef union {
    unsigned char bytes[128];
    double alignment;
} OwnData;
/* A pointer to that struct in a Geometry or a Source. A struct that does not fit does not compile. */
#define OWN_DATA(Own, owner)                                                                                 \
    ((void)sizeof(char[sizeof(Own) <= sizeof(OwnData) ? 1 : -1]), (Own *)(owner)->own.bytes)

/* Media are named by their index in the scene's. */
typedef struct {
    size_t medium;
    double thickness; /* the last may be INFINITY */
} Layer;

/* The voxels or elements that have one label. */
typedef struct {
    uint64_t label;
    size_t medium;
} Tissue;

/* Light leaves through an open wall by Fresnel's law, and through an absorbing one always.
 * WALL_FRESNEL keeps that law where the geometry has turned it off. */
typedef enum { WALL_OPEN, WALL_ABSORBING, WALL_MIRROR, WALL_PERIODIC, WALL_FRESNEL } Wall;

static inline bool is_closed_wall(Wall wall) { return wall == WALL_MIRROR || wall == WALL_PERIODIC; }

typedef enum {
    SOLID_BOX,
    SOLID_SPHERE,
    SOLID_CYLINDER,
    SOLID_SLAB,
    SOLID_ELLIPSOID,
    SOLID_SURFACE
} SolidType;

/* One of the shapes that are painted into a volume. */
typedef struct {
    SolidType type;
    double from[3], to[3]; /* a slab has one number in each, along its normal */
    double center[3], normal[3], radius, radii[3];
    double scale, offset[3]; /* of a surface: its file's point p lies at scale p + offset */
    size_t medium;           /* SIZE_MAX where only the label was given */
    uint64_t label;
} Solid;

typedef enum { SURFACES_SMOOTH, SURFACES_FACES } Surfaces;
typedef enum { FRAME_ARRAY, FRAME_WORLD } Frame;
typedef enum { RAW_X_FASTEST, RAW_Z_FASTEST } RawOrder;
/* The planes are in the order of their normals: x, y, z. */
typedef enum { PLANE_NONE, PLANE_YZ, PLANE_XZ, PLANE_XY } ScatteringPlane;

/* geometry_kind.h has its operations. */
typedef struct {
    const struct GeometryKind *kind;
    OwnData own;
    ScatteringPlane scattering_plane; /* in which all scattered light travels */
    size_t medium;                    /* of a geometry with one region, or the fill of voxels */
    double n_outside;

    /* For a kind that has_layers. */
    Layer *layers; /* from z = 0 towards +z */
    size_t layer_count;
    double n_above, n_below;

    /* For a kind that has_labels. */
    Tissue *tissues; /* by rising label */
    size_t tissue_count;
    bool fresnel; /* light reflects and refracts where indices differ */
    bool reentry; /* light that leaves the tissue flies on outside it, and may enter again */
    char digest[VOLUME_DIGEST_SIZE];
    Volume *volume; /* NULL in a stored scene, until result_read_volume */

    /* For a kind that has_voxels. With one more on each axis they number at most MAX_VOXELS. */
    RawOrder order; /* of raw files, while the input is read */
    uint64_t size[3];
    double spacing[3], origin[3];
    Wall walls[6]; /* at the low ends of x, y and z, then at the high ends */
    Surfaces surfaces;
    uint64_t cut_voxels, cut_words; /* the counts of the volume's Cuts */
    bool has_coefficients;          /* the volume gives each voxel's mua and mus */
    bool has_fill;                  /* with `medium` */
    Frame frame;                    /* FRAME_WORLD only while the input is read */
    bool is_from_world; /* the input was in the affine's coordinates, and has been turned to the array's */
    Solid *shapes;      /* these and the fill are kept only where they alone made the volume */
    size_t shape_count;
    double affine[3][4];  /* a NIfTI file's, from a voxel's indices to its centre in mm */
    uint64_t affine_code; /* NIfTI's number for the space of the affine; 0 if there is none */

    /* For a kind that has_mesh. */
    uint64_t node_count, element_count;
    double bounds[2][3]; /* the lowest and highest coordinates of its tissue */
    double longest_edge;
} Geometry;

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
/* The z at which a layer starts; `layer` may equal the count of layers. */
double layer_top(const Geometry *geometry, size_t layer);
/* Whether a volume of this size is within the limits. */
bool geometry_size_fits(const uint64_t size[3]);
/* Drops the fill and the shapes, so that only the digest says what the volume holds. */
static inline void geometry_forget_shapes(Geometry *geometry) {
    geometry->has_fill = false;
    geometry->shape_count = 0;
}
/* Bin i is centred on i. */
static inline Axis counting_axis(uint64_t bins) {
    return (Axis){.bins = bins, .from = -0.5, .to = (double)bins - 0.5};
}
/* Has no bins unless the sources are separate. */
Axis scene_source_axis(const Scene *scene);

static inline bool is_derived(Quantity quantity) { return quantity > SCORED_QUANTITIES; }
static inline bool is_on_surface(Quantity quantity) {
    return quantity >= QUANTITY_REFLECTANCE && !is_derived(quantity);
}
static inline bool is_adjoint(const Tally *tally) { return tally->method == METHOD_ADJOINT; }
static inline bool is_replayed(const Tally *tally) {
    return tally->quantity == QUANTITY_SENSITIVITY && !is_adjoint(tally);
}
static inline const char *axis_name(const Scene *scene, size_t kind) {
    return kind == AXIS_DETECTOR && scene->channel_count ? "channel" : AXIS_NAMES[kind];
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
bool has_tally_on_elements(const Scene *scene);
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
