/* Marching squares. */
#include "analysis/figure/isolines.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>

/* As shares of a square frame: about half a label's width and height, with a margin. */
static const double ROOM[2] = {0.11, 0.04};
/* The best place across the frame. The middle mostly has the beam, and the noise of small bins along r. */
static const double BEST_SHARE = 0.68;

typedef struct {
    double at[2], value;
} Corner;

static double centre_of(const FigureAxis *axis, size_t bin) {
    return axis->points ? axis->points[bin] : (figure_edge(axis, bin) + figure_edge(axis, bin + 1)) / 2;
}

static Corner corner_at(const Figure *map, size_t column, size_t row) {
    const double value = map->values[row * map->across.bins + column];
    return (Corner){{centre_of(&map->across, column), centre_of(&map->up, row)}, value};
}

/* Light fades exponentially, so values of one sign are interpolated in their logarithm. */
static Corner crossing(const Figure *map, Corner one, Corner other, double level) {
    const bool is_logarithmic = !map->linear && one.value / other.value > 0 && other.value != 0;
    const double share = is_logarithmic ? log(level / one.value) / log(other.value / one.value)
                                        : (level - one.value) / (other.value - one.value);
    for (size_t way = 0; way < 2; way++)
        one.at[way] = figure_axis_of(map, way)->logarithmic
                          ? one.at[way] * pow(other.at[way] / one.at[way], share)
                          : one.at[way] + share * (other.at[way] - one.at[way]);
    return one;
}

static bool is_crossed(const Corner corners[4], size_t side, double level) {
    return (corners[side].value >= level) != (corners[(side + 1) % 4].value >= level);
}

/* The corners are in order around the square. At a saddle, their mean tells which two are joined. */
static bool trace_square(const Figure *map, const Corner corners[4], Contour *contour) {
    const double level = contour->level;
    const double mean = (corners[0].value + corners[1].value + corners[2].value + corners[3].value) / 4;
    if (isnan(mean)) return true;
    Corner ends[4];
    size_t count = 0;
    for (size_t i = 0; i < 4; i++)
        if (is_crossed(corners, i, level))
            ends[count++] = crossing(map, corners[i], corners[(i + 1) % 4], level);
    for (size_t i = (mean >= level) != (corners[0].value >= level); i < count; i += 2)
        TRY(outline_add(&contour->lines, ends[i].at, ends[(i + 1) % count].at));
    return true;
}

/* The squares that one line passes through form a set. `sizes` counts the segments of each, at its root. */
typedef struct {
    size_t *parents, *sizes;
    size_t *squares; /* of each segment; a square has at most two */
} Lines;

static size_t root_of(const Lines *lines, size_t square) {
    while (lines->parents[square] != square)
        square = lines->parents[square] = lines->parents[lines->parents[square]];
    return square;
}

static void join(const Lines *lines, size_t square, size_t other) {
    lines->parents[root_of(lines, other)] = root_of(lines, square);
}

static bool trace_squares(const Figure *map, const Lines *lines, Contour *contour) {
    const size_t columns = map->across.bins;
    for (size_t square = 0; square < figure_value_count(map); square++) {
        const size_t column = square % columns, row = square / columns, before = contour->lines.count;
        lines->parents[square] = square;
        if (!column || !row) continue;
        const Corner corners[] = {corner_at(map, column - 1, row - 1), corner_at(map, column, row - 1),
                                  corner_at(map, column, row), corner_at(map, column - 1, row)};
        TRY(trace_square(map, corners, contour));
        for (size_t i = before; i < contour->lines.count; i++) lines->squares[i] = square;
        if (is_crossed(corners, 0, contour->level)) join(lines, square, square - columns);
        if (is_crossed(corners, 3, contour->level)) join(lines, square, square - 1);
    }
    return true;
}

/* Noise makes islands, and a label on one would mislead. */
static void put_longest_first(const Lines *lines, Contour *contour) {
    size_t longest = 0;
    for (size_t i = 0; i < contour->lines.count; i++) {
        const size_t root = root_of(lines, lines->squares[i]);
        if (++lines->sizes[root] > lines->sizes[longest]) longest = root;
    }
    Segment *segments = contour->lines.segments;
    for (size_t i = 0; i < contour->lines.count; i++) {
        if (root_of(lines, lines->squares[i]) != longest) continue;
        const Segment segment = segments[i];
        segments[i] = segments[contour->longest_count];
        segments[contour->longest_count++] = segment;
    }
}

bool isolines_trace(const Figure *map, Contour *contour) {
    const size_t count = figure_value_count(map);
    size_t *memory = calloc(4 * count, sizeof *memory);
    TRY(memory);
    const Lines lines = {memory, memory + count, memory + 2 * count};
    const bool ok = trace_squares(map, &lines, contour);
    if (ok) put_longest_first(&lines, contour);
    free(memory);
    return ok;
}

static double share_along(const FigureAxis *axis, double at) {
    return axis->logarithmic ? log(at / axis->from) / log(axis->to / axis->from)
                             : (at - axis->from) / (axis->to - axis->from);
}

static double room_along(const Figure *map, size_t way) {
    const double ratio = figure_true_ratio(map);
    return ROOM[way] * (ratio > 0 ? fmax(way ? 1 / ratio : ratio, 1) : 1);
}

/* 1 where two labels just keep clear of each other. */
static double separation(const Figure *map, const double one[2], const double other[2]) {
    double most = 0;
    for (size_t way = 0; way < 2; way++) {
        const FigureAxis *axis = figure_axis_of(map, way);
        most = fmax(most, fabs(share_along(axis, one[way]) - share_along(axis, other[way])) /
                              (2 * room_along(map, way)));
    }
    return most;
}

static double merit_of(const Figure *map, const double at[2], const Contour *earlier, size_t count) {
    double room = 1;
    for (size_t way = 0; way < 2; way++)
        room = fmin(room, (0.5 - fabs(share_along(figure_axis_of(map, way), at[way]) - 0.5)) /
                              room_along(map, way));
    for (size_t i = 0; i < map->marker_count; i++) room = fmin(room, separation(map, at, map->markers[i].at));
    for (size_t i = 0; i < count; i++)
        if (earlier[i].lines.count) room = fmin(room, separation(map, at, earlier[i].label_at));
    return room - 0.1 * fabs(share_along(&map->across, at[0]) - BEST_SHARE);
}

void isolines_place_labels(const Figure *map, Contour *contours, size_t count) {
    for (size_t i = 0; i < count; i++) {
        double best = -INFINITY;
        for (size_t j = 0; j < contours[i].longest_count; j++) {
            const double *at = contours[i].lines.segments[j].from, merit = merit_of(map, at, contours, i);
            for (size_t way = 0; way < 2 && merit > best; way++) contours[i].label_at[way] = at[way];
            best = fmax(best, merit);
        }
    }
}
