/* Samples a place in a source that has cells, in fractions of its edges: see scene/source_cells.h. */
#ifndef TURBID_TRANSPORT_EMIT_CELLS_H
#define TURBID_TRANSPORT_EMIT_CELLS_H

#include "transport/model.h"
#include "transport/spin.h"

/* Walker's alias method. The column is exactly uniform, and the toss has 62 bits, so that the dimmest of
 * many cells keeps its share. */
INLINE vuint draw_cell(const Model *model, const CellsModel *cells, vmask lanes, Stream *stream) {
    vuint column = vu(0);
    for (vmask left = lanes; any(left);) {
        const vuint drawn = draw_in(left, stream) >> cells->spare_bits;
        const vmask fits = both(left, less_uint(drawn, vu(cells->count)));
        column = select_uint(fits, drawn, column);
        left = except(left, fits);
    }
    const vfloat fine = to_float((vint)(draw_in(lanes, stream) >> 1)) * 0x1p-62f;
    const vfloat toss = mul_add(to_float((vint)(draw_in(lanes, stream) >> 1)), vf(0x1p-31f), fine);
    const char *columns = model->arena.data + cells->columns;
    return select_uint(less(toss, from_bits(gather(columns, column * 2U))), column,
                       gather(columns, column * 2U + 1U));
}

/* The gaps between three sorted uniform numbers are uniform barycentric coordinates. */
INLINE Vector place_in_tetrahedron(const char *corners, vuint cell, Vector xi) {
    const vfloat low = minimum(xi.x, xi.y), high = maximum(xi.x, xi.y);
    const vfloat cuts[] = {vf(0), minimum(low, xi.z), maximum(low, minimum(high, xi.z)), maximum(high, xi.z),
                           vf(1)};
    Vector place = {vf(0), vf(0), vf(0)};
    for (uint32_t i = 0; i < 4; i++) {
        const vuint first = (cell * 4U + i) * 3U;
        const Vector corner = {from_bits(gather(corners, first)), from_bits(gather(corners, first + 1U)),
                               from_bits(gather(corners, first + 2U))};
        place = add_scaled(place, corner, cuts[i + 1] - cuts[i]);
    }
    return place;
}

/* By rejection, its density goes as r in a ring and as r^2 in a shell. */
INLINE vfloat radius_in_cell(const Beam *beam, vfloat ring, vmask lanes, Stream *stream) {
    const float width = (1 - beam->hollow) / (float)(2 * beam->cells[2]);
    const vfloat outer = linear(ring + 1.0f, beam->hollow / 2, width);
    vfloat radius = outer;
    while (any(lanes)) {
        radius = select_float(lanes, mul_add(uniform_in(lanes, stream), vf(-width), outer), radius);
        const vfloat ratio = radius / outer;
        lanes = both(
            lanes, less(beam->cell_shape == CELLS_SHELLS ? ratio * ratio : ratio, uniform_in(lanes, stream)));
    }
    return radius;
}

INLINE Vector place_in_cells(const Model *model, const SourceModel *source, vmask lanes, Stream *stream) {
    const Beam *beam = &source->beam;
    const uint32_t *size = beam->cells;
    const char *shapes = model->arena.data + source->cells.shapes;
    const vuint cell = draw_cell(model, &source->cells, lanes, stream);
    Vector xi;
    xi.x = uniform_in(lanes, stream);
    xi.y = uniform_in(lanes, stream);
    xi.z = uniform_in(lanes, stream);
    if (beam->cell_shape == CELLS_RAMPS)
        return (Vector){mul_add(square_root(xi.x), from_bits(gather(shapes, cell * 2U + 1U)),
                                from_bits(gather(shapes, cell * 2U))),
                        vf(0), vf(0)};
    if (beam->cell_shape == CELLS_TETRAHEDRA) return place_in_tetrahedron(shapes, cell, xi);
    const vuint row = cell / size[2], slab = row / size[1];
    const vfloat last = to_float((vint)(cell - row * size[2]));
    const vfloat middle = (to_float((vint)(row - slab * size[1])) + xi.y) / (float)size[1] - 0.5f;
    if (beam->cell_shape == CELLS_BOXES)
        return (Vector){(to_float((vint)slab) + xi.x) / (float)size[0] - 0.5f, middle,
                        (last + xi.z) / (float)size[2] - 0.5f};
    const bool is_shell = beam->cell_shape == CELLS_SHELLS;
    const vfloat radius = radius_in_cell(beam, last, lanes, stream);
    const Vector place = scaled(around_z(is_shell ? middle * 2.0f : vf(0), draw_in(lanes, stream)), radius);
    return (Vector){place.x, place.y, is_shell ? place.z : middle};
}

#endif
