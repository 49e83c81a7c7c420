/* A copy of a scene owes nothing to the original. */
#include "load/input.h"
#include "scene/copy.h"
#include "support/command.h"
#include "support/inputs.h"
#include "support/suite.h"

#include <glob.h>
#include <stdlib.h>

static void assert_copies(const char *path) {
    Scene scene, copy;
    TurbidError error = {0};
    ck_assert_msg(scene_from_file(path, (Settings){0}, &scene, &error), "%s", error.message);
    char *before = scene_to_yaml(&scene);
    ck_assert(scene_copy(&scene, &copy, &error));
    ck_assert_ptr_eq(copy.geometry.volume, scene.geometry.volume);
    ck_assert_ptr_eq(copy.sources->pattern.values, scene.sources->pattern.values);
    scene.media->mua += 1;
    scene.sources->position[0] += 1;
    scene_free(&scene);
    char *after = scene_to_yaml(&copy);
    ck_assert_str_eq(after, before);
    free(before);
    free(after);
    scene_free(&copy);
}

START_TEST(a_copy_outlives_its_original) {
    const Command copied =
        command_run("cp " SOURCE_FILE("test/scenes") "/* " SOURCE_FILE("examples/table.yaml") " .");
    ck_assert_int_eq(copied.status, 0);
    glob_t found;
    ck_assert_int_eq(glob(folder_path("*.yaml"), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) assert_copies(found.gl_pathv[i]);
    globfree(&found);
}
END_TEST

SUITE(copy) { tcase_add_test(tests, a_copy_outlives_its_original); }
