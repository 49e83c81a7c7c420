#include "formats/mcx/photons.h"

#include "scene/fluorescence.h"
#include "scene/geometry_kind.h"
#include "scene/polarisation.h"
#include "scene/source.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One record, and where it comes among all. */
typedef struct {
    uint64_t number;
    uint64_t index; /* detector after detector, as they are read */
    float detector;
} Row;

typedef struct {
    McxPhotons *photons;
    RecordTable records;
    Range rows[MAX_DETECTORS];
    uint64_t count;  /* of all those rows */
    uint64_t *order; /* the index of each row of the table */
    double passing;  /* the share of a photon that passes the surface, on average */
} Filling;

static const RecordColumn *column_named(const char *name) {
    const RecordColumn *column = RECORD_COLUMNS;
    while (strcmp(column->name, name) != 0) column++;
    return column;
}

/* Of all detectors, one after another. The caller frees it; NULL on failure. */
static void *read_column(const Filling *filling, const char *name, TurbidError *error) {
    const RecordColumn *column = column_named(name);
    const uint64_t width = record_column_width(filling->photons->scene, column);
    uint64_t *cells = calloc(filling->count * width + 1, sizeof *cells), done = 0;
    bool ok = cells || fail(error, "out of memory for the detected photons");
    for (RecordTable table = filling->records; ok && table.detector < filling->photons->scene->detector_count;
         table.detector++) {
        const Range rows = filling->rows[table.detector], elements = {rows.first * width, rows.end * width};
        ok = !range_size(rows) || record_table_read(&table, column, elements, cells + done, error);
        done += range_size(elements);
    }
    if (ok) return cells;
    free(cells);
    return NULL;
}

static PhotonCell *cell_of(const McxPhotons *photons, uint64_t row, PhotonGroup group) {
    return photons->cells + row * photons->starts[PHOTON_GROUPS] + photons->starts[group];
}

uint64_t mcx_medium_number(const Scene *scene, size_t region) {
    const Geometry *geometry = &scene->geometry;
    return geometry_has_labels(geometry) && geometry->tissues[0].label ? geometry->tissues[region].label
                                                                       : region + 1;
}

static bool is_wall(const Detector *detector) { return strncmp(detector->name, "bc_", 3) == 0; }

/* MCX's own rules, but for W: a sum over rows is wrong without it once photons have unequal weights. */
static uint32_t choose_columns(const Scene *scene, uint32_t wanted) {
    uint32_t mask = (wanted ? wanted : MCX_DETECTOR | MCX_PATHS) & (MCX_STOKES - 1);
    if (scene_is_polarised(scene)) mask |= MCX_PATHS | MCX_DIRECTION | MCX_WEIGHT | MCX_STOKES;
    if (scene->geometry.has_coefficients)
        return mask & ~(uint32_t)(MCX_SCATTERINGS | MCX_PATHS | MCX_MOMENTUM);
    const bool are_unequal =
        scene->roulette.threshold > 0 || has_families(scene) || has_negative_source(scene);
    return are_unequal && mask & MCX_PATHS ? mask | MCX_WEIGHT : mask;
}

static void lay_out(McxPhotons *photons, uint32_t wanted) {
    const Scene *scene = photons->scene;
    const uint32_t media = photons->media = (uint32_t)mcx_medium_number(scene, scene_region_count(scene) - 1);
    const uint32_t widths[PHOTON_GROUPS] = {1, media, media, media, 3, 3, 1, STOKES_PARAMETERS};
    photons->mask = choose_columns(scene, wanted);
    for (size_t i = 0; i < PHOTON_GROUPS; i++)
        photons->starts[i + 1] = photons->starts[i] + (photons->mask >> i & 1) * widths[i];
    for (size_t i = 0; i < scene->detector_count; i++) photons->detectors += !is_wall(&scene->detectors[i]);
}

static int compare_entries(const void *one, const void *other) {
    const Row *a = one, *b = other;
    if (a->number != b->number) return a->number < b->number ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

/* Every wall is detector -1. */
static void list_entries(const Filling *filling, const uint64_t *numbers, const uint64_t *sources,
                         Row *entries) {
    const Scene *scene = filling->photons->scene;
    for (uint64_t i = 0, index = 0, balls = 0; i < scene->detector_count; i++) {
        const bool of_wall = is_wall(&scene->detectors[i]);
        balls += !of_wall;
        for (uint64_t row = 0; row < range_size(filling->rows[i]); row++, index++) {
            const uint64_t source = scene->source_count > 1 ? sources[index] + 1 : 0;
            entries[index] =
                (Row){numbers[index], index, of_wall ? -1 : (float)(balls + source * MCX_SOURCE_FACTOR)};
        }
    }
}

/* Puts the rows in the order of the photons, with their detectors and seeds. */
static bool order_rows(const Filling *filling, const uint64_t *sources, TurbidError *error) {
    const McxPhotons *photons = filling->photons;
    uint64_t *numbers = read_column(filling, "number", error);
    Row *entries = calloc(filling->count + 1, sizeof *entries);
    const bool ok = numbers && (entries || fail(error, "out of memory for the detected photons"));
    if (numbers && entries) {
        list_entries(filling, numbers, sources, entries);
        qsort(entries, filling->count, sizeof *entries, compare_entries);
        for (uint64_t row = 0; row < photons->rows; row++) {
            filling->order[row] = entries[row].index;
            if (photons->mask & MCX_DETECTOR)
                cell_of(photons, row, PHOTON_DETECTOR)->real = entries[row].detector;
            const McxSeed seed = {photons->scene->seed, entries[row].number, (uint16_t)photons->rows};
            if (photons->seeds) mcx_seed_pack(seed, photons->seeds[row]);
        }
    }
    free(entries);
    free(numbers);
    return ok;
}

/* Lengths are in voxels, and positions count from the grid's lowest corner. */
static void convert(const Scene *scene, PhotonGroup group, size_t component, double value,
                    PhotonCell *cells) {
    const Geometry *geometry = &scene->geometry;
    PhotonCell *cell =
        cells + (group <= PHOTON_MOMENTUM ? mcx_medium_number(scene, component) - 1 : component);
    if (group == PHOTON_POSITION && !geometry->is_from_world) value -= geometry->origin[component];
    if (group == PHOTON_POSITION || group == PHOTON_PATHS) value /= mc2_length_unit(scene);
    if (group == PHOTON_STOKES && component == STOKES_PARAMETERS - 1) value = -value; /* MCX's sign of V */
    if (group == PHOTON_SCATTERINGS)
        cell->whole = value > 0 ? (uint32_t)value : 0;
    else
        cell->real = (float)value;
}

static bool fill_group(const Filling *filling, PhotonGroup group, const char *name, TurbidError *error) {
    const McxPhotons *photons = filling->photons;
    if (!group_width(photons, group)) return true;
    const uint64_t width = record_column_width(photons->scene, column_named(name));
    double *values = read_column(filling, name, error);
    TRY(values);
    for (uint64_t row = 0; row < photons->rows; row++)
        for (size_t i = 0; i < width; i++)
            convert(photons->scene, group, i, values[filling->order[row] * width + i],
                    cell_of(photons, row, group));
    free(values);
    return true;
}

/* The weight without its absorption, which leaves the effects of the surface, of roulette and of splitting.
 * Single precision keeps too little of a weight below exp(-60) to undo that. */
static double initial_weight(const Filling *filling, double weight, const double *paths) {
    const Scene *scene = filling->photons->scene;
    double depth = 0;
    for (size_t i = 0; i < scene_region_count(scene); i++)
        depth += scene_region_medium(scene, i)->mua * paths[i];
    return scene->geometry.has_coefficients || depth > 60 ? filling->passing : weight * exp(depth);
}

static bool fill_weights(const Filling *filling, const uint64_t *sources, TurbidError *error) {
    const McxPhotons *photons = filling->photons;
    const Scene *scene = photons->scene;
    if (!group_width(photons, PHOTON_WEIGHT)) return true;
    double launched[MAX_SOURCES] = {0};
    for (size_t i = 0; i < source_results(scene); i++) launched[i] = mc2_launch_weight(scene, i);
    double *weights = read_column(filling, "weight", error),
           *paths = weights ? read_column(filling, "paths", error) : NULL;
    const bool ok = paths != NULL;
    for (uint64_t row = 0; ok && row < photons->rows; row++) {
        const uint64_t index = filling->order[row];
        cell_of(photons, row, PHOTON_WEIGHT)->real =
            (float)(launched[sources[index] % source_results(scene)] *
                    initial_weight(filling, weights[index], paths + index * scene_region_count(scene)));
    }
    free(paths);
    free(weights);
    return ok;
}

static bool fill(const Filling *filling, TurbidError *error) {
    static const char *const NAMES[PHOTON_GROUPS] = {NULL,       "scatterings", "paths", "momentum_transfer",
                                                     "position", "direction",   NULL,    "stokes"};
    uint64_t *sources = read_column(filling, "source", error);
    bool ok = sources && order_rows(filling, sources, error) && fill_weights(filling, sources, error);
    free(sources);
    for (PhotonGroup group = 0; ok && group < PHOTON_GROUPS; group++)
        ok = !NAMES[group] || fill_group(filling, group, NAMES[group], error);
    return ok;
}

/* MCX counts the photons that reach the tissue. A table that is cut short stands for as small a share of
 * them, so that a sum over its rows, divided by this count, is still right. */
static uint64_t count_launched(const Mc2Tally *mc2, uint64_t rows) {
    const Layout layout = layout_of(mc2->scene);
    const RecordCounts counts = point_record_counts(mc2->scene, &layout, mc2->head);
    const uint64_t detected = counts.kept + counts.lost;
    const double share = rows < detected ? (double)rows / (double)detected : 1;
    return (uint64_t)llround((double)mc2->photons * (1 - mc2->missed) * share);
}

bool mcx_photons_read(McxPhotons *photons, RecordTable records, uint64_t point, const Mc2Tally *mc2,
                      const McxOutput *output, TurbidError *error) {
    const Scene *scene = mc2->scene;
    *photons =
        (McxPhotons){scene, .normaliser = scene->mc2_normalise == NORMALISE_NONE ? 1 : mc2_normaliser(mc2)};
    lay_out(photons, output->columns);
    Filling filling = {photons, records,
                       .passing = mc2->missed < 1 ? 1 - mc2->specular / (1 - mc2->missed) : 1};
    for (; scene->records && records.detector < scene->detector_count; records.detector++) {
        TRY(record_table_point(&records, point, &filling.rows[records.detector], error));
        filling.count += range_size(filling.rows[records.detector]);
    }
    photons->rows = filling.count < output->max_photons ? filling.count : output->max_photons;
    photons->run = mc2->photons;
    photons->launched = count_launched(mc2, photons->rows);
    photons->cells = calloc(photons->rows * photons->starts[PHOTON_GROUPS] + 1, sizeof *photons->cells);
    if (output->saves_seeds) photons->seeds = calloc(photons->rows + 1, sizeof *photons->seeds);
    filling.order = calloc(photons->rows + 1, sizeof *filling.order);
    const bool ok = photons->cells && filling.order && (photons->seeds || !output->saves_seeds)
                        ? fill(&filling, error)
                        : fail(error, "out of memory for the detected photons");
    free(filling.order);
    return ok;
}

void mcx_photons_free(McxPhotons *photons) {
    free(photons->cells);
    free(photons->seeds);
    *photons = (McxPhotons){0};
}
