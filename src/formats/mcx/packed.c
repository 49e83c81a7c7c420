#include "formats/mcx/packed.h"

#include <math.h>
#include <string.h>

/* The size of an IEEE number of 16 bits. */
static double half_size(uint32_t bits) {
    const int exponent = (int)(bits >> 10 & 31);
    const uint32_t fraction = bits & 1023;
    if (exponent == 31) return fraction ? NAN : INFINITY;
    return exponent ? ldexp(fraction + 1024, exponent - 25) : ldexp(fraction, -24);
}

static void interpolate(const double *media, size_t property, double share, double values[PROPERTIES]) {
    const double from = media[PROPERTIES + property], to = media[2 * (size_t)PROPERTIES + property];
    values[property] = from + share * (to - from);
}

bool unpack_voxel(const PackedVoxels *voxels, uint32_t word, double values[PROPERTIES]) {
    const Packing packing = voxels->packing;
    const uint32_t low = word & 0xffff, high = word >> 16,
                   label = packing == PACKED_LABEL_PLUS ? low & 0x3fff : 1;
    if (label >= voxels->count ||
        (voxels->count < 3 && (packing == PACKED_SHORTS || packing == PACKED_BYTES)))
        return false;
    memcpy(values, voxels->media + (size_t)label * PROPERTIES, PROPERTIES * sizeof *values);
    switch (packing) {
    case PACKED_HALVES: /* per voxel's edge, since MCX does not scale them */
        values[MUA] = half_size(low) / voxels->unit;
        values[MUS] = half_size(high) / voxels->unit;
        break;
    case PACKED_SHORTS:
        interpolate(voxels->media, MUA, low / 65535.0, values);
        interpolate(voxels->media, MUS, high / 65535.0, values);
        break;
    case PACKED_BYTES: /* MCX keeps the top bit for itself, so n has only seven */
        for (size_t i = 0; i < PROPERTIES; i++)
            interpolate(voxels->media, i, i == N ? (word >> 24 & 127) / 127.0 : (word >> 8 * i & 255) / 255.0,
                        values);
        break;
    case PACKED_LABEL_PLUS:
        values[low >> 14] = half_size(high) / (low >> 14 <= MUS ? voxels->unit : 1);
        break;
    }
    if (!word) values[MUA] = NAN;
    return true;
}
