/* Samples a ray of a source: where it starts and which way it goes. Only the chosen lanes draw random
 * numbers, and xi is one of those, uniform from 0 to 1. */
#ifndef TURBID_TRANSPORT_EMIT_H
#define TURBID_TRANSPORT_EMIT_H

#include "transport/emit_cells.h"

typedef struct {
    Vector position, direction;
    vfloat brightness; /* over the source's peak; found only for even rays and for negative light */
} SourceRay;

INLINE Vector normalised(Vector a) { return scaled(a, 1.0f / square_root(dot(a, a))); }

/* The sum of three vectors, each times one of the amounts. */
INLINE Vector combined(const float vectors[3][3], Vector amounts) {
    return add_scaled(add_scaled(scaled(vector_of(vectors[0]), amounts.x), vector_of(vectors[1]), amounts.y),
                      vector_of(vectors[2]), amounts.z);
}

/* A point of a ring, whose squared radius is uniform, or of a Gaussian spot, where it is exponential. It is
 * in the beam's frame. */
INLINE Vector round_place(const Beam *beam, vmask lanes, Stream *stream) {
    const vfloat xi = uniform_in(lanes, stream);
    const vfloat radius = square_root(
        linear(beam->shape == SHAPE_GAUSSIAN ? minus_log(xi) : xi, beam->least_square, beam->square_range));
    const Phasor azimuth =
        phasor(linear(uniform_in(lanes, stream), beam->first_azimuth, beam->azimuth_range));
    return (Vector){radius * azimuth.cosine, radius * azimuth.sine, vf(0)};
}

INLINE vfloat wave_at(const float wave[3], Vector fractions) {
    return phasor(mul_add(fractions.y, vf(wave[1]), linear(fractions.x, wave[2], wave[0]))).cosine;
}

INLINE vfloat fringes_at(const Beam *beam, Vector fractions) {
    return linear(wave_at(beam->fringes[0], fractions) * wave_at(beam->fringes[1], fractions), 1,
                  beam->depth);
}

/* A point, in fractions of the edges. Rejection sampling gives it the fringes' distribution, unless it is
 * drawn evenly. */
INLINE Vector fringed_fractions(const Beam *beam, bool evenly, vmask lanes, Stream *stream) {
    Vector fractions = {vf(0), vf(0), uniform_in(lanes, stream)};
    while (any(lanes)) {
        fractions.x = select_float(lanes, uniform_in(lanes, stream), fractions.x);
        fractions.y = select_float(lanes, uniform_in(lanes, stream), fractions.y);
        if (beam->depth == 0 || evenly) break;
        lanes = both(lanes, less(fringes_at(beam, fractions), uniform_in(lanes, stream) * beam->peak));
    }
    return fractions;
}

/* Divides a whole number below 2^24 by `count`: it becomes the quotient, and the remainder is returned. */
INLINE vfloat take_remainder(vfloat *number, uint32_t count) {
    const vfloat whole = *number;
    /* Rounding may make the quotient 1 too large. */
    const vfloat guess = to_float((vint)truncated(whole / (float)count));
    *number = guess - masked(less(mul_add(guess, vf(-(float)count), whole), vf(0)), vf(1));
    return mul_add(*number, vf(-(float)count), whole);
}

INLINE vfloat array_fraction(vfloat xi, uint32_t count) {
    return count == 1 ? vf(0.5f) : to_float((vint)truncated(xi * (float)count)) / (float)(count - 1);
}

/* In fractions of the edges, from the centre. Bright pixels get more photons, not heavier ones. */
INLINE Vector edged_place(const Model *model, const SourceModel *source, bool evenly, vmask lanes,
                          Stream *stream, vfloat *brightness) {
    const Beam *beam = &source->beam;
    if (beam->has_cells) return place_in_cells(model, source, lanes, stream);
    const uint32_t *cells = beam->cells;
    Vector at = fringed_fractions(beam, evenly, lanes, stream);
    if (evenly && beam->depth != 0) *brightness = fringes_at(beam, at) / beam->peak;
    if (beam->is_array) at = (Vector){array_fraction(at.x, cells[0]), array_fraction(at.y, cells[1]), at.z};
    if (beam->has_pattern) {
        const vuint last = vu(cells[0] * cells[1] * cells[2] - 1);
        const void *shares = model->arena.data + (evenly ? source->even_pixels : source->pattern);
        const vuint index = upper_bound(shares, vu(0), last, draw_in(lanes, stream) >> 1);
        if (evenly || source->has_signs)
            *brightness = from_bits(gather(model->arena.data + source->brightness, index));
        vfloat pixel = to_float((vint)index);
        at.x = (at.x + take_remainder(&pixel, cells[0])) / (float)cells[0];
        at.y = (at.y + take_remainder(&pixel, cells[1])) / (float)cells[1];
        at.z = (at.z + pixel) / (float)cells[2];
    }
    return (Vector){at.x - 0.5f, at.y - 0.5f, at.z - 0.5f};
}

/* The angle from the beam's direction. Sines are found directly, so that narrow beams keep their digits. */
INLINE Phasor polar_angle(const Beam *beam, vfloat xi, vmask lanes, Stream *stream) {
    const float opening = beam->opening;
    if (beam->spread == SPREAD_CONE) {
        const vfloat versine = xi * opening;
        return (Phasor){1.0f - versine, square_root(versine * (2.0f - versine))};
    }
    if (beam->spread == SPREAD_LAMBERTIAN) {
        const vfloat sine = square_root(xi) * opening;
        return (Phasor){sine_from(sine), sine};
    }
    if (beam->spread == SPREAD_ZGAUSSIAN) xi = square_root(minus_log(xi) * 2.0f) * uniform_in(lanes, stream);
    return phasor(xi * opening);
}

/* A direction whose slopes are normally distributed, by the Box-Muller method. */
INLINE Vector gaussian_slopes(const Beam *beam, vfloat xi, Phasor azimuth) {
    const vfloat size = square_root(minus_log(xi) * 2.0f);
    return (Vector){size * azimuth.cosine * beam->slopes[0], size * azimuth.sine * beam->slopes[1], vf(1)};
}

/* In the beam's frame, and not yet of unit length. */
INLINE Vector spread_direction(const Beam *beam, vmask lanes, Stream *stream) {
    const vfloat xi = uniform_in(lanes, stream);
    if (beam->spread == SPREAD_FAN) {
        const Phasor angle = phasor(linear(xi, -1, 2) * beam->opening);
        return (Vector){vf(0), angle.sine, angle.cosine};
    }
    const Phasor azimuth = phasor(uniform_in(lanes, stream));
    if (beam->spread == SPREAD_GAUSSIAN) return gaussian_slopes(beam, xi, azimuth);
    const Phasor polar = polar_angle(beam, xi, lanes, stream);
    return (Vector){polar.sine * azimuth.cosine, polar.sine * azimuth.sine, polar.cosine};
}

/* Straight rays that together have a Gaussian beam's width at every distance. `at` is the ray's place at the
 * waist. */
INLINE SourceRay skew_ray(const Beam *beam, Vector center, Vector at) {
    const Vector slope = {at.y * -beam->twist, at.x * beam->twist, vf(0)};
    return (SourceRay){
        add_scaled(center, combined(beam->frame, add_scaled(at, slope, vf(-beam->focus))), vf(1)),
        normalised(combined(beam->frame, (Vector){slope.x, slope.y, vf(1)})), vf(1)};
}

/* For a beam that is not collimated. */
INLINE Vector spread_out(const Beam *beam, vmask lanes, Stream *stream) {
    if (beam->spread == SPREAD_ISOTROPIC) {
        const vfloat cosine = linear(uniform_in(lanes, stream), -1, 2);
        return around_z(cosine, draw_in(lanes, stream));
    }
    const Vector in_beam = spread_direction(beam, lanes, stream);
    if (beam->spread != SPREAD_LAMBERTIAN || (beam->slopes[0] == 0 && beam->slopes[1] == 0))
        return normalised(combined(beam->frame, in_beam));
    const vfloat xi = uniform_in(lanes, stream);
    const Vector axis = gaussian_slopes(beam, xi, phasor(uniform_in(lanes, stream)));
    return rotated(normalised(combined(beam->frame, axis)), in_beam);
}

/* For SPREAD_TABLE: one of the bands, and an angle that is even within it. */
INLINE Vector spread_by_table(const Model *model, const SourceModel *source, vmask lanes, Stream *stream) {
    const float count = (float)source->angle_bands;
    const vuint band = truncated(minimum(uniform_in(lanes, stream) * count, vf(count - 1)));
    const void *bands = model->arena.data + source->angles;
    const Phasor polar = phasor(mul_add(uniform_in(lanes, stream), from_bits(gather(bands, band * 2U + 1U)),
                                        from_bits(gather(bands, band * 2U))));
    const Phasor azimuth = phasor(uniform_in(lanes, stream));
    return normalised(combined(
        source->beam.frame, (Vector){polar.sine * azimuth.cosine, polar.sine * azimuth.sine, polar.cosine}));
}

/* Moves a ray from a line to the cylinder around it. Its direction was drawn about the frame's last axis,
 * which becomes the outward normal. */
INLINE void move_to_tube(const Beam *beam, vmask lanes, Stream *stream, SourceRay *ray) {
    const Vector drawn = beam->spread == SPREAD_COLLIMATED ? vector_of(beam->frame[2]) : ray->direction;
    const vfloat sideways = dot(drawn, vector_of(beam->frame[1])),
                 outwards = absolute(dot(drawn, vector_of(beam->frame[2])));
    const Phasor turn = phasor(uniform_in(lanes, stream));
    const Vector normal = normalised(combined(beam->frame, (Vector){vf(0), turn.sine, turn.cosine}));
    const Vector tangential = {dot(drawn, vector_of(beam->frame[0])), sideways * turn.cosine,
                               -sideways * turn.sine};
    ray->position = add_scaled(ray->position, normal, vf(beam->tube_radius));
    ray->direction = normalised(add_scaled(combined(beam->frame, tangential), normal, outwards));
}

/* If `evenly`, all places that shine are equally likely. */
INLINE SourceRay emit(const Model *model, const SourceModel *source, bool evenly, vmask lanes,
                      Stream *stream) {
    const Beam *beam = &source->beam;
    SourceRay ray = {vector_of(source->position), vector_of(source->direction), vf(1)};
    Vector offset = {vf(0), vf(0), vf(0)};
    if (beam->shape != SHAPE_POINT) {
        const bool has_edges = beam->shape == SHAPE_EDGES;
        const Vector at = has_edges ? edged_place(model, source, evenly, lanes, stream, &ray.brightness)
                                    : round_place(beam, lanes, stream);
        if (beam->twist != 0) return skew_ray(beam, ray.position, at);
        offset = combined(has_edges ? beam->edges : beam->frame, at);
        ray.position = add_scaled(ray.position, offset, vf(1));
    }
    if (beam->spread != SPREAD_COLLIMATED)
        ray.direction = beam->spread == SPREAD_TABLE ? spread_by_table(model, source, lanes, stream)
                                                     : spread_out(beam, lanes, stream);
    if (beam->tube_radius != 0) move_to_tube(beam, lanes, stream, &ray);
    if (beam->focus != 0) ray.direction = normalised(add_scaled(ray.direction, offset, vf(-1 / beam->focus)));
    return ray;
}

#endif
