#include "formats/mcx/inp_keys.h"

#include "config/number.h"

#include <string.h>

/* Both pass over the rest of a line, so a remark needs no #. A further number is a slip, and is refused. */
static bool check_line(Inp *inp, const char *form) {
    Line *line = &inp->line;
    double number;
    for (size_t i = strcspn(form, "|"); i < line->count; i++)
        if (!parse_real(line->words[i], &number) && !strchr("0123456789", *line->words[i])) line->count = i;
    return line_has_form(inp->lines, line, form);
}

bool inp_take(Inp *inp, const char *form, const char *expected) {
    inp->line = line_next(inp->lines, expected);
    return check_line(inp, form);
}

Node *inp_add_map(Inp *inp, Node *parent, const char *key) {
    return draft_add(&inp->keys, parent, key, NODE_MAP, inp->line.number);
}

void inp_add_word(Inp *inp, Node *parent, const char *key, size_t word) {
    draft_text(&inp->keys, parent, key, inp->line.words[word], inp->line.number);
}

void inp_add_list(Inp *inp, Node *parent, const char *key, size_t count) {
    Node *list = draft_add(&inp->keys, parent, key, NODE_LIST, inp->line.number);
    for (size_t i = 0; i < count; i++) inp_add_word(inp, list, NULL, i);
}

bool inp_read_start(Inp *inp, const char *position_form) {
    Node *root = draft_begin(&inp->keys, 1);
    TRY(inp_take(inp, "n", "the count of photons"));
    Node *session = inp_add_map(inp, root, "Session");
    inp_add_word(inp, session, "Photons", 0);
    TRY(inp_take(inp, "n", "the seed"));
    inp_add_word(inp, session, "RNGSeed", 0);
    TRY(inp_take(inp, position_form, "the source's x, y and z"));
    inp->optode = inp_add_map(inp, root, "Optode");
    inp->source = inp_add_map(inp, inp->optode, "Source");
    inp_add_list(inp, inp->source, "Pos", 3);
    return true;
}

bool inp_read_direction_and_gates(Inp *inp) {
    static const char *const GATE_KEYS[] = {"T0", "T1", "Dt"};
    TRY(inp_take(inp, "nnn|n", "the source's direction, and perhaps its focal length"));
    inp_add_list(inp, inp->source, "Dir", inp->line.count);
    TRY(inp_take(inp, "nnn", "the start, end and step of the time gates"));
    Node *forward = inp_add_map(inp, inp->keys.root, "Forward");
    for (size_t i = 0; i < 3; i++) inp_add_word(inp, forward, GATE_KEYS[i], i);
    return true;
}

bool inp_read_detectors(Inp *inp) {
    TRY(inp_take(inp, "nn", "the count of detectors and their radius"));
    const Line header = inp->line;
    uint64_t count = 0;
    if (line_real(&header, 0) != 0) TRY(line_count(inp->lines, &header, 0, MAX_DETECTORS, &count));
    Node *list = draft_add(&inp->keys, inp->optode, "Detector", NODE_LIST, header.number);
    for (uint64_t i = 0; i < count; i++) {
        TRY(inp_take(inp, "nnn|n", "a detector's x, y and z, and perhaps its radius"));
        const bool has_own = inp->line.count == 4;
        const double radius = has_own ? line_real(&inp->line, 3) : line_real(&header, 1);
        Node *detector = inp_add_map(inp, list, NULL);
        inp_add_list(inp, detector, "Pos", 3);
        draft_real(&inp->keys, detector, "R", radius, inp->line.number);
    }
    return true;
}

static bool read_pattern(Inp *inp, Node *source) {
    TRY(inp_take(inp, "w|n", "the file of the pattern, and perhaps the count of patterns"));
    inp_add_word(inp, inp_add_map(inp, source, "Pattern"), "Data", 0);
    if (inp->line.count == 2) inp_add_word(inp, source, "SrcNum", 1);
    return true;
}

bool inp_read_source_type(Inp *inp) {
    Node *source = inp->source;
    inp->line = line_next(inp->lines, "the type of the source");
    if (!inp->line.count) return true;
    double number;
    if (parse_real(inp->line.words[0], &number))
        return refuse_line(inp->lines, &inp->line,
                           "expected %s, not a number; is the count of detectors too low?",
                           inp->line.expected);
    inp_add_word(inp, source, "Type", 0);
    const bool is_pattern = strncasecmp(inp->line.words[0], "pattern", strlen("pattern")) == 0;
    TRY(inp_take(inp, "nnnn", "the source's first four parameters"));
    inp_add_list(inp, source, "Param1", 4);
    inp->line = line_next(inp->lines, "the source's second four parameters");
    if (!inp->line.count) return true;
    TRY(check_line(inp, "nnnn"));
    inp_add_list(inp, source, "Param2", 4);
    return !is_pattern || read_pattern(inp, source);
}

bool inp_read_end(Inp *inp) {
    const Line rest = line_next(inp->lines, "the end of the file");
    if (rest.count) text_list(&inp->lines->draft->out->review.ignored, "all from line %zu on", rest.number);
    return !rest.count;
}
