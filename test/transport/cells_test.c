/* The alias table of a volume source gives each cell its share, however dim. */
#include "scene/table_set.h"
#include "support/model.h"
#include "support/scenes.h"

#include <math.h>

enum { CELLS = 200000 };

START_TEST(dim_cells_keep_their_share) {
    Scene scene;
    TurbidError error;
    ck_assert(
        scene_read_text("scene",
                        INFINITE("mua: 1, mus: 0") "source: {type: volume, values: [[1]], size: [1, 1, 1], "
                                                   "spacing: 1, origin: [0, 0, 0]}",
                        (Settings){0}, &scene, &error));
    static double values[CELLS], shares[CELLS];
    double total = 0;
    /* Up to 20 decades in no order, with some dark cells. */
    for (size_t i = 0; i < CELLS; i++)
        total += values[i] = i % 7 ? pow(10, -10 * _i * fmod((double)i * M_SQRT2, 1)) : 0;
    scene.sources->values = (NumberTable){values, 1, CELLS, scene.sources->values.shared};
    scene.sources->size[2] = CELLS;
    Model model;
    ck_assert(model_build(&scene, &model, &error));
    const AliasColumn *columns =
        (const void *)(model.arena.data + MODEL_ARRAY(&model, SourceModel, sources)->cells.columns);
    memset(shares, 0, sizeof shares);
    for (size_t i = 0; i < CELLS; i++) {
        shares[i] += columns[i].chance;
        shares[columns[i].alias] += 1.0 - columns[i].chance;
    }
    size_t wrong = 0;
    for (size_t i = 0; i < CELLS; i++)
        wrong += !(fabs(shares[i] / CELLS - values[i] / total) <= 2e-7 * values[i] / total);
    ck_assert_uint_eq(wrong, 0);
    model_free(&model);
    scene_free(&scene);
}
END_TEST

SUITE(cells) { tcase_add_loop_test(tests, dim_cells_keep_their_share, 0, 3); }
