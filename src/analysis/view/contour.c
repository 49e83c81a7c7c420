/* Marching squares: each border is found by bisection where it crosses a side of a square. */
#include "analysis/view/contour.h"

/* Along each side there are about as many squares as a picture has pixels. */
enum { SQUARES = 640, BISECTIONS = 8 };

typedef struct {
    double at[2];
    size_t tissue; /* 0 outside */
} Sample;

Material section_material(const Section *section, double across, double up) {
    double point[3] = {section->level, section->level, section->level};
    point[section->axes[0]] = across;
    point[section->axes[1]] = up;
    turn_to_array(&section->turn, point);
    return material_at(section->scene, point);
}

bool check_has_tissues(const Scene *scene, TurbidError *error) {
    return !geometry_lacks_bulk(&scene->geometry) ||
           refuse(error, "the result does not store the volume of this point; plot its scene");
}

static Sample sample_at(const Section *section, double across, double up) {
    const Material material = section_material(section, across, up);
    return (Sample){{across, up}, material.medium ? material.region + 1 : 0};
}

/* The outermost samples lie half a square beyond the rectangle. */
static double coordinate_of(const Section *section, size_t way, size_t index) {
    return section->from[way] +
           (section->to[way] - section->from[way]) * ((double)index - 0.5) / (SQUARES - 1);
}

static Sample crossing(const Section *section, Sample one, Sample other) {
    Sample middle = one;
    for (size_t i = 0; i < BISECTIONS; i++) {
        middle = sample_at(section, (one.at[0] + other.at[0]) / 2, (one.at[1] + other.at[1]) / 2);
        *(middle.tissue == one.tissue ? &one : &other) = middle;
    }
    return middle;
}

/* The corners are in order around the square. Three or four borders meet at the mean of their crossings. */
static bool trace_square(const Section *section, const Sample corners[4], Outline *outline) {
    Sample crossings[4];
    size_t count = 0;
    for (size_t i = 0; i < 4; i++)
        if (corners[i].tissue != corners[(i + 1) % 4].tissue)
            crossings[count++] = crossing(section, corners[i], corners[(i + 1) % 4]);
    if (count == 2) return outline_add(outline, crossings[0].at, crossings[1].at);
    double mean[2] = {0};
    for (size_t i = 0; i < 2 * count; i++) mean[i % 2] += crossings[i / 2].at[i % 2] / (double)count;
    for (size_t i = 0; i < count; i++) TRY(outline_add(outline, crossings[i].at, mean));
    return true;
}

bool contour_find(const Section *section, Outline *outline, TurbidError *error) {
    Sample rows[2][SQUARES + 1];
    for (size_t row = 0; row <= SQUARES; row++) {
        Sample *above = rows[row % 2];
        const Sample *below = rows[(row + 1) % 2];
        for (size_t i = 0; i <= SQUARES; i++)
            above[i] = sample_at(section, coordinate_of(section, 0, i), coordinate_of(section, 1, row));
        for (size_t i = 0; row && i < SQUARES; i++)
            if (!trace_square(section, (const Sample[]){below[i], below[i + 1], above[i + 1], above[i]},
                              outline))
                return fail(error, "out of memory");
    }
    return true;
}
