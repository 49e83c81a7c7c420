#include "analysis/view/section.h"

#include "config/words.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Along each side: about as many as a picture has pixels. */
enum { SAMPLES = 640, CELLS = SAMPLES * SAMPLES };
/* Coefficients that differ by more than this factor get a logarithmic scale. */
static const double LINEAR_SPAN = 30;

static const char *const PROPERTY_NAMES[] = {"labels", "mua", "mus", NULL};

bool property_find(const char *name, Property *property) {
    const ptrdiff_t index = word_index(PROPERTY_NAMES, name);
    if (index >= 0) *property = (Property)index;
    return index >= 0;
}

static double value_at(const Section *section, Property property, size_t cell) {
    const size_t index[2] = {cell % SAMPLES, cell / SAMPLES};
    double at[2];
    for (size_t way = 0; way < 2; way++)
        at[way] = section->from[way] +
                  (section->to[way] - section->from[way]) * ((double)index[way] + 0.5) / SAMPLES;
    const Material material = section_material(section, at[0], at[1]);
    if (!material.medium) return NAN;
    if (property == PROPERTY_LABELS) return (double)material.region;
    return property == PROPERTY_MUA ? material.mua : material.mus;
}

static Text region_name(const Scene *scene, size_t region) {
    Text name = {0};
    const char *medium = scene_region_medium(scene, region)->name;
    if (geometry_has_labels(&scene->geometry))
        text_list(&name, "%" PRIu64 " %s", scene->geometry.tissues[region].label, medium);
    else
        text_list(&name, "%s", medium);
    return name;
}

/* Numbers the regions that show, from 0, and names them. */
static bool make_classes(const Scene *scene, SectionMap *map, Figure *figure, TurbidError *error) {
    const size_t regions = scene_region_count(scene);
    size_t *classes = calloc(regions, sizeof *classes), count = 0;
    map->texts = calloc(regions, sizeof *map->texts);
    map->names = (const char **)calloc(regions + 1, sizeof *map->names);
    const bool ok = (classes && map->texts && map->names) || fail(error, "out of memory");
    for (size_t cell = 0; ok && cell < CELLS; cell++)
        if (!isnan(map->values[cell])) classes[(size_t)map->values[cell]] = 1;
    for (size_t region = 0; ok && region < regions; region++) {
        if (!classes[region]) continue;
        map->texts[count] = region_name(scene, region);
        map->names[count] = map->texts[count].chars;
        classes[region] = count++;
    }
    for (size_t cell = 0; ok && cell < CELLS; cell++)
        if (!isnan(map->values[cell])) map->values[cell] = (double)classes[(size_t)map->values[cell]];
    free(classes);
    figure->class_names = map->names;
    figure->class_count = count;
    return ok;
}

/* A logarithmic scale would show a clear medium as if it were outside. */
static bool suits_linear_scale(const double *values) {
    double least = INFINITY, greatest = 0;
    for (size_t cell = 0; cell < CELLS; cell++) {
        least = fmin(least, values[cell]);
        greatest = fmax(greatest, values[cell]);
    }
    return least == 0 || greatest <= LINEAR_SPAN * least;
}

bool section_paint(const Section *section, Property property, PlotScale scale, SectionMap *map,
                   Figure *figure, TurbidError *error) {
    figure->values = map->values = calloc(CELLS, sizeof *map->values);
    if (!map->values) return fail(error, "out of memory");
    figure->across.bins = figure->up.bins = SAMPLES;
    figure->is_scene = true;
    for (size_t cell = 0; cell < CELLS; cell++) map->values[cell] = value_at(section, property, cell);
    if (property == PROPERTY_LABELS) return make_classes(section->scene, map, figure, error);
    figure->quantity = (Label){PROPERTY_NAMES[property], section->scene->units == UNITS_MM ? "1/mm" : "1/cm"};
    figure->linear = scale == SCALE_DEFAULT ? suits_linear_scale(map->values) : scale == SCALE_LINEAR;
    return true;
}

void section_map_free(SectionMap *map) {
    free(map->values);
    free(map->texts);
    free((void *)map->names);
}
