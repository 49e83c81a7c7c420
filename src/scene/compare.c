#include "scene/compare.h"

#include "scene/adjoint.h"
#include "scene/polarisation.h"
#include "scene/turn.h"

#include <string.h>

static bool same_axis(const Axis *one, const Axis *other) {
    if (one->bins != other->bins || one->from != other->from || one->to != other->to) return false;
    for (uint64_t i = 0; one->frequencies && i < one->bins; i++)
        if (one->frequencies[i] != other->frequencies[i]) return false;
    return true;
}

static bool same_tallies(const Scene *one, const Scene *other) {
    if (one->tally_count != other->tally_count) return false;
    for (size_t i = 0; i < one->tally_count; i++) {
        const Tally *a = &one->tallies[i], *b = &other->tallies[i];
        if (strcmp(a->name, b->name) != 0 || a->quantity != b->quantity || a->on_voxels != b->on_voxels ||
            a->is_beyond != b->is_beyond || a->overflow != b->overflow ||
            a->polarimeter.stokes != b->polarimeter.stokes ||
            a->polarimeter.mueller != b->polarimeter.mueller || a->method != b->method ||
            a->coefficient != b->coefficient || a->signal != b->signal)
            return false;
        for (size_t kind = 0; kind < AXIS_KINDS; kind++)
            if (!same_axis(&a->axes[kind], &b->axes[kind])) return false;
    }
    return true;
}

static bool same_detectors(const Scene *one, const Scene *other) {
    if (one->detector_count != other->detector_count) return false;
    for (size_t i = 0; i < one->detector_count; i++) {
        const Detector *a = &one->detectors[i], *b = &other->detectors[i];
        if (strcmp(a->name, b->name) != 0 || a->polarimeter.stokes != b->polarimeter.stokes ||
            !same_axis(&a->time, &b->time) || !same_axis(&a->modulation, &b->modulation) ||
            !same_axis(&(Axis){a->lag_count, .frequencies = a->lags},
                       &(Axis){b->lag_count, .frequencies = b->lags}))
            return false;
    }
    return true;
}

static bool same_channels(const Scene *one, const Scene *other) {
    if (one->channel_count != other->channel_count) return false;
    for (size_t i = 0; i < one->channel_count; i++)
        if (strcmp(one->channels[i].name, other->channels[i].name) != 0) return false;
    return true;
}

static bool same_field_sizes(const Scene *one, const Scene *other) {
    for (size_t i = 0; i < one->tally_count; i++) {
        if (!is_adjoint(&one->tallies[i])) continue;
        Fields a, b;
        fields_of(one, &one->tallies[i], &a);
        fields_of(other, &other->tallies[i], &b);
        if (a.cells != b.cells) return false;
    }
    return true;
}

static bool same_rois(const Scene *one, const Scene *other) {
    if (one->roi_count != other->roi_count) return false;
    for (size_t i = 0; i < one->roi_count; i++)
        if (strcmp(one->rois[i].name, other->rois[i].name) != 0 || one->rois[i].tally != other->rois[i].tally)
            return false;
    return true;
}

static bool same_derivatives(const Scene *one, const Scene *other) {
    if (one->derivative_count != other->derivative_count) return false;
    for (size_t i = 0; i < one->derivative_count; i++)
        if (strcmp(one->derivatives[i].key, other->derivatives[i].key) != 0) return false;
    return true;
}

static bool same_separate_sources(const Scene *one, const Scene *other) {
    if (!one->separate_sources || !other->separate_sources)
        return one->separate_sources == other->separate_sources;
    if (one->source_count != other->source_count) return false;
    for (size_t i = 0; i < one->source_count; i++)
        if (strcmp(one->sources[i].name, other->sources[i].name) != 0) return false;
    return true;
}

static bool same_turn(const Scene *one, const Scene *other) {
    const Turn a = scene_turn(one), b = scene_turn(other);
    for (size_t i = 0; i < 9; i++)
        if (a.axes[i / 3][i % 3] != b.axes[i / 3][i % 3]) return false;
    return true;
}

static bool has_tally_on_voxels(const Scene *scene) {
    for (size_t i = 0; i < scene->tally_count; i++)
        if (scene->tallies[i].on_voxels) return true;
    return false;
}

const char *scenes_difference(const Scene *one, const Scene *other) {
    if (one->photons != other->photons) return "photons";
    if (one->records != other->records) return "records";
    if (one->units != other->units) return "units";
    if (one->power != other->power) return "power";
    if (one->mc2 != other->mc2) return "mc2";
    if (one->mc2_normalise != other->mc2_normalise) return "mc2_normalise";
    if (one->mc2_detector != other->mc2_detector) return "mc2_detector";
    if (one->relaunch != other->relaunch) return "relaunch";
    if (one->mc2_patterns != other->mc2_patterns) return "mc2_patterns";
    if (one->geometry.kind != other->geometry.kind) return "the type of geometry";
    if (scene_region_count(one) != scene_region_count(other)) return "the count of layers or tissues";
    if (one->has_fluorophores != other->has_fluorophores)
        return "having a fluorophore (for a control, give it a yield of 0)";
    if (one->records && scene_is_polarised(one) != scene_is_polarised(other))
        return "following polarisation, which adds to their records (unpolarised light has 'stokes: [1, 0, "
               "0, 0]')";
    if (!same_separate_sources(one, other)) return "their separate sources";
    if (!same_derivatives(one, other)) return "derivatives";
    if (!same_detectors(one, other)) return "the names or axes of detectors";
    if (!same_channels(one, other)) return "their channels";
    if (has_tally_on_elements(one) && one->geometry.element_count != other->geometry.element_count)
        return "the count of elements, which is an axis of a tally";
    if (!same_tallies(one, other)) return "the names, quantities or axes of tallies";
    if (!same_field_sizes(one, other)) return "the bins that lie within a tally's 'reach'";
    if (has_tally_on_voxels(one) && !same_turn(one, other)) return "the orientation of their volumes";
    return same_rois(one, other) ? NULL : "the names or tallies of regions";
}
