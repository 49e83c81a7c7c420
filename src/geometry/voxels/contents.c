#include "geometry/voxels/contents.h"

#include "geometry/voxels/cut_search.h"
#include "geometry/voxels/surface.h"
#include "scene/vector.h"

/* Two Fibonacci numbers, for a lattice of rays that covers a square evenly. */
enum { RAYS = 377, RAY_STRIDE = 233 };
static const Triple ALONG_Z = {{0, 0, 1}};

/* A voxel with its tree. */
typedef struct {
    float spacing[3];
    const uint32_t *words;
    Link root;
    double corner[3];
} Cut;

static CutTree tree_in(const Cut *cut) { return (CutTree){cut->words, cut->spacing, cut->root}; }

static Link root_of(const Cuts *cuts, uint64_t voxel) {
    if (!cuts->voxel_count) return 0;
    const CutVoxel *found = cuts_from(cuts, voxel);
    return found < cuts->voxels + cuts->voxel_count && found->voxel == voxel ? found->root : 0;
}

static bool voxel_number_of(const Geometry *geometry, const int64_t index[3], uint64_t *voxel) {
    *voxel = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        if ((uint64_t)index[axis] >= geometry->size[axis]) return false;
        *voxel = *voxel * geometry->size[axis] + (uint64_t)index[axis];
    }
    return true;
}

Link voxel_root(const Geometry *geometry, const int64_t index[3]) {
    uint64_t voxel;
    return voxel_number_of(geometry, index, &voxel) ? root_of(&geometry->volume->cuts, voxel) : 0;
}

static Cut cut_at(const Geometry *geometry, const int64_t index[3]) {
    Cut cut = {.words = geometry->volume->cuts.words, .root = voxel_root(geometry, index)};
    for (size_t axis = 0; axis < 3; axis++) {
        cut.spacing[axis] = (float)geometry->spacing[axis];
        cut.corner[axis] = geometry->origin[axis] + (double)index[axis] * geometry->spacing[axis];
    }
    return cut;
}

static Triple in_floats(const double a[3]) { return (Triple){{(float)a[0], (float)a[1], (float)a[2]}}; }

static Triple within_cut(const Cut *cut, const double point[3]) {
    double offset[3];
    difference(point, cut->corner, offset);
    return in_floats(offset);
}

/* A voxel without maps has no mua or mus. The walls of the box are outside. */
static CutOptics contents_at(const Geometry *geometry, const double point[3]) {
    int64_t index[3];
    for (size_t axis = 0; axis < 3; axis++) {
        const double place = (point[axis] - geometry->origin[axis]) / geometry->spacing[axis];
        if (!(place > 0 && place < (double)geometry->size[axis])) return (CutOptics){0};
        index[axis] = (int64_t)place;
    }
    const Cut cut = cut_at(geometry, index);
    if (cut.root) {
        const Link leaf = leaf_at(tree_in(&cut), within_cut(&cut, point), ALONG_Z, 0);
        return LINK_KIND(leaf) == LINK_OPTICS ? *CUT_RECORD(CutOptics, cut.words, leaf)
                                              : (CutOptics){.tissue = leaf};
    }
    const Volume *volume = geometry->volume;
    uint64_t voxel;
    voxel_number_of(geometry, index, &voxel);
    return (CutOptics){volume_tissue(volume, voxel), volume->mua ? volume->mua[voxel] : 0,
                       volume->mus ? volume->mus[voxel] : 0};
}

uint32_t voxels_tissue_at(const Geometry *geometry, const double point[3]) {
    return contents_at(geometry, point).tissue;
}

Material voxels_material_at(const Scene *scene, const double point[3]) {
    const CutOptics contents = contents_at(&scene->geometry, point);
    if (!contents.tissue) return (Material){.n = scene->geometry.n_outside};
    Material material = region_material(scene, contents.tissue - 1);
    if (!scene->geometry.volume->mua) return material;
    material.mua = contents.mua;
    material.mus = contents.mus;
    return material;
}

bool is_fitted_at(const Geometry *geometry, const int64_t index[3], const double point[3]) {
    const Cut cut = cut_at(geometry, index);
    Link node = cut.root;
    while (!IS_LEAF(node) && LINK_KIND(node) != LINK_FITTED)
        node = CUT_RECORD(CutPlane, cut.words, node)
                   ->sides[tangent_of(cut.words, node, within_cut(&cut, point)).distance >= 0];
    return !IS_LEAF(node);
}

/* The distribution of a sum of three uniform numbers. Their ranges are kept from 0, where the terms cancel.
 */
double share_beyond_plane(const double normal[3], double depth, double *slope) {
    const double ranges[3] = {fmax(fabs(normal[0]), 1e-4), fmax(fabs(normal[1]), 1e-4),
                              fmax(fabs(normal[2]), 1e-4)};
    const double reach = (ranges[0] + ranges[1] + ranges[2]) / 2 - fabs(depth),
                 scale = ranges[0] * ranges[1] * ranges[2];
    double squares = 0, cubes = 0;
    for (uint32_t corner = 0; corner < 8; corner++) {
        double excess = reach, sign = 1;
        for (size_t axis = 0; axis < 3; axis++) {
            if (!(corner >> axis & 1)) continue;
            excess -= ranges[axis];
            sign = -sign;
        }
        if (excess <= 0) continue;
        squares += sign * excess * excess;
        cubes += sign * excess * excess * excess;
    }
    *slope = squares / (2 * scale);
    return depth < 0 ? 1 - cubes / (6 * scale) : cubes / (6 * scale);
}

static CellPart part_of(const Cut *cut, Link leaf, double share) {
    return (CellPart){leaf_tissue(cut->words, leaf), share,
                      LINK_KIND(leaf) == LINK_OPTICS ? CUT_RECORD(CutOptics, cut->words, leaf)->mua : NAN};
}

static void parts_by_plane(const Cut *cut, const CutPlane *plane, PartVisitor visit, void *context) {
    double normal[3], depth = plane->offset;
    for (size_t axis = 0; axis < 3; axis++) {
        normal[axis] = (double)plane->normal[axis] * cut->spacing[axis];
        depth -= normal[axis] / 2;
    }
    const double length = sqrt(dot_product(normal, normal));
    for (size_t axis = 0; axis < 3; axis++) normal[axis] /= length;
    const double beyond = share_beyond_plane(normal, depth / length, &(double){0});
    visit(context, part_of(cut, plane->sides[0], 1 - beyond));
    visit(context, part_of(cut, plane->sides[1], beyond));
}

/* The rays run along the axis that crosses the root's surface most steeply. */
static void parts_by_rays(const Cut *cut, PartVisitor visit, void *context) {
    const Triple normal = tangent_of(cut->words, cut->root, moved((Triple){{0}}, cut->spacing, 0.5F)).normal;
    size_t axis = 2;
    for (size_t i = 0; i < 2; i++)
        if (fabsf(normal.at[i]) * cut->spacing[i] > fabsf(normal.at[axis]) * cut->spacing[axis]) axis = i;
    const float length = cut->spacing[axis];
    Triple point = {{0}}, direction = {{0}};
    direction.at[axis] = 1;
    for (uint32_t ray = 0; ray < RAYS; ray++) {
        const uint32_t places[2] = {ray, ray * RAY_STRIDE % RAYS};
        for (size_t i = 0; i < 2; i++)
            point.at[(axis + 1 + i) % 3] =
                ((float)places[i] + 0.5F) / RAYS * cut->spacing[(axis + 1 + i) % 3];
        float from = 0;
        while (from < length) {
            const Descent descent = descend(tree_in(cut), point, direction, from);
            const double within = fminf(descent.end, length) - from;
            visit(context, part_of(cut, descent.leaf, within / length / RAYS));
            from = descent.end;
        }
    }
}

void voxel_visit_parts(const Geometry *geometry, uint64_t voxel, PartVisitor visit, void *context) {
    const uint64_t at[3] = {VOXEL_AT(voxel, geometry->size)};
    const Cut cut = cut_at(geometry, (const int64_t[]){(int64_t)at[0], (int64_t)at[1], (int64_t)at[2]});
    const CutPlane *plane = cut.root ? CUT_RECORD(CutPlane, cut.words, cut.root) : NULL;
    if (!plane)
        visit(context, (CellPart){volume_tissue(geometry->volume, voxel), 1, NAN});
    else if (LINK_KIND(cut.root) != LINK_QUADRIC && IS_LEAF(plane->sides[0]) && IS_LEAF(plane->sides[1]))
        parts_by_plane(&cut, plane, visit, context);
    else
        parts_by_rays(&cut, visit, context);
}

/* A ray on its way through the voxels. */
typedef struct {
    const double *point, *direction;
    double distance;
    bool is_in_tissue;
} Walker;

/* Follows the ray to the distance `end`, within one voxel. True if it comes to a passage before that. */
static bool walk_in_cut(const Cut *cut, Walker *ray, double end, Passage *passage) {
    double start[3];
    for (size_t axis = 0; axis < 3; axis++)
        start[axis] = ray->point[axis] + ray->distance * ray->direction[axis];
    const Triple from = within_cut(cut, start), direction = in_floats(ray->direction);
    for (Descent left = descend(tree_in(cut), from, direction, 0); ray->distance + left.end <= end;) {
        const Crossing crossing = crossing_of(tree_in(cut), left.node, from, direction, left.end);
        const Descent next = descend(tree_in(cut), from, direction, fmaxf(crossing.after, left.end));
        if ((leaf_tissue(cut->words, next.leaf) != 0) != ray->is_in_tissue) {
            const float *normal = crossing.normal.at;
            *passage = (Passage){ray->distance + left.end,
                                 {normal[0], normal[1], normal[2]},
                                 !ray->is_in_tissue,
                                 LINK_KIND(left.node)};
            return true;
        }
        left = next;
    }
    return false;
}

/* Where the ray's side changes at a voxel's face. A surface within its slack of that place counts instead. */
static bool changes_at_face(const Geometry *geometry, const int64_t index[3], const Walker *ray,
                            size_t across, Passage *passage) {
    const Cut cut = cut_at(geometry, index);
    double place[3];
    for (size_t axis = 0; axis < 3; axis++)
        place[axis] = ray->point[axis] + ray->distance * ray->direction[axis];
    const Triple from = within_cut(&cut, place), direction = in_floats(ray->direction);
    const bool is_in_tissue = cut.root ? leaf_tissue(cut.words, leaf_at(tree_in(&cut), from, direction, 0))
                                       : volume_has_tissue(geometry, index);
    *passage = (Passage){ray->distance, .enters = is_in_tissue};
    passage->normal[across] = ray->direction[across] > 0 ? 1 : -1;
    const Link node = cut.root ? nearest_node(tree_in(&cut), from, direction) : 0;
    if (node) {
        const Triple normal = crossing_of(tree_in(&cut), node, from, direction, 0).normal;
        *passage = (Passage){
            ray->distance, {normal.at[0], normal.at[1], normal.at[2]}, is_in_tissue, LINK_KIND(node)};
    }
    return is_in_tissue != ray->is_in_tissue;
}

/* The walk is that of Amanatides and Woo. */
Passage next_passage(const Geometry *geometry, const double point[3], const double direction[3], double from,
                     double to) {
    Walker ray = {point, direction, from, false};
    double start[3];
    int64_t index[3];
    for (size_t axis = 0; axis < 3; axis++) start[axis] = point[axis] + from * direction[axis];
    volume_find_voxel(geometry, start, index);
    Passage passage;
    ray.is_in_tissue = changes_at_face(geometry, index, &ray, 0, &passage);
    for (;;) {
        double end = INFINITY;
        size_t across = 0;
        for (size_t axis = 0; axis < 3; axis++) {
            if (direction[axis] == 0) continue;
            const double face = geometry->origin[axis] +
                                (double)(index[axis] + (direction[axis] > 0)) * geometry->spacing[axis];
            const double to_face = (face - point[axis]) / direction[axis];
            if (to_face < end) across = axis;
            end = fmin(end, to_face);
        }
        const Cut cut = cut_at(geometry, index);
        if (cut.root && walk_in_cut(&cut, &ray, fmin(end, to), &passage)) return passage;
        if (end > to) return (Passage){.distance = INFINITY};
        ray.distance = end;
        index[across] += direction[across] > 0 ? 1 : -1;
        if (changes_at_face(geometry, index, &ray, across, &passage)) return passage;
    }
}

typedef struct {
    const Geometry *geometry;
    bool has_outside;
    const char *fault;
} LeafCheck;

// NOLINTNEXTLINE(readability-non-const-parameter): the type is a LeafVisitor
static bool check_leaf(void *context, uint32_t *tissue, const CutOptics *optics) {
    LeafCheck *check = context;
    check->has_outside |= !*tissue;
    if (*tissue && check->geometry->has_coefficients && !optics)
        check->fault = "a map has one value for each voxel, but the volume's own surfaces give some voxels "
                       "two tissues; use 'surfaces: faces'";
    if (optics && !(is_coefficient(optics->mua) && is_coefficient(optics->mus)))
        check->fault = "a map of mua or mus is negative, too large or not a number in a voxel that a shape "
                       "covers in part";
    return *tissue <= check->geometry->tissue_count && !check->fault;
}

bool voxels_check_cuts(const Geometry *geometry, TurbidError *error) {
    Volume *volume = geometry->volume;
    const Cuts *cuts = &volume->cuts;
    LeafCheck check = {.geometry = geometry};
    bool ok = cuts_visit_leaves(cuts, check_leaf, &check);
    for (uint64_t i = 0; ok && i < cuts->voxel_count; i++)
        ok = cuts->voxels[i].voxel < (i + 1 < cuts->voxel_count ? cuts->voxels[i + 1].voxel : volume->voxels);
    if (ok && check.has_outside) volume_note_outside(volume);
    return ok ||
           refuse(error, "%s", check.fault ? check.fault : "the surfaces within the voxels are damaged");
}
