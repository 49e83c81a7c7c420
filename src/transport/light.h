/* Light that is outside the tissue, as tallies and detectors see it. Scoring it takes nothing away. */
#ifndef TURBID_TRANSPORT_LIGHT_H
#define TURBID_TRANSPORT_LIGHT_H

#include "lanes/bessel.h"
#include "transport/bins.h"
#include "transport/totals.h"

/* What is scored of a packet. */
typedef struct {
    vfloat weight, dither;
    vuint number, source, subtotals; /* as in its History */
    vuint steps;                     /* taken so far */
    vuint probed;                    /* a bit for each camera whose image does not count it: see camera_bit */
    vuint band;                      /* as in a Packet */
    const vfloat *paths;             /* in each region; NULL before it has entered any */
    const vuint *lineage;            /* likewise */
    const Polarisation *polarisation;
    bool is_probe; /* then only images do */
} Light;

/* For a packet that has left its region. */
INLINE Light light_of(const Model *model, const Packet *packet) {
    const History *history = &packet->history;
    return (Light){flip_sign(packet->weight.high, history->sign),
                   dither_between_rounds(packet),
                   history->number,
                   history->source,
                   history->subtotals,
                   model->step_limit - packet->steps_left,
                   packet->probed & ~HAS_COLLIDED,
                   packet->band,
                   packet->paths,
                   history->family->lineage,
                   packet->polarisation,
                   false};
}

/* Where light leaves a surface. */
typedef struct {
    vmask lanes;
    Ray ray;
    Vector normal;       /* outward */
    vfloat sine, cosine; /* of the ray's angle to that normal */
    vuint cell, region;  /* the last inside */
} Exit;

/* The weight in a perturbation of the scene: w exp(-sum of the extra mua times the length, over the regions).
 * Perturbation 0 is the scene itself. */
INLINE vfloat weight_in(const Model *model, const Light *light, uint32_t perturbation) {
    if (!perturbation || !light->paths) return light->weight;
    const float *excess =
        MODEL_ARRAY(model, float, perturbations) + (size_t)(perturbation - 1) * model->kept_paths.regions;
    return light->weight * decay(paths_sum(light->paths, model->kept_paths, ROW_LENGTH, excess));
}

/* The counts of a weight, itself in counts, times a value. A scorer takes no more negative ones than this. */
INLINE vfloat weighted_counts(vfloat value, vfloat power, vfloat dither) {
    return maximum(mul_add(value, power, dither), vf(-0x1p62f));
}

/* Runs over the perturbations, or without any over the scene itself. */
#define EACH_PERTURBATION(perturbation, model)                                                               \
    for (uint32_t perturbation = (model)->perturbation_count != 0;                                           \
         (perturbation) <= (model)->perturbation_count; (perturbation)++)

/* A weight, and the point at which tallies bin it. */
typedef struct {
    vfloat weight, dither;
    const vfloat *coordinates; /* by AxisKind */
    vuint cell;                /* of the geometry */
} Score;

INLINE Phasor wave_of(const Model *model, const TallyModel *tally, uint32_t frequency, Score score) {
    const float *frequencies = (const float *)(const void *)(model->arena.data + tally->frequencies);
    return phasor(score.coordinates[tally->transformed] * frequencies[frequency]);
}

/* Adds the weight times the wave to one frequency of a bin, whose counters start at `place`. */
INLINE void score_wave(Scorer *scorer, const TallyModel *tally, uint64_t first, vmask lanes, vuint place,
                       Phasor wave, Score score) {
    const vfloat parts[TRANSFORM_PARTS] = {wave.cosine, wave.sine, wave.cosine + wave.sine};
    for (uint32_t part = 0; part < TRANSFORM_PARTS; part++)
        scorer_add(scorer, first, lanes, place + part,
                   mul_add(score.weight * tally->counts_per_unit, parts[part], score.dither));
}

/* Over all turns about the beam, exp(2 pi i f x) has the mean J0(2 pi f r). That is real, so neither the sine
 * nor its covariance needs a count. */
INLINE void score_round_waves(const Model *model, Scorer *scorer, const TallyModel *tally, uint64_t first,
                              vmask lanes, vuint place, Score score) {
    const float *frequencies = (const float *)(const void *)(model->arena.data + tally->frequencies);
    const vfloat x = score.coordinates[AXIS_X], y = score.coordinates[AXIS_Y];
    const vfloat r = square_root(minimum(mul_add(x, x, y * y), vf(0x1p126f)));
    for (uint32_t i = 0; i < tally->frequency_count; i++)
        scorer_add(
            scorer, first, lanes, place + (i * TRANSFORM_PARTS + PART_COSINE),
            mul_add(score.weight * tally->counts_per_unit, bessel_j0(r * frequencies[i]), score.dither));
}

/* Adds the weight to the tally's bin, in the counters of a scene that start at `first_row` + `rows`. For each
 * frequency f it adds weight times exp(2 pi i f x) instead, where x is the transformed coordinate. */
INLINE void score_in_rows(const Model *model, Scorer *scorer, const TallyModel *tally, uint64_t first_row,
                          vuint rows, vmask lanes, Score score) {
    const uint64_t first = first_row + tally->first_counter;
    Bin bin = bin_along(tally->axes, tally->axis_count, score.coordinates);
    if (GEOMETRY_HAS_CELLS && tally->voxel_cells) bin = bin_in_voxel(tally, bin, score.cell);
    const vuint cell = cell_of(tally, bin);
    if (!tally->frequency_count) {
        scorer_add(scorer, first, lanes, rows + cell, score.weight * tally->counts_per_unit + score.dither);
        return;
    }
    const vuint place = rows + cell * (tally->frequency_count * TRANSFORM_PARTS);
    if (GEOMETRY_IS_STACK && tally->transformed == AXIS_R) {
        score_round_waves(model, scorer, tally, first, lanes, place, score);
        return;
    }
    for (uint32_t i = 0; i < tally->frequency_count; i++)
        score_wave(scorer, tally, first, lanes, place + i * TRANSFORM_PARTS, wave_of(model, tally, i, score),
                   score);
}

INLINE void score_in_bin(const Model *model, Scorer *scorer, const TallyModel *tally, uint32_t perturbation,
                         vmask lanes, Score score) {
    score_in_rows(model, scorer, tally, perturbation * model->perturbation_counters, vu(0), lanes, score);
}

#endif
