#include "scene/thermal_keys.h"

#include "config/words.h"

#include <stdlib.h>

static bool finish_thermal(const Reader *reader, const Node *node, void *fields) {
    (void)fields;
    return !node_find(node, "frequency_factor") == !node_find(node, "activation_energy") ||
           refuse_node(reader->error, node, "damage needs both 'frequency_factor' and 'activation_energy'");
}

static bool lacks_thermal(const void *thermal) { return ((const Thermal *)thermal)->conductivity == 0; }
static bool has_damage(const void *thermal) { return ((const Thermal *)thermal)->frequency_factor != 0; }

static const Key THERMAL_KEYS[] = {
    {KEY(Thermal, conductivity, REAL_VALUE), .required = true, .least = 1e-6, .most = 1e6},
    {KEY(Thermal, heat_capacity, REAL_VALUE), .required = true, .least = 1, .most = 1e12},
    {KEY(Thermal, perfusion, REAL_VALUE), .most = 1e6},
    {KEY(Thermal, frequency_factor, REAL_VALUE), .above_least = true, .most = 1e300,
     .is_written = has_damage},
    {KEY(Thermal, activation_energy, REAL_VALUE), .above_least = true, .most = 1e9, .is_written = has_damage},
    {0},
};

const Record THERMAL_RECORD = {THERMAL_KEYS, sizeof(Thermal), .on_one_line = true, .finish = finish_thermal,
                               .is_absent = lacks_thermal};

/* From COOLING_INSULATED on. */
static const char *const COOLINGS[] = {"insulated", "held", NULL};

static const Key COOLED_KEYS[] = {
    {"cooled", &REAL_VALUE, offsetof(Cooling, transfer), .required = true, .least = 1e-3, .most = 1e9},
    {0},
};
static const Record COOLED_RECORD = {COOLED_KEYS, sizeof(Cooling), &(const Cooling){.kind = COOLING_COOLED},
                                     .on_one_line = true};

static bool read_cooling(const Reader *reader, const Key *key, const Node *node, void *owner) {
    Cooling *cooling = key_field(key, owner);
    if (node->kind == NODE_MAP) return record_read(reader, &COOLED_RECORD, node, cooling);
    const int64_t index = node->kind == NODE_TEXT ? word_index(COOLINGS, node->text) : -1;
    if (index < 0)
        return refuse_node(reader->error, node,
                           "expected insulated, held or {cooled: H}, with H in W/(m^2 K)");
    cooling->kind = (CoolingKind)(COOLING_INSULATED + index);
    return true;
}

static void write_cooling(Writer *writer, const Key *key, const void *owner) {
    const Cooling *cooling = key_value(key, owner);
    if (cooling->kind == COOLING_COOLED)
        record_write(writer, &COOLED_RECORD, cooling);
    else
        write_plain(writer, COOLINGS[cooling->kind - COOLING_INSULATED]);
}

static const ValueType COOLING_VALUE = {read_cooling, write_cooling};

#define SIDE_TEST(side)                                                                                      \
    static bool has_side_##side(const void *heat) { return ((const Heat *)heat)->sides[side].kind; }
SIDE_TEST(0)
SIDE_TEST(1)
SIDE_TEST(2)
SIDE_TEST(3)
SIDE_TEST(4)
SIDE_TEST(5)
#define SIDE_KEY(word, side) word, &COOLING_VALUE, offsetof(Heat, sides[side]), .is_written = has_side_##side

static const Key HEAT_KEYS[] = {
    {KEY(Heat, body_temperature, REAL_VALUE), .least = -273, .most = 1000},
    {KEY(Heat, surface, COOLING_VALUE)},
    {SIDE_KEY("x_min", 0)},
    {SIDE_KEY("y_min", 1)},
    {SIDE_KEY("z_min", 2)},
    {SIDE_KEY("x_max", 3)},
    {SIDE_KEY("y_max", 4)},
    {SIDE_KEY("z_max", 5)},
    {0},
};

static bool lacks_heat(const void *heat) { return ((const Heat *)heat)->surface.kind == COOLING_NOT_GIVEN; }

const Record HEAT_RECORD = {
    HEAT_KEYS, sizeof(Heat),
    &(const Heat){.body_temperature = BODY_TEMPERATURE, .surface.kind = COOLING_INSULATED},
    .is_absent = lacks_heat};

bool scene_forget_heat(Scene *copy) {
    Medium *media = calloc(copy->media_count + 1, sizeof *media);
    for (size_t i = 0; media && i < copy->media_count; i++) {
        media[i] = copy->media[i];
        media[i].thermal = (Thermal){0};
        media[i].has_grueneisen = false;
    }
    copy->media = media;
    copy->heat = (Heat){0};
    return media != NULL;
}
