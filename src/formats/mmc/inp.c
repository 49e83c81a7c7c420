/* MMC's older input, which has one setting on each line. */
#include "formats/mcx/inp_keys.h"
#include "formats/mcx/json.h"
#include "formats/mmc/mmc.h"

static bool has_wide_detector(Inp *inp) {
    const Node *list = json_find(inp->optode, "Detector");
    return list && list->count == 1 && json_real(&inp->keys, json_find(list->first, "R"), 1) == 0;
}

static bool read_keys(Inp *inp) {
    TRY(inp_read_start(inp, "nnn") && inp_read_direction_and_gates(inp));
    TRY(inp_take(inp, "w", "the name of the mesh"));
    inp_add_word(inp, inp_add_map(inp, inp->keys.root, "Mesh"), "MeshID", 0);
    TRY(inp_take(inp, "n", "the number of the first element, as in MMC's input") && inp_read_detectors(inp));
    const Line detector = inp->line;
    TRY(inp_read_source_type(inp));
    if (!inp_read_end(inp) && has_wide_detector(inp))
        return refuse_line(inp->lines, &detector,
                           "turbid lacks MMC's wide-field detector; use a tally of `escape`");
    return !inp->keys.has_failed;
}

static bool read_lines(Lines *lines) {
    Draft *draft = lines->draft;
    Inp inp = {lines, .keys = {draft->name, .error = draft->error}};
    const bool ok = read_keys(&inp) && mmc_translate(draft, &inp.keys.tree, inp.keys.root);
    tree_free(&inp.keys.tree);
    return ok;
}

bool mmc_read_inp(Draft *draft, const char *text, size_t size) {
    return lines_read(draft, text, size, read_lines);
}
