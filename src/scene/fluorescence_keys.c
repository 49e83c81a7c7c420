#include "scene/fluorescence_keys.h"

#include "config/number.h"
#include "config/words.h"
#include "scene/conflicts.h"
#include "scene/fluorescence.h"
#include "scene/spectra_keys.h"

#include <math.h>
#include <string.h>

/* In ns. The delay is added to a path in single precision, which must still resolve the hops after it. */
#define MAX_LIFETIME 1000.0

static const char *const LIGHT_NAMES[] = {"excitation", "emission", "heat", NULL};
static const LightChoice NAMED_LIGHTS[] = {LIGHT_EXCITATION, LIGHT_EMISSION, LIGHT_HEAT};

static bool finish_band(const Reader *reader, const Node *node, void *fields) {
    (void)fields;
    return word_index(LIGHT_NAMES, node->key) < 0 ||
           refuse_node(reader->error, node, "'light' has a meaning for this name; take another");
}

static bool has_wavelength(const void *band) { return ((const Band *)band)->wavelength != 0; }

static const Key BAND_KEYS[] = {
    {KEY(Band, wavelength, REAL_VALUE), WAVELENGTH, .is_written = has_wavelength},
    {0},
};

const Record BAND_RECORD = {BAND_KEYS, sizeof(Band), .on_one_line = true, .finish = finish_band};

/* `hint` has the name, and any other choices. Returns the band, which counts from 1, or 0 after a refusal. */
static uint32_t find_band(const Reader *reader, const Node *node, Hint *hint) {
    const Scene *scene = scene_so_far(reader);
    for (uint32_t i = 0; i < scene->band_count; i++) {
        if (strcmp(scene->bands[i].name, hint->typed) == 0) return i + 1;
        hint_offer(hint, scene->bands[i].name);
    }
    error_at(reader->error, node->origin, node, "there is no band '%.80s' under 'bands'%s", hint->typed,
             hint_text(hint));
    return 0;
}

static bool read_spectrum(const Reader *reader, const Key *key, const Node *node, void *owner) {
    TRY(expect_kind(node, NODE_MAP, "a share for each band, such as {green: 0.7, red: 0.3}", reader->error));
    double *shares = key_field(key, owner), sum = 0;
    for (const Node *entry = node->first; entry; entry = entry->next) {
        const uint32_t band = find_band(reader, entry, &(Hint){.typed = entry->key});
        TRY(band && REAL_VALUE.read(reader, &(Key){.most = 1e30}, entry, &shares[band - 1]));
        sum += shares[band - 1];
    }
    return sum > 0 || refuse_node(reader->error, node, "some band needs a share above 0");
}

static void write_spectrum(Writer *writer, const Key *key, const void *owner) {
    const Scene *scene = written_scene(writer);
    write_map_start(writer, true);
    for (size_t i = 0; i < scene->band_count; i++) {
        write_text(writer, scene->bands[i].name);
        write_plain(writer, real_text(((const double *)key_value(key, owner))[i]).text);
    }
    write_map_end(writer);
}

static const ValueType SPECTRUM_VALUE = {read_spectrum, write_spectrum};

static bool has_spectrum(const void *fluorophore) {
    for (size_t i = 0; i < MAX_BANDS; i++)
        if (((const Fluorophore *)fluorophore)->spectrum[i] != 0) return true;
    return false;
}

static bool finish_fluorophore(const Reader *reader, const Node *node, void *fields) {
    ((Fluorophore *)fields)->is_given = true;
    return scene_so_far(reader)->band_count < 2 || has_spectrum(fields) ||
           refuse_node(reader->error, node, "the key 'spectrum' is missing, and the scene has several bands");
}

static bool lacks_fluorophore(const void *fields) { return !((const Fluorophore *)fields)->is_given; }

static const Key FLUOROPHORE_KEYS[] = {
    {KEY(Fluorophore, mua, REAL_VALUE), .required = true, .most = MAX_COEFFICIENT},
    {KEY(Fluorophore, yield, REAL_VALUE), .required = true, .most = 1},
    {KEY(Fluorophore, lifetime, REAL_VALUE), .most = MAX_LIFETIME},
    {KEY(Fluorophore, spectrum, SPECTRUM_VALUE), .is_written = has_spectrum},
    {0},
};

const Record FLUOROPHORE_RECORD = {FLUOROPHORE_KEYS, sizeof(Fluorophore), .on_one_line = true,
                                   .finish = finish_fluorophore, .is_absent = lacks_fluorophore};

static bool has_mua(const void *optics) { return !isnan(((const EmissionOptics *)optics)->mua); }
static bool has_mus(const void *optics) { return !isnan(((const EmissionOptics *)optics)->mus); }
static bool has_musp(const void *optics) { return !isnan(((const EmissionOptics *)optics)->musp); }
static bool has_g(const void *optics) { return !isnan(((const EmissionOptics *)optics)->g); }
static bool lacks_optics(const void *optics) { return !((const EmissionOptics *)optics)->is_given; }

static const Key EMISSION_KEYS[] = {
    {KEY(EmissionOptics, mua, REAL_VALUE), .most = MAX_COEFFICIENT, .is_written = has_mua},
    {KEY(EmissionOptics, mus, REAL_VALUE), .rival = "musp", .most = MAX_COEFFICIENT, .is_written = has_mus},
    {KEY(EmissionOptics, musp, REAL_VALUE), .rival = "mus", .most = MAX_COEFFICIENT, .is_written = has_musp},
    {KEY(EmissionOptics, g, REAL_VALUE), .least = -1, .most = 1, .is_written = has_g},
    {0},
};

const Record EMISSION_RECORD = {EMISSION_KEYS, sizeof(EmissionOptics),
                                &(const EmissionOptics){NO_EMISSION_OPTICS, .is_given = true},
                                .on_one_line = true, .is_absent = lacks_optics};

static bool read_light(const Reader *reader, const Key *key, const Node *node, void *owner) {
    TRY(expect_kind(node, NODE_TEXT, "excitation, emission or the name of a band", reader->error));
    LightChoice *light = key_field(key, owner);
    Hint hint = {.typed = node->text};
    for (size_t i = 0; LIGHT_NAMES[i]; i++) {
        *light = NAMED_LIGHTS[i];
        if (strcmp(LIGHT_NAMES[i], node->text) == 0) return true;
        hint_offer(&hint, LIGHT_NAMES[i]);
    }
    *light = find_band(reader, node, &hint);
    return *light;
}

static void write_light(Writer *writer, const Key *key, const void *owner) {
    const LightChoice light = *(const LightChoice *)key_value(key, owner);
    size_t i = 0;
    while (LIGHT_NAMES[i] && NAMED_LIGHTS[i] != light) i++;
    write_text(writer, LIGHT_NAMES[i] ? LIGHT_NAMES[i] : written_scene(writer)->bands[light - 1].name);
}

const ValueType LIGHT_VALUE = {read_light, write_light};

static const Node *entry_of(const Node *root, const char *map, const char *name) {
    return node_find(node_find(root, map), name);
}

static bool check_in_band(const Scene *scene, const Medium *medium, uint32_t band, const Node *node,
                          TurbidError *error) {
    const EmissionOptics optics = emission_optics(scene, medium, band);
    const Node *spectral = has_mua(&optics) || !medium->absorber_count ? NULL : node_find(node, "absorbers");
    if (!spectral && medium->scattering.is_given && !has_mus(&optics) && !has_musp(&optics))
        spectral = node_find(node, "scattering");
    const bool has_colour = scene->band_count && has_wavelength(&scene->bands[band - 1]);
    if (spectral && !has_colour)
        return refuse_node(
            error, spectral,
            "this depends on the wavelength, and that of the emitted light is unknown; give it "
            "as in 'bands: {red: {wavelength: 650}}', or give the medium an 'emission'");
    const bool replaces_spheres =
        has_g(&optics) && (!medium->has_density || ((has_mus(&optics) || has_musp(&optics)) &&
                                                    (has_mua(&optics) || medium->mie.k == 0)));
    if (medium->mie.is_given && !replaces_spheres && has_colour)
        return refuse_node(error, node_find(node, "mie"),
                           "the spheres scatter otherwise in the band '%s'; give the medium an 'emission' "
                           "with mua, mus and g",
                           scene->bands[band - 1].name);
    const Medium own = medium_in_band(scene, medium, band);
    if (isnan(own.mua))
        return refuse_node(error, node, "the band '%s' is outside the spectrum of an absorber",
                           scene->bands[band - 1].name);
    return (own.mua <= MAX_COEFFICIENT && own.mus <= MAX_COEFFICIENT) ||
           refuse_node(error, node, "for emitted light, mua and mus = musp / (1 - g) must be at most %s",
                       real_text(MAX_COEFFICIENT).text);
}

static bool check_medium(const Reader *reader, const Medium *medium, const Node *node) {
    const Scene *scene = scene_so_far(reader);
    for (size_t i = 0; i < medium->band_count; i++) {
        const char *name = medium->bands[i].name;
        TRY(find_band(reader, entry_of(node, "bands", name), &(Hint){.typed = name}));
    }
    for (uint32_t band = 1; band <= emitted_bands(scene); band++)
        TRY(check_in_band(scene, medium, band, node, reader->error));
    return true;
}

static bool check_share(const Node *root, const Medium *medium, double mua, TurbidError *error) {
    return (float)medium->fluorophore.mua <= (float)mua ||
           refuse_node(
               error, entry_of(entry_of(root, "media", medium->name), "fluorophore", "mua"),
               "this is the fluorophore's part of the medium's mua, and so must be at most %s; add it "
               "to that of the other absorbers",
               real_text(mua).text);
}

static bool check_shares(const Node *root, const Scene *scene, TurbidError *error) {
    const Volume *volume = scene->geometry.volume;
    for (size_t i = 0; !scene->geometry.has_coefficients && i < scene->media_count; i++)
        TRY(check_share(root, &scene->media[i], scene->media[i].mua, error));
    for (uint64_t i = 0; volume && volume->mua && i < volume->voxels; i++)
        if (volume_tissue(volume, i))
            TRY(check_share(root, scene_region_medium(scene, volume_tissue(volume, i) - 1), volume->mua[i],
                            error));
    return true;
}

static bool check_light(const Scene *scene, LightChoice light, bool absorbs, const Node *owner,
                        TurbidError *error) {
    if (light == LIGHT_HEAT)
        return absorbs || refuse_node(error, node_find(owner, "light"), "only absorption makes heat");
    return light == LIGHT_EXCITATION || scene->has_fluorophores ||
           refuse_node(error, node_find(owner, "light"), "no medium has a 'fluorophore' to emit it");
}

static bool refuse_conflict(const Node *node, ConflictKind kind, TurbidError *error) {
    return refuse_node(error, node, "%s", conflict_text(kind).chars);
}

static bool check_detectors(const Node *root, const Scene *scene, TurbidError *error) {
    for (const Detector *at = scene->detectors; at < scene->detectors + scene->detector_count; at++) {
        const Node *node = entry_of(root, "detectors", at->name);
        TRY(check_light(scene, at->light, false, node, error));
        if (!is_emitted(at->light)) continue;
        if (at->lag_count) return refuse_conflict(node_find(node, "g1"), EMISSION_WITH_G1, error);
        if (scene->derivative_count)
            return refuse_conflict(node_find(root, "derivatives"), EMISSION_WITH_DERIVATIVES, error);
    }
    return true;
}

static bool check_tallies(const Node *root, const Scene *scene, TurbidError *error) {
    for (const Tally *at = scene->tallies; at < scene->tallies + scene->tally_count; at++) {
        const Node *node = entry_of(root, "tallies", at->name);
        TRY(check_light(scene, at->light, at->quantity == QUANTITY_ABSORPTION, node, error));
        if (at->quantity == QUANTITY_SENSITIVITY && (is_emitted(at->light) || has_emission_detector(scene)))
            return refuse_conflict(node, EMISSION_WITH_SENSITIVITY, error);
    }
    return true;
}

bool fluorescence_finish(const Reader *reader, const Node *root, Scene *scene) {
    for (size_t i = 0; i < scene->media_count; i++)
        scene->has_fluorophores |= scene->media[i].fluorophore.is_given;
    for (const Medium *at = scene->media; at < scene->media + scene->media_count; at++)
        if (scene->has_fluorophores || at->band_count)
            TRY(check_medium(reader, at, entry_of(root, "media", at->name)));
    if (scene->has_fluorophores) TRY(check_shares(root, scene, reader->error));
    return check_detectors(root, scene, reader->error) && check_tallies(root, scene, reader->error);
}
