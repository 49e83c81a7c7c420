/* Lists the voxels' faces under a detector. Rays from one direction would miss those that lie along it. */
#include "scene/adjoint.h"
#include "scene/geometry_kind.h"
#include "scene/vector.h"
#include "transport/builder.h"

#include <math.h>

typedef struct {
    const Geometry *geometry;
    const DetectorModel *detector;
    const double *anchor;
    double extent, margin; /* the second is half a voxel's diagonal */
    float *faces;          /* NULL while they are only counted */
    uint32_t count;
} Search;

static bool is_tissue(const Geometry *geometry, const int64_t index[3]) {
    uint64_t voxel = 0;
    for (size_t i = 0; i < 3; i++) {
        TRY((uint64_t)index[i] < geometry->size[i]);
        voxel = voxel * geometry->size[i] + (uint64_t)index[i];
    }
    return volume_tissue(geometry->volume, voxel);
}

/* Whether part of a face may be detected. Its centre counts from the anchor. */
static bool is_near(const Search *search, const double center[3]) {
    const DetectorModel *detector = search->detector;
    double offset[3], along = 0, depth = 0;
    for (size_t i = 0; i < 3; i++) {
        offset[i] = center[i] - detector->position[i];
        along += offset[i] * detector->frame[2][i];
        depth += offset[i] * detector->inward[i];
    }
    const double most = search->extent + search->margin;
    return dot_product(offset, offset) - along * along <= most * most &&
           depth >= detector->least_depth - search->margin &&
           depth <= detector->greatest_depth + search->margin;
}

/* `side` is that of a Geometry's walls. */
static void visit_face(Search *search, const int64_t index[3], size_t side) {
    const Geometry *geometry = search->geometry;
    const size_t axis = side % 3;
    const int64_t outward = side < 3 ? -1 : 1;
    int64_t beyond[3] = {index[0], index[1], index[2]};
    beyond[axis] += outward;
    const bool is_wall = (uint64_t)beyond[axis] >= geometry->size[axis];
    if (is_tissue(geometry, beyond) || (is_wall && is_closed_wall(geometry->walls[side]))) return;
    double center[3];
    for (size_t i = 0; i < 3; i++)
        center[i] = geometry->origin[i] - search->anchor[i] +
                    (double)(index[i] + beyond[i] + 1) / 2 * geometry->spacing[i];
    if (!is_near(search, center)) return;
    for (size_t i = 0; search->faces && i < 3; i++) {
        float *face = search->faces + (size_t)search->count * FACE_WORDS;
        face[FACE_CENTER + i] = (float)center[i];
        face[FACE_INWARD + i] = i == axis ? (float)-outward : 0;
    }
    search->count++;
}

/* Within that distance of the detector along each axis. */
static void visit_faces(Search *search, double distance) {
    const Geometry *geometry = search->geometry;
    int64_t low[3], high[3], at[3];
    for (size_t i = 0; i < 3; i++) {
        const double middle = search->detector->position[i] + search->anchor[i] - geometry->origin[i];
        low[i] = (int64_t)fmax((middle - distance) / geometry->spacing[i] - 1, 0);
        high[i] = (int64_t)fmin((middle + distance) / geometry->spacing[i] + 2, (double)geometry->size[i]);
    }
    search->count = 0;
    for (at[0] = low[0]; at[0] < high[0]; at[0]++)
        for (at[1] = low[1]; at[1] < high[1]; at[1]++)
            for (at[2] = low[2]; at[2] < high[2]; at[2]++)
                for (size_t side = 0; side < 6 && is_tissue(geometry, at); side++)
                    visit_face(search, at, side);
}

bool add_faces(const Builder *builder, const Detector *detector, double distance, DiffuseEntry *entry,
               double *area) {
    const Geometry *geometry = &builder->scene->geometry;
    const double *spacing = geometry->spacing;
    Search search = {geometry, &entry->detector, builder->model->anchor, detector_extent(detector),
                     .margin = sqrt(dot_product(spacing, spacing)) / 2};
    visit_faces(&search, distance);
    search.faces =
        builder_add(builder, &entry->faces, (uint64_t)search.count * FACE_WORDS + 1, sizeof(float));
    TRY(search.faces);
    visit_faces(&search, distance);
    const double least = fmin(spacing[0], fmin(spacing[1], spacing[2]));
    for (size_t i = 0; i < 3; i++) {
        entry->spacing[i] = (float)spacing[i];
        entry->face_areas[i] = (float)(least / spacing[i]);
    }
    entry->face_count = search.count;
    *area = search.count * spacing[0] * spacing[1] * spacing[2] / least;
    return true;
}
