/* Scenes as the kernel reads them, for tests of its parts. */
#ifndef TURBID_TEST_MODEL_H
#define TURBID_TEST_MODEL_H

#include "load/input.h"
#include "support/suite.h"
#include "transport/model.h"

#include <stdlib.h>

/* By way of the text that a result would store. Release it with model_free. */
static inline Model stored_model(const char *text) {
    Scene scene, stored;
    Model model;
    TurbidError error;
    ck_assert_msg(scene_read_text("scene", text, (Settings){0}, &scene, &error), "%s", error.message);
    char *written = scene_to_yaml(&scene);
    ck_assert_msg(scene_read_text("stored", written, (Settings){0}, &stored, &error) &&
                      model_build(&stored, &model, &error),
                  "%s", error.message);
    free(written);
    scene_free(&scene);
    scene_free(&stored);
    return model;
}

static inline void assert_scene_refused(const char *text, const char *words) {
    Scene scene;
    TurbidError error;
    ck_assert_msg(!scene_read_text("scene", text, (Settings){0}, &scene, &error), "accepted %s", text);
    ck_assert_msg(error.status == TURBID_BAD_INPUT && strstr(error.message, words), "%s", error.message);
}

#endif
