#include "analysis/absorbed/absorbed.h"

#include "geometry/kinds.h"
#include "scene/text.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool check_tally(const View *view, TurbidError *error) {
    const Tally *tally = view->tally;
    const Axis *axes = tally->axes;
    if (tally->quantity != QUANTITY_ABSORPTION)
        return refuse(error, "the tally %s holds %s, but only absorption heats", view->series.name,
                      view->series.quantity);
    if (view->scene->has_fluorophores && tally->light != LIGHT_HEAT)
        return refuse(error,
                      "the tally %s counts photons, but a fluorophore emits some of their energy again; give "
                      "it 'light: heat'",
                      view->series.name);
    return is_on_elements(tally) ||
           (axes[AXIS_Z].bins && (axes[AXIS_R].bins || (axes[AXIS_X].bins && axes[AXIS_Y].bins))) ||
           refuse(error,
                  "the tally %s does not tell where in space the light is absorbed; it needs a 'grid', or x, "
                  "y and z, or r and z",
                  view->series.name);
}

/* The light has been simulated, so only keys that it does not depend on may change. */
static bool count_settings(const char *const *settings, size_t *count, TurbidError *error) {
    static const char *const ALLOWED[] = {"heat[.=]*", "media.*.thermal[.=]*", "media.*.grueneisen=*", NULL};
    for (*count = 0; settings && settings[*count]; ++*count) {
        char key[4 * NAME_SIZE];
        snprintf(key, sizeof key, "%.*s=", (int)strcspn(settings[*count], "="), settings[*count]);
        const char *const *pattern = ALLOWED;
        while (*pattern && fnmatch(*pattern, key, 0) != 0) pattern++;
        if (!*pattern)
            return refuse(error,
                          OPTION("set") " %.80s: without a new run, only 'heat' and a medium's 'thermal' and "
                                        "'grueneisen' can change",
                          settings[*count]);
    }
    return true;
}

static bool make_scene(Absorbed *absorbed, Settings settings, TurbidError *error) {
    View *view = &absorbed->view;
    const Scene *point = view_exact_point(view, &(Sums){0}, error);
    TRY(point);
    Scene plain = *point, *scene = &absorbed->output->result.scene;
    plain.tally_count = plain.detector_count = plain.channel_count = plain.roi_count =
        plain.derivative_count = 0;
    plain.records = 0;
    plain.importance = (Importance){0};
    plain.sweep = NULL;
    char name[PATH_MAX + NAME_SIZE];
    snprintf(name, sizeof name, "%s/scene", view->source.name);
    TRY(scene_reread(name, &plain, GEOMETRY_KINDS, settings, &absorbed->keys, scene, error));
    absorbed->scene = scene;
    if (!geometry_lacks_bulk(&scene->geometry)) return true;
    TRY(view_load_volume(view, error));
    scene->geometry.volume = volume_share(view->with_volume.geometry.volume);
    return scene->geometry.volume ||
           refuse(error, "%s lacks the volume of this point; run the point alone", view->source.name);
}

/* Gates are far apart in the file, so they are summed a whole gate at a time. Their errors are correlated,
 * and add up to an upper bound. */
static bool sum_gates(Absorbed *absorbed, TurbidError *error) {
    const Axis *time = &absorbed->view.tally->axes[AXIS_TIME];
    TRY(tally_values_create(&absorbed->summed, &absorbed->tally, error));
    for (uint64_t i = 0; i < tally_bins(absorbed->view.tally); i++) {
        const uint64_t bin = i / absorbed->bins / time->bins * absorbed->bins + i % absorbed->bins;
        Estimate value;
        TRY(view_read(&absorbed->view, i, &value, error));
        absorbed->summed.mean[bin] += value.mean * axis_width(time);
        absorbed->summed.error[bin] += value.error * axis_width(time);
    }
    return true;
}

bool absorbed_open(Absorbed *absorbed, const ResultSource *source, const AbsorbedOptions *options,
                   Derived *output, TurbidError *error) {
    *absorbed = (Absorbed){.output = output};
    *output = (Derived){0};
    View *view = &absorbed->view;
    Settings settings = {.items = options->settings};
    TRY(count_settings(options->settings, &settings.count, error));
    TRY(view_create(view, source, &(ViewOptions){.tally = options->tally}, error));
    view->factor = 1; /* without the scene's power */
    for (const char *const *at = options->at; at && *at; at++) TRY(places_hold(&view->places, *at, error));
    TRY(view_choose_point(view, error));
    TRY(check_tally(view, error));
    absorbed->tally = *view->tally;
    absorbed->tally.axes[AXIS_TIME] = (Axis){0};
    absorbed->tally.overflow = false;
    absorbed->tally.light = LIGHT_EXCITATION;
    absorbed->sources = axis_cells(&absorbed->tally, AXIS_SOURCE);
    absorbed->bins = tally_bins(&absorbed->tally) / absorbed->sources;
    absorbed->metre = view->scene->units == UNITS_MM ? 1e-3 : 1e-2;
    TRY(make_scene(absorbed, settings, error));
    return !view->tally->axes[AXIS_TIME].bins || sum_gates(absorbed, error);
}

void absorbed_close(Absorbed *absorbed) {
    view_close(&absorbed->view);
    document_free(&absorbed->keys);
    tally_values_free(&absorbed->summed);
}

bool refuse_missing_property(const Absorbed *absorbed, const Medium *medium, const char *key,
                             const char *example, TurbidError *error) {
    const Node *node = node_find(node_find(absorbed->keys.root, "media"), medium->name);
    return refuse_node(error, node,
                       "the key '%s' is missing; it needs no new run: add " OPTION("set") " 'media.%s.%s=%s'",
                       key, medium->name, key, example);
}

bool absorbed_read(Absorbed *absorbed, uint64_t source, uint64_t bin, Estimate *density, TurbidError *error) {
    bin += source * absorbed->bins;
    if (!absorbed->summed.mean) return view_read(&absorbed->view, bin, density, error);
    *density = (Estimate){absorbed->summed.mean[bin], absorbed->summed.error[bin]};
    return true;
}

TallyValues *absorbed_add_tally(Absorbed *absorbed, const char *name, Quantity quantity, TurbidError *error) {
    Scene *scene = &absorbed->output->result.scene;
    Tally *tallies = reallocarray(scene->tallies, scene->tally_count + 1, sizeof *tallies);
    if (!tallies) return (void)fail(error, "out of memory"), NULL;
    scene->tallies = tallies;
    TallyValues *values = &absorbed->output->values[scene->tally_count];
    Tally *tally = &tallies[scene->tally_count++];
    *tally = absorbed->tally;
    tally->quantity = quantity;
    snprintf(tally->name, sizeof tally->name, "%s", name);
    return tally_values_create(values, tally, error) ? values : NULL;
}

bool absorbed_finish(Absorbed *absorbed, TurbidError *error) {
    Result point = *absorbed->view.source.result;
    const Scene *scene = view_exact_point(&absorbed->view, &point.sums, error);
    TRY(scene);
    SeedRange photons = {scene->seed, .photons = {0, point.sums.items}};
    if (point.scene.sweep) {
        point.scene = *scene;
        point.summary.sweep = NULL;
        point.summary.photons = point.sums.items;
        point.ranges = &photons;
        point.range_count = 1;
    }
    return derived_carry_over(&point, &absorbed->output->result, error);
}
