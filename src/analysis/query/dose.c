#include "analysis/query/dose.h"

#include "analysis/query/cover.h"
#include "analysis/query/overhang.h"
#include "scene/source.h"
#include "tally/roi.h"

#include <math.h>
#include <string.h>

/* Bins that the box cuts count as if even, unless that may move the integral by more than this share. */
static const double MOST_CUT_ERROR = 0.01;

typedef struct {
    double integral, measure, min, max, above;
} Totals;

/* Around a face: the bins next outside it, those that it cuts, and those next inside. */
enum { OUTER, CUT, INNER, SHEETS };

typedef struct {
    double threshold;
    Totals shared, whole; /* of the parts of bins in the region, and of the bins that are wholly in it */
    Totals sound;         /* as `shared`, without slivers */
    double touched;       /* the integral of all those bins, uncut */
    Face faces[MAX_FACES];
    size_t face_count;
    Totals sheets[MAX_FACES][SHEETS];
    uint64_t short_ends[AXIS_KINDS][2]; /* the index of the bins at which the region is_cut_short */
    bool has_signs;                     /* negative light may have cancelled within any bin */
    bool is_above_at_end;               /* a bin at one of the short ends is at or above the threshold */
} BinSums;

static void add_to(Totals *totals, double value, double measure, double threshold) {
    totals->integral += value * measure;
    totals->measure += measure;
    totals->min = fmin(totals->min, value);
    totals->max = fmax(totals->max, value);
    if (value >= threshold) totals->above += measure;
}

static void add_to_sheets(BinSums *sums, const CoveredBin *bin) {
    for (size_t i = 0; i < sums->face_count; i++) {
        const double depth = bin->depths[i];
        if (fabs(depth) >= 1.5) continue;
        double measure = bin->measure;
        for (size_t j = 0; j < sums->face_count; j++)
            if (sums->faces[j].kind != sums->faces[i].kind) measure *= fmin(fmax(0.5 + bin->depths[j], 0), 1);
        const size_t sheet = fabs(depth) < 0.5 - EDGE_ROUNDING ? CUT : depth < 0 ? OUTER : INNER;
        add_to(&sums->sheets[i][sheet], bin->value, measure, NAN);
    }
}

static void add_bin(void *context, const CoveredBin *bin) {
    BinSums *sums = context;
    add_to_sheets(sums, bin);
    sums->has_signs |= bin->value < 0;
    if (bin->share == 0) return;
    add_to(&sums->shared, bin->value, bin->share * bin->measure, sums->threshold);
    if (!bin->is_sliver) add_to(&sums->sound, bin->value, bin->share * bin->measure, NAN);
    if (bin->share == 1) add_to(&sums->whole, bin->value, bin->measure, sums->threshold);
    sums->touched += bin->value * bin->measure;
    for (size_t kind = 0; kind < AXIS_KINDS && bin->value >= sums->threshold; kind++)
        sums->is_above_at_end |=
            bin->index[kind] == sums->short_ends[kind][0] || bin->index[kind] == sums->short_ends[kind][1];
}

/* How far the integral may be off because the bins that a face cuts are not even. What they hold above or
 * below an exponential through their neighbours may lie on either side of the face. A slope of s per bin
 * moves at most s/8. */
static double cut_error(const Face *face, const Totals sheets[SHEETS]) {
    if (sheets[CUT].measure == 0) return 0;
    const double cut = sheets[CUT].integral / sheets[CUT].measure,
                 outer = sheets[OUTER].integral / sheets[OUTER].measure,
                 inner = sheets[INNER].integral / sheets[INNER].measure; /* NaN if there is no such sheet */
    const double uneven = isnan(outer) || isnan(inner)
                              ? fabs(cut - fmax(outer, inner))
                              : fabs(cut - sqrt(outer * inner)) + face->moment * fabs(outer - inner) / 16;
    return fmin(uneven, cut) * sheets[CUT].measure;
}

/* Lists the faces that matter most, if the bins that they cut are too coarse. */
static Text coarse_faces(const BinSums *sums) {
    double error = 0;
    for (size_t i = 0; i < sums->face_count; i++) error += cut_error(&sums->faces[i], sums->sheets[i]);
    const double integral = sums->shared.integral;
    Text faces = {0};
    for (size_t i = 0; sums->has_signs && i < sums->face_count; i++)
        if (sums->sheets[i][CUT].measure > 0)
            text_list(&faces, "%s=%g", AXIS_NAMES[sums->faces[i].kind], sums->faces[i].position);
    if (sums->has_signs) return faces;
    if (fmin(error, fmax(sums->touched - integral, integral - sums->whole.integral)) <=
        MOST_CUT_ERROR * integral)
        return faces;
    for (size_t i = 0; i < sums->face_count; i++)
        if (cut_error(&sums->faces[i], sums->sheets[i]) >= error / (2 * (double)sums->face_count))
            text_list(&faces, "%s=%g", AXIS_NAMES[sums->faces[i].kind], sums->faces[i].position);
    return faces;
}

static bool sum_bins(View *view, const Selection *selection, const Geometry *geometry, BinSums *sums,
                     TurbidError *error) {
    sums->shared = sums->whole = sums->sound = (Totals){.min = INFINITY, .max = -INFINITY};
    sums->face_count = selection_faces(selection, view, sums->faces);
    for (AxisKind kind = 0; kind < AXIS_KINDS; kind++)
        for (size_t end = 0; end < 2; end++)
            sums->short_ends[kind][end] = is_cut_short(selection, view, geometry, kind, end)
                                              ? end * (view->tally->axes[kind].bins - 1)
                                              : UINT64_MAX;
    TRY(selection_walk(view, selection, add_bin, sums, error));
    if (sums->sound.measure == 0) return true;
    /* The noise of slivers would give the extremes. */
    sums->shared.min = sums->sound.min;
    sums->shared.max = sums->sound.max;
    sums->whole.min = fmax(sums->whole.min, sums->sound.min);
    sums->whole.max = fmin(sums->whole.max, sums->sound.max);
    return true;
}

static Amount amount(bool is_known, double value, double least, double most) {
    return is_known ? (Amount){value, value, value} : (Amount){NAN, least, most};
}

static Amount per_measure(Amount total, double measure) {
    if (isinf(measure)) return (Amount){NAN, total.least < 0 ? -INFINITY : 0, INFINITY};
    return (Amount){total.value / measure, total.least / measure, total.most / measure};
}

/* For an amount whose bounds rest on no value being negative. */
static Amount bounded_amount(const BinSums *sums, bool is_known, double value, double least, double most) {
    return amount(is_known, value, sums->has_signs ? -INFINITY : least, sums->has_signs ? INFINITY : most);
}

/* The bins wholly inside the region give one bound, and all those that it touches give the other. */
static void set_amounts(const BinSums *sums, const Overhang *overhang, Dose *dose) {
    const Totals *shared = &sums->shared, *whole = &sums->whole;
    const Text faces = coarse_faces(sums);
    const bool runs_off = *overhang->unknown.chars,
               is_known = !runs_off && !*faces.chars && shared->measure > 0;
    dose->measure = overhang->measure;
    dose->overhangs = overhang->exists;
    /* Where the region leaves the geometry, the value is 0. fmin and fmax ignore NaN. */
    const double beyond = overhang->exists && !runs_off ? 0 : NAN;
    const bool min_is_zero = !sums->has_signs && beyond == 0,
               all_above = !sums->has_signs && dose->threshold == 0;
    dose->integral = bounded_amount(sums, is_known, shared->integral, whole->integral,
                                    runs_off ? INFINITY : sums->touched);
    dose->min = bounded_amount(sums, is_known || min_is_zero, fmin(shared->min, beyond), 0, whole->min);
    dose->max = bounded_amount(sums, is_known, fmax(shared->max, beyond), fmax(whole->max, 0), INFINITY);
    const double above = shared->above + (beyond >= dose->threshold ? dose->measure - shared->measure : 0);
    const double uncertain = (runs_off ? overhang->measure : shared->measure) - whole->measure;
    dose->above = amount(is_known || all_above, all_above ? dose->measure : above, whole->above,
                         dose->threshold == 0 ? dose->measure : whole->above + uncertain);
    dose->fraction = per_measure(dose->above, dose->measure);
    if (runs_off)
        text_list(&dose->why_bounded, "the region runs off the tally (%s)", overhang->unknown.chars);
    if (*faces.chars)
        text_list(&dose->why_bounded, "the bins that the region cuts are too coarse (%s)", faces.chars);
    if (!is_known && !*dose->why_bounded.chars)
        text_list(&dose->why_bounded, "the region holds no bin of the tally");
    if (isinf(dose->measure)) text_list(&dose->why_bounded, "the region is endless");
    if (!sums->is_above_at_end) return;
    dose->above = (Amount){NAN, dose->above.least, INFINITY};
    text_list(&dose->why_bounded, "the values are still above the threshold where the tally ends");
}

/* NULL if the run has scored the selection as a declared region. */
static const char *why_no_error(const View *view, const Dose *dose) {
    if (is_derived(view->tally->quantity))
        return "bins are correlated, and this result keeps no sums to estimate it from";
    if (summary_is_derived(&view->source.result->summary))
        return "a convolution keeps no sums to estimate it from";
    if (holds_totals(view->tally))
        return "bins are correlated, and a sensitivity can have no declared region";
    if (strncmp(view->series.group, "/detectors/", strlen("/detectors/")) == 0)
        return "a detector has no regions; 'turbid export' gives the error of each bin";
    if (!dose->declared)
        return "bins are correlated, so only a region declared in the scene's 'regions' has one";
    if (!has_exact_regions(view) && isnan(dose->integral.value))
        return "this result's regions are sums of bins; a new run scores them exactly";
    return NULL;
}

/* Takes the integral and its error from what the run scored in the declared region. */
static bool take_declared(View *view, const Selection *selection, Dose *dose, TurbidError *error) {
    Sums head;
    const Scene *scene = view_exact_point(view, &head, error);
    TRY(scene);
    const Layout layout = layout_of(scene);
    const Estimate integral = roi_estimate(scene, &layout, &head, (size_t)(dose->declared - view->rois),
                                           selection->entries.index[AXIS_SOURCE]);
    dose->integral = amount(true, view->factor * integral.mean, 0, 0);
    dose->error = view->factor * integral.error;
    if (isnan(dose->error)) dose->no_error = "too few photons reached the region to tell it";
    return true;
}

/* Bins that are not the geometry's cells cannot tell one tissue from another, so only the run's own score is
 * known. */
static bool take_only_declared(View *view, const Selection *selection, Dose *dose, TurbidError *error) {
    dose->measure = NAN;
    dose->mean = dose->min = dose->max = dose->above = dose->fraction =
        amount(false, NAN, -INFINITY, INFINITY);
    text_list(&dose->why_bounded, "the tally's bins do not follow the label");
    return take_declared(view, selection, dose, error);
}

bool dose_measure(View *view, const Selection *selection, double threshold, Dose *dose, TurbidError *error) {
    *dose = (Dose){.threshold = threshold, .error = NAN, .declared = selection_declared(selection, view)};
    if (selection->labels.count && !is_on_cells(view->tally))
        return take_only_declared(view, selection, dose, error);
    const Scene *scene = view_point_scene(view, error);
    BinSums sums = {.threshold = threshold, .has_signs = scene && has_negative_source(scene)};
    if (!scene || !sum_bins(view, selection, &scene->geometry, &sums, error)) return false;
    const Text what = selection_describe(selection, view);
    if (sums.shared.measure == 0 && selection->skips_outside && !dose->declared && !view->world.is_mesh)
        return refuse(error, "no fluence is scored outside the media, and the region has no voxel of one: %s",
                      what.chars);
    if (sums.shared.measure == 0 && (selection->labels.count || !dose->declared))
        return refuse(error, "the region is empty, as %s: %s",
                      selection->labels.count ? (view->world.is_mesh ? "no element in it has that label"
                                                                     : "no voxel in it has that label")
                                              : "it is too thin or misses the volume",
                      what.chars);
    if (isnan(sums.shared.integral))
        return refuse(error, "%s, so there are no values in %s",
                      holds_totals(view->tally) ? "the detector caught no light"
                                                : "this point has no photons",
                      what.chars);
    const Overhang overhang = overhang_of(selection, view, &scene->geometry, sums.shared.measure);
    set_amounts(&sums, &overhang, dose);
    dose->no_error = why_no_error(view, dose);
    if (!dose->no_error) TRY(take_declared(view, selection, dose, error));
    dose->mean = per_measure(dose->integral, dose->measure);
    if (isnan(dose->min.value)) dose->min.most = fmin(dose->min.most, dose->mean.most);
    if (isnan(dose->max.value)) dose->max.least = fmax(dose->max.least, dose->mean.least);
    return true;
}

MeasureWords measure_words(const View *view) {
    if (holds_totals(view->tally)) return (MeasureWords){"bins", "1"};
    if (is_image(view->tally))
        return view->tally->axes[AXIS_TIME].bins ? (MeasureWords){"pixels times time", "ns"}
                                                 : (MeasureWords){"pixels", "1"};
    /* Absorption is a pure number per measure, so its units are the inverse of those sought. */
    Tally density = *view->tally;
    density.quantity = QUANTITY_ABSORPTION;
    char inverse[UNITS_SIZE];
    tally_units(view->scene, &density, inverse);
    const char *units = inverse[1] ? inverse + strspn(inverse, "1/(") : inverse;
    MeasureWords words = {.name = "measure"};
    snprintf(words.units, sizeof words.units, "%.*s", (int)strcspn(units, ")"), units);
    if (inverse[1] && !density.axes[AXIS_TIME].bins && !density.axes[AXIS_ANGLE].bins)
        words.name = strchr(units, '3') ? "volume" : strchr(units, '2') ? "area" : "length";
    return words;
}
