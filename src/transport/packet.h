/* The state of the photon packet in each lane, and what every part of the kernel is given. The including file
 * defines GEOMETRY as a name from geometry/list.h. */
#ifndef TURBID_TRANSPORT_PACKET_H
#define TURBID_TRANSPORT_PACKET_H

#include "lanes/random.h"
#include "scene/reach.h"
#include "transport/bands.h"
#include "transport/collisions.h"
#include "transport/paths.h"
#include "transport/polarisation.h"
#include "transport/regions.h"
#include "transport/scorer.h"

#define QUOTED(text) #text
/* clang-format off */
#define GEOMETRY_HEADER(name) QUOTED(geometry/name/lanes.h) /* NOLINT(bugprone-macro-parentheses) */
/* clang-format on */
#include GEOMETRY_HEADER(GEOMETRY)

/* It is passed by value, so that `compiled` stays a constant and code for other features is left out. */
typedef struct {
    const Model *model;
    Scorer *scorer;
    Features compiled;
    uint32_t hop_deposits; /* the model's */
    Probes *probes;
} Kernel;

INLINE bool is_compiled(Kernel kernel, Feature feature) { return kernel.compiled & (Features)feature; }
INLINE bool is_used(Kernel kernel, Feature feature) {
    return is_compiled(kernel, feature) && kernel.model->features & (Features)feature;
}
INLINE bool keeps_polarisation(Kernel kernel) {
    return is_compiled(kernel, FEATURE_POLARISATION) && is_polarised(kernel.model);
}
INLINE bool sends_probes(Kernel kernel) {
    return is_compiled(kernel, FEATURE_COLLISIONS) && kernel.model->has_probes;
}
INLINE const GeometryModel *geometry_of(const Model *model) { return &model->geometry.GEOMETRY; }

/* What a packet of excitation has emitted, and the one point that stands for all of it: see excitation.h. */
typedef struct {
    vfloat weight;
    Vector position; /* these three as in a Location */
    vuint region, cell;
    vfloat path;
    vuint waiting;  /* the entries in the bank that are copies of excitation */
    vfloat promise; /* the sum of weight times importance over the history's points so far */
} Glow;

/* What a history keeps where its packets split. They run one after another in the same lane. */
typedef struct {
    Compensated absorbed, lost_at_roulette; /* by all its packets so far; the second is net of winnings */
    vuint packets;                          /* that splits have added */
    vuint waiting;                          /* entries in its bank */
    vuint splits;                 /* of the running packet's ancestors, if the model keeps lineages */
    vuint lineage[LINEAGE_WORDS]; /* that packet's; in a replay, that of the one to follow */
    Glow glow;
    uint32_t *bank;  /* the stacks of all lanes, one after another: see bank.h */
    vmask has_ended; /* the packet has, in this round */
} Family;

/* A history is a photon with all the packets that it is split into, and the statistical sample. */
typedef struct {
    vuint number; /* the photon's, to 32 bits */
    vuint source;
    vuint sign;            /* SIGN_BIT if all that it scores counts negative */
    vfloat entered_weight; /* at its launch */
    vfloat gross_weight;   /* that, and all that it has won at roulette */
    vuint subtotals;       /* the number of the lane's first Subtotal */
    Compensated *rois;     /* its score so far in each region of interest that is scored along paths */
    Family *family;
    /* In a replay: its place in the list, and how it ended the first time. */
    vuint replay;
    vfloat detected_weight, detected_path, detector;
} History;

typedef struct {
    vfloat mua, free_path, longest_hop, g, n;
} Optics;

typedef struct {
    Location at;
    Vector direction;
    Compensated weight; /* 0 in a lane without a packet */
    Compensated path;   /* optical: the sum of length times n; kept only with FEATURE_OPTICAL_PATH */
    vuint steps_left;
    Stream stream;
    History history;
    Polarisation *polarisation; /* apart, so that a packet without any stays small */
    vfloat *paths;              /* see paths.h; only if the model keeps them */

    /* Only in geometries with several regions; the optics also with fluorescence. */
    Optics optics;
    Compensated region_weight; /* the weight when absorption was last added to the region's total */
    vfloat region_path;        /* the optical path up to which the lengths in `paths` go */
    /* With FEATURE_COLLISIONS, what has yet to be added to the paths. */
    vuint scatterings;
    vfloat momentum;
    vuint band;   /* 0 for the excitation */
    vuint probed; /* see HAS_COLLIDED */
} Packet;

INLINE vmask is_alive(const Packet *packet) { return less(vf(0), packet->weight.high); }

/* Where hops are not bounded by cells, those in a nearly clear medium grow with the path: see Reach. */
INLINE bool hops_may_grow(Kernel kernel) {
    return !GEOMETRY_HAS_CELLS && is_compiled(kernel, FEATURE_OPTICAL_PATH);
}

/* Whether the kernel has the code for the lengths of paths. In one region they follow from the time. */
INLINE bool may_keep_paths(Kernel kernel) {
    return GEOMETRY_HAS_REGIONS || is_compiled(kernel, FEATURE_OPTICAL_PATH);
}

INLINE void forget_collisions(Packet *packet, vmask lanes) {
    packet->scatterings = select_uint(lanes, vu(0), packet->scatterings);
    packet->momentum = select_float(lanes, vf(0), packet->momentum);
}

/* The packet's in the tables of regions. */
INLINE vuint row_of(const Model *model, const Packet *packet) {
    return band_row(model, packet->band, GEOMETRY_HAS_REGIONS ? packet->at.region : vu(1));
}

/* The same, without a cost to kernels that have no fluorescence. */
INLINE vuint row_in(Kernel kernel, const Packet *packet) {
    if (is_compiled(kernel, FEATURE_FLUORESCENCE)) return row_of(kernel.model, packet);
    return GEOMETRY_HAS_REGIONS ? packet->at.region : vu(1);
}

/* In a geometry with one region these are the excitation's, whatever the packet's light. */
INLINE Optics optics_at(const Model *model, const Packet *packet) {
    if (GEOMETRY_HAS_REGIONS) return packet->optics;
    const MediumModel *medium = &model->medium;
    return (Optics){vf(medium->mua), vf(medium->free_path), vf(medium->longest_hop), vf(medium->g),
                    vf(medium->n)};
}

/* For the packet's own light. */
INLINE Optics optics_in(Kernel kernel, const Packet *packet) {
    return is_used(kernel, FEATURE_FLUORESCENCE) ? packet->optics : optics_at(kernel.model, packet);
}

/* Where a medium has a coefficient for emitted light, that stands in place of its voxels' own. */
INLINE void overrule_cell(const Model *model, Packet *packet) {
    const vuint row = row_of(model, packet);
    Optics *optics = &packet->optics;
    optics->mua = select_float(less(vf(0), dye_value(model, DYE_HAS_MUA, row)),
                               region_value(model, REGION_MUA, row), optics->mua);
    optics->free_path = select_float(less(vf(0), dye_value(model, DYE_HAS_MUS, row)),
                                     region_value(model, REGION_FREE_PATH, row), optics->free_path);
}

/* After the packet's cell has changed. */
INLINE void update_cell(Kernel kernel, Packet *packet) {
#if GEOMETRY_HAS_VOXELS
    if (!is_used(kernel, FEATURE_CELL_OPTICS)) return;
    Optics *optics = &packet->optics;
    cell_optics(geometry_of(kernel.model), &packet->at, packet->direction, &optics->mua, &optics->free_path);
    if (is_used(kernel, FEATURE_FLUORESCENCE)) overrule_cell(kernel.model, packet);
    optics->longest_hop = minimum(optics->free_path * (float)LONGEST_SCATTERING_DEPTH,
                                  (float)LONGEST_ABSORPTION_DEPTH / optics->mua);
#else
    (void)kernel, (void)packet;
#endif
}

/* After the packet's region may have changed. */
INLINE void update_region(Kernel kernel, Packet *packet) {
    if (!GEOMETRY_HAS_REGIONS && !is_used(kernel, FEATURE_FLUORESCENCE)) return;
    const Model *model = kernel.model;
    const vuint region = row_in(kernel, packet);
    packet->optics =
        (Optics){region_value(model, REGION_MUA, region), region_value(model, REGION_FREE_PATH, region),
                 region_value(model, REGION_LONGEST_HOP, region), region_value(model, REGION_G, region),
                 region_value(model, REGION_N, region)};
    update_cell(kernel, packet);
    if (GEOMETRY_HAS_REGIONS) update_tracker(geometry_of(model), &packet->at);
}

/* Moves the chosen lanes to another location. update_region must follow before they step. */
INLINE void move_to(Location *at, vmask lanes, const Location *to) {
    at->position = select_vector(lanes, to->position, at->position);
    if (GEOMETRY_HAS_REGIONS) at->region = select_uint(lanes, to->region, at->region);
    if (GEOMETRY_HAS_CELLS) at->cell = select_uint(lanes, to->cell, at->cell);
}

#endif
