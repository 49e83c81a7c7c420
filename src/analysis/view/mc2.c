#include "analysis/view/mc2.h"

#include "result/point.h"
#include "scene/source.h"
#include "scene/sweep.h"

#include <math.h>
#include <stdlib.h>

const Format FORMAT_MC2 = {".mc2", "", "an MCX volume"};

static const double SECONDS_PER_NS = 1e-9, MM2_PER_CM2 = 100;

/* MCX normalises by the energy that has entered the volume. With negative light that may be negative. */
static double per_entered(double share) { return fabs(share) > 1e-12 ? 1 / share : 1; }

/* Separate sources keep their weights, relative to their mean. */
static bool scale_by_balance(View *view, const Scene *scene, double *scales, TurbidError *error) {
    double specular, missed, weights = 0;
    if (!view_read_total(view, "specular", &specular, error) ||
        !view_read_total(view, "missed", &missed, error))
        return false;
    const size_t count = source_results(scene);
    for (size_t i = 0; i < count; i++) weights += scene->sources[i].weight;
    for (size_t i = 0; i < count; i++)
        scales[i] = per_entered(1 - specular - missed) * (scene->sources[i].weight * (double)count / weights);
    return true;
}

/* A source is as strong as its weight times its mean brightness where its light enters. */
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
static bool read_scales(View *view, double scales[MAX_SOURCES], TurbidError *error) {
    Result *result = view->source.result;
    const bool needs_point =
        result->scene.sweep && (counts_launches(&result->scene) || sweeps_key(&result->scene, "source"));
    if (needs_point && !result->scene.sweep->points && !source_load_points(&view->source, error))
        return false;
    const Result own = needs_point ? result_point(result, view->point) : *result;
    const Scene *scene = needs_point ? &own.scene : view_point_scene(view, error);
    if (!scene) return false;
    for (size_t i = 0; i < scene->source_count; i++)
        if (fabs(source_net_share(&scene->sources[i])) < 1e-6)
            return refuse(error,
                          "an .mc2 is per unit of energy, and a pattern sums to 0; export another format");
    if (!counts_launches(scene)) return scale_by_balance(view, scene, scales, error);
    const Layout layout = layout_of(scene);
    (scene->relaunch ? scale_relaunched : scale_patterns)(scene, &layout, result_head(&own), scales);
    return true;
}

static double unit_of(const View *view, const Scene *scene) {
    const Axis *time = &view->tally->axes[AXIS_TIME];
    const double gate = time->bins ? (time->to - time->from) / (double)time->bins : scene->time_limit;
    const double *spacing = scene->geometry.spacing;
    const double per_gate = time->bins ? gate : 1;
    if (view->tally->quantity == QUANTITY_ABSORPTION) return per_gate * spacing[0] * spacing[1] * spacing[2];
    const double fluence = per_gate / (scene->units == UNITS_CM ? MM2_PER_CM2 : 1);
    /* An endless gate has no mean rate; a steady source's rate per unit power is the fluence. */
    return scene->mc2 == MC2_FLUENCE || isinf(gate) ? fluence : fluence / (gate * SECONDS_PER_NS);
}

/* One gate of one source, with x fastest and `stride` floats from each value to the next. */
static bool read_frame(View *view, const uint64_t size[3], uint64_t frame, double scale, float *values,
                       uint64_t stride, TurbidError *error) {
    const uint64_t voxels = size[0] * size[1] * size[2];
    for (uint64_t i = 0; i < voxels; i++) {
        Estimate value = {0};
        if (!view_read(view, frame * voxels + i, &value, error)) return false;
        const uint64_t x = i / size[2] / size[1], y = i / size[2] % size[1], z = i % size[2];
        values[((z * size[1] + y) * size[0] + x) * stride] = (float)(scale * value.mean);
    }
    return true;
}

static bool write_frames(FILE *stream, void *content, TurbidError *error) {
    View *view = content;
    double scales[MAX_SOURCES] = {0};
    const Scene *scene = read_scales(view, scales, error) ? view_point_scene(view, error) : NULL;
    if (!scene) return false;
    const uint64_t *size = scene->geometry.size, voxels = size[0] * size[1] * size[2];
    const uint64_t sources = source_results(scene), gates = tally_bins(view->tally) / voxels / sources;
    const uint64_t interleaved = scene->mc2_patterns ? sources : 1;
    float *values = calloc(voxels * interleaved, sizeof *values);
    if (!values) return fail(error, "out of memory");
    bool ok = true;
    for (uint64_t frame = 0; ok && frame < sources / interleaved * gates && !ferror(stream); frame++) {
        for (uint64_t i = 0; ok && i < interleaved; i++)
            ok = read_frame(view, size, i * gates + frame, unit_of(view, scene) * scales[i + frame / gates],
                            values + i, interleaved, error);
        fwrite(values, sizeof *values, voxels * interleaved, stream);
    }
    free(values);
    return ok;
}

static bool fits(const Tally *tally) {
    bool fits = tally->on_voxels && tally->quantity <= QUANTITY_FLUENCE;
    for (AxisKind kind = AXIS_R; kind < AXIS_KINDS; kind++) fits &= !tally->axes[kind].bins;
    return fits;
}

/* Where the scene asks for energy, its absorption stands in for its fluence. */
static bool turn_to_absorption(View *view, TurbidError *error) {
    size_t count;
    Series *list = series_list(view->scene, &count);
    if (!list) return fail(error, "out of memory");
    const Series *found = series_find(list, count, QUANTITY_NAMES[QUANTITY_ABSORPTION]);
    const bool ok = found && found->tally.quantity == QUANTITY_ABSORPTION
                        ? view_turn_to(view, found, error)
                        : refuse(error, "'mc2: energy' needs a tally of absorption, named so");
    free(list);
    return ok;
}

bool mc2_write(View *view, const char *path, TurbidError *error) {
    if (view->scene->mc2 == MC2_ENERGY && view->tally->quantity == QUANTITY_FLUENCE &&
        !turn_to_absorption(view, error))
        return false;
    if (!fits(view->tally))
        return refuse(error,
                      "an .mc2 holds fluence or absorption with 'grid: voxels', and no other axis but time");
    return format_write(&FORMAT_MC2, path, write_frames, view, error);
}
