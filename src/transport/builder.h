/* What the files that turn a scene into a model share. Their arithmetic must give the same bits on any
 * machine. */
#ifndef TURBID_TRANSPORT_BUILDER_H
#define TURBID_TRANSPORT_BUILDER_H

#include "geometry/common/builder.h"
#include "tally/layout.h"
#include "transport/model.h"

typedef struct {
    const Scene *scene;
    const GeometryBuilder *geometry;
    Model *model;
    bool anchor_is_on_surface;
    TurbidError *error;
} Builder;

/* As arena_add, for the model's arrays. */
static inline void *builder_add(const Builder *builder, Offset *offset, uint64_t count, uint64_t size) {
    return arena_add(&builder->model->arena, offset, count, size, builder->error);
}
#define BUILDER_ARRAY(builder, Type, field)                                                                  \
    ((Type *)(void *)((builder)->model->arena.data + (builder)->model->field))

static inline void require_feature(const Builder *builder, Feature feature) {
    builder->model->features |= (Features)feature;
}

/* In the tables of regions, for the index of lit_region_medium. */
static inline size_t lit_region_row(const Builder *builder, size_t index) {
    const Model *model = builder->model;
    return 1 + index % model->inner_regions + index / model->inner_regions * model->fluorescence.band_rows;
}

/* The steps of model_build, in their order. */
void set_anchor(Builder *builder);
bool add_sources(const Builder *builder);
bool add_regions(const Builder *builder, const GeometryBuild *geometry);
bool add_phases(const Builder *builder);
bool add_polarisation(const Builder *builder);
bool add_tallies(const Builder *builder);
bool add_rois(const Builder *builder);
bool add_fluorescence(const Builder *builder);
void choose_hop_deposits(const Builder *builder);
bool add_windows(const Builder *builder);

/* Reserves so many of a history's subtotals, in the scene and in each perturbation, and returns the first. */
static inline uint32_t add_subtotals(const Builder *builder, uint32_t count) {
    builder->model->perturbation_subtotals += count;
    return (builder->model->subtotals += count) - count;
}

/* For add_sources. */
bool add_cells(const Builder *builder, const Source *source, CellsModel *cells);
void set_source_polarisation(const Builder *builder, const Source *source, SourceModel *model);
/* Its frame is that of `own` if that is a flat detector, or else the world's. */
PolarimeterModel polarimeter_model(const Builder *builder, const Polarimeter *meter, const Detector *own);
PolarimeterModel tally_polarimeter(const Builder *builder, const Tally *tally);
/* Gives the last tally, which is this part of the detector, the instrument's response if it has one. */
bool add_irf(const Builder *builder, const Detector *detector, DetectorPart part);
/* Has packets keep their length in each region, and perhaps their collisions there too. */
void keep_paths(const Builder *builder, bool counts_collisions);

/* These two are for add_tallies. */
bool add_derivatives(const Builder *builder, const Layout *layout);
bool add_lags(const Builder *builder, const Detector *detector, DetectorModel *model);

/* The optode that each result of a model's sources is, and a factor on its field. NULL stands for the scene's
 * own sources. */
typedef struct {
    size_t count;
    const size_t *numbers;
    const double *gains;
} FieldOptodes;

bool add_fields(const Builder *builder, const FieldOptodes *optodes);
/* For an entry that has its detector: lists the faces up to that distance from it. `area` gets their count
 * times the largest's area. */
bool add_faces(const Builder *builder, const Detector *detector, double distance, DiffuseEntry *entry,
               double *area);
AxisModel axis_model(const Builder *builder, const Tally *tally, AxisKind kind);
bool add_frequencies(const Builder *builder, const Tally *tally, TallyModel *model);

/* `places` has the place in the model of each of the scene's tallies. */
bool add_cameras(const Builder *builder, const uint32_t *places);
/* A detector's outline, place and angles alone. */
DetectorModel aperture_model(const Builder *builder, const Detector *detector);
/* For add_tallies, which gives it its counters. */
DetectorModel detector_model(const Builder *builder, const Detector *detector);

#endif
