/* Gives the writers of MCX's files what they need from a result. */
#include "analysis/analysis.h"
#include "analysis/export/writers.h"
#include "base/c_locale.h"
#include "base/output_file.h"
#include "base/text.h"
#include "formats/mcx/photons.h"
#include "formats/mcx/volume_file.h"
#include "scene/source.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The scene and the totals of the view's point. A sweep's `head` is costly, so it is filled only if needed.
 */
static bool describe(View *view, bool needs_sums, Sums *head, Mc2Tally *mc2, TurbidError *error) {
    needs_sums |= view->scene->mc2_normalise != NORMALISE_ALL;
    const Scene *scene = needs_sums ? view_exact_point(view, head, error) : view_point_scene(view, error);
    *mc2 = (Mc2Tally){scene,
                      view->tally,
                      {read_view_mean, view},
                      .head = head,
                      .photons = view->scene->sweep ? head->items : view->source.result->summary.photons};
    return scene && view_read_total(view, "specular", &mc2->specular, error) &&
           view_read_total(view, "missed", &mc2->missed, error);
}

/* Where the scene asks for energy, its absorption stands in for its fluence. */
static bool turn_to_absorption(View *view, TurbidError *error) {
    size_t count;
    Series *list = series_list(view->scene, &count);
    if (!list) return fail(error, "out of memory");
    const Series *found = series_find(list, count, QUANTITY_NAMES[QUANTITY_ABSORPTION]);
    const bool ok =
        found && found->tally.quantity == QUANTITY_ABSORPTION && found->tally.light == view->tally->light
            ? view_turn_to(view, found, error)
            : refuse(error, "'mc2: energy' needs a tally of absorption of the same light, named so");
    free(list);
    return ok;
}

/* The name of the tally whose light the volume holds as negative values; NULL if there is none. */
static const char *escaping_beside(const Scene *scene, const Tally *inside) {
    for (const Tally *tally = scene->tallies; tally < scene->tallies + scene->tally_count; tally++) {
        const Axis *time = &tally->axes[AXIS_TIME], *gates = &inside->axes[AXIS_TIME];
        if (tally->is_beyond && tally_bins(tally) == tally_bins(inside) && time->from == gates->from &&
            time->to == gates->to && tally->light == inside->light)
            return tally->name;
    }
    return NULL;
}

/* MCX's modulated fluence goes as exp(-i lag), and its modulated Jacobian as -exp(i lag). */
static bool read_wave(View *view, uint64_t bin, bool is_imaginary, double *part, TurbidError *error) {
    Estimate amplitude, phase;
    TRY(view_read(view, bin, &amplitude, error) &&
        view_read_component(view, COMPONENT_PHASE, bin, &phase, error));
    const double lag = phase.mean * M_PI / 180, real_sign = is_replayed(view->tally) ? -1 : 1;
    *part = amplitude.mean > 0 ? amplitude.mean * (is_imaginary ? -sin(lag) : real_sign * cos(lag)) : 0;
    return true;
}

static bool read_real(void *view, uint64_t bin, double *part, TurbidError *error) {
    return read_wave(view, bin, false, part, error);
}

static bool read_imaginary(void *view, uint64_t bin, double *part, TurbidError *error) {
    return read_wave(view, bin, true, part, error);
}

static bool has_imaginary_part(const Scene *scene, const Tally *tally) {
    return tally_frequencies(tally) && (scene->mc2 == MC2_RF || is_replayed(tally));
}

static bool write_volume(View *view, const McxOutput *output, const char *path, TurbidError *error) {
    if (view->series.is_map)
        return refuse(error, "an .mc2 holds light; export the importance map as .nii or .csv");
    if (view->scene->mc2 == MC2_ENERGY && view->tally->quantity == QUANTITY_FLUENCE)
        TRY(turn_to_absorption(view, error));
    TRY(mc2_check_tally(view->tally, error));
    Sums head = {0};
    Mc2Tally mc2;
    TRY(describe(
        view, counts_launches(view->scene) || is_replayed(view->tally) || sweeps_key(view->scene, "source"),
        &head, &mc2, error));
    if (tally_frequencies(view->tally)) mc2.bins.read = read_real;
    if (has_imaginary_part(view->scene, view->tally)) mc2.imaginary = (BinReader){read_imaginary, view};
    const char *name = escaping_beside(view->scene, view->tally);
    if (!name) return mcx_volume_write(&mc2, output, path, error);
    if (mc2.scene->geometry.cut_voxels)
        return refuse(error,
                      "a voxel that a surface cuts holds tissue too, and one number cannot give both its "
                      "light and that of the tally %s; export them apart as .nii",
                      name);
    View escaping;
    bool ok = view_create(&escaping, &view->source, &(ViewOptions){.tally = name}, error);
    escaping.point = view->point;
    escaping.factor = view->factor;
    mc2.escaping = (BinReader){read_view_mean, &escaping};
    ok = ok && mcx_volume_write(&mc2, output, path, error);
    view_close(&escaping);
    return ok;
}

bool mcx_volume_export(View *view, const char *path, TurbidError *error) {
    McxOutput output = mcx_output_defaults(view->series.name);
    for (McxFormat format = 0; format < MCX_FORMATS; format++)
        if (format_matches(&MCX_VOLUME_FORMATS[format], path)) output.format = format;
    return write_volume(view, &output, path, error);
}

/* Of the tally that MCX's volume holds. */
static const char *volume_name(const Scene *scene) {
    if (scene->mc2 == MC2_ENERGY) return QUANTITY_NAMES[QUANTITY_ABSORPTION];
    return QUANTITY_NAMES[scene->mc2 >= MC2_JACOBIAN ? QUANTITY_SENSITIVITY : QUANTITY_FLUENCE];
}

/* Any series serves to choose a point, but the header's normaliser is that of the volume. */
static bool open_point(View *view, const ResultSource *source, const char *const *at, TurbidError *error) {
    const Scene *scene = &source->result->scene;
    size_t count;
    Series *list = series_list(scene, &count);
    if (!list) return fail(error, "out of memory");
    const Series *found = series_find(list, count, volume_name(scene));
    const char *name = found ? found->name : count ? list->name : NULL;
    bool ok = true;
    if (name)
        ok = view_create(view, source, &(ViewOptions){.tally = name}, error);
    else /* a detector's power alone is no series, and a sweep always has some */
        *view = (View){*source, scene, .tally = &view->series.tally, .places = places_of(scene)};
    free(list);
    for (; ok && at && *at; at++) ok = places_hold(&view->places, *at, error);
    return ok && view_choose_point(view, error);
}

static bool read_photons(View *view, const McxOutput *output, McxPhotons *photons, TurbidError *error) {
    if (!view->scene->records && output->max_photons)
        return refuse(
            error, "%s has no records of detected photons; run its scene with " OPTION("set") " records=1e6",
            view->source.name);
    Sums head = {0};
    Mc2Tally mc2;
    const RecordTable records = {.result = view->source.result, .file = view->source.file};
    return describe(view, true, &head, &mc2, error) &&
           mcx_photons_read(photons, records, view->point, &mc2, output, error);
}

bool names_mcx_photons(const char *path) {
    return has_extension(path, ".mch") || has_extension(path, ".jdat") || has_extension(path, ".jdt") ||
           has_extension(path, ".jdb");
}

bool mcx_photons_export(const ResultSource *source, const ViewOptions *options, const char *path,
                        TurbidError *error) {
    TRY(result_check_transport(source->name, source->result, error));
    if (options->tally || options->power || options->duration)
        return refuse(
            error, "%s is for the photons of all detectors, so it takes no tally, power or duration", path);
    const McxOutput output = {.saves_seeds = true, .columns = UINT8_MAX, .max_photons = UINT64_MAX};
    View view = {0};
    McxPhotons photons = {0};
    const bool ok = open_point(&view, source, options->at, error) &&
                    read_photons(&view, &output, &photons, error) &&
                    mcx_photons_write(&photons, output.compression, path, error);
    mcx_photons_free(&photons);
    view_close(&view);
    return ok;
}

static bool name_file(const McxOutput *output, const char *ending, char path[PATH_MAX], TurbidError *error) {
    const char *folder = output->folder ? output->folder : "";
    if (snprintf(path, PATH_MAX, "%s%s%s%s", folder, *folder ? "/" : "", output->session, ending) >= PATH_MAX)
        return refuse(error, "the name of the session and its folder are too long");
    output_file_sweep(path);
    return true;
}

/* Releases of MCX write a .jdat beside either JNIfTI, and its later sources a .jdt or a .jdb. */
static const char *const ENDINGS[MCX_FORMATS][3] = {
    {".mch"}, {".mch"}, {"_detp.jdat", "_detp.jdt"}, {"_detp.jdat", "_detp.jdb"}};

static bool is_among(const InputFiles *inputs, const char *path) {
    for (size_t i = 0; i < inputs->count; i++)
        if (same_file(inputs->paths[i], path)) return true;
    return false;
}

static bool check_apart(const char *result, const char *path, TurbidError *error) {
    return !result || strcmp(basename(result), basename(path)) != 0 ||
           refuse(error, "--output: %s is the name of one of MCX's files; use one that ends in .h5", result);
}

static bool plan_volume(const Scene *scene, const InputFiles *inputs, const char *result,
                        const McxOutput *output, TurbidError *error) {
    const Format *format = &MCX_VOLUME_FORMATS[output->format];
    char path[PATH_MAX];
    TRY(name_file(output, format->extension, path, error) && check_apart(result, path, error));
    if (is_among(inputs, path))
        return refuse(
            error, "the output %s is an input, which is never replaced; choose another name with -s", path);
    for (const Tally *tally = scene->tallies; tally < scene->tallies + scene->tally_count; tally++) {
        if (strcmp(tally->name, volume_name(scene)) != 0) continue;
        const BinReader imaginary = {has_imaginary_part(scene, tally) ? read_imaginary : NULL, NULL};
        TRY(mcx_volume_check(&(Mc2Tally){scene, tally, .imaginary = imaginary}, output->format, error));
    }
    return format_check_replaceable(format, path, error);
}

bool analysis_plan_mcx(const Scene *scene, const InputFiles *inputs, const char *result, McxOutput *output,
                       TurbidError *error) {
    if (scene->sweep)
        return refuse(error, "MCX's files have no axis for a sweep; use 'turbid run', and export each point");
    if (output->saves_volume) TRY(plan_volume(scene, inputs, result, output, error));
    if (!output->saves_photons || !scene->detector_count) return true;
    char path[PATH_MAX];
    for (const char *const *ending = ENDINGS[output->format]; *ending; ending++) {
        TRY(name_file(output, *ending, path, error) && check_apart(result, path, error) &&
            mcx_photons_check_replaceable(path, error));
        if (is_among(inputs, path)) output->saves_photons = false;
    }
    return true;
}

static bool write_photons(View *view, const McxOutput *output, TurbidError *error) {
    McxPhotons photons = {0};
    char path[PATH_MAX];
    bool ok = read_photons(view, output, &photons, error);
    for (const char *const *ending = ENDINGS[output->format]; ok && *ending; ending++)
        ok = name_file(output, *ending, path, error) &&
             mcx_photons_write(&photons, output->compression, path, error);
    mcx_photons_free(&photons);
    return ok;
}

static bool write_files(View *view, const McxOutput *output, TurbidError *error) {
    char path[PATH_MAX];
    if (output->saves_volume)
        TRY(name_file(output, MCX_VOLUME_FORMATS[output->format].extension, path, error) &&
            write_volume(view, output, path, error));
    return !output->saves_photons || !view->scene->detector_count || write_photons(view, output, error);
}

bool analysis_write_mcx(const ResultSource *source, const McxOutput *output, TurbidError *error) {
    TRY(result_check_transport(source->name, source->result, error));
    const locale_t previous = enter_c_locale();
    View view = {0};
    const bool ok = open_point(&view, source, NULL, error) && write_files(&view, output, error);
    view_close(&view);
    leave_c_locale(previous);
    return ok;
}
