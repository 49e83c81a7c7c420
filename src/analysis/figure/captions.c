#include "analysis/figure/captions.h"

#include <math.h>
#include <string.h>

/* About how many letters and lines fill a frame, and its height over its width. */
static const double LETTERS = 58, LINES = 24, FRAME_RATIO = 0.88;
enum { ROWS = 3, SCENE_ROWS = 6 }; /* of places, above and below a marker */

/* In letters and lines from the frame's lower left corner. */
typedef struct {
    double middle[2], half[2];
} Box;

static bool overlap(const Box *a, const Box *b) {
    return fabs(a->middle[0] - b->middle[0]) < a->half[0] + b->half[0] &&
           fabs(a->middle[1] - b->middle[1]) < a->half[1] + b->half[1];
}

static Box marker_box(const Figure *figure, const double frame[2], const Marker *marker) {
    Box box = {.half = {0.8, 0.35}};
    for (size_t way = 0; way < 2; way++) {
        const FigureAxis *axis = figure_axis_of(figure, way);
        const double share = (marker->at[way] - axis->from) / (axis->to - axis->from);
        box.middle[way] = frame[way] * (axis->downwards ? 1 - share : share);
    }
    return box;
}

static bool is_clear(const Box *box, const double frame[2], const Box *taken, size_t count) {
    for (size_t way = 0; way < 2; way++)
        if (box->middle[way] < box->half[way] || box->middle[way] > frame[way] - box->half[way]) return false;
    for (size_t i = 0; i < count; i++)
        if (overlap(box, &taken[i])) return false;
    return true;
}

/* Around the arrow, which is a tenth of the frame long. */
static Box arrow_box(const Figure *figure, const double frame[2], const Marker *marker) {
    Box box = marker_box(figure, frame, marker);
    for (size_t way = 0; way < 2; way++) {
        const double half = ARROW_SHARE * frame[way] * marker->direction[way] / 2;
        box.middle[way] += figure_axis_of(figure, way)->downwards ? -half : half;
        box.half[way] = fabs(half) + 0.2;
    }
    return box;
}

/* `taken` starts with the boxes of the markers, and gets the caption's at `count`. */
static Caption place_one(const Figure *figure, const double frame[2], size_t marker, double half, Box *taken,
                         size_t count) {
    for (size_t place = 0; place < (size_t)6 * (figure->is_scene ? SCENE_ROWS : ROWS); place++) {
        const size_t row = place / 6;
        const double side = (const double[]){0, 1, -1}[place % 3], sign = place / 3 % 2 ? -1 : 1;
        const double across = side * (half + 0.5), up = sign * (0.95 + 1.05 * (double)row);
        taken[count] = (Box){{taken[marker].middle[0] + across, taken[marker].middle[1] + up}, {half, 0.5}};
        if (is_clear(&taken[count], frame, taken, count)) return (Caption){{across, up}, true};
    }
    return (Caption){0};
}

void captions_place(const Figure *figure, size_t most_letters, Caption *captions) {
    const double ratio = figure_true_ratio(figure) > 0 ? figure_true_ratio(figure) / FRAME_RATIO : 1;
    const double frame[2] = {LETTERS / fmax(ratio, 1), LINES * fmin(ratio, 1)};
    Box taken[3 * MAX_CAPTIONS];
    size_t count = 0;
    for (; count < figure->marker_count; count++)
        taken[count] = marker_box(figure, frame, &figure->markers[count]);
    for (size_t i = 0; i < figure->marker_count; i++)
        taken[count++] = arrow_box(figure, frame, &figure->markers[i]);
    /* A marker that is not where it seems needs its caption most. */
    for (size_t pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < figure->marker_count; i++) {
            if (figure->markers[i].is_projected != (pass == 0)) continue;
            const double half = (double)strnlen(figure->markers[i].name, most_letters) / 2 + 0.5;
            captions[i] = place_one(figure, frame, i, half, taken, count);
            count += captions[i].has_room;
        }
}
