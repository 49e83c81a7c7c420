/* Pictures of a grating's efficiencies. */
#include "analysis/figure/picture.h"
#include "analysis/figure/swept_axis.h"
#include "analysis/plot/plots.h"
#include "config/words.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TOTAL SIZE_MAX
/* An order that symmetry forbids is left with rounding errors, which would stretch a logarithmic scale. */
static const double LEAST_EFFICIENCY = 1e-14;

typedef struct {
    Side side;
    size_t order; /* numbered as in the box, or TOTAL */
} Trace;

typedef struct {
    OrdersView *view;
    Grating grating; /* of the first point that is drawn */
    Figure figure;
    SweptAxis axes[2]; /* across and up */
    double *values;
    Text title, subtitle, names[MAX_CURVES];
    const char *curve_names[MAX_CURVES];
    TurbidError *error;
} Drawing;

static bool is_crossed(const Drawing *drawing) { return drawing->grating.period[1] > 0; }

static Text trace_name(const Drawing *drawing, Trace trace) {
    Text name = {0};
    const char *side = SIDE_NAMES[trace.side];
    const Order order = box_order(drawing->view->stored.box, trace.order == TOTAL ? 0 : trace.order);
    if (trace.order == TOTAL)
        text_list(&name, "all %s", side);
    else if (is_crossed(drawing))
        text_list(&name, "%s order [%d, %d]", side, order.m, order.n);
    else
        text_list(&name, "%s order %d", side, order.m);
    return name;
}

/* `number` counts the points that the view leaves. */
static bool read_trace(const Drawing *drawing, Trace trace, uint64_t number, double *value) {
    StoredOrders *stored = &drawing->view->stored;
    const uint64_t point = places_point(&drawing->view->places, number);
    const double *values = NULL;
    if (trace.order == TOTAL ? !stored_total_read(stored, trace.side, point, value, drawing->error)
                             : !stored_orders_read(stored, trace.side, point, &values, drawing->error))
        return false;
    if (values) *value = values[trace.order];
    if (*value < LEAST_EFFICIENCY) *value = 0;
    return true;
}

static bool allocate_values(Drawing *drawing, uint64_t count) {
    if (count > MAX_DRAWN_VALUES)
        return refuse(drawing->error,
                      "%" PRIu64 " values are too many to draw; hold an axis with " OPTION("at"), count);
    drawing->figure.values = drawing->values = calloc(count + 1, sizeof(double));
    return drawing->values || fail(drawing->error, "out of memory");
}

static void add_curve(Drawing *drawing, Text name) {
    const size_t row = drawing->figure.up.bins++;
    drawing->names[row] = name;
    drawing->curve_names[row] = drawing->names[row].chars;
    drawing->figure.curve_names = drawing->curve_names;
}

static bool make_order_axis(Drawing *drawing, size_t index, FigureAxis *drawn) {
    const OrderBox box = drawing->view->stored.box;
    const size_t count = box_size(box, index);
    SweptAxis *axis = &drawing->axes[index];
    axis->points = calloc(count, sizeof(double));
    axis->names = (char **)calloc(count, sizeof(char *));
    *drawn = axis->drawn = (FigureAxis){{index ? "order n" : "order m", "1"},
                                        box.first[index] - 0.5,
                                        box.last[index] + 0.5,
                                        count,
                                        .points = axis->points,
                                        .names = (const char *const *)axis->names};
    if (!axis->points || !axis->names) return fail(drawing->error, "out of memory");
    for (size_t i = 0; i < count; i++) {
        Text name = {0};
        axis->points[i] = box.first[index] + (double)i;
        text_list(&name, "%.0f", axis->points[i]);
        axis->names[i] = strdup(name.chars);
        if (!axis->names[i]) return fail(drawing->error, "out of memory");
    }
    return true;
}

/* A curve along m for each side, or a map along m and n. Dark orders are left out. */
static bool fill_orders(Drawing *drawing) {
    const OrdersView *view = drawing->view;
    if (view->holds_order)
        return refuse(
            drawing->error,
            "one order at one point leaves no axis to draw along; 'turbid export' gives its numbers");
    Figure *figure = &drawing->figure;
    const size_t count = box_orders(view->stored.box), rows = box_size(view->stored.box, 1);
    const Side last = is_crossed(drawing) ? view->first_side : view->last_side;
    if (!allocate_values(drawing, count * (last - view->first_side + 1)) ||
        !make_order_axis(drawing, 0, &figure->across) ||
        (is_crossed(drawing) && !make_order_axis(drawing, 1, &figure->up)))
        return false;
    figure->same_scale = true;
    double *values = drawing->values;
    for (Side side = view->first_side; side <= last; side++, values += count) {
        double total;
        if (!read_trace(drawing, (Trace){side, TOTAL}, 0, &total)) return false;
        text_list(&drawing->title, "%s %.4g", SIDE_NAMES[side], total);
        Text name = {0};
        text_list(&name, "%s", SIDE_NAMES[side]);
        if (!is_crossed(drawing)) add_curve(drawing, name);
        for (size_t i = 0; i < count; i++) {
            double *value = &values[i % rows * figure->across.bins + i / rows];
            if (!read_trace(drawing, (Trace){side, i}, 0, value)) return false;
            if (*value == 0) *value = NAN;
        }
    }
    return true;
}

static const char *key_units(const Grating *grating, const SweptKey *key) {
    static const char *const ANGLES[] = {"light.theta", "light.phi", "light.polarization", NULL};
    static const char *const LENGTHS[] = {"thickness", "wavelength", "width",         "length",
                                          "radius",    "top_radius", "bottom_radius", NULL};
    const char *dot = strrchr(key->name, '.');
    if (!key->is_numeric) return "1";
    if (word_index(ANGLES, key->name) >= 0) return "deg";
    if (!strstr(key->name, "grating.period") && !strstr(key->name, ".center.") &&
        word_index(LENGTHS, dot ? dot + 1 : "") < 0)
        return "1";
    return grating->units == GRATING_UM ? "\u00b5m" : "nm";
}

static bool make_swept_axis(Drawing *drawing, uint32_t index, SweptAxis *axis, FigureAxis *drawn) {
    const SweepGrid *grid = drawing->view->places.grid;
    const SweptKey *key = grid_axis_key(grid, index);
    if (!swept_axis_make(key, grid->sizes[index], key_units(&drawing->grating, key), axis, drawing->error))
        return false;
    *drawn = axis->drawn;
    return true;
}

/* `peaks` has the greatest efficiency of each order in the box, side after side. */
static bool find_peaks(const Drawing *drawing, double *peaks) {
    OrdersView *view = drawing->view;
    for (uint64_t number = 0; number < places_count(&view->places); number++)
        for (Side side = view->first_side; side <= view->last_side; side++) {
            const double *values;
            if (!stored_orders_read(&view->stored, side, places_point(&view->places, number), &values,
                                    drawing->error))
                return false;
            double *peak = peaks + side * box_orders(view->stored.box);
            for (size_t i = view->first_order; i < view->end_order; i++) peak[i] = fmax(peak[i], values[i]);
        }
    return true;
}

/* The totals and then the brightest orders, or only the order that is held. */
static bool choose_traces(Drawing *drawing, Trace traces[MAX_CURVES], size_t *count) {
    const OrdersView *view = drawing->view;
    for (Side side = view->first_side; side <= view->last_side; side++)
        traces[(*count)++] = (Trace){side, view->holds_order ? view->first_order : TOTAL};
    if (view->holds_order) return true;
    const size_t orders = box_orders(view->stored.box), totals = *count;
    double *peaks = calloc(SIDE_COUNT * orders, sizeof *peaks);
    const bool ok = peaks ? find_peaks(drawing, peaks) : fail(drawing->error, "out of memory");
    size_t nonzero = 0;
    for (size_t i = 0; ok && i < SIDE_COUNT * orders; i++) nonzero += peaks[i] >= LEAST_EFFICIENCY;
    while (*count < MAX_CURVES && *count - totals < nonzero) {
        size_t best = 0;
        for (size_t i = 1; i < SIDE_COUNT * orders; i++)
            if (peaks[i] > peaks[best]) best = i;
        traces[(*count)++] = (Trace){(Side)(best / orders), best % orders};
        peaks[best] = 0;
    }
    if (*count - totals < nonzero)
        text_list(&drawing->title, "the %zu brightest of %zu orders", *count - totals, nonzero);
    free(peaks);
    return ok;
}

static bool fill_curves(Drawing *drawing, uint32_t axis) {
    const uint64_t points = places_count(&drawing->view->places);
    Trace traces[MAX_CURVES];
    size_t count = 0;
    if (!choose_traces(drawing, traces, &count) || !allocate_values(drawing, count * points) ||
        !make_swept_axis(drawing, axis, &drawing->axes[0], &drawing->figure.across))
        return false;
    for (size_t row = 0; row < count; row++) add_curve(drawing, trace_name(drawing, traces[row]));
    for (uint64_t number = 0; number < points; number++)
        for (size_t row = 0; row < count; row++)
            if (!read_trace(drawing, traces[row], number, &drawing->values[row * points + number]))
                return false;
    return true;
}

static bool fill_map(Drawing *drawing, const uint32_t axes[2]) {
    const OrdersView *view = drawing->view;
    const uint64_t points = places_count(&view->places);
    const Trace trace = {view->first_side, view->holds_order ? view->first_order : TOTAL};
    text_list(&drawing->title, "%s", trace_name(drawing, trace).chars);
    if (!allocate_values(drawing, points) ||
        !make_swept_axis(drawing, axes[1], &drawing->axes[0], &drawing->figure.across) ||
        !make_swept_axis(drawing, axes[0], &drawing->axes[1], &drawing->figure.up))
        return false;
    for (uint64_t number = 0; number < points; number++)
        if (!read_trace(drawing, trace, number, &drawing->values[number])) return false;
    return true;
}

/* The greatest among the points that are drawn, unless one is unknown. */
static bool describe_truncation(Drawing *drawing) {
    OrdersView *view = drawing->view;
    const uint64_t points = places_count(&view->places);
    double most = 0;
    for (uint64_t number = 0; number < points; number++) {
        double error;
        if (!stored_truncation_read(&view->stored, places_point(&view->places, number), &error,
                                    drawing->error))
            return false;
        if (isnan(error)) return true;
        most = fmax(most, error);
    }
    text_list(&drawing->subtitle, "truncation error %s%.1e", points > 1 ? "up to " : "", most);
    drawing->figure.subtitle = drawing->subtitle.chars;
    return true;
}

bool orders_plot(OrdersView *view, PlotScale scale, ValueRange range, const char *path, TurbidError *error) {
    uint32_t axes[MAX_SWEEP_AXES];
    while (places_free_axes(&view->places, axes) > 2) view->places.held[axes[0]] = true;
    const size_t count = places_free_axes(&view->places, axes);
    Drawing drawing = {view,
                       .figure = {.up.label = {"", "1"},
                                  .quantity = {"efficiency", "1"},
                                  .range = range,
                                  .linear = scale != SCALE_LOG},
                       .error = error};
    text_list(&drawing.title, "diffraction efficiency");
    places_describe(&view->places, &drawing.subtitle);
    drawing.figure.title = drawing.title.chars;
    drawing.figure.subtitle = *drawing.subtitle.chars ? drawing.subtitle.chars : NULL;
    const bool ok =
        grating_input_point(view->stored.input, places_point(&view->places, 0), &drawing.grating, error) &&
        (count == 2 ? fill_map(&drawing, axes)
         : count    ? fill_curves(&drawing, axes[0])
                    : fill_orders(&drawing)) &&
        describe_truncation(&drawing) && picture_write(&drawing.figure, path, error);
    swept_axis_free(&drawing.axes[0]);
    swept_axis_free(&drawing.axes[1]);
    free(drawing.values);
    grating_free(&drawing.grating);
    return ok;
}
