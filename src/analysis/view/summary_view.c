#include "analysis/view/summary_view.h"

#include "config/number.h"
#include "scene/geometry_kind.h"
#include "scene/sweep.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A lag may be typed with three digits. */
static const double LAG_TOLERANCE = 5e-3;

/* The caller frees the list. A derived result has none. */
static SummaryArray *own_arrays(const Result *result, size_t *count) {
    *count = 0;
    if (result->kind != PROBLEM_TRANSPORT || summary_is_derived(&result->summary)) return NULL;
    size_t all = 0, series_count = 0;
    SummaryArray *list = summary_arrays_list(&result->scene, &all);
    Series *series = series_list(&result->scene, &series_count);
    for (size_t i = 0; series && i < all; i++)
        if (!series_find(series, series_count, list[i].name)) list[(*count)++] = list[i];
    free(series);
    return list;
}

bool summary_view_find(const Result *result, const char *name, SummaryArray *array) {
    if (!name) return false;
    size_t count = 0, i = 0;
    SummaryArray *list = own_arrays(result, &count);
    while (i < count && strcmp(list[i].name, name) != 0) i++;
    if (i < count) *array = list[i];
    free(list);
    return i < count;
}

void summary_view_list_names(const Result *result, Text *names) {
    size_t count = 0;
    SummaryArray *list = own_arrays(result, &count);
    for (size_t i = 0; i < count; i++) text_list(names, "%s", list[i].name);
    free(list);
}

const char *summary_view_axis_name(const SummaryView *view, size_t axis) {
    if (axis == ARRAY_ENTRY) return SUMMARY_AXIS_NAMES[view->array.axis];
    return view->array.by_source ? AXIS_NAMES[AXIS_SOURCE] : NULL;
}

const double *summary_view_lags(const SummaryView *view, size_t axis) {
    return axis == ARRAY_ENTRY && view->array.axis == BY_LAG ? view->scene->detectors[view->array.index].lags
                                                             : NULL;
}

/* A medium that fills several layers or labels is told apart by their numbers. */
static Text tissue_name(const Scene *scene, size_t region) {
    const Medium *medium = scene_region_medium(scene, region);
    bool is_shared = false;
    for (size_t i = 0; i < scene_region_count(scene) && !is_shared; i++)
        is_shared = i != region && scene_region_medium(scene, i) == medium;
    const Geometry *geometry = &scene->geometry;
    Text name = {0};
    if (is_shared)
        text_list(&name, "%" PRIu64 " %s",
                  geometry_has_labels(geometry) ? geometry->tissues[region].label : region + 1, medium->name);
    else
        text_list(&name, "%s", medium->name);
    return name;
}

Text summary_view_place_name(const SummaryView *view, size_t axis, uint64_t place) {
    const Scene *scene = view->scene;
    Text name = {0};
    if (axis == ARRAY_SOURCE)
        text_list(&name, "%s", entry_name(scene, AXIS_SOURCE, place));
    else if (view->array.axis == BY_TISSUE)
        name = tissue_name(scene, place);
    else if (view->array.axis == BY_STOKES)
        text_list(&name, "%s", STOKES_NAMES[place]);
    else if (view->array.axis == BY_LAG)
        text_list(&name, "%.4g", summary_view_lags(view, axis)[place]);
    else
        text_list(&name, "%s",
                  view->array.axis == BY_KEY ? scene->derivatives[place].key : scene->channels[place].name);
    return name;
}

/* 0 for the place that the text names, and above 1 for one that it does not. */
static double mismatch(const SummaryView *view, size_t axis, uint64_t place, const char *text) {
    const double *lags = summary_view_lags(view, axis);
    double lag = 0;
    if (!lags || !parse_real(text, &lag))
        return strcmp(summary_view_place_name(view, axis, place).chars, text) == 0 ? 0 : INFINITY;
    return lag == lags[place] ? 0 : fabs(lag - lags[place]) / (LAG_TOLERANCE * lags[place]);
}

static bool hold_place(SummaryView *view, size_t axis, const char *text, TurbidError *error) {
    const char *name = summary_view_axis_name(view, axis);
    if (view->held[axis]) return refuse(error, OPTION("at") ": %s is given twice", name);
    Text names = {0};
    double least = 1;
    for (uint64_t place = 0, count = view->kept[axis].end; place < count; place++) {
        text_list(&names, "%s", summary_view_place_name(view, axis, place).chars);
        const double off = mismatch(view, axis, place, text);
        if (off >= least) continue;
        least = off;
        view->held[axis] = true;
        view->kept[axis] = (Range){place, place + 1};
    }
    return view->held[axis] ||
           refuse(error, OPTION("at") ": there is no %s '%s'; there are: %s", name, text, names.chars);
}

static bool hold(SummaryView *view, const char *setting, TurbidError *error) {
    if (places_key(&view->places, setting)) return places_hold(&view->places, setting, error);
    Text names = {0};
    for (uint32_t i = 0; i < view->places.grid->key_count; i++)
        text_list(&names, "%s", view->places.grid->keys[i].name);
    for (size_t axis = 0; axis < ARRAY_AXES; axis++) {
        const char *name = summary_view_axis_name(view, axis);
        if (!name) continue;
        if (strncmp(setting, name, strlen(name)) == 0 && setting[strlen(name)] == '=')
            return hold_place(view, axis, setting + strlen(name) + 1, error);
        text_list(&names, "%s", name);
    }
    return refuse(error, OPTION("at") " takes AXIS=VALUE, not '%s'; the axes of %s are: %s", setting,
                  view->array.name, *names.chars ? names.chars : "none");
}

static bool grows_with_power(const Scene *scene, const SummaryArray *array) {
    if (array->kind == OF_ROI)
        return scene->tallies[scene->rois[array->index].tally].quantity != QUANTITY_SENSITIVITY;
    return array->kind != OF_PACKETS && array->kind != OF_PATHS && array->kind != OF_G1 &&
           array->kind != OF_NORMALISED_STOKES && array->kind != OF_RELATIVE_DERIVATIVES;
}

bool summary_view_create(SummaryView *view, const ResultSource *source, const SummaryArray *array,
                         const ViewOptions *options, TurbidError *error) {
    const Scene *scene = &source->result->scene;
    *view = (SummaryView){
        source, scene, *array, places_of(scene),
        .kept = {{0, array->by_source ? scene->source_count : 1}, {0, summary_array_length(array, scene)}}};
    Exposure exposure;
    TRY(exposure_parse(options->power, options->duration, &exposure, error));
    TRY(exposure_complete(&exposure, scene->power, error));
    if (!grows_with_power(scene, array)) exposure = (Exposure){.factor = 1};
    view->factor = exposure.factor;
    exposure_units(&exposure, array->units, view->units);
    for (const char *const *setting = options->at; setting && *setting; setting++)
        TRY(hold(view, *setting, error));
    return true;
}

bool summary_view_read(const SummaryView *view, uint64_t point, const uint64_t places[ARRAY_AXES],
                       Estimate *value, TurbidError *error) {
    const uint64_t element = point * summary_array_size(&view->array, view->scene) +
                             places[ARRAY_SOURCE] * summary_array_length(&view->array, view->scene) +
                             places[ARRAY_ENTRY];
    *value = (Estimate){NAN, NAN};
    TRY(source_read_summary_array(view->source, &view->array, (Range){element, element + 1}, &value->mean,
                                  &value->error, error));
    *value = (Estimate){view->factor * value->mean, view->factor * value->error};
    return true;
}
