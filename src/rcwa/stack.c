#include "rcwa/stack.h"

#include <math.h>
#include <string.h>

/* `down` is 0 at the top of the layer and 1 at its bottom. */
static Patch cross_section(const Grating *grating, const Motif *shape, double down) {
    Patch patch = {.permittivity = permittivity_of(shape->n),
                   .is_round = shape->type == MOTIF_DISK || shape->type == MOTIF_CONE};
    const double radius = shape->type == MOTIF_CONE
                              ? shape->top_radius + (shape->bottom_radius - shape->top_radius) * down
                              : shape->radius,
                 sides[] = {shape->width, shape->length};
    for (size_t axis = 0; axis < 2; axis++) {
        const double period = grating->period[axis];
        const bool spans = !patch.is_round && (sides[axis] >= period || (axis && shape->type == MOTIF_LINE));
        patch.size[axis] = 1;
        if (spans) continue;
        patch.size[axis] = (patch.is_round ? 2 * radius : sides[axis]) / period;
        /* Adding zero turns -0 into 0, so that equal patches have equal bytes. */
        patch.center[axis] = remainder(shape->center[axis] / period, 1) + 0.0;
    }
    return patch;
}

static bool shows(const GratingLayer *layer, const Patch *patch) {
    return patch->permittivity != permittivity_of(layer->n) && patch_area(patch) > 0;
}

/* A layer is uniform if no shape differs from its background, or if shapes of one material fill the cell. */
static bool is_uniform(const Grating *grating, const GratingLayer *layer, Complex *permittivity) {
    double area = 0;
    *permittivity = permittivity_of(layer->n);
    for (size_t i = 0; i < layer->shape_count; i++) {
        const Patch patch = cross_section(grating, &layer->shapes[i], 0.5);
        if (!shows(layer, &patch)) continue;
        if (area > 0 && patch.permittivity != *permittivity) return false;
        *permittivity = patch.permittivity;
        area += patch_area(&patch);
    }
    return area == 0 || area > 1 - 1e-14;
}

static bool is_image(const Grating *grating, const Motif *a, const Motif *b, const double signs[2]) {
    for (int32_t down = 0; down < 2; down++) {
        const Patch one = cross_section(grating, a, down), other = cross_section(grating, b, down);
        if (one.permittivity != other.permittivity || one.is_round != other.is_round) return false;
        for (size_t axis = 0; axis < 2; axis++)
            if (one.size[axis] != other.size[axis] ||
                remainder(one.center[axis] - signs[axis] * other.center[axis], 1) != 0)
                return false;
    }
    return true;
}

/* Whether the layer is the same when x and y are multiplied by the signs. */
static bool is_symmetric(const Grating *grating, const GratingLayer *layer, double x_sign, double y_sign) {
    const double signs[] = {x_sign, y_sign};
    for (size_t i = 0; i < layer->shape_count; i++) {
        bool has_image = false;
        for (size_t j = 0; j < layer->shape_count && !has_image; j++)
            has_image = is_image(grating, &layer->shapes[i], &layer->shapes[j], signs);
        if (!has_image) return false;
    }
    return true;
}

static uint64_t stated_slices(const GratingLayer *layer) { return layer->slices ? layer->slices : 1; }

static uint64_t distinct_slices(const GratingLayer *layer) {
    for (size_t i = 0; i < layer->shape_count; i++)
        if (layer->shapes[i].type == MOTIF_CONE &&
            layer->shapes[i].top_radius != layer->shapes[i].bottom_radius)
            return stated_slices(layer);
    return 1;
}

StackOutline stack_outline(const Grating *grating) {
    StackOutline outline = {.is_mirrored = {true, true}};
    for (size_t i = 0; i < grating->layer_count; i++) {
        const GratingLayer *layer = &grating->layers[i];
        const double slices = (double)distinct_slices(layer);
        outline.slices += slices;
        outline.patches += slices * (double)layer->shape_count;
        outline.most_slices = fmax(outline.most_slices, slices);
        Complex permittivity;
        if (layer->thickness == 0 || is_uniform(grating, layer, &permittivity)) continue;
        outline.is_mirrored[0] &= is_symmetric(grating, layer, -1, 1);
        outline.is_mirrored[1] &= is_symmetric(grating, layer, 1, -1);
        for (size_t j = 0; j < layer->shape_count; j++) {
            const Patch patch = cross_section(grating, &layer->shapes[j], 0.5);
            for (size_t axis = 0; axis < 2 && shows(layer, &patch); axis++)
                outline.varies[axis] |= patch.is_round || patch.size[axis] < 1;
        }
    }
    return outline;
}

/* Returns the first patch that is still free. */
static Patch *add_layer(const Grating *grating, const GratingLayer *layer, Stack *stack, Patch *patches) {
    const double depth = 2 * M_PI * layer->thickness / grating->light.wavelength;
    Complex permittivity;
    if (is_uniform(grating, layer, &permittivity)) {
        stack->slices[stack->count++] = (StackSlice){.pattern.background = permittivity, .depth = depth};
        return patches;
    }
    const uint64_t count = distinct_slices(layer);
    const bool is_centrosymmetric = is_symmetric(grating, layer, -1, -1);
    for (uint64_t slice = count; slice--;) {
        Pattern pattern = {.background = permittivity_of(layer->n), .patches = patches};
        pattern.is_lossless = cimag(pattern.background) == 0;
        for (size_t i = 0; i < layer->shape_count; i++) {
            const Patch patch =
                cross_section(grating, &layer->shapes[i], ((double)slice + 0.5) / (double)count);
            if (!shows(layer, &patch)) continue;
            patches[pattern.patch_count++] = patch;
            pattern.is_lossless &= cimag(patch.permittivity) == 0;
        }
        pattern.is_real = pattern.is_lossless && is_centrosymmetric;
        patches += pattern.patch_count;
        stack->slices[stack->count++] = (StackSlice){
            .pattern = pattern, .depth = depth / (double)count, .merged = stated_slices(layer) / count};
    }
    return patches;
}

static int compare_bytes(const void *a, const void *b, size_t size) { return size ? memcmp(a, b, size) : 0; }

static int compare_patterns(const Pattern *a, const Pattern *b) {
    if (a->patch_count != b->patch_count) return a->patch_count < b->patch_count ? -1 : 1;
    if (a->is_real != b->is_real) return a->is_real - b->is_real;
    const int order = compare_bytes(&a->background, &b->background, sizeof a->background);
    return order ? order : compare_bytes(a->patches, b->patches, a->patch_count * sizeof(Patch));
}

static int by_pattern_then_place(const void *left, const void *right, void *context) {
    const StackSlice *slices = context;
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const int order = compare_patterns(&slices[a].pattern, &slices[b].pattern);
    return order ? order : (a > b) - (a < b);
}

static bool find_twins(Stack *stack) {
    size_t *sorted = calloc(stack->count + 1, sizeof *sorted);
    if (!sorted) return false;
    for (size_t i = 0; i < stack->count; i++) sorted[i] = i;
    qsort_r(sorted, stack->count, sizeof *sorted, by_pattern_then_place, stack->slices);
    StackSlice *previous = NULL;
    for (size_t i = 0; i < stack->count; i++) {
        StackSlice *slice = &stack->slices[sorted[i]];
        slice->first_equal = sorted[i];
        slice->is_last_use = true;
        if (previous && !compare_patterns(&previous->pattern, &slice->pattern)) {
            slice->first_equal = previous->first_equal;
            previous->is_last_use = false;
        }
        previous = slice;
    }
    free(sorted);
    return true;
}

bool stack_build(const Grating *grating, Stack *stack) {
    const StackOutline outline = stack_outline(grating);
    *stack = (Stack){.slices = calloc((size_t)outline.slices + 1, sizeof(StackSlice)),
                     .patches = calloc((size_t)outline.patches + 1, sizeof(Patch))};
    if (!stack->slices || !stack->patches) return false;
    Patch *patches = stack->patches;
    for (size_t i = grating->layer_count; i--;)
        if (grating->layers[i].thickness > 0)
            patches = add_layer(grating, &grating->layers[i], stack, patches);
    return find_twins(stack);
}

void stack_free(Stack *stack) {
    free(stack->slices);
    free(stack->patches);
    *stack = (Stack){0};
}
