/* MCX's older input, which has one setting on each line. */
#include "config/number.h"
#include "formats/mcx/command.h"
#include "formats/mcx/inp_keys.h"
#include "formats/mcx/json.h"
#include "formats/mcx/mcx.h"

enum { LINES_BEFORE_GRID = 6 };

/* The last two numbers of a line are a box that MCX keeps in fast memory. */
static bool read_grid(Inp *inp, Node *domain) {
    TRY(inp_take(inp, "w", "the file of the volume"));
    inp_add_word(inp, domain, "VolumeFile", 0);
    Node *steps = draft_add(&inp->keys, domain, "Step", NODE_LIST, inp->line.number + 1);
    Node *sizes = draft_add(&inp->keys, domain, "Dim", NODE_LIST, inp->line.number + 1);
    for (size_t i = 0; i < 3; i++) {
        TRY(inp_take(inp, "nnnn", "a voxel's edge, the count of voxels and two indices"));
        inp_add_word(inp, steps, NULL, 0);
        inp_add_word(inp, sizes, NULL, 1);
    }
    return true;
}

static bool read_media(Inp *inp, Node *domain) {
    static const char *const KEYS[] = {"mus", "g", "mua", "n"}, *const AIR[] = {"0", "1", "0", "1"};
    uint64_t count;
    TRY(inp_take(inp, "n", "the count of media") &&
        line_count(inp->lines, &inp->line, 0, MAX_TISSUES, &count));
    Node *media = draft_add(&inp->keys, domain, "Media", NODE_LIST, inp->line.number);
    for (uint64_t label = 0; label <= count; label++) {
        if (label) TRY(inp_take(inp, "nnnn", "a medium's mus, g, mua and n"));
        Node *medium = inp_add_map(inp, media, NULL);
        for (size_t i = 0; i < 4; i++)
            draft_text(&inp->keys, medium, KEYS[i], label ? inp->line.words[i] : AIR[i], inp->line.number);
    }
    return true;
}

static bool read_keys(Inp *inp) {
    TRY(inp_read_start(inp, "nnn|n"));
    Node *domain = inp_add_map(inp, inp->keys.root, "Domain");
    if (inp->line.count == 4) inp_add_word(inp, domain, "OriginType", 3);
    TRY(inp_read_direction_and_gates(inp) && read_grid(inp, domain) && read_media(inp, domain));
    TRY(inp_read_detectors(inp) && inp_read_source_type(inp));
    inp_read_end(inp);
    /* Without -s, MCX names its files after the whole name of the input. */
    draft_text(&inp->keys, (Node *)json_find(inp->keys.root, "Session"), "ID", inp->keys.name, 1);
    return !inp->keys.has_failed;
}

static bool read_lines(Lines *lines) {
    Draft *draft = lines->draft;
    Inp inp = {lines, .keys = {draft->name, .error = draft->error}};
    const bool ok = read_keys(&inp) && (draft->command ? mcx_translate_command
                                                       : mcx_translate)(draft, &inp.keys.tree, inp.keys.root);
    tree_free(&inp.keys.tree);
    return ok;
}

bool mcx_read_inp(Draft *draft, const char *text, size_t size) {
    return lines_read(draft, text, size, read_lines);
}

static bool has_grid(Lines *lines) {
    for (size_t i = 0; i < LINES_BEFORE_GRID; i++) line_next(lines, "");
    const Line line = line_next(lines, "");
    double number;
    return line.count >= 4 && parse_real(line.words[1], &number) && parse_real(line.words[2], &number);
}

bool is_mcx_inp(const char *text, size_t size) {
    return lines_read(&(Draft){"", .error = &(TurbidError){0}}, text, size, has_grid);
}
