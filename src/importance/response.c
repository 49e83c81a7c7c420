#include "importance/response.h"

#include "importance/goals.h"
#include "importance/grid.h"
#include "scene/detector.h"
#include "scene/roi.h"
#include "scene/source.h"
#include "scene/vector.h"

enum { TURNS = 32 }; /* at which a radial map tries a detector that stands apart */

typedef struct {
    const Detector *detector;
    double frame[3][3];
    double area, reach; /* of its outline, and from its centre to the farthest corner */
    bool is_apart;
} Aperture;

/* The width of a surface element, taken a little large so that no small detector falls between two. */
static double blur_of(const Cells *cells, const Element *surface) {
    double width = 0;
    for (size_t i = 0; i < 3; i++)
        if (surface->normal[i] == 0 && !(cells->map->is_radial && i == 1))
            width = fmax(width, surface->widths[i]);
    return 1.5 * width;
}

/* The share of a patch of width `blur` that lies in the outline; `offset` counts from the centre. */
static double share_in_outline(const Aperture *aperture, const double offset[3], double blur) {
    const Detector *detector = aperture->detector;
    const bool is_ball = detector->shape == DETECTOR_BALL;
    const double x = dot_product(offset, aperture->frame[0]), y = dot_product(offset, aperture->frame[1]);
    if (detector->radius == 0)
        return overlap(x, blur, -detector->width / 2, detector->width / 2) *
               overlap(y, blur, -detector->height / 2, detector->height / 2);
    const double radius = sqrt(is_ball ? dot_product(offset, offset) : x * x + y * y);
    const double inner = detector->inner_radius > 0 ? detector->inner_radius : -detector->radius;
    return overlap(radius, blur, inner, detector->radius) * fmin(2 * detector->radius / blur, 1);
}

/* Of the light that leaves at a point. It leaves as from a Lambertian surface. */
static double share_caught(const Aperture *aperture, const Element *surface, const double point[3],
                           double blur) {
    const Detector *detector = aperture->detector;
    const double sine = fmin(detector->na / surface->n_outside, 1);
    double offset[3];
    for (size_t i = 0; i < 3; i++) offset[i] = point[i] - detector->position[i];
    if (detector->shape == DETECTOR_BALL) return sine * sine * share_in_outline(aperture, offset, blur);
    const double facing = -dot_product(surface->normal, aperture->frame[2]);
    const double ahead = dot_product(offset, aperture->frame[2]);
    if (!aperture->is_apart)
        return facing > 0 && fabs(ahead) < aperture->reach + 2 * blur
                   ? facing * sine * sine * share_in_outline(aperture, offset, blur)
                   : 0;
    const double square = dot_product(offset, offset), leaving = -dot_product(surface->normal, offset);
    if (ahead <= 0 || leaving <= 0) return 0;
    const double aside = sqrt(fmax(square - ahead * ahead, 0)) - aperture->reach - blur;
    if (aside > sine * sqrt(square)) return 0;
    const double view = aperture->area * (ahead / square) * (leaving / (M_PI * square));
    return 1 / (1 / view + 1 / (sine * sine));
}

/* In a radial map: the mean over turns about the beam. `arc` gets the share of a turn that meets it. */
static double share_of_ring(const Cells *cells, const Aperture *aperture, const Element *surface,
                            double *arc) {
    const double *center = cells->map->center, *position = aperture->detector->position;
    const double x = position[0] - center[0], y = position[1] - center[1], distance = sqrt(x * x + y * y);
    const double radius = surface->middle[0], blur = blur_of(cells, surface);
    const double most = aperture->is_apart || distance < 2 * aperture->reach + blur
                            ? 180
                            : fmin((aperture->reach + blur) / distance * 90, 180);
    const double along[2] = {distance > 0 ? x / distance : 1, distance > 0 ? y / distance : 0};
    double sum = 0, hits = 0;
    for (uint32_t i = 0; i < TURNS; i++) {
        const double degrees = most * ((2 * i + 1.0) / TURNS - 1);
        const double cosine = radius * signed_sine(90 - degrees), sine = radius * signed_sine(degrees);
        const double point[3] = {center[0] + cosine * along[0] - sine * along[1],
                                 center[1] + cosine * along[1] + sine * along[0], surface->middle[2]};
        const double share = share_caught(aperture, surface, point, blur);
        sum += share;
        hits += share > 0;
    }
    *arc = fmin(hits / TURNS * most / 180, aperture->reach / (M_PI * radius));
    if (distance < aperture->reach) *arc = 1;
    return sum / TURNS * most / 180;
}

static size_t detector_response(const Cells *cells, const Detector *detector, Term *terms) {
    const double a = detector_half_size(detector, 0), b = detector_half_size(detector, 1);
    const bool is_round = detector->radius > 0;
    Aperture aperture = {
        detector,
        .area = is_round ? M_PI * (a * a - detector->inner_radius * detector->inner_radius) : 4 * a * b,
        .reach = is_round ? a : sqrt(a * a + b * b), .is_apart = stands_apart(cells->scene, detector)};
    if (detector->mask || (detector->shape == DETECTOR_FLAT && !detector_frame(detector, aperture.frame)))
        return 0;
    size_t count = 0;
    for (size_t i = 0; i < cells->surface_count; i++) {
        const Element *surface = &cells->surfaces[i];
        double hit = 1;
        const double share = cells->map->is_radial
                                 ? share_of_ring(cells, &aperture, surface, &hit)
                                 : share_caught(&aperture, surface, surface->middle, blur_of(cells, surface));
        if (share > 0) terms[count++] = (Term){surface->cell, share * surface->conductance, hit, 0, 1};
    }
    return count;
}

/* An element's coordinate along a tally's axis, and its width along it. */
static double coordinate_of(const Cells *cells, const Element *element, const Axis *axis, AxisKind kind,
                            double *width) {
    double point[3], square = 0, spread = 0;
    scene_point(cells->map, element->middle, point);
    if (kind <= AXIS_Z) {
        *width = element->widths[kind - AXIS_X];
        return point[kind - AXIS_X];
    }
    for (size_t i = 0; i < (kind == AXIS_R ? 2 : 3); i++) {
        const double offset = point[i] - axis->center[i];
        square += offset * offset;
        spread += fabs(offset) * element->widths[i];
    }
    *width = square > 0 ? spread / sqrt(square) : element->widths[0];
    return sqrt(square);
}

/* The elements of a mesh stand as about that many boxes. */
static Axis response_axis(const Scene *scene, const Tally *tally, AxisKind kind) {
    Axis axis = roi_axis(&scene->geometry, tally, kind);
    while (axis.bins && axis.bins < MERGED_BINS_ALONG &&
           axis.bins * axis.bins * axis.bins < tally->axes[AXIS_ELEMENT].bins)
        axis.bins++;
    return axis;
}

/* Cuts a term down to the part of its element within the box, and finds its bin if `has_bins`. */
static void place_term(const Cells *cells, const Roi *roi, bool has_bins, const Element *element,
                       Term *term) {
    const Tally *tally = &cells->scene->tallies[roi->tally];
    for (AxisKind kind = AXIS_X; kind <= AXIS_RADIUS && term->mean > 0; kind++) {
        const Axis own = response_axis(cells->scene, tally, kind), *axis = &own;
        if (!axis->bins) continue;
        double width;
        const double at = coordinate_of(cells, element, axis, kind, &width);
        term->mean *= overlap(at, width, roi->from[kind], roi->to[kind]);
        if (!has_bins) continue;
        const double bins = fmin((double)axis->bins, MERGED_BINS_ALONG), range = axis->to - axis->from;
        term->bin =
            term->bin * (size_t)bins + (size_t)fmin(fmax((at - axis->from) / range * bins, 0), bins - 1);
        term->share *= fmin(fmax(width / range * bins, 1), bins);
    }
}

static bool leaves_as(const Element *surface, Quantity quantity) {
    return !surface->faces_gap &&
           (quantity == QUANTITY_ESCAPE || surface->normal[2] == (quantity == QUANTITY_REFLECTANCE ? -1 : 1));
}

/* A packet scores along about one transport length before it forgets its direction. */
static Term path_term(const Cells *cells, size_t cell, Quantity quantity) {
    const double mean = quantity == QUANTITY_FLUENCE ? cells->tracks[cell] : cells->absorption[cell];
    return (Term){cell, mean, mean > 0 ? mean / cells->collisions[cell] : 0, 0, 1};
}

static double share_in_box(const Cells *cells, const Element *element, const Box *box) {
    double point[3], share = 1;
    scene_point(cells->map, element->middle, point);
    for (size_t i = 0; i < 3; i++)
        if (element->widths[i] > 0) share *= overlap(point[i], element->widths[i], box->low[i], box->high[i]);
    return share;
}

/* `box`, unless it is NULL, stands for the tissue of the goal's label. */
static size_t tally_response(const Cells *cells, Goal goal, const Box *box, Term *terms) {
    const Roi roi = goal_roi(cells->scene, goal);
    const Quantity quantity = cells->scene->tallies[roi.tally].quantity;
    const size_t region = roi_region(cells->scene, &roi);
    const bool leaves = is_on_surface(quantity);
    size_t count = 0;
    for (size_t i = 0; i < (leaves ? cells->surface_count : cells->diffusion.count); i++) {
        const Element element = leaves ? cells->surfaces[i] : cell_element(cells, i);
        if (leaves && !leaves_as(&element, quantity)) continue;
        Term term =
            leaves ? (Term){element.cell, element.conductance, 1, 0, 1} : path_term(cells, i, quantity);
        place_term(cells, &roi, goal.kind == GOAL_TALLY, &element, &term);
        if (term.mean > 0 && region != SIZE_MAX)
            term.mean *= box ? share_in_box(cells, &element, box) : region_share(cells, element.cell, region);
        if (term.mean > 0) terms[count++] = term;
    }
    return count;
}

size_t goal_response(const Cells *cells, Goal goal, Term *terms) {
    if (goal.kind == GOAL_DETECTOR)
        return detector_response(cells, &cells->scene->detectors[goal.index], terms);
    Detector lens;
    if (goal_lens(cells->scene, goal, &lens)) return detector_response(cells, &lens, terms);
    const size_t count = tally_response(cells, goal, NULL, terms);
    const Roi roi = goal_roi(cells->scene, goal);
    if (count || roi.label == ANY_LABEL) return count;
    /* A thin tissue may lie between all the points at which the cells were sampled. */
    const Box box = roi_box(cells->scene, &roi);
    return is_empty_box(&box) ? 0 : tally_response(cells, goal, &box, terms);
}
