/* The values that hold no keys: numbers, points and words. */
#include "config/keys.h"
#include "config/number.h"
#include "config/steps.h"
#include "config/words.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool expect_kind(const Node *node, NodeKind kind, const char *wanted, TurbidError *error) {
    if (node->kind == kind) return true;
    if (node->kind == NODE_EMPTY)
        return refuse_node(error, node, "the value is missing; expected %s", wanted);
    if (node->kind == NODE_TEXT)
        return refuse_node(error, node, "expected %s, not '%.80s'", wanted, node->text);
    return refuse_node(error, node, "expected %s, not a %s", wanted,
                       node->kind == NODE_LIST ? "list" : "map");
}

bool expect_list(const Key *key, const Node *node, const char *wanted, TurbidError *error) {
    if (!expect_kind(node, NODE_LIST, wanted, error)) return false;
    return (node->count && node->count <= key->most_count) ||
           refuse_node(error, node, "the list must have 1 to %" PRIu64 " items, not %zu", key->most_count,
                       node->count);
}

static bool expect_number(const Node *node, TurbidError *error) {
    if (!expect_kind(node, NODE_TEXT, "a number", error)) return false;
    return !strchr(node->text, ',') || refuse_node(error, node, "'%.80s' " COMMA_ADVICE, node->text);
}

/* For a text that is not a number. */
static const char *number_advice(const char *text) {
    for (const char *at = text; *at; at++)
        if ((uint8_t)*at > '\x7f')
            return "; it has a character outside ASCII, such as a typeset minus or space";
    const size_t length = strspn(text, "0123456789+-.");
    return length > 0 && text[length] && !strchr("eE", text[length])
               ? "; write it without units or separators"
               : "";
}

static bool read_bounded(const Key *key, const Node *node, double *number, TurbidError *error) {
    if (!expect_number(node, error)) return false;
    if (!parse_real(node->text, number))
        return refuse_node(error, node, "'%.80s' is not a finite number%s", node->text,
                           number_advice(node->text));
    const bool too_small = key->above_least ? *number <= key->least : *number < key->least;
    if (!too_small && *number <= key->most) return true;
    const char *from = key->above_least ? "above" : "at least";
    if (isinf(key->most))
        return refuse_node(error, node, "must be %s %s, not %.80s", from, real_text(key->least).text,
                           node->text);
    return refuse_node(error, node, "must be %s %s and at most %s, not %.80s", from,
                       real_text(key->least).text, real_text(key->most).text, node->text);
}

static bool read_real(const Reader *reader, const Key *key, const Node *node, void *owner) {
    return read_bounded(key, node, key_field(key, owner), reader->error);
}

static void write_real(Writer *writer, const Key *key, const void *owner) {
    write_plain(writer, real_text(*(const double *)key_value(key, owner)).text);
}

static bool read_point(const Reader *reader, const Key *key, const Node *node, void *owner) {
    if (!expect_kind(node, NODE_LIST, "a list [x, y, z]", reader->error)) return false;
    if (node->count != 3)
        return refuse_node(reader->error, node, "expected three numbers [x, y, z], not %zu%s", node->count,
                           node->count > 3 ? "; a decimal comma splits a number in two, so write a point"
                                           : "");
    double *coordinate = key_field(key, owner);
    for (const Node *item = node->first; item; item = item->next)
        if (!read_bounded(key, item, coordinate++, reader->error)) return false;
    return true;
}

static void write_point(Writer *writer, const Key *key, const void *owner) {
    write_real_list(writer, key_value(key, owner), 3);
}

static bool read_stepped_reals(const Key *key, const Node *node, void *owner, TurbidError *error) {
    Steps steps = {0};
    TRY(steps_read((const Key[]){STEPS_KEYS(key->most_count), {0}}, node, &steps, error));
    TRY(read_bounded(key, node_find(node, "from"), &steps.from, error));
    TRY(read_bounded(key, node_find(node, "to"), &steps.to, error));
    double *numbers = key_allocate(key, owner, steps.steps, sizeof *numbers, error);
    for (uint64_t i = 0; numbers && i < steps.steps; i++) numbers[i] = step_value(&steps, i);
    return numbers != NULL;
}

static bool read_reals(const Reader *reader, const Key *key, const Node *node, void *owner) {
    if (node->kind == NODE_MAP) return read_stepped_reals(key, node, owner, reader->error);
    if (!expect_list(key, node, "a list of numbers, or {from, to, steps}", reader->error)) return false;
    double *number = key_allocate(key, owner, node->count, sizeof *number, reader->error);
    for (const Node *item = node->first; number && item; item = item->next)
        if (!read_bounded(key, item, number++, reader->error)) return false;
    return number != NULL;
}

static void write_reals(Writer *writer, const Key *key, const void *owner) {
    size_t count;
    const double *numbers = key_items(key, owner, &count);
    write_real_list(writer, numbers, count);
}

static bool read_switch(const Reader *reader, const Key *key, const Node *node, void *owner) {
    static const char *const WORDS[] = {"false", "true", "no", "yes", NULL};
    if (!expect_kind(node, NODE_TEXT, "true or false", reader->error)) return false;
    const ptrdiff_t index = word_index(WORDS, node->text);
    *(bool *)key_field(key, owner) = index % 2;
    return index >= 0 || refuse_node(reader->error, node, "expected true or false, not '%.80s'", node->text);
}

static void write_switch(Writer *writer, const Key *key, const void *owner) {
    write_plain(writer, *(const bool *)key_value(key, owner) ? "true" : "false");
}

static bool read_count(const Reader *reader, const Key *key, const Node *node, void *owner) {
    uint64_t *count = key_field(key, owner);
    if (!expect_number(node, reader->error)) return false;
    if (parse_count(node->text, count) && *count >= key->least_count && *count <= key->most_count)
        return true;
    return refuse_node(reader->error, node,
                       "must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%.80s'%s",
                       key->least_count, key->most_count, node->text,
                       strstr(node->text, ".000") ? "; do not group digits" : number_advice(node->text));
}

static void write_count(Writer *writer, const Key *key, const void *owner) {
    char text[sizeof "18446744073709551615"];
    snprintf(text, sizeof text, "%" PRIu64, *(const uint64_t *)key_value(key, owner));
    write_plain(writer, text);
}

_Static_assert(sizeof(NodeKind) == sizeof(uint32_t), "enums are read and written as uint32_t");

static bool read_word(const Reader *reader, const Key *key, const Node *node, void *owner) {
    if (!expect_kind(node, NODE_TEXT, "a word", reader->error)) return false;
    const ptrdiff_t index = word_index(key->words, node->text);
    if (index >= 0) {
        *(uint32_t *)key_field(key, owner) = (uint32_t)index;
        return true;
    }
    Hint hint = {.typed = node->text};
    for (const char *const *word = key->words; *word; word++) hint_offer(&hint, *word);
    return refuse_node(reader->error, node, "unknown value '%.80s'%s", node->text, hint_text(&hint));
}

static void write_word(Writer *writer, const Key *key, const void *owner) {
    write_plain(writer, key->words[*(const uint32_t *)key_value(key, owner)]);
}

const ValueType REAL_VALUE = {read_real, write_real};
const ValueType POINT_VALUE = {read_point, write_point};
const ValueType REALS_VALUE = {read_reals, write_reals};
const ValueType SWITCH_VALUE = {read_switch, write_switch};
const ValueType COUNT_VALUE = {read_count, write_count};
const ValueType WORD_VALUE = {read_word, write_word};

static bool read_spacing(const Reader *reader, const Key *key, const Node *node, void *owner) {
    if (node->kind == NODE_LIST) return POINT_VALUE.read(reader, key, node, owner);
    if (!REAL_VALUE.read(reader, key, node, owner)) return false;
    double *spacing = key_field(key, owner);
    spacing[1] = spacing[2] = spacing[0];
    return true;
}

static void write_spacing(Writer *writer, const Key *key, const void *owner) {
    POINT_VALUE.write(writer, key, owner);
}

const ValueType SPACING_VALUE = {read_spacing, write_spacing};
