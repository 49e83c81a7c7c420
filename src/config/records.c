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

static bool has_key(const Key *keys, const char *name) {
    for (const Key *key = keys; key && key->name; key++)
        if (strcmp(key->name, name) == 0) return true;
    return false;
}

static void offer_keys(Hint *hint, const Key *keys) {
    for (const Key *key = keys; key && key->name; key++) hint_offer(hint, key->name);
}

static bool refuse_unknown(const Node *entry, Hint *hint, TurbidError *error) {
    if (strstr(entry->key, NO_BREAK_SPACE)) return refuse_node(error, entry, NO_BREAK_ADVICE);
    error_at(error, entry->origin, entry->parent, "unknown key '%.80s'%s", entry->key,
             strpbrk(entry->key, ":=") ? "; write a colon and a space after a key" : hint_text(hint));
    return false;
}

/* For an entry that only another type has. It is ignored if a later setting has changed the type. */
static bool check_displaced(const Node *entry, const Node *type, TurbidError *error) {
    return node_later(entry, type) == type ||
           refuse_node(error, entry, "type %s has no such key", type->text);
}

static bool is_variant_key(const Reader *reader, const Variants *variants, const char *name) {
    for (size_t i = 0; variants->listed(reader, i).name; i++)
        if (has_key(variants->listed(reader, i).keys, name)) return true;
    return false;
}

/* `own` are the keys of the record's variant, or NULL. */
static bool check_known(const Reader *reader, const Record *record, const Key *own, const Node *entry) {
    if (record->variants && strcmp(entry->key, "type") == 0) return true;
    if (has_key(own, entry->key) || has_key(record->keys, entry->key)) return true;
    if (record->variants && is_variant_key(reader, record->variants, entry->key))
        return !own || check_displaced(entry, node_find(entry->parent, "type"), reader->error);
    Hint hint = {.typed = entry->key};
    if (record->variants) hint_offer(&hint, "type");
    offer_keys(&hint, own);
    offer_keys(&hint, record->keys);
    /* The choices depend on the type, so its absence is reported first. */
    if (record->variants && !own && !hint.nearest && !strpbrk(entry->key, ":=" NO_BREAK_SPACE)) return true;
    return refuse_unknown(entry, &hint, reader->error);
}

/* `choices` lists the key's values, if they are words. */
static bool refuse_missing(const Key *key, Hint *choices, const Node *node, TurbidError *error) {
    if (node->origin.setting && node->key) {
        /* A misspelt name in a setting starts a new record, which then lacks the other keys. */
        Hint name = {.typed = node->key};
        for (const Node *other = node->previous; other; other = other->previous)
            hint_offer(&name, other->key);
        if (name.nearest)
            return refuse_node(error, node, "this new entry lacks '%s'%s", key->name, hint_text(&name));
    }
    if (key->rival) return refuse_node(error, node, "the key '%s' or '%s' is missing", key->name, key->rival);
    for (const char *const *word = key->words; word && *word; word++) hint_offer(choices, *word);
    return refuse_node(error, node, "the key '%s' is missing%s", key->name, hint_text(choices));
}

static void offer_variants(const Reader *reader, const Variants *variants, Hint *hint) {
    for (size_t i = 0; variants->listed(reader, i).name; i++)
        hint_offer(hint, variants->listed(reader, i).name);
}

static bool read_variant(const Reader *reader, const Variants *variants, const Node *type, void *fields) {
    TRY(expect_kind(type, NODE_TEXT, "a word", reader->error));
    for (size_t i = 0; variants->listed(reader, i).name; i++) {
        const Variant variant = variants->listed(reader, i);
        if (word_index((const char *const[]){variant.name, variant.other_spelling, NULL}, type->text) < 0)
            continue;
        variants->choose(reader, i, fields);
        return true;
    }
    Hint hint = {.typed = type->text};
    offer_variants(reader, variants, &hint);
    return refuse_node(reader->error, type, "unknown value '%.80s'%s", type->text, hint_text(&hint));
}

static bool refuse_missing_type(const Reader *reader, const Variants *variants, const Node *node) {
    Hint choices = {.typed = ""};
    offer_variants(reader, variants, &choices);
    return refuse_missing(&(Key){.name = "type"}, &choices, node, reader->error);
}

static const Node *find_rival(const Key *key, const Node *node) {
    const char *const names[] = {key->rival, key->other_rival, key->third_rival};
    const Node *latest = NULL;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (names[i]) latest = node_later(latest, node_find(node, names[i]));
    return latest;
}

/* A setting displaces what was given before it and no longer fits: a rival key, or the keys of another type.
 */
static bool read_key(const Reader *reader, const Record *record, const Key *key, const Node *node,
                     void *fields) {
    const Node *entry = node_find(node, key->name), *rival = find_rival(key, node);
    if (!applies(record, key, fields))
        return !entry || check_displaced(entry, node_find(node, record->keys->name), reader->error);
    if (!entry)
        return rival || !key->required || refuse_missing(key, &(Hint){.typed = ""}, node, reader->error);
    if (node_later(entry, rival) == rival) return true;
    if (rival && rival->origin.setting == entry->origin.setting)
        return refuse_node(reader->error, rival, "give either '%s' or '%s', not both", key->name, rival->key);
    return key->value->read(reader, key, entry, fields);
}

/* Reads the key that decides which others apply, if there is one. `own` gets the keys of a variant. */
static bool read_type(const Reader *reader, const Record *record, const Node *node, void *fields,
                      const Key **own) {
    if (!record->typed && !record->variants) return true;
    const Node *type = node_find(node, record->typed ? record->keys->name : "type");
    if (!type) return true;
    if (record->typed) return record->keys->value->read(reader, record->keys, type, fields);
    TRY(read_variant(reader, record->variants, type, fields));
    *own = record->variants->chosen(fields).keys;
    return true;
}

bool record_read(const Reader *reader, const Record *record, const Node *node, void *fields) {
    TRY(expect_kind(node, NODE_MAP, "a map of 'key: value'", reader->error));
    if (record->defaults) memcpy(fields, record->defaults, record->size);
    /* An unknown type explains unknown keys, and a misspelt key explains a missing one. */
    const Key *own = NULL;
    TRY(read_type(reader, record, node, fields, &own));
    for (const Node *entry = node->first; entry; entry = entry->next)
        TRY(check_known(reader, record, own, entry));
    if (record->variants && !own) return refuse_missing_type(reader, record->variants, node);
    for (const Key *key = own; key && key->name; key++) TRY(read_key(reader, record, key, node, fields));
    for (const Key *key = record->keys; key->name; key++) TRY(read_key(reader, record, key, node, fields));
    return !record->finish || record->finish(reader, node, fields);
}

static void write_keys(Writer *writer, const Record *record, const Key *keys, const void *fields) {
    for (const Key *key = keys; key->name; key++) {
        if (key->never_written || !applies(record, key, fields)) continue;
        if (key->is_written && !key->is_written(fields)) continue;
        if (key->record && key->record->is_absent && key->record->is_absent(key_value(key, fields))) continue;
        write_plain(writer, key->name);
        key->value->write(writer, key, fields);
    }
}

void record_write(Writer *writer, const Record *record, const void *fields) {
    write_map_start(writer, record->on_one_line);
    if (record->variants) {
        const Variant variant = record->variants->chosen(fields);
        write_plain(writer, "type");
        write_plain(writer, variant.name);
        write_keys(writer, record, variant.keys, fields);
    }
    write_keys(writer, record, record->keys, fields);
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
