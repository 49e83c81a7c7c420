#include "scene/labels.h"

#include "config/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool labels_find(const Scene *scene, const char *text, Labels *labels, TurbidError *error) {
    const Geometry *geometry = &scene->geometry;
    uint64_t number = 0, other = 0;
    const bool is_number = parse_count(text, &number);
    bool is_label = false, names_other = false;
    *labels = (Labels){0};
    for (size_t i = 0; i < geometry->tissue_count; i++) {
        const uint64_t label = geometry->tissues[i].label;
        if (is_number && label == number)
            is_label = true;
        else if (strcmp(scene_region_medium(scene, i)->name, text) == 0) {
            names_other = true;
            other = label;
        } else
            continue;
        if (!labels->count++) labels->lowest = label;
        labels->medium = geometry->tissues[i].medium;
    }
    return !(is_label && names_other) ||
           refuse(error,
                  "'%s' is both label %" PRIu64 " and the medium of label %" PRIu64 "; write %" PRIu64
                  ".0 or %" PRIu64 ".0, which can only be labels",
                  text, number, other, number, other);
}

/* If a medium's name is that number, ".0" tells them apart, since no name has a dot. */
LabelText label_text(const Scene *scene, uint64_t label) {
    LabelText result;
    snprintf(result.text, sizeof result.text, "%" PRIu64, label);
    if (!labels_find(scene, result.text, &(Labels){0}, &(TurbidError){0}))
        snprintf(result.text, sizeof result.text, "%" PRIu64 ".0", label);
    return result;
}
