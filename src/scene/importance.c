#include "scene/importance.h"

#include <stdlib.h>

size_t importance_map_size(const ImportanceMap *map) {
    size_t size = 1;
    for (MapAxis axis = 0; axis < MAP_AXES; axis++) size *= map->cells[axis];
    return size;
}

ImportanceMap *importance_map_share(ImportanceMap *map) {
    if (map) __atomic_add_fetch(&map->owners, 1, __ATOMIC_RELAXED);
    return map;
}

void importance_map_release(ImportanceMap *map) {
    if (!map || __atomic_sub_fetch(&map->owners, 1, __ATOMIC_ACQ_REL)) return;
    free(map->values);
    free(map);
}
