#include "scene/mie_keys.h"

#include "base/hash.h"
#include "config/number.h"
#include "config/vocabulary.h"
#include "scene/mie.h"
#include "scene/mie_series.h"
#include "scene/spectra_keys.h"
#include "scene/table_keys.h"

#include <math.h>
#include <stdlib.h>

static const double LEAST_RADIUS = 1e-4, MOST_RADIUS = 1e6; /* um */
static const double CLOSEST_PACKING = 0.74;
/* A reader forgets the tables of earlier spheres once they have this many rows, which take 56 MB. */
enum { MOST_REMEMBERED_ROWS = 1 << 20 };

/* Sizers write diameters, nm, or shares by volume, which the numbers alone would not show. */
static bool check_heading(const Node *rows, TurbidError *error) {
    const char *heading = rows->kind == NODE_LIST && rows->text ? rows->text : "";
    const char *radius = strcasestr(heading, "radius");
    char word[HEADING_WORD_SIZE];
    bool is_second = false;
    for (const char *const *name = WORD_LIST("share", "count", "number", "fraction", "weight"); *name;
         name++) {
        const char *share = strcasestr(heading, *name);
        is_second |= radius && share && share < radius;
    }
    return !(is_second ||
             table_heading_has(rows, WORD_LIST("diameter", "diameters", "nm", "mm", "volume", "mass"),
                               word)) ||
           refuse_node(
               error, rows,
               "the columns must be a radius in um and then a share by number, but the header says '%.80s'",
               heading);
}

static bool check_sizes(const NumberTable *table, const Node *rows, TurbidError *error) {
    if (table->columns != 2)
        return refuse_node(error, table_row(rows, 0),
                           "expected two columns, a radius in um and a share by number, not %zu",
                           table->columns);
    TRY(check_heading(rows, error));
    double shares = 0;
    for (size_t row = 0; row < table->rows; row++) {
        const double radius = table->values[2 * row];
        if (radius < LEAST_RADIUS || radius > MOST_RADIUS)
            return refuse_node(error, table_row(rows, row), "a radius must be from %g to %g um, not %g",
                               LEAST_RADIUS, MOST_RADIUS, radius);
        shares += table->values[2 * row + 1];
    }
    return shares > 1e-100 || refuse_node(error, rows, "the shares are all zero");
}

static bool read_sizes(const Reader *reader, const Key *key, const Node *node, void *owner) {
    return table_read(reader, key, node, owner, check_sizes);
}

static const ValueType SIZES_VALUE = {read_sizes, table_write};

static bool finish_mie(const Reader *reader, const Node *node, void *fields) {
    ((Mie *)fields)->is_given = true;
    return need_wavelength(reader, node);
}

static bool has_sizes(const void *mie) { return ((const Mie *)mie)->sizes.rows; }
static bool has_radius(const void *mie) { return !has_sizes(mie); }
static bool is_log_normal(const void *mie) { return ((const Mie *)mie)->geometric_sd != 1; }
static bool absorbs(const void *mie) { return ((const Mie *)mie)->k != 0; }

static const Key MIE_KEYS[] = {
    {KEY(Mie, radius, REAL_VALUE), .required = true, .rival = "sizes", .least = LEAST_RADIUS,
     .most = MOST_RADIUS, .is_written = has_radius},
    {KEY(Mie, geometric_sd, REAL_VALUE), .rival = "sizes", .least = 1, .most = 3,
     .is_written = is_log_normal},
    {KEY(Mie, sizes, SIZES_VALUE), .rival = "radius", .other_rival = "geometric_sd", .most = 1e30,
     .is_written = has_sizes},
    {KEY(Mie, n, REAL_VALUE), .required = true, .least = 0.01, .most = MAX_INDEX},
    {KEY(Mie, k, REAL_VALUE), .most = 20, .is_written = absorbs},
    {0},
};

const Record MIE_RECORD = {MIE_KEYS, sizeof(Mie), &(const Mie){.geometric_sd = 1}, .on_one_line = true,
                           .finish = finish_mie};

static bool check_spheres(const Reader *reader, const Node *node, const Medium *medium) {
    const Mie *mie = &medium->mie;
    const double wavelength = scene_so_far(reader)->wavelength, k = mie_wavenumber(medium, wavelength);
    if (fabs(mie->n - medium->n) + mie->k < 1e-9)
        return refuse_node(reader->error, node, "spheres with the index of their medium do not scatter");
    const double largest = mie_largest_radius(medium, wavelength);
    if (k * largest > MAX_SIZE_PARAMETER)
        return refuse_node(
            reader->error, node,
            "the radius reaches %.4g um, where the size parameter is %.5g; it may be at most %d", largest,
            k * largest, MAX_SIZE_PARAMETER);
    size_t terms = 0;
    for (size_t row = 0; row < mie->sizes.rows; row++)
        terms += mie_term_count(k * mie->sizes.values[2 * row]);
    return terms <= MAX_MIE_TERMS ||
           refuse_node(reader->error, node,
                       "these sizes need %zu terms of Mie's series, but %d are allowed; give fewer", terms,
                       MAX_MIE_TERMS);
}

static uint64_t hash_spheres(const Medium *medium, double wavelength) {
    const Mie *mie = &medium->mie;
    const double numbers[] = {wavelength, medium->n, mie->radius, mie->geometric_sd, mie->n, mie->k};
    return XXH3_64bits_withSeed(numbers, sizeof numbers,
                                mie->sizes.rows ? text_hash(mie->sizes.shared->digest, 0) : 0);
}

static void release_optics(void *optics) {
    mie_optics_release(optics);
    free(optics);
}

/* The set keeps them, so that the points of a sweep sum the same series only once. */
static const MieOptics *find_optics(const Reader *reader, const Medium *medium, TableSet *set) {
    const double wavelength = scene_so_far(reader)->wavelength;
    const uint64_t hash = hash_spheres(medium, wavelength);
    MieOptics *optics = memo_find(&set->computed, hash);
    if (optics) return optics;
    if (set->computed_rows > MOST_REMEMBERED_ROWS) table_set_forget_computed(set);
    optics = malloc(sizeof *optics);
    if (optics && mie_optics(medium, wavelength, optics)) {
        set->computed_rows += optics->phase->rows;
        return memo_add(&set->computed, hash, optics, release_optics, reader->error) ? optics : NULL;
    }
    if (optics) release_optics(optics);
    error_set(reader->error, TURBID_FAILED, "out of memory");
    return NULL;
}

static bool apply_density(const Reader *reader, const Node *node, const MieOptics *optics, Medium *medium) {
    const double density = medium->density, per_length = scene_so_far(reader)->units == UNITS_MM ? 1e3 : 1e4;
    if (density * optics->volume > CLOSEST_PACKING)
        return refuse_node(reader->error, node,
                           "the spheres would fill %.3g times the medium's volume; a density is per cubic um",
                           density * optics->volume);
    medium->host_mua = medium->mua;
    medium->mus = density * optics->scattering * per_length;
    medium->mua += density * optics->absorption * per_length;
    return fmax(medium->mus, medium->mua) <= MAX_COEFFICIENT ||
           refuse_node(reader->error, node, "this gives a mus or mua above %s",
                       real_text(MAX_COEFFICIENT).text);
}

static bool check_row_count(const Reader *reader, const Node *node) {
    const Scene *scene = scene_so_far(reader);
    size_t rows = 0;
    for (size_t i = 0; i < scene->media_count; i++) rows += scene->media[i].phase_table.rows;
    return rows <= MAX_SCENE_ROWS ||
           refuse_node(reader->error, node, "a scene's phase functions may have %d rows in all",
                       MAX_SCENE_ROWS);
}

bool mie_finish_medium(const Reader *reader, const Node *node, Medium *medium) {
    const Node *spheres = node_find(node, "mie"), *density = node_find(node, "density");
    if (!medium->mie.is_given)
        return !medium->has_density ||
               refuse_node(reader->error, density, "a density needs the spheres of 'mie'");
    TRY(check_spheres(reader, spheres, medium));
    TableSet own = {0}, *set = scene_input(reader)->tables;
    const MieOptics *optics = find_optics(reader, medium, set ? set : &own);
    if (optics) {
        medium->phase_table = table_view(shared_table_share(optics->phase));
        medium->matrix_ratios = table_view(shared_table_share(optics->ratios));
    }
    const bool ok = optics && (!medium->has_density || apply_density(reader, density, optics, medium));
    table_set_free(&own);
    return ok && check_row_count(reader, spheres);
}
