#include "scene/camera.h"

#include "scene/detector.h"
#include "scene/detector_keys.h"
#include "scene/source.h"

#include <math.h>
#include <string.h>

/* Two numbers of one type, along the width and the height. One alone stands for both. */
static bool read_pair(const Reader *reader, const Key *key, const Node *node, void *owner,
                      const ValueType *type) {
    const bool is_list = node->kind == NODE_LIST;
    if (is_list && node->count != 2)
        return refuse_node(reader->error, node, "expected two numbers [width, height], not %zu", node->count);
    Key second = *key;
    second.offset += sizeof(double);
    return type->read(reader, key, is_list ? node->first : node, owner) &&
           type->read(reader, &second, is_list ? node->last : node, owner);
}

static void write_pair(Writer *writer, const Key *key, const void *owner, const ValueType *type) {
    Key second = *key;
    second.offset += sizeof(double);
    write_list_start(writer, true);
    type->write(writer, key, owner);
    type->write(writer, &second, owner);
    write_list_end(writer);
}

static bool read_field(const Reader *reader, const Key *key, const Node *node, void *owner) {
    return read_pair(reader, key, node, owner, &REAL_VALUE);
}
static bool read_pixels(const Reader *reader, const Key *key, const Node *node, void *owner) {
    return read_pair(reader, key, node, owner, &COUNT_VALUE);
}
static void write_field(Writer *writer, const Key *key, const void *owner) {
    write_pair(writer, key, owner, &REAL_VALUE);
}
static void write_pixels(Writer *writer, const Key *key, const void *owner) {
    write_pair(writer, key, owner, &COUNT_VALUE);
}

static const ValueType FIELD_VALUE = {read_field, write_field}, PIXELS_VALUE = {read_pixels, write_pixels};

static bool has_direction(const void *camera) { return !is_zero_vector(((const Camera *)camera)->direction); }
static bool has_x_axis(const void *camera) { return !is_zero_vector(((const Camera *)camera)->x_axis); }
static bool is_absent(const void *camera) { return ((const Camera *)camera)->aperture == 0; }

static bool finish_camera(const Reader *reader, const Node *node, void *camera) {
    const Node *direction = node_find(node, "direction"), *x_axis = node_find(node, "x_axis");
    const Node *zero = direction && !has_direction(camera) ? direction
                       : x_axis && !has_x_axis(camera)     ? x_axis
                                                           : NULL;
    return !zero || refuse_node(reader->error, zero, "must not be zero");
}

static const Key CAMERA_KEYS[] = {
    {KEY(Camera, position, POINT_VALUE), .required = true, COORDINATE},
    {KEY(Camera, direction, POINT_VALUE), COORDINATE, .is_written = has_direction},
    {KEY(Camera, x_axis, POINT_VALUE), COORDINATE, .is_written = has_x_axis},
    {KEY(Camera, aperture, REAL_VALUE), .required = true, SIZE},
    {KEY(Camera, focus, REAL_VALUE), .required = true, SIZE},
    {KEY(Camera, field, FIELD_VALUE), .required = true, SIZE},
    {KEY(Camera, pixels, PIXELS_VALUE), .required = true, .least_count = 1, .most_count = MAX_AXIS_BINS},
    {KEY(Camera, probes, SWITCH_VALUE)},
    {0},
};

const Record CAMERA_RECORD = {CAMERA_KEYS,         sizeof(Camera),          &(const Camera){.probes = true},
                              .on_one_line = true, .finish = finish_camera, .is_absent = is_absent};

bool camera_finish_tally(const Node *node, Tally *tally, TurbidError *error) {
    const Node *camera = node_find(node, "camera");
    if (!is_image(tally))
        return !camera || refuse_node(error, camera, "only the quantity 'image' has a camera");
    if (!camera) return refuse_node(error, node, "an image needs the key 'camera'");
    const Node *stray = node_find(node, "grid") ? node_find(node, "grid")
                        : tally->overflow       ? node_find(node, "overflow")
                                                : NULL;
    for (size_t kind = AXIS_X; kind < AXIS_MODULATION; kind++)
        if (node_find(node, AXIS_NAMES[kind])) stray = node_find(node, AXIS_NAMES[kind]);
    if (stray)
        return refuse_node(error, stray,
                           "beside a camera's pixels, an image has only 'time' or 'modulation'");
    for (size_t i = 0; i < 2; i++) {
        const double half = tally->camera.field[i] / 2;
        tally->axes[AXIS_X + i] = (Axis){.bins = tally->camera.pixels[i], .from = -half, .to = half};
    }
    return true;
}

Detector camera_lens(const Camera *camera) {
    Detector lens = {.radius = camera->aperture, .na = INFINITY};
    memcpy(lens.position, camera->position, sizeof lens.position);
    memcpy(lens.direction, camera->direction, sizeof lens.direction);
    memcpy(lens.x_axis, camera->x_axis, sizeof lens.x_axis);
    return lens;
}

static bool place_camera(const Scene *scene, const Node *node, Camera *camera, TurbidError *error) {
    Detector lens = camera_lens(camera);
    double inward[3];
    const DetectorPlace place = detector_place(&scene->geometry, &lens, inward);
    if (place != DETECTOR_APART)
        return refuse_node(error, node_find(node, "position"),
                           "the camera is %s the tissue; a lens must stand outside, apart from it",
                           place == DETECTOR_BURIED ? "inside" : "in contact with");
    if (!has_direction(camera)) memcpy(camera->direction, inward, sizeof inward);
    Detector field = camera_lens(camera);
    field.width = camera->field[0];
    field.height = camera->field[1];
    TRY(detector_choose_x_axis(scene, node, &field, error));
    memcpy(camera->x_axis, field.x_axis, sizeof field.x_axis);
    return true;
}

bool cameras_place(const Node *root, Scene *scene, TurbidError *error) {
    for (Tally *tally = scene->tallies; tally < scene->tallies + scene->tally_count; tally++)
        if (is_image(tally))
            TRY(place_camera(scene, node_find(node_find(node_find(root, "tallies"), tally->name), "camera"),
                             &tally->camera, error));
    return true;
}

uint32_t cameras_before(const Scene *scene, size_t tally) {
    uint32_t count = 0;
    for (size_t i = 0; i < tally; i++) count += is_image(&scene->tallies[i]);
    return count;
}
