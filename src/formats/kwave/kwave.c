#include "formats/kwave/kwave.h"

#include "h5/array.h"

static void write_array(Container *file, const char *name, Handle type, Shape shape, const void *values,
                        const char *units) {
    const Array array = array_create(file, file->root, name, type, shape, shape.rank > 0);
    array_write(file, &array, (Range){0, shape_elements(&shape)}, values);
    write_units(file, array.dataset, units);
    release(file, array.dataset);
}

bool kwave_append(const Derived *derived, const char *path, const char *name, TurbidError *error) {
    const Scene *scene = &derived->result.scene;
    const Tally *tally = scene->tallies;
    if (tally->quantity != QUANTITY_PRESSURE || is_on_elements(tally)) return true;
    Container file = container_update(path);
    Shape shape = {0};
    /* In k-Wave's axisymmetric grid x is the axis and y the radius, which is the order of z and r. */
    char letter = 'x';
    for (AxisKind kind = 0; kind < AXIS_KINDS; kind++) {
        const Axis *axis = &tally->axes[kind];
        if (!axis->bins) continue;
        shape.sizes[shape.rank++] = axis->bins;
        if (kind == AXIS_SOURCE) continue;
        const double spacing = axis_width(axis) * (scene->units == UNITS_MM ? 1e-3 : 1e-2);
        write_array(&file, (char[]){'N', letter, 0}, TYPE_INT64, (Shape){0}, &(int64_t){(int64_t)axis->bins},
                    "1");
        write_array(&file, (char[]){'d', letter++, 0}, TYPE_DOUBLE, (Shape){0}, &spacing, "m");
    }
    write_array(&file, "p0", TYPE_DOUBLE, shape, derived->values->mean, "Pa");
    return container_close(&file) || fail(error, "cannot write %s", name);
}
