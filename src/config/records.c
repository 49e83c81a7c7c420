/* The values that hold keys: records, and maps of names to records. */
#include "config/keys.h"
#include "config/words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static uint32_t type_of(const Record *record, const void *fields) {
    return ONLY(*(const uint32_t *)key_value(record->keys, fields));
}

static bool applies(const Record *record, const Key *key, const void *fields) {
    return !key->types || (key->types & type_of(record, fields));
}

static bool check_known(const Record *record, const Node *entry, TurbidError *error) {
    for (const Key *key = record->keys; key->name; key++)
        if (strcmp(key->name, entry->key) == 0) return true;
    if (strstr(entry->key, NO_BREAK_SPACE)) return refuse_node(error, entry, NO_BREAK_ADVICE);
    Hint hint = {.typed = entry->key};
    for (const Key *key = record->keys; key->name; key++) hint_offer(&hint, key->name);
    error_at(error, entry->origin, entry->parent, "unknown key '%.80s'%s", entry->key,
             strpbrk(entry->key, ":=") ? "; write a colon and a space after a key" : hint_text(&hint));
    return false;
}

static bool refuse_missing(const Key *key, const Node *node, TurbidError *error) {
    if (node->origin.setting && node->key) {
        /* A misspelt name in a setting starts a new record, which then lacks the other keys. */
        Hint name = {.typed = node->key};
        for (const Node *other = node->previous; other; other = other->previous)
            hint_offer(&name, other->key);
        if (name.nearest)
            return refuse_node(error, node, "this new entry lacks '%s'%s", key->name, hint_text(&name));
    }
    if (key->rival) return refuse_node(error, node, "the key '%s' or '%s' is missing", key->name, key->rival);
    Hint hint = {.typed = ""};
    for (const char *const *word = key->words; word && *word; word++) hint_offer(&hint, *word);
    return refuse_node(error, node, "the key '%s' is missing%s", key->name, hint_text(&hint));
}

/* A setting displaces what was given before it and no longer fits: a rival key, or the keys of another type.
 */
static bool read_key(const Reader *reader, const Record *record, const Key *key, const Node *node,
                     void *fields) {
    const Node *entry = node_find(node, key->name), *rival = key->rival ? node_find(node, key->rival) : NULL;
    if (!applies(record, key, fields)) {
        const Node *type = node_find(node, record->keys->name);
        return !entry || node_later(entry, type) == type ||
               refuse_node(reader->error, entry, "type %s has no such key", type->text);
    }
    const bool is_optional = key->optional_in && (key->optional_in & type_of(record, fields));
    if (!entry) return rival || !key->required || is_optional || refuse_missing(key, node, reader->error);
    if (node_later(entry, rival) == rival) return true;
    if (rival && rival->origin.setting == entry->origin.setting)
        return refuse_node(reader->error, rival, "give either '%s' or '%s', not both", key->name, key->rival);
    return key->value->read(reader, key, entry, fields);
}

bool record_read(const Reader *reader, const Record *record, const Node *node, void *fields) {
    if (!expect_kind(node, NODE_MAP, "a map of 'key: value'", reader->error)) return false;
    if (record->defaults) memcpy(fields, record->defaults, record->size);
    /* An unknown type explains unknown keys, and a misspelt key explains a missing one. */
    const Node *type = record->typed ? node_find(node, record->keys->name) : NULL;
    if (type && !record->keys->value->read(reader, record->keys, type, fields)) return false;
    for (const Node *entry = node->first; entry; entry = entry->next)
        if (!check_known(record, entry, reader->error)) return false;
    for (const Key *key = record->keys; key->name; key++)
        if (!read_key(reader, record, key, node, fields)) return false;
    return !record->finish || record->finish(reader, node, fields);
}

void record_write(Writer *writer, const Record *record, const void *fields) {
    write_map_start(writer, record->on_one_line);
    for (const Key *key = record->keys; key->name; key++) {
        if (key->never_written || !applies(record, key, fields) ||
            (key->is_written && !key->is_written(fields)))
            continue;
        if (key->record && key->record->is_absent && key->record->is_absent(key_value(key, fields))) continue;
        write_plain(writer, key->name);
        key->value->write(writer, key, fields);
    }
    write_map_end(writer);
}

void *key_allocate(const Key *key, void *owner, size_t count, size_t size, TurbidError *error) {
    void *items = calloc(count, size);
    if (!items) error_set(error, TURBID_FAILED, "out of memory");
    memcpy(key_field(key, owner), (const void *)&items, sizeof items);
    if (items) memcpy((char *)owner + key->count_offset, &count, sizeof count);
    return items;
}

const void *key_items(const Key *key, const void *owner, size_t *count) {
    const void *items = NULL;
    memcpy((void *)&items, key_value(key, owner), sizeof items);
    memcpy(count, (const char *)owner + key->count_offset, sizeof *count);
    return items;
}

static bool read_list(const Reader *reader, const Key *key, const Node *node, void *owner) {
    if (!expect_list(key, node, "a list of '{key: value, ...}'", reader->error)) return false;
    char *item = key_allocate(key, owner, node->count, key->record->size, reader->error);
    for (const Node *entry = node->first; item && entry; entry = entry->next, item += key->record->size)
        if (!record_read(reader, key->record, entry, item)) return false;
    return item != NULL;
}

static void write_list(Writer *writer, const Key *key, const void *owner) {
    size_t count;
    const char *items = key_items(key, owner, &count);
    write_list_start(writer, false);
    for (size_t i = 0; i < count; i++) record_write(writer, key->record, items + i * key->record->size);
    write_list_end(writer);
}

static bool read_one(const Reader *reader, const Key *key, const Node *node, void *owner) {
    void *item = key_allocate(key, owner, 1, key->record->size, reader->error);
    return item && record_read(reader, key->record, node, item);
}

static void write_one(Writer *writer, const Key *key, const void *owner) {
    size_t count;
    record_write(writer, key->record, key_items(key, owner, &count));
}

static bool read_inner(const Reader *reader, const Key *key, const Node *node, void *owner) {
    return record_read(reader, key->record, node, key_field(key, owner));
}

static void write_inner(Writer *writer, const Key *key, const void *owner) {
    record_write(writer, key->record, key_value(key, owner));
}

/* Names become groups in HDF5, parts of dotted keys and lines of output. */
static bool check_name(const Node *entry, TurbidError *error) {
    if (!*entry->key || strlen(entry->key) >= NAME_SIZE)
        return refuse_node(error, entry, "a name must have 1 to %d bytes", NAME_SIZE - 1);
    for (const uint8_t *at = (const uint8_t *)entry->key; *at; at++) {
        const bool is_control = *at < ' ' || *at == 0x7f || (at[0] == 0xc2 && at[1] < 0xa0);
        if (is_control || *at == '/' || *at == '.')
            return refuse_node(error, entry, "a name cannot contain '/', '.' or control characters");
    }
    return true;
}

static int compare_names(const void *one, const void *other) { return strcmp(one, other); }

static bool read_named(const Reader *reader, const Key *key, const Node *node, void *owner) {
    if (node->kind == NODE_EMPTY && !key->required) return true;
    if (!expect_kind(node, NODE_MAP, "a map of 'name: {...}'", reader->error)) return false;
    if (node->count > key->most_count)
        return refuse_node(reader->error, node, "there are %zu, but at most %" PRIu64 " are allowed",
                           node->count, key->most_count);
    if (node->count == 0) return true;
    char *items = key_allocate(key, owner, node->count, key->record->size, reader->error), *item = items;
    if (!items) return false;
    for (const Node *entry = node->first; entry; entry = entry->next, item += key->record->size) {
        if (!check_name(entry, reader->error) || !record_read(reader, key->record, entry, item)) return false;
        memcpy(item, entry->key, strlen(entry->key) + 1);
    }
    qsort(items, node->count, key->record->size, compare_names);
    return true;
}

/* The item whose name comes next after `name`; a scene made in code may hold them in any order. */
static const char *next_by_name(const char *items, size_t count, size_t size, const char *name) {
    const char *next = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *item = items + i * size;
        if (strcmp(item, name) > 0 && (!next || strcmp(item, next) < 0)) next = item;
    }
    return next;
}

static void write_named(Writer *writer, const Key *key, const void *owner) {
    size_t count;
    const char *items = key_items(key, owner, &count);
    write_map_start(writer, false);
    const size_t size = key->record->size;
    bool is_sorted = true;
    for (size_t i = 0; i < count; i++)
        is_sorted &= strcmp(i ? items + (i - 1) * size : "", items + i * size) < 0;
    const char *item = "";
    for (size_t i = 0; i < count; i++) {
        item = is_sorted ? items + i * size : next_by_name(items, count, size, item);
        if (!item) break;
        write_text(writer, item);
        record_write(writer, key->record, item);
    }
    write_map_end(writer);
}

const ValueType RECORD_VALUE = {read_inner, write_inner};
const ValueType RECORDS_VALUE = {read_list, write_list};
const ValueType ONE_RECORD_VALUE = {read_one, write_one};
const ValueType NAMED_RECORDS_VALUE = {read_named, write_named};
