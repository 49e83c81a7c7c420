/* Scenes with goals, as far as their importance map. It is slow to work out, so the other targets leave it.
 */
#include "fuzz/checks.h"
#include "importance/map.h"
#include "support/inputs.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const Sample sample = sandbox_unpack("scene.yaml", bytes, size);
    Scene scene;
    TurbidError error = {0};
    const bool has_goals = scene_from_file(sample.path, sample.settings, &scene, &error) && !scene.sweep &&
                           scene.importance.goal_count;
    if (has_goals) {
        scene.importance.map = importance_map_compute(&scene, &error);
        if (scene.importance.map)
            check_scene(&scene);
        else
            check_refusal(&error);
    }
    scene_free(&scene);
    return has_goals ? 0 : -1; /* -1 keeps the input out of the corpus */
}
