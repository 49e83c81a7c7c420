#include "analysis/query/cover.h"

#include "analysis/query/clip.h"
#include "analysis/query/portion.h"
#include "tally/roi.h"

#include <math.h>

/* Face.moment of a tetrahedron: from 0.3 to 0.6, by where its corners lie along the normal. */
static const double ELEMENT_MOMENT = 0.45;

/* Whether a plane across this axis cuts the bins at any angle. */
static bool is_oblique(const View *view, size_t kind) {
    return is_sampled(&view->world) && is_cartesian(kind);
}

static double snapped(const Axis *axis, double position) {
    const double bins = (position - axis->from) / axis_width(axis);
    return fabs(bins - round(bins)) < EDGE_ROUNDING ? axis->from + round(bins) * axis_width(axis) : position;
}

static bool is_on_edge(const Axis *axis, double position) {
    return fabs(remainder((position - axis->from) / axis_width(axis), 1)) < EDGE_ROUNDING;
}

/* How far a step of one voxel along an axis of the array goes into a face. */
static double voxel_step(const View *view, const Face *face, size_t axis) {
    return face->inwards * view->world.turn.axes[axis][face->kind - AXIS_X] *
           axis_width(&view->tally->axes[AXIS_X + axis]);
}

static void measure_voxel(const View *view, Face *face) {
    double width = 0, squares = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        width += fabs(voxel_step(view, face, axis));
        squares += pow(voxel_step(view, face, axis), 2);
    }
    face->bin_width = width;
    face->moment = squares / (width * width);
}

size_t selection_faces(const Selection *selection, const View *view, Face faces[MAX_FACES]) {
    size_t count = 0;
    for (AxisKind kind = 0; kind < AXIS_KINDS; kind++)
        for (size_t end = 0; end < 2 && has_range(view, kind); end++) {
            const Axis *axis = &view->world.tally.axes[kind];
            Face face = {kind, selection_end(selection, view, kind, end), end ? -1 : 1, axis_width(axis), 1};
            if (face.position <= axis->from || face.position >= axis->to) continue;
            if (view->world.is_mesh && is_cartesian(kind))
                face.moment = ELEMENT_MOMENT;
            else if (is_oblique(view, kind))
                measure_voxel(view, &face);
            if (is_oblique(view, kind) || !is_on_edge(axis, face.position)) faces[count++] = face;
        }
    return count;
}

/* The least box along the stored axes that holds what the tally has of the selection. */
static Roi stored_box(const Selection *selection, const View *view) {
    Roi given = roi_everywhere(0);
    for (AxisKind kind = 0; kind < AXIS_KINDS; kind++) {
        if (!has_range(view, kind)) continue;
        given.from[kind] = fmax(selection->box.from[kind], view->world.tally.axes[kind].from);
        given.to[kind] = fmin(selection->box.to[kind], view->world.tally.axes[kind].to);
    }
    Roi box = given;
    for (size_t i = 0; i < 3 && view->world.is_turned; i++) {
        box.from[AXIS_X + i] = box.to[AXIS_X + i] = 0;
        for (size_t j = 0; j < 3; j++) {
            const double slope = view->world.turn.axes[i][j];
            box.from[AXIS_X + i] += fmin(slope * given.from[AXIS_X + j], slope * given.to[AXIS_X + j]);
            box.to[AXIS_X + i] += fmax(slope * given.from[AXIS_X + j], slope * given.to[AXIS_X + j]);
        }
    }
    for (AxisKind kind = 0; kind < AXIS_KINDS; kind++) {
        if (!has_range(view, kind) || !view->tally->axes[kind].bins) continue;
        box.from[kind] = snapped(&view->tally->axes[kind], box.from[kind]);
        box.to[kind] = snapped(&view->tally->axes[kind], box.to[kind]);
    }
    return box;
}

typedef struct {
    const View *view;
    Roi box; /* without the faces that are oblique */
    Range ranges[AXIS_KINDS];
    Face faces[MAX_FACES];
    size_t face_count;
    const Volume *volume; /* NULL where every voxel counts */
} Cover;

/* Takes in the next bin beyond each cut one. */
static Range widened(const Cover *cover, AxisKind kind) {
    const Axis *axis = &cover->view->tally->axes[kind];
    Range bins = roi_axis_bins(cover->view->tally, &cover->box, kind);
    if (!has_range(cover->view, kind) || !range_size(bins)) return bins;
    if (bins.first && !is_on_edge(axis, cover->box.from[kind])) bins.first--;
    if (bins.end < axis->bins && !is_on_edge(axis, cover->box.to[kind])) bins.end++;
    return bins;
}

static Cover cover_of(const Selection *selection, const View *view) {
    Cover cover = {.view = view, .box = stored_box(selection, view)};
    cover.face_count = selection_faces(selection, view, cover.faces);
    for (AxisKind kind = 0; kind < AXIS_KINDS; kind++) {
        const uint64_t entry = selection->entries.index[kind];
        cover.ranges[kind] = is_listed(kind) ? (Range){entry, entry + 1} : widened(&cover, kind);
        if (!is_oblique(view, kind)) continue;
        cover.box.from[kind] = -INFINITY;
        cover.box.to[kind] = INFINITY;
    }
    if (selection->labels.count || selection->skips_outside) cover.volume = view->with_volume.geometry.volume;
    return cover;
}

/* Sets the index of the bin at that place, in C order, within the ranges. Returns its number in the tally. */
static uint64_t locate(const Cover *cover, uint64_t place, uint64_t index[AXIS_KINDS]) {
    const Axis *axes = cover->view->tally->axes;
    uint64_t number = 0, stride = 1;
    for (size_t kind = AXIS_KINDS; kind-- > 0;) {
        if (!axes[kind].bins) continue;
        index[kind] = cover->ranges[kind].first + place % range_size(cover->ranges[kind]);
        number += index[kind] * stride;
        place /= range_size(cover->ranges[kind]);
        stride *= axes[kind].bins;
    }
    return number;
}

/* Sets the bin's depths, and returns its share within the oblique faces. */
static double place_against_faces(const Cover *cover, CoveredBin *bin) {
    const View *view = cover->view;
    double point[3] = {0};
    if (view->world.is_turned) voxel_centre(&view->world, view->tally, &bin->index[AXIS_X], point);
    HalfSpace cuts[MAX_HALF_SPACES];
    size_t count = 0;
    bool is_outside = false;
    for (size_t i = 0; i < cover->face_count; i++) {
        const Face *face = &cover->faces[i];
        const double centre = view->world.is_turned && is_cartesian(face->kind)
                                  ? point[face->kind - AXIS_X]
                                  : axis_center(&view->tally->axes[face->kind], bin->index[face->kind]);
        const double height = face->inwards * (centre - face->position);
        bin->depths[i] = height / face->bin_width;
        is_outside |= bin->depths[i] <= EDGE_ROUNDING - 0.5;
        if (is_oblique(view, face->kind) && bin->depths[i] < 0.5 - EDGE_ROUNDING)
            cuts[count++] = (HalfSpace){
                height, {voxel_step(view, face, 0), voxel_step(view, face, 1), voxel_step(view, face, 2)}};
    }
    return is_outside ? 0 : count ? clip_cube(cuts, count) : 1;
}

/* The same for an element. Its depth is that of the middle of its span. */
static double place_element(const Cover *cover, CoveredBin *bin) {
    const Mesh *mesh = &cover->volume->mesh;
    const uint64_t element = bin->index[AXIS_ELEMENT];
    double heights[4][MAX_HALF_SPACES] = {0};
    size_t count = 0;
    bool is_outside = false;
    for (size_t i = 0; i < cover->face_count; i++) {
        const Face *face = &cover->faces[i];
        const Axis *axis = &cover->view->tally->axes[face->kind];
        double span[2];
        if (is_cartesian(face->kind))
            element_span(mesh, element, face->kind - AXIS_X, span);
        else
            for (size_t end = 0; end < 2; end++) span[end] = axis_edge(axis, bin->index[face->kind] + end);
        bin->depths[i] = face->inwards * ((span[0] + span[1]) / 2 - face->position) / (span[1] - span[0]);
        is_outside |= bin->depths[i] <= EDGE_ROUNDING - 0.5;
        if (!is_cartesian(face->kind) || bin->depths[i] >= 0.5 - EDGE_ROUNDING) continue;
        for (size_t corner = 0; corner < 4; corner++)
            heights[corner][count] =
                face->inwards *
                (mesh->nodes[mesh->elements[element][corner]][face->kind - AXIS_X] - face->position);
        count++;
    }
    return is_outside ? 0 : count ? clip_tetrahedron(heights, count) : 1;
}

bool selection_walk(View *view, const Selection *selection, BinVisitor visit, void *context,
                    TurbidError *error) {
    const Cover cover = cover_of(selection, view);
    Tally of_one_source = *view->tally;
    uint64_t places = 1;
    for (AxisKind kind = 0; kind < AXIS_KINDS; kind++) {
        if (is_listed(kind)) of_one_source.axes[kind].bins = 0;
        places *= range_size(cover.ranges[kind]);
    }
    CoveredBin bin = {0};
    for (uint64_t place = 0; place < places; place++) {
        const uint64_t number = locate(&cover, place, bin.index);
        const Portion portion = cover.volume ? portion_of(selection, view, number % cover.volume->voxels)
                                             : (Portion){1, 1, false};
        if (portion.share == 0) continue;
        Estimate value;
        if (!view_read(view, number, &value, error)) return false;
        bin.value = portion.factor * value.mean;
        bin.is_sliver = portion.is_sliver;
        bin.measure =
            portion.share * bin_measure_in(cover.volume ? &cover.volume->mesh : NULL, &of_one_source, number);
        bin.share = (view->world.is_mesh ? place_element : place_against_faces)(&cover, &bin) *
                    roi_overlap(&view->scene->geometry, view->tally, &cover.box, number);
        visit(context, &bin);
    }
    return true;
}
