#include "run/saved.h"

#include "run/folder.h"

#include <stdlib.h>
#include <unistd.h>

/* Empty for a folder that cannot be read, which is refused when it is locked. */
static Listing shards_in(const char *folder) {
    Listing listing;
    folder_list(folder, &listing, &(TurbidError){0});
    return listing;
}

bool saved_is_own(const char *folder, const RunMetadata *metadata, TurbidError *error) {
    const Listing listing = shards_in(folder);
    Summary summary;
    TurbidError cause;
    bool is_own = true;
    for (size_t i = 0; is_own && i < listing.count; i++)
        is_own = shard_inspect(metadata, shard_path(folder, listing.names[i]).text, &summary, &cause) !=
                 SHARD_FATAL;
    free(listing.names);
    return is_own ||
           refuse(error, "%s; choose another checkpoint folder, or start afresh with " OPTION("force"),
                  cause.message);
}

static bool is_unfinished(const RunMetadata *metadata, const char *path) {
    Summary summary;
    return shard_inspect(metadata, path, &summary, &(TurbidError){0}) == SHARD_GOOD &&
           !summary_is_done(&summary);
}

bool saved_is_unfinished(const char *folder, const RunMetadata *metadata) {
    const Listing listing = shards_in(folder);
    bool found = false;
    for (size_t i = 0; !found && i < listing.count; i++)
        found = is_unfinished(metadata, shard_path(folder, listing.names[i]).text);
    free(listing.names);
    return found;
}

/* Whether the shards hold less than half of the photons up to their highest-numbered one. */
static bool are_late(const char *folder, const Listing *listing, uint64_t first_photon) {
    uint64_t held = 0, end = first_photon;
    for (size_t i = 0; i < listing->count; i++) {
        Result header;
        result_close(shard_open(shard_path(folder, listing->names[i]).text, &header, &(TurbidError){0}));
        held += header.summary.photons;
        for (size_t j = 0; j < header.range_count; j++)
            if (header.ranges[j].photons.end > end) end = header.ranges[j].photons.end;
        result_free(&header);
    }
    return held < (end - first_photon) / 2;
}

void saved_keep_unfinished(const char *folder, const RunMetadata *metadata) {
    const Listing listing = shards_in(folder);
    /* A run without a target does its last photons first, which would keep one with a target from ending
     * early. */
    const bool are_useless =
        metadata->summary.precision_target > 0 && are_late(folder, &listing, metadata->photons.first);
    for (size_t i = 0; i < listing.count; i++) {
        const Path path = shard_path(folder, listing.names[i]);
        if (are_useless || !is_unfinished(metadata, path.text)) unlink(path.text);
    }
    free(listing.names);
}

bool saved_seed_in_file(const char *path, const Scene *scene, bool only_unfinished, uint64_t *seed) {
    Result header;
    ResultFile *file = shard_open(path, &header, &(TurbidError){0});
    const bool found = file && problem_is_same(transport_problem(scene), result_problem(&header)) &&
                       !(only_unfinished && summary_is_done(&header.summary));
    if (found) *seed = header.summary.seed;
    result_close(file);
    result_free(&header);
    return found;
}

bool saved_seed_in_folder(const char *folder, const Scene *scene, bool only_unfinished, uint64_t *seed) {
    const Listing listing = shards_in(folder);
    bool found = false;
    for (size_t i = 0; !found && i < listing.count; i++)
        found = saved_seed_in_file(shard_path(folder, listing.names[i]).text, scene, only_unfinished, seed);
    free(listing.names);
    return found;
}
