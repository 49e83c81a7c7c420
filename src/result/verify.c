#include "h5/array.h"
#include "h5/dataset.h"
#include "result/reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A result's groups nest three deep, but links may form a loop. */
enum { DEEPEST = 8 };

/* NOLINTNEXTLINE(misc-no-recursion) */
static void verify_object(Container *file, const char *path, uint32_t depth) {
    const hid_t object = checked(file, H5Oopen(file->root, path, H5P_DEFAULT));
    const H5I_type_t kind = file->failed ? H5I_BADID : H5Iget_type(object);
    if (kind == H5I_DATASET) {
        const hid_t type = checked(file, H5Dget_type(object));
        /* Names have no checksum, and turbid takes them from the scene. */
        if (!file->failed && H5Tis_variable_str(type) == 0) array_verify(file, path, type);
        release(file, type);
    }
    H5G_info_t group = {0};
    if (kind == H5I_GROUP) require(file, depth < DEEPEST && H5Gget_info(object, &group) >= 0);
    for (hsize_t i = 0; i < group.nlinks && !file->failed; i++) {
        char name[8 * NAME_SIZE] = "", member[PATH_MAX];
        require(file, H5Lget_name_by_idx(object, ".", H5_INDEX_NAME, H5_ITER_NATIVE, i, name, sizeof name,
                                         H5P_DEFAULT) > 0);
        require(file, snprintf(member, sizeof member, "%s/%s", path, name) < PATH_MAX);
        verify_object(file, member, depth + 1);
    }
    release(file, object);
}

static bool verify_part(ResultFile *file, const char *path, const char *part, TurbidError *error) {
    verify_object(&file->container, path, 0);
    return intact(file, part, error);
}

static bool verify_series(ResultFile *file, const Series *series, TurbidError *error) {
    Container *container = &file->container;
    const hid_t group = checked(container, H5Gopen2(container->root, series->group, H5P_DEFAULT));
    for (size_t i = 0; i < 2 * tally_components(&series->tally); i++)
        require(container, H5Lexists(group, COMPONENT_DATASETS[i / 2][i % 2], H5P_DEFAULT) > 0);
    release(container, group);
    verify_object(container, series->group, 0);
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
