/* The media and runs of an MCML 2 file. */
#include "config/words.h"
#include "config/yaml.h"
#include "formats/mcml/mci_parts.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_MEDIA = 100 };
/* A source on an interface is moved into its layer by this share of its depth, which single precision
 * resolves. */
static const double SOURCE_INSET = 1e-6;

typedef struct {
    Line lines[MAX_MEDIA + 1]; /* the last is the `end` */
    size_t count;
} Media;

typedef struct {
    char text[MAX_KEY_BYTES];
} MediumName;

static bool is_end(const Line *line) { return line->count && strcasecmp(line->words[0], "end") == 0; }

/* A medium's name in turbid may have no dot or slash. */
static MediumName native_name(const char *word) {
    MediumName name;
    snprintf(name.text, sizeof name.text, "%s", word);
    for (char *at = name.text; (at = strpbrk(at, "./"));) *at = '_';
    return name;
}

static bool read_media(Lines *lines, Media *media) {
    for (media->count = 0;; media->count++) {
        Line *line = &media->lines[media->count];
        *line = line_next(lines, "a medium's name, n, mua, mus and g, or 'end'");
        if (is_end(line)) return true;
        if (!line_has_form(lines, line, "wnnnn")) return false;
        if (!is_utf8(line->words[0])) return refuse_line(lines, line, "expected a name in UTF-8");
        if (media->count == MAX_MEDIA)
            return refuse_line(lines, line, "a file may have at most %d media", MAX_MEDIA);
    }
}

/* The medium that the line's first word names; NULL after a refusal. */
static const Line *find_medium(const Lines *lines, const Media *media, const Line *line) {
    Hint hint = {.typed = line->words[0]};
    for (size_t i = 0; i < media->count; i++) {
        if (strcmp(media->lines[i].words[0], hint.typed) == 0) return &media->lines[i];
        hint_offer(&hint, media->lines[i].words[0]);
    }
    (void)refuse_line(lines, line, "expected one of the file's media, not '%.70s'%s", hint.typed,
                      hint_text(&hint));
    return NULL;
}

static bool add_outside(const Lines *lines, const Media *media, const McmlRun *run, const char *key,
                        const Line *line) {
    const Line *medium = line_has_form(lines, line, "w") ? find_medium(lines, media, line) : NULL;
    return medium && draft_text(lines->draft, run->geometry, key, medium->words[1], medium->number);
}

static bool read_layers(Lines *lines, const Media *media, const McmlRun *run) {
    Line line = line_next(lines, "the name of the medium above");
    if (!add_outside(lines, media, run, "n_above", &line)) return false;
    line = line_next(lines, "a layer's medium and thickness");
    do {
        if (!line_has_form(lines, &line, "wn") || !find_medium(lines, media, &line)) return false;
        const Line next = line_next(lines, "a layer's medium and thickness, or the medium below");
        mcml_add_layer(lines->draft, run, native_name(line.words[0]).text, &line, next.count == 1);
        line = next;
    } while (line.count > 1 && !lines->draft->has_failed);
    if (lines->draft->has_failed || !add_outside(lines, media, run, "n_below", &line)) return false;
    line = line_next(lines, "'end' after the medium below");
    return is_end(&line) || line_refuse(lines, &line);
}

/* On an interface the source is in the upper layer, unless the line names the lower one's medium. */
static bool place_source(const Lines *lines, const McmlRun *run, const Line *line, double *z) {
    *z = line_real(line, 0);
    double top = 0;
    for (const Node *layer = run->layers->first; layer; layer = layer->next) {
        const double bottom = top + line_real(&(Line){.words = {node_find(layer, "thickness")->text}}, 0);
        if (*z >= top * (1 - SOURCE_INSET) && *z <= bottom * (1 + SOURCE_INSET) &&
            (line->count == 1 ||
             strcmp(native_name(line->words[1]).text, node_find(layer, "medium")->text) == 0)) {
            *z = fmin(fmax(*z, top * (1 + SOURCE_INSET)), bottom * (1 - SOURCE_INSET));
            return true;
        }
        top = bottom;
    }
    return refuse_line(lines, line, "expected a depth within %s",
                       line->count == 1 ? "the layers" : "a layer of that medium");
}

static bool read_source(Lines *lines, const McmlRun *run) {
    static const char *const TYPES[] = {"pencil", "isotropic", NULL};
    Draft *draft = lines->draft;
    Line line;
    if (!line_read(lines, "w", "the source's type, pencil or isotropic", &line)) return false;
    if (word_index(TYPES, line.words[0]) < 0) return line_refuse(lines, &line);
    draft_text(draft, run->source, "type", line.words[0], line.number);
    double z;
    if (!line_read(lines, "n|w", "the source's depth", &line) || !place_source(lines, run, &line, &z))
        return false;
    Node *position = draft_add(draft, run->source, "position", NODE_LIST, line.number);
    for (size_t i = 0; i < 3; i++) draft_real(draft, position, NULL, i == 2 ? z : 0, line.number);
    return !draft->has_failed;
}

static bool add_category(const Lines *lines, const McmlRun *run, const Grid *grid, const Line *line,
                         const char *word) {
    static const char *const CATEGORIES[] = {"Rd_r", "Rd_a", "Rd_ra", "Rd_t", "Rd_rt", "Rd_at", "Rd_rat",
                                             "Td_r", "Td_a", "Td_ra", "Td_t", "Td_rt", "Td_at", "Td_rat",
                                             "A_z",  "A_rz", "A_t",   "A_zt", "A_rzt", NULL};
    const ptrdiff_t index = word_index(CATEGORIES, word);
    if (index < 0) {
        Hint hint = {.typed = word};
        for (const char *const *name = CATEGORIES; *name; name++) hint_offer(&hint, *name);
        return refuse_line(lines, line, "expected %s, not '%.40s'%s", line->expected, word, hint_text(&hint));
    }
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s", CATEGORIES[index]);
    if (name[0] == 'T') name[1] = 't'; /* it includes the unscattered light, as in MCML 1 */
    mcml_add_tally(lines->draft, run, grid, name);
    return true;
}

static bool read_tallies(Lines *lines, const McmlRun *run) {
    Grid grid = {.axes = "zrta"};
    if (!line_read(lines, "nnn", "dz, dr and dt", &grid.steps) ||
        !line_read(lines, "nnnn", "the numbers of bins in z, r, time and angle", &grid.counts) ||
        !mcml_add_grid(lines, run, &grid))
        return false;
    for (bool continues = true; continues;) {
        const Line line = line_next(lines, "the quantities to score");
        if (!line.count) return line_refuse(lines, &line);
        continues = strcmp(line.words[line.count - 1], "\\") == 0;
        for (size_t i = 0; i + continues < line.count; i++)
            if (!add_category(lines, run, &grid, &line, line.words[i])) return false;
    }
    return true;
}

static bool sets_photons(Settings settings) {
    for (size_t i = 0; i < settings.count; i++)
        if (strncmp(settings.items[i], "photons=", strlen("photons=")) == 0) return true;
    return false;
}

static bool is_duration(const char *word) { return strchr(word, ':') && !word[strspn(word, "0123456789:")]; }

/* A limit on the computer's time is passed over: a result must not depend on the machine. */
static bool read_photons(Lines *lines) {
    Draft *draft = lines->draft;
    Line line = line_next(lines, "the number of photons, and perhaps a time such as 1:30");
    if (line.count == 1 && is_duration(line.words[0]))
        return sets_photons(draft->settings) ||
               refuse_line(
                   lines, &line,
                   "expected a number of photons before the time; add one, or give " OPTION("photons"));
    if (!line_has_form(lines, &line, "n|w")) return false;
    if (line.count == 2 && !is_duration(line.words[1])) return line_refuse(lines, &line);
    return draft_text(draft, draft->root, "photons", line.words[0], line.number);
}

static bool read_run(Lines *lines, const Media *media, const Line *first) {
    Draft *draft = lines->draft;
    McmlRun run;
    if (!mcml_begin_run(lines, first, &run)) return false;
    for (const Line *medium = media->lines; medium < media->lines + media->count; medium++)
        mcml_add_medium(draft, &run, native_name(medium->words[0]).text, medium, 1);
    Line weight, seed;
    if (draft->has_failed || !read_layers(lines, media, &run) || !read_source(lines, &run) ||
        !read_tallies(lines, &run) || !read_photons(lines) ||
        !line_read(lines, "n", "the threshold weight", &weight) || !line_read(lines, "n", "the seed", &seed))
        return false;
    Node *roulette = draft_add(draft, draft->root, "roulette", NODE_MAP, weight.number);
    draft_text(draft, roulette, "threshold", weight.words[0], weight.number);
    draft_text(draft, draft->root, "seed", seed.words[0], seed.number);
    return draft_finish(draft, run.mco);
}

bool mcml_read_version_2(Lines *lines) {
    Media media;
    if (!read_media(lines, &media)) return false;
    Translation *out = lines->draft->out;
    Line line = line_next(lines, "the output's name and A or B");
    if (is_end(&line)) return line_refuse(lines, &line);
    while (!is_end(&line)) {
        if (out->run_count == MAX_MCML_RUNS)
            return refuse_line(lines, &line, "a file may have at most %d runs", MAX_MCML_RUNS);
        if (!read_run(lines, &media, &line)) return false;
        line = line_next(lines, "the next output's name and A or B, or 'end'");
    }
    line = line_next(lines, NULL);
    if (line.count) out->unread_line = line.number;
    return true;
}
