#include "analysis/view/markers.h"

#include "analysis/view/footprint.h"
#include "scene/optode.h"

#include <math.h>
#include <stdlib.h>

/* As a share of the picture's size: an optode that is so near to its plane or its frame is in it. */
static const double NEAR_SHARE = 0.03;
/* The same in a picture of a scene, which is there to show faults. */
static const double EXACT_SHARE = 0.002;

static bool has_place(AxisKind kind) { return is_cartesian(kind) || kind == AXIS_R; }

static double coordinate_of(const Tally *tally, AxisKind kind, const double position[3]) {
    const double *center = tally->axes[kind].center;
    return kind == AXIS_R ? hypot(position[0] - center[0], position[1] - center[1]) : position[kind - AXIS_X];
}

/* From the bins that the slice holds. */
static double distance_off_plane(const Slice *slice, const double position[3]) {
    double distance = 0;
    for (AxisKind kind = AXIS_X; kind <= AXIS_R; kind++)
        if (slice->held[kind])
            distance = fmax(distance,
                            fabs(coordinate_of(slice->tally, kind, position) - slice_position(slice, kind)) -
                                axis_width(&slice->tally->axes[kind]) / 2);
    return distance;
}

/* Whether the slice shows the light of this optode alone. */
static bool is_chosen(const Scene *scene, const Slice *slice, size_t optode) {
    const bool is_source = optode < scene->source_count;
    if (scene->channel_count && slice->held[AXIS_DETECTOR]) {
        const Pair pair = scene->channels[slice->index[AXIS_DETECTOR]].pair;
        return optode == pair.source || optode == scene->source_count + pair.detector;
    }
    const AxisKind kind = is_source ? AXIS_SOURCE : AXIS_DETECTOR;
    return slice->held[kind] && slice->index[kind] == optode - (is_source ? 0 : scene->source_count);
}

/* A ring is marked on its band, since a source mostly lies at its centre. */
static void move_onto_ring(const Detector *detector, AxisKind across, Optode *optode) {
    if (detector->inner_radius > 0)
        optode->position[across == AXIS_Y] += (detector->inner_radius + detector->radius) / 2;
}

static bool make_marker(const Scene *scene, size_t index, const Slice *slice, const AxisKind kinds[2],
                        const Figure *figure, Marker *marker) {
    Optode optode = scene_optode(scene, index);
    const Detector *detector = optode.is_source ? NULL : &scene->detectors[index - scene->source_count];
    if (detector && detector->mask) return false;
    if (detector) move_onto_ring(detector, kinds[0], &optode);
    *marker = (Marker){optode.name, .is_source = optode.is_source};
    double size = 0;
    for (size_t way = 0; way < 2; way++) {
        const FigureAxis *axis = figure_axis_of(figure, way);
        const double at = coordinate_of(slice->tally, kinds[way], optode.position),
                     length = axis->to - axis->from;
        if (at < axis->from - NEAR_SHARE * length || at > axis->to + NEAR_SHARE * length) return false;
        marker->at[way] = at;
        size = fmax(size, length);
    }
    marker->is_projected = distance_off_plane(slice, optode.position) > NEAR_SHARE * size;
    return !marker->is_projected || is_chosen(scene, slice, index);
}

/* The head of a sweep has the keys of its first point, and has not snapped. */
static bool differs_from_head(const View *view) {
    const Scene *head = view->scene;
    for (size_t i = 0; i < optode_count(head); i++)
        if (scene_optode(head, i).snap.is_wanted) return true;
    return view->point &&
           (sweeps_key(head, "source") || sweeps_key(head, "sources") || sweeps_key(head, "detectors"));
}

bool markers_find(View *view, const Slice *slice, const AxisKind kinds[2], const Figure *figure,
                  Markers *markers, TurbidError *error) {
    if (!has_place(kinds[0]) || !has_place(kinds[1])) return true;
    const Scene *scene = view->scene;
    if (scene->sweep && differs_from_head(view)) {
        TRY(source_load_point_scenes(&view->source, error));
        TRY(sweep_make_point(scene->sweep, view->point, &markers->point, error));
        scene = &markers->point;
    }
    markers->items = calloc(optode_count(scene) + 1, sizeof *markers->items);
    if (!markers->items) return fail(error, "out of memory");
    for (size_t i = 0; i < optode_count(scene); i++)
        markers->count += make_marker(scene, i, slice, kinds, figure, &markers->items[markers->count]);
    return true;
}

static Marker project(const Scene *scene, size_t index, const Section *section, Text *caption) {
    const Optode optode = scene_optode(scene, index);
    const Footprint shape = footprint_of(scene, index);
    const bool is_aimed = !optode.is_source || scene->sources[index].spread != SPREAD_ISOTROPIC;
    Marker marker = {caption->chars, .is_source = optode.is_source, .is_round = shape.is_round};
    Text place = {0};
    bool is_beyond = false;
    for (size_t way = 0; way < 2; way++) {
        const size_t axis = section->axes[way];
        marker.at[way] = fmin(fmax(optode.position[axis], section->from[way]), section->to[way]);
        marker.direction[way] = is_aimed ? optode.direction[axis] : 0;
        if (marker.at[way] == optode.position[axis]) continue;
        text_list(&place, "%s = %.4g", AXIS_NAMES[AXIS_X + axis], optode.position[axis]);
        is_beyond = true;
    }
    for (size_t side = 0; side < 3 && !is_beyond; side++)
        for (size_t way = 0; way < 2; way++)
            marker.halves[side][way] = shape.halves[side][section->axes[way]];
    const size_t normal = section_normal(section);
    if (fabs(optode.position[normal] - section->level) > EXACT_SHARE * (section->to[0] - section->from[0]))
        text_list(&place, "%s = %.4g", AXIS_NAMES[AXIS_X + normal], optode.position[normal]);
    marker.is_projected = *place.chars;
    text_list(caption, marker.is_projected ? "%s (%s)" : "%s", optode.name, place.chars);
    return marker;
}

bool markers_find_all(const Scene *scene, const Section *section, Markers *markers, TurbidError *error) {
    markers->items = calloc(optode_count(scene), sizeof *markers->items);
    markers->captions = calloc(optode_count(scene), sizeof *markers->captions);
    if (!markers->items || !markers->captions) return fail(error, "out of memory");
    for (size_t i = 0; i < optode_count(scene); i++)
        markers->items[markers->count++] = project(scene, i, section, &markers->captions[i]);
    return true;
}

void markers_free(Markers *markers) {
    free(markers->captions);
    free(markers->items);
    scene_free(&markers->point);
}
