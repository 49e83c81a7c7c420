#include "result/efficiencies_read.h"

#include "h5/array.h"
#include "result/reader.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const SIDE_NAMES[] = {"reflected", "transmitted", NULL};

/* Far more than any solver could hold. */
enum { HIGHEST_ORDER = 1 << 20, MAX_BOX_ORDERS = 1 << 24 };

/* An array with `width` values for each point, and those of some points. */
typedef struct {
    char path[NAME_SIZE];
    Array array;
    uint64_t width;
    Range points;
    double *values;
} PointArray;

typedef struct OrdersFile {
    ResultFile result;
    PointArray orders[SIDE_COUNT], totals[SIDE_COUNT];
    PointArray errors; /* format 1 has none, and leaves its path empty */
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
    require(container, box_orders(*box) <= MAX_BOX_ORDERS);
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

bool stored_orders_open(StoredOrders *stored, const char *path, TurbidError *error) {
    OrdersFile *file = calloc(1, sizeof *file);
    *stored = (StoredOrders){.file = file};
    if (!file) return fail(error, "out of memory");
    ResultFile *result = &file->result;
    result->container.root = NO_HANDLE;
    snprintf(result->path, sizeof result->path, "%s", path);
    if (!open_file(result, error) || !read_input(result, &stored->input, error) ||
        !read_box(result, &stored->box, error))
        return false;
    const SweepGrid *grid = grating_input_grid(stored->input);
    result->points = grid_points(grid);
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (!open_array(result, grid, &stored->box, SIDE_NAMES[side], &file->orders[side], error) ||
            !open_array(result, grid, NULL, SIDE_NAMES[side], &file->totals[side], error))
            return false;
    return !has_link(&result->container, "/totals/truncation_error") ||
           open_array(result, grid, NULL, "truncation_error", &file->errors, error);
}

static void close_array(Container *container, PointArray *array) {
    if (*array->path) release(container, array->array.dataset);
    free(array->values);
}

void stored_orders_close(StoredOrders *stored) {
    OrdersFile *file = stored->file;
    for (Side side = 0; file && side < SIDE_COUNT; side++) {
        close_array(&file->result.container, &file->orders[side]);
        close_array(&file->result.container, &file->totals[side]);
    }
    if (file) close_array(&file->result.container, &file->errors);
    if (file) container_close(&file->result.container);
    if (stored->input) grating_input_free(stored->input);
    free(file);
    *stored = (StoredOrders){0};
}

static const double *read_point(ResultFile *file, PointArray *array, uint64_t point, TurbidError *error) {
    if (point < array->points.first || point >= array->points.end) {
        const uint64_t held = points_held(array), first = point - point % held,
                       end = first + held < file->points ? first + held : file->points;
        array->points = (Range){first, end};
        array_read(&file->container, &array->array, (Range){first * array->width, end * array->width},
                   array->values);
    }
    return intact(file, array->path, error) ? array->values + (point - array->points.first) * array->width
                                            : NULL;
}

bool stored_orders_read(StoredOrders *stored, Side side, uint64_t point, const double **values,
                        TurbidError *error) {
    *values = read_point(&stored->file->result, &stored->file->orders[side], point, error);
    return *values != NULL;
}

bool stored_total_read(StoredOrders *stored, Side side, uint64_t point, double *total, TurbidError *error) {
    const double *value = read_point(&stored->file->result, &stored->file->totals[side], point, error);
    if (value) *total = *value;
    return value != NULL;
}

bool stored_truncation_read(StoredOrders *stored, uint64_t point, double *truncation, TurbidError *error) {
    *truncation = NAN;
    if (!*stored->file->errors.path) return true;
    const double *value = read_point(&stored->file->result, &stored->file->errors, point, error);
    if (value) *truncation = *value;
    return value != NULL;
}
