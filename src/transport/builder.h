/* What the files that turn a scene into a model share. Their arithmetic must give the same bits on any
 * machine. */
#ifndef TURBID_TRANSPORT_BUILDER_H
#define TURBID_TRANSPORT_BUILDER_H

#include "transport/model.h"

/* Stands for an endless length where infinity times zero could arise. */
#define ENDLESS 1e30

typedef struct {
    const Scene *scene;
    Model *model;
    double anchor[3];
    TurbidError *error;
} Builder;

/* Appends zeroed room to the model's data, which moves: earlier pointers into it are void. NULL on failure.
 */
void *builder_add(Builder *builder, Offset *offset, uint64_t count, uint64_t size);

static inline void require_level(Model *model, Level level) {
    if (model->features.level < level) model->features.level = level;
}

/* Balances the steps that lanes wait for the end of a round against the cost of that end. */
uint32_t round_steps_for(double steps_between_events);

/* Also sets the anchor, which the others need. */
bool add_sources(Builder *builder);
bool add_regions(Builder *builder);
bool add_voxels(Builder *builder);
bool add_skyline(Builder *builder);
/* Fills its own columns of the regions' table. */
bool add_phases(Builder *builder);
/* These need the voxels. */
bool add_tallies(Builder *builder);
bool add_rois(Builder *builder);
/* Without its counters. */
DetectorModel detector_model(const Builder *builder, const Detector *detector);

#endif
