#include "analysis/plot/mueller_plot.h"

#include "analysis/figure/picture.h"

#include <math.h>
#include <stdlib.h>

/* Rows are the light that leaves, and columns the light that is launched. */
static const char *const NAMES[GRID_PANELS] = {"M11", "M12", "M13", "M14", "M21", "M22", "M23", "M24",
                                               "M31", "M32", "M33", "M34", "M41", "M42", "M43", "M44"};

/* Gives the figure its axes, and `all` one more element. Each but the first is divided by that. */
static bool add_panel(View *view, Picture picture, const AxisKind kinds[2], size_t panel, Figure *figure,
                      double **all, TurbidError *error) {
    Slice slice = *picture.slice;
    slice.index[AXIS_STOKES] = panel / GRID_SIDE;
    slice.index[AXIS_INCIDENT] = panel % GRID_SIDE;
    picture.slice = &slice;
    double *values = map_values(view, &picture, kinds, figure, error);
    TRY(values);
    const size_t cells = figure_value_count(figure);
    if (!*all) *all = calloc(GRID_PANELS * cells, sizeof **all);
    for (size_t i = 0; *all && i < cells; i++)
        (*all)[panel * cells + i] = panel ? (isnan(values[i]) ? 0 : values[i]) / (*all)[i] : values[i];
    free(values);
    return *all || fail(error, "out of memory");
}

bool mueller_plot(View *view, Picture *picture, const AxisKind kinds[2], Figure figure, const char *path,
                  TurbidError *error) {
    double *all = NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < GRID_PANELS; i++)
        ok = add_panel(view, *picture, kinds, i, &figure, &all, error);
    figure.values = all;
    figure.panel_names = NAMES;
    ok = ok && picture_write(&figure, path, error);
    free(all);
    return ok;
}
