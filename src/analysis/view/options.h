/* The options for drawing, exporting, querying and convolving a result. Zeroed, each has its defaults. A text
 * or a list may be NULL, and a list ends with NULL. */
#ifndef TURBID_ANALYSIS_VIEW_OPTIONS_H
#define TURBID_ANALYSIS_VIEW_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

static inline bool has_entries(const char *const *list) { return list && *list; }

/* Which of a result's values to take, and how to scale them. */
typedef struct {
    const char *tally;     /* needed if there are several; for a grating, "reflected" or "transmitted" */
    const char *const *at; /* each holds an axis or a swept key: "z=0.5", "source=left", "order=1,0" */
    const char *power;     /* of the source, in W or with a unit: "5mW"; by default the scene's */
    const char *duration;  /* of the exposure, in s or with a unit: "2min" */
} ViewOptions;

/* By default a tally is drawn on a logarithmic scale, and a grating's efficiencies on a linear one. */
typedef enum { SCALE_DEFAULT, SCALE_LINEAR, SCALE_LOG } PlotScale;

typedef struct {
    ViewOptions view;
    PlotScale scale;
    bool phase;               /* draws the phase lag in place of the amplitude */
    const char *range;        /* of the values, such as "1e-6:0.1"; an end may be left out */
    const char *const *boxes; /* ranges of the axes to show, as in QueryOptions */
    bool whole;               /* does not crop the other axes of a map to where the light is */
    bool no_optodes;
    const char *const *contours; /* values at which a map gets lines, each as a QueryOptions' threshold */
    const char *over;            /* "labels", "mua" or "mus" gives the colours, and the tally only contours */
    bool mirror;                 /* shows r on both sides of the axis */
    bool depth_down;             /* z runs downwards in any geometry */
} PlotOptions;

typedef struct {
    ViewOptions view;
    const char *const *boxes;      /* ranges to keep, such as "x=-1:1,z=2:" */
    const char *label;             /* keeps the voxels of this label or medium */
    const char *region;            /* one that the scene declares, in place of boxes and a label */
    const char *threshold;         /* asks for the volume that gets at least this, such as "50J/cm2" */
    const char *const *histograms; /* files for the dose-volume histogram: .csv, .png, .svg or .pdf */
    const char *up_to;             /* where the histogram ends; by default at the greatest value */
    bool json;                     /* answers with one line of JSON in place of a table */
} QueryOptions;

typedef enum { PROFILE_FLAT, PROFILE_GAUSSIAN } BeamShape;

/* Lengths are in the units of the pencil beam's scene. */
typedef struct {
    BeamShape beam;
    double radius; /* of a Gaussian beam, at 1/e^2 of its peak */
    double power;  /* in W; 0 keeps the scene's */
    double to;     /* the end of the new r axes; 0 keeps each tally's, as far as it is known */
    uint64_t bins; /* of the new r axes; 0 keeps each tally's */
    void (*warn)(void *context,
                 const char *message); /* hears of tallies cut short or left out; may be NULL */
    void *context;
} ConvolveOptions;

/* Which absorbed light gives heat or pressure. */
typedef struct {
    const char *tally;
    const char *const *at;       /* the point of a sweep */
    const char *const *settings; /* of thermal keys, such as "media.brain.grueneisen=0.2" */
} AbsorbedOptions;

/* Amounts are texts with units, as in ViewOptions. Without a duration or a pulse the heat is steady. */
typedef struct {
    AbsorbedOptions absorbed;
    const char *power, *duration, *pulse, *period;
    uint64_t pulses;                                  /* 0 for as many as start within the duration */
    void (*warn)(void *context, const char *message); /* may be NULL */
    void *context;
} HeatOptions;

typedef struct {
    AbsorbedOptions absorbed;
    const char *energy; /* of the pulse, in J or with a unit: "20mJ" */
} PressureOptions;

#endif
