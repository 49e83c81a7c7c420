/* A scene as the kernel reads it, in single precision. Positions count from an anchor where the light starts,
 * so that short hops keep their digits however far that is from the origin. Times are optical paths: lengths
 * times refractive index. */
#ifndef TURBID_TRANSPORT_MODEL_H
#define TURBID_TRANSPORT_MODEL_H

#include "base/error.h"
#include "scene/scene.h"
#include "transport/beam.h"

enum { MAX_ROUND_STEPS = 16 };
/* Of one history. Those of all lanes are numbered in 32 bits. */
enum { MOST_SUBTOTALS = 1 << 24 };

/* Each level adds to the one before, and changes no photon's history. */
typedef enum {
    LEVEL_PLAIN,
    LEVEL_TIMED, /* photons keep their optical path, as they always do in voxels, and deposits get a time */
    LEVEL_RICH   /* whatever else would slow the inner loop */
} Level;

/* What the kernel is compiled for, so that a feature costs nothing in scenes without it. */
typedef struct {
    GeometryType geometry;
    Level level;
} Features;

/* The kernels of every back end. A model runs on the first that serves it. */
/* clang-format off */
#define EACH_KERNEL(apply) \
    apply(infinite, GEOMETRY_INFINITE, LEVEL_PLAIN) \
    apply(infinite_rich, GEOMETRY_INFINITE, LEVEL_RICH) \
    apply(cylinder, GEOMETRY_CYLINDER, LEVEL_PLAIN) \
    apply(cylinder_rich, GEOMETRY_CYLINDER, LEVEL_RICH) \
    apply(layers, GEOMETRY_LAYERS, LEVEL_PLAIN) \
    apply(layers_timed, GEOMETRY_LAYERS, LEVEL_TIMED) \
    apply(layers_rich, GEOMETRY_LAYERS, LEVEL_RICH) \
    apply(voxels, GEOMETRY_VOXELS, LEVEL_PLAIN) \
    apply(voxels_timed, GEOMETRY_VOXELS, LEVEL_TIMED) \
    apply(voxels_rich, GEOMETRY_VOXELS, LEVEL_RICH)
/* clang-format on */

static inline bool serves(GeometryType geometry, Level level, Features needed) {
    return geometry == needed.geometry && level >= needed.level;
}

/* Where an array starts in the model's data, in bytes. */
typedef uint64_t Offset;

/* What is known of each region, a table of floats for each. Region 0 is outside; below layers is one more. */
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
    /* In a layer z counts from an origin: the anchor if that is within, else the layer's top. */
    REGION_ORIGIN,
    REGION_TOP,
    REGION_BOTTOM,
    REGION_COLUMNS
} RegionColumn;

typedef enum {
    KNOT_SHARE, /* of the scattering, from the table's first knot to this */
    KNOT_COSINE,
    KNOT_LEAN, /* the knot before's value, over the sum of that and this one's */
    KNOT_COLUMNS
} KnotColumn;

typedef struct {
    float mua, free_path, longest_hop, g, n;
} MediumModel;

typedef struct {
    float anchor[2];     /* the anchor, as seen from the axis */
    float anchor_excess; /* its squared distance from the axis less the squared radius */
    float radius, n_outside;
} CylinderModel;

typedef struct {
    uint32_t size[3], stride[3], cells;
    float spacing[3];
    float anchor[3]; /* in voxels from the lowest corner */
    Wall walls[6];
    bool has_walls; /* that are not open */
    bool refracts, has_coefficients;
    bool has_outside; /* some voxels are */
    bool has_gaps;    /* and light that comes to them flies on */
    /* For each column of 2^shift by 2^shift voxels, 8 floats by the signs of a direction's x, y and z: the
     * farthest z index of any tissue in the columns that it heads for, negated if it heads for -z. */
    Offset skyline;
    uint32_t skyline_rows, skyline_shift; /* no rows without one */
    Offset tissues;                       /* each cell's region, as wide as the volume's */
    Offset mua, free_paths;               /* floats */
} VoxelModel;

/* A grating has one for each order. */
typedef struct {
    Beam beam;
    uint32_t index;     /* among the scene's sources */
    float transmission; /* the share of a photon's weight that leaves it; the rest is specular */
    Offset pattern;     /* uint32_t: the share of the light up to and with each pixel, times 2^31 */
    Offset lit_pixels;  /* the same, if those that shine were all alike; only where rays are drawn evenly */
    Offset brightness;  /* floats: each pixel's, over the peak; only there, and for negative light */
    Entry entry;
    bool has_signs, starts_in_voxel, vacuum_flight;
    uint32_t
        last_ticket; /* it launches the photons whose tickets are above the source before's, up to this */
    bool is_above,
        is_below;   /* of layers; then so is all its light, even where a tilted beam dips into them */
    uint8_t beyond; /* the same for voxels: a bit for each face, in the order of the walls */
    float position[3], direction[3];
    float path; /* already behind the photon at `position` */
} SourceModel;

/* A coordinate times `scale` plus `offset` is its cell, up to `last_cell`. */
typedef struct {
    AxisKind kind;
    uint32_t cells, last_cell;
    float scale, offset;
    float center[3];
} AxisModel;

#define NO_PARENT UINT32_MAX

typedef struct {
    Quantity quantity;
    uint64_t first_counter;
    uint32_t cells, axis_count;
    float counts_per_unit;
    uint32_t voxel_cells;   /* on voxels, how many follow each cell of the other axes; else 0 */
    uint32_t outside_cells; /* follow the cells */
    bool counts_packets, has_overflow;
    uint32_t parent; /* the tally that this one is summed from, in place of being scored */
    AxisModel axes[AXIS_ANGLE + 1];
    AxisKind transformed; /* AXIS_X or AXIS_TIME, if it has frequencies */
    uint32_t frequency_count;
    Offset frequencies; /* floats: turns per unit of that coordinate */
} TallyModel;

typedef enum { CATCHES_IN_CONTACT, CATCHES_IN_FLIGHT, CATCHES_IN_BALL } DetectorKind;

typedef struct {
    DetectorKind kind;
    float position[3];
    float frame[3][3];                   /* unit vectors along its width, its height and its direction */
    float least_square, greatest_square; /* of the distance from its centre */
    float half_width, half_height;
    float na, most_cosine; /* the second of the light's direction with the detector's */
    float inward[3], least_depth, greatest_depth, roughness; /* of the Patch that it is in contact with */
    bool catches_again;                                      /* a photon, so that its scores need subtotals */
    bool is_exclusive, is_mask;
    uint32_t first_subtotal;
    uint32_t first_tally, end_tally; /* its packets, times and modulation */
    uint64_t power_counter, first_path_counter;
} DetectorModel;

/* A coordinate from `from` up to `to`. The axis has only its kind and centre. */
typedef struct {
    AxisModel axis;
    float from, to;
} BoundModel;

typedef struct {
    Quantity quantity;
    uint64_t first_counter;
    float counts_per_unit;
    uint32_t region;       /* of its voxels, or 0 for any */
    bool has_whole_voxels; /* so that a hop may be placed at its voxel's centre */
    float inset;           /* how far inside the surface an exit is placed */
    uint32_t bound_count;
    BoundModel bounds[AXIS_ANGLE + 1 - AXIS_TIME];
} RoiModel;

/* A photon that a detector caught after so many steps. */
typedef struct {
    uint32_t number, number_high, detector, weight_bits, steps;
} Replay;

typedef struct {
    Features features;
    uint64_t seed;
    char *data;
    uint64_t data_bytes;

    MediumModel medium; /* of a geometry that has only one */
    uint32_t region_count, region_stride;
    Offset regions;
    bool has_phases; /* other than one Henyey-Greenstein term */
    ScatteringPlane scattering_plane;
    uint32_t knot_count;
    Offset knots; /* of all phase tables: floats, a column for each KnotColumn */
    CylinderModel cylinder;
    VoxelModel voxels;

    Offset sources;
    uint32_t source_count;
    bool source_is_fixed; /* every photon starts alike */
    bool has_signs;       /* some photons count negative */
    bool relaunches;
    bool weighs_sources;     /* a ticket holds only with the chance of its source's brightness */
    uint64_t launch_counter; /* as `launches` in a Layout */

    float roulette_threshold, roulette_survival;
    uint32_t step_limit, round_steps;
    float path_limit;
    bool hops_grow;
    float first_hop;

    /* In order: those scored along paths, where light leaves, and in detectors, and those with a parent. */
    Offset tallies;
    uint32_t path_tallies, exit_tallies_end, tally_count;
    uint32_t replayed_tallies; /* follow those, and only replays score them */
    const Replay *replays;     /* if set, these are the items, in place of photon numbers */
    uint64_t scores;           /* as in a Layout */
    Offset rois;               /* first those that are scored along paths */
    uint32_t path_rois, roi_count;
    /* A history has a Subtotal for each region, and then for each perturbation those of the detectors. */
    uint32_t subtotals, perturbation_subtotals;
    /* Perturbations of the scene that absorb more, scored from its paths where they end. The counters of each
     * follow those of the one before, and the scene's own come first. */
    Offset perturbations; /* floats: for each, every region's mua less the scene's */
    uint64_t perturbation_counters;
    uint32_t perturbation_count;
    uint32_t detector_count;
    Offset detectors;
    uint32_t kept_paths; /* how many regions' paths a photon keeps: all or none */
    float per_path_unit;
    bool separates_sources;
    bool catches_in_flight; /* some detector does */
    double anchor[3];
} Model;

#define MODEL_ARRAY(model, Type, field) ((const Type *)(const void *)((model)->data + (model)->field))

/* Release it with model_free, also after a failure. */
bool model_build(const Scene *scene, Model *model, TurbidError *error);
/* `mua` has, for each perturbation, a value for each medium that is not below the scene's. The scene has no
 * tally along paths. Perturbations lack the regions' totals, and `roulette` is part of their `absorbed`. */
bool model_add_perturbations(const Scene *scene, const double *mua, size_t count, Model *model,
                             TurbidError *error);
void model_free(Model *model);

#endif
