#include "tally/layout.h"

#include "scene/adjoint.h"
#include "scene/channels.h"
#include "scene/fluorescence.h"
#include "scene/reach.h"
#include "scene/source.h"
#include "scene/sweep.h"
#include "tally/adjoint.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* The power of two that puts `largest` just below 2^31 counts, with room for rounding. */
static double quantum_for(double largest) {
    int exponent;
    frexp(fmax(largest, 0x1p-70) * 1.001, &exponent);
    return ldexp(1, exponent - 31);
}

uint64_t tally_pairs(const Tally *tally) {
    const uint64_t detectors = tally->axes[AXIS_DETECTOR].bins;
    return detectors ? axis_cells(tally, AXIS_SOURCE) * detectors : 1;
}

uint64_t signal_counter(const TallyLayout *layout, uint64_t pair) {
    const Pair own = scene_pair(layout->scene, pair);
    return layout->signals.first + own.detector * (source_results(layout->scene) + 1) + own.source;
}

bool detector_tally(const Scene *scene, const Detector *detector, DetectorPart part, Tally *tally) {
    static const char *const NAMES[DETECTOR_PARTS] = {"power", "packets", "time_of_flight", "modulated"};
    *tally = (Tally){.quantity = QUANTITY_ESCAPE, .axes[AXIS_SOURCE] = scene_source_axis(scene)};
    snprintf(tally->name, sizeof tally->name, "%s", NAMES[part]);
    if (part == DETECTED_TIME) return (tally->axes[AXIS_TIME] = detector->time).bins;
    if (part == DETECTED_MODULATION) return (tally->axes[AXIS_MODULATION] = detector->modulation).bins;
    return true;
}

/* Lays out blocks one after another. */
typedef struct {
    const Scene *scene;
    Reach reach;
    Layout *layout;
    Block *blocks; /* may be NULL */
    size_t count;
    const char *moment; /* ends the names of the blocks that are being appended */
} Cursor;

/* GROUP/OWNER/PART, without those that are empty. */
typedef struct {
    const char *group, *owner, *part;
} BlockName;

/* Returns the block's quantum, which in a stored scene is the file's. */
static double append_block(Cursor *at, BlockName name, const uint64_t *shape, uint32_t rank, double quantum) {
    if (at->scene->quanta) quantum = at->scene->quanta[at->count];
    if (at->blocks) {
        Block *block = &at->blocks[at->count];
        *block = (Block){.rank = rank, .first = at->layout->counters, .quantum = quantum};
        memcpy(block->shape, shape, rank * sizeof *shape);
        snprintf(block->name, sizeof block->name, "%s%s%s%s%s%s", name.group, *name.owner ? "/" : "",
                 name.owner, *name.part ? "/" : "", name.part, at->moment);
    }
    uint64_t size = 1;
    for (uint32_t axis = 0; axis < rank; axis++) size *= shape[axis];
    at->layout->counters += size;
    at->count++;
    return quantum;
}

/* Its cells, and then what fell outside them. */
static TallyLayout append_tally(Cursor *at, BlockName name, const Tally *tally, double quantum) {
    const Axis *frequencies = tally_frequencies(tally);
    TallyLayout place = {at->layout->counters, tally_bins(tally), .cells = 1,
                         .width = frequencies ? TRANSFORM_PARTS * frequencies->bins : 1};
    uint64_t shape[MAX_BLOCK_RANK];
    uint32_t rank = 0;
    for (AxisKind kind = 0; !is_frequency(kind); kind++)
        if (tally->axes[kind].bins) place.cells *= shape[rank++] = axis_cells(tally, kind);
    if (frequencies) shape[rank++] = frequencies->bins;
    if (frequencies || !rank) shape[rank++] = frequencies ? TRANSFORM_PARTS : 1;
    place.quantum = append_block(at, name, shape, rank, quantum);
    char part[NAME_SIZE + sizeof "/outside"];
    stpcpy(stpcpy(part, name.part), *name.part ? "/outside" : "outside");
    append_block(at, (BlockName){name.group, name.owner, part}, &(uint64_t){tally_pairs(tally) * place.width},
                 1, quantum);
    return place;
}

/* The block of the scores is followed by two for their squares. */
typedef enum { SCORES, SQUARES_LOW, SQUARES_HIGH } Moment;

static double moment_quantum(double quantum, Moment moment) {
    return moment == SCORES ? quantum
                            : ldexp(quantum * quantum, moment == SQUARES_HIGH ? SQUARE_LOW_BITS : 0);
}

static double tally_quantum(const Cursor *at, const Tally *tally) {
    if (is_on_surface(tally->quantity)) return WEIGHT_QUANTUM;
    const double quantum =
        quantum_for(tally->quantity == QUANTITY_ABSORPTION ? at->reach.loss : at->reach.hop);
    /* Split and emitted packets can be very light. A sensitivity's squares leave no room for a finer quantum.
     */
    const bool is_finer = has_families(at->scene) && !is_replayed(tally);
    return is_finer ? quantum * 0x1p-12 : quantum;
}

/* A history's score must stay below 2^64 counts. Where hops grow, its fluence can reach 2^67.4 of the tally's
 * quanta, so the region's quantum is 2^4 times as large. */
static double roi_quantum(const Cursor *at, const Roi *roi) {
    const Tally *tally = &at->scene->tallies[roi->tally];
    if (tally->quantity != QUANTITY_FLUENCE) return WEIGHT_QUANTUM;
    return tally_quantum(at, tally) * (at->reach.hops_grow ? 16 : 1);
}

/* A whole packet's path across a voxel or an element, or without those over a unit of length, is below 2^45
 * counts. */
static double path_quantum(const Geometry *geometry) {
    const double across =
        geometry->spacing[0] + geometry->spacing[1] + geometry->spacing[2] + geometry->longest_edge;
    return ldexp(quantum_for(across > 0 ? across : 1), -14);
}

static void append_detector_scores(Cursor *at, Moment moment, Layout *places) {
    const Scene *scene = at->scene;
    for (size_t i = 0; i < scene->detector_count; i++) {
        Tally power;
        detector_tally(scene, &scene->detectors[i], DETECTED_POWER, &power);
        places->detectors[i][DETECTED_POWER] =
            append_tally(at, (BlockName){"detectors", scene->detectors[i].name, power.name}, &power,
                         moment_quantum(WEIGHT_QUANTUM, moment));
    }
    static const char *const NAMES[MEAN_KINDS] = {"paths", "g1", "derivatives", "stokes"};
    const double quanta[MEAN_KINDS] = {path_quantum(&scene->geometry), WEIGHT_QUANTUM, DERIVATIVE_QUANTUM,
                                       WEIGHT_QUANTUM};
    for (size_t i = 0; i < scene->detector_count; i++) {
        const Detector *detector = &scene->detectors[i];
        const uint64_t counts[MEAN_KINDS] = {scene_region_count(scene), detector->lag_count,
                                             scene->derivative_count,
                                             detector->polarimeter.stokes ? STOKES_PARAMETERS : 0};
        for (MeanKind kind = 0; kind < MEAN_KINDS; kind++) {
            MeanLayout *means = &places->means[i][kind];
            *means = (MeanLayout){at->layout->counters, .count = counts[kind]};
            if (means->count)
                means->quantum =
                    append_block(at, (BlockName){"detectors", detector->name, NAMES[kind]},
                                 (const uint64_t[]){source_results(scene), means->count, MEAN_PARTS}, 3,
                                 moment_quantum(quanta[kind], moment));
        }
    }
}

/* `places` gets where they lie. */
static void append_scores(Cursor *at, Moment moment, Layout *places) {
    static const char *const MOMENTS[] = {"", ".squares_low", ".squares_high"};
    const Scene *scene = at->scene;
    const bool has_regions = geometry_has_regions(&scene->geometry);
    const double weight = moment_quantum(WEIGHT_QUANTUM, moment);
    at->moment = MOMENTS[moment];
    places->balance_quantum =
        append_block(at, (BlockName){"balance", "", ""},
                     &(uint64_t){has_regions ? TOTAL_OF_REGIONS : TOTAL_KINDS}, 1, weight);
    if (has_regions)
        places->region_quantum = append_block(at, (BlockName){"tissues", "", ""},
                                              &(uint64_t){scene_region_count(scene)}, 1, weight);
    places->totals = at->layout->counters;
    append_detector_scores(at, moment, places);
    places->derivatives = at->layout->counters;
    if (scene->derivative_count)
        places->derivative_quantum =
            append_block(at, (BlockName){"balance", "derivatives", ""},
                         (const uint64_t[]){scene->derivative_count, TOTAL_OF_REGIONS}, 2,
                         moment_quantum(DERIVATIVE_QUANTUM, moment));
    places->rois = at->layout->counters;
    for (size_t i = 0; i < scene->roi_count; i++)
        places->roi_quanta[i] = append_block(at, (BlockName){"regions", scene->rois[i].name, ""},
                                             &(uint64_t){source_results(scene)}, 1,
                                             moment_quantum(roi_quantum(at, &scene->rois[i]), moment));
    places->emission = scene->has_fluorophores ? at->layout->counters : 0;
    if (places->emission)
        append_block(at, (BlockName){"balance", "emission", ""}, &(uint64_t){TOTAL_OF_REGIONS}, 1, weight);
    places->launches = counts_launches(scene) ? at->layout->counters : 0;
    if (places->launches)
        places->launch_quantum =
            append_block(at, (BlockName){"launches", "", ""},
                         (const uint64_t[]){scene->source_count, LAUNCH_PARTS}, 2, weight);
    at->moment = "";
}

static void append_scores_and_squares(Cursor *at) {
    Layout *layout = at->layout, of_squares;
    append_scores(at, SCORES, layout);
    layout->scores = layout->counters;
    append_scores(at, SQUARES_LOW, &of_squares);
    append_scores(at, SQUARES_HIGH, &of_squares);
    layout->squares = of_squares.balance_quantum != 0 ? layout->scores : 0;
    layout->has_signs = has_negative_source(at->scene);
    for (size_t i = 0; i < at->scene->detector_count; i++) {
        layout->detectors[i][DETECTED_POWER].squares = layout->squares;
        layout->detectors[i][DETECTED_POWER].has_signs = layout->has_signs;
    }
}

/* The points of a sweep have the same counters, so where its goals vary, a plain point has these as absent
 * blocks. */
static void append_fourths(Cursor *at) {
    const Scene *scene = at->scene;
    Layout *layout = at->layout;
    const bool has_fourths = scene->importance.goal_count && scene->detector_count + scene->roi_count;
    layout->fourths = has_fourths ? layout->counters : 0;
    if (!has_fourths && !scene->importance.is_swept && !sweeps_key(scene, "importance")) return;
    const uint64_t shape[] = {source_results(scene), FOURTH_BANDS};
    at->moment = ".fourths";
    for (size_t i = 0; i < scene->detector_count + scene->roi_count; i++) {
        const Roi *roi = i < scene->detector_count ? NULL : &scene->rois[i - scene->detector_count];
        const double quantum = roi ? roi_quantum(at, roi) : WEIGHT_QUANTUM, square = quantum * quantum;
        append_block(at,
                     roi ? (BlockName){"regions", roi->name, ""}
                         : (BlockName){"detectors", scene->detectors[i].name, "power"},
                     shape, 2, has_fourths ? square * square : 0);
    }
    at->moment = "";
}

static void set_signals(TallyLayout *place, const TallyLayout *power) {
    place->signals.first = power->first;
    place->signals.squares = power->squares;
    place->signals.quantum = power->quantum;
    place->has_signs = power->has_signs;
}

static void append_detector_bins(Cursor *at) {
    const Scene *scene = at->scene;
    for (size_t i = 0; i < scene->detector_count; i++)
        for (DetectorPart part = DETECTED_PACKETS; part < DETECTOR_PARTS; part++) {
            Tally tally;
            if (!detector_tally(scene, &scene->detectors[i], part, &tally)) continue;
            TallyLayout *parts = at->layout->detectors[i];
            parts[part] = append_tally(at, (BlockName){"detectors", scene->detectors[i].name, tally.name},
                                       &tally, part == DETECTED_PACKETS ? 1 : WEIGHT_QUANTUM);
            set_signals(&parts[part], &parts[DETECTED_POWER]);
        }
}

static void append_sensitivity_moments(Cursor *at, BlockName name, const Tally *tally, TallyLayout *place) {
    at->moment = ".squares";
    const TallyLayout squares = append_tally(at, name, tally, place->quantum * place->quantum);
    at->moment = ".products";
    place->product_quantum = append_tally(at, name, tally, place->quantum * PRODUCT_WEIGHT_QUANTUM).quantum;
    at->moment = "";
    place->squares = squares.quantum != 0 ? squares.first - place->first : 0;
}

static TallyLayout append_fields(Cursor *at, const Tally *tally) {
    Fields fields;
    fields_of(at->scene, tally, &fields);
    TallyLayout place = {at->layout->counters, tally_bins(tally),
                         fields.cells * fields.moments * fields.slots, .width = 1, .scene = at->scene};
    place.quantum = append_block(at, (BlockName){"tallies", tally->name, "fields"},
                                 &(uint64_t){place.cells + 1}, 1, tally_quantum(at, tally));
    Tally signal;
    TallyLayout own;
    if (adjoint_signal(tally, &place, 0, &signal, &own))
        place.product_quantum = append_block(
            at, (BlockName){"tallies", tally->name, "signals"},
            (const uint64_t[]){at->scene->detector_count, own.cells + 1, own.width}, 3, WEIGHT_QUANTUM);
    return place;
}

/* A Layout is large and a sweep needs one for each point, so the entries that the scene does not use are left
 * unset. */
static size_t lay_out(const Scene *scene, Layout *layout, Block *blocks) {
    layout->counters = 0;
    layout->region_quantum = 0;
    memset(layout->detectors, 0, scene->detector_count * sizeof *layout->detectors);
    Cursor at = {scene, scene_reach(scene), layout, blocks, .moment = ""};
    append_scores_and_squares(&at);
    append_fourths(&at);
    append_detector_bins(&at);
    for (size_t i = 0; i < scene->tally_count; i++) {
        const Tally *tally = &scene->tallies[i];
        const BlockName name = {"tallies", tally->name, ""};
        layout->tallies[i] = is_adjoint(tally) ? append_fields(&at, tally)
                                               : append_tally(&at, name, tally, tally_quantum(&at, tally));
        if (is_on_elements(tally) && scene->geometry.volume)
            layout->tallies[i].mesh = &scene->geometry.volume->mesh;
        if (tally->quantity != QUANTITY_SENSITIVITY) continue;
        layout->tallies[i].scene = scene;
        set_signals(&layout->tallies[i], &layout->detectors[0][DETECTED_POWER]);
        if (is_replayed(tally) && !tally_frequencies(tally))
            append_sensitivity_moments(&at, name, tally, &layout->tallies[i]);
    }
    return at.count;
}

Layout layout_of(const Scene *scene) {
    Layout layout;
    lay_out(scene, &layout, NULL);
    return layout;
}

size_t layout_blocks(const Scene *scene, Block *blocks) {
    Layout scratch;
    return lay_out(scene, &scratch, blocks);
}

uint64_t bin_counter(const Tally *tally, const TallyLayout *layout, uint64_t bin) {
    if (!tally->overflow && !tally->on_voxels)
        return layout->first + bin * (layout->width > 1 ? TRANSFORM_PARTS : 1);
    uint64_t counter = layout->first, stride = layout->width;
    for (AxisKind kind = AXIS_KINDS; kind-- > 0;) {
        const uint64_t bins = tally->axes[kind].bins;
        if (!bins) continue;
        counter += bin % bins * (is_frequency(kind) ? TRANSFORM_PARTS : stride);
        stride *= axis_cells(tally, kind);
        bin /= bins;
    }
    return counter;
}
