#include "formats/mcml/mco_write.h"

#include "backend/backend.h"
#include "base/c_locale.h"
#include "scene/text.h"

#include "base/hash.h"
#include "scene/geometry_kind.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBERS_PER_LINE = 5, MARK_SIZE = 64, HEAD_SIZE = 1024 };
static const double HALF_SPACE = 1e8; /* the thickness that stands for one in MCML's manual */

/* A tally by r and a second axis, which is z or angle. The file's profiles are its sums. */
typedef struct {
    const Sums *sums;
    TallyLayout layout;
    bool is_by_depth;
    uint64_t rings, columns;
    double dr, step; /* along the second axis, in cm or radians */
} Table;

static const Tally *find_tally(const Scene *scene, const char *name) {
    for (size_t i = 0; i < scene->tally_count; i++)
        if (strcmp(scene->tallies[i].name, name) == 0) return &scene->tallies[i];
    return NULL;
}

static bool is_table(const Tally *tally, Quantity quantity, AxisKind second) {
    if (!tally || tally->quantity != quantity || tally->light != LIGHT_EXCITATION || !tally->overflow)
        return false;
    for (AxisKind kind = 0; kind < AXIS_KINDS; kind++)
        if ((tally->axes[kind].bins != 0) != (kind == AXIS_R || kind == second) ||
            tally->axes[kind].from != 0)
            return false;
    return second != AXIS_ANGLE || tally->axes[second].to == 90;
}

static bool share_axis(const Tally *one, const Tally *other, AxisKind kind) {
    return one->axes[kind].bins == other->axes[kind].bins && one->axes[kind].to == other->axes[kind].to;
}

bool mco_check_scene(const Scene *scene, const char *name, TurbidError *error) {
    const Tally *inside = find_tally(scene, "A_rz"), *top = find_tally(scene, "Rd_ra"),
                *bottom = find_tally(scene, "Tt_ra");
    return (scene->units == UNITS_CM && geometry_has_layers(&scene->geometry) &&
            is_table(inside, QUANTITY_ABSORPTION, AXIS_Z) &&
            is_table(top, QUANTITY_REFLECTANCE, AXIS_ANGLE) &&
            is_table(bottom, QUANTITY_TRANSMITTANCE, AXIS_ANGLE) && share_axis(inside, top, AXIS_R) &&
            share_axis(top, bottom, AXIS_R) && share_axis(top, bottom, AXIS_ANGLE)) ||
           refuse(
               error,
               "%s needs layers in cm, and the tallies A_rz, Rd_ra and Tt_ra on one grid from 0; for other "
               "settings, run the scene that 'turbid check' prints",
               name);
}

static Table table_of(const Result *result, const char *name) {
    const Tally *tally = find_tally(&result->scene, name);
    const bool is_by_depth = tally->quantity == QUANTITY_ABSORPTION;
    const Axis *r = &tally->axes[AXIS_R], *second = &tally->axes[is_by_depth ? AXIS_Z : AXIS_ANGLE];
    return (Table){&result->sums,
                   layout_of(&result->scene).tallies[tally - result->scene.tallies],
                   is_by_depth,
                   r->bins,
                   second->bins,
                   r->to / (double)r->bins,
                   (is_by_depth ? second->to : M_PI / 2) / (double)second->bins};
}

/* The last bin along each axis includes the cell of what fell outside. */
static double weight_in(const Table *table, uint64_t ring, uint64_t column) {
    double weight = 0;
    for (uint64_t i = ring; i <= ring + (ring + 1 == table->rings); i++)
        for (uint64_t j = column; j <= column + (column + 1 == table->columns); j++) {
            const uint64_t cell =
                table->is_by_depth ? j * (table->rings + 1) + i : i * (table->columns + 1) + j;
            weight += sums_estimate(table->sums, table->layout.first + cell, table->layout.quantum).mean;
        }
    return weight;
}

static double weight_in_column(const Table *table, uint64_t column) {
    double weight = 0;
    for (uint64_t ring = 0; ring < table->rings; ring++) weight += weight_in(table, ring, column);
    return weight;
}

static double ring_area(const Table *table, uint64_t ring) {
    return 2 * M_PI * ((double)ring + 0.5) * table->dr * table->dr;
}
static double column_center(const Table *table, uint64_t column) {
    return ((double)column + 0.5) * table->step;
}

static void write_by_ring(FILE *stream, const Table *table, const char *name) {
    fprintf(stream, "%s # by radius [1/cm2]\n", name);
    for (uint64_t ring = 0; ring < table->rings; ring++) {
        double weight = 0;
        for (uint64_t column = 0; column < table->columns; column++) weight += weight_in(table, ring, column);
        fprintf(stream, "%12.4E\n", weight / ring_area(table, ring));
    }
    fputc('\n', stream);
}

static void write_by_column(FILE *stream, const Table *table, const char *name) {
    fprintf(stream, "%s # by %s\n", name, table->is_by_depth ? "depth [1/cm]" : "angle [1/sr]");
    for (uint64_t column = 0; column < table->columns; column++) {
        const double measure =
            table->step * (table->is_by_depth ? 1 : 2 * M_PI * sin(column_center(table, column)));
        fprintf(stream, "%12.4E\n", weight_in_column(table, column) / measure);
    }
    fputc('\n', stream);
}

/* Here and in the head, comments take as many lines as MCML's, for readers that skip lines by count. */
static void write_table(FILE *stream, const Table *table, const char *name) {
    fprintf(stream,
            "# By radius and %s.\n# The radius varies slowest.\n# The last bin along each axis\n"
            "# includes all that fell\n# beyond the grid.\n%s\n",
            table->is_by_depth ? "depth [1/cm3]" : "angle [1/(cm2 sr)], over the angle's cosine", name);
    for (uint64_t ring = 0; ring < table->rings; ring++)
        for (uint64_t column = 0; column < table->columns; column++) {
            const double measure =
                table->is_by_depth ? table->step
                                   : 2 * M_PI * sin(2 * column_center(table, column)) * sin(table->step / 2);
            fprintf(stream, "%12.4E ", weight_in(table, ring, column) / (ring_area(table, ring) * measure));
            if ((ring * table->columns + column + 1) % NUMBERS_PER_LINE == 0) fputc('\n', stream);
        }
    fputc('\n', stream);
}

/* A z bin counts wholly for the layer that holds its centre. */
static void write_by_layer(FILE *stream, const Geometry *geometry, const Table *table) {
    fputs("A_l # absorbed fraction by layer\n", stream);
    uint64_t column = 0;
    double bottom = 0;
    for (size_t layer = 0; layer < geometry->layer_count; layer++) {
        bottom += layer + 1 < geometry->layer_count ? geometry->layers[layer].thickness : INFINITY;
        double weight = 0;
        while (column < table->columns && column_center(table, column) < bottom)
            weight += weight_in_column(table, column++);
        fprintf(stream, "%12.4G\n", weight);
    }
    fputc('\n', stream);
}

static void write_totals(FILE *stream, const Summary *summary) {
    static const struct {
        size_t total;
        const char *name;
    } TOTALS[] = {{TOTAL_SPECULAR, "Specular reflectance"},
                  {TOTAL_REFLECTED, "Diffuse reflectance"},
                  {TOTAL_ABSORBED, "Absorbed fraction"},
                  {TOTAL_TRANSMITTED, "Transmittance"}};
    fputs("RAT # fractions of the launched energy\n", stream);
    for (size_t i = 0; i < sizeof TOTALS / sizeof *TOTALS; i++)
        fprintf(stream, "%-14.6G \t#%s [-]\n", summary->balance[TOTALS[i].total].value.mean, TOTALS[i].name);
    fputc('\n', stream);
}

static void write_layers(FILE *stream, const Scene *scene) {
    const Geometry *geometry = &scene->geometry;
    fprintf(stream, "%zu\t\t\t\t\t# layers\n#n\tmua\tmus\tg\td\n%G\t\t\t\t\t# n above\n",
            geometry->layer_count, geometry->n_above);
    for (size_t i = 0; i < geometry->layer_count; i++) {
        const Medium *medium = scene_region_medium(scene, i);
        const double thickness = geometry->layers[i].thickness;
        fprintf(stream, "%G\t%G\t%G\t%G\t%G\t# layer %zu\n", medium->n, medium->mua, medium->mus, medium->g,
                isinf(thickness) ? HALF_SPACE : thickness, i + 1);
    }
    fprintf(stream, "%G\t\t\t\t\t# n below\n\n", geometry->n_below);
}

/* The start of the comment that tells which run the file is of; its count of photons follows. */
static void mark_run(const Scene *scene, uint64_t first_photon, uint64_t physics_version,
                     char mark[MARK_SIZE]) {
    Scene uncounted = *scene;
    uncounted.photons = 1;
    char *yaml = scene_to_yaml(&uncounted);
    snprintf(mark, MARK_SIZE, "# turbid run %016" PRIx64 ", photons: ",
             (uint64_t)(yaml ? XXH64(yaml, strlen(yaml), first_photon ^ physics_version << 56) : 0));
    free(yaml);
}

uint64_t mco_photons_held(const char *path, const Scene *scene, uint64_t first_photon) {
    FILE *stream = fopen(path, "rbe");
    if (!stream) return 0;
    char head[HEAD_SIZE], mark[MARK_SIZE];
    head[fread(head, 1, sizeof head - 1, stream)] = '\0';
    fclose(stream);
    mark_run(scene, first_photon, PHYSICS_VERSION, mark);
    const char *found = strstr(head, mark);
    return found ? strtoull(found + strlen(mark), NULL, 10) : 0;
}

void mco_write(FILE *stream, const Result *result, const char *name) {
    const Table inside = table_of(result, "A_rz"), top = table_of(result, "Rd_ra"),
                bottom = table_of(result, "Tt_ra");
    const uint64_t photons = result->sums.items;
    char mark[MARK_SIZE];
    mark_run(&result->scene, result->ranges->photons.first, result->summary.physics_version, mark);
    const locale_t previous = enter_c_locale();
    fprintf(stream,
            "A1 \t# the format of MCML 1.x\n\n####\n# Written by turbid " TURBID_VERSION ".\n# Digest %s.\n"
            "# Standard errors are in\n# the run's HDF5 file.\n####\n\n%s%" PRIu64 "\n\n",
            result->summary.digest, mark, photons);
    fprintf(stream,
            "InParm \t\t\t# lengths in cm\n%s \tA\t\t# output, as text\n%" PRIu64 " \t\t\t# photons\n"
            "%G\t%G\t\t# dz, dr\n%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t# bins in z, r and angle\n\n",
            name, photons, inside.step, inside.dr, inside.columns, inside.rings, top.columns);
    write_layers(stream, &result->scene);
    write_totals(stream, &result->summary);
    write_by_layer(stream, &result->scene.geometry, &inside);
    write_by_column(stream, &inside, "A_z");
    write_by_ring(stream, &top, "Rd_r");
    write_by_column(stream, &top, "Rd_a");
    write_by_ring(stream, &bottom, "Tt_r");
    write_by_column(stream, &bottom, "Tt_a");
    write_table(stream, &inside, "A_rz");
    write_table(stream, &top, "Rd_ra");
    write_table(stream, &bottom, "Tt_ra");
    leave_c_locale(previous);
}
