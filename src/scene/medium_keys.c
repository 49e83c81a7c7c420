/* The keys of a medium, and the value by which other keys name one. */
#include "config/number.h"
#include "config/words.h"
#include "scene/fluorescence_keys.h"
#include "scene/mie_keys.h"
#include "scene/phase.h"
#include "scene/phase_keys.h"
#include "scene/spectra.h"
#include "scene/spectra_keys.h"
#include "scene/thermal_keys.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool check_second_term(const Medium *medium, const Node *node, TurbidError *error) {
    const Node *g2 = node_find(node, "g2"), *weight2 = node_find(node, "weight2"), *given = g2 ? g2 : weight2;
    if (!given) return true;
    if (medium->phase_table.rows)
        return refuse_node(error, given, "a medium with %s has no such key",
                           medium->mie.is_given        ? "Mie spheres"
                           : medium_has_matrix(medium) ? "a scattering_matrix"
                                                       : "a phase_table");
    return (g2 && weight2) || refuse_node(error, given, "a second term needs both 'g2' and 'weight2'");
}

/* A setting inside a map that an earlier setting has displaced would change nothing. */
static bool check_displaced(const Node *map, const Node *rival, TurbidError *error) {
    if (!map || !rival || node_later(map, rival) == map) return true;
    const Node *latest = node_latest_within(map);
    return node_later(rival, latest) == rival ||
           refuse_node(error, latest, "'%s' was set before, in place of '%s'", rival->key, map->key);
}

/* Up to here, `mus` holds musp if that was given. */
static bool finish_medium(const Reader *reader, const Node *node, void *fields) {
    Medium *medium = fields;
    medium->has_grueneisen = node_find(node, "grueneisen") != NULL;
    TRY(check_displaced(node_find(node, "mie"),
                        node_later(node_find(node, "g"), node_later(node_find(node, "phase_table"),
                                                                    node_find(node, "scattering_matrix"))),
                        reader->error));
    TRY(mie_finish_medium(reader, node, medium));
    if (!check_second_term(medium, node, reader->error)) return false;
    const Node *law = node_find(node, "scattering");
    const Node *musp = node_later(node_find(node, "mus"), node_find(node, "musp"));
    TRY(check_displaced(node_find(node, "absorbers"), node_find(node, "mua"), reader->error));
    TRY(check_displaced(law, musp, reader->error));
    if (medium->has_density) return check_displaced(law, node_find(node, "density"), reader->error);
    if (medium->scattering.is_given) {
        musp = law;
        medium->mus = medium->scattering.musp_500 * scattering_factor(scene_so_far(reader), medium);
    }
    if (!musp || strcmp(musp->key, "mus") == 0) return true;
    const Node *culprit = node_later(musp, node_find(node, "g"));
    const double g = medium_mean_cosine(medium);
    if (g >= 1) return refuse_node(reader->error, culprit, "musp needs g below 1, as mus = musp / (1 - g)");
    if (musp != law && (reads_stored(reader) ||
                        (scene_input(reader)->heads_sweep && node->has_swept_key && !musp->origin.is_swept)))
        medium->musp = medium->mus;
    medium->mus /= 1 - g;
    return medium->mus <= MAX_COEFFICIENT ||
           refuse_node(reader->error, culprit, "mus = musp / (1 - g) must be at most %s, not %s",
                       real_text(MAX_COEFFICIENT).text, real_text(medium->mus).text);
}

static bool read_real(const Reader *reader, const Key *key, const Node *node, void *owner) {
    return REAL_VALUE.read(reader, key, node, owner);
}

static void write_musp(Writer *writer, const Key *key, const void *owner) {
    (void)key;
    write_plain(writer, real_text(((const Medium *)owner)->musp).text);
}

static const ValueType MUSP_VALUE = {read_real, write_musp};

static bool read_density(const Reader *reader, const Key *key, const Node *node, void *owner) {
    ((Medium *)owner)->has_density = true;
    return REAL_VALUE.read(reader, key, node, owner);
}

static void write_density(Writer *writer, const Key *key, const void *owner) {
    REAL_VALUE.write(writer, key, owner);
}

static void write_mua(Writer *writer, const Key *key, const void *owner) {
    (void)key;
    const Medium *medium = owner;
    write_plain(writer, real_text(medium->has_density ? medium->host_mua : medium->mua).text);
}

static const ValueType DENSITY_VALUE = {read_density, write_density}, MUA_VALUE = {read_real, write_mua};

static bool has_density(const void *medium) { return ((const Medium *)medium)->has_density; }
static bool has_mie(const void *medium) { return ((const Medium *)medium)->mie.is_given; }
static bool has_matrix(const void *medium) { return ((const Medium *)medium)->scattering_matrix.rows; }
static bool has_musp(const void *medium) { return ((const Medium *)medium)->musp != 0; }
static bool has_law(const void *medium) { return ((const Medium *)medium)->scattering.is_given; }
static bool has_mus(const void *medium) {
    return !has_musp(medium) && !has_law(medium) && !has_density(medium);
}
static bool has_absorbers(const void *medium) { return ((const Medium *)medium)->absorber_count; }
static bool has_mua(const void *medium) { return !has_absorbers(medium); }
static bool has_no_table(const void *medium) { return !((const Medium *)medium)->phase_table.rows; }
static bool has_table(const void *medium) { return !has_no_table(medium) && !medium_has_matrix(medium); }
static bool has_second_term(const void *medium) { return ((const Medium *)medium)->weight2 != 0; }

static bool depolarises(const void *medium) { return ((const Medium *)medium)->depolarises; }
static bool has_grueneisen(const void *medium) { return ((const Medium *)medium)->has_grueneisen; }
static bool has_bands(const void *medium) { return ((const Medium *)medium)->band_count; }
static bool has_motion(const void *medium) { return ((const Medium *)medium)->brownian_diffusion != 0; }

static const Key MEDIUM_KEYS[] = {
    {KEY(Medium, mua, MUA_VALUE), .required = true, .rival = "absorbers", .most = MAX_COEFFICIENT,
     .is_written = has_mua},
    {KEY(Medium, absorbers, ABSORBERS_VALUE), .rival = "mua",
     .count_offset = offsetof(Medium, absorber_count), .is_written = has_absorbers},
    {KEY(Medium, mus, REAL_VALUE), .required = true, .rival = "musp", .other_rival = "scattering",
     .third_rival = "density", .most = MAX_COEFFICIENT, .is_written = has_mus},
    {"musp", &MUSP_VALUE, offsetof(Medium, mus), .rival = "mus", .other_rival = "scattering",
     .third_rival = "density", .most = MAX_COEFFICIENT, .is_written = has_musp},
    {KEY(Medium, scattering, RECORD_VALUE), .rival = "mus", .other_rival = "musp", .third_rival = "density",
     .record = &SCATTERING_RECORD, .is_written = has_law},
    {KEY(Medium, density, DENSITY_VALUE), .rival = "mus", .other_rival = "musp", .third_rival = "scattering",
     .most = 1e30, .is_written = has_density},
    {KEY(Medium, g, REAL_VALUE), .least = -1, .most = 1, .rival = "phase_table", .other_rival = "mie",
     .third_rival = "scattering_matrix", .is_written = has_no_table},
    {KEY(Medium, g2, REAL_VALUE), .least = -1, .most = 1, .is_written = has_second_term},
    {KEY(Medium, weight2, REAL_VALUE), .most = 1, .is_written = has_second_term},
    {KEY(Medium, phase_table, PHASE_TABLE_VALUE), .least = -1e30, .most = 1e30, .rival = "g",
     .other_rival = "mie", .third_rival = "scattering_matrix", .is_written = has_table},
    {KEY(Medium, mie, RECORD_VALUE), .rival = "g", .other_rival = "phase_table",
     .third_rival = "scattering_matrix", .record = &MIE_RECORD, .is_written = has_mie},
    {KEY(Medium, scattering_matrix, SCATTERING_MATRIX_VALUE), .least = -1e30, .most = 1e30, .rival = "g",
     .other_rival = "phase_table", .third_rival = "mie", .is_written = has_matrix},
    {KEY(Medium, depolarises, SWITCH_VALUE), .is_written = depolarises},
    {KEY(Medium, n, REAL_VALUE), REFRACTIVE_INDEX},
    {KEY(Medium, fluorophore, RECORD_VALUE), .record = &FLUOROPHORE_RECORD},
    {KEY(Medium, emission, RECORD_VALUE), .record = &EMISSION_RECORD},
    {KEY(Medium, bands, NAMED_RECORDS_VALUE), .record = &EMISSION_RECORD,
     .count_offset = offsetof(Medium, band_count), .most_count = MAX_BANDS, .is_written = has_bands},
    {KEY(Medium, brownian_diffusion, REAL_VALUE), .most = 1e9, .is_written = has_motion},
    {KEY(Medium, grueneisen, REAL_VALUE), .most = 100, .is_written = has_grueneisen},
    {KEY(Medium, thermal, RECORD_VALUE), .record = &THERMAL_RECORD},
    {0},
};

const Record MEDIUM_RECORD = {MEDIUM_KEYS, sizeof(Medium), &(const Medium){.n = 1}, .on_one_line = true,
                              .finish = finish_medium};

static int compare_with_medium(const void *name, const void *medium) {
    return strcmp(name, ((const Medium *)medium)->name);
}

/* The media have been read, and so are in the order of their names. */
static bool read_medium(const Reader *reader, const Key *key, const Node *node, void *owner) {
    const char *wanted = node->kind == NODE_EMPTY
                             ? "the name of a medium, in quotation marks if it is null or ~"
                             : "the name of a medium";
    if (!expect_kind(node, NODE_TEXT, wanted, reader->error)) return false;
    const Scene *scene = scene_so_far(reader);
    const Medium *medium = scene->media_count ? bsearch(node->text, scene->media, scene->media_count,
                                                        sizeof *medium, compare_with_medium)
                                              : NULL;
    if (medium) {
        *(size_t *)key_field(key, owner) = (size_t)(medium - scene->media);
        return true;
    }
    Hint hint = {.typed = node->text};
    for (size_t i = 0; i < scene->media_count; i++) hint_offer(&hint, scene->media[i].name);
    return refuse_node(reader->error, node, "there is no medium '%.80s' under 'media'%s", node->text,
                       hint_text(&hint));
}

static void write_medium(Writer *writer, const Key *key, const void *owner) {
    write_text(writer, written_scene(writer)->media[*(const size_t *)key_value(key, owner)].name);
}

const ValueType MEDIUM_VALUE = {read_medium, write_medium};
