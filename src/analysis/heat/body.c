#include "analysis/heat/body.h"

#include <stdlib.h>

/* The share of a tally's rings that may differ around the axis, as those that a staircase cuts do. */
static const double MOST_UNEVEN_RINGS = 0.05;

/* The work arrays of the solver hold each cell's properties until the equation is built. */
typedef struct {
    Body *body;
    float *shares;            /* of tissue */
    float *conductivities[3]; /* of the whole cell along each axis */
    size_t uneven_rings;
} Builder;

static const Thermal *thermal_at(const Samples *samples, size_t index) {
    const Medium *medium = samples->materials[index].medium;
    return medium ? &medium->thermal : NULL;
}

/* The tissue in each line of samples conducts in series, and the lines side by side. A line that is partly
 * outside is shorter, since the cell's temperature is that of its tissue. */
static double conductivity_along(const Samples *samples, size_t axis) {
    const size_t *counts = samples->counts, length = counts[axis];
    const size_t stride = axis == 2 ? 1 : axis == 1 ? counts[2] : counts[1] * counts[2];
    double conductance = 0, filled = 0, lines = 0;
    for (size_t first = 0; first < samples->count; first++) {
        if (first / stride % length) continue;
        double resistance = 0, tissue = 0;
        for (size_t i = 0; i < length; i++) {
            const Thermal *thermal = thermal_at(samples, first + i * stride);
            resistance += thermal ? 1 / thermal->conductivity : 0;
            tissue += thermal != NULL;
        }
        conductance += tissue > 0 ? tissue / resistance : 0;
        filled += tissue;
        lines += tissue > 0;
    }
    return filled > 0 ? conductance * lines / filled * (double)(length * length) / (double)samples->count : 0;
}

static bool is_round(const Samples *samples) {
    const size_t step = samples->counts[2];
    for (size_t i = 0; i < samples->count; i++) {
        if (i / step % samples->counts[1] == 0) continue;
        const Thermal *one = thermal_at(samples, i), *other = thermal_at(samples, i - step);
        if (one != other &&
            (!one || !other || one->conductivity != other->conductivity ||
             one->heat_capacity != other->heat_capacity || one->perfusion != other->perfusion))
            return false;
    }
    return true;
}

/* By Boyer and Moore's vote; NULL if no sample is of tissue. */
static const Medium *main_medium(const Samples *samples) {
    const Medium *chosen = NULL;
    for (size_t i = 0, lead = 0; i < samples->count; i++) {
        const Medium *medium = samples->materials[i].medium;
        if (!medium) continue;
        if (!lead) chosen = medium;
        lead = medium == chosen ? lead + 1 : lead - 1;
    }
    return chosen;
}

static bool is_bin(const HeatGrid *grid, const size_t at[3]) {
    for (size_t i = 0; i < 3; i++)
        if (at[i] < grid->first[i] || at[i] >= grid->first[i] + grid->space.axes[i].bins) return false;
    return true;
}

/* Far from a steady source T goes as exp(-r / delta) / r. This is the conductance that gives that slope. */
static double far_conductance(const HeatGrid *grid, const size_t at[3], size_t end, const Thermal *thermal) {
    const size_t axis = end % 3, side = end / 3;
    double offsets[3];
    for (size_t i = 0; i < 3; i++) {
        const double *edges = grid->edges[i] + at[i];
        const Axis *bins = &grid->space.axes[i];
        const double middle = grid->space.is_radial && i == 0 ? 0 : (bins->from + bins->to) / 2;
        offsets[i] = ((i == axis ? edges[side] : (edges[0] + edges[1]) / 2) - middle) * grid->metre;
    }
    const double r = hypot(hypot(offsets[0], offsets[1]), offsets[2]);
    const double slope = (1 / r + 1 / perfusion_length(thermal)) * fabs(offsets[axis]) / r;
    return thermal->conductivity * face_area(grid, at, axis, side) /
           (1 / slope + cell_width(grid, at, axis) / 2);
}

static bool is_at_end(const HeatGrid *grid, const size_t at[3], size_t end) {
    return at[end % 3] == (end < 3 ? 0 : grid->cells[end % 3] - 1);
}

static void fill_cell(Builder *builder, size_t cell, const size_t at[3]) {
    Body *body = builder->body;
    const HeatGrid *grid = &body->grid;
    Box box;
    for (size_t i = 0; i < 3; i++) {
        box.low[i] = grid->edges[i][at[i]];
        box.high[i] = grid->edges[i][at[i] + 1];
    }
    Samples samples;
    sample_box(&grid->space, &box, &samples);
    const Medium *medium = main_medium(&samples);
    body->system.sinks[cell] = EMPTY_SINK;
    if (!medium) return;
    if (grid->space.is_radial && is_bin(grid, at)) builder->uneven_rings += !is_round(&samples);
    const double volume = cell_volume(grid, at) / (double)samples.count;
    double tissue = 0, capacity = 0, sink = 0;
    for (size_t i = 0; i < samples.count; i++) {
        const Thermal *thermal = thermal_at(&samples, i);
        if (!thermal) continue;
        tissue++;
        capacity += volume * thermal->heat_capacity;
        sink += volume * thermal->heat_capacity * thermal->perfusion;
    }
    const double share = tissue / (double)samples.count;
    for (size_t end = 0; end < 6; end++)
        if (grid->ends[end] == END_ENDLESS && is_at_end(grid, at, end))
            sink += share * far_conductance(grid, at, end, &medium->thermal);
    builder->shares[cell] = (float)share;
    for (size_t axis = 0; axis < 3; axis++)
        builder->conductivities[axis][cell] =
            (float)(samples.count == 1 ? medium->thermal.conductivity : conductivity_along(&samples, axis));
    body->system.sinks[cell] = (float)sink;
    if (!body->capacities) return;
    body->capacities[cell] = (float)capacity;
    body->media[cell] = (uint32_t)(medium - grid->space.scene->media);
}

/* From a cell's middle to its face, per area. */
static double half_resistance(const Builder *builder, size_t cell, const size_t at[3], size_t axis) {
    return cell_width(&builder->body->grid, at, axis) / (2 * (double)builder->conductivities[axis][cell]);
}

/* Links a cell to the next along an axis, or through a periodic wall to the first. */
static void link_cell(const Builder *builder, size_t cell, const size_t at[3], size_t axis) {
    const HeatGrid *grid = &builder->body->grid;
    CompactDiffusion *system = &builder->body->system;
    const bool wraps = is_at_end(grid, at, axis + 3);
    if (wraps && grid->ends[axis + 3] != END_PERIODIC) return;
    size_t beyond[3] = {at[0], at[1], at[2]};
    beyond[axis] = wraps ? 0 : at[axis] + 1;
    const size_t next = cell - at[axis] * system->strides[axis] + beyond[axis] * system->strides[axis];
    if (builder->shares[next] == 0 || next == cell) return;
    const float conductance =
        (float)(face_area(grid, at, axis, 1) /
                (half_resistance(builder, cell, at, axis) + half_resistance(builder, next, beyond, axis)));
    if (wraps)
        system->wraps[system->wrap_count++] = (Wrap){{cell, next}, conductance};
    else
        system->conductances[axis][cell] = conductance;
}

/* The share of tissue in a neighbour. */
static double share_beyond(const Builder *builder, size_t cell, const size_t at[3], size_t end) {
    const Body *body = builder->body;
    const size_t stride = body->system.strides[end % 3];
    if (!is_at_end(&body->grid, at, end))
        return (double)builder->shares[end < 3 ? cell - stride : cell + stride];
    return body->grid.ends[end] == END_SURFACE ? 0 : (double)builder->shares[cell];
}

/* Of the angle between an axis and the surface that cuts a cell. It turns a staircase's area into the true
 * one. */
static double slant_of(const Builder *builder, size_t cell, const size_t at[3], size_t axis) {
    if (builder->shares[cell] == 1) return 1;
    double slopes[3];
    for (size_t i = 0; i < 3; i++)
        slopes[i] = (share_beyond(builder, cell, at, i) - share_beyond(builder, cell, at, i + 3)) /
                    cell_width(&builder->body->grid, at, i);
    return slopes[axis] == 0 ? 1 : fabs(slopes[axis]) / hypot(hypot(slopes[0], slopes[1]), slopes[2]);
}

/* The share of tissue drops across a surface. Each drop between two cells is surface of the emptier one,
 * unless that has no tissue. */
static void cool_cell(const Builder *builder, size_t cell, const size_t at[3], size_t end) {
    const HeatGrid *grid = &builder->body->grid;
    const Cooling cooling = side_cooling(grid->space.scene, end);
    if (cooling.kind != COOLING_HELD && cooling.kind != COOLING_COOLED) return;
    const size_t axis = end % 3, side = end / 3;
    const double share = (double)builder->shares[cell],
                 behind = share_beyond(builder, cell, at, (end + 3) % 6);
    const double area =
        (share_beyond(builder, cell, at, end) == 0 ? share * face_area(grid, at, axis, side) : 0) +
        fmax(behind - share, 0) * face_area(grid, at, axis, 1 - side);
    if (area == 0 || face_area(grid, at, axis, side) == 0) return;
    const double film =
        cooling.kind == COOLING_HELD ? 0 : 1 / (cooling.transfer * slant_of(builder, cell, at, axis));
    builder->body->system.sinks[cell] += (float)(1 / (film / area + half_resistance(builder, cell, at, axis) /
                                                                        face_area(grid, at, axis, side)));
}

static bool join(float *marks, size_t one, size_t other, float conductance) {
    if (conductance == 0 || marks[one] == marks[other]) return false;
    marks[one] = marks[other] = 1;
    return true;
}

/* Marks with 1 the cells from which heat can reach a sink, by sweeping to and fro. */
static void mark_cooled(const CompactDiffusion *system, float *marks) {
    for (size_t i = 0; i < system->count; i++) marks[i] = system->sinks[i] > 0 ? 1 : 0;
    for (bool has_spread = true, is_back = false; has_spread; is_back = !is_back) {
        has_spread = false;
        for (size_t i = 0; i < system->count; i++) {
            const size_t cell = is_back ? system->count - 1 - i : i;
            for (size_t axis = 0; axis < 3; axis++)
                has_spread |=
                    join(marks, cell, cell + system->strides[axis], system->conductances[axis][cell]);
        }
        for (const Wrap *wrap = system->wraps; wrap < system->wraps + system->wrap_count; wrap++)
            has_spread |= join(marks, wrap->cells[0], wrap->cells[1], wrap->conductance);
    }
}

static void flag_uncooled(Body *body) {
    CompactDiffusion *system = &body->system;
    mark_cooled(system, system->correction);
    for (size_t i = 0; i < system->count; i++)
        if (system->correction[i] == 0) system->sinks[i] = UNCOOLED_SINK;
}

static bool allocate(Body *body, bool is_steady) {
    CompactDiffusion *system = &body->system;
    TRY(compact_create(system, body->grid.cells));
    size_t wraps = 1;
    for (size_t axis = 0; axis < 3; axis++)
        if (body->grid.ends[axis] == END_PERIODIC) wraps += system->count / system->cells[axis];
    system->wraps = calloc(wraps, sizeof *system->wraps);
    if (is_steady) return system->wraps != NULL;
    body->capacities = calloc(system->count, sizeof *body->capacities);
    body->media = calloc(system->count, sizeof *body->media);
    return system->wraps && body->capacities && body->media;
}

bool body_create(Body *body, const Space *space, double metre, double duration, TurbidError *error) {
    *body = (Body){0};
    const HeatGrid *grid = &body->grid;
    CompactDiffusion *system = &body->system;
    TRY(heat_grid_create(&body->grid, space, metre, duration, error));
    if (!allocate(body, isinf(duration)))
        return fail(error, "out of memory for %zu cells of heat", system->count);
    Builder builder = {body, system->residual,
                       .conductivities = {system->inverse_pivots, system->correction, system->direction}};
    size_t at[3] = {0};
    for (size_t cell = 0; cell < system->count; cell++, next_cell(grid, at)) fill_cell(&builder, cell, at);
    if ((double)builder.uneven_rings >
        MOST_UNEVEN_RINGS * (double)(space->axes[0].bins * space->axes[2].bins))
        return refuse(error, "the tissue is not the same all round the tally's r axis, so its heat needs a "
                             "tally on x, y and z");
    for (size_t cell = 0; cell < system->count; cell++, next_cell(grid, at)) {
        if (builder.shares[cell] == 0) continue;
        for (size_t axis = 0; axis < 3; axis++) link_cell(&builder, cell, at, axis);
        for (size_t end = 0; end < 6; end++) cool_cell(&builder, cell, at, end);
    }
    if (isinf(duration)) flag_uncooled(body);
    return true;
}

void body_free(Body *body) {
    heat_grid_free(&body->grid);
    compact_free(&body->system);
    free(body->capacities);
    free(body->media);
    *body = (Body){0};
}
