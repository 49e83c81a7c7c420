/* MCX's replay of the photons in a seed file. Here that is the whole first run again, with a sensitivity: its
 * photon count and seed decide every path. Seeds from MCX's own generator give an independent run as large.
 */
#include "formats/mcx/mch.h"
#include "formats/mcx/parts.h"
#include "formats/mcx/seeds.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_JDAT_BYTES = 1 << 30 };
static const char LACKS_SEEDS[] = "the file has no seeds; run the first simulation with a detector and "
                                  "DoSaveSeed (-q 1), and with enough photons that some are detected";

typedef struct {
    double photons; /* that were launched */
    uint64_t rows;
    bool is_marked;                   /* as turbid's own, by its count of the whole run's photons */
    uint8_t seeds[2][MCX_SEED_BYTES]; /* the first ones */
} Baseline;

static void read_mch(Draft *draft, const Node *name, Baseline *baseline) {
    const char *path = mcx_path(draft, name);
    FILE *file = path ? fopen(path, "rbe") : NULL;
    if (!file) {
        mcx_refuse(draft, name, "cannot read %s: %s", name->text, strerror(errno));
        return;
    }
    MchHeader header = {0};
    if (fread(&header, sizeof header, 1, file) != 1 || memcmp(header.magic, "MCXH", sizeof header.magic) != 0)
        mcx_refuse(draft, name, "%s is not an .mch file", path);
    if (!header.seed_bytes || !header.saved) mcx_refuse(draft, name, LACKS_SEEDS);
    const double seed_bytes = (double)header.saved * header.seed_bytes,
                 start = (double)sizeof header + (double)header.saved * header.columns * sizeof(float);
    const double excess = fseeko(file, 0, SEEK_END) == 0 ? (double)ftello(file) - start - seed_bytes : -1;
    const size_t wanted = (size_t)fmin(seed_bytes, sizeof baseline->seeds);
    if (excess < 0 || fseeko(file, (off_t)start, SEEK_SET) != 0 ||
        fread(baseline->seeds, 1, wanted, file) != wanted)
        mcx_refuse(draft, name, "%s is cut off before the end of its seeds", path);
    if (excess > 0) mcx_refuse(draft, name, "%s goes on after its seeds; replay one run at a time", path);
    baseline->rows = header.saved;
    baseline->is_marked = header.run;
    baseline->photons = (header.run ? header.run : header.launched) * fmax((int32_t)header.repeats, 1);
    fclose(file);
}

static void read_jdat(Draft *draft, const Node *name, Baseline *baseline) {
    Tree tree = {0};
    const Node *data = json_need(draft, json_load(draft, name, MAX_JDAT_BYTES, &tree), "MCXData");
    const Node *list = json_find(json_find(data, "PhotonData"), "seed");
    const Node *info = json_need(draft, data, "Info");
    const Node *run = json_find(info, "RunPhoton");
    baseline->photons =
        json_whole(draft, run ? run : json_need(draft, info, "TotalPhoton"), 1, (double)MAX_PHOTONS, 1) *
        fmax(json_real(draft, json_find(info, "Repeat"), 1), 1);
    McxArray seeds = {0};
    if (json_real(draft, json_find(info, "SavedPhoton"), 1) == 0 ||
        (!json_find(list, "_ArrayZipData_") && !json_find(list, "_ArrayData_")))
        mcx_refuse(draft, name, LACKS_SEEDS);
    else if (mcx_array_decode(draft, list, MAX_JDAT_BYTES, &seeds))
        for (size_t i = 0; i < sizeof baseline->seeds && i < seeds.count; i++)
            baseline->seeds[i / MCX_SEED_BYTES][i % MCX_SEED_BYTES] =
                (uint8_t)fmin(fmax(mcx_array_item(&seeds, i), 0), UINT8_MAX);
    baseline->rows = seeds.count / MCX_SEED_BYTES;
    baseline->is_marked = run;
    free(seeds.items);
    tree_free(&tree);
}

static bool ends_in(const char *name, const char *ending) {
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot, ending) == 0;
}

const Node *mcx_seed_file(const Mcx *mcx) {
    const Node *node = mcx->is_mmc ? NULL : json_find(mcx->session, "RNGSeed");
    const char *name = json_text(mcx->draft, node, "");
    if (node && ends_in(name, ".jdb"))
        mcx_refuse(mcx->draft, node, "turbid does not read a .jdb; replay the .jdat beside it");
    return ends_in(name, ".mch") || ends_in(name, ".jdat") || ends_in(name, ".jdt") ? node : NULL;
}

static void add_replayed_detector(const Mcx *mcx, const Node *name) {
    Draft *draft = mcx->draft;
    const Node *optode = json_find(mcx->root, "Optode"), *detectors = json_find(optode, "Detector");
    const Node *chosen = json_find(mcx->session, "ReplayDet"),
               *patterns = json_find(json_find(optode, "Source"), "SrcNum");
    if (!detectors)
        mcx_refuse(draft, name, "a replay needs the detectors of the first simulation in Optode.Detector");
    if (json_real(draft, patterns, 1) > 1)
        mcx_refuse(draft, patterns, "as in MCX, a replay takes one pattern at a time");
    const double number = json_whole(draft, chosen, -1, detectors ? (double)detectors->count : 0, 0);
    draft_real(draft, draft->root, "mc2_detector", number, line_of(chosen));
}

void mcx_add_replay(const Mcx *mcx, const Node *name) {
    Draft *draft = mcx->draft;
    Baseline baseline = {0};
    (ends_in(name->text, ".mch") ? read_mch : read_jdat)(draft, name, &baseline);
    Text count = {0};
    text_list(&count, "%.0f", baseline.photons);
    draft_text(draft, draft->root, "photons", count.chars, line_of(name));
    /* Any eight of MCX's bytes make a seed that belongs to that file. They differ from row to row. */
    const McxSeed seed = mcx_seed_unpack(baseline.seeds[0]);
    const bool is_own =
        baseline.is_marked || (baseline.rows > 1 && mcx_seed_unpack(baseline.seeds[1]).seed == seed.seed);
    if (is_own && seed.rows != (uint16_t)baseline.rows)
        mcx_refuse(draft, name,
                   "rows have been removed or added since this file was written, but a replay takes all the "
                   "detected photons of a run; choose among them with -Y or with time gates");
    Text text = {0};
    text_list(&text, "%" PRIu64, seed.seed);
    draft_text(draft, draft->root, "seed", text.chars, line_of(name));
    add_replayed_detector(mcx, name);
}
