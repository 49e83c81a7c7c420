#include "backend/sweep_job.h"

#include "importance/map.h"
#include "tally/parts.h"
#include "transport/model.h"

#include <pthread.h>
#include <stdlib.h>

/* The job of one part. A kernel's model may be large, so only those in use and the latest are kept. */
typedef struct Built {
    struct Built *next;
    uint64_t part;
    uint32_t users;
    Job job;
} Built;

/* A run to a precision comes back to each part in every stage. */
enum { KEPT_MAPS = 1 << 13, KEPT_MAP_BYTES = 128 << 20 };

typedef struct {
    uint64_t part;
    ImportanceMap *map;
} KeptMap;

typedef struct {
    const Scene *scene;
    Parts parts;
    JobOptions options;
    pthread_mutex_t lock;
    Built *built;
    ModelCache cache; /* of the voxel arrays, which points with one volume share */
    KeptMap maps[KEPT_MAPS];
    size_t map_bytes;
} Sweeper;

static size_t bytes_of(const ImportanceMap *map) {
    return map ? sizeof *map + importance_map_size(map) * sizeof *map->values : 0;
}

/* Takes over the map, which may be NULL. */
static void keep_map(Sweeper *sweeper, uint64_t part, ImportanceMap *map) {
    KeptMap *kept = &sweeper->maps[part % KEPT_MAPS];
    sweeper->map_bytes += bytes_of(map) - bytes_of(kept->map);
    importance_map_release(kept->map);
    *kept = (KeptMap){part, map};
}

/* A map takes far longer to work out than a model, which may be dropped and built again. Parts run from the
 * last down, so the map that makes room is the one used last. */
static bool give_map(Sweeper *sweeper, uint64_t part, Scene *base, TurbidError *error) {
    if (!base->importance.goal_count) return true;
    const KeptMap *kept = &sweeper->maps[part % KEPT_MAPS];
    if (!kept->map || kept->part != part) {
        keep_map(sweeper, part, importance_map_compute(base, error));
        for (size_t i = 1; i < KEPT_MAPS && sweeper->map_bytes > KEPT_MAP_BYTES; i++)
            keep_map(sweeper, part + i, NULL);
    }
    base->importance.map = importance_map_share(kept->map);
    return kept->map != NULL;
}

static bool create_job(Sweeper *sweeper, uint64_t part, Job *job, TurbidError *error) {
    const JobOptions options = sweeper->options;
    Scene base;
    double *mua;
    bool ok = part_scene_make(sweeper->scene, &sweeper->parts, part, &base, &mua, error) &&
              give_map(sweeper, part, &base, error);
    const Scene run = options.is_for_records ? scene_for_records(&base) : base;
    const PointOptions point = {options.backend, options.rank_on_node, &sweeper->cache,
                                sweeper->parts.perturbations, mua};
    ok = ok && point_job_create(&run, point, job, error);
    free(mua);
    scene_free(&base);
    return ok;
}

static void drop_unused(Sweeper *sweeper) {
    for (Built **link = &sweeper->built; *link;) {
        Built *built = *link;
        if (built->users) {
            link = &built->next;
            continue;
        }
        *link = built->next;
        transport_job_free(&built->job);
        free(built);
    }
}

/* The caller holds the lock. NULL on failure. */
static Built *find_or_build(Sweeper *sweeper, uint64_t part, TurbidError *error) {
    for (Built *built = sweeper->built; built; built = built->next)
        if (built->part == part) return built;
    drop_unused(sweeper);
    Built *built = calloc(1, sizeof *built);
    if (!built)
        error_set(error, TURBID_FAILED, "out of memory");
    else if (create_job(sweeper, part, &built->job, error)) {
        built->part = part;
        built->next = sweeper->built;
        return sweeper->built = built;
    }
    free(built);
    return NULL;
}

static uint64_t run_part(const void *context, Range items, Batch *batch, const atomic_bool *cut) {
    Sweeper *sweeper = (Sweeper *)context;
    const uint64_t part = (items.first - sweeper->options.first_photon) / sweeper->scene->photons;
    const uint64_t before = part * sweeper->scene->photons;
    pthread_mutex_lock(&sweeper->lock);
    Built *built = find_or_build(sweeper, part, &batch->failure);
    if (built) built->users++;
    pthread_mutex_unlock(&sweeper->lock);
    if (!built) return items.first;
    if (batch->events) batch->events->derivation = built->job.derivation;
    const uint64_t end =
        built->job.run(built->job.context, (Range){items.first - before, items.end - before}, batch, cut);
    if (batch->events) events_flush(batch->events); /* deriving needs the model, which may soon be dropped */
    pthread_mutex_lock(&sweeper->lock);
    built->users--;
    pthread_mutex_unlock(&sweeper->lock);
    return before + end;
}

static void free_sweeper(Sweeper *sweeper) {
    drop_unused(sweeper);
    model_cache_free(&sweeper->cache);
    for (size_t i = 0; i < KEPT_MAPS; i++) importance_map_release(sweeper->maps[i].map);
    free(sweeper);
}

static void detach(Job *job) {
    free_sweeper((Sweeper *)job->context);
    *job = (Job){0};
}

static bool sweep_job_create(const Scene *scene, JobOptions options, Job *job, TurbidError *error) {
    Sweeper *sweeper = malloc(sizeof *sweeper);
    if (!sweeper) return fail(error, "out of memory");
    *sweeper = (Sweeper){
        .scene = scene, .parts = parts_of(scene), .options = options, .lock = PTHREAD_MUTEX_INITIALIZER};
    keep_map(sweeper, 0, importance_map_share(scene->importance.map));
    const Built *first = find_or_build(sweeper, 0, error);
    if (!first) {
        free_sweeper(sweeper);
        return false;
    }
    *job = (Job){.counters = first->job.counters,
                 .context = sweeper,
                 .run = run_part,
                 .part_items = scene->photons,
                 .batch_size = first->job.batch_size,
                 .chunk_size = first->job.chunk_size,
                 .detach = detach};
    return true;
}

bool scene_job_create(const Scene *scene, JobOptions options, Job *job, TurbidError *error) {
    if (scene->sweep) return sweep_job_create(scene, options, job, error);
    const Scene run = options.is_for_records ? scene_for_records(scene) : *scene;
    return transport_job_create(&run, options.backend, options.rank_on_node, job, error);
}
