#include "result/efficiencies_read.h"

#include "h5/array.h"
#include "result/file.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const SIDE_NAMES[] = {"reflected", "transmitted", NULL};

/* Far more than any solver could hold. */
enum { HIGHEST_ORDER = 1 << 20, MAX_BOX_ORDERS = 1 << 24 };

bool box_is_sound(OrderBox box) {
    for (size_t axis = 0; axis < 2; axis++)
        TRY(box.first[axis] >= -HIGHEST_ORDER && box.first[axis] <= box.last[axis] &&
            box.last[axis] <= HIGHEST_ORDER);
    return box_orders(box) <= MAX_BOX_ORDERS;
}

/* An array with `width` values for each point, and those of some points. */
typedef struct {
    char path[NAME_SIZE];
    Array array;
    uint64_t width;
    Range points;
    double *values;
} PointArray;

typedef struct OrdersFile {
    ResultFile *result; /* `own`, a borrowed one, or NULL */
    ResultFile own;
    const Result *memory; /* holds the sums if there is no file */
    uint64_t points;
    PointArray orders[SIDE_COUNT], totals[SIDE_COUNT];
    PointArray polarization[3]; /* these paths are empty if the file has none */
    PointArray errors;          /* format 1 has none, and leaves its path empty */
} OrdersFile;

bool holds_grating(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return false;
    Container container = container_open(path);
    const bool holds = has_link(&container, "grating");
    container_close(&container);
    return holds;
}

static bool open_file(ResultFile *file, TurbidError *error) {
    const char *path = file->path;
    if (access(path, R_OK) != 0) return refuse(error, "cannot read %s: %s", path, strerror(errno));
    if (holds_grating(path)) {
        if (has_other_format(path))
            return refuse(error, "%s has another format version than turbid " TURBID_VERSION " reads", path);
        file->container = container_open(path);
        return true;
    }
    return refuse(error, "%s is not a result of 'turbid grating', or is damaged or cut short", path);
}

static bool read_input(ResultFile *file, GratingInput **input, TurbidError *error) {
    char *text = read_text(&file->container, "/grating"), name[PATH_MAX + NAME_SIZE];
    snprintf(name, sizeof name, "%s/grating", file->path);
    if (intact(file, "its grating", error)) *input = grating_input_read_stored(name, text, error);
    free(text);
    return *input != NULL;
}

static bool read_box(ResultFile *file, OrderBox *box, TurbidError *error) {
    Container *container = &file->container;
    for (size_t axis = 0; axis < 2 && !container->failed; axis++) {
        const Array array = array_open(container, axis ? "/orders/n" : "/orders/m", TYPE_DOUBLE);
        const uint64_t count = shape_elements(&array.shape);
        double first = 0, last = 0;
        require(container, count > 0);
        array_read(container, &array, (Range){0, 1}, &first);
        array_read(container, &array, (Range){count - 1, count}, &last);
        release(container, array.dataset);
        require(container, first == floor(first) && first >= -HIGHEST_ORDER && last <= HIGHEST_ORDER &&
                               last == first + (double)(count - 1));
        if (container->failed) break;
        box->first[axis] = (int32_t)first;
        box->last[axis] = (int32_t)last;
    }
    require(container, box_is_sound(*box));
    return intact(file, "its list of orders", error);
}

static uint64_t points_held(const PointArray *array) { return 1 + (CHUNK_ELEMENTS - 1) / array->width; }

/* `box` is NULL for totals. */
static bool open_array(ResultFile *file, const SweepGrid *grid, const OrderBox *box, const char *name,
                       PointArray *array, TurbidError *error) {
    Shape shape = {0};
    for (uint32_t axis = 0; axis < grid->axis_count; axis++) shape.sizes[shape.rank++] = grid->sizes[axis];
    for (size_t axis = 0; box && axis < 2; axis++) shape.sizes[shape.rank++] = box_size(*box, axis);
    snprintf(array->path, sizeof array->path, "/%s/%s", box ? "orders" : "totals", name);
    array->array = array_open(&file->container, array->path, TYPE_DOUBLE);
    require(&file->container, !memcmp(shape.sizes, array->array.shape.sizes, sizeof shape.sizes));
    if (!intact(file, array->path, error)) return false;
    array->width = box ? box_orders(*box) : 1;
    array->values = calloc(points_held(array) * array->width, sizeof(double));
    return array->values || fail(error, "out of memory");
}

static bool open_arrays(StoredOrders *stored, TurbidError *error) {
    OrdersFile *file = stored->file;
    const SweepGrid *grid = grating_input_grid(stored->input);
    file->points = grid_points(grid);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        TRY(open_array(file->result, grid, &stored->box, SIDE_NAMES[side], &file->orders[side], error));
        TRY(open_array(file->result, grid, NULL, SIDE_NAMES[side], &file->totals[side], error));
    }
    for (size_t i = 0; i < 3 && has_link(&file->result->container, "/orders/q"); i++)
        TRY(open_array(file->result, grid, &stored->box, (const char *[]){"q", "u", "v"}[i],
                       &file->polarization[i], error));
    return !has_link(&file->result->container, "/totals/truncation_error") ||
           open_array(file->result, grid, NULL, "truncation_error", &file->errors, error);
}

bool stored_orders_open(StoredOrders *stored, const char *path, TurbidError *error) {
    OrdersFile *file = calloc(1, sizeof *file);
    *stored = (StoredOrders){.file = file};
    if (!file) return fail(error, "out of memory");
    ResultFile *result = file->result = &file->own;
    result->container.root = NO_HANDLE;
    snprintf(result->path, sizeof result->path, "%s", path);
    if (!open_file(result, error) || !read_input(result, &stored->input, error) ||
        !read_box(result, &stored->box, error))
        return false;
    return open_arrays(stored, error);
}

bool stored_orders_borrow(StoredOrders *stored, const Result *result, ResultFile *from, TurbidError *error) {
    OrdersFile *file = calloc(1, sizeof *file);
    *stored = (StoredOrders){result->gratings.input, result->gratings.box, file};
    if (!file) return fail(error, "out of memory");
    *file = (OrdersFile){.result = from, .memory = result};
    if (from) return open_arrays(stored, error);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        file->orders[side].values = calloc(box_orders(stored->box), sizeof(double));
        if (!file->orders[side].values) return fail(error, "out of memory");
    }
    return true;
}

static void close_array(OrdersFile *file, PointArray *array) {
    if (*array->path) release(&file->result->container, array->array.dataset);
    free(array->values);
}

void stored_orders_close(StoredOrders *stored) {
    OrdersFile *file = stored->file;
    if (!file) return;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        close_array(file, &file->orders[side]);
        close_array(file, &file->totals[side]);
    }
    for (size_t i = 0; i < 3; i++) close_array(file, &file->polarization[i]);
    close_array(file, &file->errors);
    if (file->result == &file->own) {
        container_close(&file->own.container);
        if (stored->input) grating_input_free(stored->input);
    }
    free(file);
    *stored = (StoredOrders){0};
}

static const double *read_point(OrdersFile *file, PointArray *array, uint64_t point, TurbidError *error) {
    if (point < array->points.first || point >= array->points.end) {
        const uint64_t held = points_held(array), first = point - point % held,
                       end = first + held < file->points ? first + held : file->points;
        array->points = (Range){first, end};
        array_read(&file->result->container, &array->array, (Range){first * array->width, end * array->width},
                   array->values);
    }
    return intact(file->result, array->path, error)
               ? array->values + (point - array->points.first) * array->width
               : NULL;
}

static bool read_number(OrdersFile *file, PointArray *array, uint64_t point, double *number,
                        TurbidError *error) {
    const double *value = read_point(file, array, point, error);
    if (value) *number = *value;
    return value != NULL;
}

static double on_side(Efficiency efficiency, Side side) {
    return side == SIDE_REFLECTED ? efficiency.reflected : efficiency.transmitted;
}

bool stored_orders_read(StoredOrders *stored, Side side, uint64_t point, const double **values,
                        TurbidError *error) {
    OrdersFile *file = stored->file;
    PointArray *array = &file->orders[side];
    if (file->result) {
        *values = read_point(file, array, point, error);
        return *values != NULL;
    }
    if (!range_size(array->points) || array->points.first != point)
        for (uint64_t order = 0; order < box_orders(stored->box); order++)
            array->values[order] =
                on_side(gratings_order(&file->memory->gratings, &file->memory->sums, point, order), side);
    array->points = (Range){point, point + 1};
    *values = array->values;
    return true;
}

bool stored_polarization_read(StoredOrders *stored, uint64_t point, const double *values[3],
                              TurbidError *error) {
    OrdersFile *file = stored->file;
    for (size_t i = 0; i < 3; i++) values[i] = NULL;
    for (size_t i = 0; i < 3 && *file->polarization[i].path; i++) {
        values[i] = read_point(file, &file->polarization[i], point, error);
        TRY(values[i]);
    }
    return true;
}

bool stored_total_read(StoredOrders *stored, Side side, uint64_t point, double *total, TurbidError *error) {
    OrdersFile *file = stored->file;
    if (file->result) return read_number(file, &file->totals[side], point, total, error);
    *total = on_side(gratings_totals(&file->memory->gratings, &file->memory->sums, point).total, side);
    return true;
}

bool stored_truncation_read(StoredOrders *stored, uint64_t point, double *truncation, TurbidError *error) {
    OrdersFile *file = stored->file;
    *truncation =
        file->result ? NAN : gratings_truncation(&file->memory->gratings, &file->memory->sums, point).error;
    return !*file->errors.path || read_number(file, &file->errors, point, truncation, error);
}
