/* Gratings in YAML, with settings and sweeps. */
#include "fuzz/checks.h"
#include "load/input.h"
#include "rcwa/input.h"

#include <stdlib.h>

static bool has_point(const GratingInput *input, uint64_t point) {
    Grating grating = {0};
    TurbidError error = {0};
    const bool ok = grating_input_point(input, point, &grating, &error);
    if (!ok) check_refusal(&error);
    grating_free(&grating);
    return ok;
}

static void check_grating(const GratingInput *input) {
    char *text = grating_input_to_yaml(input);
    demand(text != NULL, "the grating cannot be written", "");
    TurbidError error = {0};
    GratingInput *stored = grating_input_read_stored("stored", text, &error);
    demand(stored != NULL, error.message, text);
    check_same_text(text, grating_input_to_yaml(stored));
    const uint64_t last = grid_points(grating_input_grid(input)) - 1;
    demand(!has_point(input, last) || has_point(stored, last), "the stored text lacks the last point", text);
    grating_input_free(stored);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const Sample sample = sandbox_unpack("grating.yaml", bytes, size);
    TurbidError error = {0};
    Input *file = input_open(sample.path, sample.settings, &error);
    GratingInput *input = file ? grating_input_create(input_document(file, 0), &error) : NULL;
    input_free(file);
    if (input)
        check_grating(input);
    else
        check_refusal(&error);
    grating_input_free(input);
    return 0;
}
