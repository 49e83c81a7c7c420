#include "formats/mcx/mc2.h"

#include "scene/geometry_kind.h"
#include "scene/source.h"
#include "tally/normalise.h"

#include <math.h>
#include <stdlib.h>

static const double SECONDS_PER_NS = 1e-9, MM2_PER_CM2 = 100;

/* MCX normalises by the energy that has entered the volume. With negative light that may be negative. */
static double per_entered(double share) { return fabs(share) > 1e-12 ? 1 / share : 1; }

/* Separate sources keep their weights, relative to their mean. */
static void scale_by_balance(const Mc2Tally *mc2, double *scales) {
    const Scene *scene = mc2->scene;
    const size_t count = source_results(scene);
    double weights = 0;
    for (size_t i = 0; i < count; i++) weights += scene->sources[i].weight;
    for (size_t i = 0; i < count; i++)
        scales[i] = per_entered(1 - mc2->specular - mc2->missed) *
                    (scene->sources[i].weight * (double)count / weights);
}

/* The scale of a source is its weight times its mean brightness, over the mean energy that the sources bring
 * in. */
static void scale_relaunched(const Scene *scene, const Layout *layout, const Sums *sums, double *scales) {
    double entered = 0;
    for (size_t i = 0; i < scene->source_count; i++) {
        scales[i] = scene->sources[i].weight * source_peak(&scene->sources[i]) *
                    launch_mean(scene, layout, sums, i, LAUNCH_EVEN_RAY);
        entered +=
            scales[i] * launch_mean(scene, layout, sums, i, LAUNCH_ENTERED) / (double)scene->source_count;
    }
    for (size_t i = 0; i < scene->source_count; i++) scales[i] = entered != 0 ? scales[i] / entered : 0;
}

/* Each pattern is divided by the share of an even one that enters. */
static void scale_patterns(const Scene *scene, const Layout *layout, const Sums *sums, double *scales) {
    double entered = 0;
    for (size_t i = 0; i < scene->source_count; i++)
        entered += launch_mean(scene, layout, sums, i, LAUNCH_EVEN_RAY) / (double)scene->source_count;
    for (size_t i = 0; i < scene->source_count; i++) scales[i] = per_entered(entered);
}

bool mc2_check_sources(const Scene *scene, TurbidError *error) {
    if (scene->mc2_patterns && scene->mc2_normalise == NORMALISE_NONE) return true;
    for (size_t i = 0; i < scene->source_count; i++)
        if (fabs(source_net_share(&scene->sources[i])) < 1e-6)
            return refuse(error, "MCX's volumes are per unit of energy, and a pattern sums to 0; %s",
                          scene->mc2_patterns ? "turn DoNormalize off"
                                              : "the result of 'turbid run' holds its light");
    return true;
}

/* What each source's results are multiplied by. */
static void find_scales(const Mc2Tally *mc2, double scales[MAX_SOURCES]) {
    const Scene *scene = mc2->scene;
    const Layout layout = layout_of(scene);
    if (counts_launches(scene))
        (scene->relaunch ? scale_relaunched : scale_patterns)(scene, &layout, mc2->head, scales);
    else
        scale_by_balance(mc2, scales);
}

void mc2_shape(const Mc2Tally *mc2, uint64_t shape[MC2_AXES]) {
    const Scene *scene = mc2->scene;
    const uint64_t gates = mc2->tally->axes[AXIS_TIME].bins;
    for (size_t i = 0; i < 3; i++) shape[i] = scene->geometry.size[i];
    shape[3] = gates ? gates : 1;
    const bool is_jacobian = is_replayed(mc2->tally);
    shape[4] = scene->mc2_patterns && !is_jacobian ? source_results(scene) : 1;
    shape[5] = source_results(scene) / shape[4] * (is_jacobian ? mc2_jacobian_maps(scene) : 1) *
               (mc2->imaginary.read ? 2 : 1);
}

double mc2_gate(const Mc2Tally *mc2) {
    const Axis *time = &mc2->tally->axes[AXIS_TIME];
    return (time->bins ? axis_width(time) : mc2->scene->time_limit) * SECONDS_PER_NS;
}

double mc2_length_unit(const Scene *scene) {
    return geometry_has_voxels(&scene->geometry) ? scene->geometry.spacing[0] : 1 / mm_per_unit(scene);
}

/* MCX draws a photon again if its pixel is dark, and its fringes swing about one half. */
static double mean_brightness(const Source *source) {
    double sum = 0, lit = 0;
    for (size_t i = 0; i < source->pattern.rows * source->pattern.columns; i++) {
        sum += fabs(source->pattern.values[i]);
        lit += source->pattern.values[i] != 0;
    }
    return source->weight * (lit > 0 ? sum / lit : source->fringes.depth != 0 ? 0.5 : 1);
}

static double mean_launch_weight(const Scene *scene) {
    double sum = 0;
    for (size_t i = 0; i < scene->source_count; i++) sum += mean_brightness(&scene->sources[i]);
    return sum / (double)scene->source_count;
}

double mc2_launch_weight(const Scene *scene, size_t source) {
    return scene->separate_sources ? mean_brightness(&scene->sources[source]) : mean_launch_weight(scene);
}

/* MCX counts only the photons that reach the tissue, each with the weight that passes its surface. Patterns
 * share photons of weight 1. */
double mc2_normaliser(const Mc2Tally *mc2) {
    const Scene *scene = mc2->scene;
    const double weight = scene->mc2_patterns ? 1 : mean_launch_weight(scene) / (double)source_results(scene);
    const double energy = (double)mc2->photons * weight * (1 - mc2->specular * per_entered(1 - mc2->missed));
    if (mc2->tally->quantity == QUANTITY_ABSORPTION || scene->mc2 == MC2_LENGTH) return per_entered(energy);
    const double edge = mc2_length_unit(scene) * mm_per_unit(scene), gate = mc2_gate(mc2);
    return per_entered(energy) / (edge * edge * (scene->mc2 == MC2_FLUENCE || isinf(gate) ? 1 : gate));
}

/* Without normalisation a pattern keeps its own scale. */
static double raw_scale(const Mc2Tally *mc2, size_t source) {
    const Scene *scene = mc2->scene;
    const NumberTable *pattern = &scene->sources[source].pattern;
    const size_t pixels = scene->mc2_patterns ? pattern->rows * pattern->columns : 0;
    double mean = pixels ? 0 : 1;
    for (size_t i = 0; i < pixels; i++) mean += fabs(pattern->values[i]) / (double)pixels;
    return mean / mc2_normaliser(mc2);
}

/* Subtracts the light that came to each voxel outside the tissue. */
typedef struct {
    const Mc2Tally *mc2;
    double scale, escaping_scale;
} Combined;

static bool read_combined(void *context, uint64_t bin, double *value, TurbidError *error) {
    const Combined *combined = context;
    const BinReader inside = combined->mc2->bins, escaping = combined->mc2->escaping;
    double lost = 0;
    TRY(inside.read(inside.context, bin, value, error));
    if (escaping.read) TRY(escaping.read(escaping.context, bin, &lost, error));
    *value = combined->scale * *value - combined->escaping_scale * lost;
    return true;
}

/* The factor from the tally's units to MCX's. */
static double unit_of(const Scene *scene, const Tally *tally) {
    const Axis *time = &tally->axes[AXIS_TIME];
    const double gate = time->bins ? axis_width(time) : scene->time_limit;
    const double *spacing = scene->geometry.spacing;
    const double per_gate = time->bins ? gate : 1;
    if (tally->quantity == QUANTITY_ABSORPTION) return per_gate * spacing[0] * spacing[1] * spacing[2];
    if (scene->mc2 == MC2_LENGTH) return per_gate * spacing[1] * spacing[2]; /* paths in voxels' edges */
    const double fluence = per_gate / (scene->units == UNITS_CM ? MM2_PER_CM2 : 1);
    /* An endless gate has no mean rate; a steady source's rate per unit power is the fluence. */
    return scene->mc2 == MC2_FLUENCE || isinf(gate) ? fluence : fluence / (gate * SECONDS_PER_NS);
}

/* MCX adds an escaping photon's weight to sums of weight times path in voxels, and scales both alike. */
static Combined combine(const Mc2Tally *mc2, size_t source, double source_scale) {
    const Mc2Normalise normalise = mc2->scene->mc2_normalise;
    /* Normalised, each of several patterns has a mean of 1. */
    const double net = mc2->scene->mc2_patterns ? source_net_share(&mc2->scene->sources[source]) : 1;
    const double gross = unit_of(mc2->scene, mc2->tally) * source_scale, scale = gross / net,
                 raw = normalise == NORMALISE_ALL ? scale : gross * raw_scale(mc2, source);
    const double path = mc2->tally->quantity == QUANTITY_ABSORPTION ? 1 : mc2_length_unit(mc2->scene);
    return (Combined){mc2, normalise == NORMALISE_NONE ? raw : scale, raw * path};
}

static bool write_part(const Mc2Tally *mc2, FILE *stream, TurbidError *error) {
    if (is_replayed(mc2->tally)) return mc2_jacobian_write(mc2, stream, error);
    const Scene *scene = mc2->scene;
    double scales[MAX_SOURCES] = {0};
    find_scales(mc2, scales);
    const uint64_t *size = scene->geometry.size, voxels = size[0] * size[1] * size[2];
    const uint64_t time_bins = mc2->tally->axes[AXIS_TIME].bins, gates = time_bins ? time_bins : 1,
                   sources = source_results(scene);
    /* MCX stores the patterns of one source side by side in each voxel. */
    const uint64_t interleaved = scene->mc2_patterns && sources > 1 ? sources : 1;
    float *values = calloc(voxels * interleaved, sizeof *values);
    if (!values) return fail(error, "out of memory");
    bool ok = true;
    for (uint64_t frame = 0; ok && frame * interleaved < sources * gates && !ferror(stream); frame++) {
        for (uint64_t i = 0; ok && i < interleaved; i++) {
            Combined combined = combine(mc2, i + frame / gates, scales[i + frame / gates]);
            ok = volume_frame_fill(&(VolumeFrame){size, i * gates + frame, 1, values + i, interleaved},
                                   (BinReader){read_combined, &combined}, error);
        }
        fwrite(values, sizeof *values, voxels * interleaved, stream);
    }
    free(values);
    return ok;
}

bool mc2_tally_write(const Mc2Tally *mc2, FILE *stream, TurbidError *error) {
    Mc2Tally imaginary = *mc2;
    imaginary.bins = mc2->imaginary;
    imaginary.escaping = (BinReader){0};
    return write_part(mc2, stream, error) && (!imaginary.bins.read || write_part(&imaginary, stream, error));
}

bool mc2_check_tally(const Tally *tally, TurbidError *error) {
    bool fits = tally->on_voxels && (tally->quantity <= QUANTITY_FLUENCE || is_replayed(tally));
    fits &= !tally->axes[AXIS_STOKES].bins;
    for (AxisKind kind = AXIS_R; kind < AXIS_KINDS; kind++)
        fits &= tally->axes[kind].bins <= (kind == AXIS_MODULATION);
    return fits || refuse(error, "an .mc2 holds fluence or absorption with 'grid: voxels', or a replayed "
                                 "sensitivity, and no other axis but time and one frequency");
}
