/* Gives the writer of .vtu files a tally's bins as cells: the elements of a mesh, or boxes along x, y and z.
 */
#include "analysis/export/writers.h"
#include "analysis/view/slice.h"
#include "formats/export_file.h"
#include "formats/vtk/vtu.h"
#include "scene/labels.h"
#include "scene/vector.h"

#include <string.h>

static const Format VTU = {".vtu", VTU_MARK, "a grid that turbid exported"};

static const Mesh *mesh_of(const View *view) { return &view->with_volume.geometry.volume->mesh; }

static void mesh_node(void *view, uint64_t node, double position[3]) {
    memcpy(position, mesh_of(view)->nodes[node], sizeof(double[3]));
}

static void element_corners(void *view, uint64_t element, uint64_t points[MOST_CORNERS]) {
    const bool is_inverted = element_volume(mesh_of(view), element) < 0; /* as one outside may be */
    for (size_t i = 0; i < 4; i++) points[i] = mesh_of(view)->elements[element][i ^ (is_inverted && i >= 2)];
}

/* The points are where the bins' edges meet, in C order. */
static void grid_point(void *context, uint64_t point, double position[3]) {
    const View *view = context;
    for (size_t i = 3; i-- > 0;) {
        const Axis *axis = &view->tally->axes[AXIS_X + i];
        position[i] = axis_edge(axis, point % (axis->bins + 1));
        point /= axis->bins + 1;
    }
    if (view->world.is_turned) turn_to_world(&view->world.turn, position);
}

static bool is_mirrored(const WorldGrid *world) {
    double normal[3];
    cross_product(world->turn.axes[0], world->turn.axes[1], normal);
    return world->is_turned && dot_product(normal, world->turn.axes[2]) < 0;
}

/* Seen from the second four corners, the first four run anticlockwise. */
static void box_corners(void *context, uint64_t bin, uint64_t points[MOST_CORNERS]) {
    const View *view = context;
    const uint64_t rows = view->tally->axes[AXIS_Y].bins, depth = view->tally->axes[AXIS_Z].bins;
    const uint64_t along_y = depth + 1, along_x = (rows + 1) * along_y;
    const uint64_t lowest = bin / depth / rows * along_x + bin / depth % rows * along_y + bin % depth;
    const uint64_t around[4] = {0, along_x, along_x + along_y, along_y},
                   is_flipped = is_mirrored(&view->world);
    for (size_t i = 0; i < MOST_CORNERS; i++) points[i] = lowest + around[i % 4] + (i / 4 ^ is_flipped);
}

static uint16_t label_of(void *view, uint64_t cell) {
    return cell_label(&((const View *)view)->with_volume.geometry, cell);
}

static uint64_t cell_count(const Tally *tally) {
    const Axis *axes = tally->axes;
    return is_on_elements(tally) ? axes[AXIS_ELEMENT].bins
                                 : axes[AXIS_X].bins * axes[AXIS_Y].bins * axes[AXIS_Z].bins;
}

static uint64_t arrays_per_frame(const View *view) { return view->series.is_map ? 1 : 2; }

/* Such as "mean source=left time=0.25". */
static Text array_name(void *context, uint64_t array) {
    const View *view = context;
    const Slice first = slice_single_bin((Slice){.tally = view->tally},
                                         array / arrays_per_frame(view) * cell_count(view->tally));
    Text name = {0};
    text_list(&name, "%s", array % arrays_per_frame(view) ? "stderr" : "mean");
    for (AxisKind kind = 0; kind <= AXIS_TIME; kind++) {
        if (!first.held[kind]) continue;
        const size_t length = strlen(name.chars), room = sizeof name.chars - length;
        if (is_named(kind))
            snprintf(name.chars + length, room, " %s=%s", axis_name(view->scene, kind),
                     view_entry_name(view, kind, first.index[kind]));
        else
            snprintf(name.chars + length, room, " %s=%.12g", AXIS_NAMES[kind], slice_position(&first, kind));
    }
    return name;
}

static bool array_value(void *context, uint64_t array, uint64_t cell, double *value, TurbidError *error) {
    View *view = context;
    Estimate estimate;
    TRY(view_read(view, array / arrays_per_frame(view) * cell_count(view->tally) + cell, &estimate, error));
    *value = array % arrays_per_frame(view) ? estimate.error : estimate.mean;
    return true;
}

static bool write_grid(FILE *stream, void *content, TurbidError *error) {
    View *view = content;
    const Axis *axes = view->tally->axes;
    const bool is_mesh = is_on_elements(view->tally);
    Text description = {0};
    text_list(&description, "%s in %s, lengths in %s", view->series.quantity, view->units,
              UNITS_NAMES[view->scene->units]);
    const VtuGrid grid = {
        .description = description.chars,
        .point_count = is_mesh ? mesh_of(view)->node_count
                               : (axes[AXIS_X].bins + 1) * (axes[AXIS_Y].bins + 1) * (axes[AXIS_Z].bins + 1),
        .cell_count = cell_count(view->tally),
        .array_count = tally_bins(view->tally) / cell_count(view->tally) * arrays_per_frame(view),
        .cell_type = is_mesh ? VTU_TETRAHEDRON : VTU_HEXAHEDRON,
        .context = view,
        .point = is_mesh ? mesh_node : grid_point,
        .corners = is_mesh ? element_corners : box_corners,
        .label = view->with_volume.geometry.volume ? label_of : NULL,
        .name = array_name,
        .value = array_value};
    return vtu_write(&grid, stream, error);
}

bool vtu_export(View *view, const char *path, TurbidError *error) {
    for (AxisKind kind = AXIS_X; kind < AXIS_KINDS; kind++) {
        const bool has_axis = view->world.tally.axes[kind].bins;
        if (has_axis != is_cartesian(kind))
            return refuse(
                error,
                "the tally %s %s the axis %s, but a .vtu holds elements or bins in x, y and z, and may have "
                "time, detectors and sources; use .csv",
                view->series.name, has_axis ? "has" : "lacks", AXIS_NAMES[kind]);
    }
    if (is_on_elements(view->tally) || (view->tally->on_voxels && !view->source.result->lacks_volume))
        TRY(view_load_volume(view, error));
    return format_write(&VTU, path, write_grid, view, error);
}
