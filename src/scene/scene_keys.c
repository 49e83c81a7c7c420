/* The keys at the top of a scene, with their defaults and limits. docs/scene.md describes every key. */
#include "config/number.h"
#include "scene/adjoint.h"
#include "scene/ambiguity.h"
#include "scene/camera.h"
#include "scene/channels.h"
#include "scene/conflicts.h"
#include "scene/derivatives.h"
#include "scene/detector_keys.h"
#include "scene/fluorescence_keys.h"
#include "scene/goals.h"
#include "scene/lifetime.h"
#include "scene/polarisation.h"
#include "scene/sharing.h"
#include "scene/snap.h"
#include "scene/source.h"
#include "scene/source_kind.h"
#include "scene/spectra_keys.h"
#include "scene/sweep.h"
#include "scene/thermal_keys.h"

#include <math.h>
#include <string.h>

static bool finish_roulette(const Reader *reader, const Node *node, void *fields) {
    const Roulette *roulette = fields;
    if (roulette->threshold <= roulette->survival) return true;
    return refuse_node(reader->error, node_later(node_find(node, "threshold"), node_find(node, "survival")),
                       "the threshold (%s) must not exceed the chance of survival (%s)",
                       real_text(roulette->threshold).text, real_text(roulette->survival).text);
}

#define DEFAULT_ROULETTE .threshold = 1e-4, .survival = 0.1

static const Key ROULETTE_KEYS[] = {
    {KEY(Roulette, threshold, REAL_VALUE), .most = 1},
    {KEY(Roulette, survival, REAL_VALUE), .above_least = true, .most = 1},
    {0},
};

static const Record ROULETTE_RECORD = {ROULETTE_KEYS, sizeof(Roulette), &(const Roulette){DEFAULT_ROULETTE},
                                       .on_one_line = true, .finish = finish_roulette};

static bool has_named_sources(const void *scene) { return ((const Scene *)scene)->sources[0].name[0]; }
static bool has_one_source(const void *scene) { return !has_named_sources(scene); }
static bool has_step_limit(const void *scene) { return ((const Scene *)scene)->step_limit; }
static bool has_wavelength(const void *scene) { return ((const Scene *)scene)->wavelength != 0; }
static bool has_spectra(const void *scene) { return ((const Scene *)scene)->spectrum_count; }
static bool has_bands(const void *scene) { return ((const Scene *)scene)->band_count; }
static bool has_mc2(const void *scene) { return ((const Scene *)scene)->mc2 != MC2_FLUX; }
static bool has_mc2_normalise(const void *scene) { return ((const Scene *)scene)->mc2_normalise; }
static bool has_mc2_detector(const void *scene) { return ((const Scene *)scene)->mc2_detector != 0; }
static bool has_power(const void *scene) { return ((const Scene *)scene)->power != 0; }
static bool has_detectors(const void *scene) { return ((const Scene *)scene)->detector_count; }
static bool has_rois(const void *scene) { return ((const Scene *)scene)->roi_count; }
static bool has_derivatives(const void *scene) { return ((const Scene *)scene)->derivative_count; }
static bool has_channels(const void *scene) { return ((const Scene *)scene)->channel_count; }
/* Without the key, an adjoint tally would be a goal. */
static bool has_goals(const void *scene) {
    return ((const Scene *)scene)->importance.goal_count || has_adjoint_tally(scene);
}
static bool has_records(const void *scene) { return ((const Scene *)scene)->records; }
static bool has_separate_sources(const void *scene) { return ((const Scene *)scene)->separate_sources; }
static bool relaunches(const void *scene) { return ((const Scene *)scene)->relaunch; }
static bool has_mc2_patterns(const void *scene) { return ((const Scene *)scene)->mc2_patterns; }
static bool has_sweep(const void *scene) { return ((const Scene *)scene)->sweep; }
static bool reuses_paths(const void *scene) {
    return has_sweep(scene) && ((const Scene *)scene)->sweep->reuses_paths;
}

static bool check_launches(const Node *root, const Scene *scene, TurbidError *error) {
    if (scene->relaunch && scene->mc2_patterns)
        return refuse_node(error, node_later(node_find(root, "relaunch"), node_find(root, "mc2_patterns")),
                           "%s", conflict_text(RELAUNCH_WITH_MC2_PATTERNS).chars);
    for (size_t i = 0; i < scene->tally_count; i++)
        if (scene->tallies[i].quantity == QUANTITY_SENSITIVITY && has_negative_source(scene))
            return refuse_node(error, node_find(node_find(root, "tallies"), scene->tallies[i].name), "%s",
                               conflict_text(SENSITIVITY_WITH_NEGATIVE_LIGHT).chars);
    return true;
}

/* The defaults that depend on other keys. */
static bool choose_defaults(const Reader *reader, const Node *root, Scene *scene) {
    TRY(optodes_snap(root, scene, reader->error));
    TRY(detectors_place(reader, root, scene));
    TRY(cameras_place(root, scene, reader->error));
    if (!scene->step_limit) scene->step_limit = default_step_limit(scene);
    return true;
}

static bool check_sources(const Node *root, const Scene *scene, TurbidError *error) {
    for (const Source *source = scene->sources; source < scene->sources + scene->source_count; source++)
        if (source->kind->check_in_scene)
            TRY(source->kind->check_in_scene(scene, source, source_node(root, source), error));
    return check_launches(root, scene, error);
}

/* An axis that changes nothing is not stored. */
static void drop_idle_axes(Scene *scene) {
    for (Source *source = scene->sources; source < scene->sources + scene->source_count; source++)
        if (!has_azimuths(source) && !scene_is_polarised(scene))
            memset(source->x_axis, 0, sizeof source->x_axis);
}

static bool finish_scene(const Reader *reader, const Node *node, void *fields) {
    Scene *scene = fields;
    const GeometryKind *kind = scene->geometry.kind;
    drop_idle_axes(scene);
    if (!reads_stored(reader)) TRY(ambiguity_check(node, scene, reader->error));
    if (kind->finish_scene) TRY(kind->finish_scene(reader, node, scene));
    TRY(fluorescence_finish(reader, node, scene));
    if (!reads_stored(reader) && !scene_input(reader)->heads_sweep) TRY(choose_defaults(reader, node, scene));
    TRY(check_sources(node, scene, reader->error));
    if (scene->records && !scene->detector_count)
        return refuse_node(reader->error, node_find(node, "records"), "they need detectors");
    if (!scene->source_count) return refuse_node(reader->error, node_find(node, "sources"), "there are none");
    TRY(polarisation_check(node, scene, reader->error));
    return adjoint_finish(reader, node, scene);
}

#define SOURCES                                                                                              \
    .offset = offsetof(Scene, sources), .count_offset = offsetof(Scene, source_count), .required = true,     \
    .record = &SOURCE_RECORD

static const Key SCENE_KEYS[] = {
    {KEY(Scene, units, WORD_VALUE), .required = true, .words = UNITS_NAMES},
    {KEY(Scene, photons, COUNT_VALUE), .least_count = 1, .most_count = MAX_PHOTONS},
    {KEY(Scene, seed, COUNT_VALUE), .most_count = UINT64_MAX},
    {KEY(Scene, roulette, RECORD_VALUE), .record = &ROULETTE_RECORD},
    {KEY(Scene, time_limit, REAL_VALUE), .above_least = true, .most = INFINITY},
    {KEY(Scene, step_limit, COUNT_VALUE), .least_count = 1, .most_count = MAX_STEP_LIMIT,
     .is_written = has_step_limit},
    {KEY(Scene, wavelength, REAL_VALUE), WAVELENGTH, .is_written = has_wavelength},
    {KEY(Scene, spectra, NAMED_RECORDS_VALUE), .record = &SPECTRUM_RECORD,
     .count_offset = offsetof(Scene, spectrum_count), .most_count = MAX_SPECTRA, .is_written = has_spectra},
    {KEY(Scene, bands, NAMED_RECORDS_VALUE), .record = &BAND_RECORD,
     .count_offset = offsetof(Scene, band_count), .most_count = MAX_BANDS, .is_written = has_bands},
    {KEY(Scene, media, NAMED_RECORDS_VALUE), .required = true, .record = &MEDIUM_RECORD,
     .count_offset = offsetof(Scene, media_count), .most_count = MAX_ATLAS_KEYS},
    {KEY(Scene, geometry, RECORD_VALUE), .required = true, .record = &GEOMETRY_RECORD},
    {"source", &ONE_RECORD_VALUE, SOURCES, .rival = "sources", .is_written = has_one_source},
    {"sources", &NAMED_RECORDS_VALUE, SOURCES, .rival = "source", .most_count = MAX_SOURCES,
     .is_written = has_named_sources},
    {KEY(Scene, separate_sources, SWITCH_VALUE), .is_written = has_separate_sources},
    {KEY(Scene, relaunch, SWITCH_VALUE), .is_written = relaunches},
    {KEY(Scene, mc2, WORD_VALUE), .words = MC2_NAMES, .is_written = has_mc2},
    {KEY(Scene, mc2_normalise, WORD_VALUE), .words = (const char *const[]){"all", "none", "inside", NULL},
     .is_written = has_mc2_normalise},
    {KEY(Scene, mc2_detector, REAL_VALUE), .least = -1, .most = MAX_DETECTORS,
     .is_written = has_mc2_detector},
    {KEY(Scene, mc2_patterns, SWITCH_VALUE), .is_written = has_mc2_patterns},
    {KEY(Scene, power, REAL_VALUE), .above_least = true, .most = 1e30, .is_written = has_power},
    {KEY(Scene, detectors, NAMED_RECORDS_VALUE), .record = &DETECTOR_RECORD,
     .count_offset = offsetof(Scene, detector_count), .most_count = MAX_DETECTORS,
     .is_written = has_detectors},
    {"channels", &CHANNELS_VALUE, .most_count = MAX_CHANNELS, .is_written = has_channels},
    {KEY(Scene, records, COUNT_VALUE), .most_count = 1000000000, .is_written = has_records},
    {KEY(Scene, tallies, NAMED_RECORDS_VALUE), .record = &TALLY_RECORD,
     .count_offset = offsetof(Scene, tally_count), .most_count = MAX_TALLIES},
    {"regions", &NAMED_RECORDS_VALUE, offsetof(Scene, rois), .record = &ROI_RECORD,
     .count_offset = offsetof(Scene, roi_count), .most_count = MAX_ROIS, .is_written = has_rois},
    {KEY(Scene, derivatives, DERIVATIVES_VALUE), .count_offset = offsetof(Scene, derivative_count),
     .most_count = MAX_DERIVATIVES, .is_written = has_derivatives},
    {KEY(Scene, importance, IMPORTANCE_VALUE), .is_written = has_goals},
    {KEY(Scene, heat, RECORD_VALUE), .record = &HEAT_RECORD},
    {"sweep", &SWEEP_VALUE, .is_written = has_sweep},
    {"reuse_paths", &REUSE_PATHS_VALUE, .is_written = reuses_paths},
    {"shared_places", &SHARED_PLACES_VALUE, .is_written = has_shared_places},
    {0},
};

static const Scene DEFAULT_SCENE = {
    .photons = 1000000, .seed = 1, .roulette = {DEFAULT_ROULETTE}, .time_limit = INFINITY};

static const Record ROOT_RECORD = {SCENE_KEYS, sizeof(Scene), .defaults = &DEFAULT_SCENE,
                                   .finish = finish_scene};

bool scene_read_tree(const SceneInput *input, const Node *root, Scene *scene, TurbidError *error) {
    SceneInput context = *input;
    context.scene = scene;
    *scene = (Scene){0};
    return record_read(&(Reader){.error = error, .context = &context}, &ROOT_RECORD, root, scene);
}

void scene_write_keys(Writer *writer) { record_write(writer, &ROOT_RECORD, written_scene(writer)); }
