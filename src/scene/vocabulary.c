/* What config/ must know about a scene's keys, to hold them and to sweep them. */
#include "config/headings.h"
#include "config/words.h"
#include "scene/from_document.h"
#include "scene/swept_units.h"

#include <string.h>

bool is_scene_atlas(const Node *map) {
    return (map->depth == 1 && strcmp(map->key, "media") == 0) ||
           (map->depth == 2 && strcmp(map->key, "labels") == 0);
}

const char *const SCENE_FILE_KEYS[] = {
    "file",   "mua_file", "mus_file", "nodes", "elements", "element_labels",    "pattern", "phase_table",
    "orders", "profile",  "irf",      "table", "sizes",    "scattering_matrix", "angles",  NULL};

/* Of media, tallies, goals, tissues, files or datasets. */
static bool takes_name(const char *key) {
    static const char *const KEYS[] = {"medium",
                                       "fill",
                                       "tally",
                                       "label",
                                       "file",
                                       "dataset",
                                       "mua_file",
                                       "mua_dataset",
                                       "mus_file",
                                       "mus_dataset",
                                       "pattern",
                                       "phase_table",
                                       "table",
                                       "profile",
                                       "irf",
                                       "sizes",
                                       "scattering_matrix",
                                       "angles",
                                       NULL};
    const char *dot = strrchr(key, '.');
    if (strcmp(key, "importance") == 0) return true;
    return dot && (word_index(KEYS, dot + 1) >= 0 ||
                   strncmp(key, "geometry.labels.", strlen("geometry.labels.")) == 0);
}

/* A grating's keys are among them, since a source names those under `at`. */
const Vocabulary SCENE_VOCABULARY = {
    .rivals = WORD_LIST("mua", "absorbers", "mus", "musp", "mus", "scattering", "musp", "scattering", "g",
                        "phase_table", "density", "mus", "density", "musp", "density", "scattering", "mie",
                        "g", "mie", "phase_table", "scattering_matrix", "g", "scattering_matrix",
                        "phase_table", "scattering_matrix", "mie", "sizes", "radius", "sizes", "geometric_sd",
                        "fill", "file", "source", "sources"),
    .takes_name = takes_name,
    .maps_of_names =
        WORD_LIST("media", "sources", "detectors", "tallies", "regions", "at", "spectra", "absorbers"),
    .in_nanometres = WORD_LIST("wavelength"),
    .in_micrometres = ".mie.radius",
    .optional_texts = WORD_LIST("sources", "detectors", "tallies", "regions", "mc2", "file", "pattern",
                                "phase", "orders", "spread", "entry", "walls", "shape", "fill", "fresnel",
                                "reentry", "dataset", "polarization", "profile", "irf", "importance"),
    .numbers = {
        [DIMENSION_NONE] =
            WORD_LIST("g", "g2", "weight2", "n", "k", "n_above", "n_below", "n_outside", "na", "weight",
                      "seed", "direction", "blood", "saturation", "water", "fat", "melanin", "geometric_sd"),
        [DIMENSION_LENGTH] = WORD_LIST("thickness", "radius", "inner_radius", "waist", "rayleigh_range",
                                       "width", "height", "focus", "position", "end", "edge_1", "edge_2",
                                       "edge_3", "aperture", "spacing", "origin", "wavelength", "period"),
        [DIMENSION_PER_LENGTH] = WORD_LIST("mua", "mus", "musp", "musp_500", "baseline"),
        [DIMENSION_ANGLE] = WORD_LIST("half_angle", "divergence", "divergence_along", "azimuth_from",
                                      "azimuth_to", "phase", "theta", "phi"),
        [DIMENSION_TIME] = WORD_LIST("time_limit"),
        [DIMENSION_POWER] = WORD_LIST("power"),
    }};

const char *swept_key_units(const Scene *scene, const SweptKey *key) {
    /* The keys under a source's `at` are in the units of another result. */
    if (key->is_label || !key->is_numeric || strstr(key->name, ".at.")) return "";
    if (word_index(SCENE_VOCABULARY.in_nanometres, key->name) >= 0) return "nm";
    if (is_in_micrometres(&SCENE_VOCABULARY, key->name)) return "um";
    switch (key_dimension(&SCENE_VOCABULARY, key->name)) {
    case DIMENSION_LENGTH: return UNITS_NAMES[scene->units];
    case DIMENSION_PER_LENGTH: return scene->units == UNITS_MM ? "1/mm" : "1/cm";
    case DIMENSION_ANGLE: return "deg";
    case DIMENSION_TIME: return "ns";
    default: return ""; /* the only `power` that may be swept is an exponent */
    }
}
