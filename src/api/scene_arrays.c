/* The public functions that give arrays in memory to a scene. */
#include "api/scene.h"
#include "scene/from_document.h"

#include <stdlib.h>
#include <string.h>

/* A wrong type or rank is refused where the array is put, which knows its key. */
static ArrayView view_of(const TurbidArray *array) {
    static const char *const TYPES[ELEMENT_TYPES] = {"uint8", "int8",   "uint16", "int16",   "uint32",
                                                     "int32", "uint64", "int64",  "float32", "float64"};
    ArrayView view = {.data = array->data, .rank = array->rank};
    while (view.type < ELEMENT_TYPES && strcmp(TYPES[view.type], array->type) != 0) view.type++;
    if (view.type == ELEMENT_TYPES || view.rank > MAX_ARRAY_RANK) return view;
    uint64_t stride = ELEMENT_BYTES[view.type];
    for (size_t axis = array->rank; axis-- > 0; stride *= array->shape[axis]) {
        view.shape[axis] = array->shape[axis];
        view.strides[axis] = array->strides ? array->strides[axis] : (int64_t)stride;
    }
    return view;
}

bool turbid_scene_set_array(TurbidScene *scene, const char *key, const TurbidArray *array,
                            TurbidError *error) {
    TRY(scene_check_idle(scene, error));
    const ArrayView view = view_of(array);
    if (view.type == ELEMENT_TYPES)
        return refuse(error, "%s: an array must hold integers, float32 or float64, not '%s'", key,
                      array->type);
    runs_clear(&scene->runs);
    for (size_t i = 0; i < input_run_count(scene->input); i++)
        TRY(document_set_array(input_document(scene->input, i), key, &view, error));
    return true;
}

bool turbid_scene_fill_arrays(TurbidScene *scene, const TurbidArray *arrays, size_t count,
                              TurbidError *error) {
    TRY(scene_check_idle(scene, error));
    ArrayView *views = calloc(count + 1, sizeof *views);
    if (!views) return fail(error, "out of memory");
    for (size_t i = 0; i < count; i++) views[i] = view_of(&arrays[i]);
    runs_clear(&scene->runs);
    bool ok = true;
    for (size_t i = 0; ok && i < input_run_count(scene->input); i++)
        ok = document_fill_placeholders(input_document(scene->input, i),
                                        &(Placeholders){views, count, SCENE_FILE_KEYS}, error);
    free(views);
    return ok;
}
