#include "formats/mcml/mci.h"

#include "config/number.h"
#include "config/words.h"
#include "formats/mcml/mci_parts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double PS_PER_NS = 1000;

bool mcml_begin_run(Lines *lines, const Line *line, McmlRun *run) {
    static const char *const FORMATS[] = {"a", "b", "ascii", "binary", NULL};
    double number;
    if (!line_has_form(lines, line, "w|w")) return false;
    if (line->count == 2 ? word_index(FORMATS, line->words[1]) < 0 : parse_real(line->words[0], &number))
        return line_refuse(lines, line);
    Draft *draft = lines->draft;
    Node *root = draft_begin(draft, line->number);
    draft_text(draft, root, "units", "cm", line->number);
    run->mco = line->words[0];
    run->media = draft_add(draft, root, "media", NODE_MAP, line->number);
    run->geometry = draft_add(draft, root, "geometry", NODE_MAP, line->number);
    draft_text(draft, run->geometry, "type", "layers", line->number);
    run->layers = draft_add(draft, run->geometry, "layers", NODE_LIST, line->number);
    run->source = draft_add(draft, root, "source", NODE_MAP, line->number);
    run->tallies = draft_add(draft, root, "tallies", NODE_MAP, line->number);
    return !draft->has_failed;
}

void mcml_add_medium(Draft *draft, const McmlRun *run, const char *name, const Line *line, size_t first) {
    static const char *const KEYS[] = {"n", "mua", "mus", "g"};
    Node *medium = draft_add(draft, run->media, name, NODE_MAP, line->number);
    for (size_t i = 0; i < sizeof KEYS / sizeof *KEYS; i++)
        draft_text(draft, medium, KEYS[i], line->words[first + i], line->number);
}

void mcml_add_layer(Draft *draft, const McmlRun *run, const char *medium, const Line *line, bool is_last) {
    Node *layer = draft_add(draft, run->layers, NULL, NODE_MAP, line->number);
    draft_text(draft, layer, "medium", medium, line->number);
    const double thickness = line_real(line, line->count - 1);
    draft_real(draft, layer, "thickness", is_last && thickness > MAX_LENGTH ? INFINITY : thickness,
               line->number);
}

static void add_axis(Draft *draft, Node *tally, const Grid *grid, char letter) {
    const size_t place = (size_t)(strchr(grid->axes, letter) - grid->axes), line = grid->steps.number;
    const AxisKind kind = letter == 'z'   ? AXIS_Z
                          : letter == 'r' ? AXIS_R
                          : letter == 't' ? AXIS_TIME
                                          : AXIS_ANGLE;
    const double end =
        kind == AXIS_ANGLE ? 90 : line_real(&grid->steps, place) * line_real(&grid->counts, place);
    Node *axis = draft_add(draft, tally, AXIS_NAMES[kind], NODE_MAP, line);
    draft_text(draft, axis, "from", "0", line);
    draft_real(draft, axis, "to", kind == AXIS_TIME ? end / PS_PER_NS : end, line);
    draft_text(draft, axis, "bins", grid->counts.words[place], grid->counts.number);
}

void mcml_add_tally(Draft *draft, const McmlRun *run, const Grid *grid, const char *name) {
    if (draft->has_failed || node_find(run->tallies, name)) return;
    const size_t line = grid->counts.number;
    const Quantity quantity = *name == 'A'   ? QUANTITY_ABSORPTION
                              : *name == 'R' ? QUANTITY_REFLECTANCE
                                             : QUANTITY_TRANSMITTANCE;
    Node *tally = draft_add(draft, run->tallies, name, NODE_MAP, line);
    draft_text(draft, tally, "quantity", QUANTITY_NAMES[quantity], line);
    draft_text(draft, tally, "overflow", "true", line);
    for (const char *letter = strchr(name, '_') + 1; *letter; letter++) add_axis(draft, tally, grid, *letter);
}

bool mcml_add_grid(const Lines *lines, const McmlRun *run, const Grid *grid) {
    static const char *const NAMES[] = {"A_rz",  "A_z",  "Rd_ra", "Rd_r", "Rd_a",
                                        "Tt_ra", "Tt_r", "Tt_a",  NULL};
    for (size_t i = 0; i < grid->steps.count; i++)
        if (line_real(&grid->steps, i) <= 0)
            return refuse_line(lines, &grid->steps, "expected %s; '%.40s' is not above 0",
                               grid->steps.expected, grid->steps.words[i]);
    uint64_t bins;
    for (size_t i = 0; i < grid->counts.count; i++)
        if (!line_count(lines, &grid->counts, i, MAX_AXIS_BINS, &bins)) return false;
    for (const char *const *name = NAMES; *name; name++) mcml_add_tally(lines->draft, run, grid, *name);
    return !lines->draft->has_failed;
}

static bool read_either_version(Lines *lines) {
    Line line;
    if (!line_read(lines, "w", "the file's version, 1.0 or mcmli2.0", &line)) return false;
    if (strcasecmp(line.words[0], "mcmli2.0") == 0) return mcml_read_version_2(lines);
    if (!line_has_form(lines, &line, "n")) return false;
    return line_real(&line, 0) >= 1 && line_real(&line, 0) < 2 ? mcml_read_version_1(lines)
                                                               : line_refuse(lines, &line);
}

bool mcml_read(Draft *draft, const char *text, size_t size) {
    return lines_read(draft, text, size, read_either_version);
}
