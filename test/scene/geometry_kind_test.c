/* A geometry that scene/ has never heard of: concentric shells, whose radii are its own data. */
#include "config/yaml.h"
#include "scene/copy.h"
#include "scene/keys.h"
#include "support/suite.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    double *radii;
    size_t count;
} Shells;

static const Key KEYS[] = {
    {KEY(Geometry, medium, MEDIUM_VALUE), .required = true},
    {OWN_KEY(Geometry, Shells, radii, REALS_VALUE), .required = true, SIZE, .most_count = 9,
     .count_offset = offsetof(Geometry, own) + offsetof(Shells, count)},
    {0},
};

static void walk_shells(Walk *walk, Geometry *geometry) {
    Shells *shells = OWN_DATA(Shells, geometry);
    WALK_ARRAY(walk, shells->radii, shells->count, NULL);
}

static size_t region_count(const Geometry *geometry) { return OWN_DATA(const Shells, geometry)->count; }

static const GeometryKind SHELLS = {
    .name = "shells", .has_surface = true, .keys = KEYS, .walk = walk_shells, .region_count = region_count};

#define SCENE                                                                                                \
    "units: mm\nmedia: {a: {mua: 1, mus: 1}}\nsource: {type: pencil}\ngeometry: {type: shells, medium: a, "  \
    "radii: [1, 2.5]}\n"

static bool read_scene(const char *text, Scene *scene, TurbidError *error) {
    Tree tree = {0};
    Node *root = tree_add(&tree, NULL, NULL, (Origin){.name = "s.yaml", .line = 1}, error);
    ck_assert(root && tree_read_yaml(&tree, root, text, strlen(text), error));
    const SceneInput input = {.geometries = (const GeometryKind *const[]){&SHELLS, NULL}};
    const bool ok = scene_read_tree(&input, root, scene, error);
    tree_free(&tree);
    return ok;
}

START_TEST(its_own_data_is_read_copied_and_written) {
    Scene scene, copy;
    TurbidError error = {0};
    ck_assert_msg(read_scene(SCENE, &scene, &error), "%s", error.message);
    ck_assert(scene_copy(&scene, &copy, &error));
    OWN_DATA(Shells, &scene.geometry)->radii[1] = 7;
    scene_free(&scene);
    ck_assert_uint_eq(scene_region_count(&copy), 2);
    Writer writer;
    writer_start(&writer, &copy);
    scene_write_keys(&writer);
    char *text = writer_finish(&writer);
    ck_assert_ptr_nonnull(strstr(text, "  type: shells\n  medium: a\n  radii: [1, 2.5]\n"));
    free(text);
    scene_free(&copy);
}
END_TEST

START_TEST(its_capabilities_decide_what_it_can_score) {
    Scene scene;
    TurbidError error = {0};
    ck_assert_msg(read_scene(SCENE "tallies: {t: {quantity: escape}}", &scene, &error), "%s", error.message);
    scene_free(&scene);
    ck_assert(!read_scene(SCENE "tallies: {t: {quantity: reflectance}}", &scene, &error));
    ck_assert_ptr_nonnull(strstr(error.message, "has no top or bottom"));
    scene_free(&scene);
}
END_TEST

SUITE(geometry_kind) {
    tcase_add_test(tests, its_own_data_is_read_copied_and_written);
    tcase_add_test(tests, its_capabilities_decide_what_it_can_score);
}
