/* Light as it leaves a source. Everything here draws only in the chosen lanes. */
#ifndef TURBID_TRANSPORT_EMIT_H
#define TURBID_TRANSPORT_EMIT_H

#include "transport/model.h"
#include "transport/spin.h"

typedef struct {
    Vector position, direction;
    vfloat brightness; /* over the source's peak; found only for even rays and for negative light */
} Ray;

INLINE vfloat chance_in(vmask lanes, Stream *stream) { return uniform(draw_in(lanes, stream)); }
INLINE Vector normalised(Vector a) { return scaled(a, 1.0f / root(dot(a, a))); }

INLINE Vector combined(const float vectors[3][3], Vector amounts) {
    return moved(moved(scaled(vector_of(vectors[0]), amounts.x), vector_of(vectors[1]), amounts.y),
                 vector_of(vectors[2]), amounts.z);
}

/* In the beam's frame. */
INLINE Vector round_place(const Beam *beam, vmask lanes, Stream *stream) {
    const vfloat chance = chance_in(lanes, stream);
    const vfloat radius = root(line(beam->shape == SHAPE_GAUSSIAN ? minus_log(chance) : chance,
                                    beam->least_square, beam->square_range));
    const Phasor azimuth = phasor(line(chance_in(lanes, stream), beam->first_azimuth, beam->azimuth_range));
    return (Vector){radius * azimuth.cosine, radius * azimuth.sine, vf(0)};
}

INLINE vfloat wave_at(const float wave[3], Vector fractions) {
    return phasor(mul_add(fractions.y, vf(wave[1]), line(fractions.x, wave[2], wave[0]))).cosine;
}

INLINE vfloat fringes_at(const Beam *beam, Vector fractions) {
    return line(wave_at(beam->fringes[0], fractions) * wave_at(beam->fringes[1], fractions), 1, beam->depth);
}

/* Fractions of the edges: even, or as bright as the fringes are. */
INLINE Vector fringed_fractions(const Beam *beam, bool evenly, vmask lanes, Stream *stream) {
    Vector fractions = {vf(0), vf(0), chance_in(lanes, stream)};
    while (any(lanes)) {
        fractions.x = pick(lanes, chance_in(lanes, stream), fractions.x);
        fractions.y = pick(lanes, chance_in(lanes, stream), fractions.y);
        if (beam->depth == 0 || evenly) break;
        lanes = both(lanes, less(fringes_at(beam, fractions), chance_in(lanes, stream) * beam->peak));
    }
    return fractions;
}

/* Takes the remainder by `count` off a whole number below 2^24, which keeps the quotient. */
INLINE vfloat take_remainder(vfloat *number, uint32_t count) {
    const vfloat whole = *number;
    /* Rounding may make the quotient 1 too large. */
    const vfloat guess = to_float((vint)truncated(whole / (float)count));
    *number = guess - only(less(mul_add(guess, vf(-(float)count), whole), vf(0)), vf(1));
    return mul_add(*number, vf(-(float)count), whole);
}

INLINE vfloat array_fraction(vfloat chance, uint32_t count) {
    return count == 1 ? vf(0.5f) : to_float((vint)truncated(chance * (float)count)) / (float)(count - 1);
}

/* In fractions of the edges, from the centre. Bright pixels get more photons, not heavier ones. */
INLINE Vector edged_place(const Model *model, const SourceModel *source, bool evenly, vmask lanes,
                          Stream *stream, vfloat *brightness) {
    const Beam *beam = &source->beam;
    const uint32_t *cells = beam->cells;
    Vector at = fringed_fractions(beam, evenly, lanes, stream);
    if (evenly && beam->depth != 0) *brightness = fringes_at(beam, at) / beam->peak;
    if (beam->is_array) at = (Vector){array_fraction(at.x, cells[0]), array_fraction(at.y, cells[1]), at.z};
    if (beam->has_pattern) {
        const vuint last = vu(cells[0] * cells[1] * cells[2] - 1);
        const void *shares = model->data + (evenly ? source->lit_pixels : source->pattern);
        const vuint index = first_above(shares, vu(0), last, draw_in(lanes, stream) >> 1);
        if (evenly || source->has_signs)
            *brightness = from_bits(gather(model->data + source->brightness, index));
        vfloat pixel = to_float((vint)index);
        at.x = (at.x + take_remainder(&pixel, cells[0])) / (float)cells[0];
        at.y = (at.y + take_remainder(&pixel, cells[1])) / (float)cells[1];
        at.z = (at.z + pixel) / (float)cells[2];
    }
    return (Vector){at.x - 0.5f, at.y - 0.5f, at.z - 0.5f};
}

/* The angle from the beam's direction. Sines are found directly, so that narrow beams keep their digits. */
INLINE Phasor polar_angle(const Beam *beam, vfloat chance, vmask lanes, Stream *stream) {
    const float opening = beam->opening;
    if (beam->spread == SPREAD_CONE) {
        const vfloat versine = chance * opening;
        return (Phasor){1.0f - versine, root(versine * (2.0f - versine))};
    }
    if (beam->spread == SPREAD_LAMBERTIAN) {
        const vfloat sine = root(chance) * opening;
        return (Phasor){sine_from(sine), sine};
    }
    if (beam->spread == SPREAD_ZGAUSSIAN) chance = root(minus_log(chance) * 2.0f) * chance_in(lanes, stream);
    return phasor(chance * opening);
}

INLINE Vector gaussian_slopes(const Beam *beam, vfloat chance, Phasor azimuth) {
    const vfloat size = root(minus_log(chance) * 2.0f);
    return (Vector){size * azimuth.cosine * beam->slopes[0], size * azimuth.sine * beam->slopes[1], vf(1)};
}

/* In the beam's frame, and not yet of unit length. */
INLINE Vector spread_direction(const Beam *beam, vmask lanes, Stream *stream) {
    const vfloat chance = chance_in(lanes, stream);
    if (beam->spread == SPREAD_FAN) {
        const Phasor angle = phasor(line(chance, -1, 2) * beam->opening);
        return (Vector){vf(0), angle.sine, angle.cosine};
    }
    const Phasor azimuth = phasor(chance_in(lanes, stream));
    if (beam->spread == SPREAD_GAUSSIAN) return gaussian_slopes(beam, chance, azimuth);
    const Phasor polar = polar_angle(beam, chance, lanes, stream);
    return (Vector){polar.sine * azimuth.cosine, polar.sine * azimuth.sine, polar.cosine};
}

/* Straight rays that together have a Gaussian beam's width at every distance. `at` is the ray's place at the
 * waist. */
INLINE Ray skew_ray(const Beam *beam, Vector center, Vector at) {
    const Vector slope = {at.y * -beam->twist, at.x * beam->twist, vf(0)};
    return (Ray){moved(center, combined(beam->frame, moved(at, slope, vf(-beam->focus))), vf(1)),
                 normalised(combined(beam->frame, (Vector){slope.x, slope.y, vf(1)})), vf(1)};
}

/* For a beam that is not collimated. */
INLINE Vector spread_out(const Beam *beam, vmask lanes, Stream *stream) {
    if (beam->spread == SPREAD_ISOTROPIC) {
        const vfloat cosine = line(chance_in(lanes, stream), -1, 2);
        return around_z(cosine, draw_in(lanes, stream));
    }
    const Vector in_beam = spread_direction(beam, lanes, stream);
    if (beam->spread != SPREAD_LAMBERTIAN || (beam->slopes[0] == 0 && beam->slopes[1] == 0))
        return normalised(combined(beam->frame, in_beam));
    const vfloat chance = chance_in(lanes, stream);
    const Vector axis = gaussian_slopes(beam, chance, phasor(chance_in(lanes, stream)));
    return turned(normalised(combined(beam->frame, axis)), in_beam);
}

/* If `evenly`, all places that shine are equally likely. */
INLINE Ray emit(const Model *model, const SourceModel *source, bool evenly, vmask lanes, Stream *stream) {
    const Beam *beam = &source->beam;
    Ray ray = {vector_of(source->position), vector_of(source->direction), vf(1)};
    Vector offset = {vf(0), vf(0), vf(0)};
    if (beam->shape != SHAPE_POINT) {
        const bool has_edges = beam->shape == SHAPE_EDGES;
        const Vector at = has_edges ? edged_place(model, source, evenly, lanes, stream, &ray.brightness)
                                    : round_place(beam, lanes, stream);
        if (beam->twist != 0) return skew_ray(beam, ray.position, at);
        offset = combined(has_edges ? beam->edges : beam->frame, at);
        ray.position = moved(ray.position, offset, vf(1));
    }
    if (beam->spread != SPREAD_COLLIMATED) ray.direction = spread_out(beam, lanes, stream);
    if (beam->focus != 0) ray.direction = normalised(moved(ray.direction, offset, vf(-1 / beam->focus)));
    return ray;
}

#endif
