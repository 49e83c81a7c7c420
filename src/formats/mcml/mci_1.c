/* The runs of an MCML 1.x file. */
#include "formats/mcml/mci_parts.h"

#include <inttypes.h>
#include <stdio.h>

static bool read_outside(Lines *lines, const McmlRun *run, const char *key, const char *expected) {
    Line line;
    return line_read(lines, "n", expected, &line) &&
           draft_text(lines->draft, run->geometry, key, line.words[0], line.number);
}

static bool read_layers(Lines *lines, const McmlRun *run) {
    Draft *draft = lines->draft;
    Line line;
    uint64_t count;
    if (!line_read(lines, "n", "the number of layers", &line) ||
        !line_count(lines, &line, 0, MAX_MAP_KEYS, &count) ||
        !read_outside(lines, run, "n_above", "n of the medium above"))
        return false;
    for (uint64_t layer = 1; layer <= count; layer++) {
        char name[NAME_SIZE], expected[100];
        snprintf(name, sizeof name, "layer%" PRIu64, layer);
        snprintf(expected, sizeof expected,
                 "n, mua, mus, g and the thickness of layer %" PRIu64 " of %" PRIu64, layer, count);
        if (!line_read(lines, "nnnnn", expected, &line)) return false;
        mcml_add_medium(draft, run, name, &line, 0);
        mcml_add_layer(draft, run, name, &line, layer == count);
        if (layer == 1 && count > 1 && line_real(&line, 1) == 0 && line_real(&line, 2) == 0)
            draft_text(draft, run->source, "entry", "window", line.number);
    }
    return read_outside(lines, run, "n_below", "n of the medium below");
}

static bool read_run(Lines *lines, uint64_t number, uint64_t count) {
    Draft *draft = lines->draft;
    char expected[100];
    snprintf(expected, sizeof expected, "the output's name and A or B for run %" PRIu64 " of %" PRIu64,
             number, count);
    Line line = line_next(lines, expected);
    McmlRun run;
    Grid grid = {.axes = "zra"};
    return mcml_begin_run(lines, &line, &run) &&
           draft_text(draft, run.source, "type", "pencil", line.number) &&
           line_read(lines, "n", "the number of photons", &line) &&
           draft_text(draft, draft->root, "photons", line.words[0], line.number) &&
           line_read(lines, "nn", "dz and dr", &grid.steps) &&
           line_read(lines, "nnn", "the numbers of bins in z, r and angle", &grid.counts) &&
           mcml_add_grid(lines, &run, &grid) && read_layers(lines, &run) && draft_finish(draft, run.mco);
}

bool mcml_read_version_1(Lines *lines) {
    Line line;
    uint64_t count;
    if (!line_read(lines, "n", "the number of runs", &line) ||
        !line_count(lines, &line, 0, MAX_MCML_RUNS, &count))
        return false;
    lines->draft->out->draw_seeds = true;
    for (uint64_t number = 1; number <= count; number++)
        if (!read_run(lines, number, count)) return false;
    /* Users disable the last runs by lowering the count, so more text is no error. */
    line = line_next(lines, NULL);
    if (line.count) lines->draft->out->unread_line = line.number;
    return true;
}
