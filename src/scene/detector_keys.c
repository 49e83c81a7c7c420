/* The keys of a detector. */
#include "scene/detector_keys.h"

#include "scene/axis_keys.h"
#include "scene/conflicts.h"
#include "scene/detector.h"
#include "scene/fluorescence_keys.h"
#include "scene/irf.h"
#include "scene/polarisation.h"
#include "scene/snap.h"
#include "scene/source.h"
#include "scene/turn.h"
#include "scene/vector.h"

#include <math.h>
#include <string.h>

/* In radians: a smaller tilt from an axis counts as none. */
static const double LEAST_TURN = 1e-3;

/* Whether it matters which way its width lies. */
static bool has_sides(const Detector *detector) {
    return detector->width != 0 || reads_polarisation(&detector->polarimeter);
}

static bool check_outline(const Detector *detector, const Node *node, TurbidError *error) {
    const Node *width = node_find(node, "width"), *height = node_find(node, "height");
    if (detector->width == 0) {
        const Node *x_axis = reads_polarisation(&detector->polarimeter) ? NULL : node_find(node, "x_axis");
        const Node *stray = x_axis ? x_axis : height;
        if (stray && node_later(stray, node_find(node, "radius")) == stray)
            return refuse_node(error, stray, "a detector with a radius has no such key");
        return detector->inner_radius < detector->radius ||
               refuse_node(error, node_later(node_find(node, "inner_radius"), node_find(node, "radius")),
                           "'inner_radius' must be below 'radius'");
    }
    if (detector->shape == DETECTOR_BALL) return refuse_node(error, width, "a ball has only a radius");
    if (detector->inner_radius != 0)
        return refuse_node(error, node_find(node, "inner_radius"), "a rectangle has no such key");
    return detector->height != 0 || refuse_node(error, node, "the key 'height' is missing");
}

static bool check_vector(const Detector *detector, const double vector[3], const Node *given,
                         TurbidError *error) {
    if (given && detector->shape == DETECTOR_BALL) return refuse_node(error, given, "a ball has no such key");
    return !given || !is_zero_vector(vector) || refuse_node(error, given, "must not be zero");
}

static bool finish_detector(const Reader *reader, const Node *node, void *fields) {
    Detector *detector = fields;
    TurbidError *error = reader->error;
    if (!scene_so_far(reader)->geometry.kind->has_surface)
        return refuse_node(error, node, "%s", conflict_text(INFINITE_WITH_DETECTORS).chars);
    TRY(snap_finish(reader, node, &detector->snap));
    TRY(check_outline(detector, node, error));
    TRY(check_vector(detector, detector->direction, node_find(node, "direction"), error));
    TRY(check_vector(detector, detector->x_axis, node_find(node, "x_axis"), error));
    if (!has_sides(detector)) memset(detector->x_axis, 0, sizeof detector->x_axis);
    TRY(irf_check(detector, node, error));
    if (detector->lag_count && !(scene_so_far(reader)->wavelength > 0))
        return refuse_node(error, node_find(node, "g1"), "it needs the scene's 'wavelength', in nm");
    return check_frequencies(&detector->modulation, node_find(node, "modulation"), error);
}

static bool is_ball(const void *detector) { return ((const Detector *)detector)->shape == DETECTOR_BALL; }
static bool has_direction(const void *detector) {
    return !is_zero_vector(((const Detector *)detector)->direction);
}
static bool has_x_axis(const void *detector) { return !is_zero_vector(((const Detector *)detector)->x_axis); }
static bool is_rectangle(const void *detector) { return ((const Detector *)detector)->width != 0; }
static bool is_round(const void *detector) { return !is_rectangle(detector); }
static bool is_modulated(const void *detector) { return ((const Detector *)detector)->modulation.bins; }
static bool has_irf(const void *detector) { return ((const Detector *)detector)->irf.rows; }
static bool has_lags(const void *detector) { return ((const Detector *)detector)->lag_count; }
static bool has_light(const void *detector) { return ((const Detector *)detector)->light; }
static bool is_exclusive(const void *detector) { return ((const Detector *)detector)->exclusive; }
static bool wants_snap(const void *detector) { return ((const Detector *)detector)->snap.is_wanted; }
static bool is_snapped(const void *detector) { return ((const Detector *)detector)->snap.is_done; }
static bool reads_stokes(const void *detector) { return ((const Detector *)detector)->polarimeter.stokes; }
static bool is_analysed(const void *detector) {
    return has_analyser(&((const Detector *)detector)->polarimeter);
}
static bool is_mask(const void *detector) { return ((const Detector *)detector)->mask; }

static const Key DETECTOR_KEYS[] = {
    {KEY(Detector, shape, WORD_VALUE), .words = DETECTOR_SHAPE_NAMES, .is_written = is_ball},
    {KEY(Detector, position, POINT_VALUE), COORDINATE},
    {KEY(Detector, direction, POINT_VALUE), COORDINATE, .is_written = has_direction},
    {KEY(Detector, radius, REAL_VALUE), .required = true, .rival = "width", SIZE, .is_written = is_round},
    {KEY(Detector, inner_radius, REAL_VALUE), .rival = "width", .most = MAX_LENGTH, .is_written = is_round},
    {KEY(Detector, width, REAL_VALUE), .rival = "radius", SIZE, .is_written = is_rectangle},
    {KEY(Detector, height, REAL_VALUE), .rival = "radius", SIZE, .is_written = is_rectangle},
    {KEY(Detector, x_axis, POINT_VALUE), COORDINATE, .is_written = has_x_axis},
    SNAP_KEYS(Detector, wants_snap, is_snapped),
    {KEY(Detector, na, REAL_VALUE), .above_least = true, .most = INFINITY},
    {"stokes", &WORD_VALUE, offsetof(Detector, polarimeter.stokes), .words = STOKES_FRAME_NAMES,
     .rival = "analyser", .is_written = reads_stokes},
    {"analyser", &ANALYSER_VALUE, offsetof(Detector, polarimeter.analyser), .rival = "stokes",
     .is_written = is_analysed},
    {KEY(Detector, time, RECORD_VALUE), .record = &LINEAR_AXIS_RECORD},
    {FREQUENCIES_KEY("modulation", offsetof(Detector, modulation)), .is_written = is_modulated},
    {KEY(Detector, irf, IRF_VALUE), .least = -1e30, .most = 1e30, .is_written = has_irf},
    {"g1", &REALS_VALUE, offsetof(Detector, lags), .count_offset = offsetof(Detector, lag_count), .most = 1e9,
     .most_count = MAX_LAGS, .is_written = has_lags},
    {KEY(Detector, light, LIGHT_VALUE), .is_written = has_light},
    {KEY(Detector, exclusive, SWITCH_VALUE), .is_written = is_exclusive},
    {KEY(Detector, mask, SWITCH_VALUE), .is_written = is_mask},
    {0},
};

const Record DETECTOR_RECORD = {DETECTOR_KEYS, sizeof(Detector), &(const Detector){.na = INFINITY},
                                .on_one_line = true, .finish = finish_detector};

bool detector_choose_x_axis(const Scene *scene, const Node *node, Detector *detector, TurbidError *error) {
    if (has_sides(detector) && !has_x_axis(detector)) {
        const Turn turn = scene_turn(scene);
        double direction[3];
        unit_vector(detector->direction, direction);
        turn_to_world(&turn, direction);
        const bool is_near_z = fabs(direction[2]) > M_SQRT1_2, is_level = fabs(direction[2]) < LEAST_TURN;
        if (!is_near_z && fabs(direction[1]) > LEAST_TURN &&
            !(is_level && detector->width == detector->height))
            return refuse_node(
                error, node, "it is unclear which way %s lies; give 'x_axis', such as [1, 0, 0]",
                is_rectangle(detector) ? "this rectangle's width" : "the axis of its polarisation");
        detector->x_axis[is_near_z ? 0 : 2] = 1;
        turn_to_array(&turn, detector->x_axis);
    }
    double frame[3][3];
    return detector_frame(detector, frame) ||
           refuse_node(error, node_find(node, "x_axis"), "must not lie along the direction");
}

static bool place_detector(const Scene *scene, const Node *node, Detector *detector, TurbidError *error) {
    const Node *position = node_find(node, "position") ? node_find(node, "position") : node;
    double inward[3];
    const DetectorPlace place = detector_place(&scene->geometry, detector, inward);
    if (place == DETECTOR_BURIED)
        return refuse_node(
            error, position,
            "the detector is inside the tissue, of which a clear medium is part; put it on the surface or "
            "outside, such as in label 0, or use a region of a fluence tally for the light within");
    if (!has_direction(detector)) memcpy(detector->direction, inward, sizeof inward);
    if (place == DETECTOR_IN_CONTACT && dot_product(detector->direction, inward) <= 0)
        return refuse_node(
            error, node_find(node, "direction"),
            "the detector touches the surface but does not look at it; 'direction' points from the "
            "detector into the tissue");
    return detector_choose_x_axis(scene, node, detector, error);
}

bool detectors_place(const Reader *reader, const Node *root, Scene *scene) {
    for (size_t i = 0; i < scene->detector_count; i++) {
        Detector *detector = &scene->detectors[i];
        const Node *node = node_find(node_find(root, "detectors"), detector->name);
        if (detector->shape == DETECTOR_FLAT && !place_detector(scene, node, detector, reader->error))
            return false;
    }
    return true;
}
