#include "result/watch.h"

#include "config/words.h"
#include "result/reliability.h"
#include "scene/copy.h"
#include "tally/roi.h"

#include <math.h>
#include <string.h>

/* With less, the error is itself too uncertain, and may be small by luck. Photons are for each source. */
enum { LEAST_PHOTONS = 8192 };
/* A handful of photons can meet a looser target by luck, so one is tightened to this. */
static const double LOOSEST_PRECISION = 0.1;

typedef enum { WATCH_TOTAL, WATCH_DETECTOR, WATCH_ROI, WATCH_NOTHING } WatchKind;
static const char *const PREFIXES[] = {"balance.", "detectors.", "regions."};

typedef struct {
    WatchKind kind;
    size_t index;
    const char *name;
} Watch;

static Watch watch_at(const Scene *scene, uint64_t index) {
    if (index < balance_count(scene)) return (Watch){WATCH_TOTAL, index, balance_name(scene, index)};
    index -= balance_count(scene);
    if (index < scene->detector_count) return (Watch){WATCH_DETECTOR, index, scene->detectors[index].name};
    index -= scene->detector_count;
    if (index < scene->roi_count) return (Watch){WATCH_ROI, index, scene->rois[index].name};
    return (Watch){WATCH_NOTHING, 0, ""};
}

static bool is_roulette(Watch watch) { return watch.kind == WATCH_TOTAL && strstr(watch.name, "roulette"); }

static bool is_mask(const Scene *scene, Watch watch) {
    return watch.kind == WATCH_DETECTOR && scene->detectors[watch.index].mask;
}

/* Of a detector or a region. */
static Goal goal_of(Watch watch) {
    return (Goal){watch.kind == WATCH_DETECTOR ? GOAL_DETECTOR : GOAL_ROI, watch.index};
}

static bool is_unpaired(const Scene *scene, Watch watch) {
    if (watch.kind != WATCH_DETECTOR) return false;
    for (size_t source = 0; source < source_results(scene); source++)
        if (goal_wants_source(scene, goal_of(watch), source)) return false;
    return true;
}

const char *watch_name(const Scene *scene, uint64_t watch) { return watch_at(scene, watch).name; }

static bool answers_to(Watch watch, const char *name) {
    const size_t length = strlen(PREFIXES[watch.kind]);
    return strcmp(watch.name, strncmp(name, PREFIXES[watch.kind], length) == 0 ? name + length : name) == 0;
}

bool watch_find(const Scene *scene, const char *name, uint64_t *watch, TurbidError *error) {
    Hint hint = {.typed = name};
    Watch found = {.kind = WATCH_NOTHING}, next;
    for (uint64_t i = 0; (next = watch_at(scene, i)).kind != WATCH_NOTHING; i++) {
        if (!is_roulette(next)) hint_offer(&hint, next.name);
        if (!answers_to(next, name)) continue;
        if (found.kind != WATCH_NOTHING)
            return refuse(error, OPTION("watch") ": '%s' is ambiguous; write %s%s or %s%s", name,
                          PREFIXES[found.kind], name, PREFIXES[next.kind], name);
        found = next;
        *watch = i;
    }
    if (found.kind == WATCH_NOTHING)
        return refuse(error, OPTION("watch") ": the scene has no total, detector or region '%.80s'%s", name,
                      hint_text(&hint));
    if (is_mask(scene, found))
        return refuse(error, OPTION("watch") ": '%s' is a mask, which counts nothing", found.name);
    if (is_unpaired(scene, found))
        return refuse(error, OPTION("watch") ": '%s' is in none of the scene's channels", found.name);
    return !is_roulette(found) ||
           refuse(error, OPTION("watch") ": 'roulette' is zero on average, and so has no relative error");
}

size_t watch_goals(const Scene *scene, const Summary *summary, Goal *goals) {
    size_t count = 0;
    Watch watch;
    for (uint64_t i = balance_count(scene); (watch = watch_at(scene, i)).kind != WATCH_NOTHING; i++)
        if (!is_mask(scene, watch) && (summary->precision_watches_all || i == summary->precision_watch))
            goals[count++] = goal_of(watch);
    return count;
}

uint64_t watch_least_photons(const Scene *scene) { return LEAST_PHOTONS * source_results(scene); }

typedef struct {
    double error;    /* relative; INFINITY if it is unknown */
    bool is_trusted; /* to meet the target, if it is below that */
} Precision;

/* With separate sources, that of the least precise. */
static Precision precision_of(const Scene *scene, const Layout *layout, const Sums *sums, Watch watch,
                              double target) {
    const size_t sources = watch.kind == WATCH_TOTAL ? 1 : source_results(scene);
    const uint64_t first = watch.kind == WATCH_TOTAL ? balance_counter(scene, layout, watch.index)
                                                     : goal_score(scene, layout, goal_of(watch), 0).counter;
    /* The rule of three: an outcome that N photons have not shown may still have a probability of 3/N. */
    Precision precision = {0, layout->squares && (double)sums->items * target > 3 * (double)sources};
    for (uint64_t counter = first; counter < first + sources; counter++) {
        if (watch.kind != WATCH_TOTAL && !goal_wants_source(scene, goal_of(watch), counter - first)) continue;
        const Score score = layout_score(layout, counter, sources);
        const Estimate value = score_estimate(sums, score, 1);
        precision.error =
            fmax(precision.error,
                 value.mean != 0 && !isnan(value.error) ? value.error / fabs(value.mean) : INFINITY);
        precision.is_trusted =
            precision.is_trusted && effective_histories(score_moments(sums, score)) >= TRUSTED_HISTORIES;
    }
    if (watch.kind != WATCH_TOTAL && has_heavy_histories(scene, layout, sums, goal_of(watch)))
        precision.is_trusted = false;
    return precision;
}

/* By default these are `absorbed`, every detector but masks, and every region. The first is left out where
 * there are others and no light is absorbed. */
static bool is_watched(const Scene *scene, const Sums *sums, const Summary *summary, uint64_t index) {
    if (!summary->precision_watches_all) return index == summary->precision_watch;
    if (index != TOTAL_ABSORBED)
        return index >= balance_count(scene) && !is_mask(scene, watch_at(scene, index));
    size_t others = scene->roi_count;
    for (size_t i = 0; i < scene->detector_count; i++) others += !scene->detectors[i].mask;
    return sums_total(sums, TOTAL_ABSORBED) != 0 || others == 0;
}

static void assess_scene(const Scene *scene, const Sums *head, Summary *summary) {
    const Layout layout = layout_of(scene);
    const double target = fmin(summary->precision_target, LOOSEST_PRECISION);
    summary->precision_reached = -1;
    summary->precision_met = head->items >= watch_least_photons(scene);
    Watch watch;
    for (uint64_t i = 0; (watch = watch_at(scene, i)).kind != WATCH_NOTHING; i++) {
        if (!is_watched(scene, head, summary, i)) continue;
        const Precision precision = precision_of(scene, &layout, head, watch, target);
        summary->precision_met &= precision.is_trusted && precision.error < target;
        if (precision.error <= summary->precision_reached) continue;
        summary->precision_reached = precision.error;
        summary->precision_watch = i;
    }
}

/* The first point stands in for one that a shard lacks. They have the same counters. */
static Summary assess_point(const Scene *scene, const Parts *parts, const Sums *sums, uint64_t index,
                            const Summary *target) {
    Summary summary = *target;
    Scene point;
    const bool is_made = scene_point_make(scene, index, &point, &(TurbidError){0});
    const Sums own = point_sums(scene, parts, sums, index);
    assess_scene(is_made ? &point : scene, &own, &summary);
    scene_free(&point);
    return summary;
}

void watch_assess(const Scene *scene, const Sums *sums, Summary *summary) {
    if (!(summary->precision_target > 0)) return;
    if (!scene->sweep) {
        assess_scene(scene, sums, summary);
        return;
    }
    const Parts parts = parts_of(scene);
    summary->precision_reached = -1;
    summary->precision_met = true;
    for (uint64_t i = 0; i < scene_points(scene); i++) {
        const Summary own = assess_point(scene, &parts, sums, i, summary);
        summary->precision_met &= own.precision_met;
        if (own.precision_reached <= summary->precision_reached) continue;
        summary->precision_reached = own.precision_reached;
        summary->precision_watch = own.precision_watch;
    }
}

double watch_part_growth(const Scene *scene, const Parts *parts, const Sums *sums, uint64_t part,
                         const Summary *summary) {
    const double target = fmin(summary->precision_target, LOOSEST_PRECISION);
    double excess = 0;
    for (uint64_t i = 0; i < part_point_count(parts) && !isinf(excess); i++) {
        const Summary own = assess_point(scene, parts, sums, part_point(scene, parts, part, i), summary);
        if (!own.precision_met) excess = fmax(excess, fmax(own.precision_reached / target, 1));
    }
    return excess * excess;
}
