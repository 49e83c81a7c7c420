#include "backend/common/derive.h"

#include "backend/common/derived.h"

static void add_counters(Batch *batch, uint64_t to, uint64_t from, uint32_t count) {
    const Int128 total = batch_total(batch, from, count);
    if (total) batch_add(batch, to, total);
}

/* Steps the indices to the start of a tally's next row: its cells along the last axis. */
static void next_row(const TallyModel *tally, uint32_t indices[AXIS_KINDS]) {
    for (uint32_t i = tally->axis_count - 1; i-- > 0;) {
        uint32_t *index = &indices[tally->axes[i].kind];
        if (++*index < tally->axes[i].cells) return;
        *index = 0;
    }
}

static void sum_from_parent(const TallyModel *tally, const TallyModel *parent, Batch *batch) {
    const AxisModel *along = &parent->axes[parent->axis_count - 1];
    const bool keeps_rows = tally->axis_count && tally->axes[tally->axis_count - 1].kind == along->kind;
    uint32_t indices[AXIS_KINDS] = {0};
    for (uint64_t row = 0; row < parent->cells; row += along->cells, next_row(parent, indices)) {
        const uint64_t to = tally->first_counter + cell_at(tally, indices),
                       from = parent->first_counter + row;
        if (!keeps_rows) add_counters(batch, to, from, along->cells);
        for (uint32_t i = 0; keeps_rows && i < along->cells; i++) {
            if (batch->counts[from + i] >> 62 | (uint64_t)batch->carries[from + i])
                add_counters(batch, to + i, from + i, 1);
            else
                batch_add_small(batch, to + i, (int64_t)batch->counts[from + i]);
        }
    }
}

/* Of a row that is not outside along another axis, only the last cell can be. */
static void sum_overflow(const TallyModel *tally, Batch *batch) {
    const AxisModel *along = &tally->axes[tally->axis_count - 1];
    const uint64_t width = TALLY_WIDTH(tally), outside = tally->first_counter + tally->cells * width;
    uint32_t indices[AXIS_KINDS] = {0};
    for (uint64_t row = 0; row < tally->cells; row += along->cells, next_row(tally, indices))
        for (uint64_t cell = is_outside(tally, indices) ? 0 : along->last_cell; cell < along->cells; cell++)
            for (uint64_t i = 0; i < width; i++)
                add_counters(batch, outside + i, tally->first_counter + (row + cell) * width + i, 1);
}

static void derive_in(const Model *model, Batch *batch) {
    const TallyModel *tallies = MODEL_ARRAY(model, TallyModel, tallies);
    for (const TallyModel *tally = tallies; tally < tallies + model->tally_count; tally++) {
        if (tally->parent != NO_PARENT) sum_from_parent(tally, &tallies[tally->parent], batch);
        if (tally->has_overflow && tally->axis_count) sum_overflow(tally, batch);
    }
}

/* The light that never entered is the scene's own, with its squares. */
void complete_balances(const Model *model, Batch *batch) {
    for (uint64_t i = 1; i <= model->perturbation_count; i++) {
        const uint64_t row = i * model->perturbation_counters;
        for (uint64_t first = 0; first <= 2 * model->scores; first += model->scores) {
            batch_add(batch, row + first + TOTAL_SPECULAR, batch_value(batch, first + TOTAL_SPECULAR));
            batch_add(batch, row + first + TOTAL_MISSED, batch_value(batch, first + TOTAL_MISSED));
        }
    }
}

void derive_tallies(const Model *model, Batch *batch) {
    if (batch->events || batch->tracks) return;
    derive_in(model, batch);
    for (uint64_t i = 1; i <= model->perturbation_count; i++) {
        Batch perturbation =
            batch_span(batch, i * model->perturbation_counters, model->perturbation_counters);
        derive_in(model, &perturbation);
    }
    complete_balances(model, batch);
}

/* As complete_balances. */
static void share_event(const Model *model, Events *events, uint64_t counter, Int128 amount) {
    const uint64_t total = counter % model->scores;
    if (counter >= 3 * model->scores || (total != TOTAL_SPECULAR && total != TOTAL_MISSED)) return;
    for (uint64_t i = 1; i <= model->perturbation_count; i++)
        events_add_any(events, i * model->perturbation_counters + counter, amount);
}

static void derive_event(const void *context, Events *events, uint64_t counter, Int128 amount) {
    const Model *model = context;
    uint64_t row = 0; /* the first counter of the scene, or of a perturbation */
    if (model->perturbation_count) {
        share_event(model, events, counter, amount);
        row = counter - counter % model->perturbation_counters;
    }
    for (uint32_t index = 0; index < model->tally_count; index++) {
        const TallyModel *tally = MODEL_ARRAY(model, TallyModel, tallies) + index;
        const uint64_t offset = counter - row - tally->first_counter;
        if (!tally->has_overflow || offset >= tally->cells * TALLY_WIDTH(tally)) continue;
        uint64_t derived[MAX_TALLIES + 1];
        const uint32_t count = list_derived(model, index, offset, derived);
        for (uint32_t i = 0; i < count; i++) events_add_any(events, row + derived[i], amount);
    }
}

Derivation derivation_of(const Model *model) {
    if (model->perturbation_count) return (Derivation){derive_event, model};
    for (uint32_t i = 0; i < model->tally_count; i++)
        if (MODEL_ARRAY(model, TallyModel, tallies)[i].has_overflow) return (Derivation){derive_event, model};
    return (Derivation){0};
}
