/* A round beam's response on layers, from that of a pencil beam. */
#include "analysis/analysis.h"
#include "analysis/convolve/spread.h"
#include "base/c_locale.h"
#include "base/text.h"
#include "config/number.h"
#include "formats/mcml/mco_read.h"
#include "geometry/kinds.h"
#include "load/input.h"
#include "scene/geometry_kind.h"
#include "scene/sources/list.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A beam's radius must span this many rings, since where the light lies within one is not known. */
static const double LEAST_RINGS = 4;

/* The response to a pencil beam. */
typedef struct {
    const char *name;
    const Result *result;
    const TallyValues *values; /* by the scene's tallies */
    bool knows_outside;        /* its sums tell what fell beyond each tally; an .mco file does not */
} Pencil;

static BeamProfile profile_of(const ConvolveOptions *plan) {
    return (BeamProfile){plan->beam == PROFILE_GAUSSIAN, plan->radius};
}

static void warn(const ConvolveOptions *plan, const char *message) {
    if (plan->warn) plan->warn(plan->context, message);
}

static bool check_positive(const char *option, double value, TurbidError *error) {
    return (value >= 1e-9 && value <= MAX_LENGTH) ||
           refuse(error, "%s must be a number from 1e-9 to 1e9, not %g", option, value);
}

static bool check_plan(const ConvolveOptions *plan, TurbidError *error) {
    TRY(check_positive(profile_of(plan).is_gaussian ? OPTION("gaussian") : OPTION("flat"), plan->radius,
                       error));
    if (plan->to != 0) TRY(check_positive(OPTION("to"), plan->to, error));
    if (plan->power != 0) TRY(check_positive(OPTION("power"), plan->power, error));
    return plan->bins <= MAX_RINGS ||
           refuse(error, OPTION("bins") " must be a whole number from 1 to %d", MAX_RINGS);
}

static bool check_pencil(const char *path, const Scene *scene, TurbidError *error) {
    if (scene->sweep) return refuse(error, "%s holds a sweep; convolve a run of one of its points", path);
    if (!geometry_has_layers(&scene->geometry))
        return refuse(error, "%s is not a run on layers, so moving its beam would change the response", path);
    if (scene->geometry.scattering_plane != PLANE_NONE)
        return refuse(error, "%s scatters in a plane, so its response is not the same all round the beam",
                      path);
    const Source *source = scene->sources;
    if (scene->source_count == 1 && !scene->separate_sources && source->kind == &PENCIL_SOURCE &&
        source->direction[0] == 0 && source->direction[1] == 0)
        return true;
    return refuse(error, "%s is not the response to one pencil beam along z", path);
}

/* NULL if nothing is in the way. */
static const char *obstacle(const Scene *scene, const Tally *tally) {
    const Axis *axes = tally->axes, *r = &axes[AXIS_R];
    if (!r->bins) return "it has no r axis";
    if (tally->quantity == QUANTITY_SENSITIVITY)
        return "it is a sensitivity, whose detectors do not move with the beam";
    if (axes[AXIS_X].bins || axes[AXIS_Y].bins || axes[AXIS_RADIUS].bins || tally_frequencies(tally))
        return "only time, z and angle may stand beside r";
    if (r->from != 0 || r->center[0] != scene->sources->position[0] ||
        r->center[1] != scene->sources->position[1])
        return "its r axis does not start at the beam";
    return r->bins > MAX_RINGS ? "its r axis has more than 10000 bins" : NULL;
}

/* The scene that would give these tallies by simulation. Reading it as text checks the new values. */
static bool widen_scene(const Scene *pencil, const ConvolveOptions *plan, Tally *tallies, size_t count,
                        Scene *wide, TurbidError *error) {
    Source source = *pencil->sources;
    source.name[0] = '\0';
    Scene scene = *pencil;
    scene.sources = &source;
    scene.tallies = tallies;
    scene.tally_count = count;
    scene.detector_count = scene.channel_count = scene.roi_count = scene.derivative_count = 0;
    scene.records = 0;
    scene.importance = (Importance){0};
    if (plan->power > 0) scene.power = plan->power;
    char size[NAME_SIZE];
    snprintf(size, sizeof size, "source.%s=%s", profile_of(plan).is_gaussian ? "waist" : "radius",
             real_text(plan->radius).text);
    const char *const settings[] = {
        profile_of(plan).is_gaussian ? "source.type=gaussian" : "source.type=disk", size};
    Document keys = {0};
    const bool ok = scene_reread("the convolved scene", &scene, GEOMETRY_KINDS, (Settings){settings, 2},
                                 &keys, wide, error);
    document_free(&keys);
    return ok;
}

static Response response_of(const Pencil *pencil, size_t index) {
    const Result *result = pencil->result;
    const Layout layout = layout_of(&result->scene);
    return (Response){&result->scene.tallies[index], &pencil->values[index],
                      pencil->knows_outside ? tally_outside(&layout.tallies[index], &result->sums).mean
                                            : NAN};
}

static bool spread_over(const Response *pencil, BeamProfile beam, const Tally *wide, TallyValues *values,
                        TurbidError *error) {
    tally_values_free(values);
    if (!tally_values_create(values, wide, error)) return false;
    response_spread(pencil, beam, &wide->axes[AXIS_R], values);
    return true;
}

/* Sets the count of the new rings. The pencil beam's cannot tell the shape of a flat beam's edge any finer
 * than they are themselves. */
static bool divide(const Response *pencil, const ConvolveOptions *plan, Axis *rings, TurbidError *error) {
    const double width = axis_edge(&pencil->tally->axes[AXIS_R], 1);
    const bool has_edge = !profile_of(plan).is_gaussian && rings->to > plan->radius - width;
    const double most = has_edge ? fmax(floor(rings->to / width + 1e-6), 1) : INFINITY;
    if ((double)plan->bins > most)
        return refuse(
            error,
            OPTION("bins") ": the rings of %s are %g wide, and cannot give a flat beam's edge in finer "
                           "ones; ask for %g or fewer",
            pencil->tally->name, width, most);
    rings->bins = plan->bins ? plan->bins : (uint64_t)fmin((double)rings->bins, most);
    return true;
}

/* Makes the wide beam's tally, whose r axis ends where it is no longer known. If the rings cannot give any of
 * it, `why_not` says so. */
static bool convolve_tally(const Response *pencil, const ConvolveOptions *plan, Tally *wide,
                           TallyValues *values, Text *why_not, TurbidError *error) {
    *wide = *pencil->tally;
    Axis *rings = &wide->axes[AXIS_R];
    const double end = rings->to, width = end / (double)rings->bins, widest = plan->radius / LEAST_RINGS;
    if (width > widest * (1 + 1e-9)) {
        text_list(why_not, "its rings are %g wide, and this beam needs rings of %g or less", width, widest);
        return true;
    }
    if (plan->to > 0) {
        rings->to = plan->to;
        if (!divide(pencil, plan, rings, error)) return false;
    }
    if (!spread_over(pencil, profile_of(plan), wide, values, error)) return false;
    const uint64_t known = known_rings(pencil, profile_of(plan), rings, values);
    const double reach = axis_edge(rings, known);
    if (!known) {
        text_list(why_not, "this beam gathers light from beyond its last ring, which ends at %g", end);
        return true;
    }
    if (known < rings->bins) {
        Text text = {0};
        text_list(&text,
                  "%s is known only out to r = %g, since the pencil beam's rings end at %g with light beyond",
                  wide->name, reach, end);
        if (plan->to > 0) return refuse(error, OPTION("to") ": %s", text.chars);
        warn(plan, text.chars);
        keep_rings(pencil, rings, known, values);
        rings->to = reach;
        rings->bins = known;
    }
    if (!plan->bins || plan->bins == rings->bins) return true;
    return divide(pencil, plan, rings, error) && spread_over(pencil, profile_of(plan), wide, values, error);
}

static bool convolve_tallies(const Pencil *pencil, const ConvolveOptions *plan, Derived *wide,
                             TurbidError *error) {
    const Scene *scene = &pencil->result->scene;
    Tally tallies[MAX_TALLIES];
    size_t count = 0;
    Text left_out = {0};
    for (size_t i = 0; i < scene->tally_count; i++) {
        const Tally *tally = &scene->tallies[i];
        if (!tally->axes[AXIS_R].bins) continue;
        Text why_not = {0};
        if (obstacle(scene, tally)) text_list(&why_not, "%s", obstacle(scene, tally));
        const Response response = response_of(pencil, i);
        if (!*why_not.chars &&
            !convolve_tally(&response, plan, &tallies[count], &wide->values[count], &why_not, error))
            return false;
        if (*why_not.chars) text_list(&left_out, "%s (%s)", tally->name, why_not.chars);
        count += !*why_not.chars;
    }
    if (!count)
        return refuse(error, "%s has no tally whose r axis can be convolved%s%s", pencil->name,
                      *left_out.chars ? ": " : "", left_out.chars);
    Text warning = {0};
    text_list(&warning, "left out: %s", left_out.chars);
    if (*left_out.chars) warn(plan, warning.chars);
    TRY(widen_scene(scene, plan, tallies, count, &wide->result.scene, error));
    return derived_carry_over(pencil->result, &wide->result, error);
}

static bool convolve(const Pencil *pencil, const ConvolveOptions *plan, Derived *wide, TurbidError *error) {
    const locale_t previous = enter_c_locale();
    const bool ok = check_plan(plan, error) && convolve_tallies(pencil, plan, wide, error);
    leave_c_locale(previous);
    return ok;
}

static bool read_tallies(const ResultSource *source, TallyValues *values, TurbidError *error) {
    const Scene *scene = &source->result->scene;
    TRY(result_check_transport(source->name, source->result, error));
    TRY(check_pencil(source->name, scene, error));
    if (summary_is_derived(&source->result->summary))
        return refuse(error, "%s holds %s, which has no exact sums", source->name,
                      derived_name(source->result));
    if (source->file) TRY(result_read_sums(source->file, source->result, error));
    for (size_t i = 0; i < scene->tally_count; i++) {
        const Series series = tally_series(&scene->tallies[i]);
        if (obstacle(scene, &series.tally)) continue;
        TRY(tally_values_create(&values[i], &series.tally, error));
        TRY(source_read_series(source, &series, COMPONENT_MEAN, (Range){0, tally_bins(&series.tally)},
                               values[i].mean, values[i].error, error));
    }
    return true;
}

bool analysis_convolve(const ResultSource *pencil, const ConvolveOptions *options, Derived *wide,
                       TurbidError *error) {
    *wide = (Derived){0};
    TallyValues values[MAX_TALLIES] = {0};
    const bool ok = read_tallies(pencil, values, error) &&
                    convolve(&(Pencil){pencil->name, pencil->result, values, .knows_outside = true}, options,
                             wide, error);
    for (size_t i = 0; i < MAX_TALLIES; i++) tally_values_free(&values[i]);
    return ok;
}

bool analysis_convolve_file(const char *path, const ConvolveOptions *options, Derived *wide,
                            TurbidError *error) {
    *wide = (Derived){0};
    Derived pencil = {0};
    bool ok;
    if (has_extension(path, ".mco")) {
        ok = mco_read(path, &pencil, error) &&
             convolve(&(Pencil){path, &pencil.result, pencil.values, .knows_outside = false}, options, wide,
                      error);
    } else {
        const ResultSource source = {&pencil.result, result_open(path, &pencil.result, error), .name = path};
        ok = source.file && analysis_convolve(&source, options, wide, error);
        result_close(source.file);
    }
    derived_free(&pencil);
    return ok;
}
