#include "scene/polarisation.h"

#include "config/number.h"
#include "scene/adjoint.h"
#include "scene/fluorescence.h"
#include "scene/phase.h"
#include "scene/source.h"
#include "scene/vector.h"

#include <math.h>

/* A degree of polarisation may pass 1 by this, as that of [1, 0.70711, 0.70711, 0] does. */
static const double TYPED_ROUNDING = 1e-4;

const char *const STOKES_FRAME_NAMES[] = {"none", "fixed", "meridian", NULL};

bool has_mueller_tally(const Scene *scene) {
    for (size_t i = 0; i < scene->tally_count; i++)
        if (scene->tallies[i].polarimeter.mueller) return true;
    return false;
}

bool scene_is_polarised(const Scene *scene) {
    bool is_polarised = false;
    for (size_t i = 0; i < scene->source_count; i++) is_polarised |= has_stokes(&scene->sources[i]);
    for (size_t i = 0; i < scene->tally_count; i++)
        is_polarised |= reads_polarisation(&scene->tallies[i].polarimeter);
    for (size_t i = 0; i < scene->detector_count; i++)
        is_polarised |= reads_polarisation(&scene->detectors[i].polarimeter);
    return is_polarised;
}

static bool read_parameters(const Reader *reader, const Node *node, double stokes[STOKES_PARAMETERS]) {
    static const Key PARAMETER = {.least = -1e30, .most = 1e30};
    TRY(expect_kind(node, NODE_LIST, "a Stokes vector [I, Q, U, V]", reader->error));
    if (node->count != STOKES_PARAMETERS)
        return refuse_node(reader->error, node, "expected four numbers [I, Q, U, V], not %zu", node->count);
    double *parameter = stokes;
    for (const Node *item = node->first; item; item = item->next)
        TRY(REAL_VALUE.read(reader, &PARAMETER, item, parameter++));
    if (!(stokes[0] > 0)) return refuse_node(reader->error, node, "I, the first number, must be above 0");
    const double degree = sqrt(dot_product(stokes + 1, stokes + 1)) / stokes[0];
    return degree <= 1 + TYPED_ROUNDING ||
           refuse_node(reader->error, node_latest_within(node),
                       "this is more than fully polarised: sqrt(Q^2 + U^2 + V^2) is %.5g times I", degree);
}

static bool read_stokes(const Reader *reader, const Key *key, const Node *node, void *owner) {
    return read_parameters(reader, node, key_field(key, owner));
}

static void write_stokes(Writer *writer, const Key *key, const void *owner) {
    write_real_list(writer, key_value(key, owner), STOKES_PARAMETERS);
}

static bool read_analyser(const Reader *reader, const Key *key, const Node *node, void *owner) {
    Analyser *analyser = key_field(key, owner);
    analyser->is_linear = node->kind != NODE_LIST;
    if (!analyser->is_linear) return read_parameters(reader, node, analyser->stokes);
    return expect_kind(node, NODE_TEXT, "an angle, or the Stokes vector that it passes", reader->error) &&
           REAL_VALUE.read(reader, &(Key){.least = -360, .most = 360}, node, &analyser->angle);
}

static void write_analyser(Writer *writer, const Key *key, const void *owner) {
    const Analyser *analyser = key_value(key, owner);
    if (analyser->is_linear)
        write_plain(writer, real_text(analyser->angle).text);
    else
        write_real_list(writer, analyser->stokes, STOKES_PARAMETERS);
}

const ValueType STOKES_VECTOR_VALUE = {read_stokes, write_stokes},
                ANALYSER_VALUE = {read_analyser, write_analyser};

bool polarisation_finish_tally(const Node *node, Tally *tally, TurbidError *error) {
    const Polarimeter *meter = &tally->polarimeter;
    if (!reads_polarisation(meter)) return true;
    const Node *key = node_find(node, meter->mueller ? "mueller" : meter->stokes ? "stokes" : "analyser");
    if (tally->quantity == QUANTITY_SENSITIVITY)
        return refuse_node(error, key,
                           "a sensitivity is that of a detector's signal; give the detector an 'analyser'");
    if (tally->quantity == QUANTITY_ABSORPTION)
        return refuse_node(error, key, "absorbed energy has no polarisation; use a tally of fluence");
    if (has_analyser(meter)) return true;
    if (tally->overflow)
        return refuse_node(error, node_later(key, node_find(node, "overflow")),
                           "'overflow' accounts for power, and Q, U and V are differences of it");
    tally->axes[AXIS_STOKES] = counting_axis(STOKES_PARAMETERS);
    if (meter->mueller) tally->axes[AXIS_INCIDENT] = counting_axis(STOKES_PARAMETERS);
    return true;
}

static bool check_media(const Node *root, const Scene *scene, TurbidError *error) {
    for (size_t i = 0; i < lit_region_count(scene); i++) {
        const Medium lit = lit_region_medium(scene, i), *medium = &lit;
        const bool scatters = medium->mus > 0 || scene->geometry.has_coefficients;
        if (!scatters || medium->depolarises || medium_has_matrix(medium)) continue;
        const Node *node = node_find(node_find(root, "media"), medium->name);
        return refuse_node(
            error, node ? node : root,
            "the light is polarised, and a phase function does not say what scattering does to "
            "that; give 'mie' or 'scattering_matrix', or 'depolarises: true'");
    }
    return scene->geometry.scattering_plane == PLANE_NONE ||
           refuse_node(error, node_find(node_find(root, "geometry"), "scattering_plane"),
                       "the light is polarised, and a scattering matrix holds only for scattering in space");
}

static bool check_source(const Scene *scene, const Source *source, const Node *node, TurbidError *error) {
    if (source->entry == ENTRY_WINDOW)
        return refuse_node(error, node_find(node, "entry"),
                           "a window reflects as if the light stayed unpolarised; without this key polarised "
                           "light is followed through it");
    if (!has_mueller_tally(scene)) return true;
    if (source->orders.rows)
        return refuse_node(error, node,
                           "a Mueller matrix needs light of every polarisation, and a grating's orders are "
                           "those of one");
    return is_zero_vector(source->stokes + 1) ||
           refuse_node(error, node_find(node, "stokes"),
                       "a Mueller matrix needs light of every polarisation, so the source must have none");
}

bool polarisation_check(const Node *root, const Scene *scene, TurbidError *error) {
    if (!scene_is_polarised(scene)) return true;
    for (const Source *source = scene->sources; source < scene->sources + scene->source_count; source++)
        TRY(check_source(scene, source, source_node(root, source), error));
    for (size_t i = 0; i < scene->detector_count && has_adjoint_tally(scene); i++)
        if (has_analyser(&scene->detectors[i].polarimeter))
            return refuse_node(
                error,
                node_find(node_find(node_find(root, "detectors"), scene->detectors[i].name), "analyser"),
                "the adjoint method multiplies two diffuse fields, and an analyser's signal also depends on "
                "the light that has kept its polarisation; use 'method: replay'");
    return check_media(root, scene, error);
}
