#include "formats/mcx/mc2.h"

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

/* Each pattern is scaled to a mean of 1, and divided by the share of an even one that enters. */
static void scale_patterns(const Scene *scene, const Layout *layout, const Sums *sums, double *scales) {
    double entered = 0;
    for (size_t i = 0; i < scene->source_count; i++)
        entered += launch_mean(scene, layout, sums, i, LAUNCH_EVEN_RAY) / (double)scene->source_count;
    for (size_t i = 0; i < scene->source_count; i++)
        scales[i] = per_entered(entered) / source_net_share(&scene->sources[i]);
}

/* What each source's results are multiplied by. */
static bool find_scales(const Mc2Tally *mc2, double scales[MAX_SOURCES], TurbidError *error) {
    const Scene *scene = mc2->scene;
    for (size_t i = 0; i < scene->source_count; i++)
        if (fabs(source_net_share(&scene->sources[i])) < 1e-6)
            return refuse(error,
                          "an .mc2 is per unit of energy, and a pattern sums to 0; export another format");
    const Layout layout = layout_of(scene);
    if (counts_launches(scene))
        (scene->relaunch ? scale_relaunched : scale_patterns)(scene, &layout, mc2->head, scales);
    else
        scale_by_balance(mc2, scales);
    return true;
}

/* The factor from the tally's units to MCX's. */
static double unit_of(const Scene *scene, const Tally *tally) {
    const Axis *time = &tally->axes[AXIS_TIME];
    const double gate = time->bins ? axis_width(time) : scene->time_limit;
    const double *spacing = scene->geometry.spacing;
    const double per_gate = time->bins ? gate : 1;
    if (tally->quantity == QUANTITY_ABSORPTION) return per_gate * spacing[0] * spacing[1] * spacing[2];
    const double fluence = per_gate / (scene->units == UNITS_CM ? MM2_PER_CM2 : 1);
    /* An endless gate has no mean rate; a steady source's rate per unit power is the fluence. */
    return scene->mc2 == MC2_FLUENCE || isinf(gate) ? fluence : fluence / (gate * SECONDS_PER_NS);
}

bool mc2_tally_write(const Mc2Tally *mc2, FILE *stream, TurbidError *error) {
    const Scene *scene = mc2->scene;
    double scales[MAX_SOURCES] = {0};
    TRY(find_scales(mc2, scales, error));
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
            const double scale = unit_of(scene, mc2->tally) * scales[i + frame / gates];
            ok = volume_frame_fill(&(VolumeFrame){size, i * gates + frame, scale, values + i, interleaved},
                                   mc2->bins, error);
        }
        fwrite(values, sizeof *values, voxels * interleaved, stream);
    }
    free(values);
    return ok;
}

bool mc2_check_tally(const Tally *tally, TurbidError *error) {
    bool fits = tally->on_voxels && tally->quantity <= QUANTITY_FLUENCE;
    for (AxisKind kind = AXIS_R; kind < AXIS_KINDS; kind++) fits &= !tally->axes[kind].bins;
    return fits ||
           refuse(error,
                  "an .mc2 holds fluence or absorption with 'grid: voxels', and no other axis but time");
}
