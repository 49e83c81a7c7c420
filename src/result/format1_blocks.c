/* Frozen: see format1.h. */
#include "result/format1.h"

#include "geometry/cylinder/cylinder.h"
#include "scene/geometry_kind.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const double WEIGHT = 0x1p-48;

/* The axes that have bins, slowest first. */
static const AxisKind AXES[] = {AXIS_SOURCE, AXIS_DETECTOR, AXIS_TIME,   AXIS_X,    AXIS_Y,
                                AXIS_Z,      AXIS_R,        AXIS_RADIUS, AXIS_ANGLE};
enum { AXIS_COUNT = sizeof AXES / sizeof *AXES };

typedef struct {
    const Scene *scene;
    bool is_known; /* if not, the scene stands for another point of its sweep */
    uint64_t sources, regions;
    double hop, loss; /* the longest hop, and the most weight lost in one */
    bool hops_grow;
    Block *blocks; /* may be NULL */
    size_t count;
    uint64_t counters;
} Cursor;

static void find_reach(Cursor *at) {
    const Geometry *geometry = &at->scene->geometry;
    const bool is_layers = geometry_has_layers(geometry), is_voxels = geometry_has_voxels(geometry);
    const double *spacing = geometry->spacing;
    double size = strcmp(geometry_kind(geometry)->name, "cylinder") == 0 ? 2 * cylinder_radius(geometry) : 0;
    bool is_endless = false;
    for (size_t i = 0; is_layers && i < geometry->layer_count; i++) {
        is_endless = isinf(geometry->layers[i].thickness);
        if (!is_endless) size += geometry->layers[i].thickness;
    }
    const double limit =
        is_voxels ? sqrt(spacing[0] * spacing[0] + spacing[1] * spacing[1] + spacing[2] * spacing[2])
                  : fmax(8 * size, is_endless || size == 0 ? 64 : 0);
    for (size_t i = 0; i < at->regions; i++) {
        const size_t own = is_layers ? geometry->layers[i].medium : geometry->medium;
        const Medium *medium = &at->scene->media[is_voxels ? geometry->tissues[i].medium : own];
        const double longest = fmin(medium->mus > 0 ? 5.545177444479562 / medium->mus : INFINITY,
                                    medium->mua > 0 ? 0.5 / medium->mua : INFINITY);
        at->hops_grow |= !is_voxels && longest > limit;
        at->hop = fmax(at->hop, fmin(longest, limit));
        at->loss = fmax(at->loss, fmin(longest, limit) * medium->mua);
    }
    if (!is_voxels || !geometry->has_coefficients) return;
    at->hop = limit;
    at->loss = 0.5;
}

static double quantum_for(const Cursor *at, double largest) {
    int exponent;
    frexp(fmax(largest, 0x1p-70) * 1.001, &exponent);
    return at->is_known ? ldexp(1, exponent - 31) : NAN;
}

static bool is_along_paths(const Tally *tally) {
    return tally->quantity == QUANTITY_ABSORPTION || tally->quantity == QUANTITY_FLUENCE ||
           tally->quantity == QUANTITY_SENSITIVITY;
}

static double tally_quantum(const Cursor *at, const Tally *tally) {
    if (!is_along_paths(tally)) return WEIGHT;
    return quantum_for(at, tally->quantity == QUANTITY_ABSORPTION ? at->loss : at->hop);
}

static double sine(double degrees) {
    const double x = degrees * (M_PI / 180);
    double sum = 1;
    for (uint32_t power = 24; power; power -= 2) sum = 1 - sum * x * x / (power * (power + 1));
    return fmax(fmin(x * sum, 1), -1);
}

static double measure(AxisKind kind, double inner, double outer) {
    const double width = outer - inner;
    if (kind == AXIS_ANGLE) return sine((inner + outer) / 2) * sine(width / 2);
    if (kind == AXIS_RADIUS) return (inner * inner + inner * outer + outer * outer) * width;
    return kind == AXIS_R ? (inner + outer) * width : width;
}

static double edge(const Axis *axis, uint64_t bin) {
    return bin == axis->bins ? axis->to
                             : axis->from + (axis->to - axis->from) * (double)bin / (double)axis->bins;
}

/* Of a bin, by measure, that lies in a region. */
static double share(const Axis *axis, const Roi *roi, AxisKind kind, uint64_t bin) {
    const double low = edge(axis, bin), high = edge(axis, bin + 1);
    const double from = fmax(low, roi->from[kind]), to = fmin(high, roi->to[kind]);
    const double part = (to - from) / (high - low);
    if (part < 1e-9) return 0;
    return part > 1 - 1e-9 ? 1 : measure(kind, from, to) / measure(kind, low, high);
}

static uint64_t nearest_bin(const Axis *axis, double position) {
    const double bin = (position - axis->from) / (axis->to - axis->from) * (double)axis->bins;
    return (uint64_t)fmin(fmax(bin, 0), (double)(axis->bins - 1));
}

static double largest_share(const Axis *axis, const Roi *roi, AxisKind kind) {
    uint64_t first = nearest_bin(axis, roi->from[kind]), end = nearest_bin(axis, roi->to[kind]) + 1;
    while (first < end && share(axis, roi, kind, first) == 0) first++;
    while (first < end && share(axis, roi, kind, end - 1) == 0) end--;
    if (first >= end || end - first > 2) return 1;
    return fmax(share(axis, roi, kind, first), share(axis, roi, kind, end - 1));
}

static double roi_quantum(const Cursor *at, const Roi *roi) {
    const Tally *tally = &at->scene->tallies[roi->tally];
    const int step_bits = 64 - __builtin_clzll(at->scene->step_limit | UINT64_C(1) << 18);
    const bool grows = is_along_paths(tally) && at->hops_grow;
    double quantum = ldexp(tally_quantum(at, tally), (grows ? 68 : 32 + step_bits) - 80);
    for (size_t i = 0; i < AXIS_COUNT; i++)
        if (tally->axes[AXES[i]].bins) quantum *= largest_share(&tally->axes[AXES[i]], roi, AXES[i]);
    return at->is_known ? quantum : NAN;
}

/* The name is the three texts joined. */
static void append(Cursor *at, const char *group, const char *owner, const char *part, Block block) {
    snprintf(block.name, sizeof block.name, "%s%s%s", group, owner, part);
    block.first = at->counters;
    at->counters += block_size(&block);
    if (at->blocks) at->blocks[at->count] = block;
    at->count++;
}

static Block list_of(uint64_t size, double quantum) {
    return (Block){.rank = 1, .shape = {size}, .quantum = quantum};
}

static void append_tally(Cursor *at, const char *group, const char *owner, const char *part,
                         const Tally *tally, double quantum) {
    Block block = {.quantum = quantum};
    for (size_t i = 0; i < AXIS_COUNT; i++) {
        const AxisKind kind = AXES[i];
        const bool is_padded = tally->on_voxels ? kind == AXIS_X || kind == AXIS_Y || kind == AXIS_Z
                                                : tally->overflow && kind != AXIS_SOURCE;
        if (tally->axes[kind].bins) block.shape[block.rank++] = tally->axes[kind].bins + is_padded;
    }
    const uint64_t frequencies = tally->axes[AXIS_SPATIAL_FREQUENCY].bins + tally->axes[AXIS_MODULATION].bins;
    if (frequencies) block.shape[block.rank++] = frequencies;
    if (frequencies || !block.rank) block.shape[block.rank++] = frequencies ? 3 : 1;
    append(at, group, owner, part, block);
    const uint64_t detectors = tally->axes[AXIS_DETECTOR].bins;
    const uint64_t cells = detectors ? at->sources * detectors : 1;
    char outside[32];
    snprintf(outside, sizeof outside, "%s/outside", part);
    append(at, group, owner, outside, list_of(cells * (frequencies ? 3 * frequencies : 1), quantum));
}

/* Of the power, the packets, the time of flight and the modulation, those from `first` up to `end`. */
static void append_detectors(Cursor *at, size_t first, size_t end) {
    static const char *const PARTS[] = {"/power", "/packets", "/time_of_flight", "/modulated"};
    for (size_t i = 0; i < at->scene->detector_count; i++)
        for (size_t part = first; part < end; part++) {
            const Detector *detector = &at->scene->detectors[i];
            Tally tally = {.axes[AXIS_SOURCE].bins = at->scene->separate_sources ? at->sources : 0};
            if (part == 2) tally.axes[AXIS_TIME] = detector->time;
            if (part == 3) tally.axes[AXIS_MODULATION] = detector->modulation;
            if (part < 2 || tally.axes[AXIS_TIME].bins || tally.axes[AXIS_MODULATION].bins)
                append_tally(at, "detectors/", detector->name, PARTS[part], &tally, part == 1 ? 1 : WEIGHT);
        }
}

/* Returns the count of blocks. */
static size_t lay_out(const Scene *scene, bool is_known, Block *blocks) {
    const Geometry *geometry = &scene->geometry;
    const bool is_layers = geometry_has_layers(geometry), is_voxels = geometry_has_voxels(geometry);
    Cursor at = {scene, is_known, scene->separate_sources ? scene->source_count : 1,
                 is_layers ? geometry->layer_count : 1, .blocks = blocks};
    if (is_voxels) at.regions = geometry->tissue_count;
    find_reach(&at);
    append(&at, "balance", "", "", list_of(is_layers || is_voxels ? 8 : 6, WEIGHT));
    if (is_layers || is_voxels) append(&at, "tissues", "", "", list_of(at.regions, WEIGHT));
    const double *spacing = geometry->spacing;
    const Block paths = {.rank = 3,
                         .shape = {at.sources, at.regions, 2},
                         .quantum = ldexp(quantum_for(&at, spacing[0] + spacing[1] + spacing[2]), -14)};
    for (size_t i = 0; is_voxels && i < scene->detector_count; i++)
        append(&at, "detectors/", scene->detectors[i].name, "/paths", paths);
    bool powers_lead = false;
    for (size_t i = 0; i < scene->tally_count; i++)
        powers_lead |= scene->tallies[i].quantity == QUANTITY_SENSITIVITY;
    append_detectors(&at, 0, powers_lead);
    append_detectors(&at, powers_lead, 4);
    for (size_t i = 0; i < scene->roi_count; i++) {
        const Roi *roi = &scene->rois[i];
        append(&at, "regions/", roi->name, "", list_of(at.sources, roi_quantum(&at, roi)));
    }
    for (size_t i = 0; i < scene->tally_count; i++) {
        const Tally *tally = &scene->tallies[i];
        append_tally(&at, "tallies/", tally->name, "", tally, tally_quantum(&at, tally));
    }
    return at.count;
}

static void note_quanta(BlockTable *table, uint64_t point) {
    for (size_t i = 0; i < table->count; i++)
        table->quanta[point * table->count + i] = table->blocks[i].quantum;
}

static uint64_t inner_points(const SweepGrid *grid, const bool is_inner[MAX_SWEEP_AXES]) {
    uint64_t points = 1;
    for (uint32_t axis = 0; axis < grid->axis_count; axis++) points *= is_inner[axis] ? grid->sizes[axis] : 1;
    return points;
}

/* Points go through the inner axes fastest. Where they share paths, the paths' own row comes first. */
static void order_rows(const SweepGrid *grid, const bool is_inner[MAX_SWEEP_AXES], BlockTable *table) {
    const uint64_t group = inner_points(grid, is_inner), shares = table->part_rows > 1;
    for (uint64_t point = 0; point < table->points; point++) {
        uint64_t numbers[2] = {0}, stride = table->points; /* among the outer axes, and the inner */
        for (uint32_t axis = 0; axis < grid->axis_count; axis++) {
            stride /= grid->sizes[axis];
            numbers[is_inner[axis]] =
                numbers[is_inner[axis]] * grid->sizes[axis] + point / stride % grid->sizes[axis];
        }
        uint64_t *owners = table->owners + numbers[0] * (group + shares);
        owners[shares + numbers[1]] = point;
        if (shares && !numbers[1]) *owners = table->points + point;
    }
}

static bool scene_table(const Scene *scene, BlockTable *table) {
    const Sweep *sweep = scene->sweep;
    bool is_inner[MAX_SWEEP_AXES] = {false};
    for (uint32_t i = 0; sweep && sweep->reuses_paths && i < sweep->grid.key_count; i++)
        is_inner[sweep->grid.keys[i].axis] |= fnmatch("media.*.mua", sweep->grid.keys[i].name, 0) == 0;
    const uint64_t points = scene_points(scene), group = sweep ? inner_points(&sweep->grid, is_inner) : 1;
    *table = (BlockTable){.count = lay_out(scene, true, NULL),
                          .parts = points / group,
                          .part_rows = sweep && sweep->reuses_paths ? 1 + group : 1,
                          .has_counts = sweep != NULL,
                          .points = points,
                          .quantum_rows = points};
    if (!table_allocate(table)) return false;
    if (sweep) order_rows(&sweep->grid, is_inner, table);
    lay_out(scene, false, table->blocks);
    for (uint64_t point = 1; point < points; point++) note_quanta(table, point);
    return format1_point_quanta(scene, 0, table);
}

bool format1_point_quanta(const Scene *scene, uint64_t point, BlockTable *table) {
    const uint64_t counters = point ? table_counters(table) : 0;
    if (lay_out(scene, true, NULL) != table->count) return false;
    lay_out(scene, true, table->blocks);
    note_quanta(table, point);
    return !point || table_counters(table) == counters;
}

static bool leaves_modes_alone(const SweptKey *key) {
    return key->is_label || fnmatch("grating.layers.*.thickness", key->name, 0) == 0 ||
           fnmatch("grating.n_below*", key->name, 0) == 0 || strcmp("light.polarization", key->name) == 0;
}

static bool grating_table(const GratingSweep *gratings, BlockTable *table) {
    *table = (BlockTable){.count = 3,
                          .parts = gratings->points,
                          .part_rows = 1,
                          .has_counts = true,
                          .points = gratings->points,
                          .quantum_rows = 1};
    if (!table_allocate(table)) return false;
    const OrderBox box = gratings->box;
    const Block orders = {
        .rank = 3,
        .shape = {(uint64_t)(box.last[0] - box.first[0]) + 1, (uint64_t)(box.last[1] - box.first[1]) + 1, 2},
        .quantum = QUANTUM_OF_BITS};
    Cursor at = {.blocks = table->blocks};
    append(&at, "eigenproblems", "", "", list_of(2, 1));
    append(&at, "totals", "", "", list_of(2, QUANTUM_OF_BITS));
    append(&at, "orders", "", "", orders);
    note_quanta(table, 0);
    const SweepGrid *grid = grating_input_grid(gratings->input);
    bool is_inner[MAX_SWEEP_AXES] = {false};
    for (uint32_t axis = 0; axis < grid->axis_count; axis++) is_inner[axis] = true;
    for (const SweptKey *key = grid->keys; key < grid->keys + grid->key_count; key++)
        is_inner[key->axis] &= leaves_modes_alone(key);
    order_rows(grid, is_inner, table);
    return true;
}

bool format1_table(const Result *result, BlockTable *table) {
    return result->kind == PROBLEM_GRATING ? grating_table(&result->gratings, table)
                                           : scene_table(&result->scene, table);
}
