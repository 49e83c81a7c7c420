#include "result/summary.h"

#include "base/c_locale.h"
#include "config/number.h"
#include "result/watch.h"
#include "tally/records.h"
#include "tally/roi.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIELD(name, type)                                                                                    \
    { #name, type, offsetof(Summary, name) }

const SummaryField SUMMARY_FIELDS[] = {
    FIELD(status, FIELD_WORD),
    FIELD(photons, FIELD_COUNT),
    FIELD(photons_requested, FIELD_COUNT),
    FIELD(photons_resumed, FIELD_COUNT),
    FIELD(seed, FIELD_COUNT),
    FIELD(digest, FIELD_WORD),
    FIELD(backend, FIELD_WORD),
    FIELD(scoring, FIELD_WORD),
    FIELD(ranks, FIELD_COUNT),
    FIELD(ranks_lost, FIELD_COUNT),
    FIELD(threads, FIELD_COUNT),
    FIELD(seconds, FIELD_REAL),
    FIELD(photons_per_second, FIELD_REAL),
    FIELD(seconds_transport, FIELD_REAL),
    FIELD(seconds_waiting, FIELD_REAL),
    FIELD(seconds_checkpoint, FIELD_REAL),
    FIELD(seconds_reduce, FIELD_REAL),
    FIELD(version, FIELD_WORD),
    FIELD(physics_version, FIELD_COUNT),
    FIELD(precision_target, FIELD_REAL),
    FIELD(precision_reached, FIELD_REAL),
    FIELD(precision_watch, FIELD_COUNT),
    FIELD(precision_met, FIELD_COUNT),
    FIELD(precision_watches_all, FIELD_COUNT),
    {0},
};

void summary_drop_target(Summary *summary) {
    summary->precision_target = summary->precision_reached = 0;
    summary->precision_watch = summary->precision_met = summary->precision_watches_all = 0;
}

bool summary_is_done(const Summary *summary) { return strcmp(summary->status, STATUS_DONE) == 0; }
bool summary_is_derived(const Summary *summary) { return strcmp(summary->status, STATUS_DERIVED) == 0; }

void print_real(FILE *stream, double value) {
    const locale_t previous = enter_c_locale();
    if (isfinite(value))
        fprintf(stream, "%.17g", value);
    else
        fputs("null", stream);
    leave_c_locale(previous);
}

static void print_field(FILE *stream, const SummaryField *field, const Summary *summary) {
    const void *value = (const char *)summary + field->offset;
    fprintf(stream, "\"%s\": ", field->name);
    switch (field->type) {
    case FIELD_WORD: fprintf(stream, "\"%s\"", (const char *)value); break;
    case FIELD_COUNT: fprintf(stream, "%" PRIu64, *(const uint64_t *)value); break;
    case FIELD_REAL: print_real(stream, *(const double *)value); break;
    }
}

uint64_t summary_counters(const Scene *scene) {
    const Layout layout = layout_of(scene);
    if (scene->sweep) return 0;
    return scene->tally_count ? layout.tallies[0].first : layout.counters;
}

bool summary_has_tissues(const Summary *summary, const Scene *scene) {
    return scene->geometry.type >= GEOMETRY_LAYERS && !(summary->sweep && summary->sweep->reuses_paths);
}

void print_name(FILE *stream, const char *name) {
    fputc('"', stream);
    for (; *name; name++) {
        if (strchr("\"\\", *name)) fputc('\\', stream);
        fprintf(stream, (unsigned char)*name < ' ' ? "\\u%04x" : "%c", *name);
    }
    fputc('"', stream);
}

static void print_precision(FILE *stream, const Summary *summary, const Scene *scene) {
    fputs("\"precision\": {\"target\": ", stream);
    print_real(stream, summary->precision_target);
    fputs(", \"watch\": ", stream);
    print_name(stream, watch_name(scene, summary->precision_watch));
    fputs(", \"reached\": ", stream);
    print_real(stream, summary->precision_reached);
    fprintf(stream, ", \"met\": %s}, ", summary->precision_met ? "true" : "false");
}

static void print_estimate(FILE *stream, Estimate value) {
    fputs("\"mean\": ", stream);
    print_real(stream, value.mean);
    fputs(", \"stderr\": ", stream);
    print_real(stream, value.error);
}

/* Opens an item of a list. */
static void print_region(FILE *stream, const Scene *scene, size_t region) {
    fputs(region ? ", {" : "{", stream);
    if (scene->geometry.type == GEOMETRY_VOXELS)
        fprintf(stream, "\"label\": %" PRIu64 ", ", scene->geometry.tissues[region].label);
    fputs("\"medium\": ", stream);
    print_name(stream, scene_region_medium(scene, region)->name);
}

static void print_tissues(FILE *stream, const Scene *scene, const Layout *layout, const Sums *sums) {
    fputs(", \"tissues\": [", stream);
    for (size_t i = 0; i < absorbing_regions(layout); i++) {
        print_region(stream, scene, i);
        fputs(", ", stream);
        print_estimate(stream, total_estimate(scene, layout, sums, TOTAL_OF_REGIONS + i));
        fputc('}', stream);
    }
    fputc(']', stream);
}

static void print_sources(FILE *stream, const Scene *scene) {
    fputs(", \"sources\": [", stream);
    for (size_t i = 0; i < scene->source_count; i++) {
        if (i) fputs(", ", stream);
        print_name(stream, scene->sources[i].name);
    }
    fputc(']', stream);
}

static void print_paths(FILE *stream, const Scene *scene, const Layout *layout, const Sums *sums,
                        size_t detector) {
    fputs(", \"paths\": [", stream);
    for (size_t tissue = 0; tissue < absorbing_regions(layout); tissue++) {
        print_region(stream, scene, tissue);
        for (size_t i = 0; i < 2; i++) {
            fprintf(stream, ", \"%s\": %s", COMPONENT_DATASETS[COMPONENT_MEAN][i],
                    scene->separate_sources ? "[" : "");
            for (size_t source = 0; source < source_results(scene); source++) {
                const Estimate path = detector_path(layout, sums, detector, source, tissue);
                if (source) fputs(", ", stream);
                print_real(stream, i ? path.error : path.mean);
            }
            if (scene->separate_sources) fputc(']', stream);
        }
        fputc('}', stream);
    }
    fputc(']', stream);
}

static void print_detectors(FILE *stream, const Scene *scene, const Layout *layout, const Sums *sums) {
    fputs(", \"detectors\": {", stream);
    for (size_t i = 0; i < scene->detector_count; i++) {
        if (i) fputs(", ", stream);
        print_name(stream, scene->detectors[i].name);
        for (ReadingKind kind = 0; kind < READING_KINDS; kind++) {
            fprintf(stream, "%s\"%s\": %s", kind ? ", " : ": {", READINGS[kind].name,
                    scene->separate_sources ? "[" : "");
            for (size_t source = 0; source < source_results(scene); source++) {
                if (source) fputs(", ", stream);
                print_real(stream, detector_reading(scene, layout, sums, i, kind, source));
            }
            if (scene->separate_sources) fputc(']', stream);
        }
        if (layout->detector_paths[i]) print_paths(stream, scene, layout, sums, i);
        fputc('}', stream);
    }
    fputc('}', stream);
}

static void print_rois(FILE *stream, const Scene *scene, const Layout *layout, const Sums *sums) {
    fputs(", \"regions\": {", stream);
    for (size_t roi = 0; roi < scene->roi_count; roi++) {
        if (roi) fputs(", ", stream);
        print_name(stream, scene->rois[roi].name);
        for (size_t i = 0; i < 2; i++) {
            fprintf(stream, "%s\"%s\": %s", i ? ", " : ": {", COMPONENT_DATASETS[COMPONENT_MEAN][i],
                    scene->separate_sources ? "[" : "");
            for (size_t source = 0; source < source_results(scene); source++) {
                const Estimate integral = roi_estimate(scene, layout, sums, roi, source);
                if (source) fputs(", ", stream);
                print_real(stream, i ? integral.error : integral.mean);
            }
            if (scene->separate_sources) fputc(']', stream);
        }
        fputc('}', stream);
    }
    fputc('}', stream);
}

void print_point(FILE *stream, const SweepGrid *grid, uint64_t point) {
    fputs("\"point\": {", stream);
    for (uint32_t key = 0; key < grid->key_count; key++) {
        if (key) fputs(", ", stream);
        print_name(stream, grid->keys[key].name);
        fputs(": ", stream);
        const char *value = grid_value(grid, point, key);
        double number = 0;
        if (grid->keys[key].is_numeric && parse_real(value, &number) && isfinite(number))
            fputs(real_text(number).text, stream);
        else
            print_name(stream, value);
    }
    fputs("}, ", stream);
}

static void print_readings(FILE *stream, const Summary *summary, const Scene *scene, const Sums *sums) {
    fputs("\"balance\": {", stream);
    for (size_t i = 0; i < summary->balance_count; i++) {
        const BalanceEntry *entry = &summary->balance[i];
        fprintf(stream, "%s\"%s\": {", i ? ", " : "", entry->name);
        print_estimate(stream, entry->value);
        fputc('}', stream);
    }
    fputc('}', stream);
    const Layout layout = layout_of(scene);
    if (summary_has_tissues(summary, scene)) print_tissues(stream, scene, &layout, sums);
    if (scene->separate_sources) print_sources(stream, scene);
    if (scene->detector_count) print_detectors(stream, scene, &layout, sums);
    if (scene->roi_count) print_rois(stream, scene, &layout, sums);
    if (scene->records && summary_is_done(summary)) {
        const RecordCounts counts = record_counts(scene, sums);
        fprintf(stream, ", \"records\": {\"kept\": %" PRIu64 ", \"lost\": %" PRIu64 "}", counts.kept,
                counts.lost);
    }
}

char *summary_to_json(const Summary *summary, const Scene *scene, const Sums *sums) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream) return NULL;
    fputc('{', stream);
    if (summary->sweep) print_point(stream, &summary->sweep->grid, summary->point);
    for (const SummaryField *field = SUMMARY_FIELDS; field->offset != offsetof(Summary, precision_target);
         field++) {
        print_field(stream, field, summary);
        fputs(", ", stream);
    }
    if (summary->precision_target > 0) print_precision(stream, summary, scene);
    if (scene->sweep)
        fprintf(stream, "\"points\": %" PRIu64, scene_points(scene));
    else
        print_readings(stream, summary, scene, sums);
    fputc('}', stream);
    if (fclose(stream) == 0) return text;
    free(text);
    return NULL;
}
