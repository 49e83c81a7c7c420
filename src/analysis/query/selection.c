#include "analysis/query/selection.h"

#include "config/number.h"
#include "config/words.h"
#include "scene/fluorescence.h"
#include "scene/geometry_kind.h"
#include "scene/roi.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

Selection selection_whole(const View *view) {
    return (Selection){.entries.tally = &view->world.tally, .box = box_whole()};
}

double selection_end(const Selection *selection, const View *view, AxisKind kind, size_t end) {
    const Axis *axis = &view->world.tally.axes[kind];
    const double given = end ? selection->box.to[kind] : selection->box.from[kind];
    return !isnan(given) ? given : end ? axis->to : axis->from;
}

bool select_box(Selection *selection, const View *view, const char *text, TurbidError *error) {
    return box_read(&selection->box, view, text, error);
}

static bool refuse_label(const Scene *scene, const char *text, TurbidError *error) {
    Text tissues = {0};
    for (size_t i = 0; i < scene->geometry.tissue_count; i++)
        text_list(&tissues, "%" PRIu64 " (%s)", scene->geometry.tissues[i].label,
                  scene_region_medium(scene, i)->name);
    return refuse(error, OPTION("label") ": no tissue has the label or medium '%s'; there are: %s", text,
                  tissues.chars);
}

/* Only a tally on voxels or elements needs the volume. */
static bool load_labels(View *view, TurbidError *error) {
    if (!is_on_cells(view->tally)) return true;
    TRY(view_load_volume(view, error));
    return view->with_volume.geometry.volume ||
           refuse(error, "the geometry is swept, and the result holds the labels of the first point only");
}

/* That of the view's point, if its volume has been read. */
static const Scene *labelled_scene(const View *view) {
    return view->with_volume.geometry.kind ? &view->with_volume : view->scene;
}

bool select_label(Selection *selection, View *view, const char *text, TurbidError *error) {
    const Geometry *geometry = &view->scene->geometry;
    if (!geometry_has_labels(geometry))
        return refuse(error, OPTION("label") " needs a geometry of voxels or a mesh%s",
                      geometry_has_layers(geometry) ? "; choose a layer with " OPTION("box") " z=FROM:TO"
                                                    : "");
    TRY(load_labels(view, error));
    const Scene *scene = labelled_scene(view);
    if (selection->labels.count) return refuse(error, OPTION("label") " is given twice");
    TurbidError cause;
    if (!labels_find(scene, text, &selection->labels, &cause))
        return refuse(error, OPTION("label") ": %s", cause.message);
    return selection->labels.count || refuse_label(scene, text, error);
}

static bool is_of_view(const Roi *roi, const View *view) {
    return strcmp(view->scene->tallies[roi->tally].name, view->series.name) == 0;
}

bool find_declared(const Scene *scene, const char *name, const Roi **roi, TurbidError *error) {
    Text names = {0};
    for (size_t i = 0; i < scene->roi_count; i++) {
        *roi = &scene->rois[i];
        if (strcmp((*roi)->name, name) == 0) return true;
        text_list(&names, "%s", (*roi)->name);
    }
    return refuse(error, OPTION("region") ": the scene declares no region '%s'; it has: %s", name,
                  scene->roi_count ? names.chars : "none");
}

/* A scene keeps a region along the stored axes, and with the tally's ends on an axis that it leaves out. */
static void take_roi(Selection *selection, const View *view, const Roi *roi) {
    for (AxisKind kind = 0; kind < AXIS_KINDS; kind++) {
        const Axis axis = roi_axis(&labelled_scene(view)->geometry, view->tally, kind);
        double from = roi->from[kind], to = roi->to[kind];
        if (!has_range(view, kind) || (from == axis.from && to == axis.to)) continue;
        if (!has_exact_regions(view)) {
            from = isinf(from) ? NAN : from;
            to = isinf(to) ? NAN : to;
        }
        const Heading heading = view->world.is_turned && is_cartesian(kind)
                                    ? turn_heading(&view->world.turn, kind - AXIS_X)
                                    : (Heading){0};
        const size_t given = view->world.is_turned && is_cartesian(kind) ? AXIS_X + heading.axis : kind;
        selection->box.from[given] = heading.is_reversed ? 0 - to : from;
        selection->box.to[given] = heading.is_reversed ? 0 - from : to;
    }
    selection->labels = (Labels){.count = roi->label != ANY_LABEL, .lowest = roi->label};
}

bool select_declared(Selection *selection, View *view, const char *text, TurbidError *error) {
    const Roi *roi = NULL;
    if (!find_declared(view->scene, text, &roi, error)) return false;
    if (!is_of_view(roi, view))
        return refuse(error, OPTION("region") ": %s is a region of the tally %s, not of %s", text,
                      view->scene->tallies[roi->tally].name, view->series.name);
    roi = view->rois + (roi - view->scene->rois);
    if (roi->label != ANY_LABEL || is_on_elements(view->tally)) TRY(load_labels(view, error));
    take_roi(selection, view, roi);
    return true;
}

static bool check_gates(const Selection *selection, const View *view, TurbidError *error) {
    const Tally *tally = view->tally;
    const Axis *time = &tally->axes[AXIS_TIME];
    if (tally->quantity != QUANTITY_SENSITIVITY || tally->signal != SIGNAL_OWN || !time->bins) return true;
    const double span =
        selection_end(selection, view, AXIS_TIME, 1) - selection_end(selection, view, AXIS_TIME, 0);
    return span <= 1.001 * axis_width(time) ||
           refuse(error,
                  "each gate of %s is divided by its own signal, so they do not add up; "
                  "choose one, as in " OPTION("box") " time=%g:%g",
                  view->series.name, time->from, axis_edge(time, 1));
}

/* Each medium absorbs a mixture of colours in its own way, and the tally has only their sum. */
static bool check_cut_voxels(const Selection *selection, const View *view, TurbidError *error) {
    const LightChoice light = view_absorbed_light(view);
    const bool is_mixed = (light == LIGHT_HEAT && view->scene->has_fluorophores) ||
                          (light == LIGHT_EMISSION && view->tally->quantity == QUANTITY_ABSORPTION &&
                           emitted_bands(view->scene) > 1);
    return !is_mixed || !selection->labels.count || !view->with_volume.geometry.cut_voxels ||
           selection_declared(selection, view) ||
           refuse(error,
                  OPTION("label") ": %s holds light of several colours, and so does not tell how a voxel "
                                  "that a surface cuts shares it among its media; declare a region with this "
                                  "label in the scene",
                  view->series.name);
}

bool selection_check(const Selection *selection, const View *view, TurbidError *error) {
    const Scene *scene = view->scene;
    if (tally_frequencies(view->tally))
        return refuse(error,
                      "the tally %s holds amplitudes, which do not add up over a region; "
                      "'turbid export' gives them with their phases",
                      view->series.name);
    for (size_t kind = 0; kind < AXIS_KINDS; kind++) {
        const char *name = axis_name(scene, kind);
        const uint64_t bins = view->tally->axes[kind].bins;
        if (!is_named(kind) && selection->entries.held[kind])
            return refuse(error, OPTION("at") ": %s takes a range; give it with " OPTION("box") " %s=FROM:TO",
                          name, name);
        if (!is_named(kind) || bins < 2 || selection->entries.held[kind]) continue;
        Text names = {0};
        for (uint64_t i = 0; i < bins; i++) text_list(&names, "%s", entry_name(scene, kind, i));
        return refuse(error,
                      "the tally %s has several %ss; choose one with " OPTION("at") " %s=NAME from: %s",
                      view->series.name, is_stokes_axis(kind) ? "Stokes parameter" : name, name, names.chars);
    }
    TRY(check_gates(selection, view, error) && check_cut_voxels(selection, view, error));
    return !selection->labels.count || is_on_cells(view->tally) || selection_declared(selection, view) ||
           refuse(error,
                  OPTION("label") " needs a tally with 'grid: %s', and %s is not one; or declare a region "
                                  "with this label in the scene",
                  geometry_has_mesh(&scene->geometry) ? "elements" : "voxels", view->series.name);
}

static bool is_same(const Selection *one, const Selection *other, const View *view) {
    for (AxisKind kind = 0; kind < AXIS_KINDS; kind++)
        for (size_t end = 0; end < 2 && has_range(view, kind); end++)
            if (selection_end(one, view, kind, end) != selection_end(other, view, kind, end)) return false;
    return one->labels.count == other->labels.count &&
           (!one->labels.count || one->labels.lowest == other->labels.lowest);
}

const Roi *selection_declared(const Selection *selection, const View *view) {
    /* A region counts I alone. */
    if (selection->entries.index[AXIS_STOKES] || selection->entries.index[AXIS_INCIDENT]) return NULL;
    for (size_t i = 0; i < view->scene->roi_count; i++) {
        const Roi *roi = &view->rois[i];
        if (!is_of_view(roi, view)) continue;
        Selection declared = selection_whole(view);
        take_roi(&declared, view, roi);
        if (is_same(selection, &declared, view)) return roi;
    }
    return NULL;
}

Text selection_describe(const Selection *selection, const View *view) {
    const Scene *scene = labelled_scene(view);
    Text text = {0};
    text_list(&text, "%s", view->series.name);
    for (AxisKind kind = 0; kind < AXIS_KINDS; kind++) {
        const Axis *axis = &view->world.tally.axes[kind];
        const double from = selection->box.from[kind], to = selection->box.to[kind];
        if (axis->bins && is_named(kind))
            text_list(&text, "%s %s", axis_name(scene, kind),
                      entry_name(scene, kind, selection->entries.index[kind]));
        else if (axis->bins && (!isnan(from) || !isnan(to)))
            text_list(&text, "%s from %g to %g %s", AXIS_NAMES[kind], selection_end(selection, view, kind, 0),
                      selection_end(selection, view, kind, 1), axis_units(scene, kind));
    }
    for (size_t i = 0; i < scene->geometry.tissue_count; i++)
        if (labels_include(&selection->labels, &scene->geometry.tissues[i]))
            text_list(&text, "label %" PRIu64 " (%s)", scene->geometry.tissues[i].label,
                      scene_region_medium(scene, i)->name);
    return text;
}

bool select_media(Selection *selection, View *view, TurbidError *error) {
    const Quantity quantity = view->tally->quantity;
    const bool is_only_in_tissue =
        view->tally->on_voxels &&
        (quantity == QUANTITY_FLUENCE || quantity == QUANTITY_TEMPERATURE || quantity == QUANTITY_DAMAGE);
    if (selection->labels.count ||
        !(is_on_elements(view->tally) || (is_only_in_tissue && !view->source.result->lacks_volume)))
        return true;
    TRY(load_labels(view, error));
    selection->skips_outside =
        is_on_elements(view->tally) || volume_has_outside(view->with_volume.geometry.volume);
    return true;
}
