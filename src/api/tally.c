#include "api/handles.h"

#include "scene/turn.h"

#include <math.h>

static const Tally *find_tally(const TurbidResult *result, const char *name) {
    const Series *series = series_find(result->series, result->series_count, name);
    return series ? &series->tally : NULL;
}

/* Counts only the axes that the tally has. Past them it has no name and no bins. */
static ShownAxis find_axis(const TurbidResult *result, const char *name, size_t index) {
    const Tally *tally = find_tally(result, name);
    for (AxisKind kind = 0; tally && kind < AXIS_KINDS; kind++)
        if (tally->axes[kind].bins && index-- == 0) return shown_axis(&result->result.scene, tally, kind);
    return (ShownAxis){0};
}

const char *turbid_tally_name(const TurbidResult *result, size_t index) {
    return index < result->series_count ? result->series[index].name : NULL;
}

size_t turbid_tally_size(const TurbidResult *result, const char *tally) {
    const Tally *found = find_tally(result, tally);
    return found ? tally_bins(found) : 0;
}

const char *turbid_tally_axis(const TurbidResult *result, const char *tally, size_t axis, size_t *bins) {
    const ShownAxis found = find_axis(result, tally, axis);
    *bins = found.axis.bins;
    return found.name;
}

double turbid_tally_centre(const TurbidResult *result, const char *tally, size_t axis, size_t bin) {
    const ShownAxis found = find_axis(result, tally, axis);
    return bin < found.axis.bins ? axis_center(&found.axis, bin) : NAN;
}

static bool read_component(TurbidResult *result, const char *tally, Component component, size_t first,
                           size_t count, double *values, double *standard_error, TurbidError *error) {
    const Series *found = series_find(result->series, result->series_count, tally);
    if (!found) return refuse(error, "the result has no tally '%s'", tally);
    if (component >= tally_components(&found->tally))
        return refuse(error, "the tally %s has no frequencies, and so no phase", tally);
    const size_t size = tally_bins(&found->tally);
    if (first > size || count > size - first)
        return refuse(error, "cannot read %zu bins from number %zu: the tally %s has %zu", count, first,
                      tally, size);
    if (count == 0) return true;
    const Range bins = {first, first + count};
    if (result->file)
        return result_read_series(result->file, found, component, bins, values, standard_error, error);
    series_estimate(found, &result->result.sums, component, bins, values, standard_error);
    return true;
}

bool turbid_tally_read(TurbidResult *result, const char *tally, size_t first, size_t count, double *mean,
                       double *standard_error, TurbidError *error) {
    return read_component(result, tally, COMPONENT_MEAN, first, count, mean, standard_error, error);
}

bool turbid_tally_read_phase(TurbidResult *result, const char *tally, size_t first, size_t count,
                             double *phase, double *standard_error, TurbidError *error) {
    return read_component(result, tally, COMPONENT_PHASE, first, count, phase, standard_error, error);
}
