/* A scene as the kernel reads it, in single precision. Positions count from the anchor, the point where the
 * first source's light starts, so that short hops keep their digits however far that is from the origin.
 * Times are kept as optical paths: length times refractive index. */
#ifndef TURBID_TRANSPORT_MODEL_H
#define TURBID_TRANSPORT_MODEL_H

#include "geometry/common/arena.h"
#include "geometry/list.h"
#include "scene/beam.h"
#include "scene/scene.h"
#include "tally/counters.h"
#include "tally/detected.h"
#include "transport/features.h"

enum { MAX_ROUND_STEPS = 16, MAX_ROUND_DEPOSITS = MAX_ROUND_STEPS * MAX_HOP_DEPOSITS };
/* Of one history. Those of all lanes are numbered in 32 bits. */
enum { MOST_SUBTOTALS = 1 << 24 };

#define GEOMETRY_MEMBER(name) struct name##_model name;
typedef union {
    const char *data; /* with which each of the others starts */
    EACH_GEOMETRY(GEOMETRY_MEMBER)
} AnyGeometryModel;
#undef GEOMETRY_MEMBER

/* The columns of the table of regions, each an array of floats. Region 0 is the outside. */
typedef enum {
    REGION_MUA,
    REGION_FREE_PATH, /* 1 / mus, kept finite */
    REGION_LONGEST_HOP,
    REGION_G,
    REGION_N,
    REGION_G2,
    REGION_WEIGHT2,
    REGION_FIRST_KNOT, /* of its phase table; both 0 without one */
    REGION_LAST_KNOT,
    REGION_COLUMNS
} RegionColumn;

/* The columns of the table of fluorescence, which has the same rows. */
typedef enum {
    /* These three are 0 in the rows of emitted light. */
    DYE_RATE,        /* photons emitted per length: the fluorophore's mua times its yield */
    DYE_ENERGY_RATE, /* their energy */
    DYE_DELAY,       /* the lifetime, as an optical path */
    DYE_SHARE,       /* of the emitted photons that are in the row's band */
    DYE_ENERGY,      /* of the row's photons, over that of a launched one */
    DYE_HAS_MUA,     /* 1 if the row's mua stands in place of a voxel's own */
    DYE_HAS_MUS,
    DYE_COLUMNS
} DyeColumn;

typedef struct {
    Offset table;
    uint32_t bands;                          /* of emitted light; 0 without fluorophores */
    uint32_t band_rows;                      /* from a region's row to its row for the next band */
    uint32_t first_total, first_subtotal;    /* of the balance of emitted light */
    bool steers_excitation, steers_emission; /* by importance: some goal counts that light */
} FluorescenceModel;

/* The columns of the phase tables. A knot is one of a table's rows. */
typedef enum {
    KNOT_CDF, /* the probability of a deflection between the table's first knot and this one */
    KNOT_COSINE,
    KNOT_SKEW, /* p[k - 1] / (p[k - 1] + p[k]), where p is the phase function and k this knot */
    KNOT_COLUMNS
} KnotColumn;

typedef struct {
    float mua, free_path, longest_hop, g, n;
} MediumModel;

/* A photon that draws this column starts in the column's own cell with that chance, or else in the alias. */
typedef struct {
    float chance;
    uint32_t alias;
} AliasColumn;

/* Of a source that has cells: see scene/source_cells.h. */
typedef struct {
    uint32_t count, spare_bits; /* of 32 random ones, when a column is drawn */
    Offset columns;             /* an AliasColumn for each */
    Offset shapes;              /* floats: the two numbers of each ramp, or the corners of each tetrahedron */
} CellsModel;

typedef enum { READS_POWER, READS_ANALYSER, READS_STOKES, READS_MUELLER } Reads;

typedef struct {
    Reads reads;
    bool is_meridian;
    float pole[3], width[3]; /* of its frame: see carried_axis */
    float analyser[3];       /* Q, U and V of the light that it passes */
} PolarimeterModel;

typedef enum { DETECTS_IN_CONTACT, DETECTS_IN_FLIGHT, DETECTS_IN_BALL } DetectorKind;

typedef struct {
    DetectorKind kind;
    float position[3];
    float frame[3][3];                   /* unit vectors along its width, its height and its direction */
    float least_square, greatest_square; /* of the distance from its centre */
    float half_width, half_height;
    float na;
    float most_cosine; /* between the light's direction and the detector's: 0 if only its front detects */
    float inward[3], least_depth, greatest_depth, roughness; /* of the Patch that it is in contact with */
    bool detects_again; /* it may detect a photon twice, so its scores need subtotals */
    bool is_exclusive, is_mask;
    LightChoice light;
    /* Both 0 unless it is averaged over turns: how far across z and along z from its centre it detects. */
    float turned_radius, turned_height;
    uint32_t first_subtotal;
    uint32_t first_tally, end_tally; /* the tallies of its packets, times and modulation */
    uint64_t power_counter;
    uint64_t mean_counters[MEAN_KINDS]; /* the first of each kind */
    uint32_t mean_counts[MEAN_KINDS];
    Offset lags, decorrelation; /* floats, for g1: each lag, and each region's rate */
    PolarimeterModel polarimeter;
} DetectorModel;

/* The floats of a listed face. */
enum { FACE_CENTER = 0, FACE_INWARD = 3, FACE_WORDS = 6 };

/* See diffuse_entry.h. */
typedef struct {
    float opening;      /* the sine of its half angle; 0 for an ordinary source */
    bool is_about_axis; /* that cone lies about the source's direction, or else about the surface's normal */
    float n;            /* outside */
    DetectorModel detector;
    /* On a staircase of voxels: the faces under the detector, and the area across each axis over the largest.
     */
    Offset faces;
    uint32_t face_count;
    float spacing[3], face_areas[3];
} DiffuseEntry;

/* A grating has one for each diffraction order. */
typedef struct {
    Beam beam;
    SourceSite site;
    uint32_t index; /* among the scene's sources */
    /* A photon has a 32-bit selector, and is launched by the first source whose last selector is not below
     * that. */
    uint32_t last_selector;
    float transmission; /* the share of a photon's weight that leaves it; the rest counts as specular */
    float position[3], direction[3];
    float path; /* the optical path that a photon at `position` has already flown */
    Entry entry;
    DiffuseEntry diffuse;
    bool has_signs, vacuum_flight;
    /* Of a pattern, an entry for each pixel. */
    Offset pattern;     /* uint32_t: the cumulative distribution of its light, times 2^31 */
    Offset even_pixels; /* the same if all pixels that shine were equally bright; only where rays are drawn
                           evenly */
    Offset brightness;  /* floats: the brightness over the peak; only there, and for negative light */
    CellsModel cells;
    Offset angles; /* of SPREAD_TABLE, two floats for each band: its first angle and its width, in turns */
    uint32_t angle_bands;
    /* Q, U and V over I, about an axis that is carried from the pole to each ray: see carried_axis. */
    float stokes[3], stokes_axis[3], stokes_pole[3];
} SourceModel;

/* The cell of a coordinate x is floor(x scale + offset), or `last_cell` if that is out of range. */
typedef struct {
    AxisKind kind;
    uint32_t cells, last_cell;
    float scale, offset;
    float center[3];
} AxisModel;

/* An instrument's response. For frequencies, `table` has the cosine and sine of its transform at each. For
 * times it has rows of `span` shares: those of successive bins, if the response starts 0, 1, ... IRF_STEPS
 * steps into the first. */
enum { IRF_STEPS = 64 };
typedef struct {
    Offset table; /* floats */
    uint32_t span;
    float start; /* of the response to light at time 0, in bins along the axis */
    bool is_used;
} IrfModel;

#define NO_PARENT UINT32_MAX

typedef struct {
    Quantity quantity;
    uint64_t first_counter;
    uint32_t cells, axis_count;
    LightChoice light;
    float counts_per_unit;
    uint32_t voxel_cells;   /* for a tally on voxels or elements, the count of those; else 0 */
    uint32_t strides[3];    /* from a voxel to its neighbours, if the tally is_beyond; else zeros */
    uint32_t outside_cells; /* which follow the cells, and take what is in no bin */
    bool counts_packets, has_overflow;
    uint32_t parent; /* a tally with more axes, from which this one is summed in place of being scored */
    AxisModel axes[AXIS_ANGLE + 1];
    AxisKind transformed; /* if it has frequencies: AXIS_TIME, AXIS_X, or in a round scene AXIS_R */
    uint32_t frequency_count;
    Offset frequencies; /* floats: cycles per unit of that coordinate */
    IrfModel irf;
    PolarimeterModel polarimeter;
    uint32_t stokes_stride; /* from one element of its Stokes vector or Mueller matrix to the next */
} TallyModel;

/* What an optode has in a FieldModel: its FieldBox, and the bits of a float, its counts per unit. */
enum { FIELD_LOW = 0, FIELD_SIZE = 3, FIELD_FIRST = 6, FIELD_GAIN, FIELD_WORDS };

/* The Fields of an adjoint tally. */
typedef struct {
    uint64_t first_counter;
    Offset optodes; /* FIELD_WORDS for each result of the model's sources */
    AxisModel axes[3];
    bool is_on_elements;
    uint32_t moments, slots;
    float steps_per_path;     /* of time; 0 without gates */
    uint32_t frequency_count; /* these two as in a TallyModel */
    Offset frequencies;
} FieldModel;

/* A camera maps the surface in a square of so many patches each way, by the slopes of its lines of sight. */
enum { SURFACE_PATCHES = 24, MOST_PROBED_CAMERAS = 31 };
#define MOST_PATCH_BLUR 0.25f

typedef struct {
    float inward[3], offset; /* a point p lies inward . p - offset below where scattering sets in */
    float attenuation;       /* per length, near that plane */
    float
        blur; /* in radians: how unsure a direction in the tissue is. From MOST_PATCH_BLUR on it is unknown */
    float unused[2]; /* the kernel reads two quads */
} SurfacePatch;

typedef struct {
    DetectorModel lens;
    float focus, aperture;
    float n; /* around it */
    uint32_t tally;
    bool has_probes; /* see probe.h */
    Offset patches;  /* with probes; the last stands for all that is off the map */
    float patches_per_slope[2];
} CameraModel;

/* One coordinate's range in a region of interest. The axis has only its kind and centre. */
typedef struct {
    AxisModel axis;
    float from, to;
} BoundModel;

typedef struct {
    Quantity quantity;
    uint64_t first_counter;
    float counts_per_unit;
    uint32_t region;       /* the only one that counts, or 0 for any */
    bool has_whole_voxels; /* so that a hop may be placed at its voxel's centre */
    float inset;           /* how far inside the surface an exit is placed */
    uint32_t subtotal;     /* of one that is scored at exits, where packets split */
    uint32_t camera;       /* of a region of an image */
    LightChoice light;
    uint32_t bound_count;
    BoundModel bounds[AXIS_ANGLE + 1 - AXIS_TIME];
    PolarimeterModel polarimeter; /* only an analyser counts */
} RoiModel;

/* A photon to be run again, which a detector detected after so many steps. */
typedef struct {
    uint32_t number, number_high, detector, weight_bits, steps;
    uint32_t first_of_history; /* the first in the list that is the same photon in the same detector */
    uint32_t lineage[LINEAGE_WORDS];
    uint32_t path_bits; /* its optical path when it was detected */
} Replay;

/* An axis of the importance map. The cell of a coordinate x is cells[x scale + offset], a table of MAP_STEPS
 * bytes. */
enum { MAP_STEPS = 1 << 13 };
typedef struct {
    Offset cells;
    float scale, offset;
    uint32_t count;
} MapAxisModel;

/* The weight windows: see ImportanceMap. */
typedef struct {
    Offset importances; /* floats */
    MapAxisModel axes[MAP_AXES];
    float center[2], most_lead;
    uint32_t bank_depth;
    bool is_radial;
    bool keeps_lineages;
} WindowModel;

/* Which scores have their fourth powers summed, and where: see `fourths` in a Layout. */
typedef struct {
    uint64_t first_counter; /* 0 if none do */
    uint64_t first_power, first_roi;
    uint32_t sources; /* separate ones, or 1 */
} FourthsModel;

typedef struct {
    uint64_t seed;
    Arena arena; /* holds the arrays that the offsets below point to */
    double anchor[3];
    Features features; /* that it needs */

    uint32_t geometry_index; /* in EACH_GEOMETRY */
    AnyGeometryModel geometry;
    SharedArena *geometry_arrays; /* holds geometry.data; may be NULL */

    Offset regions;
    uint32_t inner_regions; /* numbered from 1 */
    uint32_t region_count;  /* with those outside, and again for each band */
    uint32_t region_stride; /* from one column of their table to the next */
    MediumModel medium;     /* of a geometry that has only one */
    Offset knots;           /* of all phase tables: floats, a column for each KnotColumn */
    uint32_t knot_count;
    ScatteringPlane scattering_plane;
    /* With polarisation: floats. For each knot and one more, a quad of m12, m22, m33 and m34; then each m44.
     */
    Offset matrices;
    float handedness;   /* -1 if these axes mirror the world's */
    bool cycles_states; /* see MuellerState */

    Offset sources;
    uint64_t launch_counter; /* as `launches` in a Layout */
    uint32_t source_count;
    bool source_is_fixed; /* every photon starts alike */
    bool relaunches;      /* a photon that misses the tissue is drawn again */
    bool weighs_sources;  /* see redraw_selectors in launch.h */
    bool separates_sources;

    float roulette_threshold, roulette_survival;
    uint32_t step_limit, round_steps;
    uint32_t hop_deposits; /* at how many points a hop is scored: 1 or MAX_HOP_DEPOSITS */
    bool scores_paths;     /* some tally, region of interest or replay needs those points */
    float path_limit;
    float first_hop; /* these two as in a Reach */
    bool hops_grow;
    bool splits;                     /* a history has a Family: for weight windows, or for emitted light */
    bool has_voids, ignores_indices; /* as in a GeometryBuild */

    WindowModel windows;
    FluorescenceModel fluorescence;

    /* In this order: those scored along paths, those scored where light leaves, those along paths that read
     * polarisation, those of detectors, those with a parent, and after `tally_count` those that only a replay
     * scores. */
    Offset tallies;
    uint32_t path_tallies, exit_tallies_end, tally_count, replayed_tallies;
    uint32_t first_polarised_tally, end_polarised_tally;
    const Replay *replays; /* in a replay these are the items, in place of photon numbers */
    uint64_t scores;       /* as in a Layout */
    FourthsModel fourths;

    Offset fields;
    uint32_t field_count;
    bool is_backward; /* see adjoint_model.h */

    Offset rois; /* regions of interest: first those that are scored along paths */
    uint32_t path_rois, roi_count;

    Offset detectors;
    uint32_t detector_count;
    PathShape kept_paths; /* for all regions or none */
    PolarimeterModel record_polarimeter;
    float per_path_unit; /* turns weight counts times length into the counts of a detector's path */
    Offset cameras;
    uint32_t camera_count;
    bool has_probes;        /* some camera does */
    bool detects_in_flight; /* some detector or camera does */
    bool keeps_records;

    Offset
        derivatives; /* floats: for each, a factor for every region's length, and then for its scatterings */
    uint64_t derivative_counter; /* as `derivatives` in a Layout */
    uint32_t derivative_count, first_derivative_subtotal;

    /* A history has a Subtotal for each region, and then for each perturbation those of the detectors.
     * Where packets split, the totals and the regions of interest have theirs among the latter. */
    uint32_t subtotals, perturbation_subtotals, first_total_subtotal;
    /* Perturbation Monte Carlo: scenes that differ only by absorbing more are scored from this one's paths.
     * The counters of each follow those of the one before, and this scene's own come first. */
    Offset perturbations; /* floats: for each, every region's mua less the scene's */
    uint64_t perturbation_counters;
    uint32_t perturbation_count;
    bool has_scales;    /* they also differ in the scale of their lengths: see scaled.h */
    Offset scales;      /* floats: one for each */
    Offset scaled_rows; /* uint32_t: 0, 1, 2... times `perturbation_counters` */
} Model;

#define MODEL_ARRAY(model, Type, field) ((const Type *)(const void *)((model)->arena.data + (model)->field))

/* Keeps the geometry's arrays from one model to the next, which spares each point of a sweep the work on a
 * volume that they share. Zeroed, it is empty. One thread uses it at a time. */
typedef struct ModelCache {
    uint32_t geometry_index;
    SharedArena *arrays;
} ModelCache;
void model_cache_free(ModelCache *cache);

/* Release the model with model_free, also after a failure. */
bool model_build(const Scene *scene, Model *model, TurbidError *error);
bool model_build_cached(const Scene *scene, ModelCache *cache, Model *model, TurbidError *error);
/* `mua` has, for each perturbation, a value for each medium that is not below the scene's, and then the
 * scale of each, as from part_scene_make. The scene has no
 * tally along paths. Perturbations lack the regions' totals, and `roulette` is part of their `absorbed`. */
bool model_add_perturbations(const Scene *scene, const double *mua, size_t count, Model *model,
                             TurbidError *error);
void model_free(Model *model);

/* The anchor that the scene's model has. Voxels need their volume. */
void model_anchor(const Scene *scene, double anchor[3]);

#endif
