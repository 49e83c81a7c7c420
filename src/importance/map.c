#include "importance/map.h"

#include <stdlib.h>

ImportanceMap *importance_map_compute(const Scene *scene, TurbidError *error) {
    (void)scene;
    ImportanceMap *map = calloc(1, sizeof *map);
    float *values = malloc(sizeof *values);
    if (!map || !values) {
        free(map);
        free(values);
        error_set(error, TURBID_FAILED, "out of memory");
        return NULL;
    }
    *values = 1;
    *map = (ImportanceMap){.owners = 1, .cells = {1, 1, 1, 1, 1}, .values = values};
    return map;
}
