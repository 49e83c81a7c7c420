/* The sections that mean the same to MCX and to MMC, or nearly so. */
#include "formats/mcx/parts.h"
#include "scene/keys.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

McxName mcx_name(const char *stem, size_t number, size_t count) {
    McxName name;
    snprintf(name.text, sizeof name.text, "%s%0*zu", stem, 1 + (count > 9) + (count > 99), number);
    return name;
}

void mcx_add_length(const Mcx *mcx, Node *parent, const char *key, double voxels, size_t line) {
    draft_real(mcx->draft, parent, key, voxels * mcx->unit, line);
}

void mcx_add_vector(const Mcx *mcx, Node *parent, const char *key, const double voxels[3], size_t line) {
    Node *list = draft_add(mcx->draft, parent, key, NODE_LIST, line);
    for (size_t i = 0; i < 3; i++) mcx_add_length(mcx, list, NULL, voxels[i], line);
}

bool mcx_has_flag(Draft *draft, const Node *node, const char *all, const char *wanted) {
    const char *text = json_text(draft, node, "");
    const uint32_t bits = isdigit((uint8_t)*text) ? (uint32_t)json_whole(draft, node, 0, INT32_MAX, 0) : 0;
    for (size_t i = 0; all[i]; i++)
        if (strchr(wanted, all[i]) &&
            (bits >> i & 1 || strchr(text, all[i]) || strchr(text, tolower(all[i]))))
            return true;
    return false;
}

void mcx_read_medium(Draft *draft, const Node *node, double medium[4]) {
    static const char *const NAMES[] = {"mua", "mus", "g", "n"};
    if (node->kind == NODE_LIST) {
        json_reals(draft, node, 4, 4, medium);
        return;
    }
    json_check_keys(draft, node, "mua mus g n name");
    for (size_t i = 0; i < 4; i++) medium[i] = json_real(draft, json_need(draft, node, NAMES[i]), 0);
}

void mcx_add_photons(const Mcx *mcx) {
    Draft *draft = mcx->draft;
    const Node *session = mcx->session, *photons = json_find(session, "Photons"),
               *seed = json_find(session, "RNGSeed"), *normalises = json_find(session, "DoNormalize");
    if (mcx->is_mmc)
        json_lack(draft, session, "DoSaveRef", "reflectance stored in a volume; use a tally of `escape`");
    if (mcx->is_mmc) json_lack(draft, session, "DoDCS", "the momentum transfer of detected photons");
    if (mcx->is_mmc && !json_flag(draft, normalises, true) && normalises)
        mcx_refuse(draft, normalises, "turbid always normalises");
    draft_real(draft, draft->root, "step_limit", MAX_STEP_LIMIT, 1);
    if (mcx_seed_file(mcx)) {
        mcx_add_replay(mcx, seed);
        return;
    }
    if (json_real(draft, photons, 0) != 0)
        draft_text(draft, draft->root, "photons", json_text(draft, photons, ""), line_of(photons));
    const double number = json_real(draft, seed, -1);
    if (number > 0 || (number == 0 && mcx->is_mmc))
        draft_text(draft, draft->root, "seed", json_text(draft, seed, ""), line_of(seed));
    else /* both take the clock if Session lacks RNGSeed, but a fixed seed if there is no Session */
        draft->out->draw_seeds = session != NULL;
}

/* Rounded to 1e-9 ns, so that 3e-10 s is 0.3 ns. */
static double nanoseconds(double seconds) { return round(seconds * 1e18) / 1e9; }

Mc2Output mcx_add_tallies(const Mcx *mcx, const Node *forward, GridWriter put_grid) {
    Draft *draft = mcx->draft;
    const size_t line = line_of(forward);
    const double start = json_real(draft, json_find(forward, "T0"), 0),
                 end = json_real(draft, json_need(draft, forward, "T1"), 1),
                 given = json_real(draft, json_need(draft, forward, "Dt"), 1),
                 step = mcx->is_mmc ? fmin(given, end - start) : given;
    /* In single precision, as MCX counts them: half a gate may round either way. */
    const double gates = step > 0 ? floor((double)(((float)end - (float)start) / (float)step) + 0.5) : 0;
    if (!(gates >= 1) && forward)
        mcx_refuse(draft, forward, "there is no time gate of length Dt between T0 and T1");
    const double limit = nanoseconds(start + gates * step);
    draft_real(draft, draft->root, "time_limit", limit, line);
    const Mc2Output output = mcx_read_output(mcx);
    const bool replays = output >= MC2_JACOBIAN;
    if (replays && start > 0)
        mcx_refuse(draft, forward, "a Jacobian is divided by all the detected light, so T0 must be 0");
    Node *tallies = draft_add(draft, draft->root, "tallies", NODE_MAP, line);
    const bool is_wanted[] = {[QUANTITY_ABSORPTION] = output == MC2_ENERGY,
                              [QUANTITY_FLUENCE] = !replays,
                              [QUANTITY_SENSITIVITY] = replays,
                              [QUANTITY_ESCAPE] =
                                  !replays && json_flag(draft, json_find(mcx->session, "DoSaveRef"), false)};
    for (Quantity quantity = 0; quantity <= QUANTITY_ESCAPE; quantity++) {
        if (!is_wanted[quantity]) continue;
        Node *tally = draft_add(draft, tallies, QUANTITY_NAMES[quantity], NODE_MAP, line);
        draft_text(draft, tally, "quantity", QUANTITY_NAMES[quantity], line);
        if (quantity == QUANTITY_ESCAPE)
            draft_text(draft, tally, "grid", "voxels_beyond", line);
        else
            put_grid(mcx, tally, line);
        if (replays) draft_text(draft, tally, "signal", "steady", line);
        if (replays || quantity == QUANTITY_FLUENCE) mcx_put_modulation(mcx, output, tally);
        if (gates == 1 && start == 0) continue;
        Node *time = draft_add(draft, tally, "time", NODE_MAP, line);
        draft_real(draft, time, "from", nanoseconds(start), line);
        draft_real(draft, time, "to", limit, line);
        draft_real(draft, time, "bins", gates, line);
    }
    return output;
}

Node *mcx_detectors(const Mcx *mcx, size_t line) {
    Draft *draft = mcx->draft;
    Node *detectors = (Node *)node_find(draft->root, "detectors");
    return detectors ? detectors : draft_add(draft, draft->root, "detectors", NODE_MAP, line);
}

void mcx_add_detectors(const Mcx *mcx, const Node *list) {
    Draft *draft = mcx->draft;
    if (!list) return;
    if (list->kind != NODE_LIST) mcx_refuse(draft, list, "expected a list of detectors in square brackets");
    Node *detectors = mcx_detectors(mcx, line_of(list));
    size_t number = 0;
    for (const Node *node = list->first; node; node = node->next) {
        json_check_keys(draft, node, "Pos R Dir");
        double position[3] = {0};
        json_reals(draft, json_need(draft, node, "Pos"), 3, 3, position);
        for (size_t i = 0; i < 3; i++) position[i] -= mcx->corner;
        Node *detector =
            draft_add(draft, detectors, mcx_name("d", ++number, list->count).text, NODE_MAP, line_of(node));
        draft_text(draft, detector, "shape", "ball", line_of(node));
        mcx_add_vector(mcx, detector, "position", position, line_of(node));
        /* MCX gives a photon to the first ball that it leaves in, or to none if that one's R is negative. */
        const double given = json_real(draft, json_need(draft, node, "R"), 1) * mcx->unit,
                     radius = mcx->is_mmc ? fabs(given) : given;
        draft_real(draft, detector, "radius", fmax(fabs(radius), MIN_SIZE), line_of(node));
        if (radius <= 0 || node->next)
            draft_text(draft, detector, radius <= 0 ? "mask" : "exclusive", "true", line_of(node));
    }
}

/* The keys that ask for more of each detected photon than its detector and paths. */
static Text photon_requests(const Mcx *mcx) {
    Draft *draft = mcx->draft;
    const Node *session = mcx->session;
    Text keys = {0};
    if (!json_flag(draft, json_find(session, "DoPartialPath"), !mcx->is_mmc)) return keys;
    if (json_flag(draft, json_find(session, "DoSaveExit"), false)) text_list(&keys, "DoSaveExit");
    if (json_flag(draft, json_find(session, "DoDCS"), false)) text_list(&keys, "DoDCS");
    if (json_flag(draft, json_find(session, "DoSaveSeed"), false)) text_list(&keys, "DoSaveSeed");
    if (mcx_has_flag(draft, json_find(session, "SaveDataMask"), PHOTON_FIELDS, "SMXVW"))
        text_list(&keys, "SaveDataMask");
    return keys;
}

bool mcx_warn(const Review *review, const Scene *scene, TurbidError *warning, TurbidError *error) {
    (void)error;
    const bool lacks_records = *review->photon_keys.chars && scene->detector_count && !scene->records;
    const bool has_ignored = *review->ignored.chars;
    if (has_ignored || lacks_records) {
        error_set(warning, TURBID_BAD_INPUT, "%s: %s%s%s%s%s%s%s", review->name.chars,
                  lacks_records ? review->photon_keys.chars : "",
                  lacks_records ? " would fill an .mch file, which `turbid mcx` writes; " OPTION(
                                      "set") " records=1e6 "
                                             "keeps the detected photons in the result"
                                : "",
                  lacks_records && has_ignored ? "; " : "",
                  has_ignored ? "these keys are ignored, as they are by " : "",
                  has_ignored ? review->program : "", has_ignored ? ": " : "", review->ignored.chars);
        error_mask_controls(warning);
    }
    return true;
}

void mcx_prepare_review(const Mcx *mcx) {
    Review *review = &mcx->draft->out->review;
    review->check = mcx_warn;
    review->program = mcx->is_mmc ? "MMC" : "MCX";
    text_list(&review->name, "%s", mcx->draft->name);
    review->photon_keys = photon_requests(mcx);
}
