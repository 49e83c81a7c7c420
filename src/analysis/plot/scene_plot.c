/* Pictures of a scene itself: a plane through its tissues, with all its optodes. */
#include "analysis/figure/picture.h"
#include "analysis/plot/plots.h"
#include "analysis/view/box.h"
#include "analysis/view/markers.h"
#include "analysis/view/scene_frame.h"
#include "scene/sweep.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* As a share of the frame. A plane of faces shows what starts there, as in a tally. */
static const double NUDGE = 1e-5;

/* What --at and --box ask for. */
typedef struct {
    Places places;
    Slice slice;
    Roi box;
} Choice;

/* They are read as for a tally that fills all space. */
static bool read_choice(const Scene *scene, const PlotOptions *options, Choice *choice, TurbidError *error) {
    View view = {
        .scene = scene, .series.name = "of the scene", .world.is_mesh = true, .places = places_of(scene)};
    for (AxisKind kind = AXIS_X; kind <= AXIS_Z; kind++)
        view.world.tally.axes[kind] = (Axis){.bins = 1, .from = -MAX_LENGTH, .to = MAX_LENGTH};
    Slice slice = {.tally = &view.world.tally};
    TRY(slice_hold(&slice, &view, options->view.at, error));
    if (slice_free_axes(&slice, (AxisKind[AXIS_KINDS]){0}) < 2)
        return refuse(error, OPTION("at") ": a scene is shown in a plane, so give only one of x, y and z");
    slice.tally = NULL;
    *choice = (Choice){view.places, slice, box_whole()};
    for (const char *const *text = options->boxes; text && *text; text++)
        TRY(box_read(&choice->box, &view, *text, error));
    return true;
}

static bool choose_section(const Scene *scene, const Choice *choice, Section *section, double *level,
                           TurbidError *error) {
    const SceneFrame frame = scene_frame(scene);
    size_t normal = frame.normal;
    *level = frame.level;
    for (size_t i = 0; i < 3; i++) {
        if (!choice->slice.held[AXIS_X + i]) continue;
        normal = i;
        *level = choice->slice.offset[AXIS_X + i];
    }
    const double *from = &choice->box.from[AXIS_X], *to = &choice->box.to[AXIS_X];
    if (!isnan(from[normal]) || !isnan(to[normal])) return refuse_box_off_plane(AXIS_X + normal, error);
    const double nudge = NUDGE * (frame.to[normal] - frame.from[normal]);
    section->turn = scene_turn(scene);
    section->level = *level + (*level < frame.body[1][normal] ? nudge : -nudge);
    section->axes[0] = normal == 0;
    section->axes[1] = normal == 2 ? 1 : 2;
    for (size_t way = 0; way < 2; way++) {
        const size_t i = section->axes[way];
        section->from[way] = isnan(from[i]) ? frame.from[i] : from[i];
        section->to[way] = isnan(to[i]) ? frame.to[i] : to[i];
        if (section->from[way] >= section->to[way])
            return refuse(error, OPTION("box") ": give both ends of %s, since the scene spans only %g:%g",
                          AXIS_NAMES[AXIS_X + i], frame.from[i], frame.to[i]);
    }
    return true;
}

static FigureAxis section_axis(const Section *section, size_t way) {
    return (FigureAxis){{AXIS_NAMES[AXIS_X + section->axes[way]], UNITS_NAMES[section->scene->units]},
                        .from = section->from[way],
                        .to = section->to[way]};
}

/* `optodes` is the same scene, which need not have its volume. */
static bool draw(const Scene *tissues, const Scene *optodes, const Choice *choice,
                 const SceneRequest *request, TurbidError *error) {
    const PlotOptions *options = request->options;
    Section section = {.scene = tissues};
    double level = 0;
    TRY(choose_section(optodes, choice, &section, &level, error));
    Text plane = {0};
    places_describe(&choice->places, &plane);
    text_list(&plane, "%s = %g %s", AXIS_NAMES[AXIS_X + section_normal(&section)], level,
              UNITS_NAMES[tissues->units]);
    Figure figure = {.title = plane.chars,
                     .across = section_axis(&section, 0),
                     .up = section_axis(&section, 1),
                     .range = request->range,
                     .same_scale = true};
    figure.up.downwards = section.axes[1] == 2 && is_depth_down(tissues, options);
    SectionMap map = {0};
    Markers markers = {0};
    bool ok = section_paint(&section, request->property, options->scale, &map, &figure, error) &&
              contour_find(&section, &figure.outline, error) &&
              (options->no_optodes || markers_find_all(optodes, &section, &markers, error));
    figure.markers = markers.items;
    figure.marker_count = markers.count;
    ok = ok && picture_write(&figure, request->path, error);
    markers_free(&markers);
    free(figure.outline.segments);
    section_map_free(&map);
    return ok;
}

/* The title names the point of a sweep, also if it is the first by default. */
static uint64_t hold_point(Places *places) {
    uint32_t axes[MAX_SWEEP_AXES];
    for (size_t i = places_free_axes(places, axes); i-- > 0;) places->held[axes[i]] = true;
    return places_point(places, 0);
}

bool scene_plot(const Scene *scene, const ResultSource *source, const SceneRequest *request,
                TurbidError *error) {
    Choice choice;
    TRY(read_choice(scene, request->options, &choice, error));
    const uint64_t point = hold_point(&choice.places);
    Scene swept = {0}, stored = {0};
    const Scene *optodes = scene->sweep ? &swept : scene, *tissues = source ? &stored : optodes;
    const bool ok = (!source || source_make_with_volume(source, point, &stored, error)) &&
                    (!scene->sweep || ((!source || source_load_point_scenes(source, error)) &&
                                       sweep_make_point(scene->sweep, point, &swept, error))) &&
                    check_has_tissues(tissues, error) && draw(tissues, optodes, &choice, request, error);
    scene_free(&swept);
    scene_free(&stored);
    return ok;
}
