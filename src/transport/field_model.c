#include "scene/adjoint.h"
#include "tally/layout.h"
#include "transport/builder.h"

#include <string.h>

static bool add_optodes(const Builder *builder, const Fields *fields, const FieldOptodes *optodes,
                        double quantum, FieldModel *field) {
    uint32_t *words = builder_add(builder, &field->optodes, optodes->count * FIELD_WORDS, sizeof *words);
    for (size_t i = 0; words && i < optodes->count; i++) {
        uint32_t *own = words + i * FIELD_WORDS;
        const FieldBox *box = &fields->boxes[optodes->numbers ? optodes->numbers[i] : i];
        for (size_t axis = 0; axis < 3; axis++) {
            own[FIELD_LOW + axis] = (uint32_t)box->low[axis];
            own[FIELD_SIZE + axis] = (uint32_t)box->size[axis];
        }
        own[FIELD_FIRST] = (uint32_t)box->first;
        const float gain = (float)((optodes->gains ? optodes->gains[i] : 1) / quantum);
        memcpy(&own[FIELD_GAIN], &gain, sizeof gain);
    }
    return words != NULL;
}

static bool add_field(const Builder *builder, const Tally *tally, const TallyLayout *layout,
                      const FieldOptodes *optodes) {
    Fields fields;
    fields_of(builder->scene, tally, &fields);
    TallyModel waves = {0};
    TRY(add_frequencies(builder, tally, &waves));
    FieldModel field = {.first_counter = layout->first,
                        .is_on_elements = is_on_elements(tally),
                        .moments = (uint32_t)fields.moments,
                        .slots = (uint32_t)fields.slots,
                        .frequency_count = waves.frequency_count,
                        .frequencies = waves.frequencies};
    if (fields.time_step > 0)
        field.steps_per_path = (float)(1 / (fields.time_step * scene_light_speed(builder->scene)));
    for (size_t i = 0; i < 3 && !field.is_on_elements; i++)
        field.axes[i] = axis_model(builder, tally, (AxisKind)(AXIS_X + i));
    TRY(add_optodes(builder, &fields, optodes, layout->quantum, &field));
    BUILDER_ARRAY(builder, FieldModel, fields)[builder->model->field_count++] = field;
    return true;
}

bool add_fields(const Builder *builder, const FieldOptodes *optodes) {
    const Scene *scene = builder->scene;
    if (!has_adjoint_tally(scene)) return true;
    require_feature(builder, FEATURE_FIELDS);
    const Layout layout = layout_of(scene);
    TRY(builder_add(builder, &builder->model->fields, scene->tally_count, sizeof(FieldModel)));
    for (size_t i = 0; i < scene->tally_count; i++)
        if (is_adjoint(&scene->tallies[i]))
            TRY(add_field(builder, &scene->tallies[i], &layout.tallies[i], optodes));
    return true;
}
