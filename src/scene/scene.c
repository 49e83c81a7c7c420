#include "scene/scene.h"

const char *const UNITS_NAMES[] = {"mm", "cm", NULL};
const char *const WALL_NAMES[] = {"open", "absorbing", "mirror", "periodic", "fresnel", NULL};
const char *const RAW_ORDER_NAMES[] = {"x_fastest", "z_fastest", NULL};
const char *const SPREAD_NAMES[] = {"collimated", "isotropic", "cone", "lambertian", "even_angle",
                                    "zgaussian",  "gaussian",  "fan",  "table",      NULL};
const char *const MC2_NAMES[] = {"flux", "fluence",  "energy",      "length",
                                 "rf",   "jacobian", "rf_jacobian", NULL};
const char *const ENTRY_NAMES[] = {"refract", "direct", "window", "always_refract", NULL};
const char *const DETECTOR_SHAPE_NAMES[] = {"flat", "ball", NULL};
const char *const QUANTITY_NAMES[] = {"absorption",    "fluence", "sensitivity", "reflectance",
                                      "transmittance", "escape",  "image",       NULL,
                                      "temperature",   "damage",  "pressure",    NULL};
const char *const AXIS_NAMES[] = {
    "source", "detector", "stokes",  "incident",          "time",       "x", "y", "z", "r",
    "radius", "angle",    "element", "spatial_frequency", "modulation", NULL};
const char *const STOKES_NAMES[] = {"I", "Q", "U", "V", NULL};

double scene_light_speed(const Scene *scene) { return scene->units == UNITS_MM ? 299.792458 : 29.9792458; }

double layer_top(const Geometry *geometry, size_t layer) {
    double z = 0;
    for (size_t i = 0; i < layer; i++) z += geometry->layers[i].thickness;
    return z;
}

bool geometry_size_fits(const uint64_t size[3]) {
    for (size_t i = 0; i < 3; i++)
        if (!size[i] || size[i] >= MAX_AXIS_BINS) return false;
    return (size[0] + 1) * (size[1] + 1) * (size[2] + 1) <= MAX_VOXELS;
}

Axis scene_source_axis(const Scene *scene) {
    return scene->separate_sources ? counting_axis(scene->source_count) : (Axis){0};
}

bool has_tally_on_elements(const Scene *scene) {
    for (size_t i = 0; i < scene->tally_count; i++)
        if (is_on_elements(&scene->tallies[i])) return true;
    return false;
}

const Axis *tally_frequencies(const Tally *tally) {
    for (size_t kind = AXIS_SPATIAL_FREQUENCY; kind < AXIS_KINDS; kind++)
        if (tally->axes[kind].bins) return &tally->axes[kind];
    return NULL;
}

uint64_t tally_bins(const Tally *tally) {
    uint64_t bins = 1;
    for (size_t kind = 0; kind < AXIS_KINDS; kind++)
        if (tally->axes[kind].bins) bins *= tally->axes[kind].bins;
    return bins;
}

uint64_t axis_cells(const Tally *tally, AxisKind kind) {
    const uint64_t bins = is_frequency(kind) ? 0 : tally->axes[kind].bins;
    const bool is_padded = tally->on_voxels ? kind >= AXIS_X : tally->overflow && kind != AXIS_SOURCE;
    return bins ? bins + is_padded : 1;
}

double axis_edge(const Axis *axis, uint64_t bin) {
    if (bin == axis->bins) return axis->to;
    return axis->from + (axis->to - axis->from) * (double)bin / (double)axis->bins;
}

double axis_width(const Axis *axis) { return (axis->to - axis->from) / (double)axis->bins; }

double axis_center(const Axis *axis, uint64_t bin) {
    return axis->frequencies ? axis->frequencies[bin] : (axis_edge(axis, bin) + axis_edge(axis, bin + 1)) / 2;
}
