/* MCX's tables of quantiles: InverseCDF of the cosine of scattering, and AngleInverseCDF of the launch angle.
 */
#include "formats/mcx/parts.h"
#include "scene/table_set.h"

#include <stdlib.h>

/* Ascending, from `least` to 1. The array gets doubles. */
static bool read_quantiles(Draft *draft, const Node *list, double least, McxArray *array) {
    if (list->kind != NODE_LIST) return mcx_refuse(draft, list, "expected a list of numbers");
    array->count = list->count;
    TRY(mcx_array_list(draft, list, array));
    const double *values = array->items;
    for (size_t i = 0; i < array->count; i++)
        if (values[i] < (i ? values[i - 1] : least) || values[i] > 1)
            return mcx_refuse(draft, list, "the numbers must rise from %g to 1, and number %zu does not",
                              least, i + 1);
    return true;
}

/* MCX adds -1 and 1 at the ends. Equal cosines are drawn apart by less than single precision shows, so that
 * the density between them is finite. */
static double cosine_at(const McxArray *cosines, size_t knot) {
    static const double EVEN_SHARE = 1e-8;
    if (knot == 0 || knot > cosines->count) return knot ? 1 : -1;
    const double given = mcx_array_item(cosines, knot - 1),
                 even = 2 * (double)knot / (double)(cosines->count + 1) - 1;
    return given + EVEN_SHARE * (even - given);
}

/* The intervals are equally likely, and the cosine is even within each: a staircase. */
void mcx_put_phase_table(Draft *draft, Node *medium, const Node *list, size_t media) {
    const size_t rows = 2 * (list->count + 1);
    if (rows * media > MAX_SCENE_ROWS)
        mcx_refuse(draft, list, "the count of these numbers times that of the media may be at most %d",
                   MAX_SCENE_ROWS / 2);
    McxArray cosines = {0};
    if (!draft->has_failed && read_quantiles(draft, list, -1, &cosines)) {
        double *table = malloc(2 * rows * sizeof *table);
        for (size_t row = 0; table && row < rows; row++) {
            table[2 * row] = cosine_at(&cosines, (row + 1) / 2);
            table[2 * row + 1] = 1 / (cosine_at(&cosines, row / 2 + 1) - cosine_at(&cosines, row / 2));
        }
        draft_table(draft, medium, "phase_table", table, rows, 2, line_of(list));
    }
    free(cosines.items);
}

void mcx_put_angles(Draft *draft, Node *source, const Node *list, bool interpolates) {
    McxArray half_turns = {0};
    if (read_quantiles(draft, list, 0, &half_turns)) {
        const size_t columns = interpolates && half_turns.count > 1 ? 2 : 1,
                     rows = half_turns.count + 1 - columns;
        double *table = calloc(rows * columns + 1, sizeof *table);
        for (size_t i = 0; table && i < rows * columns; i++)
            table[i] = 180 * mcx_array_item(&half_turns, i / columns + i % columns);
        draft_text(draft, source, "spread", SPREAD_NAMES[SPREAD_TABLE], line_of(list));
        draft_table(draft, source, "angles", table, rows, columns, line_of(list));
    }
    free(half_turns.items);
}
