#include "scene/channels.h"

#include "config/words.h"
#include "scene/source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t scene_pair_count(const Scene *scene) {
    return scene->channel_count ? scene->channel_count : source_results(scene) * scene->detector_count;
}

Pair scene_pair(const Scene *scene, size_t index) {
    if (scene->channel_count) return scene->channels[index].pair;
    return (Pair){index / scene->detector_count, index % scene->detector_count};
}

bool scene_wants_pair(const Scene *scene, Pair pair) {
    for (const Channel *at = scene->channels; at && at < scene->channels + scene->channel_count; at++)
        if (at->pair.source == pair.source && at->pair.detector == pair.detector) return true;
    return !scene->channel_count;
}

static bool find_optode(const Scene *scene, bool is_source, const Node *node, size_t *index,
                        TurbidError *error) {
    const char *kind = is_source ? "source" : "detector";
    TRY(expect_kind(node, NODE_TEXT, "a name", error));
    Hint hint = {.typed = node->text};
    for (*index = 0; *index < (is_source ? scene->source_count : scene->detector_count); ++*index) {
        const char *name = is_source ? scene->sources[*index].name : scene->detectors[*index].name;
        if (strcmp(name, node->text) == 0) return true;
        hint_offer(&hint, name);
    }
    return refuse_node(error, node, "the scene has no %s '%.80s'%s; a channel is [source, detector]", kind,
                       node->text, hint_text(&hint));
}

/* Appends it to the scene's, which have room. */
static bool read_channel(Scene *scene, const Node *node, TurbidError *error) {
    if (node->kind != NODE_LIST || node->count != 2)
        return refuse_node(error, node, "a channel is [source, detector], as in 'channels: [[s1, d1]]'");
    Channel *channel = &scene->channels[scene->channel_count];
    TRY(find_optode(scene, true, node->first, &channel->pair.source, error));
    TRY(find_optode(scene, false, node->first->next, &channel->pair.detector, error));
    const Detector *detector = &scene->detectors[channel->pair.detector];
    if (detector->mask)
        return refuse_node(error, node, "'%s' is a mask, which counts nothing", detector->name);
    snprintf(channel->name, sizeof channel->name, "%s-%s", scene->sources[channel->pair.source].name,
             detector->name);
    for (const Channel *earlier = scene->channels; earlier < channel; earlier++)
        if (strcmp(earlier->name, channel->name) == 0)
            return refuse_node(error, node, "there is already a channel '%s'", channel->name);
    scene->channel_count++;
    return true;
}

static bool read_channels(const Reader *reader, const Key *key, const Node *node, void *owner) {
    Scene *scene = owner;
    TRY(expect_list(key, node, "a list of [source, detector]", reader->error));
    if (!scene->source_count || !*scene->sources[0].name || !scene->detector_count)
        return refuse_node(reader->error, node, "they need 'sources' and 'detectors', which have names");
    const Node *separate = node_find(node->parent, "separate_sources");
    if (separate && !scene->separate_sources)
        return refuse_node(reader->error, node_later(node, separate),
                           "each channel has one source's light, so the sources must be separate");
    scene->separate_sources = true;
    scene->channels = calloc(node->count, sizeof *scene->channels);
    if (!scene->channels) return fail(reader->error, "out of memory");
    for (const Node *item = node->first; item; item = item->next)
        TRY(read_channel(scene, item, reader->error));
    return true;
}

static void write_channels(Writer *writer, const Key *key, const void *owner) {
    (void)key;
    const Scene *scene = owner;
    write_list_start(writer, true);
    for (const Channel *at = scene->channels; at < scene->channels + scene->channel_count; at++) {
        write_list_start(writer, true);
        write_text(writer, scene->sources[at->pair.source].name);
        write_text(writer, scene->detectors[at->pair.detector].name);
        write_list_end(writer);
    }
    write_list_end(writer);
}

const ValueType CHANNELS_VALUE = {read_channels, write_channels};
