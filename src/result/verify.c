#include "h5/array.h"
#include "result/reader.h"
#include "result/voxels.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool verify_part(ResultFile *file, const char *path, const char *part, TurbidError *error) {
    verify_checksums(&file->container, path);
    return intact(file, part, error);
}

static bool verify_series(ResultFile *file, const Series *series, TurbidError *error) {
    Container *container = &file->container;
    for (size_t i = 0; i < 2 * tally_components(&series->tally); i++) {
        char path[4 * NAME_SIZE];
        snprintf(path, sizeof path, "%s/%s", series->group, COMPONENT_DATASETS[i / 2][i % 2]);
        require(container, has_link(container, path));
    }
    verify_checksums(container, series->group);
    return series_intact(file, series, error);
}

static bool verify_estimates(ResultFile *file, const Scene *scene, TurbidError *error) {
    size_t count;
    Series *list = series_list(scene, &count);
    bool ok = list || fail(error, "out of memory");
    for (size_t i = 0; ok && i < count; i++) ok = verify_series(file, &list[i], error);
    free(list);
    const bool has_tissues =
        scene->geometry.type >= GEOMETRY_LAYERS && !(scene->sweep && scene->sweep->reuses_paths);
    return ok && (!has_tissues || verify_part(file, "/tissues", "its tissues", error)) &&
           (!scene->roi_count || verify_part(file, "/regions", "its regions", error)) &&
           (scene->geometry.type != GEOMETRY_VOXELS || file->lacks_volume ||
            verify_part(file, VOLUME_GROUP, "its volume", error));
}

bool result_verify(ResultFile *file, const Result *head, TurbidError *error) {
    return (is_grating(head) ? verify_part(file, "/orders", "its orders", error) &&
                                   verify_part(file, "/totals", "its totals", error)
                             : verify_estimates(file, &head->scene, error)) &&
           verify_part(file, "/exact/sums", "its exact sums", error);
}
