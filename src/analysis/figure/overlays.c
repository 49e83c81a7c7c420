#include "analysis/figure/overlays.h"

#include "analysis/figure/captions.h"
#include "analysis/figure/quote.h"

#include <math.h>
#include <string.h>

enum { RIM_POINTS = 72 };

static const char *colour_of(const Marker *marker) { return marker->is_source ? "#d7191c" : "#0050c8"; }

/* A source is a red disk and a detector a blue square, rimmed in white. Off the plane, they are hollow. */
static void write_marker(FILE *script, const Marker *marker, const Caption *caption) {
    const char *colour = colour_of(marker);
    const double sizes[] = {2, 1.5, 0.8};
    for (size_t i = 0; i < (marker->is_projected ? 3 : 2); i++)
        fprintf(script, "set label at %.17e, %.17e front point pointtype %d pointsize %g linecolor '%s'\n",
                marker->at[0], marker->at[1], marker->is_source ? 7 : 5, sizes[i], i == 1 ? colour : "white");
    if (!caption->has_room) return;
    fputs("set label \"", script);
    write_escaped(script, shortened(marker->name).chars);
    fprintf(script,
            "\" at %.17e, %.17e center front boxed noenhanced textcolor '%s' offset character %g, %g\n",
            marker->at[0], marker->at[1], colour, caption->offset[0], caption->offset[1]);
}

static void write_arrow(FILE *script, const Figure *figure, const Marker *marker) {
    const double *way = marker->direction, in_plane = hypot(way[0], way[1]);
    if (in_plane < 0.1) return;
    const double share =
        hypot(way[0] / (figure->across.to - figure->across.from), way[1] / (figure->up.to - figure->up.from));
    const double length = ARROW_SHARE * in_plane / share;
    for (size_t pass = 0; pass < 2; pass++)
        fprintf(
            script,
            "set arrow from %.17e, %.17e rto %.17e, %.17e head size screen 0.015, 25 fixed front linewidth "
            "%d linecolor '%s'\n",
            marker->at[0], marker->at[1], length * way[0], length * way[1], pass ? 2 : 4,
            pass ? colour_of(marker) : "white");
}

/* The point of its shadow on the plane that lies farthest towards an angle. */
static void rim_point(const Marker *marker, double angle, double point[2]) {
    double weights[3], norm = 0;
    for (size_t side = 0; side < 3; side++) {
        weights[side] = marker->halves[side][0] * cos(angle) + marker->halves[side][1] * sin(angle);
        norm = hypot(norm, weights[side]);
    }
    memcpy(point, marker->at, sizeof marker->at);
    for (size_t side = 0; side < 3 && norm > 0; side++)
        for (size_t way = 0; way < 2; way++)
            point[way] += marker->halves[side][way] *
                          (marker->is_round ? weights[side] / norm : copysign(1, weights[side]));
}

static bool has_rim(const Marker *marker) {
    for (size_t side = 0; side < 3; side++)
        if (marker->halves[side][0] != 0 || marker->halves[side][1] != 0) return true;
    return false;
}

static void write_rim(FILE *script, const Marker *marker, size_t index) {
    fprintf(script, "$rim%zu << END\n", index);
    for (size_t i = 0; i <= RIM_POINTS; i++) {
        double point[2];
        rim_point(marker, 2 * M_PI * ((double)i + 0.5) / RIM_POINTS, point);
        fprintf(script, "%.12g %.12g\n", point[0], point[1]);
    }
    fputs("END\n", script);
}

static void write_segments(FILE *script, const Outline *outline) {
    for (const Segment *line = outline->segments; line < outline->segments + outline->count; line++)
        fprintf(script, "%.12g %.12g\n%.12g %.12g\n\n", line->from[0], line->from[1], line->to[0],
                line->to[1]);
    fputs("END\n", script);
}

static void write_contour(FILE *script, const Contour *contour, size_t index) {
    fprintf(script, "$contour%zu << END\n", index);
    write_segments(script, &contour->lines);
    fprintf(script, "set label \"%g", contour->level);
    if (strcmp(contour->units, "1") != 0) {
        fputc(' ', script);
        write_raised(script, contour->units + (*contour->units == '1'));
    }
    fprintf(script, "\" at %.17e, %.17e center front boxed noenhanced font ',12'\n", contour->label_at[0],
            contour->label_at[1]);
}

void overlays_define(FILE *script, const Figure *figure) {
    fputs("set style textbox opaque noborder margins 0.5, 0.5\nset clip two\n", script);
    if (figure->outline.count) {
        fputs("$outline << END\n", script);
        write_segments(script, &figure->outline);
    }
    for (size_t i = 0; i < figure->contour_count; i++)
        if (figure->contours[i].lines.count) write_contour(script, &figure->contours[i], i);
    Caption captions[MAX_CAPTIONS];
    captions_place(figure, MOST_NAME_BYTES, captions);
    for (size_t i = 0; i < figure->marker_count; i++) {
        write_marker(script, &figure->markers[i], &captions[i]);
        write_arrow(script, figure, &figure->markers[i]);
        if (has_rim(&figure->markers[i])) write_rim(script, &figure->markers[i], i);
    }
}

/* Rimmed in white, a line shows on any colour. */
static void plot_rimmed(FILE *script, const char *data, size_t index, double width, const char *colour) {
    fprintf(script, ", $%s%zu with lines linewidth %g linecolor 'white'", data, index, width + 1.5);
    fprintf(script, ", $%s%zu with lines linewidth %g linecolor '%s'", data, index, width, colour);
}

void overlays_plot(FILE *script, const Figure *figure, const char *ink) {
    if (figure->outline.count) fprintf(script, ", $outline with lines linecolor '%s'", ink);
    for (size_t i = 0; i < figure->contour_count; i++)
        if (figure->contours[i].lines.count) plot_rimmed(script, "contour", i, 1.5, "black");
    for (size_t i = 0; i < figure->marker_count; i++)
        if (has_rim(&figure->markers[i])) plot_rimmed(script, "rim", i, 2.5, colour_of(&figure->markers[i]));
    fputc('\n', script);
}
