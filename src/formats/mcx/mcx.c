#include "formats/mcx/mcx.h"

#include "formats/mcx/parts.h"
#include "scene/from_document.h"
#include "scene/keys.h"
#include "scene/source_kind.h"
#include "scene/vector.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <string.h>

void mcx_read_size(Mcx *mcx, const Node *list) {
    json_reals(mcx->draft, list, 3, 3, mcx->size);
    if (!list || mcx->draft->has_failed) return;
    double *size = mcx->size;
    for (const Node *node = list->first; node; node = node->next)
        *size++ = json_whole(mcx->draft, node, 1, MAX_AXIS_BINS, 1);
    if (mcx->size[0] * mcx->size[1] * mcx->size[2] > MAX_VOXELS)
        mcx_refuse(mcx->draft, list, "a volume may have at most 2e9 voxels");
}

static void refuse_lacking_outputs(Draft *draft, const Node *session) {
    const Node *debug = json_find(session, "DebugFlag");
    if (debug && mcx_has_flag(draft, debug, "RMPT", "RMT"))
        mcx_refuse(draft, debug, "turbid lacks the output of trajectories (M, T) and of random numbers (R)");
}

static bool is_two(Draft *draft, const Node *node) { return strcmp(json_text(draft, node, ""), "2") == 0; }

static void add_normalisation(Draft *draft, const Node *session) {
    const Node *node = json_find(session, "DoNormalize"), *reflectance = json_find(session, "DoSaveRef");
    if (is_two(draft, node))
        draft_text(draft, draft->root, "mc2_normalise", "inside", line_of(node));
    else if (!json_flag(draft, node, true))
        draft_text(draft, draft->root, "mc2_normalise", "none", line_of(node));
    if (is_two(draft, reflectance))
        mcx_refuse(draft, reflectance, "turbid lacks the mean paths of the light that leaves each voxel");
}

static const double MCX_SURVIVAL = 0.1;

static void add_session(const Mcx *mcx) {
    Draft *draft = mcx->draft;
    const Node *session = mcx->session, *least = json_find(session, "MinEnergy");
    json_check_keys(
        draft, session,
        "ID Photons RNGSeed DoMismatch DoSpecular BCFlags MinEnergy OutputType OutputFormat DoNormalize "
        "DoSaveVolume DoPartialPath DoSaveRef DoSaveExit DoSaveSeed DoAutoThread DoDCS Debug DebugFlag "
        "SaveDataMask MaxDetPhoton RootPath ThreadNum ThreadBlock ReplayDet");
    mcx_add_photons(mcx);
    refuse_lacking_outputs(draft, session);
    add_normalisation(draft, session);
    Node *roulette = draft_add(draft, draft->root, "roulette", NODE_MAP, line_of(least));
    const double threshold = json_real(draft, least, 0);
    if (threshold < 0 || threshold > 1) mcx_refuse(draft, least, "a photon's weight lies between 0 and 1");
    draft_real(draft, roulette, "threshold", threshold, line_of(least));
    /* A survivor must not outweigh a fresh photon. The chance changes only the noise. */
    draft_real(draft, roulette, "survival", fmax(threshold, MCX_SURVIVAL), line_of(least));
}

static const char *const FACES[] = {"x_min", "y_min", "z_min", "x_max", "y_max", "z_max"};

/* It covers the wall. MCX asks the walls before the balls, so its name sorts before theirs. */
static void add_wall_detector(const Mcx *mcx, size_t face, size_t line) {
    Draft *draft = mcx->draft;
    Text name = {0};
    text_list(&name, "bc_%s", FACES[face]);
    Node *detector = draft_add(draft, mcx_detectors(mcx, line), name.chars, NODE_MAP, line);
    const size_t normal = face % 3, along = (face + 1) % 3;
    double position[3], direction[3] = {0}, x_axis[3] = {0};
    for (size_t i = 0; i < 3; i++) position[i] = mcx->size[i] * (i != normal ? 0.5 : face >= 3);
    direction[normal] = face < 3 ? 1 : -1;
    x_axis[along] = 1;
    mcx_add_vector(mcx, detector, "position", position, line);
    mcx_add_vector(&(Mcx){draft, .unit = 1}, detector, "direction", direction, line);
    mcx_add_vector(&(Mcx){draft, .unit = 1}, detector, "x_axis", x_axis, line);
    mcx_add_length(mcx, detector, "width", mcx->size[along], line);
    mcx_add_length(mcx, detector, "height", mcx->size[(face + 2) % 3], line);
    draft_text(draft, detector, "exclusive", "true", line);
}

static void add_walls(const Mcx *mcx) {
    static const char LETTERS[] = "_amcr"; /* in the order of Wall */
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
    if (flags[strspn(flags, "01")] || strlen(flags) > 6)
        mcx_refuse(draft, node, "the six letters may be followed by up to six digits, each 0 or 1");
    for (size_t i = 0; flags[i] && !draft->has_failed; i++)
        if (flags[i] == '1') add_wall_detector(mcx, i, line_of(node));
}

static void put_voxels(const Mcx *mcx, Node *tally, size_t line) {
    draft_text(mcx->draft, tally, "grid", "voxels", line);
}

static void add_tallies(const Mcx *mcx, const Node *forward) {
    json_check_keys(mcx->draft, forward, "T0 T1 Dt N0");
    const Mc2Output output = mcx_add_tallies(mcx, forward, put_voxels);
    draft_text(mcx->draft, mcx->draft->root, "mc2", MC2_NAMES[output], line_of(forward));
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

static bool review_scene(const Review *review, const Scene *scene, TurbidError *warning, TurbidError *error) {
    return mcx_warn(review, scene, warning, error) && check_plane(review, scene, error);
}

static void prepare_review(const Mcx *mcx, const Node *source) {
    Review *review = &mcx->draft->out->review;
    mcx_prepare_review(mcx);
    review->check = review_scene;
    const Node *direction = json_find(source, "Dir"), *beam = direction ? direction : mcx->root;
    error_at(&review->beam_at, beam->origin, beam, "%s", "");
}

bool mcx_translate(Draft *draft, Tree *json, Node *root) {
    return mcx_translate_painted(draft, json, root, (const Node *const[]){NULL});
}

bool mcx_translate_painted(Draft *draft, Tree *json, Node *root, const Node *const *overlays) {
    if (json_find(root, "geometry") && !json_find(root, "Domain")) return take_native(draft, root);
    if (root->kind != NODE_MAP)
        return refuse_node(draft->error, root, "expected an MCX input, with Domain, Optode and Forward");
    if (json_find(root, "Shapes") && !json_find(root, "Domain") && !json_find(root, "Optode"))
        return refuse_node(draft->error, root,
                           "this is a shape file; run an input that names it in Domain.VolumeFile");
    json_nest_dotted_keys(draft, json, root);
    json_check_keys(draft, root, "Session Forward Optode Domain Shapes");
    Mcx mcx = {draft, root, json_find(root, "Session"), json_need(draft, root, "Domain"), .unit = 1};
    mcx.overlays = overlays;
    draft_text(draft, draft_begin(draft, 1), "units", "mm", 1);
    add_session(&mcx);
    add_tallies(&mcx, json_need(draft, root, "Forward"));
    const Node *optode = json_need(draft, root, "Optode"), *source = json_need(draft, optode, "Source");
    json_check_keys(draft, optode, "Source Detector");
    if (!draft->has_failed) mcx_add_domain(&mcx);
    add_walls(&mcx);
    mcx.entry =
        json_flag(draft, json_find(mcx.session, "DoSpecular"), false) ? ENTRY_ALWAYS_REFRACT : ENTRY_DIRECT;
    if (!draft->has_failed) mcx_add_sources(&mcx, source);
    mcx_add_detectors(&mcx, json_find(optode, "Detector"));
    prepare_review(&mcx, source);
    return draft_finish(draft, NULL);
}
