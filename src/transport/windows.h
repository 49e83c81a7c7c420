/* Weight windows. At the end of a round, a packet of weight w where the map has importance I should be w I
 * packets. Above the window it is split, and below it plays roulette. Both keep the expected weight, so the
 * map changes errors and never means. */
#ifndef TURBID_TRANSPORT_WINDOWS_H
#define TURBID_TRANSPORT_WINDOWS_H

#include "transport/emission.h"
#include "transport/escape.h"
#include "transport/split.h"

#define WINDOW_BOTTOM 0.5f
#define WINDOW_TOP 2.0f
/* A survivor of roulette gains at most this factor at once, and never passes the greatest weight. */
#define LEAST_SURVIVAL (1.0f / 64)
#define GREATEST_WEIGHT 256.0f

/* The index so far, continued along one more axis. */
INLINE vuint along_map_axis(const Model *model, MapAxis kind, vuint index, vfloat coordinate) {
    const MapAxisModel *axis = &model->windows.axes[kind];
    if (axis->count == 1) return index;
    const vfloat step =
        minimum(maximum(linear(coordinate, axis->offset, axis->scale), vf(0)), vf(MAP_STEPS - 1));
    return index * axis->count +
           gather_byte((const uint8_t *)model->arena.data + axis->cells, truncated(step));
}

/* The packet's optics and tracker are up to date. */
INLINE vfloat importance_of(const Model *model, const Packet *packet) {
    const WindowModel *windows = &model->windows;
    const Optics optics = optics_at(model, packet);
    const vfloat lead = minimum(optics.free_path / (1.0f - optics.g), vf(windows->most_lead));
    Vector point = add_scaled(from_anchor(geometry_of(model), &packet->at, packet->at.position),
                              packet->direction, lead);
    if (windows->is_radial) {
        const vfloat x = point.x - windows->center[0], y = point.y - windows->center[1];
        point.x = square_root(mul_add(x, x, y * y));
    }
    vuint index = windows->axes[MAP_SOURCE].count > 1 ? packet->history.source : vu(0);
    index = along_map_axis(model, MAP_TIME, index, packet->path.high);
    EACH_AXIS(axis) index = along_map_axis(model, (MapAxis)(MAP_X + axis), index, component(point, axis));
    return from_bits(gather(model->arena.data + windows->importances, index));
}

/* With fluorescence: how many packets it should be. Emitted light starts however weak it is, so its weight
 * counts against what it started with. Light that no goal counts plays plain roulette. */
INLINE vfloat wanted_in_band(const Model *model, const Packet *packet) {
    const FluorescenceModel *own = &model->fluorescence;
    const Glow *glow = &packet->history.family->glow;
    const vmask is_launched = equal(packet->band, vu(0));
    const vfloat start = select_float(is_launched, vf(1), emitted_weight(model, packet)),
                 weight = packet->weight.high;
    const vmask is_light = less(weight, maximum(start * model->roulette_threshold, vf(LEAST_EMITTED)));
    const vfloat plain =
        select_float(is_light, minimum(vf(model->roulette_survival), vf(0.99f * WINDOW_BOTTOM)), vf(1));
    if (!own->steers_excitation && !own->steers_emission) return plain;
    const vfloat steered = weight * importance_of(model, packet);
    return select_float(is_launched, own->steers_excitation ? steered : plain,
                        own->steers_emission ? steered / start * (glow->weight / glow->promise) : plain);
}

/* A history's first emitted light starts in the middle of its window. That of its other copies counts against
 * all before it, which keeps the work from growing as the square of the copies. */
INLINE void add_promise(const Model *model, Packet *packet, vmask lanes) {
    Glow *glow = &packet->history.family->glow;
    update_region((Kernel){model, NULL, ALL_FEATURES, 1, NULL}, packet);
    glow->promise = glow->promise + masked(lanes, glow->weight * importance_of(model, packet));
}

/* Returns the lanes whose ended packets are followed by emitted ones. */
CPU_NOINLINE vmask follow_with_emission(const Model *model, Scorer *scorer, Packet *packet, vmask ended) {
    const vmask was_launched = equal(packet->band, vu(0)),
                emits = emit_next_band(model, scorer, packet, ended);
    if (model->fluorescence.steers_emission && any(both(emits, was_launched)))
        add_promise(model, packet, both(emits, was_launched));
    return emits;
}

INLINE void play_window_roulette(const Model *model, Scorer *scorer, Packet *packet, vmask lanes,
                                 vfloat wanted) {
    Family *family = packet->history.family;
    const vfloat before = packet->weight.high;
    const vfloat survival = maximum(maximum(wanted, vf(LEAST_SURVIVAL)), before * (1 / GREATEST_WEIGHT));
    const vmask survives = both(lanes, less(uniform_in(lanes, &packet->stream), survival));
    const vmask dies = except(lanes, survives);
    const vfloat after = before / survival;
    set_weight(packet, survives, after);
    family->lost_at_roulette = add_in_lanes(family->lost_at_roulette, survives, before - after);
    if (!any(dies)) return;
    if (GEOMETRY_HAS_REGIONS)
        score_region(scorer, packet, both(dies, equal(packet->band, vu(0))), packet->weight);
    if (model->perturbation_count) end_in_perturbations(model, scorer, packet, dies, TOTAL_ROULETTE);
    end_in_family(model, scorer, packet, dies, TOTAL_ROULETTE);
}

/* After the last packet of a history. Leaves its family as a new photon needs it. */
INLINE void end_family(const Model *model, Scorer *scorer, Packet *packet, vmask lanes) {
    Family *family = packet->history.family;
    score_total(scorer, packet, lanes, vu(TOTAL_ABSORBED), family->absorbed.high + family->absorbed.low);
    score_total(scorer, packet, lanes, vu(TOTAL_ROULETTE),
                family->lost_at_roulette.high + family->lost_at_roulette.low);
    if (model->path_rois) score_path_rois(model, scorer, packet, lanes);
    family->absorbed = select_compensated(lanes, vf(0), family->absorbed);
    family->lost_at_roulette = select_compensated(lanes, vf(0), family->lost_at_roulette);
    family->packets = select_uint(lanes, vu(0), family->packets);
    family->glow.promise = select_float(lanes, vf(0), family->glow.promise);
    if (!model->windows.keeps_lineages) return;
    family->splits = select_uint(lanes, vu(0), family->splits);
    for (uint32_t i = 0; i < LINEAGE_WORDS; i++)
        family->lineage[i] = select_uint(lanes, vu(0), family->lineage[i]);
}

/* Ends a round. Afterwards a lane has a packet, or its whole history is over. */
CPU_NOINLINE void apply_windows(const Model *model, Scorer *scorer, Packet *packet) {
    Family *family = packet->history.family;
    const vmask alive = is_alive(packet);
    const vfloat wanted = model->fluorescence.bands ? wanted_in_band(model, packet)
                                                    : packet->weight.high * importance_of(model, packet);
    const vmask is_above = both(both(alive, less(vf(WINDOW_TOP), wanted)), may_split(model, family));
    const vmask is_below = both(alive, less(wanted, vf(WINDOW_BOTTOM)));
    if (any(is_above))
        split(model, packet, is_above, truncated(minimum(maximum(wanted, vf(1)), vf(MOST_COPIES_AT_ONCE))));
    if (any(is_below)) play_window_roulette(model, scorer, packet, is_below, wanted);

    if (model->fluorescence.bands && any(family->has_ended))
        family->has_ended =
            except(family->has_ended, follow_with_emission(model, scorer, packet, family->has_ended));
    const vmask is_last = both(family->has_ended, equal(family->waiting, vu(0)));
    const vmask has_next = except(family->has_ended, is_last);
    family->has_ended = no_lanes();
    if (any(is_last)) end_family(model, scorer, packet, is_last);
    if (any(has_next)) revive_from_bank(model, packet, has_next);
}

#endif
