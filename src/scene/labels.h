/* Tissues as users name them: by the number of their label, or by their medium. */
#ifndef TURBID_SCENE_LABELS_H
#define TURBID_SCENE_LABELS_H

#include "base/error.h"
#include "scene/scene.h"

/* One label, or all that have one medium. */
typedef struct {
    size_t count;
    uint64_t lowest;
    size_t medium; /* if there are several */
} Labels;

static inline bool labels_include(const Labels *labels, const Tissue *tissue) {
    return labels->count > 1 ? tissue->medium == labels->medium
                             : labels->count && tissue->label == labels->lowest;
}

/* That of a voxel's centre, or of an element; 0 outside. It needs the volume. */
static inline uint16_t cell_label(const Geometry *geometry, uint64_t cell) {
    const uint32_t tissue = volume_tissue(geometry->volume, cell);
    return tissue ? (uint16_t)geometry->tissues[tissue - 1].label : 0;
}

/* Finds none if the text names nothing. Refuses a text that is one tissue's label and another's medium. */
bool labels_find(const Scene *scene, const char *text, Labels *labels, TurbidError *error);

typedef struct {
    char text[sizeof "18446744073709551615.0"];
} LabelText;

/* A text for which labels_find gives this label alone. */
LabelText label_text(const Scene *scene, uint64_t label);

#endif
