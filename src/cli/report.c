#include "cli/report.h"

#include "backend/backend.h"
#include "cli/message.h"
#include "cli/target.h"
#include "result/point.h"
#include "scene/source.h"
#include "scene/turn.h"
#include "sums/histories.h"
#include "tally/roi.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of the launched energy. */
static const double NOTABLE_SHARE = 1e-4;

/* True if it warns. */
static bool warn_of_balance(const Result *result) {
    const Summary *summary = &result->summary;
    bool warns = false;
    for (size_t i = 0; i < summary->balance_count; i++) {
        const char *name = summary->balance[i].name;
        const double share = summary->balance[i].value.mean;
        if (!(share >= NOTABLE_SHARE)) continue;
        warns |= strcmp(name, "missed") == 0 || strcmp(name, "expired") == 0;
        if (strcmp(name, "missed") == 0 && has_negative_source(&result->scene))
            fprintf(stderr,
                    "turbid: warning: %.3g%% of the light missed the medium or was cancelled by negative "
                    "pixels\n",
                    100 * share);
        else if (strcmp(name, "missed") == 0)
            fprintf(stderr,
                    "turbid: warning: %.3g%% of the light missed the medium; check the source's position "
                    "and direction\n",
                    100 * share);
        if (strcmp(name, "expired") == 0)
            fprintf(stderr, "turbid: warning: %.3g%% of the light expired at the %sstep_limit\n", 100 * share,
                    isfinite(result->scene.time_limit) ? "time_limit or " : "");
    }
    return warns;
}

static void print_warnings(const Result *result) {
    const Summary *summary = &result->summary;
    warn_of_balance(result);
    if (summary->physics_version != PHYSICS_VERSION && !summary_is_derived(summary))
        fprintf(stderr,
                "turbid: warning: the result has physics version %" PRIu64 "; a new run, with version %d, "
                "has another digest\n",
                summary->physics_version, PHYSICS_VERSION);
}

static const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }

static void print_estimate(const char *name, Estimate value) {
    printf("  %-11s %.7g", name, value.mean);
    if (value.error > 0) printf(" +- %.2g", value.error);
    if (isnan(value.error)) fputs(" +- unknown", stdout);
}

static void print_region(const Scene *scene, size_t region, Estimate value, const char *units) {
    print_estimate(scene_region_medium(scene, region)->name, value);
    if (*units) printf(" %s", units);
    if (scene->geometry.type == GEOMETRY_VOXELS)
        printf(" (label %" PRIu64 ")", scene->geometry.tissues[region].label);
    putchar('\n');
}

static void print_tissues(const Result *result, const Layout *layout) {
    if (absorbing_regions(layout)) puts("absorbed in each tissue:");
    for (size_t i = 0; i < absorbing_regions(layout); i++)
        print_region(&result->scene, i,
                     total_estimate(&result->scene, layout, result_head(result), TOTAL_OF_REGIONS + i), "");
}

static void print_detector(const Result *result, const Layout *layout, size_t index) {
    const Scene *scene = &result->scene;
    for (size_t source = 0; source < source_results(scene); source++) {
        double values[READING_KINDS];
        for (ReadingKind kind = 0; kind < READING_KINDS; kind++)
            values[kind] = detector_reading(scene, layout, result_head(result), index, kind, source);
        print_estimate(scene->detectors[index].name, (Estimate){values[READING_MEAN], values[READING_ERROR]});
        if (scene->separate_sources) printf(" from %s", scene->sources[source].name);
        printf(" (%.0f packet%s)\n", values[READING_PACKETS], plural((uint64_t)values[READING_PACKETS]));
        for (size_t tissue = 0; layout->detector_paths[index] && tissue < absorbing_regions(layout);
             tissue++) {
            const Estimate path = detector_path(layout, result_head(result), index, source, tissue);
            if (!(path.mean > 0)) continue;
            fputs("    mean path in", stdout);
            print_region(scene, tissue, path, UNITS_NAMES[scene->units]);
        }
    }
}

static void print_roi(const Result *result, const Layout *layout, size_t roi) {
    const Scene *scene = &result->scene;
    const char *units = roi_units(scene, roi);
    for (size_t source = 0; source < source_results(scene); source++) {
        print_estimate(scene->rois[roi].name, roi_estimate(scene, layout, result_head(result), roi, source));
        if (strcmp(units, "1") != 0) printf(" %s", units);
        if (scene->separate_sources) printf(" from %s", scene->sources[source].name);
        printf(" (%s %s)\n", layout->squares ? "of" : "from the bins of",
               scene->tallies[scene->rois[roi].tally].name);
    }
}

static void print_series(const Scene *scene, const Series *series) {
    const Tally *tally = &series->tally;
    char units[UNITS_SIZE];
    tally_units(scene, tally, units);
    printf("  %-11s %s [%s]", series->name, series->quantity, units);
    for (size_t kind = 0; kind < AXIS_KINDS; kind++) {
        const uint64_t bins = tally->axes[kind].bins;
        if (bins) printf(", %" PRIu64 " in %s", bins, shown_axis(scene, tally, (AxisKind)kind).name);
        for (uint64_t i = 0; kind == AXIS_DETECTOR && i < bins; i++)
            printf("%s%s%s", i ? ", " : " (", entry_name(scene, kind, i), i + 1 < bins ? "" : ")");
    }
    putchar('\n');
}

static bool print_tallies(const Scene *scene, TurbidError *error) {
    size_t count, printed = 0;
    Series *list = series_list(scene, &count);
    if (!list) return fail(error, "out of memory");
    for (size_t i = 0; i < count; i++) {
        if (list[i].is_reading || list[i].is_total) continue;
        if (!printed++) puts("tallies:");
        print_series(scene, &list[i]);
    }
    free(list);
    return true;
}

static void print_heading(const char *path, const Result *result) {
    const Summary *summary = &result->summary;
    printf("%s: %s, %" PRIu64 " photon%s, seed %" PRIu64 "\n", path, summary->status, summary->photons,
           plural(summary->photons), summary->seed);
    printf("%.3g s at %.3g photons/s (%s, %" PRIu64 " rank%s of %" PRIu64 " thread%s)\n", summary->seconds,
           summary->photons_per_second, summary->backend, summary->ranks, plural(summary->ranks),
           summary->threads, plural(summary->threads));
    if (summary->photons_resumed)
        printf("%" PRIu64 " of the photons come from earlier runs\n", summary->photons_resumed);
    target_print(result);
    printf("digest %s\n", summary->digest);
}

void report_sweep(const SweepGrid *grid) {
    printf("sweep of %" PRIu64 " point%s; --json prints a line for each:\n", grid_points(grid),
           plural(grid_points(grid)));
    for (const SweptKey *key = grid->keys; key < grid->keys + grid->key_count; key++)
        printf("  %s: %" PRIu64 " from %s to %s\n", key->name, grid->sizes[key->axis], key->values[0],
               key->values[grid->sizes[key->axis] - 1]);
}

static void print_readings(const Result *result) {
    const Summary *summary = &result->summary;
    puts("balance:");
    for (size_t i = 0; i < summary->balance_count; i++) {
        print_estimate(summary->balance[i].name, summary->balance[i].value);
        putchar('\n');
    }
    const Layout layout = layout_of(&result->scene);
    print_tissues(result, &layout);
    if (result->scene.detector_count) puts("detected, of the launched power:");
    for (size_t i = 0; i < result->scene.detector_count; i++) print_detector(result, &layout, i);
    if (result->scene.roi_count) puts("integrals over the regions:");
    for (size_t i = 0; i < result->scene.roi_count; i++) print_roi(result, &layout, i);
    printf("an error is unknown where fewer than %d histories carry the figure%s\n", LEAST_HISTORIES,
           layout.has_signs ? ", or negative light cancels a weak one" : "");
    if (result->scene.records && summary_is_done(summary)) {
        const RecordCounts counts = record_counts(&result->scene, result_head(result));
        printf("records: %" PRIu64 " kept, %" PRIu64 " past the limit\n", counts.kept, counts.lost);
    }
}

bool report_json(const Result *result, TurbidError *error) {
    char *json = result_json(result);
    if (!json) return fail(error, "out of memory");
    puts(json);
    free(json);
    return true;
}

/* Only the first point that deserves a warning gets one. */
static bool report_points(const Result *result, bool as_json, TurbidError *error) {
    const SweepGrid *grid = &result->scene.sweep->grid;
    bool ok = true, has_warned = false;
    for (uint64_t i = 0; ok && i < grid_points(grid); i++) {
        const Result point = result_point(result, i);
        if (!has_warned && (has_warned = warn_of_balance(&point)))
            for (uint32_t key = 0; key < grid->key_count; key++)
                fprintf(stderr, "  first at %s = %s\n", grid->keys[key].name, grid_value(grid, i, key));
        if (as_json) ok = report_json(&point, error);
    }
    return ok;
}

bool report_result(const Arguments *arguments, const char *path, const Result *result, TurbidError *error) {
    const Sweep *sweep = result->scene.sweep;
    const bool as_json = option_value(arguments, "json");
    if (is_grating(result)) return report_gratings(path, result, as_json, error);
    const bool has_points = sweep && sweep->points && summary_is_done(&result->summary);
    print_warnings(result);
    target_warn(result);
    if (has_points && !report_points(result, as_json, error)) return false;
    if (as_json) return has_points || report_json(result, error);
    print_heading(path, result);
    if (sweep)
        report_sweep(&sweep->grid);
    else
        print_readings(result);
    return print_tallies(&result->scene, error);
}

bool report_unfinished(const char *folder, const Result *result, TurbidError *error) {
    const Summary *summary = &result->summary;
    fflush(stdout); /* a launcher ends all ranks once one has exited with this status */
    error_set(error, TURBID_UNFINISHED,
              "the run is unfinished: %s holds %" PRIu64 " of %" PRIu64 " %s; its command resumes it", folder,
              summary->photons, summary->photons_requested, is_grating(result) ? "points" : "photons");
    return false;
}

void report_warning(const char *message) { print_message("warning: ", message); }
