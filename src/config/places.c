#include "config/places.h"

#include "config/grid_text.h"
#include "config/number.h"
#include "config/yaml.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Shorter values are to be typed in full, so that 630 never stands for 630.4. */
enum { LEAST_ROUNDED_LENGTH = 9, LEAST_DIGITS = 3, MOST_LISTED = 12 };

static const Node *parse(Tree *tree, const char *yaml) {
    TurbidError error;
    Node *node = tree_add(tree, NULL, NULL, (Origin){.name = ""}, &error);
    return node && tree_read_yaml(tree, node, yaml, strlen(yaml), &error) ? node : NULL;
}

Text swept_text(const SweptKey *key, uint64_t place) {
    const char *yaml = key->values[place];
    Tree tree = {0};
    const Node *node = *yaml == '"' ? parse(&tree, yaml) : NULL;
    Text text;
    snprintf(text.chars, sizeof text.chars, "%s", node && node->text ? node->text : yaml);
    tree_free(&tree);
    return text;
}

double swept_number(const SweptKey *key, uint64_t place) {
    double number;
    return parse_real(key->values[place], &number) ? number : NAN;
}

const SweptKey *places_key(const Places *places, const char *setting) {
    const SweepGrid *grid = places->grid;
    for (const SweptKey *key = grid->keys; key < grid->keys + grid->key_count; key++)
        if (strncmp(setting, key->name, strlen(key->name)) == 0 && setting[strlen(key->name)] == '=')
            return key;
    return NULL;
}

static bool rounds_to(const SweptKey *key, uint64_t place, double typed) {
    if (strlen(key->values[place]) < LEAST_ROUNDED_LENGTH || !strchr(key->values[place], '.')) return false;
    for (int32_t digits = LEAST_DIGITS; digits <= DBL_DIG; digits++) {
        char text[32];
        snprintf(text, sizeof text, "%.*g", digits, swept_number(key, place));
        if (strtod(text, NULL) == typed) return true;
    }
    return false;
}

/* Returns how many places have the value, and gives one of them. */
static uint64_t find(const SweptKey *key, uint64_t size, const char *typed, uint64_t *place) {
    Tree tree = {0};
    const Node *node = parse(&tree, typed);
    bool is_number = false;
    char *yaml = node ? node_to_yaml(node, &is_number) : NULL;
    double number;
    is_number = parse_real(typed, &number);
    uint64_t count = 0;
    /* As it was typed, since 1e3 and 1000 may be two names; then by its value; then rounded. */
    for (int32_t pass = 0; pass <= 1 + is_number && !count; pass++)
        for (uint64_t i = 0; i < size; i++)
            if (pass == 0   ? !strcmp(typed, swept_text(key, i).chars)
                : pass == 1 ? yaml && !strcmp(yaml, key->values[i])
                            : rounds_to(key, i, number)) {
                *place = i;
                count++;
            }
    free(yaml);
    tree_free(&tree);
    return count;
}

/* The values around the one that is nearest to what was typed. */
static Text list_values(const SweptKey *key, uint64_t size, const char *typed) {
    double number;
    uint64_t nearest = 0;
    for (uint64_t i = 1; i < size && parse_real(typed, &number); i++)
        if (fabs(swept_number(key, i) - number) < fabs(swept_number(key, nearest) - number)) nearest = i;
    const uint64_t first = size > MOST_LISTED && nearest > MOST_LISTED / 2 ? nearest - MOST_LISTED / 2 : 0;
    Text text = {0};
    if (first) text_list(&text, "...");
    for (uint64_t i = first; i < size && i <= first + MOST_LISTED; i++)
        text_list(&text, "%.60s", i < first + MOST_LISTED ? key->values[i] : "...");
    return text;
}

bool places_hold(Places *places, const char *setting, TurbidError *error) {
    const SweepGrid *grid = places->grid;
    const SweptKey *key = places_key(places, setting);
    if (!key) {
        Text names = {0};
        for (uint32_t i = 0; i < grid->key_count; i++) text_list(&names, "%s", grid->keys[i].name);
        return refuse(error, OPTION("at") " %s: expected KEY=VALUE for a swept key; the result has: %s",
                      setting, grid->key_count ? names.chars : "none");
    }
    const char *typed = setting + strlen(key->name) + 1;
    const uint64_t size = grid->sizes[key->axis], count = find(key, size, typed, &places->index[key->axis]);
    if (places->held[key->axis])
        return refuse(error, OPTION("at") ": the axis of %s is given twice", key->name);
    if (!count)
        return refuse(error, OPTION("at") ": the sweep has no %s; it has: %s", setting,
                      list_values(key, size, typed).chars);
    places->held[key->axis] = true;
    return count == 1 ||
           refuse(error, OPTION("at") ": %s fits several places; give more digits or another key", setting);
}

size_t places_free_axes(const Places *places, uint32_t axes[MAX_SWEEP_AXES]) {
    size_t count = 0;
    for (uint32_t axis = 0; axis < places->grid->axis_count; axis++)
        if (!places->held[axis] && places->grid->sizes[axis] > 1) axes[count++] = axis;
    return count;
}

uint64_t places_count(const Places *places) {
    uint64_t count = 1;
    for (uint32_t axis = 0; axis < places->grid->axis_count; axis++)
        if (!places->held[axis]) count *= places->grid->sizes[axis];
    return count;
}

uint64_t places_point(const Places *places, uint64_t number) {
    uint64_t point = 0, stride = 1;
    for (uint32_t axis = places->grid->axis_count; axis-- > 0;) {
        const uint64_t size = places->grid->sizes[axis];
        point += stride * (places->held[axis] ? places->index[axis] : number % size);
        if (!places->held[axis]) number /= size;
        stride *= size;
    }
    return point;
}

void places_describe(const Places *places, Text *text) {
    for (uint32_t axis = 0; axis < places->grid->axis_count; axis++) {
        const SweptKey *key = grid_axis_key(places->grid, axis);
        if (!places->held[axis]) continue;
        if (key->is_numeric && strchr(key->values[places->index[axis]], '.'))
            text_list(text, "%s = %g", key->name, swept_number(key, places->index[axis]));
        else
            text_list(text, "%s = %.60s", key->name, swept_text(key, places->index[axis]).chars);
    }
}
