/* The summary of a run of photons. */
#include "api/report.h"
#include "result/aim.h"
#include "result/point.h"
#include "result/reliability.h"
#include "result/watch.h"
#include "scene/channels.h"
#include "scene/geometry_kind.h"
#include "scene/goals.h"
#include "scene/optode.h"
#include "scene/source.h"
#include "scene/source_cells.h"
#include "scene/turn.h"
#include "sums/histories.h"
#include "tally/derivatives.h"
#include "tally/roi.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void print_estimate(FILE *out, const char *name, Estimate value) {
    fprintf(out, "  %-11s %.7g", name, value.mean);
    if (value.error > 0) fprintf(out, " +- %.2g", value.error);
    if (isnan(value.error)) fputs(" +- unknown", out);
}

static void print_region(FILE *out, const Scene *scene, size_t region, Estimate value, const char *units) {
    print_estimate(out, scene_region_medium(scene, region)->name, value);
    if (*units) fprintf(out, " %s", units);
    if (geometry_has_labels(&scene->geometry))
        fprintf(out, " (label %" PRIu64 ")", scene->geometry.tissues[region].label);
    fputc('\n', out);
}

static void print_tissues(FILE *out, const Result *result, const Layout *layout) {
    if (absorbing_regions(layout)) fputs("absorbed in each tissue:\n", out);
    for (size_t i = 0; i < absorbing_regions(layout); i++)
        print_region(
            out, &result->scene, i,
            total_estimate(&result->scene, layout, result_summary_sums(result), TOTAL_OF_REGIONS + i), "");
}

static void print_derivative(FILE *out, const Derivative *derivative, Estimate value) {
    fputs("    slope in", out);
    print_estimate(out, derivative->key, value);
}

static void print_means(FILE *out, const Result *result, const Layout *layout, size_t index, size_t source) {
    const Scene *scene = &result->scene;
    const Sums *sums = result_summary_sums(result);
    for (size_t tissue = 0; has_means(layout, index, MEAN_PATHS) && tissue < scene_region_count(scene);
         tissue++) {
        const Estimate path = detected_mean(layout, sums, index, MEAN_PATHS, source, tissue);
        if (!(path.mean > 0)) continue;
        fputs("    mean path in", out);
        print_region(out, scene, tissue, path, UNITS_NAMES[scene->units]);
    }
    for (size_t i = 1; has_means(layout, index, MEAN_STOKES) && i < STOKES_PARAMETERS; i++) {
        fputs("    over I, its ", out);
        print_estimate(out, STOKES_NAMES[i], detected_mean(layout, sums, index, MEAN_STOKES, source, i));
        fputc('\n', out);
    }
    for (size_t i = 0; i < scene->derivative_count; i++) {
        print_derivative(out, &scene->derivatives[i],
                         detector_derivative(scene, layout, sums, index, source, i));
        const Estimate relative = relative_derivative(scene, layout, sums, index, source, i);
        if (isfinite(relative.error))
            fprintf(out, " (%.5g +- %.2g of the signal)", relative.mean, relative.error);
        fputc('\n', out);
    }
}

static void print_total(FILE *out, const Result *result, const Layout *layout, size_t total) {
    const Scene *scene = &result->scene;
    print_estimate(out, result->summary.balance[total].name, result->summary.balance[total].value);
    fputc('\n', out);
    for (size_t i = 0; total < launched_balance_count(scene) && i < scene->derivative_count; i++) {
        const Estimate slope = total_derivative(scene, layout, result_summary_sums(result), total, i);
        if (slope.mean == 0) continue;
        print_derivative(out, &scene->derivatives[i], slope);
        fputc('\n', out);
    }
}

static void print_detector(FILE *out, const Result *result, const Layout *layout, size_t index) {
    const Scene *scene = &result->scene;
    for (size_t source = 0; source < source_results(scene); source++) {
        if (!scene_wants_pair(scene, (Pair){source, index})) continue;
        double values[READING_KINDS];
        for (ReadingKind kind = 0; kind < READING_KINDS; kind++)
            values[kind] = detector_reading(scene, layout, result_summary_sums(result), index, kind, source);
        print_estimate(out, scene->detectors[index].name,
                       (Estimate){values[READING_MEAN], values[READING_ERROR]});
        if (scene->separate_sources) fprintf(out, " from %s", scene->sources[source].name);
        fprintf(out, " (%.0f packet%s)\n", values[READING_PACKETS],
                plural((uint64_t)values[READING_PACKETS]));
        print_means(out, result, layout, index, source);
    }
}

static void print_roi(FILE *out, const Result *result, const Layout *layout, size_t roi) {
    const Scene *scene = &result->scene;
    const char *units = roi_units(scene, roi);
    for (size_t source = 0; source < source_results(scene); source++) {
        print_estimate(out, scene->rois[roi].name,
                       roi_estimate(scene, layout, result_summary_sums(result), roi, source));
        if (strcmp(units, "1") != 0) fprintf(out, " %s", units);
        if (scene->separate_sources) fprintf(out, " from %s", scene->sources[source].name);
        fprintf(out, " (%s %s)\n", layout->squares ? "of" : "from the bins of",
                scene->tallies[scene->rois[roi].tally].name);
    }
}

static void print_series(FILE *out, const Scene *scene, const Series *series) {
    const Tally *tally = &series->tally;
    char units[UNITS_SIZE];
    tally_units(scene, tally, units);
    fprintf(out, "  %-11s %s [%s]", series->name, series->quantity, units);
    for (size_t kind = 0; kind < AXIS_KINDS; kind++) {
        const uint64_t bins = tally->axes[kind].bins;
        if (bins) fprintf(out, ", %" PRIu64 " in %s", bins, shown_axis(scene, tally, (AxisKind)kind).name);
        for (uint64_t i = 0; kind == AXIS_DETECTOR && i < bins; i++)
            fprintf(out, "%s%s%s", i ? ", " : " (", entry_name(scene, kind, i), i + 1 < bins ? "" : ")");
    }
    fputc('\n', out);
}

static bool print_tallies(FILE *out, const Scene *scene, TurbidError *error) {
    size_t count, printed = 0;
    Series *list = series_list(scene, &count);
    if (!list) return fail(error, "out of memory");
    for (size_t i = 0; i < count; i++) {
        if (list[i].is_reading || list[i].is_total) continue;
        if (!printed++) fputs("tallies:\n", out);
        print_series(out, scene, &list[i]);
    }
    free(list);
    return true;
}

static void print_target(FILE *out, const Result *result) {
    const Summary *summary = &result->summary;
    if (!(summary->precision_target > 0)) return;
    fprintf(out, "precision of %s%s: ", watch_name(&result->scene, summary->precision_watch),
            result->scene.sweep ? " at the least precise point" : "");
    if (isfinite(summary->precision_reached))
        fprintf(out, "%.3g%%", 100 * summary->precision_reached);
    else
        fputs("unknown", out);
    fprintf(out, "; the target of %g%% is %s\n", 100 * summary->precision_target,
            summary->precision_met ? "met" : "not met");
}

static void print_point_photons(FILE *out, const Result *result) {
    const Scene *scene = &result->scene;
    if (!(result->summary.precision_target > 0)) return;
    const Parts parts = parts_of(scene);
    uint64_t least = UINT64_MAX;
    for (uint64_t part = 0; part < parts.count; part++) {
        const uint64_t photons = part_photons(scene, &parts, &result->sums, part);
        if (photons < least) least = photons;
    }
    fprintf(out, "a point has from %" PRIu64 " to %" PRIu64 " photons\n", least,
            most_part_photons(scene, &result->sums));
}

static void print_integrals(FILE *out, const Scene *scene) {
    for (const Source *source = scene->sources; source < scene->sources + scene->source_count; source++)
        if (source->values.rows)
            fprintf(out, "the volume of source%s%s integrates to %.7g%s; results are per unit of its light\n",
                    *source->name ? " " : "", source->name, source_integral(source),
                    scene->sweep ? " at the first point" : "");
}

static void print_heading(FILE *out, const char *path, const Result *result) {
    const Summary *summary = &result->summary;
    fprintf(out, "%s: %s, %" PRIu64 " photon%s, seed %" PRIu64 "\n", path, summary->status, summary->photons,
            plural(summary->photons), summary->seed);
    fprintf(out, "%.3g s at %.3g photons/s (%s, %" PRIu64 " rank%s of %" PRIu64 " thread%s)\n",
            summary->seconds, summary->photons_per_second, summary->backend, summary->ranks,
            plural(summary->ranks), summary->threads, plural(summary->threads));
    if (summary->photons_resumed)
        fprintf(out, "%" PRIu64 " of the photons come from earlier runs\n", summary->photons_resumed);
    const Geometry *geometry = &result->scene.geometry;
    if (geometry_has_mesh(geometry))
        fprintf(out, "%s has %" PRIu64 " nodes and %" PRIu64 " elements\n",
                sweeps_key(&result->scene, "geometry") ? "the first mesh" : "the mesh", geometry->node_count,
                geometry->element_count);
    if (result->scene.importance.goal_count)
        fprintf(out, "importance is on for %s\n", goal_names(&result->scene).chars);
    print_integrals(out, &result->scene);
    print_target(out, result);
    fprintf(out, "digest %s\n", summary->digest);
}

/* Aiming at only one of several weak detectors would leave the others weak. */
static void suggest_importance(FILE *out, const Result *result, const Layout *layout) {
    const Scene *scene = &result->scene;
    const char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; summary_is_done(&result->summary) && i < scene->detector_count; i++) {
        const Goal goal = {GOAL_DETECTOR, i};
        if (scene->detectors[i].mask || scene_has_goal(scene, goal) ||
            !has_few_histories(scene, layout, result_summary_sums(result), goal))
            continue;
        if (!count++) first = goal_name(scene, goal);
    }
    if (count == 1)
        fprintf(out,
                "%s rests on few histories; a new run with " OPTION("importance") " %s aims photons at it\n",
                first, first);
    else if (count)
        fprintf(out,
                "%s and %zu more rest on few histories; a new run with " OPTION(
                    "importance") " detectors aims photons at them\n",
                first, count - 1);
}

static void print_readings(FILE *out, const Result *result) {
    const Summary *summary = &result->summary;
    fputs("balance:\n", out);
    const Layout layout = layout_of(&result->scene);
    for (size_t i = 0; i < summary->balance_count; i++) print_total(out, result, &layout, i);
    print_tissues(out, result, &layout);
    if (result->scene.detector_count) fputs("detected, of the launched power:\n", out);
    for (size_t i = 0; i < result->scene.detector_count; i++) print_detector(out, result, &layout, i);
    if (result->scene.roi_count) fputs("integrals over the regions:\n", out);
    for (size_t i = 0; i < result->scene.roi_count; i++) print_roi(out, result, &layout, i);
    fprintf(out, "an error is unknown where fewer than %d histories carry the figure%s\n", LEAST_HISTORIES,
            layout.has_signs ? ", or negative light cancels a weak one" : "");
    suggest_importance(out, result, &layout);
}

static void print_records(FILE *out, const Result *result) {
    if (!result->scene.records || !summary_is_done(&result->summary)) return;
    const RecordCounts counts = record_counts(&result->scene, result_summary_sums(result));
    fprintf(out, "records: %" PRIu64 " kept, %" PRIu64 " past the limit\n", counts.kept, counts.lost);
}

static void print_snapped(FILE *out, const Scene *scene, const char *where) {
    size_t printed = 0;
    for (size_t i = 0; i < optode_count(scene); i++) {
        const Optode optode = scene_optode(scene, i);
        if (!optode.snap.is_done) continue;
        if (!printed++) fprintf(out, "snapped to the surface%s:\n", where);
        fprintf(out, "  %-11s moved %.4g %s to [%.6g, %.6g, %.6g]\n", optode.name, optode.snap.distance,
                UNITS_NAMES[scene->units], optode.position[0], optode.position[1], optode.position[2]);
    }
}

static bool print_first_snapped(FILE *out, const Sweep *sweep, TurbidError *error) {
    Scene first;
    const bool ok = sweep_make_point(sweep, 0, &first, error);
    if (ok) print_snapped(out, &first, ", at the first point");
    scene_free(&first);
    return ok;
}

/* Only the first point that deserves each kind of warning gets it. */
static bool report_points(const Report *report, const Result *result, TurbidError *error) {
    const SweepGrid *grid = &result->scene.sweep->grid;
    bool has_warned = false,
         may_miss = result->summary.precision_target > 0 && !result->summary.precision_met;
    for (uint64_t i = 0; i < grid_points(grid) && (report->as_json || !has_warned || may_miss); i++) {
        Result point;
        TRY(result_point_make(result, i, &point, error));
        if (!has_warned) has_warned = warn_of_point(report, &point);
        if (may_miss) may_miss = !warn_of_point_target(report, &point);
        const bool ok = !report->as_json || report_line(report, result_json(&point), error);
        result_point_free(&point);
        if (!ok) return false;
    }
    return true;
}

bool report_transport(const Report *report, const Result *result, TurbidError *error) {
    const Sweep *sweep = result->scene.sweep;
    const bool has_points = sweep && sweep_has_points(sweep) && summary_is_done(&result->summary);
    warn_of_summary(report, result);
    if (has_points) TRY(report_points(report, result, error));
    if (report->as_json) return has_points || report_line(report, result_json(result), error);
    print_heading(report->out, report->name, result);
    if (!sweep) print_snapped(report->out, &result->scene, "");
    if (has_points) TRY(print_first_snapped(report->out, sweep, error));
    if (sweep) print_point_photons(report->out, result);
    if (sweep)
        report_sweep(report->out, &sweep->grid);
    else
        print_readings(report->out, result);
    print_records(report->out, result);
    return print_tallies(report->out, &result->scene, error);
}
