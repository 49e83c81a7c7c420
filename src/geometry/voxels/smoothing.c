/* Each voxel keeps its tissue at its centre, and each sheet of surface that passes near cuts off a piece for
 * the tissue beyond. Lengths are in voxels, and count from the voxel's centre. */
#include "geometry/voxels/smoothing.h"

#include "geometry/voxels/contents.h"
#include "geometry/voxels/cut_search.h"
#include "geometry/voxels/relax.h"
#include "scene/vector.h"

#include <stdlib.h>

/* Its 6 faces, and 4 of each of its 6 neighbours. */
enum { MOST_NEAR = 30, MOST_SHEETS = 4, VOLUME_STEPS = 4 };
/* Normals whose cosine is above this belong to one sheet. */
static const double SAME_SHEET = 0.5;
static const double LEAST_DEPTH = 1.0 / 64; /* of a voxel's centre below a plane */
static const double MOST_SHIFT = 0.25;      /* of the planes, to keep the volumes */
/* A plane that is so near to a face, in its slope and its place, is that face. */
static const double FLATNESS = 1.0 / 256;

/* The part of a voxel where normal . point > depth, which gets the tissue of a neighbour. */
typedef struct {
    uint32_t voxel, neighbour;
    float normal[3], depth;
} Piece;

typedef struct {
    const Surfels *surfels;
    const SurfelPlane *planes;
    uint8_t *is_near; /* a bit for each voxel that a plane may cut */
    Piece *pieces;
    size_t piece_count;
} Smoothing;

static bool is_face(const double normal[3], double off_face) {
    size_t level = 0;
    for (size_t axis = 0; axis < 3; axis++) level += fabs(normal[axis]) < FLATNESS;
    return level >= 2 && fabs(off_face) < FLATNESS;
}

static void mark_voxels(void *context, uint32_t index, Voxel voxel) {
    const Smoothing *work = context;
    const Surfel *surfel = &work->surfels->items[index];
    const float *normal = work->planes[index].normal;
    if (is_face((const double[]){normal[0], normal[1], normal[2]}, work->planes[index].height)) return;
    for (uint32_t edge = 0; edge <= 4; edge++) {
        if (edge < 4 && surfel->links[edge] == index) continue;
        const Voxel beside = edge < 4 ? stepped(voxel, edge_step(surfel_axis(surfel), edge)) : voxel;
        for (int32_t side = 0; side < 2; side++) {
            const uint64_t place =
                voxel_place(work->surfels, stepped(beside, (Step){surfel_axis(surfel), side}));
            work->is_near[place / 8] |= (uint8_t)(1 << place % 8);
        }
    }
}

/* What one surfel says of the surface near a voxel. */
typedef struct {
    double normal[3], point[3], weight; /* the normal leads out of the voxel's kind */
    uint32_t neighbour;                 /* its voxel that is of the other kind */
    int32_t kind;                       /* that one's */
    bool is_taken;
} Witness;

/* The surfel lies a step `across` from the voxel `from`, which is `voxel` or one of its neighbours. */
static bool hear_surfel(const Smoothing *work, Voxel voxel, Voxel from, Step across, uint32_t index,
                        Witness *witness) {
    const Voxel to = stepped(from, across);
    const int32_t own = voxel_kind(work->surfels, voxel), near = voxel_kind(work->surfels, from),
                  far = voxel_kind(work->surfels, to);
    if (own != near && own != far) return false;
    const SurfelPlane *plane = &work->planes[index];
    *witness = (Witness){.weight = 1,
                         .neighbour = (uint32_t)voxel_place(work->surfels, own == near ? to : from),
                         .kind = own == near ? far : near};
    for (size_t axis = 0; axis < 3; axis++) {
        witness->normal[axis] = witness->kind > own ? plane->normal[axis] : -plane->normal[axis];
        witness->point[axis] = (from.at[axis] + to.at[axis]) / 2.0 - voxel.at[axis] +
                               (double)plane->height * plane->normal[axis];
        if (from.at[axis] != voxel.at[axis]) witness->weight = 0.5;
    }
    /* The far side of a thin layer does not bound this voxel's kind here. */
    return plane->normal[across.axis] != 0 && dot_product(witness->normal, witness->point) > -0.5;
}

static Step step_number(int32_t number) { return (Step){number / 2, number % 2 ? 1 : -1}; }

/* The voxel's own surfels come first. A neighbour's counts only if the surface goes on across their edge. */
static size_t list_witnesses(const Smoothing *work, Voxel voxel, Witness witnesses[MOST_NEAR]) {
    const Surfels *surfels = work->surfels;
    size_t count = 0;
    for (int32_t i = -1; i < 6; i++) {
        const Step aside = i < 0 ? (Step){0, 0} : step_number(i);
        const Voxel from = stepped(voxel, aside);
        for (int32_t j = 0; j < 6 && voxel_kind(surfels, from) >= 0; j++) {
            const Step across = step_number(j);
            const uint32_t index =
                i < 0 || across.axis != aside.axis ? surfel_between(surfels, from, across) : NO_SURFEL;
            if (index == NO_SURFEL) continue;
            if (i >= 0 &&
                surfels->items[index].links[surfel_edge(across.axis, (Step){aside.axis, -aside.sign})] ==
                    index)
                continue;
            count += hear_surfel(work, voxel, from, across, index, &witnesses[count]);
        }
    }
    return count;
}

/* The plane of the first witness's sheet. On a sphere, the chord from a witness to the point of contact is at
 * right angles to the mean of their normals. False if the plane changes nothing. */
static bool fit_sheet(Witness *witnesses, size_t count, Piece *piece) {
    double normal[3] = {0}, point[3] = {0}, depth = 0, weights = 0;
    for (Witness *witness = witnesses; witness < witnesses + count; witness++) {
        if (witness->is_taken || witness->kind != witnesses->kind ||
            dot_product(witness->normal, witnesses->normal) < SAME_SHEET)
            continue;
        witness->is_taken = true;
        weights += witness->weight;
        depth += witness->weight * dot_product(witness->normal, witness->point);
        for (size_t axis = 0; axis < 3; axis++) {
            normal[axis] += witness->weight * witness->normal[axis];
            point[axis] += witness->weight * witness->point[axis];
        }
    }
    const double length = sqrt(dot_product(normal, normal));
    double reach = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        piece->normal[axis] = (float)(normal[axis] /= length);
        reach += (0.5 + FITTED_SLACK) * fabs(normal[axis]);
    }
    depth = (depth + dot_product(normal, point)) / (2 * weights);
    piece->depth = (float)depth;
    piece->neighbour = witnesses->neighbour;
    return depth < reach && !is_face(normal, depth - 0.5);
}

static bool add_pieces(Smoothing *work, uint64_t place) {
    const uint64_t at[3] = {VOXEL_AT(place, work->surfels->size)};
    Witness witnesses[MOST_NEAR];
    const size_t count =
        list_witnesses(work, (Voxel){{(int32_t)at[0], (int32_t)at[1], (int32_t)at[2]}}, witnesses);
    for (size_t i = 0, sheets = 0; i < count && sheets < MOST_SHEETS; i++) {
        Piece piece = {.voxel = (uint32_t)place};
        if (witnesses[i].is_taken || !fit_sheet(witnesses + i, count - i, &piece)) continue;
        if (!(work->piece_count & (work->piece_count - 1))) {
            Piece *grown =
                reallocarray(work->pieces, work->piece_count ? 2 * work->piece_count : 1, sizeof *grown);
            TRY(grown);
            work->pieces = grown;
        }
        work->pieces[work->piece_count++] = piece;
        sheets++;
    }
    return true;
}

/* The border between two tissues. Shifting it gives the lower more volume. */
typedef struct {
    uint32_t tissues; /* the lower in the high half; 0 for an empty slot */
    double shift, loss, area;
} Border;

/* A hash table with more slots than borders. */
typedef struct {
    Border *slots;
    uint64_t count;
} Borders;

/* Sets `sign` to 1 if the piece is cut from the lower tissue, and otherwise to -1. */
static Border *border_of(const Borders *borders, const Volume *volume, const Piece *piece, double *sign) {
    const uint32_t own = volume_tissue(volume, piece->voxel), other = volume_tissue(volume, piece->neighbour);
    const uint32_t tissues = own < other ? own << 16 | other : other << 16 | own;
    *sign = own < other ? 1 : -1;
    uint64_t slot = tissues * UINT64_C(0x9e3779b1) % borders->count;
    while (borders->slots[slot].tissues && borders->slots[slot].tissues != tissues)
        slot = (slot + 1) % borders->count;
    borders->slots[slot].tissues = tissues;
    return &borders->slots[slot];
}

/* Shifts all planes between two tissues alike, by Newton's method, until each gives the other as much volume
 * as it gets. */
static bool keep_volumes(const Smoothing *work, size_t tissue_count) {
    const Volume *volume = work->surfels->writer->volume;
    const uint64_t pairs = tissue_count * (tissue_count + 1) / 2,
                   most = pairs < work->piece_count ? pairs : work->piece_count;
    const Borders borders = {calloc(2 * most + 1, sizeof(Border)), 2 * most + 1};
    TRY(borders.slots);
    for (uint32_t step = 0; step <= VOLUME_STEPS; step++) {
        for (Piece *piece = work->pieces; piece < work->pieces + work->piece_count; piece++) {
            double sign, area;
            Border *border = border_of(&borders, volume, piece, &sign);
            const double depth = fmax(piece->depth + sign * border->shift, LEAST_DEPTH);
            border->loss += sign * share_beyond_plane(
                                       (const double[]){piece->normal[0], piece->normal[1], piece->normal[2]},
                                       depth, &area);
            border->area += area;
            if (step == VOLUME_STEPS) piece->depth = (float)depth;
        }
        for (Border *border = borders.slots; border < borders.slots + borders.count; border++) {
            if (border->area > 0)
                border->shift =
                    fmin(fmax(border->shift + border->loss / border->area, -MOST_SHIFT), MOST_SHIFT);
            border->loss = border->area = 0;
        }
    }
    free(borders.slots);
    return true;
}

static void cut_piece(CutWriter *writer, const double spacing[3], const Piece *piece) {
    const Volume *volume = writer->volume;
    const CutOptics beyond = {volume_tissue(volume, piece->neighbour),
                              volume->mua ? volume->mua[piece->neighbour] : 0,
                              volume->mus ? volume->mus[piece->neighbour] : 0};
    double normal[3], offset = piece->depth;
    for (size_t axis = 0; axis < 3; axis++) {
        normal[axis] = piece->normal[axis] / spacing[axis];
        offset += piece->normal[axis] / 2;
    }
    const double length = sqrt(dot_product(normal, normal));
    CutPlane plane = {
        .normal = {(float)(normal[0] / length), (float)(normal[1] / length), (float)(normal[2] / length)},
        .offset = (float)(offset / length)};
    plane.sides[0] = voxel_contents(writer, piece->voxel);
    plane.sides[1] = add_leaf(writer, beyond);
    set_voxel_contents(writer, piece->voxel, add_plane(writer, LINK_FITTED, plane));
}

static bool cut_voxels(const Geometry *geometry, const Surfels *surfels, CutWriter *writer) {
    const uint64_t voxels = writer->volume->voxels;
    SurfelPlane *planes = relax_surfels(surfels);
    Smoothing work = {surfels, planes, .is_near = calloc(voxels / 8 + 1, 1)};
    bool ok = planes && work.is_near;
    if (ok) surfels_visit(surfels, mark_voxels, &work);
    for (uint64_t place = 0; ok && place < voxels; place++)
        if (work.is_near[place / 8] >> place % 8 & 1 && !is_voxel_cut(writer, place))
            ok = add_pieces(&work, place);
    ok = ok && (!work.piece_count || keep_volumes(&work, geometry->tissue_count));
    for (size_t i = 0; ok && i < work.piece_count; i++) cut_piece(writer, geometry->spacing, &work.pieces[i]);
    free(work.pieces);
    free(work.is_near);
    free(planes);
    return ok;
}

typedef struct {
    double n;
    uint16_t tissue;
} Index;

static int by_index(const void *one, const void *other) {
    const Index *a = one, *b = other;
    return a->n != b->n ? (a->n > b->n) - (a->n < b->n) : a->tissue - b->tissue;
}

/* A tissue's kind is the first tissue that has its index, so the values of the indices change nothing. */
static bool find_kinds(const Geometry *geometry, const Medium *media, uint16_t *kinds) {
    const size_t count = geometry->tissue_count + 1;
    Index *sorted = calloc(count, sizeof *sorted);
    TRY(sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = (Index){i ? media[geometry->tissues[i - 1].medium].n : geometry->n_outside, (uint16_t)i};
    qsort(sorted, count, sizeof *sorted, by_index);
    for (size_t i = 0; i < count; i++)
        kinds[sorted[i].tissue] =
            i && sorted[i].n == sorted[i - 1].n ? kinds[sorted[i - 1].tissue] : sorted[i].tissue;
    free(sorted);
    return true;
}

void labels_smooth(const Geometry *geometry, const Medium *media, CutWriter *writer) {
    uint16_t kinds[MAX_TISSUES + 1];
    Surfels surfels = {writer, geometry->size, .kinds = kinds};
    const bool ok = find_kinds(geometry, media, kinds) && surfels_find(&surfels) &&
                    (!surfels.count || cut_voxels(geometry, &surfels, writer));
    writer->has_failed |= !ok;
    surfels_free(&surfels);
}

bool have_same_steps(const Geometry *one, const Medium *media, const Scene *other) {
    const Geometry *geometry = &other->geometry;
    uint16_t kinds[2][MAX_TISSUES + 1];
    if (one->tissue_count != geometry->tissue_count || one->fresnel != geometry->fresnel ||
        !find_kinds(one, media, kinds[0]) || !find_kinds(geometry, other->media, kinds[1]))
        return false;
    for (size_t i = 0; i < one->tissue_count; i++)
        if (one->tissues[i].label != geometry->tissues[i].label || kinds[0][i + 1] != kinds[1][i + 1])
            return false;
    return true;
}
