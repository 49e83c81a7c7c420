#include "scene/adjoint.h"

#include "scene/channels.h"
#include "scene/detector.h"
#include "scene/phase.h"
#include "scene/source.h"
#include "scene/transform.h"
#include "scene/vector.h"

#include <math.h>
#include <stdlib.h>

/* A detour of this many attenuation lengths dims the product of two fields by exp(-10). */
static const double REACH_IN_LENGTHS = 10;

bool has_adjoint_tally(const Scene *scene) {
    for (size_t i = 0; i < scene->tally_count; i++)
        if (is_adjoint(&scene->tallies[i])) return true;
    return false;
}

static double length_of(const double vector[3]) { return sqrt(dot_product(vector, vector)); }

static double distance_between(const double a[3], const double b[3]) {
    double offset[3];
    difference(a, b, offset);
    return length_of(offset);
}

double detector_extent(const Detector *detector) {
    return detector->radius + length_of((const double[]){detector->width, detector->height, 0}) / 2;
}

double detector_area(const Detector *detector) {
    const double hole = detector->shape == DETECTOR_FLAT ? detector->inner_radius : 0;
    return detector->width * detector->height + M_PI * (detector->radius * detector->radius - hole * hole);
}

/* A bound on the distance of its light from its position. A Gaussian beam has exp(-18) beyond 3 waists. */
static double source_extent(const Source *source) {
    double line[3];
    source_line(source, line);
    return source->radius + 3 * source->waist + length_of(line) +
           (source->width + source->height + length_of(source->edge_1) + length_of(source->edge_2) +
            length_of(source->edge_3)) /
               2;
}

static uint64_t bins_along(const Tally *tally, size_t axis) {
    if (!is_on_elements(tally)) return tally->axes[AXIS_X + axis].bins;
    return axis == 2 ? tally->axes[AXIS_ELEMENT].bins : 1;
}

/* The bins around the ellipsoid that has the two optodes as its foci, and holds every detour up to `reach`.
 */
static FieldBox box_of_pair(const Tally *tally, const Source *source, const Detector *detector) {
    const double *from = source->position, *to = detector->position, half = distance_between(from, to) / 2;
    const double major = half + tally->reach / 2 + source_extent(source) + detector_extent(detector);
    FieldBox box = {0};
    for (size_t i = 0; i < 3; i++) {
        box.size[i] = bins_along(tally, i);
        if (is_on_elements(tally) || isinf(major)) continue;
        const Axis *axis = &tally->axes[AXIS_X + i];
        const double along = (to[i] - from[i]) / 2, middle = from[i] + along - axis->from;
        const double extent = sqrt(fmax(major * major - half * half, 0) + along * along);
        const double bins = (double)axis->bins, width = axis_width(axis);
        box.low[i] = (uint64_t)fmin(fmax(floor((middle - extent) / width), 0), bins);
        box.size[i] = (uint64_t)fmin(fmax(ceil((middle + extent) / width), 0), bins) - box.low[i];
    }
    return box;
}

static uint64_t box_cells(const FieldBox *box) { return box->size[0] * box->size[1] * box->size[2]; }

static void enclose(FieldBox *box, const FieldBox *other) {
    if (!box_cells(other)) return;
    if (!box_cells(box)) *box = *other;
    for (size_t i = 0; i < 3; i++) {
        const uint64_t end = box->low[i] + box->size[i], other_end = other->low[i] + other->size[i];
        if (other->low[i] < box->low[i]) box->low[i] = other->low[i];
        box->size[i] = (end > other_end ? end : other_end) - box->low[i];
    }
}

/* Two for each gate. */
static double time_steps(const Axis *gates) {
    return fmax(ceil(2 * gates->to / axis_width(gates) - 1e-9), LEAST_TIME_STEPS);
}

void fields_of(const Scene *scene, const Tally *tally, Fields *fields) {
    const size_t results = source_results(scene), optodes = results + scene->detector_count;
    for (size_t i = 0; i < optodes; i++) fields->boxes[i] = (FieldBox){0};
    for (size_t i = 0; i < scene_pair_count(scene); i++) {
        const Pair pair = scene_pair(scene, i);
        const size_t end = scene->separate_sources ? pair.source + 1 : scene->source_count;
        for (size_t source = pair.source; source < end; source++) {
            const FieldBox box =
                box_of_pair(tally, &scene->sources[source], &scene->detectors[pair.detector]);
            enclose(&fields->boxes[pair.source], &box);
            enclose(&fields->boxes[results + pair.detector], &box);
        }
    }
    fields->cells = 0;
    for (FieldBox *box = fields->boxes; box < fields->boxes + optodes; box++) {
        box->first = fields->cells;
        fields->cells += box_cells(box);
    }
    const Axis *gates = &tally->axes[AXIS_TIME];
    const uint64_t frequencies = tally->axes[AXIS_MODULATION].bins;
    fields->moments = tally->coefficient == COEFFICIENT_MUA ? 1 : 3;
    fields->slots = gates->bins   ? (uint64_t)time_steps(gates) + 1
                    : frequencies ? TRANSFORM_PARTS * frequencies
                                  : 1;
    fields->time_step = gates->bins ? gates->to / time_steps(gates) : 0;
}

/* The greatest 1 / mueff among the media in which light diffuses over that distance; INFINITY if none. */
static double attenuation_length(const Scene *scene, double distance) {
    double greatest = 0;
    for (size_t i = 0; i < scene_region_count(scene); i++) {
        const Medium *medium = scene_region_medium(scene, i);
        const double transport = medium->mua + medium->mus * (1 - medium_mean_cosine(medium));
        if (transport * distance > 4) greatest = fmax(greatest, 1 / sqrt(3 * medium->mua * transport));
    }
    return greatest > 0 ? greatest : INFINITY;
}

/* Whether every optode's light starts within that distance of it, and no wall carries light elsewhere. */
static bool are_local(const Scene *scene, double distance) {
    for (size_t i = 0; i < 6; i++) TRY(!is_closed_wall(scene->geometry.walls[i]));
    for (const Source *source = scene->sources; source < scene->sources + scene->source_count; source++) {
        double ahead[3] = {0};
        if (!is_zero_vector(source->direction)) unit_vector(source->direction, ahead);
        for (size_t i = 0; i < 3; i++) ahead[i] = source->position[i] + distance * ahead[i];
        TRY(material_at(scene, ahead).medium);
    }
    for (const Detector *at = scene->detectors; at < scene->detectors + scene->detector_count; at++)
        TRY(at->shape == DETECTOR_BALL ||
            detector_place(&scene->geometry, at, (double[3]){0}) != DETECTOR_APART);
    return true;
}

/* Late light has had the time for any detour. */
static double default_reach(const Scene *scene, const Tally *tally) {
    if (is_on_elements(tally) || tally->axes[AXIS_TIME].bins || scene->geometry.has_coefficients)
        return INFINITY;
    double farthest = 0;
    for (size_t i = 0; i < scene_pair_count(scene); i++) {
        const Pair pair = scene_pair(scene, i);
        farthest = fmax(farthest, distance_between(scene->sources[pair.source].position,
                                                   scene->detectors[pair.detector].position));
    }
    const double length = attenuation_length(scene, farthest);
    return length < MAX_LENGTH && are_local(scene, length) ? REACH_IN_LENGTHS * length : INFINITY;
}

/* The fields need their photons between the optodes, and the products need the signals. */
static bool aim_at_tallies(Scene *scene, TurbidError *error) {
    Importance *importance = &scene->importance;
    importance->goals = calloc(scene->tally_count, sizeof *importance->goals);
    if (!importance->goals) return fail(error, "out of memory");
    importance->is_given = true;
    for (size_t i = 0; i < scene->tally_count; i++)
        if (is_adjoint(&scene->tallies[i]))
            importance->goals[importance->goal_count++] = (Goal){GOAL_TALLY, i};
    return true;
}

/* A detector's own light does not know what an earlier one takes from it. */
static bool check_shadows(const Scene *scene, const Node *node, TurbidError *error) {
    for (const Detector *at = scene->detectors; at < scene->detectors + scene->detector_count; at++)
        for (const Detector *earlier = scene->detectors; earlier < at && !at->mask; earlier++)
            if ((earlier->exclusive || earlier->mask) && distance_between(at->position, earlier->position) <
                                                             detector_extent(at) + detector_extent(earlier))
                return refuse_node(error, node,
                                   "the adjoint method sends light back from the whole of '%s', but '%s' may "
                                   "hide part of it; move them apart, or use 'method: replay'",
                                   at->name, earlier->name);
    return true;
}

static bool check_tally(const Scene *scene, const Tally *tally, const Node *node, TurbidError *error) {
    const Axis *gates = &tally->axes[AXIS_TIME];
    if (scene->geometry.scattering_plane != PLANE_NONE)
        return refuse_node(error, node, "the adjoint method needs light that scatters in three dimensions");
    if (gates->bins && (gates->to <= 0 || time_steps(gates) > MOST_TIME_STEPS))
        return refuse_node(error, node_find(node, "time"),
                           "the gates must end after the time 0, and within %d of their widths from it",
                           MOST_TIME_STEPS / 2);
    TRY(check_shadows(scene, node, error));
    Fields fields;
    fields_of(scene, tally, &fields);
    const double counters = (double)fields.cells * (double)(fields.moments * fields.slots);
    return counters <= (double)MAX_TALLY_BINS ||
           refuse_node(error, node,
                       "the optodes' fields would need %.0f counters, but one tally may have %" PRIu64
                       "; give it a shorter 'reach', larger bins or fewer channels",
                       counters, MAX_TALLY_BINS);
}

bool adjoint_finish(const Reader *reader, const Node *root, Scene *scene) {
    if (!has_adjoint_tally(scene)) return true;
    if (!reads_stored(reader) && !scene->importance.is_given) TRY(aim_at_tallies(scene, reader->error));
    for (Tally *tally = scene->tallies; tally < scene->tallies + scene->tally_count; tally++) {
        if (!is_adjoint(tally)) continue;
        /* The points of a sweep must have fields of one size. */
        if (tally->reach == 0)
            tally->reach =
                reads_stored(reader) || node_is_swept_within(root) ? INFINITY : default_reach(scene, tally);
        TRY(check_tally(scene, tally, node_find(node_find(root, "tallies"), tally->name), reader->error));
    }
    return true;
}
