#include "result/point.h"

#include "result/watch.h"

bool result_point_make(const Result *result, uint64_t index, Result *point, TurbidError *error) {
    const Scene *scene = &result->scene;
    const Parts parts = parts_of(scene);
    *point = (Result){.summary = result->summary, .sums = point_sums(scene, &parts, &result->sums, index)};
    TRY(scene_point_make(scene, index, &point->scene, error));
    Summary *summary = &point->summary;
    summary->sweep = scene->sweep;
    summary->point = index;
    summary->seed = point->scene.seed;
    summary->photons = point->sums.items;
    summary->photons_requested /= parts.count;
    summary->photons_resumed /= parts.count;
    result_set_digest(point);
    summary->balance_count = balance_estimate(&point->scene, &point->sums, summary->balance);
    watch_assess(&point->scene, &point->sums, summary);
    return true;
}

void result_point_free(Result *point) { scene_free(&point->scene); }
