#include "run/saved.h"

#include <stdlib.h>

static bool is_readable(const char *folder, ShardName name) {
    Result header;
    ResultFile *file = shard_open(shard_path(folder, name).text, &header, &(TurbidError){0});
    const bool is_open = file != NULL;
    result_close(file);
    result_free(&header);
    return is_open;
}

/* The shards of an attempt are listed together, with that of all ranks last. */
Listing saved_samples(const char *folder) {
    Listing listing;
    folder_list(folder, &listing, &(TurbidError){0});
    size_t count = 0;
    for (size_t first = 0, end = 0; first < listing.count; first = end) {
        while (end < listing.count && listing.names[end].run == listing.names[first].run) end++;
        size_t last = end - 1;
        while (last > first && !is_readable(folder, listing.names[last])) last--;
        listing.names[count++] = listing.names[last];
    }
    listing.count = count;
    return listing;
}

/* `is_added` marks the shards that have had their turn. */
bool saved_borrow(Survey *survey) {
    EACH_SHARD (shard, survey) {
        if (shard->is_added) continue;
        shard->is_added = true;
        ShardName name = shard->name;
        const bool is_here = shard->folder == 0 || survey_copy(survey, shard, &name, &(TurbidError){0});
        if (!is_here || !is_readable(survey->path, name)) continue;
        EACH_SHARD (other, survey) other->is_added |= other->name.run == name.run;
        if (shard->folder != 0) return true;
    }
    return false;
}

void saved_drop_borrowed(const char *folder) {
    Listing listing;
    folder_list(folder, &listing, &(TurbidError){0});
    for (size_t i = 0; i < listing.count; i++) {
        if (listing.names[i].pass != COPIED) continue;
        shard_remove(folder, listing.names[i]);
        if (!folder_fingerprint(folder) && !folder_is_in_use(folder)) folder_remove(folder, -1);
    }
    free(listing.names);
}

static bool is_unfinished(const RunMetadata *metadata, const char *path) {
    Summary summary;
    return shard_inspect(metadata, path, &summary, &(TurbidError){0}) == SHARD_GOOD &&
           !summary_is_done(&summary);
}

bool saved_is_unfinished(const char *folder, const RunMetadata *metadata) {
    const Listing listing = saved_samples(folder);
    bool found = false;
    for (size_t i = 0; !found && i < listing.count; i++)
        found = is_unfinished(metadata, shard_path(folder, listing.names[i]).text);
    free(listing.names);
    return found;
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
    const Listing listing = saved_samples(folder);
    bool found = false;
    for (size_t i = 0; !found && i < listing.count; i++)
        found = saved_seed_in_file(shard_path(folder, listing.names[i]).text, scene, only_unfinished, seed);
    free(listing.names);
    return found;
}
