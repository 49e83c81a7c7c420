#include "geometry/common/keys.h"

#include "config/number.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const Key TISSUE_MEDIUM = {KEY(Tissue, medium, MEDIUM_VALUE)};

static int compare_tissues(const void *one, const void *other) {
    return (int)((const Tissue *)one)->label - (int)((const Tissue *)other)->label;
}

static bool read_labels(const Reader *reader, const Key *key, const Node *node, void *owner) {
    if (!expect_kind(node, NODE_MAP, "a map of 'label: medium'", reader->error)) return false;
    if (node->count > MAX_TISSUES)
        return refuse_node(reader->error, node, "there are %zu, but at most %d are allowed", node->count,
                           MAX_TISSUES);
    if (!node->count) return true;
    Tissue *tissues = key_allocate(key, owner, node->count, sizeof *tissues, reader->error),
           *tissue = tissues;
    if (!tissues) return false;
    bool is_given[MAX_LABEL + 1] = {false};
    for (const Node *entry = node->first; entry; entry = entry->next, tissue++) {
        if (!parse_count(entry->key, &tissue->label) || tissue->label > MAX_LABEL)
            return refuse_node(reader->error, entry, "a label must be a whole number from 0 to %d",
                               MAX_LABEL);
        if (is_given[tissue->label])
            return refuse_node(reader->error, entry, "label %" PRIu64 " is given twice", tissue->label);
        is_given[tissue->label] = true;
        if (!MEDIUM_VALUE.read(reader, &TISSUE_MEDIUM, entry, tissue)) return false;
    }
    qsort(tissues, node->count, sizeof *tissues, compare_tissues);
    return true;
}

static void write_labels(Writer *writer, const Key *key, const void *owner) {
    size_t count;
    const Tissue *tissues = key_items(key, owner, &count);
    write_map_start(writer, true);
    for (size_t i = 0; i < count; i++) {
        COUNT_VALUE.write(writer, &(Key){0}, &tissues[i].label);
        MEDIUM_VALUE.write(writer, &TISSUE_MEDIUM, &tissues[i]);
    }
    write_map_end(writer);
}

static bool read_digest(const Reader *reader, const Key *key, const Node *node, void *owner) {
    enum { DIGITS = VOLUME_DIGEST_SIZE - 1 };
    if (node->kind != NODE_TEXT || strspn(node->text, "0123456789abcdef") != DIGITS || node->text[DIGITS])
        return refuse_node(reader->error, node, "expected %d hexadecimal digits", DIGITS);
    memcpy(key_field(key, owner), node->text, VOLUME_DIGEST_SIZE);
    return true;
}

static void write_digest(Writer *writer, const Key *key, const void *owner) {
    write_text(writer, key_value(key, owner));
}

static bool read_text(const Reader *reader, const Key *key, const Node *node, void *owner) {
    (void)key;
    (void)owner;
    return expect_kind(node, NODE_TEXT, "a name", reader->error);
}

const ValueType LABELS_VALUE = {read_labels, write_labels};
const ValueType DIGEST_VALUE = {read_digest, write_digest};
const ValueType TEXT_VALUE = {read_text, NULL};

bool has_digest(const void *geometry) { return *((const Geometry *)geometry)->digest; }

bool take_digest(const Node *node, Geometry *geometry, TurbidError *error) {
    char digest[VOLUME_DIGEST_SIZE];
    volume_digest(geometry->volume, digest);
    if (*geometry->digest && strcmp(digest, geometry->digest) != 0)
        return refuse_node(error, node_find(node, "digest"),
                           "the volume is another, with digest %s; remove this key if that is meant", digest);
    memcpy(geometry->digest, digest, sizeof digest);
    return true;
}

bool share_volume(const Geometry *twin, Geometry *geometry, TurbidError *error) {
    memcpy(geometry->digest, twin->digest, sizeof twin->digest);
    geometry->volume = volume_share(twin->volume);
    Tissue *tissues = reallocarray(geometry->tissues, twin->tissue_count, sizeof *tissues);
    if (!tissues) return fail(error, "out of memory");
    geometry->tissues = memcpy(tissues, twin->tissues, twin->tissue_count * sizeof *tissues);
    geometry->tissue_count = twin->tissue_count;
    return true;
}
