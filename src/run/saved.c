#include "run/saved.h"

#include "run/folder.h"
#include "run/ranges.h"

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

/* Raises each part's count of photons up to its highest-numbered one. Returns those that the shard holds. */
static uint64_t note_extents(const char *path, uint64_t first_photon, uint64_t *extents, uint64_t parts) {
    Result header;
    result_close(shard_open(path, &header, &(TurbidError){0}));
    const bool is_read =
        header.range_count && ranges_split_into_parts(&header, first_photon, &(TurbidError){0});
    for (size_t i = 0; is_read && i < header.range_count; i++) {
        const SeedRange range = header.ranges[i];
        const uint64_t extent = range.photons.end - first_photon, end = range.parts.end ? range.parts.end : 1;
        for (uint64_t part = range.parts.first; part < end && part < parts; part++)
            if (extent > extents[part]) extents[part] = extent;
    }
    const uint64_t held = header.summary.photons;
    result_free(&header);
    return held;
}

/* Whether the run's shards hold less than half of the photons up to the highest-numbered one of each part. */
static bool are_late(const char *folder, const Listing *listing, const RunMetadata *metadata) {
    const uint64_t parts = problem_size(metadata->problem).parts;
    uint64_t *extents = calloc(parts, sizeof *extents), held = 0, spanned = 0;
    for (size_t i = 0; extents && i < listing->count; i++) {
        const Path path = shard_path(folder, listing->names[i]);
        if (is_unfinished(metadata, path.text))
            held += note_extents(path.text, metadata->photons.first, extents, parts);
    }
    for (uint64_t part = 0; extents && part < parts; part++) spanned += extents[part];
    free(extents);
    return held < spanned / 2;
}

void saved_keep_unfinished(const char *folder, const RunMetadata *metadata) {
    const Listing listing = shards_in(folder);
    /* A run without a target does its last photons first, which would keep one with a target from ending
     * early. */
    const bool are_useless = metadata->summary.precision_target > 0 && are_late(folder, &listing, metadata);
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
