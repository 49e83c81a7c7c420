#include "analysis/export/writers.h"
#include "analysis/view/slice.h"
#include "formats/csv/cells.h"
#include "formats/export_file.h"
#include "scene/labels.h"

#include <math.h>

const Format FORMAT_CSV = {".csv", "),stderr (", "a table that turbid exported"};

static void write_header(FILE *stream, const View *view) {
    const char *length = UNITS_NAMES[view->scene->units];
    csv_write_keys(stream, view->places.grid);
    for (AxisKind kind = 0; kind < AXIS_KINDS; kind++) {
        if (!view->tally->axes[kind].bins) continue;
        if (is_named(kind))
            fprintf(stream, "%s,", axis_name(view->scene, kind));
        else if (kind == AXIS_ELEMENT)
            fprintf(stream, "element,x (%s),y (%s),z (%s),volume (%s^3),label,", length, length, length,
                    length);
        else
            fprintf(stream, "%s (%s),", AXIS_NAMES[kind], axis_units(view->scene, kind));
    }
    fprintf(stream, "mean (%s),stderr (%s)", view->units, view->units);
    fputs(tally_frequencies(view->tally) ? ",phase (" PHASE_UNITS "),phase_stderr (" PHASE_UNITS ")\n" : "\n",
          stream);
}

static void write_element(FILE *stream, const Geometry *geometry, uint64_t element) {
    double center[3];
    element_center(&geometry->volume->mesh, element, center);
    fprintf(stream, "%" PRIu64 ",%.17g,%.17g,%.17g,%.17g,%d,", element, center[0], center[1], center[2],
            fabs(element_volume(&geometry->volume->mesh, element)), cell_label(geometry, element));
}

static void write_centres(FILE *stream, const View *view, uint64_t bin) {
    const Slice single = slice_single_bin((Slice){.tally = view->tally}, bin);
    double point[3] = {0};
    if (view->world.is_turned) voxel_centre(&view->world, view->tally, &single.index[AXIS_X], point);
    for (AxisKind kind = 0; kind < AXIS_KINDS; kind++) {
        if (!single.held[kind]) continue;
        if (is_named(kind))
            csv_write_name(stream, view_entry_name(view, kind, single.index[kind]));
        else if (kind == AXIS_ELEMENT)
            write_element(stream, &view->with_volume.geometry, single.index[kind]);
        else if (view->world.is_turned && is_cartesian(kind))
            fprintf(stream, "%.17g,", point[kind - AXIS_X]);
        else
            fprintf(stream, "%.17g,", axis_center(&view->tally->axes[kind], single.index[kind]));
    }
}

static bool write_table(FILE *stream, void *content, TurbidError *error) {
    View *view = content;
    write_header(stream, view);
    const uint64_t bins = tally_bins(view->tally);
    for (uint64_t row = 0; row < places_count(&view->places) * bins && !ferror(stream); row++) {
        const uint64_t bin = row % bins;
        view->point = places_point(&view->places, row / bins);
        if (is_on_elements(view->tally)) TRY(view_load_volume(view, error));
        csv_write_point(stream, view->places.grid, view->point);
        write_centres(stream, view, bin);
        for (Component component = 0; component < tally_components(view->tally); component++) {
            Estimate value;
            if (!view_read_component(view, component, bin, &value, error)) return false;
            fprintf(stream, "%s%.17g,%.17g", component ? "," : "", value.mean, value.error);
        }
        fputc('\n', stream);
    }
    return true;
}

bool csv_export(View *view, const char *path, TurbidError *error) {
    return format_write(&FORMAT_CSV, path, write_table, view, error);
}
