#include "scene/sources/parts.h"

#include "scene/table_keys.h"

#include <math.h>
#include <string.h>

bool refuse_key(TurbidError *error, const Node *node, const char *key, const char *cause) {
    const Node *culprit = node_find(node, key) ? node_find(node, key) : node;
    error_at(error, node_latest_within(culprit)->origin, culprit, "%s", cause);
    return false;
}

static bool read_later(const Reader *reader, const Key *key, const Node *node, void *owner) {
    (void)reader, (void)key, (void)node, (void)owner;
    return true;
}

const ValueType DEFERRED_VALUE = {read_later, NULL};

static bool check_angles(const NumberTable *table, const Node *rows, TurbidError *error) {
    return table->columns <= 2 ||
           refuse_node(error, table_row(rows, 0),
                       "expected an angle in each row, or the two ends of a band, not %zu numbers",
                       table->columns);
}

static bool read_angles(const Reader *reader, const Key *key, const Node *node, void *owner) {
    return table_read(reader, key, node, owner, check_angles);
}

const ValueType ANGLES_VALUE = {read_angles, table_write};

/* Refuses keys that the spread would ignore. */
static bool check_spread_keys(const Source *source, const Node *node, TurbidError *error) {
    static const struct {
        const char *name;
        uint32_t spreads, needed_by;
    } KEYS[] = {{"half_angle", OPENS, ONLY(SPREAD_CONE)},
                {"divergence", DIVERGES | ONLY(SPREAD_LAMBERTIAN), DIVERGES},
                {"angles", ONLY(SPREAD_TABLE), ONLY(SPREAD_TABLE)},
                {"divergence_along", SLOPES, 0},
                {"spreads_along_line", SLOPES, 0},
                {"focus", ONLY(SPREAD_COLLIMATED) | ONLY(SPREAD_GAUSSIAN), 0},
                {"rayleigh_range", ONLY(SPREAD_COLLIMATED), 0}};
    for (size_t i = 0; i < sizeof KEYS / sizeof *KEYS; i++) {
        const Node *given = node_find(node, KEYS[i].name);
        if (given && !(KEYS[i].spreads & ONLY(source->spread)))
            return refuse_node(error, given, "spread %s has no such key", SPREAD_NAMES[source->spread]);
        if (!given && (KEYS[i].needed_by & ONLY(source->spread)))
            return refuse_node(error, node, "the key '%s' is missing", KEYS[i].name);
    }
    return true;
}

bool finish_spread(const Reader *reader, const Node *node, Source *source) {
    TurbidError *error = reader->error;
    TRY(check_spread_keys(source, node, error));
    if (source->spread == SPREAD_LAMBERTIAN && !node_find(node, "half_angle")) source->half_angle = 90;
    if (!node_find(node, "divergence_along")) source->divergence_along = source->divergence;
    if (source->spread == SPREAD_LAMBERTIAN)
        source->omits_divergence_along = !node_find(node, "divergence_along");
    if (source->focus != 0 && fabs(source->focus) < MIN_SIZE)
        return refuse_key(error, node, "focus", "must be 0, or at least 1e-9 away");
    if (source->spread == SPREAD_LAMBERTIAN && source->half_angle > 90)
        return refuse_key(error, node, "half_angle", "Lambertian light opens to at most 90 degrees");
    return source->spread != SPREAD_FAN || source->kind->has_end ||
           refuse_key(error, node, "spread", "only a line has a fan");
}
