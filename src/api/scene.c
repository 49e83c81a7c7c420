#include "api/handles.h"
#include "load/input.h"

#include <stdlib.h>

const char *turbid_version(void) { return TURBID_VERSION; }

static Settings settings_of(const char *const *items) {
    Settings settings = {.items = items};
    while (items && items[settings.count]) settings.count++;
    return settings;
}

/* Takes over the scene. */
static TurbidScene *handle_of(Scene *scene, TurbidError *error) {
    if (scene->sweep) {
        scene_free(scene);
        error_set(
            error, TURBID_BAD_INPUT,
            "the library runs no sweep; give the setting sweep=null, and each point's values as settings");
        return NULL;
    }
    TurbidScene *handle = malloc(sizeof *handle);
    if (handle) {
        handle->scene = *scene;
    } else {
        scene_free(scene);
        error_set(error, TURBID_FAILED, "out of memory");
    }
    return handle;
}

TurbidScene *turbid_scene_load(const char *path, const char *const *settings, TurbidError *error) {
    Scene scene;
    return scene_read_file(path, settings_of(settings), &scene, error) ? handle_of(&scene, error) : NULL;
}

TurbidScene *turbid_scene_parse(const char *yaml, const char *const *settings, TurbidError *error) {
    Scene scene;
    return scene_read_text("scene", yaml, settings_of(settings), &scene, error) ? handle_of(&scene, error)
                                                                                : NULL;
}

void turbid_scene_free(TurbidScene *scene) {
    if (scene) scene_free(&scene->scene);
    free(scene);
}
