/* Marching squares: each border is found by bisection where it crosses a side of a square. */
#include "analysis/view/contour.h"

#include "scene/geometry_kind.h"

#include <stdlib.h>

/* Along each side there are about as many squares as a picture has pixels. */
enum { SQUARES = 640, BISECTIONS = 8 };

typedef struct {
    double at[2];
    size_t tissue; /* 0 outside */
} Sample;

static Sample sample_at(const Section *section, double across, double up) {
    double point[3] = {section->level, section->level, section->level};
    point[section->axes[0]] = across;
    point[section->axes[1]] = up;
    turn_to_array(&section->turn, point);
    const Material material = material_at(section->scene, point);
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

/* The array doubles whenever its count is a power of two. */
static bool add_segment(Outline *outline, const double from[2], const double to[2]) {
    if (!(outline->count & (outline->count - 1))) {
        Segment *more = reallocarray(outline->segments, 2 * outline->count + 1, sizeof *more);
        TRY(more);
        outline->segments = more;
    }
    outline->segments[outline->count++] = (Segment){{from[0], from[1]}, {to[0], to[1]}};
    return true;
}

/* The corners are in order around the square. Three or four borders meet at the mean of their crossings. */
static bool trace_square(const Section *section, const Sample corners[4], Outline *outline) {
    Sample crossings[4];
    size_t count = 0;
    for (size_t i = 0; i < 4; i++)
        if (corners[i].tissue != corners[(i + 1) % 4].tissue)
            crossings[count++] = crossing(section, corners[i], corners[(i + 1) % 4]);
    if (count == 2) return add_segment(outline, crossings[0].at, crossings[1].at);
    double mean[2] = {0};
    for (size_t i = 0; i < 2 * count; i++) mean[i % 2] += crossings[i / 2].at[i % 2] / (double)count;
    for (size_t i = 0; i < count; i++) TRY(add_segment(outline, crossings[i].at, mean));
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
