/* A titled curve or map over equal bins or listed points. It knows nothing of tallies; all its text is drawn
 * as it stands. */
#ifndef TURBID_ANALYSIS_FIGURE_FIGURE_H
#define TURBID_ANALYSIS_FIGURE_FIGURE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *name;
    const char *units; /* "1" for none; ^2 and ^3 are raised */
} Label;

enum { MAX_MARKS = 64, MAX_CURVES = 8, MAX_CONTOURS = 16 };
enum { GRID_SIDE = 4, GRID_PANELS = GRID_SIDE * GRID_SIDE };

typedef struct {
    Label label;
    double from, to;
    size_t bins;
    const double *points;     /* the values lie at these, in order, not in bins; may be NULL */
    const char *const *names; /* of those points; may be NULL */
    double marks[MAX_MARKS];  /* where lines cross the figure */
    size_t mark_count;
    bool logarithmic; /* only with points */
    bool downwards;   /* of a map's `up` */
} FigureAxis;

typedef struct {
    double from[2], to[2]; /* across and up */
} Segment;

typedef struct {
    Segment *segments;
    size_t count;
} Outline;

/* False when memory runs out. */
bool outline_add(Outline *outline, const double from[2], const double to[2]);

/* Where a map has one value. */
typedef struct {
    double level;
    const char *units;
    Outline lines;
    size_t longest_count; /* its first segments are those of its longest line */
    double label_at[2];
} Contour;

/* A named place in a map. */
typedef struct {
    const char *name;
    double at[2];      /* across and up */
    bool is_source;    /* or else a detector */
    bool is_projected; /* it lies off the map's plane, or beyond its frame */
    /* These may be zero. The second are from its centre to its rim: see Footprint. */
    double direction[2], halves[3][2];
    bool is_round;
} Marker;

/* The ends of the scale of the values. One that is not given follows from the values. */
typedef struct {
    bool has_low, has_high;
    double low, high;
} ValueRange;

typedef struct {
    const char *title, *subtitle; /* the second may be NULL */
    FigureAxis across, up;        /* a curve's `up` has no bins */
    Label quantity;
    const double *values;           /* a map's row by row from the bottom; NaN is an empty bin */
    const double *errors;           /* half the width of a curve's band; may be NULL */
    const char *const *curve_names; /* if not NULL, each row is a curve with this name, and there is no map */
    Outline outline;                /* drawn over a map */
    const Marker *markers;          /* likewise */
    size_t marker_count;
    const Contour *contours; /* likewise */
    size_t contour_count;
    const char *const *class_names; /* if not NULL, each value of a map is the index of one of these */
    size_t class_count;
    bool is_scene; /* the map is of tissue, not of light: it has no noise, and is empty only outside */
    /* If not NULL, `values` holds GRID_PANELS maps with these names, row by row from the top. All but the
     * first are ratios to it, and `range` is theirs. */
    const char *const *panel_names;
    ValueRange range;
    bool linear;     /* else the scale of the values is logarithmic */
    bool same_scale; /* the axes of a map are alike, so that shapes should look true */
} Figure;

/* 0 is across, and 1 up. */
static inline const FigureAxis *figure_axis_of(const Figure *figure, size_t way) {
    return way ? &figure->up : &figure->across;
}
static inline size_t figure_value_count(const Figure *figure) {
    return figure->across.bins * (figure->up.bins ? figure->up.bins : 1);
}
static inline bool is_curve(const Figure *figure) { return !figure->up.bins || figure->curve_names; }
/* 0 where it is not known. */
double figure_error(const Figure *figure, size_t bin);
/* A map's height over its width if it is drawn at true scale; otherwise 0. */
double figure_true_ratio(const Figure *figure);

/* Where a bin starts, or the stretch around a point; `bin` may equal the count of bins. */
double figure_edge(const FigureAxis *axis, size_t bin);

#endif
