#include "analysis/view/view.h"

#include "analysis/view/map_series.h"
#include "analysis/view/summary_view.h"
#include "base/text.h"
#include "result/chunk.h"
#include "tally/parts.h"

#include <stdlib.h>
#include <string.h>

enum { SHARED_WINDOW_BINS = 1 << 14 };

/* The only tally, or with none the only curve of a detector. */
static const Series *obvious_series(const Scene *scene, const Series *list, size_t count) {
    if (scene->tally_count) return scene->tally_count == 1 ? list : NULL;
    while (count && list[count - 1].is_total) count--;
    return scene->detector_count == 1 && count <= 2 ? &list[count - 1] : NULL;
}

static bool choose_series(View *view, const char *path, const char *name, TurbidError *error) {
    size_t count;
    Series *list = series_list(view->scene, &count);
    if (!list) return fail(error, "out of memory");
    const Series *chosen = name ? series_find(list, count, name) : obvious_series(view->scene, list, count);
    const bool has_map = view->scene->importance.map != NULL;
    if (chosen || (has_map && name && strcmp(name, MAP_SERIES_NAME) == 0)) {
        view->series = chosen ? *chosen : map_series(view->scene);
        view->tally = &view->series.tally;
    }
    Text names = {0};
    for (size_t i = 0; i < count; i++) text_list(&names, "%s", list[i].name);
    if (has_map) text_list(&names, MAP_SERIES_NAME);
    free(list);
    if (view->tally) return true;
    if (!count) return refuse(error, "%s has no tallies: its scene asks for none", path);
    Text arrays = {0};
    summary_view_list_names(view->source.result, &arrays);
    if (name)
        return refuse(error, "%s has no tally '%s'; it has: %s%s%s", path, name, names.chars,
                      *arrays.chars ? "; plot and export also take: " : "", arrays.chars);
    return refuse(error, "%s has several tallies; name one of: %s", path, names.chars);
}

/* Bins are numbered through all points here. Small tallies are read for many points at once. */
static Range window_around(const View *view, uint64_t bin) {
    const uint64_t bins = tally_bins(&view->series.tally), all = bins * grid_points(view->places.grid);
    if (all > bins && bins < SHARED_WINDOW_BINS) {
        const uint64_t size = SHARED_WINDOW_BINS / bins * bins, first = bin - bin % size;
        return (Range){first, first + size < all ? first + size : all};
    }
    const Range chunk = tally_chunk(&view->series.tally, bin % bins);
    return (Range){bin - bin % bins + chunk.first, bin - bin % bins + chunk.end};
}

static bool open_windows(View *view, TurbidError *error) {
    for (Window *window = view->windows; window < view->windows + tally_components(view->tally); window++) {
        const uint64_t most_bins = range_size(window_around(view, 0));
        free(window->values);
        free(window->errors);
        *window = (Window){.values = calloc(most_bins, sizeof(double)),
                           .errors = calloc(most_bins, sizeof(double))};
        if (!window->values || !window->errors) return fail(error, "out of memory");
    }
    return true;
}

/* The points of a sweep share their axes, so the grid lies around all their meshes. */
static bool enclose_swept_meshes(View *view, TurbidError *error) {
    if (!is_on_elements(view->tally) || !sweeps_key(view->scene, "geometry")) return true;
    TRY(source_load_point_scenes(&view->source, error));
    for (size_t i = 0; i < sweep_volume_count(view->scene->sweep); i++)
        world_grid_enclose(&view->world, sweep_volume(view->scene->sweep, i));
    return true;
}

bool view_create(View *view, const ResultSource *source, const ViewOptions *options, TurbidError *error) {
    *view = (View){*source, .scene = &source->result->scene};
    Exposure whole;
    TRY(exposure_parse(options->power, options->duration, &whole, error));
    TRY(result_check_transport(source->name, source->result, error));
    TRY(choose_series(view, source->name, options->tally, error));
    const bool is_absolute = is_derived(view->tally->quantity);
    if (is_absolute && (options->power || options->duration))
        return refuse(error, "the tally %s already holds its power or energy, and cannot be scaled",
                      view->series.name);
    TRY(exposure_complete(&whole, is_absolute ? 0 : view->scene->power, error));
    if (view->tally->quantity == QUANTITY_SENSITIVITY || view->series.is_map)
        whole = (Exposure){.factor = 1}; /* a ratio of signals */
    view->world = world_grid(view->scene, view->tally);
    TRY(enclose_swept_meshes(view, error));
    view->factor = whole.factor;
    /* A sweep stores only its first map. */
    view->places = places_of(view->series.is_map ? &(Scene){0} : view->scene);
    char normalised[UNITS_SIZE];
    tally_units(view->scene, view->tally, normalised);
    exposure_units(&whole, normalised, view->units);
    tally_units(view->scene, &(Tally){.quantity = view->tally->quantity}, normalised);
    exposure_units(&whole, normalised, view->integral_units);
    if (is_absolute)
        snprintf(view->integral_units, sizeof view->integral_units, "%s%s%s^3",
                 *normalised == '1' ? "" : normalised, *normalised == '1' ? "" : " ",
                 UNITS_NAMES[view->scene->units]);
    if (view->series.is_map) snprintf(view->units, sizeof view->units, "1");
    return open_windows(view, error);
}

bool view_turn_to(View *view, const Series *series, TurbidError *error) {
    view->series = *series;
    view->world = world_grid(view->scene, view->tally);
    return open_windows(view, error);
}

void view_close(View *view) {
    scene_free(&view->point_scene);
    scene_free(&view->with_volume);
    for (size_t i = 0; i <= COMPONENT_PHASE; i++) {
        free(view->windows[i].values);
        free(view->windows[i].errors);
    }
    *view = (View){0};
}

static bool find_entry(const Scene *scene, AxisKind kind, uint64_t count, const char *name, uint64_t *index,
                       TurbidError *error) {
    Text names = {0};
    for (*index = 0; *index < count; ++*index) {
        if (strcmp(name, entry_name(scene, kind, *index)) == 0) return true;
        text_list(&names, "%s", entry_name(scene, kind, *index));
    }
    return refuse(error, OPTION("at") ": there is no %s '%s'; there are: %s", axis_name(scene, kind), name,
                  names.chars);
}

static bool hold_entry(View *view, AxisKind kind, const char *name, TurbidError *error) {
    const uint64_t count = view->series.tally.axes[kind].bins;
    if (view->tally->axes[kind].bins != count)
        return refuse(error, OPTION("at") ": %s is given twice", axis_name(view->scene, kind));
    TRY(find_entry(view->scene, kind, count, name, &view->entries[kind], error));
    view->narrowed = *view->tally;
    view->narrowed.axes[kind] = counting_axis(1);
    view->tally = &view->narrowed;
    return true;
}

bool view_hold(View *view, const char *setting, TurbidError *error) {
    for (AxisKind kind = 0; is_named(kind); kind++) {
        const char *name = axis_name(view->scene, kind);
        const size_t length = strlen(name);
        if (view->tally->axes[kind].bins && strncmp(setting, name, length) == 0 && setting[length] == '=')
            return hold_entry(view, kind, setting + length + 1, error);
    }
    return places_hold(&view->places, setting, error);
}

/* The points of a sweep share a tally's bins, but may differ in its light and its centres. */
static bool take_points_tally(View *view, TurbidError *error) {
    if (!view->point || !sweeps_key(view->scene, "tallies")) return true;
    const Scene *point = view_exact_point(view, &(Sums){0}, error);
    TRY(point);
    for (const Tally *own = point->tallies; own < point->tallies + point->tally_count; own++) {
        if (strcmp(own->name, view->series.name) != 0) continue;
        view->series.tally.light = view->narrowed.light = own->light;
        for (AxisKind kind = AXIS_R; kind <= AXIS_RADIUS; kind++)
            view->series.tally.axes[kind] = view->narrowed.axes[kind] = own->axes[kind];
    }
    return true;
}

bool view_choose_point(View *view, TurbidError *error) {
    uint32_t axes[MAX_SWEEP_AXES];
    view->point = places_point(&view->places, 0);
    Text options = {0};
    for (size_t i = 0; i < places_free_axes(&view->places, axes); i++) {
        const SweptKey *key = grid_axis_key(view->places.grid, axes[i]);
        text_list(&options, OPTION("at") " %s=%.60s", key->name, key->values[0]);
    }
    if (*options.chars)
        return refuse(error, "this takes one point of the sweep; choose it with options such as %s",
                      options.chars);
    return take_points_tally(view, error);
}

const Scene *view_exact_point(View *view, Sums *head, TurbidError *error) {
    const Result *result = view->source.result;
    if (!source_load_points(&view->source, error)) return NULL;
    const Parts parts = parts_of(view->scene);
    *head = point_sums(view->scene, &parts, result_summary_sums(result), view->point);
    if (!view->scene->sweep) return view->scene;
    if (!view->has_point_scene)
        view->has_point_scene = scene_point_make(view->scene, view->point, &view->point_scene, error);
    return view->has_point_scene ? &view->point_scene : NULL;
}

const Scene *view_point_scene(View *view, TurbidError *error) {
    const Scene *scene = view->scene;
    const bool differs = view->point && (sweeps_key(scene, "geometry") || sweeps_key(scene, "time_limit") ||
                                         sweeps_key(scene, "sources"));
    return differs ? view_exact_point(view, &(Sums){0}, error) : scene;
}

bool view_load_volume(View *view, TurbidError *error) {
    if (view->with_volume.geometry.kind && view->volume_point == view->point) return true;
    scene_free(&view->with_volume);
    view->volume_point = view->point;
    if (view->scene->has_fluorophores) TRY(view_read_total(view, "emitted", &view->emitted, error));
    const bool ok = source_make_with_volume(&view->source, view->point, &view->with_volume, error) &&
                    (!is_on_elements(view->tally) || view->with_volume.geometry.volume ||
                     refuse(error, "%s lacks the mesh of this point", view->source.name));
    if (!ok) scene_free(&view->with_volume);
    return ok;
}

bool view_read_rois(View *view, TurbidError *error) {
    const bool differs =
        view->point && (sweeps_key(view->scene, "regions") || sweeps_key(view->scene, "geometry") ||
                        sweeps_key(view->scene, "tallies"));
    const Scene *scene = differs ? view_exact_point(view, &(Sums){0}, error) : view->scene;
    if (scene) view->rois = scene->rois;
    return scene != NULL;
}

bool view_read_total(View *view, const char *name, double *mean, TurbidError *error) {
    const Summary *summary = &view->source.result->summary;
    *mean = 0;
    if (!view->scene->sweep) {
        for (const BalanceEntry *entry = summary->balance; entry < summary->balance + summary->balance_count;
             entry++)
            if (strcmp(entry->name, name) == 0) *mean = entry->value.mean;
        return true;
    }
    size_t count;
    double spread;
    Series *list = series_list(view->scene, &count);
    bool ok = list || fail(error, "out of memory");
    for (size_t i = 0; ok && i < count; i++)
        if (list[i].is_total && strcmp(list[i].name, name) == 0)
            ok = source_read_series(&view->source, &list[i], COMPONENT_MEAN,
                                    (Range){view->point, view->point + 1}, mean, &spread, error);
    free(list);
    return ok;
}

static uint64_t bin_in_series(const View *view, uint64_t bin) {
    const Tally *whole = &view->series.tally;
    uint64_t each = tally_bins(view->tally), entry = 0;
    for (AxisKind kind = 0; is_named(kind); kind++) {
        each /= axis_cells(view->tally, kind);
        entry = entry * axis_cells(whole, kind) + view->entries[kind] + bin / each;
        bin %= each;
    }
    return entry * each + bin;
}

bool view_read_component(View *view, Component component, uint64_t bin, Estimate *value, TurbidError *error) {
    Window *window = &view->windows[component];
    if (view->tally == &view->narrowed) bin = bin_in_series(view, bin);
    bin += view->point * tally_bins(&view->series.tally);
    if (bin < window->bins.first || bin >= window->bins.end) {
        const Range span = window_around(view, bin);
        window->bins = (Range){0};
        if (!source_read_series(&view->source, &view->series, component, span, window->values, window->errors,
                                error))
            return false;
        window->bins = span;
    }
    const uint64_t at = bin - window->bins.first;
    const double factor = component == COMPONENT_MEAN ? view->factor : 1;
    *value = (Estimate){factor * window->values[at], factor * window->errors[at]};
    return true;
}
