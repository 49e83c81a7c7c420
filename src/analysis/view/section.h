/* What a scene has in a plane. */
#ifndef TURBID_ANALYSIS_VIEW_SECTION_H
#define TURBID_ANALYSIS_VIEW_SECTION_H

#include "analysis/view/contour.h"
#include "analysis/view/options.h"
#include "base/text.h"

typedef enum { PROPERTY_LABELS, PROPERTY_MUA, PROPERTY_MUS } Property;

/* False unless the name is "labels", "mua" or "mus". */
bool property_find(const char *name, Property *property);

/* Owns what its figure points to. */
typedef struct {
    double *values;
    Text *texts;
    const char **names;
} SectionMap;

/* Gives the figure, whose axes span the section, the property as its values. `map` starts as zeros, and is to
 * be freed also after a failure. */
bool section_paint(const Section *section, Property property, PlotScale scale, SectionMap *map,
                   Figure *figure, TurbidError *error);
void section_map_free(SectionMap *map);

#endif
