/* The initial pressure of a pulse that is too short for sound to move: the Grueneisen factor times the
 * absorbed energy per volume. */
#include "analysis/absorbed/absorbed.h"
#include "analysis/absorbed/samples.h"
#include "analysis/analysis.h"
#include "base/c_locale.h"
#include "scene/fluorescence.h"

/* The parts of a bin share its energy as their volumes times their mua. */
typedef struct {
    const Scene *scene;
    double emitted; /* as for mua_for_light */
    double weight, weighted;
} Mixture;

static void mix(Mixture *mixture, const Medium *medium, double share, double mua) {
    const double heating = mua_for_light(mixture->scene, medium, mua, LIGHT_HEAT, mixture->emitted);
    /* The least weight is for a whole voxel that has its mua from a map. */
    const double weight = share * fmax(heating, 1e-30);
    mixture->weight += weight;
    mixture->weighted += weight * medium->grueneisen;
}

static void mix_part(void *context, CellPart part) {
    if (!part.tissue) return;
    const Medium *medium = scene_region_medium(((Mixture *)context)->scene, part.tissue - 1);
    mix(context, medium, part.share, isnan(part.mua) ? medium->mua : part.mua);
}

/* `size` is the part of space that is looked at, in bins. */
static void mix_samples(Mixture *mixture, const Space *space, uint64_t bin, double size) {
    size_t at[3];
    bin_indices(space, bin, at);
    Box box;
    for (size_t i = 0; i < 3; i++) {
        const Axis *axis = &space->axes[i];
        box.low[i] = axis_center(axis, at[i]) - size * axis_width(axis) / 2;
        box.high[i] = box.low[i] + size * axis_width(axis);
    }
    Samples samples;
    sample_box(space, &box, &samples);
    for (const Material *sample = samples.materials; sample < samples.materials + samples.count; sample++)
        if (sample->medium && (sample->mua > 0 || mixture->emitted > 0))
            mix(mixture, sample->medium, 1, sample->mua);
}

static double grueneisen_of(const Space *space, double emitted, uint64_t bin) {
    const Scene *scene = space->scene;
    Mixture mixture = {scene, .emitted = emitted};
    if (is_on_cells(space->tally)) cell_visit_parts(&scene->geometry, bin, mix_part, &mixture);
    /* What has absorbed may be too thin to be seen at first. */
    for (uint32_t size = 1; size <= 4 && mixture.weight == 0 && !is_on_elements(space->tally); size++)
        mix_samples(&mixture, space, bin, size);
    if (mixture.weight > 0) return mixture.weighted / mixture.weight;
    for (size_t i = 0; i < scene_region_count(scene); i++)
        mix_part(&mixture, (CellPart){(uint32_t)i + 1, 1, NAN});
    return mixture.weighted / mixture.weight;
}

static bool check_media(const Absorbed *absorbed, TurbidError *error) {
    const Scene *scene = absorbed->scene;
    for (size_t i = 0; i < scene_region_count(scene); i++) {
        const Medium *medium = scene_region_medium(scene, i);
        if (!medium->has_grueneisen && (mua_for_light(scene, medium, medium->mua, LIGHT_HEAT, 1) > 0 ||
                                        scene->geometry.has_coefficients))
            return refuse_missing_property(absorbed, medium, "grueneisen", "0.2", error);
    }
    return true;
}

/* A tally may cover any part of space, but a pressure needs the light of all times. */
static bool check_gates(const Absorbed *absorbed, TurbidError *error) {
    const Axis *time = &absorbed->view.tally->axes[AXIS_TIME];
    return !time->bins || (time->from <= 0 && time->to * (1 + 1e-9) >= absorbed->scene->time_limit) ||
           refuse(error,
                  "the gates of %s leave out some times, whose light adds to the pressure too; use a tally "
                  "without 'time', or gates from 0 to the scene's 'time_limit'",
                  absorbed->view.series.name);
}

static bool fill_pressure(Absorbed *absorbed, double joules, TurbidError *error) {
    TRY(check_media(absorbed, error) && check_gates(absorbed, error));
    const TallyValues *pressure = absorbed_add_tally(absorbed, "pressure", QUANTITY_PRESSURE, error);
    TRY(pressure);
    const Space space = space_of(absorbed->scene, &absorbed->tally);
    double emitted;
    TRY(view_read_total(&absorbed->view, "emitted", &emitted, error));
    const double scale = joules / pow(absorbed->metre, 3);
    for (uint64_t i = 0; i < absorbed->sources * absorbed->bins; i++) {
        Estimate density;
        TRY(absorbed_read(absorbed, i / absorbed->bins, i % absorbed->bins, &density, error));
        const bool is_dark = density.mean == 0 && !(density.error > 0);
        const double factor = is_dark ? 0 : scale * grueneisen_of(&space, emitted, i % absorbed->bins);
        pressure->mean[i] = factor * density.mean;
        pressure->error[i] = factor * density.error;
    }
    return absorbed_finish(absorbed, error);
}

static bool find_pressure(const ResultSource *source, const PressureOptions *options, Derived *output,
                          TurbidError *error) {
    if (!options->energy) return refuse(error, "give the pulse's energy, as in " OPTION("energy") " 20mJ");
    double joules;
    TRY(amount_parse(OPTION("energy"), options->energy, 'J', &joules, error));
    Absorbed absorbed;
    const bool ok = absorbed_open(&absorbed, source, &options->absorbed, output, error) &&
                    fill_pressure(&absorbed, joules, error);
    absorbed_close(&absorbed);
    return ok;
}

bool analysis_pressure(const ResultSource *source, const PressureOptions *options, Derived *output,
                       TurbidError *error) {
    *output = (Derived){0};
    const locale_t previous = enter_c_locale();
    const bool ok = find_pressure(source, options, output, error);
    leave_c_locale(previous);
    return ok;
}
