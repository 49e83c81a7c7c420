#include "result/result.h"

#include "result/grating_json.h"
#include "tally/parts.h"

#include <stdlib.h>

void result_free(Result *result) {
    scene_free(&result->scene);
    gratings_free(&result->gratings);
    sums_free(&result->sums);
    sums_free(&result->head);
    records_free(&result->records);
    free(result->ranges);
    *result = (Result){0};
}

uint64_t result_counters(const Result *result) {
    return is_grating(result) ? gratings_counters(&result->gratings) : parts_of(&result->scene).counters;
}

char *result_json(const Result *result) {
    if (!is_grating(result)) return summary_to_json(&result->summary, &result->scene, result_head(result));
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream) return NULL;
    fputc('{', stream);
    gratings_print_run(stream, &result->summary);
    fputc('}', stream);
    if (fclose(stream) == 0) return text;
    free(text);
    return NULL;
}
