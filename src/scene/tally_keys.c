/* The keys of a tally. */
#include "config/number.h"
#include "config/words.h"
#include "scene/axis_keys.h"
#include "scene/camera.h"
#include "scene/conflicts.h"
#include "scene/fluorescence_keys.h"
#include "scene/polarisation.h"
#include "scene/transform.h"
#include "sums/sums.h"

#include <inttypes.h>
#include <math.h>

static bool finish_axis(const Reader *reader, const Node *node, void *fields) {
    const Axis *axis = fields;
    const Node *culprit = node_later(node_find(node, "to"), node_find(node, "from"));
    if (axis->to <= axis->from)
        return refuse_node(reader->error, culprit, "'to' (%s) must be above 'from' (%s)",
                           real_text(axis->to).text, real_text(axis->from).text);
    return axis_width(axis) >= MIN_SIZE ||
           refuse_node(reader->error, node_later(culprit, node_find(node, "bins")),
                       "the bins must be at least %s wide", real_text(MIN_SIZE).text);
}

static bool is_absent_axis(const void *fields) { return ((const Axis *)fields)->bins == 0; }

#define BINS_KEY KEY(Axis, bins, COUNT_VALUE), .required = true, .least_count = 1, .most_count = MAX_AXIS_BINS

static const Key LINEAR_AXIS_KEYS[] = {
    {KEY(Axis, from, REAL_VALUE), .required = true, COORDINATE},
    {KEY(Axis, to, REAL_VALUE), .required = true, COORDINATE},
    {BINS_KEY},
    {0},
};

static const Key RADIAL_AXIS_KEYS[] = {
    {KEY(Axis, from, REAL_VALUE), .required = true, .most = MAX_LENGTH},
    {KEY(Axis, to, REAL_VALUE), .required = true, .most = MAX_LENGTH},
    {BINS_KEY},
    {KEY(Axis, center, POINT_VALUE), COORDINATE},
    {0},
};

static const Key ANGLE_AXIS_KEYS[] = {
    {KEY(Axis, from, REAL_VALUE), .required = true, .most = 90},
    {KEY(Axis, to, REAL_VALUE), .required = true, .most = 90},
    {BINS_KEY},
    {0},
};

#define AXIS_RECORD                                                                                          \
    .size = sizeof(Axis), .on_one_line = true, .finish = finish_axis, .is_absent = is_absent_axis
const Record LINEAR_AXIS_RECORD = {LINEAR_AXIS_KEYS, AXIS_RECORD};
static const Record RADIAL_AXIS_RECORD = {RADIAL_AXIS_KEYS, AXIS_RECORD};
static const Record ANGLE_AXIS_RECORD = {ANGLE_AXIS_KEYS, AXIS_RECORD};

/* Bins of these pairs would have no simple measure or meaning. */
static const AxisKind CLASHING_AXES[][2] = {{AXIS_R, AXIS_X},
                                            {AXIS_R, AXIS_Y},
                                            {AXIS_RADIUS, AXIS_X},
                                            {AXIS_RADIUS, AXIS_Y},
                                            {AXIS_RADIUS, AXIS_Z},
                                            {AXIS_RADIUS, AXIS_R},
                                            {AXIS_MODULATION, AXIS_TIME},
                                            {AXIS_SPATIAL_FREQUENCY, AXIS_X},
                                            {AXIS_SPATIAL_FREQUENCY, AXIS_MODULATION}};

bool check_frequencies(const Axis *axis, const Node *list, TurbidError *error) {
    for (uint64_t i = 1; i < axis->bins; i++)
        if (axis->frequencies[i] <= axis->frequencies[i - 1])
            return refuse_node(error, list, "the frequencies must ascend");
    return true;
}

static bool may_modulate_paths(const Tally *tally, size_t kind) {
    return kind == AXIS_MODULATION &&
           (tally->quantity == QUANTITY_FLUENCE || tally->quantity == QUANTITY_SENSITIVITY);
}

static bool check_quantity(const Scene *scene, const Tally *tally, const Node *node, TurbidError *error) {
    const GeometryKind *geometry = scene->geometry.kind;
    const Node *quantity = node_find(node, "quantity");
    if (is_on_surface(tally->quantity) && !geometry->has_surface)
        return refuse_node(error, quantity, "%s", conflict_text(INFINITE_WITH_EXIT_TALLIES).chars);
    if (is_on_surface(tally->quantity) && tally->quantity < QUANTITY_ESCAPE && !geometry->has_top_and_bottom)
        return refuse_node(error, quantity, "a %s has no top or bottom; use escape", geometry->name);
    for (size_t kind = AXIS_ANGLE; kind < AXIS_KINDS; kind++) {
        const Node *axis = node_find(node, AXIS_NAMES[kind]);
        if (axis && !is_on_surface(tally->quantity) && !may_modulate_paths(tally, kind))
            return refuse_node(error, axis, "only %sreflectance, transmittance and escape have this axis",
                               kind == AXIS_MODULATION ? "fluence, sensitivity, " : "");
        if (axis && is_frequency(kind) && !check_frequencies(&tally->axes[kind], axis, error)) return false;
    }
    return true;
}

/* Only a result holds a derived quantity. */
static bool read_quantity(const Reader *reader, const Key *key, const Node *node, void *owner) {
    const char *const *derived = QUANTITY_NAMES + QUANTITY_TEMPERATURE;
    if (!reads_stored(reader) || node->kind != NODE_TEXT || word_index(derived, node->text) < 0)
        return WORD_VALUE.read(reader, key, node, owner);
    ((Tally *)owner)->quantity = (Quantity)(QUANTITY_TEMPERATURE + word_index(derived, node->text));
    return true;
}

static void write_quantity(Writer *writer, const Key *key, const void *owner) {
    WORD_VALUE.write(writer, key, owner);
}

static const ValueType QUANTITY_VALUE = {read_quantity, write_quantity};

enum { GRID_VOXELS, GRID_ELEMENTS, GRID_BEYOND };
static const char *const GRIDS[] = {"voxels", "elements", "voxels_beyond", NULL};

static bool read_grid(const Reader *reader, const Key *key, const Node *node, void *owner) {
    (void)key;
    Tally *tally = owner;
    const Geometry *geometry = &scene_so_far(reader)->geometry;
    uint32_t grid;
    TRY(WORD_VALUE.read(reader, &(Key){.words = GRIDS}, node, &grid));
    if (grid != GRID_ELEMENTS && !geometry_has_voxels(geometry))
        return refuse_node(reader->error, node, "the geometry is not of voxels%s",
                           geometry_has_mesh(geometry) ? "; a mesh has 'grid: elements'" : "");
    if (grid == GRID_ELEMENTS && !geometry_has_mesh(geometry))
        return refuse_node(reader->error, node, "the geometry is not a mesh%s",
                           geometry_has_voxels(geometry) ? "; voxels have 'grid: voxels'" : "");
    tally->on_voxels = grid != GRID_ELEMENTS;
    tally->is_beyond = grid == GRID_BEYOND;
    if (grid == GRID_ELEMENTS) tally->axes[AXIS_ELEMENT] = counting_axis(geometry->element_count);
    return true;
}

static const char *grid_name(const Tally *tally) {
    return GRIDS[tally->is_beyond ? GRID_BEYOND : tally->on_voxels ? GRID_VOXELS : GRID_ELEMENTS];
}

static void write_grid(Writer *writer, const Key *key, const void *owner) {
    (void)key;
    write_plain(writer, grid_name(owner));
}

static const ValueType GRID_VALUE = {read_grid, write_grid};

static bool check_beside_grid(const Tally *tally, const Node *node, TurbidError *error) {
    if (tally->is_beyond && !is_on_surface(tally->quantity))
        return refuse_node(error, node_find(node, "grid"),
                           "only light that leaves comes to the voxels beyond");
    for (size_t kind = AXIS_X; kind < AXIS_KINDS; kind++)
        if (tally->axes[kind].bins && kind != AXIS_ELEMENT && !may_modulate_paths(tally, kind))
            return refuse_node(
                error, node_find(node, AXIS_NAMES[kind]),
                "beside 'grid: %s' the only axis is time, or for fluence and sensitivity also modulation",
                grid_name(tally));
    return !tally->overflow ||
           refuse_node(error, node_find(node, "overflow"), "no light is outside the %s", grid_name(tally));
}

static void take_axes_from_voxels(const Geometry *geometry, Tally *tally) {
    for (size_t i = 0; i < 3; i++)
        tally->axes[AXIS_X + i] =
            (Axis){.bins = geometry->size[i],
                   .from = geometry->origin[i],
                   .to = geometry->origin[i] + (double)geometry->size[i] * geometry->spacing[i]};
}

static bool add_detector_axis(const Scene *scene, Tally *tally, const Node *node, TurbidError *error) {
    const Node *quantity = node_find(node, "quantity");
    if (!scene->detector_count) return refuse_node(error, quantity, "sensitivity needs a detector");
    if (tally->overflow) return refuse_node(error, quantity, "sensitivity has no overflow");
    tally->axes[AXIS_DETECTOR] =
        counting_axis(scene->channel_count ? scene->channel_count : scene->detector_count);
    if (scene->channel_count) tally->axes[AXIS_SOURCE] = (Axis){0};
    return true;
}

static bool check_method(const Tally *tally, const Node *node, TurbidError *error) {
    const Node *method = node_find(node, "method"), *coefficient = node_find(node, "coefficient");
    const Node *reach = node_find(node, "reach"), *signal = node_find(node, "signal");
    if (tally->quantity != QUANTITY_SENSITIVITY) {
        const Node *stray = method ? method : coefficient ? coefficient : reach ? reach : signal;
        return !stray || refuse_node(error, stray, "only a sensitivity has this key");
    }
    const Axis *axes = tally->axes;
    if (is_adjoint(tally)) {
        if (tally->signal == SIGNAL_STEADY)
            return refuse_node(error, signal, "only 'method: replay' has this");
        if (is_on_elements(tally) && isfinite(tally->reach) && reach)
            return refuse_node(error, reach, "elements lie in no order, so fields on them are not cropped");
        return is_on_cells(tally) || (axes[AXIS_X].bins && axes[AXIS_Y].bins && axes[AXIS_Z].bins) ||
               refuse_node(error, method,
                           "the adjoint method multiplies two fields bin by bin, so its bins must be small "
                           "every way: give 'grid', or x, y and z");
    }
    const Node *stray = tally->coefficient == COEFFICIENT_MUA ? reach : coefficient;
    if (stray) return refuse_node(error, stray, "a sensitivity has this only with 'method: adjoint'");
    if (axes[AXIS_TIME].bins) stray = node_find(node, "time");
    if (axes[AXIS_MODULATION].bins) stray = node_find(node, "modulation");
    return !stray || tally->signal == SIGNAL_STEADY ||
           refuse_node(error, stray,
                       "a sensitivity has this only with 'method: adjoint', or with 'signal: steady'");
}

static bool finish_tally(const Reader *reader, const Node *node, void *fields) {
    Tally *tally = fields;
    const Axis *axes = tally->axes;
    const Scene *scene = scene_so_far(reader);
    tally->axes[AXIS_SOURCE] = scene_source_axis(scene);
    if (tally->quantity == QUANTITY_SENSITIVITY) TRY(add_detector_axis(scene, tally, node, reader->error));
    TRY(check_method(tally, node, reader->error));
    TRY(check_quantity(scene, tally, node, reader->error));
    TRY(polarisation_finish_tally(node, tally, reader->error));
    TRY(camera_finish_tally(node, tally, reader->error));
    if (is_on_cells(tally)) TRY(check_beside_grid(tally, node, reader->error));
    if (tally->on_voxels) take_axes_from_voxels(&scene->geometry, tally);
    for (size_t i = 0; i < sizeof CLASHING_AXES / sizeof *CLASHING_AXES; i++) {
        const char *one = AXIS_NAMES[CLASHING_AXES[i][0]], *other = AXIS_NAMES[CLASHING_AXES[i][1]];
        if (may_modulate_paths(tally, CLASHING_AXES[i][0]) && !is_adjoint(tally))
            continue; /* each gate has its part */
        if (axes[CLASHING_AXES[i][0]].bins && axes[CLASHING_AXES[i][1]].bins)
            return refuse_node(reader->error, node_later(node_find(node, one), node_find(node, other)),
                               "the axes '%s' and '%s' cannot be combined in one tally", one, other);
    }
    const Axis *frequencies = tally_frequencies(tally);
    double bins = frequencies ? TRANSFORM_PARTS * (double)frequencies->bins : 1; /* tally_bins could wrap */
    for (AxisKind kind = 0; kind < AXIS_KINDS; kind++) bins *= (double)axis_cells(tally, kind);
    /* The bins of an adjoint tally have no counters; adjoint_finish checks those of its fields. */
    if (bins <= (is_adjoint(tally) ? 0x1p50 : (double)MAX_TALLY_BINS)) return true;
    const double bytes = bins * (double)(sizeof(CounterSum) + sizeof(uint64_t));
    error_at(reader->error, node_latest_within(node)->origin, node,
             "%.0f bins would need at least %.0f GiB of memory, or %.0f ranks of 4 GiB with " OPTION(
                 "scoring") " events, but one tally may have %" PRIu64 " bins; split it along an axis",
             bins, floor(bytes / 0x1p30), ceil(bytes / 0x1p32), MAX_TALLY_BINS);
    return false;
}

#define AXIS_KEY(word, kind) .name = (word), .value = &RECORD_VALUE, .offset = offsetof(Tally, axes[kind])

static bool has_spatial_frequency(const void *tally) {
    return ((const Tally *)tally)->axes[AXIS_SPATIAL_FREQUENCY].bins;
}
static bool has_modulation(const void *tally) { return ((const Tally *)tally)->axes[AXIS_MODULATION].bins; }
static bool has_geometry_grid(const void *tally) { return is_on_cells(tally); }
static bool has_own_grid(const void *tally) { return !is_on_cells(tally) && !is_image(tally); }
static bool has_overflow(const void *tally) { return ((const Tally *)tally)->overflow; }
static bool reads_stokes(const void *tally) { return ((const Tally *)tally)->polarimeter.stokes; }
static bool reads_mueller(const void *tally) { return ((const Tally *)tally)->polarimeter.mueller; }
static bool is_analysed(const void *tally) { return has_analyser(&((const Tally *)tally)->polarimeter); }
static bool has_light(const void *tally) { return ((const Tally *)tally)->light; }
static bool has_method(const void *tally) { return is_adjoint(tally); }
static bool has_signal(const void *tally) { return ((const Tally *)tally)->signal; }

static const char *const SIGNALS[] = {"own", "steady", NULL};
static const char *const METHODS[] = {"replay", "adjoint", NULL}, *const COEFFICIENTS[] = {"mua", "musp",
                                                                                           NULL};

static const Key TALLY_KEYS[] = {
    {KEY(Tally, quantity, QUANTITY_VALUE), .required = true, .words = QUANTITY_NAMES},
    {KEY(Tally, light, LIGHT_VALUE), .is_written = has_light},
    {KEY(Tally, method, WORD_VALUE), .words = METHODS, .is_written = has_method},
    {KEY(Tally, coefficient, WORD_VALUE), .words = COEFFICIENTS, .is_written = has_method},
    {KEY(Tally, signal, WORD_VALUE), .words = SIGNALS, .is_written = has_signal},
    {KEY(Tally, reach, REAL_VALUE), .above_least = true, .most = INFINITY, .is_written = has_method},
    {KEY(Tally, camera, RECORD_VALUE), .record = &CAMERA_RECORD},
    {"stokes", &WORD_VALUE, offsetof(Tally, polarimeter.stokes), .words = STOKES_FRAME_NAMES,
     .rival = "mueller", .other_rival = "analyser", .is_written = reads_stokes},
    {"mueller", &WORD_VALUE, offsetof(Tally, polarimeter.mueller), .words = STOKES_FRAME_NAMES,
     .rival = "stokes", .other_rival = "analyser", .is_written = reads_mueller},
    {"analyser", &ANALYSER_VALUE, offsetof(Tally, polarimeter.analyser), .rival = "stokes",
     .other_rival = "mueller", .is_written = is_analysed},
    {"grid", &GRID_VALUE, .is_written = has_geometry_grid},
    {AXIS_KEY("time", AXIS_TIME), .record = &LINEAR_AXIS_RECORD},
    {AXIS_KEY("x", AXIS_X), .record = &LINEAR_AXIS_RECORD, .is_written = has_own_grid},
    {AXIS_KEY("y", AXIS_Y), .record = &LINEAR_AXIS_RECORD, .is_written = has_own_grid},
    {AXIS_KEY("z", AXIS_Z), .record = &LINEAR_AXIS_RECORD, .is_written = has_own_grid},
    {AXIS_KEY("r", AXIS_R), .record = &RADIAL_AXIS_RECORD},
    {AXIS_KEY("radius", AXIS_RADIUS), .record = &RADIAL_AXIS_RECORD},
    {AXIS_KEY("angle", AXIS_ANGLE), .record = &ANGLE_AXIS_RECORD},
    {FREQUENCIES_KEY("spatial_frequency", offsetof(Tally, axes[AXIS_SPATIAL_FREQUENCY])),
     .is_written = has_spatial_frequency},
    {FREQUENCIES_KEY("modulation", offsetof(Tally, axes[AXIS_MODULATION])), .is_written = has_modulation},
    {KEY(Tally, overflow, SWITCH_VALUE), .is_written = has_overflow},
    {0},
};

const Record TALLY_RECORD = {TALLY_KEYS, sizeof(Tally), .finish = finish_tally};
