#include "formats/mmc/mmc.h"

#include "formats/mmc/parts.h"

#include <math.h>
#include <string.h>

bool is_mmc_input(const Node *root) {
    const Node *shapes = json_find(root, "Shapes");
    return json_find(root, "Mesh") || json_find(shapes, "MeshID") || json_find(shapes, "MeshNode") ||
           json_find(shapes, "MeshElem");
}

static void add_session(const Mcx *mcx) {
    Draft *draft = mcx->draft;
    const Node *debug = json_find(mcx->session, "DebugFlag");
    json_check_keys(
        draft, mcx->session,
        "ID Photons RNGSeed DoMismatch DoSpecular OutputType OutputFormat DoNormalize DoSaveVolume "
        "DoPartialPath DoSaveRef DoSaveExit DoSaveSeed DoAutoThread DoDCS DebugFlag BasisOrder RayTracer "
        "Checkpoints RootPath");
    if (debug && mcx_has_flag(draft, debug, "SCBWDIOXATRPEM", "M"))
        mcx_refuse(draft, debug, "turbid lacks the output of trajectories (M)");
    mcx_add_photons(mcx);
}

/* MMC drops the unit in Mesh as soon as there is a Domain, which its user cannot have meant. */
static void read_unit(Mmc *mmc) {
    Draft *draft = mmc->mcx.draft;
    const Node *of_mesh = json_find(mmc->mesh, "LengthUnit"),
               *node = mmc->mcx.domain ? json_find(mmc->mcx.domain, "LengthUnit") : of_mesh;
    const double unit = mmc->mcx.unit = json_real(draft, node, 1), other = json_real(draft, of_mesh, 1);
    if (node && unit <= 0) mcx_refuse(draft, node, "expected a length above 0");
    if (of_mesh && other != 1 && other != unit)
        mcx_refuse(draft, of_mesh,
                   "beside a Domain, MMC ignores this and takes %g mm; give the unit in Domain", unit);
}

static bool reflects(Draft *draft, const Node *node) {
    const bool is_number = node && node->kind == NODE_TEXT && strspn(node->text, "0123456789") > 0;
    if (is_number && json_real(draft, node, 1) > 1)
        mcx_refuse(draft, node, "turbid lacks a mesh whose surface absorbs (2) or is a mirror (3)");
    return json_flag(draft, node, true);
}

static void add_geometry(Mmc *mmc) {
    Mcx *mcx = &mmc->mcx;
    Draft *draft = mcx->draft;
    const size_t line = line_of(mmc->mesh);
    json_check_keys(draft, mmc->mesh, "MeshID MeshNode MeshElem MeshROI InitElem LengthUnit");
    json_check_keys(draft, mcx->domain, "Media Step LengthUnit Dim");
    read_unit(mmc);
    mcx->geometry = draft_add(draft, draft->root, "geometry", NODE_MAP, line);
    draft_text(draft, mcx->geometry, "type", "mesh", line);
    const bool fresnel = reflects(draft, json_find(mcx->session, "DoMismatch"));
    draft_text(draft, mcx->geometry, "fresnel", fresnel ? "true" : "false", line);
    draft_text(draft, mcx->geometry, "reentry", "false", line);
    mmc_read_mesh(mmc);
    mmc_add_media(mmc);
}

static void put_elements(const Mcx *mcx, Node *tally, size_t line) {
    draft_text(mcx->draft, tally, "grid", "elements", line);
}

/* The grid starts at the lowest node, and has as many cubes as MMC counts in single precision. */
static void put_axes(const Mcx *mcx, Node *tally, size_t line) {
    static const float MARGIN = 1e-6F;
    Draft *draft = mcx->draft;
    const Mesh *mesh = &draft->out->image.mesh;
    const Node *node = json_find(mcx->domain, "Step");
    double steps[3] = {1};
    json_reals(draft, node, 1, 3, steps);
    if (node && steps[0] <= 0) mcx_refuse(draft, node, "expected a length above 0");
    for (size_t axis = 0; axis < 3 && !draft->has_failed; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (uint64_t i = 0; i < mesh->node_count; i++) {
            low = fmin(low, mesh->nodes[i][axis]);
            high = fmax(high, mesh->nodes[i][axis]);
        }
        const float span = ((float)high + MARGIN) - ((float)low - MARGIN);
        const double bins = floor((double)(span / (float)steps[0])) + 1;
        const size_t at = node ? line_of(node) : line;
        Node *keys = draft_add(draft, tally, (const char[]){"xyz"[axis], 0}, NODE_MAP, at);
        mcx_add_length(mcx, keys, "from", low, at);
        mcx_add_length(mcx, keys, "to", low + bins * steps[0], at);
        draft_real(draft, keys, "bins", bins, at);
    }
}

static void add_tallies(const Mmc *mmc) {
    Draft *draft = mmc->mcx.draft;
    const Node *node = json_find(mmc->mcx.session, "RayTracer");
    /* MMC reads only the first letter. */
    const char *text = json_text(draft, node, "s"), *tracer = strchr("phbsg", *text | ('a' - 'A'));
    if (!tracer && node)
        mcx_refuse(draft, node, "MMC has no ray tracer '%.40s'; the choices are p, h, b, s, g", text);
    json_check_keys(draft, mmc->forward, "T0 T1 Dt N0 Omega");
    json_lack(draft, mmc->forward, "Omega", "MMC's modulated sources; use a tally with `modulation`");
    mcx_add_tallies(&mmc->mcx, mmc->forward, tracer && *tracer == 'g' ? put_axes : put_elements);
}

static void check_source(Draft *draft, const Node *source) {
    enum { LINE = 1 };
    static const char *const TYPES[] = {"pencil",   "line",       "isotropic", "cone",    "gaussian",
                                        "planar",   "pattern",    "fourier",   "arcsine", "disk",
                                        "fourierx", "fourierx2d", "zgaussian", "slit",    NULL};
    const Node *type = json_find(source, "Type"), *position = json_need(draft, source, "Pos"),
               *direction = json_need(draft, source, "Dir");
    json_check_keys(draft, source, "Type Pos Dir Param1 Param2 Pattern SrcNum ID");
    if (json_word(draft, type, TYPES) == LINE && type)
        mcx_refuse(
            draft, type,
            "turbid lacks MMC's line, whose directions are not of unit length; use a slit, or a native "
            "`line`");
    if (position && position->kind == NODE_LIST && position->first->kind == NODE_LIST)
        mcx_refuse(
            draft, position,
            "MMC runs only the first of several sources on a CPU, and all on a GPU; give one, or use the "
            "native `sources`");
    double numbers[4] = {0};
    json_direction(draft, direction, numbers);
    if (direction && !isfinite(numbers[3])) mcx_refuse(draft, direction, "MMC needs a finite focal length");
}

/* A photon of MMC's starts in an element. It meets a surface on its way in only if that one is outside. */
static void add_source(Mcx *mcx, const Node *source) {
    Draft *draft = mcx->draft;
    check_source(draft, source);
    double position[4] = {0};
    json_reals(draft, json_find(source, "Pos"), 3, 4, position);
    if (draft->has_failed) return;
    mcx->entry = mmc_is_in_tissue(&draft->out->image, position) ? ENTRY_DIRECT : ENTRY_REFRACT;
    mcx_add_sources(mcx, source);
}

bool mmc_translate(Draft *draft, Tree *json, Node *root) {
    json_nest_dotted_keys(draft, json, root);
    const char *mesh_key = json_find(root, "Mesh") ? "Mesh" : "Shapes";
    json_check_keys(draft, root,
                    *mesh_key == 'M' ? "Session Forward Optode Domain Mesh"
                                     : "Session Forward Optode Domain Shapes");
    Mmc mmc = {{draft, root, json_find(root, "Session"), json_find(root, "Domain"), .is_mmc = true},
               json_need(draft, root, mesh_key),
               .forward = json_need(draft, root, "Forward")};
    const Node *optode = json_need(draft, root, "Optode"), *source = json_need(draft, optode, "Source");
    json_check_keys(draft, optode, "Source Detector");
    draft_text(draft, draft_begin(draft, 1), "units", "mm", 1);
    add_session(&mmc.mcx);
    if (draft->has_failed) return false;
    add_geometry(&mmc);
    add_tallies(&mmc);
    add_source(&mmc.mcx, source);
    mcx_add_detectors(&mmc.mcx, json_find(optode, "Detector"));
    mcx_prepare_review(&mmc.mcx);
    const Mesh *mesh = &draft->out->image.mesh;
    for (uint64_t i = 0; !draft->has_failed && i < 3 * mesh->node_count; i++)
        mesh->nodes[i / 3][i % 3] *= mmc.mcx.unit;
    return draft_finish(draft, NULL);
}
