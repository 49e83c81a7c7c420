/* What a reader of a result should be warned of. */
#include "api/report.h"
#include "backend/backend.h"
#include "base/text.h"
#include "result/reliability.h"
#include "result/watch.h"
#include "scene/goals.h"
#include "scene/source.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Of the launched energy. */
static const double NOTABLE_FRACTION = 1e-4;

/* What became of a part of the balance that points to a mistake in the scene; NULL for the other parts. */
static const char *loss_in(const Scene *scene, const char *part) {
    if (strcmp(part, "missed") == 0)
        return has_negative_source(scene) ? "missed the medium or was cancelled by negative pixels"
                                          : "missed the medium; check the source's position and direction";
    if (strcmp(part, "emission_expired") == 0) return "was emitted again and then expired at a limit";
    if (strcmp(part, "expired") == 0)
        return isfinite(scene->time_limit) ? "expired at the time_limit or step_limit"
                                           : "expired at the step_limit";
    return NULL;
}

/* True if it warns. */
static bool warn_of_balance(const Report *report, const Result *result) {
    const Summary *summary = &result->summary;
    bool warns = false;
    for (const BalanceEntry *part = summary->balance; part < summary->balance + summary->balance_count;
         part++) {
        const char *loss = part->value.mean >= NOTABLE_FRACTION ? loss_in(&result->scene, part->name) : NULL;
        if (loss)
            emit_line(report->listener, TURBID_WARNING, "%.3g%% of the light %s", 100 * part->value.mean,
                      loss);
        warns |= loss != NULL;
    }
    return warns;
}

/* True if it warns. An error that is unknown needs no warning. */
static bool warn_of_heavy_histories(const Report *report, const Result *result) {
    const Scene *scene = &result->scene;
    if (!scene->importance.goal_count || scene->sweep || !summary_is_done(&result->summary)) return false;
    const Layout layout = layout_of(scene);
    const Sums *sums = result_summary_sums(result);
    Text names = {0};
    for (size_t i = 0; i < scene->detector_count + scene->roi_count; i++) {
        const Goal goal = i < scene->detector_count ? (Goal){GOAL_DETECTOR, i}
                                                    : (Goal){GOAL_ROI, i - scene->detector_count};
        bool is_weak = false;
        for (size_t source = 0; source < source_results(scene); source++)
            is_weak |=
                goal_wants_source(scene, goal, source) &&
                variance_of_variance(scene, &layout, sums, goal, source) > TRUSTED_VARIANCE_OF_VARIANCE &&
                !isnan(score_estimate(sums, goal_score(scene, &layout, goal, source), 1).error);
        if (is_weak) text_list(&names, "%s", goal_name(scene, goal));
    }
    if (*names.chars)
        emit_line(
            report->listener, TURBID_WARNING,
            "a few heavy histories make up the error of %.300s, which may be too small; run more photons",
            names.chars);
    return *names.chars;
}

static void note_point(const Report *report, const Summary *point) {
    const SweepGrid *grid = &point->sweep->grid;
    for (uint32_t key = 0; key < grid->key_count; key++)
        emit_line(report->listener, TURBID_NOTE, "  first at %s = %s", grid->keys[key].name,
                  grid_value(grid, point->point, key));
}

bool warn_of_point(const Report *report, const Result *point) {
    const bool has_loss = warn_of_balance(report, point);
    if (!warn_of_heavy_histories(report, point) && !has_loss) return false;
    note_point(report, &point->summary);
    return true;
}

/* Of a run that ended at its most photons, short of its target. The error falls as 1 / sqrt(photons). */
static bool warn_of_target(const Report *report, const Result *result) {
    const Summary *summary = &result->summary;
    if (!(summary->precision_target > 0) || summary->precision_met || !summary_is_done(summary)) return false;
    const double excess = summary->precision_reached / summary->precision_target;
    Text cause = {0};
    if (!isfinite(excess))
        text_list(&cause, "has no signal, or too few histories for an error bar;");
    else if (excess <= 1)
        text_list(&cause, "rests on too few photons to trust its error;");
    else
        text_list(&cause, "has %.3g%%; it needs about %.2g photons, and", 100 * summary->precision_reached,
                  (double)summary->photons * excess * excess);
    emit_line(report->listener, TURBID_WARNING,
              "the precision of %g%% was not reached at the cap of %" PRIu64
              " photons: %s %s a larger " OPTION("photons") " extends the run",
              100 * summary->precision_target, summary->photons,
              watch_name(&result->scene, summary->precision_watch), cause.chars);
    return true;
}

bool warn_of_point_target(const Report *report, const Result *point) {
    TRY(warn_of_target(report, point));
    note_point(report, &point->summary);
    return true;
}

void warn_of_summary(const Report *report, const Result *result) {
    const Summary *summary = &result->summary;
    warn_of_balance(report, result);
    if (summary->physics_version != PHYSICS_VERSION && !summary_is_derived(summary))
        emit_line(report->listener, TURBID_WARNING,
                  "the result has physics version %" PRIu64
                  "; a new run, with version %d, has another digest",
                  summary->physics_version, PHYSICS_VERSION);
    warn_of_heavy_histories(report, result);
    if (!result->scene.sweep) warn_of_target(report, result);
}

void warn_of_lacks(const Report *report, const Result *result) {
    const Summary *summary = &result->summary;
    if (result_lacks_inputs(result))
        emit_line(report->listener, TURBID_WARNING,
                  "%s lacks %s%s%s, which its checkpoint did not hold; merging it with a result of the same "
                  "scene completes it",
                  report->name, result->lacks_volume ? "its volume" : "",
                  result->lacks_volume && result->lacks_points ? " and " : "",
                  result->lacks_points ? "the scenes of its points" : "");
    const ProblemSize size = problem_size(result_problem(result));
    if (summary->precision_target > 0 && summary_is_done(summary)) return;
    if ((size.has_parts || !size.is_random) && summary->photons < summary->photons_requested)
        emit_line(report->listener, TURBID_WARNING, "%s holds %" PRIu64 " of %" PRIu64 " %s", report->name,
                  summary->photons, summary->photons_requested,
                  size.is_random ? "photons, so its points differ in theirs; a point with none is NaN"
                                 : "points; the others are NaN");
}
