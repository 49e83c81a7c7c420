#include "scene/spectra_keys.h"

#include "config/number.h"
#include "config/words.h"
#include "scene/spectra.h"
#include "scene/table_keys.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const RESERVED[] = {BLOOD, SATURATION, BASELINE, NULL};

static bool check_spectrum(const NumberTable *table, const Node *rows, TurbidError *error) {
    if (table->columns != 2)
        return refuse_node(error, table_row(rows, 0),
                           "expected two columns, a wavelength in nm and mua, not %zu", table->columns);
    const Key limits = {WAVELENGTH};
    const double *values = table->values, trend = values[2 * table->rows - 2] - values[0];
    for (size_t row = 0; row < table->rows; row++, values += 2)
        if (row && (values[0] - values[-2]) * trend <= 0)
            return refuse_node(error, table_row(rows, row), "the wavelengths must all rise or all fall");
    return fmax(table->values[0], values[-2]) >= limits.least ||
           refuse_node(error, table_row(rows, 0), "the first column must be wavelengths in nm");
}

static bool read_table(const Reader *reader, const Key *key, const Node *node, void *owner) {
    return table_read(reader, key, node, owner, check_spectrum);
}

static const ValueType TABLE_VALUE = {read_table, table_write};

static bool finish_spectrum(const Reader *reader, const Node *node, void *fields) {
    (void)fields;
    return word_index(RESERVED, node->key) < 0 ||
           refuse_node(reader->error, node,
                       "absorbers have a key of this name; take another, or replace the spectra of blood as "
                       "'" OXYHAEMOGLOBIN_NAME "' and '" DEOXYHAEMOGLOBIN_NAME "'");
}

/* Most tables are published per cm, and most scenes are in mm, so the units have no default. */
static const Key SPECTRUM_KEYS[] = {
    {KEY(Spectrum, table, TABLE_VALUE), .required = true, .most = 1e30},
    {KEY(Spectrum, units, WORD_VALUE), .required = true, .words = UNITS_NAMES},
    {0},
};

const Record SPECTRUM_RECORD = {SPECTRUM_KEYS, sizeof(Spectrum), .finish = finish_spectrum};

bool need_wavelength(const Reader *reader, const Node *node) {
    return scene_so_far(reader)->wavelength != 0 ||
           refuse_node(reader->error, node,
                       "this needs the scene's 'wavelength', in nm; a sweep's label does not set it");
}

static bool finish_scattering(const Reader *reader, const Node *node, void *fields) {
    ((Scattering *)fields)->is_given = true;
    return need_wavelength(reader, node);
}

static const Key SCATTERING_KEYS[] = {
    {KEY(Scattering, musp_500, REAL_VALUE), .required = true, .most = MAX_COEFFICIENT},
    {KEY(Scattering, power, REAL_VALUE), .required = true, .least = -10, .most = 10},
    {0},
};

const Record SCATTERING_RECORD = {SCATTERING_KEYS, sizeof(Scattering), .on_one_line = true,
                                  .finish = finish_scattering};

static bool refuse_absorber(const Reader *reader, const Node *entry) {
    const Scene *scene = scene_so_far(reader);
    Hint hint = {.typed = entry->key};
    for (const char *const *word = RESERVED; *word; word++) hint_offer(&hint, *word);
    for (const Curve *curve = PUBLISHED_SPECTRA; curve->name; curve++) hint_offer(&hint, curve->name);
    for (size_t i = 0; i < scene->spectrum_count; i++) hint_offer(&hint, scene->spectra[i].name);
    return refuse_node(reader->error, entry, "no such absorber is built in or under 'spectra'%s",
                       hint_text(&hint));
}

/* An amount of the user's own spectrum may be a concentration, and so above 1. */
static bool read_absorber(const Reader *reader, const Node *entry, Absorber *absorber) {
    const Scene *scene = scene_so_far(reader);
    bool is_known = false, is_fraction = strcmp(entry->key, BASELINE) != 0;
    for (const char *const *word = RESERVED; *word; word++) is_known |= strcmp(*word, entry->key) == 0;
    if (!is_known && !spectrum_named(scene, entry->key).name) return refuse_absorber(reader, entry);
    for (size_t i = 0; i < scene->spectrum_count; i++)
        is_fraction &= strcmp(scene->spectra[i].name, entry->key) != 0;
    memcpy(absorber->name, entry->key, strlen(entry->key) + 1);
    const Key amount = {KEY(Absorber, amount, REAL_VALUE), .most = is_fraction ? 1 : MAX_COEFFICIENT};
    return REAL_VALUE.read(reader, &amount, entry, absorber);
}

static bool refuse_outside(const Reader *reader, const Node *entry, const Curve *curve) {
    double span[2];
    curve_span(curve, span);
    return refuse_node(reader->error, entry,
                       "the wavelength %s nm is outside the spectrum of %s, which runs from %s to %s nm",
                       real_text(scene_so_far(reader)->wavelength).text, curve->name, real_text(span[0]).text,
                       real_text(span[1]).text);
}

static bool sum_absorbers(const Reader *reader, const Node *node, Medium *medium) {
    medium->mua = 0;
    for (size_t i = 0; i < medium->absorber_count; i++) {
        const Absorber *absorber = &medium->absorbers[i];
        if (absorber->amount == 0 || strcmp(absorber->name, SATURATION) == 0) continue;
        Curve lacking = {0};
        medium->mua += absorber->amount * absorber_slope(scene_so_far(reader), medium, absorber, &lacking);
        if (lacking.name) return refuse_outside(reader, node_find(node, absorber->name), &lacking);
    }
    return medium->mua <= MAX_COEFFICIENT ||
           refuse_node(reader->error, node, "they give a mua of %s, but it must be at most %s",
                       real_text(medium->mua).text, real_text(MAX_COEFFICIENT).text);
}

static int compare_names(const void *one, const void *other) { return strcmp(one, other); }

/* They are summed in the order of their names, so that the order of the input changes no bit. */
static bool read_absorbers(const Reader *reader, const Key *key, const Node *node, void *owner) {
    TRY(expect_kind(node, NODE_MAP, "a map such as {blood: 0.02, saturation: 0.7}", reader->error));
    if (!node->count) return refuse_node(reader->error, node, "there are none; write 'mua: 0' instead");
    Absorber *absorbers = key_allocate(key, owner, node->count, sizeof *absorbers, reader->error);
    TRY(absorbers);
    size_t count = 0;
    for (const Node *entry = node->first; entry; entry = entry->next)
        TRY(read_absorber(reader, entry, &absorbers[count++]));
    qsort(absorbers, count, sizeof *absorbers, compare_names);
    const Node *blood = node_find(node, BLOOD), *saturation = node_find(node, SATURATION);
    if (!blood != !saturation)
        return refuse_node(reader->error, blood ? blood : saturation,
                           "give both 'blood', its volume fraction, and its oxygen 'saturation'");
    return need_wavelength(reader, node) && sum_absorbers(reader, node, owner);
}

static void write_absorbers(Writer *writer, const Key *key, const void *owner) {
    size_t count;
    const Absorber *absorbers = key_items(key, owner, &count);
    write_map_start(writer, true);
    for (size_t i = 0; i < count; i++) {
        write_text(writer, absorbers[i].name);
        write_plain(writer, real_text(absorbers[i].amount).text);
    }
    write_map_end(writer);
}

const ValueType ABSORBERS_VALUE = {read_absorbers, write_absorbers};
