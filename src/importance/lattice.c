#include "importance/lattice.h"

#include "importance/grid.h"

#include <stdlib.h>

static Sample sample_at(const Materials *materials, const Lattice *lattice, const size_t at[3],
                        double most_coefficient) {
    double point[3];
    for (size_t axis = 0; axis < 3; axis++) point[axis] = lattice->middles[axis][at[axis]];
    scene_point(lattice->map, point, point);
    const Material material = material_at(materials->scene, point);
    const Diffusivity medium =
        diffusivity_of(material.mua, reduced_scattering(materials, &material), most_coefficient);
    return (Sample){(float)medium.coefficient, (float)medium.mua, (float)material.n,
                    (uint16_t)material.region, material.medium ? SAMPLE_TISSUE : SAMPLE_OUTSIDE};
}

static void mark_gaps_in_line(Sample *line, size_t count, size_t stride) {
    size_t first = 0;
    while (first < count && line[first * stride].kind != SAMPLE_TISSUE) first++;
    while (count > first && line[(count - 1) * stride].kind != SAMPLE_TISSUE) count--;
    for (size_t i = first; i < count; i++)
        if (line[i * stride].kind == SAMPLE_OUTSIDE) line[i * stride].kind = SAMPLE_GAP;
}

static void mark_gaps(Lattice *lattice) {
    const size_t total = lattice->counts[0] * lattice->strides[0];
    for (size_t axis = 0; axis < 3; axis++) {
        const size_t stride = lattice->strides[axis], count = lattice->counts[axis];
        for (size_t start = 0; start < total; start += count * stride)
            for (size_t i = start; i < start + stride; i++)
                mark_gaps_in_line(&lattice->samples[i], count, stride);
    }
}

static void divide_axis(Lattice *lattice, size_t axis, size_t in_cell) {
    const double *edges = lattice->map->edges[MAP_X + axis];
    lattice->in_cell[axis] = in_cell;
    lattice->counts[axis] = in_cell * lattice->map->cells[MAP_X + axis];
    lattice->strides[axis] = axis == 2 ? 1 : lattice->strides[axis + 1] * lattice->counts[axis + 1];
    for (size_t i = 0; i < lattice->counts[axis]; i++) {
        const size_t cell = i / in_cell;
        const double width = (edges[cell + 1] - edges[cell]) / (double)in_cell;
        lattice->widths[axis][i] = width;
        lattice->middles[axis][i] = edges[cell] + ((double)(i % in_cell) + 0.5) * width;
    }
}

Lattice *sample_geometry(const Materials *materials, const ImportanceMap *map, double most_coefficient) {
    const Geometry *geometry = &materials->scene->geometry;
    const bool has_layers = geometry_has_layers(geometry);
    const size_t total =
        (size_t)MOST_SAMPLES_IN_CELL * map->cells[MAP_X] * map->cells[MAP_Y] * map->cells[MAP_Z];
    Lattice *lattice = calloc(1, sizeof *lattice + total * sizeof(Sample));
    if (!lattice) return NULL;
    lattice->map = map;
    for (size_t axis = 3; axis-- > 0;)
        divide_axis(lattice, axis, !has_layers ? 2 : axis == 2 ? MOST_SAMPLES_IN_CELL : 1);
    Sample *sample = lattice->samples;
    size_t at[3];
    for (at[0] = 0; at[0] < lattice->counts[0]; at[0]++)
        for (at[1] = 0; at[1] < lattice->counts[1]; at[1]++)
            for (at[2] = 0; at[2] < lattice->counts[2]; at[2]++)
                *sample++ = has_layers && at[0] + at[1] ? lattice->samples[at[2]]
                                                        : sample_at(materials, lattice, at, most_coefficient);
    if (geometry->reentry) mark_gaps(lattice);
    return lattice;
}
