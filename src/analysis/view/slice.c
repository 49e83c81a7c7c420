#include "analysis/view/slice.h"

#include "base/text.h"
#include "config/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In bins. A position typed as a bin's lower edge belongs to that bin, however the two were rounded. */
static const double EDGE_TOLERANCE = 1e-9;
/* The same for a face in a mesh, as a share of its size. Elements are found in single precision. */
static const double MESH_TOLERANCE = 1e-5;

static bool is_free(const Slice *slice, size_t kind) {
    return slice->tally->axes[kind].bins && !slice->held[kind];
}

size_t slice_free_axes(const Slice *slice, AxisKind kinds[AXIS_KINDS]) {
    size_t count = 0;
    for (size_t kind = 0; kind < AXIS_KINDS; kind++)
        if (is_free(slice, kind)) kinds[count++] = (AxisKind)kind;
    return count;
}

uint64_t slice_bins(const Slice *slice) {
    uint64_t bins = 1;
    for (size_t kind = 0; kind < AXIS_KINDS; kind++)
        if (is_free(slice, kind)) bins *= slice->tally->axes[kind].bins;
    return bins;
}

Slice slice_single_bin(Slice slice, uint64_t bin) {
    for (size_t kind = AXIS_KINDS; kind-- > 0;) {
        if (!is_free(&slice, kind)) continue;
        slice.held[kind] = true;
        slice.index[kind] = bin % slice.tally->axes[kind].bins;
        bin /= slice.tally->axes[kind].bins;
    }
    return slice;
}

double slice_position(const Slice *slice, size_t kind) {
    return axis_center(&slice->tally->axes[kind], slice->index[kind]) + slice->offset[kind];
}

double slice_position_in_mesh(const Slice *slice, size_t kind) {
    const Axis *axis = &slice->tally->axes[kind];
    const double position = slice_position(slice, kind), margin = MESH_TOLERANCE * (axis->to - axis->from);
    /* On the bounding box it stays, so as to show only the elements that have a face there. */
    return position < axis->from + margin || position > axis->to - margin ? position : position + margin;
}

bool slice_voxel(const Slice *slice, const View *view, uint64_t voxel[3]) {
    const double point[3] = {slice_position(slice, AXIS_X), slice_position(slice, AXIS_Y),
                             slice_position(slice, AXIS_Z)};
    return voxel_at(&view->world, view->tally, point, voxel);
}

static void hold_position(Slice *slice, const View *view, size_t kind, double position) {
    const Axis *axis = &slice->tally->axes[kind];
    const double index = (position - axis->from) / (axis->to - axis->from) * (double)axis->bins;
    slice->held[kind] = true;
    slice->index[kind] = (uint64_t)fmin(index + EDGE_TOLERANCE, (double)(axis->bins - 1));
    if (is_sampled(&view->world)) slice->offset[kind] = position - axis_center(axis, slice->index[kind]);
}

static bool hold_at(Slice *slice, const View *view, size_t kind, const char *text, TurbidError *error) {
    const Axis *axis = &slice->tally->axes[kind];
    char *end = NULL;
    const double position = strtod(text, &end);
    if (end == text || *end || !(position >= axis->from && position <= axis->to))
        return refuse(error, OPTION("at") ": %s must be a number from %.15g to %.15g, not '%s'",
                      AXIS_NAMES[kind], axis->from, axis->to, text);
    hold_position(slice, view, kind, position);
    return true;
}

static bool hold_entry(Slice *slice, const Scene *scene, size_t kind, const char *text, TurbidError *error) {
    const Axis *axis = &slice->tally->axes[kind];
    char *end = NULL;
    const double number = strtod(text, &end);
    Text entries = {0};
    for (uint64_t i = 0; i < axis->bins; i++) {
        if (is_named(kind) ? strcmp(text, entry_name(scene, kind, i)) == 0
                           : end != text && !*end && number == axis_center(axis, i)) {
            slice->held[kind] = true;
            slice->index[kind] = i;
            return true;
        }
        text_list(&entries, "%s",
                  is_named(kind) ? entry_name(scene, kind, i) : real_text(axis_center(axis, i)).text);
    }
    return refuse(error, OPTION("at") ": there is no %s '%s'; there are: %s", axis_name(scene, kind), text,
                  entries.chars);
}

static bool hold(Slice *slice, const View *view, size_t kind, const char *text, TurbidError *error) {
    if (slice->held[kind])
        return refuse(error, OPTION("at") ": %s is given twice", axis_name(view->scene, kind));
    return is_listed(kind) ? hold_entry(slice, view->scene, kind, text, error)
                           : hold_at(slice, view, kind, text, error);
}

static bool hold_setting(Slice *slice, const View *view, const char *setting, TurbidError *error) {
    const size_t length = strcspn(setting, "=");
    if (!setting[length])
        return refuse(error, OPTION("at") " takes AXIS=VALUE, such as z=0.5, not '%s'", setting);
    Text names = {0};
    for (uint32_t i = 0; i < view->places.grid->key_count; i++)
        text_list(&names, "%s", view->places.grid->keys[i].name);
    for (size_t kind = 0; kind < AXIS_KINDS; kind++) {
        if (!slice->tally->axes[kind].bins) continue;
        const char *name = axis_name(view->scene, kind);
        if (strlen(name) == length && strncmp(setting, name, length) == 0)
            return hold(slice, view, kind, setting + length + 1, error);
        text_list(&names, "%s", name);
    }
    return refuse(error, OPTION("at") ": the tally %s has no axis '%.*s'; it has: %s", view->series.name,
                  (int)length, setting, *names.chars ? names.chars : "none");
}

bool slice_hold(Slice *slice, View *view, const char *const *settings, TurbidError *error) {
    for (; settings && *settings; settings++)
        TRY(places_key(&view->places, *settings) ? places_hold(&view->places, *settings, error)
                                                 : hold_setting(slice, view, *settings, error));
    return true;
}

typedef struct {
    double greatest, total;
    uint64_t peak; /* the first bin with the greatest magnitude */
} Brightness;

static void add_brightness(void *context, uint64_t bin, Estimate value) {
    Brightness *light = context;
    if (isnan(value.mean)) return;
    value.mean = fabs(value.mean);
    light->total += value.mean;
    if (value.mean > light->greatest || (value.mean == light->greatest && bin < light->peak))
        light->peak = bin;
    light->greatest = fmax(light->greatest, value.mean);
}

typedef struct {
    const Slice *slice;
    const Mesh *mesh;
    Brightness light;
} MeshSearch;

/* Only the elements that reach the held planes count. */
static void add_element(void *context, uint64_t bin, Estimate value) {
    MeshSearch *search = context;
    if (!(fabs(value.mean) > search->light.greatest)) return;
    for (AxisKind kind = AXIS_X; kind <= AXIS_Z; kind++) {
        if (!search->slice->held[kind]) continue;
        const double position = slice_position_in_mesh(search->slice, kind);
        double span[2];
        element_span(search->mesh, bin % search->mesh->element_count, kind - AXIS_X, span);
        if (position < span[0] || position > span[1]) return;
    }
    add_brightness(&search->light, bin, value);
}

/* An element's centre. For light that leaves, this is moved onto a face that lies on the bounding box. */
static void peak_in_element(const View *view, uint64_t element, double point[3]) {
    const Geometry *geometry = &view->with_volume.geometry;
    const Mesh *mesh = &geometry->volume->mesh;
    element_center(mesh, element, point);
    for (size_t side = 0; side < 6 && is_on_surface(view->tally->quantity); side++) {
        const double bound = geometry->bounds[side / 3][side % 3];
        size_t corners = 0;
        for (size_t i = 0; i < 4; i++) corners += mesh->nodes[mesh->elements[element][i]][side % 3] == bound;
        if (corners == 3) point[side % 3] = bound;
    }
}

/* The elements are searched as they are stored, so that none is too small to be found. */
static bool find_peak_in_mesh(const Slice *slice, View *view, Slice *peak, TurbidError *error) {
    TRY(view_load_volume(view, error));
    Slice stored = *slice;
    stored.tally = view->tally;
    for (AxisKind kind = AXIS_X; kind <= AXIS_Z; kind++) stored.held[kind] = false;
    MeshSearch search = {slice, &view->with_volume.geometry.volume->mesh, {.greatest = -INFINITY}};
    TRY(slice_read(&stored, view, COMPONENT_MEAN, add_element, &search, error));
    *peak = slice_single_bin(stored, search.light.peak);
    peak->tally = slice->tally;
    double point[3];
    peak_in_element(view, peak->index[AXIS_ELEMENT], point);
    for (size_t i = 0; i < 3; i++) hold_position(peak, view, AXIS_X + i, point[i]);
    return true;
}

static bool find_peak(const Slice *slice, View *view, Slice *peak, TurbidError *error) {
    if (view->world.is_mesh) return find_peak_in_mesh(slice, view, peak, error);
    /* A whole volume is searched as it is stored, which reads it only once. */
    const bool as_stored =
        view->world.is_turned && is_free(slice, AXIS_X) && is_free(slice, AXIS_Y) && is_free(slice, AXIS_Z);
    Slice searched = *slice;
    if (as_stored) searched.tally = view->tally;
    Brightness light = {.greatest = -INFINITY};
    if (!slice_read(&searched, view, COMPONENT_MEAN, add_brightness, &light, error)) return false;
    *peak = slice_single_bin(searched, light.peak);
    if (!as_stored) return true;
    double point[3];
    voxel_centre(&view->world, view->tally, &peak->index[AXIS_X], point);
    peak->tally = slice->tally;
    for (size_t i = 0; i < 3; i++) hold_position(peak, view, AXIS_X + i, point[i]);
    return true;
}

static void hold_at_peak(Slice *slice, const Slice *peak, size_t kind) {
    slice->held[kind] = true;
    slice->index[kind] = peak->index[kind];
    slice->offset[kind] = peak->offset[kind];
}

/* Escaping light is scored only on a surface, so take the brightest of the three planes through the peak. */
static bool hold_brightest_plane(Slice *slice, const Slice *peak, View *view, TurbidError *error) {
    const Slice volume = *slice;
    double greatest = -INFINITY;
    for (AxisKind kind = AXIS_X; kind <= AXIS_Z; kind++) {
        Slice plane = volume;
        hold_at_peak(&plane, peak, kind);
        Brightness light = {0};
        if (!slice_read(&plane, view, COMPONENT_MEAN, add_brightness, &light, error)) return false;
        if (light.total > greatest) *slice = plane;
        greatest = fmax(greatest, light.total);
    }
    return true;
}

/* Time goes first, then y: the x-z plane shows a beam along z or x from the side. */
static AxisKind next_to_hold(const Slice *slice, AxisKind slowest) {
    return slowest != AXIS_TIME && is_free(slice, AXIS_Y) ? AXIS_Y : slowest;
}

bool slice_flatten(Slice *slice, View *view, TurbidError *error) {
    AxisKind kinds[AXIS_KINDS];
    /* An axis of one bin has nothing to show, unless it is the last. */
    for (size_t kind = 0; kind < AXIS_KINDS; kind++)
        if (slice->tally->axes[kind].bins == 1 && slice_free_axes(slice, kinds) > 1) slice->held[kind] = true;
    for (size_t kind = 0; kind < AXIS_KINDS; kind++)
        if (is_listed(kind) && is_free(slice, kind) && slice_free_axes(slice, kinds) > 1)
            slice->held[kind] = true;
    if (slice_free_axes(slice, kinds) <= 2) return true;
    Slice peak = *slice;
    if (!find_peak(slice, view, &peak, error)) return false;
    while (slice_free_axes(slice, kinds) > 2) {
        if (is_on_surface(slice->tally->quantity) && is_on_cells(view->tally) && kinds[0] == AXIS_X)
            return hold_brightest_plane(slice, &peak, view, error);
        hold_at_peak(slice, &peak, next_to_hold(slice, kinds[0]));
    }
    return true;
}
