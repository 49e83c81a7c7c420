#include "formats/mcml/mco_read.h"

#include "config/number.h"
#include "config/tree.h"
#include "geometry/kinds.h"
#include "scene/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* After a failure every call does nothing, and the caller looks at `ok` once. */
typedef struct {
    const char *path;
    FILE *stream;
    uint64_t bytes, line;
    char word[256]; /* empty at the end of the file */
    bool ok;
    TurbidError *error;
} Words;

typedef struct {
    uint64_t photons, nz, nr, na;
    double dz, dr, depth;
} Grid;

static void next_word(Words *words) {
    int letter = getc(words->stream);
    for (bool in_comment = false; letter != EOF && (in_comment || letter == '#' || isspace(letter));
         letter = getc(words->stream)) {
        in_comment = letter == '#' || (in_comment && letter != '\n' && letter != '\r');
        words->line += letter == '\n';
    }
    size_t length = 0;
    for (; letter != EOF && letter != '#' && !isspace(letter) && length + 1 < sizeof words->word;
         letter = getc(words->stream))
        words->word[length++] = (char)letter;
    words->word[length] = '\0';
    ungetc(letter, words->stream);
}

static void expect(Words *words, bool is_found, const char *what) {
    if (!words->ok || is_found) return;
    words->ok =
        refuse_at(words->error, ((Origin){.name = words->path, .line = words->line}),
                  "expected %s, but %s%.40s", what, *words->word ? "found " : "the file ends", words->word);
}

static void read_keyword(Words *words, const char *keyword) {
    next_word(words);
    expect(words, strcmp(words->word, keyword) == 0, keyword);
}

static double read_real(Words *words, const char *what) {
    double value = 0;
    next_word(words);
    expect(words, parse_real(words->word, &value) && !isnan(value), what);
    return value;
}

static double read_amount(Words *words, const char *what, double most) {
    const double value = read_real(words, what);
    expect(words, value >= 0 && value <= most, what);
    return words->ok ? value : 0;
}

static uint64_t read_count(Words *words, const char *what, uint64_t least, uint64_t most) {
    uint64_t value = 0;
    next_word(words);
    expect(words, parse_count(words->word, &value) && value >= least && value <= most, what);
    return words->ok ? value : least;
}

static Grid read_grid(Words *words) {
    next_word(words);
    expect(words,
           !strcmp(words->word, "A1") || !strcmp(words->word, "\xef\xbb\xbf"
                                                              "A1"),
           "A1, which starts the output of MCML 1.x");
    read_keyword(words, "InParm");
    next_word(words); /* the file's name */
    next_word(words); /* its format */
    Grid grid = {.photons = read_count(words, "the number of photons", 1, MAX_PHOTONS)};
    grid.dz = read_amount(words, "dz", MAX_LENGTH);
    grid.dr = read_amount(words, "dr", MAX_LENGTH);
    grid.nz = read_count(words, "the number of z bins", 1, MAX_AXIS_BINS);
    grid.nr = read_count(words, "the number of r bins, at least 2", 2, MAX_AXIS_BINS);
    grid.na = read_count(words, "the number of angle bins", 1, MAX_AXIS_BINS);
    return grid;
}

static void copy_real(Words *words, FILE *yaml, const char *key) {
    fprintf(yaml, "%s: %s, ", key, real_text(read_real(words, key)).text);
}

static void copy_layers(Words *words, FILE *yaml, Grid *grid) {
    const uint64_t count = read_count(words, "the number of layers", 1, MAX_LAYERS);
    const double n_above = read_real(words, "n above");
    double thickness[MAX_LAYERS];
    bool has_window = false;
    fputs("media: {", yaml);
    for (uint64_t i = 0; i < count; i++) {
        fprintf(yaml, "layer%" PRIu64 ": {", i + 1);
        copy_real(words, yaml, "n");
        const double mua = read_real(words, "mua"), mus = read_real(words, "mus");
        has_window |= i == 0 && count > 1 && mua == 0 && mus == 0;
        copy_real(words, yaml, "g");
        fprintf(yaml, "mua: %s, mus: %s}, ", real_text(mua).text, real_text(mus).text);
        thickness[i] = read_real(words, "a thickness");
        grid->depth += thickness[i];
    }
    fputs("}\ngeometry: {type: layers, layers: [", yaml);
    for (uint64_t i = 0; i < count; i++)
        fprintf(yaml, "{medium: layer%" PRIu64 ", thickness: %s}, ", i + 1,
                thickness[i] > MAX_LENGTH ? "inf" : real_text(thickness[i]).text);
    fprintf(yaml, "], n_above: %s, ", real_text(n_above).text);
    copy_real(words, yaml, "n_below");
    fprintf(yaml, "}\nsource: {type: pencil%s}\n", has_window ? ", entry: window" : "");
}

static void print_axis(FILE *yaml, const char *name, double to, uint64_t bins) {
    fprintf(yaml, ", %s: {from: 0, to: %s, bins: %" PRIu64 "}", name, real_text(to).text, bins);
}

/* In the order of a scene, which sorts them by name. */
enum { A_RZ, RD_R, RD_RA, TT_R, TT_RA, MCO_TALLIES };
static const char *const TALLY_NAMES[MCO_TALLIES] = {"A_rz", "Rd_r", "Rd_ra", "Tt_r", "Tt_ra"};

static void print_tallies(FILE *yaml, const Grid *grid) {
    static const char *const QUANTITIES[] = {"absorption", "reflectance", "reflectance", "transmittance",
                                             "transmittance"};
    const bool z_overflows = grid->nz > 1 && grid->dz * (double)grid->nz < grid->depth * (1 - 1e-6);
    const uint64_t nz = grid->nz - z_overflows;
    const double bottom =
        grid->nz == 1 ? fmin(fmax(grid->depth, grid->dz), MAX_LENGTH) : grid->dz * (double)nz;
    fputs("tallies:\n", yaml);
    for (size_t i = 0; i < MCO_TALLIES; i++) {
        fprintf(yaml, "  %s: {quantity: %s", TALLY_NAMES[i], QUANTITIES[i]);
        print_axis(yaml, "r", grid->dr * (double)(grid->nr - 1), grid->nr - 1);
        if (i == A_RZ) print_axis(yaml, "z", bottom, nz);
        if (i == RD_RA || i == TT_RA) print_axis(yaml, "angle", 90, grid->na);
        fputs("}\n", yaml);
    }
}

static bool read_scene(Words *words, Grid *grid, Scene *scene) {
    char *text = NULL, name[FILENAME_MAX];
    size_t size = 0;
    FILE *yaml = open_memstream(&text, &size);
    if (!yaml) return fail(words->error, "out of memory");
    *grid = read_grid(words);
    fprintf(yaml, "units: cm\nphotons: %" PRIu64 "\n", grid->photons);
    copy_layers(words, yaml, grid);
    print_tallies(yaml, grid);
    snprintf(name, sizeof name, "the scene in %s", words->path);
    const bool ok = (fclose(yaml) == 0 || fail(words->error, "out of memory")) && words->ok &&
                    plain_scene_read(name, text, GEOMETRY_KINDS, NULL, scene, words->error);
    free(text);
    return ok;
}

/* An .mco has no errors, so each total is stored as one batch. */
static void read_total(Words *words, Sums *sums, uint64_t total) {
    const double share = read_amount(words, "a share of the light", 2);
    const Int128 counts = (Int128)(share * (double)sums->items / WEIGHT_QUANTUM);
    sums->sum[total] = (CounterSum){.low = (uint64_t)counts, .high = (uint64_t)(counts >> 64)};
}

static bool read_totals(Words *words, Result *result) {
    if (!scene_drop_squares(&result->scene, words->error)) return false;
    const Layout layout = layout_of(&result->scene);
    const uint64_t photons = result->scene.photons, totals = layout.totals;
    Sums *sums = &result->sums;
    result->ranges = calloc(1, sizeof *result->ranges);
    if (!result->ranges || !sums_create(sums, layout.counters, words->error))
        return fail(words->error, "out of memory");
    result->ranges[result->range_count++].photons.end = sums->items = photons;
    sums->batches = 1;
    read_keyword(words, "RAT");
    read_total(words, sums, TOTAL_SPECULAR);
    read_total(words, sums, TOTAL_REFLECTED);
    read_total(words, sums, TOTAL_ABSORBED);
    read_total(words, sums, TOTAL_TRANSMITTED);
    sums_add_at(sums, TOTAL_ESCAPED, sums_at(sums, TOTAL_REFLECTED));
    sums_add_at(sums, TOTAL_ESCAPED, sums_at(sums, TOTAL_TRANSMITTED));
    read_keyword(words, "A_l");
    for (uint64_t total = TOTAL_OF_REGIONS; total < totals; total++) read_total(words, sums, total);
    result->summary = (Summary){
        .photons = photons, .photons_requested = photons, .backend = "mco", .version = TURBID_VERSION};
    result->summary.balance_count = balance_estimate(&result->scene, sums, result->summary.balance);
    return words->ok;
}

static void skip_array(Words *words, const char *name, uint64_t count) {
    read_keyword(words, name);
    for (uint64_t i = 0; words->ok && i < count; i++) read_real(words, "a number");
}

static void read_tally(Words *words, const Grid *grid, Derived *into, size_t index) {
    const Tally *tally = &into->result.scene.tallies[index];
    const Axis *z = &tally->axes[AXIS_Z], *angle = &tally->axes[AXIS_ANGLE];
    const uint64_t rings = grid->nr - 1, columns = z->bins ? grid->nz : angle->bins ? grid->na : 1;
    TallyValues *values = &into->values[index];
    read_keyword(words, tally->name);
    /* Each number takes two bytes or more, so a shorter file cannot hold the grid. */
    if (words->ok && grid->nr * columns > words->bytes / 2)
        words->ok = refuse(words->error, "%s is cut short; %s should have %" PRIu64 " numbers", words->path,
                           tally->name, grid->nr * columns);
    words->ok = words->ok && tally_values_create(values, tally, words->error);
    for (uint64_t i = 0; words->ok && i < grid->nr * columns; i++) {
        const uint64_t ring = i / columns, column = i % columns;
        double value = read_amount(words, "a number of 0 or more", 1e100);
        if (ring == rings || (z->bins && column == z->bins)) continue;
        /* A single z bin holds all depths. MCML also divides by the cosine of the angle. */
        if (z->bins && grid->nz == 1) value *= grid->dz / z->to;
        if (angle->bins) value *= cos(axis_center(angle, column) * M_PI / 180);
        const uint64_t bin = z->bins ? column * rings + ring : i;
        values->mean[bin] = value;
        values->error[bin] = NAN;
    }
}

bool mco_read(const char *path, Derived *into, TurbidError *error) {
    struct stat status = {0};
    /* A device or a pipe may never end. */
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return refuse(error, "%s is not a plain file", path);
    Words words = {.path = path,
                   .stream = fopen(path, "r"),
                   .bytes = (uint64_t)status.st_size,
                   .line = 1,
                   .ok = true,
                   .error = error};
    if (!words.stream) return refuse(error, "cannot read %s: %s", path, strerror(errno));
    Grid grid;
    const bool has_head =
        read_scene(&words, &grid, &into->result.scene) && read_totals(&words, &into->result);
    if (has_head) {
        skip_array(&words, "A_z", grid.nz);
        read_tally(&words, &grid, into, RD_R);
        skip_array(&words, "Rd_a", grid.na);
        read_tally(&words, &grid, into, TT_R);
        skip_array(&words, "Tt_a", grid.na);
        read_tally(&words, &grid, into, A_RZ);
        read_tally(&words, &grid, into, RD_RA);
        read_tally(&words, &grid, into, TT_RA);
        next_word(&words);
        expect(&words, !*words.word, "the end of the file");
    }
    fclose(words.stream);
    return has_head && words.ok;
}
