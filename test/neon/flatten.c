/* flatten SCENE.yaml > FLAT */
#include "load/input.h"
#include "neon/flat_scene.h"
#include "support/inputs.h"
#include "tally/layout.h"

#include <stdio.h>

int main(int count, char **arguments) {
    static FlatScene flat;
    TurbidError error = {TURBID_BAD_INPUT, "usage: flatten SCENE.yaml > FLAT"};
    Scene scene;
    if (count != 2 || !scene_from_file(arguments[1], (Settings){0}, &scene, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return (int)error.status;
    }
    flat.photons = scene.photons;
    flat.counters = layout_of(&scene).counters;
    bool ok = model_build(&scene, &flat.model, &error);
    if (flat.model.geometry_arrays) flat.geometry_bytes = flat.model.geometry_arrays->arena.bytes;
    ok = ok && fwrite(&flat, sizeof flat, 1, stdout) == 1 &&
         fwrite(flat.model.arena.data, flat.model.arena.bytes, 1, stdout) == 1 &&
         (!flat.geometry_bytes || fwrite(flat.model.geometry.data, flat.geometry_bytes, 1, stdout) == 1);
    model_free(&flat.model);
    scene_free(&scene);
    return !ok || fflush(stdout) != 0;
}
