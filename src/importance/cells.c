#include "importance/cells.h"

#include "importance/grid.h"

#include <stdlib.h>

/* In a clear medium, D is this many typical transport lengths. A thin clear layer in tissue behaves so. */
static const double CLEAR_COEFFICIENT = 2;

/* One sample, by its indices. */
typedef struct {
    size_t at[3];
    const Sample *sample;
} Site;

/* `which` counts the cell's samples. */
static Site site_in(const Lattice *lattice, const size_t cell_at[3], size_t which) {
    Site site = {.sample = lattice->samples};
    for (size_t axis = 3; axis-- > 0;) {
        site.at[axis] = cell_at[axis] * lattice->in_cell[axis] + which % lattice->in_cell[axis];
        which /= lattice->in_cell[axis];
        site.sample += site.at[axis] * lattice->strides[axis];
    }
    return site;
}

static void cell_indices(const Cells *cells, size_t cell, size_t at[3]) {
    for (size_t axis = 0; axis < 3; axis++)
        at[axis] = cell / cells->diffusion.strides[axis] % cells->diffusion.cells[axis];
}

/* Of a sample's face across an axis; `side` is -1 or 1, or 0 for the section through its middle. */
static double area_of(const Lattice *lattice, const Site *site, size_t axis, double side) {
    const size_t a = (axis + 1) % 3, b = (axis + 2) % 3;
    const double area = lattice->widths[a][site->at[a]] * lattice->widths[b][site->at[b]];
    if (!lattice->map->is_radial) return area;
    const double shift = axis == 0 ? side * lattice->widths[0][site->at[0]] / 2 : 0;
    return area * 2 * M_PI * fmax(lattice->middles[0][site->at[0]] + shift, 0);
}

/* Per area, from a cell's face to its middle; `site` is at that face, and `side` points out. The factor
 * (sinh(x) / x)^2 gives the exact decay across cells that are as wide as the decay length. */
static double half_resistance(const Lattice *lattice, const Site *site, size_t axis, ptrdiff_t side) {
    const size_t in_cell = lattice->in_cell[axis];
    const double width = lattice->widths[axis][site->at[axis]], half_cell = width * (double)in_cell / 2;
    double resistance = 0;
    for (ptrdiff_t i = 0; i < (ptrdiff_t)(in_cell + 1) / 2; i++) {
        const Sample *sample = site->sample - side * i * (ptrdiff_t)lattice->strides[axis];
        const double square = fmin(half_cell * half_cell * sample->mua / sample->coefficient, 100);
        const double factor = 1 + square / 6 * (1 + square / 20);
        resistance +=
            fmin(width, half_cell) * factor * factor / (sample->coefficient * sample->n * sample->n);
    }
    return resistance;
}

/* Links a sample at a cell's high face to the next cell, or through a periodic wall to the first. */
static void add_link(Cells *cells, size_t cell, const Site *site, size_t axis) {
    const Lattice *lattice = cells->lattice;
    const bool is_last = site->at[axis] + 1 == lattice->counts[axis];
    if (is_last && cells->scene->geometry.walls[axis] != WALL_PERIODIC) return;
    Site next = *site;
    next.at[axis] = is_last ? 0 : site->at[axis] + 1;
    next.sample += ((ptrdiff_t)next.at[axis] - (ptrdiff_t)site->at[axis]) * (ptrdiff_t)lattice->strides[axis];
    if (next.sample->kind == SAMPLE_OUTSIDE) return;
    double *links = is_last ? cells->diffusion.wraps[axis] : cells->diffusion.conductances[axis];
    links[cell] += area_of(lattice, site, axis, 1) /
                   (half_resistance(lattice, site, axis, 1) + half_resistance(lattice, &next, axis, -1));
}

/* Where the map ends within the tissue, that is taken to go on, and no light is lost. */
static Sample neighbour_of(const Cells *cells, const Site *site, size_t axis, ptrdiff_t side) {
    const Lattice *lattice = cells->lattice;
    if (site->at[axis] != (side < 0 ? 0 : lattice->counts[axis] - 1))
        return site->sample[side * (ptrdiff_t)lattice->strides[axis]];
    const Geometry *geometry = &cells->scene->geometry;
    if (is_closed_wall(geometry->walls[axis + (side < 0 ? 0 : 3)]) ||
        (geometry_has_layers(geometry) && axis < 2))
        return *site->sample;
    double point[3];
    for (size_t i = 0; i < 3; i++) point[i] = lattice->middles[i][site->at[i]];
    point[axis] += (double)side * lattice->widths[axis][site->at[axis]];
    scene_point(cells->map, point, point);
    const Material material = material_at(cells->scene, point);
    return (Sample){.n = (float)material.n, .kind = material.medium ? SAMPLE_TISSUE : SAMPLE_OUTSIDE};
}

/* Adds a sample's face to `surface`, if it is one. */
static void add_face(Cells *cells, const Site *site, size_t axis, ptrdiff_t side, Element *surface) {
    const Sample *sample = site->sample, beyond = neighbour_of(cells, site, axis, side);
    if (beyond.kind == SAMPLE_TISSUE || beyond.kind == sample->kind) return;
    const Lattice *lattice = cells->lattice;
    const Geometry *geometry = &cells->scene->geometry;
    const bool refracts = geometry->fresnel;
    const double width = lattice->widths[axis][site->at[axis]];
    const double place = lattice->middles[axis][site->at[axis]] + (double)side * width / 2;
    const double *edges = cells->map->edges[MAP_X + axis] + site->at[axis] / lattice->in_cell[axis];
    const double depth = fmax(fabs(place - (edges[0] + edges[1]) / 2), width / 2);
    const double resistance =
        1 / surface_conductance(sample->n, refracts ? beyond.n : sample->n) + depth / sample->coefficient;
    const double conductance =
        area_of(lattice, site, axis, (double)side) * sample->n * sample->n / resistance;
    if (beyond.kind == SAMPLE_OUTSIDE) cells->diffusion.sinks[surface->cell] += conductance;
    if (sample->kind != SAMPLE_TISSUE) return;
    surface->conductance += conductance;
    surface->middle[axis] = place;
    surface->normal[axis] = (double)side;
    surface->n_outside = beyond.n;
    surface->faces_gap = beyond.kind == SAMPLE_GAP;
}

static void add_sample(Cells *cells, size_t cell, const Site *site, Element surfaces[6]) {
    const Lattice *lattice = cells->lattice;
    const Sample *sample = site->sample;
    const double volume =
        area_of(lattice, site, 2, 0) * lattice->widths[2][site->at[2]] * sample->n * sample->n;
    if (sample->kind == SAMPLE_TISSUE) cells->tracks[cell] += volume;
    cells->absorption[cell] += volume * sample->mua;
    cells->collisions[cell] += volume / (3 * sample->coefficient);
    cells->capacities[cell] += volume * sample->n / scene_light_speed(cells->scene);
    for (size_t axis = 0; axis < 3; axis++) {
        if ((site->at[axis] + 1) % lattice->in_cell[axis] == 0) add_link(cells, cell, site, axis);
        add_face(cells, site, axis, -1, &surfaces[2 * axis]);
        add_face(cells, site, axis, 1, &surfaces[2 * axis + 1]);
    }
}

static bool keep_surface(Cells *cells, const Element *surface) {
    const size_t count = cells->surface_count;
    if (!(count & (count - 1))) {
        Element *grown = reallocarray(cells->surfaces, count ? 2 * count : 1, sizeof *grown);
        if (!grown) return false;
        cells->surfaces = grown;
    }
    cells->surfaces[cells->surface_count++] = *surface;
    return true;
}

/* `least_loss` is the absorption per collision that keeps the equation solvable where nothing absorbs. */
static bool add_cell(Cells *cells, size_t cell, double least_loss) {
    const Element whole = cell_element(cells, cell);
    Element surfaces[6] = {whole, whole, whole, whole, whole, whole};
    size_t at[3];
    cell_indices(cells, cell, at);
    for (size_t i = 0; i < MOST_SAMPLES_IN_CELL; i++) {
        const Site site = site_in(cells->lattice, at, i);
        if (site.sample->kind != SAMPLE_OUTSIDE) add_sample(cells, cell, &site, surfaces);
    }
    const bool is_empty = cells->collisions[cell] == 0;
    cells->diffusion.sinks[cell] +=
        is_empty ? 1 : cells->absorption[cell] + least_loss * cells->collisions[cell];
    for (size_t i = 0; i < 6; i++)
        if (surfaces[i].conductance > 0) TRY(keep_surface(cells, &surfaces[i]));
    return true;
}

bool cells_build(Cells *cells, const Materials *materials, const ImportanceMap *map, double length) {
    *cells = (Cells){materials->scene, map,
                     .lattice = sample_geometry(materials, map, CLEAR_COEFFICIENT * length)};
    TRY(cells->lattice);
    TRY(diffusion_create(&cells->diffusion,
                         (size_t[]){map->cells[MAP_X], map->cells[MAP_Y], map->cells[MAP_Z]}));
    const size_t count = cells->diffusion.count;
    cells->tracks = calloc(4 * count, sizeof(double));
    TRY(cells->tracks);
    cells->absorption = cells->tracks + count;
    cells->collisions = cells->absorption + count;
    cells->capacities = cells->collisions + count;
    double size = length;
    for (MapAxis axis = MAP_X; axis <= MAP_Z; axis += map->is_radial ? 2 : 1)
        size = fmax(size, map->edges[axis][map->cells[axis]] - map->edges[axis][0]);
    for (size_t cell = 0; cell < count; cell++)
        TRY(add_cell(cells, cell, length * length / (size * size) / 3));
    return true;
}

void cells_free(Cells *cells) {
    free(cells->lattice);
    diffusion_free(&cells->diffusion);
    free(cells->tracks);
    free(cells->surfaces);
}

Element cell_element(const Cells *cells, size_t cell) {
    Element element = {.cell = cell};
    size_t at[3];
    cell_indices(cells, cell, at);
    for (size_t axis = 0; axis < 3; axis++) {
        const double *edges = cells->map->edges[MAP_X + axis] + at[axis];
        element.middle[axis] = (edges[0] + edges[1]) / 2;
        element.widths[axis] = edges[1] - edges[0];
    }
    return element;
}

double region_share(const Cells *cells, size_t cell, size_t region) {
    size_t at[3], tissue = 0, same = 0;
    cell_indices(cells, cell, at);
    for (size_t i = 0; i < MOST_SAMPLES_IN_CELL; i++) {
        const Sample *sample = site_in(cells->lattice, at, i).sample;
        tissue += sample->kind == SAMPLE_TISSUE;
        same += sample->kind == SAMPLE_TISSUE && sample->region == region;
    }
    return same ? (double)same / (double)tissue : 0;
}
