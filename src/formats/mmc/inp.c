/* MMC's older input has one setting on each line. It is turned into the keys of the JSON input. */
#include "config/number.h"
#include "formats/mmc/mmc.h"
#include "formats/text/lines.h"

#include <string.h>

typedef struct {
    Lines *lines;
    Draft keys;
    Line line; /* the last one taken */
    bool has_wide_detector;
} Inp;

/* MMC passes over the rest of a line, so a remark needs no #. A further number is a slip, and is refused. */
static bool check_line(Inp *inp, const char *form) {
    Line *line = &inp->line;
    double number;
    for (size_t i = strcspn(form, "|"); i < line->count; i++)
        if (!parse_real(line->words[i], &number) && !strchr("0123456789", *line->words[i])) line->count = i;
    return line_has_form(inp->lines, line, form);
}

static bool take(Inp *inp, const char *form, const char *expected) {
    inp->line = line_next(inp->lines, expected);
    return check_line(inp, form);
}

static Node *add_map(Inp *inp, Node *parent, const char *key) {
    return draft_add(&inp->keys, parent, key, NODE_MAP, inp->line.number);
}

static void add_word(Inp *inp, Node *parent, const char *key, size_t word) {
    draft_text(&inp->keys, parent, key, inp->line.words[word], inp->line.number);
}

static void add_list(Inp *inp, Node *parent, const char *key, size_t count) {
    Node *list = draft_add(&inp->keys, parent, key, NODE_LIST, inp->line.number);
    for (size_t i = 0; i < count; i++) add_word(inp, list, NULL, i);
}

static bool read_session(Inp *inp, Node *root) {
    TRY(take(inp, "n", "the count of photons"));
    Node *session = add_map(inp, root, "Session");
    add_word(inp, session, "Photons", 0);
    TRY(take(inp, "n", "the seed"));
    add_word(inp, session, "RNGSeed", 0);
    return true;
}

static bool read_gates_and_mesh(Inp *inp, Node *root) {
    static const char *const GATE_KEYS[] = {"T0", "T1", "Dt"};
    TRY(take(inp, "nnn", "the start, end and step of the time gates"));
    Node *forward = add_map(inp, root, "Forward");
    for (size_t i = 0; i < 3; i++) add_word(inp, forward, GATE_KEYS[i], i);
    TRY(take(inp, "w", "the name of the mesh"));
    add_word(inp, add_map(inp, root, "Mesh"), "MeshID", 0);
    return take(inp, "n", "the number of the first element, as in MMC's input");
}

static bool read_detectors(Inp *inp, Node *optode) {
    TRY(take(inp, "nn", "the count of detectors and their radius"));
    const Line header = inp->line;
    uint64_t count = 0;
    if (line_real(&header, 0) != 0) TRY(line_count(inp->lines, &header, 0, MAX_DETECTORS, &count));
    Node *list = draft_add(&inp->keys, optode, "Detector", NODE_LIST, header.number);
    for (uint64_t i = 0; i < count; i++) {
        TRY(take(inp, "nnn|n", "a detector's x, y and z, and perhaps its radius"));
        const bool has_own = inp->line.count == 4;
        const double radius = has_own ? line_real(&inp->line, 3) : line_real(&header, 1);
        Node *detector = add_map(inp, list, NULL);
        add_list(inp, detector, "Pos", 3);
        draft_real(&inp->keys, detector, "R", radius, inp->line.number);
        inp->has_wide_detector = count == 1 && radius == 0;
    }
    return true;
}

static bool read_pattern(Inp *inp, Node *source) {
    TRY(take(inp, "w|n", "the file of the pattern, and perhaps the count of patterns"));
    add_word(inp, add_map(inp, source, "Pattern"), "Data", 0);
    if (inp->line.count == 2) add_word(inp, source, "SrcNum", 1);
    return true;
}

/* The file may end before the type, or before the second four parameters. */
static bool read_source_type(Inp *inp, Node *source) {
    inp->line = line_next(inp->lines, "the type of the source");
    if (!inp->line.count) return true;
    double number;
    if (parse_real(inp->line.words[0], &number))
        return refuse_line(inp->lines, &inp->line,
                           "expected %s, not a number; is the count of detectors too low?",
                           inp->line.expected);
    add_word(inp, source, "Type", 0);
    const bool is_pattern = strcasecmp(inp->line.words[0], "pattern") == 0;
    TRY(take(inp, "nnnn", "the source's first four parameters"));
    add_list(inp, source, "Param1", 4);
    inp->line = line_next(inp->lines, "the source's second four parameters");
    if (!inp->line.count) return true;
    TRY(check_line(inp, "nnnn"));
    add_list(inp, source, "Param2", 4);
    return !is_pattern || read_pattern(inp, source);
}

static bool read_keys(Inp *inp) {
    Node *root = draft_begin(&inp->keys, 1);
    TRY(read_session(inp, root) && take(inp, "nnn", "the source's x, y and z"));
    Node *optode = add_map(inp, root, "Optode"), *source = add_map(inp, optode, "Source");
    add_list(inp, source, "Pos", 3);
    TRY(take(inp, "nnn|n", "the source's direction, and perhaps its focal length"));
    add_list(inp, source, "Dir", inp->line.count);
    TRY(read_gates_and_mesh(inp, root) && read_detectors(inp, optode));
    const Line detector = inp->line;
    TRY(read_source_type(inp, source));
    const Line rest = line_next(inp->lines, "the end of the file");
    if (rest.count && inp->has_wide_detector)
        return refuse_line(inp->lines, &detector,
                           "turbid lacks MMC's wide-field detector; use a tally of `escape`");
    if (rest.count) text_list(&inp->lines->draft->out->review.ignored, "all from line %zu on", rest.number);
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
