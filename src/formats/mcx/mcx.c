#include "formats/mcx/mcx.h"

#include "formats/mcx/parts.h"
#include "scene/from_document.h"
#include "scene/keys.h"
#include "scene/source_kind.h"
#include "scene/vector.h"

#include <ctype.h>
#include <float.h>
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

void mcx_read_size(Mcx *mcx, const Node *list) {
    json_reals(mcx->draft, list, 3, 3, mcx->size);
    if (!list || mcx->draft->has_failed) return;
    double *size = mcx->size;
    for (const Node *node = list->first; node; node = node->next)
        *size++ = json_whole(mcx->draft, node, 1, MAX_AXIS_BINS, 1);
    if (mcx->size[0] * mcx->size[1] * mcx->size[2] > MAX_VOXELS)
        mcx_refuse(mcx->draft, list, "a volume may have at most 2e9 voxels");
}

static Mc2Output read_output(Draft *draft, const Node *node) {
    static const char LETTERS[] = "xfe";
    /* MCX reads only the first letter, so that even "flux" means fluence. */
    const char *text = json_text(draft, node, "x"),
               *letter = strchr(LETTERS, text[strspn(text, " ")] | ('a' - 'A'));
    if (!letter && node)
        mcx_refuse(draft, node, "turbid lacks the output '%.40s'; the choices are x, f, e", text);
    return letter ? (Mc2Output)(letter - LETTERS) : MC2_FLUX;
}

/* MCX takes a set of flags as letters, or as a number with a bit for each of `all`. */
static bool has_any_flag(Draft *draft, const Node *node, const char *all, const char *wanted) {
    const char *text = json_text(draft, node, "");
    const uint32_t bits = isdigit((uint8_t)*text) ? (uint32_t)json_whole(draft, node, 0, INT32_MAX, 0) : 0;
    for (size_t i = 0; all[i]; i++)
        if (strchr(wanted, all[i]) &&
            (bits >> i & 1 || strchr(text, all[i]) || strchr(text, tolower(all[i]))))
            return true;
    return false;
}

/* The fields of a detected photon, by the letters of SaveDataMask. */
static const char PHOTON_FIELDS[] = "DSPMXVWI";

static void refuse_lacking_outputs(Draft *draft, const Node *session) {
    const Node *normalises = json_find(session, "DoNormalize"), *fields = json_find(session, "SaveDataMask"),
               *debug = json_find(session, "DebugFlag");
    json_lack(draft, session, "DoSaveRef", "reflectance stored in a volume; use a tally of `escape`");
    json_lack(draft, session, "DoDCS", "the momentum transfer of detected photons");
    if (!json_flag(draft, normalises, true) && normalises)
        mcx_refuse(draft, normalises, "turbid always normalises");
    if (fields && has_any_flag(draft, fields, PHOTON_FIELDS, "M"))
        mcx_refuse(draft, fields, "turbid lacks the momentum transfer of detected photons (M)");
    if (debug && has_any_flag(draft, debug, "RMPT", "RMT"))
        mcx_refuse(draft, debug, "turbid lacks the output of trajectories (M, T) and of random numbers (R)");
}

static void add_session(const Mcx *mcx) {
    Draft *draft = mcx->draft;
    const Node *session = mcx->session, *photons = json_find(session, "Photons"),
               *seed = json_find(session, "RNGSeed"), *least = json_find(session, "MinEnergy");
    json_check_keys(
        draft, session,
        "ID Photons RNGSeed DoMismatch DoSpecular BCFlags MinEnergy OutputType OutputFormat DoNormalize "
        "DoSaveVolume DoPartialPath DoSaveRef DoSaveExit DoSaveSeed DoAutoThread DoDCS Debug DebugFlag "
        "SaveDataMask MaxDetPhoton RootPath ThreadNum ThreadBlock");
    refuse_lacking_outputs(draft, session);
    if (json_real(draft, photons, 0) != 0)
        draft_text(draft, draft->root, "photons", json_text(draft, photons, ""), line_of(photons));
    if (json_real(draft, seed, 0) > 0)
        draft_text(draft, draft->root, "seed", json_text(draft, seed, ""), line_of(seed));
    else /* MCX takes the clock if Session lacks RNGSeed, but a fixed seed if there is no Session */
        draft->out->draw_seeds = session != NULL;
    Node *roulette = draft_add(draft, draft->root, "roulette", NODE_MAP, line_of(least));
    draft_real(draft, roulette, "threshold", json_real(draft, least, 0), line_of(least));
    draft_real(draft, draft->root, "step_limit", MAX_STEP_LIMIT, 1);
}

static void add_walls(const Mcx *mcx) {
    static const char LETTERS[] = "_amcr"; /* in the order of Wall */
    static const char *const FACES[] = {"x_min", "y_min", "z_min", "x_max", "y_max", "z_max"};
    Draft *draft = mcx->draft;
    const Node *node = json_find(mcx->session, "BCFlags");
    const bool reflects = json_flag(draft, json_find(mcx->session, "DoMismatch"), true);
    draft_text(draft, mcx->geometry, "fresnel", reflects ? "true" : "false", line_of(mcx->session));
    draft_text(draft, mcx->geometry, "reentry", "false", line_of(mcx->session));
    if (!node) return;
    const char *flags = json_text(draft, node, "");
    Node *walls = draft_add(draft, mcx->geometry, "walls", NODE_MAP, line_of(node));
    for (size_t i = 0; i < 6; i++) {
        const int flag = *flags ? tolower((uint8_t)*flags++) : '_';
        const char *letter = strchr(LETTERS, flag == 'r' && reflects ? '_' : flag);
        if (!letter) mcx_refuse(draft, node, "the first six letters must be _, r, a, m or c");
        draft_text(draft, walls, FACES[i], WALL_NAMES[letter ? letter - LETTERS : 0], line_of(node));
    }
    if (flags[strspn(flags, "0")])
        mcx_refuse(draft, node, "turbid lacks walls that detect; use a tally of `escape`");
}

/* Rounded to 1e-9 ns, so that 3e-10 s is 0.3 ns. */
static double nanoseconds(double seconds) { return round(seconds * 1e18) / 1e9; }

static void add_tallies(const Mcx *mcx, const Node *forward) {
    Draft *draft = mcx->draft;
    json_check_keys(draft, forward, "T0 T1 Dt N0");
    const size_t line = line_of(forward);
    const double start = json_real(draft, json_find(forward, "T0"), 0),
                 end = json_real(draft, json_need(draft, forward, "T1"), 1),
                 step = json_real(draft, json_need(draft, forward, "Dt"), 1);
    /* In single precision, as MCX counts them: half a gate may round either way. */
    const double gates = step > 0 ? floor((double)(((float)end - (float)start) / (float)step) + 0.5) : 0;
    if (!(gates >= 1) && forward)
        mcx_refuse(draft, forward, "there is no time gate of length Dt between T0 and T1");
    const double limit = nanoseconds(start + gates * step);
    draft_real(draft, draft->root, "time_limit", limit, line);
    const Mc2Output output = read_output(draft, json_find(mcx->session, "OutputType"));
    draft_text(draft, draft->root, "mc2", MC2_NAMES[output], line);
    Node *tallies = draft_add(draft, draft->root, "tallies", NODE_MAP, line);
    for (Quantity quantity = output == MC2_ENERGY ? QUANTITY_ABSORPTION : QUANTITY_FLUENCE;
         quantity <= QUANTITY_FLUENCE; quantity++) {
        Node *tally = draft_add(draft, tallies, QUANTITY_NAMES[quantity], NODE_MAP, line);
        draft_text(draft, tally, "quantity", QUANTITY_NAMES[quantity], line);
        draft_text(draft, tally, "grid", "voxels", line);
        if (gates == 1 && start == 0) continue;
        Node *time = draft_add(draft, tally, "time", NODE_MAP, line);
        draft_real(draft, time, "from", nanoseconds(start), line);
        draft_real(draft, time, "to", limit, line);
        draft_real(draft, time, "bins", gates, line);
    }
}

static void add_detectors(const Mcx *mcx, const Node *list) {
    Draft *draft = mcx->draft;
    if (!list) return;
    if (list->kind != NODE_LIST) mcx_refuse(draft, list, "expected a list of detectors in square brackets");
    Node *detectors = draft_add(draft, draft->root, "detectors", NODE_MAP, line_of(list));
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
        const double radius = json_real(draft, json_need(draft, node, "R"), 1) * mcx->unit;
        draft_real(draft, detector, "radius", fmax(fabs(radius), MIN_SIZE), line_of(node));
        if (radius <= 0 || node->next)
            draft_text(draft, detector, radius <= 0 ? "mask" : "exclusive", "true", line_of(node));
    }
}

/* A native scene may be written in JSON too. */
static bool take_native(const Draft *draft, const Node *root) {
    Document *document = translation_add_run(draft->out, NULL, draft->error);
    return document && document_from_tree(root, is_scene_atlas, document, draft->error);
}

/* Refuses a beam that leaves the plane of a 2-D domain, as MCX does. Such a file may mean a thin slab. */
static bool check_plane(const Review *review, const Scene *scene, TurbidError *error) {
    const ScatteringPlane plane = scene->geometry.scattering_plane;
    if (plane == PLANE_NONE || scene->sources->kind->lacks_direction) return true;
    const double *direction = scene->sources->direction;
    return fabs(direction[plane - PLANE_YZ]) <= FLT_EPSILON * sqrt(dot_product(direction, direction)) ||
           refuse(
               error,
               "%sa volume that is one voxel thick along %c is a 2-D domain, and the direction must lie in "
               "it; for a thin slab in 3-D, use " OPTION("set") " geometry.scattering_plane=none",
               review->beam_at.message, "xyz"[plane - PLANE_YZ]);
}

/* The keys that ask for more of each detected photon than its detector and paths. */
static Text photon_requests(Draft *draft, const Node *session) {
    Text keys = {0};
    if (!json_flag(draft, json_find(session, "DoPartialPath"), true)) return keys;
    if (json_flag(draft, json_find(session, "DoSaveExit"), false)) text_list(&keys, "DoSaveExit");
    if (json_flag(draft, json_find(session, "DoSaveSeed"), false)) text_list(&keys, "DoSaveSeed");
    if (has_any_flag(draft, json_find(session, "SaveDataMask"), PHOTON_FIELDS, "SXVW"))
        text_list(&keys, "SaveDataMask");
    return keys;
}

static bool review_scene(const Review *review, const Scene *scene, TurbidError *warning, TurbidError *error) {
    const bool lacks_records = *review->photon_keys.chars && scene->detector_count && !scene->records;
    const bool has_ignored = *review->ignored.chars;
    if (has_ignored || lacks_records) {
        error_set(warning, TURBID_BAD_INPUT, "%s: %s%s%s%s%s", review->name.chars,
                  lacks_records ? review->photon_keys.chars : "",
                  lacks_records ? " would fill an .mch file, which turbid does not write; " OPTION(
                                      "set") " records=1e6 "
                                             "keeps the detected photons in the result"
                                : "",
                  lacks_records && has_ignored ? "; " : "",
                  has_ignored ? "these keys are ignored, as they are by MCX: " : "", review->ignored.chars);
        error_mask_controls(warning);
    }
    return check_plane(review, scene, error);
}

static void prepare_review(const Mcx *mcx, const Node *source) {
    Review *review = &mcx->draft->out->review;
    review->check = review_scene;
    text_list(&review->name, "%s", mcx->draft->name);
    review->photon_keys = photon_requests(mcx->draft, mcx->session);
    const Node *direction = json_find(source, "Dir"), *beam = direction ? direction : mcx->root;
    error_at(&review->beam_at, beam->origin, beam, "%s", "");
}

static bool translate(Draft *draft, Tree *json, Node *root) {
    if (json_find(root, "geometry") && !json_find(root, "Domain")) return take_native(draft, root);
    if (root->kind != NODE_MAP)
        return refuse_node(draft->error, root, "expected an MCX input, with Domain, Optode and Forward");
    if (json_find(root, "Shapes") && !json_find(root, "Domain") && !json_find(root, "Optode"))
        return refuse_node(draft->error, root,
                           "this is a shape file; run an input that names it in Domain.VolumeFile");
    json_nest_dotted_keys(draft, json, root);
    json_check_keys(draft, root, "Session Forward Optode Domain Shapes");
    Mcx mcx = {draft, root, json_find(root, "Session"), json_need(draft, root, "Domain"), .unit = 1};
    draft_text(draft, draft_begin(draft, 1), "units", "mm", 1);
    add_session(&mcx);
    add_tallies(&mcx, json_need(draft, root, "Forward"));
    const Node *optode = json_need(draft, root, "Optode"), *source = json_need(draft, optode, "Source");
    json_check_keys(draft, optode, "Source Detector");
    if (!draft->has_failed) mcx_add_domain(&mcx);
    add_walls(&mcx);
    if (!draft->has_failed) mcx_add_sources(&mcx, source);
    const Node *pattern = json_find(source, "Pattern");
    if (pattern && !strcasestr(json_text(draft, json_find(source, "Type"), ""), "pattern"))
        json_ignore(draft, pattern, NULL);
    add_detectors(&mcx, json_find(optode, "Detector"));
    prepare_review(&mcx, source);
    return draft_finish(draft, NULL);
}

/* Domain.Media, or the like in a native scene. */
static bool is_mcx_atlas(const Node *node) {
    return (node->depth == 2 && strcmp(node->key, "Media") == 0) || is_scene_atlas(node);
}

bool mcx_read(Draft *draft, const char *text, size_t size) {
    Tree json = {.is_atlas = is_mcx_atlas};
    Node *root = tree_add(&json, NULL, NULL, (Origin){.name = draft->name, .line = 1}, draft->error);
    const bool ok = root && json_read(&json, root, text, size, draft->error) && translate(draft, &json, root);
    tree_free(&json);
    return ok;
}
