#include "analysis/view/outline.h"

#include "analysis/view/contour.h"
#include "scene/geometry_kind.h"

#include <math.h>
#include <stdlib.h>

/* A grid of cells that each have one tissue: the voxels, or the bins of a world grid. */
typedef struct {
    const View *view;
    Slice slice;       /* it has the grid's axes, and holds the normal */
    AxisKind kinds[2]; /* across and up */
} Plane;

static uint64_t cells_along(const Plane *plane, size_t way) {
    return plane->slice.tally->axes[plane->kinds[way]].bins;
}

/* Beyond the volume, on either side, is outside. */
static uint32_t tissue_at(const Plane *plane, size_t way, uint64_t along, uint64_t aside) {
    if (along >= cells_along(plane, way) || aside >= cells_along(plane, 1 - way)) return 0;
    Slice cell = plane->slice;
    cell.index[plane->kinds[way]] = along;
    cell.index[plane->kinds[1 - way]] = aside;
    uint64_t *at = &cell.index[AXIS_X];
    if (plane->view->world.is_turned && !slice_voxel(&cell, plane->view, at)) return 0;
    const Geometry *geometry = &plane->view->with_volume.geometry;
    return volume_tissue(geometry->volume, (at[0] * geometry->size[1] + at[1]) * geometry->size[2] + at[2]);
}

static double face_at(const Plane *plane, size_t way, uint64_t face) {
    return axis_edge(&plane->slice.tally->axes[plane->kinds[way]], face);
}

/* Lists the straight stretches of border, or only counts them if `segments` is NULL. */
static size_t trace(const Plane *plane, Segment *segments) {
    size_t count = 0;
    for (size_t way = 0; way < 2; way++)
        for (uint64_t face = 0; face <= cells_along(plane, 1 - way); face++)
            for (uint64_t along = 0, start = 0; along <= cells_along(plane, way); along++) {
                if (tissue_at(plane, way, along, face - 1) != tissue_at(plane, way, along, face)) continue;
                if (along > start && segments) {
                    Segment *segment = &segments[count];
                    segment->from[way] = face_at(plane, way, start);
                    segment->to[way] = face_at(plane, way, along);
                    segment->from[1 - way] = segment->to[1 - way] = face_at(plane, 1 - way, face);
                }
                count += along > start;
                start = along + 1;
            }
    return count;
}

static Tally voxel_grid(const Geometry *geometry) {
    Tally grid = {0};
    for (size_t i = 0; i < 3; i++)
        grid.axes[AXIS_X + i] =
            (Axis){.bins = geometry->size[i],
                   .from = geometry->origin[i],
                   .to = geometry->origin[i] + (double)geometry->size[i] * geometry->spacing[i]};
    return grid;
}

static bool outline_faces(const View *view, const Slice *slice, const AxisKind kinds[2], size_t normal,
                          Outline *outline, TurbidError *error) {
    const Geometry *geometry = &view->with_volume.geometry;
    const Tally voxels = voxel_grid(geometry);
    Plane plane = {view, *slice, {kinds[0], kinds[1]}};
    if (!view->tally->on_voxels) {
        const double middle = slice_position(slice, AXIS_X + normal);
        const double level = floor((middle - geometry->origin[normal]) / geometry->spacing[normal]);
        if (level < 0 || level >= (double)geometry->size[normal]) return true;
        plane.slice.tally = &voxels;
        plane.slice.index[AXIS_X + normal] = (uint64_t)level;
    }
    outline->segments = calloc(trace(&plane, NULL) + 1, sizeof(Segment));
    if (!outline->segments) return fail(error, "out of memory");
    outline->count = trace(&plane, outline->segments);
    return true;
}

static bool outline_surfaces(const View *view, const Slice *slice, const AxisKind kinds[2], size_t normal,
                             const Figure *frame, Outline *outline, TurbidError *error) {
    Section section = {
        &view->with_volume, view->world.is_turned ? view->world.turn : NO_TURN,
        .level = (view->world.is_mesh ? slice_position_in_mesh : slice_position)(slice, AXIS_X + normal)};
    for (size_t way = 0; way < 2; way++) {
        section.axes[way] = kinds[way] - AXIS_X;
        section.from[way] = frame ? figure_axis_of(frame, way)->from : slice->tally->axes[kinds[way]].from;
        section.to[way] = frame ? figure_axis_of(frame, way)->to : slice->tally->axes[kinds[way]].to;
    }
    return contour_find(&section, outline, error);
}

bool outline_find(View *view, const Slice *slice, AxisKind across, AxisKind up, const Figure *frame,
                  Outline *outline, TurbidError *error) {
    *outline = (Outline){0};
    if (!geometry_has_labels(&view->scene->geometry) || !is_cartesian(across) || !is_cartesian(up))
        return true;
    const size_t normal = 3 - (across - AXIS_X) - (up - AXIS_X);
    if (!slice->held[AXIS_X + normal]) return true;
    if (!view_load_volume(view, error)) return view->source.result->lacks_volume;
    const Geometry *geometry = &view->with_volume.geometry;
    if (!geometry->volume) return true;
    const bool has_only_faces = geometry_has_voxels(geometry) && !geometry->volume->cuts.voxel_count;
    const AxisKind kinds[] = {across, up};
    return has_only_faces ? outline_faces(view, slice, kinds, normal, outline, error)
                          : outline_surfaces(view, slice, kinds, normal, frame, outline, error);
}
