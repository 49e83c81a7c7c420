/* The rise in temperature that an absorption tally gives. */
#include "analysis/absorbed/absorbed.h"
#include "analysis/analysis.h"
#include "analysis/heat/march.h"
#include "base/c_locale.h"
#include "base/text.h"
#include "scene/fluorescence.h"
#include "scene/source.h"

#include <stdlib.h>

/* Shares of the absorbed light that may lie outside the tally: unmentioned, and at all. */
static const double NOTABLE_LOSS = 0.01, MOST_LOSS = 0.5;
/* A rise below this share of the greatest is noise of the solver, and is stored as 0. */
static const double RANGE = 1e-10;

typedef struct {
    Absorbed absorbed;
    const HeatOptions *options;
    Schedule schedule;
    double watts;
    Body body;
    float *field;
    double placed; /* the share of the launched power that heats, summed over the sources */
    TallyValues *damage, *peak, *temperature; /* the first two may be NULL */
} Heating;

/* A sliver of tissue that the samples have missed gives its heat to a neighbour. SIZE_MAX if there is none.
 */
static size_t heated_cell(const Body *body, size_t cell, const size_t at[3]) {
    const CompactDiffusion *system = &body->system;
    if (system->sinks[cell] != EMPTY_SINK) return cell;
    size_t nearest = SIZE_MAX, least = SIZE_MAX;
    for (size_t i = 0; i < 27; i++) {
        size_t other = 0, distance = 0;
        bool exists = true;
        for (size_t axis = 0, rest = i; axis < 3; axis++, rest /= 3) {
            const size_t index = at[axis] + rest % 3 - 1;
            exists &= index < system->cells[axis];
            other += index * system->strides[axis];
            distance += index != at[axis];
        }
        if (!exists || distance >= least || system->sinks[other] == EMPTY_SINK) continue;
        nearest = other;
        least = distance;
    }
    return nearest;
}

/* Fills the field with each cell's power in W. */
static bool load_powers(Heating *heating, uint64_t source, TurbidError *error) {
    const Body *body = &heating->body;
    const double per_volume = 1 / pow(body->grid.metre, 3);
    for (size_t i = 0; i < body->system.count; i++) heating->field[i] = 0;
    for (uint64_t bin = 0; bin < heating->absorbed.bins; bin++) {
        Estimate density;
        TRY(absorbed_read(&heating->absorbed, source, bin, &density, error));
        if (density.mean == 0) continue;
        if (isnan(density.mean))
            return refuse(error, "the tally has no values, since no photons have been run");
        size_t at[3];
        const size_t own = cell_of_bin(&body->grid, bin, at), cell = heated_cell(body, own, at);
        if (cell == SIZE_MAX) continue;
        if (body->system.sinks[cell] == UNCOOLED_SINK)
            return refuse(
                error,
                "there is no steady state: the light heats tissue that has no perfusion, no held or cooled "
                "surface and no endless volume around it; give one of those, or a " OPTION("duration"));
        const double share = density.mean * per_volume * cell_volume(&body->grid, at);
        heating->placed += share;
        heating->field[cell] += (float)(share * heating->watts);
    }
    return true;
}

/* The share of the launched energy that becomes heat. Fluorescence that is not absorbed again takes some
 * away, here at the energy of its bluest band. */
static bool read_heat_share(Absorbed *absorbed, double *share, TurbidError *error) {
    double emitted, reabsorbed, energy = 0;
    TRY(view_read_total(&absorbed->view, "absorbed", share, error) &&
        view_read_total(&absorbed->view, "emitted", &emitted, error) &&
        view_read_total(&absorbed->view, "emission_absorbed", &reabsorbed, error));
    for (uint32_t band = 1; band <= emitted_bands(absorbed->scene); band++)
        energy = fmax(energy, band_energy(absorbed->scene, band));
    *share -= (emitted - reabsorbed) * energy;
    return true;
}

/* The grid can be extended for the heat, but not for light that was never scored. */
static bool check_loss(Heating *heating, TurbidError *error) {
    Absorbed *absorbed = &heating->absorbed;
    double total;
    TRY(read_heat_share(absorbed, &total, error));
    const double loss = 1 - heating->placed / (double)absorbed->sources / total;
    if (!(total > 0 && loss > NOTABLE_LOSS)) return true;
    Text text = {0};
    text_list(
        &text,
        "%.2g%% of the absorbed light lies outside the bins of %s, and its heat is missing; widen the tally",
        100 * loss, absorbed->view.series.name);
    if (loss > MOST_LOSS) return refuse(error, "%s", text.chars);
    if (heating->options->warn) heating->options->warn(heating->options->context, text.chars);
    return true;
}

static bool solve(Heating *heating, uint64_t first_bin, TurbidError *error) {
    CompactDiffusion *system = &heating->body.system;
    if (isfinite(heating->schedule.duration)) {
        const Watched watched = {heating->peak ? heating->peak->mean + first_bin : NULL,
                                 heating->damage ? heating->damage->mean + first_bin : NULL};
        return march(&heating->body, &heating->schedule, heating->field, watched, error);
    }
    compact_prepare(system, NULL, 0);
    return compact_solve(system, heating->field, system->count > 2000000 ? 1e-3 : 1e-6) ||
           fail(error, NO_CONVERGENCE);
}

static bool heat_by(Heating *heating, uint64_t source, TurbidError *error) {
    const uint64_t bins = heating->absorbed.bins;
    const size_t count = heating->body.system.count;
    const bool is_last = source + 1 == heating->absorbed.sources;
    TRY(load_powers(heating, source, error));
    if (is_last) TRY(check_loss(heating, error));
    TRY(solve(heating, source * bins, error));
    if (is_last) compact_free(&heating->body.system); /* makes room for the output */
    double least = 0;
    for (size_t i = 0; i < count; i++) least = fmax(least, RANGE * (double)heating->field[i]);
    const bool has_signs = has_negative_source(heating->absorbed.scene);
    for (uint64_t bin = 0; bin < bins; bin++) {
        const double rise = (double)heating->field[cell_of_bin(&heating->body.grid, bin, (size_t[3]){0})];
        heating->temperature->mean[source * bins + bin] = has_signs || rise > least ? rise : 0;
    }
    return true;
}

static bool add_tallies(Heating *heating, TurbidError *error) {
    Absorbed *absorbed = &heating->absorbed;
    bool has_damage = false;
    for (size_t i = 0; i < scene_region_count(absorbed->scene); i++) {
        const Medium *medium = scene_region_medium(absorbed->scene, i);
        has_damage |= medium->thermal.frequency_factor > 0 && isfinite(heating->schedule.duration);
        if (medium->thermal.conductivity == 0)
            return refuse_missing_property(absorbed, medium, "thermal",
                                           "{conductivity: 0.5, heat_capacity: 3.8e6, perfusion: 0.008}",
                                           error);
    }
    if (has_damage) TRY(heating->damage = absorbed_add_tally(absorbed, "damage", QUANTITY_DAMAGE, error));
    if (heating->schedule.is_pulsed)
        TRY(heating->peak = absorbed_add_tally(absorbed, "peak", QUANTITY_TEMPERATURE, error));
    heating->temperature = absorbed_add_tally(absorbed, "temperature", QUANTITY_TEMPERATURE, error);
    return heating->temperature != NULL;
}

static bool heat_all(Heating *heating, TurbidError *error) {
    Absorbed *absorbed = &heating->absorbed;
    if (is_on_elements(&absorbed->tally))
        return refuse(
            error, "heat is solved on a grid; give the mesh a tally on x, y and z in place of its elements");
    if (!heating->options->power) heating->watts = absorbed->scene->power;
    if (heating->watts == 0)
        return refuse(
            error, "give the source's power, as in " OPTION("power") " 10mW, since the scene has no 'power'");
    absorbed->output->result.scene.power = heating->watts;
    TRY(add_tallies(heating, error));
    const Space space = space_of(absorbed->scene, &absorbed->tally);
    TRY(body_create(&heating->body, &space, absorbed->metre, heating->schedule.duration, error));
    heating->field = calloc(heating->body.system.count, sizeof *heating->field);
    if (!heating->field) return fail(error, "out of memory");
    for (uint64_t source = 0; source < absorbed->sources; source++) TRY(heat_by(heating, source, error));
    /* Bins are correlated, so their errors do not give that of a temperature. */
    for (TallyValues *values = absorbed->output->values; values <= heating->temperature; values++)
        for (uint64_t i = 0; i < absorbed->sources * absorbed->bins; i++) values->error[i] = NAN;
    return absorbed_finish(absorbed, error);
}

bool analysis_heat(const ResultSource *source, const HeatOptions *options, Derived *output,
                   TurbidError *error) {
    *output = (Derived){0};
    const locale_t previous = enter_c_locale();
    Heating heating = {.options = options};
    const bool ok =
        (!options->power || amount_parse(OPTION("power"), options->power, 'W', &heating.watts, error)) &&
        schedule_parse(options, &heating.schedule, error) &&
        absorbed_open(&heating.absorbed, source, &options->absorbed, output, error) &&
        heat_all(&heating, error);
    free(heating.field);
    body_free(&heating.body);
    absorbed_close(&heating.absorbed);
    leave_c_locale(previous);
    return ok;
}
